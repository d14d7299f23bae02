"""From the text of an ARFF file to columns. liac-arff splits the rows and checks the declared values."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from ptree.data.columns import Column, Numbers, Places, coded
from ptree.data.table import Table
from ptree.errors import PtreeError
from ptree.files.spelling import shown
from ptree.files.text import Source, name_of, read_text
from ptree.tree.schema import unknown

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_WORD = rf"""(?:{_QUOTED}|[^\s,{{}}'"]++)"""
_BEFORE_COMMENT = re.compile(rf"""(?:{_QUOTED}|[^%])*+""")
_DECLARATION = re.compile(rf"@attribute\s+({_WORD})\s*(.*)", re.IGNORECASE)
_VALUES = re.compile(rf"\{{\s*{_WORD}(?:\s*,\s*{_WORD})*+\s*\}}")
_WEIGHTED = re.compile(r"(.*[^\s,])\s*+,?\s*+\{\s*([^\s{}'\"]+)\s*\}")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|nan", re.IGNORECASE | re.ASCII)


class Attribute(NamedTuple):
    kind: str
    """`nominal`, `numeric`, `string` or `date`."""
    values: tuple[str, ...]
    """Those that a nominal attribute declares."""
    cells: Sequence[str | None]


@frozen(eq=False)
class ArffSheet:
    """A file's attributes, with their cells still as text."""

    attributes: dict[str, Attribute]
    weights: list[float]
    places: Places
    missing: Collection[str]

    def attribute(self, name: str) -> Attribute:
        if not isinstance(name, str) or name not in self.attributes:
            raise PtreeError(f"{self.places.source}: {unknown('attribute', name, tuple(self.attributes))}")
        return self.attributes[name]

    def column(self, name: str, discrete: bool) -> Column:
        """An attribute as its declared kind or, if `discrete`, as categories."""
        kind, _, cells = self.attribute(name)
        texts = coded(name, [None if cell in self.missing else cell for cell in cells], self.places)
        if discrete or kind == "nominal":
            return texts
        if kind != "numeric":
            raise PtreeError(f"{self.places.source}: {name!r} is a {kind} attribute; ignore it, or list it in discrete")
        for code, text in enumerate(map(str, texts.values)):
            if not _NUMBER.fullmatch(text):
                raise self.places.error(name, int((texts.codes == code).argmax()), f"{shown(text)} is not a number")
        return Numbers(name, np.array([*texts.values, np.nan], object).astype(np.float64)[texts.codes])

    def table(self, names: Sequence[str], discrete: Collection[str]) -> Table:
        return Table(tuple(self.column(name, name in discrete) for name in names), len(self.weights), True, self.places)

    def rows(self, wanted: Sequence[bool]) -> "ArffSheet":
        """Only these rows."""
        kept = {name: each._replace(cells=[*compress(each.cells, wanted)]) for name, each in self.attributes.items()}
        places = evolve(self.places, lines=[*compress(self.places.lines or (), wanted)])
        return ArffSheet(kept, [*compress(self.weights, wanted)], places, self.missing)


def parse(path: Source, encoding: str, missing: Collection[str]) -> ArffSheet:
    """Read a file."""
    import arff  # type: ignore[import-untyped]

    lines, source = _Lines(read_text(path, encoding)), name_of(path)
    try:
        content = arff.load(lines)
    except (arff.ArffException, csv.Error, ValueError) as error:
        problems = {
            arff.BadNominalValue: "a value is not among those that its attribute declares",
            arff.BadDataFormat: f"expected {len(lines.declared)} values, parted by commas",
        }
        otherwise = (
            "not valid ARFF; part values by commas, and quote those with spaces"
            if lines.rows
            else "expected @relation, then each @attribute, then @data"
        )
        problem = error if isinstance(error, PtreeError) else problems.get(type(error), otherwise)
        raise PtreeError(f"{source}, line {lines.number}: {problem}: {shown(lines.current)}") from None

    attributes = {}
    columns = list(zip(*content["data"], strict=True)) or [()] * len(lines.declared)
    for (name, kind), (_, values), cells in zip(lines.declared.items(), content["attributes"], columns, strict=True):
        values = tuple(values) if kind == "nominal" else ()
        if None in values or len(set(values)) < len(values):
            raise PtreeError(f"{source}: {name!r} must declare each value once, and not a bare ?")
        attributes[name] = Attribute(kind, tuple(value for value in values if value not in missing), cells)
    return ArffSheet(attributes, lines.weights, Places(source, lines.rows), missing)


class _Lines:
    """A file's lines, put so that liac-arff reads them rightly.

    It would cut the fractions off `integer` cells and skip unknown header lines, and it knows nothing of instance
    weights, dates, or comments at the end of a line.
    """

    def __init__(self, text: str) -> None:
        self.text, self.number, self.current = text, 1, ""
        self.declared: dict[str, str] = {}
        self.rows: list[int] = []
        self.weights: list[float] = []

    def __iter__(self) -> Iterator[str]:
        in_data = False
        for number, whole in enumerate(re.split(r"\r\n?|\n", self.text), start=1):
            if line := _BEFORE_COMMENT.findall(whole)[0].strip():
                self.number, self.current = number, line
                yield self._row(line) if in_data else self._header(line)
                in_data = in_data or line.lower() == "@data"

    def _header(self, line: str) -> str:
        if line.lower().startswith("@relation"):
            return "@relation unnamed"
        if line.lower() == "@data":
            return line
        if not (declaration := _DECLARATION.fullmatch(line)):
            raise ValueError
        name, kind = _unquoted(declaration[1]), declaration[2]
        if name in self.declared:
            raise PtreeError("an earlier attribute has this name")
        if _VALUES.fullmatch(kind):
            self.declared[name] = "nominal"
            return f"@attribute {len(self.declared)} {kind}"
        if not (word := re.match(r"(numeric|real|integer|string|date)\b", kind.lower())):
            raise PtreeError("the type must be numeric, string, date or {values, parted by commas}; not relational")
        self.declared[name] = word[1] if word[1] in ("string", "date") else "numeric"
        return f"@attribute {len(self.declared)} string"

    def _row(self, line: str) -> str:
        self.rows.append(self.number)
        if line.startswith("{") and not {"string", "date"}.isdisjoint(self.declared.values()):
            raise PtreeError("sparse rows are not supported beside string or date attributes")
        weighted = _WEIGHTED.fullmatch(line) if line.endswith("}") else None
        if weighted and not _NUMBER.fullmatch(weighted[2]):
            raise PtreeError("the instance weight is not a number")
        self.weights.append(float(weighted[2]) if weighted else 1.0)
        return weighted[1] if weighted else line


def _unquoted(word: str) -> str:
    escapes = {"n": "\n", "r": "\r", "t": "\t"}
    return re.sub(r"\\(.)", lambda match: escapes.get(match[1], match[1]), word[1:-1]) if word[0] in "'\"" else word
