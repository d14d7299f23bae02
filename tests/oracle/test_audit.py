"""What an audit accepts and finds. The figures are the textbook's, or small enough to check by hand."""

import json
import pickle

import attrs
import numpy as np
import pytest

import ptree
from ptree import C45, CART, ID3, Options, PtreeError, audit
from tests.oracle.tables import cut, edited, said, seen, table
from tests.support import chain

MELONS = ptree.textbook.load("watermelon-2.0")
THREE = table("pp+ qp+ qq-")
XOR = table("pp+ pq- qp- qq+")
XOR_TREE = {"A": {"p": {"B": {"p": "+", "q": "-"}}, "q": {"B": {"p": "-", "q": "+"}}}}


def test_a_tie_is_a_note_and_under_canonical_a_finding():
    data, tree = table("pp+ qq-"), {"B": {"p": "+", "q": "-"}}
    assert str(audit(tree, data)) == (
        "PASS: this is one of the right trees (3 nodes)\n"
        "Accepted differences:\n"
        "  the split ties with ptree's choice: at the root (rule A1)\n"
        "  there are no counts to check: at the root and 2 more (rule A4)"
    )
    strict = audit(tree, data, canonical=True)
    assert said(strict) == [
        "at the root: right, but not ptree's own tree: the split ties with ptree's choice "
        "(B = p | = q; ptree has A = p | = q) (rules 8.3, A14)"
    ]
    assert [cause.name for cause in strict.causes] == ["ties_unsettled"]
    assert strict.passes_under == ({"canonical": False},)
    assert str(audit(ptree.build(data), data, canonical=True)) == "PASS: this is the canonical tree (3 nodes)"


@pytest.mark.parametrize(("threshold", "right"), [(0.999, False), (1, True), (2.999, True), (3, False)])
def test_any_threshold_from_a_up_to_b(threshold, right):
    report = audit(cut(threshold), table("1+ 3-"))
    assert report.ok == right
    if right:
        assert seen(report) == [("threshold", 1)]
    else:
        assert "one_branch" in [note.kind for note in report.notes]
        assert any(each.endswith("should be split: A <= 2 has gain 1.000000 (rules 7, A9)") for each in said(report))


@pytest.mark.parametrize(
    ("tree", "data", "note"),
    [
        (cut(1.5, "+", "+"), "1+ 2+", "needless_split"),
        ({"A": {"p": "+"}}, "p+ p-", "one_branch"),
        ({"A": {"p": {"B": {"p": "+", "q": "-"}}}}, "pp+ pq-", "one_branch"),
    ],
)
def test_a_split_that_changes_no_answer_is_a_note_and_uses_up_no_depth(tree, data, note):
    stump = Options(max_depth=1)
    assert audit(tree, table(data), stump).ok
    assert seen(audit(tree, table(data), stump)) == [(note, 1)]
    assert [each.kind for each in audit(tree, table(data), stump, canonical=True).findings] == ["not_canonical"]


def test_what_lies_below_such_a_split_is_still_judged():
    assert [each.kind for each in audit({"A": {"p": "+"}}, table("pp+ pq-")).findings] == ["should_split"]
    assert [each.kind for each in audit(cut(1.5, "+", "-"), table("1+ 2+")).findings] == ["wrong_label"]


def test_shapes_that_divide_the_rows_alike():
    two = table("p+ q-")
    assert seen(audit({"A": {"p": "+", "q": "-"}}, two, CART, canonical=True)) == []
    assert seen(audit({"A": {"q": "-", "!=q": "+"}}, two, ID3)) == [("branch_order", 1)]
    three = ptree.dataset([["p"], ["q"], ["r"]], list("+-+"), names=["A"]).take([0, 1])
    assert seen(audit({"A": {"p": "+", "q": "-"}}, three)) == [("empty_branch", 1)]
    assert seen(audit({"A": {"p": "+", ("q", "r"): "-"}}, three)) == [("absent_values", 1)]
    assert seen(audit({"A": {"p": "+", "q": "-", "r": "-"}}, three, CART)) == [("label_tie", 1), ("absent_values", 1)]
    assert seen(audit(edited(ptree.build(two), 0, missing=1), two)) == [("gap_branch", 1)]


def test_zero_gain_allows_a_leaf_or_a_split():
    assert seen(audit(XOR_TREE, XOR)) == []
    assert str(audit("+", XOR).notes[1]) == (
        "a leaf stands where a split is right too, because no split gains anything: at the root (rule A5)"
    )
    assert not audit("+", XOR, canonical=True)
    assert audit("+", XOR, canonical=True, allow_early_leaves=True)
    assert seen(audit(cut(1.5, "+", "+"), table("1+ 2+ ?-"), Options(max_depth=1))) == [("optional_split", 1)]


def test_only_min_split_rows_may_be_overridden():
    tree, data = cut(1.5), table("1+ 2-")
    assert seen(audit(tree, data, Options(min_split_rows=2))) == [("optional_split", 1)]
    assert [f.rule for f in audit(tree, data, Options(min_split_rows=2), canonical=True).findings] == ["7.2"]
    assert said(audit(tree, data, Options(min_split_rows=2, max_depth=0))) == [
        "at the root: this split should be a leaf, because it is at the greatest depth allowed (rules 7.3, A10)"
    ]


def test_a_subset_that_the_shortcut_does_not_list():
    values = list("abcdefghij")
    data = ptree.dataset([[value] for value in values * 2], ["+"] * 10 + ["-"] * 10, names=["A"])
    tree = {"A": {tuple("acf"): "+", tuple("bdeghij"): "+"}}
    assert seen(audit(tree, data, Options(discrete="subset"))) == [("tie", 1), ("optional_leaf", 2)]
    skewed = ptree.dataset([[value] for value in values * 2], ["+"] * 11 + ["-"] * 9, names=["A"])
    assert audit(tree, skewed, Options(discrete="subset", max_depth=1)).findings[0].kind == "not_best"


def test_gain_ratio_names_the_rule_that_keeps_a_split_out():
    data = table("pp+ pp- pq+ qr-")
    (found,) = audit({"A": {"p": "+", "q": "-"}}, data, attrs.evolve(C45, max_depth=1)).findings
    assert str(found) == (
        "at the root: A has gain 0.311278, but B has 0.500000; the first cannot win, "
        "because its gain is below the average (rules 5.3, A7)"
    )
    assert (found.theirs, found.best) == (pytest.approx(0.311278, abs=1e-6), 0.5)
    unfiltered = Options(criterion="gain_ratio", max_depth=1)
    assert said(audit({"B": {"p": "+", "q": "+", "r": "-"}}, data, unfiltered)) == [
        "at the root: B has gain ratio 0.333333, but A has 0.383689 (rules 5.2, A7)"
    ]
    melons = ptree.textbook.load("watermelon-3.0", features=["含糖率"])
    assert said(audit(cut(0.101, "否", "是", "含糖率"), melons, unfiltered)) == [
        "at the root: 含糖率 <= 0.101 has gain ratio 0.333414, but 含糖率 <= 0.126 has 0.399658; the first cannot win, "
        "because another split of the same feature gains more (rules 5.2, A7)"
    ]


def test_one_fault_hides_no_other():
    tree = {"色泽": {"乌黑": "否", "浅白": {"纹理": {"模糊": "否", "清晰": "是"}}, "青绿": "是"}}
    findings = audit(tree, MELONS).findings
    assert [(each.kind, each.path, each.rule) for each in findings] == [
        ("not_best", (), "5.1"),
        ("should_split", (0,), "7"),
        ("wrong_label", (0,), "7.7"),
        ("missing_branch", (1,), "3"),
        ("should_split", (2,), "7"),
    ]
    assert (findings[0].theirs, findings[0].best) == pytest.approx((0.108125, 0.380592), abs=1e-6)
    assert (
        str(findings[2])
        == "at 色泽 = 乌黑: the label should be 是, not 否: the rows here weigh 否 2, 是 4 (rules 7.7, A11)"
    )
    assert str(findings[3]) == "at 色泽 = 浅白: rows here have 纹理 in {稍糊}, but no branch takes them (rules 3, A13)"


@pytest.mark.parametrize(
    ("tree", "data", "options", "message"),
    [
        (
            {"A": {"p": "+", "q": "-", "r": "-"}},
            "p+ q- r-",
            CART,
            "A is not a candidate, because a one_vs_rest split sets one value against the others; "
            "A = p has gain 0.444444 (rules 3.2, A8)",
        ),
        (
            {"A": {"p": "+", "!=p": "-"}},
            "p+ q- r-",
            ID3,
            "A = p is not a candidate, because a multiway split has a branch for each value; "
            "A has gain 0.918296 (rules 3.1, A8)",
        ),
        (
            cut(1.5),
            "1+ 2- 3-",
            Options(min_branch_weight=2),
            "this split should be a leaf, because it is too light for two branches of min_branch_weight "
            "(rules 3.5, A10)",
        ),
        (
            cut(1.5),
            "1+ 2- 2- 2-",
            Options(min_branch_weight=2),
            "A <= 1.5 is not a candidate, because fewer than two of its branches have min_branch_weight of known rows; "
            "this should be a leaf (rules 3.5, A8)",
        ),
        (
            cut(1.5),
            "1+ 2- 3-",
            Options(min_gain=0.95),
            "this split should be a leaf, because the best split gains less than min_gain (rules 7.6, A10)",
        ),
        ("+", "1+ 2-", ID3, "this leaf should be split: A <= 1.5 has gain 1.000000 (rules 7, A9)"),
    ],
)
def test_messages(tree, data, options, message):
    assert said(audit(tree, table(data), options)) == [f"at the root: {message}"]


def test_gaps_must_be_divided():
    data = table("p+ q- ?+")
    first = audit(edited(ptree.build(data), 0, missing=0), data).findings[0]
    assert (first.kind, first.rule) == ("not_a_candidate", "6.2")


def test_counts_are_compared_relatively_however_small():
    data = table("1+ 2-", weights=[1e-20, 3e-20])
    tree = ptree.build(data)
    assert audit(edited(tree, 1, counts=[1.0000000001e-20, 0]), data)
    assert said(audit(edited(tree, 1, counts=[1.00000001e-20, 0]), data)) == [
        "at A <= 1.5: the counts are (+ 1.00000001e-20, - 0), but the rows that come here weigh (+ 1e-20, - 0) "
        "(rules 6, A12)"
    ]
    assert audit(edited(tree, 1, counts=[1.00000001e-20, 0]), data, tolerance=1e-6)


def test_an_empty_leaf_answers_as_its_parent_would():
    data = table("p+ p+ q- r-").take([0, 1, 2])
    tree = ptree.build(data)
    assert said(audit(edited(tree, 3, label="-", probabilities=[0.5, 0.5]), data)) == [
        "at A = r: the label should be +, not -: no row comes here, and its parent's rows weigh + 2, - 1 "
        "(rules 7.8, A11)",
        "at A = r: this empty leaf's probabilities are (+ 0.5, - 0.5), but its parent's are (+ 0.666667, - 0.333333) "
        "(rules 7.8, A12)",
    ]
    assert said(audit({"A": {"p": "+", "q": "-", "r": {"A": {"r": "+"}}}}, data)) == [
        "at A = r: this split should be a leaf, because no row reaches it (rules 7.8, A10)"
    ]


def test_a_wider_tolerance_ties_near_scores():
    data = table("pp+ qq- pq+ qp+", weights=[1, 1, 0.5, 0.5 - 1e-8])
    tree, options = {"B": {"p": "+", "q": "-"}}, Options(max_depth=1)
    report = audit(tree, data, options)
    assert [each.kind for each in report.findings] == ["not_best"]
    assert len(set(report.findings[0].message.replace(",", "").split()[3::4])) == 2
    assert {"tolerance": 1e-6} in report.passes_under
    assert audit(tree, data, options, tolerance=1e-6)


def test_the_data_says_what_competes_and_the_tree_how_it_is_spelled():
    poorer = ptree.build(ptree.textbook.load("watermelon-2.0", features=["色泽", "根蒂"]))
    assert audit(poorer, MELONS).passes_under == ({"features": ("色泽", "根蒂")},)
    codes = ptree.build(ptree.dataset([["1"], ["2"], ["3+"]], [0, 1, 1]).take([0, 1]))
    assert audit(codes, ptree.dataset([[1], [2]], ["0", "1"]), canonical=True)
    assert audit(ptree.build(THREE), ptree.dataset(THREE.rows, THREE.labels))


def test_the_report_is_a_value():
    report = audit("+", THREE)
    assert pickle.loads(pickle.dumps(report)) == report
    assert repr(audit(XOR_TREE, XOR)) == "<Audit: ok>"
    assert report.to_text(0).splitlines()[:2] == ["FAIL: 1 finding in 1 node", "  ... and 1 more"]
    document = json.loads(json.dumps(report.to_document()))
    assert document["findings"][0]["audit_rule"] == "A9"
    assert document["passes_under"] == [
        {"max_depth": 0},
        {"min_branch_weight": 2},
        {"max_leaves": 1},
        {"allow_early_leaves": True},
    ]


def test_depth_is_no_limit():
    data = ptree.dataset(np.arange(1201)[:, None], list("ab" * 600 + "a"), names=["x"])
    (found,) = audit(chain(1200, last="b"), data).findings[-2:-1]
    assert (found.kind, len(found.path), found.where[:17]) == ("wrong_label", 1200, "..., x > 1192.5, ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], THREE), "expected a tree, its JSON or a nested dictionary, not a list"),
        (("tree.json", THREE), "'tree.json' is neither the JSON of a tree nor one of the classes"),
        (("{", THREE), "not valid JSON"),
        (("+", [[1]]), "expected a Dataset"),
        (("+", THREE, "id3"), "options must be"),
        (("+", THREE, ID3, False, False, 0), "tolerance must be a number from 1e-12 up to 1, not 0"),
        ((ptree.build(table("pp1 qp1 qq2")), THREE), "no label matches a class of the tree"),
        ((ptree.build(table("ppp+ ppq-")), THREE), "the tree does not fit the data: there is no feature 'C'"),
        ((ptree.build(table("pp++ pp--")), THREE), "the tree splits on 'C', which is the class and not a feature"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(PtreeError, match=message):
        audit(*arguments)
