"""The known mistakes (rule A16). Each is a function from the right contract to the contract of a mistaken program."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Mask
from ptree.data.dataset import Dataset
from ptree.growing.textbook import learner
from ptree.oracle.contracts import wrong_scores
from ptree.oracle.contracts.contract import Change, Contract
from ptree.oracle.contracts.wrong_scores import listing, options_of, scoring
from ptree.spec.candidates import Candidates, Runs, distinct_values, midpoint
from ptree.spec.leaves import Stop
from ptree.spec.missing import with_tests
from ptree.spec.partition import Node, partition, path_of
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import Continuous, Feature, L
from ptree.tree.traverse import walk

Fragment: TypeAlias = Callable[[Floats, Floats, Floats], Floats]
"""From rows' weights at the root, their weights at a node and their shares in a branch, to their weights in it."""


class Mistake(NamedTuple):
    name: str
    description: str
    forms: tuple[Change, ...]
    """The ways in which programs make this mistake."""
    trait: str | None
    """What a case must have for the mistake to show, such as `"gaps"`. See `diagnosing.observations`."""


def _mistake(name: str, description: str, *forms: Change, trait: str | None = None) -> Mistake:
    return Mistake(name, description, forms, trait)


def _ignoring_weights(right: Contract) -> Contract:
    def prepare(data: Dataset[L]) -> Dataset[L]:
        return right.learner.prepare(evolve(data, weights=np.sign(data.weights)))

    return evolve(right, learner=evolve(right.learner, prepare=prepare))


def _growing_deeper(levels: int, right: Contract, from_depth: int = 1) -> Contract:
    """A program that adds some levels to `max_depth`. Many treat a limit of 0 as a case of its own."""
    options = options_of(right)
    if options.max_depth is None or options.max_depth < from_depth:
        return right
    stop = learner(evolve(options, max_depth=options.max_depth + levels)).stop
    return evolve(right, learner=evolve(right.learner, stop=stop))


def _dividing(fragment: Fragment) -> Change:
    """A program that gives the rows other weights in the branches."""

    def divide(node: Node[L], test: Test) -> list[Node[L] | None]:
        order = node.rows.argsort()

        def reweighed(part: Node[L]) -> Node[L]:
            here = node.weights[order[node.rows.searchsorted(part.rows, sorter=order)]]
            weights = fragment(node.data.weights[part.rows], here, part.weights / here)
            return evolve(part, rows=part.rows[weights > 0], weights=weights[weights > 0])

        parts = [part and reweighed(part) for part in partition(node, test)]
        return [part if part and part.weight else None for part in parts]

    return lambda right: evolve(right, learner=evolve(right.learner, partition=divide))


def _dividing_afresh(right: Contract) -> Contract:
    """A program that puts every row back to its full weight before it works out the branches' shares."""

    def divide(node: Node[L], test: Test) -> list[Node[L] | None]:
        return partition(evolve(node, weights=node.data.weights[node.rows]), test)

    return evolve(right, learner=evolve(right.learner, partition=divide))


def _trying_only(is_tried: Callable[[Runs], Mask]) -> Change:
    """A program that tries only some of the cuts of a continuous feature."""

    def tried(node: Node[object], batch: Candidates) -> Candidates:
        is_continuous = isinstance(node.data.schema[batch.feature], Continuous)
        return batch.take(is_tried(batch.runs)) if batch.runs and is_continuous else batch

    return partial(listing, tried)


def _survives_rounding(runs: Runs) -> Mask:
    below, above = runs.neighbours
    fraction, whole = np.modf(midpoint(below, above))
    rounded = whole + fraction.round(3)
    return (below <= rounded) & (rounded < above)


def _placing(place: Callable[[float, float], float]) -> Change:
    """A program that puts each threshold at `place(right threshold, value above it)`."""

    def placed(node: Node[object], test: Test) -> Test:
        if not isinstance(test, ThresholdTest):
            return test
        cells = node.cells(test.feature)
        return evolve(test, threshold=place(test.threshold, cells[cells > test.threshold].min(initial=np.inf)))

    def misplaced(node: Node[object], test: Test) -> Stop | None:
        values, _ = distinct_values(node.cells(test.feature))
        made = map(place, midpoint(values[:-1], values[1:]).tolist(), values[1:].tolist())
        if isinstance(test, ThresholdTest) and test.threshold not in made:
            return Stop("2.2", "its threshold is not where this mistake puts it")
        return None

    def change(right: Contract) -> Contract:
        wrong = listing(lambda node, batch: with_tests(batch, partial(placed, node)), right)
        return evolve(wrong, objections=(misplaced, *right.objections))

    return change


def sharing_features(tree: Tree[object]) -> Change:
    """A program whose branches share one list of features. Only its tree can tell which branch took which feature."""
    used_at = {node.feature: path for path, node in walk(tree) if not isinstance(node, Leaf)}

    def change(right: Contract) -> Contract:
        def candidates(node: Node[object], feature: Feature) -> Iterable[Candidates]:
            steps: Iterator[tuple[int, int]] = zip(used_at.get(feature.name, ()), path_of(node.trail), strict=False)
            is_in_another_branch = any(there != here for there, here in steps)
            return () if is_in_another_branch else right.learner.candidates(node, feature)

        return evolve(
            right, learner=evolve(right.learner, candidates=candidates), ties=evolve(right.ties, weakest=None)
        )

    return change


MISTAKES = (
    _mistake("row_counts", "branches are averaged by row counts, not weights", scoring(wrong_scores.by_row_counts)),
    _mistake(
        "unweighted_branches",
        "the branches' impurities are added up or averaged without their weights",
        *(scoring(partial(wrong_scores.unweighted, combine)) for combine in (np.sum, np.mean)),
        *(scoring(partial(wrong_scores.unweighted_on_known_rows, combine)) for combine in (np.sum, np.mean)),
    ),
    _mistake("weights_ignored", "the rows' weights are ignored", _ignoring_weights, trait="weights"),
    _mistake(
        "no_known_share",
        "the gain is not multiplied by the known share",
        scoring(wrong_scores.without_known_share),
        trait="gaps",
    ),
    _mistake(
        "shares_of_whole_node",
        "the known rows' class shares are divided by the whole node's weight",
        scoring(wrong_scores.by_whole_weight),
        trait="gaps",
    ),
    _mistake(
        "weights_reset",
        "each split discards the weights that rows inherited",
        _dividing(lambda at_root, _, share: at_root * share),
        _dividing_afresh,
        trait="gaps",
    ),
    _mistake(
        "rounded_shares",
        "the branches' shares are rounded to three places",
        _dividing(lambda _, here, share: here * share.round(3)),
        trait="gaps",
    ),
    _mistake(
        "gaps_dropped",
        "rows with a missing value are dropped at the split",
        _dividing(lambda _, here, share: here * (share == 1)),
        trait="gaps",
    ),
    _mistake(
        "gaps_copied",
        "rows with a missing value enter every branch whole",
        _dividing(lambda _, here, share: here),
        trait="gaps",
    ),
    _mistake(
        "rounded_thresholds",
        "thresholds are rounded to three places",
        _placing(lambda threshold, _: round(threshold, 3)),
        _trying_only(_survives_rounding),
        trait="thresholds",
    ),
    _mistake(
        "strict_comparison",
        "the tests mean x < t, but are written as x <= t",
        _placing(lambda _, above: above),
        trait="thresholds",
    ),
    _mistake(
        "less_than_caption",
        'the branch for x <= t is captioned "less than"',
        _placing(lambda threshold, _: np.nextafter(threshold, -np.inf)),
        trait="thresholds",
    ),
    _mistake(
        "last_cut_skipped",
        "each feature's last cut is never tried",
        _trying_only(lambda runs: runs.stop < len(runs.values) - 1),
        trait="continuous",
    ),
    _mistake(
        "max_depth_too_deep",
        "max_depth is off by one: the tree grows one level too deep",
        partial(_growing_deeper, 1),
        partial(_growing_deeper, 1, from_depth=0),
        trait="max_depth",
    ),
    _mistake(
        "max_depth_too_shallow",
        "max_depth is off by one: the tree stops one level too soon, as when the root counts as depth 1",
        partial(_growing_deeper, -1),
        trait="max_depth",
    ),
    _mistake(
        "one_side_only", "only the first branch's impurity is counted", scoring(wrong_scores.first_only, ties=False)
    ),
    _mistake(
        "worst_split",
        "the worst split is taken, as when Σp² is minimised in place of 1 − Σp²",
        scoring(wrong_scores.reversed_order),
    ),
    _mistake(
        "scores_ignored",
        "the first candidate always wins, as when entropy is taken over the column names",
        partial(wrong_scores.taking_the_first, wrong_scores.all_equal),
    ),
    _mistake(
        "scores_ignored",
        "entropy is taken over the column names, so a feature's gain depends only on its missing values",
        partial(wrong_scores.taking_the_first, wrong_scores.over_column_names),
        trait="gaps",
    ),
    _mistake(
        "intrinsic_value_of_known",
        "the missing weight is left out of the intrinsic value",
        wrong_scores.intrinsic_value_of_known,
        trait="gain_ratio",
    ),
    _mistake(
        "cut_by_ratio",
        "a feature's cut is chosen by gain ratio, not by gain",
        wrong_scores.cut_by_ratio,
        trait="gain_ratio",
    ),
    _mistake(
        "intrinsic_value_not_reset",
        "the intrinsic value is never set back to 0, so it adds up from feature to feature",
        *(partial(wrong_scores.running_divisor, may_filter) for may_filter in (True, False)),
        trait="gain_ratio",
    ),
)
