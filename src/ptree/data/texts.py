"""A column of text, held compactly."""

from collections.abc import Iterable, Sequence
from itertools import islice

from attrs import frozen


@frozen(eq=False, repr=False)
class Texts:
    """A column's cells, packed into one string. A string for each cell would take several times the file's size."""

    packed: str
    """The cells joined by NUL, a character that no text file holds."""

    def unpack(self) -> list[str]:
        return self.packed.split("\0")

    def at(self, rows: Sequence[int]) -> list[str]:
        """The cells of some rows. A cell near either end is found without splitting the whole column."""
        if min(rows, default=0) < 0:
            cells = self.packed.rsplit("\0", -min(rows))
        else:
            cells = self.packed.split("\0", max(rows, default=0) + 1)
        return [cells[row] for row in rows]

    def first(self, count: int) -> list[str]:
        """The first cells without their padding, as a sample of the column."""
        return [cell.strip() for cell in self.packed.split("\0", count)[:count]]


def pack(cells: Iterable[str]) -> Texts:
    return Texts("\0".join(cells))


def packed_columns(rows: Iterable[Sequence[str]], width: int) -> list[Texts]:
    """Rows of one width as columns. Only a few rows are held as separate strings at a time."""
    pieces: list[list[str]] = [[] for _ in range(width)]
    remaining = iter(rows)
    while batch := list(islice(remaining, max(64, 50_000 // width))):
        for piece, cells in zip(pieces, zip(*batch, strict=True), strict=True):
            piece.append("\0".join(cells))
    pieces.reverse()  # so that each column's pieces are freed as soon as they are joined
    return [pack(pieces.pop()) for _ in range(width)]
