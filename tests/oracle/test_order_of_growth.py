"""The check of best-first growth, on priorities that are known only to within their errors."""

from math import inf
from random import Random

import pytest

from ptree.oracle.auditing.best_first import Turn, out_of_turn


def grown(rng, max_leaves, most_branches, errors):
    """The root of a tree that is really grown best first, on random priorities that often tie."""
    priorities, branches, waiting, room = {(): rng.randrange(12)}, {}, [()], max_leaves - 1
    extra_leaves = {(): rng.randrange(1, most_branches)}
    while waiting:
        waiting.remove(path := max(waiting, key=lambda each: (priorities[each], rng.random())))
        if extra_leaves[path] <= room:
            room -= extra_leaves[path]
            branches[path] = [(*path, i) for i in range(extra_leaves[path] + 1)]
            for child in branches[path]:
                priorities[child], extra_leaves[child] = rng.randrange(12), rng.randrange(1, most_branches)
                waiting.append(child)

    def turn(path):
        low, high = priorities[path] - rng.choice(errors), priorities[path] + rng.choice(errors)
        return Turn(path, path in branches, low, high, extra_leaves[path], [*map(turn, branches.get(path, ()))])

    return turn(())


@pytest.mark.parametrize("most_branches", [2, 4])
@pytest.mark.parametrize("errors", [[0], [1], [0, 0, 0.5, 2, 6], [0, 0, 0, 1, inf]])
def test_a_tree_that_was_grown_best_first_passes_however_wide_the_errors_are(most_branches, errors):
    for seed in range(300):
        max_leaves = 2 + seed % 12
        assert out_of_turn([grown(Random(seed), max_leaves, most_branches, errors)], max_leaves) is None, seed


@pytest.mark.parametrize(("other_leaf", "passes"), [(0, True), (9, False)])
def test_only_the_last_split_may_have_a_leaf_that_outranks_the_other_splits(other_leaf, passes):
    first = Turn((0,), True, 1, 3, 1, [Turn((0, 0), False, 9, 9, 1, [])])
    second = Turn((1,), True, 0, 2, 1, [Turn((1, 0), False, other_leaf, other_leaf, 1, [])])
    assert (out_of_turn([Turn((), True, 20, 20, 1, [first, second])], 4) is None) == passes
