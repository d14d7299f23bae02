"""Zhou Zhihua, *Machine Learning*, chapter 4. Rows count from 1. The figures let 是 win a tie, so it comes first."""

from collections import Counter
from itertools import permutations

import attrs
import pytest

import ptree
from ptree.textbook import load
from tests.golden.drawings import FIGURE_4_4, FIGURE_4_5, FIGURE_4_6, FIGURE_4_7, FIGURE_4_8, FIGURE_4_9, FIGURE_4_10
from tests.golden.figures import assert_is_figure, blanked, by_path, gains, outline, part, right_answers, six_places

TABLE_ORDER = ["色泽", "根蒂", "敲声", "纹理", "脐部", "触感"]
NAVEL_FIRST = ["脐部", "色泽", "根蒂", "敲声", "纹理", "触感"]


def melons(version, features=None):
    return load(f"watermelon-{version}", features=features, classes=["是", "否"])


def each_feature(formula, data, at=None):
    return [formula(data, name, at) for name in TABLE_ORDER]


def test_the_training_and_validation_rows():
    whole = melons("2.0")
    for name, numbers in ("train", [1, 2, 3, 6, 7, 10, 14, 15, 16, 17]), ("validation", [4, 5, 8, 9, 11, 12, 13]):
        found, expected = melons(f"2.0-{name}"), whole.take([number - 1 for number in numbers])
        assert (found.rows, found.labels) == (expected.rows, expected.labels)


def test_entropies():
    data = melons("2.0")
    assert ptree.entropy(ptree.class_counts(data)) == six_places(0.997503)
    by_colour = [ptree.class_counts(data, part(data, ("色泽", colour))) for colour in ("青绿", "乌黑", "浅白")]
    assert list(map(ptree.entropy, by_colour)) == six_places([1, 0.918296, 0.721928])


@pytest.mark.parametrize(
    ("version", "formula", "expected"),
    [
        ("2.0", ptree.gain, [0.108125, 0.142675, 0.140781, 0.380592, 0.289159, 0.006046]),
        ("2.0", ptree.intrinsic_value, [1.579863, 1.402081, 1.332820, 1.446648, 1.548565, 0.873981]),
        ("2.0-train", ptree.gain, [0.275489, 0.114525, 0.173534, 0.173534, 0.275489, 0.000000]),
        ("2.0a", ptree.gain, [0.251966, 0.171178, 0.144803, 0.423560, 0.288825, 0.005713]),
    ],
)
def test_scores_at_the_root(version, formula, expected):
    assert each_feature(formula, melons(version)) == six_places(expected)


def test_gains_under_a_clear_texture():
    data = melons("2.0")
    expected = [0.043068, 0.458106, 0.330856, 0, 0.458106, 0.458106]
    assert each_feature(ptree.gain, data, part(data, ("纹理", "清晰"))) == six_places(expected)


def test_the_row_number_as_a_feature():
    data = ptree.dataset([[number] for number in range(1, 18)], melons("2.0").labels, names=["编号"], discrete=["编号"])
    assert (ptree.gain(data, "编号"), ptree.intrinsic_value(data, "编号")) == six_places((0.997503, 4.087463))


@pytest.mark.parametrize(("name", "gain", "threshold"), [("密度", 0.262439, 0.3815), ("含糖率", 0.349294, 0.126)])
def test_the_best_thresholds(name, gain, threshold):
    data = melons("3.0", [name])
    tree = ptree.build(data)
    assert (ptree.gain(data, tree.test), tree.threshold) == six_places((gain, threshold))


def test_midpoints_are_not_truncated_as_in_print():
    assert {"密度≤0.3515", "含糖率≤0.2045"} <= gains(melons("3.0")).keys()


def test_the_gain_of_colour_with_gaps_step_by_step():
    data = melons("2.0a")
    known = data.take([row[0] is not None for row in data.rows])
    assert ptree.known_share(data, "色泽") == pytest.approx(14 / 17)
    assert (ptree.entropy(ptree.class_counts(known)), ptree.gain(known, "色泽")) == six_places((0.985228, 0.305958))


@pytest.mark.parametrize(("texture", "share"), [("清晰", 7 / 15), ("稍糊", 5 / 15), ("模糊", 3 / 15)])
def test_rows_8_and_10_are_divided(texture, share):
    weights = dict(zip(*part(melons("2.0a"), ("纹理", texture)), strict=True))
    assert (weights[8 - 1], weights[10 - 1]) == pytest.approx((share, share))


def test_the_best_gini_split():
    data = melons("2.0")
    test = ptree.build(data, ptree.CART).test
    assert test == ptree.DiscreteTest("纹理", (("清晰",), None))
    assert ptree.gini_index(data, test) == six_places(0.285948)


@pytest.mark.parametrize(
    ("version", "features", "figure"),
    [
        ("2.0", None, FIGURE_4_4),
        ("2.0-train", NAVEL_FIRST, FIGURE_4_5),
        ("3.0", None, FIGURE_4_8),
        ("2.0a", None, FIGURE_4_9),
        ("3.0a", None, FIGURE_4_10),
    ],
    ids=["4.4", "4.5", "4.8", "4.9", "4.10"],
)
def test_unpruned_figures(version, features, figure):
    data = melons(version, features)
    assert_is_figure(ptree.build(data, ptree.ID3), figure, data)


def test_data_set_3_0a_is_the_numbers_of_3_0():
    found, expected = melons("3.0a"), melons("3.0", ["密度", "含糖率"])
    assert (found.features, found.rows, found.labels) == (expected.features, expected.rows, expected.labels)


def test_figure_4_10_needs_density_first():
    assert outline(ptree.build(melons("3.0a", ["含糖率", "密度"])))[">", ">", "≤"] == "含糖率≤0.155"


def test_figure_4_11():
    """The book's boundary runs down from the top, then right, up and right again. Good melons lie within it."""
    data = melons("3.0a")
    tree = ptree.build(data)

    def is_good(density, sugar):
        return density > 0.3815 and sugar > (0.126 if density <= 0.56 else 0.2045)

    grid = [[(2 * i + 1) / 400, (2 * j + 1) / 400] for i in range(0, 170, 2) for j in range(110)]
    assert ptree.predict(tree, grid) == ["是" if is_good(*point) else "否" for point in grid]
    assert right_answers(tree, data) == 17


def test_a_minimum_weight_breaks_figure_4_9():
    data = melons("2.0a")
    assert by_path(ptree.build(data))["清晰", "稍蜷", "乌黑"].weight == pytest.approx(22 / 15)
    assert outline(ptree.build(data, ptree.Options(min_branch_weight=1))) != outline(FIGURE_4_9)


def test_no_one_order_of_the_features_gives_every_figure():
    def orders_that_give(figure, data):
        """An order gives a tree if, at each of its splits, the feature comes before all those that tie with it."""
        expected, all_orders = outline(figure), list(permutations(TABLE_ORDER))
        rows = [dict(zip(data.features, row, strict=True)) for row in data.rows]
        found = set()
        while all_orders:
            table = ptree.dataset(rows, data.labels, names=all_orders[0], classes=data.classes)
            tree = ptree.build(table)
            ties = [
                (node.feature, {each.test.feature for each in step.candidates if each.may_win and not each.obstacle})
                for node, step in zip(ptree.subtrees(tree), ptree.explain(tree, table).steps, strict=True)
                if node.children
            ]
            alike = {order for order in all_orders if all(min(tied, key=order.index) == won for won, tied in ties)}
            assert all_orders[0] in alike
            found |= alike if outline(tree) == expected else set()
            all_orders = [order for order in all_orders if order not in alike]
        return found

    figures = {FIGURE_4_4: "2.0", FIGURE_4_5: "2.0-train", FIGURE_4_9: "2.0a"}
    orders = {figure: orders_that_give(figure, melons(version)) for figure, version in figures.items()}
    assert list(map(len, orders.values())) == [150, 8, 240]
    assert all(order.index("根蒂") < order.index("脐部") for order in orders[FIGURE_4_4])
    assert all(order.index("脐部") < order.index("色泽") < order.index("根蒂") for order in orders[FIGURE_4_5])


class TestPruning:
    @pytest.fixture
    def tree(self):
        return ptree.build(melons("2.0-train", NAVEL_FIRST))

    @pytest.fixture
    def validation(self):
        return melons("2.0-validation")

    def test_figure_4_5_ties(self, tree):
        nodes = by_path(tree)
        tied = [nodes[path].counts for path in [(), ("稍凹",), ("稍凹", "稍蜷", "乌黑")]]
        assert tied == [(5, 5), (2, 2), (1, 1)]

    def test_the_rivals_at_the_root_have_the_same_counts(self):
        data = melons("2.0-train")
        navel, colour = (
            Counter(ptree.class_counts(data, at) for at in ptree.partition(data, n)) for n in NAVEL_FIRST[:2]
        )
        assert navel == colour

    def test_sorted_classes_settle_the_ties_the_other_way(self):
        tree = ptree.build(load("watermelon-2.0-train", features=NAVEL_FIRST, classes=["否", "是"]))
        assert by_path(tree)["稍凹", "硬挺"].label == "否"

    def test_figure_4_6(self, tree, validation):
        pruned = ptree.pre_prune(tree, validation)
        assert_is_figure(pruned, FIGURE_4_6)
        assert (right_answers(tree, validation), right_answers(pruned, validation)) == (3, 5)

    def test_figure_4_7(self, tree, validation):
        pruned = ptree.prune_reduced_error(tree, validation)
        assert_is_figure(pruned, FIGURE_4_7)
        assert right_answers(pruned, validation) == 5

    @pytest.mark.parametrize(
        ("splits", "right"),
        [("", 3), ("①", 5), ("①②", 4), ("①③", 5), ("①②③⑤⑥", 3), ("①②③⑤", 4), ("①②③", 4), ("①③⑤", 5)],
    )
    def test_each_tree_that_the_pruners_weigh(self, tree, validation, splits, right):
        numbers = {(): "①", ("凹陷",): "②", ("稍凹",): "③", ("稍凹", "稍蜷"): "⑤", ("稍凹", "稍蜷", "乌黑"): "⑥"}
        kept = [node for path, node in by_path(tree).items() if numbers.get(path, "leaf") in splits]

        def cut_the_others(node, children):
            if node in kept:
                return attrs.evolve(node, children=children)
            label = "是" if node.counts[0] >= node.counts[1] else "否"
            return ptree.Leaf(label, node.counts, node.schema) if children else node

        assert right_answers(ptree.fold(tree, cut_the_others), validation) == right

    def test_in_table_order(self, validation):
        tree = ptree.build(melons("2.0-train"))
        trees = tree, ptree.pre_prune(tree, validation), ptree.prune_reduced_error(tree, validation)
        assert tree.feature == "色泽"
        assert [right_answers(each, validation) for each in trees] == [2, 4, 4]


class TestFiveBlanks:
    @pytest.fixture
    def data(self):
        return blanked(melons("2.0"), 色泽=[1, 5, 13], 纹理=[8, 10])

    def test_the_tree_is_figure_4_9(self, data):
        assert outline(ptree.build(data)) == outline(FIGURE_4_9)

    @pytest.mark.parametrize(
        ("texture", "weight", "share", "expected"),
        [
            (None, 17, 1, [0.251966, 0.142675, 0.140781, 0.423560, 0.289159, 0.006046]),
            ("清晰", 119 / 15, 7 / 15, [0.007088, 0.387776, 0.217616, 0, 0.387776, 0.387776]),
            ("稍糊", 17 / 3, 1 / 3, [0.305123, 0.106162, 0.381444, 0, 0.215979, 0.297051]),
            ("模糊", 17 / 5, 1 / 5, [0.322757, 0.322757, 0.038377, 0, 0.322757, 0.038377]),
        ],
    )
    def test_weights_and_gains(self, data, texture, weight, share, expected):
        at = part(data, ("纹理", texture)) if texture else (range(17), data.weights)
        weights = dict(zip(*at, strict=True))
        assert (sum(ptree.class_counts(data, at)), weights[8 - 1], weights[10 - 1]) == pytest.approx(
            (weight, share, share)
        )
        assert each_feature(ptree.gain, data, at) == six_places(expected)
