"""What a case needs of a learner, and what a learner offers."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Literal, TypeAlias, cast, get_args

import numpy as np
from attrs import evolve, field, frozen

from ptree import (
    ID3,
    Conventions,
    Discrete,
    DiscreteSplit,
    DiscreteTest,
    Leaf,
    Options,
    PtreeError,
    Test,
    Tree,
    Value,
    subtrees,
)
from ptree.conformance.cases import LIMITS, PRESETS, TASKS, Algorithm, Case, Task
from ptree.conformance.extras import Extra, apart_from, check_extras, is_asked_for
from ptree.conformance.protocol import KEYS, peer_name
from ptree.oracle.contracts.conventions import as_float32, options_in, with_conventions
from ptree.spec.partition import branch_of_each_value
from ptree.tree.questions import NO_BRANCH
from ptree.tree.schema import unknown

Refusal: TypeAlias = Literal[
    "one-class", "zero-weights", "empty-columns", "unseen-values", "awkward-text", "huge-numbers", "extreme-targets"
]
REFUSALS: tuple[Refusal, ...] = get_args(Refusal)

Need: TypeAlias = Refusal | Literal["gaps", "weights", "limits", "extremes", "many_classes", "discrete", "continuous"]
NEEDS: dict[Need, str] = {
    "one-class": "a table of one class",
    "zero-weights": "weights of 0",
    "empty-columns": "a column with no known value",
    "unseen-values": "values that have no branch",
    "awkward-text": "values or classes that are not plain words",
    "huge-numbers": "numbers too large for float32",
    "extreme-targets": "huge, tiny or very close targets",
    "gaps": "missing values",
    "weights": "weights",
    "limits": "limits such as max_depth",
    "extremes": "huge, tiny or very close numbers",
    "many_classes": "more than two classes",
    "discrete": "discrete features",
    "continuous": "continuous features",
}
"""Each in words, the narrowest first."""

PEER_LACKS: dict[str, tuple[Need, ...]] = {"sklearn": ("discrete",), "rpart": ("gaps", "weights")}

ORDINARY = 1e-4, 1e6
"""The sizes of numbers, and of the steps between them, that are not extreme."""
LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


@lru_cache(maxsize=2048)
def needs(case: Case) -> frozenset[Need]:
    features, weights = case.schema.features, {row.weight for row in case.rows}
    table = [*(row.cells for row in case.rows), *case.queries]
    columns = [{cells[j] for cells in table} for j in range(len(features))]
    values = [(each, cells) for each, cells in zip(features, columns, strict=True) if isinstance(each, Discrete)]
    numbers = [cells - {None} for each, cells in zip(features, columns, strict=True) if not isinstance(each, Discrete)]
    targets = {float(row.label) for row in case.rows if row.weight} if case.schema.regression else set()
    found: dict[Need, bool] = {
        "one-class": len(case.schema.classes) == 1 or (len(targets) == 1 and not case.given),
        "zero-weights": 0 in weights,
        "empty-columns": any(set(cells) == {None} for cells in zip(*(row.cells for row in case.rows), strict=True)),
        "unseen-values": any(cells - {None, *each.values} for each, cells in values)
        or (case.given is not None and lacks_branches(case.given)),
        "awkward-text": not all(map(_is_plain, case.names)),
        "huge-numbers": any(abs(cast(float, x)) > LARGEST_FLOAT32 for x in weights.union(*numbers)),
        "extreme-targets": _is_extreme(targets),
        "gaps": any(None in cells for cells in columns),
        "weights": bool(weights - {1}),
        "limits": isinstance(case.options, Options) and case.options != _with_limits_of(ID3, case.options, LIMITS),
        "extremes": any(map(_is_extreme, [*cast(list[set[float]], numbers), targets, *zip(weights)])),
        "many_classes": not targets and len({*case.schema.classes, *(row.label for row in case.rows)}) > 2,
        "discrete": bool(values),
        "continuous": bool(numbers),
    }
    return frozenset(need for need, needed in found.items() if needed)


def lacks_branches(tree: Tree[Value]) -> bool:
    """Does some split have no branch for one of its feature's values?"""
    splits = (node for node in subtrees(tree) if isinstance(node, DiscreteSplit))
    return any(NO_BRANCH in branch_of_each_value(each.values, tree.schema.discrete(each.feature)) for each in splits)


def _is_extreme(numbers: Iterable[float]) -> bool:
    sizes = [*map(abs, numbers), *(b - a for a, b in pairwise(sorted(numbers)))]
    return any(size and not ORDINARY[0] <= size <= ORDINARY[1] for size in sizes)


def _is_plain(name: Value) -> bool:
    return isinstance(name, str) and bool(re.fullmatch(r"[\w+-]+", name)) and name not in ("NA", "null")


def limits_of(algorithm: Algorithm | None) -> dict[str, object]:
    """The minimums and maximums that are set."""
    names = (name for name in Conventions.__annotations__ if name.startswith(("min_", "max_")))
    options = algorithm if isinstance(algorithm, Options) else ID3
    return {name: getattr(options, name) for name in names if getattr(options, name) != getattr(ID3, name)}


def _with_limits_of(source: Options, options: Options, names: Iterable[str]) -> Options:
    return evolve(options, **{name: getattr(source, name) for name in names})


@frozen
class Offer:
    """What a learner does. It is asked nothing else."""

    algorithm: Algorithm | None = None
    """`None` for a learner that follows the options of each case. Limits that are set here are in every case."""
    tasks: tuple[Task, ...] = TASKS
    without: frozenset[Need] = frozenset()
    also: frozenset[Extra] = frozenset()
    """Further options that it follows from case to case."""
    conventions: Conventions = field(factory=Conventions, hash=False, kw_only=True)

    def __attrs_post_init__(self) -> None:
        for task in set(self.tasks).difference(TASKS):
            raise unknown("task", task, TASKS)
        for name in self.without.difference(NEEDS):
            raise unknown("kind of table", name, REFUSALS)
        check_extras(self.also, self.algorithm)
        if {"discrete", "continuous"} <= self.without:
            raise PtreeError("a learner must offer discrete or continuous features")
        if isinstance(self.algorithm, Options) and callable(self.algorithm.criterion):
            raise PtreeError("an impurity function cannot be sent to a learner; use gain, gain_ratio or gini")

    def under(self, conventions: Conventions) -> "Offer":
        """Those that are options are then in every case. With no algorithm, they are settings of ID3."""
        algorithm = with_conventions(self.algorithm or ID3, every := self.conventions | conventions)
        return evolve(self, algorithm=algorithm if options_in(every) else self.algorithm, conventions=every)

    @property
    def peer(self) -> str | None:
        return None if self.algorithm is None else peer_name(self.algorithm)

    def has(self, need: Need) -> bool:
        if need == "huge-numbers" and self.conventions.get("float32"):
            return False
        return need not in self.without and need not in PEER_LACKS.get(self.peer or "", ())

    def admits(self, case: Case) -> bool:
        if case.task not in self.tasks or not all(map(self.has, needs(case) - {"limits"})):
            return False
        if not is_asked_for(case, self.algorithm, self.also):
            return False
        if self.peer or peer_name(case.options):
            # rpart refuses a table of one class, and scikit-learn merges classes that read alike.
            return peer_name(case.options) == self.peer and len(case.schema.classes) > 1 and not case.optional
        if "options" in KEYS[case.task] and not self._follows(cast(Options, case.options)):
            return False
        nodes = subtrees(case.given) if case.given else ()
        tests = filter(None, [case.test, *(node.test for node in nodes if not isinstance(node, Leaf))])
        return all(self._makes(test) and self._applies(test, case) for test in tests)

    def _follows(self, options: Options) -> bool:
        own = self.algorithm
        options = apart_from(self.also, options, own if isinstance(own, Options) else ID3)
        if not isinstance(own, Options):
            return self.has("limits") or options in PRESETS
        free = [name for name in LIMITS if self.has("limits") and getattr(own, name) == getattr(ID3, name)]
        return options == _with_limits_of(options, own, free)

    def _applies(self, test: Test, case: Case) -> bool:
        """Do the learner's conventions leave a given test doing to the case's rows what the specification says?"""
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
        if not isinstance(self.algorithm, Options) or not isinstance(test, DiscreteTest):
            return True
        if self.algorithm.discrete == "multiway":
            return all(group and len(group) == 1 for group in test.values)
        return test.width == 2 and (self.algorithm.discrete != "one_vs_rest" or len(test.values[0] or ()) == 1)
