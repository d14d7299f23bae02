"""Show where two trees differ.

Given their training table, also show whether each difference is a tie, and which rows it affects. Exits with 1 if
the trees differ.

example:
  ptree diff mine.json theirs.json training.csv --algorithm cart
"""

import json
from argparse import ArgumentParser, Namespace

from ptree.cli.algorithms import add_algorithm_arguments, read_algorithm
from ptree.cli.inputs import add_file_arguments, check_paths
from ptree.cli.judged import ANY_TREE_HELP, read_any
from ptree.cli.output import add_output_argument, write_output
from ptree.oracle import diff


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s TREE OTHER [FILE] [options]"
    parser.add_argument("tree", metavar="TREE", help=ANY_TREE_HELP)
    parser.add_argument("other", metavar="OTHER", help="the tree to compare it with")
    parser.add_argument("-f", "--format", choices=["text", "json"], default="text", help="(default: text)")
    add_output_argument(parser)
    add_algorithm_arguments(parser)
    add_file_arguments(parser, required=False)


def run(arguments: Namespace) -> int:
    check_paths([arguments.tree, arguments.other, arguments.file], arguments.output)
    (tree, other), data = read_any([arguments.tree, arguments.other], arguments)
    found = diff(tree, other, data, read_algorithm(arguments, (data or tree).schema))
    text = json.dumps(found.to_document(), ensure_ascii=False) if arguments.format == "json" else str(found)
    write_output(text, arguments.output)
    return 0 if found.same else 1
