"""The ways that people spell one name or value, and mark a missing one."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from unicodedata import normalize

MISSING = frozenset({"", "?", "NA", "NaN", "nan"})
"""The markers, unless the user names others."""

_USUAL = 4
"""A spelling is the usual one if it comes this many times as often as all its variants together."""

_LONG_COLUMN = 50
"""In a column of at least this many rows, a word that comes once or twice is a slip, unless many words are."""

_OF_OTHER_PROGRAMS = re.compile(r"n/a|N/[Aa]|n\.a\.|N\.A\.|na|NAN|null|NULL|Null|<NA>|NaT|\\N|？|#N/?A|#[A-Z/0]+[!?]")
_DASH = re.compile(r"[-–—－]+")
_NO_NUMBER = re.compile(r"#.*|\W?(n\W?[ad]|na[nt]|none|not? .*|null|nil|missing|unk(nown)?|无|未知|缺失)\W?", re.I)
_REGIONS = frozenset({"EU", "EMEA", "APAC", "LATAM"})

_INVISIBLE = str.maketrans("\u00a0\u202f", "  ", "\u00ad\u200b\u200e\u200f\u2060\ufeff")
_WHOLE = re.compile(r"(-?[0-9]+)[.,]0+")
_USUAL_SHORT_ANSWERS = frozenset({"y", "n", "no", "t", "f", "m", "ok"})


def tidy(cell: str) -> str:
    """A cell without its padding and invisible characters, and with its accents and line breaks in one form."""
    if cell.isascii() and "\r" not in cell:
        return cell.strip()
    return normalize("NFC", cell).translate(_INVISIBLE).strip().replace("\r\n", "\n")


def loosely(text: str) -> str:
    """A text in a form that ignores letter case, spacing, character width, and a closing `.0` or full stop.

    >>> loosely("New  YORK."), loosely("2.0"), loosely("02")
    ('new york', '2', '02')
    """
    folded = " ".join(normalize("NFKC", tidy(text)).casefold().split())
    if whole := _WHOLE.fullmatch(folded):
        return whole[1]
    return folded.removesuffix(".").removesuffix("。") or folded


def twins_among(counts: Counter[str]) -> dict[str, str]:
    """The twins among a column's values: each is spelt nearly like a commoner value, and is mapped to that value."""
    usual: dict[str, str] = {}
    commonest_first = sorted(counts, key=lambda cell: (-counts[cell], cell))
    return {cell: twin for cell in commonest_first if (twin := usual.setdefault(loosely(cell), cell)) != cell}


def rare_among(twins: Mapping[str, str], counts: Counter[str]) -> dict[str, str]:
    """The twins that are rare, beside their usual spelling or in a long column of words.

    >>> counts = Counter({"North": 12, "north": 1, "AABB": 9, "aabb": 4})
    >>> rare_among(twins_among(counts), counts)
    {'north': 'North'}
    """
    variants: Counter[str] = Counter()
    for cell, usual in twins.items():
        variants[usual] += counts[cell]
    few = 2 if counts.total() >= max(_LONG_COLUMN, _USUAL * variants.total()) else 0
    return {
        cell: usual
        for cell, usual in twins.items()
        if _USUAL * variants[usual] <= counts[usual] or (counts[cell] <= few and any(map(str.isalpha, cell)))
    }


def likely_slip(twins: Mapping[str, str], case_counts: bool = False) -> tuple[str, str] | None:
    """A pair of twins that may be one value. In codes of one or two letters, letter case must have a meaning.

    >>> [likely_slip(dict([pair])) for pair in [("A", "a"), ("mW", "MW"), ("No", "no"), ("Red", "RED")]]
    [None, None, ('No', 'no'), ('Red', 'RED')]
    """
    codes = all(len(cell) <= 2 for cell in twins) and not set(map(str.lower, twins)) <= _USUAL_SHORT_ANSWERS
    by_case = None if codes or case_counts else next(iter(twins.items()), None)
    return next(((cell, twin) for cell, twin in twins.items() if cell.casefold() != twin.casefold()), by_case)


def seems_missing(cell: str) -> bool:
    """Among numbers, is this what people write for a missing one?"""
    return not any(map(str.isalnum, cell)) or bool(_NO_NUMBER.fullmatch(cell))


def doubtful_markers(cells: Collection[str], named: Collection[str] | None) -> list[str]:
    """The categories that may mark a missing value, though the user has not `named` them as markers.

    Once the user has named any marker, words such as `null` are values. A dash is a value beside `+`, or if the user
    has named only the usual markers.

    >>> doubtful_markers(["red", "-", "n/a"], None), doubtful_markers(["+", "-"], None)
    (['n/a', '-'], [])
    """
    words = list(filter(_OF_OTHER_PROGRAMS.fullmatch, cells)) if named is None else []
    signs = len(cells) == 1 or any("+" in cell and not any(map(str.isalnum, cell)) for cell in cells)
    settled = signs or (named is not None and MISSING.issuperset(named))
    return words if settled else [*words, *filter(_DASH.fullmatch, cells)]


def could_be_a_code(cells: Collection[str], marks_elsewhere: bool) -> bool:
    """Could `NA` be a value beside these, such as North America or Namibia? Less so if other columns have it too."""
    alike = sum(bool(re.fullmatch("[A-Z]{2}", cell)) for cell in cells)
    return not _REGIONS.isdisjoint(cells) or (2 * alike > len(cells) and not marks_elsewhere)
