"""A file of any format as named columns, before the columns have roles."""

from collections.abc import Collection
from functools import cached_property

from attrs import frozen
from toolz import groupby

from ptree.data.columns import Column, Places
from ptree.data.settings import Settings
from ptree.data.spelling import loosely
from ptree.data.values import shown, unquoted
from ptree.errors import PtreeError
from ptree.tree.schema import unknown


@frozen(eq=False)
class Sheet:
    """The columns of a file in any format. A name may be empty or repeated, unless that column is used."""

    columns: tuple[Column, ...]
    places: Places
    header_line: int | None = None
    """The header's line. It is 0 if there is no header, and `None` for Parquet and ARFF, which store names apart."""
    empty_rows: tuple[int, ...] = ()
    """The empty lines above the last row that could be rows in which every value is missing."""
    blank: Collection[int] = ()
    """The columns that have neither a name nor a cell, and are kept only for their positions."""
    weights: Column | None = None
    """ARFF's instance weights."""
    strings: Collection[int] = ()
    """ARFF's string attributes, which are not features unless the user says so."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.columns)

    @property
    def size(self) -> int:
        return len(self.columns[0])

    @property
    def settings(self) -> Settings:
        return self.places.settings

    @property
    def in_use(self) -> list[int]:
        return [j for j in range(len(self.columns)) if j not in self.blank]

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.position(name)]

    def first(self, j: int, count: int) -> list[str]:
        """The first cells of a column as text."""
        return self.columns[j].texts(range(min(count, self.size)))

    def error(self, problem: str) -> PtreeError:
        """An error about the header."""
        line = f", line {self.header_line}" if self.header_line else ""
        return PtreeError(f"{self.places.source}{line}: {problem}")

    def find(self, name: str) -> list[int]:
        """The positions of the columns of this name or, if there are none, of those whose names are spelt nearly so."""
        if not isinstance(name, str):
            raise PtreeError(f"a column is given by its name, not by {name!r}")
        alike = self._by_name.get(_key(name), [])
        return [j for j in alike if self.names[j] == name] or alike

    def position(self, name: str) -> int:
        """The position of the one column of this name."""
        if not (found := self.find(name)):
            raise self.error(str(unknown("column", name, self.names)))
        if len(found) > 1:
            raise self.error(f"columns {found[0] + 1} and {found[1] + 1} are both named {shown(name)}; rename one")
        return found[0]

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        return groupby(lambda j: _key(self.names[j]), range(len(self.names)))


def _key(name: str) -> str:
    return loosely(unquoted(name)).replace(" ", "_")
