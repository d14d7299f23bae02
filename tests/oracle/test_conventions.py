"""Each convention lets through the tree of a program that has it, and stops the tree of one that has not."""

from functools import partial

import pytest

import ptree
from ptree import CART, ID3, Options, audit
from ptree.cli import main
from ptree.peers import sklearn
from tests.oracle.tables import table


def numbers(*values, labels="+-"):
    return ptree.dataset([[value] for value in values], list(labels), names=["A"])


def cut(threshold, low="+", high="-"):
    return {"A": {f"<={threshold!r}": low, f">{threshold!r}": high}}


SPECIFIED_AND_DECLARED = [
    ({"float32": True}, numbers(1700000000, 1700000001, 1700000060, labels="++-"), ID3, cut(1700000030), "+"),
    ({"max_depth": 1}, table("pp+ pq- qp- qq-"), ID3, {"A": {"p": {"B": {"p": "+", "q": "-"}}, "q": "-"}}, None),
    (
        {"impute_unweighted": True},
        table("p+ p+ q- ?+", weights=[1, 1, 3, 4]),
        Options(missing_policy="impute"),
        {"A": {"p": "+", "q": "+"}},
        {"A": {"p": "+", "q": "-"}},
    ),
    ({"stop_at_small_branch": True}, table("1+ 2- 3- 4-"), Options(min_branch_rows=2), cut(2.5), "-"),
]


@pytest.mark.parametrize(("conventions", "data", "options", "specified", "declared"), SPECIFIED_AND_DECLARED)
def test_a_convention_is_what_the_program_always_does(conventions, data, options, specified, declared):
    declared = declared or {"A": {"p": "+", "q": "-"}}
    check = partial(audit, data=data, options=options)
    assert (check(specified).ok, check(declared).ok) == (True, False)
    assert (check(specified, conventions=conventions).ok, check(declared, conventions=conventions).ok) == (False, True)


def test_missing_values_in_the_gain_choose_another_feature():
    data, stump = table("pp+ qq- ?p+ ?p+ ?q- ?p- ?q- ?q+"), Options(max_depth=1)
    by_a, by_b = ({name: {"p": "+", "q": "-"}} for name in "AB")
    # By rule 4.4, A gains 2/8 and B 0.189. With the six rows divided evenly A's branches are 2.5 to 1.5: 0.046.
    assert [audit(tree, data, stump).ok for tree in (by_a, by_b)] == [True, False]
    report = audit(by_a, data, stump, conventions={"missing_in_gain": True})
    assert (report.findings[0].theirs, report.findings[0].best) == pytest.approx((0.045566, 0.188722), abs=1e-6)
    assert {"missing_in_gain": True} in audit(by_b, data, stump).passes_under


def test_float32_may_merge_values_within_1e_7_and_no_others():
    declared = {"float32": True}
    assert all(audit(tree, numbers(0, 2e-8), conventions=declared) for tree in ("+", cut(1e-8)))
    assert not audit("+", numbers(0, 1e-6), conventions=declared)
    with pytest.raises(ptree.PtreeError, match="too large for float32"):
        audit("+", numbers(0, 1e39), conventions=declared)


@pytest.mark.parametrize(("gap", "is_right"), [(2e-8, True), (1, False)])
def test_float32_may_cut_between_close_values_and_yet_merge_those_of_a_better_feature(gap, is_right):
    data = ptree.dataset([[0, 0], [2e-8, 0], [2e-8, gap], [2e-8, gap]], list("++--"), names=["A", "B"])
    assert audit(cut(1e-8), data, Options(max_depth=1), conventions={"float32": True}).ok == is_right


def test_a_tree_without_counts_need_not_say_which_tied_branch_is_the_majority():
    data, majority = table("p+ q- ?- ?-"), {"missing_policy": "majority"}
    assert all(audit({"A": {"p": label, "q": "-"}}, data, conventions=majority) for label in "+-")
    assert not audit({"A": {"p": "-", "q": "-"}}, table("p+ q- q- ?- ?-"), conventions=majority)
    assert not audit(ptree.build(data), data, conventions=majority)  # its counts show that it divides


def test_a_mean_may_be_rounded_to_either_side_of_a_value():
    data, mean = numbers(0.1, 0.2, 0.3, None, labels="++--"), (0.1 + 0.2 + 0.3) / 3
    assert mean > 0.2
    assert audit(cut(0.2), data, CART, conventions={"missing_policy": "impute"})
    assert not audit(cut(0.15), data, CART, conventions={"missing_policy": "impute"})


@pytest.mark.parametrize(
    ("conventions", "options", "words"),
    [
        ({"max_dept": 2}, ID3, "did you mean 'max_depth'"),
        ({"max_depth": -1}, ID3, "max_depth must be"),
        ({"float32": "yes"}, ID3, "True or False"),
        (["float32"], ID3, "must be a dictionary"),
        ({"impute_unweighted": True}, ID3, "needs the missing_policy impute"),
        ({"max_depth": 2}, sklearn.options(), "does not apply to a peer"),
    ],
)
def test_bad_conventions_are_refused(conventions, options, words):
    with pytest.raises(ptree.PtreeError, match=words):
        audit("+", numbers(1, 2), options, conventions=conventions)


def test_the_command_takes_them_and_suggests_them(tmp_path, capsys):
    (tmp_path / "tree.txt").write_text('"a"')
    (tmp_path / "times.csv").write_text("A,y\n1700000000.5,a\n1700000060.5,b\n")
    command = ["audit", str(tmp_path / "tree.txt"), str(tmp_path / "times.csv")]
    assert main(command) == 1
    assert "--float32" in capsys.readouterr().out
    assert main([*command, "--float32"]) == 0
