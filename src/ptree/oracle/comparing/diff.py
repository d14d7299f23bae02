"""Walking two trees side by side to find where they differ."""

from collections.abc import Callable, Iterator
from functools import cache
from math import isclose
from operator import attrgetter
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from attrs import evolve

from ptree.analysis.editing import subtree
from ptree.arrays import Mask
from ptree.data.align import require_same_target
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.growing import Algorithm, or_default
from ptree.oracle import words
from ptree.oracle.auditing.findings import Finding
from ptree.oracle.auditing.judge import Judge, judge_for
from ptree.oracle.comparing.differences import Diff, Difference, Kind
from ptree.oracle.contracts.budget import Budget
from ptree.oracle.contracts.ruling import pairing
from ptree.oracle.following import Visit, follow, visit_of
from ptree.oracle.loading.trees import AnyTree, K, as_tree, as_trees, read_under, together, translated, widened
from ptree.prediction import predict
from ptree.spec.costs import as_mapping
from ptree.spec.partition import Trail, branch_of_each_value, branches, path_of
from ptree.spec.ties import TOLERANCE
from ptree.tree.nodes import DiscreteSplit, Leaf, Split, Tree
from ptree.tree.questions import NO_BRANCH, Test, ThresholdTest
from ptree.tree.traverse import Path, subtrees

J = TypeVar("J")

SizeCheck: TypeAlias = Callable[[Tree[object]], list[Finding]]
"""For a node of one tree: the findings that say that it should, or should not, be a leaf."""


class _Pair(NamedTuple):
    """Two nodes that the same rows reach."""

    first: Tree[object]
    second: Tree[object]
    trail: Trail = None
    counts_differ: bool = False
    """Whether their counts already differed at a node above, where that was reported."""


def diff(
    tree: AnyTree[K],
    other: AnyTree[J],
    data: Dataset[object] | None = None,
    options: Algorithm | None = None,
    tolerance: float = TOLERANCE,
) -> Diff:
    """Where two trees differ. The order of branches, features and classes does not count.

    Given the training data and the options, `diff` also says which differences are ties, and which rows they affect.

    >>> import ptree
    >>> data = ptree.dataset([["p", "p"], ["q", "q"]], ["+", "-"], names=["A", "B"])
    >>> print(diff(ptree.build(data), {"B": {"p": "+", "q": "-"}}, data))
    at the root: the first has a split on A, the second a split on B
      a tie: both are right
      the labels differ for 0 of 2 rows
    """
    algorithm = or_default(options, data)
    judge = judge_for(algorithm, {"tolerance": tolerance})
    learner = judge.contract.learner
    first, second = _read(tree, data, judge), _read(other, data, judge)
    found = list(_compare_costs(first, second))
    first, second, table = _under_one_schema(first, second, data, algorithm)
    waiting = {Path(): _Pair(first, second)}
    if table is not None:
        changed = _changed_rows(first, second, table)
        sizes = [_size_check(each, table, judge) for each in (first, second)]
        for visit in follow(first, learner.prepare(table), learner, lambda trail: path_of(trail) in waiting):
            pair = waiting.pop(path := visit.path)
            here = _compare(path, pair, visit, waiting)
            found += [_judged(each, pair, visit, judge, sizes, changed) for each in here]
    while waiting:
        found += _compare(*waiting.popitem(), None, waiting)
    return Diff(tuple(sorted(found, key=attrgetter("path"))))


def _read(tree: AnyTree[K], data: Dataset[object] | None, judge: Judge) -> Tree[object]:
    return as_tree(tree, None) if data is None else judge.likeliest(as_trees(tree, data), data)


def _size_check(tree: Tree[object], data: Dataset[object], judge: Judge) -> SizeCheck:
    """Under pruning or `max_leaves`, only a check of the whole tree can tell whether a node should be a leaf."""

    @cache
    def findings() -> list[Finding]:
        found = judge.check_whole(tree, data, Budget(data)) if judge.is_best_first or judge.contract.pruning else ()
        return [finding.at(trail, tree.schema) for trail, finding in found]

    def about(node: Tree[object]) -> list[Finding]:
        """Under `max_leaves`, every node affects the others. Under pruning, a fault also covers the nodes below it."""
        if judge.is_best_first:
            return findings()
        return [each for each in findings() if any(below is node for below in subtrees(subtree(tree, each.path)))]

    return about


def _compare_costs(first: Tree[object], second: Tree[object]) -> Iterator[Difference]:
    """Costs decide the label of a divided row. Only a tree with counts can divide a row, so others are skipped."""
    costs = as_mapping(first.schema), as_mapping(second.schema)
    if first.counts and second.counts and costs[0] != costs[1]:
        these, those = (f"the costs {each}" if each else "no costs" for each in costs)
        yield Difference("costs", (), "the root", these, those)


def _under_one_schema(
    first: Tree[object], second: Tree[object], data: Dataset[object] | None, algorithm: Algorithm
) -> tuple[Tree[object], Tree[object], Dataset[object] | None]:
    if data is None:
        require_same_target(second.schema, first.schema, "the other")
        more = tuple(each for each in second.schema.features if each.name not in first.schema.positions)
        schema = evolve(first.schema, features=first.schema.features + more)
    else:
        first, data = read_under(algorithm, first, data)
        second, data = together(second, data)
        schema = data.schema
    for feature in (*first.schema.features, *second.schema.features):
        if type(feature) is not type(schema[feature.name]):
            raise PtreeError(f"feature {feature.name!r} is continuous in one tree and discrete in the other")
    if first.schema != second.schema:
        schema = widened(widened(schema, first), second)
        first, second = translated(first, schema), translated(second, schema)
    return first, second, data


def _compare(path: Path, pair: _Pair, visit: Visit | None, waiting: dict[Path, _Pair]) -> Iterator[Difference]:
    """The differences at one pair of nodes. The pairs of children that still correspond are added to `waiting`."""
    first, second, trail, counts_differ = pair
    schema = first.schema

    def difference(kind: Kind, texts: tuple[str, str]) -> Difference:
        return Difference(kind, path, words.place(trail, schema), *texts)

    if not counts_differ and not all(map(isclose, first.counts, second.counts)):
        counts_differ, (these, those) = True, words.lists_apart(first.counts, second.counts, schema)
        yield difference("counts", (f"the counts {these}", those))
    if isinstance(first, Leaf) or isinstance(second, Leaf):
        if not (isinstance(first, Leaf) and isinstance(second, Leaf)):
            yield difference("leaf", (_describe(first), _describe(second)))
        elif _differ(first.label, second.label):
            yield difference("label", (_describe(first), _describe(second)))
        return

    partners, unshared = _by_test(first, second)
    kind: Kind = "branches"
    if not partners and visit and (partners := _by_rows(first, second, visit)):
        kind = "same_rows"
    if not partners:
        yield difference("split", (_describe(first, second), _describe(second, first)))
    elif unshared:
        yield difference(kind, (words.in_full(first.test, schema), words.in_full(second.test, schema)))
    for i, j in partners.items():
        waiting[*path, i] = _Pair(first.children[i], second.children[j], (trail, first.test, i), counts_differ)


def _by_test(first: Split[object], second: Split[object]) -> tuple[dict[int, int], bool]:
    """Pair the branches that take the same values, and say if any are left over. Conflicting tests give no pairs."""
    if first.test == second.test:
        return {i: i for i in range(len(first.children))}, False
    if first.feature != second.feature or not (isinstance(first, DiscreteSplit) and isinstance(second, DiscreteSplit)):
        return {}, True
    feature = first.schema.discrete(first.feature)
    mine, theirs = ([*branch_of_each_value(each.values, feature), _missing_branch(each)] for each in (first, second))
    pairs = set(zip(mine, theirs, strict=True)) - {(NO_BRANCH, NO_BRANCH)}
    partners = {i: j for i, j in pairs if NO_BRANCH not in (i, j)}
    others, partnered = pairs - set(partners.items()), set(partners.values())
    if len(partnered) < len(partners) or any(i in partners or j in partnered for i, j in others):
        return {}, True
    same_surrogates = _surrogates(first, partners) == _surrogates(second, {j: j for j in partnered})
    return (partners, bool(others)) if same_surrogates else ({}, True)


def _surrogates(split: Split[object], renumbered: dict[int, int]) -> list[object]:
    """A split's surrogates, in a form that does not depend on the order of their branches."""

    def routing(test: Test, leads_to: list[int | None]) -> object:
        if isinstance(test, ThresholdTest):
            return test, leads_to
        taken = branch_of_each_value(test.values, split.schema.discrete(test.feature))
        return test.feature, [None if branch == NO_BRANCH else leads_to[branch] for branch in taken]

    return [routing(each.test, list(map(renumbered.get, each.branches))) for each in split.surrogates]


def _missing_branch(split: Split[object]) -> int:
    return NO_BRANCH if split.missing is None else split.missing


def _by_rows(first: Split[object], second: Split[object], visit: Visit) -> dict[int, int]:
    """The branches that take the same rows, if the two tests are of one feature and divide the rows alike."""
    if first.feature != second.feature or visit.node is None:
        return {}
    return pairing(branches(visit.node, first.test), branches(visit.node, second.test)) or {}


def _differ(label: object, other: object) -> bool:
    """Two means count as the same if they differ only in their last digits."""
    if isinstance(label, float) and isinstance(other, float):
        return not isclose(label, other, rel_tol=1e-14)
    return label != other


def _describe(node: Tree[object], beside: Split[object] | None = None) -> str:
    if isinstance(node, Leaf):
        return f"the leaf {words.answer(node.label, node.schema)}"
    if beside and beside.feature == node.feature:
        return f"a split on {words.in_full(node.test, node.schema)}"
    return f"a split on {words.name(node.test, node.schema)}"


def _changed_rows(first: Tree[object], second: Tree[object], data: Dataset[object]) -> Mask | None:
    try:
        return np.fromiter(map(_differ, predict(first, data), predict(second, data)), bool)
    except PtreeError:  # a tree without counts cannot predict for a row that is divided among branches
        return None


def _judged(
    difference: Difference, pair: _Pair, visit: Visit, judge: Judge, sizes: list[SizeCheck], changed: Mask | None
) -> Difference:
    """The difference, with what an audit says of each side and the rows that it affects."""
    objections = []
    for side, node, size_check in zip(("first", "second"), (pair.first, pair.second), sizes, strict=True):
        own = visit_of(node, visit.trail, visit.node, visit.parent, judge.contract.learner)
        for each in judge.check_node(own):
            if each.outcome != "pass" and (each.rule == "6") == (difference.kind == "counts"):
                objections.append(f"in the {side}, {each.message} (rule {each.rule})")
        for each in size_check(node) if difference.kind == "leaf" else ():
            objections.append(f"in the {side}, at {each.where}, {each.message} (rule {each.rule})")
    both_right = "a tie: both are right" if difference.kind in ("split", "label") else "both are right"
    difference = evolve(difference, tie=not objections, verdict="\n  ".join(objections) or both_right)
    if difference.kind not in ("split", "leaf", "label"):
        return difference
    rows = np.sort(visit.node.rows) if visit.node else np.empty(0, np.intp)
    relabelled = None if changed is None else tuple(rows[changed[rows]].tolist())
    return evolve(difference, rows=tuple(rows.tolist()), changed=relabelled)
