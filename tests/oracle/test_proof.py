"""The audit against the naive implementation. `python -m tests.oracle.generated 10000` is the long run."""

import random
from collections import Counter

import pytest

from tests import naive
from tests.oracle import generated


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_no_false_alarm_on_right_trees_with_random_ties(first):
    alarms = {seed: generated.false_alarms(seed) for seed in range(first, first + 100)}
    assert sum(found is not None for found in alarms.values()) >= 95
    assert {seed: found for seed, found in alarms.items() if found} == {}


def test_each_change_to_one_node_is_judged_as_the_naive_implementation_judges_it():
    total = Counter()
    for seed in range(30):
        tally, disagreements = generated.misjudged(seed)
        assert disagreements == []
        total += tally
    assert total["wrong"] > 1000
    assert total["right"] > 200


def test_canonical_passes_the_first_of_each_tie_and_nothing_else():
    others = 0
    for seed in range(120):
        case = generated.case_for(random.Random(seed))
        first, other = naive.build(case), naive.build(case, rng=random.Random(seed))
        assert generated.audit(first, case, canonical=True).ok
        if not generated.audit(other, case, canonical=True).ok:
            others += 1
            assert other != first
        else:
            assert other == first
    assert others > 20
