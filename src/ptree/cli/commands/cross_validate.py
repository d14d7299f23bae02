"""Estimate how well the tree of ptree build would do on new rows.

Each fold is held out in turn. A tree is grown and pruned on the other rows, with
the flags of ptree build, and scored on that fold. Rows that share a value in the
--groups column are held out together, and so are copies of a row.

examples:
  ptree cross-validate data.csv --algorithm c45 --prune error-based
  ptree cross-validate data.csv --algorithm cart --class-weight balanced --by-class
  ptree cross-validate houses.csv --algorithm regression --max-depth 3 --folds 5
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from ptree.analysis import CrossValidation, cross_validate
from ptree.cli import remarks
from ptree.cli.algorithms import add_algorithm_arguments, read_algorithm
from ptree.cli.costs import reweighed
from ptree.cli.inputs import add_file_arguments, check_paths, read_data
from ptree.cli.output import as_cell, note, write_output
from ptree.cli.pruners import add_pruning_arguments, check_pruning, grow, read_pruner, read_validation
from ptree.cli.scores import add_score_arguments, check_scores, write_scores
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.formats.wording import show
from ptree.progress import progress
from ptree.tree.nodes import Tree


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    about = "the number of folds, which --alpha cv also uses (default: 10)"
    parser.add_argument("--folds", type=int, default=10, metavar="K", help=about)
    about = "decides which rows go into each fold (default: 0)"
    parser.add_argument("--seed", type=int, default=0, metavar="N", help=about)
    about = "also write each row's held-out prediction and probabilities to this CSV file"
    parser.add_argument("--predictions", metavar="PATH", help=about)
    add_algorithm_arguments(parser)
    add_pruning_arguments(parser, with_folds=False)
    add_score_arguments(parser)
    add_file_arguments(parser)


def run(arguments: Namespace) -> int:
    check_pruning(arguments, own=("folds", "seed"))
    check_paths([arguments.file, arguments.validation], arguments.output)
    if arguments.predictions:
        check_paths([arguments.file, arguments.validation], arguments.predictions)
        if Path(arguments.predictions).resolve() == Path(arguments.output or "-").resolve():
            raise PtreeError("--predictions needs a file of its own, apart from the scores")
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
    if arguments.predictions:
        write_output(_predictions_csv(data, result), arguments.predictions)
    return 0


def _predictions_csv(data: Dataset[object], result: CrossValidation[object]) -> str:
    """Each row's line in the file, its actual target, and the answer of the tree that did not see the row."""
    lines = data.places.lines or range(1, len(data) + 1)
    columns: list[Sequence[object]] = [lines, data.labels, result.predictions]
    columns += result.probabilities.T.tolist() if data.classes else []
    header = ["line", "actual", "prediction", *data.classes]
    return "\n".join(",".join(as_cell(_text(cell)) for cell in row) for row in [header, *zip(*columns, strict=True)])


def _text(cell: object) -> str:
    return cell if isinstance(cell, str) else show(cell)
