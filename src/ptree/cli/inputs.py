"""The flags that say how to read a table, and the reading of tables and trees."""

import csv
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from importlib import import_module

from ptree import textbook
from ptree.data.labelled import Dataset
from ptree.errors import PtreeError
from ptree.files.csv_table import read_csv
from ptree.files.text import Source, name_of, read_text
from ptree.tree.nodes import Tree

FILE_HELP = "a CSV or .arff file, - for standard input, or a table that ships with ptree, such as textbook:weather"

_TRAINING_FLAGS = ("features", "ignore", "classes", "discrete")
_TEXT_FLAGS = ("missing", "encoding", "separator", "decimal", "header", "spelling")


def add_file_arguments(parser: ArgumentParser, training: bool = True, labelled: bool = True) -> None:
    """FILE, and a flag for each argument of `read_csv`. A file that is read with a tree is not for `training`."""
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    add = parser.add_argument_group(
        "reading FILE", 'A list is written a,b,c; quote a name with a comma: a,"b,c".'
    ).add_argument
    if labelled:
        default = "the last" if training else "the one that holds the tree's classes"
        add("-t", "--target", type=_text, metavar="COLUMN", help=f"the column of labels (default: {default})")
        add("--weights", type=_text, metavar="COLUMN", help="the column of row weights (default: each row weighs 1)")
    lists = {
        "--features": ("COLUMNS", "use only these columns, in this order; the first wins a tie"),
        "--ignore": ("COLUMNS", "leave these columns out, such as a row number"),
        "--classes": ("LABELS", "the order of the classes (default: sorted); the first wins a tie"),
        "--discrete": ("COLUMNS", "these columns hold categories, whatever they look like"),
    }
    for flag, (metavar, about) in lists.items() if training else ():
        add(flag, type=text_list, action="extend", metavar=metavar, help=about)
    about = "the cells that mark a gap, beside empty ones (default: ?,NA,NaN,nan)"
    add("--missing", type=text_list, action="extend", metavar="MARKERS", help=about)
    add("--encoding", metavar="NAME", help="such as gbk, cp1252 or utf-16 (default: utf-8)")
    add("--separator", type=_separator, metavar="CHARACTER", help="or tab or space (default: , ; | or tab, as found)")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or , (default: as found)")
    add("--header", type=int, metavar="LINE", help="the line that names the columns, or 0 for none (default: as found)")
    add("--spelling", choices=["loose", "exact"], help="Yes and yes are one value (loose) or two (exact)")


def read_data(arguments: Namespace, like: Tree[object] | None = None, path: str | None = None) -> Dataset[object]:
    """The table in FILE, or at `path`: for training, or with the features and classes of the tree it is `like`."""
    path = arguments.file if path is None else path
    given = given_flags(arguments, ("target", "weights", *_TEXT_FLAGS, *(_TRAINING_FLAGS if like is None else ())))
    data: Dataset[object] = read_csv(source(path), like=like, **given)  # type: ignore[call-overload]
    return data


def read_tree(path: str) -> Tree[object]:
    """The tree in a JSON file, or on standard input if the path is `-`."""
    origin = source(path)
    text = read_text(origin)
    try:
        tree: Tree[object] = import_module("ptree.formats").from_json(text)
    except PtreeError as error:
        raise PtreeError(f"{name_of(origin)}: {error}") from None
    return tree


def source(path: str) -> Source:
    """What a file argument stands for."""
    if path == "-":
        if sys.stdin is None:
            raise PtreeError("standard input is closed")
        return sys.stdin.buffer
    return textbook.open_table(path.removeprefix("textbook:")) if path.startswith("textbook:") else path


def given_flags(arguments: Namespace, names: tuple[str, ...]) -> dict[str, object]:
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def text_list(argument: str) -> list[str]:
    """A list, written as one line of CSV."""
    try:
        return [item.strip() for item in next(csv.reader([_text(argument)], skipinitialspace=True, strict=True))]
    except csv.Error:
        raise ArgumentTypeError(
            f'write a list as a,b,c, or as a,"b,c" if an item has a comma, not {argument!r}'
        ) from None


def _text(argument: str) -> str:
    """In an ASCII locale, Python hands over the bytes of other characters undecoded."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _separator(argument: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(argument, argument)
