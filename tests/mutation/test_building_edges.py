"""Corners of scoring and building that random tables rarely reach."""

import random
from fractions import Fraction
from functools import cache
from math import inf, nan

import attrs
import numpy as np
import pytest

import ptree
from ptree import Options
from ptree.growing.textbook import Textbook
from ptree.splits.level import root
from ptree.splits.thresholds import midpoint
from ptree.ties import at_least, first_heaviest
from tests import naive
from tests.golden.figures import words
from tests.mutation.test_pruning_edges import refusal
from tests.support import naive_case

SUBSET = Options(discrete="subset")
SMALLER_TREE = "set min_branch_weight or max_depth, or leave out columns that are ids or mostly gaps"


def candidates(data, options, tolerance=None):
    return Textbook(options).candidates(root(data).level, tolerance)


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
    found = candidates(data, SUBSET)
    assert found.tests() == tests
    assert found.gain.tolist() == pytest.approx(gains, abs=1e-14)
    assert found.sum_branches(found.branch_rows).tolist() == [len(data)] * len(tests)


@pytest.mark.parametrize(
    ("size", "classes", "changes"),
    [(8, 2, {}), (9, 3, {}), (9, 2, {"min_branch_weight": 0.5}), (9, 2, {"criterion": lambda shares: 0})],
)
def test_otherwise_every_subset_is_tried(size, classes, changes):
    assert len(candidates(with_values(size, classes=classes), attrs.evolve(SUBSET, **changes))) == 2 ** (size - 1) - 1


def test_too_many_values_for_every_subset(monkeypatch):
    monkeypatch.setattr("ptree.splits.groupings.MAX_SUBSET_VALUES", 4)
    assert len(candidates(with_values(4), SUBSET)) == 7
    assert refusal(ptree.build, with_values(3, 5), SUBSET) == (
        "feature 'x1' has 5 values at one node, and an exact subset search stops at 4 unless there are two classes, "
        "a built-in criterion and no minimum branch weight; merge some values, or split one against the rest"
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


@pytest.mark.parametrize("weights", [(1, 2, 3, 4, 5, 6), (0.1, 0.2, 0.1, 0.05, 0.1, 0.01), (3, 1, 1e-14, 2e-14, 0, 0)])
def test_scores(weights):
    data, expected = scored(weights)
    for name in "known_share", "intrinsic_value", "gain_ratio":
        assert getattr(ptree, name)(data, "A") == pytest.approx(expected[name], rel=1e-12, abs=0)


def test_the_edge_of_a_tie_between_weights_is_inside_it():
    assert at_least(1 - 1e-12, 1)
    assert first_heaviest([1 - 1e-12, 1]) == 0
    assert first_heaviest([1 - 2e-12, 1]) == 1


@pytest.mark.parametrize(
    ("options", "gains", "winners"),
    [
        (ptree.ID3, [0, 1e-12], [0]),
        (ptree.ID3, [0, 2e-12], [1]),
        (Options(min_gain=1e-12), [0, 0], [0]),
        (Options(min_gain=2e-12), [0, 0], []),
        (ptree.C45, [0, 2e-12], [0]),  # the ratios are equal, so only the average can keep the first out
        (ptree.C45, [0, 3e-12], [1]),
    ],
)
def test_the_edge_of_a_tie_between_scores_is_inside_it(options, gains, winners):
    level, dialect = root(words("ppa qqb")).level, Textbook(options)
    assert dialect.winners(level, dialect.candidates(level).scored(np.array(gains, float))).tolist() == winners


@pytest.mark.parametrize("criterion", ["gain", "gini", "gain_ratio"])
def test_a_tolerance_leaves_out_the_candidates_that_cannot_win(criterion):
    data, options = words("11a 22a 31a 42b"), Options(criterion=criterion)
    offers = [ptree.ThresholdTest("B", 1.5)] * (criterion == "gain_ratio")
    assert candidates(data, options, 0).tests() == [ptree.ThresholdTest("A", 3.5), *offers]
    assert len(candidates(data, options, 0.9)) == len(candidates(data, options)) == 4


def test_a_barred_feature_is_left_out_unless_it_counts_in_the_average():
    assert [len(candidates(words("1a 2a ?b"), options, 0)) for options in (ptree.ID3, ptree.C45)] == [0, 1]


def test_building_takes_the_shortcuts_and_a_large_depth_in_parts(monkeypatch):
    asked = []

    class Watched(Textbook):
        def candidates(self, level, tolerance=None):
            asked.append((level.depth, len(level), tolerance))
            return super().candidates(level, tolerance)

        def winners(self, level, candidates):
            assert candidates.node.max() < len(level)
            return super().winners(level, candidates)

    monkeypatch.setattr("ptree.recursion.MOST_LOAD", 0)
    ptree.build(words("pppa ppqb pqpb pqqa qppb qpqa qqpa qqqb"), Watched(ptree.ID3))
    assert sorted(asked) == [(0, 1, 0), (1, 2, 0), (2, 2, 0), (2, 2, 0)]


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
    assert "or a function, not 'twoing'" in refusal(ptree.gain, words("pa qb"), "A", None, "twoing")


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("criterion", ["entropy"], "'gain', 'gain_ratio', 'gini' or an impurity function"),
        ("discrete", ["binary"], "'multiway', 'one_vs_rest' or 'subset'"),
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


def test_limits_are_kept_as_python_numbers():
    options = Options(min_branch_weight=2, min_gain=np.float32(0.5))
    assert (repr(options.min_branch_weight), repr(options.min_gain)) == ("2", "0.5")


def test_min_branch_weight_needs_counts():
    message = refusal(ptree.build, words("pa qb", [0.5, 0.5]), Options(min_branch_weight=0.1))
    assert message.startswith("min_branch_weight reads weights as numbers of cases")


@pytest.mark.parametrize(("limit", "enough"), [("MAX_NODES", 7), ("MAX_CELLS", 7 * 8 * 2)])
def test_the_limit_on_nodes(limit, enough, monkeypatch):
    data = words("1a 2b 3a 4b")
    monkeypatch.setattr(f"ptree.splits.partition.{limit}", enough)
    assert ptree.size(ptree.build(data)) == 7
    monkeypatch.setattr(f"ptree.splits.partition.{limit}", enough - 1)
    assert refusal(ptree.build, data) == f"the tree is growing past the limit of 6 nodes; {SMALLER_TREE}"


@pytest.mark.parametrize(
    ("row", "limit", "enough"), [("{}", "MAX_ROWS", 62), ("{}", "MAX_CELLS", 62), ("{}p", "MAX_CELLS", 124)]
)
def test_the_limit_on_fragments(row, limit, enough, monkeypatch):
    data = words(" ".join(row.format(cell) + label for cell, label in ["1a", "2b", *["?a"] * 30]))
    monkeypatch.setattr(f"ptree.splits.partition.{limit}", enough)
    assert ptree.size(ptree.build(data)) == 3
    monkeypatch.setattr(f"ptree.splits.partition.{limit}", enough - 1)
    assert refusal(ptree.build, data) == f"dividing the rows with gaps makes over 61 fragments; {SMALLER_TREE}"


def test_a_fragment_that_underflows_is_dropped():
    parts = ptree.partition(words("pa qb ?a", [0.25, 1e-200, 1e-200]), "A")
    assert parts == (((0, 2), (0.25, 1e-200)), ((1,), (1e-200,)))


@pytest.mark.parametrize(("weight", "is_split"), [(2, True), (2 - 1.9e-12, True), (2 - 2.1e-12, False), (1.9, False)])
def test_a_node_just_heavy_enough_for_two_branches(weight, is_split):
    tree = ptree.build(words("1a 2b", [weight, weight]), Options(min_branch_weight=2))
    assert bool(tree.children) == is_split


def test_a_node_too_light_for_two_branches_is_not_weighed():
    stop = Textbook(Options(min_branch_weight=3)).stop
    assert stop(root(words("1a 2b", [3, 3 - 1.5e-11]))).rule == "3.5"
    assert stop(root(words("1a 2b", [3 * (1 - 2e-12)] * 2))) is None
