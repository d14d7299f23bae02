"""What a dialect gets by default, and how the audit treats one that prunes (rule A15)."""

import attrs
import pytest

import ptree
from ptree import audit
from ptree.growing.dialect import Stop
from ptree.growing.textbook import Textbook
from ptree.splits.level import root
from tests.oracle.tables import edited, said, seen, table
from tests.oracle.test_audit import XOR, cut

DATA = table("1+ 2+ 3- 4- 5- 6+")
GROWN = ptree.build(DATA)


@attrs.frozen
class Plain(ptree.Dialect):
    """ID3, with only the methods that a dialect must have."""

    max_depth: int | None = None

    def stop(self, node):
        return Textbook(ptree.Options(max_depth=self.max_depth)).stop(node)

    def candidates(self, level, tolerance=None):
        return Textbook(ptree.ID3).candidates(level)

    def winners(self, level, candidates):
        assert (candidates.node < len(level)).all()
        return Textbook(ptree.ID3).winners(level, candidates)


class Raising(Plain):
    """Its pruning puts the second child in the place of the root."""

    prunes = True

    def finish(self, tree, data):
        return ptree.recount(tree.children[1], data)


class Objecting(Plain):
    def objections(self, level, taken):
        assert len(level) >= len(taken)
        return [(node, Stop("high", "it cuts high")) for node in taken.node[taken.below > 4]]


class Reviewing(Plain):
    def review(self, tree, data):
        assert tree.counts == ptree.class_counts(data)
        return [(path, Stop("odd", "it is odd")) for path in [(0,), (1,), (1, 1)]]


def test_by_default_the_winner_and_its_ties_may_win():
    assert seen(audit(GROWN, DATA, Plain(), canonical=True)) == []
    assert seen(audit({"B": {"p": "+", "q": "-"}}, table("pp+ qq-"), Plain())) == [("tie", 1)]
    assert said(audit(cut(5.5, "-", "+"), DATA, Plain(1))) == [
        "at the root: A <= 5.5 has gain 0.190875, but A <= 2.5 has 0.459148 (rules 5.1, A7)"
    ]


def test_by_default_only_a_node_without_a_winner_is_a_leaf():
    assert audit("+", table("p+ p-"), Plain())
    assert not audit("+", XOR, Plain())


def test_the_edge_of_a_tie_is_inside_it():
    level = root(table("pp+ pq+ qq- qp-")).level
    candidates = Plain().candidates(level)
    assert candidates.gain.tolist() == [1, 0]
    assert Plain().ruling(level, candidates, 1).may_win.tolist() == [True, True]


def test_the_default_refusal():
    (finding,) = audit({"A": {"p": "+", "!=p": "-"}}, table("p+ q- r-"), Plain()).findings
    assert finding.rule == "A8"
    assert "is not a candidate, because these options rule it out;" in finding.message


def test_a_dialect_is_varied_by_its_fields():
    assert Plain().vary({"max_depth": 2}) == Plain(2)
    assert Textbook(ptree.C45).vary({"max_depth": 2}) == Textbook(attrs.evolve(ptree.C45, max_depth=2))


def test_an_objection_to_a_split():
    report = audit(GROWN, DATA, Objecting())
    assert said(report) == ["at A > 2.5: this split is wrong, because it cuts high (rules high, A15)"]
    assert report.findings[0].kind == "objection"


@pytest.mark.parametrize("tree", [GROWN, cut(2.5, "+", cut(5.5, "-", "+"))])
def test_a_review_of_the_whole_tree(tree):
    report = audit(tree, DATA, Reviewing())
    assert [(each.kind, each.path) for each in report.findings] == [("objection", p) for p in [(0,), (1,), (1, 1)]]
    assert said(report)[2] == "at A > 2.5, A > 5.5: this node is wrong, because it is odd (rules odd, A15)"
    assert [each.path for each in audit(tree, DATA, Reviewing(), allow_early_leaves=True).findings] == [(1,)]


def test_only_a_tree_without_other_faults_is_reviewed():
    assert [each.kind for each in audit(edited(GROWN, 1, label="-"), DATA, Reviewing()).findings] == ["wrong_label"]


def test_the_dialects_own_pruned_tree_passes():
    raised = ptree.recount(GROWN.children[1], DATA)
    assert [(note.kind, note.path, note.where) for note in audit(raised, DATA, Raising()).notes] == [
        ("pruned", (), "the root")
    ]
    assert not audit(raised, DATA, Plain())
    assert not audit(edited(raised, 1, label="+"), DATA, Raising())
    assert not audit(edited(raised, 1, counts=[2, 4]), DATA, Raising())
    assert not audit(cut(1.5), DATA, Raising())


def test_the_pruned_tree_is_that_of_the_dialects_own_growth():
    class Shallow(Plain):
        prunes = True

        def finish(self, tree, data):
            return ptree.recount(attrs.evolve(tree, threshold=1.5), data)

    assert seen(audit(cut(1.5), DATA, Shallow(1))) == [("pruned", 1)]


def test_under_canonical_the_pruned_tree_must_have_the_first_of_tied_labels():
    data = table("1+ 2+ 3- 4- 6+")
    tree = cut(5.0, "-", "+")
    assert audit(tree, data, Raising())
    assert not audit(tree, data, Raising(), canonical=True)


def test_a_dialect_that_prunes_may_stop_early():
    assert seen(audit(GROWN, DATA, Raising())) == []
    assert seen(audit(cut(2.5), DATA, Raising(), canonical=True)) == [("early_leaf", 1)]
