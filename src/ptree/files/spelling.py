"""The ways that people spell one name or value."""

import re
from collections.abc import Collection, Iterable
from unicodedata import normalize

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


def are_codes(twins: Collection[tuple[str, str]]) -> bool:
    """Are these pairs, which are spelt nearly alike, codes so short that their letter case must have a meaning?

    >>> [are_codes([pair]) for pair in [("A", "a"), ("mW", "MW"), ("No", "no"), ("Red", "RED")]]
    [True, True, False, False]
    """
    short = all(len(one) <= 2 and differ_in_case(one, other) for one, other in twins)
    return short and not {one.lower() for one, _ in twins} <= _USUAL_SHORT_ANSWERS


def differ_in_case(one: str, other: str) -> bool:
    """And in nothing else."""
    return one.casefold() == other.casefold()


def respeller(known: Iterable[str]) -> dict[str, str]:
    """The known texts by their loose form, less those that share one."""
    spellings: dict[str, list[str]] = {}
    for text in known:
        spellings.setdefault(loosely(text), []).append(text)
    return {form: texts[0] for form, texts in spellings.items() if len(texts) == 1}


def shown(cell: str) -> str:
    """A cell as a message quotes it."""
    return repr(cell if len(cell) <= 60 else cell[:57] + "...")
