"""The flags that say how to read a table, and the reading of tables and trees."""

import csv
import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import IO, Any, get_args

from attrs import fields_dict

from ptree import textbook
from ptree.cli import remarks
from ptree.cli.output import note
from ptree.data.columns import as_coded
from ptree.data.dataset import Dataset
from ptree.data.settings import Order, Settings
from ptree.data.spelling import loosely
from ptree.data.table import Table
from ptree.data.values import matcher, shown
from ptree.errors import PtreeError
from ptree.files.opening import Source, name_of, read_text
from ptree.files.roles import Wanted
from ptree.files.sheet import Sheet
from ptree.files.tables import NO_TREE, Loaded, data_like, open_file, rows_like, training_data
from ptree.formats import from_json
from ptree.progress import progress
from ptree.spec.options import DiscreteSplits
from ptree.tree.ensemble import Ensemble, Model
from ptree.tree.nodes import Tree
from ptree.tree.schema import Continuous, NumericCriterion, Schema

FILE_HELP = "CSV, a workbook, Parquet or ARFF; - for standard input; or a built-in table, such as textbook:weather"
TREE_HELP = "a tree in JSON, as ptree build --format json writes it, or - for standard input"

_AS_BUILT = "not needed; if given, it must agree with the tree"
TRAINING_FLAGS = ("features", "ignore", "classes", "discrete")


def add_file_arguments(
    parser: ArgumentParser, training: bool = True, labelled: bool = True, required: bool = True
) -> None:
    """FILE, and a flag for each argument of `read_csv`. A file that is read with a tree is not for `training`."""
    parser.add_argument("file", metavar="FILE", help=FILE_HELP).required = required
    add = parser.add_argument_group(
        "reading FILE", 'A list is written a,b,c; quote a name with a comma: a,"b,c".'
    ).add_argument
    if labelled:
        default = "the last" if training else "the one that the tree predicts"
        add("-t", "--target", type=_text, metavar="COLUMN", help=f"the column of labels (default: {default})")
        if training:
            add("--regression", action="store_true", default=None, help="the target is a number, not a class")
        add("--weights", type=_text, metavar="COLUMN", help="the column of row weights (default: 1 for each row)")
        add("--counts", type=_text, metavar="COLUMN", help="the column that says how many cases each row stands for")
        add("--groups", type=_text, metavar="COLUMN", help="the column that marks rows to hold out together")
        add("--drop-unlabelled", action="store_true", default=None, help="leave out the rows whose label is missing")
    else:
        add("-t", "--target", type=_text, metavar="COLUMN", help="the column of labels, if any; it is not read")
    lists = {
        "--features": ("COLUMNS", "use only these columns, in this order; the first wins a tie"),
        "--ignore": ("COLUMNS", "leave these columns out"),
        "--classes": ("LABELS", "the order of the classes (default: sorted); the first wins a tie"),
        "--discrete": ("COLUMNS", "these columns hold categories, whatever they look like"),
    }
    for flag, (metavar, about) in lists.items():
        add(flag, type=text_list, action="extend", metavar=metavar, help=about if training else _AS_BUILT)
    about = "the cells that mark a missing value, beside empty ones"
    about += " (default: ?,NA,NaN,nan)" if training else " and those that the tree remembers"
    add("--missing", type=text_list, action="extend", metavar="MARKERS", help=about)
    add("--encoding", metavar="NAME", help="such as gbk, cp1252 or utf-16 (default: utf-8)")
    add("--separator", type=_separator, metavar="CHARACTER", help="or tab or space (default: as found)")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or , (default: as found)")
    add("--dates", choices=get_args(Order), help="the order of day, month and year in 01/02/03 (default: as found)")
    add("--sheet", type=_text, metavar="NAME", help="the sheet to read, if a workbook has several")
    add("--header", type=int, metavar="LINE", help="the line that names the columns, or 0 for none (default: as found)")
    add(
        "--spelling",
        choices=["loose", "exact"],
        help="Yes and yes are one value (loose) or two (exact); by default a rare variant joins the usual spelling",
    )


def read_data(
    arguments: Namespace, like: Model[object] | Dataset[object] | None = None, path: str | None = None
) -> Dataset[object]:
    """The table in FILE, or at `path`: for training, or with the features and classes of the tree it is `like`."""
    if like is None:
        return read_training(arguments)
    with progress("reading"):
        loaded = data_like(_open(arguments, like.schema, path), like.schema)
    return _reported(loaded, arguments, like.schema)


def read_training(arguments: Namespace, tree: Schema[object] = NO_TREE, wanted: Wanted = None) -> Dataset[object]:
    """FILE with the columns that the flags choose. A `tree` says only how to read them.

    `wanted` is given only to judge another program's tree. It says which ids to keep, and no spellings are merged.
    """
    loaded = _training(arguments, tree, wanted, regression=_is_numeric(arguments), merge_rare_spellings=wanted is None)
    data = _reported(loaded, arguments, tree)
    if (word := getattr(arguments, "kind_or_column", None)) and loosely(word) in map(loosely, data.schema.names):
        raise PtreeError(
            f"--discrete {word} could name the column or the kind of split; give the kind with --discrete-split"
        )
    return data


def read_either(arguments: Namespace) -> Loaded:
    """FILE for training, with no remarks on its target and ids. The target's cells decide whether it is a number."""
    return _training(arguments, NO_TREE, None, regression=arguments.regression)


def _training(arguments: Namespace, tree: Schema[object], wanted: Wanted, **settings: bool | None) -> Loaded:
    with progress("reading"):
        loaded = training_data(sheet := _open(arguments, tree, None, **settings), tree, wanted)
    for remark in remarks.about_spelling(sheet, loaded):
        note(remark)
    return loaded


def _is_numeric(arguments: Namespace) -> bool | None:
    """Whether the flags say that the target is a number. Two of the peers leave that to its column."""
    peer_values = (option.partition("=")[2] for option in arguments.peer_option or ())
    said = {arguments.algorithm, arguments.criterion, *peer_values}
    if arguments.regression or not said.isdisjoint(["regression", "anova", *get_args(NumericCriterion)]):
        return True
    return None if arguments.algorithm in ("rpart", "sklearn") else False


def read_with_others(arguments: Namespace, tree: Schema[object]) -> Dataset[object]:
    """FILE like a tree under judgement. The columns that it does not list compete too, after its own."""
    with progress("reading"):
        loaded = data_like(_open(arguments, tree, merge_rare_spellings=False), tree, all_columns=True)
    return _reported(loaded, arguments, tree)


def _open(arguments: Namespace, tree: Schema[object], path: str | None = None, **more: Any) -> Sheet:
    settings = Settings(**given_flags(arguments, tuple(fields_dict(Settings))) | more)
    return open_file(source(arguments.file if path is None else path), settings, tree)


def _reported(loaded: Loaded, arguments: Namespace, tree: Schema[object]) -> Dataset[object]:
    """Tell the user what was chosen for them: the target, and the columns that were left out."""
    is_named = arguments.target or loosely(loaded.target) == loosely(tree.reading.target or "")
    if not is_named and not arguments.file.startswith("textbook:"):
        note(f"the target is {shown(loaded.target)}; --target names another column")
    for name in loaded.ids:
        note(f"column {shown(name)} is an id, which only tells rows apart, so it was left out; --features can keep it")
    return loaded.data


def settle_discrete(arguments: Namespace) -> None:
    """`Options` and `read_csv` each have a `discrete`. The flag is the first's if its value is a kind of split."""
    words = getattr(arguments, "discrete", None) or []
    kinds = [word for word in words if word.replace("-", "_") in get_args(DiscreteSplits)]
    if len(kinds) == 1 and hasattr(arguments, "discrete_split") and arguments.discrete_split is None:
        arguments.kind_or_column, arguments.discrete_split = kinds[0], kinds[0].replace("-", "_")
        arguments.discrete = [word for word in words if word not in kinds] or None


def check_flags_against(schema: Schema[object], arguments: Namespace) -> None:
    """The flags that a tree was built with may be given again with it, but cannot change how it reads a file."""
    features = {loosely(feature.name): feature for feature in schema.features}
    chosen, ignored, classes, discrete = (getattr(arguments, flag) or [] for flag in TRAINING_FLAGS)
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
    arguments: Namespace, like: Model[object], keep: Sequence[str]
) -> tuple[Table, list[tuple[str, Sequence[str]]]]:
    """The rows in FILE, to be predicted; and the name and cells of each column to `keep`."""
    with progress("reading"):
        sheet = _open(arguments, like.schema)
        rows = rows_like(sheet, like.schema, [arguments.target, *keep])
    if sheet.empty_rows and not keep:
        note(
            f"{sheet.places.source}, line {sheet.empty_rows[0]}: empty rows get no answer, so the later answers do "
            "not line up with their rows; --keep COLUMN writes an id beside each answer"
        )
    kept = (as_coded(sheet[name], sheet.places) for name in keep)
    return rows, [(column.name, column.texts(range(sheet.size))) for column in kept]


def read_tree(path: str) -> Tree[object]:
    """`read_model`, for a command that cannot take an ensemble."""
    if isinstance(model := read_model(path), Ensemble):
        raise PtreeError(
            f"{name_of(source(path))} holds an ensemble, but this command needs a single tree; "
            "save one with ptree.to_json(model.trees[0])"
        )
    return model


def read_model(path: str) -> Model[object]:
    """The tree or the ensemble in a JSON file, or on standard input if the path is `-`."""
    origin = source(path)
    text = read_text(origin)
    try:
        model: Model[object] = from_json(text)
    except PtreeError as error:
        advice = "; to use another library's model, save the text of ptree.to_json(ptree.peers.load(model)) in Python"
        raise PtreeError(f"{name_of(origin)}: {error}{'' if 'ptree-' in text else advice}") from None
    return model


def check_paths(inputs: Sequence[str | None], output: str | None) -> None:
    """Refuse, before any work is done, to read standard input twice or to write where that would fail or lose data."""
    if list(inputs).count("-") > 1:
        raise PtreeError("only one file can come from standard input")
    if to_file := output not in (None, "-"):
        path = Path(str(output))
        if path.is_dir() or not path.parent.is_dir():
            problem = "it is a folder" if path.is_dir() else "there is no such folder"
            raise PtreeError(f"cannot write {output}: {problem}")
    written = _identity(output if to_file else sys.stdout)
    if written and written in (_identity(sys.stdin if each == "-" else each) for each in inputs):
        name = f"--output {output}" if to_file else "standard output"
        raise PtreeError(f"{name} would overwrite an input; choose another name")


def _identity(file: str | IO[str] | None) -> tuple[int, int] | None:
    """What an ordinary file is known by, under any name or through a redirection."""
    with suppress(OSError, ValueError):
        if file and S_ISREG((status := os.stat(file if isinstance(file, str) else file.fileno())).st_mode):
            return status.st_dev, status.st_ino
    return None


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


def _text(argument: str) -> str:
    """In an ASCII locale, Python hands over the bytes of other characters undecoded."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _separator(argument: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(argument, argument)
