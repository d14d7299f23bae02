"""A file of any kind as named columns of text, before anything is known about what they hold."""

from collections.abc import Mapping
from functools import cached_property
from itertools import compress
from typing import Literal, NamedTuple

from attrs import evolve, field, frozen
from toolz import groupby

from ptree.arrays import Floats, Mask
from ptree.data.columns import Places
from ptree.data.dates import Order
from ptree.data.spelling import loosely
from ptree.data.texts import Texts
from ptree.data.values import shown
from ptree.errors import PtreeError
from ptree.tree.schema import unknown


class Declared(NamedTuple):
    """What a file says about one of its columns."""

    kind: Literal["nominal", "numeric", "string", "date"]
    values: tuple[str, ...] = ()
    order: Order | None = None


@frozen(eq=False)
class Sheet:
    """The names and columns of a file. A name can be empty or repeated, which matters only if that column is used."""

    names: tuple[str, ...]
    columns: tuple[Texts, ...]
    places: Places
    separator: str | None = None
    """`None` if the file is not delimited text, so that its numbers have a decimal point."""
    header_line: int | None = None
    """0 if there is no header, and `None` if the file's format keeps the names apart from the rows."""
    empty_rows: tuple[int, ...] = ()
    """The lines, above the last row, that could be rows of nothing but missing values."""
    declared: Mapping[int, Declared] = field(factory=dict)
    marker: str | None = None
    """If the format has one mark for a missing value, that mark. Every other cell is then exactly as it is written."""
    weights: Floats | None = None

    @property
    def size(self) -> int:
        return self.columns[0].size

    @property
    def in_use(self) -> list[int]:
        """The columns that have a name in the header, or anything in them."""
        return [j for j, texts in enumerate(self.columns) if self.header_line != 0 or not texts.is_blank]

    def take(self, wanted: Mask) -> "Sheet":
        """Some of the rows."""
        lines, weights = self.places.lines, None if self.weights is None else self.weights[wanted]
        places = evolve(self.places, lines=lines and list(compress(lines, wanted.tolist())))
        return evolve(self, columns=tuple(texts.take(wanted) for texts in self.columns), places=places, weights=weights)

    def error(self, problem: str) -> PtreeError:
        """An error about the header."""
        line = f", line {self.header_line}" if self.header_line else ""
        return PtreeError(f"{self.places.source}{line}: {problem}")

    def find(self, name: str) -> list[int]:
        """The columns of this name or, failing that, those whose name is spelt nearly so."""
        if not isinstance(name, str):
            raise PtreeError(f"a column is given by its name, not by {name!r}")
        alike = self._by_name.get(loosely(name), [])
        return [j for j in alike if self.names[j] == name] or alike

    def position(self, name: str) -> int:
        """The one column of this name."""
        if not (found := self.find(name)):
            raise self.error(str(unknown("column", name, self.names)))
        if len(found) > 1:
            raise self.error(f"columns {found[0] + 1} and {found[1] + 1} are both named {shown(name)}; rename one")
        return found[0]

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        return groupby(lambda j: loosely(self.names[j]), range(len(self.names)))
