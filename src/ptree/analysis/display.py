"""Pieces of the printed reports."""

from collections.abc import Sequence
from unicodedata import category, east_asian_width


def percent(share: float) -> str:
    """A share, rounded for reading. Only none shows as 0%, and only all as 100%.

    >>> [percent(share) for share in (0, 1e-9, 0.5, 0.99999, 1)]
    ['0.0%', '<0.1%', '50.0%', '>99.9%', '100.0%']
    """
    return "<0.1%" if 0 < share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A table, with its first column to the left and the others to the right.

    >>> print(aligned([["", "好瓜"], ["bad", "1"]]))
         好瓜
    bad     1
    """
    widths = [max(map(_columns, cells)) for cells in zip(*rows, strict=True)]

    def line(row: Sequence[str]) -> str:
        gaps = [" " * (width - _columns(cell)) for cell, width in zip(row, widths, strict=True)]
        return "  ".join([row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])]).rstrip()

    return "\n".join(map(line, rows))


def _columns(text: str) -> int:
    """The width on a terminal, where a Chinese character takes two columns and an accent none."""
    return sum(0 if category(each) in ("Mn", "Me") else 2 if east_asian_width(each) in "WF" else 1 for each in text)
