"""Prediction (rule 9), and reading data with a tree's own features and classes."""

import attrs
import numpy as np
import pytest

import ptree
from ptree.data.align import align
from tests.golden.figures import words


def answer(tree, row):
    """The label and probabilities of a row, on which the four functions must agree."""
    label, probabilities = ptree.predict_one(tree, row), ptree.predict_proba_one(tree, row)
    assert ptree.predict(tree, [row]) == [label]
    assert ptree.predict_proba(tree, [row])[0] == pytest.approx(probabilities)
    return label, pytest.approx(probabilities)


@pytest.fixture
def tree():
    """A(p: B≤2(+ -), q: -), with 2, 1 and 3 rows at the leaves."""
    return ptree.build(words("p1+ p1+ p3- q1- q1- q1-"))


@pytest.mark.parametrize(
    ("row", "label", "plus"),
    [
        (["p", 2], "+", 1),
        (["p", 2.0000000000000004], "-", 0),
        (["q", None], "-", 0),
        (["p", None], "+", 2 / 3),
        (["p", float("nan")], "+", 2 / 3),
        ([None, 1], "+", 1 / 2),  # a tie, so the first class
        (["new", 1], "+", 1 / 2),
        ([None, None], "-", 1 / 3),
        ({"B": 1, "A": "p", "extra": object()}, "+", 1),
        (np.array(["p", 3], object), "-", 0),
        ((np.str_("p"), np.float32(1)), "+", 1),
    ],
)
def test_one_row(tree, row, label, plus):
    assert answer(tree, row) == (label, (plus, 1 - plus))


def test_no_rows(tree):
    assert (ptree.predict(tree, []), ptree.predict_proba(tree, []).shape) == ([], (0, 2))


def test_an_unseen_value_is_not_one_of_the_rest():
    tree = ptree.build(words("p+ q- r- r-"), ptree.CART)
    assert answer(tree, ["r"]) == ("-", (0, 1))
    assert answer(tree, ["new"]) == ("-", (1 / 4, 3 / 4))


def test_a_value_in_neither_subset_takes_both():
    tree = ptree.build(words("pp+ pq- pq- qp- qp- qp- qq- qr-"), ptree.Options(discrete="subset"))
    assert tree.children[0].values == (("p",), ("q",))
    assert answer(tree, ["p", "r"]) == ("-", (1 / 3, 2 / 3))


@pytest.mark.parametrize("value", [None, "new"])
def test_a_missing_branch_takes_the_row_whole(tree, value):
    assert answer(attrs.evolve(tree, missing=1), [value, 1]) == ("-", (0, 1))


@pytest.mark.parametrize(
    "view",
    [np.asfortranarray, lambda X: X[::-1], lambda X: X.repeat(2, axis=1)[:, ::2], lambda X: X[:1], np.float32, np.int8],
)
def test_any_layout_of_an_array(view):
    X = view(np.array([[0.0, 1], [0, 0], [1, 0], [1, 1], [0, 1]]))
    tree = ptree.build(words("00- 01+ 10- 11-"))
    assert ptree.predict(tree, X) == ["+" if row == [0, 1] else "-" for row in X.tolist()]


def test_many_rows_with_many_fragments(tree):
    X = [["p", 1], [None, None], ["p", None]] * 30_000
    assert np.allclose(ptree.predict_proba(tree, X)[:, 0], [1, 1 / 3, 2 / 3] * 30_000)
    assert "".join(ptree.predict(tree, X)) == "+-+" * 30_000


class TestDataGivenWithATree:
    def test_columns_are_matched_by_name(self, tree):
        data = ptree.dataset([[0, 3, "p"], [0, 1, "p"]], ["-", "+"], names=["C", "B", "A"])
        assert ptree.predict(tree, data) == ["-", "+"]

    def test_unnamed_columns_are_matched_by_position(self, tree):
        assert ptree.predict(tree, ptree.dataset([["p", 1]], ["+"])) == ["+"]

    def test_values_and_classes_are_matched_by_value_not_position(self, tree):
        aligned = align(words("q1-"), tree.schema)
        assert (aligned.schema, aligned.rows, aligned.labels) == (tree.schema, (("q", 1),), ("-",))

    def test_codes_stay_text(self):
        tree = ptree.build(ptree.dataset([["1"], ["2"], ["3+"]], ["a", "b", "c"]))
        assert ptree.predict(tree, np.array([[2], [1]])) == ["b", "a"]
        assert ptree.predict(tree, ptree.dataset([[2], [1]], ["b", "a"])) == ["b", "a"]

    def test_text_matches_a_number_class(self):
        tree = ptree.build(ptree.dataset([[1], [2]], [0, 1]))
        assert align(ptree.dataset([[1], [2]], ["1", "0"]), tree.schema).labels == (1, 0)

    def test_two_texts_that_spell_one_number_stay_apart(self):
        tree = ptree.build(ptree.dataset([["1.1"], ["2"], ["2"]], ["a", "b", "b"]))
        assert answer(tree, ["1.10"]) == ("b", (1 / 3, 2 / 3))

    def test_an_unseen_class_follows_the_trees_own(self, tree):
        assert align(words("p1! q1-"), tree.schema).classes == ("+", "-", "!")

    def test_a_column_of_gaps_takes_the_trees_kind(self, tree):
        assert ptree.predict(tree, words("?1+ ?3-")) == ["+", "-"]

    def test_a_row_of_weight_zero_is_still_predicted(self, tree):
        assert ptree.predict(tree, words("q1- p1+", [0, 1])) == ["-", "+"]


@pytest.mark.parametrize("batch", [1, 2, 7, 64])
def test_a_deep_tree_with_gaps_in_batches_of_any_size(monkeypatch, batch):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((160, 4)) < 0.2, np.nan, rng.integers(4, size=(160, 4)))
    tree = ptree.build(ptree.dataset(X[:120], rng.integers(3, size=120), discrete=[0]), ptree.C45)
    assert ptree.depth(tree) > 5
    monkeypatch.setattr("ptree.engine.flat.BATCH", batch)
    rows = X[120:]
    assert ptree.predict(tree, rows) == [ptree.predict_one(tree, row) for row in rows]
    assert ptree.predict_proba(tree, rows) == pytest.approx(
        np.array([ptree.predict_proba_one(tree, row) for row in rows])
    )


def test_a_divided_row_is_blended_though_its_largest_share_rounds_to_1():
    """To say b costs nothing. To say a costs the row's 1e-20 at the other leaf."""
    tree = ptree.build(ptree.dataset([["p"], ["q"]], ["a", "b"], [1, 1e-20]), ptree.Options(costs={("a", "b"): 0}))
    assert ptree.predict(tree, [["p"], [None]]) == ["a", "b"]
