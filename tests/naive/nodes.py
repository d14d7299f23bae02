"""Nested nodes to work on (rules 7.7 and 7.8), and their translation to and from the flat format (rule 14)."""

from copy import deepcopy
from fractions import Fraction
from typing import NamedTuple

from .impurity import shares
from .table import ZERO, schema_of
from .ties import first, heaviest


class Node(NamedTuple):
    """A leaf, or a split that also knows what it would answer as a leaf."""

    counts: list
    probabilities: list
    label: object
    test: dict | None = None
    children: tuple = ()

    @property
    def weight(self):
        return sum(self.counts)

    @property
    def errors(self):
        """The weight outside the heaviest class."""
        return self.weight - max(self.counts)


def leaf(schema, counts, pick=first):
    """Rule 7.7."""
    return Node(counts, shares(counts), schema.classes[pick(heaviest(counts))])


def empty_leaf(parent):
    """Rule 7.8."""
    return Node([ZERO] * len(parent.counts), parent.probabilities, parent.label)


def split(node, test, children):
    return node._replace(test=test, children=tuple(children))


def cut(node):
    """Rule 10.2. A leaf stays as it is."""
    return split(node, None, ())


def walk(node):
    yield node
    for child in node.children:
        yield from walk(child)


def leaves(node):
    """The leaves that are not empty."""
    return [each for each in walk(node) if not each.children and each.weight > 0]


def read(tree):
    """The schema and the root of a tree in the flat format. Counts that were left out are read as zeros."""
    schema = schema_of(tree)

    def node_at(position, parent):
        entry = tree["nodes"][position]
        counts = [Fraction(count) for count in entry.get("counts") or ()]
        node = leaf(schema, counts) if any(counts) else empty_leaf(parent)
        if entry["kind"] != "leaf":
            test = {key: entry[key] for key in ("kind", "feature", "threshold", "values", "missing") if key in entry}
            return split(node, test, [node_at(child, node) for child in entry["children"]])
        if not any(counts) and "probabilities" in entry:  # rule 14.5
            node = node._replace(probabilities=[Fraction(p) for p in entry["probabilities"]])
        return node._replace(label=entry["label"])

    return schema, node_at(0, parent=Node([ZERO] * len(schema.classes), None, None))


def write(schema, root):
    """The flat format, depth-first (rule 14.1)."""
    entries = []

    def add(node):
        position = len(entries)
        entry = deepcopy(node.test) if node.children else {"kind": "leaf", "label": node.label}
        entries.append(entry)
        if node.children:
            entry["children"] = [add(child) for child in node.children]
        entry["counts"] = [float(count) for count in node.counts]
        if not node.children and node.weight == 0:
            entry["probabilities"] = [float(p) for p in node.probabilities]
        return position

    add(root)
    features = deepcopy(list(schema.features.values()))
    return {"format": "ptree-tree/1", "features": features, "classes": list(schema.classes), "nodes": entries}
