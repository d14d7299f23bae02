"""Weka's ARFF files, whose header declares each column's kind and the order of its values."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import get_args

import numpy as np

from ptree.data.columns import Places
from ptree.data.dates import Order
from ptree.data.quantities import standard
from ptree.data.table import check_size
from ptree.data.texts import Texts, packed
from ptree.data.values import shown
from ptree.errors import PtreeError
from ptree.files.sheet import Declared, Sheet

# A bare ? and the braces, in code points that no text holds: in quotes, those characters are ordinary values.
MISSING, _OPEN, _CLOSE, _OMITTED = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_SIGNS = {"?": MISSING, "{": _OPEN, "}": _CLOSE}

_WORD = re.compile(r"""('(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|%.*|[^\0- ,{}'"%]++|[{}])|['"].*""")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


def read_arff_sheet(text: str, name: str) -> Sheet:
    """Read a dense or sparse file, with its instance weights."""
    attributes: dict[str, Declared] = {}
    numbers: list[int] = []
    weights: list[float] = []
    number, line = 1, ""

    def lines() -> Iterator[list[str]]:
        nonlocal number, line
        for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):  # noqa: B007  (an error names them)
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
        columns = tuple(map(_filled_in, packed(rows(defaults), len(defaults))))
    except PtreeError as error:
        raise PtreeError(f"{name}, line {number}: {error}: {shown(line.strip())}") from None
    if not numbers:
        raise PtreeError(f"{name} has no rows")
    places = Places(name, numbers)
    for (attribute, declared), texts in zip(attributes.items(), columns, strict=True):
        if declared.kind == "nominal" and (strays := set(cells := texts.unpack()) - {MISSING, *declared.values}):
            row = next(row for row, cell in enumerate(cells) if cell in strays)
            raise places.error(attribute, row, f"{shown(cells[row])} is not among the values that it declares")
    kinds = dict(enumerate(attributes.values()))
    return Sheet(tuple(attributes), columns, places, declared=kinds, marker=MISSING, weights=np.array(weights))


def _filled_in(texts: Texts) -> Texts:
    """A string that a sparse row omits is number 0, which to Weka is the first in the file."""
    cells = texts.unpack() if _OMITTED in texts.packed else []
    first = next((cell for cell in cells if cell not in (MISSING, _OMITTED)), MISSING)
    return Texts(texts.packed.replace(_OMITTED, first), texts.size)


def _words(line: str) -> list[str]:
    """To Weka, any run of commas and spaces parts two words."""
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


def _declared(words: list[str]) -> Declared:
    """An attribute's type. What follows it, such as a range or a weight, means nothing to a tree."""
    kind = words[0].lower().partition("[")[0]
    if kind == _OPEN and _CLOSE in words:
        values = tuple("?" if word == MISSING else word for word in words[1 : words.index(_CLOSE)])
        if not values or len(set(values)) < len(values):
            raise PtreeError("an attribute must declare each value once")
        return Declared("nominal", values)
    if kind == "date":
        order = "".join(dict.fromkeys(re.findall("[dMy]", "".join(words[1:])))).lower()
        return Declared("date", order=next((each for each in get_args(Order) if each == order), None))
    if kind not in ("numeric", "real", "integer", "string"):
        raise PtreeError("the type must be numeric, string, date or {values}; not relational")
    return Declared("string" if kind == "string" else "numeric")


def _pop_weight(words: list[str]) -> float:
    if len(words) < 4 or (words[-3], words[-1]) != (_OPEN, _CLOSE):
        return 1.0
    if not (weight := standard(words[-2], ".")):
        raise PtreeError("the instance weight is not a number")
    del words[-3:]
    return float(weight)


def _sparse(words: list[str], defaults: list[str]) -> list[str]:
    given = dict(zip(words[1:-1:2], words[2:-1:2], strict=False))
    if words[-1] != _CLOSE or 2 * len(given) != len(words) - 2:
        raise PtreeError("a sparse row is {position value, ...}, with no position twice")
    cells = defaults.copy()
    for position, cell in given.items():
        if not re.fullmatch("0|[1-9][0-9]{0,8}", position) or int(position) >= len(cells):
            raise PtreeError(f"expected {len(cells)} values, at the positions from 0 to {len(cells) - 1}")
        cells[int(position)] = cell
    return cells
