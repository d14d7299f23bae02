"""Families of random tables. Each aims at a kind of fault, and uses only what the learner offers."""

from collections.abc import Callable, Sequence
from math import nextafter
from random import Random
from string import ascii_lowercase, ascii_uppercase
from sys import float_info
from typing import TypeAlias

from attrs import evolve, frozen

from ptree import CART, Continuous, Discrete, Options, Schema, Value
from ptree.conformance.cases import Algorithm, Case, Row, fitted, is_numeric
from ptree.conformance.needs import Need
from ptree.conformance.offer import Offer

Range: TypeAlias = tuple[int, int]

VALUES = "pqrstuvwxyzklmno"
AWKWARD = ("O'Neil", '"', "<b>", "1,5", "two\nlines", "", " ", "?", "NA", "\\", "好", "1", "1.0", "__proto__", "a b")
AWKWARD_CLASSES: tuple[tuple[Value, Value], ...] = (0, 1), (False, True), (-1, 1), ("", "0"), (1, "1")
WEIGHTS: tuple[tuple[float, ...], ...] = (
    (1, 2, 3),
    (1, 1, 1, 0),
    (0.1,),
    (0.1, 0.2, 0.3, 0.7),
    (1, 1, 0.5, 0.25, 5),
    tuple(n / 100 for n in range(5, 400, 7)),
)
TARGETS: tuple[Sequence[float], ...] = (
    range(12),
    range(-5, 7),
    (0,) * 6 + (1, 2, 3, 5, 8, 40),
    tuple(n / 10 for n in range(12)),
    tuple(n / 100 for n in range(-300, 900, 37)),
    tuple(n * 250 for n in range(12)),
)


@frozen
class Draw:
    """The random generator for one case, with the offer and the options that the case must keep to."""

    random: Random
    offer: Offer
    options: Algorithm

    def chance(self, probability: float, need: Need | None = None) -> bool:
        return self.random.random() < probability and (need is None or self.offer.has(need))

    def is_discrete(self) -> bool:
        return self.chance(0.5, "discrete") or not self.offer.has("continuous")

    def numbers(self, count: int) -> list[Value]:
        """Different ordinary numbers: whole or not, about zero or across a change in their number of digits."""
        start, scale = self.random.choice([(0, 1), (1, 1), (-2, 1), (7, 1), (-3, 10), (1, 1000), (95, 4)])
        steps = self.random.sample(range(2 * count), count) if self.chance(0.5) else range(count)
        return [(start + step) / scale for step in sorted(steps)]

    def pool(self, count: int) -> Sequence[Value]:
        """The values of one feature, of either kind."""
        return tuple(VALUES[:count]) if self.is_discrete() else self.numbers(count)

    def labels(self, classes: Range) -> str:
        if is_numeric(self.options):
            return ascii_lowercase[: self.random.randint(classes[0], min(12, 3 * classes[1]))]
        return ascii_lowercase[: self.random.randint(*classes) if self.offer.has("many_classes") else 2]

    def targets(self, count: int) -> list[float]:
        is_count = isinstance(self.options, Options) and self.options.criterion == "poisson"
        return [abs(y) if is_count else y for y in self.random.sample(self.random.choice(TARGETS), count)]

    def case(self, rows: Sequence[Row]) -> Case:
        """The features are whatever the rows hold. Rows are shuffled, and the classes sometimes are.

        For a numeric target each class becomes a number, so a table that ties for classes ties for numbers too.
        """
        features = tuple(
            Discrete(name, ())
            if any(isinstance(cell, str) for cell in cells) or not self.offer.has("continuous")
            else Continuous(name)
            for name, cells in zip(ascii_uppercase, zip(*(row.cells for row in rows), strict=True), strict=False)
        )
        classes = sorted({row.label for row in rows}, reverse=isinstance(self.options, Options) and self.chance(0.15))
        shuffled = tuple(self.random.sample(rows, len(rows)))
        if is_numeric(self.options):
            numbers = dict(zip(classes, self.targets(len(classes)), strict=True))
            shuffled = tuple(evolve(row, label=numbers[row.label]) for row in shuffled)
            return fitted(Case("", "build", Schema(features, (), "squared_error"), shuffled).under(self.options))
        return fitted(Case("", "build", Schema(features, tuple(classes)), shuffled, self.options))

    def table(
        self,
        rows: Range,
        features: Range = (1, 3),
        values: Range = (2, 4),
        classes: Range = (2, 3),
        gaps: float = 0.3,
        weights: float = 0.3,
        noise: float = 1,
        pool: Callable[[int], Sequence[Value]] | None = None,
    ) -> Case:
        """A random table. `gaps` and `weights` are the chances that it has missing values, and uneven weights.

        `noise` is the chance that a row's label is random. The other labels follow up to two of the features.
        """
        random, labels = self.random, self.labels(classes)
        pools = [(pool or self.pool)(random.randint(*values)) for _ in range(random.randint(*features))]
        missing_rate = random.choice([0.1, 0.2, 0.35]) if self.chance(gaps, "gaps") else 0
        sizes = random.choice(WEIGHTS) if self.chance(weights, "weights") else (1,)
        telling = {j: random.randrange(1, max(2, len(pools[j]))) for j in random.choices(range(len(pools)), k=2)}

        def row() -> Row:
            codes = [random.randrange(len(each)) for each in pools]
            rule = sum(codes[j] >= cut for j, cut in telling.items()) % len(labels)
            cells = tuple(None if self.chance(missing_rate) else each[i] for each, i in zip(pools, codes, strict=True))
            return Row(cells, random.choice(labels) if self.chance(noise) else labels[rule], random.choice(sizes))

        # The peers' default limits leave a single leaf on a few rows.
        scale = random.randint(1, 5) if self.offer.peer and rows[1] <= 40 else 1
        return self.case([row() for _ in range(random.randint(*rows) * scale)])


def small(draw: Draw) -> Case:
    """Small nodes, ties, repeated rows and constant columns."""
    return draw.table((2, 8))


def medium(draw: Draw) -> Case:
    return draw.table((9, 30), (2, 4), (2, 7), noise=draw.random.choice([0.3, 1]))


def divided_rows(draw: Draw) -> Case:
    """Fragments that are divided again and again."""
    return draw.table((5, 14), (2, 4), (2, 3), (2, 2), gaps=1, weights=0.1)


def weighted(draw: Draw) -> Case:
    """Uneven weights, sometimes on a scale at which an absolute epsilon is wrong."""
    case = draw.table((3, 12), (1, 2), (2, 6), weights=1)
    scale = draw.random.choice([1e-9, 1e-20, 1e9]) if draw.chance(0.3, "extremes") else 1
    return evolve(case, rows=tuple(evolve(row, weight=row.weight * scale) for row in case.rows))


def outer_cuts(draw: Draw) -> Case:
    """The best cut is the first or the last, often beside repeated values."""
    labels, numbers = draw.labels((2, 3)), draw.numbers(draw.random.randint(3, 9))
    odd = draw.random.choice([numbers[0], numbers[-1]])
    cells = [*numbers, *draw.random.choices(numbers, k=draw.random.randint(0, 3))]
    return draw.case([Row((x,), draw.random.choice(labels[1:]) if x == odd else labels[0]) for x in cells])


def extreme_numbers(draw: Draw) -> Case:
    """Values that are neighbouring floats, or close for their size, or tiny, or huge."""

    def pool(count: int) -> Sequence[Value]:
        if draw.chance(0.4):
            values = [draw.random.choice([0.3, 1.0, -0.7, 0.0, 2.0**24, 2.0**53, 123.456, 1e300])]
            while len(values) < count:
                values.append(nextafter(values[-1], float_info.max))
            return values
        start, step = draw.random.choice(
            [(1.7e9, 60), (0, 2e-8), (0, 1e-6), (1, 1e-9), (0, 1e-300), (1e308, 1.5e307), (-1.7e308, 1e307), (1e15, 1)]
        )
        return [start + step * i for i in range(count)]

    return draw.table((2, 7), (1, 2), (2, 5), gaps=0.1, weights=0, pool=pool)


def extreme_targets(draw: Draw) -> Case:
    """Small whole targets far from 0, where sums of squares cancel; or in a unit that defeats an absolute epsilon."""
    case = draw.table((3, 10), (1, 2), (2, 6), gaps=0.1, weights=0.1)
    origin, unit = draw.random.choice([(2**40, 1), (2**40, 1), (1.7e9, 1), (0, 2.0**-30), (0, 1e-60), (0, 1e60)])
    rows = (evolve(row, label=origin + unit * round(float(row.label))) for row in case.rows)
    return evolve(case, rows=tuple(rows))


def awkward_text(draw: Draw) -> Case:
    return draw.table((3, 8), (1, 2), pool=lambda count: draw.random.sample(AWKWARD, count))


def awkward_classes(draw: Draw) -> Case:
    """Classes that are not words. Those that read alike may be refused."""
    names = draw.random.choice(AWKWARD_CLASSES)
    case = draw.table((3, 8), (1, 2), classes=(2, 2))
    renamed = dict(zip("ab", names, strict=True))
    rows = tuple(evolve(row, label=renamed[str(row.label)]) for row in case.rows)
    schema = evolve(case.schema, classes=tuple(renamed[str(label)] for label in case.schema.classes))
    return evolve(case, schema=schema, rows=rows, optional=str(names[0]) == names[1])


def many_classes(draw: Draw) -> Case:
    return draw.table((12, 30), (2, 3), (3, 6), (6, 12), gaps=0.1)


def many_values(draw: Draw) -> Case:
    if draw.offer.algorithm is None and draw.offer.has("limits") and draw.chance(0.5):
        draw = evolve(draw, options=evolve(CART, discrete="subset"))
    if isinstance(draw.options, Options) and draw.options.discrete == "subset" and draw.chance(0.7, "discrete"):
        return _beyond_the_shortcut(draw, draw.options)
    subsets = not isinstance(draw.options, Options) or draw.options.discrete == "subset"
    return draw.table((20, 40), (1, 2), (9, 10 if subsets else 16), gaps=0.1, noise=draw.random.choice([0.2, 1]))


def _beyond_the_shortcut(draw: Draw, options: Options) -> Case:
    """Nine values, and a third class or a `min_branch_weight`: the best subset need not be one of rule 3.4's."""
    is_limited = draw.chance(0.6, "limits") and not options.min_branch_weight
    cells = [*VALUES[:9], *draw.random.choices(VALUES[:3], k=draw.random.choice([1, 3]))]
    labels = "ab" if is_limited else draw.labels((3, 4))
    case = draw.case([Row((cell,), draw.random.choice(labels)) for cell in cells])
    return evolve(case, options=evolve(options, min_branch_weight=len(cells) // 2)) if is_limited else case


def wide(draw: Draw) -> Case:
    return draw.table((6, 14), (11, 20), gaps=0.1)


def long(draw: Draw) -> Case:
    """Enough rows and distinct values for sampling, binning and small integer types to show."""

    def pool(count: int) -> Sequence[Value]:
        return tuple(VALUES[:4]) if draw.is_discrete() else draw.numbers(count)

    return draw.table((110, 300), (2, 3), (40, 120), gaps=0, noise=0.03, pool=pool)


def chain(draw: Draw, length: int | None = None) -> Case:
    """Alternating labels, so the tree is as deep as the table is long."""
    return draw.case([Row((x,), "ab"[x % 2]) for x in range(length or draw.random.randint(34, 70))])
