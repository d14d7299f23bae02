"""How the audit finds a tree's own test among the candidates, and which candidates it lets win."""

import attrs
import pytest

import ptree
from ptree import C45, CART, ID3, Options, ThresholdTest, audit
from ptree.growing.dialect import Stop
from ptree.growing.textbook import Textbook
from ptree.oracle.contest import _matches, contest
from ptree.oracle.following import follow
from ptree.oracle.judging import Judge
from ptree.splits.candidates import measure
from ptree.splits.level import root
from ptree.splits.partition import partition
from tests.mutation.test_audit_edges import SUBSET, found, grouped, reasons, ruling
from tests.mutation.test_own_dialects import DATA, Plain, Raising
from tests.oracle.tables import seen, table
from tests.oracle.test_audit import XOR, cut


def contests(data, options):
    """The complete contest at each depth of ptree's own tree."""
    dialect = Textbook(options)
    stages = (stage for stage in follow(ptree.build(data, options), data, dialect) if stage.open)
    return [contest(dialect, stage.level, stage.tests, stage.present, 1e-12, complete=True) for stage in stages]


def test_a_wide_tolerance_brings_in_no_min_gain():
    assert [stop.rule for stop in reasons(ruling(ID3, "p+ q-", [0]).may_stop)] == ["7.5"]


def test_a_barred_feature_cannot_win_where_another_gains():
    assert ruling(ID3, "11+ 21+ ?2-", [0, 0.5]).may_win.tolist() == [False, True]


def test_the_average_is_that_of_the_first_tied_offers():
    assert ruling(C45, "1p+ 2q- 3p+", [0, 1e-12, 2e-12], [1, 1, 1], 1e-12).may_win.tolist() == [True] * 3


def test_a_branch_of_one_row_is_a_third_branch():
    assert audit({"A": {"p": "+", "q": "-", "r": "-"}}, table("p+ p+ q- q- r-"), SUBSET).findings[0].rule == "3.3"


def test_each_node_has_its_own_candidates_once_each():
    top, below = contests(table("pp+ pq- qp- qq+"), SUBSET)
    assert (len(top.candidates), top.winner, top.theirs) == (2, [0], [0])
    assert ([below.at(0), below.at(1)], below.theirs) == ([range(1), range(1, 2)], [0, 1])


def test_the_best_split_is_ptrees_though_an_earlier_one_may_win():
    (finding,) = audit("+", table("1+ 2+ 3- 4-"), tolerance=0.7).findings
    assert finding.best == 1


def test_a_right_tree_needs_only_the_candidates_that_might_win():
    asked = []

    class Watched(Textbook):
        def candidates(self, level, tolerance=None):
            asked.append(tolerance)
            return super().candidates(level, tolerance)

    assert audit(cut(1.25), table("1+ 2-"), Watched(ID3), tolerance=1e-6)
    assert asked == [1e-6]


def test_of_two_candidates_that_divide_alike_the_winner_is_the_trees():
    class TakesTheLast(Textbook):
        def winners(self, level, candidates):
            return super().winners(level, candidates) + 1

    data = table("p+ q-")
    assert seen(audit(grouped(data, "q", "p"), data, TakesTheLast(CART))) == []


def test_a_leaf_is_ptrees_own_where_only_a_barred_feature_may_split():
    assert found(audit("+", table("1+ 2+ ?-"), C45, canonical=True)) == []


def test_optional_splits_side_by_side():
    tree = {"A": {"p": cut(1.5, "+", "+", "B"), "q": cut(1.5, "-", "-", "B")}}
    report = audit(tree, table("p1+ p2+ p?- q1- q2- q?+"), Options(max_depth=2))
    assert seen(report) == [("optional_split", 2)]


@pytest.mark.parametrize(
    ("threshold", "missing", "alike"), [(1, 0, True), (1.9, 0, True), (2, 1, False), (2.5, 1, False), (1.5, 1, False)]
)
def test_cuts_that_send_gaps_one_way_match_only_if_all_rows_go_alike(threshold, missing, alike):
    level, own = root(table("1+ 2- 3+ ?-")).level, [ThresholdTest("A", 1.5, 0)]
    other = measure(level, [ThresholdTest("A", threshold, missing)])
    assert _matches(other, measure(level, own), own, [()]) == [(0, 0)] * alike


def test_a_match_names_its_node_though_earlier_nodes_have_no_test():
    dialect, data = Textbook(ID3), table("p1+ p2- q1- q2+")
    stage = list(follow(ptree.build(data), data, dialect))[1]
    assert contest(dialect, stage.level, [None, ThresholdTest("B", 1)], [(), ()], 1e-12, True).theirs == [-1, 1]


def test_a_depth_of_leaves_has_no_open_node():
    *_, stage = follow(ptree.build(XOR), XOR, Textbook(ID3))
    assert (stage.level.depth, stage.open, stage.tests, stage.present) == (2, [], [], [])


def test_a_judge_divides_the_rows_as_it_is_told():
    depths = []
    judge = Judge(Textbook(ID3), divide=lambda choices: depths.append(choices[0].level.depth) or partition(choices))
    assert list(judge.remarks(ptree.build(XOR), XOR)) == []
    assert depths == [0, 1]


def test_an_excuse_may_depend_on_the_node():
    class Lenient(Plain):
        def excuse(self, node, stop):
            return "it is the root" if node.depth == 0 else None

    assert seen(audit(cut(1.5), table("1+ 2-"), Lenient(0))) == [("optional_split", 1)]


def test_a_split_that_should_be_a_leaf_is_faulted_once():
    tree = {"A": {"p": cut(9, "+", "+", "B"), "q": cut(2.5, "-", "+", "B")}}
    report = audit(tree, table("p1+ p2+ p3+ p3+ q1- q2- q3+"))
    assert [each.kind for each in report.findings if each.path == (0,)] == ["should_be_leaf"]


def test_a_barred_feature_may_be_written_in_other_ways():
    data = table("p+ q+ ?- r+").take([0, 1, 2])
    tree = ptree.DiscreteSplit("A", (("p", "r"), ("q",)), (ptree.Leaf("+", (), data.schema),) * 2, (), data.schema)
    assert seen(audit(tree, data, Options(max_depth=1))) == [("absent_values", 1), ("optional_split", 1)]


def test_a_label_is_checked_after_a_split_of_the_same_depth():
    report = audit(cut(4.5, cut(1.5, "-", "+"), "+"), table("1- 2+ 3+ 4+ 5- 6-"))
    assert found(report) == [("wrong_label", (1,), "7.7", "+", "-")]


def test_a_review_sees_the_trees_own_labels_and_names_the_place():
    class AgainstMinus(Plain):
        def review(self, tree, data):
            return [((i,), Stop("sign", "it says -")) for i, leaf in enumerate(tree.children) if leaf.label == "-"]

    data = table("p+ p- q+")
    tree = ptree.build(data)
    tree = attrs.evolve(tree, children=(attrs.evolve(tree.children[0], label="-"), tree.children[1]))
    assert [each.where for each in audit(tree, data, AgainstMinus()).findings] == ["A = p"]


def test_the_dialects_pruned_tree_may_be_cut_further_only_if_early_leaves_are_allowed():
    class Rooted(Raising):
        def finish(self, tree, data):
            return ptree.recount(ptree.from_nested(cut(5.5, cut(2.5), "+"), data), data)

    assert audit(cut(5.5, "-", "+"), DATA, Rooted(), allow_early_leaves=True)
    assert not audit(cut(5.5, "-", "+"), DATA, Rooted())
    assert not audit(cut(5.5, cut(1.5), "+"), DATA, Rooted(), allow_early_leaves=True)
