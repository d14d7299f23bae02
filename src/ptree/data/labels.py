"""Static types for the labels, and the check that labels have the `label_type` that the caller states."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import TYPE_CHECKING, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ptree.data.columns import Coded, Places
from ptree.data.values import as_label, plain
from ptree.errors import PtreeError
from ptree.tree.schema import L_co

if TYPE_CHECKING:
    from typing_extensions import TypeVar  # type checkers include this package

    Item = TypeVar("Item", default=object)
    """The type of a label as it comes back: `int` for `np.int64`."""


class Listed(Protocol[L_co]):
    """A sequence other than a `str`. A `str` does not fit, because its `__contains__` takes only text."""

    def __iter__(self) -> Iterator[L_co]: ...
    def __reversed__(self) -> Iterator[L_co]: ...
    def __contains__(self, item: object, /) -> bool: ...


class Series(Protocol):
    """A column of a pandas, polars or Arrow table."""

    @property
    def to_numpy(self) -> object: ...


class Objects(Protocol):
    """An array of objects, or of a type that the checker does not know."""

    @property
    def dtype(self) -> np.dtype[np.object_]: ...


Opaque: TypeAlias = Series | Objects
"""Labels whose type a checker cannot see. If their type contains `Any`, mypy tries every overload of `dataset`, and
infers `Any` if the results differ. So each of the three aliases below includes `Opaque`, which leaves `Item` at its
default, `object`."""

Untyped: TypeAlias = Opaque | NDArray[np.longdouble] | Sequence[Decimal | Fraction]
"""Labels whose static type does not say which type `Dataset.labels` will have."""

Scalars: TypeAlias = "Opaque | NDArray[np.generic[Item]] | Listed[np.generic[Item]] | Iterator[np.generic[Item]]"
"""Labels that are NumPy scalars. `Dataset.labels` gives them as Python scalars."""

Typed: TypeAlias = "Opaque | Listed[Item] | Iterator[Item]"
"""Labels that keep their type in `Dataset.labels`."""


def with_label_type(labels: Coded, label_type: object) -> Coded:
    """The labels, which must be of this type. The members of an Enum may be given by their values.

    >>> Colour = Enum("Colour", {"RED": "red"})
    >>> with_label_type(Coded("y", ("red",), np.array([0])), Colour).values
    (<Colour.RED: 'red'>,)
    """
    if not isinstance(label_type, type) or not (
        label_type in (str, int, bool, float, object) or issubclass(label_type, Enum)
    ):
        raise PtreeError(f"label_type must be str, int, bool, float, an Enum or object, not {label_type!r}")
    members: dict[tuple[type, object], object] = {
        (type(plain(member)), plain(member)): member for member in getattr(label_type, "__members__", {}).values()
    }
    values = [members.get((type(label), label), label) for label in map(as_label, labels.values)]
    for code, label in enumerate(values):
        if not _is_a(label, label_type):
            problem = f"{label!r} is of type {type(label).__name__}, but label_type is {label_type.__name__}"
            raise Places().error(labels.name, int((labels.codes == code).argmax()), problem)
    # This also merges an Enum member with its value, if the labels have both.
    return labels.replaced(values)


def _is_a(label: object, label_type: type) -> bool:
    """`isinstance`, except that an int counts as a float, and a boolean does not count as a number."""
    if isinstance(label, bool):
        return label_type in (bool, object)
    return isinstance(label, int | float if label_type is float else label_type)
