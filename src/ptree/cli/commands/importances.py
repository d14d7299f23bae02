"""Print how much each feature of a saved tree matters.

A feature's importance is its share of the impurity that the tree's splits remove
from the training rows.

example:
  ptree importances tree.json --criterion entropy
"""

import json
from argparse import ArgumentParser, Namespace

from ptree.analysis import importances
from ptree.cli.inputs import TREE_HELP, check_paths, read_tree
from ptree.cli.output import add_output_argument, write_output
from ptree.cli.scores import importance_table
from ptree.errors import PtreeError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("tree", metavar="TREE", help=TREE_HELP)
    about = "the impurity of classes (default: gini); a regression tree has its own"
    parser.add_argument("--criterion", type=str.lower, choices=["gini", "entropy", "gain", "error"], help=about)
    parser.add_argument("-f", "--format", choices=["text", "json"], default="text", help="(default: text)")
    add_output_argument(parser)


def run(arguments: Namespace) -> int:
    check_paths([arguments.tree], arguments.output)
    tree = read_tree(arguments.tree)
    if arguments.criterion and tree.schema.regression:
        raise PtreeError("--criterion needs classes; a regression tree has its own impurity")
    shares = importances(tree, arguments.criterion)
    text = json.dumps(shares, ensure_ascii=False) if arguments.format == "json" else importance_table(shares)
    write_output(text, arguments.output)
    return 0
