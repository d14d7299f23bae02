"""The textbook's formulas, one at a time, for one node. They run the very code that builds trees.

A *test* is a `ThresholdTest`, a `DiscreteTest`, or the name of a discrete feature for its multiway test. The node is
the root unless `at` gives other `(rows, weights)`, such as one of the parts that `partition` returns.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ptree.arrays import Floats
from ptree.data.columns import Places, as_numbers, column
from ptree.data.labelled import Dataset, require_dataset
from ptree.data.values import in_order
from ptree.errors import PtreeError
from ptree.splits import impurity, scoring
from ptree.splits import partition as dividing
from ptree.splits.candidates import Candidates, measure
from ptree.splits.fast.columns import Columns
from ptree.splits.level import Level, root
from ptree.splits.thresholds import midpoint
from ptree.tree.questions import Test, checked, multiway
from ptree.tree.schema import Continuous, Discrete


class Part(NamedTuple):
    """The rows at a node, as indices into the data, and what is left of each one's weight."""

    rows: tuple[int, ...]
    weights: tuple[float, ...]


At: TypeAlias = tuple[Sequence[int], Sequence[float]] | None
Criterion: TypeAlias = Literal["gain", "gain_ratio", "gini"] | impurity.ImpurityFunction


def entropy(counts: Iterable[float]) -> float:
    """Ent(D) = -Σ p log2 p, from the weight of each class (rule 4.1).

    >>> round(entropy([8, 9]), 6)
    0.997503
    """
    return _impurity(impurity.entropy, counts)


def gini(counts: Iterable[float]) -> float:
    """Gini(D) = 1 - Σ p², from the weight of each class (rule 4.1).

    >>> gini([1, 3])
    0.375
    """
    return _impurity(impurity.gini, counts)


def class_counts(data: Dataset[object], at: At = None) -> tuple[float, ...]:
    """The weight of each class at a node.

    >>> import ptree
    >>> class_counts(ptree.dataset([[1], [2], [3]], ["a", "b", "b"], weights=[1, 2, 0.5]))
    (1.0, 2.5)
    """
    return tuple(_level(data, at).counts[:, 0].tolist())


def known_share(data: Dataset[object], test: Test | str, at: At = None) -> float:
    """ρ: the share of the node's weight whose tested value is known (rule 4.2).

    >>> import ptree
    >>> known_share(ptree.dataset([["p"], ["q"], ["q"], [None]], list("abba")), "x0")
    0.75
    """
    return float(scoring.known_share(_candidate(data, test, at))[0])


def gain(data: Dataset[object], test: Test | str, at: At = None, criterion: Criterion = "gain") -> float:
    """Gain(D, a) = ρ × (Ent(D̃) - Σ r̃ᵥ Ent(D̃ᵥ)), or the same for another impurity (rule 4.4).

    >>> import ptree
    >>> gain(ptree.dataset([["p"], ["q"], [None], [None]], list("abab")), "x0")
    0.5
    """
    value = float(scoring.gain(_candidate(data, test, at), impurity.impurity_of(criterion))[0])
    return max(0.0, value) if isinstance(criterion, str) else value


def intrinsic_value(data: Dataset[object], test: Test | str, at: At = None) -> float:
    """IV(a): the entropy of the branch weights, with the missing weight as one more branch (rule 5.2).

    >>> import ptree
    >>> intrinsic_value(ptree.dataset([["p"], ["q"], [None], [None]], list("abab")), "x0")
    1.5
    """
    return float(scoring.intrinsic_value(_candidate(data, test, at))[0])


def gain_ratio(data: Dataset[object], test: Test | str, at: At = None) -> float:
    """Gain_ratio(D, a) = Gain(D, a) / IV(a) (rule 5.2); 0 for a test that does not divide the rows.

    >>> import ptree
    >>> gain_ratio(ptree.dataset([["p"], ["q"], ["r"], ["s"]], list("aabb")), "x0")
    0.5
    """
    return float(scoring.gain_ratio(_candidate(data, test, at))[0])


def gini_index(data: Dataset[object], test: Test | str, at: At = None) -> float:
    """Gini_index(D, a) = Σ r̃ᵥ Gini(D̃ᵥ), over the rows whose value is known (rule 4.3).

    >>> import ptree
    >>> gini_index(ptree.dataset([[1], [2], [3], [4]], list("aaba")), ptree.ThresholdTest("x0", 2.5))
    0.25
    """
    return float(scoring.remainder(_candidate(data, test, at), impurity.gini)[0])


def thresholds(data: Dataset[object], feature: str, at: At = None) -> tuple[float, ...]:
    """The candidate thresholds of a continuous feature, from low to high (rule 2).

    >>> import ptree
    >>> thresholds(ptree.dataset([[4], [1], [None], [2], [2]], list("ababa")), "x0")
    (1.5, 3.0)
    """
    rows = _level(data, at).rows
    if not isinstance(data.schema[feature], Continuous):
        raise PtreeError(f"feature {feature!r} is discrete, so it has no thresholds")
    cells = data.cells[data.schema.position(feature), rows]
    values = np.unique(cells[~np.isnan(cells)]).tolist()
    return tuple(map(midpoint, values, values[1:]))


def partition(data: Dataset[object], test: Test | str, at: At = None) -> tuple[Part, ...]:
    """The `(rows, weights)` of each branch. A row with a gap enters every branch with a share of its weight (rule 6).

    >>> import ptree
    >>> partition(ptree.dataset([["p"], ["q"], [None]], list("abb"), weights=[3, 1, 1]), "x0")
    (Part(rows=(0, 2), weights=(3.0, 0.75)), Part(rows=(1, 2), weights=(1.0, 0.25)))
    """
    level = _level(data, at)
    (nodes,) = dividing.partition([dividing.Choice(_test(data, test), level, 0)])
    orders = [node.rows.argsort(kind="stable") for node in nodes]
    return tuple(
        Part(tuple(node.rows[order].tolist()), tuple(node.weights[order].tolist()))
        for node, order in zip(nodes, orders, strict=True)
    )


def _impurity(function: impurity.Impurity, counts: Iterable[float]) -> float:
    weights = _weights(counts.values() if isinstance(counts, Mapping) else counts, "counts")
    if not weights.any():
        return 0.0
    weights /= weights.max()  # so that the sum cannot overflow
    return abs(float(function(weights[:, None] / weights.sum())[0]))


def _weights(numbers: Iterable[float], name: str) -> Floats:
    weights = as_numbers(column(name, in_order(name, numbers), Places()), Places())
    if not (weights >= 0).all():
        raise PtreeError(f"{name} must be 0 or more, but are {weights.tolist()}")
    return weights


def _level(data: Dataset[object], at: At) -> Level[object]:
    require_dataset(data)
    if at is None:
        return root(data).level
    indices, weights = _weights(at[0], "rows"), _weights(at[1], "weights")
    if len(indices) != len(weights) or not np.isin(indices, np.arange(len(data))).all():
        raise PtreeError(f"a node needs one weight for each row, and rows from 0 to {len(data) - 1}")
    rows = indices.astype(np.intp)
    live = (weights > 0) & (data.weights[rows] > 0)
    return Level(data, Columns(data), rows[live], weights[live], np.array([live.sum()]))


def _test(data: Dataset[object], test: Test | str) -> Test:
    if not isinstance(test, str):
        return checked(test)
    feature = data.schema[test]
    if not isinstance(feature, Discrete):
        raise PtreeError(f"feature {test!r} is continuous; give a threshold, as in ThresholdTest({test!r}, 0.5)")
    return multiway(feature)


def _candidate(data: Dataset[object], test: Test | str, at: At) -> Candidates:
    return measure(_level(data, at), [_test(data, test)])
