"""The trees that tutorials build, above all `{feature: {value: subtree}}`, read with the help of their table."""

import math
import re
import reprlib
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeAlias, cast

from attrs import evolve

from ptree import limits
from ptree.analysis.editing import subtree
from ptree.data.dataset import Dataset
from ptree.data.values import as_value, is_number, matcher, plain, sort_key
from ptree.errors import PtreeError
from ptree.formats.json_fields import LARGEST
from ptree.formats.json_nodes import read_nodes
from ptree.formats.json_tree import schema_from_document
from ptree.growing.definition import Recursion, run
from ptree.oracle.loading.shapes import NO, OPERATOR, OPERATORS, YES, Branch, Node, read_node, unreadable
from ptree.pruning import recount
from ptree.spec.leaves import split
from ptree.tree.nodes import Leaf, Tree, preorder
from ptree.tree.questions import DiscreteTest, Test, ThresholdTest
from ptree.tree.schema import Continuous, Discrete, Feature, L, Schema, Value
from ptree.tree.traverse import walk

Spelling: TypeAlias = Callable[[str, str], tuple[str, object]]
"""Takes a question and one of its answers, both as text. Gives the feature, and the answer in the usual spelling."""

_NUMBER = re.compile(r"(?:np\.\w+\()?([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\)?")
_THE_REST = {"other", "others", "otherwise", "else", "rest", "其他", "其它"}


def from_nested(nested: object, data: Dataset[L] | Schema[L], spelling: Spelling | None = None) -> Tree[L]:
    """Read `{feature: {answer: subtree}}` as a tree without counts, with the features and classes of the data.

    An answer is a value, a tuple of values, `"!=value"` for all other values, or one of a pair of comparisons such as
    `"<=0.5"` and `">0.5"`. A feature may be given by its column number. docs/reference/oracle.md lists other shapes.

    >>> import ptree
    >>> data = ptree.dataset([[3.1], [3.6]], ["否", "是"], names=["绩点"])
    >>> from_nested({"绩点": {"<=3.346": "否", ">3.346": "是"}}, data).test
    ThresholdTest(feature='绩点', threshold=3.346, missing=None)
    >>> from_nested({"feature": 0, "threshold": 3.346, "left": "否", "right": {"label": "是"}}, data).test
    ThresholdTest(feature='绩点', threshold=3.346, missing=None)

    `spelling` turns any other question and answer into the usual ones:

    >>> def marks(question, answer):
    ...     feature, number = question.split("@")
    ...     return feature, {"-": f"<={number}", "+": f">{number}"}[answer]
    >>> from_nested({"绩点@3.346": {"-": "否", "+": "是"}}, data, marks).test
    ThresholdTest(feature='绩点', threshold=3.346, missing=None)
    """
    return possible_trees(nested, data, spelling)[0]


def possible_trees(nested: object, data: Dataset[L] | Schema[L], spelling: Spelling | None = None) -> list[Tree[L]]:
    """The trees that a nested dictionary may mean, the likelier first.

    There are two if the dictionary does not say which side takes a value that equals a threshold.
    """
    known = data.schema if isinstance(data, Dataset) else data
    if not isinstance(known, Schema):
        raise PtreeError(f"a nested dictionary is read with its Dataset, not with a {type(data).__name__}")
    match nested:
        case {"nodes": [{"kind": _}, *_] as nodes, **head}:
            own = head.get("classes") and schema_from_document({"features": [], "classes": head["classes"]})
            schema = evolve(known, classes=cast(Schema[L], own).classes, costs=None) if own else known
            return [read_nodes(nodes, schema)]
    reader = _Reader(known, data if isinstance(data, Dataset) else None, spelling)
    reader.read(nested)
    trees = [reader.tree(nested, strict=False)]
    if reader.ambiguous and reader.data is not None:
        trees = sorted([*trees, reader.tree(nested, strict=True)], key=partial(_misfit, reader.data))
    return cast(list[Tree[L]], trees)


def _misfit(data: Dataset[object], tree: Tree[object]) -> tuple[bool, float]:
    """How badly a tree fits the data: whether some leaf disagrees with its rows, and then the leaves' impurity."""
    is_wrong, impurity = False, 0.0
    for path, leaf in walk(recount(tree, data)):
        if isinstance(leaf, Leaf):
            given = subtree(tree, path)
            is_wrong |= not (isinstance(given, Leaf) and _may_say(leaf, given.label))
            impurity += leaf.weight and leaf.weight * (leaf.impurity or 1 - sum(p * p for p in leaf.probabilities))
    return is_wrong, float(f"{impurity:.9g}")


def _may_say(leaf: Leaf[object], label: object) -> bool:
    if leaf.schema.regression:
        return math.isclose(cast(float, label), leaf.number, rel_tol=1e-6)
    return math.isclose(leaf.probabilities[leaf.schema.classes.index(label)], max(leaf.probabilities))


class _Reader:
    """Reads keys and labels with the data's spelling, and collects the values and classes that the data lacks."""

    def __init__(self, known: Schema[object], data: Dataset[object] | None, spelling: Spelling | None) -> None:
        self.known, self.data, self.spelling = known, data, spelling
        self.values = {f.name: f.values if isinstance(f, Discrete) else () for f in known.features}
        self.matchers = {name: matcher(values) for name, values in self.values.items()}
        self.match_class = matcher(known.classes)
        self.splits: dict[int, tuple[Test, list[object]]] = {}
        self.labels: dict[int, object] = {}
        """`splits` and `labels` are keyed by the `id` of the node."""
        self.ambiguous: set[int] = set()
        """The splits that may mean `<=` or `<`, and whose threshold is a value in the table."""
        self.answers: dict[str, dict[Value, None] | None] = {}
        """For each feature in the tree, the values that its branches name; `None` if it is split by thresholds."""
        self.columns: dict[str, set[float]] = {}

    def read(self, root: object) -> None:
        def below(visit: tuple[object, int]) -> list[tuple[object, int]]:
            node, depth = visit
            if id(node) not in self.splits:
                found = read_node(self._respelled(node), self.known)
                if not isinstance(found, Node):
                    self.labels[id(node)] = self._label(found)
                    return []
                self.splits[id(node)] = self._split(found, id(node))
            if depth >= len(self.splits):
                raise PtreeError("the nested dictionary contains itself")
            return [(child, depth + 1) for child in self.splits[id(node)][1]]

        for count, _ in enumerate(preorder((root, 0), below)):
            if count == limits.MAX_NODES:
                raise PtreeError(f"the nested dictionary is past the limit of {limits.MAX_NODES:,} nodes")
        self._refuse_codes()

    def tree(self, root: object, strict: bool) -> Tree[object]:
        new_classes = [] if self.known.regression else self.labels.values()
        classes = tuple(dict.fromkeys([*self.known.classes, *new_classes]))
        schema = with_classes(evolve(self.known, features=tuple(map(self._as_used, self.known.features))), classes)

        def build(node: object) -> Recursion[Tree[object]]:
            if id(node) in self.labels:
                return Leaf(self.labels[id(node)], (), schema)
            (test, branches), children = self.splits[id(node)], list[Tree[object]]()
            if strict and id(node) in self.ambiguous and isinstance(test, ThresholdTest):
                test = evolve(test, threshold=math.nextafter(test.threshold, -math.inf))
            for branch in branches:
                children.append((yield build(branch)))
            return split(test, Leaf(None, (), schema), tuple(children))

        recursion: Recursion[Tree[object]] = build(root)
        return run(recursion)

    def _respelled(self, node: object) -> object:
        if not self.spelling or not isinstance(node, Mapping) or len(node) != 1:
            return node
        ((asked, branches),) = node.items()
        if not isinstance(branches, Mapping):
            return node
        spelled = [self.spelling(str(asked), str(answer)) for answer in branches]
        if len(names := {name for name, _ in spelled}) != 1 or len({answer for _, answer in spelled}) < len(spelled):
            raise PtreeError(f"the answers to {asked!r} must be different, and about one feature: {spelled}")
        return {names.pop(): {answer: child for (_, answer), child in zip(spelled, branches.values(), strict=True)}}

    def _as_used(self, feature: Feature) -> Feature:
        name = feature.name
        if name not in self.answers:
            return feature
        if (named := self.answers[name]) is None:
            return feature if isinstance(feature, Continuous) else Continuous(name)
        new = (value for value in named if self.matchers[name](value) is None)
        return Discrete(name, (*self.values[name], *sorted(new, key=sort_key)))

    def _column(self, name: str) -> set[float]:
        """The numbers that the table has in a column."""
        if name not in self.columns:
            is_numeric = self.data is not None and isinstance(self.known[name], Continuous)
            cells = self.data.cells[self.known.position(name)].tolist() if self.data and is_numeric else []
            self.columns[name] = {cell for cell in cells if cell == cell}
        return self.columns[name]

    def _label(self, label: object) -> object:
        if self.known.regression:
            if (number := _number(label)) is None:
                raise unreadable(f"the target is a number, but a leaf says {label!r}")
            return number
        return plain(label) if (code := self.match_class(label)) is None else self.known.classes[code]

    def _refuse_codes(self) -> None:
        """A tree with its own codes for classes or values would fail at every node, and no finding would say why."""
        labels = list(dict.fromkeys(self.labels.values()))
        if not self.known.regression and all(self.match_class(label) is None for label in labels):
            classes = reprlib.repr(list(self.known.classes))
            raise unreadable(f"no label is a class: the tree has {reprlib.repr(labels)}, and the table {classes}")
        for name, named in self.answers.items():
            # A split on the class is a known mistake. The audit names that mistake, so the tree is not refused here.
            matches = (match(value) for value in named or () for match in (self.matchers[name], self.match_class))
            if named and self.values[name] and all(code is None for code in matches):
                theirs, ours = reprlib.repr(list(named)), reprlib.repr(list(self.values[name]))
                raise unreadable(f"no answer is a value of {name!r}: the tree has {theirs}, and the table {ours}")

    def _split(self, node: Node, key: int) -> tuple[Test, list[object]]:
        name = node.feature
        branches = [each if each.operator else self._with_operator(name, each) for each in node.branches]
        compares = any(each.operator in ("<=", "<", ">", ">=") for each in branches)
        if (self.answers.setdefault(name, None if compares else {}) is None) != compares:
            raise PtreeError(f"feature {name!r} is split both by a threshold and by its values")
        return self._threshold(name, branches, key) if compares else self._grouping(name, branches)

    def _with_operator(self, name: str, branch: Branch) -> Branch:
        """A value that only looks like a comparison, such as the age band "<=30", is a value."""
        if not isinstance(branch.answer, str) or self.matchers[name](branch.answer) is not None:
            return branch
        text = branch.answer.strip().removeprefix(name).strip()
        if text.lower() in _THE_REST:
            return branch._replace(operator="!=")
        found = OPERATOR.match(text)
        return Branch(text[found.end() :].strip(), branch.child, OPERATORS[found[0]]) if found else branch

    def _threshold(self, name: str, branches: list[Branch], key: int) -> tuple[Test, list[object]]:
        match sorted(branches, key=lambda each: each.operator or ""):
            case [Branch(operator="<" | "<=") as low, Branch(operator=">" | ">=") as high]:
                if (threshold := _number(low.answer)) is not None and threshold == _number(high.answer):
                    if (low.operator, high.operator) == ("<", ">="):
                        threshold = max(math.nextafter(threshold, -math.inf), -LARGEST)
                    elif (low.operator, high.operator) != ("<=", ">") and threshold in self._column(name):
                        self.ambiguous.add(key)
                    return ThresholdTest(name, threshold), [low.child, high.child]
                if str(low.answer).lstrip("+-") in ("inf", "nan"):
                    raise PtreeError(f"the threshold on {name!r} must be a finite number, not {low.answer}")
        given = reprlib.repr([f"{each.operator or ''}{each.answer}" for each in branches])
        raise unreadable(f"a threshold on {name!r} needs two answers such as '<=0.5' and '>0.5', not {given}")

    def _grouping(self, name: str, branches: list[Branch]) -> tuple[Test, list[object]]:
        groups = [None if each.operator == "!=" else self._group(name, each.answer) for each in branches]
        listed, answers = [value for group in groups for value in group or ()], [each.answer for each in branches]
        if len(set(listed)) < len(listed) or groups.count(None) > 1:
            raise PtreeError(f"two answers about {name!r} take the same value: {reprlib.repr(answers)}")
        is_class = all(isinstance(each.child, str) and each.child == each.answer for each in branches)
        if self._lacks_threshold(name, listed) and not is_class:
            raise unreadable(f"no threshold is given for the numbers of {name!r}, only {reprlib.repr(answers)}")
        cast(dict[Value, None], self.answers[name]).update(dict.fromkeys(listed))

        def rank(value: Value) -> tuple[object, ...]:
            code = self.matchers[name](value)
            return len(self.values[name]) if code is None else code, sort_key(value)

        # The order of a dictionary's keys means nothing, so the branches are put in the order of rule 3.
        groups = [group and tuple(sorted(group, key=rank)) for group in groups]
        keys = [(math.inf,) if group is None else (len(group), *map(rank, group)) for group in groups]
        order = sorted(range(len(groups)), key=keys.__getitem__)
        return DiscreteTest(name, tuple(groups[i] for i in order)), [branches[i].child for i in order]

    def _lacks_threshold(self, name: str, values: list[Value]) -> bool:
        """Does a split of a numeric column lack its threshold? Not if the answers are the column's own numbers."""
        column, words = self._column(name), {str(value).lower() for value in values}
        if not column:
            return False
        if any(isinstance(value, bool) for value in values):
            return not column <= {0, 1}
        found = [_number(value) in column for value in values]
        return not (all(found) if words & YES and words & NO and len(words) == 2 else any(found))

    def _group(self, name: str, answer: object) -> tuple[Value, ...]:
        if isinstance(answer, tuple | list | set | frozenset):
            return tuple(self._value(name, each) for each in answer)
        if isinstance(answer, str) and self.matchers[name](answer) is None:
            parts = [part.strip("'\" ") for part in re.split(r"[,，、;|/]| or |或", answer.strip("()[]{},"))]
            if all(self.matchers[name](part) is not None or _number(part) in self._column(name) for part in parts):
                return tuple(self._value(name, part) for part in parts)
        return (self._value(name, answer),)

    def _value(self, name: str, answer: object) -> Value:
        if (code := self.matchers[name](answer)) is not None:
            return self.values[name][code]
        value = as_value(number if (number := _number(answer)) in self._column(name) else answer)
        if value is None or value != value:
            raise PtreeError(f"{reprlib.repr(answer)} cannot be a value of {name!r}")
        return value


def _number(text: object) -> float | None:
    found = _NUMBER.fullmatch(str(plain(text) if is_number(text) else text).strip())
    return number if found and math.isfinite(number := float(found[1])) else None


def with_classes(schema: Schema[object], classes: tuple[object, ...]) -> Schema[object]:
    """The schema with more classes after its own. A mistake with a new class costs 1 (rule 17.1)."""
    old, new = range(len(schema.classes)), range(len(classes))
    costs = schema.costs and tuple(
        tuple(schema.costs[i][j] if i in old and j in old else float(i != j) for j in new) for i in new
    )
    return evolve(schema, classes=classes, costs=costs)
