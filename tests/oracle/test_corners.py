"""Corners of the audit's verdict. The rules are those of docs/reference/oracle.md."""

from functools import partial

import attrs
import pytest

import ptree
from ptree import CART, ID3, Options, audit
from tests.oracle.tables import cut, edited, said, seen, table
from tests.support import refusal

SUBSET = Options(discrete="subset")


def found(report):
    return [(each.kind, each.path, each.rule, each.theirs, each.best) for each in report.findings]


def test_only_two_groups_of_values_with_divided_gaps_are_a_subset():
    def rule(tree, text, options=SUBSET):
        return audit(tree, table(text), options).findings[0].rule

    assert rule({"A": {"p": "+", "q": "-", "r": "-"}}, "p+ q- r-") == "3.3"
    assert rule(edited(ptree.build(table("p+ q- ?+")), 0, missing=0), "p+ q- ?+") == "6.2"
    assert rule(edited(ptree.build(table("p+ q- r-")), 0, missing=0), "p+ q- r-") == "3.3"
    assert rule({"A": {"p": "+", "q": "-", "r": "-"}}, "p+ q- r- ?-") == "3.3"


def test_an_unlisted_subset_may_have_light_and_empty_branches():
    rows = [[value] for value in "abcdefghij" * 2 + "k"]
    data = ptree.dataset(rows, ["+"] * 10 + ["-"] * 11, names=["A"]).take(range(20))
    assert audit({"A": {tuple("acf"): "+", tuple("bdeghij"): "+", "k": "+"}}, data, SUBSET)


def test_findings_carry_their_figures():
    assert found(audit("+", table("1+ 2-"))) == [("should_split", (), "7", None, 1)]
    data = table("p+ p+ q- r-").take([0, 1, 2])
    tree = ptree.build(data)
    assert found(audit(edited(tree, 1, counts=[3, 0], label="-"), data)) == [
        ("wrong_label", (0,), "7.7", "-", "+"),
        ("wrong_counts", (0,), "6", (3, 0), (2, 0)),
    ]
    assert found(audit(edited(tree, 3, probabilities=[0.5, 0.5]), data)) == [
        ("wrong_counts", (2,), "7.8", (0.5, 0.5), (2 / 3, 1 / 3))
    ]


def test_canonical_findings_carry_both_tests():
    tests = ptree.ThresholdTest("A", 1.25), ptree.ThresholdTest("A", 1.5)
    assert found(audit(cut(1.25), table("1+ 2-"), canonical=True)) == [("not_canonical", (), "2.2", *tests)]
    report = audit("-", table("p+ p-"), canonical=True)
    assert found(report) == [("not_canonical", (), "8.4", None, None)]
    assert report.findings[0].message == "right, but not ptree's own tree: the label ties with ptree's label"


def test_notes_say_why_a_split_is_optional():
    def note(*arguments):
        return audit(*arguments).notes[-1].message.partition(", because ")[2]

    assert note(cut(1.5), table("1+ 2-"), Options(min_split_rows=2)) == "only min_split_rows would stop it"
    assert note(cut(1.5, "+", "+"), table("1+ 2+ ?-"), Options(max_depth=1)) == "no candidate competes"


def test_a_leaf_is_ptrees_own_where_only_the_tolerance_allows_a_split():
    assert seen(audit("+", table("1+ 2+ ?-"))) == []


def test_early_leaves():
    assert seen(audit("+", table("1+ 2-"), allow_early_leaves=True, canonical=True)) == [("early_leaf", 1)]


def test_labels_tie_within_the_tolerance():
    assert seen(audit("-", table("p+ p-", [4, 3]), tolerance=0.25)) == [("label_tie", 1)]
    assert not audit("-", table("p+ p-", [4, 2.9]), tolerance=0.25)
    data = table("p+ p-")
    assert not audit(attrs.evolve(ptree.build(data), label="z"), data)


def test_counts_agree_up_to_the_tolerance():
    data = table("p+ p-", [4, 2])
    assert audit(edited(ptree.build(data), 0, counts=[5, 2]), data, tolerance=0.25)
    assert not audit(edited(ptree.build(data), 0, counts=[5.1, 2]), data, tolerance=0.25)


def test_trees_and_tolerances_that_make_no_sense():
    data = table("1+ 2-")
    tree = ptree.build(data)
    assert "up to 1, not 1" in refusal(audit, tree, data, ID3, False, False, 1)
    assert "for each of 2 classes" in refusal(audit, attrs.evolve(tree, counts=(1.0,)), data)
    for changes in {"children": tree.children * 2}, {"missing": 2}, {"missing": -1}:
        assert "children, which does not fit" in refusal(audit, attrs.evolve(tree, **changes), data)


def grouped(data, *groups, missing=None):
    """A split on A whose branches take these values, with the labels + and then -."""
    values = tuple(group and tuple(group) for group in groups)
    leaves = tuple(ptree.Leaf("-" if "q" in (group or "q") else "+", (), data.schema) for group in groups)
    return ptree.DiscreteSplit("A", values, leaves, (), data.schema, missing)


@pytest.mark.parametrize(
    ("options", "groups", "missing", "notes"),
    [
        (SUBSET, ["p", "qr"], None, ["absent_values"]),
        (SUBSET, ["q", "p"], None, ["branch_order"]),
        (SUBSET, ["q", "p"], 0, ["branch_order"]),
        (SUBSET, ["p", "q"], 0, ["gap_branch"]),
        (CART, ["p", "q"], None, ["absent_values"]),
        (CART, ["p", "qr"], None, []),
        (CART, ["qr", "p"], None, ["branch_order"]),
        (CART, ["pr", "q"], None, ["absent_values"]),
        (ID3, ["qr", "p"], None, ["branch_order", "absent_values"]),
        (ID3, ["pr", "q"], None, ["absent_values"]),
        (ID3, ["p", "r", "q"], None, ["branch_order"]),
        (ID3, ["p", None], None, ["absent_values"]),
    ],
)
def test_other_ways_to_write_a_split(options, groups, missing, notes):
    data = table("p+ q- r+").take([0, 1])
    assert [kind for kind, _ in seen(audit(grouped(data, *groups, missing=missing), data, options))] == notes


def test_a_missing_branch_takes_the_values_that_have_no_other():
    data = table("p+ q- r-")
    assert audit(grouped(data, "p", "q", missing=1), data, SUBSET)
    assert not audit(grouped(data, "p", "q", missing=0), data, SUBSET)


def test_a_missing_branch_is_one_finding_and_no_reading():
    data = table("p+ q- r-")
    report = audit(grouped(data, "p", "r"), data, canonical=True)
    assert [each.kind for each in report.findings if each.path == ()] == ["missing_branch"]


def test_each_node_of_a_depth_is_judged_by_its_own_candidates():
    data = table("p1+ p2- p3- q1- q2- q3+")
    tree = {"A": {"p": cut(2.5, "+", "-", "B"), "q": cut(1.5, "-", "-", "B")}}
    assert [line for line in said(audit(tree, data, Options(max_depth=2))) if "at the root" not in line] == [
        "at A = p: B <= 2.5 has gain 0.251629, but B <= 1.5 has 0.918296 (rules 5.1, A7)",
        "at A = q: B <= 1.5 has gain 0.251629, but B <= 2.5 has 0.918296 (rules 5.1, A7)",
    ]


def test_a_stop_at_one_node_does_not_spare_the_next():
    tree = {"A": {"p": cut(1.5, "+", "+", "B"), "q": "-"}}
    data = table("p1+ p2+ p3+ p3+ q1- q2- q3- q3+")
    kinds = [(each.kind, each.path) for each in audit(tree, data, canonical=True).findings]
    assert kinds == [("not_canonical", (0,)), ("should_split", (1,))]


def test_costs_that_change_only_the_label_of_a_divided_row_count():
    """Both leaves are pure. A row without a value is a by 2 to 1, or b if to miss a b costs 5."""
    data, priced = ptree.dataset([["p"], ["p"], ["q"]], list("aab")), Options(costs={("b", "a"): 5})
    plain, costly = ptree.build(data), ptree.build(data, priced)
    assert [ptree.predict_one(tree, [None]) for tree in (plain, costly)] == ["a", "b"]
    assert [each.kind for each in ptree.diff(plain, costly).differences] == ["costs"]
    assert ptree.diff(costly, {"x0": {"p": "a", "q": "b"}}, data).same
    assert audit(costly, data, priced).ok
    assert audit(costly, data).passes_under == ({"costs": {("b", "a"): 5}},)


def test_imputing_leaves_no_room_for_surrogates():
    data = ptree.dataset([[1, 1], [2, 2], [2, 2]], list("abb"))
    tree = ptree.build(data, Options(missing_policy="surrogate"))
    assert tree.surrogates
    assert [each.rule for each in audit(tree, data, Options(missing_policy="impute")).findings] == ["16.3"]


@pytest.mark.parametrize(("reuse", "faults"), [(True, []), (False, [("not_a_candidate", (1,), "2.4", None, None)])])
def test_a_feature_that_is_used_up_is_no_candidate(reuse, faults):
    assert found(audit(cut(1.5, "+", cut(2.5, "-", "+")), table("1+ 2- 3+"), Options(reuse_continuous=reuse))) == faults


def test_a_tree_need_not_state_the_costs_if_its_labels_follow_them():
    data = table("p+ q-")
    assert audit(ptree.build(data), data, Options(costs={("+", "-"): 5})).ok


@pytest.mark.parametrize("kept", ["candidates", "score", "choose"])
def test_a_learners_impurity_is_known_from_any_one_of_the_textbooks_steps(kept):
    data, cart = table("1+ 2-"), ptree.learner(CART)
    wrapped = {name: partial(getattr(cart, name)) for name in {"candidates", "score", "choose"} - {kept}}
    assert "Gini 0.5" in str(ptree.explain(ptree.build(data, CART), data, attrs.evolve(cart, **wrapped)))


def test_a_note_stands_at_its_first_node_and_has_no_figures():
    report = audit(cut(1.5, "+", cut(2.25, "-", cut(3.25, "+", "-"))), table("1+ 2- 3+ 4-"))
    note = report.notes[0]
    assert (note.kind, note.path, note.count, note.theirs, note.best) == ("threshold", (1,), 2, None, None)
