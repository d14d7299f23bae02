"""Write a saved tree's label or number for each row of a table, as CSV.

Columns are matched to the tree's features by name, and other columns are
ignored. A category that the tree never saw counts as a missing value. ptree why
shows which branches a row with a missing value takes. A label that a spreadsheet
would run as a formula is written with an apostrophe before it.

examples:
  ptree predict tree.json new.csv
  ptree predict tree.json new.csv --probabilities --keep id --output answers.csv
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from functools import cache

from ptree.cli import remarks
from ptree.cli.inputs import (
    TREE_HELP,
    add_file_arguments,
    check_flags_against,
    check_paths,
    read_model,
    read_unlabelled,
    text_list,
)
from ptree.cli.output import add_output_argument, as_cell, note, write_output
from ptree.data.values import plain
from ptree.errors import PtreeError
from ptree.formats.wording import printable, show, show_number
from ptree.prediction import predict, predict_proba


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s TREE FILE [options]"
    parser.add_argument("tree", metavar="TREE", help=TREE_HELP)
    parser.add_argument("--probabilities", action="store_true", help="write a column for each class, not the label")
    parser.add_argument(
        "--keep", type=text_list, action="extend", metavar="COLUMNS", help="copy these columns of FILE, such as an id"
    )
    add_output_argument(parser)
    add_file_arguments(parser, training=False, labelled=False)


def run(arguments: Namespace) -> int:
    check_paths([arguments.tree, arguments.file], arguments.output)
    tree = read_model(arguments.tree)
    check_flags_against(tree.schema, arguments)
    if arguments.probabilities and tree.schema.regression:
        raise PtreeError("--probabilities needs classes, but the tree predicts a number")
    rows, kept = read_unlabelled(arguments, tree, arguments.keep or [])
    for remark in remarks.about_rows(rows, tree.schema):
        note(remark)
    on_terminal = arguments.output in (None, "-") and sys.stdout.isatty()

    @cache
    def cell(value: object) -> str:
        text = simple if isinstance(simple := plain(value), str) else show(value)
        return as_cell(printable(text) if on_terminal else text)

    columns: list[Iterable[str]] = [map(cell, [name, *cells]) for name, cells in kept]
    if arguments.probabilities:
        for label, shares in zip(tree.schema.classes, predict_proba(tree, rows).T, strict=True):
            columns.append([cell(label), *map(cache(show_number), shares.tolist())])
    else:
        columns.append(map(cell, ["prediction", *predict(tree, rows)]))
    write_output("\n".join(map(",".join, zip(*columns, strict=True))), arguments.output)
    return 0
