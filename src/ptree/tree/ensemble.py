"""Several trees that answer together: a forest or a booster that another program has fitted (rule 19)."""

from math import isfinite
from typing import Generic, Literal, TypeAlias, get_args

from attrs import evolve, frozen

from ptree.errors import PtreeError
from ptree.tree.nodes import KeepsDerived, Tree, require_tree
from ptree.tree.notation import Stored
from ptree.tree.schema import L, L_co, Schema

Combine: TypeAlias = Literal["mean", "sum"]
Link: TypeAlias = Literal["identity", "exp", "logistic", "softmax"]
Precision: TypeAlias = Literal["float64", "float32"]
Refused: TypeAlias = Literal["missing", "unseen"]
"""Missing values, or categories that the model never saw."""


@frozen(repr=False, getstate_setstate=False)
class Ensemble(Stored, KeepsDerived, Generic[L_co]):
    """Trees, and how their answers combine. `ptree.peers.load` makes one from a fitted model.

    A forest takes the mean of its trees' probabilities or numbers. A booster has one or more outputs. Each output has a
    starting value, each tree adds its number to one output, and the link turns those sums into the answer.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2]], [-1.0, 3.0], regression=True))
    >>> booster = ptree.Ensemble((tree, tree), tree.schema, combine="sum", start=(10.0,), outputs=(0, 0))
    >>> ptree.predict(booster, [[1], [2]])
    [8.0, 16.0]
    """

    trees: tuple[Tree[L_co] | Tree[float], ...]
    """A forest's trees have the ensemble's schema. A booster's trees have its features, and predict numbers."""
    schema: Schema[L_co]
    combine: Combine = "mean"
    """`"mean"` for a forest, and `"sum"` for a booster. Only a booster uses the next three fields."""
    start: tuple[float, ...] = ()
    """The starting value of each output. There is an output for each class under `"softmax"`, and otherwise one."""
    outputs: tuple[int, ...] = ()
    """For each tree, the output that it adds to."""
    link: Link = "identity"
    """With two classes, `"logistic"` gives the probability of the second class."""
    precision: Precision = "float64"
    """The type in which the original program adds up the trees. ptree always adds in float64."""
    refuses: tuple[Refused, ...] = ()
    """The inputs for which the original program has no answer, so that `predict` refuses them too."""

    def __attrs_post_init__(self) -> None:
        for name, kind in ("combine", Combine), ("link", Link), ("precision", Precision):
            _require_choice(name, getattr(self, name), get_args(kind))
        for name in "trees", "start", "outputs", "refuses":
            if not isinstance(getattr(self, name), tuple):
                raise PtreeError(f"{name} must be a tuple, not a {type(getattr(self, name)).__name__}")
        for refused in self.refuses:
            _require_choice("each of refuses", refused, get_args(Refused))
        _check_trees(self)
        if self.combine == "sum":
            _check_booster(self)
        elif self.start or self.outputs or self.link != "identity":
            raise PtreeError("a forest has no start, outputs or link; for a booster, combine must be 'sum'")

    def __repr__(self) -> str:
        trees = f"<{len(self.trees):,} tree{'s' * (len(self.trees) != 1)}>"
        link = f", link={self.link!r}" if self.combine == "sum" else ""
        classes = "" if self.schema.regression else f", classes={self.schema.classes}"
        return f"Ensemble(trees={trees}, combine={self.combine!r}{link}{classes})"


Model: TypeAlias = Tree[L] | Ensemble[L]
"""Anything that `predict` takes."""


def require_model(model: object) -> None:
    """Refuse anything but a tree or an ensemble."""
    if hasattr(model, "predict"):
        raise PtreeError(
            f"expected a tree or an ensemble, not a {type(model).__name__}; "
            "pass ptree.peers.load(model) for another library's model, or model.tree_ for ptree's own estimator"
        )
    if not isinstance(model, Ensemble):
        require_tree(model)


def trees_of(model: Model[object]) -> tuple[Tree[object], ...]:
    """The trees of an ensemble, or the one tree."""
    return model.trees if isinstance(model, Ensemble) else (model,)


def for_numbers(schema: Schema[object]) -> Schema[float]:
    """The schema of a booster's trees: the same features, and a numeric target."""
    return evolve(Schema[float](schema.features, ()), criterion="squared_error", reading=schema.reading)


def _require_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise PtreeError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def _check_trees(ensemble: Ensemble[object]) -> None:
    if not ensemble.trees:
        raise PtreeError("an ensemble needs at least one tree")
    if not isinstance(ensemble.schema, Schema):
        raise PtreeError(f"schema must be a Schema, not a {type(ensemble.schema).__name__}")
    if ensemble.schema.costs:
        raise PtreeError("an ensemble cannot have costs")
    expected = for_numbers(ensemble.schema) if ensemble.combine == "sum" else ensemble.schema
    for number, tree in enumerate(ensemble.trees):
        require_tree(tree)
        if tree.schema.features != expected.features:
            raise PtreeError(f"tree {number} has other features than the ensemble")
        if tree.schema != expected:
            target = f"numbers, under {expected.criterion}" if expected.regression else "the ensemble's classes"
            raise PtreeError(f"tree {number} must predict {target}")


def _check_booster(booster: Ensemble[object]) -> None:
    classes = len(booster.schema.classes)
    if booster.schema.regression:
        links, target = ["identity", "exp", "logistic"], "a numeric target"
    else:
        links, target = ["logistic", "softmax"] if classes == 2 else ["softmax"], f"{classes} classes"
    if booster.link not in links:
        raise PtreeError(f"the link {booster.link!r} does not fit {target}; use {' or '.join(map(repr, links))}")
    width = classes if booster.link == "softmax" else 1
    if len(booster.start) != width or not all(isinstance(x, int | float) and isfinite(x) for x in booster.start):
        raise PtreeError(f"start must have one finite number for each output, and there are {width}")
    is_output = [isinstance(output, int) and 0 <= output < width for output in booster.outputs]
    if len(is_output) != len(booster.trees) or not all(is_output):
        raise PtreeError(f"outputs must have one whole number from 0 to {width - 1} for each tree")
