"""Where a right split sends a missing value, under each policy. A tree may leave out what no row needs (rule A3)."""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import evolve

from ptree.arrays import Indices
from ptree.data.dataset import Dataset
from ptree.oracle.contracts.budget import Undecided
from ptree.spec import surrogates
from ptree.spec.leaves import Stop
from ptree.spec.missing import branch_of_fill, by_surrogates, fill_values, known_weights, to_imputed
from ptree.spec.options import MissingPolicy
from ptree.spec.partition import Node, branches, own_branches
from ptree.spec.ties import TOLERANCE, at_least
from ptree.tree.questions import NO_BRANCH, Surrogate, Test, ThresholdTest, bare
from ptree.tree.schema import Discrete, Feature

NOT_DIVIDED = Stop("6.2", "it sends the rows with a missing value down one branch instead of dividing them")
NOT_THE_HEAVIEST = Stop("16.1", "it does not send a missing value down the heaviest branch")
NOT_WHOLE = Stop("16.2", "it does not send the rows with a missing value down one branch")
NOT_AS_FILLED = Stop("16.3", "it does not send a missing value down the branch of the value that was filled in")
NOT_THE_SURROGATES = Stop("16.4", "its surrogates are not the splits that agree with it most, in order of agreement")


def wrong_candidate(policy: MissingPolicy, node: Node[object], test: Test) -> Stop | None:
    """Under `divide` and `learned`, the branch for missing values is part of the candidate."""
    if not np.isnan(node.cells(test.feature)).any():
        return None
    if policy == "divide" and (test.missing is not None or test.surrogates):
        return NOT_DIVIDED
    if policy == "learned" and (test.missing is None or test.surrogates):
        return NOT_WHOLE
    return None


def wrong_missing_branch(policy: MissingPolicy, node: Node[object], test: Test) -> Stop | None:
    """Under the other policies, the branch for missing values is added to the winner. Any tied branch is right."""
    if policy == "impute":
        return None if _goes_as_filled(node, test) and not test.surrogates else NOT_AS_FILLED
    if policy == "majority" and test.surrogates:
        return NOT_THE_HEAVIEST
    has_missing = np.isnan(node.cells(test.feature)).any()
    if policy == "surrogate" and (has_missing or test.surrogates) and not _has_best_surrogates(node, test):
        return NOT_THE_SURROGATES
    if test.missing is None:
        return NOT_THE_HEAVIEST if has_missing and (branches(node, test) == NO_BRANCH).any() else None
    weights = known_weights(node, test)
    return None if at_least(weights.item(test.missing), weights.max()) else NOT_THE_HEAVIEST


def with_each_right_branch(policy: MissingPolicy, node: Node[object], test: Test) -> Iterator[Test]:
    """A winning test, once for each branch or list of surrogates that is right for its missing values."""
    if not np.isnan(node.cells(test.feature)).any():
        yield bare(test)
    elif policy == "majority":
        weights = known_weights(node, test)
        yield from (evolve(test, missing=v) for v in np.flatnonzero(at_least(weights, weights.max())).tolist())
    elif policy == "surrogate":
        yield by_surrogates(node, test)
        raise Undecided("ptree does not try the other orders of tied surrogates")
    else:
        yield test


def tied_fills(data: Dataset[object]) -> list[list[float]]:
    """For each feature: the values that may be filled in (rule 16.3). NaN stands for ptree's own value."""
    has_missing = [np.isnan(column).any() for column in data.cells]
    return [
        _fills(data, each) if own else [np.nan] for each, own in zip(data.schema.features, has_missing, strict=True)
    ]


def filled(data: Dataset[object], fills: Sequence[float]) -> Dataset[object]:
    """The table with one value for each feature in place of its missing values."""
    if not fills:
        return data
    return evolve(data, cells=np.where(np.isnan(data.cells), np.array(fills)[:, None], data.cells))


def _fills(data: Dataset[object], feature: Feature) -> list[float]:
    """If the mean is almost one of the feature's values, rounding decides whether a cut can fall between the two."""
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


def surrogate_branches(node: Node[object], surrogate: Surrogate) -> Indices:
    """The branch of the split to which a surrogate sends each row, or `NO_BRANCH`."""
    return np.array([*surrogate.branches, NO_BRANCH]).take(branches(node, surrogate.test))


def _has_best_surrogates(node: Node[object], test: Test) -> bool:
    """Each surrogate in turn must agree with the test as much as the best surrogate of the features that are left."""
    left = {offer.surrogate.test.feature: offer.agreement for offer in surrogates.offers(node, test)}
    if len(test.surrogates) != min(len(left), surrogates.MOST_SURROGATES):
        return False
    own = own_branches(node, test)
    for surrogate in test.surrogates:
        agreement = node.weights[(surrogate_branches(node, surrogate) == own) & (own != NO_BRANCH)].sum()
        if surrogate.test.feature not in left or not at_least(agreement, max(left.values())):
            return False
        del left[surrogate.test.feature]
    return True
