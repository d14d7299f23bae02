"""Print a saved tree's accuracy and confusion table, or its errors, on labelled rows.

Columns are matched to the tree's features by name. Rows count by their weights.

examples:
  ptree evaluate tree.json held-out.csv
  ptree evaluate tree.json held-out.csv --by-class --costs ill,well=5 --format json
"""

from argparse import ArgumentParser, Namespace

from ptree.analysis import evaluate
from ptree.cli import remarks
from ptree.cli.costs import add_costs_argument, read_costs
from ptree.cli.inputs import TREE_HELP, add_file_arguments, check_flags_against, check_paths, read_data, read_model
from ptree.cli.output import note
from ptree.cli.scores import add_score_arguments, check_scores, write_scores


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s TREE FILE [options]"
    parser.add_argument("tree", metavar="TREE", help=TREE_HELP)
    add_costs_argument(parser, "these replace the tree's own in the score, and change no label")
    add_score_arguments(parser)
    add_file_arguments(parser, training=False)


def run(arguments: Namespace) -> int:
    check_paths([arguments.tree, arguments.file], arguments.output)
    tree = read_model(arguments.tree)
    check_flags_against(tree.schema, arguments)
    check_scores(arguments, tree.schema)
    data = read_data(arguments, like=tree)
    for remark in remarks.about_labelled(data, tree.schema):
        note(remark)
    write_scores(arguments, evaluate(tree, data, read_costs(arguments, data.schema)))
    return 0
