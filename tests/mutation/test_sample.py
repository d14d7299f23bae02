"""A quick sample of the comparisons with the naive implementation.

What the naive implementation says is cached, so a mutation run works it out once and not for each mutant.
"""

import random
from functools import cache

import pytest

import ptree
from tests import naive
from tests.oracle import generated
from tests.properties import tables
from tests.properties.agreement import clear_result
from tests.pruning.cases import case
from tests.support import assert_same_tree, naive_case, naive_tree

pruning_case = cache(case)


@cache
def grown(family, seed):
    data, options, _ = family(random.Random(seed))
    return data, options, clear_result(naive.build, naive_case(data, options))


@cache
def pruned(name, seed, rows, source, *settings):
    tree, *tables = pruning_case(seed, rows)
    return getattr(naive, name)(naive_tree(tree), naive_case(tables[source]), *settings)


@cache
def path(seed, cost):
    tree, _, other = pruning_case(seed, 40)
    tree = ptree.recount(tree, other) if seed % 2 else tree
    return tree, naive.cost_complexity_path(naive_tree(tree), cost)


@cache
def right_tree(seed):
    rng = random.Random(seed)
    table = generated.case_for(rng)
    return table, generated.disguised(table, naive.build(table, rng=rng), rng)


@cache
def changed_trees(seed):
    table = generated.case_for(random.Random(seed))
    changes = list(generated.corruptions(table, naive.build(table)))
    return table, random.Random(seed).sample(changes, min(len(changes), 6))


@pytest.mark.parametrize(("family", "count"), [(tables.small, 40), (tables.tied_weights, 4)])
def test_building(family, count):
    for seed in range(count):
        data, options, expected = grown(family, seed)
        if expected:  # or rounding might decide it
            assert_same_tree(ptree.build(data, options), expected)


@pytest.mark.parametrize("name", ["pre_prune", "prune_reduced_error", "recount"])
def test_pruning_on_other_data(name):
    for seed in range(10):
        tree, _, other = pruning_case(seed, 40)
        assert_same_tree(getattr(ptree, name)(tree, other), pruned(name, seed, 40, 1))


@pytest.mark.parametrize(("source", "confidence", "raising"), [(0, 0.25, True), (0, 0.05, False), (1, 0.5, True)])
def test_error_based_pruning(source, confidence, raising):
    for seed in range(12 if raising else 3):
        tree, *tables = pruning_case(seed, 90)
        expected = pruned("prune_error_based", seed, 90, source, confidence, raising)
        assert_same_tree(ptree.prune_error_based(tree, tables[source], confidence, raising), expected)


@pytest.mark.parametrize("cost", ["error", "gini", "entropy"])
def test_cost_complexity_pruning(cost):
    impurity = {"error": lambda c: 1 - max(c) / sum(c), "gini": ptree.gini, "entropy": ptree.entropy}[cost]
    for seed in range(4):
        tree, expected = path(seed, cost)
        for step, (alpha, wanted) in zip(ptree.cost_complexity_path(tree, cost), expected, strict=True):
            assert_same_tree(step.tree, wanted)
            filled = [node["counts"] for node in wanted["nodes"] if node["kind"] == "leaf" and any(node["counts"])]
            total = sum(sum(counts) * impurity(counts) for counts in filled) / tree.weight
            assert (step.alpha, step.cost, step.leaves) == pytest.approx((alpha, total, len(filled)), abs=1e-13)


def test_right_trees_pass_the_audit():
    for seed in range(25):
        table, tree = right_tree(seed)
        assert generated.audit(tree, table).findings == ()


def test_changed_trees_are_judged_rightly():
    for seed in range(10):
        table, changes = changed_trees(seed)
        for place, tree, right in changes:
            assert right != any(finding.path == place for finding in generated.audit(tree, table).findings)
