"""Limits, ordered subsets, ways with missing values, costs and best-first growth, against cases worked by hand."""

import random

import pytest

from tests import naive
from tests.naive.test_naive import make_case, melons, random_case, sketch, words

POLICIES = ["divide", "majority", "learned", "impute", "surrogate"]
DEAR_MISS = {("-", "+"): 3}


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        # Rules 2.4, 3.5 and 7.2.
        (words("1+ 2- 3+", reuse_continuous=False), "A≤1.5(+ +)"),
        (words("11+ 12- 21+ 22- 22- 23+", reuse_continuous=False), "B≤1.5(+ A≤1.5(- -))"),
        (words("p+ q- r+ r- r-", reuse_continuous=False, discrete="one_vs_rest"), "A(p:+ *:A(q:- *:-))"),
        (words("1+ 2- 3- 4-", [9, 1, 1, 1], min_branch_rows=2), "A≤2.5(+ -)"),
        (words("p+ p+ q- r- r-", [1, 1, 5, 1, 1], min_branch_rows=2, min_branch_weight=2), "A(p:+ q:- r:-)"),
        (words("p+ p+ q- r- r-", [2, 2, 5, 1, 1], min_branch_rows=2, min_branch_weight=3), "-"),
        (words("1+ 2- 3+", min_split_weight=2), "A≤1.5(+ A≤2.5(- +))"),
        (words("1+ 2- 3+", min_split_weight=2.5), "A≤1.5(+ +)"),
        (words("1+ 2-", [0.7, 1.4], min_split_weight=2.1), "A≤1.5(+ -)"),
        # Rule 16.
        (words("p+ q- q- ?+", missing_policy="majority"), "A(p:+ q:-?)"),
        (words("p+ q-", missing_policy="majority"), "A(p:+? q:-)"),
        (words("p+ q- q- ?+", missing_policy="learned"), "A(p:+? q:-)"),
        (words("p+ q- q-", missing_policy="learned"), "A(p:+ q:-?)"),
        (words("p+ p+ ?-", missing_policy="learned"), "A(*:+ :-?)"),
        (words("1+ 2+ ?-", missing_policy="learned"), "A≤1.79769e+308(+ -?)"),
        (words("1+ 2- ?+", missing_policy="learned", min_branch_rows=2), "+"),
        (words("1+ 2- 3- ?+", missing_policy="learned", min_branch_rows=2), "A≤1.5(+? -)"),
        (words("1+ 5- ?-", [3, 1, 1], missing_policy="impute"), "A≤1.5(+ -?)"),
        (words("p+ q- ?-", [1, 2, 1], missing_policy="impute"), "A(p:+ q:-?)"),
        (
            words("pp+ pp+ pp+ pp+ pq+ pq+ pr+ qq- qq- qr+", missing_policy="impute", discrete="subset"),
            "A(p:+? q:B(q:- r:+))",
        ),
        # Rule 17.
        (words("p+ p+ p-", costs=DEAR_MISS), "-"),
        (words("p+ p+ p+ p-", costs=list(DEAR_MISS.items())), "+"),
        (words("p+ p+ q- r+", [1, 1, 1, 0], costs=DEAR_MISS), "A(p:+ q:- r:-∅)"),
        # Rule 18.
        (words("pp+ pq- qp- qq+", max_leaves=1), "+"),
        (words("pp+ pq- qp- qq+", max_leaves=3), "A(p:B(p:+ q:-) q:+)"),
        (words("pp+ pq- qp- qq+", [1, 3, 2, 6], max_leaves=3), "A(p:- q:B(p:- q:+))"),
        (words("pp+ pq- pr- qp- qq+", [3, 6, 6, 1, 20], max_leaves=3), "A(p:- q:B(p:- q:+ r:+∅))"),
    ],
)
def test_small_tables(case, expected):
    assert sketch(naive.build(case)) == expected


def test_entropy_is_another_name_for_gain():
    assert naive.build(melons(criterion="entropy")) == naive.build(melons())


def test_a_minimum_split_weight_reads_weights_as_counts():
    with pytest.raises(ValueError, match=r"rule 11\.1"):
        naive.build(words("p+ q-", [0.5, 0.5], min_split_weight=0.1))


def test_order_of_ordered_subsets():
    case = make_case("A", ["pa", "qb", "ra", "rb", "sd", "?c"], "abcd", discrete="ordered_subset")
    firsts = ["".join(test["values"][0]) for test in naive.candidates(case, "A")]
    assert firsts == ["q", "qs", "qrs", "p", "ps", "prs", "p", "pq", "pqr"]


def test_order_and_scores_of_learned_candidates():
    case = words("1+ 2- 3- ?+", missing_policy="learned")
    tests = naive.candidates(case, "A")
    assert [(min(test["threshold"], 9), test["missing"]) for test in tests] == [
        (1.5, 0),
        (1.5, 1),
        (2.5, 0),
        (2.5, 1),
        (9, 1),
    ]
    assert set(naive.scores(case, tests[0]).values()) == {0, 1}
    assert naive.scores(case, tests[0])["gain_ratio"] == 1


def test_surrogates():
    """The split's heaviest branch has 3 of its 6 known rows. B agrees on 4, C on 5 and D on 3."""
    lines = ["p1r1+", "p2r?+", "p4p?+", "q3q2-", "q5q2-", "q?p?-", "?1q1-", "?1?1+", "???1+"]
    case = make_case("ABCD", lines, "+-", missing_policy="surrogate", max_depth=1)
    tree = naive.build(case)
    root, *leaves = tree["nodes"]
    assert (tree["format"], root["feature"], root["missing"]) == ("ptree-tree/2", "A", 0)
    assert root["surrogates"] == [
        {"kind": "discrete", "feature": "C", "values": [["p", "r"], ["q"]], "branches": [0, 1]},
        {"kind": "threshold", "feature": "B", "threshold": 2.5, "branches": [0, 1]},
    ]
    assert [leaf["counts"] for leaf in leaves] == [[5, 0], [0, 4]]
    rows = [[None, 9, "r", 2], ["new", 9, "new", 1], [None, None, None, 2]]
    assert [naive.predict(tree, row) for row in rows] == ["+", "-", "+"]
    assert naive.prune_cost_complexity(tree, 1)["format"] == "ptree-tree/1"

    del root["missing"]
    assert naive.predict_proba(tree, rows[2]) == [5 / 9, 4 / 9]
    assert [leaf["counts"] for leaf in naive.recount(tree, case)["nodes"][1:]] == [[4.5, 0], [0.5, 4]]


def test_at_most_five_surrogates_which_may_turn_the_sides_round():
    case = make_case("ABCDEFG", ["1222222+", "2111111-"], "+-", missing_policy="surrogate")
    listed = naive.build(case)["nodes"][0]["surrogates"]
    assert [(each["feature"], each["branches"]) for each in listed] == [(name, [1, 0]) for name in "BCDEF"]


def test_a_threshold_may_say_less_than():
    tree = naive.build(words("1+ 3-"))
    assert naive.predict(tree, [2]) == "+"
    tree["nodes"][0]["operator"] = "<"
    assert [naive.predict(tree, [x]) for x in (1.9999999999999998, 2)] == ["+", "-"]


def test_costs_in_prediction_and_pruning():
    tree = naive.build(words("p+ p+ q-", costs=DEAR_MISS))
    assert (tree["format"], tree["costs"]) == ("ptree-tree/2", [[0, 1], [3, 0]])
    assert (naive.predict(tree, [None]), naive.predict_proba(tree, [None])) == ("-", [2 / 3, 1 / 3])
    validation = words("p+ p+ p- q+ qx")
    assert naive.validation_score(tree, validation) == -(3 + 1 + 1)
    assert sketch(naive.prune_reduced_error(tree, validation)) == "-"
    assert [alpha for alpha, _ in naive.cost_complexity_path(tree)] == [0, 2 / 3]
    assert [alpha for alpha, _ in naive.cost_complexity_path(tree, "gini")] == [0, 4 / 9]


def test_tiny_prices_scale_the_tolerance():
    tree = naive.build(words("p+ q-", costs={("+", "-"): 1e-20, ("-", "+"): 2e-20}))
    assert [alpha for alpha, _ in naive.cost_complexity_path(tree)] == [0, 5e-21]


@pytest.mark.parametrize(("price", "expected"), [(0.72, "+"), (0.73, "A(p:+ q:-)")])
def test_costs_in_error_based_pruning(price, expected):
    """The estimate is 2.476 × price as a leaf, and 1.324 × price + 0.75 as a split.

    They are a tenth of the mean price, (1 + price) / 2, apart at a price of 0.726.
    """
    case = words("p+ q-", [15, 1], costs={("-", "+"): price})
    assert sketch(naive.prune_error_based(naive.build(case), case)) == expected


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ("p+ p-", {"costs": {("-", "+"): 1 + 2e-12}}),
        ("p+ q-", {"min_split_weight": 2 + 4e-12}),
        ("p+ q-", {"min_branch_rows": 1 + 2e-12}),
    ],
)
def test_the_edge_of_the_tolerance_is_noticed(labels, options):
    assert naive.is_clear(words(labels))
    assert not naive.is_clear(words(labels, **options))


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("seed", range(6))
def test_the_parts_agree(policy, seed):
    rng = random.Random(seed)
    case, validation = random_case(rng), random_case(rng)
    case["options"] |= {"missing_policy": policy, "costs": rng.choice([None, DEAR_MISS])}
    if seed % 2:
        case["options"] |= {"criterion": ["squared_error", "absolute_error", "poisson"][seed // 2], "costs": None}
        case, validation = (
            each | {"classes": [], "labels": [rng.randint(1, 4) for _ in each["rows"]]} for each in (case, validation)
        )
    tree = naive.build(case)
    assert naive.recount(tree, case) == tree
    assert naive.build(case, validation=validation) == naive.pre_prune(tree, validation)
    assert naive.build(case | {"options": case["options"] | {"max_leaves": 1000}}) == tree
