"""Estimate how well the tree of ptree build would do on new rows.

Each fold is held out in turn. A tree is grown and pruned on the other rows, with
the flags of ptree build, and scored on that fold.

examples:
  ptree cross-validate data.csv --algorithm c45 --prune error-based
  ptree cross-validate data.csv --algorithm cart --class-weight balanced --by-class
  ptree cross-validate houses.csv --algorithm regression --max-depth 3 --folds 5
"""

from argparse import ArgumentParser, Namespace

from ptree.analysis import cross_validate
from ptree.cli import remarks
from ptree.cli.algorithms import add_algorithm_arguments, read_algorithm
from ptree.cli.inputs import add_file_arguments, check_paths, read_data
from ptree.cli.output import note
from ptree.cli.prices import reweighed
from ptree.cli.pruners import add_pruning_arguments, check_pruning, grow, read_pruner, read_validation
from ptree.cli.scores import add_score_arguments, check_scores, write_scores
from ptree.data.dataset import Dataset
from ptree.progress import progress
from ptree.tree.nodes import Tree


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    parser.add_argument("--folds", type=int, default=10, metavar="K", help="for --alpha cv too (default: 10)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="deals the rows to the folds (default: 0)")
    add_algorithm_arguments(parser)
    add_pruning_arguments(parser, with_folds=False)
    add_score_arguments(parser)
    add_file_arguments(parser)


def run(arguments: Namespace) -> int:
    check_pruning(arguments, own=("folds", "seed"))
    check_paths([arguments.file, arguments.validation], arguments.output)
    data = read_data(arguments)
    check_scores(arguments, data.schema)
    options = read_algorithm(arguments, data.schema)
    for remark in remarks.about_training(data):
        note(remark)
    validation = read_validation(arguments, data)

    def learn(training: Dataset[object]) -> Tree[object]:
        training = reweighed(arguments, training)  # the held-out rows keep their own weights
        tree, alpha = grow(arguments, training, options)
        pruner = read_pruner(arguments, training, validation, alpha)
        return pruner(tree) if pruner else tree

    with progress("cross-validating") as tell:
        learner = learn if arguments.prune or arguments.class_weight else options  # the latter is quicker
        result = cross_validate(data, learner, folds=arguments.folds, seed=arguments.seed, progress=tell)
    write_scores(arguments, result)
    return 0
