"""Which trees best-first growth can give, on tables small enough to rank their splits by hand (rule 18)."""

import pytest
from attrs import evolve

import ptree
from ptree import REGRESSION, Options, audit
from ptree.oracle.auditing.best_first import best_first_faults
from ptree.oracle.contracts.budget import Budget
from ptree.oracle.contracts.textbook import contract_of
from tests.oracle.tables import cut, table

PASSED_OVER = "this node is wrong, because best-first growth would split this leaf before it reaches max_leaves"
PAST_THE_LIMIT = "this node is wrong, because this split takes the tree past max_leaves"

# The variance is 2,452.75, and A is the best split. Then B has the priority 0.5 under p, and 2 under q.
UNEVEN = ptree.dataset([["p", 1], ["p", 2], ["q", 1], ["q", 2]], [0, 2, 98, 102], names=["A", "B"], regression=True)
LESSER, GREATER = cut(1.5, 0, 2, "B"), cut(1.5, 98, 102, "B")


def faults(report):
    return [(each.path, each.message) for each in report.findings]


@pytest.mark.parametrize(
    ("p", "q", "max_leaves", "expected"),
    [
        (1, GREATER, 3, []),
        (LESSER, 100, 3, [((1,), PASSED_OVER)]),
        (1, GREATER, 4, [((0,), PASSED_OVER)]),
        (LESSER, GREATER, 3, [((0,), PAST_THE_LIMIT)]),
        (1, {"A": {"q": GREATER}}, 3, []),
        ({"A": {"p": LESSER}}, 100, 3, [((1,), PASSED_OVER)]),
    ],
)
def test_the_split_of_higher_priority_goes_first_even_below_a_split_that_divides_nothing(p, q, max_leaves, expected):
    report = audit({"A": {"p": p, "q": q}}, UNEVEN, evolve(REGRESSION, max_leaves=max_leaves))
    assert (faults(report), report.ok) == (expected, not expected)


@pytest.mark.parametrize(("error", "paths"), [(1.4, [(1,)]), (1.6, [])])
def test_priorities_tie_within_a_programs_error(error, paths):
    tree = ptree.from_nested({"A": {"p": LESSER, "q": 100}}, UNEVEN)
    contract = contract_of(evolve(REGRESSION, max_leaves=3))
    found = best_first_faults(contract, tree, UNEVEN, Budget(UNEVEN), error=error / 2452.75)
    assert [path for path, _ in found] == paths


def test_a_needless_split_has_no_priority_even_if_it_is_no_candidate():
    data = table("p1+ " + "p2+ " * 11 + "q1+ q1+ q2- q2- q2- q2-")
    tree = {"A": {"p": cut(1.5, "+", "+", "B"), "q": "-"}}
    report = audit(tree, data, Options(max_leaves=3, min_branch_rows=2))
    assert faults(report) == [((1,), PASSED_OVER)]


@pytest.mark.parametrize(
    ("text", "max_leaves", "is_right"),
    [("p+ q+ r-", 2, True), ("p+ q+ r-", 3, False), ("pp+ pq- qp- qq+", 4, True)],
)
def test_a_leaf_is_right_if_its_split_has_no_room_or_gains_nothing(text, max_leaves, is_right):
    assert audit("+", table(text), Options(max_leaves=max_leaves)).ok == is_right


def test_a_leaf_that_cannot_be_checked_is_undecided_and_hides_no_other_leaf():
    """Under p, 30 values have the same mean. Under q, the leaf could be split in any order."""
    tied = [("low", 0, 1), *((f"tied{i}", 5, i + 1) for i in range(30)), ("high", 10, 1)]
    rows = [("p", *each) for each in tied] + [("q", "low", 1000, 1), ("q", "high", 1010, 1)] * 4
    *cells, targets, weights = zip(*rows, strict=True)
    data = ptree.dataset(list(zip(*cells, strict=True)), targets, weights, names=["A", "B"], regression=True)
    options = evolve(REGRESSION, min_branch_rows=4, max_leaves=4)
    assert faults(audit({"A": {"p": 5, "q": 1005}}, data, options)) == [((1,), PASSED_OVER)]
    report = audit({"A": {"p": 5, "q": {"B": {"low": 1000, "high": 1010}}}}, data, options)
    assert (report.outcome, [each.path for each in report.undecided]) == ("undecided", [(0,)])


@pytest.mark.parametrize(
    ("p", "q", "early", "paths"),
    [
        (cut(2.5, "+", "-", "B"), "-", False, []),
        ("+", cut(2.5, "-", "+", "B"), False, [(0,)]),
        ("+", cut(2.5, "-", "+", "B"), True, [(1,)]),
        ("+", "-", True, []),
    ],
)
def test_under_canonical_the_first_of_two_tied_leaves_is_split_unless_it_was_pruned(p, q, early, paths):
    data, options = table("p1+ p2+ p3- q1- q2- q3+"), Options(max_leaves=3)
    report = audit({"A": {"p": p, "q": q}}, data, options, canonical=True, allow_early_leaves=early)
    assert [(each.kind, each.rule, each.path) for each in report.findings] == [
        ("not_canonical", "18.2", path) for path in paths
    ]


@pytest.mark.parametrize(("max_leaves", "is_right"), [(2, True), (3, False)])
def test_the_order_of_growth_is_judged_with_the_values_that_the_tree_filled_in(max_leaves, is_right):
    """p and q are equally common. The counts show that the tree filled in q, where ptree fills in p."""
    data, filled = (table(f"p1+ p1+ p2+ q1- q1- q2+ {value}2-") for value in "?q")
    tree = ptree.build(filled, Options(max_depth=1))
    report = audit(tree, data, Options(missing_policy="impute", max_leaves=max_leaves))
    assert report.ok == is_right
