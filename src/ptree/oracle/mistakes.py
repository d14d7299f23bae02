"""Known mistakes, each as the textbook's dialect with one thing changed (rule A16)."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias, cast

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.data.labelled import Dataset
from ptree.growing.dialect import Dialect, Ruling, Stop
from ptree.growing.options import Options
from ptree.growing.rivals import near_best, pairs_of
from ptree.growing.textbook import Textbook
from ptree.oracle.following import Partition
from ptree.splits import scoring
from ptree.splits.candidates import Candidates
from ptree.splits.fast.segments import begins
from ptree.splits.impurity import Impurity
from ptree.splits.level import Level, Node
from ptree.splits.partition import Choice, enter_branches, partition, routes_of
from ptree.ties import TOLERANCE
from ptree.tree.questions import ThresholdTest
from ptree.tree.schema import L

Fragment: TypeAlias = Callable[[Floats, Floats, Floats], Floats]
"""From rows' weights at the root, their weights at a node and their shares in a branch, to their weights in it."""


class Mistake(NamedTuple):
    """A mistake in words, and a learner that makes it."""

    name: str
    description: str
    dialect: Dialect
    divide: Partition = partition


@frozen
class Miscounts(Textbook):
    """Gets a figure wrong, or overlooks some candidates."""

    gain: Callable[[Candidates, Impurity], Floats] = scoring.gain
    divisor: Callable[[Candidates], Floats] = scoring.intrinsic_value
    sees: Callable[[Candidates], Mask] | None = None

    def candidates(self, level: Level[object], tolerance: float | None = None) -> Candidates:
        every = Textbook.candidates(self, level)
        every = every.scored(self.gain(every, self.impurity))
        return every.where(self.sees(every)) if self.sees else every

    def scores(self, candidates: Candidates) -> Floats:
        by_ratio = self.options.criterion == "gain_ratio"
        return scoring.share(candidates.gain, self.divisor(candidates)) if by_ratio else candidates.gain

    def ruling(self, level: Level[object], candidates: Candidates, tolerance: float) -> Ruling:
        """A wrong formula can give a barred feature some gain, and few programs know rule 7.5."""
        unbarred = evolve(candidates, known=np.ones_like(candidates.known))
        right, also = (Textbook.ruling(self, level, each, tolerance) for each in (candidates, unbarred))
        return evolve(right, may_win=right.may_win | also.may_win)

    def unlisted(self, level: Level[object], taken: Candidates) -> Candidates | None:
        return None


@frozen
class TakesTheFirst(Miscounts):
    """For a score under which so much ties that, with ties left free, it would fit right trees by chance."""

    def ruling(self, level: Level[object], candidates: Candidates, tolerance: float) -> Ruling:
        first = np.isin(np.arange(len(candidates)), self.winners(level, candidates))
        return evolve(Textbook.ruling(self, level, candidates, tolerance), may_win=first)


@frozen
class Misreads(Textbook):
    """Changes the table before it starts."""

    change: Callable[[Dataset[object]], Dataset[object]]

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        return cast(Dataset[L], self.change(data))


@frozen
class Misplaces(Textbook):
    """Finds the best cut, then puts its threshold in the wrong place."""

    place: Callable[[ThresholdTest, float], float]
    """From the right test and the value above its cut."""

    def candidates(self, level: Level[object], tolerance: float | None = None) -> Candidates:
        every = Textbook.candidates(self, level, tolerance or TOLERANCE)
        tests = [
            evolve(test, threshold=self.place(test, above)) if isinstance(test, ThresholdTest) else test
            for test, above in zip(every.tests(), every.above.tolist(), strict=True)
        ]
        return evolve(every, maker=np.full(len(every), tests.__getitem__, object), tag=np.arange(len(every)))

    def objections(self, level: Level[object], taken: Candidates) -> Iterator[tuple[int, Stop]]:
        every = self.candidates(level)
        made = set(zip(every.node.tolist(), every.tests(), strict=True))
        for node, test in zip(taken.node.tolist(), taken.tests(), strict=True):
            if isinstance(test, ThresholdTest) and (node, test) not in made:
                yield node, Stop("2.2", "its threshold is not where this mistake puts it")


@frozen
class ScoresConstants(Textbook):
    """Takes a discrete feature that has one value at the node, as when its ratio of 0/0 beats all."""

    def unlisted(self, level: Level[object], taken: Candidates) -> Candidates | None:
        return taken.scored(np.zeros(len(taken))).where(_is_constant(taken) & level.columns.discrete[taken.feature])

    def ruling(self, level: Level[object], candidates: Candidates, tolerance: float) -> Ruling:
        right = Textbook.ruling(self, level, candidates, tolerance)
        return evolve(right, may_win=right.may_win | _is_constant(candidates))


def mistakes(options: Options) -> Iterator[Mistake]:
    """The mistakes that a learner with these options could make."""
    wrong = partial(Miscounts, options)
    yield Mistake("row_counts", "branches are averaged by row counts, not weights", wrong(gain=_by_row_counts))
    yield Mistake("weights_ignored", "the rows' weights are ignored", Misreads(options, _unweighted))
    yield Mistake("no_known_share", "the gain is not multiplied by the known share", wrong(gain=_without_known_share))
    about = "the known rows' class shares are divided by the whole node's weight"
    yield Mistake("shares_of_whole_node", about, wrong(gain=_by_whole_weight))
    for name, (about, fragment) in _FRAGMENTS.items():
        yield Mistake(name, about, Textbook(options), partial(_divide, fragment))
    about, _ = _FRAGMENTS["weights_reset"]
    yield Mistake("weights_reset", about, Textbook(options), lambda choices: partition(_afresh(choices)))

    about = "thresholds are rounded to three places"
    yield Mistake("rounded_thresholds", about, Misplaces(options, lambda test, _: round(test.threshold, 3)))
    yield Mistake("rounded_thresholds", about, wrong(sees=_survives_rounding))
    about = "the tests mean x < t, but are written as x <= t"
    yield Mistake("strict_comparison", about, Misplaces(options, lambda _, above: above))
    about = 'the branch for x <= t is captioned "less than"'
    yield Mistake("less_than_caption", about, Misplaces(options, lambda test, _: np.nextafter(test.threshold, -np.inf)))
    yield Mistake("last_cut_skipped", "each feature's last cut is never tried", wrong(sees=_before_the_last))
    yield Mistake("float32", "values are rounded to float32, which merges close ones", Misreads(options, _as_float32))

    about = "only the first branch's impurity is counted"
    yield Mistake("one_side_only", about, TakesTheFirst(options, gain=_first_branch_only))
    about = "the worst split is taken, as when Σp² is minimised in place of 1 − Σp²"
    yield Mistake("worst_split", about, wrong(gain=lambda each, impurity: 64 - scoring.gain(each, impurity)))
    about = "the first candidate always wins, as when entropy is taken over the column names"
    yield Mistake("scores_ignored", about, TakesTheFirst(evolve(options, criterion="gain"), gain=_all_alike))
    yield Mistake("constant_feature", "a feature with one value at the node is scored", ScoresConstants(options))
    if options.criterion == "gain_ratio":
        about = "the missing weight is left out of the intrinsic value"
        yield Mistake("intrinsic_value_of_known", about, wrong(divisor=_known_intrinsic_value))
        yield Mistake(
            "cut_by_ratio", "a feature's cut is chosen by gain ratio, not by gain", wrong(sees=_best_by_ratio)
        )
        if options.average_gain_filter:
            unfiltered = Textbook(evolve(options, average_gain_filter=False))
            yield Mistake("no_average_filter", "features of below-average gain are not filtered out", unfiltered)


def _by_row_counts(each: Candidates, impurity: Impurity) -> Floats:
    rows = each.branch_rows.astype(np.float64)
    remainder = each.sum_branches(rows * scoring.branch_impurity(each, impurity)) / each.sum_branches(rows)
    return scoring.known_share(each) * (scoring.known_impurity(each, impurity) - remainder)


def _without_known_share(each: Candidates, impurity: Impurity) -> Floats:
    return scoring.known_impurity(each, impurity) - scoring.remainder(each, impurity)


def _by_whole_weight(each: Candidates, impurity: Impurity) -> Floats:
    before = impurity(scoring.share(each.known, each.known_weight + each.missing_weight))
    return scoring.known_share(each) * (before - scoring.remainder(each, impurity))


def _first_branch_only(each: Candidates, impurity: Impurity) -> Floats:
    first = np.unique(each.owner, return_index=True)[1]
    remainder = (
        scoring.share(each.branch_weight[first], each.known_weight) * scoring.branch_impurity(each, impurity)[first]
    )
    gain: Floats = scoring.known_share(each) * (scoring.known_impurity(each, impurity) - remainder)
    return gain


def _all_alike(each: Candidates, impurity: Impurity) -> Floats:
    return np.ones(len(each))


def _known_intrinsic_value(each: Candidates) -> Floats:
    return scoring.intrinsic_value(evolve(each, missing=np.zeros_like(each.missing)))


def _best_by_ratio(each: Candidates) -> Mask:
    return near_best(pairs_of(each), scoring.gain_ratio(each), np.ones(len(each), bool))


def _before_the_last(each: Candidates) -> Mask:
    return np.isnan(each.below) | ~np.roll(begins(pairs_of(each)), -1)


def _survives_rounding(each: Candidates) -> Mask:
    fraction, whole = np.modf(each.below / 2 + each.above / 2)
    rounded = whole + fraction.round(3)
    return ~((rounded < each.below) | (rounded >= each.above))


def _is_constant(each: Candidates) -> Mask:
    return each.sum_branches(each.branch_rows > 0) < 2


def _unweighted(data: Dataset[object]) -> Dataset[object]:
    return evolve(data, weights=np.sign(data.weights))


def _as_float32(data: Dataset[object]) -> Dataset[object]:
    most = np.finfo(np.float32).max
    return evolve(data, cells=data.cells.clip(-most, most).astype(np.float32).astype(np.float64))


_FRAGMENTS: dict[str, tuple[str, Fragment]] = {
    "weights_reset": ("each split discards the weights that rows inherited", lambda root, _, share: root * share),
    "rounded_shares": (
        "the branches' shares are rounded to three places",
        lambda _, here, share: here * share.round(3),
    ),
    "gaps_dropped": ("rows with a gap are dropped at the split", lambda _, here, share: here * (share == 1)),
    "gaps_copied": ("rows with a gap enter every branch whole", lambda _, here, share: here),
}


def _divide(fragment: Fragment, choices: Sequence[Choice[object]]) -> list[list[Node[object]]]:
    """The children that `partition` makes, with other weights."""
    level, ways = choices[0].level, routes_of(choices)
    source, child, weights = enter_branches(level, ways)
    rows, here = level.rows[source], level.weights[source]
    weights = fragment(level.data.weights[rows], here, weights / here)
    kept: Indices = weights.nonzero()[0][child[weights > 0].argsort(kind="stable")]
    sizes = np.bincount(child[kept], minlength=int(ways.width.sum()))
    parents = level.counts.repeat(ways.width, axis=1)
    below = Level(level.data, level.columns, rows[kept], weights[kept], sizes, level.depth + 1, parents=parents)
    nodes = below.nodes(np.arange(len(below)))
    return [[next(nodes) for _ in range(choice.test.width)] for choice in choices]


def _afresh(choices: Sequence[Choice[object]]) -> list[Choice[object]]:
    """The same choices, with every row back at its full weight."""
    level = choices[0].level
    whole = Level(level.data, level.columns, level.rows, level.data.weights[level.rows], level.sizes, level.depth)
    return [choice._replace(level=whole) for choice in choices]
