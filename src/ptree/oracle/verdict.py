"""The whole of an audit: each node's checks, then those of the dialect's own pruning (rule A15)."""

from collections.abc import Iterator

from ptree.analysis.editing import subtree
from ptree.data.labelled import Dataset
from ptree.growing.builder import build
from ptree.growing.dialect import Dialect
from ptree.oracle import words
from ptree.oracle.findings import Finding, Reading
from ptree.oracle.following import Trail, Visit
from ptree.oracle.judging import Judge, Remark
from ptree.oracle.leeway import Seen
from ptree.pruning import recount
from ptree.recursion import preorder
from ptree.splits.level import root
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import Test
from ptree.tree.traverse import Path


def verdict(judge: Judge, tree: Tree[object], data: Dataset[object]) -> Iterator[Remark]:
    """Every finding and reading. The tree and the data must have one schema."""
    dialect, prepared = judge.dialect, judge.dialect.prepare(data)
    remarks, failed = judge.remarks(tree, prepared), False
    if dialect.prunes:
        # A subtree that was raised in pruning was chosen on other rows, so its splits need not be the best ones.
        listed = list(remarks)
        if any(isinstance(each, Finding) for each in listed) and _is_pruned_so(judge, tree, data, listed):
            yield Seen(Reading.PRUNED, Visit(tree, root(prepared), None, (), None))
            return
        remarks = iter(listed)
    for remark in remarks:
        failed = failed or isinstance(remark, Finding)
        yield remark
    if not failed and type(dialect).review is not Dialect.review:
        for path, stop in dialect.review(tree if tree.counts else recount(tree, prepared), data):
            if judge.allow_early_leaves and isinstance(subtree(tree, path), Leaf):
                continue
            where = words.place(_trail(tree, path), tree.schema)
            yield Finding("objection", path, where, stop.rule, f"this node is wrong, because {stop.reason}")


def _is_pruned_so(judge: Judge, tree: Tree[object], data: Dataset[object], remarks: list[Remark]) -> bool:
    """Does it have the tests of the learner's own pruned tree, down to any early leaves, and right figures?"""
    faults = {each.kind for each in remarks if isinstance(each, Finding)}
    if faults & {"wrong_label", "wrong_counts", "not_canonical"}:
        return False
    own = judge.dialect.finish(build(data, judge.dialect), data)
    pairs = preorder((tree, own), lambda pair: list(zip(pair[0].children, pair[1].children, strict=False)))
    return all(
        _test(theirs) == _test(ours) or (judge.allow_early_leaves and isinstance(theirs, Leaf))
        for theirs, ours in pairs
    )


def _test(node: Tree[object]) -> Test | None:
    return None if isinstance(node, Leaf) else node.test


def _trail(tree: Tree[object], path: Path) -> Trail:
    trail: Trail = None
    for branch in path:
        if not isinstance(tree, Leaf):
            trail, tree = (trail, tree.test, branch), tree.children[branch]
    return trail
