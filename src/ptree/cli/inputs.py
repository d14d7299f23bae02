"""The flags that say how to read a table, and the reading of tables and trees."""

import csv
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ptree import textbook
from ptree.cli.output import note
from ptree.cli.progress import progress
from ptree.data.labelled import Dataset
from ptree.data.table import Table
from ptree.data.values import matcher
from ptree.errors import PtreeError
from ptree.files.arff import read_arff, read_arff_rows
from ptree.files.csv_table import open_csv, read_csv, rows_like
from ptree.files.spelling import loosely
from ptree.files.text import Source, name_of, read_text
from ptree.formats import from_json
from ptree.tree.nodes import Tree
from ptree.tree.schema import Continuous, Schema

FILE_HELP = "a CSV or .arff file, - for standard input, or a table that ships with ptree, such as textbook:weather"
TREE_HELP = "a tree in JSON, as ptree build --format json writes it, or - for standard input"

_AS_BUILT = "not needed; if given, it must agree with the tree"
_CSV_FLAGS = ("weights", "separator", "decimal", "header", "spelling", "keep")
_LABEL_FLAGS = ("target", "weights", "drop_unlabelled")
_TRAINING_FLAGS = ("features", "ignore", "classes", "discrete")
TEXT_FLAGS = ("missing", "encoding", "separator", "decimal", "header", "spelling")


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
        add("--drop-unlabelled", action="store_true", default=None, help="leave out the rows whose label is missing")
    else:
        add("-t", "--target", type=_text, metavar="COLUMN", help="the column of labels, if any; it is not read")
    lists = {
        "--features": ("COLUMNS", "use only these columns, in this order; the first wins a tie"),
        "--ignore": ("COLUMNS", "leave these columns out, such as a row number"),
        "--classes": ("LABELS", "the order of the classes (default: sorted); the first wins a tie"),
        "--discrete": ("COLUMNS", "these columns hold categories, whatever they look like"),
    }
    for flag, (metavar, about) in lists.items():
        add(flag, type=text_list, action="extend", metavar=metavar, help=about if training else _AS_BUILT)
    about = "the cells that mark a gap, beside empty ones (default: ?,NA,NaN,nan)"
    about += "" if training else "; a saved tree does not remember them"
    add("--missing", type=text_list, action="extend", metavar="MARKERS", help=about)
    add("--encoding", metavar="NAME", help="such as gbk, cp1252 or utf-16 (default: utf-8)")
    add("--separator", type=_separator, metavar="CHARACTER", help="or tab or space (default: , ; | or tab, as found)")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or , (default: as found)")
    add("--header", type=int, metavar="LINE", help="the line that names the columns, or 0 for none (default: as found)")
    add("--spelling", choices=["loose", "exact"], help="Yes and yes are one value (loose) or two (exact)")


def read_data(
    arguments: Namespace,
    like: Tree[object] | Dataset[object] | None = None,
    path: str | None = None,
    origin: Source | None = None,
) -> Dataset[object]:
    """The table in FILE, or at `path`: for training, or with the features and classes of the tree it is `like`.

    `origin` stands in for a file that has been opened already.
    """
    path = arguments.file if path is None else path
    given = given_flags(arguments, (*_LABEL_FLAGS, *TEXT_FLAGS, *(_TRAINING_FLAGS if like is None else ())))
    with progress("reading"):
        data = (read_arff if is_arff(path, arguments) else read_csv)(origin or source(path), like=like, **given)
    if (word := getattr(arguments, "kind_or_column", None)) and loosely(word) in map(loosely, data.schema.names):
        raise PtreeError(
            f"--discrete {word} could name the column or the kind of split; give the kind with --discrete-split"
        )
    return data


def settle_discrete(arguments: Namespace) -> None:
    """`Options` and `read_csv` each have a `discrete`. The flag is the first's if its value is a kind of split."""
    words = getattr(arguments, "discrete", None) or []
    kinds = [word for word in words if word.replace("-", "_") in ("multiway", "one_vs_rest", "subset")]
    if len(kinds) == 1 and hasattr(arguments, "discrete_split") and arguments.discrete_split is None:
        arguments.kind_or_column, arguments.discrete_split = kinds[0], kinds[0].replace("-", "_")
        arguments.discrete = [word for word in words if word not in kinds] or None


def check_flags_against(schema: Schema[object], arguments: Namespace) -> None:
    """The flags that a tree was built with may be given again with it, but cannot change how it reads a file."""
    features = {loosely(feature.name): feature for feature in schema.features}
    chosen, ignored, classes, discrete = (getattr(arguments, flag) or [] for flag in _TRAINING_FLAGS)
    match = matcher(schema.classes, loosely)
    conflicts = {
        "features": chosen and set(map(loosely, chosen)) != set(features),
        "ignore": any(loosely(name) in features for name in ignored),
        "classes": classes and list(map(match, classes)) != list(range(len(schema.classes))),
        "discrete": any(isinstance(features.get(loosely(name)), Continuous) for name in discrete),
        "target": arguments.target in schema.names,
    }
    if flag := next(filter(conflicts.get, conflicts), None):
        raise PtreeError(f"--{flag} disagrees with the tree, whose features and classes FILE is read with; drop it")


def read_unlabelled(
    arguments: Namespace, like: Tree[object], keep: Sequence[str]
) -> tuple[Table, list[tuple[str, Sequence[str]]]]:
    """The rows in FILE, to be predicted; and the name and cells of each column to `keep`."""
    given = given_flags(arguments, TEXT_FLAGS)
    with progress("reading"):
        if is_arff(arguments.file, arguments):
            return read_arff_rows(arguments.file, like, **given), []
        reader = open_csv(source(arguments.file), **given)
        rows, sheet = rows_like(reader, like.schema, [arguments.target, *keep]), reader.sheet
    if sheet.empty_rows and not keep:
        note(
            f"{sheet.places.source}, line {sheet.empty_rows[0]}: empty rows get no answer, so later answers are not "
            "level with their rows; --keep COLUMN puts each beside its id"
        )
    return rows, [(sheet.names[j], sheet.columns[j]) for j in map(sheet.position, keep)]


def read_tree(path: str) -> Tree[object]:
    """The tree in a JSON file, or on standard input if the path is `-`."""
    origin = source(path)
    text = read_text(origin)
    try:
        tree: Tree[object] = from_json(text)
    except PtreeError as error:
        raise PtreeError(f"{name_of(origin)}: {error}") from None
    return tree


def check_paths(inputs: Sequence[str | None], output: str | None) -> None:
    """Refuse, before any work is done, to read standard input twice or to write where that would fail or lose data."""
    if list(inputs).count("-") > 1:
        raise PtreeError("only one file can come from standard input")
    if output is None or output == "-":
        return
    path = Path(output)
    if path.is_dir() or not path.parent.is_dir():
        raise PtreeError(
            f"cannot write {output}: " + ("it is a folder" if path.is_dir() else "there is no such folder")
        )
    if path.is_file() and any(each and Path(each).is_file() and path.samefile(each) for each in inputs):
        raise PtreeError(f"--output {output} would overwrite an input; choose another name")


def source(path: str) -> Source:
    """What a file argument stands for."""
    if path == "-":
        if sys.stdin is None:
            raise PtreeError("standard input is closed")
        return sys.stdin.buffer
    return textbook.open_table(path.removeprefix("textbook:")) if path.startswith("textbook:") else path


def given_flags(arguments: Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    """Those of the flags that were given, as keyword arguments."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def text_list(argument: str) -> list[str]:
    """A list, written as one line of CSV."""
    try:
        return [item.strip() for item in next(csv.reader([_text(argument)], skipinitialspace=True, strict=True))]
    except csv.Error:
        raise ArgumentTypeError(
            f'write a list as a,b,c, or as a,"b,c" if an item has a comma, not {argument!r}'
        ) from None


def is_arff(path: str, arguments: Namespace) -> bool:
    if not path.lower().endswith(".arff"):
        return False
    if unusable := given_flags(arguments, _CSV_FLAGS):
        raise PtreeError(f"--{next(iter(unusable))} applies only to CSV files, and {path} is ARFF")
    return True


def _text(argument: str) -> str:
    """In an ASCII locale, Python hands over the bytes of other characters undecoded."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _separator(argument: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(argument, argument)
