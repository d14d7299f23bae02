"""The textbook's formulas, one at a time, for one node. Each checks its arguments, and calls the definition's own rule.

A *test* is a `ThresholdTest`, a `DiscreteTest`, or the name of a discrete feature for its multiway test. The node is
the root unless `at` gives other `(rows, weights)`, such as a part that `partition` returns, or a learner's `Node`.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ptree.arrays import Floats
from ptree.data.columns import Places, as_numbers, column
from ptree.data.dataset import Dataset, require_dataset
from ptree.data.values import in_order
from ptree.errors import PtreeError
from ptree.growing import textbook
from ptree.spec import gain as rules
from ptree.spec import partition as dividing
from ptree.spec.candidates import Candidates, distinct_values, measure, midpoint
from ptree.spec.options import Criterion, Options
from ptree.spec.partition import Node
from ptree.tree.questions import DiscreteTest, Test, checked
from ptree.tree.schema import Continuous, Discrete


class Part(NamedTuple):
    """The rows at a node, as indices into the data, and what is left of each one's weight."""

    rows: tuple[int, ...]
    weights: tuple[float, ...]


At: TypeAlias = tuple[Sequence[int], Sequence[float]] | Node[object] | None


def entropy(counts: Iterable[float]) -> float:
    """Ent(D) = -Σ p log2 p, from the weight of each class (rule 4.1).

    >>> round(entropy([8, 9]), 6)
    0.997503
    """
    return _impurity(rules.entropy, counts)


def gini(counts: Iterable[float]) -> float:
    """Gini(D) = 1 - Σ p², from the weight of each class (rule 4.1).

    >>> gini([1, 3])
    0.375
    """
    return _impurity(rules.gini, counts)


def class_counts(data: Dataset[object], at: At = None) -> tuple[float, ...]:
    """The weight of each class at a node.

    >>> import ptree
    >>> class_counts(ptree.dataset([[1], [2], [3]], ["a", "b", "b"], weights=[1, 2, 0.5]))
    (1.0, 2.5)
    """
    return tuple(_node(data, at).counts.tolist())


def known_share(data: Dataset[object], test: Test | str, at: At = None) -> float:
    """ρ: the share of the node's weight whose tested value is known (rule 4.2).

    >>> import ptree
    >>> known_share(ptree.dataset([["p"], ["q"], ["q"], [None]], list("abba")), "x0")
    0.75
    """
    candidate = _candidate(data, test, at)
    return rules.known_share(candidate.counts, candidate.missing).item()


def gain(data: Dataset[object], test: Test | str, at: At = None, criterion: Criterion | None = None) -> float:
    """Gain(D, a) = ρ × (Ent(D̃) - Σ r̃ᵥ Ent(D̃ᵥ)), or the same for another impurity (rule 4.4).

    The `criterion` is entropy by default, or squared error if the target is a number.

    >>> import ptree
    >>> gain(ptree.dataset([["p"], ["q"], [None], [None]], list("abab")), "x0")
    0.5
    """
    require_dataset(data)
    options = Options(criterion=criterion or data.schema.criterion or "gain")
    node = _node(textbook.prepare(options, data), at)
    candidate = measure(node, _test(data, test))
    value = textbook.score(options, node, candidate).item() * textbook.gain_unit(node) if len(node.rows) else 0.0
    return value if callable(criterion) else max(0.0, value)


def intrinsic_value(data: Dataset[object], test: Test | str, at: At = None) -> float:
    """IV(a): the entropy of the branch weights, with the missing weight as one more branch (rule 5.2).

    >>> import ptree
    >>> intrinsic_value(ptree.dataset([["p"], ["q"], [None], [None]], list("abab")), "x0")
    1.5
    """
    candidate = _candidate(data, test, at)
    return rules.intrinsic_value(candidate.counts, candidate.missing).item()


def gain_ratio(data: Dataset[object], test: Test | str, at: At = None) -> float:
    """Gain_ratio(D, a) = Gain(D, a) / IV(a) (rule 5.2); 0 for a test that does not divide the rows.

    >>> import ptree
    >>> gain_ratio(ptree.dataset([["p"], ["q"], ["r"], ["s"]], list("aabb")), "x0")
    0.5
    """
    candidate = _candidate(_with_classes(data), test, at)
    counts, missing = candidate.counts, candidate.missing
    return rules.gain_ratio(rules.gain(counts, missing, rules.entropy), counts, missing).item()


def gini_index(data: Dataset[object], test: Test | str, at: At = None) -> float:
    """Gini_index(D, a) = Σ r̃ᵥ Gini(D̃ᵥ), over the rows whose value is known (rule 4.3).

    >>> import ptree
    >>> gini_index(ptree.dataset([[1], [2], [3], [4]], list("aaba")), ptree.ThresholdTest("x0", 2.5))
    0.25
    """
    return rules.remainder(_candidate(_with_classes(data), test, at).counts, rules.gini).item()


def thresholds(data: Dataset[object], feature: str, at: At = None) -> tuple[float, ...]:
    """The candidate thresholds of a continuous feature, from low to high (rule 2).

    >>> import ptree
    >>> thresholds(ptree.dataset([[4], [1], [None], [2], [2]], list("ababa")), "x0")
    (1.5, 3.0)
    """
    node = _node(data, at)
    if not isinstance(data.schema[feature], Continuous):
        raise PtreeError(f"feature {feature!r} is discrete, so it has no thresholds")
    values, _ = distinct_values(node.cells(feature))
    return tuple(midpoint(values[:-1], values[1:]).tolist())


def partition(data: Dataset[object], test: Test | str, at: At = None) -> tuple[Part, ...]:
    """The `(rows, weights)` of each branch. A row with a missing value enters each in part (rule 6).

    >>> import ptree
    >>> partition(ptree.dataset([["p"], ["q"], [None]], list("abb"), weights=[3, 1, 1]), "x0")
    (Part(rows=(0, 2), weights=(3.0, 0.75)), Part(rows=(1, 2), weights=(1.0, 0.25)))
    """
    parts = []
    for node in dividing.partition(_node(data, at), _test(data, test)):
        rows, weights = (node.rows, node.weights) if node else (np.empty(0, np.intp), np.empty(0))
        order = rows.argsort(kind="stable")
        parts.append(Part(tuple(rows[order].tolist()), tuple(weights[order].tolist())))
    return tuple(parts)


def _impurity(function: rules.Impurity, counts: Iterable[float]) -> float:
    weights = _weights(counts.values() if isinstance(counts, Mapping) else counts, "counts")
    if not weights.any():
        return 0.0
    weights /= weights.max()  # so that the sum cannot overflow
    return abs(float(function(rules.proportions(weights))))


def _weights(numbers: Iterable[float], name: str) -> Floats:
    weights = as_numbers(column(name, in_order(name, numbers), Places()), Places())
    if not (weights >= 0).all():
        raise PtreeError(f"{name} must be 0 or more, but are {weights.tolist()}")
    return weights


def _with_classes(data: Dataset[object]) -> Dataset[object]:
    require_dataset(data)
    return textbook.prepare(Options(), data)


def _node(data: Dataset[object], at: At) -> Node[object]:
    require_dataset(data)
    if at is None:
        return Node(data)
    if isinstance(at, Node):
        return Node(data, at.rows, at.weights)
    if not isinstance(at, Sequence) or len(at) != 2:
        raise PtreeError(f"at must be (rows, weights), not {at!r}; a threshold goes in a ThresholdTest")
    indices, weights = _weights(at[0], "rows"), _weights(at[1], "weights")
    if len(indices) != len(weights) or not np.isin(indices, np.arange(len(data))).all():
        raise PtreeError(f"a node needs one weight for each row, and rows from 0 to {len(data) - 1}")
    rows = indices.astype(np.intp)
    live = (weights > 0) & (data.weights[rows] > 0)
    return Node(data, rows[live], weights[live])


def _test(data: Dataset[object], test: Test | str) -> Test:
    if not isinstance(test, str):
        return checked(test)
    feature = data.schema[test]
    if not isinstance(feature, Discrete):
        raise PtreeError(f"feature {test!r} is continuous; give a threshold, as in ThresholdTest({test!r}, 0.5)")
    return DiscreteTest(test, tuple(zip(feature.values)))


def _candidate(data: Dataset[object], test: Test | str, at: At) -> Candidates:
    return measure(_node(data, at), _test(data, test))
