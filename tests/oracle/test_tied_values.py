"""Subsets that ptree does not list, but that a program with another order of tied values does (rules 3.6 and 3.7)."""

import random

import pytest
from attrs import evolve

import ptree
from ptree import REGRESSION, Options, audit
from ptree.oracle.contracts.ruling import rulings
from ptree.oracle.contracts.textbook import contract_of
from ptree.spec.partition import Node
from tests.naive import growing
from tests.oracle import exact, generated
from tests.oracle.tables import at_root, edited, seen, table

STUMP = evolve(REGRESSION, max_depth=1)


def numbers(values, targets):
    rows = [[None if value == "?" else value] for value in values]
    return ptree.dataset(rows, targets, names=["A"], regression=True)


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({}, ("not_a_candidate", "3.6")),
        ({"criterion": "absolute_error"}, ("not_best", "5.1")),
        ({"criterion": "poisson"}, ("not_best", "5.1")),
        ({"criterion": "poisson", "min_branch_rows": 1}, ("not_a_candidate", "3.6")),
        ({"criterion": "absolute_error", "min_branch_weight": 1}, ("not_a_candidate", "3.6")),
    ],
)
def test_any_subset_is_a_candidate_only_where_the_rules_promise_a_best_one(changes, fault):
    tree = {"A": {"q": 2, ("p", "r"): 2}}
    assert at_root(audit(tree, numbers("pqr", [1, 2, 3]), evolve(STUMP, **changes))) == [fault]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("policy", ["divide", "majority"])
def test_a_cut_between_tied_values_may_have_its_branches_in_either_order(order, policy):
    data, options = numbers("pqrs", [0, 5, 5, 10]), evolve(STUMP, min_branch_rows=2, missing_policy=policy)
    tree = edited(ptree.build(data, options), 0, values=[["p", "r"], ["q", "s"]][::order], children=[1, 2][::order])
    assert seen(audit(tree, data, options)) == [("tie", 1)]


def test_a_learned_branch_counts_its_missing_values_in_any_order_of_tied_values():
    """The two rows without a value give the first branch its four rows."""
    data = numbers("pqrsss??", [0, 5, 5, 10, 10, 10, 0, 0])
    options = evolve(STUMP, min_branch_rows=4, missing_policy="learned")
    tree = edited(ptree.build(data, options), 0, values=[["p", "r"], ["q", "s"]])
    assert seen(audit(tree, data, options)) == [("tie", 1)]


@pytest.mark.parametrize("criterion", ["gain", "gain_ratio"])
def test_a_split_may_win_where_ptrees_own_order_has_no_candidate(criterion):
    """All three values tie. In the order p, q, r, each cut leaves a branch with only two rows."""
    options = Options(criterion=criterion, discrete="ordered_subset", min_branch_rows=4)
    report = audit({"A": {"q": "+", ("p", "r"): "+"}}, table("p+ p- q+ q+ q- q- r+ r-"), options)
    assert seen(report) == [("optional_split", 1)]


@pytest.mark.parametrize("max_leaves", [None, 2])
def test_a_leaf_is_right_where_another_order_has_no_candidate(max_leaves):
    """q and r tie. In the order p, r, q, s, no cut leaves three rows on both sides."""
    data = numbers("ppqrrs", [0, 0, 6, 6, 6, 12])
    options = evolve(REGRESSION, min_branch_rows=3, max_leaves=max_leaves)
    assert ptree.build(data, options).children
    assert audit(5, data, options).ok


def with_tied_values(weights, high_rows):
    """A row of target 0, a value of target 5 for each weight, and some rows of target 10."""
    values = ["low", *(f"tied{i}" for i in range(len(weights))), *["high"] * high_rows]
    targets = [0, *[5] * len(weights), *[10] * high_rows]
    return ptree.dataset([[value] for value in values], targets, [1, *weights, *[1] * high_rows], regression=True)


@pytest.mark.parametrize(("steps", "outcome"), [(7, "undecided"), (8, "fail")])
def test_the_orders_of_tied_values_are_tried_if_there_is_a_step_for_each_subset_of_them(steps, outcome, monkeypatch):
    monkeypatch.setattr("ptree.oracle.contracts.budget.MOST_STEPS", steps)
    assert audit(5, with_tied_values([1, 2, 3], 1), evolve(REGRESSION, min_branch_rows=2)).outcome == outcome


def test_a_cut_above_too_many_tied_values_is_in_every_order():
    data = with_tied_values(range(1, 31), 4)
    assert at_root(audit(2365 / 470, data, evolve(REGRESSION, min_branch_rows=4))) == [("should_split", "7")]


def test_too_many_orders_do_not_matter_at_a_leaf_that_has_no_room_for_a_split():
    assert audit(5, with_tied_values(range(1, 31), 1), evolve(REGRESSION, min_branch_rows=4, max_leaves=1)).ok


def test_a_split_is_undecided_if_its_rival_has_too_many_orders():
    """B gains a little. In ptree's order of the tied values, A gains more."""
    rows = [["low", "p"], *([f"tied{i}", "pq"[i % 2]] for i in range(30)), ["high", "q"]]
    data = ptree.dataset(rows, [0, *[5] * 30, 10], [1, *range(1, 31), 1], names=["A", "B"], regression=True)
    report = audit({"B": {"p": 1125 / 226, "q": 1210 / 241}}, data, evolve(STUMP, min_branch_rows=4))
    assert (report.outcome, [each.message for each in report.undecided]) == (
        "undecided",
        ["this node could not be checked, because the tied values of A have too many orders to try"],
    )


@pytest.mark.parametrize("weights", [[4, 1, 2], [1, 4, 2], [1, 2, 4]])
def test_a_rival_passes_if_it_is_as_good_as_the_worst_order(weights):
    """Exactly one tied value must join the low one. The cut saves 3.47 if that value weighs 4, and otherwise more.

    B divides the rows as the worst order does.
    """
    tied = [[f"tied{i}", "p" if weight == 4 else "q"] for i, weight in enumerate(weights)]
    rows = [["low", "p"], ["low", "p"], *tied, ["high", "q"]]
    data = ptree.dataset(rows, [0, 0, 5, 5, 5, 6], [0.5, 0.5, *weights, 1], names=["A", "B"], regression=True)
    assert audit({"B": {"p": 4, "q": 5.25}}, data, evolve(STUMP, min_branch_rows=3)).ok


def test_a_branch_of_zeros_is_no_candidate_under_poisson():
    report = audit({"A": {"p": 0, "q": 1}}, numbers("pq", [0, 1]), evolve(STUMP, criterion="poisson"))
    assert at_root(report) == [("not_a_candidate", "15.4")]


def with_many_ties(seed):
    """One feature whose values often have the same mean or share, and options under which their order matters."""
    rng = random.Random(seed)
    criterion = rng.choice(["gini", "squared_error", "absolute_error", "poisson"])
    policy, least = rng.choice(["divide", "majority", "learned", "learned"]), rng.choice([0, 2, 3, 4])
    classes, values = list("abc"[: rng.choice([2, 3])]) * (criterion == "gini"), list("pqrst"[: rng.randint(2, 5)])
    targets = classes or [0.0, 1.0, 4.0]
    usual = {value: rng.choice(targets) for value in [*values, None]}
    cells = rng.choices(list(usual), k=rng.randint(6, 10))
    options = {"criterion": criterion, "discrete": "ordered_subset", "missing_policy": policy, "min_branch_rows": least}
    return {
        "features": [{"name": "A", "kind": "discrete", "values": values}],
        "classes": classes,
        "rows": [[cell] for cell in [*cells, values[0], values[1]]],
        "labels": [*(usual[cell] if rng.random() < 0.9 else rng.choice(targets) for cell in cells), *targets[:2]],
        "weights": [1] * (len(cells) + 2),
        "options": options,
    }


@pytest.mark.parametrize("seed", range(40))
def test_a_rival_has_to_beat_the_best_cut_of_the_worst_order(seed):
    case = with_many_ties(seed)
    schema, options, rows, _ = growing.at_the_root(case)
    offers = exact.possible_offers(schema, schema.features["A"], rows, options)
    expected = min(float(offer.gain / offer.unit) if offer else -1 for offer in offers)

    contract = contract_of(ptree.Options(**case["options"]))
    _, weakest = rulings(contract, Node(contract.learner.prepare(generated.data_of(case))))
    assert max((batch.score.max() for batch in weakest.batches), default=-1) == pytest.approx(expected, abs=1e-12)
