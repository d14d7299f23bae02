"""The naive implementation against the textbooks: Zhou, Machine Learning, chapter 4, and Quinlan's weather data."""

import math
import random
from fractions import Fraction

import pytest

from tests import naive

WATERMELONS = """
色泽 根蒂 敲声 纹理 脐部 触感 密度 含糖率 好瓜
青绿 蜷缩 浊响 清晰 凹陷 硬滑 0.697 0.460 是
乌黑 蜷缩 沉闷 清晰 凹陷 硬滑 0.774 0.376 是
乌黑 蜷缩 浊响 清晰 凹陷 硬滑 0.634 0.264 是
青绿 蜷缩 沉闷 清晰 凹陷 硬滑 0.608 0.318 是
浅白 蜷缩 浊响 清晰 凹陷 硬滑 0.556 0.215 是
青绿 稍蜷 浊响 清晰 稍凹 软粘 0.403 0.237 是
乌黑 稍蜷 浊响 稍糊 稍凹 软粘 0.481 0.149 是
乌黑 稍蜷 浊响 清晰 稍凹 硬滑 0.437 0.211 是
乌黑 稍蜷 沉闷 稍糊 稍凹 硬滑 0.666 0.091 否
青绿 硬挺 清脆 清晰 平坦 软粘 0.243 0.267 否
浅白 硬挺 清脆 模糊 平坦 硬滑 0.245 0.057 否
浅白 蜷缩 浊响 模糊 平坦 软粘 0.343 0.099 否
青绿 稍蜷 浊响 稍糊 凹陷 硬滑 0.639 0.161 否
浅白 稍蜷 沉闷 稍糊 凹陷 硬滑 0.657 0.198 否
乌黑 稍蜷 浊响 清晰 稍凹 软粘 0.360 0.370 否
浅白 蜷缩 浊响 模糊 平坦 硬滑 0.593 0.042 否
青绿 蜷缩 沉闷 稍糊 稍凹 硬滑 0.719 0.103 否
"""
WEATHER = """
outlook temperature humidity windy play
sunny 85 85 false no
sunny 80 90 true no
overcast 83 78 false yes
rain 70 96 false yes
rain 68 80 false yes
rain 65 70 true no
overcast 64 65 true yes
sunny 72 95 false no
sunny 69 70 false yes
rain 75 80 false yes
sunny 75 70 true yes
overcast 72 90 true yes
overcast 81 75 false yes
rain 71 80 true no
"""
DISCRETE = ["色泽", "根蒂", "敲声", "纹理", "脐部", "触感"]
NAVEL_FIRST = ["脐部", "色泽", "根蒂", "敲声", "纹理", "触感"]
TRAINING, VALIDATION = [1, 2, 3, 6, 7, 10, 14, 15, 16, 17], [4, 5, 8, 9, 11, 12, 13]
GAPS = {"色泽": [1, 5, 13], "根蒂": [9, 17], "敲声": [3, 12], "纹理": [8, 10], "脐部": [6, 15], "触感": [2, 11]}
C45 = {"criterion": "gain_ratio", "average_gain_filter": True}


def make_case(names, lines, classes, weights=None, **options):
    """A case from lines of text cells, the class last. `?` is a gap, and cells that start with a digit are numbers."""
    rows = [[None if c == "?" else float(c) if c[0].isdigit() else c for c in line[:-1]] for line in lines]
    features = []
    for name, column in zip(names, zip(*rows, strict=True), strict=True):
        values = sorted(set(column) - {None})
        kind = {"kind": "continuous"} if isinstance(values[0], float) else {"kind": "discrete", "values": values}
        features.append({"name": name, **kind})
    return {
        "features": features,
        "classes": list(classes),
        "rows": rows,
        "labels": [line[-1] for line in lines],
        "weights": weights or [1] * len(rows),
        "options": options,
    }


def textbook(text, classes, names=None, numbers=None, gaps=None, **options):
    """Some columns and rows of a printed table, with some cells blanked. Rows count from 1."""
    header, *lines = [line.split() for line in text.strip().splitlines()]
    for name, blanked in (gaps or {}).items():
        for number in blanked:
            lines[number - 1][header.index(name)] = "?"
    names = names or header[:-1]
    chosen = [lines[number - 1] for number in numbers] if numbers else lines
    return make_case(names, [[*(ln[header.index(n)] for n in names), ln[-1]] for ln in chosen], classes, **options)


def melons(names=DISCRETE, numbers=None, gaps=None, **options):
    return textbook(WATERMELONS, "是否", names, numbers, gaps, **options)


def words(text, weights=None, **options):
    """Each word is a row: one character for each of the features A, B and C, then the class."""
    lines = text.split()
    return make_case("ABC"[: len(lines[0]) - 1], lines, "+-", weights, **options)


def sketch(tree, position=0):
    """A tree on one line. ∅ marks an empty leaf and ? a missing branch, and * stands for the other values."""
    node = tree["nodes"][position]
    if node["kind"] == "leaf":
        return format(node["label"], "g" if "criterion" in tree else "") + ("" if any(node["counts"]) else "∅")
    below = [sketch(tree, child) + "?" * (i == node.get("missing")) for i, child in enumerate(node["children"])]
    if node["kind"] == "threshold":
        return f"{node['feature']}≤{node['threshold']:g}({' '.join(below)})"
    branches = [
        f"{'*' if group is None else ','.join(group)}:{text}" for group, text in zip(node["values"], below, strict=True)
    ]
    return f"{node['feature']}({' '.join(branches)})"


def root_scores(case, figure):
    """The figure of each feature's best candidate."""
    return [
        max(naive.scores(case, test)[figure] for test in naive.candidates(case, feature["name"]))
        for feature in case["features"]
    ]


def printed(expected):
    return pytest.approx(expected, abs=5e-7)


def random_case(rng):
    lines = ["p1p+"] + ["".join(map(rng.choice, ["pqr?", "12345?", "pqrs", "+-"])) for _ in range(rng.randint(2, 9))]
    return words(
        " ".join(lines),
        [rng.choice([1, 1, 2, 0.7]) for _ in lines],
        criterion=rng.choice(["gain", "gain_ratio", "gini"]),
        discrete=rng.choice(["multiway", "one_vs_rest", "subset"]),
        average_gain_filter=rng.random() < 0.5,
    )


def test_impurities():
    assert float(naive.entropy([8, 9])) == printed(0.997503)
    assert naive.entropy([3, 0]) == 0
    assert naive.gini([8, 9]) == Fraction(144, 289)


def test_watermelon_scores():
    assert root_scores(melons(), "gain") == printed([0.108125, 0.142675, 0.140781, 0.380592, 0.289159, 0.006046])
    assert root_scores(melons(), "intrinsic_value") == printed(
        [1.579863, 1.402081, 1.332820, 1.446648, 1.548565, 0.873981]
    )
    assert root_scores(melons(["密度", "含糖率"]), "gain") == printed([0.262439, 0.349294])
    assert root_scores(melons(gaps=GAPS), "gain") == printed(
        [0.251966, 0.171178, 0.144803, 0.423560, 0.288825, 0.005713]
    )


def test_best_gini_split():
    case = melons(criterion="gini", discrete="one_vs_rest")
    [test] = naive.tied(case)
    assert test == {"kind": "discrete", "feature": "纹理", "values": [["清晰"], None]}
    assert naive.scores(case, test)["remainder"] == printed(0.285948)


def test_figure_4_4():
    assert sketch(naive.build(melons())) == (
        "纹理(模糊:否 清晰:根蒂(硬挺:否 稍蜷:色泽(乌黑:触感(硬滑:是 软粘:否) 浅白:是∅ 青绿:是) 蜷缩:是)"
        " 稍糊:触感(硬滑:否 软粘:是))"
    )


def test_figures_4_5_to_4_7():
    training, validation = melons(NAVEL_FIRST, TRAINING), melons(NAVEL_FIRST, VALIDATION)
    tree = naive.build(training)
    early, late = naive.pre_prune(tree, validation), naive.prune_reduced_error(tree, validation)
    assert [test["feature"] for test in naive.tied(training)] == ["脐部", "色泽"]
    assert sketch(tree) == (
        "脐部(凹陷:色泽(乌黑:是 浅白:否 青绿:是) 平坦:否"
        " 稍凹:根蒂(硬挺:是∅ 稍蜷:色泽(乌黑:纹理(模糊:是∅ 清晰:否 稍糊:是) 浅白:是∅ 青绿:是) 蜷缩:否))"
    )
    assert sketch(early) == "脐部(凹陷:是 平坦:否 稍凹:是)"
    assert sketch(late) == "脐部(凹陷:是 平坦:否 稍凹:根蒂(硬挺:是∅ 稍蜷:色泽(乌黑:是 浅白:是∅ 青绿:是) 蜷缩:否))"
    assert [naive.validation_score(each, validation) for each in (tree, early, late)] == [3, 5, 5]
    assert naive.build(training, validation=validation) == early
    assert naive.prune_reduced_error(tree, melons(NAVEL_FIRST, [11])) == tree


def test_figure_4_8():
    tree = naive.build(melons([*DISCRETE, "密度", "含糖率"]))
    assert sketch(tree) == "纹理(模糊:否 清晰:密度≤0.3815(否 是) 稍糊:触感(硬滑:否 软粘:是))"


def test_figure_4_9():
    case = melons(gaps=GAPS)
    assert sketch(naive.build(case)) == (
        "纹理(模糊:色泽(乌黑:是 浅白:否 青绿:否)"
        " 清晰:根蒂(硬挺:否 稍蜷:色泽(乌黑:触感(硬滑:是 软粘:否) 浅白:是∅ 青绿:是) 蜷缩:是)"
        " 稍糊:敲声(沉闷:否 浊响:脐部(凹陷:否 平坦:是∅ 稍凹:是) 清脆:否))"
    )
    [test] = naive.tied(case)
    assert [dict(branch)[7] for branch in naive.partition(case, test)] == [3 / 15, 7 / 15, 5 / 15]


def test_weather_with_a_gap():
    case = textbook(WEATHER, ["no", "yes"], gaps={"outlook": [12]}, min_branch_weight=2)
    [outlook] = naive.candidates(case, "outlook")
    assert naive.scores(case, outlook) == printed(
        {
            "known_share": 13 / 14,
            "impurity": 0.961237,
            "remainder": 0.746885,
            "gain": 0.199041,
            "intrinsic_value": 1.809200,
            "gain_ratio": 0.110016,
        }
    )
    tree = naive.build(case)
    assert sketch(tree) == "outlook(overcast:yes rain:windy(false:yes true:no) sunny:humidity≤77.5(yes no))"
    assert naive.predict_proba(tree, ["sunny", 70, None, "false"]) == pytest.approx([39 / 70, 31 / 70])


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        (words("q+ q+ p- ?- ?- ?-"), "A(p:- q:+)"),
        (words("pp+ pq- qp- qr-"), "A(p:B(p:+ q:- r:+∅) q:-)"),
        (words("pp+ pp- pq+ qr-", **C45), "B(p:+ q:+ r:-)"),
        (words("pp+ pp- pq+ qr-", criterion="gain_ratio"), "A(p:B(p:+ q:+ r:+∅) q:-)"),
        (words("pp+ pq- qp- qq+"), "A(p:B(p:+ q:-) q:B(p:- q:+))"),
        (words("pp+ pq- qp- qq+", min_gain=0.1), "+"),
        (words("pp+ pq- qp- qq+", max_depth=1), "A(p:+ q:+)"),
        (words("1+ 2+ 3+ ?-"), "+"),
        (words("1+ 2- 3+ 4-", [0.1] * 4), "A≤1.5(+ A≤2.5(- A≤3.5(+ -)))"),
        (words("1+ 2- 3-", [1, 0, 1]), "A≤2(+ -)"),
        (words("p+ q- r- s+", discrete="subset"), "A(p,s:+ q,r:-)"),
        (words("p+ q- r+", criterion=lambda shares: 1 - max(shares), discrete="one_vs_rest"), "A(q:- *:+)"),
    ],
)
def test_small_tables(case, expected):
    assert sketch(naive.build(case)) == expected


@pytest.mark.parametrize(("a", "b", "threshold"), [(0.3, 0.1 + 0.2, 0.3), (1e308, 1.7e308, 1.35e308)])
def test_thresholds(a, b, threshold):
    case = words("1+ 2-") | {"rows": [[a], [b]]}
    assert naive.build(case)["nodes"][0]["threshold"] == threshold


def test_order_of_subsets():
    tests = naive.candidates(words("p+ q- r- s+", discrete="subset"), "A")
    assert ["".join(test["values"][0]) for test in tests] == ["p", "q", "r", "s", "pq", "pr", "ps"]


@pytest.mark.parametrize("light", [1e-30, 1e-300])
def test_gain_ratio_of_a_very_light_branch(light):
    """The gain tends to the light row's share × 1 bit, and the intrinsic value to its share × log₂(e / share)."""
    case = words("p+ p- q+", [0.5, 0.5, light], **C45)
    [test] = naive.candidates(case, "A")
    assert naive.scores(case, test)["gain_ratio"] == pytest.approx(1 / math.log2(math.e / light), rel=1e-14, abs=0)


@pytest.mark.parametrize("value", [None, "unseen"])
def test_blending(value):
    tree = naive.build(words("p+ p+ p- q- q-", discrete="one_vs_rest"))
    assert naive.predict_proba(tree, [value]) == [2 / 5, 3 / 5]
    assert naive.predict(tree, [value]) == "-"
    tree["nodes"][0]["missing"] = 0
    assert naive.predict(tree, [value]) == "+"


def test_error_based_pruning():
    """Quinlan's example: pure leaves of 6, 9 and 1 cases give way to one leaf with one error in 16."""
    case = words("p+ q+ r-", [6, 9, 1])
    assert sketch(naive.prune_error_based(naive.build(case), case)) == "+"
    with pytest.raises(ValueError, match=r"rule 11\.1"):
        naive.prune_error_based(naive.build(case), case | {"weights": [0.4, 0.5, 0.1]})


def test_subtree_raising():
    tree = naive.build(words("pp+ pq- qp- qq+"))
    case = words("pp+ pq- qp+", [10, 10, 1])
    assert sketch(naive.recount(tree, case)) == "A(p:B(p:+ q:-) q:B(p:+ q:+∅))"
    assert sketch(naive.prune_error_based(tree, case)) == "B(p:+ q:-)"
    assert sketch(naive.prune_error_based(tree, case, subtree_raising=False)) == "A(p:B(p:+ q:-) q:+)"


def test_the_edge_of_the_tolerance_is_noticed():
    clearness = [naive.is_clear(words("p+ p-", [1, 1 + gap])) for gap in (0, 1e-15, 5e-13, 2e-12, 1e-9)]
    assert clearness == [True, True, False, False, True]


@pytest.mark.parametrize("seed", range(30))
def test_the_parts_agree(seed):
    rng = random.Random(seed)
    case, validation = random_case(rng), random_case(rng)
    tree = naive.build(case)
    assert naive.recount(tree, case) == tree
    assert naive.build(case, validation=validation) == naive.pre_prune(tree, validation)
    root = naive.build(case, rng=rng)["nodes"][0]
    test = {key: value for key, value in root.items() if key not in ("children", "counts")}
    assert test in naive.tied(case) if naive.tied(case) else root["kind"] == "leaf"


@pytest.mark.parametrize("alpha", [0, 0.01, 0.04, 0.06, 0.1, 0.4])
def test_cost_complexity_against_brute_force(alpha):
    def cost_then_size(tree):
        leaves = [node["counts"] for node in tree["nodes"] if node["kind"] == "leaf" and any(node["counts"])]
        return round(sum(min(counts) / 17 + alpha for counts in leaves), 9), len(tree["nodes"])

    tree = naive.build(melons(gaps=GAPS))
    expected = min(naive.all_prunings(tree), key=cost_then_size)
    assert naive.prune_cost_complexity(tree, alpha) == expected
    assert [pruned for start, pruned in naive.cost_complexity_path(tree) if start <= alpha][-1] == expected
