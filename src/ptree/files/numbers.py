"""Numbers as people write them. Python's `float` will not do: it takes `1_000` and `infinity`, and not `1,5`."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import compress
from typing import Literal, TypeAlias

import numpy as np

from ptree.arrays import Floats
from ptree.files.sheet import Texts

Mark: TypeAlias = Literal[".", ","]
"""A decimal mark."""

MARKS: tuple[Mark, Mark] = (".", ",")

# Typographic minus signs, spaces and apostrophes, and the full-width forms that Chinese keyboards type.
_TO_ASCII = str.maketrans("−–\u00a0\u202f\u2009’０１２３４５６７８９．，＋－", "--   '0123456789.,+-")

_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_DIGITS = r"[0-9]+(?:[.,' _][0-9]+)*"
_MONEY = r"[$€£¥￥₹₩]"
_DRESSED = re.compile(
    rf"[-+(]?(?:{_MONEY} ?[-+(]?{_DIGITS}|{_DIGITS} ?(?:[%％‰]|{_MONEY}))\)?|\({_DIGITS}\)|{_DIGITS}-"
    rf"|'[-+]?{_DIGITS}|=\"[-+]?{_DIGITS}\"|[-+]?[0-9]+(?:_[0-9]{{3}})+(?:\.[0-9]*)?"
    r"|[-+]?[0-9]{1,2}(?:,[0-9]{2})+,[0-9]{3}(?:\.[0-9]*)?|[-+]?(?:inf|infinity|∞)",
    re.IGNORECASE,
)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TIME = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)? ?(?:[ap]m|z|utc|[-+][0-9:]{2,5})?"
_DATE = re.compile(
    r"(?:[0-9]{4}([-/.])[0-9]{1,2}\1[0-9]{1,2}|[0-9]{1,2}([-/.])[0-9]{1,2}\2(?:[0-9]{2}){1,2}"
    rf"|[0-9]{{4}}年[0-9]{{1,2}}月[0-9]{{1,2}}日|[0-9]{{1,2}}[- ]{_MONTH}[- ][0-9]{{2,4}}"
    rf"|{_MONTH}\.? [0-9]{{1,2}},? [0-9]{{4}})(?:[ t]{_TIME})?|{_TIME}",
    re.IGNORECASE,
)
_MEASURE = re.compile(r"[-+]?[0-9]+(?:[.,][0-9]+)* ?((?:[^\W\d]|[°/²³]){1,8})")


@cache
def _grammar(mark: Mark) -> re.Pattern[str]:
    point, group = (r"\.", ",") if mark == "." else (",", r"\.")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?P<group>[{group} '])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*)"
    return re.compile(rf"[+-]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+)?")


def standard(cell: str, mark: Mark) -> str | None:
    """A number as Python writes it, or `None` if the cell is not one under this decimal mark.

    >>> standard("1,234.5", "."), standard("1.234,5", ","), standard("1,5", "."), standard("1_000", ".")
    ('1234.5', '1234.5', None, None)
    """
    text = cell if cell.isascii() else cell.translate(_TO_ASCII)
    if not (match := _grammar(mark).fullmatch(text)):
        return None
    return (text.replace(match["group"], "") if match["group"] else text).replace(",", ".")


def is_number(cell: str) -> bool:
    """Under either decimal mark."""
    return any(standard(cell, mark) for mark in MARKS)


def is_ambiguous(cell: str) -> bool:
    """`1,234` and `1.234` are each a number under both marks, and a thousand times larger under one."""
    return bool(_THOUSANDS_OR_DECIMAL.fullmatch(cell.translate(_TO_ASCII)))


def marks_shown(cells: Iterable[str]) -> dict[Mark, str]:
    """For each decimal mark, the first cell that is a number under it alone."""
    shown: dict[Mark, str] = {}
    for cell in cells:
        fits = [mark for mark in MARKS if standard(cell, mark)]
        if len(fits) == 1:
            shown.setdefault(fits[0], cell)
    return shown


def disguise(cell: str) -> str:
    """What a cell that is not a plain number seems to be, if it seems to be a quantity.

    >>> disguise("50%"), disguise("2024-01-31"), disguise("10-19")
    ('a number that is not written as a plain finite one', 'a date or a time', '')
    """
    text = cell if cell.isascii() else cell.translate(_TO_ASCII)
    if _DRESSED.fullmatch(text):
        return "a number that is not written as a plain finite one"
    return "a date or a time" if _DATE.fullmatch(text) else ""


def unit(cell: str) -> str:
    """The `kg` of `12 kg`, or nothing."""
    match = _MEASURE.fullmatch(cell.translate(_TO_ASCII))
    return match[1] if match and match[1] not in ("st", "nd", "rd", "th") else ""


def plain_numbers(texts: Texts, mark: Mark, markers: frozenset[str]) -> Floats | None:
    """The quick way for the usual column: nothing but bare numbers with this mark, and markers. Else `None`."""
    cells = texts.unpack()
    numeric_marker = any(standard(marker, mark) for marker in markers)
    if not numeric_marker and (whole := _floats(texts.packed, cells, mark)) is not None:
        return whole
    known = ~np.fromiter(map(markers.__contains__, map(str.strip, cells)), np.bool_, len(cells))
    cells = list(compress(cells, known.tolist()))
    if (found := _floats("\0".join(cells), cells, mark)) is None:
        return None
    numbers = np.full(len(known), np.nan)
    numbers[known] = found
    return numbers


def _floats(packed: str, cells: list[str], mark: Mark) -> Floats | None:
    # Of the texts made of these characters, `float` takes only those that `standard` does.
    if not packed.isascii() or packed.encode().translate(None, f"0123456789+-eE \0{mark}".encode()):
        return None
    try:
        return np.array(packed.replace(",", ".").split("\0") if mark == "," and cells else cells, np.float64)
    except ValueError:
        return None
