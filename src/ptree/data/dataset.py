"""The read-only column table that trees are grown from."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Generic, cast

import numpy as np
from attrs import asdict, evolve, field, frozen
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices, Mask
from ptree.data.columns import NO_CODE, Coded, Column, Numbers, Places
from ptree.data.table import Table
from ptree.data.values import as_label
from ptree.errors import PtreeError
from ptree.tree.schema import Discrete, L_co, Schema, Value


@frozen(eq=False, repr=False)
class Dataset(Generic[L_co]):
    """Labelled, weighted rows. Make one with `ptree.dataset` or `ptree.read_csv`.

    >>> import ptree
    >>> data = ptree.dataset([["rain", 70], ["sunny", None]], ["yes", "no"], names=["outlook", "humidity"])
    >>> data
    <Dataset: 2 rows, 2 features, 2 classes>
    >>> data.rows, data.labels
    ((('rain', 70.0), ('sunny', None)), ('yes', 'no'))
    """

    schema: Schema[L_co]
    cells: Floats
    """Features x rows. A discrete value is its position among the feature's values, and a missing value is NaN."""
    targets: Indices
    """Each row's position among the classes. If only rows of weight 0 have a label, they hold `NO_CODE`. With a
    numeric target, every row holds 0."""
    weights: Floats
    named: bool = True
    """Whether the features came with names. If not, they are matched to a tree's features by position."""
    originals: Mapping[str, Column] = field(factory=dict)
    """The source columns that hold more than `cells` does, in case another tree needs it. These are numbers with
    their text, columns with values that only rows of weight 0 have, and ids that were left out."""
    places: Places = field(factory=Places)
    numbers: Floats = field(factory=lambda: np.empty(0))
    """Each row's target if the target is numeric. Otherwise this is empty."""
    imputed: tuple[float, ...] = ()
    """If missing values were filled in (rule 16.3), the cell that filled them in each feature."""

    given_labels: Coded | None = field(default=None, kw_only=True)
    """The labels as they were given, if any row has weight 0. The label of such a row need not be a class."""
    groups: Indices | None = field(default=None, kw_only=True)
    """Each row's group as a number, if `groups` was given. Cross-validation holds a group out whole."""
    extra: Mapping[str, NDArray[np.generic]] = field(factory=dict, kw_only=True)
    """Columns that are not features but stay with their rows."""
    source_rows: Indices | None = field(default=None, kw_only=True)
    """If `counts` was given: the row of the caller's table that each row is a copy of."""
    chosen: frozenset[str] = field(default=frozenset(), kw_only=True)
    """The features that the caller listed by name. They are features even if they look like ids."""

    def __attrs_post_init__(self) -> None:
        for array in (*self._arrays, self.source_rows):
            if array is not None:
                array.flags.writeable = False
        # A tree shares this schema, and its printout must say whether its counts are weights or numbers of rows.
        weighted, reading = bool(((self.weights != 1) & (self.weights != 0)).any()), self.schema.reading
        if weighted != reading.weighted:
            object.__setattr__(self, "schema", evolve(self.schema, reading=evolve(reading, weighted=weighted)))

    @property
    def _arrays(self) -> list[NDArray[np.generic] | None]:
        """The arrays that `==` compares."""
        extra = (self.extra[name] for name in sorted(self.extra))
        return [self.cells, self.targets, self.weights, self.numbers, self.groups, *extra]

    def __len__(self) -> int:
        return len(self.weights)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Dataset):
            return NotImplemented
        same_columns = self.schema == other.schema and self.extra.keys() == other.extra.keys()
        return same_columns and all(map(_are_equal, self._arrays, other._arrays))

    def __hash__(self) -> int:
        return hash((self.schema, len(self)))

    def __reduce__(self) -> tuple[object, ...]:
        # Unpickle through the constructor, so that the copy is read-only too.
        return partial(Dataset, **asdict(self, recurse=False)), ()

    def __repr__(self) -> str:
        target = "a numeric target" if self.schema.regression else f"{len(self.classes)} classes"
        return f"<Dataset: {len(self)} rows, {len(self.features)} features, {target}>"

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the features."""
        return self.schema.names

    @property
    def classes(self) -> tuple[L_co, ...]:
        return self.schema.classes

    @property
    def labels(self) -> tuple[L_co, ...]:
        """Each row's class or number."""
        if self.schema.regression:
            return tuple(self.numbers.tolist())
        positions, classes = self.targets, self.classes
        if given := self.given_labels:
            positions = np.where(positions == NO_CODE, len(classes) + given.codes, positions)
            classes += cast(tuple[L_co, ...], tuple(map(as_label, given.values)))
        return tuple(map(classes.__getitem__, positions.tolist()))

    @property
    def rows(self) -> tuple[tuple[Value | None, ...], ...]:
        """Each row's values, with `None` for a missing value."""
        columns = []
        for feature, cells in zip(self.schema.features, self.cells.tolist(), strict=True):
            values = feature.values if isinstance(feature, Discrete) else None
            columns.append([None if x != x else x if values is None else values[int(x)] for x in cells])
        return tuple(zip(*columns, strict=True)) if columns else ((),) * len(self)

    @property
    def table(self) -> Table:
        """The features as plain columns again, to be read with another schema."""
        columns: list[Column] = [
            Coded(feature.name, feature.values, np.where(np.isnan(cells), NO_CODE, cells).astype(np.intp), ordered=True)
            if isinstance(feature, Discrete)
            else Numbers(feature.name, cells, written=feature)
            for feature, cells in zip(self.schema.features, self.cells, strict=True)
        ]
        columns = [self.originals.get(each.name, each) for each in columns]
        return Table(tuple(columns), len(self), self.named, self.places)

    def take(self, rows: Sequence[int] | Indices | Mask) -> "Dataset[L_co]":
        """Some of the rows, by index or by mask, with the same features, values and classes. Groups and extra
        columns stay with their rows.

        >>> import ptree
        >>> ptree.dataset([[1], [2], [3]], ["a", "b", "a"]).take([2, 0]).rows
        ((3.0,), (1.0,))
        """
        try:
            (_,) = np.shape(rows)
            chosen = np.arange(len(self))[np.asarray(rows) if len(rows) else []]
        except (IndexError, ValueError):
            raise PtreeError(f"rows must be a list of indices below {len(self)}, or a mask of that length") from None
        if not self.weights[chosen].any():
            raise PtreeError("no row of positive weight was taken")
        return evolve(
            self,
            cells=self.cells.take(chosen, axis=1),
            targets=self.targets[chosen],
            weights=self.weights[chosen],
            numbers=self.numbers[chosen] if self.schema.regression else self.numbers,
            originals={name: each.take(chosen) for name, each in self.originals.items()},
            given_labels=self.given_labels and self.given_labels.take(chosen),
            places=self.places.take(chosen),
            groups=None if self.groups is None else self.groups[chosen],
            extra={name: cells[chosen] for name, cells in self.extra.items()},
            source_rows=None if self.source_rows is None else self.source_rows[chosen],
        )


def _are_equal(ours: NDArray[np.generic] | None, theirs: NDArray[np.generic] | None) -> bool:
    if ours is None or theirs is None:
        return ours is theirs
    return np.array_equal(ours, theirs, equal_nan=ours.dtype.kind == theirs.dtype.kind == "f")


def require_dataset(data: object) -> None:
    """Refuse anything but a `Dataset`."""
    if not isinstance(data, Dataset):
        raise not_a_dataset(data)


def not_a_dataset(data: object) -> PtreeError:
    return PtreeError(f"expected a Dataset, from ptree.dataset or ptree.read_csv, not a {type(data).__name__}")
