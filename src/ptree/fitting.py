"""A small, accurate tree with no settings: how `fit` grows it. `analysis/tree_size.py` decides how far to prune it."""

from collections.abc import Mapping
from itertools import permutations
from math import ceil
from typing import Generic, Literal, NamedTuple, TypeAlias

import numpy as np
from attrs import evolve

from ptree.analysis.cross_validation import part_of
from ptree.analysis.fit_checks import check_not_measurements, checked
from ptree.analysis.groups import groups_of
from ptree.analysis.tree_size import best_pruning, first_least
from ptree.data import Dataset, reweigh
from ptree.errors import PtreeError
from ptree.growing import Options, Progress, build
from ptree.pruning import recount
from ptree.spec.costs import listed, with_costs
from ptree.spec.options import DiscreteSplits
from ptree.spec.ties import TOLERANCE
from ptree.tree import Discrete, Tree
from ptree.tree.schema import L

ClassWeight: TypeAlias = Literal["balanced"] | Mapping[L, float]


def fit(
    data: Dataset[L],
    *,
    max_leaves: int | None = None,
    max_depth: int | None = None,
    min_branch_rows: float | None = None,
    class_weight: ClassWeight[L] | None = None,
    costs: Mapping[tuple[L, L], float] | None = None,
    progress: Progress = None,
) -> Tree[L]:
    """A small, accurate tree for classes or numbers. Cross-validation chooses its size.

    Ids, names and free text are left out, and `tree.schema.left_out` lists them. Neither the order of the rows nor the
    scale of the weights changes the tree. A table that would give a misleading tree is refused.

    `max_leaves`, `max_depth`, `min_branch_rows` and `costs` are as in `Options`, and `progress` is as in `build`.
    `class_weight` is `"balanced"` or a factor for each class. It changes the splits and the labels, but the leaves keep
    their true counts.

    >>> import ptree
    >>> rows = [{"name": f"guest {age}", "age": age, "fare": "full" if age > 15 else "half"} for age in range(60)]
    >>> tree = fit(ptree.dataset(rows, "fare"))
    >>> print(ptree.to_text(tree))
    age <= 15.5: half (16)
    age > 15.5: full (44)
    >>> tree.schema.left_out, ptree.predict_one(tree, {"age": 9})
    (('name',), 'half')
    """
    data = checked(data)
    check_not_measurements(data)  # the command line and the estimators are told what kind of target they have
    return fit_checked(data, Settings(max_leaves, max_depth, min_branch_rows, class_weight, costs), progress)


class Settings(NamedTuple, Generic[L]):
    """The caller's arguments to `fit`."""

    max_leaves: int | None = None
    max_depth: int | None = None
    min_branch_rows: float | None = None
    class_weight: ClassWeight[L] | None = None
    costs: Mapping[tuple[L, L], float] | None = None


def fit_checked(data: Dataset[L], settings: Settings[L], progress: Progress = None) -> Tree[L]:
    """`fit`, for a table that `checked` has returned, or for some of its rows."""
    if settings.class_weight is not None and data.schema.regression:
        raise PtreeError("class_weight needs classes, but the target is a number")
    data = _noting_complete_features(_in_own_order(data))
    weighted = data if settings.class_weight is None else _in_own_order(reweigh(data, settings.class_weight))
    options, groups = _options(data, settings), groups_of(weighted)
    if not groups.any():  # there is one group, so nothing can be held out
        tree = build(weighted, evolve(options, max_depth=0))
    else:
        kinds, tried = _ways_to_split_categories(weighted), []
        for i, kind in enumerate(kinds):
            step = part_of(progress, i / len(kinds), (i + 1) / len(kinds))
            tried.append(best_pruning(weighted, groups, evolve(options, discrete=kind), step))
        tree = tried[first_least(np.array([each.loss for each in tried]))].tree
    return tree if settings.class_weight is None else recount(tree, data)


def _options(data: Dataset[L], settings: Settings[L]) -> Options:
    least_rows = settings.min_branch_rows
    options = Options(
        criterion="squared_error" if data.schema.regression else "entropy",
        missing_policy="learned",
        max_leaves=settings.max_leaves,
        max_depth=settings.max_depth,
        min_branch_rows=_least_rows(data) if least_rows is None else least_rows,
        costs=settings.costs if settings.class_weight is None else _costs_with_class_weight(data, settings),
    )
    if 0 < options.min_branch_rows < 1:
        raise PtreeError(f"min_branch_rows is a number of rows, not a share, so it cannot be {least_rows}")
    return options


def _least_rows(data: Dataset[object]) -> int:
    """The default for a branch. It grows slowly with the rarest class, so a branch can isolate part of that class.

    A numeric target counts as one class: 500 rows give 3, and 20,000 rows give 10.
    """
    rarest_class = int(np.unique(data.targets, return_counts=True)[1].min())
    return max(2, ceil(np.cbrt(rarest_class) / 3 - TOLERANCE))


def _ways_to_split_categories(data: Dataset[object]) -> list[DiscreteSplits]:
    """Subsets make the shortest trees. But among very many values, a subset can beat every true split by chance."""
    most_values = max((len(each.values) for each in data.schema.features if isinstance(each, Discrete)), default=0)
    return ["ordered_subset", "one_vs_rest"] if most_values > max(3, len(data) ** 0.5) else ["ordered_subset"]


def _costs_with_class_weight(data: Dataset[L], settings: Settings[L]) -> dict[tuple[L, L], float]:
    """Costs that give true counts the same labels as weighted counts would get (rule 17.2)."""
    classes, weighted = data.classes, reweigh(data, settings.class_weight or {})
    before, after = (np.bincount(data.targets, each.weights, len(classes)).tolist() for each in (data, weighted))
    factors = [float(f"{new / old:.12g}") if old else 1.0 for old, new in zip(before, after, strict=True)]
    given = with_costs(data.schema, listed(settings.costs) or ()).costs
    pairs = permutations(range(len(classes)), 2)
    return {(classes[i], classes[j]): factors[i] * (given[i][j] if given else 1) for i, j in pairs}


def _in_own_order(data: Dataset[L]) -> Dataset[L]:
    """The rows that have weight, sorted, so that they fall into the same folds in whatever order they came."""
    keys = [*data.cells, data.weights, data.numbers if data.schema.regression else data.targets]
    order = np.lexsort(keys if data.groups is None else [data.groups, *keys])
    return data.take(order[data.weights[order] > 0])


def _noting_complete_features(data: Dataset[L]) -> Dataset[L]:
    """The tree remembers which features had no missing value, so that its text need not mention any."""
    complete = tuple(name for name, cells in zip(data.features, data.cells, strict=True) if not np.isnan(cells).any())
    return evolve(data, schema=evolve(data.schema, reading=evolve(data.schema.reading, complete=complete)))
