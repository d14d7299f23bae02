"""Reads a column as numbers: parses its text, turns markers into missing values, and checks its unit."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import partial
from itertools import compress

import numpy as np
from attrs import evolve

from ptree.data.columns import BARE, EXACT_INTEGERS, Coded, Column, Numbers, Places, as_coded, as_numbers
from ptree.data.dates import read_dates
from ptree.data.doubts import Doubt, Fix
from ptree.data.quantities import DATE, any_number, evident_mark, normalized_number, read_amounts, unit_of
from ptree.data.spelling import MISSING, tidy
from ptree.data.texts import pack
from ptree.tree.notation import DAY, TIME_OF_DAY, Mark
from ptree.tree.schema import Continuous


def missing_markers(places: Places) -> frozenset[str]:
    """The texts that mark a missing value. Only a sheet has default markers."""
    named = places.settings.missing
    if places.kind != "sheet":
        return frozenset(named or ())
    return MISSING if named is None else frozenset(["", *map(tidy, named)])


def numeric_missing_markers(places: Places, with_tree: bool) -> frozenset[str]:
    """The texts that mark a missing value in a column of numbers, where `NA` cannot be a value."""
    return missing_markers(places) | (MISSING if with_tree or places.kind != "sheet" else {"NA"})


def missing_numbers(markers: Iterable[str] | None, mark: Mark | None) -> list[float]:
    """The numbers, such as -999, among the markers."""
    return [float(text) for marker in markers or () if (text := normalized_number(marker, mark or "."))]


def as_continuous(column: Column, places: Places, like: Continuous | None = None) -> Numbers:
    """A column as numbers or dates. `like` is a tree's feature, whose unit and spelling the column must fit."""
    if isinstance(column, Numbers) and column.text and not column.written.decimal and "." in column.text.packed:
        # `from_text` took the points for decimal marks. Unless a cell proves that, they may be thousands marks.
        sample = column.text.first(1000)
        if _decimal_mark(places, like, sample, {"."}, None, "{}") != "." and not evident_mark(sample):
            column = as_coded(column, places)
    numbers = column if isinstance(column, Numbers) else _parsed(column, places, like)
    if marked := missing_numbers(places.settings.missing, places.settings.decimal or (like.decimal if like else None)):
        numbers = evolve(numbers, cells=np.where(np.isin(numbers.cells, marked), np.nan, numbers.cells))
    if numbers.text:
        _check_size(numbers)
    if like and not (numbers.written.unit or numbers.written.dates):
        _check_bare(numbers, like, places)
    return numbers


def _parsed(column: Coded, places: Places, like: Continuous | None) -> Numbers:
    """A column of text, perhaps mixed with numbers, as numbers."""
    texts = [value.strip() if isinstance(value, str) else None for value in column.values]
    markers = numeric_missing_markers(places, like is not None)
    is_mixed = None in texts
    if is_mixed and not like and places.kind != "sheet":
        return Numbers(column.name, as_numbers(column, places, "; if the column holds categories, declare it discrete"))
    present = compress(texts, np.bincount(column.codes + 1)[1:].tolist())
    cells = [text for text in dict.fromkeys(present) if text is not None and text not in markers]
    # A tree's bare numbers may be given as booleans, which a text file can only spell out.
    booleans = {"false": "0", "true": "1"} if like and not (like.unit or like.dates) else {}
    values, written = _read_cells([booleans.get(cell.lower(), cell) for cell in cells], places, like)
    number_of = dict(zip(cells, values, strict=True))
    numbers = np.array([*(number_of.get(text or "", np.nan) for text in texts), np.nan])[column.codes]
    if not is_mixed:
        text = pack(np.array([*texts, ""], object)[column.codes].tolist())
        return Numbers(column.name, numbers, text, written)
    # Cells that came as numbers are not parsed. They have no unit.
    others = column.replaced([None if isinstance(value, str) else value for value in column.values])
    bare = Numbers(column.name, as_numbers(others, places))
    if like:
        _check_bare(bare, like, places)
    elif written != BARE:
        raise Doubt(cells[0], "is not a bare number, as other cells are")
    return Numbers(column.name, np.where(np.isnan(numbers), bare.cells, numbers), written=written)


def _read_cells(cells: Sequence[str], places: Places, like: Continuous | None) -> tuple[list[float], Continuous]:
    """The number or date in each distinct cell, and a feature that records how the cells are written."""
    settings = places.settings
    kinds = [kind for kind in map(unit_of, cells[:100]) if kind is not None]
    if like.dates if like else 2 * kinds.count(DATE) > len(kinds):
        return read_dates(cells, like.dates if like else None, settings.dates)
    values, written = read_amounts(cells, like, partial(_decimal_mark, places, like, cells))
    if written.decimal == "," and not (settings.decimal or written.unit or (like and like.decimal)):
        # In a comma-separated file, or among mostly whole numbers, 4,6 may be a list of two numbers.
        few_commas = 3 * sum("," in cell for cell in cells) < len(cells)
        if places.separator == "," or (places.separator is None and few_commas):
            cell = next((each for each in cells if evident_mark([each])), cells[0])
            raise Doubt(cell, "could be a number or a list", Fix("decimal", ", if it has a decimal comma"))
    return values, evolve(written, decimal=settings.decimal or written.decimal)


def _decimal_mark(
    places: Places,
    like: Continuous | None,
    cells: Sequence[str],
    ambiguous_marks: set[str],
    evident: Mark | None,
    unit: str,
) -> Mark | None:
    """A column's decimal mark, or `None` if the evidence is lacking or in conflict.

    `ambiguous_marks` holds the marks in numbers such as `1.234`, which could be decimal marks or thousands marks.
    `evident` is the decimal mark that the column's other numbers prove, as `1.5` does.
    """
    if places.settings.decimal or not ambiguous_marks:
        return places.settings.decimal or evident or "."
    tree_mark, separator = like.decimal if like else None, places.separator
    if "," in ambiguous_marks and re.search(r"[$£¥]\{\}(/|$)", unit) and not (tree_mark or evident):
        return "."  # money seldom has three decimals, so $1,200 is not 1.2
    if like and places.source is None:  # outside a file, one row must not change the meaning of another
        return _agreed(tree_mark or ("." if "." in ambiguous_marks else None), evident)
    if evident:
        return evident
    if len(places.marks) == 1 and (separator not in (",", None) or places.marks == {"."}):
        return _agreed(next(iter(places.marks)), tree_mark)
    if "," in ambiguous_marks or separator == ";":
        return None if places.marks and tree_mark not in places.marks else tree_mark
    # A point is a decimal mark, except that 1.050 beside 950 may be 1050. The tree's mark then decides, unless the
    # file is comma-separated, which suggests a decimal point.
    has_hundreds = any(re.fullmatch(r"[^-0-9]*[1-9][0-9]{2}[^0-9]*", cell) for cell in cells[:1000])
    if has_hundreds and separator and not places.marks and (not like or (tree_mark and separator != ",")):
        return tree_mark
    return _agreed(".", tree_mark)


def _agreed(first: Mark | None, second: Mark | None) -> Mark | None:
    """The mark that either source gives, or `None` if the two sources disagree."""
    return None if first and second and first != second else first or second


def _check_size(column: Numbers) -> None:
    """Refuse a number whose digits float64 cannot hold."""
    rows = np.flatnonzero(np.abs(column.cells) >= EXACT_INTEGERS).tolist()
    for cell, number in zip(column.texts(rows), column.cells[rows].tolist(), strict=True):
        digits = any_number(cell) or ""
        if np.isinf(number) or (digits.lstrip("+-").isdecimal() and Decimal(digits) != Decimal(number)):
            raise Doubt(cell, "is too large for float64 to hold exactly")


def _check_bare(column: Numbers, like: Continuous, places: Places) -> None:
    """A bare number is taken to be in the tree's unit. Refuse the numbers for which that is implausible."""
    cells = column.cells
    refused, problem = np.zeros(0, np.bool_), ""
    if like.unit == "{}%" and places.has_percentages:
        refused, problem = ~np.isnan(cells), "could be shown as a percentage, 100 times as large; save the sheet as CSV"
    elif like.dates and places.kind == "sheet":
        refused, problem = ~np.isnan(cells), "is not a date or a time; write it as one"
    elif like.dates not in (None, TIME_OF_DAY):
        # Read as seconds, a time in milliseconds falls after the year 9999. A number such as 2024 or 20240131 falls
        # near 1970, and not at midnight.
        refused = (abs(cells) > 2.6e11) | ((abs(cells) < 1e8) & (np.nan_to_num(cells) % DAY != 0))
        problem = "is not a date; convert the column to dates"
    if refused.any():
        row = int(refused.argmax())
        raise places.error(like.name, row, f"{column.texts([row])[0]} {problem}")


def refuse_shares(column: Numbers, like: Continuous, places: Places) -> None:
    """Refuse bare numbers for a percentage if they are mostly up to 1, because programs often hold 50% as 0.5."""
    if like.unit == "{}%" and not column.written.unit:
        shares = (column.cells != 0) & (abs(column.cells) <= 1)
        if shares.sum() > (abs(column.cells) > 1).sum():
            row = int(shares.argmax())
            problem = f"{column.texts([row])[0]} could be a share or a percentage; write the column as text with %"
            raise places.error(like.name, row, problem)
