"""A shortlist of features spares the audit the others, but only where they could not change the verdict."""

import pytest
from attrs import evolve

import ptree
from ptree import CART, REGRESSION
from ptree.oracle.auditing.judge import Judge
from ptree.oracle.contracts.shortcuts import Shortcut, Shortlist
from ptree.oracle.contracts.textbook import contract_of
from tests.oracle.tables import cut, table

STUMP = evolve(CART, max_depth=1)
# A and B gain 0.5, and C gains 1/6.
THREE = table("111+ 111+ 221- 222-")


@pytest.fixture(autouse=True)
def every_table_is_large(monkeypatch):
    monkeypatch.setattr("ptree.oracle.contracts.shortcuts.SHORTLIST_CELLS", 0)


def judged(nested, data, contract, features, gain):
    """The kinds of fault and the features that were scored, given a shortlist for the root."""
    scored = set()

    def candidates(node, feature):
        scored.add(feature.name)
        return contract.learner.candidates(node, feature)

    shortcut = Shortcut(lambda tree, data: None, lambda tree, data: {0: Shortlist(None, frozenset(features), gain)})
    watched = evolve(contract, learner=evolve(contract.learner, candidates=candidates)).with_shortcut(shortcut)
    found = Judge(watched).findings(ptree.from_nested(nested, data), data)
    return [each.kind for each in found if each.outcome != "pass"], "".join(sorted(scored))


@pytest.mark.parametrize(
    ("tree", "features", "faults", "scored"),
    [
        pytest.param(cut(1.5, feature="B"), "A", [], "AB", id="a tied split"),
        pytest.param("+", "A", ["should_split"], "A", id="a wrong leaf"),
        pytest.param(cut(1.5, feature="C"), "A", ["not_best"], "ABC", id="a wrong split"),
        pytest.param(cut(1.5, feature="C"), "C", ["not_best"], "ABC", id="the best gain is not on the list"),
        pytest.param("+", "", ["should_split"], "ABC", id="no candidate is on the list"),
    ],
)
def test_the_other_features_are_scored_only_if_the_shortlist_does_not_settle_it(tree, features, faults, scored):
    assert judged(tree, THREE, contract_of(STUMP), features, 0.5) == (faults, scored)


def test_a_shortlist_does_not_reject_a_leaf_that_another_order_of_tied_values_allows():
    """In the order p, r, q, s, no cut leaves three rows on both sides. In ptree's order, the gain is 9/17."""
    data = ptree.dataset([[value] for value in "ppqrrs"], [0, 0, 6, 6, 6, 12], names=["A"], regression=True)
    assert judged(5, data, contract_of(evolve(REGRESSION, min_branch_rows=3)), "A", 9 / 17) == ([], "A")
