"""Checks on the steps that a caller has put into a `Learner`, so that a mistake in a step is reported by its name."""

import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import get_args
from weakref import WeakKeyDictionary

import numpy as np
from attrs import evolve, frozen

from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.growing.learners import Choice, Learner, StepName
from ptree.spec.candidates import Candidates
from ptree.spec.partition import Node
from ptree.tree.nodes import Leaf
from ptree.tree.questions import Test, checked
from ptree.tree.schema import Discrete, L, Schema

SPARE_SPLITS = 100
"""A learner may make one split for each feature, and this many more, before a node has to lose a row."""


def with_checks(learner: Learner) -> Learner:
    """The same learner, but each step that is not the textbook's has its answers checked."""
    steps = {name: getattr(learner, name) for name in get_args(StepName) if not learner.is_textbook(name)}
    for name, step in steps.items():
        if not callable(step):
            raise PtreeError(f"the learner's {name} must be a function, not {reprlib.repr(step)}")
    # `definition.scored` checks the scores of every learner.
    unchecked = [name for name, step in steps.items() if name != "score" and not isinstance(step, _CheckedStep)]
    wrapped = {name: _CheckedStep(steps[name], _CHECKS[name]) for name in unchecked}
    return evolve(learner, **wrapped)  # type: ignore[arg-type]  # a wrapper gives what its step gives


class Stalls:
    """Counts the splits in a row that left a node with all its rows, and refuses a learner that would never end."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self.counts = WeakKeyDictionary[Node[object], int]()

    def partition(self, node: Node[L], test: Test) -> Sequence[Node[L] | None]:
        """The learner's own `partition`, with the check."""
        parts = self.learner.partition(node, test)
        self.check(node, test, parts)
        return parts

    def check(self, node: Node[object], test: Test, parts: Sequence[Node[object] | None]) -> None:
        for part in parts:
            if part and len(part.rows) >= len(node.rows):
                self.counts[part] = count = self.counts.get(node, 0) + 1
                if count > len(node.data.features) + SPARE_SPLITS:
                    steps: list[StepName] = ["candidates", "choose", "partition"]
                    changed = " or ".join(name for name in steps if not self.learner.is_textbook(name))
                    raise PtreeError(
                        f"the learner does not stop: its {changed} step keeps giving a split, now on "
                        f"{test.feature!r}, with all of a node's rows in one branch; make such a node a leaf"
                    )


@frozen
class _CheckedStep:
    step: Callable[..., object]
    check: Callable[..., object]
    """Gets the step's answer and then the step's arguments, and gives the answer to use."""

    def __call__(self, *arguments: object) -> object:
        return self.check(self.step(*arguments), *arguments)


def _wrong(name: StepName, expected: str, answer: object) -> PtreeError:
    return PtreeError(f"{name} must give {expected}, not {reprlib.repr(answer)}")


def _stop(answer: object, _: Node[object]) -> object:
    if isinstance(answer, np.ndarray) and answer.size != 1:
        raise _wrong("stop", "one true or false answer", answer)
    return answer


def _candidates(answer: object, *_: object) -> Iterator[Candidates]:
    if not isinstance(answer, Iterable):
        raise _wrong("candidates", "a list of Candidates", answer)
    for batch in answer:
        if not isinstance(batch, Candidates):
            raise _wrong("candidates", "only Candidates", batch)
        yield batch


def _choose(answer: object, node: Node[object], _: object) -> object:
    if answer is None:
        return None
    if not isinstance(answer, Choice) or not isinstance(answer.test, Test) or not np.isscalar(answer.score):
        raise _wrong("choose", "a Choice(test, score) or None", answer)
    try:
        _require_known(checked(answer.test), node.data.schema)
    except PtreeError as error:
        raise PtreeError(f"choose gave a test that cannot be used: {error}") from None
    return answer


def _require_known(test: Test, schema: Schema[object]) -> None:
    feature = schema[test.feature]
    values = [value for group in getattr(test, "values", ()) for value in group or ()]
    if isinstance(feature, Discrete) and (unknown := [value for value in values if value not in feature.codes]):
        raise PtreeError(f"feature {test.feature!r} has no value {unknown[0]!r}")


def _partition(answer: object, _: Node[object], test: Test) -> object:
    parts = list(answer) if isinstance(answer, Iterable) else []
    if len(parts) != test.width or not all(isinstance(part, Node | None) for part in parts):
        raise _wrong("partition", f"a Node or None for each of the test's {test.width} branches", answer)
    return parts


def _leaf(answer: object, _: Node[object]) -> object:
    if not isinstance(answer, Leaf):
        raise _wrong("leaf", "a Leaf", answer)
    return answer


def _prepare(answer: object, _: Dataset[object]) -> object:
    if not isinstance(answer, Dataset):
        raise _wrong("prepare", "a Dataset", answer)
    return answer


_CHECKS: dict[StepName, Callable[..., object]] = {
    "stop": _stop,
    "candidates": _candidates,
    "choose": _choose,
    "partition": _partition,
    "leaf": _leaf,
    "prepare": _prepare,
}
