"""The expected figures are those of Zhou's chapter 4 and of Quinlan's weather table."""

import pytest

import ptree
from ptree import C45, CART, Options, explain
from ptree.textbook import load
from tests.oracle.tables import table


def worked(data, options=ptree.ID3, **how):
    return explain(ptree.build(data, options), data, options, **how)


def column(step, name):
    return [round(getattr(each, name), 6) for each in step.candidates]


def test_watermelon_gains_and_the_three_way_tie():
    steps = {step.where: step for step in worked(load("watermelon-2.0")).steps}
    top, clear = steps["the root"], steps["纹理 = 清晰"]
    assert (top.weight, round(top.impurity, 6)) == (17, 0.997503)
    assert column(top, "gain") == [0.108125, 0.142675, 0.140781, 0.380592, 0.289159, 0.006046]
    assert column(top, "intrinsic_value") == [1.579863, 1.402081, 1.33282, 1.446648, 1.548565, 0.873981]
    assert [round(each.impurity, 6) for each in top.candidates[0].branches] == [0.918296, 0.721928, 1]
    assert column(clear, "gain") == [0.043068, 0.458106, 0.330856, 0.458106, 0.458106]
    assert [(each.taken, each.may_win) for each in clear.candidates[:4]] == [(0, 0), (1, 1), (0, 0), (0, 1)]
    assert clear.decision == "Split on 根蒂: it ties with 脐部, 触感, and comes first (rule 8.3)."
    assert steps["纹理 = 清晰, 根蒂 = 稍蜷, 色泽 = 浅白"].decision.endswith(": no row reaches it (rule 7.8).")


def test_gaps_gini_and_ratio():
    colour = worked(load("watermelon-2.0a")).steps[0].candidates[0]
    assert (colour.known_share, colour.known_impurity, colour.gain) == pytest.approx(
        (14 / 17, 0.985228, 0.251966), abs=1e-6
    )
    (best,) = (each for each in worked(load("watermelon-2.0"), CART).steps[0].candidates if each.taken)
    assert (best.test.values, round(best.remainder, 6)) == ((("清晰",), None), 0.285948)
    top = worked(load("weather"), C45).steps[0]
    assert column(top, "score") == column(top, "gain_ratio") == [0.156428, 0.018773, 0.151836, 0.048849]


def test_long_lists_of_thresholds_are_summarised_unless_asked_for():
    data = load("students", features=["绩点"])
    short, full = (worked(data, max_depth=0, all_candidates=asked) for asked in (False, True))
    assert len(short.steps) == 1
    assert (column(short.steps[0], "gain"), short.steps[0].omitted) == ([0.285746, 0.36552, 0.329209], (("绩点", 13),))
    assert "Not listed, none with more gain: 13 more for 绩点." in str(short)
    assert (column(full.steps[0], "gain")[:2], len(full.steps[0].candidates)) == ([0.046877, 0.097896], 16)


def test_text_is_aligned_and_markdown_keeps_text_as_text():
    data = ptree.dataset([["p", "p"], ["p", "p"], ["p", "q"], ["q", "r"]], list("abab"), names=["纹理", "*b|"])
    found = worked(data, C45, max_depth=0)
    assert found.to_text().splitlines() == [
        "At the root",
        "Weight 4 (a 2, b 2), entropy 1.000000",
        "candidate                  branch: weight (entropy)  remainder      gain  intrinsic value  gain ratio",
        "纹理                     p: 3 (0.918), q: 1 (0.000)   0.688722  0.311278         0.811278    0.383689  out (rule 5.3)",  # noqa: E501
        "*b|        p: 2 (1.000), q: 1 (0.000), r: 1 (0.000)   0.500000  0.500000         1.500000    0.333333          chosen",  # noqa: E501
        "Split on *b|: it has the highest gain ratio of those that compete (rule 5.3).",
    ]
    assert found.to_markdown().splitlines()[7].startswith(r"| \*b\| | p: 2 (1.000), q: 1 (0.000), r: 1 (0.000) |")


def test_branches_are_labelled_with_the_values_that_are_present():
    text = str(worked(table("pp+ pr- qp- qq- qq- qr-"), max_depth=1)).split("At A = p")[1]
    assert "p: 1 (0.000), r: 1 (0.000)" in text
    assert "<= t: 1 (0.000), > t: 2 (0.000)" in str(worked(table("1+ 2- 2-")))
    assert "q: 1 (0.000), != q: 2 (0.500)" in str(worked(table("p+ q- r-"), ptree.CART))


def test_a_rival_is_tied_only_if_another_may_win_too():
    def marks(tree, words):
        return [line.split()[-1] for line in str(explain(tree, table(words), max_depth=0)).splitlines()[3:5]]

    assert marks({"A": {"p": "+", "q": "-"}}, "pp+ qq-") == ["chosen", "tied"]
    assert marks({"A": {"p": "+", "q": "-"}}, "pp+ qp+ qq-") == ["chosen", "best"]


@pytest.mark.parametrize(
    ("tree", "data", "options", "decision"),
    [
        ("+", "p+ p-", {}, "Leaf +: no candidate competes (rule 7.4)."),
        ("+", "p+ q-", {"min_gain": 2}, "Leaf +: the best split gains less than min_gain (rule 7.6)."),
        ("+", "p+ q-", {"max_depth": 0}, "Leaf +: it is at the greatest depth allowed (rule 7.3)."),
        ("+", "p+ q-", {}, "Leaf +, although growth would go on with A (rule 7)."),
        ({"A": {"p": "+", "q": "+"}}, "pp+ qp+ qq-", {}, "Split on A, although B should win (rule 5.1)."),
        ({"A": {"p": "+", "q": "+"}}, "p+ q+", {}, "Split on A, although its rows have one class (rule 7.1)."),
        ({"B": {"p": "+", "q": "-"}}, "pp+ qq-", {}, "Split on B: it ties with A, and ptree would take A (rule 8.3)."),
    ],
)
def test_decisions_in_anyones_tree(tree, data, options, decision):
    assert explain(tree, table(data), Options(**options)).steps[0].decision == decision
