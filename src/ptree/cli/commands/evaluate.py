"""Print a saved tree's accuracy and confusion table on labelled rows.

Columns are matched to the tree's features by name. Rows count by their weights.

example:
  ptree evaluate tree.json held-out.csv --target species
"""

from argparse import ArgumentParser, Namespace

from ptree.analysis import evaluate
from ptree.cli import remarks
from ptree.cli.inputs import TREE_HELP, add_file_arguments, check_flags_against, check_paths, read_data, read_tree
from ptree.cli.output import add_output_argument, note, write_output


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s TREE FILE [options]"
    parser.add_argument("tree", metavar="TREE", help=TREE_HELP)
    add_output_argument(parser)
    add_file_arguments(parser, training=False)


def run(arguments: Namespace) -> int:
    check_paths([arguments.tree, arguments.file], arguments.output)
    tree = read_tree(arguments.tree)
    check_flags_against(tree.schema, arguments)
    data = read_data(arguments, like=tree)
    for remark in remarks.about_labelled(data, tree.schema):
        note(remark)
    write_output(str(evaluate(tree, data)), arguments.output)
    return 0
