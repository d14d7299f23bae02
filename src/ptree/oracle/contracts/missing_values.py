"""The right ways to send a missing value, under each policy. A tree may leave out what no row needs (rule A3)."""

from collections.abc import Callable, Iterator
from itertools import islice, product
from operator import itemgetter

import numpy as np
from attrs import evolve

from ptree.data.dataset import Dataset
from ptree.growing.definition import Recursion, run
from ptree.growing.learners import Learner
from ptree.oracle.auditing.following import Visit, visit_of
from ptree.spec import surrogates
from ptree.spec.leaves import Stop
from ptree.spec.missing import branch_of_fill, fill_values, known_weights, to_imputed
from ptree.spec.options import MissingPolicy
from ptree.spec.partition import Node, branches, own_branches
from ptree.spec.ties import TOLERANCE, at_least
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import NO_BRANCH, Test, ThresholdTest
from ptree.tree.schema import Discrete, Feature

NOT_DIVIDED = Stop("6.2", "it sends the rows with a gap down one branch instead of dividing them")
NOT_THE_HEAVIEST = Stop("16.1", "it does not send a missing value down the heaviest branch")
NOT_WHOLE = Stop("16.2", "it does not send the rows with a missing value down one branch")
NOT_AS_FILLED = Stop("16.3", "it does not send a missing value the way of the one that was filled in")
NOT_THE_SURROGATES = Stop("16.4", "its surrogates are not those that agree with it most, best first")

MOST_FILLS = 256
"""Ways to fill in a table that are tried, where several features have tied heaviest values."""


def wrong_candidate(policy: MissingPolicy, node: Node[object], test: Test) -> Stop | None:
    """Under `divide` and `learned`, the way of the missing values is part of the candidate."""
    if not np.isnan(node.cells(test.feature)).any():
        return None
    if policy == "divide" and (test.missing is not None or test.surrogates):
        return NOT_DIVIDED
    if policy == "learned" and (test.missing is None or test.surrogates):
        return NOT_WHOLE
    return None


def wrong_way(policy: MissingPolicy, node: Node[object], test: Test) -> Stop | None:
    """Under the other policies it is added to the winner, and any resolution of its ties will do."""
    if policy == "impute":
        return None if _goes_as_filled(node, test) and not test.surrogates else NOT_AS_FILLED
    if policy == "majority" and test.surrogates:
        return NOT_THE_HEAVIEST
    has_gaps = np.isnan(node.cells(test.feature)).any()
    if policy == "surrogate" and (has_gaps or test.surrogates) and not _has_best_surrogates(node, test):
        return NOT_THE_SURROGATES
    if test.missing is None:
        return NOT_THE_HEAVIEST if has_gaps and (branches(node, test) == NO_BRANCH).any() else None
    weights = known_weights(node, test)
    return None if at_least(weights.item(test.missing), weights.max()) else NOT_THE_HEAVIEST


def sent_by_majority(
    tree: Tree[object], data: Dataset[object], learner: Learner, faults_at: Callable[[Visit], int]
) -> Tree[object]:
    """The tree with a heaviest branch for each missing value. Of tied ones, one with the fewest faults below."""

    def sent(
        tree: Tree[object], node: Node[object] | None, parent: Node[object] | None, is_tied: bool
    ) -> Recursion[tuple[int, Tree[object]]]:
        forms, tried = _with_each_heaviest(tree, node), list[tuple[int, Tree[object]]]()
        is_tied = is_tied or len(forms) > 1
        for form in forms:
            visit = visit_of(form, node.trail if node else None, node, parent, learner)
            faults, children = faults_at(visit) if is_tied else 0, list(form.children)
            for branch, part in enumerate(visit.parts[: len(children)]):
                below, children[branch] = yield sent(children[branch], part, node, is_tied)
                faults += below
            tried.append((faults, form if isinstance(form, Leaf) else evolve(form, children=tuple(children))))
            if not faults:
                break
        return min(tried, key=itemgetter(0))

    recursion: Recursion[tuple[int, Tree[object]]] = sent(tree, Node(data), None, False)
    return run(recursion)[1]


def _with_each_heaviest(tree: Tree[object], node: Node[object] | None) -> list[Tree[object]]:
    """A split that rows with a missing value reach, with each of its tied heaviest branches as their way."""
    if node is None or isinstance(tree, Leaf) or not np.isnan(node.cells(tree.feature)).any():
        return [tree]
    weights = known_weights(node, tree.test)
    return [evolve(tree, missing=branch) for branch in np.flatnonzero(at_least(weights, weights.max())).tolist()]


def other_fills(data: Dataset[object]) -> Iterator[Dataset[object]]:
    """The table with other tied heaviest values filled in, or with means that are rounded otherwise (rule 16.3)."""
    gaps = np.isnan(data.cells)
    choices = [
        _fills(data, feature) if own.any() else [np.nan]
        for feature, own in zip(data.schema.features, gaps, strict=True)
    ]
    for fills in islice(product(*choices), 1, MOST_FILLS):
        yield evolve(data, cells=np.where(gaps, np.array(fills)[:, None], data.cells))


def _fills(data: Dataset[object], feature: Feature) -> list[float]:
    """Where the mean is about one of the values, rounding settles whether a cut can fall between the two."""
    fills, cells = fill_values(data, feature), data.cells[data.schema.position(feature.name)]
    if isinstance(feature, Discrete) or np.isnan(fills[0]):
        return fills
    error = TOLERANCE * np.nanmax(np.abs(cells))
    near = cells[np.abs(cells / 2 - fills[0] / 2) <= error / 2][:1].tolist()
    return [np.nan, *(value + side for value in near for side in (0, -error, error))]


def _goes_as_filled(node: Node[object], test: Test) -> bool:
    if test.missing is None or to_imputed(node, test).missing in (None, test.missing):
        return True
    feature = node.data.schema[test.feature]
    if isinstance(test, ThresholdTest):
        mean = node.data.imputed[node.data.schema.position(test.feature)]
        return bool(abs(mean - test.threshold) <= TOLERANCE * np.nanmax(np.abs(node.cells(test.feature))))
    return any(branch_of_fill(test, feature, fill) in (None, test.missing) for fill in fill_values(node.data, feature))


def _has_best_surrogates(node: Node[object], test: Test) -> bool:
    """Each in turn must agree with the test as much as the best offer of the features that are left."""
    left = {offer.surrogate.test.feature: offer.agreement for offer in surrogates.offers(node, test)}
    if len(test.surrogates) != min(len(left), surrogates.MOST_SURROGATES):
        return False
    own = own_branches(node, test)
    for surrogate in test.surrogates:
        led = np.array([*surrogate.branches, NO_BRANCH])[branches(node, surrogate.test)]
        agreement = node.weights[(led == own) & (own != NO_BRANCH)].sum()
        if surrogate.test.feature not in left or not at_least(agreement, max(left.values())):
            return False
        del left[surrogate.test.feature]
    return True
