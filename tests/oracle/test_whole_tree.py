"""What the audit decides about a tree as a whole: which reading of it to judge, and whether pruning gives it."""

import json

import pytest
from attrs import evolve

import ptree
from ptree import ID3, REGRESSION, Options, audit
from ptree.oracle.auditing.judge import Judge, judge_for
from ptree.oracle.contracts.contract import Pruning
from ptree.oracle.contracts.textbook import contract_of
from ptree.peers import rpart, sklearn
from tests.oracle.tables import cut, table

LINE = table("1+ 2+ 3- 4- 5- 6-")
READINGS = {
    "right": cut(2.5),
    "right with notes": cut(2.25, cut(1.5, "+", "+")),
    "one poor split": cut(1.5, "+", cut(2.5)),
    "two poor splits": cut(4.5, cut(3.5, cut(2.5)), "-"),
    "one wrong label": cut(2.5, "+", "+"),
}


@pytest.mark.parametrize(
    ("likelier", "other"),
    [
        ("right", "one poor split"),
        ("right with notes", "one poor split"),
        ("one poor split", "two poor splits"),
        ("two poor splits", "one wrong label"),
    ],
)
def test_of_two_readings_the_one_with_right_labels_and_then_with_fewer_faults_is_judged(likelier, other):
    trees = [ptree.from_nested(READINGS[name], LINE) for name in (likelier, other)]
    assert judge_for(ID3).likeliest(trees, LINE) is trees[0]
    assert judge_for(ID3).likeliest(trees[::-1], LINE) is trees[0]


@pytest.mark.parametrize("threshold", [2, 3])
def test_a_value_at_the_threshold_goes_to_the_side_that_makes_the_tree_right(threshold):
    assert audit({"feature": "A", "threshold": threshold, "left": "+", "right": "-"}, LINE).ok


@pytest.mark.parametrize(
    ("given", "own", "kinds"),
    [
        ("one poor split", "one poor split", ["pruned"]),
        ("one poor split", "right", ["not_best"]),
        ("one wrong label", "one wrong label", ["wrong_label"]),
        ("right with notes", "right with notes", ["threshold", "needless_split"]),
    ],
)
def test_a_split_that_pruning_has_raised_need_not_be_the_best_but_its_labels_must_be_right(given, own, kinds):
    tree, finished = (ptree.from_nested(READINGS[name], LINE) for name in (given, own))
    pruning = Pruning(lambda *_: (), own_tree={LINE: finished}.get)
    found = Judge(evolve(contract_of(ID3), pruning=pruning)).findings(tree, LINE)
    assert [each.kind for each in found if each.kind != "no_counts"] == kinds


def test_the_order_of_growth_is_not_judged_once_a_node_is_wrong():
    """The tree has too many leaves as well as a poor split."""
    report = audit(READINGS["one poor split"], LINE, Options(max_leaves=2))
    assert [each.kind for each in report.findings] == ["not_best"]


# The root's split saves 25 of the variance, and each split below it saves 0.125.
STEPS = ptree.dataset([[1], [2], [3], [4]], [0, 1, 10, 11], names=["A"], regression=True)


@pytest.mark.parametrize("left_out", [(), ("impurity",), ("counts", "impurity", "value")])
@pytest.mark.parametrize(("alpha", "paths"), [(0.1, []), (0.2, [(0,), (1,)])])
def test_pruning_is_judged_whichever_figures_a_tree_leaves_out(left_out, alpha, paths):
    tree = json.loads(ptree.to_json(ptree.build(STEPS, REGRESSION)))
    tree["nodes"] = [{key: node[key] for key in node.keys() - left_out} for node in tree["nodes"]]
    report = audit(tree, STEPS, sklearn.options(criterion="squared_error", ccp_alpha=alpha))
    assert [(each.rule, each.path) for each in report.findings] == [("ccp_alpha", path) for path in paths]


@pytest.mark.parametrize("limit", [{}, {"max_leaf_nodes": 4}])
@pytest.mark.parametrize(("alpha", "paths"), [(0.1, []), (0.2, [(0,)])])
def test_early_leaves_do_not_excuse_a_split_that_should_have_been_pruned(limit, alpha, paths):
    options = sklearn.options(criterion="squared_error", ccp_alpha=alpha, **limit)
    report = audit(cut(2.5, cut(1.5, 0, 1), 10.5), STEPS, options, allow_early_leaves=True)
    assert sorted({each.path for each in report.findings}) == paths


def test_the_guard_above_a_split_of_rpart_is_not_judged_as_a_split():
    """The two sides have as many rows, so rpart keeps a row without a value at the root."""
    options = rpart.options(minsplit=2, maxdepth=1)
    tree = options.finish(ptree.build(STEPS, options), STEPS)
    assert tree.children[1].weight == 0
    assert audit(tree, STEPS, options, canonical=True).ok
