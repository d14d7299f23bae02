"""The flags that say how to write a tree."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol

from ptree.analysis import rules
from ptree.cli.inputs import given_flags, text_list
from ptree.cli.output import add_output_argument
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.export import to_python, to_sql
from ptree.formats import to_dot, to_json, to_svg, to_text
from ptree.formats.pictures.boxes import MEASURES
from ptree.formats.text import check_max_depth
from ptree.tree.ensemble import Model
from ptree.tree.nodes import Tree
from ptree.tree.schema import Continuous, Schema

SQL_FLAGS = "table", "dialect", "keep", "probabilities"

_WHOLE = "json", "rules", "table", "sql", "python"
_PICTURES = {"svg": to_svg, "dot": to_dot}
_BY_SUFFIX = {".json": "json", ".svg": "svg", ".dot": "dot", ".gv": "dot", ".sql": "sql", ".py": "python"}


class Display(Protocol):
    def __call__(self, tree: Tree[object], data: Dataset[object] | None = None) -> str:
        """A tree as the flags ask. `data` is what it was grown on, if that is at hand."""


def add_display_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "-f",
        "--format",
        type=str.lower,
        choices=["text", *_WHOLE, *_PICTURES],
        help="table lists each leaf's rule, rows and rates; json is the format that other commands read "
        "(default: as the suffix of --output says, or else text)",
    )
    group.add_argument(
        "--display-depth", type=int, metavar="N", help="show text, svg or dot to this depth; the tree is not changed"
    )
    add_output_argument(group)
    add = parser.add_argument_group("pictures (svg and dot)").add_argument
    add("--horizontal", action="store_true", help="draw from left to right")
    add(
        "--measure",
        type=lambda word: word.lower().replace("-", "_"),
        choices=MEASURES,
        help="write this in each node; a regression tree has impurity and gain",
    )
    about = "mark the path of this row; a feature that is left out is missing"
    add("--row", type=text_list, action="extend", metavar="NAME=VALUE,...", help=about)


def format_name(arguments: Namespace) -> str:
    return str(arguments.format or _BY_SUFFIX.get(Path(arguments.output or "").suffix.lower(), "text"))


def read_writers(arguments: Namespace) -> dict[str, Callable[[Model[object]], str]]:
    """The formats that can also hold an ensemble, each with the function that writes it."""
    flags = given_flags(arguments, SQL_FLAGS)
    flags.setdefault("table", "data")
    return {"json": to_json, "sql": partial(to_sql, **flags), "python": to_python}


def read_display(arguments: Namespace, also_as_text: bool = False) -> Display:
    """The function that writes a tree as the flags ask. A command may print it `also_as_text`, to the same depth."""
    suffix, depth = Path(arguments.output or "").suffix.lower(), arguments.display_depth
    if suffix in (".png", ".pdf", ".jpg", ".jpeg"):
        raise PtreeError(f"ptree does not write {suffix} files; use .svg, or pipe --format dot into Graphviz's dot")
    name, writers = format_name(arguments), read_writers(arguments)
    check_max_depth(depth, "--display-depth")
    if name in _WHOLE and depth is not None and not also_as_text:
        raise PtreeError(f"--display-depth does not apply to {name}, which holds the whole tree; see --max-depth")
    for flag in "horizontal", "measure", "row":
        if getattr(arguments, flag) and name not in _PICTURES:
            raise PtreeError(f"--{flag} is for pictures, not for {name}; use --format svg or --format dot")

    def display(tree: Tree[object], data: Dataset[object] | None = None) -> str:
        if name in writers:
            return writers[name](tree)
        if name in ("rules", "table"):
            return str(rules(tree)) if name == "rules" else rules(tree).to_table()
        if name == "text":
            return to_text(tree, max_depth=depth)
        row = read_named_row(arguments.row, tree.schema) if arguments.row else None
        draw = _PICTURES[name]
        return draw(
            tree, max_depth=depth, horizontal=arguments.horizontal, measure=arguments.measure, data=data, row=row
        )

    return display


def read_named_row(items: Sequence[str], schema: Schema[object]) -> dict[str, str | float | None]:
    """A row from items such as `size=3`. A feature that is left out, or has nothing after the sign, is missing."""
    given: dict[str, str | float | None] = {}
    next_name = rf"[，；;]\s*(?=(?:{'|'.join(map(re.escape, schema.names))})\s*=)"  # or it would be part of a value
    for item in (part for each in items for part in re.split(next_name, each)):
        if "=" not in item:
            raise PtreeError(f'--row takes NAME=VALUE items, not {item!r}; write "NAME=a,b" if one has a comma')
        # A name may hold the sign too.
        splits = [(item[:i].strip(), item[i + 1 :].strip()) for i, sign in enumerate(item) if sign == "="]
        name, text = next((each for each in splits if each[0] in schema.positions), splits[0])
        feature = schema[name]
        if name in given:
            raise PtreeError(f"--row names {name!r} twice")
        given[name] = text if text and text not in (schema.reading.missing or ()) else None
        if given[name] and isinstance(feature, Continuous) and not (feature.dates or feature.unit):
            with suppress(ValueError):  # reading the row says what is wrong
                given[name] = float(text)
    return dict.fromkeys(schema.names) | given
