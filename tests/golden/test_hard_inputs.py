"""Twenty small inputs that released tree libraries get wrong, each with the right answer."""

import copy
import json
import os
import pickle
import re
import subprocess
import sys
from itertools import permutations
from xml.etree import ElementTree

import pytest

import ptree
from tests.support import assert_same_tree


@pytest.fixture(params=[ptree.ID3, ptree.C45, ptree.CART], ids=["id3", "c45", "cart"])
def grow(request):
    """Grow a tree from one column and one letter a row, under each preset."""
    return lambda xs, labels, weights=None: ptree.build(table(xs, labels, weights), request.param)


def table(xs, labels, weights=None):
    return ptree.dataset([[x] for x in xs], list(labels), weights, names=["x"])


def leaf_labels(tree):
    return "".join(leaf.label for leaf in ptree.leaves(tree))


def printed_threshold(text):
    return float(re.search(r"x <= ([-+.\de]+)", text)[1])


@pytest.mark.parametrize("xs", [[1700000000, 1700000060], [2e-8, 6e-8]])
def test_close_values_are_not_merged(grow, xs):
    tree = grow(xs, "ab")
    assert (leaf_labels(tree), ptree.predict(tree, [[x] for x in xs])) == ("ab", ["a", "b"])


@pytest.mark.parametrize("options", [ptree.ID3, ptree.C45, ptree.CART], ids=["id3", "c45", "cart"])
def test_units_do_not_change_the_tree(options):
    X, y = pytest.importorskip("sklearn.datasets").load_iris(return_X_y=True)
    tree, scaled = (ptree.build(ptree.dataset(X * unit, y), options) for unit in (1, 1e-6))
    assert_same_tree(scaled, tree, ignore=["threshold"])
    assert ptree.predict(scaled, X * 1e-6) == y.tolist()


def test_a_midpoint_does_not_round_up(grow):
    assert grow([0.3, 0.1 + 0.2], "ab").threshold == 0.3


def test_a_midpoint_does_not_overflow(grow):
    assert grow([1e308, 1.7e308], "ab").threshold == 1.35e308


def test_a_query_at_the_threshold_takes_the_first_branch(grow):
    tree = grow([0.1, 0.2], "ab")
    assert ptree.predict(tree, [[tree.threshold]]) == [ptree.predict_one(tree, [tree.threshold])] == ["a"]


def test_exports_agree_with_predict(grow):
    tree = grow([42.3, 42.4], "ab")
    # In float64 the midpoint is 42.349999999999994, so a printed "<= 42.35" would send the query the other way.
    assert ptree.predict(tree, [[42.35]]) == ["b"]
    assert [rule.label for rule in ptree.rules(tree) if rule.matches([42.35])] == ["b"]
    for text in ptree.to_text(tree), str(ptree.rules(tree)):
        assert re.findall(r"([<>=]+) ([0-9.]+)", text) == [("<", "42.35"), (">=", "42.35")]


def test_a_printed_threshold_still_separates(grow):
    assert 0.001 <= printed_threshold(ptree.to_text(grow([0.001, 0.003], "ab"))) < 0.003


def test_rounding_does_not_split_a_pure_node(grow):
    assert leaf_labels(grow([1, 2, 3], "abb", [0.1, 0.2, 0.3])) == "ab"


@pytest.mark.parametrize("weight", [1, 0.1])
def test_rounding_does_not_decide_a_tie(grow, weight):
    assert grow([1, 2, 3, 4], "abab", [weight] * 4).threshold == 1.5


@pytest.mark.parametrize("cost", ["error", "gini", "entropy"])
def test_alpha_is_not_negative(grow, cost):
    tree = grow([1] * 5 + [2] * 10, "aabbb" + "aaaabbbbbb")
    assert ptree.size(tree) == 3
    assert [step.alpha for step in ptree.cost_complexity_path(tree, cost=cost)] == [0]


def test_a_cut_beside_repeats_is_found_in_any_row_order(grow):
    orders = permutations(zip([1, 1, 5, 5], "abbb", strict=True))
    assert {grow(*zip(*order, strict=True)).threshold for order in orders} == {3}


def test_a_feature_is_used_again_on_a_path(grow):
    assert leaf_labels(grow([1, 2, 3], "aba")) == "aba"


def test_growth_ends_at_zero_gain(grow):
    assert leaf_labels(grow("kkk", "aab")) == "a"


def test_a_missing_value_is_blended(grow):
    tree = grow("pppqq", "aabbb")
    assert ptree.predict_proba(tree, [[None]])[0] == pytest.approx([2 / 5, 3 / 5])
    assert ptree.predict(tree, [[None]]) == ["b"]


def test_an_unseen_category_is_blended(grow):
    assert ptree.predict_proba(grow("rrg", "aab"), [["u"]])[0] == pytest.approx([2 / 3, 1 / 3])


def test_labels_are_not_merged():
    with pytest.raises(ptree.PtreeError, match="'1' and 1 are different"):
        table([1, 2, 3], [1, "1", "b"])


def test_large_integers_are_not_merged():
    with pytest.raises(ptree.PtreeError, match="9007199254740993 is too large"):
        table([2**53, 2**53 + 1], "ab")
    assert leaf_labels(ptree.build(ptree.dataset([[2**53], [2**53 + 1]], ["a", "b"], discrete=[0]))) == "ab"


def test_every_operation_works_on_a_deep_tree():
    assert sys.getrecursionlimit() < 1100
    data = table(range(1100), "ab" * 550)
    tree = ptree.build(data)
    assert (ptree.depth(tree), leaf_labels(tree)) == (1099, "ab" * 550)
    assert "".join(ptree.predict(tree, data)) == "ab" * 550
    assert ptree.predict_proba_one(tree, [None]) == pytest.approx([1 / 2, 1 / 2])

    copies = pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree), ptree.from_json(ptree.to_json(tree))
    assert len({tree, *copies}) == 1
    texts = repr(tree), ptree.to_text(tree), ptree.to_dot(tree, max_depth=1100), ptree.to_svg(tree, max_depth=1100)
    assert ["1098.5" in text for text in texts] == [True] * 4
    assert len(ptree.rules(tree)) == 1100

    assert ptree.size(ptree.prune_reduced_error(tree, data)) == 2199
    assert ptree.size(ptree.pre_prune(tree, data)) == 3  # the second split gets no more rows right
    assert ptree.size(ptree.prune_cost_complexity(tree, 0.5)) == 1
    assert ptree.size(ptree.prune_error_based(tree, data)) < 2199

    assert ptree.audit(tree, data, canonical=True).ok
    assert str(ptree.explain(tree, data)).count("Split on") == 1099
    (difference,) = ptree.diff(
        tree, ptree.replace(tree, (1,) * 1099, ptree.Leaf("a", (0.0, 1.0), tree.schema))
    ).differences
    assert (difference.kind, len(difference.path)) == ("label", 1099)


@pytest.mark.parametrize("text", ["O'Neil", '"', "<b>", "1,5", "two\nlines"])
def test_text_stays_text_in_every_format(text):
    def grown(word):
        return ptree.build(ptree.dataset([[word], ["~"]], [word, "~"], names=[word]))

    def tags(tree):
        return [element.tag for element in ElementTree.fromstring(ptree.to_svg(tree)).iter()]

    def statements(tree):
        """The DOT without the texts of its labels, which are XML between `label=<` and the matching `>`."""

        def markup(label):
            return str([element.tag for element in ElementTree.fromstring(f"<label>{label[1]}</label>").iter()])

        return re.sub(r"label=<((?:[^<>]|<[^<>]*>)*)>", markup, ptree.to_dot(tree))

    tree, harmless = grown(text), grown("word")
    assert json.loads(ptree.to_json(tree))["features"][0] == {"name": text, "kind": "discrete", "values": [text, "~"]}
    assert ptree.from_json(ptree.to_json(tree)) == tree
    assert len(ptree.to_text(tree).splitlines()) == len(str(ptree.rules(tree)).splitlines()) == 2
    assert text in ptree.to_text(tree) or json.dumps(text) in ptree.to_text(tree)
    assert tags(tree) == tags(harmless)
    assert statements(tree) == statements(harmless)


@pytest.mark.parametrize("seed", range(4))
def test_the_hash_seed_decides_nothing(seed):
    code = "import ptree; print(ptree.build(ptree.dataset([[0], [0]], ['a', 'b'])).label)"
    environment = os.environ | {"PYTHONHASHSEED": str(seed)}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip() == "a"
