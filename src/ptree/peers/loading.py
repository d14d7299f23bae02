"""A fitted scikit-learn, XGBoost or LightGBM model as a tree or an ensemble. Nothing here imports those libraries."""

import warnings
from collections.abc import Sequence
from importlib import import_module
from os import PathLike

import numpy as np

from ptree.arrays import Floats
from ptree.data.values import in_order
from ptree.errors import PtreeError
from ptree.export.probing.boundaries import probe_cells
from ptree.peers.converting import ensemble_of
from ptree.peers.stored import StoredModel
from ptree.prediction.rounding import answers_with_error
from ptree.tree.collector import collector_paused
from ptree.tree.ensemble import Ensemble
from ptree.tree.nodes import Tree
from ptree.tree.schema import Value

LIBRARIES = "xgboost", "lightgbm", "sklearn"
"""The wrappers of the first two also derive from scikit-learn's classes."""

CHECKED_ROWS = 300

LARGEST_INPUT = float(np.finfo(np.float32).max)
"""scikit-learn and XGBoost refuse a larger number."""


def load(model: object, *, category_columns: Sequence[str] | None = None) -> Tree[Value] | Ensemble[Value]:
    """A fitted model in ptree's terms: a `Tree` for one scikit-learn tree, and an `Ensemble` for a forest or a booster.

    The result sends every row to the model's own leaves, so a threshold can look a little off: it is the largest
    float64 that the model sends left. A model that ptree cannot reproduce is refused.

    LightGBM does not save which columns of a frame had the type `category`. If `load` cannot tell, it asks you to name
    them in `category_columns`.

    >>> import ptree
    >>> from sklearn.ensemble import GradientBoostingClassifier
    >>> model = GradientBoostingClassifier().fit([[1], [2], [3]], ["low", "low", "high"])
    >>> booster = load(model)
    >>> booster
    Ensemble(trees=<100 trees>, combine='sum', link='logistic', classes=('high', 'low'))
    >>> ptree.predict(booster, [[2.4], [2.6]])
    ['low', 'high']
    """
    ensemble = verified(read(model, category_columns))
    return ensemble.trees[0] if hasattr(model, "tree_") else ensemble


def load_ensemble(model: object) -> Ensemble[Value]:
    """`load`, with a single tree as a forest of one."""
    return verified(read(model))


def library_of(model: object) -> str:
    """The name of the package that a model comes from."""
    if isinstance(model, str | bytes | PathLike):
        raise PtreeError("expected a fitted model, not a file; open the file with its own library first")
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    for library in LIBRARIES:
        if library in packages:
            return library
    raise PtreeError(f"expected a fitted scikit-learn, XGBoost or LightGBM model, not a {type(model).__name__}")


def read(model: object, category_columns: Sequence[str] | None = None) -> StoredModel:
    """A model's arrays, from the reader of its library."""
    library = library_of(model)
    if category_columns is not None and library != "lightgbm":
        raise PtreeError("category_columns is only for LightGBM; this model knows its own categories")
    more = () if category_columns is None else (in_order("category_columns", category_columns),)
    try:
        stored: StoredModel = import_module(f"ptree.peers.{library}.loading").read(model, *more)
    except PtreeError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise PtreeError(
            f"cannot read this {type(model).__name__} ({_first_line(error)}); check that it is fitted, "
            f"and that ptree's manual lists this version of {library}"
        ) from error
    return stored


@collector_paused()
def verified(stored: StoredModel) -> Ensemble[Value]:
    """The ensemble, if it gives the library's own answers on rows at its thresholds. Libraries change."""
    if stored.obstacle:
        raise stored.obstacle
    if stored.combine == "sum" and len(stored.schema.classes) == 1:
        raise PtreeError("this booster was fitted on one class only, but it gives the probabilities of two")
    ensemble = ensemble_of(stored)
    zeros = np.zeros((len(ensemble.schema.features), 1))  # trees without splits have no thresholds
    cells = np.hstack([zeros, probe_cells(ensemble, CHECKED_ROWS)]).clip(-LARGEST_INPUT, LARGEST_INPUT)
    ours, error = answers_with_error(ensemble, cells, ensemble.precision)
    try:
        # A model that was fitted on a frame warns that these rows have no names.
        with warnings.catch_warnings(action="ignore"):
            theirs = np.asarray(stored.predict(cells.T), np.float64).reshape(len(ours), -1)
            labels = None if stored.label is None else np.asarray(stored.label(cells.T))
    except (TypeError, ValueError) as failure:
        raise _differs(f"its own predict fails on an array of rows ({_first_line(failure)})") from failure
    if theirs.shape != ours.shape:
        raise _differs(f"it gives {theirs.shape[1]} numbers for a row, where its trees give {ours.shape[1]}")
    for row in np.flatnonzero(~np.isclose(theirs, ours, rtol=0, atol=2 * error).all(axis=1))[:1]:
        raise _differs(f"for one row it answers {theirs[row].tolist()}, where its trees give {ours[row].tolist()}")
    if labels is not None and not _labels_agree(labels.tolist(), ours, error, stored.schema.classes):
        raise _differs("its labels are not the most probable classes")
    return ensemble


def _labels_agree(labels: list[Value], probabilities: Floats, error: Floats, classes: tuple[Value, ...]) -> bool:
    may_win = probabilities + 2 * error >= (probabilities - 2 * error).max(axis=1, keepdims=True)
    return all(label in classes and wins[classes.index(label)] for label, wins in zip(labels, may_win, strict=True))


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:200]


def _differs(difference: str) -> PtreeError:
    return PtreeError(f"ptree cannot reproduce this model, so it does not load it: {difference}")
