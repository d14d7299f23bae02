"""What a diagnosis works with: a program's answers, and the variants under which they can be judged again."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import TypeAlias

import numpy as np
from attrs import frozen
from toolz import merge

from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.growing import Algorithm, Options
from ptree.oracle.auditing import accepted
from ptree.oracle.auditing.findings import Finding, Outcome, outcome_of, undecided
from ptree.oracle.contracts.contract import Change, Contract
from ptree.tree.nodes import Tree
from ptree.tree.schema import Continuous

Settings: TypeAlias = Mapping[str, object]
"""Options, conventions and other arguments, under the names by which a user declares them."""

Check: TypeAlias = Callable[[Settings, Change], Iterable[Finding]]
"""Judges one answer, as if these settings had been declared and the program made this mistake."""

IDLE_SPLIT = Finding("should_be_leaf", "A18", "under these variants, a split of the tree would not divide its rows")


@frozen
class Cause:
    """A known mistake that would give this tree."""

    name: str
    description: str

    def __str__(self) -> str:
        return self.description


def unchanged(contract: Contract) -> Contract:
    return contract


@frozen
class Variant:
    """One way in which a program may differ from what was declared: a convention, a mistake, or both."""

    settings: tuple[tuple[str, object], ...] = ()
    """How a user would declare it. A mistake cannot be declared."""
    cause: Cause | None = None
    change: Change = unchanged
    """What a mistake does to the contract."""
    trait: str | None = None
    """The variant matters only to observations with this trait."""
    sign: "Callable[[Observation], bool] | None" = None
    """For a mistake that shows only in the tree as a whole: whether an answer shows it."""

    def matters_to(self, observation: "Observation") -> bool:
        return self.trait is None or self.trait in observation.traits


Variants: TypeAlias = tuple[Variant, ...]


def settings_of(variants: Iterable[Variant]) -> dict[str, object]:
    """Where two variants set the same name, the later one wins."""
    return merge(dict(each.settings) for each in variants)


class Observation:
    """One table and what a program made of it. Each judgement is worked out once, and only up to its first fault."""

    def __init__(
        self,
        data: Dataset[object],
        algorithm: Algorithm,
        tree: Tree[object] | None,
        findings: Sequence[Finding],
        check: Check,
        traits: Iterable[str] = (),
    ) -> None:
        self.data, self.algorithm, self.check = data, algorithm, check
        self.tree = tree
        """`None` if the program shows only its predictions."""
        self.traits = frozenset([*traits, *_traits(data, algorithm, tree)])
        self._judged: dict[Variants, tuple[Finding, ...]] = {(): tuple(findings)}
        self._has_idle_split = any(each.kind == accepted.ONE_BRANCH.kind for each in findings)

    def findings(self, variants: Variants) -> tuple[Finding, ...]:
        if variants not in self._judged:
            self._judged[variants] = self._judge(variants)
        return self._judged[variants]

    def outcome(self, variants: Variants) -> Outcome:
        return outcome_of(self.findings(variants))

    def fault(self, variants: Variants) -> str | None:
        """The kind of the first fault, if there is one."""
        return next((each.kind for each in self.findings(variants) if each.outcome == "fail"), None)

    def _judge(self, variants: Variants) -> tuple[Finding, ...]:
        def change(contract: Contract) -> Contract:
            return reduce(lambda changed, variant: variant.change(changed), variants, contract)

        found: list[Finding] = []
        try:
            if any(variant.sign and variant.sign(self) for variant in variants):
                return ()
            for finding in self.check(settings_of(variants), change):
                # An audit accepts a split that divides nothing. But if a variant such as float32 is what makes the
                # split idle, then the program told apart values that the variant merges, and the variant is refuted.
                is_refuting = finding.kind == accepted.ONE_BRANCH.kind and not self._has_idle_split
                found.append(IDLE_SPLIT if is_refuting else finding)
                if found[-1].outcome == "fail":
                    break
        except PtreeError as error:  # these variants cannot be used together, or not on this table
            return (undecided(error),)
        return tuple(found)


def _traits(data: Dataset[object], algorithm: Algorithm, tree: Tree[object] | None) -> Iterable[str]:
    if tree and any(isinstance(each, Continuous) for each in data.schema.features):
        yield "thresholds"  # predictions do not show where a threshold is
    yield from ("continuous" if isinstance(each, Continuous) else "discrete" for each in data.schema.features)
    if np.isnan(data.cells).any():
        yield "gaps"
    if (data.weights != 1).any():
        yield "weights"
    if isinstance(algorithm, Options):
        yield from ["gain_ratio"] * (algorithm.criterion == "gain_ratio")
        yield from ["max_depth"] * (algorithm.max_depth is not None)
