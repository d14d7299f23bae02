"""The labels: what a type checker can know of them, and the check that makes a stated type true."""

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
    from typing_extensions import TypeVar  # type checkers bring their own

    Item = TypeVar("Item", default=object)
    """The type of a label as it comes back: `int` for `np.int64`."""


class Listed(Protocol[L_co]):
    """A sequence, but not a `str`, whose `__contains__` takes only text."""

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
"""Given one of these with `Any` in its type, mypy tries every overload of `dataset`, and answers `Any` if they differ.
So each of the three kinds of label below admits them, and leaves `Item` at `object`."""

Untyped: TypeAlias = Opaque | NDArray[np.longdouble] | Sequence[Decimal | Fraction]
"""Labels whose static type does not say what they will be."""

Scalars: TypeAlias = "Opaque | NDArray[np.generic[Item]] | Listed[np.generic[Item]] | Iterator[np.generic[Item]]"
"""Labels that are NumPy's scalars, and come back as Python's."""

Typed: TypeAlias = "Opaque | Listed[Item] | Iterator[Item]"
"""Labels that come back as they are."""


def stated(labels: Coded, label_type: object) -> Coded:
    """The labels, which must be of this type. An Enum's members may be given by their values, as a table holds them.

    >>> Colour = Enum("Colour", {"RED": "red"})
    >>> stated(Coded("y", ("red",), np.array([0])), Colour).values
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
    # A member and its value may both have been there.
    return labels.replaced(values)


def _is_a(label: object, label_type: type) -> bool:
    """As a type checker sees it, an int will do for a float. But we never take a boolean for a number."""
    if isinstance(label, bool):
        return label_type in (bool, object)
    return isinstance(label, int | float if label_type is float else label_type)
