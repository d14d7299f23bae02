"""Rules, reasons, leaves reached and importances say what the tree does."""

import pickle
import sys

import attrs
import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import ptree
from tests import naive
from tests.formats.samples import steps, with_costs, with_surrogates
from tests.naive.prediction import leaves_reached
from tests.pruning.cases import case
from tests.support import chain, naive_tree

WEATHER = ptree.Schema((ptree.Discrete("天气", ("雨", "晴", "阴", "a,b")), ptree.Continuous("x")), ("no", "yes"))
NO, YES = ptree.Leaf("no", (3.0, 1.0), WEATHER), ptree.Leaf("yes", (0.0, 2.0), WEATHER)


def on_x(threshold, *children, missing=None):
    return ptree.ThresholdSplit("x", threshold, children, counts_of(children), WEATHER, missing)


def on_weather(groups, *children, missing=None):
    return ptree.DiscreteSplit("天气", groups, children, counts_of(children), WEATHER, missing)


def counts_of(children):
    return tuple(np.sum([child.counts for child in children], axis=0).tolist())


def queries(tree, data):
    """Rows with gaps, with new values, and exactly on the thresholds."""
    rows = [list(row) for row in data.rows]
    cuts = [node.threshold for node in ptree.subtrees(tree) if isinstance(node, ptree.ThresholdSplit)]
    return [*rows, *([t, row[1], t, row[3]] for t, row in zip(cuts, rows, strict=False)), [3, "new", 4, "u"]]


@pytest.mark.parametrize("seed", range(30))
def test_rules_reasons_and_leaves_follow_the_naive_routing(seed):
    tree, _, other = case(seed, rows=30)
    rows, leaves, document = queries(tree, other), ptree.leaves(tree), naive_tree(tree)
    rules, shares, indices = ptree.rules(tree), ptree.leaf_shares(tree, rows), ptree.leaf_indices(tree, rows)
    assert tuple(rule.leaf for rule in rules) == leaves
    assert all(len({each.feature for each in rule.conditions}) == len(rule.conditions) for rule in rules)
    for i, row in enumerate(rows):
        expected = leaves_reached(document, row)
        parts = [fragment.weight for _, fragment in expected]
        reached = shares.leaf[shares.row == i].tolist()
        assert [leaves[j].counts for j in reached] == [tuple(leaf.counts) for leaf, _ in expected]
        assert shares.share[shares.row == i] == pytest.approx(list(map(float, parts)))
        assert indices[i] == next(j for j, part in zip(reached, parts, strict=True) if part >= max(parts) - 1e-13)
        assert [j for j, rule in enumerate(rules) if rule.matches(row)] == (reached if len(reached) == 1 else [])

        reasons = ptree.why(tree, row)
        ends = [turn for turn in reasons.turns if not turn.child.children]
        if tree.children:
            assert [turn.child for turn in ends] == [leaves[j] for j in reached]
            assert [turn.share for turn in ends] == pytest.approx(list(map(float, parts)))
        assert reasons.label == naive.predict(document, row)
        assert reasons.probabilities == pytest.approx(naive.predict_proba(document, row))


def test_rules_merge_repeated_tests():
    inner = on_weather((("a,b",), None), NO, on_x(0.1 + 0.2, YES, on_x(7, NO, YES)))
    assert str(ptree.rules(on_weather((("雨",), None), YES, inner))).splitlines() == [
        "if 天气 = 雨 then yes (2)",
        'if 天气 = "a,b" then no (4, 1 wrong)',
        "if 天气 in {晴, 阴} and x <= 0.3 then yes (2)",
        "if 天气 in {晴, 阴} and 0.3 < x <= 7 then no (4, 1 wrong)",
        "if 天气 in {晴, 阴} and x > 7 then yes (2)",
    ]
    assert str(ptree.rules(NO)) == "always no (4, 1 wrong)"


def test_rules_name_missing_branches():
    tree = on_weather((("雨",), None), on_x(sys.float_info.max, NO, YES, missing=1), on_x(2, NO, YES, missing=0))
    assert str(ptree.rules(tree)).splitlines() == [
        "if 天气 = 雨 and x is known then no (4, 1 wrong)",
        "if 天气 = 雨 and (x is missing) then yes (2)",
        "if 天气 != 雨 and (x <= 2 or missing) then no (4, 1 wrong)",
        "if 天气 != 雨 and x > 2 then yes (2)",
    ]


def test_a_value_in_no_group_follows_the_missing_branch():
    rules = ptree.rules(on_weather((("雨",), ("晴",)), NO, YES, missing=1))
    assert [rule.conditions[0].values for rule in rules] == [("雨",), ("晴", "阴", "a,b")]


def test_why_shows_divisions_within_divisions():
    tree = on_weather((("雨",), ("晴",)), on_x(1, on_x(0, NO, YES), YES), on_x(5, YES, YES))
    assert str(ptree.why(tree, ["阴", None])).splitlines() == [
        "天气 is 阴, which has no branch, so the row is divided:",
        "  - 66.7% as if 天气 = 雨",
        "    x is missing, so the row is divided:",
        "      - 50.0% as if x <= 1",
        "        x is missing, so the row is divided:",
        "          - 33.3% as if x <= 0: no (4, 1 wrong)",
        "          - 16.7% as if x > 0: yes (2)",
        "      - 16.7% as if x > 1: yes (2)",
        "  - 33.3% as if 天气 = 晴",
        "    x is missing, so the row is divided:",
        "      - 16.7% as if x <= 5: yes (2)",
        "      - 16.7% as if x > 5: yes (2)",
        "answer: yes (no 25.0%, yes 75.0%)",
    ]


def test_why_names_the_surrogate_that_decides():
    tree = with_surrogates()
    assert [str(ptree.why(tree, row)).splitlines()[:-1] for row in ([None, 9, "q"], [None, None, "q"])] == [
        ["x <= 1.5 (it is missing; the surrogate z > 7 decides, as z is 9): a (2)"],
        ["x > 1.5 (it is missing; the surrogate c = q decides, as c is q)", "z is missing: a (2)"],
    ]
    assert str(ptree.why(tree, [None, None, "r"])).startswith("x > 1.5 or still missing (it is missing)\n")


def test_a_row_that_goes_by_surrogates_matches_its_leafs_rule():
    rows = [None, 9, "q"], [None, 7, "p"], [None, None, "p"], [None, None, "q"], [None, None, "r"], [2, 9, "p"]
    rules = ptree.rules(with_surrogates())
    matched = [[i for i, rule in enumerate(rules) if rule.matches(row)] for row in rows]
    assert matched == [[0], [1], [0], [2], [2], [1]]


def test_why_a_number():
    tree = steps(2**40 + 1, 2**40 + 2, 1 / 3)
    assert str(ptree.why(tree, [0])) == "x <= 0.5 (it is 0): 1099511627777 (1)\nanswer: 1099511627777"
    assert str(ptree.why(tree, [7])).endswith("0.3333 (1)\nanswer: 0.3333")
    assert str(ptree.why(steps(2**40 + 1, 2**40 + 2), [None])).endswith("answer: 1099511627777.5")


def test_why_weighs_costs():
    assert str(ptree.why(with_costs(), [1])).splitlines()[1:] == [
        "expected cost of each answer: ill 0.667, well 1.67",
        "answer: ill (ill 33.3%, well 66.7%)",
    ]


def test_a_tree_without_counts_has_rules_and_reasons():
    tree = ptree.ThresholdSplit("x", 1, (attrs.evolve(NO, counts=()), attrs.evolve(YES, counts=())), (), WEATHER)
    assert str(ptree.rules(tree)) == "if x <= 1 then no\nif x > 1 then yes"
    assert str(ptree.why(tree, ["雨", 2])) == "x > 1 (it is 2): yes\nanswer: yes"
    with pytest.raises(ptree.PtreeError, match="recount"):
        ptree.importances(tree)


def test_results_are_values():
    tree = on_x(1, NO, on_weather((("雨",), None), NO, YES))
    for result in ptree.rules(tree), ptree.why(tree, [None, 3]):
        copy = pickle.loads(pickle.dumps(result))
        assert (copy, hash(copy), str(copy)) == (result, hash(result), str(result))


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_importances_are_those_of_scikit_learn(criterion):
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(600, 4)).astype(np.float32), random.random(600) + 0.5
    y = (X[:, 0] + X[:, 1] * X[:, 2] + random.normal(size=600) > 0).astype(int)
    peer = DecisionTreeClassifier(criterion=criterion, max_depth=3, random_state=0).fit(X, y, weights)
    options = ptree.Options(criterion="gini" if criterion == "gini" else "gain", max_depth=3)
    found = ptree.importances(ptree.build(ptree.dataset(X, y, weights), options), options.criterion)
    assert list(found.values()) == pytest.approx(peer.feature_importances_)


def test_rounding_earns_no_importance():
    for k in range(2, 30):
        data = ptree.dataset([[1], [1], [2], [2]], list("abab"), [0.2, 0.3, 0.2 * k, 0.3 * k])
        assert ptree.importances(ptree.build(data)) == {"x0": 0}


def test_replace_changes_one_place():
    tree = on_x(1, NO, on_x(2, NO, NO))
    edited = ptree.replace(tree, (1, 0), YES)
    assert (ptree.leaves(edited), ptree.leaves(tree)) == ((NO, YES, NO), (NO, NO, NO))
    assert (ptree.subtree(edited, (1, 0)), ptree.replace(tree, (), YES), edited.counts) == (YES, YES, tree.counts)


@pytest.mark.parametrize(
    ("path", "new", "message"),
    [
        ((2,), YES, r"node at \(\) has branches 0 to 1"),
        ((-1,), YES, "cannot take branch -1"),
        ((0, 0), YES, r"node at \(0,\) is a leaf"),
        (0, YES, "a path is a sequence"),
        ((0,), "yes", "expected a tree"),
        ((0,), chain(1), "other features"),
    ],
)
def test_replace_refuses(path, new, message):
    with pytest.raises(ptree.PtreeError, match=message):
        ptree.replace(on_x(1, NO, YES), path, new)


def test_depth_is_no_limit():
    tree = chain(3000)
    assert str(ptree.rules(tree)[2999]) == "if 2998.5 < x <= 2999.5 then b (1)"
    assert len(ptree.why(tree, [3000]).turns) == 3000
    assert len(str(ptree.why(tree, [None]))) < 3000 * 3 * 250
    assert ptree.leaf_indices(tree, [[7], [3000]]).tolist() == [7, 3000]
    assert ptree.importances(tree) == {"x": 1}
    assert ptree.replace(tree, [1] * 3000, chain(0, last="b")).children[0] is tree.children[0]
    assert ptree.predict_one(ptree.replace(tree, [1] * 3000, chain(0, last="b")), [3000]) == "b"
