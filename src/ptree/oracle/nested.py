"""The nested dictionaries that tutorials build: `{feature: {value: subtree}}`, with bare labels as leaves."""

import math
import re
import reprlib
from collections.abc import Callable, Mapping
from typing import TypeAlias, cast

from ptree.data.labelled import Dataset
from ptree.data.values import as_value, matcher, plain, sort_key
from ptree.errors import PtreeError
from ptree.growing.definition import Recursion, run
from ptree.limits import MAX_NODES
from ptree.spec.leaves import split
from ptree.tree.nodes import Leaf, Tree, preorder
from ptree.tree.questions import DiscreteTest, Test, ThresholdTest
from ptree.tree.schema import Continuous, Discrete, Feature, L, Schema, Value, unknown

Spelling: TypeAlias = Callable[[str, str], tuple[str, object]]
"""From a question and one of its answers, both as text, to the feature and that answer in the usual spelling."""

Question: TypeAlias = tuple[Test, list[object]]

_COMPARISON = re.compile(r"\s*(<=|≤|<|>=|≥|>)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*")
_OPPOSITES = {"<=": ">", "<": ">="}


def from_nested(nested: object, data: Dataset[L] | Schema[L], spelling: Spelling | None = None) -> Tree[L]:
    """Read `{feature: {answer: subtree}}` as a tree without counts, with the features and classes of the data.

    An answer is a value, a tuple of values, `"!=value"` for all other values, or one of a pair of comparisons:
    `"<=0.5"` and `">0.5"`, or `"<0.5"` and `">=0.5"`. A feature may be given by its column number.

    >>> import ptree
    >>> data = ptree.dataset([[3.1], [3.6]], ["否", "是"], names=["绩点"])
    >>> from_nested({"绩点": {"<=3.346": "否", ">3.346": "是"}}, data).test
    ThresholdTest(feature='绩点', threshold=3.346, missing=None)

    `spelling` turns any other question and answer into those:

    >>> def chinese(question, answer):
    ...     feature, _, number = question.rstrip("?").partition("小于")
    ...     return feature, {"小于": f"<={number}", "大于": f">{number}"}.get(answer, answer)
    >>> from_nested({"绩点小于3.346?": {"小于": "否", "大于": "是"}}, data, chinese).test
    ThresholdTest(feature='绩点', threshold=3.346, missing=None)
    """
    known = data.schema if isinstance(data, Dataset) else data
    if not isinstance(known, Schema):
        raise PtreeError(f"a nested dictionary is read with its Dataset, not with a {type(data).__name__}")
    reader = _Reader(known, spelling)
    questions: dict[int, Question] = {}

    def below(visit: tuple[object, int]) -> list[tuple[object, int]]:
        node, depth = visit
        if not isinstance(node, Mapping):
            reader.label(node)
            return []
        if id(node) not in questions:
            questions[id(node)] = reader.question(node)
        if depth >= len(questions):
            raise PtreeError("the nested dictionary contains itself")
        return [(child, depth + 1) for child in questions[id(node)][1]]

    for count, _ in enumerate(preorder((nested, 0), below)):
        if count == MAX_NODES:
            raise PtreeError(f"the nested dictionary is past the limit of {MAX_NODES:,} nodes")
    schema = cast(Schema[L], reader.schema())

    def build(node: object) -> Recursion[Tree[L]]:
        if not isinstance(node, Mapping):
            return Leaf(cast(L, reader.label(node)), (), schema)
        (test, branches), children = questions[id(node)], list[Tree[L]]()
        for branch in branches:
            children.append((yield build(branch)))
        return split(test, Leaf(cast(L, None), (), schema), tuple(children))

    recursion: Recursion[Tree[L]] = build(nested)
    return run(recursion)


class _Reader:
    """Reads keys and labels with the data's spelling, and collects those that the data does not have."""

    def __init__(self, known: Schema[object], spelling: Spelling | None) -> None:
        self.known, self.spelling = known, spelling
        self.values = {f.name: f.values if isinstance(f, Discrete) else () for f in known.features}
        self.matchers = {name: matcher(values) for name, values in self.values.items()}
        self.match_class = matcher(known.classes)
        self.discrete: dict[str, bool] = {}
        self.new_values: dict[str, dict[Value, None]] = {name: {} for name in known.names}
        self.new_classes: dict[object, None] = {}

    def schema(self) -> Schema[object]:
        def as_used(feature: Feature) -> Feature:
            name = feature.name
            if self.discrete.get(name, isinstance(feature, Discrete)):
                return Discrete(name, (*self.values[name], *sorted(self.new_values[name], key=sort_key)))
            return Continuous(name)

        return Schema(tuple(map(as_used, self.known.features)), (*self.known.classes, *self.new_classes))

    def label(self, leaf: object) -> object:
        if plain(leaf) is None:
            raise PtreeError(f"a subtree must be a dictionary or a label, not {reprlib.repr(leaf)}")
        if (code := self.match_class(leaf)) is not None:
            return self.known.classes[code]
        self.new_classes[plain(leaf)] = None
        return plain(leaf)

    def question(self, node: Mapping[object, object]) -> Question:
        asked, branches = next(iter(node.items()), (None, None))
        if len(node) != 1 or not isinstance(branches, Mapping) or not branches:
            raise PtreeError(f"a split must be {{feature: {{answer: subtree, ...}}}}, not {reprlib.repr(node)}")
        spelled = [self.spelling(str(asked), str(key)) if self.spelling else (asked, key) for key in branches]
        names = {self._feature(name) for name, _ in spelled}
        if len(names) > 1:
            raise PtreeError(f"the answers to {asked!r} are about different features: {sorted(names)}")
        name, answers, children = names.pop(), [answer for _, answer in spelled], list(branches.values())

        # A value that only looks like a comparison, such as the age band "<=30", is a value.
        compares = any(_comparison(answer) for answer in answers) and not any(
            self.matchers[name](answer) is not None for answer in answers
        )
        if self.discrete.setdefault(name, not compares) == compares:
            raise PtreeError(f"feature {name!r} is split both by a threshold and by its values")
        return _threshold(name, answers, children) if compares else self._grouping(name, answers, children)

    def _feature(self, key: object) -> str:
        if str(key) in self.known.positions:
            return str(key)
        if str(key).isdecimal() and int(str(key)) < len(self.known.names):
            return self.known.names[int(str(key))]
        raise PtreeError(f"the tree does not fit the data: {unknown('feature', key, self.known.names)}")

    def _grouping(self, name: str, answers: list[object], children: list[object]) -> Question:
        groups = [self._group(name, answer) for answer in answers]
        listed = [value for group in groups for value in group or ()]
        if len(set(listed)) < len(listed) or groups.count(None) > 1:
            raise PtreeError(f"two answers about {name!r} take the same value: {reprlib.repr(answers)}")

        def rank(value: Value) -> tuple[object, ...]:
            code = self.matchers[name](value)
            return len(self.values[name]) if code is None else code, sort_key(value)

        # A dictionary's order is an accident, so the branches are put in the order of rule 3.
        groups = [group and tuple(sorted(group, key=rank)) for group in groups]
        keys = [(math.inf,) if group is None else (len(group), *map(rank, group)) for group in groups]
        order = sorted(range(len(groups)), key=keys.__getitem__)
        return DiscreteTest(name, tuple(groups[i] for i in order)), [children[i] for i in order]

    def _group(self, name: str, answer: object) -> tuple[Value, ...] | None:
        if isinstance(answer, tuple | frozenset):
            return tuple(self._value(name, each) for each in answer)
        if isinstance(answer, str) and answer.startswith(("!=", "≠")) and self.matchers[name](answer) is None:
            return None
        return (self._value(name, answer),)

    def _value(self, name: str, answer: object) -> Value:
        if (code := self.matchers[name](answer)) is not None:
            return self.values[name][code]
        value = as_value(answer)
        if value is None or value != value:
            raise PtreeError(f"{reprlib.repr(answer)} cannot be a value of {name!r}")
        self.new_values[name][value] = None
        return value


def _comparison(answer: object) -> tuple[str, float] | None:
    found = _COMPARISON.fullmatch(answer) if isinstance(answer, str) else None
    return found and (found[1].replace("≤", "<=").replace("≥", ">="), float(found[2]))


def _threshold(name: str, answers: list[object], children: list[object]) -> Question:
    sides = dict(zip(map(_comparison, answers), children, strict=True))
    for side, low in sides.items():
        if side and len(answers) == 2 and (high := (_OPPOSITES.get(side[0], ""), side[1])) in sides:
            threshold = side[1] if side[0] == "<=" else math.nextafter(side[1], -math.inf)
            if math.isfinite(threshold):
                return ThresholdTest(name, threshold), [low, sides[high]]
    raise PtreeError(
        f"a threshold on {name!r} needs two answers such as '<=0.5' and '>0.5', not {reprlib.repr(answers)}"
    )
