"""What a learner offers. The offer only chooses the cases; it never changes how an answer is judged."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias, cast, get_args

import numpy as np
from attrs import evolve, frozen

from ptree import ID3, Conventions, Dialect, DiscreteTest, Leaf, Options, PtreeError, Test, subtrees
from ptree.conformance.cases import LIMITS, PRESETS, TASKS, Algorithm, Case, Task, is_numeric
from ptree.conformance.needs import NEEDS, REFUSALS, Need, needs
from ptree.conformance.protocol import KEYS, peer_name
from ptree.oracle.contracts.conventions import as_float32, options_in, with_conventions
from ptree.spec.options import NUMERIC_CRITERIA
from ptree.tree.schema import unknown

Policy: TypeAlias = Literal["majority", "learned", "impute", "surrogate"]
POLICIES: tuple[Policy, ...] = get_args(Policy)
OnRequest: TypeAlias = Literal[
    "absolute_error", "poisson", "ordered_subset", Policy, "min_branch_rows", "max_leaves", "costs"
]
ON_REQUEST: tuple[OnRequest, ...] = get_args(OnRequest)
"""An adapter ignores the keys that it does not know, so it is sent these options only if it asks for them."""

OPTION_OF = {"ordered_subset": "discrete"} | dict.fromkeys(NUMERIC_CRITERIA, "criterion")
OPTION_OF |= dict.fromkeys(POLICIES, "missing_policy")
"""The option that takes each of these names as its value. The other names are options themselves."""

PEER_LACKS: dict[str, tuple[Need, ...]] = {"sklearn": ("discrete",), "rpart": ("gaps", "weights")}


def requested_by(algorithm: Algorithm | None) -> set[str]:
    """The options of an algorithm that are sent only on request.

    >>> sorted(requested_by(Options(criterion="poisson", max_depth=2, max_leaves=3)))
    ['max_leaves', 'poisson']
    """
    if not isinstance(algorithm, Options):
        return set()
    values = {name for name, option in OPTION_OF.items() if getattr(algorithm, option) == name}
    return values | {name for name in ON_REQUEST if name not in OPTION_OF and getattr(algorithm, name)}


@frozen
class Offer:
    """The algorithm, tasks and kinds of table that a learner takes."""

    algorithm: Algorithm | None = None
    """`None` for a learner that follows the options of each case. Limits that are set here are in every case."""
    tasks: tuple[Task, ...] = TASKS
    without: frozenset[Need] = frozenset()
    also: frozenset[OnRequest] = frozenset()
    """Further options that the learner follows from case to case."""
    _conventions: tuple[tuple[str, object], ...] = ()

    def __attrs_post_init__(self) -> None:
        for task in set(self.tasks).difference(TASKS):
            raise unknown("task", task, TASKS)
        for need in self.without.difference(NEEDS):
            raise unknown("kind of table", need, REFUSALS)
        check_requests(self.also, self.algorithm)
        if {"discrete", "continuous"} <= self.without:
            raise PtreeError("a learner must offer discrete or continuous features")
        if isinstance(self.algorithm, Options) and callable(self.algorithm.criterion):
            raise PtreeError("an impurity function cannot be sent to a learner; use gain, gain_ratio or gini")

    def under(self, conventions: Conventions) -> "Offer":
        """The offer of a learner with these conventions. Those that are options are then sent in every case."""
        every = self.conventions | conventions
        algorithm = with_conventions(self.algorithm or ID3, every)
        return evolve(
            self, algorithm=algorithm if options_in(every) else self.algorithm, conventions=tuple(every.items())
        )

    @property
    def conventions(self) -> Conventions:
        return cast(Conventions, dict(self._conventions))

    @property
    def peer(self) -> str | None:
        return None if self.algorithm is None else peer_name(self.algorithm)

    def has(self, need: Need) -> bool:
        if need == "huge-numbers" and self.conventions.get("float32"):
            return False
        return need not in self.without and need not in PEER_LACKS.get(self.peer or "", ())

    def admits(self, case: Case) -> bool:
        """Whether the learner offers all that a case asks for."""
        if case.task not in self.tasks or not all(map(self.has, needs(case) - {"limits"})):
            return False
        if not self._has_requested(case):
            return False
        if self.peer or peer_name(case.options):
            # rpart refuses a table of one class, and scikit-learn merges classes that read alike.
            return peer_name(case.options) == self.peer and len(case.schema.classes) > 1 and not case.optional
        if "options" in KEYS[case.task] and not self._follows(cast(Options, case.options)):
            return False
        return all(self._makes(test) and self._applies(test, case) for test in _tests(case))

    def _has_requested(self, case: Case) -> bool:
        requested, tests = {*requested_by(self.algorithm), *self.also}, list(_tests(case))
        used = {*requested_by(case.options), case.schema.criterion, case.schema.costs and "costs"}
        used |= {"surrogate" for test in tests if test.surrogates}
        knows_missing = not requested.isdisjoint(POLICIES) or all(test.missing is None for test in tests)
        return case.schema.regression == is_numeric(self.algorithm) and used - {None} <= requested and knows_missing

    def _follows(self, options: Options) -> bool:
        """Whether these options are the learner's own, apart from those that it lets a case set."""
        own = self.algorithm if isinstance(self.algorithm, Options) else ID3
        free = [OPTION_OF.get(name, name) for name in requested_by(options) & self.also]
        free += [name for name in LIMITS if self.has("limits") and getattr(own, name) == getattr(ID3, name)]
        fixed = evolve(options, **{name: getattr(own, name) for name in free})
        return fixed == own if self.algorithm else self.has("limits") or fixed in PRESETS

    def _applies(self, test: Test, case: Case) -> bool:
        """Whether a given test treats the case's rows as the specification says, despite the conventions."""
        column = case.schema.position(test.feature)
        cells = [each[column] for each in (*(row.cells for row in case.rows), *case.queries)]
        if None in cells and case.task == "scores":
            return not self.conventions.get("missing_in_gain")
        policy = self.conventions.get("missing_policy", getattr(self.algorithm, "missing_policy", "divide"))
        if None in cells and test.missing is None and policy != "divide":
            return False
        if isinstance(test, DiscreteTest) or not self.conventions.get("float32"):
            return True
        exact = np.array([test.threshold, *cells], np.float64)
        rounded, is_low = as_float32(exact), exact[1:] <= exact[0]
        return all((is_low == (rounded[1:] <= threshold)).all() for threshold in (exact[0], rounded[0]))

    def _makes(self, test: Test) -> bool:
        """Whether a given test has the shape of the learner's own splits."""
        if not isinstance(self.algorithm, Options) or not isinstance(test, DiscreteTest):
            return True
        if self.algorithm.discrete == "multiway":
            return all(group and len(group) == 1 for group in test.values)
        return test.width == 2 and (self.algorithm.discrete != "one_vs_rest" or len(test.values[0] or ()) == 1)


def _tests(case: Case) -> Iterator[Test]:
    """The tests that a case gives to the learner, alone or in a tree."""
    nodes = subtrees(case.given) if case.given else ()
    return filter(None, [case.test, *(node.test for node in nodes if not isinstance(node, Leaf))])


def check_requests(names: Iterable[str], algorithm: Algorithm | None) -> None:
    """Refuse a further option that does not go with the algorithm."""
    for name in names:
        if name not in ON_REQUEST:
            raise unknown("further option", name, ON_REQUEST)
        if isinstance(algorithm, Dialect):
            raise PtreeError(f"a peer is sent its own options, so it cannot also follow {name}")
        if name in NUMERIC_CRITERIA and not is_numeric(algorithm):
            raise PtreeError(f"{name} needs a numeric target, so the algorithm must be regression")
        if name == "costs" and is_numeric(algorithm):
            raise PtreeError("costs apply to classes, so they do not go with regression")
