"""J48 without Java: recorded outputs of the real one, and what is refused."""

import re
from contextlib import suppress

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ptree
from ptree import PtreeError
from ptree.peers import weka
from ptree.peers.weka.scoring import scan
from tests.parsers import writers
from tests.peers.weka import recorded, tables
from tests.peers.weka.agreement import assert_agrees

CASES, REAL = recorded.cases(), recorded.read()
SURVEY = recorded.survey(gaps=True)


@pytest.mark.parametrize("name", CASES)
def test_fit_load_and_audit_agree_with_the_recorded_j48(name):
    data, flags = CASES[name]
    tree = assert_agrees(data, flags, REAL[name], recorded.queries(data))
    assert ptree.from_json(ptree.to_json(tree)) == tree


def test_fit_is_build_then_finish():
    dialect = ptree.peers.dialect("j48", confidenceFactor=0.05, min_num_obj=3)
    assert dialect.finish(ptree.build(SURVEY, dialect), SURVEY) == weka.fit(SURVEY, "-C 0.05 -M 3")


def test_the_definition_gives_the_engines_tree():
    made = [tables.generated(seed)[1:] for seed in range(120)]
    for data, flags in (each for each in made if len(each[0]) < 70):
        assert ptree.grow(data, weka.options(flags)) == ptree.build(data, weka.options(flags)), flags


@given(st.lists(st.lists(st.integers(-3, 12), min_size=1), min_size=1))
def test_scan_is_the_plain_loop(runs):
    scores = [(run, step * 3e-7) for run, steps in enumerate(runs) for step in steps]
    best, kept = {}, {}
    for position, (run, score) in enumerate(scores):
        if score - best.get(run, 0) > 1e-6:
            best[run], kept[run] = score, position
    assert scan(*map(np.array, zip(*scores, strict=True))).tolist() == list(kept.values())


@pytest.mark.parametrize(
    ("flags", "settings", "message"),
    [
        ("-B", {}, r"binary_splits \(-B\) is not supported"),
        ("-R", {}, r"reduced_error_pruning \(-R\)"),
        ("", {"useLaplace": True}, r"use_laplace \(-A\)"),
        ("", {"num_folds": 5}, r"num_folds \(-N\)"),
        ("-X", {}, "no J48 flag '-X'"),
        ("-M", {}, "-M needs a whole number"),
        ("-M 3", {"min_num_obj": 4}, "given twice"),
        ("-C 0.6", {}, "confidence_factor"),
        ("-C nan", {}, "confidence_factor"),
        ("", {"min_num_obj": 1.5}, "min_num_obj"),
        ("", {"unpruned": "yes"}, "unpruned must be True or False"),
        ("", {"confidence": 0.1}, "did you mean 'confidence_factor'"),
        (True, {}, "flags must be text"),
    ],
)
def test_options_are_refused_by_name(flags, settings, message):
    with pytest.raises(PtreeError, match=message):
        weka.fit(SURVEY, flags, **settings)


@pytest.mark.parametrize(
    ("x", "weights", "message"),
    [
        (2, [1, 0, 1], "weight 0"),
        (2, [0.3] * 3, "numbers of cases"),
        (2, [1e9] * 3, "rounding"),
        (1e308, None, "overflow"),
    ],
)
def test_data_that_j48_would_mangle_is_refused(x, weights, message):
    with pytest.raises(PtreeError, match=message):
        weka.fit(ptree.dataset([[0], [1], [x]], ["a", "b", "a"], weights))


WEATHER = CASES["weather-numeric"][0]
PRINTOUT = REAL["weather-numeric"].printout


def test_load_takes_a_whole_report_or_bare_lines_in_any_order():
    report = f"Options: -C 0.25 -M 2\n\n=== Classifier model ===\n\n{PRINTOUT}\nTime taken: 0 seconds\n"
    lines = PRINTOUT.splitlines()[3:10]
    for text in (report, report.replace("\n", "\r\n"), "\n".join(lines[1:] + lines[:1])):
        assert weka.load(text, WEATHER) == weka.fit(WEATHER)


@pytest.mark.parametrize(
    "number", ["-1234.5", "\u22121234.5", "\u22121234,5", "\u061c-\u0661\u0662\u0663\u0664.\u0665"]
)
@pytest.mark.parametrize("figures", ["3.0/1.0", "3,0/1,0"])
def test_load_reads_the_numbers_of_any_locale(number, figures):
    data = ptree.dataset([[-1234.5]] * 3 + [[0]] * 2, ["1,5", "1,5", "\u2212", "\u2212", "\u2212"], names=["x"])
    text = f"x <= {number}: 1,5 ({figures})\nx > {number}: \u2212 (2.0)"
    assert weka.load(text, data) == weka.fit(data)


def test_the_flags_of_every_classifier_change_nothing():
    flags = "-batch-size 50 -M 3 -num-decimal-places 4 -output-debug-info -do-not-check-capabilities -U"
    assert weka.options(flags) == weka.options("-M 3 -U")
    assert weka.load(f"Scheme:  weka.classifiers.trees.J48 {flags}\n{PRINTOUT}", WEATHER) == weka.fit(WEATHER)


def test_values_that_print_alike_give_the_right_threshold_or_a_refusal():
    refusals = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        rows = random.integers(8, size=(54, 2)) + random.integers(4, size=(54, 2)) * 1e-7
        data = ptree.dataset(rows, random.choice(["a", "b"], 54))
        tree = weka.fit(data, "-M 1 -J")
        text = re.sub(r"(?<=[=>] )[\d.e-]+", lambda found: f"{float(found[0]):.0f}", writers.j48(tree))
        assert weka.load(text, data, weka.options("-M 1 -J")) == tree
        try:
            assert weka.load(text, data) == tree
        except PtreeError as error:
            refusals.append(str(error))
    assert 0 < len(refusals) < 40
    assert all("give the flags of the run" in each for each in refusals)


PIECES = [*re.split(r"(\W)", PRINTOUT), ": yes" * 100_000, " = " * 100_000, "9" * 308, "9" * 309, "|   ", ",", "\u2212"]


@given(st.lists(st.tuples(st.integers(0, len(PRINTOUT)), st.integers(0, 3), st.sampled_from(PIECES))), st.booleans())
def test_any_printout_gives_a_tree_or_our_error(changes, midpoints):
    text = PRINTOUT
    for place, length, piece in changes[:3]:
        text = text[:place] + piece + text[place + length :]
    with suppress(PtreeError):
        tree = weka.load(text, WEATHER, weka.options(do_not_make_split_point_actual_value=midpoints))
        assert tree.counts == weka.fit(WEATHER).counts


def test_load_reads_names_that_look_like_syntax():
    data = ptree.dataset([["x: y (1.0)"]] * 2 + [["> 3"]] * 2, ["p: q", "p: q", "r", "r"], names=["a = b"])
    assert weka.load("a = b = > 3: r (2.0)\na = b = x: y (1.0): p: q (2.0)", data) == weka.fit(data)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(4.0)", "(5.0)", r"line 4 .*gives this leaf 'yes' \(4.00/0.00\)"),
        ("(4.0)", "(4.0/1.0)", "line 4 .*gives this leaf"),
        ("yes (4.0)", "no (4.0)", "line 4 .*gives this leaf"),
        ("overcast", "fog", "line 4 .*not a branch"),
        ("outlook = overcast", "outlook != overcast", "-B"),
        ("outlook = overcast: yes (4.0)\n", "", "needs 3 branches, not 2"),
        (": yes (4.0)", "", "line 4 .*neither a class"),
        (" 75", " 76", "no threshold .* prints as 76"),
        (" 75", " 85", "gives this leaf"),
        ("> 75", "> 70", "not another branch"),
        ("|   humidity", "|   |   humidity", "belongs to no split"),
        ("Size", "J48 pruned tree\n", "a second tree"),
        (PRINTOUT, "", "holds no tree"),
    ],
    ids=lambda text: text[:20],
)
def test_a_printout_that_does_not_fit_is_refused(old, new, message):
    assert old in PRINTOUT
    with pytest.raises(PtreeError, match=message):
        weka.load(PRINTOUT.replace(old, new), WEATHER)


def test_other_data_is_refused():
    scaled = attrs.evolve(WEATHER, cells=WEATHER.cells * [[1], [1], [0.01], [1]])
    for other in WEATHER.take(range(13)), scaled, attrs.evolve(WEATHER, weights=2 * WEATHER.weights):
        with pytest.raises(PtreeError, match="trained on other rows"):
            weka.load(PRINTOUT, other)


@pytest.mark.parametrize(
    ("made", "claimed"),
    [
        ("-U", ""),
        ("", "-U"),
        ("-S", ""),
        ("", "-S"),
        ("-C 0.001", ""),
        ("-U -M 1", "-U"),
        ("-U -J", "-U"),
        ("-M 50", ""),
    ],
)
def test_a_tree_from_other_options_fails_the_audit(made, claimed):
    assert not ptree.audit(weka.fit(SURVEY, made), SURVEY, weka.options(claimed)).ok


def test_other_wrong_trees_fail_the_audit():
    tree = weka.fit(SURVEY)
    for wrong in (ptree.build(SURVEY, ptree.C45), attrs.evolve(tree, children=tree.children[::-1])):
        assert not ptree.audit(wrong, SURVEY, weka.options()).ok


def test_the_grown_tree_passes_only_without_collapsing_and_pruning():
    grown = ptree.build(SURVEY, weka.options())
    report = ptree.audit(grown, SURVEY, weka.options())
    assert {finding.kind for finding in report.findings} == {"objection"}
    assert any(changes.get("unpruned") for changes in report.passes_under)
    assert ptree.audit(grown, SURVEY, weka.options("-U -O")).ok


@pytest.mark.parametrize("flags", ["", "-S"])
def test_an_over_pruned_tree_passes_only_if_early_leaves_are_allowed(flags):
    options, tree = weka.options(flags), weka.fit(SURVEY, flags)
    for path, cut in (visit for visit in ptree.walk(tree) if visit[1].children):
        smaller = ptree.replace(tree, path, ptree.leaf(cut.counts, cut.schema))
        assert not ptree.audit(smaller, SURVEY, options).ok
        assert ptree.audit(smaller, SURVEY, options, allow_early_leaves=True).ok


def test_a_printed_value_with_a_line_break_is_refused():
    data = ptree.dataset([["p"], ["p"], ["two\nlines"], ["two\nlines"]], list("aabb"), names=["A"])
    with pytest.raises(ptree.PtreeError, match="has a line break"):
        weka.load("A = p: a (2.0)\nA = two\nlines: b (2.0)", data)
    assert weka.load(": a (4.0/2.0)", data).label == "a"


def test_other_ties_pass_the_audit():
    rows, labels = [[*row, row[1]] for row in SURVEY.rows], SURVEY.labels
    data = ptree.dataset(rows, labels, names=[*SURVEY.features, "twin"])
    twin_first = ptree.dataset(
        [dict(zip(data.features, row, strict=True)) for row in rows], labels, names=data.features[::-1]
    )
    tree = weka.fit(twin_first, "-S")
    assert tree.feature == "twin"
    assert ptree.audit(tree, data, weka.options("-S")).ok
    assert not ptree.audit(tree, data, weka.options("-S"), canonical=True).ok


def test_labels_tie_within_j48s_slack():
    data = ptree.dataset([[0], [0]], ["a", "b"], [1, 1.0000005])
    assert weka.fit(data).label == "a"
    assert ptree.audit(weka.fit(data), data, weka.options()).ok


def test_explain_shows_j48s_own_figures():
    data = ptree.dataset([[x] for x in range(8)], list("aaaabbbb"))
    # One bit, less log2(5 cuts) / 8 rows.
    assert "0.709759" in str(ptree.explain(weka.fit(data), data, weka.options()))


def test_depth_is_no_limit():
    size = 1100
    data = ptree.dataset([[x] for x in range(size)], ["ab"[x % 2] for x in range(size)])
    lines = [f"{'|   ' * x}x0 <= {x}: {'ab'[x % 2]} (1.0)\n{'|   ' * x}x0 > {x}" for x in range(size - 1)]
    tree = weka.load("\n".join(lines) + ": b (1.0)", data)
    assert ptree.depth(weka.options("-U").finish(tree, data)) == size - 1
