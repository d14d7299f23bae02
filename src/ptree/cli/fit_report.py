"""The paragraphs that `ptree fit` prints around its tree."""

from argparse import Namespace
from collections.abc import Iterator, Mapping

import numpy as np

from ptree.analysis import Evaluation, importances
from ptree.cli.scores import importance_table
from ptree.data.dataset import Dataset
from ptree.data.quantities import amount
from ptree.files.tables import Loaded
from ptree.formats.wording import aligned, percent, show, show_apart, show_number
from ptree.oracle.words import counted
from ptree.tree import Tree, depth, leaves

MOST_FEATURES = 10
"""Only this many of the most important features are listed."""


def heading(arguments: Namespace, loaded: Loaded, tree: Tree[object]) -> Iterator[str]:
    """What was predicted, from what, and anything about the target that the user should check."""
    data, left_out = loaded.data, tree.schema.left_out
    kind = "a number" if data.schema.regression else f"{len(data.classes):,} class{'es' * (len(data.classes) > 1)}"
    features = counted(len(data.features) - len(left_out), "feature")
    rows = counted(len(data), "row" if arguments.counts is None else "counted case")
    yield f"Predicting {show(loaded.target)} ({kind}) from {features} of {rows}."
    if arguments.target is None:
        yield "The target is the last column; --target names another."
    if len(data.classes) > 4 and all(amount(str(label)) for label in data.classes):
        yield "Each of its numbers is a class; --regression predicts it as a number."
    empty = data.schema.left_out
    ids = [*loaded.ids, *(name for name in left_out if name not in empty)]
    for reason, names in ("as ids or free text", ids), ("as empty", empty):
        if names:
            yield f"Left out, {reason}: {', '.join(map(show, names))}."
    if data.schema.regression:
        yield from _outliers(data)


def _outliers(data: Dataset[object]) -> Iterator[str]:
    """A few extreme targets can hold so much of the variance that no split seems to matter."""
    (rows,) = data.weights.nonzero()
    numbers, shares = data.numbers[rows], data.weights[rows] / data.weights.sum()
    squares = shares * np.square(numbers - shares @ numbers)
    is_extreme = squares > np.maximum(0.05, 10 * shares) * squares.sum()
    if 2 * squares[is_extreme].sum() > squares.sum():
        places = (f"{data.places.where(row)} ({show_number(data.numbers[row])})" for row in rows[is_extreme].tolist())
        share = percent(squares[is_extreme].sum() / squares.sum(), places=0)
        yield f"{share} of the target's variance is on {', '.join(dict.fromkeys(places))}."
        yield "That dominates the tree and its score. If it is a mistake or a missing-value code, correct it."


def about_tree(arguments: Namespace, tree: Tree[object]) -> Iterator[str]:
    """The tree's size, and what its labels mean."""
    ends = leaves(tree)
    if not tree.children:
        yield "1 leaf: no allowed split did clearly better on held-out rows. ptree build grows the full tree."
        return
    yield f"{len(ends):,} leaves, depth {depth(tree)}."
    if arguments.class_weight:
        yield "The class weights chose the splits and labels, and set the cost of a mistake on each class."
        yield "The numbers of rows are the true ones, and so are the rates that --format table lists."
    elif len({leaf.label for leaf in ends}) == 1 and not tree.schema.regression:
        yield "Every leaf gives the same class, at a different rate; --format table lists the rates."
        yield "--class-weight balanced, or --costs, makes a rare class count for more."


def scores(folds: int, ours: Evaluation[object], baselines: Mapping[str, Evaluation[object]]) -> str:
    """The held-out scores of the tree, above the scores for giving every row the same answer."""
    rows = [[name, *_figures(result).values()] for name, result in {"the tree": ours, **baselines}.items()]
    return aligned([[f"on held-out rows ({folds} folds)", *_figures(ours)], *rows])


def _figures(result: Evaluation[object]) -> dict[str, str]:
    if result.errors:
        errors = result.root_mean_squared_error, result.mean_absolute_error
        root, absolute = (show_apart([error])[error] for error in errors)
        return {"root mean squared error": root, "mean absolute error": absolute, "R²": _rounded(result.r_squared)}
    rates = {"accuracy": percent(result.accuracy), "balanced accuracy": percent(result.balanced_accuracy)}
    rates |= {"AUC": _rounded(result.auc), "Brier score": _rounded(result.brier)}
    return rates if result.cost is None else rates | {"mean cost": f"{result.error:.4g}"}


def _rounded(figure: float) -> str:
    return "-" if np.isnan(figure) else f"{figure:z.3f}"


def assumptions(arguments: Namespace, data: Dataset[object], groups: int) -> Iterator[str]:
    """What must be true for the scores to hold on new rows. `groups` is the number of groups that were held out."""
    if arguments.groups is not None:
        name = show(arguments.groups)
        yield f"The rows of each {name} were held out together ({groups:,} groups), so the score is for a new group."
    else:
        if groups < len(data):
            yield f"Rows with equal features may be copies, so they were held out together ({groups:,} different rows)."
        yield "The score assumes that rows are independent. If some share a person or a site, use --groups."
    if data.schema.reading.weighted:
        yield "Each row is one case, and counts in the score by its weight."


def important_features(tree: Tree[object]) -> str:
    """The features that the tree uses, the most important first."""
    shares = sorted(((name, share) for name, share in importances(tree).items() if share), key=lambda pair: -pair[1])
    more = f"\nand {len(shares) - MOST_FEATURES} more" * (len(shares) > MOST_FEATURES)
    return importance_table(dict(shares[:MOST_FEATURES])) + more
