"""The splits that rpart tries, and how it chooses one."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Mask
from ptree.errors import PtreeError
from ptree.growing.learners import Choice
from ptree.growing.textbook import best
from ptree.limits import MAX_SUBSET_VALUES
from ptree.peers.rpart.surrogates import less_than
from ptree.peers.rpart.table import prepared
from ptree.spec import numeric
from ptree.spec.candidates import Candidates, cuts, distinct_values
from ptree.spec.gain import Impurity, gain
from ptree.spec.partition import Node
from ptree.spec.subsets import ordered_subsets, subsets
from ptree.spec.weights import total
from ptree.tree.schema import Discrete, Feature

NEGLIGIBLE = 1e-10
"""rpart ignores an improvement that is at most this share of the largest improvement so far."""


def candidates(node: Node[object], feature: Feature) -> Iterable[Candidates]:
    if not isinstance(feature, Discrete) or feature.name in prepared(node).ordered:
        return (_as_less_than(feature, batch) for batch in cuts(node, feature))
    if is_sorted(node, feature):  # with `minbucket`, the best subset need not be among these
        return islice(ordered_subsets(node, feature), 1)
    if (size := len(distinct_values(node.cells(feature.name))[0])) > MAX_SUBSET_VALUES:
        raise PtreeError(
            f"factor {feature.name!r} has {size} levels at one node; with more than two classes rpart tries every "
            f"subset, and ptree stops at {MAX_SUBSET_VALUES} levels"
        )
    return subsets(node, feature, by_ordering=False)


def is_sorted(node: Node[object], feature: Feature) -> bool:
    """Does rpart sort this feature's levels, by mean or by the share of the first of two classes, and cut the list?"""
    data = prepared(node)
    return isinstance(feature, Discrete) and feature.name not in data.ordered and len(data.altered) <= 2


def _as_less_than(feature: Feature, batch: Candidates) -> Candidates:
    """The cuts as rpart tests them. If a midpoint rounds to the lower value, `<` cuts below that value instead."""
    assert batch.runs
    below, above = batch.runs.neighbours
    with np.errstate(over="ignore"):
        middle = (below + above) / 2
    runs = batch.runs._replace(stop=np.where(np.isinf(middle), 0, batch.runs.stop - (middle == below)))
    return evolve(batch, test=lambda i: less_than(feature, below.item(i), above.item(i)), runs=runs)


def divides_nothing(batch: Candidates) -> Mask:
    """Which cuts send every row to one side? A midpoint does so if it overflows, or rounds to the lowest value."""
    return batch.runs.stop == 0 if batch.runs else np.zeros(len(batch.score), bool)


def score(impurity: Impurity, node: Node[object], batch: Candidates) -> Floats:
    """The gain (rule 4.4), under the altered priors."""
    if node.moments:
        return numeric.gain(False, batch.counts, batch.missing, batch.residuals, node.moments.spread)
    altered = prepared(node).altered
    counts = batch.counts[..., : len(altered)] * altered
    return gain(counts, np.maximum(altered_weight(node) - total(total(counts)), 0), impurity)


def altered_weight(node: Node[object]) -> float:
    altered = prepared(node).altered
    return float(node.counts[: len(altered)] @ altered)


def choose(node: Node[object], scored: Iterable[Candidates]) -> Choice | None:
    for batch in best(scored)[:1]:
        if batch.score[0] > negligible(node) and not divides_nothing(batch)[0]:
            return Choice(batch.test(0), batch.score.item(0))
        if batch.score[0] > negligible(node) and not prepared(node).fitted:
            raise PtreeError(
                f"rpart's midpoint fails to separate the values of {batch.feature!r} at its best cut; round or "
                "rescale the column"
            )
    return None


def negligible(node: Node[object]) -> float:
    """The largest gain that rpart may ignore. The exact limit depends on the order of rpart's work; this is a bound."""
    if node.moments:
        return NEGLIGIBLE
    return NEGLIGIBLE * float(prepared(node).case_weights.sum()) * len(node.counts) / altered_weight(node)
