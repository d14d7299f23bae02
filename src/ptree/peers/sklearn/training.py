"""What the audit of a scikit-learn model starts from: its trees, its parameters and its table."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, frozen

from ptree.data.dataset import Dataset
from ptree.oracle.auditing.findings import Finding
from ptree.oracle.contracts.conventions import can_part
from ptree.peers.float32 import in_float32
from ptree.peers.loading import read
from ptree.peers.sklearn.draws import Growing
from ptree.peers.sklearn.loading import CRITERIA, version_of
from ptree.peers.sklearn.routing import Routed
from ptree.peers.sklearn.sweeping import SortedColumns
from ptree.peers.sklearn.tree_audit import growing_of, tree_findings
from ptree.peers.stored import StoredModel, StoredTree
from ptree.peers.training import training_rows
from ptree.spec.numeric import with_criterion
from ptree.spec.ties import TOLERANCE
from ptree.tree.schema import Schema, unknown

WRONG_FIGURES = "wrong_label", "wrong_counts"


@frozen(eq=False, slots=False)
class Training:
    """How a model with exact splits was fitted."""

    stored: StoredModel
    settings: Mapping[str, Any]
    members: list[Any]
    """The `DecisionTreeClassifier` or `DecisionTreeRegressor` of each tree."""
    version: tuple[int, ...]
    table: Dataset[object]
    """In float32, with the caller's weights."""

    @cached_property
    def columns(self) -> SortedColumns:
        return SortedColumns.of(self.table.cells)

    def growing(self, number: int) -> Growing:
        """How one tree was grown."""
        member = self.members[number]
        settings = {**self.settings, "criterion": member.criterion} if self.stored.combine == "sum" else self.settings
        if settings.get("warm_start"):  # the parameters may have changed between two calls of fit
            settings = member.get_params()
        if settings["criterion"] == "friedman_mse" and self.version >= (1, 9):  # it has become another name for this
            settings = {**settings, "criterion": "squared_error"}
        return growing_of(settings, len(self.table.features), settings.get("splitter", member.splitter) == "random")

    def findings(
        self, number: int, tree: StoredTree, table: Dataset[object], routed: Routed, tolerance: float = TOLERANCE
    ) -> Iterator[Finding]:
        """Check one tree. Where this version has rules that ptree does not follow, only a wrong figure is a fault."""
        for finding in tree_findings(self.growing(number), tree, table, routed, self.columns, tolerance):
            if finding.outcome == "fail" and finding.kind not in WRONG_FIGURES and self._other_rules:
                yield evolve(finding, outcome="undecided", message=f"{finding.message}; but {self._other_rules}")
            else:
                yield finding

    @cached_property
    def _other_rules(self) -> str | None:
        if self.version < (1, 9) and np.isnan(self.table.cells).any():
            return "scikit-learn before 1.9 has other rules for missing values"
        if self.version < (1, 8):
            below, above = self.columns.values[:, :-1], self.columns.values[:, 1:]
            if ((below < above) & ~can_part(below, above)).any():
                return "scikit-learn before 1.8 has other rules for values that are within 1e-7"
            if self.table.schema.criterion == "absolute_error":
                return "scikit-learn before 1.8 has other rules for absolute_error"
        return None

    @property
    def causes(self) -> tuple[str, ...]:
        """What else can make the first tree fail."""
        causes = {
            "with warm_start, earlier trees may have been fitted on another table": self.settings.get("warm_start"),
            f"{self._other_rules}, and has known faults there": self._other_rules,
        }
        return tuple(cause for cause, applies in causes.items() if applies)


def training_of(model: Any, data: Dataset[object], params: Mapping[str, object]) -> Training:
    """`params` take the place of the model's own parameters."""
    stored, settings = read(model), model.get_params(deep=False)
    for name in params.keys() - settings.keys():
        raise unknown(f"parameter of {type(model).__name__}", name, tuple(settings))
    rows = training_rows(stored, data)
    schema: Schema[object] = rows.schema
    if schema.regression:
        table = Dataset(schema, rows.cells, np.zeros(len(rows.targets), np.intp), rows.weights, numbers=rows.targets)
    else:
        table = Dataset(schema, rows.cells, rows.targets.astype(np.intp), rows.weights)
    table = in_float32(table, "scikit-learn")
    if schema.criterion:
        criterion = CRITERIA.get({**settings, **params}["criterion"]) if stored.combine == "mean" else None
        table = with_criterion(table, criterion or schema.criterion)
    members = [model] if hasattr(model, "tree_") else list(getattr(model.estimators_, "flat", model.estimators_))
    return Training(stored, {**settings, **params}, members, version_of(), table)
