"""One question for a learner."""

from collections.abc import Sequence
from functools import cached_property
from math import nan
from typing import Literal, TypeAlias, get_args

import numpy as np
from attrs import evolve, frozen

from ptree import C45, CART, ID3, Dialect, Discrete, Feature, Options, Schema, Test, Tree, Value, size
from ptree.data.columns import NO_CODE
from ptree.data.dataset import Dataset
from ptree.data.infer import checked_weights
from ptree.data.table import Table
from ptree.spec.options import NUMERIC_CRITERIA

Task: TypeAlias = Literal[
    "build",
    "scores",
    "partition",
    "predict",
    "pre_prune",
    "prune_reduced_error",
    "prune_error_based",
    "prune_cost_complexity",
    "cost_complexity_path",
]
TASKS: tuple[Task, ...] = get_args(Task)

PRESETS = ID3, C45, CART

LIMITS = ("max_depth", "min_branch_weight", "min_gain", "min_split_rows")
"""The options that only stop growth. The others make the algorithm."""

Algorithm: TypeAlias = Options | Dialect
"""The specification's options, or a peer's."""

Cells: TypeAlias = tuple[Value | None, ...]


@frozen
class Row:
    cells: Cells
    label: Value
    weight: float = 1


@frozen(cache_hash=True)
class Case:
    """Each task uses some of the fields, as docs/protocol.md lists them."""

    id: str
    task: Task
    schema: Schema[Value]
    rows: tuple[Row, ...] = ()
    options: Algorithm = ID3
    queries: tuple[Cells, ...] = ()
    test: Test | None = None
    given: Tree[Value] | None = None
    """The tree to prune or to predict with."""
    confidence: float = 0.25
    subtree_raising: bool = True
    alpha: float = 0
    cost: Literal["error", "entropy", "gini"] = "error"
    optional: bool = False
    """A learner may refuse this input."""

    @property
    def tree(self) -> Tree[Value]:
        assert self.given is not None
        return self.given

    @property
    def size(self) -> tuple[int, int]:
        return len(self.rows) + (size(self.given) if self.given else 0), len(self.schema.features) + len(self.queries)

    @property
    def names(self) -> list[Value]:
        """Of its features, classes and discrete values."""
        values = (value for each in self.schema.features if isinstance(each, Discrete) for value in each.values)
        return [*self.schema.names, *self.schema.classes, *values]

    def under(self, options: Algorithm) -> "Case":
        """The same table with other options. A numeric one names their criterion."""
        criterion = getattr(options, "criterion", None) if self.schema.regression else None
        return evolve(self, options=options, schema=evolve(self.schema, criterion=criterion))

    @cached_property
    def data(self) -> Dataset[Value]:
        """The rows, with just the case's features and classes; what only validation rows have follows those."""
        live = [row for row in self.rows if row.weight]
        features = tuple(
            evolve(each, values=tuple(dict.fromkeys([*each.values, *known(live, j)])))
            if isinstance(each, Discrete)
            else each
            for j, each in enumerate(self.schema.features)
        )
        cells = [[_code(each, row.cells[j]) for row in self.rows] for j, each in enumerate(features)]
        data = Dataset(
            Schema(features, self.schema.classes, self.schema.criterion),
            np.array(cells, np.float64).reshape(len(features), len(self.rows)),
            np.zeros(len(self.rows), np.intp),
            checked_weights(np.array([row.weight for row in self.rows], np.float64), Table((), len(self.rows), True)),
        )
        if self.schema.regression:
            return evolve(data, numbers=np.array([row.label for row in self.rows], np.float64))
        classes = tuple(dict.fromkeys([*self.schema.classes, *(row.label for row in live)]))
        targets = np.array(
            [classes.index(row.label) if row.label in classes else NO_CODE for row in self.rows], np.intp
        )
        return evolve(data, schema=Schema(features, classes), targets=targets)


def is_numeric(algorithm: Algorithm | None) -> bool:
    """Whether an algorithm is for a numeric target."""
    return isinstance(algorithm, Options) and algorithm.criterion in NUMERIC_CRITERIA


def known(rows: Sequence[Row], column: int) -> list[Value]:
    """The cells of a column that are not missing."""
    return [cell for row in rows if (cell := row.cells[column]) is not None]


def fitted(case: Case) -> Case:
    """A case of training rows, with only the values and classes that its rows of positive weight have."""
    live = [row for row in case.rows if row.weight]
    features = tuple(
        evolve(each, values=tuple(sorted(set(known(live, j))))) if isinstance(each, Discrete) else each
        for j, each in enumerate(case.schema.features)
    )
    classes = tuple(label for label in case.schema.classes if any(row.label == label for row in live))

    def fits(cells: Cells) -> bool:
        pairs = zip(features, cells, strict=True)
        return all(cell is None or not isinstance(each, Discrete) or cell in each.codes for each, cell in pairs)

    schema = Schema(features, classes, case.schema.criterion)
    rows = tuple(row for row in case.rows if (schema.regression or row.label in classes) and fits(row.cells))
    return evolve(case, schema=schema, rows=rows, queries=tuple(filter(fits, case.queries)))


def _code(feature: Feature, cell: Value | None) -> Value:
    if cell is None:
        return nan
    return feature.codes.get(cell, nan) if isinstance(feature, Discrete) else cell
