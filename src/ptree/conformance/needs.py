"""What a case asks of a learner, and what a learner offers."""

import re
from itertools import pairwise
from typing import Literal, TypeAlias, cast, get_args

from attrs import evolve, frozen

from ptree.conformance.cases import LIMITS, TASKS, Case, Task
from ptree.conformance.wire import KEYS, peer_name
from ptree.errors import PtreeError
from ptree.growing import ID3, Dialect, Options
from ptree.spec.options import PRESETS
from ptree.spec.partition import branch_of_each_value
from ptree.tree import Continuous, Discrete, DiscreteSplit, DiscreteTest, Value, subtrees
from ptree.tree.questions import NO_BRANCH
from ptree.tree.schema import unknown

Need: TypeAlias = Literal["discrete", "continuous", "gaps", "weights", "many_classes", "limits", "extremes"]
NEEDS: tuple[Need, ...] = get_args(Need)

PEER_LACKS: dict[str, tuple[Need, ...]] = {"sklearn": ("discrete",), "rpart": ("gaps", "weights")}

ORDINARY = 1e-4, 1e6
"""The sizes of numbers, and of the steps between them, that are not extreme."""


def needs(case: Case) -> frozenset[Need]:
    features, weights = case.schema.features, [row.weight for row in case.rows]
    nodes = list(subtrees(case.given)) if case.given else []
    columns = list(zip(*(row.cells for row in case.rows), *case.queries, strict=True)) or [()] * len(features)
    numbers = [
        set(cells) - {None} for each, cells in zip(features, columns, strict=True) if isinstance(each, Continuous)
    ]
    discrete = [(each, cells) for each, cells in zip(features, columns, strict=True) if isinstance(each, Discrete)]
    names = [*case.schema.names, *case.schema.classes, *(value for each, _ in discrete for value in each.values)]
    found: dict[Need, bool] = {
        "discrete": bool(discrete),
        "continuous": bool(numbers),
        # A value that is unseen, or that has no branch, goes the way of a gap (rule 9.2).
        "gaps": any(None in cells for cells in columns)
        or any(set(cells) - set(each.values) for each, cells in discrete)
        or any(
            NO_BRANCH in branch_of_each_value(node.values, cast(Discrete, case.schema[node.feature]))
            for node in nodes
            if isinstance(node, DiscreteSplit)
        ),
        "weights": any(weight != 1 for weight in weights),
        "many_classes": len({*case.schema.classes, *(row.label for row in case.rows)}) > 2,
        "limits": isinstance(case.options, Options) and case.options != unlimited(case.options),
        "extremes": any(_is_extreme(sorted(cast(set[float], each))) for each in numbers)
        or any(_is_extreme([weight]) for weight in weights)
        or not all(map(_is_plain, names)),
    }
    return frozenset(need for need, needed in found.items() if needed)


def unlimited(options: Options) -> Options:
    return evolve(options, **{name: getattr(ID3, name) for name in LIMITS})


def _is_extreme(numbers: list[float]) -> bool:
    sizes = [*map(abs, numbers), *(b - a for a, b in pairwise(numbers))]
    return any(size and not ORDINARY[0] <= size <= ORDINARY[1] for size in sizes)


def _is_plain(name: Value) -> bool:
    return isinstance(name, str) and bool(re.fullmatch(r"[\w+-]+", name)) and name not in ("NA", "null")


@frozen
class Offer:
    """What a learner does. It is asked nothing else."""

    algorithm: Options | Dialect | None = None
    """`None` for a learner that follows the options of each case. Limits that are set here are in every case."""
    tasks: tuple[Task, ...] = TASKS
    without: frozenset[Need] = frozenset()

    def __attrs_post_init__(self) -> None:
        for what, given, choices in ("task", self.tasks, TASKS), ("capability", sorted(self.without), NEEDS):
            for name in given:
                if name not in choices:
                    raise unknown(what, name, choices)
        if {"discrete", "continuous"} <= self.without:
            raise PtreeError("a learner must offer discrete or continuous features")
        if isinstance(self.algorithm, Options) and callable(self.algorithm.criterion):
            raise PtreeError("an impurity function cannot be sent to a learner; use gain, gain_ratio or gini")
        if isinstance(self.algorithm, Dialect):
            peer_name(self.algorithm)

    def has(self, need: Need) -> bool:
        lacks = PEER_LACKS.get(peer_name(self.algorithm), ()) if isinstance(self.algorithm, Dialect) else ()
        return need not in self.without and need not in lacks

    def admits(self, case: Case) -> bool:
        if case.task not in self.tasks or not all(map(self.has, needs(case) - {"limits"})):
            return False
        if isinstance(self.algorithm, Dialect) or isinstance(case.options, Dialect):
            # rpart refuses a table of one class, and scikit-learn merges classes that read alike.
            return type(case.options) is type(self.algorithm) and len(case.schema.classes) > 1 and not case.optional
        if "options" in KEYS[case.task] and not self._follows(case.options):
            return False
        nodes = subtrees(case.given) if case.given else ()
        tests = [case.test, *(node.test for node in nodes if isinstance(node, DiscreteSplit))]
        return all(self._makes(test) for test in tests if isinstance(test, DiscreteTest))

    def _follows(self, options: Options) -> bool:
        own = self.algorithm
        if not isinstance(own, Options):
            return self.has("limits") or options in PRESETS.values()
        free = [name for name in LIMITS if self.has("limits") and getattr(own, name) == getattr(ID3, name)]
        return options == evolve(own, **{name: getattr(options, name) for name in free})

    def _makes(self, test: DiscreteTest) -> bool:
        if not isinstance(self.algorithm, Options):
            return True
        if self.algorithm.discrete == "multiway":
            return all(group and len(group) == 1 for group in test.values)
        return test.width == 2 and (self.algorithm.discrete == "subset" or len(test.values[0] or ()) == 1)
