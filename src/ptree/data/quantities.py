"""Numbers, amounts and dates as people write them. Python's `float` will not do: it takes `1_000`, and not `1,5`."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import get_args

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.columns import Coded, Column, Numbers, Places, column
from ptree.data.dates import CLEAR, Order, in_words, readings
from ptree.data.spelling import MISSING, seems_missing
from ptree.data.values import shown
from ptree.errors import PtreeError
from ptree.tree.notation import TIME_OF_DAY, Mark, unit_name
from ptree.tree.schema import Continuous

MARKS: tuple[Mark, ...] = get_args(Mark)

DATE = "a date"
SHARE = "could be a share or a percentage; write the column as text with %"

FEW_LEVELS = 10
_REPEATS = 3
"""So few values, each of which comes this often on average, are levels and not measurements."""

# Typographic minus signs, spaces and apostrophes, and the full-width forms that Chinese keyboards type.
_TO_ASCII = str.maketrans("−–\u00a0\u202f\u2009’０１２３４５６７８９．，＋－％￥", "--   '0123456789.,+-%¥")

_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_MONEY = "[$£¥฿₠-₿]"
_ISO = "USD|EUR|GBP|CHF|CNY|JPY|INR|CAD|AUD|NZD|HKD|SGD|SEK|NOK|DKK|PLN|CZK|HUF|RUB|BRL|MXN|ZAR|KRW|AED"
_CURRENCY = rf"[A-Z]{{0,2}}{_MONEY}|{_ISO}|RMB|Rs\.?|Rp\.?|kr\.?"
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
_SIGN = re.compile(f"[%‰]|{_MONEY}")


class Unreadable(PtreeError):
    """A cell that cannot be read with the rest of its column. Some `argument` may settle it: `choices` maps each of
    its values to what the cell would then be."""

    def __init__(self, cell: str, problem: str, argument: str = "", choices: Mapping[str, str] | None = None) -> None:
        super().__init__(f"{shown(cell)} {problem}")
        self.cell, self.argument, self.choices = cell, argument, choices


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


def any_number(cell: str) -> str | None:
    """`standard` under either decimal mark."""
    return standard(cell, ".") or standard(cell, ",")


def marks_shown(cells: Collection[str]) -> dict[Mark, str]:
    """For each decimal mark, the first cell that is a number under it alone."""
    marks: dict[Mark, str] = {}
    for cell in cells:
        if (point := bool(standard(cell, "."))) != bool(standard(cell, ",")):
            marks.setdefault("." if point else ",", cell)
    return marks


def have_few_commas(cells: Collection[str]) -> bool:
    """Among mostly whole numbers, `4,6` may list two."""
    return 3 * sum("," in cell for cell in cells) < len(cells)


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


def measure(cell: str) -> str | None:
    """What a cell measures in: a unit's name, which is empty for a bare number, or `DATE`. `None` for a word."""
    if found := amount(cell):
        return unit_name(found[1])
    return DATE if readings(cell) else None


def is_word(cell: str) -> bool:
    """Is this no quantity, not even one that we cannot read, such as `(3.5)`?"""
    return measure(cell) is None and not _UNREADABLE.fullmatch(cell)


def are_quantities(counts: Counter[str]) -> bool:
    """Is this a column of numbers, amounts or dates, even with something wrong in it, sooner than one of categories?

    >>> [are_quantities(Counter(cells.split())) for cells in ("5% 7% 5%", "1.5 2 None None None", "2WD 4WD", "a b 1")]
    [True, True, False, False]
    """
    counts = _some(counts)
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
    kinds = {cell: measure(cell) for cell in counts if not is_word(cell)}
    not_bare = len(counts) - list(kinds.values()).count("")
    repeated = counts.total() >= _REPEATS * len(counts) or all(map(_CODE.fullmatch, counts))
    are_levels = not_bare == len(counts) <= FEW_LEVELS and repeated
    # Letters after a number, as in 3a, are a unit only if many cells have the same, and these are not a few levels.
    letters = Counter(kind for kind in kinds.values() if kind and kind != DATE and not _SIGN.search(kind))
    needed = max(1, min(not_bare / 2, max(FEW_LEVELS, not_bare / 4)))
    no_units = {name for name, cells in letters.items() if are_levels or cells <= needed}
    # Beside 2012-13, 2011-12 is no month.
    ranges = set(filter(_RANGE.fullmatch, counts))
    quantities = {cell for cell, kind in kinds.items() if kind not in no_units}
    return quantities if ranges <= quantities else quantities - ranges


def _some(counts: Counter[str]) -> Counter[str]:
    """A thousand of a column's values say what it is."""
    return Counter(dict(islice(counts.items(), 0, None, len(counts) // 1000 or 1)))


def read_cells(
    cells: Sequence[str],
    like: Continuous | None,
    likely_mark: Callable[[str], Mark | None],
    decimal: Mark | None = None,
    dates: Order | None = None,
) -> tuple[list[float], Continuous]:
    """The number in each of a column's distinct cells, and how they are written.

    They must measure what the tree's feature does, if they are to be `like` one. `decimal` and `dates` are the user's
    word. `likely_mark` is asked about a cell such as `1,234` if no other in the column shows the decimal mark.
    """
    kinds = [kind for kind in map(measure, cells[:100]) if kind is not None]
    if like.dates if like else 2 * kinds.count(DATE) > len(kinds):
        return _dates(cells, like.dates if like else None, dates)
    amounts = {cell: amount(cell) for cell in cells}
    written = Counter(found[1] for found in amounts.values() if found)
    commonest = max(written, key=lambda each: (written[each], each == "{}", each), default="{}")
    unit = (like.unit or "{}") if like else commonest
    fitting = {each for each in written if unit_name(each) == unit_name(unit) or (like and each == "{}")}
    numbers: dict[str, str] = {}
    for cell, found in amounts.items():
        if not found:
            problem = "must be written as a bare number, or as a date such as 2024-01-31"
            raise Unreadable(cell, "is not a number" if is_word(cell) else problem)
        if found[1] not in fitting:
            theirs = "the tree's numbers have" if like else "other cells have"
            raise Unreadable(cell, f"has {_in_words(found[1])}, but {theirs} {_in_words(unit)}")
        numbers[cell] = found[0]
    # Money seldom has three decimals, so $1,200 is no 1.2. But $1.200 is 1200 in much of America.
    by_currency = bool(re.search(r"[$£¥]\{\}(/|$)", unit)) and not (like and like.decimal)
    mark = decimal or _mark(numbers, lambda cell: "." if by_currency and "," in cell else likely_mark(cell))
    values = []
    for cell, number in numbers.items():
        if (text := standard(number, mark)) is None:
            raise Unreadable(cell, f"is no number if the decimal mark is {mark!r}; correct it, or change --decimal")
        values.append(float(text))
    if like and set(written) == {"{}"} and (share := first_share(np.array(values), like)) is not None:
        raise Unreadable(cells[share], SHARE)
    matters = mark == "," or any("," in number for number in numbers.values())
    return values, Continuous("", None if unit == "{}" else unit, decimal=mark if matters else None)


def first_share(numbers: Floats, like: Continuous) -> int | None:
    """If bare numbers for a percentage are mostly up to 1, where the first such is. Workbooks hold 50% as 0.5."""
    if like.unit != "{}%":
        return None
    shares = (numbers != 0) & (abs(numbers) <= 1)
    return int(shares.argmax()) if shares.sum() > (abs(numbers) > 1).sum() else None


def _in_words(unit: str) -> str:
    return "no unit" if unit == "{}" else f"the unit {unit.replace('{}', '').strip()!r}"


def _mark(numbers: dict[str, str], likely: Callable[[str], Mark | None]) -> Mark:
    cell_of = {number: cell for cell, number in reversed(numbers.items())}
    marks = marks_shown([number for number in numbers.values() if not number.isdecimal()])
    if len(marks) > 1:
        raise Unreadable(cell_of[marks[","]], f"has a decimal comma, but {shown(cell_of[marks['.']])} a decimal point")
    if marks:
        return next(iter(marks))
    doubtful = [number for number in numbers.values() if _THOUSANDS_OR_DECIMAL.fullmatch(number.translate(_TO_ASCII))]
    if not doubtful:
        return "."
    number = next((each for each in doubtful if "," in each), doubtful[0])
    if mark := likely(number):
        return mark
    choices: dict[str, str] = {mark: str(standard(number, mark)) for mark in MARKS}
    raise Unreadable(cell_of[number], f"could be {' or '.join(choices.values())}", "decimal", choices)


def _dates(cells: Sequence[str], spelling: str | None, order: Order | None) -> tuple[list[float], Continuous]:
    found = {cell: readings(cell) for cell in cells}
    times = spelling == TIME_OF_DAY if spelling else TIME_OF_DAY in next(filter(None, found.values()))
    for cell, each in found.items():
        if not each or (TIME_OF_DAY in each) != times:
            century = "; write its year with four digits" * bool(re.search(r"[-/.](5[0-9]|6[0-8])\b", cell))
            raise Unreadable(cell, "is not a time of day" if times else f"is not a date{century}")
    ends = [int(cell[4:]) for cell in cells if re.fullmatch(r"[A-Za-z]{3}[-/][0-9]{2}", cell)]
    if ends and not spelling and min(ends) < 10 and max(ends) in (30, 31):
        raise Unreadable(cells[0], "could be a month or a day in no year; write its year with four digits")
    unclear = {cell: each for cell, each in found.items() if CLEAR not in each}
    spellings = list(dict.fromkeys(name for each in unclear.values() for name in each))
    if order and not times:
        spellings = [name for name in spellings if name[::2] == order]
    elif spelling and any(name[1] == spelling[1] for name in spellings):  # another separator: maybe another country
        spellings = [spelling]
    for cell, each in unclear.items():
        if not (fitting := [name for name in spellings if name in each]):
            raise Unreadable(cell, f"is not a date in the spelling {' or '.join(spellings) or order}")
        spellings = fitting
    if len(spellings) > 1 and spellings[-1][0] == "y" and not _could_start_with_years(unclear):
        spellings.pop()
    for cell, each in unclear.items():
        if len({each[name] for name in spellings}) > 1:
            choices = {name[::2]: in_words([each[name]], name)[0] for name in spellings}
            raise Unreadable(cell, f"could be {' or '.join(choices.values())}", "dates", choices)
    chosen = spellings[0] if spellings else CLEAR
    values = [each.get(CLEAR, each.get(chosen, np.nan)) for each in found.values()]
    return values, Continuous("", dates=chosen if len(spellings) == 1 else CLEAR)


def _could_start_with_years(cells: Collection[str]) -> bool:
    """Few write 2031 first in `31/01/24`. But in a column, years change less than days do."""
    fields = [re.findall("[0-9]+", cell) for cell in cells]
    return len({each[0] for each in fields}) < len({each[2] for each in fields})


def with_one_mark(columns: list[Column]) -> list[Column]:
    """In one file, a column of whole numbers has the decimal mark of the others."""
    marks = {each.written.decimal for each in columns if isinstance(each, Numbers)} - {None}
    mark = marks.pop() if len(marks) == 1 else None
    return [
        evolve(each, written=evolve(each.written, decimal=mark)) if mark and isinstance(each, Numbers) else each
        for each in columns
    ]


def as_quantities(source: Column, places: Places, like: Continuous | None = None) -> Column:
    """A caller's column of text as numbers, if they are to be `like` a tree's or the cells plainly are numbers."""
    if not isinstance(source, Coded) or not (like or hold_quantities(source)):
        return source
    mark = like.decimal if like else None
    texts = {code: value.strip() for code, value in enumerate(source.values) if isinstance(value, str)}
    cells = list(dict.fromkeys(text for text in texts.values() if text not in MISSING))
    try:
        values, written = read_cells(cells, like, lambda cell: mark or (None if "," in cell else "."))
        if not (like or written.unit) and written.decimal == "," and have_few_commas(cells):
            raise Unreadable(marks_shown(cells)[","], "could be a number or a list")
    except Unreadable as error:
        row = int(np.isin(source.codes, [code for code, text in texts.items() if text == error.cell]).argmax())
        advice = "convert the column to numbers or dates" + ("" if like else ", or declare it discrete")
        raise places.error(source.name, row, str(error) if SHARE in str(error) else f"{error}; {advice}") from None
    if not (like or written.unit or written.dates or written.decimal):
        written = evolve(written, decimal=".")  # so that the tree takes such text in new rows too
    number_of = dict(zip(cells, values, strict=True))
    if len(texts) < len(source.values):  # a caller may give numbers among the texts
        mixed = (number_of.get(texts[code]) if code in texts else value for code, value in enumerate(source.values))
        return column(source.name, np.array([*mixed, None], object)[source.codes].tolist(), places)
    numbers = np.array([*(number_of.get(text, np.nan) for text in texts.values()), np.nan])[source.codes]
    return Numbers(source.name, numbers, np.array([*source.values, ""], object)[source.codes].tolist(), written)


def text_counts(source: Coded, step: int = 1) -> Counter[str]:
    """How often each value comes, or each `step`th, as text."""
    rows = np.bincount(source.codes + 1)[1::step].tolist()
    return Counter(dict(zip(map(str.strip, map(str, source.values[::step])), rows, strict=False)))


def hold_quantities(source: Coded) -> bool:
    """Frames have types, so text stays text unless most of it has one unit, is dates, or is numbers and no codes."""
    texts = [value for value in source.values if isinstance(value, str)]
    if source.ordered or len(texts) < len(source.values) or not re.search(r"\d", "".join(texts)):
        return False
    counts = text_counts(source, len(texts) // 1000 or 1)
    kinds = Counter(measure(text) for text in counts if text not in MISSING)
    # One `?`, or a thousands mark, makes pandas read a column of numbers as text; and padding makes polars do so.
    uncoded = (seems_missing(text) or any_number(text.strip()) for text in texts if not text.isdecimal())
    few = 2 if "?" in counts and len(kinds) == 1 else FEW_LEVELS
    if kinds[""] <= few or not any(uncoded) or any(re.match("0[0-9]", text) for text in counts):
        kinds[None] += kinds.pop("", 0)
    kind, cells = max(kinds.items(), key=lambda pair: pair[1])
    return kind is not None and 2 * cells > kinds.total() and are_quantities(counts)
