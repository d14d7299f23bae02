"""The conventions that are worth trying on a run: the usual ones, and the tightest limits that its trees keep to."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import ROUND_FLOOR, Context
from typing import NamedTuple, TypeAlias, cast, get_args

import numpy as np

import ptree
from ptree import Tree, Value
from ptree.conformance.cases import PRESETS, Case
from ptree.conformance.needs import Need
from ptree.conformance.report import Result
from ptree.growing.textbook import gain_unit
from ptree.oracle.following import follow
from ptree.oracle.loading.trees import together
from ptree.spec.options import NUMERIC_CRITERIA, DiscreteSplits, MissingPolicy

Changes: TypeAlias = Mapping[str, object]
"""Conventions; and `limits` or `weights`, set to false, if the learner ignores those."""

EPSILON = 1e-6
"""The limit that programs write when they mean "more than 0"."""


class Guess(NamedTuple):
    changes: Changes
    concerns: Callable[[Result], bool] = lambda result: True
    """Is this a case on which they would show?"""


def usual(is_numeric: bool) -> Iterator[Guess]:
    """Of two guesses that mend as much, the earlier is taken."""

    def on(need: Need, **changes: object) -> Guess:
        return Guess(changes, lambda result: need in result.needs)

    yield from (on("limits", limits=False), on("weights", weights=False), on("extremes", float32=True))
    yield from (on("gaps", missing_policy=policy) for policy in get_args(MissingPolicy)[1:])
    yield on("gaps", missing_policy="impute", impute_unweighted=True)
    yield on("gaps", missing_in_gain=True)
    yield on("gaps", missing_policy="majority", missing_in_gain=True)
    yield on("continuous", reuse_continuous=False)
    yield from (on("discrete", discrete=style) for style in get_args(DiscreteSplits))
    yield from (Guess({"criterion": name}) for name in (NUMERIC_CRITERIA if is_numeric else ("gain", "gini")))
    if not is_numeric:
        yield from (Guess({"criterion": "gain_ratio", "average_gain_filter": each}) for each in (True, False))
        names = "criterion", "discrete", "average_gain_filter"
        yield from (Guess({name: getattr(preset, name) for name in names}) for preset in PRESETS)


def round_limits(results: Sequence[Result]) -> Iterator[Guess]:
    """For a learner that shows no trees to measure. Where its labels differ, it has at least split the root."""
    labels = {each.case: cast(Mapping[str, list[object]], each.answer)["labels"] for each in results}
    split = (case for case, own in labels.items() if len({*map(str, own)}) > 1)
    fewest = min((sum(row.weight > 0 for row in case.rows) for case in split), default=0)
    usual: dict[str, Sequence[float]] = {
        "max_depth": (*range(1, 11), 15, 20),
        "min_split_rows": [fewest - 1] * (fewest > 2),
        "min_branch_rows": (2, 3, 4, 5, 10),
        "min_gain": (EPSILON, 0.001, 0.01),
    }
    return (Guess({name: limit}) for name, limits in usual.items() for limit in limits)


def largest(trees: Mapping[str, Tree[Value]]) -> Iterator[Guess]:
    """Caps at the size of the largest of these trees, which are listed by the ids of their cases."""

    def cap(name: str, size: Callable[[Tree[Value]], int]) -> Guess:
        sizes = {case: size(tree) for case, tree in trees.items()}
        most = max(sizes.values())
        return Guess({name: most}, lambda result: sizes.get(result.case.id) == most)

    if any(tree.children for tree in trees.values()):
        yield from (cap("max_depth", ptree.depth), cap("max_leaves", lambda tree: len(list(ptree.leaves(tree)))))


def least(trees: Sequence[tuple[Case, Tree[Value]]]) -> Iterator[Guess]:
    """Round minimums that every split of these trees meets. Their rows must each weigh 1."""
    if not (splits := [each for case, tree in trees for each in _figures(case, tree)]):
        return
    rows, branch_rows, gain = np.min(splits, axis=0).tolist()
    branch: list[Changes] = [{"min_branch_rows": int(branch_rows)}] * (branch_rows > 1)
    for each in *branch, {"min_branch_weight": int(branch_rows)}:
        yield from (Guess(each), Guess({**each, "stop_at_small_branch": True}))
    stops: list[Changes] = [{"min_split_rows": int(rows) - 1}] * (rows > 2)
    stops += [{"min_gain": each} for each in _round_below(gain)]
    stops += [{"min_split_weight": each} for each in (EPSILON, int(rows))]
    yield from (Guess(each, _may_stop_early) for each in stops)


def _figures(case: Case, given: Tree[Value]) -> Iterator[tuple[float, float, float]]:
    """Of each split: its rows, those of its second largest branch, and its gain."""
    learner, (tree, data) = ptree.learner(case.options), together(given, case.data)
    for visit in follow(tree, data, learner):
        if (node := visit.node) and visit.test and not visit.is_idle:
            gain = learner.score(node, ptree.measure(node, visit.test)).item() * gain_unit(node)
            yield node.size, sorted(part.size for part in visit.parts if part)[-2], gain


def _round_below(gain: float) -> list[float]:
    """The roundest first. A learner that wants more than a round gain has a minimum just above it.

    >>> _round_below(0.0734)
    [1e-06, 0.001, 0.001000001, 0.01, 0.010000001, 0.05, 0.050000001, 0.07, 0.073]
    """
    if gain < EPSILON:
        return []
    one, two = (Context(digits, ROUND_FLOOR).create_decimal(gain * (1 + 1e-12)) for digits in (1, 2))
    usual = [float(f"{digit}e{one.adjusted() + shift}") for digit, shift in ((1, -1), (1, 0), (5, 0))]
    ladder = [EPSILON, *(each for least in usual for each in (least, round(least + 1e-9, 9))), float(one), float(two)]
    return [each for each in dict.fromkeys(ladder) if EPSILON <= each <= gain * (1 + 1e-12)]


def _may_stop_early(result: Result) -> bool:
    return not result.failed or any(kind.name == "should_split" for kind in result.verdict.faults)
