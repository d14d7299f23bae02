"""Work through the growing of a tree: every candidate's figures at every node, and why each choice was made.

examples:
  ptree explain textbook:watermelon-2.0 --display-depth 1
  ptree explain training.csv --algorithm c45 --tree mine.json --format markdown
"""

import json
from argparse import ArgumentParser, Namespace
from typing import cast

from ptree.cli.algorithms import add_algorithm_arguments, read_algorithm
from ptree.cli.inputs import check_paths, read_data
from ptree.cli.judged import ANY_TREE_HELP, add_table_arguments, read_any
from ptree.cli.output import add_output_argument, write_output
from ptree.data.labelled import Dataset
from ptree.errors import PtreeError
from ptree.growing import build
from ptree.oracle import explain


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    parser.add_argument("--tree", metavar="TREE", help=f"follow this tree instead of ptree's own: {ANY_TREE_HELP}")
    parser.add_argument("--display-depth", type=int, metavar="N", help="explain to this depth; 0 is the root alone")
    parser.add_argument("--all-candidates", action="store_true", help="list every threshold, not only the best few")
    parser.add_argument("-f", "--format", choices=["text", "markdown", "json"], default="text", help="(default: text)")
    add_output_argument(parser)
    add_algorithm_arguments(parser)
    add_table_arguments(parser)


def run(arguments: Namespace) -> int:
    check_paths([arguments.tree, arguments.file], arguments.output)
    if (arguments.display_depth or 0) < 0:
        raise PtreeError(f"--display-depth must be 0 or more, not {arguments.display_depth}")
    options = read_algorithm(arguments)
    trees, table = read_any([arguments.tree], arguments) if arguments.tree else ([], read_data(arguments))
    data = cast(Dataset[object], table)
    tree = trees[0] if trees else build(data, options)
    worked = explain(tree, data, options, arguments.display_depth, arguments.all_candidates)
    if arguments.format == "json":
        text = json.dumps(worked.to_document(), ensure_ascii=False)
    else:
        text = worked.to_markdown() if arguments.format == "markdown" else worked.to_text()
    write_output(text, arguments.output)
    return 0
