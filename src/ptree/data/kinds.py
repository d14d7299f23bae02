"""Decides whether a column is continuous or discrete, whatever its source.

A column that has a type keeps that type. How much text is parsed depends on the source:

- In a sheet, any text can be numbers, amounts or dates.
- In a frame, text can be amounts or dates. Bare digits are usually codes; `_are_numbers` has the exceptions.
- In Python rows and arrays, text is parsed only if it is mostly numbers that differ from row to row.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Container, Mapping, Sequence

import numpy as np

from ptree.data.columns import Coded, Column, Numbers, Places, as_coded
from ptree.data.dates import same_dates
from ptree.data.doubts import Doubt, Fix, ambiguous
from ptree.data.parsing import as_continuous, missing_markers
from ptree.data.quantities import FEW_LEVELS, MARKS, any_number, are_quantities, is_word, normalized_number, unit_of
from ptree.data.spelling import (
    MISSING,
    doubtful_markers,
    likely_typo,
    loosely,
    na_could_be_a_code,
    rare_variants,
    seems_missing,
    tidy,
    variants_among,
)
from ptree.data.values import as_value, is_number, matcher, plain, shown

_IS_MISSING, _IS_A_VALUE = "that marks a missing value", "that is a value"


def typed(column: Column, places: Places, discrete: bool = False) -> Column:
    """A feature's column as `Numbers` if it is continuous, and as `Coded` if it is discrete. May raise a `Doubt`.

    `discrete` says that the user declared the column discrete.

    >>> typed(Coded("x", ("5%", "?"), np.array([0, 1])), Places(kind="sheet")).cells
    array([ 5., nan])
    """
    if discrete or not is_continuous(column, places):
        return categories(column, places, discrete)
    try:
        return as_continuous(column, places)
    except Doubt as doubt:
        doubt.fixes = _likeliest_first(doubt, as_coded(column, places), places)
        raise


def is_continuous(column: Column, places: Places) -> bool:
    """Should a training column be read as numbers or dates? If so, some of its cells may still fail to parse."""
    if isinstance(column, Numbers):
        return True
    if column.ordered or places.kind == "arff":
        return False
    if places.kind == "sheet":
        return are_quantities(column.counts(missing_markers(places), sample=True))
    if not set(map(type, column.values)) <= {str, np.str_}:
        return any(map(is_number, column.values))
    counts = column.counts(missing_markers(places), sample=True)
    known = [text for text in counts if text not in MISSING]
    kinds = Counter(unit_of(text) for text in known if re.search(r"\d", text))
    kind, values = max(kinds.items(), key=lambda pair: pair[1], default=(None, 0))
    if kind is None or 2 * values <= len(known):
        return False
    is_allowed = _are_numbers(column, counts, values, places) if kind == "" else places.kind == "frame"
    return is_allowed and are_quantities(counts)


def _are_numbers(column: Coded, counts: Counter[str], numbers: int, places: Places) -> bool:
    """In a source that has types, digits that are held as text are usually codes. Is this column an exception?

    `numbers` is how many of the different texts in `counts` are bare numbers.
    """
    if any(re.match("0[0-9]", text) for text in counts):
        return False
    known = [rows for text, rows in counts.items() if text not in MISSING]
    if numbers > FEW_LEVELS and 2 * len(known) >= sum(known):
        return True  # as categories, these numbers would only identify rows
    # One `?` or a thousands mark makes pandas read a column of numbers as text, and padding makes polars do so.
    odd_texts = (text for text in map(str, column.values) if not text.isdecimal())
    few = 2 if "?" in counts and numbers == len(known) else FEW_LEVELS
    return (
        places.kind == "frame" and numbers > few and any(seems_missing(t) or any_number(t.strip()) for t in odd_texts)
    )


def _likeliest_first(doubt: Doubt, column: Coded, places: Places) -> tuple[Fix, ...]:
    """The fixes for a column that seems continuous but cannot be read so."""
    ignore = Fix("ignore", "the tree does not need it", [column.name])
    discrete = Fix("discrete", "the cells are categories", [column.name])
    if doubt.fixes:
        return (*doubt.fixes, discrete)
    cells = column.counts(missing_markers(places) | {"NA"})
    words = list(filter(is_word, cells))
    missing = [Fix("missing", _IS_MISSING, words)] if doubt.cell in words and len(words) <= 5 else []
    if missing and all(map(seems_missing, words)):
        return (*missing, discrete)
    return (discrete, ignore, *missing) if len(cells) <= 20 else (*missing, ignore, discrete)


def categories(column: Column, places: Places, declared: bool = False) -> Coded:
    """A discrete column of a training table. If the user `declared` it discrete, its words are taken as written."""
    coded, markers = as_coded(column, places), missing_markers(places)
    if places.kind == "sheet":
        # A workbook may have both the number 1 and the text 1.
        if any(isinstance(value, str) for value in coded.values) and any(map(is_number, coded.values)):
            coded = coded.replaced([str(as_value(value)) for value in coded.values])
        _refuse_doubtful_markers(coded, places, [] if declared else coded.counts(markers))
    respelt = _respellings(coded, places, declared)
    if not respelt and not markers:
        return coded
    return coded.replaced([respelt.get(value, value) for value in _without_markers(markers, coded.values)])


def _without_markers(markers: Container[str], values: Sequence[object]) -> list[object]:
    """The values, with `None` in place of each marker. The marker `"-999"` also matches the number -999."""
    texts = (each.strip() if isinstance(each, str) else str(as_value(each)) for each in values)
    return [None if text in markers else each for text, each in zip(texts, values, strict=True)]


def _respellings(column: Coded, places: Places, declared: bool) -> Mapping[object, str]:
    """Map each variant of a value to its usual spelling. By default, only a sheet's rare variants are mapped."""
    spelling = places.settings.spelling
    if spelling == "exact" or (spelling is None and places.kind != "sheet"):
        return {}
    counts = column.counts(missing_markers(places))
    variants = variants_among(counts)
    if spelling == "loose":
        return dict(variants.items())
    if not likely_typo(variants, case_counts=declared):
        return {}
    rare = rare_variants(variants, counts) if places.settings.merge_rare_spellings and not declared else {}
    if typo := likely_typo({cell: variants[cell] for cell in variants if cell not in rare}, case_counts=declared):
        fixes = Fix("spelling", "loose if they are one value"), Fix("spelling", "exact if they are two")
        raise Doubt(typo[0], f"is spelt nearly like {shown(typo[1])} in {places.where(column.row_of(typo[1]))}", *fixes)
    return dict(rare.items())


def known_categories(column: Column, places: Places, known: Sequence[object], labels: bool = False) -> Coded:
    """A discrete column in the spelling of the `known` values or classes. A cell that matches none is kept."""
    coded, match = as_coded(column, places), _matcher_for(known, places, labels)
    markers = set(map(tidy, places.settings.missing or ()))
    if places.kind == "sheet":  # what was a value in training is a value here too
        markers |= MISSING.difference(map(plain, known))
    if coded.declared:  # the tree's values replace those that an ARFF header declares
        markers |= {str(value).strip() for value in coded.values}.difference(coded.counts())
    values = _without_markers(markers, coded.values) if markers else coded.values
    codes = {value: match(value) for value in values if value is not None}
    if unmatched := [value for value, code in codes.items() if code is None and isinstance(value, str)]:
        codes.update(_matched_by_meaning(unmatched, known, match, places).items())
        unseen = [cell for cell in unmatched if codes[cell] is None]
        if labels and places.kind == "sheet":
            _refuse_doubtful_markers(coded, places, unseen)
        if places.kind in ("sheet", "arff") and places.settings.spelling is None:
            _refuse_variants(unseen, known)
    return coded.replaced([value if (code := codes.get(value)) is None else known[code] for value in values])


def _matcher_for(known: Sequence[object], places: Places, labels: bool) -> Callable[[object], int | None]:
    """A `matcher` that ignores padding. If the spelling is loose, it also ignores letter case and spacing.

    The source must not change a row's answer, so only the settings make a feature's spelling loose. Labels do not
    affect the answer, and a text file or a workbook has loose labels by default.
    """
    spelling = places.settings.spelling
    is_loose = spelling == "loose" or (spelling is None and labels and places.kind in ("sheet", "arff"))
    return matcher(known, loosely if is_loose else lambda text: tidy(text) or text, is_loose or places.kind == "sheet")


def _refuse_variants(unseen: Sequence[str], known: Sequence[object]) -> None:
    """In a file, `MALE` is probably a typed `Male`. But to a tree for which letter case counts, it is a new value."""
    match = matcher(known, loosely)
    for cell in unseen:
        if (code := match(cell)) is not None:
            raise ambiguous(
                cell, "spelling", {"loose": f"the tree's {shown(str(known[code]))}", "exact": "a new value"}
            )


def _matched_by_meaning(
    cells: Sequence[str], known: Sequence[object], match: Callable[[object], int | None], places: Places
) -> dict[str, int | None]:
    """Match `1,5` to the number 1.5, and a date to the same date in another spelling."""
    texts = [value for value in known if isinstance(value, str)]
    found = {cell: match(text) for cell, text in same_dates(cells, texts, places.settings.dates).items()}
    for cell in cells if places.kind == "sheet" else ():
        numbers = {normalized_number(cell, places.settings.decimal or mark) for mark in MARKS} - {None}
        if len(numbers) == 1:
            found[cell] = match(numbers.pop())
    return found


def _refuse_doubtful_markers(column: Coded, places: Places, cells: Collection[str]) -> None:
    """Raise a `Doubt` if a cell such as `n/a` could be either a category or a marker of a missing value."""
    named, is_marker_elsewhere = places.settings.missing, places.markers.get("NA", 0) > 1
    if doubtful := doubtful_markers(cells, named):
        fixes = Fix("missing", _IS_MISSING, doubtful), Fix("discrete", _IS_A_VALUE, [column.name])
    elif named is None and "NA" in column.values and na_could_be_a_code(column.counts(MISSING), is_marker_elsewhere):
        doubtful, fixes = ["NA"], (Fix("missing", _IS_A_VALUE, without=["NA"]), Fix("missing", _IS_MISSING, ["NA"]))
    else:
        return
    raise Doubt(doubtful[0], "could be a value or mark a missing one", *fixes)
