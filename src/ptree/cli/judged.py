"""Reading a tree from anywhere, and the table to judge it on."""

import ast
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping

from ptree.cli.inputs import given_flags, read_data, source
from ptree.cli.output import note
from ptree.data.labelled import Dataset
from ptree.errors import PtreeError
from ptree.files.csv_table import open_csv
from ptree.files.text import name_of, read_text
from ptree.formats.json_tree import from_document, parse
from ptree.formats.wording import show
from ptree.oracle.nested import from_nested
from ptree.oracle.reading import is_document
from ptree.tree.nodes import Tree

ANY_TREE_HELP = "a tree in ptree's JSON, or a nested dictionary in JSON or as Python prints it; - for standard input"


def add_columns_argument(parser: ArgumentParser) -> None:
    about = "let every column of FILE compete, not only the features that the tree's JSON lists"
    parser.add_argument("--all-columns", action="store_true", help=about)


def read_any(paths: list[str], arguments: Namespace) -> tuple[list[Tree[object]], Dataset[object] | None]:
    """The trees, and FILE if one is given: read like the first tree that has features, unless flags choose others."""
    parsed = [_parsed(path) for path in paths]
    stored = [_stored(path, each) for path, each in zip(paths, parsed, strict=True)]
    if arguments.file is None:
        if None in stored:
            raise PtreeError(f"{paths[stored.index(None)]} is a nested dictionary, which can be read only with a FILE")
        return [tree for tree in stored if tree], None
    chosen = arguments.all_columns or given_flags(arguments, ("features", "ignore", "classes", "discrete"))
    features = {frozenset(tree.schema.names) if tree else None for tree in stored}
    like = None if chosen or len(features) > 1 else stored[0]
    data = read_data(arguments, like)
    if like:
        _note_other_columns(arguments, like)
    return [tree or from_nested(each, data) for tree, each in zip(stored, parsed, strict=True)], data


def _parsed(path: str) -> object:
    text = read_text(origin := source(path))
    try:
        return parse(text)
    except PtreeError as error:
        try:
            literal = ast.literal_eval(text.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise PtreeError(f"{name_of(origin)}: {error}; nor is it a Python literal") from None
        if isinstance(literal, Mapping) and is_document(literal) and text.lstrip().startswith('{"'):
            raise PtreeError(f"{name_of(origin)}: {error}") from None
        return literal


def _stored(path: str, parsed: object) -> Tree[object] | None:
    try:
        return from_document(parsed) if is_document(parsed) else None
    except PtreeError as error:
        raise PtreeError(f"{'standard input' if path == '-' else path}: {error}") from None


def _note_other_columns(arguments: Namespace, tree: Tree[object]) -> None:
    """A tree that lists only the features it uses could otherwise hide a better one without a word."""
    if arguments.file != "-" and not arguments.file.lower().endswith(".arff"):
        flags = given_flags(arguments, ("missing", "encoding", "separator", "decimal", "header", "spelling"))
        names = open_csv(source(arguments.file), **flags).sheet.names
        given = arguments.weights, arguments.target
        others = [name for name in names if name not in tree.schema.positions and name not in given]
        if len(others) > (arguments.target is None):  # else that one holds the labels
            listed = ", ".join(map(show, others[:8])) + ", ..." * (len(others) > 8)
            note(f"only the tree's own features compete, not {listed}; see --all-columns")
