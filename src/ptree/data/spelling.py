"""The ways that people spell one name or value."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from unicodedata import normalize

from toolz import groupby

_INVISIBLE = str.maketrans("\u00a0\u202f", "  ", "\u00ad\u200b\u200e\u200f\u2060\ufeff")
_WHOLE = re.compile(r"(-?[0-9]+)[.,]0+")
_USUAL_SHORT_ANSWERS = frozenset({"y", "n", "no", "t", "f", "m", "ok"})


def tidy(cell: str) -> str:
    """A cell less what nobody sees: the space around it, and how its accents, spaces and line breaks are stored."""
    if cell.isascii() and "\r" not in cell:
        return cell.strip()
    return normalize("NFC", cell).translate(_INVISIBLE).strip().replace("\r\n", "\n")


def loosely(text: str) -> str:
    """What is left of a text when letter case, spacing, character width and a closing `.0` or full stop do not count.

    >>> loosely("New  YORK."), loosely("2.0"), loosely("02")
    ('new york', '2', '02')
    """
    folded = " ".join(normalize("NFKC", tidy(text)).casefold().split())
    if whole := _WHOLE.fullmatch(folded):
        return whole[1]
    return folded.removesuffix(".") or folded


def twins_among(counts: Counter[str]) -> dict[str, str]:
    """The cells that are spelt nearly like a commoner one, each with that one."""
    usual: dict[str, str] = {}
    commonest_first = sorted(counts, key=lambda cell: (-counts[cell], cell))
    return {cell: twin for cell in commonest_first if (twin := usual.setdefault(loosely(cell), cell)) != cell}


def likely_slip(twins: Mapping[str, str], case_counts: bool = False) -> tuple[str, str] | None:
    """A pair of twins that may be one value. In codes of one or two letters, letter case must have a meaning.

    >>> [likely_slip(dict([pair])) for pair in [("A", "a"), ("mW", "MW"), ("No", "no"), ("Red", "RED")]]
    [None, None, ('No', 'no'), ('Red', 'RED')]
    """
    codes = all(len(cell) <= 2 for cell in twins) and not set(map(str.lower, twins)) <= _USUAL_SHORT_ANSWERS
    by_case = None if codes or case_counts else next(iter(twins.items()), None)
    return next(((cell, twin) for cell, twin in twins.items() if cell.casefold() != twin.casefold()), by_case)


def respeller(known: Collection[str], spelling: str | None) -> dict[str, str]:
    """The known texts by their loose form, less those that share one. If some do, spelling is exact by default."""
    groups = groupby(loosely, known)
    if spelling == "exact" or (spelling is None and len(groups) < len(known)):
        return {}
    return {form: texts[0] for form, texts in groups.items() if len(texts) == 1}
