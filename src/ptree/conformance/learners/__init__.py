"""The two ways to reach a learner: as a program, and as a Python function."""

from collections.abc import Mapping
from typing import Protocol, TypeAlias

from ptree.conformance.cases import Case
from ptree.conformance.verdicts import Verdict

Answer: TypeAlias = Mapping[str, object]

RESULTS = frozenset({"tree", "skip", "error", "scores", "branches", "labels", "probabilities", "alphas"})
"""An answer has at least one of these keys."""


class Learner(Protocol):
    def ask(self, case: Case, timeout: float) -> Answer | Verdict:
        """The answer to a case or, if none came, why."""
