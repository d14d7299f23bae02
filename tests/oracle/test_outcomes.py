"""An audit passes only what it has checked. Where there are too many ties to follow, it is undecided."""

import json
import random
from itertools import product
from unittest import mock

import attrs
import numpy as np
import pytest

import ptree
from ptree.cli import main
from ptree.oracle.auditing.findings import outcome_of
from ptree.oracle.auditing.judge import Judge
from ptree.oracle.contracts.contract import sampled
from ptree.oracle.contracts.textbook import contract_of
from ptree.peers import rpart, sklearn, weka
from ptree.peers.rpart.surrogates import are_right
from ptree.spec.leaves import cut
from ptree.spec.partition import Node
from ptree.tree.nodes import with_children

FOUR_ROWS = attrs.evolve(ptree.REGRESSION, min_branch_rows=4)
IMPUTE = ptree.Options(missing_policy="impute")


def small_budget():
    return mock.patch.multiple("ptree.oracle.contracts.budget", MOST_STEPS=20, STEPS_PER_ROW=0)


def tied_means(weights):
    """Values whose mean is 5, each with its weight, between one value of mean 0 and one of mean 10."""
    names = ["low", *(f"tied{i}" for i in range(len(weights))), "high"]
    targets = [0, *[5] * len(weights), 10]
    rows = [[name] for name in names] * 2
    return ptree.dataset(rows, targets * 2, weights=[1, *weights, 1] * 2, regression=True)


def parity(bits):
    rows = list(product([0, 1], repeat=bits))
    return ptree.dataset(rows, [sum(row) % 2 for row in rows])


@pytest.mark.parametrize("weights", [[1] * 8, [1] * 9, [1] * 300, range(1, 11)])
def test_a_leaf_fails_if_every_order_of_the_tied_values_has_a_split(weights):
    report = ptree.audit(5.0, tied_means(weights), FOUR_ROWS)
    assert (report.outcome, [each.kind for each in report.findings]) == ("fail", ["should_split"])


def test_a_leaf_is_undecided_if_the_tied_values_have_too_many_orders():
    report = ptree.audit(5.0, tied_means(range(1, 31)), FOUR_ROWS)
    assert (report.outcome, report.ok, bool(report), report.findings) == ("undecided", False, False, ())
    assert str(report).splitlines()[:3] == [
        "UNDECIDED: no fault was found in 1 node, but a check gave up",
        "Not checked:",
        "  at the root: this node could not be checked, because the tied values of x0 have too many orders to try"
        " (rule A20)",
    ]
    assert report.to_document()["outcome"] == "undecided"


def test_many_tied_values_hide_no_fault_that_holds_in_every_order():
    data = tied_means(range(1, 31))
    assert ptree.audit(5.0, data, ptree.REGRESSION).outcome == "fail"
    assert ptree.audit(ptree.build(data, FOUR_ROWS), data, FOUR_ROWS).ok


def test_under_absolute_error_the_best_subset_competes_in_every_order():
    """p against the others has an error of 6. Sorting by mean finds only r against the others, with an error of 7."""
    data = ptree.dataset([[value] for value in "pqqqr"], [3, 2, 8, 2, 2], regression=True)
    options = attrs.evolve(ptree.REGRESSION, criterion="absolute_error", max_depth=1)
    assert ptree.audit({"x0": {"p": 3, ("q", "r"): 2}}, data, options).ok
    assert ptree.audit({"x0": {"r": 2, ("p", "q"): 2.5}}, data, options).findings[0].kind == "not_best"


def test_a_fault_outweighs_an_undecided_node():
    report = ptree.audit(6.0, tied_means(range(1, 31)), FOUR_ROWS)
    assert (report.outcome, len(report.findings), len(report.undecided)) == ("fail", 1, 1)


def test_the_command_exits_with_3_if_undecided(tmp_path, capsys):
    data = tied_means(range(1, 31))
    rows = (f"{x},{w},{y}" for (x,), w, y in zip(data.rows, data.weights, data.labels, strict=True))
    (tmp_path / "t.csv").write_text("\n".join(["x,w,y", *rows]))
    (tmp_path / "t.json").write_text(json.dumps({"value": 5.0}))
    flags = ["-a", "regression", "--min-branch-rows", "4", "--weights", "w"]
    assert main(["audit", str(tmp_path / "t.json"), str(tmp_path / "t.csv"), *flags]) == 3
    assert capsys.readouterr().out.startswith("UNDECIDED")


def test_a_lone_leaf_on_parity_is_not_what_ccp_alpha_leaves():
    """scikit-learn keeps all 64 leaves, though no split but the last gains anything."""
    assert ptree.audit(0, parity(6), sklearn.options(ccp_alpha=0.001)).outcome == "fail"
    assert ptree.audit(0, parity(3), sklearn.options(ccp_alpha=0.1)).outcome == "pass"


@pytest.mark.parametrize("limit", [{}, {"max_leaf_nodes": 16}])
def test_pruning_is_undecided_when_the_budget_runs_out(limit):
    with small_budget():
        report = ptree.audit(0, parity(5), sklearn.options(ccp_alpha=0.001, **limit))
    assert report.outcome == "undecided"
    assert "too many ties to follow in 20 steps" in report.undecided[0].message


def noisy(seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(80, 4)).round(2)
    return ptree.dataset(X, X[:, 0] + X[:, 1] + rng.normal(size=80) > 0)


@pytest.mark.parametrize("pruning", [{}, {"ccp_alpha": 1e-6}])
def test_an_early_leaf_does_not_hide_that_a_tree_has_too_many_leaves(pruning):
    whole = ptree.build(data := noisy(), sklearn.options())
    for branch in 0, 1:
        tree = with_children(whole, tuple(cut(each) if v == branch else each for v, each in enumerate(whole.children)))
        size = len(ptree.leaves(tree))
        for most, outcome in (size, "pass"), (size - 1, "fail"):
            options = sklearn.options(max_leaf_nodes=most, **pruning)
            assert ptree.audit(tree, data, options, allow_early_leaves=True).outcome == outcome


@pytest.mark.parametrize("options", [sklearn.options(ccp_alpha=0.02), rpart.options(), weka.options()])
def test_diff_does_not_call_a_wrongly_pruned_node_right(options):
    right = options.finish(ptree.build(data := noisy(), options), data)
    (difference,) = ptree.diff(right, cut(right), data, options).differences
    assert difference.tie is False
    assert difference.verdict.startswith("in the second")


def test_the_candidate_with_the_nearest_score_does_not_pass_for_a_learners_choice():
    """This learner reports another figure than the score of its choice, which is 0.247."""
    data, id3 = ptree.textbook.load("weather"), ptree.learner(ptree.Options(max_depth=1))
    mine = attrs.evolve(id3, choose=lambda node, batches: id3.choose(node, batches)._replace(score=0.15))
    assert ptree.audit(ptree.build(data, mine), data, mine).ok
    assert not ptree.audit({"humidity": {"high": "no", "normal": "yes"}}, data, mine).ok
    assert not ptree.audit("yes", data, mine).ok


def test_a_leaf_fails_where_a_learner_chooses_a_test_that_it_did_not_list():
    data, id3 = ptree.textbook.load("weather"), ptree.learner(ptree.Options(max_depth=1))
    choice = ptree.Choice(ptree.build(data).test, 1.0)
    mine = attrs.evolve(id3, candidates=lambda node, feature: (), choose=lambda node, batches: choice)
    assert ptree.audit(ptree.build(data, mine), data, mine).ok
    assert [each.kind for each in ptree.audit("yes", data, mine).findings] == ["should_split"]


def test_costs_are_checked_under_a_learner_with_its_own_stop():
    data = ptree.textbook.load("weather")
    tree = ptree.build(data, ptree.Options(costs={("no", "yes"): 5}))
    mine = attrs.evolve(ptree.learner(ptree.ID3), stop=lambda node: node.counts.max() == node.weight)
    assert [each.rule for each in ptree.audit(tree, data, mine).findings] == ["17.1"]


def test_rparts_second_surrogate_is_checked_under_fractional_weights():
    rng = np.random.default_rng(0)
    x = rng.normal(size=60)
    X = np.column_stack([x, x + rng.normal(size=60) / 3, x + rng.normal(size=60)])
    data = ptree.dataset(X, x > 0, weights=rng.uniform(0.5, 2, 60))
    options = rpart.options(maxsurrogate=2)
    tree = ptree.build(data, options)
    assert len(tree.surrogates) == 2
    assert ptree.audit(tree, data, options).ok
    assert not ptree.audit(attrs.evolve(tree, surrogates=tree.surrogates[:1]), data, options).ok


def test_rounding_at_a_tied_level_may_cost_rpart_a_surrogate():
    """Level a weighs 0.3 on one side and 0.2 + 0.1 on the other. On the second side, it is wrong for only one row."""
    rows = [[0, "a"], [0, "l"], [1, "a"], [1, "a"], [1, "j"], [None, "j"]]
    options = rpart.options(minsplit=2, maxdepth=1, cp=-1)
    for weights, is_excused in ([0.3, 0.3, 0.2, 0.1, 0.2, 0.01], True), ([0.31, 0.3, 0.2, 0.1, 0.2, 0.01], False):
        data = ptree.dataset(rows, list("ppqqqq"), weights=weights)
        test = (tree := ptree.build(data, options)).test
        assert len(test.surrogates) == 1
        node = Node(options.prepare(data))
        assert are_right(node, test, most=5)
        assert are_right(node, attrs.evolve(tree, surrogates=()).test, most=5) == is_excused


def test_a_leaf_at_which_rpart_may_find_no_split_needs_no_search():
    """Under fractional weights, rpart can overlook every split that leaves a class out of its right side."""
    data = ptree.dataset([[x] for x in range(40)], ["a"] + ["b"] * 39, weights=[0.3] * 40)
    with mock.patch.multiple("ptree.oracle.contracts.budget", MOST_STEPS=1, STEPS_PER_ROW=0):
        assert ptree.audit("b", data, rpart.options(split="information", minsplit=2)).outcome == "pass"


def tied_fills(features, seed):
    """A table in which p and q are equally common in every column, and that table with one of the two filled in."""
    rng = random.Random(seed)
    columns = [rng.sample(["p", "q", None] * 8, 24) for _ in range(features)]
    filled = [[x or fill for x in column] for column, fill in zip(columns, rng.choices("pq", k=features), strict=True)]
    labels = rng.choices("+-", k=24)
    return [ptree.dataset(list(zip(*each, strict=True)), labels) for each in (columns, filled)]


@pytest.mark.parametrize(("features", "seed"), list(product([9, 30], range(3))))
def test_any_of_the_tied_values_may_be_filled_in_for_each_of_many_features(features, seed):
    data, filled = tied_fills(features, seed)
    assert ptree.audit(ptree.build(filled), data, IMPUTE).ok


def test_a_tree_that_no_filled_in_values_give_fails():
    data, filled = tied_fills(30, 0)
    assert ptree.audit(ptree.build(filled, ptree.Options(max_depth=1)), data, IMPUTE).outcome == "fail"


def test_the_search_for_filled_in_values_is_undecided_when_the_budget_runs_out():
    data, filled = tied_fills(9, 0)
    with small_budget():
        report = ptree.audit(ptree.build(filled), data, IMPUTE)
    assert report.outcome == "undecided"
    assert report.undecided[0].message.endswith("because there are too many ties to follow in 20 steps")


def drawing(k, seed):
    """CART on `k` features that are drawn at each node."""
    cart = ptree.learner(attrs.evolve(ptree.CART, max_depth=4))

    def candidates(node, feature):
        drawn = random.Random(f"{seed} {node.path}").sample(node.data.features, k)
        return cart.candidates(node, feature) if feature.name in drawn else ()

    return attrs.evolve(cart, candidates=candidates)


CHANGES = {
    "none": lambda contract: contract,
    "2 drawn": sampled(2),
    "6 drawn": sampled(6),
    "an objection": lambda contract: attrs.evolve(
        contract, objections=(lambda node, test: ptree.Stop("mine", "it is deep") if node.depth == 2 else None,)
    ),
    "a wide tolerance": lambda contract: contract.with_tolerance(1e-2),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("seed", range(2))
def test_the_engine_changes_no_finding(change, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(6, size=(120, 8))
    data = ptree.dataset(X, X[:, :3].sum(axis=1) + rng.integers(4, size=120) > 9)
    judge = Judge(CHANGES[change](contract_of(attrs.evolve(ptree.CART, max_depth=4))))
    outcomes = []
    for tree in (ptree.build(data, drawing(k, seed)) for k in (8, 2)):
        without = list(judge.findings(tree, data))
        with mock.patch("ptree.oracle.contracts.shortcuts.SHORTLIST_CELLS", 0):
            assert list(judge.findings(tree, data)) == without
        outcomes.append(outcome_of(without))
    assert outcomes == {"2 drawn": ["pass", "pass"], "an objection": ["fail", "fail"]}.get(change, ["pass", "fail"])


@pytest.mark.parametrize("seed", range(12))
def test_the_engine_changes_no_report_under_a_peer_or_a_convention(seed):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((40, 4)) < 0.1 * (seed % 2), np.nan, rng.integers(5, size=(40, 4)) / 10)
    data = ptree.dataset(X, rng.integers(2, size=40), weights=rng.integers(1, 3, size=40))
    options, conventions = [
        (sklearn.options(min_samples_leaf=2), {}),
        (sklearn.options(ccp_alpha=0.02), {}),
        (ptree.CART, {"float32": True}),
        (IMPUTE, {"impute_unweighted": True}),
    ][seed // 3]
    reversed_columns = ptree.dataset(X[:, ::-1], data.labels, weights=data.weights, names=data.features[::-1])
    for tree in ptree.build(data, options), ptree.build(reversed_columns, options), ptree.build(data, ptree.C45):
        without = ptree.audit(tree, data, options, conventions=conventions)
        with mock.patch("ptree.oracle.contracts.shortcuts.SHORTLIST_CELLS", 0):
            assert ptree.audit(tree, data, options, conventions=conventions) == without
