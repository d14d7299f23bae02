"""Audit, explain and diff under numeric targets, the policies for missing values, the limits and callers' learners."""

import json
import random

import attrs
import numpy as np
import pytest
from sklearn.datasets import load_wine

import ptree
from ptree import C45, CART, ID3, REGRESSION, Options, audit, diff, explain
from tests import naive
from tests.embedding import penguins
from tests.oracle.tables import edited, said, seen, table
from tests.properties import tables
from tests.support import naive_case, naive_test

GAPS = table("1p+ 2p+ 3q- 4q- 5q- ?p+ ?q-")
MAJORITY, IMPUTE, SURROGATE = (Options(missing_policy=name) for name in ("majority", "impute", "surrogate"))


def numbers(unit, origin=0):
    return ptree.dataset([[1], [2], [3], [4]], [origin + unit * y for y in (1, 2, 6, 7)], names=["A"], regression=True)


@pytest.mark.parametrize("seed", range(40))
def test_ptrees_own_tree_is_canonical_and_is_explained_with_the_naive_figures(seed):
    rng = random.Random(seed)
    data, options, _ = tables.small(rng)
    tree, case = ptree.build(data, options), naive_case(data, options)
    assert audit(tree, data, options, canonical=True).findings == ()
    assert diff(tree, ptree.to_json(tree), data, options).same

    worked = explain(tree, data, options)
    assert "although" not in str(worked)
    assert json.dumps(worked.to_document(), allow_nan=False)
    top = worked.steps[0]
    for each in top.candidates:
        expected, unit = naive.scores(case, naive_test(each.test)), top.impurity if data.schema.regression else 1
        found = each.known_impurity, each.remainder, each.gain
        wanted = expected["impurity"], expected["remainder"], expected["gain"]
        assert found == pytest.approx(wanted, rel=1e-12, abs=1e-12 * unit)
        assert each.known_share == pytest.approx(expected["known_share"])


@pytest.mark.parametrize("seed", range(8))
def test_whatever_a_report_suggests_is_true(seed):
    rng = random.Random(seed)
    data, options, _ = tables.small(rng)
    tree, others = ptree.build(data, options), tables.random_options(rng, data)
    report = audit(tree, data, others)
    assert str(report).startswith("PASS" if report.ok else "FAIL")
    assert json.dumps(report.to_document(), default=repr)
    for changes in map(dict, report.passes_under):
        strictness = {name: changes.pop(name) for name in ("allow_early_leaves", "tolerance") if name in changes}
        assert audit(tree, data, attrs.evolve(others, **changes), **strictness)


@pytest.mark.parametrize(
    ("target", "changes"),
    [
        *(("species", {"missing_policy": name}) for name in tables.POLICIES[1:]),
        ("species", {"reuse_continuous": False}),
        ("species", {"max_leaves": 5}),
        ("species", {"min_branch_rows": 9}),
        ("species", {"min_split_weight": 30}),
        ("species", {"costs": {("Chinstrap", "Adelie"): 30.0}}),
        ("year", {"criterion": "absolute_error"}),
        ("year", {"discrete": "multiway"}),
        ("year", {"min_gain": 0.045}),
    ],
    ids=str,
)
def test_passes_under_finds_each_option(target, changes):
    data = ptree.read_csv(penguins.PATH, target=target, regression=target == "year").take(range(0, 344, 3))
    data = attrs.evolve(
        data, cells=np.where(np.random.default_rng(0).random(data.cells.shape) < 0.1, np.nan, data.cells)
    )
    stated = attrs.evolve(REGRESSION if target == "year" else CART, max_depth=3)
    tree = ptree.build(data, attrs.evolve(stated, **changes))
    (name,) = changes
    found = [each[name] for each in audit(tree, data, stated).passes_under if list(each) == [name]]
    assert any(ptree.build(data, attrs.evolve(stated, **{name: value})) == tree for value in found)


def test_a_missing_branch_must_be_the_heaviest_even_where_no_row_takes_it():
    data = table("1+ 2- 3-")
    tree = ptree.build(data, MAJORITY)
    assert said(audit(edited(tree, 0, missing=0), data, MAJORITY)) == [
        "at the root: this split is wrong, because it does not send a missing value down the heaviest branch "
        "(rules 16.1, A15)"
    ]
    assert seen(audit(ptree.build(data), data, MAJORITY)) == [("gap_branch", 1)]


@pytest.mark.parametrize("shape", ["subset", "ordered_subset"])
def test_a_third_branch_for_the_missing_values_is_no_subset(shape):
    data = table("p+ q+ ?- r-").take([0, 1, 2])
    tree = edited(ptree.build(data, Options(missing_policy="learned")), 0, values=[["p"], ["q"], ["r"]], missing=2)
    tree["nodes"][0]["children"] = [1, 2, 3]
    tree["nodes"][1:] = [{"kind": "leaf", "label": "+-"[n], "counts": [1 - n, n]} for n in (0, 0, 1)]
    assert [each.kind for each in audit(tree, data, Options(missing_policy="learned", discrete=shape)).findings] == [
        "not_a_candidate"
    ]


def test_either_of_two_commonest_values_may_be_filled_in():
    data = table("p+ q- ?-")
    other = {"A": {"p": "+", "q": "-"}}
    assert ptree.build(data, IMPUTE).children[0].counts == (1, 1)
    tree = ptree.recount(ptree.from_nested(other, data), table("p+ q- q-"))
    assert ("other_fill", 1) in seen(audit(tree, data, IMPUTE))
    assert not audit(tree, data, IMPUTE, canonical=True)
    assert explain(tree, data, IMPUTE).steps[2].counts == (0, 2)


def test_the_turn_of_tied_leaves():
    data, options = table("p1+ p2+ p3- q1- q2- q3+"), Options(max_leaves=3)
    whole = ptree.build(data)
    first, second, neither = (
        ptree.recount(ptree.fold(whole, lambda node, below, cut=cut: cut_at(node, below, cut)), data)
        for cut in ([whole.children[1]], [whole.children[0]], whole.children)
    )
    assert first == ptree.build(data, options)
    assert seen(audit(second, data, options)) == []
    assert [each.kind for each in audit(second, data, options, canonical=True).findings] == ["not_canonical"]
    assert [(each.rule, each.path) for each in audit(neither, data, options).findings] == [("18.2", (0,))]
    assert audit(neither, data, options, allow_early_leaves=True)
    assert not audit(whole, data, options, allow_early_leaves=True)
    assert [each.tie for each in diff(first, second, data, options).differences] == [True, True]
    assert [each.tie for each in diff(first, whole, data, options).differences] == [False]
    assert explain(first, data, options).steps[-1].decision == (
        "Leaf -: there is no room within max_leaves for a split on B <= 2.5 (rule 18.2)."
    )
    assert "although growth would go on" in explain(neither, data, options).steps[-1].decision


def cut_at(node, children, unwanted):
    if node in unwanted:
        return ptree.leaf(node.counts, node.schema)
    return attrs.evolve(node, children=children) if children else node


@pytest.mark.parametrize(
    ("unit", "origin", "row", "finding"),
    [
        (1, 0, "<= t: 2 (0.25), > t: 2 (0.25) 0.25 6.25", "gain 3, but A <= 2.5 has 6.25"),
        (1, 2**40, "<= t: 2 (0.25), > t: 2 (0.25) 0.25 6.25", "gain 3, but A <= 2.5 has 6.25"),
        (1e-9, 0, "<= t: 2 (2.5e-19), > t: 2 (2.5e-19) 2.5e-19 6.25e-18", "gain 3e-18, but A <= 2.5 has 6.25e-18"),
        (1e12, 0, "<= t: 2 (2.5e+23), > t: 2 (2.5e+23) 2.5e+23 6.25e+24", "gain 3e+24, but A <= 2.5 has 6.25e+24"),
    ],
)
def test_figures_show_at_any_size_of_target(unit, origin, row, finding):
    data, stump = numbers(unit, origin), attrs.evolve(REGRESSION, max_depth=1)
    tree = ptree.build(data, stump)
    assert " ".join(str(explain(tree, data, stump)).splitlines()[4].split()) == f"A <= 2.5 {row} chosen"
    wrong = ptree.recount(attrs.evolve(tree, threshold=1.5), data)
    assert said(audit(wrong, data, stump)) == [f"at the root: A <= 1.5 has {finding} (rules 5.1, A7)"]


def test_explain_says_where_missing_values_go_and_whether_they_were_counted():
    def top(options):
        worked = explain(ptree.build(GAPS, options), GAPS, options, max_depth=0)
        return " ".join(str(worked).split()), worked.steps[0].missing

    text, way = top(SURROGATE)
    assert "A <= 2.5 <= t: 2 (0.000), > t: 3 (0.000) 0.714286" in text
    assert way == "A missing value goes by A <= 2.5 | > 2.5, and failing that down the branch B = q."
    text, way = top(Options(missing_policy="learned"))
    assert "A <= 2.5 or missing <= t or missing: 4 (0.811), > t: 3 (0.000)" in text
    assert way == "A missing value goes down the branch B = q."
    assert top(ID3)[1] == ""


def test_explain_shows_what_each_label_costs():
    data, options = table("p+ p- p-"), Options(costs={("+", "-"): 5})
    assert "Weight 3 (+ 1, - 2), cost of each label (+ 2, - 5)" in str(
        explain(ptree.build(data, options), data, options)
    )


def test_a_wrong_label_is_shown_with_its_cost():
    assert said(audit("-", table("p+ p- p-"), Options(costs={("+", "-"): 5}))) == [
        "at the root: the label should be +, not -: the rows here weigh + 1, - 2, which gives the cost of each label "
        "(+ 2, - 5) (rules 17.2, A11)"
    ]


def test_diff_matches_surrogates_by_the_branches_that_they_lead_to():
    tree = ptree.build(GAPS, SURROGATE)
    (surrogate,) = json.loads(ptree.to_json(tree))["nodes"][0]["surrogates"]
    mirrored = {"values": [["q"], ["p"]], "children": [2, 1], "missing": 0}
    assert diff(tree, edited(tree, 0, **mirrored, surrogates=[surrogate | {"branches": [1, 0]}])).same
    found = diff(tree, edited(tree, 0, **mirrored))
    assert [each.kind for each in found.differences] == ["split"]
    assert str(found).count("(if B is missing: A <= 2.5 | > 2.5)") == 2


def test_a_callers_learner_is_judged_and_explained_by_its_own_steps():
    data, cart = table("1+ 2- 3- 4- 5+ 6+"), ptree.learner(CART)
    even = attrs.evolve(cart, score=lambda node, batch: batch.rows.min(axis=1))
    tree = ptree.build(data, even)
    assert audit(tree, data, even, canonical=True)
    assert str(explain(tree, data, even)).splitlines()[2].split() == [
        "candidate",
        "branch:",
        "weight",
        "(Gini)",
        "score",
    ]
    assert said(audit(ptree.build(data, cart), data, even))[0] == (
        "at the root: A <= 4.5 has score 2.000000, but A <= 3.5 has 3.000000 (rules 5.1, A7)"
    )

    first = attrs.evolve(
        cart, choose=lambda node, batches: next((ptree.Choice(b.test(0), b.score[0]) for b in batches), None)
    )
    short = data.take(range(1, 6))
    assert explain(ptree.build(short, first), short, first).steps[0].decision == (
        "Split on A <= 2.5: it is the learner's choice (rule 5.1)."
    )
    few = attrs.evolve(cart, candidates=lambda node, feature: (b.take([0]) for b in cart.candidates(node, feature)))
    assert said(audit(ptree.build(data, cart), data, few))[0].endswith(
        "because the learner does not list it; A <= 1.5 has gain 0.100000 (rules 3, A8)"
    )


def mistaken(data, impurity, combine, never_reset=False):
    """A student's multiway tree, two levels deep, from the textbook's formulas with one slip."""

    def grow(at, names):
        counts = ptree.class_counts(data, at)
        if len(names) < len(data.features) - 1 or np.count_nonzero(counts) < 2:
            return data.classes[np.argmax(counts)]
        scores, divisor = {}, 0
        for name in names:
            if len(parts := [part for part in ptree.partition(data, name, at) if part.rows]) > 1:
                divisor += ptree.intrinsic_value(data, name, at)
                scores[name] = (
                    ptree.gain(data, name, at) / divisor if never_reset else -combine(list(map(impurity, parts)))
                )
        best = max(scores, key=scores.get)
        branches = zip(data.schema[best].values, ptree.partition(data, best, at), strict=True)
        return {best: {value: grow(part, [n for n in names if n != best]) for value, part in branches if part.rows}}

    return grow(None, data.features)


def test_slips_in_the_formulas_are_named():
    X, y = load_wine(return_X_y=True)
    cuts = [np.quantile(column, np.linspace(0, 1, 2 + j % 4, endpoint=False)[1:] ** 4) for j, column in enumerate(X.T)]
    codes = np.transpose([each.searchsorted(column) for each, column in zip(cuts, X.T, strict=True)])
    data = ptree.dataset(codes, y, discrete=range(13))
    numeric = ptree.dataset(codes[:, :12], X[:, 12], discrete=range(12), regression=True)

    def causes(tree, table, options):
        return [cause.name for cause in audit(tree, table, attrs.evolve(options, max_depth=2)).causes]

    for combine in sum, np.mean:
        tree = mistaken(data, lambda part: ptree.gini(ptree.class_counts(data, part)), combine)
        assert causes(tree, data, Options(criterion="gini")) == ["unweighted_branches"]
    assert "intrinsic_value_not_reset" in causes(mistaken(data, None, None, never_reset=True), data, C45)

    def variances(node, batch):
        return [1 / (1 + sum(np.var(part.targets) for part in right.partition(node, batch.test(0)) if part))]

    right = ptree.learner(options := Options(criterion="squared_error", max_depth=2))
    assert causes(ptree.build(numeric, attrs.evolve(right, score=variances)), numeric, options) == [
        "unweighted_branches"
    ]
