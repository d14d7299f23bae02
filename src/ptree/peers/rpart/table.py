"""The table as rpart sees it: priors become weights, losses become costs, and ordered factors take their order."""

from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import numpy as np
from attrs import evolve, fields, frozen

from ptree.arrays import Floats
from ptree.data.dataset import Dataset
from ptree.data.values import matcher
from ptree.errors import PtreeError
from ptree.peers.inputs import spelled_as
from ptree.spec.numeric import with_criterion
from ptree.spec.partition import Node
from ptree.spec.weights import share, sums_by
from ptree.tree.nodes import Tree
from ptree.tree.schema import CostMatrix, Discrete, Feature, L, L_co, Value

Ordered: TypeAlias = tuple[str | tuple[str, tuple[Value, ...]], ...]
"""Each ordered factor: its name, alone or with its levels from low to high."""


@frozen(eq=False, repr=False, kw_only=True)
class WithTree(Dataset[L_co]):
    """A table with the tree that rpart is said to have grown from it. The tree shows how ties fell in R."""

    fitted: Tree[object]


def with_tree(data: Dataset[L], tree: Tree[object]) -> Dataset[L]:
    return WithTree(**_fields(data), fitted=tree)


def _fields(data: Dataset[object]) -> dict[str, Any]:
    return {each.alias: getattr(data, each.name) for each in fields(Dataset) if each.init}


@frozen(eq=False, repr=False, kw_only=True)
class Prepared(Dataset[L_co]):
    """A dataset whose weights give rpart's probabilities, and whose costs then give its labels."""

    case_weights: Floats
    """The weights that the caller gave, without the priors. Surrogates use these weights."""
    exact: bool
    """Whether the case weights add up without rounding."""
    altered: Floats
    """The factor by which each class is weighted in choosing splits: the "altered priors" of rpart's vignette.
    The classes after the last one that has a row are left out."""
    ordered: frozenset[str]
    """The discrete features that are cut like numbers."""
    fitted: Tree[object] | None
    """See `WithTree`."""


def prepared(node: Node[object]) -> Prepared[object]:
    return cast(Prepared[object], node.data)


def prepare(data: Dataset[L], prior: Sequence[float] | None, loss: CostMatrix | None, ordered: Ordered) -> Prepared[L]:
    fitted = data.fitted if isinstance(data, WithTree) else None
    factors = dict(_with_levels(each, data) for each in ordered)
    for name, levels in factors.items():
        data = _in_order(data, name, levels)
    logical = [each.name for each in data.schema.features if is_logical(each)]
    given = data.weights if (data.weights != 1).any() else _without_empty_rows(data, fitted)

    if not data.schema.regression:
        data, altered = _with_priors(evolve(data, weights=given), prior, loss)
    elif prior or loss:
        raise PtreeError("prior and loss are for classes, but the target is a number")
    else:
        data, altered = with_criterion(evolve(data, weights=given), "squared_error"), np.ones(1)
    return Prepared(
        **_fields(data),
        case_weights=given,
        exact=bool(given.sum() < 2**32 and not (given % 2**-10).any()),
        altered=altered,
        ordered=frozenset([*factors, *logical]),
        fitted=fitted,
    )


def is_logical(feature: Feature) -> bool:
    """R treats a logical column as the numbers 0 and 1."""
    return isinstance(feature, Discrete) and {*map(type, feature.values)} == {bool}


def _without_empty_rows(data: Dataset[object], fitted: Tree[object] | None) -> Floats:
    """R drops a row whose every feature is missing, unless the call has weights. Weights of 1 count too."""
    weights: Floats = data.weights * ~np.isnan(data.cells).all(axis=0)
    if fitted and fitted.weight > weights.sum() + 0.5:
        return data.weights
    if not weights.any():
        raise PtreeError("rpart leaves out the rows in which every feature is missing, and there are no others")
    return weights


def _with_priors(data: Dataset[L], prior: Sequence[float] | None, loss: CostMatrix | None) -> tuple[Dataset[L], Floats]:
    classes, targets = len(data.classes), np.where(data.weights > 0, data.targets, 0)
    totals, size = sums_by(targets, data.weights, classes), targets.max() + 1
    for name, given in ("prior", prior), ("loss", loss):
        if given and not size <= len(given) <= classes:
            raise PtreeError(f"{name} has {len(given)} entries, but the classes are {list(data.classes[:size])}")

    priors, factors = totals / totals.sum(), np.ones(classes)
    if prior:
        priors = np.pad(prior, (0, classes - len(prior)))
        factors = share(priors * totals.sum(), totals)
        for position in np.flatnonzero((totals > 0) & (priors == 0))[:1]:
            raise PtreeError(f"a prior of 0 is not supported for {data.classes[position]!r}, which has rows")
    matrix = (np.max(loss) if loss else 1) * (1 - np.eye(classes))
    if loss:
        matrix[:size, :size] = np.array(loss)[:size, :size]
    class_losses = matrix[:size, :size].sum(axis=1) + (size == 1)

    # In its probabilities, but not in its labels or splits, rpart raises a class's total weight to at least 1.
    light = np.where(totals > 0, np.minimum(totals, 1), 1)
    matrix /= light[:, None]
    costs = None if (matrix == 1 - np.eye(classes)).all() else tuple(map(tuple, matrix.tolist()))
    data = evolve(data, weights=data.weights * (factors * light)[targets], schema=evolve(data.schema, costs=costs))
    return data, class_losses / np.average(class_losses, weights=priors[:size]) / light[:size]


def _with_levels(factor: str | tuple[str, tuple[Value, ...]], data: Dataset[object]) -> tuple[str, tuple[Value, ...]]:
    """On the command line, a factor is `size:lo,mid,hi` or `size:lo<mid<hi`."""
    if not isinstance(factor, str) or factor in data.features:
        return (factor, ()) if isinstance(factor, str) else factor
    name, _, levels = factor.partition(":")
    return name, tuple(map(str.strip, levels.split("," if "," in levels else "<") if levels else ()))


def _in_order(data: Dataset[L], name: str, levels: Sequence[Value]) -> Dataset[L]:
    feature, position = data.schema[name], data.schema.position(name)
    if not isinstance(feature, Discrete):
        raise PtreeError(f"feature {name!r} is continuous, so it cannot be an ordered factor")
    if not levels:
        return data
    if len(set(levels)) < len(levels):
        raise PtreeError(f"ordered lists a level of {name!r} twice")
    codes = list(map(matcher(levels), feature.values))
    if None in codes:
        raise PtreeError(f"ordered does not list the level {feature.values[codes.index(None)]!r} of {name!r}")
    features, cells = list(data.schema.features), data.cells.copy()
    features[position] = Discrete(name, spelled_as(levels, feature.values))
    cells[position] = np.array([*codes, np.nan])[np.fmin(cells[position], len(codes)).astype(np.intp)]
    return evolve(data, schema=evolve(data.schema, features=tuple(features)), cells=cells)


def require_orders(data: Dataset[object], ordered: Ordered) -> None:
    """Refuse an ordered factor whose order is only alphabetical, which is what a file without an order gives."""
    for name, levels in (_with_levels(each, data) for each in ordered if data.places.source):
        values = getattr(data.schema[name], "values", ())
        if not levels and len(values) > 2 and {*map(type, values)} == {str} and list(values) == sorted(values):
            raise PtreeError(
                f"{data.places.source} does not say how {list(values[:8])} are ordered; list them from low to high, as "
                f"in ordered={name}:LOW,MIDDLE,HIGH"
            )
