"""A fitted model as its library stores it, in one form for all libraries. Each library's `loading.read` fills it in."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices
from ptree.data.values import plain
from ptree.errors import PtreeError
from ptree.tree.ensemble import Combine, Link, Precision, Refused
from ptree.tree.schema import Continuous, Discrete, Feature, NumericCriterion, Schema, Value

Interval: TypeAlias = tuple[float, float]
"""The numbers x with low < x <= high."""


@frozen(eq=False, kw_only=True)
class StoredTree:
    """One tree. Each array is by node, and the root is node 0."""

    left: Indices
    right: Indices
    """A leaf has -1 for both children."""
    feature: Indices
    threshold: Floats
    """A float64 goes left exactly if it is at most this threshold, whatever rounding the library does first."""
    missing_left: NDArray[np.bool_]
    value: Floats
    """Nodes x classes, with each class's share. For a number there is one column, as the library stores it."""
    weight: Floats
    """The weight of the node's training rows. For XGBoost and LightGBM, it is the sum of their hessians."""
    rows: Indices | None = None
    """The number of training rows, if the library keeps it."""
    impurity: Floats | None = None
    categories: Mapping[int, Sequence[int]] = field(factory=dict)
    """For each split on a discrete feature, the positions among the feature's values of those that go left."""
    read_as_missing: Mapping[int, Interval] = field(factory=dict)
    """The splits at which some numbers, such as 0 or -999, take the branch of a missing value."""


@frozen(eq=False, kw_only=True)
class StoredModel:
    """All of a model's trees, and what is needed to combine them. The fields of `Ensemble` mean the same here."""

    trees: Sequence[StoredTree]
    schema: Schema[Value]
    named: bool
    """Whether the model knows the names of its features. If not, they are `x0`, `x1` and so on."""
    used: int
    """How many of the trees the model predicts with. After early stopping, it leaves out the last ones."""
    predict: Callable[[Floats], Floats]
    """The library's own probabilities or numbers. It takes rows x features, with positions for discrete values."""
    label: Callable[[Floats], NDArray[np.generic]] | None = None
    """The library's own labels for such rows, if it gives labels."""
    combine: Combine = "mean"
    start: tuple[float, ...] = ()
    outputs: tuple[int, ...] = ()
    scales: tuple[float, ...] = ()
    """For each tree of a booster, what its stored numbers are multiplied by when it predicts."""
    link: Link = "identity"
    precision: Precision = "float64"
    refuses: tuple[Refused, ...] = ()
    obstacle: PtreeError | None = None
    """Why trees cannot reproduce the model's answers, if they cannot. Its arrays can still be read."""
    document: Mapping[str, object] = field(factory=dict)
    """Whatever else the library has saved, such as its parameters."""

    def thresholds_by_feature(self) -> list[Floats]:
        """The thresholds that the trees use, from low to high."""
        features = np.concatenate([np.where(tree.left >= 0, tree.feature, -1) for tree in self.trees])
        thresholds = np.concatenate([tree.threshold for tree in self.trees])
        return [np.unique(thresholds[features == j]) for j in range(len(self.schema.features))]


def schema_of(
    names: Sequence[str] | None,
    width: int,
    categories: Mapping[int, Sequence[object]],
    classes: Sequence[object] | None,
    criterion: NumericCriterion = "squared_error",
) -> Schema[Value]:
    """A model's schema. `categories` has the values of each discrete column, and `classes` is `None` for a regressor.

    >>> schema_of(None, 2, {1: ["p", "q"]}, [0, 1])
    Schema(features=(Continuous(name='x0'), Discrete(name='x1', values=('p', 'q'))), classes=(0, 1))
    """
    features: list[Feature] = []
    for column, name in enumerate(names or [f"x{column}" for column in range(width)]):
        if column in categories:
            features.append(Discrete(name, _values(categories[column], f"a category of {name!r}")))
        else:
            features.append(Continuous(name))
    if classes is None:
        return Schema(tuple(features), (), criterion)
    return Schema(tuple(features), _values(classes, "a class"))


def _values(found: Sequence[object], what: str) -> tuple[Value, ...]:
    values = []
    for each in found:
        if (value := plain(each)) is None:
            raise PtreeError(f"{what} is {each!r}, but ptree needs text, numbers or booleans; convert it and fit again")
        values.append(value)
    return tuple(values)


def unsupported(library: str, setting: str) -> PtreeError:
    """The refusal of a model whose answers trees cannot reproduce."""
    return PtreeError(f"ptree cannot reproduce {library}'s {setting}, so it does not load this model")


def set_bits(words: Sequence[int]) -> list[int]:
    """The members of a set that is stored as bits, in words of 32.

    >>> set_bits([0b101, 1])
    [0, 2, 32]
    """
    bits = np.unpackbits(np.array(words, "<u4").view(np.uint8), bitorder="little")
    return [int(position) for position in np.flatnonzero(bits)]
