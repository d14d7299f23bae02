"""Nested nodes to work on (rules 7.7 and 7.8), and their translation to and from the flat format (rule 14)."""

from copy import deepcopy
from fractions import Fraction
from math import inf, nextafter
from typing import NamedTuple

from .costs import best_labels
from .impurity import shares
from .numeric import answer, mean_loss
from .table import ZERO, counts_of, schema_of, tally_of, weight_of
from .ties import first

TEST_KEYS = ("kind", "feature", "threshold", "values", "missing", "surrogates", "branches")


class Node(NamedTuple):
    """A leaf, or a split that also knows what it would answer as a leaf."""

    counts: list
    probabilities: list | None  # only for classes
    label: object
    test: dict | None = None
    children: tuple = ()
    impurity: Fraction | None = None  # only for a numeric target
    gain: Fraction | None = None  # only while growing

    @property
    def weight(self):
        return sum(self.counts)

    @property
    def errors(self):
        """The weight outside the heaviest class."""
        return self.weight - max(self.counts)


def leaf(schema, counts):
    """Rule 7.7."""
    return Node(counts, shares(counts), first(best_labels(schema, counts)))


def leaf_of(schema, rows):
    """Rules 7.7 and 15.2. The leaf says a float, and its impurity is against the exact number."""
    if not schema.criterion:
        return leaf(schema, counts_of(schema, rows))
    tally = tally_of(rows)
    label, impurity = float(answer(schema.criterion, tally)), mean_loss(schema.criterion, tally)
    return Node([weight_of(rows)], None, label, impurity=impurity)


def empty_leaf(parent):
    """Rules 7.8 and 15.2."""
    return Node([ZERO] * len(parent.counts), parent.probabilities, parent.label, impurity=ZERO)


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


def read_test(entry):
    test = {key: entry[key] for key in TEST_KEYS if key in entry}
    if entry.get("operator") == "<":  # rule 14.11
        test["threshold"] = nextafter(test["threshold"], -inf)
    if "surrogates" in test:
        test["surrogates"] = list(map(read_test, test["surrogates"]))
    return test


def read(tree):
    """The schema and the root of a tree in the flat format. Counts that were left out are read as zeros."""
    schema = schema_of(tree)

    def node_at(position, parent):
        entry = tree["nodes"][position]
        counts = [Fraction(count) for count in entry.get("counts") or ()]
        if schema.criterion:  # rule 14.9
            impurity = Fraction(entry["impurity"]) if "impurity" in entry else None
            node = Node(counts or [ZERO], None, entry.get("value"), impurity=impurity)
        else:
            node = leaf(schema, counts) if any(counts) else empty_leaf(parent)
        if entry["kind"] != "leaf":
            return split(node, read_test(entry), [node_at(child, node) for child in entry["children"]])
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
        if schema.criterion:  # rule 14.9
            if node.children:
                entry["value"] = node.label
            entry["impurity"] = float(node.impurity)
        elif not node.children and node.weight == 0:
            entry["probabilities"] = [float(p) for p in node.probabilities]
        return position

    add(root)
    is_version_2 = schema.criterion or schema.costs or any(entry.get("surrogates") for entry in entries)  # rule 14.8
    header = {"format": "ptree-tree/2" if is_version_2 else "ptree-tree/1", "features": list(schema.features.values())}
    header |= {"criterion": schema.criterion} if schema.criterion else {"classes": schema.classes}
    header |= {"costs": schema.costs} if schema.costs else {}
    return deepcopy(header) | {"nodes": entries}
