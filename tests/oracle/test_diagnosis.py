"""Likely causes and other options. Each wrong tree is written by hand, as the mistaken program would grow it."""

import attrs
import pytest

import ptree
from ptree import C45, CART, ID3, Options, audit
from ptree.oracle.contracts.mistakes import MISTAKES
from ptree.oracle.contracts.textbook import contract_of
from ptree.peers import rpart, sklearn
from tests.oracle.tables import table

MELONS = ptree.textbook.load("watermelon-3.0")
STUMP = Options(max_depth=1)
BY_A = {"A": {"p": "+", "q": {"B": {"p": "+", "q": "-"}}}}


def causes(tree, data, options, **strictness):
    report = audit(tree, table(data) if isinstance(data, str) else data, options, **strictness)
    assert not report.ok
    return [cause.name for cause in report.causes]


def cut(threshold, low="+", high="-"):
    return {"A": {f"<={threshold}": low, f">{threshold}": high}}


@pytest.mark.parametrize(
    ("name", "data", "options", "tree"),
    [
        (
            "row_counts",
            "ppp+ qpp- ?qp+ ?qq-",
            Options(max_depth=2),
            {"A": {"p": {"C": {"p": "+", "q": "-"}}, "q": {"C": {"p": "-", "q": "-"}}}},
        ),
        (
            "weights_reset",
            "pp+ pp+ q?- ?p- ?q+",
            ID3,
            {"A": {"p": {"B": {"p": "+", "q": "+"}}, "q": {"B": {"p": "-", "q": "+"}}}},
        ),
        ("shares_of_whole_node", "pp+ pp+ p?- qq+", STUMP, {"B": {"p": "+", "q": "+"}}),
        ("no_known_share", "pp+ ?p+ ?p+ qq- ?q- ?q- ?q+", STUMP, {"A": {"p": "+", "q": "-"}}),
        ("weights_ignored", table("p+ p+ p-", weights=[1, 1, 5]), ID3, "+"),
        ("rounded_thresholds", ptree.dataset([[0.001], [0.002]], list("+-"), names=["A"]), ID3, "+"),
        ("strict_comparison", "1+ 1+ 3-", STUMP, cut(3, "+", "+")),
        ("last_cut_skipped", "1+ 2+ 3-", STUMP, cut(1.5, "+", "+")),
        ("float32", ptree.dataset([[1700000000], [1700000060]], list("+-"), names=["A"]), ID3, "+"),
        ("splits_on_class", "p+ p-", ID3, {"A": {"+": "+", "-": "-"}}),
        ("one_side_only", "pp+ qp+ qq-", CART, BY_A),
        ("worst_split", "pp+ qp+ qq-", CART, BY_A),
        ("scores_ignored", "pp+ qp+ qq-", ID3, BY_A),
        ("no_average_filter", "pp+ pp- pq+ qr-", attrs.evolve(C45, max_depth=1), {"A": {"p": "+", "q": "-"}}),
    ],
)
def test_a_known_mistake_is_named(name, data, options, tree):
    assert name in causes(tree, data, options)


def test_a_list_of_features_that_the_branches_share_is_named():
    """A and B tie at no gain. After A, the first branch takes B from the list, and the second finds it empty."""
    tree = {"A": {"p": {"B": {"p": "+", "q": "-"}}, "q": "+"}}
    report = audit(tree, table("pp+ pq- qp- qq+"), ID3)
    assert [cause.name for cause in report.causes] == ["shared_features"]
    assert "Many mistakes would give" in str(report)
    assert "shared_features" not in causes({"A": {"p": "+", "q": "-"}}, "pp+ pp+ pq- qp- qp- qp- qq-", ID3)


def test_a_constant_feature_is_named_where_it_is_a_fault():
    assert "constant_feature" in causes({"A": {"p": {"B": {"p": "+", "q": "-"}}}}, "pp+ pq-", C45, canonical=True)


def test_no_cause_is_called_likely_on_one_leaf():
    report = audit("+", table("1+ 2-"), CART)
    assert [cause.name for cause in report.causes] == ["last_cut_skipped"]
    assert "Likely" not in str(report)


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("rounded_shares", [0, 1.999], [2, 2.001]), ("gaps_dropped", [0, 1], [2, 0]), ("gaps_copied", [0, 4], [2, 3])],
)
def test_wrong_fragments_are_told_apart_by_their_counts(name, low, high):
    data = table("q+ q+ p- ?- ?- ?-")
    leaves = tuple(ptree.Leaf("+-"[counts[0] < counts[1]], tuple(counts), data.schema) for counts in (low, high))
    assert causes(attrs.evolve(ptree.build(data), children=leaves), data, ID3) == [name]


def test_mistakes_that_only_canonical_minds():
    assert causes({"A": {"p": "+", "q": "-"}}, table("p+ q- r-").take([0, 1]), ID3, canonical=True) == [
        "no_empty_branches"
    ]
    assert causes({"A": {"<2": "+", ">=2": "-"}}, "1+ 3-", ID3, canonical=True) == ["less_than_caption"]


def test_the_mistaken_gain_is_the_one_seen_in_tutorials():
    data = ptree.textbook.load("watermelon-2.0a")
    (learner,) = (each.forms[0](contract_of(ID3)).learner for each in MISTAKES if each.name == "shares_of_whole_node")
    (colour,) = learner.candidates(ptree.Node(data), data.schema["色泽"])
    assert learner.score(ptree.Node(data), colour) == pytest.approx([0.298753], abs=1e-6)


def test_no_mistake_is_blamed_unless_it_gives_the_whole_tree():
    report = audit(ptree.build(MELONS, C45), MELONS, ID3)
    assert report.causes == ()
    assert causes({"A": {"p": "-", "q": {"B": {"p": "+", "q": "-"}}}}, "pp+ qp+ qq-", CART) == []


def test_the_first_candidate_is_blamed_only_if_the_tree_splits_on_it():
    """A's known rows have one class, so rule 7.5 bars A. C is the best split, and B is neither first nor best."""
    data = "ppp+ qqp+ ?qq- ?pq- ?qq-"
    assert "the first candidate" not in str(audit({"B": {"p": "+", "q": "-"}}, table(data), STUMP))
    assert "the first candidate" in str(audit({"A": {"p": "-", "q": "-"}}, table(data), STUMP))


def test_mistakes_in_gain_ratio():
    stump = Options(criterion="gain_ratio", max_depth=1)
    # Of the cuts of 1+ 2+ 3+ 4- 5+ 6+ 7- 8+ 9-, 8.5 has the best ratio and 3.5 the best gain.
    assert "cut_by_ratio" in causes(cut(8.5), "1+ 2+ 3+ 4- 5+ 6+ 7- 8+ 9-", stump)


@pytest.mark.parametrize(
    "changes",
    [
        {"criterion": "gain_ratio", "average_gain_filter": True},
        {"discrete": "one_vs_rest"},
        {"max_depth": 2},
        {"min_branch_weight": 2},
        {"min_branch_weight": 4},
        {"criterion": "gini", "discrete": "one_vs_rest"},
    ],
)
def test_other_options_are_found(changes):
    from sklearn.datasets import load_wine

    X, y = load_wine(return_X_y=True)
    data = ptree.dataset([[*row[:3], "pqrs"[int(row[6]) % 4]] for row in X[::2].tolist()], y[::2])
    report = audit(ptree.build(data, Options(**changes)), data, ID3)
    assert changes in report.passes_under
    assert ", ".join(f"{name}={value!r}" for name, value in changes.items()) in str(report)


def test_gaps_left_out_of_the_intrinsic_value_are_named():
    # A gains 2/3. Over H(2, 2) that is a ratio of 0.667, but over H(2, 2, 2) only 0.421. B has 0.459 / 0.918 = 0.5.
    data, stump = "pp+ pp+ qq- qq- ?p+ ?p-", Options(criterion="gain_ratio", max_depth=1)
    assert "intrinsic_value_of_known" in causes({"A": {"p": "+", "q": "-"}}, data, stump)


def test_the_peers_suggest_their_own_options():
    data = table("1+ 2+ 3+ 4- 5+ 6+ 7- 8+ 9-")
    stump = ptree.build(data, sklearn.options(max_depth=1))
    assert {"max_depth": 1} in audit(stump, data, sklearn.options()).passes_under
    whole = ptree.build(data, rpart.options(minsplit=2, minbucket=1, cp=-1))
    assert audit(whole, data, rpart.options(cp=-1)).passes_under == ({"minsplit": 2, "minbucket": 1},)
