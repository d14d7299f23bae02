"""Trees survive JSON unchanged."""

import enum
import json
import math
import re
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ptree
from ptree.formats.json_tree import from_document, to_document
from ptree.testing import strategies
from tests.formats.samples import ODD_TEXTS, STORED, full, stored_tree, tree_saying, without_counts
from tests.support import chain, naive_tree

Size = enum.Enum("Size", {"SMALL": "s", "LARGE": "l"})
Rank = enum.IntEnum("Rank", ["LOW", "HIGH"])
Corner = enum.Enum("Corner", {"NEAR": (0, 0), "FAR": (1, 1)})


def stump(labels):
    return ptree.build(ptree.dataset([[1], [2]], labels))


def test_a_stored_file_opens_and_is_written_again_byte_for_byte():
    assert ptree.from_json(STORED) == ptree.from_json(STORED.encode()) == stored_tree()
    assert ptree.to_json(stored_tree()) + "\n" == STORED


def test_the_example_in_the_specification_opens():
    page = (Path(__file__).parents[2] / "docs/specification.md").read_text(encoding="utf-8")
    tree = ptree.from_json(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])
    assert list(ptree.predict(tree, [["overcast", 90], ["rain", 82.5], ["sunny", 83]])) == ["yes", "yes", "no"]


@given(strategies.trees())
def test_grown_trees_round_trip(tree):
    text = ptree.to_json(tree)
    reading = {"reading": {"weighted": True}} if tree.schema.reading.weighted else {}
    assert json.loads(text, parse_constant=pytest.fail) == to_document(tree) == naive_tree(tree) | reading
    assert ptree.from_json(text) == tree
    assert ptree.to_json(ptree.from_json(text)) == text


@given(st.floats(allow_nan=False, allow_infinity=False), st.floats(0, 1e307))
def test_floats_are_exact(threshold, count):
    schema = without_counts().schema
    children = (ptree.Leaf("a", (count, 1), schema),) * 2
    tree = ptree.ThresholdSplit("x", threshold, children, (count, count), schema)
    assert ptree.from_json(ptree.to_json(tree)) == tree


@pytest.mark.parametrize("sign", [1, -1])
def test_an_infinite_threshold_becomes_the_largest_float(sign):
    tree = attrs.evolve(without_counts(), threshold=sign * math.inf)
    assert ptree.from_json(ptree.to_json(tree)).threshold == sign * sys.float_info.max


@pytest.mark.parametrize("labels", [["1", "2"], [0, 2**70], [1.0, 2.5], [False, True], [1, "b"]])
def test_labels_keep_their_type(labels):
    tree = ptree.from_json(ptree.to_json(stump(labels)))
    assert [repr(leaf.label) for leaf in ptree.leaves(tree)] == list(map(repr, labels))


@pytest.mark.parametrize("kind", [Size, Rank, Corner])
def test_enum_labels_come_back_when_the_reader_is_told_of_them(kind):
    text = ptree.to_json(stump(list(kind)))
    for classes in (kind, list(kind), reversed(kind), set(kind)):
        tree = ptree.from_json(text, classes=classes)
        assert tree == stump(list(kind))
        assert all(type(leaf.label) is kind for leaf in ptree.leaves(tree))


@pytest.mark.parametrize("classes", [str, bool, Size, [0], [False, True], ["0", "1"], "01", 5])
def test_the_wrong_classes_are_refused(classes):
    text = ptree.to_json(stump([0, 1]))
    assert ptree.from_json(text, classes=int) == stump([0, 1])
    with pytest.raises(ptree.PtreeError, match="class"):
        ptree.from_json(text, classes=classes)


def test_numpy_scalars_are_written_as_plain_ones():
    schema = ptree.Schema((), (np.int64(1), np.str_("b")))
    text = ptree.to_json(ptree.Leaf(np.int64(1), (np.float32(0.5), np.int32(2)), schema))
    assert text.endswith('{"kind": "leaf", "label": 1, "counts": [0.5, 2]}]}')


@pytest.mark.parametrize("text", ODD_TEXTS, ids=ascii)
def test_odd_text_survives_a_file_with_one_node_a_line(text):
    written = ptree.to_json(tree_saying(text))
    assert len(written.splitlines()) == 8
    assert written.replace("\n", "").isprintable()
    assert ptree.from_json(written.encode()) == tree_saying(text)


def test_counts_may_be_absent():
    text = ptree.to_json(without_counts())
    assert "counts" not in text
    assert ptree.from_json(text) == without_counts()


def test_other_writers_have_their_freedom():
    """Nodes in any order, unknown keys, 1.0 for 1, and an empty leaf without probabilities."""
    document = json.loads(STORED) | {"written by": "another program"}
    root, *others = document["nodes"]
    del others[0]["probabilities"]
    document["nodes"] = [root, *reversed(others)]
    for node in document["nodes"]:
        node |= {"gain": [0.5], "children": [8.0 - child for child in node.get("children", [])]}
    assert from_document(document) == stored_tree()


@pytest.mark.parametrize("tree", [chain(3000), full(12)], ids=["deep", "wide"])
def test_size_is_no_obstacle(tree):
    assert ptree.from_json(ptree.to_json(tree)) == tree


@pytest.mark.parametrize(
    "tree",
    [
        None,
        attrs.evolve(without_counts(), threshold=math.nan),
        attrs.evolve(without_counts(), counts=(math.inf, 1)),
        ptree.Leaf((1, 2), (1,), ptree.Schema((), ((1, 2),))),
        ptree.Leaf("s", (1, 1), ptree.Schema((), ("s", Size.SMALL))),
    ],
)
def test_what_could_not_be_read_back_is_not_written(tree):
    with pytest.raises(ptree.PtreeError):
        ptree.to_json(tree)


def test_a_threshold_can_say_less_than_and_is_written_without_it():
    document = json.loads(ptree.to_json(ptree.build(ptree.dataset([[23], [24]], ["a", "b"]))))
    document["nodes"][0] |= {"threshold": 24, "operator": "<"}
    tree = ptree.from_json(json.dumps(document))
    assert list(ptree.predict(tree, [[23.999999999999996], [24]])) == ["a", "b"]
    assert "operator" not in ptree.to_json(tree)
    assert ptree.from_json(ptree.to_json(tree)) == tree
    document["nodes"][0]["operator"] = ">"
    with pytest.raises(ptree.PtreeError, match='"operator" must be "<=" or "<"'):
        ptree.from_json(json.dumps(document))
