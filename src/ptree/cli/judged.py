"""Reading a tree from anywhere, and the table to judge it on."""

import ast
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from functools import partial
from io import StringIO

from attrs import evolve

from ptree.cli.inputs import TEXT_FLAGS, add_file_arguments, given_flags, is_arff, read_data, source
from ptree.cli.output import note
from ptree.data.labelled import Dataset
from ptree.errors import PtreeError
from ptree.files.arff_sheet import parse as parse_arff
from ptree.files.csv_table import open_csv
from ptree.files.roles import named_by_position, roles_like
from ptree.files.text import Source, name_of, read_text
from ptree.formats.json_tree import from_document, parse
from ptree.formats.wording import show
from ptree.oracle.nested import from_nested
from ptree.oracle.reading import is_document
from ptree.tree.nodes import Tree
from ptree.tree.schema import Discrete, Schema

ANY_TREE_HELP = "a tree in ptree's JSON, or a nested dictionary in JSON or as Python prints it; - for standard input"


def add_table_arguments(parser: ArgumentParser) -> None:
    """FILE and its flags, for `read_any`."""
    add_file_arguments(parser)
    about = "let the columns of FILE that the tree does not list compete too"
    parser.add_argument("--all-columns", action="store_true", help=about)


def read_any(paths: list[str], arguments: Namespace) -> tuple[list[Tree[object]], Dataset[object] | None]:
    """The trees, and FILE if one is given: read like the first tree that has features, unless flags choose others."""
    parsed = [_parsed(path) for path in paths]
    stored = [_stored(path, each) for path, each in zip(paths, parsed, strict=True)]
    if arguments.file is None:
        if None in stored:
            raise PtreeError(f"{paths[stored.index(None)]} is a nested dictionary, which can be read only with a FILE")
        return [tree for tree in stored if tree], None
    chosen = given_flags(arguments, ("features", "ignore", "classes", "discrete"))
    features = {frozenset(tree.schema.names) if tree else None for tree in stored}
    like = None if chosen or len(features) > 1 else stored[0]
    data = _read_for(like, arguments) if like else read_data(arguments)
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


def _read_for(tree: Tree[object], arguments: Namespace) -> Dataset[object]:
    """FILE, read like the tree. Any other columns are named, or a tree could pass by hiding a better one."""
    origin, schema = _rereadable(arguments), tree.schema
    target, features = _columns(origin(), schema, arguments)
    others = features[len(schema.names) :]
    if others and not arguments.all_columns:
        listed = ", ".join(map(show, others[:8])) + ", ..." * (len(others) > 8)
        note(f"columns that the tree does not list were left out: {listed}; --all-columns lets them compete")
    if not (others and arguments.all_columns):
        return read_data(arguments, tree, origin=origin())
    discrete = [name for name, each in zip(features, schema.features, strict=False) if isinstance(each, Discrete)]
    flags = {"target": target, "features": features, "discrete": discrete}
    data = read_data(Namespace(**vars(arguments) | flags), origin=origin())
    renamed = (
        evolve(each, name=name) for each, name in zip(data.schema.features, (*schema.names, *others), strict=True)
    )
    return evolve(data, schema=evolve(data.schema, features=tuple(renamed)))


def _rereadable(arguments: Namespace) -> Callable[[], Source]:
    if arguments.file != "-":
        return partial(source, arguments.file)
    text = read_text(source("-"), **given_flags(arguments, ("encoding",)))

    def again() -> Source:
        stream = StringIO(text)
        stream.name = "<stdin>"
        return stream

    return again


def _columns(origin: Source, schema: Schema[object], arguments: Namespace) -> tuple[str | None, list[str]]:
    """The file's names for the column of labels, and for the features: the tree's first, then any others."""
    target, weights = arguments.target, arguments.weights
    if is_arff(arguments.file, arguments):
        attributes = parse_arff(origin, arguments.encoding or "utf-8", arguments.missing or ()).attributes
        rest = [name for name in attributes if name not in schema.positions]
        target = target or (rest[-1] if rest else None)
        return target, [*schema.names, *(name for name in rest if name != target)]
    sheet = open_csv(origin, **given_flags(arguments, TEXT_FLAGS)).sheet
    named = named_by_position(sheet, schema, (target, weights))
    roles = roles_like(named, schema.names, schema.classes, target, weights)
    others = [j for j in sheet.in_use if sheet.names[j] and j not in (*roles.features, roles.target, roles.weights)]
    return sheet.names[roles.target], [sheet.names[j] for j in (*roles.features, *others)]
