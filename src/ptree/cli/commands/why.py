"""Show the tests that decide a saved tree's answer, for one row or for each row of a table.

examples:
  ptree why tree.json --row outlook=sunny,humidity=90
  ptree why tree.json new.csv --line 7
"""

from argparse import ArgumentParser, Namespace

from ptree.analysis import why
from ptree.cli import remarks
from ptree.cli.display import read_named_row
from ptree.cli.inputs import (
    TREE_HELP,
    add_file_arguments,
    check_flags_against,
    check_paths,
    read_tree,
    read_unlabelled,
    text_list,
)
from ptree.cli.output import add_output_argument, note, write_output
from ptree.data.align import cells_for
from ptree.data.table import table
from ptree.errors import PtreeError
from ptree.prediction.one import decoded


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s TREE (FILE | --row NAME=VALUE,...) [options]"
    parser.add_argument("tree", metavar="TREE", help=TREE_HELP)
    about = "one row, in place of FILE; a feature that is left out is missing"
    parser.add_argument("--row", type=text_list, action="extend", metavar="NAME=VALUE,...", help=about)
    about = "only the row on this line of FILE; repeat it for more"
    parser.add_argument("--line", type=int, action="append", metavar="N", help=about)
    add_output_argument(parser)
    add_file_arguments(parser, training=False, labelled=False, required=False)


def run(arguments: Namespace) -> int:
    if (arguments.file is None) == (arguments.row is None) or (arguments.line and arguments.row):
        raise PtreeError("give either FILE, perhaps with --line, or --row NAME=VALUE,...")
    check_paths([arguments.tree, arguments.file], arguments.output)
    tree = read_tree(arguments.tree)
    check_flags_against(tree.schema, arguments)
    if arguments.row:
        rows = table([read_named_row(arguments.row, tree.schema)])
    else:
        rows, _ = read_unlabelled(arguments, tree, [])
    for remark in remarks.about_rows(rows, tree.schema):
        note(remark)

    cells, lines = cells_for(rows, tree.schema), rows.places.lines or range(1, rows.size + 1)
    position, answers = {line: i for i, line in enumerate(lines)}, []
    for line in arguments.line or lines:
        if line not in position:
            raise PtreeError(f"{arguments.file} has no row on line {line}")
        reasons = why(tree, decoded(cells[:, position[line]], tree.schema))
        answers.append(str(reasons) if arguments.row else f"line {line}\n{reasons}")
    write_output("\n\n".join(answers), arguments.output)
    return 0
