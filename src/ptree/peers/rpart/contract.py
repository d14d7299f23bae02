"""What an audit accepts of rpart: its splits, where they send missing values, and the tree's size under `cp`."""

from collections.abc import Iterator, Mapping
from functools import cache, partial

import numpy as np
from attrs import evolve

from ptree.data.dataset import Dataset
from ptree.growing.learners import Learner
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.contract import Contract, Faults, Pruning, ScoreError, Ties, Wording
from ptree.oracle.contracts.right_trees import RightTrees
from ptree.oracle.contracts.ruling import alike_on_known_rows
from ptree.oracle.contracts.textbook import contract_of, variations
from ptree.oracle.loading.trees import AnyTree, K, read_under, together
from ptree.peers.rpart import missing, surrogates
from ptree.peers.rpart.complexity import Pruner, require_shallow, risk
from ptree.peers.rpart.dialect import Rpart
from ptree.peers.rpart.pruned_leaves import may_be_cut
from ptree.peers.rpart.rounding import inside_ties, score_bounds
from ptree.peers.rpart.table import prepared, with_tree
from ptree.spec.candidates import Candidates
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node, own_branches
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Test
from ptree.tree.schema import Discrete
from ptree.tree.traverse import Path, fold, subtrees

WOULD_BE_CUT = Stop("cp", "its subtree saves no more than cp times the root's risk for each split")
WOULD_BE_KEPT = Stop("cp", "rpart splits here, and saves more than cp times the root's risk for each split")
WRONG_COSTS = Stop("loss", "the tree's costs are not those of the loss matrix")
WRONG_SURROGATES = Stop("maxsurrogate", "its surrogates are not the ones that rpart keeps")
WRONG_SIDE = Stop("usesurrogate", "a row that no surrogate can send goes to the larger child, or stays if they tie")
NOT_TRIED = Stop("minbucket", "rpart does not try this split, or a side has fewer than minbucket known rows")


@contract_of.register
def contract(rpart: Rpart) -> Contract:
    return Contract(
        rpart.learner,
        ScoreError(partial(score_bounds, rpart.impurity)),
        objections=(partial(_objection, rpart.maxsurrogate),),
        pruning=Pruning(partial(_faults, rpart)),
        ties=Ties(unlisted=partial(_unlisted, rpart)),
        wording=Wording("improvement", rpart.improvement, rpart.impurity),
    )


@read_under.register(Rpart)
def _read_under(rpart: Rpart, given: AnyTree[K], data: Dataset[object]) -> tuple[Tree[object], Dataset[object]]:
    """R's order of levels and classes decides which subsets rpart tries, and only the tree shows that order."""
    tree, table = together(given, data, tree_order=True)
    return tree, with_tree(table, tree)


def _unlisted(rpart: Rpart, node: Node[object], test: Test) -> Candidates | Stop:
    """A test is scored on the rows whose value is known. `_objection` checks where it sends the other rows."""
    return alike_on_known_rows(rpart.learner, node, test) or inside_ties(rpart.minbucket, node, test) or NOT_TRIED


def _objection(maxsurrogate: int, node: Node[object], test: Test) -> Stop | None:
    """Check a test's surrogates and its missing branch. `_omissions` checks the tests that leave them out."""
    is_needed = NO_BRANCH in own_branches(node, test)
    if (test.surrogates or is_needed) and not surrogates.are_right(node, test, maxsurrogate):
        return WRONG_SURROGATES
    right = missing.larger_child(maxsurrogate, node, test)
    is_empty = test.missing is not None and test.missing not in own_branches(node, test)
    return None if test.missing in (None, right) or (right is None and is_empty) else WRONG_SIDE


def _faults(rpart: Rpart, contract: Contract, tree: Tree[object], data: Dataset[object], budget: Budget) -> Faults:
    """Check the tree's costs, and its size under `cp`.

    The tree may come from `rpart(cp=)`, which uses the caps of `complexity`, or from `prune(cp=)`, which does not. So
    a leaf is right if a cap would stop growth there, but a split is not wrong for that reason.
    """
    require_shallow(tree)
    root, learner = Node(rpart.prepare(data)), evolve(rpart.learner, partition=cache(rpart.learner.partition))
    costs = root.data.schema.costs or 1 - np.eye(len(root.counts))
    if tree.schema.costs and not np.allclose(tree.schema.costs, costs, rtol=1e-9, atol=0):
        yield (), WRONG_COSTS
    alpha, rounding = rpart.cp * risk(root), 1e-9 * risk(root)
    is_exact = prepared(root).exact and not (root.moments or rpart.prior or root.data.schema.costs)
    keeps, cuts = Pruner(learner, alpha - rounding * (not is_exact)), Pruner(learner, alpha + rounding)
    yield from ((each.node.path, WOULD_BE_CUT) for each in keeps.prune(tree, root).leaves if each.was_split)
    leaves, trees = keeps.prune(tree, root, cap=risk(root)).leaves, RightTrees(contract, budget)
    for node, cap, was_split in leaves[: _until_stalled(rpart, [each.node for each in leaves])]:
        try:
            if not was_split and not may_be_cut(trees, cuts, rpart.maxsurrogate, node, cap - node.depth * rounding):
                yield node.path, WOULD_BE_KEPT
        except Undecided as reason:
            yield node.path, reason
    has_surrogates = any(getattr(each, "surrogates", ()) for each in subtrees(tree))
    yield from _omissions(learner, rpart.maxsurrogate, has_surrogates, tree, root)


def _until_stalled(rpart: Rpart, leaves: list[Node[object]]) -> int | None:
    """The position of the first leaf, in the order of growth, from which rpart may have stopped making splits.

    Under a negative `cp`, rpart scores splits even where all the targets are equal. If their mean is rounded, the
    improvement can be infinite. rpart then treats every later improvement as negligible, so no later node is split.
    """
    for i, node in enumerate(leaves if rpart.cp < 0 else ()):
        rounds = node.moments and not node.moments.varies and (not prepared(node).exact or node.targets[0] % 2**-10)
        if rounds and node.size >= rpart.minsplit:
            path = node.path
            if all(later.path[:-1] == path[: len(later.path) - 1] for later in leaves[i:]):
                return i
    return None


def _omissions(
    learner: Learner, maxsurrogate: int, has_surrogates: bool, tree: Tree[object], node: Node[object]
) -> Iterator[tuple[Path, Stop]]:
    """Check each guard (see `missing.guarded`). If the tree has any surrogates, check that it leaves none out."""
    guard = None
    if not isinstance(tree, Leaf) and missing.is_guard(tree.test):
        guard = tree.test
        tree, node = tree.children[0], learner.partition(node, guard)[0] or node
    if isinstance(tree, Leaf) or missing.is_guard(tree.test):
        yield from [(node.path[:-1], WRONG_SIDE)] if guard else []
        return
    stays = missing.larger_child(maxsurrogate, node, tree.test) is None
    if guard and not (stays and missing.guards(guard, tree.test)):
        yield node.path[:-1], WRONG_SIDE
    elif has_surrogates and not tree.surrogates and not surrogates.are_right(node, tree.test, maxsurrogate):
        yield node.path, WRONG_SURROGATES
    elif has_surrogates and not guard and tree.missing is None and (not stays or missing.guarded(tree) is not tree):
        yield node.path, WRONG_SIDE
    for child, part in zip(tree.children, learner.partition(node, tree.test), strict=True):
        yield from _omissions(learner, maxsurrogate, has_surrogates, child, part) if part else ()


@variations.register
def _variations(rpart: Rpart, tree: Tree[object]) -> Iterator[Mapping[str, object]]:
    """The settings that the shape of a tree suggests."""
    tests = [node.test for node in subtrees(tree) if not isinstance(node, Leaf)]
    trials: dict[str, object] = {"maxdepth": fold(tree, _depth), "cp": -1, "loss": tree.schema.costs}
    trials["maxsurrogate"] = max((len(test.surrogates) for test in tests), default=0)
    if not tree.schema.regression:
        trials["split"] = "information" if rpart.split == "gini" else "gini"
    if not tree.schema.regression and any(count % 1 for count in tree.counts):
        trials["prior"] = tuple(round(share, 12) for share in tree.probabilities)
    yield from ({name: value} for name, value in trials.items() if getattr(rpart, name) != value)
    if (rpart.minsplit, rpart.minbucket) != (2, 1):
        yield {"minsplit": 2, "minbucket": 1}

    # A factor may be an ordered one if every test of it, if there is any, keeps its levels in order.
    tests += [each.test for test in tests for each in test.surrogates]
    levels = {each.name: each.values for each in tree.schema.features if isinstance(each, Discrete)}
    for test in tests:
        if isinstance(test, DiscreteTest) and sum(filter(None, test.values), ()) != levels.get(test.feature):
            levels.pop(test.feature, None)
    names = [name for name in levels if len(levels[name]) > 2]
    for ordered in dict.fromkeys([tuple(names), *zip(names[:8])]) if names and not rpart.ordered else ():
        yield {"ordered": ordered}


def _depth(node: Tree[object], below: tuple[int, ...]) -> int:
    return 0 if isinstance(node, Leaf) else max(below) + (not missing.is_guard(node.test))
