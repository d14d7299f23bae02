"""The texts that mark a missing value, and those that could as well be values."""

import re
from collections.abc import Collection

MISSING = frozenset({"", "?", "NA", "NaN", "nan"})
"""The markers, unless the user names others."""

_OF_OTHER_PROGRAMS = re.compile(r"n/a|N/[Aa]|n\.a\.|N\.A\.|na|NAN|null|NULL|Null|<NA>|NaT|\\N|？|#N/?A|#[A-Z/0]+[!?]")
_DASH = re.compile(r"[-–—－]+")
_NO_NUMBER = re.compile(r"#.*|\W?(n\W?[ad]|na[nt]|none|not? .*|null|nil|missing|unk(nown)?|无|未知|缺失)\W?", re.I)
_REGIONS = frozenset({"EU", "EMEA", "APAC", "LATAM"})


def seems_missing(cell: str) -> bool:
    """Among numbers, is this what people write for a missing one?"""
    return not any(map(str.isalnum, cell)) or bool(_NO_NUMBER.fullmatch(cell))


def doubtful_markers(cells: Collection[str], named: Collection[str] | None) -> list[str]:
    """Those of a column's categories that may be markers, though the user has not `named` them.

    Naming any marker settles the words. A dash, which is a sign only beside `+`, is settled by naming only usual ones.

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
