"""The audit against the naive implementation. `python -m tests.oracle.generated 10000` is the long run."""

import random
from collections import Counter

import pytest

from tests import naive
from tests.oracle import generated


def test_no_false_alarm_on_right_trees_with_random_ties():
    alarms = {seed: generated.false_alarms(seed, shortlist=seed % 3 == 0) for seed in range(150)}
    assert sum(found is not None for found in alarms.values()) >= 140
    assert {seed: found for seed, found in alarms.items() if found} == {}


@pytest.mark.parametrize(("best_first", "cases", "share", "least"), [(False, 50, 0.06, 75), (True, 20, 0.6, 8)])
def test_each_change_is_judged_as_exact_arithmetic_judges_it(best_first, cases, share, least):
    total = Counter()
    for seed in range(cases):
        tally, disagreements = generated.misjudged(seed, best_first, share)
        assert disagreements == []
        total += tally
    assert total["wrong"] > 2 * least
    assert total["right"] > least


def test_canonical_passes_the_first_of_each_tie_and_nothing_else():
    others = 0
    for seed in range(80):
        case = generated.case_for(random.Random(seed))
        first, other = naive.build(case), naive.build(case, rng=random.Random(seed))
        assert generated.audit(first, case, canonical=True).ok
        if other != first:
            others += 1
            assert not generated.audit(other, case, canonical=True).ok
    assert others > 20
