"""The flags that say how to write a tree."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ptree.analysis import rules
from ptree.cli.output import add_output_argument
from ptree.errors import PtreeError
from ptree.formats import to_dot, to_json, to_svg, to_text
from ptree.tree.nodes import Tree

_WRITERS: dict[str, Callable[..., str]] = {
    "text": to_text,
    "json": to_json,
    "rules": lambda tree: str(rules(tree)),
    "svg": to_svg,
    "dot": to_dot,
}
_BY_SUFFIX = {".json": "json", ".svg": "svg", ".dot": "dot", ".gv": "dot"}


def add_display_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "-f",
        "--format",
        type=str.lower,
        choices=list(_WRITERS),
        help="json is the one that other commands read (default: as the suffix of --output says, or else text)",
    )
    group.add_argument(
        "--display-depth", type=int, metavar="N", help="show text, svg or dot to this depth; the tree is not changed"
    )
    add_output_argument(group)


def read_display(arguments: Namespace) -> Callable[[Tree[object]], str]:
    """The function that writes a tree as the flags ask."""
    suffix = Path(arguments.output or "").suffix.lower()
    if suffix in (".png", ".pdf", ".jpg", ".jpeg"):
        raise PtreeError(f"ptree does not write {suffix} files; use .svg, or pipe --format dot into Graphviz's dot")
    name = arguments.format or _BY_SUFFIX.get(suffix, "text")
    write = _WRITERS[name]
    if arguments.display_depth is None:
        return write
    if name in ("json", "rules"):
        raise PtreeError(f"--display-depth does not apply to {name}, which holds the whole tree; see --max-depth")
    if arguments.display_depth < 0:
        raise PtreeError(f"--display-depth must be 0 or more, not {arguments.display_depth}")
    return partial(write, max_depth=arguments.display_depth)
