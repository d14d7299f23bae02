"""Trees as values, and the ways through them, at any depth."""

import copy
import pickle
import sys

import attrs
import pytest

import ptree
from ptree import DiscreteSplit, Leaf, ThresholdSplit
from tests.golden.figures import words
from tests.support import chain

DEPTH = 5000
COPIES = pytest.mark.parametrize(
    "duplicate",
    [copy.copy, copy.deepcopy, lambda tree: pickle.loads(pickle.dumps(tree))],
    ids=["copy", "deepcopy", "pickle"],
)


@pytest.fixture
def tree():
    """A(p: B≤2(+ -), q: -)."""
    return ptree.build(words("p1+ p1+ p3- q1- q1- q1-"))


@pytest.fixture(scope="module")
def deep():
    return chain(DEPTH)


def test_match(tree):
    match tree:
        case DiscreteSplit("A", values, (ThresholdSplit("B", threshold, (Leaf(low), Leaf(high))), Leaf(_, counts))):
            assert (values, threshold, low, high, counts) == ((("p",), ("q",)), 2, "+", "-", (0, 3))
        case _:
            pytest.fail(f"no match for {tree}")


def test_repr(tree):
    assert repr(tree.children[0]) == (
        "ThresholdSplit(feature='B', threshold=2.0, children=(Leaf(label='+', counts=(2.0, 0.0)), "
        "Leaf(label='-', counts=(0.0, 1.0))), counts=(2.0, 1.0))"
    )


def test_nodes_hold_plain_values_and_share_one_schema(tree):
    nodes = list(ptree.subtrees(tree))
    assert {type(count) for node in nodes for count in node.counts} == {float}
    assert {type(each) for node in nodes for each in (node.counts, node.children)} == {tuple}
    assert type(tree.children[0].threshold) is float
    assert all(node.schema is tree.schema for node in nodes)


def test_nodes_are_frozen(tree):
    for node in ptree.subtrees(tree):
        with pytest.raises(attrs.exceptions.FrozenInstanceError):
            node.counts = ()


def test_every_field_counts_in_equality(tree):
    split, leaf = tree.children
    other_schema = attrs.evolve(tree.schema, classes=("-", "+"))
    shared = {"counts": (9.0, 9.0), "schema": other_schema, "impurity": 1.0}
    of_splits = shared | {"feature": "C", "missing": 0, "children": (leaf, leaf), "value": 1.0}
    of_splits["surrogates"] = (ptree.Surrogate(ptree.ThresholdTest("B", 1.0), (1, 0)),)
    for node, changes in [
        (tree, of_splits | {"values": (("p",), None)}),
        (split, of_splits | {"threshold": 2.5}),
        (leaf, shared | {"label": "+", "inherited": (0.5, 0.5)}),
    ]:
        assert changes.keys() == attrs.fields_dict(type(node)).keys()
        assert len({node, attrs.evolve(node)}) == 1
        for name, value in changes.items():
            assert attrs.evolve(node, **{name: value}) != node, name
    assert leaf != "-"


def test_an_empty_leaf_answers_as_its_parent_even_on_its_own():
    parent = ptree.build(words("pp+ pp+ pq- qp- qp- qp- qr-")).children[0]
    empty = parent.children[2]
    assert (empty.weight, empty.label, empty.probabilities) == (0, "+", (2 / 3, 1 / 3))
    assert ptree.predict_proba(empty, [["q", "q"]]).tolist() == [[2 / 3, 1 / 3]]


@COPIES
def test_a_tree_that_has_been_used_copies_like_a_new_one(tree, duplicate):
    before = pickle.dumps(tree)
    ptree.predict(tree, [["p", None]])
    hash(tree)
    assert (duplicate(tree), len(pickle.dumps(tree))) == (tree, len(before))


def test_traversal(tree):
    assert [path for path, _ in ptree.walk(tree)] == [(), (0,), (0, 0), (0, 1), (1,)]
    assert [node for _, node in ptree.walk(tree)] == list(ptree.subtrees(tree))
    assert [leaf.counts for leaf in ptree.leaves(tree)] == [(2, 0), (0, 1), (0, 3)]
    assert ptree.fold(tree, lambda node, below: list(below) or node.label) == [["+", "-"], "-"]
    assert (ptree.size(tree), ptree.depth(tree)) == (5, 2)


def test_traversal_of_one_leaf(tree):
    leaf = tree.children[1]
    assert (ptree.size(leaf), ptree.depth(leaf), ptree.leaves(leaf), list(ptree.walk(leaf))) == (
        1,
        0,
        (leaf,),
        [((), leaf)],
    )


class TestADeepChain:
    @pytest.fixture(autouse=True)
    def _leaves_the_recursion_limit_alone(self):
        limit = sys.getrecursionlimit()
        yield
        assert sys.getrecursionlimit() == limit < DEPTH

    def test_equality_and_hash(self, deep):
        assert len({deep, chain(DEPTH)}) == 1
        relabelled = ptree.fold(deep, self.relabel_the_last_leaf)
        assert (relabelled == deep) is False

    @staticmethod
    def relabel_the_last_leaf(node, children):
        if getattr(node, "threshold", None) == DEPTH - 0.5:
            children = children[0], attrs.evolve(children[1], label="b")
        return attrs.evolve(node, children=children) if children else node

    def test_repr_is_whole(self, deep):
        assert repr(deep).count("Leaf(") == DEPTH + 1

    @COPIES
    def test_copies(self, deep, duplicate):
        assert (duplicate(deep) == deep) is True

    def test_match(self, deep):
        splits = 0
        while True:
            match deep:
                case ThresholdSplit(children=(Leaf(), deep)):
                    splits += 1
                case Leaf("a"):
                    break
                case _:
                    pytest.fail(f"no match at depth {splits}")
        assert splits == DEPTH

    def test_traversal(self, deep):
        assert (ptree.size(deep), ptree.depth(deep), len(ptree.leaves(deep))) == (2 * DEPTH + 1, DEPTH, DEPTH + 1)
        assert max(len(path) for path, _ in ptree.walk(deep)) == DEPTH

    def test_prediction(self, deep):
        assert ptree.predict(deep, [[DEPTH - 1], [DEPTH], [None]]) == ["b", "a", "a"]
        assert ptree.predict_proba_one(deep, [None]) == pytest.approx([2501 / 5001, 2500 / 5001])


def test_a_class_is_no_number_and_a_continuous_feature_has_no_values():
    leaf = ptree.build(ptree.dataset([[1]], [7]))
    assert ptree.build(ptree.dataset([[1]], [7], regression=True)).number == 7
    with pytest.raises(ptree.PtreeError, match="not a number"):
        _ = leaf.number
    with pytest.raises(ptree.PtreeError, match="'x0' is continuous"):
        leaf.schema.discrete("x0")
