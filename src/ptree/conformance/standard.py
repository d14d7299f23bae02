"""How strictly a run judges answers, and under which conventions."""

from collections.abc import Sequence
from math import isclose
from typing import cast

import numpy as np
from attrs import evolve, field, frozen

import ptree
from ptree import ID3, Conventions, Options, Schema, Tree, Value
from ptree.conformance.cases import Algorithm, Case, Cells
from ptree.conformance.needs import limits_of
from ptree.conformance.protocol import KEYS
from ptree.formats.json_fields import as_number
from ptree.oracle.auditing.judge import Judge, judge_for
from ptree.oracle.contracts.conventions import as_float32, options_in, with_conventions
from ptree.spec.costs import expected_costs
from ptree.spec.ties import TOLERANCE, first_heaviest
from ptree.tree.schema import Prices

ROUNDING = 1e-9
"""How far a number in an answer may be from the exact one."""
LAST_DIGITS = 1e-14


@frozen
class Standard:
    """How strictly answers are judged, and under what conventions."""

    canonical: bool = False
    tolerance: float = TOLERANCE
    conventions: Conventions = field(factory=Conventions, hash=False)

    def __attrs_post_init__(self) -> None:
        judge_for(ID3, {"tolerance": self.tolerance})  # refuses a bad one

    def under(self, conventions: Conventions) -> "Standard":
        tolerance = conventions.get("tolerance", self.tolerance)
        return evolve(self, tolerance=tolerance, conventions=self.conventions | conventions)

    def applied(self, case: Case) -> Case:
        """The case as the learner takes it. A limit that the case itself sets stays."""
        if not (options_in(self.conventions) and isinstance(case.options, Options) and "options" in KEYS[case.task]):
            return case
        options = with_conventions(case.options, {**self.conventions, **limits_of(case.options)})
        return case if options == case.options else case.under(options)

    def beyond(self, case: Case) -> Conventions:
        """The conventions that the case's own options do not state."""
        stated = {name for name, each in self.conventions.items() if getattr(case.options, name, None) == each}
        return cast(Conventions, {name: each for name, each in self.conventions.items() if name not in stated})

    @property
    def switches(self) -> Conventions:
        switches = {name: each for name, each in self.conventions.items() if not hasattr(ID3, name)}
        return cast(Conventions, {"tolerance": self.tolerance} | switches)

    def judge_for(self, options: Algorithm) -> Judge:
        return judge_for(options, self.switches, self.canonical)

    def as_seen(self, cells: Cells, schema: Schema[Value]) -> Cells:
        """A query as the learner takes it."""
        if not self.conventions.get("float32"):
            return cells
        pairs = zip(schema.features, cells, strict=True)
        return tuple(as_float32(np.array(x)).item() if x and isinstance(f, ptree.Continuous) else x for f, x in pairs)

    def same_score(self, theirs: float, ours: float, unit: float = 1) -> bool:
        return abs(theirs - ours) <= max(ROUNDING, self.tolerance) * unit

    def same_number(self, theirs: object, ours: Value, tree: Tree[Value]) -> bool:
        """Of a tree's predictions. The target's distance from 0 excuses only the last digits."""
        numbers = [float(leaf.label) for leaf in ptree.leaves(tree)]
        digits = max(map(abs, numbers)) * (self.tolerance if self.tolerance > TOLERANCE else LAST_DIGITS)
        spread = (max(numbers) - min(numbers)) * max(ROUNDING, self.tolerance)
        return abs(as_number(theirs, "a label") - float(ours)) <= spread + digits

    def same_weight(self, theirs: float, ours: float) -> bool:
        return isclose(theirs, ours, rel_tol=max(ROUNDING, self.tolerance))

    def labels(self, weights: Sequence[float], prices: Prices | None = None) -> list[int]:
        """The positions of the classes that may be the label."""
        if prices:
            costs = expected_costs(np.array(weights), prices)
            tied = [k for k, cost in enumerate(costs) if cost * (1 - self.tolerance) <= costs.min()]
            return tied[:1] if self.canonical and self.tolerance == TOLERANCE else tied
        if self.canonical and self.tolerance == TOLERANCE:
            return [first_heaviest(weights)]
        return [k for k, weight in enumerate(weights) if weight >= max(weights) * (1 - self.tolerance)]
