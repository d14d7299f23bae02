"""Make a small, accurate tree from a table, with no settings, and say how good it is.

The target is the last column, unless --target names another; it may hold classes
or numbers. Ids and free text are left out. The score comes from running all of
this again on each fold's other rows, so it is a fair estimate for new rows.

examples:
  ptree fit data.csv
  ptree fit data.csv --target price --output tree.json
  ptree fit data.csv --class-weight balanced --output tree.svg
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import cast

from attrs import evolve

from ptree.analysis import Evaluation, cross_validate, importances
from ptree.cli import remarks
from ptree.cli.display import add_display_arguments, read_display
from ptree.cli.inputs import add_file_arguments, check_paths, read_either
from ptree.cli.output import note, write_output
from ptree.cli.prices import add_class_weight_argument, add_costs_argument, read_costs, reweighed
from ptree.cli.scores import importance_table
from ptree.data.dataset import Dataset
from ptree.data.ids import emptied, ids
from ptree.data.quantities import amount
from ptree.errors import PtreeError
from ptree.files.tables import Loaded
from ptree.fitting import fit
from ptree.formats import to_text
from ptree.formats.wording import aligned, percent, show, show_apart
from ptree.growing import Options, Progress, or_default
from ptree.oracle.words import counted
from ptree.progress import progress
from ptree.tree import Tree, depth, leaves

MOST_FEATURES = 10
"""Of the features that matter, no more are listed."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    about = "score the tree on this many folds, or 0 for no score (default: 5)"
    parser.add_argument("--folds", type=int, default=5, metavar="K", help=about)
    add_class_weight_argument(parser)
    add_costs_argument(parser)
    add_display_arguments(parser)
    add_file_arguments(parser)


def run(arguments: Namespace) -> int:
    saves = arguments.output not in (None, "-")
    display = read_display(arguments, also_as_text=saves)
    check_paths([arguments.file], arguments.output)
    check_paths([arguments.file], None)  # the report goes there
    if arguments.folds < 0 or arguments.folds == 1:
        raise PtreeError(f"--folds must be 0, or 2 or more, not {arguments.folds}")
    loaded = read_either(arguments)
    data, costs = loaded.data, read_costs(arguments, loaded.data.schema)
    for remark in remarks.about_training(emptied(data, ids(data))):
        note(remark)

    def learn(training: Dataset[object], tell: Progress = None) -> Tree[object]:
        return fit(reweighed(arguments, training), costs=costs, progress=tell)

    with progress("fitting") as tell:
        tree = learn(data, tell)
    heading = list(_heading(arguments, loaded, tree))
    if saves or arguments.format not in (None, "text"):
        write_output(display(tree, data), arguments.output)
        if not saves:  # standard output is for the tree alone
            for line in heading:
                note(line)
            return 0
    _print("\n".join(heading), to_text(tree, max_depth=arguments.display_depth), "\n".join(_size(tree)), first=True)

    if (folds := min(arguments.folds, int((data.weights > 0).sum()))) > 1:
        lone_leaf = evolve(cast(Options, or_default(None, data)), max_depth=0, costs=costs)
        with progress("cross-validating") as tell:
            ours = cross_validate(data, learn, folds=folds, seed=0, progress=tell).overall
            baseline = cross_validate(data, lone_leaf, folds=folds, seed=0).overall
        _print(_scores(f"on held-out rows ({folds} folds)", ours, baseline))
    shares = sorted(((name, share) for name, share in importances(tree).items() if share), key=lambda pair: -pair[1])
    if shares:
        more = f"\nand {len(shares) - MOST_FEATURES} more" * (len(shares) > MOST_FEATURES)
        _print(importance_table(dict(shares[:MOST_FEATURES])) + more)
    return 0


def _print(*paragraphs: str, first: bool = False) -> None:
    """Each part is shown as soon as it is known."""
    write_output("\n" * (not first) + "\n\n".join(paragraphs))
    sys.stdout.flush()


def _heading(arguments: Namespace, loaded: Loaded, tree: Tree[object]) -> Iterator[str]:
    data, left_out = loaded.data, tree.schema.left_out
    kind = "a number" if data.schema.regression else f"{len(data.classes):,} class{'es' * (len(data.classes) > 1)}"
    features, rows = counted(len(data.features) - len(left_out), "feature"), counted(len(data), "row")
    yield f"Predicting {show(loaded.target)} ({kind}) from {features} of {rows}."
    if arguments.target is None:
        yield "It is the last column; --target names another."
    if len(data.classes) > 4 and all(amount(str(label)) for label in data.classes):
        yield "Each of its numbers is a class; --regression predicts it as a number."
    apart, empty = [*loaded.ids, *ids(data)], data.schema.left_out
    reasons = {
        "as ids or free text": apart,
        "as empty": empty,
        "as their many values did not help": [name for name in left_out if name not in (*apart, *empty)],
    }
    yield from (f"Left out, {reason}: {', '.join(map(show, names))}." for reason, names in reasons.items() if names)


def _size(tree: Tree[object]) -> Iterator[str]:
    ends = leaves(tree)
    yield f"{len(ends):,} leaves, depth {depth(tree)}." if tree.children else "1 leaf: no split was worth making."
    if len({leaf.label for leaf in ends}) == 1 < len(ends):
        yield "Every leaf gives the commonest class; --class-weight balanced, or --costs, makes a rare one count."


def _scores(title: str, ours: Evaluation[object], baseline: Evaluation[object]) -> str:
    def figures(result: Evaluation[object]) -> dict[str, str]:
        if result.errors:
            errors = result.root_mean_squared_error, result.mean_absolute_error
            root, absolute = (show_apart([error])[error] for error in errors)
            explained = f"{result.r_squared:.3f}".replace("nan", "-")
            return {"root mean squared error": root, "mean absolute error": absolute, "R²": explained}
        rates = {"accuracy": percent(result.accuracy), "balanced accuracy": percent(result.balanced_accuracy)}
        return rates if result.cost is None else rates | {"cost a row": f"{result.error:.4g}"}

    guess = "mean" if ours.errors else "commonest class" if ours.cost is None else "cheapest class"
    rows = [["the tree", *figures(ours).values()], [f"always the {guess}", *figures(baseline).values()]]
    return aligned([[title, *figures(ours)], *rows])
