"""Columns of text that has not been read yet, held compactly. A `Dataset` keeps those of its numbers."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, islice
from typing import overload

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from ptree.arrays import Floats, Mask
from ptree.data.quantities import amount, any_number
from ptree.data.spelling import tidy
from ptree.tree.notation import Mark


@frozen(eq=False, repr=False)
class Texts(Sequence[str]):
    """A column's cells, packed into one string: a string each would take several times the memory of the file."""

    packed: str
    """The cells with NUL between them, which no file holds."""
    size: int

    def unpack(self) -> list[str]:
        return self.packed.split("\0") if self.size else []

    def first(self, count: int) -> list[str]:
        """The first cells, as a sample of the column."""
        start = self.packed[: 100 * count]
        return list(map(tidy, (start if start.count("\0") >= count else self.packed).split("\0", count)[:count]))

    @property
    def last(self) -> str:
        return tidy(self.packed[self.packed.rfind("\0") + 1 :])

    @cached_property
    def distinct(self) -> Counter[str]:
        """How often each cell comes, as it was written."""
        return Counter(self.unpack())

    def at(self, rows: Sequence[int]) -> list[str]:
        """A few cells, without keeping the others."""
        cells = self.unpack() if rows else []
        return [tidy(cells[row]) for row in rows]

    def take(self, wanted: Mask) -> "Texts":
        return Texts("\0".join(compress(self.unpack(), wanted.tolist())), int(wanted.sum()))

    def where(self, holds: Callable[[str], object]) -> Mask:
        """The rows whose cell passes a test."""
        if not (passing := {cell for cell in self.distinct if holds(tidy(cell))}):
            return np.zeros(self.size, np.bool_)
        return np.fromiter(map(passing.__contains__, self.unpack()), np.bool_)

    def has_words(self, markers: Container[str]) -> bool:
        """Are most of the first cells no numbers?"""
        cells = [cell for cell in self.first(20) if cell not in markers]
        return not all(map(any_number, cells[:3])) and 2 * sum(not amount(cell) for cell in cells) > len(cells)

    def only(self, characters: str) -> bool:
        """Are the cells made of these characters and spaces?"""
        return not self.packed.encode(errors="replace").translate(None, f"{characters} \0".encode())

    @property
    def is_blank(self) -> bool:
        return not self.packed.replace("\0", "").strip()

    def __contains__(self, cell: object) -> bool:
        return isinstance(cell, str) and cell in self.packed and cell in map(str.strip, self.unpack())

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[str]:
        return map(tidy, self.unpack())

    def __array__(self, dtype: object = None, copy: object = None) -> NDArray[np.object_]:
        return np.array(list(self), object)

    @cached_property
    def _cells(self) -> list[str]:
        return list(self)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        return self._cells[index]


def packed(rows: Iterable[Sequence[str]], width: int) -> tuple[Texts, ...]:
    """Rows of one width as columns, taken some at a time."""
    pieces: list[list[str]] = [[] for _ in range(width)]
    remaining, size = iter(rows), 0
    while batch := list(islice(remaining, max(64, 50_000 // width))):
        size += len(batch)
        for piece, cells in zip(pieces, zip(*batch, strict=True), strict=True):
            piece.append("\0".join(cells))
    pieces.reverse()  # so that each column's pieces are freed as soon as they are joined
    return tuple(Texts("\0".join(pieces.pop()), size) for _ in range(width))


def bare_numbers(texts: Texts, mark: Mark, markers: frozenset[str]) -> Floats | None:
    """The numbers of a column that holds nothing but bare ones with this mark, and markers."""
    if (first := texts.first(1)[0]) not in markers and not any_number(first):
        return None
    if (whole := _floats(texts, mark)) is not None:
        return whole
    known = ~np.fromiter(map(markers.__contains__, map(str.strip, texts.unpack())), np.bool_, texts.size)
    if (found := _floats(texts.take(known), mark)) is None:
        return None
    numbers = np.full(len(known), np.nan)
    numbers[known] = found
    return numbers


def _floats(texts: Texts, mark: Mark) -> Floats | None:
    if not texts.only(f"0123456789+-eE{mark}"):  # of the texts made of these, `float` takes only what `standard` does
        return None
    try:
        return np.array(Texts(texts.packed.replace(",", "."), texts.size).unpack(), np.float64)
    except ValueError:
        return None
