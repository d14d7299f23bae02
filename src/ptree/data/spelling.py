"""Recognises variant spellings of one name or value, and the markers of a missing value."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from unicodedata import normalize

MISSING = frozenset({"", "?", "NA", "NaN", "nan"})
"""The default markers of a missing value."""

_USUAL_RATIO = 4
"""A spelling is the usual one if it comes this many times as often as all its variants together."""

_LONG_COLUMN = 50
"""In a column of at least this many rows, a variant that comes once or twice is a typo, unless many rows are
variants."""

_OTHER_PROGRAMS_MARKERS = re.compile(
    r"n/a|N/[Aa]|n\.a\.|N\.A\.|na|NAN|null|NULL|Null|<NA>|NaT|\\N|？|#N/?A|#[A-Z/0]+[!?]"
)
_DASH = re.compile(r"[-–—－]+")
_MISSING_NUMBER = re.compile(r"#.*|\W?(n\W?[ad]|na[nt]|none|not? .*|null|nil|missing|unk(nown)?|无|未知|缺失)\W?", re.I)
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


def variants_among(counts: Counter[str]) -> dict[str, str]:
    """Map each value that is spelt nearly like a commoner value to that commoner value."""
    usual: dict[str, str] = {}
    commonest_first = sorted(counts, key=lambda cell: (-counts[cell], cell))
    return {
        cell: usual_cell for cell in commonest_first if (usual_cell := usual.setdefault(loosely(cell), cell)) != cell
    }


def rare_variants(variants: Mapping[str, str], counts: Counter[str]) -> dict[str, str]:
    """The variants that are rare, either compared with their usual spelling or within a long column of words.

    >>> counts = Counter({"North": 12, "north": 1, "AABB": 9, "aabb": 4})
    >>> rare_variants(variants_among(counts), counts)
    {'north': 'North'}
    """
    variant_rows: Counter[str] = Counter()
    for cell, usual in variants.items():
        variant_rows[usual] += counts[cell]
    few = 2 if counts.total() >= max(_LONG_COLUMN, _USUAL_RATIO * variant_rows.total()) else 0
    return {
        cell: usual
        for cell, usual in variants.items()
        if _USUAL_RATIO * variant_rows[usual] <= counts[usual] or (counts[cell] <= few and any(map(str.isalpha, cell)))
    }


def likely_typo(variants: Mapping[str, str], case_counts: bool = False) -> tuple[str, str] | None:
    """A variant and its usual spelling that may well be one value, or `None` if there is no such pair.

    A difference only in letter case is taken as deliberate with `case_counts`, and among codes of one or two letters.

    >>> [likely_typo(dict([pair])) for pair in [("A", "a"), ("mW", "MW"), ("No", "no"), ("Red", "RED")]]
    [None, None, ('No', 'no'), ('Red', 'RED')]
    """
    codes = all(len(cell) <= 2 for cell in variants) and not set(map(str.lower, variants)) <= _USUAL_SHORT_ANSWERS
    by_case = None if codes or case_counts else next(iter(variants.items()), None)
    return next(
        ((cell, usual_cell) for cell, usual_cell in variants.items() if cell.casefold() != usual_cell.casefold()),
        by_case,
    )


def seems_missing(cell: str) -> bool:
    """Is this what people write for a missing value in a column of numbers?"""
    return not any(map(str.isalnum, cell)) or bool(_MISSING_NUMBER.fullmatch(cell))


def doubtful_markers(cells: Collection[str], named: Collection[str] | None) -> list[str]:
    """The categories that may mark a missing value, though the user has not `named` them as markers.

    Once the user has named any marker, words such as `null` are values. A dash is a value beside `+`, or if the user
    has named only the usual markers.

    >>> doubtful_markers(["red", "-", "n/a"], None), doubtful_markers(["+", "-"], None)
    (['n/a', '-'], [])
    """
    words = list(filter(_OTHER_PROGRAMS_MARKERS.fullmatch, cells)) if named is None else []
    signs = len(cells) == 1 or any("+" in cell and not any(map(str.isalnum, cell)) for cell in cells)
    settled = signs or (named is not None and MISSING.issuperset(named))
    return words if settled else [*words, *filter(_DASH.fullmatch, cells)]


def na_could_be_a_code(cells: Collection[str], marks_elsewhere: bool) -> bool:
    """Could `NA` be a code like these cells, as for North America or Namibia?

    `marks_elsewhere` says that other columns have `NA` too, which makes it likelier to be a marker.
    """
    alike = sum(bool(re.fullmatch("[A-Z]{2}", cell)) for cell in cells)
    return not _REGIONS.isdisjoint(cells) or (2 * alike > len(cells) and not marks_elsewhere)
