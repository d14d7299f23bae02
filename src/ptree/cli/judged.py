"""Reading a tree from anywhere, and the table to judge it on."""

from argparse import Namespace
from typing import Any, cast

from ptree.cli.algorithms import read_algorithm
from ptree.cli.costs import reweighed
from ptree.cli.inputs import TRAINING_FLAGS, given_flags, read_training, read_with_others, source
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.files.opening import name_of, read_text
from ptree.files.tables import NO_TREE
from ptree.formats.json_tree import from_document
from ptree.oracle.auditing.judge import judge_for
from ptree.oracle.loading.nested import possible_trees
from ptree.oracle.loading.trees import is_document, parse_any
from ptree.tree.nodes import Tree

ANY_TREE_HELP = "a tree in ptree's JSON, or a nested dictionary in JSON or as Python prints it; - for standard input"


def read_any(paths: list[str], arguments: Namespace) -> tuple[list[Tree[object]], Dataset[object] | None]:
    """The trees, and FILE if one is given. Only flags can leave out a column, so a tree cannot hide one."""
    parsed = [_parsed(path) for path in paths]
    stored = [_stored(path, each) for path, each in zip(paths, parsed, strict=True)]
    if arguments.file is None:
        if None in stored:
            raise PtreeError(f"{paths[stored.index(None)]} is a nested dictionary, which can be read only with a FILE")
        return [tree for tree in stored if tree], None
    if arguments.algorithm == "rpart" and not any(each.startswith("ordered=") for each in arguments.peer_option or ()):
        features = (each for tree, of in zip(stored, parsed, strict=True) if tree for each in cast(Any, of)["features"])
        if names := [each["name"] for each in features if each.get("ordered")]:
            raise PtreeError(
                f"rpart cut {names} in the order of their levels; give --peer-option ordered=NAME for each"
            )
    schemas = [tree.schema for tree in stored if tree]
    alike = len(schemas) == len(stored) and len({frozenset(schema.names) for schema in schemas}) == 1
    if alike and not given_flags(arguments, TRAINING_FLAGS):
        data = read_with_others(arguments, schemas[0])
    else:  # an id that a tree asks about is kept, so that the tree can be judged
        asked = " ".join(repr(tree.schema.names if tree else each) for tree, each in zip(stored, parsed, strict=True))
        data = read_training(arguments, next(iter(schemas), NO_TREE), lambda name: repr(name) in asked)
    data = reweighed(arguments, data)
    possible = [[tree] if tree else possible_trees(each, data) for tree, each in zip(stored, parsed, strict=True)]
    judge = judge_for(read_algorithm(arguments, data.schema))
    return [judge.likeliest(trees, data) for trees in possible], data


def _parsed(path: str) -> object:
    text = read_text(origin := source(path))
    try:
        return parse_any(text)
    except PtreeError as error:
        raise PtreeError(f"{name_of(origin)}: {error}") from None


def _stored(path: str, parsed: object) -> Tree[object] | None:
    try:
        return from_document(parsed) if is_document(parsed) else None
    except PtreeError as error:
        raise PtreeError(f"{'standard input' if path == '-' else path}: {error}") from None
