"""Parses numbers and amounts as people write them. Python's `float` does not: it accepts `1_000`, but not `1,5`.

An *amount* is a number with an optional unit, such as `$5` or `12 kg`. A *quantity* is an amount or a date.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from itertools import compress
from typing import get_args

import numpy as np

from ptree.arrays import Floats
from ptree.data.columns import BARE, Column, Numbers, coded_text
from ptree.data.dates import date_meanings
from ptree.data.doubts import Doubt, ambiguous
from ptree.data.spelling import seems_missing
from ptree.data.texts import Texts, pack
from ptree.tree.notation import Mark, unit_name
from ptree.tree.schema import Continuous

MARKS: tuple[Mark, ...] = get_args(Mark)

DATE = "a date"
"""What `unit_of` gives for a date."""

FEW_LEVELS = 10
_REPEATS = 3
"""A column of up to `FEW_LEVELS` amounts, such as `36 months`, is discrete if each comes this often on average."""

# Typographic minus signs, spaces and apostrophes, and the full-width forms that Chinese keyboards type.
_TO_ASCII = str.maketrans("−–\u00a0\u202f\u2009’０１２３４５６７８９．，＋－％￥", "--   '0123456789.,+-%¥")

_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_MONEY = "[$£¥฿₠-₿]"
_CURRENCY_CODE = "USD|EUR|GBP|CHF|CNY|JPY|INR|CAD|AUD|NZD|HKD|SGD|SEK|NOK|DKK|PLN|CZK|HUF|RUB|BRL|MXN|ZAR|KRW|AED"
_CURRENCY = rf"[A-Z]{{0,2}}{_MONEY}|{_CURRENCY_CODE}|RMB|Rs\.?|Rp\.?|kr\.?"
_WORD = r"/?(?:[^\W\d_]|[°℃℉㎀-㏟])(?:[^\W\d_]|[°/%㎀-㏟]){0,11}"
_UNIT = rf"""[%‰'"]|{_MONEY}|(?!(?:st|nd|rd|th|[ap]m|[AP]M|or|and|to)\b){_WORD}(?:\.? {_WORD})?(?:\.|(?<=m)[23])?"""
_AMOUNT = re.compile(rf"([-+]?)((?:(?:{_CURRENCY}|%) ?)?)([-+]?[0-9.,](?:[0-9.,' ]*[0-9])?)((?: ?(?:{_UNIT}))?)")
_CODE = re.compile(r"[0-9][A-Z]+")
_RANGE = re.compile(r"[0-9]+[-/][0-9]+")
_DIGITS = r"[0-9]+(?:[.,' _][0-9]+)*"
_UNREADABLE = re.compile(
    rf"{_MONEY}? ?\({_MONEY}?{_DIGITS} ?(?:%|{_MONEY})?\)|{_DIGITS}-|'[-+]?{_DIGITS}'?|=\"[-+]?{_DIGITS}\""
    r"|[-+]?(?:[0-9]+(?:_[0-9]{3})+|[0-9]{1,2}(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]*)?|[-+]?(?:inf|infinity|∞)"
    r"|[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?|[0-9]{1,2}([-/.])[0-9]{1,2}\1(?:[0-9]{2}){1,2}(?: .*)?"
    r"|[0-9]{1,2}\.? [^\W\d]{3,9}\.? (?:19|20)[0-9]{2}|(?=.{12,40}$)(?=.*\b(?:19|20)[0-9]{2}\b).*[0-9]:[0-9]{2}.*"
    r"|[0-9]{1,2}[- ](?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)|[0-9]{1,2}月[0-9]{1,2}日"
    r"|[0-9]+ ?(?:h|hrs?|m|mins?) ?[0-9]+ ?(?:m|mins?|s|secs?)(?: ?[0-9]+ ?s)?",
    re.IGNORECASE,
)
"""Cells that are meant as numbers or dates but that ptree does not parse, such as `(3.5)`, `1_000` and `1h 30m`."""
_SIGN = re.compile(f"[%‰]|{_MONEY}")


@cache
def _grammar(mark: Mark) -> re.Pattern[str]:
    point, group = (r"\.", ",") if mark == "." else (",", r"\.")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?P<group>[{group} '])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*)"
    return re.compile(rf"[+-]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+)?")


def normalized_number(cell: str, mark: Mark) -> str | None:
    """A number in the form that `float` reads, or `None` if the cell is not a number under this decimal mark.

    >>> normalized_number("1,234.5", "."), normalized_number("1.234,5", ",")
    ('1234.5', '1234.5')
    >>> normalized_number("1,5", "."), normalized_number("1_000", ".")
    (None, None)
    """
    text = cell if cell.isascii() else cell.translate(_TO_ASCII)
    if not (match := _grammar(mark).fullmatch(text)):
        return None
    return (text.replace(match["group"], "") if match["group"] else text).replace(",", ".")


def any_number(cell: str) -> str | None:
    """`normalized_number` under either decimal mark."""
    return normalized_number(cell, ".") or normalized_number(cell, ",")


def evident_mark(cells: Iterable[str]) -> Mark | None:
    """The decimal mark of the first cell that is a number under only one of the two marks.

    >>> evident_mark(["7", "1.234", "1,5"]), evident_mark(["7", "1.234"])
    (',', None)
    """
    for cell in cells:
        if not cell.isdecimal() and (point := bool(normalized_number(cell, "."))) != bool(normalized_number(cell, ",")):
            return "." if point else ","
    return None


def from_text(name: str, text: Texts, markers: Collection[str], decimal: Mark | None, separator: str) -> Column:
    r"""A file's column of text. If it holds only bare numbers and markers, it becomes `Numbers` at once, for speed.

    >>> from_text("x", Texts("1,5\0?"), ["?"], None, ";").cells, from_text("x", Texts("1\0a"), [], None, ",").values
    (array([1.5, nan]), ('1', 'a'))
    """
    sample = [cell for cell in text.first(100) if cell not in markers]
    shown_mark = None if separator == "," else evident_mark(sample)
    mark = decimal or shown_mark or "."
    if sample and not any_number(sample[0]):
        return coded_text(name, text)
    if (numbers := _floats(text, mark)) is None:
        cells = text.unpack()
        known = ~np.fromiter(map(markers.__contains__, map(str.strip, cells)), np.bool_, len(cells))
        found = _floats(pack(compress(cells, known.tolist())), mark) if known.any() else np.empty(0)
        if found is None:
            return coded_text(name, text)
        numbers = np.full(len(cells), np.nan)
        numbers[known] = found
    mark_matters = decimal or mark == "," or (shown_mark and separator == ";")
    return Numbers(name, numbers, text, Continuous("", decimal=mark) if mark_matters else BARE)


def _floats(text: Texts, mark: Mark) -> Floats | None:
    """All the cells as floats, or `None` if some cell is not a plain number."""
    # If a text has only these characters, `float` accepts it only if `normalized_number` does.
    if text.packed.encode(errors="replace").translate(None, f"0123456789+-eE{mark} \0".encode()):
        return None
    try:
        return np.array(text.packed.replace(",", ".").split("\0"), np.float64)
    except ValueError:
        return None


def amount(cell: str) -> tuple[str, str] | None:
    """The number in a cell, and its unit with `{}` in the number's place.

    >>> amount("-$1,200"), amount("12 kg"), amount("7"), amount("2nd")
    (('-1,200', '${}'), ('12', '{} kg'), ('7', '{}'), None)
    """
    if any_number(cell):
        return cell, "{}"
    match = _AMOUNT.fullmatch(cell.translate(_TO_ASCII))
    if not match or not any_number(number := match[1] + match[3]):
        return None
    return number, f"{match[2]}{{}}{match[4]}"


def unit_of(cell: str) -> str | None:
    """The name of a cell's unit. It is empty for a bare number, `DATE` for a date, and `None` for any other text."""
    if found := amount(cell):
        return unit_name(found[1])
    return DATE if date_meanings(cell) else None


def is_word(cell: str) -> bool:
    """Is this cell neither a quantity nor an attempt at one, such as `(3.5)`?"""
    return unit_of(cell) is None and not _UNREADABLE.fullmatch(cell)


def are_quantities(counts: Counter[str]) -> bool:
    """Is this a column of numbers, amounts or dates, perhaps with a few bad cells, rather than one of categories?

    >>> [are_quantities(Counter(cells.split())) for cells in ("5% 7% 5%", "1.5 2 None None None", "2WD 4WD", "a b 1")]
    [True, True, False, False]
    """
    quantities = _quantities_among(counts)
    words = counts.keys() - quantities
    fractions = sum(bool(re.search(r"[.,][0-9]*[1-9]", cell)) for cell in quantities)
    return (
        2 * sum(counts[word] for word in words) <= counts.total()
        or len(quantities) > max(FEW_LEVELS, len(words))
        or fractions > len(words)
        or (len(quantities) > 1 and all(map(seems_missing, words)))
    )


def _quantities_among(counts: Counter[str]) -> set[str]:
    """The cells that count as quantities, given the other cells of their column."""
    kinds = {cell: unit_of(cell) for cell in counts if not is_word(cell)}
    not_bare = len(counts) - list(kinds.values()).count("")
    repeated = counts.total() >= _REPEATS * len(counts) or all(map(_CODE.fullmatch, counts))
    are_levels = not_bare == len(counts) <= FEW_LEVELS and repeated
    # Letters after a number, as in 3a, are a unit only if many cells share them and the column has many levels.
    letters = Counter(kind for kind in kinds.values() if kind and kind != DATE and not _SIGN.search(kind))
    needed = max(1, min(not_bare / 2, max(FEW_LEVELS, not_bare / 4)))
    not_units = {name for name, cells in letters.items() if are_levels or cells <= needed}
    # 2011-12 could be December 2011, but beside 2012-13 it is a range of years.
    ranges = set(filter(_RANGE.fullmatch, counts))
    quantities = {cell for cell, kind in kinds.items() if kind not in not_units}
    return quantities if ranges <= quantities else quantities - ranges


def read_amounts(
    cells: Sequence[str], like: Continuous | None, decimal_mark: Callable[[set[str], Mark | None, str], Mark | None]
) -> tuple[list[float], Continuous]:
    """The number in each of a column's distinct cells, and a feature that records how they are written.

    With a tree's feature as `like`, each cell must have the unit of that feature, or no unit.

    `decimal_mark` decides what an ambiguous number such as `1,234` means. Its arguments are the marks in such numbers,
    the decimal mark that other cells prove, and the unit. It returns `None` if it cannot decide.
    """
    found = list(map(amount, cells))
    units = Counter(each[1] for each in found if each)
    commonest = max(units, key=lambda each: (units[each], each == "{}", each), default="{}")
    unit = (like.unit or "{}") if like else commonest
    fitting = {each for each in units if unit_name(each) == unit_name(unit) or (like and each == "{}")}
    numbers: list[str] = []
    for cell, each in zip(cells, found, strict=True):
        if not each:
            problem = "must be written as a bare number, or as a date such as 2024-01-31"
            raise Doubt(cell, "is not a number" if is_word(cell) else problem)
        if each[1] not in fitting:
            theirs = "the tree's numbers have" if like else "other cells have"
            raise Doubt(cell, f"has {_unit_in_words(each[1])}, but {theirs} {_unit_in_words(unit)}")
        numbers.append(each[0] if each[0].isascii() else each[0].translate(_TO_ASCII))

    unclear = list(filter(_THOUSANDS_OR_DECIMAL.fullmatch, numbers))
    if not (mark := decimal_mark(set("".join(unclear)) & set(MARKS), evident_mark(numbers), unit)):
        number = max(unclear, key=lambda each: "," in each)
        raise ambiguous(
            cells[numbers.index(number)], "decimal", {each: str(normalized_number(number, each)) for each in MARKS}
        )
    texts = [normalized_number(number, mark) for number in numbers]
    if None in texts:
        problem = f"is not a number with the decimal mark {mark!r}, which the other cells or --decimal give"
        raise Doubt(cells[texts.index(None)], problem)
    mark_matters = mark == "," or any("," in number for number in numbers)
    written = Continuous(
        "", None if unit == "{}" or set(units) == {"{}"} else unit, decimal=mark if mark_matters else None
    )
    return [float(text) for text in texts if text], written


def _unit_in_words(unit: str) -> str:
    return "no unit" if unit == "{}" else f"the unit {unit.replace('{}', '').strip()!r}"
