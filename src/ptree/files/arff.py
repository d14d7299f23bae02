"""Weka's ARFF files, whose header declares each column's kind and the order of its values."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Literal, NamedTuple, get_args

import numpy as np
from attrs import evolve

from ptree.data.columns import NO_CODE, Coded, Column, Numbers, Places, coded
from ptree.data.doubts import Doubt, read_each
from ptree.data.parsing import as_continuous
from ptree.data.quantities import from_text, normalized_number
from ptree.data.settings import Order
from ptree.data.table import check_size
from ptree.data.texts import Texts, packed_columns
from ptree.data.values import shown
from ptree.errors import PtreeError
from ptree.files.sheet import Sheet

# In quotes, ? { and } are ordinary values. So unquoted ones are replaced by code points that no text holds.
# `_OMITTED` stands for a string that a sparse row leaves out.
_MISSING, _OPEN, _CLOSE, _OMITTED = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_SIGNS = {"?": _MISSING, "{": _OPEN, "}": _CLOSE}

_WORD = re.compile(r"""('(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|%.*|[^\0- ,{}'"%]++|[{}])|['"].*""")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


class _Declared(NamedTuple):
    """What the header says about an attribute."""

    kind: Literal["nominal", "numeric", "string", "date"]
    values: tuple[str, ...] = ()
    order: Order | None = None


def read_arff_sheet(text: str, places: Places) -> Sheet:
    """Read a dense or sparse file, with its instance weights."""
    name, attributes = places.source, dict[str, _Declared]()
    numbers: list[int] = []
    weights: list[float] = []
    number, line = 1, ""

    def lines() -> Iterator[list[str]]:
        nonlocal number, line
        for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):  # noqa: B007  (used in errors)
            if words := _words(line):
                yield words

    def rows(defaults: list[str]) -> Iterator[list[str]]:
        for words in remaining:
            numbers.append(number)
            weights.append(_pop_weight(words))
            check_size(len(numbers), len(defaults))
            if words[0] != _OPEN and len(words) != len(defaults):
                raise PtreeError(f"expected {len(defaults)} values, with ? for a missing one and quotes around spaces")
            yield _sparse(words, defaults) if words[0] == _OPEN else words

    try:
        remaining = lines()
        started = next(remaining, [""])[0].lower() == "@relation"
        while started and (words := next(remaining, [""]))[0].lower() == "@attribute" and len(words) > 2:
            if words[1] in attributes:
                raise PtreeError("an earlier attribute has this name")
            attributes[words[1]] = _declared(words[2:])
        if not attributes or words[0].lower() != "@data":
            raise PtreeError("expected @relation, then each @attribute with its name and type, then @data")
        remaining = chain(filter(None, [words[1:]]), remaining)
        zeros = {"numeric": "0", "date": "1970-01-01", "string": _OMITTED}
        defaults = [zeros.get(each.kind) or each.values[0] for each in attributes.values()]
        texts = packed_columns(rows(defaults), len(defaults))
    except PtreeError as error:
        raise PtreeError(f"{name}, line {number}: {error}: {shown(line.strip())}") from None
    if not numbers:
        raise PtreeError(f"{name} has no rows")
    places = evolve(places, lines=numbers)
    columns = tuple(map(partial(_column, places), attributes, attributes.values(), texts))
    strings = {j for j, each in enumerate(columns) if isinstance(each, Coded) and not each.ordered}
    return Sheet(columns, places, weights=Numbers("weights", np.array(weights)), strings=strings)


def _column(places: Places, name: str, declared: _Declared, text: Texts) -> Column:
    """An attribute's column, of the type that it declares. Dates that cannot be read stay strings."""
    if declared.kind == "numeric":
        column = from_text(name, Texts(text.packed.replace(_MISSING, "?")), {"?"}, None, ",")
        return read_each([column], as_continuous, places)[0] if isinstance(column, Coded) else column
    found = coded(name, text.unpack(), places)
    # Weka reads a string that a sparse row omits as string number 0, which is the first string in the file.
    first = next((value for value in found.values if value not in (_MISSING, _OMITTED)), None)
    found = found.replaced([{_MISSING: None, _OMITTED: first}.get(str(value), value) for value in found.values])
    if declared.kind == "date":
        with suppress(Doubt):
            settings = evolve(places.settings, dates=places.settings.dates or declared.order, decimal=None)
            return as_continuous(found, evolve(places, settings=settings))
    if declared.kind != "nominal":
        return found
    position = {value: code for code, value in enumerate(declared.values)}
    if undeclared := [str(value) for value in found.values if value not in position]:
        problem = f"{shown(undeclared[0])} is not among the attribute's declared values"
        raise places.error(name, found.row_of(undeclared[0].strip()), problem)
    codes = np.array([*(position[str(value)] for value in found.values), NO_CODE])[found.codes]
    return Coded(name, declared.values, codes, ordered=True, declared=True)


def _words(line: str) -> list[str]:
    """The words of a line, without quotes or a comment. To Weka, any run of commas and spaces separates two words."""
    if line.isascii() and not re.search(r"""['"%{}?]""", line):
        return line.replace(",", " ").split()
    words = [word for word in _WORD.findall(line) if not word.startswith("%")]
    if "" in words:
        raise PtreeError("a quote is not closed")
    return [_ESCAPE.sub(_unescaped, word[1:-1]) if word[0] in "'\"" else _SIGNS.get(word, word) for word in words]


def _unescaped(escape: re.Match[str]) -> str:
    if not escape[1].strip("0"):
        raise PtreeError("a value cannot hold NUL")
    return chr(int(escape[1], 8)) if escape[1][0] in "01234567" else _ESCAPES.get(escape[1], escape[1])


def _declared(words: list[str]) -> _Declared:
    """Parse an attribute's type. Anything after the type, such as a range or a weight, is ignored."""
    kind = words[0].lower().partition("[")[0]
    if kind == _OPEN and _CLOSE in words:
        values = tuple("?" if word == _MISSING else word for word in words[1 : words.index(_CLOSE)])
        if not values or len(set(values)) < len(values):
            raise PtreeError("an attribute must declare each value once")
        return _Declared("nominal", values)
    if kind == "date":
        order = "".join(dict.fromkeys(re.findall("[dMy]", "".join(words[1:])))).lower()
        return _Declared("date", order=next((each for each in get_args(Order) if each == order), None))
    if kind not in ("numeric", "real", "integer", "string"):
        raise PtreeError("the type must be numeric, string, date or {values}; relational attributes are not supported")
    return _Declared("string" if kind == "string" else "numeric")


def _pop_weight(words: list[str]) -> float:
    """Remove the instance weight, such as `{2.5}`, from the end of a row and return it. The default is 1."""
    if len(words) < 4 or (words[-3], words[-1]) != (_OPEN, _CLOSE):
        return 1.0
    if not (weight := normalized_number(words[-2], ".")):
        raise PtreeError("the instance weight is not a number")
    del words[-3:]
    return float(weight)


def _sparse(words: list[str], defaults: list[str]) -> list[str]:
    """All the cells of a sparse row, which is written as `{position value, ...}`."""
    given = dict(zip(words[1:-1:2], words[2:-1:2], strict=False))
    if words[-1] != _CLOSE or 2 * len(given) != len(words) - 2:
        raise PtreeError("a sparse row is {position value, ...}, with no position twice")
    cells = defaults.copy()
    for position, cell in given.items():
        if not re.fullmatch("0|[1-9][0-9]{0,8}", position) or int(position) >= len(cells):
            raise PtreeError(f"expected {len(cells)} values, at the positions from 0 to {len(cells) - 1}")
        cells[int(position)] = cell
    return cells
