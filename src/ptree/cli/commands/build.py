"""Grow a tree from a table, prune it, and print or save it.

FILE has a header and one row a line. The last column holds the labels, unless
--target names another. Columns of numbers, amounts or dates are continuous, and
columns of words are discrete. An id is left out.

examples:
  ptree build textbook:watermelon-3.0
  ptree build data.csv --target species --algorithm c45 \\
      --min-branch-weight 2 --prune error-based --output tree.json
  ptree build data.csv --algorithm cart --prune cost-complexity --alpha cv
  ptree build train.csv --prune reduced-error --validation held-out.csv
  ptree build data.csv --algorithm rpart --peer-option minsplit=10
"""

from argparse import ArgumentParser, Namespace

from ptree.cli import remarks
from ptree.cli.algorithms import add_algorithm_arguments, read_algorithm
from ptree.cli.display import add_display_arguments, read_display
from ptree.cli.inputs import add_file_arguments, check_paths, read_data
from ptree.cli.output import note, write_output
from ptree.cli.progress import progress
from ptree.cli.pruners import add_pruning_arguments, check_pruning, cross_validated_alpha, prune
from ptree.formats.wording import show_number
from ptree.growing import Dialect, build


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    add_algorithm_arguments(parser)
    add_pruning_arguments(parser)
    add_display_arguments(parser)
    add_file_arguments(parser)


def run(arguments: Namespace) -> int:
    # All that can be refused is refused before the long work starts.
    options, display = read_algorithm(arguments), read_display(arguments)
    check_pruning(arguments)
    check_paths([arguments.file, arguments.validation], arguments.output)
    data = read_data(arguments)
    for remark in remarks.about_training(data):
        note(remark)
    validation = None
    if arguments.validation is not None:
        validation = read_data(arguments, like=data, path=arguments.validation)
        for remark in remarks.about_labelled(validation, data.schema):
            note(f"{arguments.validation}: {remark}")

    if arguments.alpha == "cv":
        with progress("cross-validating"):
            arguments.alpha = cross_validated_alpha(arguments, data, options)
        note(f"cross-validation chose --alpha {show_number(arguments.alpha)}")
    with progress("growing") as status:
        tree = build(data, options, progress=lambda done: setattr(status, "text", f"growing: {done:.0%} done"))
        status.text = "pruning"
        tree = options.finish(tree, data) if isinstance(options, Dialect) else tree
        tree = prune(arguments, tree, data, validation)
        status.text = "writing"
        text = display(tree, data)
    write_output(text, arguments.output)
    return 0
