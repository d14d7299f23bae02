"""Corners of scoring and building that random tables rarely reach."""

import random
from fractions import Fraction
from functools import cache, partial
from math import inf, nan

import attrs
import numpy as np
import pytest

import ptree
from ptree import Options
from ptree.growing import definition
from ptree.growing.textbook import best
from ptree.spec import candidates as rules
from ptree.spec.costs import cheapest
from ptree.spec.gain import impurity_of
from ptree.spec.partition import partition
from ptree.spec.ties import at_least, first_heaviest, reaches
from ptree.spec.weights import sums_by
from tests import naive
from tests.golden.figures import words
from tests.support import naive_case, refusal

SUBSET = Options(discrete="subset")
SMALLER_TREE = "set min_branch_weight or max_depth, or leave out columns that are ids or mostly missing"


def candidates(data, options):
    """The root's tests, and their gains."""
    batches = list(definition.scored(ptree.Node(data), ptree.learner(options)))
    return [each.test(i) for each in batches for i in range(len(each.score))], [g for b in batches for g in b.score]


def midpoint(a, b):
    return rules.midpoint(np.array(a), np.array(b)).item()


def with_values(*sizes, classes=2):
    """Discrete features with these numbers of values, many of which have equal class shares."""
    rng, rows = random.Random(sum(sizes)), 3 * max(sizes)
    columns = [rng.sample([i % size for i in range(rows)], rows) for size in sizes]
    labels, weights = rng.choices(range(classes), k=rows), rng.choices([1, 1, 1, 2], k=rows)
    return ptree.dataset(list(zip(*columns, strict=True)), labels, weights, discrete=range(len(sizes)))


def subsets_of_rule_3_4(data, position):
    def share(value):
        rows = [i for i, row in enumerate(data.rows) if row[position] == value]
        return Fraction(sum(int(data.weights[i]) for i in rows if data.labels[i] == 0), int(data.weights[rows].sum()))

    values = sorted(data.schema.features[position].values, key=share)
    groups = [{value} for value in values] + [set(values[:size]) for size in range(1, len(values))]

    def order(group):
        return len(group), group

    pairs = {tuple(sorted((tuple(sorted(g)), tuple(sorted(set(values) - g))), key=order)) for g in groups}
    return [ptree.DiscreteTest(f"x{position}", pair) for pair in sorted(pairs, key=lambda pair: order(pair[0]))]


@cache
def many_values(sizes):
    data = with_values(*sizes)
    tests = [test for position in range(len(sizes)) for test in subsets_of_rule_3_4(data, position)]
    return data, tests, [ptree.gain(data, test) for test in tests]


@pytest.mark.parametrize("sizes", [(9,), (10, 10, 10), (11, 24)])
def test_the_subsets_of_many_values(sizes):
    data, tests, gains = many_values(sizes)
    assert candidates(data, SUBSET) == (tests, pytest.approx(gains, abs=1e-14))


@pytest.mark.parametrize(
    ("size", "classes", "changes"),
    [(8, 2, {}), (9, 3, {}), (9, 2, {"min_branch_weight": 0.5}), (9, 2, {"criterion": lambda shares: 0})],
)
def test_otherwise_every_subset_is_tried(size, classes, changes):
    assert (
        len(candidates(with_values(size, classes=classes), attrs.evolve(SUBSET, **changes))[0]) == 2 ** (size - 1) - 1
    )


def test_too_many_values_for_every_subset(monkeypatch):
    monkeypatch.setattr("ptree.spec.subsets.MAX_SUBSET_VALUES", 4)
    assert len(candidates(with_values(4), SUBSET)[0]) == 7
    assert refusal(ptree.grow, with_values(3, 5), SUBSET) == refusal(ptree.build, with_values(3, 5), SUBSET)
    assert refusal(ptree.build, with_values(3, 5), SUBSET) == (
        "feature 'x1' has 5 values at one node, and an exact subset search stops at 4 unless Breiman's theorem holds "
        "(rule 3.4); use ordered_subset, which has no limit"
    )


@pytest.mark.parametrize(
    ("a", "b", "threshold"),
    [(0.3, 0.1 + 0.2, 0.3), (1e308, 1.7e308, 1.35e308), (5e-324, 2.5e-323, 1.5e-323), (-5e-324, 5e-324, 0.0)],
)
def test_thresholds(a, b, threshold):
    assert repr(midpoint(a, b)) == repr(threshold)


def test_a_threshold_is_never_minus_zero():
    assert repr(midpoint(-0.0, 5e-324)) == repr(midpoint(-1e-323, 5e-324)) == "0.0"


@cache
def scored(weights):
    data = words("pa pb qa qb rb ?a", weights)
    test = {"kind": "discrete", "feature": "A", "values": [["p"], ["q"], ["r"]]}
    return data, naive.scores(naive_case(data), test)


@pytest.mark.parametrize(
    "weights",
    [(1, 2, 3, 4, 5, 6), (0.1, 0.2, 0.1, 0.05, 0.1, 0.01), (3, 1, 1e-14, 2e-14, 0, 0), (3, 1, 1e-9, 2e-9, 0, 0)],
)
def test_scores(weights):
    data, expected = scored(weights)
    for name in "known_share", "intrinsic_value", "gain_ratio":
        assert getattr(ptree, name)(data, "A") == pytest.approx(expected[name], rel=1e-12, abs=0)


def test_a_learners_own_score_is_divided_by_even_a_tiny_intrinsic_value():
    """Both features score 1, so the one that sets the light row apart has far the higher ratio."""
    steps = ptree.learner(ptree.C45)
    mine = attrs.evolve(steps, score=lambda node, batch: np.ones(len(batch.score)))
    assert ptree.grow(words("ppa qpb qqa", [1, 1, 1e-6]), mine).feature == "B"


def test_the_edge_of_a_tie_between_weights_is_inside_it():
    assert at_least(1 - 1e-12, 1)
    assert first_heaviest([1 - 1e-12, 1]) == 0
    assert first_heaviest([1 - 2e-12, 1]) == 1


def test_a_vectorized_impurity():
    asked = []
    error_rate = ptree.Vectorized(lambda shares: asked.append(shares.ndim) or 1 - shares.max(axis=-1))
    assert ptree.gain(words("pa qb qb qa"), "A", criterion=error_rate) == pytest.approx(0.25)
    assert set(asked) == {2}
    assert error_rate(np.array([[0.25, 0.75]])).tolist() == [0.25]
    assert ptree.gain(words("pa qb"), "A", criterion=ptree.Vectorized(lambda shares: (shares > 0).sum(axis=1))) == 1


@pytest.mark.parametrize("function", [np.sum, lambda s: s[:, 0] * nan, lambda s: s[:, 0] > 0, lambda s: s[:, 0] + 0j])
def test_a_vectorized_impurity_must_give_numbers(function):
    assert refusal(ptree.build, words("pa qb"), Options(criterion=ptree.Vectorized(function))) == (
        "a Vectorized impurity function must return one finite number for each row of shares"
    )


@pytest.mark.parametrize("answer", [inf, "1"])
def test_an_impurity_must_give_a_number(answer):
    assert refusal(ptree.build, words("pa qb"), Options(criterion=lambda shares: answer)) == (
        f"the impurity function gave {answer!r} for the shares [0.5, 0.5], not a finite number"
    )


def test_an_unknown_criterion():
    assert "or an impurity function, not 'twoing'" in refusal(ptree.gain, words("pa qb"), "A", None, "twoing")
    assert refusal(impurity_of, "twoing").endswith("'gini' or a function, not 'twoing'")


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("missing_policy", ["drop"], "one of 'divide', 'majority', 'learned', 'impute', 'surrogate'"),
        ("max_leaves", [0, 2.5], "None or a whole number, 1 or more"),
        ("discrete", ["binary"], "one of 'multiway', 'one_vs_rest', 'subset', 'ordered_subset'"),
        ("average_gain_filter", ["no"], "True or False"),
        ("max_depth", [-1, 1.5, True], "None or a whole number, 0 or more"),
        ("min_branch_weight", [-1], "a finite number, 0 or more"),
        ("min_gain", [inf, nan], "a finite number, 0 or more"),
        ("min_split_rows", ["1"], "a finite number, 0 or more"),
    ],
)
def test_bad_options(name, values, expected):
    for value in values:
        assert refusal(lambda value=value: Options(**{name: value})) == f"{name} must be {expected}, not {value!r}"


def test_a_cost_for_an_unknown_class_lists_the_first_few_classes():
    data = ptree.dataset([[0]] * 10, range(10))
    assert refusal(ptree.build, data, Options(costs={(0, 77): 2})) == (
        "costs names 77, which is not among the classes [0, 1, 2, 3, 4, 5, 6, 7]"
    )


def test_limits_are_kept_as_python_numbers():
    options = Options(min_branch_weight=2, min_gain=np.float32(0.5))
    assert (repr(options.min_branch_weight), repr(options.min_gain)) == ("2", "0.5")


def test_min_branch_weight_needs_counts():
    message = refusal(ptree.build, words("pa qb", [0.5, 0.5]), Options(min_branch_weight=0.1))
    assert message == (
        "min_branch_weight reads weights as numbers of cases, but all the weights together come to 1, which would "
        "leave a single leaf; scale them so that a typical row weighs 1"
    )
    assert ptree.build(words("pa qb", [0.5, 0]), Options(min_branch_weight=0.1)).label == "a"  # one row is exempt


@pytest.mark.parametrize(("limit", "enough"), [("MAX_NODES", 7), ("MAX_CELLS", 7 * 8 * 2)])
def test_the_limit_on_nodes(limit, enough, monkeypatch):
    data = words("1a 2b 3a 4b")
    monkeypatch.setattr(f"ptree.limits.{limit}", enough)
    assert ptree.size(ptree.build(data)) == 7
    monkeypatch.setattr(f"ptree.limits.{limit}", enough - 1)
    assert (
        refusal(ptree.build, data)
        == refusal(ptree.build, data, Options(max_leaves=9))
        == (f"the tree is growing past the limit of 6 nodes, with 6 branches for 'A'; {SMALLER_TREE}")
    )


def test_the_limit_on_nodes_holds_for_a_learners_own_steps(monkeypatch):
    steps = ptree.learner(ptree.ID3)
    mine, data = attrs.evolve(steps, partition=partial(steps.partition)), words("1a 2b 3a 4b")
    monkeypatch.setattr("ptree.limits.MAX_NODES", 7)
    assert ptree.size(ptree.build(data, mine)) == 7
    monkeypatch.setattr("ptree.limits.MAX_NODES", 6)
    assert refusal(ptree.build, data, mine) == (
        f"the tree is growing past the limit of 6 nodes, with 6 branches for 'A'; {SMALLER_TREE}"
    )


@pytest.mark.parametrize(
    ("row", "limit", "enough"), [("{}", "MAX_ROWS", 62), ("{}", "MAX_CELLS", 62), ("{}p", "MAX_CELLS", 124)]
)
def test_the_limit_on_fragments(row, limit, enough, monkeypatch):
    data = words(" ".join(row.format(cell) + label for cell, label in ["1a", "2b", *["?a"] * 30]))
    monkeypatch.setattr(f"ptree.engine.routes.{limit}", enough)
    assert ptree.size(ptree.build(data)) == 3
    monkeypatch.setattr(f"ptree.engine.routes.{limit}", enough - 1)
    assert (
        refusal(ptree.build, data) == f"dividing the rows with missing values makes over 61 fragments; {SMALLER_TREE}"
    )


def test_a_fragment_that_underflows_is_dropped():
    parts = ptree.partition(words("pa qb ?a", [0.25, 1e-200, 1e-200]), "A")
    assert parts == (((0, 2), (0.25, 1e-200)), ((1,), (1e-200,)))


@pytest.mark.parametrize(("weight", "is_split"), [(2, True), (2 - 1.9e-12, True), (2 - 2.1e-12, False), (1.9, False)])
def test_a_node_just_heavy_enough_for_two_branches(weight, is_split):
    tree = ptree.build(words("1a 2b", [weight, weight]), Options(min_branch_weight=2))
    assert bool(tree.children) == is_split


def test_a_node_too_light_for_two_branches_is_not_weighed():
    stop = ptree.learner(Options(min_branch_weight=3)).stop
    assert stop(ptree.Node(words("1a 2b", [3, 3 - 1.5e-11]))).rule == "3.5"
    assert stop(ptree.Node(words("1a 2b", [3 * (1 - 2e-12)] * 2))) is None


def test_a_leaf_without_rows_answers_as_its_parent():
    leaf = ptree.leaf((0, 0), words("1a 2b").schema, parent=(1, 3))
    assert (leaf.label, leaf.counts, leaf.probabilities) == ("b", (0, 0), (0.25, 0.75))


def test_the_definition_says_what_it_got_in_place_of_a_table():
    assert "list" in refusal(ptree.grow, [[1], [2]])


def test_weights_are_added_exactly_and_then_rounded():
    weights = [2.0**53, 1, 2.0**-30]  # added from the left, both small ones are lost
    assert ptree.class_counts(words("1a 2a 3a", weights)) == (2**53 + 2,)
    assert sums_by(np.zeros(3, np.intp), np.array(weights), 1).tolist() == [2**53 + 2]


def test_the_edge_of_a_tie_between_scores_is_inside_it():
    assert (reaches(0.0, 1e-12), reaches(0.0, 1.1e-12)) == (True, False)


def test_the_best_candidates_within_a_wider_tolerance():
    (batch,) = definition.scored(ptree.Node(words("1a 2b 3a")), ptree.learner(ptree.ID3))
    batches = [attrs.evolve(batch, score=np.array(scores)) for scores in ([1, 0.95], [0.8, 0.92])]
    assert [each.score.tolist() for each in best(batches, 0.1)] == [[1, 0.95], [0.92]]


def test_the_candidates_of_only_some_features():
    data = words("11a 22b")
    batches = definition.scored(ptree.Node(data), ptree.learner(ptree.ID3), [data.schema["B"]])
    assert [batch.feature for batch in batches] == ["B"]


def test_each_leaf_is_labelled_by_its_own_counts_however_light_beside_others():
    assert cheapest(np.array([[1e300, 0], [0, 1e-300]]), ((0, 2), (1, 0))).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"min_split_weight": 0.5}, "it weighs less than min_split_weight"),
        ({"min_branch_weight": 0.5}, "it is too light for two branches of min_branch_weight"),
        ({"min_branch_rows": 0.75}, "it is too small for two branches of min_branch_rows"),
    ],
)
def test_limits_below_1_stop_a_node_of_fragments(fields, reason):
    node = ptree.Node(words("1a 2b"), np.arange(2), np.array([0.2, 0.2]))
    assert ptree.learner(Options(min_split_rows=0, **fields)).stop(node).reason == reason


def test_a_minimum_weight_is_read_as_a_count_from_one_hundredth():
    data = words("pa qb", [0.5, 0.5])
    assert ptree.size(ptree.build(data, Options(min_split_weight=0.0099))) == 3
    assert refusal(ptree.build, data, Options(min_split_weight=0.01)).startswith("min_split_weight reads weights")


def test_a_fragment_of_exactly_the_least_share_is_dropped():
    parts = partition(ptree.Node(words("pa qb ?a", [1, 3, 4])), ptree.DiscreteTest("A", (("p",), ("q",))), 0.25)
    assert [part.weights.tolist() for part in parts] == [[1], [3, 3]]
