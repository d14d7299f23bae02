"""Judge whether a tree from any program is one of the right trees for a table.

A tie may be settled in any way, and any threshold that divides the rows alike passes. If the tree is wrong, the report
says where, by which rule, and what would explain it. Every column of FILE except an id competes, unless --features or
--ignore leaves it out.

Exits with 0 if the tree passes, 1 if it fails, and 3 if there were too many ties to decide.

examples:
  ptree audit tree.json training.csv --algorithm c45
  ptree audit nested.txt textbook:watermelon-2.0
"""

import json
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import cast

from ptree.cli.algorithms import (
    add_algorithm_arguments,
    add_convention_arguments,
    as_flags,
    read_algorithm,
    read_conventions,
)
from ptree.cli.inputs import add_file_arguments, check_paths
from ptree.cli.judged import ANY_TREE_HELP, read_any
from ptree.cli.output import add_output_argument, write_output
from ptree.data.dataset import Dataset
from ptree.growing import Dialect
from ptree.oracle import audit
from ptree.progress import progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s TREE FILE [options]"
    parser.add_argument("tree", metavar="TREE", help=ANY_TREE_HELP)
    parser.add_argument(
        "--canonical", action="store_true", help="accept only ptree's own tree, with its choice in each tie"
    )
    parser.add_argument("-f", "--format", choices=["text", "json"], default="text", help="json lists every finding")
    add_output_argument(parser)
    add_algorithm_arguments(parser)
    add_convention_arguments(parser)
    add_file_arguments(parser)


def run(arguments: Namespace) -> int:
    check_paths([arguments.tree, arguments.file], arguments.output)
    (tree,), data = read_any([arguments.tree], arguments)
    options, conventions = read_algorithm(arguments, (data or tree).schema), read_conventions(arguments)
    with progress("auditing"):
        report = audit(tree, cast(Dataset[object], data), options, arguments.canonical, conventions=conventions)
        if arguments.format == "json":
            text = json.dumps(report.to_document(), ensure_ascii=False)
        else:
            text = report.to_text(spell=partial(as_flags, of_peer=isinstance(options, Dialect)))
    write_output(text, arguments.output)
    return {"pass": 0, "fail": 1, "undecided": 3}[report.outcome]
