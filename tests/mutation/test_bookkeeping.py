"""What the pruners' private structures promise. A slip here mostly costs time or memory, and seldom changes a tree."""

import numpy as np
import pytest

import ptree
from ptree.pruning import alpha_path, error_based, surgery
from ptree.pruning.draft import Draft, Entries
from ptree.pruning.recounting import counted
from tests.golden.figures import words
from tests.mutation.test_pruning_edges import DATA, TREE
from tests.mutation.test_sample import pruning_case
from tests.support import chain


@pytest.fixture
def drafts(monkeypatch):
    """The draft that each error-based pruning ends with."""
    found = []
    monkeypatch.setattr(error_based, "counted", lambda draft, ties: found.append(draft) or counted(draft, ties))
    return found


def in_tree(draft):
    return np.concatenate([visit.node for visit in draft.send_all()])


def test_no_split_divides_complete_rows(drafts):
    tree, _, other = pruning_case(15, 90)
    ptree.prune_error_based(tree, other, 0.5)
    assert not drafts[0].divides.any()


def test_the_children_of_a_cut_split_let_go_of_their_rows(drafts):
    ptree.prune_error_based(TREE, words("1a 2a 3a 4a"))
    assert drafts[0].held.keys() == {0}


def test_a_split_that_has_left_the_tree_is_not_judged(monkeypatch):
    ready = surgery.Surgery.ready

    def checked(self):
        splits = ready(self)
        assert np.isin(splits, in_tree(self.draft)).all()
        return splits

    monkeypatch.setattr(surgery.Surgery, "ready", checked)
    tree, _, other = pruning_case(1, 90)
    ptree.prune_error_based(tree, other, 0.5)


def test_a_node_that_gets_no_entry_holds_no_row():
    draft, leaves = Draft(TREE, DATA), np.array([1, 2])
    for at in 1, 0:
        draft.hold(leaves, Entries(np.array([at]), np.array([3]), np.ones(1)))
    assert draft.rows_of(leaves, leaves).at.tolist() == [1]


def test_a_split_that_no_longer_divides_holds_no_rows():
    work = surgery.Surgery(TREE, words("1a 4b ?a"), lambda counts: counts.sum(axis=1))
    assert work.draft.held.keys() == {0, 1, 2}
    known = Entries(np.array([0, 0]), np.array([0, 1]), np.ones(2))
    work._apply(work._change(work.draft.send(np.array([0]), np.array([False]), known)), np.array([True]))
    assert work.draft.held.keys() == {1, 2}


def test_a_block_ends_as_soon_as_it_is_full(monkeypatch):
    monkeypatch.setattr(surgery, "BLOCK", 6)
    data = ptree.dataset([[x] for x in range(6)], list("ababaa"), names=["x"])
    blocks = surgery._in_blocks(Draft(chain(5), data).send_all())
    assert [[len(depth.entries.at) for depth in block] for block in blocks] == [[6], [6], [5, 4], [3, 2]]


def test_costly_trials_are_not_made_on_a_guess(monkeypatch):
    rounds, ready = [], surgery.Surgery.ready
    monkeypatch.setattr(surgery, "FEW_ENTRIES", 0)
    monkeypatch.setattr(surgery.Surgery, "ready", lambda self: rounds.append(ready(self)) or rounds[-1])
    data = ptree.dataset([[x] for x in range(7)], list("abababa"), [10] * 7, names=["x"])
    ptree.prune_error_based(chain(6), data)
    assert list(map(len, rounds)) == [1] * 6 + [0]


def test_small_heaps_are_emptied_into_the_largest():
    large = [(-2.0, 2.0, 1), (-1.0, 1.0, 1)]
    assert alpha_path._merged([[(0.0, 0.0, 1)], large]) is large
