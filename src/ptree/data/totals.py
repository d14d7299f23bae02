"""Rows of totals and means. In a small table a row often equals a sum by chance, so it needs a second sign."""

import re
from collections.abc import Callable, Container, Iterable, Sequence

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.data.columns import Coded, Column, Numbers, Places
from ptree.data.spelling import MISSING
from ptree.errors import PtreeError

TOTAL = re.compile(
    r"\b((sub|grand ?)?total[se]?|sum(me)?|gesamt(summe)?|zwischensumme|median|std(ev)?|count)\b"
    r"|[合总總小共][计計]|总和|汇总",
    re.I,
)
MEAN = re.compile(r"\b(average|avg|mean|all|overall|mittelwert|durchschnitt|moyenne)\b|平均|均值", re.I)
MANY_TOTALS = 1000
_LAST_VALUES = 200
"""Of a frame's column, in the order that they first come: totals come late."""


def check_frame(columns: Sequence[Column], last_names: Sequence[object], size: int, declared: Container[str]) -> None:
    """Refuse the totals or second header that a frame took from its file, or that `frame.loc["Total"]` added."""
    words = [each for each in columns if isinstance(each, Coded) and each.values and isinstance(each.values[0], str)]
    if last_names and isinstance(last_names[-1], str):  # from pandas' index
        words.append(Coded("", ("case", *last_names), np.maximum(np.arange(size) - size + len(last_names) + 1, 0)))

    def matching(holds: Callable[[str], object], each: Coded, gaps: bool = False) -> Mask:
        found = np.zeros(len(each.values) + 1, np.bool_)
        if each.name not in declared:
            last = [isinstance(value, str) and bool(holds(value)) for value in each.values[-_LAST_VALUES:]]
            found[-len(last) - 1 :] = [*last, gaps]
        return found[each.codes] if found.any() else np.zeros(size, np.bool_)

    if not words:
        return
    numbers = [each.cells for each in columns if isinstance(each, Numbers) and not each.written.dates]
    if numbers:
        named, means = (np.any([matching(sign.search, each) for each in words], axis=0) for sign in (TOTAL, MEAN))
        nameless = np.all([matching(is_no_name, each, gaps=True) for each in words], axis=0)
        nameless[:-1] &= nameless.sum() < MANY_TOTALS
        if size > 5 and not any(each.name in declared for each in words):
            nameless[-1] |= sum(ends_large([*each[:5], each[-1]]) for each in numbers) > 1
        what, row = "a row of totals or means", first_total(numbers, named, nameless, means)
    else:
        again = np.sum([matching(each.name.__eq__, each) for each in words], axis=0) == max(2, len(columns))
        what, row = "a second header", int(again.argmax()) if again.any() else None
    if row is not None:
        name = max(words, key=lambda each: matching(TOTAL.search, each)[row]).name
        fix = f"list {name!r} in discrete" if name else "reset the index with drop=True"
        raise PtreeError(f"{Places().where(row)} seems to be {what}; drop it, or {fix} if it is a case")


def is_no_name(cell: str) -> bool:
    """Could a row of totals or means have this where a case has its name?"""
    return cell in MISSING or bool(MEAN.search(cell))


def ends_large(numbers: Iterable[float]) -> bool:
    """Could the last of these be a sum of the others and more?"""
    *firsts, last = np.abs(np.nan_to_num(list(numbers))).tolist()
    return bool(last >= sum(firsts) > 0)


def first_total(columns: Iterable[Floats], named: Mask, nameless: Mask, means: Mask) -> int | None:
    """A row with such a sign whose numbers are the sums or means of other rows'."""
    rows, size = np.flatnonzero(named | nameless), len(named)
    filled, equal, telling = np.zeros((3, len(rows)), np.intp)
    for numbers in columns if rows.size else ():
        if np.fmin.reduce(numbers) == np.fmax.reduce(numbers):  # every row has the mean
            continue
        fits = _are_sums_or_means(numbers, rows, np.where(named[rows] | (rows == size - 1), 2, 3), means[rows])
        filled += ~np.isnan(numbers[rows])
        equal += fits
        telling += fits & ~np.isin(numbers[rows], np.delete(numbers, rows)) if fits.any() else 0
    totals = np.where(named[rows], (equal > 0) & (2 * equal >= filled), (telling > 0) & (2 * equal > filled))
    for sign in named[rows], nameless[rows]:  # a sign that many rows have is none, unless most of them are totals
        if (found := rows[totals & sign]).size and (2 * len(found) > sign.sum() or found[-1] == size - 1):
            return int(found[0])
    return None


def _are_sums_or_means(numbers: Floats, rows: Indices, least: Indices, called_means: Mask) -> Mask:
    """Of the cases just above each of these rows, of those just below, of all the cases, or of all the other rows."""
    own, parts = numbers[rows], np.stack([np.nan_to_num(numbers), ~np.isnan(numbers)])
    with np.errstate(all="ignore"):
        everything = parts.sum(axis=1, keepdims=True) - parts[:, rows]
        parts[:, rows] = 0
        groups = np.add.reduceat(parts, [0, *rows], axis=1)
        blocks = np.broadcast_arrays(groups[:, :-1], groups[:, 1:], parts.sum(axis=1, keepdims=True), everything)
        sums, counts = np.stack(blocks, axis=1)
        rounded = np.any([own == np.round(sums / counts, places) for places in range(1, 7)], axis=0)
        rounded |= called_means & (abs(own - sums / counts) <= 0.5) & (own % 1 == 0)
        is_sum, is_mean = np.isclose(own, [sums, sums / counts], rtol=1e-6, atol=0)
        fits = (is_sum & (counts >= least)) | ((is_mean | rounded) & (counts >= 3))
        return np.asarray(fits.any(axis=0) & (own != 0))
