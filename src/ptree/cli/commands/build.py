"""Grow a tree from a table, prune it, and print or save it.

FILE has a header and one row a line. The last column holds the labels, unless
--target names another. Columns of numbers, amounts or dates are continuous, and
columns of words are discrete. An id is left out. For a small, accurate tree with
no settings, see ptree fit.

examples:
  ptree build textbook:watermelon-3.0
  ptree build data.csv --target species --algorithm c45 \\
      --min-branch-weight 2 --prune error-based --output tree.json
  ptree build data.csv --algorithm cart --prune cost-complexity --alpha cv
  ptree build train.csv --prune reduced-error --validation held-out.csv
  ptree build houses.csv --target price --algorithm regression --max-depth 3
  ptree build data.csv --algorithm rpart --peer-option minsplit=10
"""

from argparse import ArgumentParser, Namespace

from ptree.cli import remarks
from ptree.cli.algorithms import add_algorithm_arguments, read_algorithm
from ptree.cli.costs import reweighed
from ptree.cli.display import add_display_arguments, read_display
from ptree.cli.inputs import add_file_arguments, check_paths, read_data
from ptree.cli.output import note, write_output
from ptree.cli.pruners import add_pruning_arguments, check_pruning, grow_aloud, read_pruner, read_validation
from ptree.progress import progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    add_algorithm_arguments(parser)
    add_pruning_arguments(parser)
    add_display_arguments(parser)
    add_file_arguments(parser)


def run(arguments: Namespace) -> int:
    # All that can be refused is refused before the long work starts.
    display = read_display(arguments)
    check_pruning(arguments)
    check_paths([arguments.file, arguments.validation], arguments.output)
    data = reweighed(arguments, read_data(arguments))
    options = read_algorithm(arguments, data.schema)
    for remark in remarks.about_training(data):
        note(remark)
    validation = read_validation(arguments, data)

    tree, alpha = grow_aloud(arguments, data, options)
    if pruner := read_pruner(arguments, data, validation, alpha):
        with progress("pruning"):
            tree = pruner(tree)
    with progress("writing"):
        text = display(tree, data)
    write_output(text, arguments.output)
    if arguments.class_weight:
        note("the leaves hold weighted counts and rates; ptree fit --class-weight keeps the true ones")
    return 0
