"""Work through the growing of a tree, with every candidate's figures; or its pruning, a decision at a time.

examples:
  ptree explain textbook:watermelon-2.0 --display-depth 1
  ptree explain training.csv --algorithm c45 --tree mine.json --format markdown
  ptree explain training.csv --prune reduced-error --validation held-out.csv
  ptree explain textbook:watermelon-2.0a --algorithm c45 --prune error-based
"""

import json
from argparse import ArgumentParser, Namespace

from ptree.cli.algorithms import add_algorithm_arguments, read_algorithm
from ptree.cli.costs import reweighed
from ptree.cli.inputs import add_file_arguments, check_paths, read_data
from ptree.cli.judged import ANY_TREE_HELP, read_any
from ptree.cli.output import add_output_argument, note, write_output
from ptree.cli.pruners import add_pruning_arguments, check_pruning, grow_aloud, read_pruner, read_validation
from ptree.errors import PtreeError
from ptree.growing import build
from ptree.oracle import Explanation, explain
from ptree.oracle.explaining.pruning import explain_pruning
from ptree.oracle.explaining.worked_pruning import WorkedPruning
from ptree.progress import progress
from ptree.pruning import recount


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    parser.add_argument("--tree", metavar="TREE", help=f"follow this tree instead of ptree's own: {ANY_TREE_HELP}")
    parser.add_argument("--display-depth", type=int, metavar="N", help="explain to this depth; 0 is the root alone")
    parser.add_argument("--all-candidates", action="store_true", help="list every threshold, not only the best few")
    parser.add_argument("-f", "--format", choices=["text", "markdown", "json"], default="text", help="(default: text)")
    add_output_argument(parser)
    add_algorithm_arguments(parser)
    add_pruning_arguments(parser, "With --prune, the pruning is worked through in place of the growing.")
    add_file_arguments(parser)


def run(arguments: Namespace) -> int:
    _check(arguments)
    trees, table = read_any([arguments.tree], arguments) if arguments.tree else ([], None)
    data, depth = table or reweighed(arguments, read_data(arguments)), arguments.display_depth
    options, validation = read_algorithm(arguments, data.schema), read_validation(arguments, data)
    if arguments.alpha == "cv" or (arguments.prune and not trees):
        grown, alpha = grow_aloud(arguments, data, options)
        trees.append(grown)
    else:
        alpha = arguments.alpha
    pruner = read_pruner(arguments, data, validation, alpha)
    if pruner and not trees[0].counts:
        note(f"the tree has no counts, so its counts and labels are taken from {arguments.file}")
        trees = [recount(trees[0], data)]

    worked: Explanation | WorkedPruning[object]
    with progress("working"):
        tree = trees[0] if trees else build(data, options)
        if pruner:
            worked = explain_pruning(pruner.func, tree, **pruner.keywords).down_to(depth)
        else:
            worked = explain(tree, data, options, depth, arguments.all_candidates)
        if arguments.format == "json":
            text = json.dumps(worked.to_document(), ensure_ascii=False)
        else:
            text = worked.to_markdown() if arguments.format == "markdown" else worked.to_text()
    write_output(text, arguments.output)
    return 0


def _check(arguments: Namespace) -> None:
    check_pruning(arguments)
    check_paths([arguments.tree, arguments.file, arguments.validation], arguments.output)
    if (arguments.display_depth or 0) < 0:
        raise PtreeError(f"--display-depth must be 0 or more, not {arguments.display_depth}")
    if arguments.prune and arguments.all_candidates:
        raise PtreeError("--all-candidates applies to the growing, which --prune does not show")
    if arguments.prune and arguments.tree and arguments.costs:
        raise PtreeError(
            "--costs does not apply to the pruning of a --tree, which keeps the costs that it was grown with"
        )
