"""What each box of a picture shows, whichever format draws it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from math import fsum, isclose, isnan
from operator import attrgetter
from typing import Literal, TypeAlias, cast, get_args

from attrs import evolve, frozen

from ptree.data.align import align
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.formats.pictures.palette import OUTLINE, Palette, Scale, Stretch
from ptree.formats.text import cost
from ptree.formats.wording import (
    describe_answer,
    describe_surrogates,
    describe_value,
    known_at_root,
    known_below,
    percent,
    show,
    show_apart,
    show_weight,
)
from ptree.growing.formulas import Part, entropy, gain, gini, partition
from ptree.prediction.one import Cells, branches
from ptree.tree.nodes import Leaf, Split, Tree
from ptree.tree.schema import NumericCriterion
from ptree.tree.traverse import by_depth

MOST_CLASSES_LISTED = 20
THICKEST_EDGE = 18

_SIGNS = {"<= ": "≤ ", ">= ": "≥ ", "!= ": "≠ ", "in ": "∈ ", "not in ": "∉ "}


@frozen(eq=False)
class Place:
    """A node, and where it is in the tree."""

    node: Tree[object]
    row: Cells | None
    """The row whose path is shown, if any."""
    share: float
    """How much of that row comes here."""
    parent: "Place | None" = None
    branch: int = 0
    depth: int = 0

    @cached_property
    def children(self) -> "list[Place]":
        node, taken = self.node, dict[int, float]()
        if self.row is not None and self.share and not isinstance(node, Leaf):
            taken = dict(branches(node, self.row))
        return [
            Place(child, self.row, self.share * taken.get(branch, 0), self, branch, self.depth + 1)
            for branch, child in enumerate(node.children)
        ]

    @cached_property
    def known(self) -> frozenset[str]:
        """The features that cannot be missing here. Ask about parents before their children."""
        if self.parent is None:
            missing = {name for name, cell in zip(self.node.schema.names, self.row or (), strict=False) if cell is None}
            return known_at_root(self.node.schema) - missing
        return known_below(cast(Split[object], self.parent.node).test, self.branch, self.parent.known)

    @cached_property
    def ranked(self) -> "list[Place]":
        """The children, those that matter most first."""
        return sorted(self.children, key=attrgetter("rank"))

    @property
    def rank(self) -> tuple[float, float]:
        return -self.share, -self.node.weight

    @property
    def urgency(self) -> tuple[float, float]:
        """Splits open in this order: the row's path first, then those with the most weight still to sort out."""
        node = self.node
        return -self.share, -node.weight + (0 if node.schema.regression else max(node.counts, default=0))


@frozen(cache_hash=True)
class Box:
    """A node of the picture."""

    kind: Literal["split", "leaf", "empty", "hidden"]
    """A hidden box is the marker for a subtree, or for several branches, that are not drawn."""
    title: str
    notes: tuple[str, ...]
    bar: tuple[Stretch, ...]
    colour: str
    details: str
    """What there is no room for: the weight of each class, and the surrogates."""
    thickness: float
    """Of the edge from the parent."""
    answer: str = ""
    """What leads here from the parent."""
    on_path: bool | None = None
    """Whether any of the row comes here; `None` if the picture shows no row."""


@frozen
class Captions:
    """Makes the boxes of one tree."""

    tree: Tree[object]
    palette: Palette | Scale
    labels: Mapping[object, str]
    exact: frozenset[str]
    measure: Callable[[Place], list[str]]

    def box(self, place: Place, is_open: bool) -> Box:
        node, box = place.node, self._summary([place])
        notes, details = [*box.notes, *self.measure(place)], box.details
        if isinstance(node, Leaf):
            kind: Literal["empty", "leaf"] = "empty" if node.counts and not node.weight else "leaf"
            box = evolve(box, kind=kind, title=self.labels[node.label], colour=self.palette.colour(node.label))
            if node.schema.costs and node.weight:
                # Under costs the label can be a rare class, whose share of the bar is too narrow to hold its figure.
                rate = node.probabilities[node.schema.classes.index(node.label)]
                notes += [f"{percent(rate)} {box.title}", f"cost {show_weight(cost(node))}"]
            if 0 < place.share < 1:
                notes.append(f"{percent(place.share)} of the row")
        else:
            box = evolve(box, kind="split" if is_open else "hidden", title=show(node.feature))
            if node.value is not None:
                average = "median" if node.schema.criterion == "absolute_error" else "mean"
                notes.insert(0, f"{average} {show_apart([node.value], node.schema.reading.unit)[node.value]}")
            if node.surrogates:
                many = len(node.surrogates)
                notes.append(f"{many} surrogates; the first:" if many > 1 else "surrogate:")
                notes.append(show(node.surrogates[0].test.feature))
                details += "\n" + describe_surrogates(node.test, node.schema)
            if place.row is not None and place.share:
                value = place.row[node.schema.position(node.feature)]
                notes.append(f"the row: {describe_value(node.test, value, node.schema)}")
            if not is_open:
                notes.append(_hidden([place]))
        return evolve(box, notes=tuple(notes), details=details.strip(), answer=self._answer(place))

    def marker(self, places: Sequence[Place]) -> Box:
        """One box for the branches of a split that there is no room for."""
        box = self._summary(places)
        return evolve(box, notes=(*box.notes, _hidden(places)), answer=f"{len(places):,} more branches")

    def _summary(self, places: Sequence[Place]) -> Box:
        nodes, total = [place.node for place in places], self.tree.weight
        counts = tuple(map(fsum, zip(*(node.counts for node in nodes), strict=False)))
        weight, size = fsum(counts), "weight" if self.tree.schema.reading.weighted else "n ="
        notes = (f"{size} {show_weight(weight)}" if weight else "empty",) if counts else ()
        bar = self.palette.bar(nodes, counts) if weight else ()
        thickness = max(1.25, THICKEST_EDGE * min(1, weight / total)) if total else 2
        on_path = None if places[0].row is None else any(place.share for place in places)
        return Box(
            "hidden", "…", notes, bar, OUTLINE, _details(counts, self.tree.schema.classes), thickness, "", on_path
        )

    def _answer(self, place: Place) -> str:
        if place.parent is None:
            return ""
        split = cast(Split[object], place.parent.node)
        exact, known = split.feature in self.exact, split.feature in place.parent.known
        answer = describe_answer(split.test, place.branch, split.schema, exact=exact, known=known)
        for words, sign in _SIGNS.items():
            if answer.startswith(words):
                return sign + answer.removeprefix(words)
        return answer


def _hidden(places: Sequence[Place]) -> str:
    return f"+ {sum(not node.children for place in places for node in by_depth(place.node)):,} leaves"


def _details(counts: tuple[float, ...], classes: tuple[object, ...]) -> str:
    present = sorted((pair for pair in zip(classes, counts, strict=False) if pair[1]), key=lambda pair: -pair[1])
    listed = [f"{show(label, classes)}: {show_weight(count)}" for label, count in present[:MOST_CLASSES_LISTED]]
    return ", ".join(listed + ["…"] * (len(present) > len(listed)))


Measure: TypeAlias = Literal["entropy", "gini", "gain", "gini_gain", "impurity"]
MEASURES: tuple[Measure, ...] = get_args(Measure)

_NAMES = {"gini": "Gini", "squared_error": "variance", "absolute_error": "abs. error", "poisson": "½ deviance"}


def measurer(tree: Tree[object], measure: Measure | None, data: Dataset[object] | None) -> Callable[[Place], list[str]]:
    """The function that gives a node's measure as a note, if it has one. Ask about parents before their children."""
    if measure is None:
        return lambda place: []
    own = tree.schema.criterion
    allowed = ("impurity", "gain") if own else ("entropy", "gini", "gain", "gini_gain")
    if measure not in allowed:
        kind = "a regression tree" if own else "a tree of classes"
        raise PtreeError(f"the measure for {kind} must be one of {', '.join(allowed)}, not {measure!r}")
    if not tree.counts or (own and tree.impurity is None):
        raise PtreeError(f"the tree lacks the figures for its {measure}; give it some with ptree.recount")
    name: NumericCriterion | Literal["gini", "entropy"] = own or ("gini" if "gini" in measure else "entropy")
    table = None if data is None else align(data, tree.schema)

    def impurity(node: Tree[object]) -> float:
        return (node.impurity or 0.0) if own else (gini if name == "gini" else entropy)(node.counts)

    def rows_at(place: Place) -> Part | None:
        return parts(place.parent)[place.branch] if place.parent else None

    @cache
    def parts(place: Place) -> tuple[Part, ...]:
        return partition(cast(Dataset[object], table), cast(Split[object], place.node).test, rows_at(place))

    def gain_at(place: Place, node: Split[object]) -> tuple[str, float]:
        # Rows with a missing value are in the children's counts, but rule 4.4 leaves them out of the gain. Only some
        # of the policies that keep them whole count them (rule 16), and a tree does not say which one it grew under.
        at = None if table is None else rows_at(place)
        if table is None:
            has_missing = node.missing is not None or any(
                count % 1 for child in node.children for count in child.counts
            )
        elif cast(Split[object], tree).missing is not None:
            has_missing = any(
                map(isnan, table.cells[table.schema.position(node.feature), list(at.rows) if at else ...])
            )
        else:
            if not isclose(fsum(table.weights if at is None else at.weights), node.weight, rel_tol=1e-6):
                raise PtreeError("the gains need the rows that the tree was grown on, but the data has others")
            return "gain", gain(table, node.test, at, name)
        remainder = fsum(child.weight / node.weight * impurity(child) for child in node.children)
        return "decrease" if has_missing else "gain", impurity(node) - remainder

    def written(number: float) -> str:
        return show_apart([number])[number] if own else f"{round(number, 3) + 0.0:.3f}"

    def note(place: Place) -> list[str]:
        node = place.node
        if not node.weight or ("gain" in measure and isinstance(node, Leaf)):
            return []
        if isinstance(node, Leaf) or "gain" not in measure:
            return [f"{_NAMES.get(name, name)} {written(impurity(node))}"]
        word, number = gain_at(place, node)
        return [f"{'Gini ' * (name == 'gini')}{word} {written(number)}"]

    return note
