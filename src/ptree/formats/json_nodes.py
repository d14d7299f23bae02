"""The flat list of nodes in a stored tree (rule 14): writing it, and reading it with every check."""

from collections.abc import Mapping, Sequence
from math import isclose, nextafter
from typing import Generic, cast

from attrs import evolve, frozen

from ptree import limits
from ptree.errors import PtreeError
from ptree.formats.json_fields import (
    LARGEST,
    as_choice,
    as_list,
    as_number,
    as_object,
    as_position,
    as_text,
    as_value,
    brief,
    distinct,
    identity,
    required,
    stored,
    wrong,
)
from ptree.spec.leaves import split
from ptree.tree.nodes import Counts, Leaf, Split, ThresholdSplit, Tree, shares
from ptree.tree.questions import DiscreteTest, Groups, Surrogate, Test, ThresholdTest
from ptree.tree.schema import Discrete, L, Schema, Value

PROBABILITY_SLACK = 1e-6
"""How far from 1 stored probabilities may sum: another implementation may hold them as float32."""


def write_nodes(tree: Tree[object]) -> list[dict[str, object]]:
    """The nodes, depth-first (rule 14.1)."""
    entries: list[dict[str, object]] = []
    pending: list[tuple[Tree[object], list[int]]] = [(tree, [])]
    while pending:
        node, siblings = pending.pop()
        siblings.append(len(entries))
        children: list[int] = []  # each child adds its own position when its turn comes
        entries.append(_entry(node, children))
        pending += [(child, children) for child in reversed(node.children)]
    return entries


def _entry(node: Tree[object], children: list[int]) -> dict[str, object]:
    entry: dict[str, object]
    if isinstance(node, Leaf):
        entry = {"kind": "leaf", "label": stored(node.label)}
    else:
        entry = _question(node) | {"children": children}
        if node.missing is not None:
            entry["missing"] = int(node.missing)
        if node.surrogates:
            entry["surrogates"] = [_question(each.test) | {"branches": list(each.branches)} for each in node.surrogates]
        if node.value is not None:
            entry["value"] = float(node.value)
    if node.counts:
        entry["counts"] = _weights(node.counts)
    if isinstance(node, Leaf) and node.inherited:
        entry["probabilities"] = _weights(node.inherited)
    if node.impurity is not None:
        entry["impurity"] = float(node.impurity)
    return entry


def _question(asker: Test | Split[object]) -> dict[str, object]:
    if isinstance(asker, ThresholdTest | ThresholdSplit):
        threshold = min(max(float(asker.threshold), -LARGEST), LARGEST) + 0.0  # rules 14.2 and 2.2: no infinity, no -0
        return {"kind": "threshold", "feature": asker.feature, "threshold": threshold}
    groups = [None if group is None else [stored(value) for value in group] for group in asker.values]
    return {"kind": "discrete", "feature": asker.feature, "values": groups}


def _weights(weights: Counts) -> list[float]:
    return [int(weight) if weight.is_integer() and weight <= 2**53 else weight for weight in map(float, weights)]


def read_nodes(found: object, schema: Schema[L], has_surrogates: bool = True) -> Tree[L]:
    """The tree that a list of nodes describes. They are read from the root down, then joined from the leaves up."""
    entries = as_list(found, '"nodes"')
    if not 0 < len(entries) <= limits.MAX_NODES:
        raise PtreeError(f"there must be from 1 to {limits.MAX_NODES:,} nodes, not {len(entries):,}")
    labels = {identity(stored(label)): label for label in schema.classes}
    reader = _Reader(schema, labels, len(entries), has_surrogates)
    parents: dict[int, int | None] = {0: None}
    splits: list[tuple[int, Test, Leaf[L], list[int]]] = []
    built: dict[int, Tree[L]] = {}
    pending: list[tuple[int, Counts | None]] = [(0, None)]
    while pending:
        position, above = pending.pop()
        try:
            leaf, test, children = reader.node(as_object(entries[position], "it"), above)
            _adopt(children, position, parents)
        except PtreeError as error:
            raise PtreeError(f"node {position}: {error}") from None
        built[position] = leaf
        if test:
            splits.append((position, test, leaf, children))
            nearest = leaf.counts if any(leaf.counts) or above is None else above
            pending += [(child, nearest) for child in reversed(children)]
    if len(parents) < len(entries):
        lost = next(position for position in range(len(entries)) if position not in parents)
        raise PtreeError(f"node {lost}: it cannot be reached from the root, node 0")
    for position, test, leaf, children in reversed(splits):
        built[position] = split(test, leaf, tuple(map(built.pop, children)))
    return built[0]


def _adopt(children: list[int], parent: int, parents: dict[int, int | None]) -> None:
    """Give each child its one parent (rule 14.1). A cycle or a shared node would need a second."""
    for child in children:
        if child in parents:
            role = "the root" if parents[child] is None else f"already a child of node {parents[child]}"
            raise PtreeError(f"its child {child} is {role}; a tree has no cycles and no shared nodes")
        parents[child] = parent


@frozen
class _Reader(Generic[L]):
    schema: Schema[L]
    labels: dict[tuple[bool, Value | None], L]
    size: int
    has_surrogates: bool
    """In version 1 that key is unknown, and so ignored (rule 14.7)."""

    def node(self, entry: Mapping[str, object], above: Counts | None) -> tuple[Leaf[L], Test | None, list[int]]:
        """A node as a leaf, its test and its children. `above` is the nearest counts that are not empty, if any."""
        kind = as_choice(required(entry, "kind"), '"kind"', ("leaf", "threshold", "discrete"))
        counts = self._per_class(entry, "counts")
        if above is not None and bool(counts) != bool(above):
            raise PtreeError('"counts" must be given for every node or for none')
        if kind == "leaf":
            return self._leaf(entry, counts, above or ()), None, []
        test, children = self._test(entry, kind, "children", self.size)
        if entry.get("missing") is not None:
            test = evolve(test, missing=as_position(entry["missing"], '"missing"', test.width))
        if self.has_surrogates and entry.get("surrogates") is not None:
            listed = as_list(entry["surrogates"], '"surrogates"')
            test = evolve(test, surrogates=tuple([self._surrogate(each, test.width) for each in listed]))
        value, impurity = self._figure(entry, "value"), self._figure(entry, "impurity")
        return Leaf(cast(L, value), counts, self.schema, impurity=impurity), test, children

    def _surrogate(self, found: object, width: int) -> Surrogate:
        """Rule 14.10."""
        entry = as_object(found, "a surrogate")
        kind = as_choice(required(entry, "kind"), 'a surrogate\'s "kind"', ("threshold", "discrete"))
        test, branches = self._test(entry, kind, "branches", width)
        return Surrogate(test, tuple(branches))

    def _figure(self, entry: Mapping[str, object], key: str) -> float | None:
        """An optional figure of a node with a numeric target (rule 14.9). The audit judges a negative impurity."""
        if not self.schema.regression or entry.get(key) is None:
            return None
        return as_number(entry[key], f'"{key}"')

    def _leaf(self, entry: Mapping[str, object], counts: Counts, above: Counts) -> Leaf[L]:
        label = as_value(required(entry, "label"), '"label"')
        if as_list(entry.get("children") or (), '"children"'):
            raise PtreeError("a leaf cannot have children")
        if self.schema.regression:
            number = cast(L, as_number(label, '"label"'))
            return Leaf(number, counts, self.schema, impurity=self._figure(entry, "impurity"))
        if identity(label) not in self.labels:
            raise PtreeError(f"its label {brief(label)} is not among the classes")
        inherited = None
        if not any(counts):  # rule 14.5
            inherited = self._per_class(entry, "probabilities") or (shares(above) if any(above) else None)
            if inherited and not isclose(sum(inherited), 1, abs_tol=PROBABILITY_SLACK):
                raise PtreeError(f'"probabilities" must sum to 1, not {sum(inherited)}')
        return Leaf(self.labels[identity(label)], counts, self.schema, inherited)

    def _test(self, entry: Mapping[str, object], kind: str, key: str, size: int) -> tuple[Test, list[int]]:
        """A test, and where its branches lead: to positions below `size`, which are listed under `key`."""
        what = "a child" if key == "children" else f'each of "{key}"'
        ends = [as_position(each, what, size) for each in as_list(required(entry, key), f'"{key}"')]
        feature = self.schema[as_text(required(entry, "feature"), '"feature"')]
        if (own := type(feature).__name__.lower()) != kind.replace("threshold", "continuous"):
            raise PtreeError(f"a {kind} split cannot test the {own} feature {feature.name!r}")
        if not ends:
            raise PtreeError(f"a split must have {key}")
        if isinstance(feature, Discrete):
            test: Test = DiscreteTest(feature.name, _groups(as_list(required(entry, "values"), '"values"'), feature))
        else:
            test = ThresholdTest(feature.name, _threshold(entry))
        if test.width != len(ends):
            raise PtreeError(f'"{key}" must list one node for each of its {test.width} branches, not {len(ends)}')
        return test, ends

    def _per_class(self, entry: Mapping[str, object], key: str) -> Counts:
        if entry.get(key) is None:
            return ()
        found, classes = as_list(entry[key], f'"{key}"'), len(self.labels)
        if len(found) != (classes or 1):
            which = f"for each of the {classes} classes" if classes else "for a numeric target, the weight"
            raise PtreeError(f'"{key}" must have one number {which}, not {len(found)}')
        weights = tuple([as_number(weight, f'each of "{key}"') for weight in found])
        if min(weights) < 0:
            raise wrong(f'each of "{key}"', "at least 0", min(weights))
        if sum(weights) > LARGEST / 2:
            raise PtreeError(f'"{key}" are too large to add up')
        return weights


def _threshold(entry: Mapping[str, object]) -> float:
    """Among floats, x < t is x <= the float below t (rule 14.11)."""
    threshold = as_number(required(entry, "threshold"), '"threshold"')
    operator = as_choice(entry.get("operator"), '"operator"', (None, "<=", "<"))
    if operator == "<" and threshold == -LARGEST:
        raise PtreeError(f"no number is less than the threshold {threshold}")
    return nextafter(threshold, -LARGEST) if operator == "<" else threshold


def _groups(found: Sequence[object], feature: Discrete) -> Groups:
    """The values of each branch (rule 14.3)."""
    groups = [
        None if group is None else tuple([_known(value, feature) for value in as_list(group, 'each of "values"')])
        for group in found
    ]
    if groups.count(None) > 1:
        raise PtreeError('only one of "values" can be null')
    distinct([value for group in groups for value in group or ()], "the value")
    return tuple(groups)


def _known(found: object, feature: Discrete) -> Value:
    value = as_value(found, "a value")
    if value not in feature.codes or identity(own := feature.values[feature.codes[value]]) != identity(value):
        raise PtreeError(f"feature {feature.name!r} has no value {brief(value)}")
    return own
