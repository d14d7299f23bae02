"""The audit passes real models, and fails those that the stated settings could not have produced."""

import attrs
import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.tree import DecisionTreeClassifier

import ptree
from ptree.peers import sklearn
from tests.peers.numeric import changed
from tests.peers.sklearn.compare import NUMERIC, fit, needs_1_9

pytestmark = needs_1_9

X, y = load_breast_cancer(return_X_y=True)
AREA = X[:, 23].round()
X = np.where(np.random.default_rng(0).random((len(X), 6)) < [0, 0, 0.2, 0.2, 0, 0], np.nan, X[:, :6])
DATA = ptree.dataset(X, y)
NUMBERS = ptree.dataset(X, AREA, regression=True)
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


def passes(tree, data=DATA, **stated):
    return ptree.audit(tree, data, sklearn.options(**stated)).ok


def loaded(**parameters):
    return sklearn.load(fit(X, y, **{"random_state": 0, **parameters}), DATA)


def test_the_defaults_are_the_models():
    defaults = DecisionTreeClassifier().get_params()
    assert attrs.asdict(sklearn.options()).items() <= defaults.items()
    assert sklearn.options(**defaults) == sklearn.options() == sklearn.ScikitLearn()


def test_every_random_state_passes():
    weights = np.random.default_rng(1).integers(0, 3, len(y))
    data = ptree.dataset(X, y, weights)
    trees = {sklearn.load(fit(X, y, weights, random_state=seed), data) for seed in range(3)}
    assert len(trees) > 1
    assert all(passes(tree, data) for tree in trees)


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("criterion", "gini", "entropy"),
        ("max_depth", 3, 4),
        ("min_samples_split", 10, 30),
        ("min_samples_split", 0.02, 0.1),
        ("min_samples_leaf", 4, 5),
        ("min_samples_leaf", 0.01, 0.02),
        ("min_weight_fraction_leaf", 0.01, 0.02),
        ("min_impurity_decrease", 0.002, 0.004),
        ("class_weight", None, "balanced"),
        ("class_weight", {0: 2}, {0: 3}),
        ("ccp_alpha", 0.0, 0.003),
        ("ccp_alpha", 0.003, 0.006),
        ("max_leaf_nodes", 6, 7),
    ],
)
def test_a_wrong_setting_fails_either_way(name, one, other):
    for real, wrong in (one, other), (other, one):
        tree = loaded(**{"max_depth": 4, name: real})
        assert passes(tree, **{"max_depth": 4, name: real})
        assert not passes(tree, **{"max_depth": 4, name: wrong})


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("criterion", "squared_error", "absolute_error"),
        ("criterion", "squared_error", "poisson"),
        ("min_impurity_decrease", 1000, 5000),
        ("ccp_alpha", 1000, 5000),
        ("max_leaf_nodes", 5, 6),
    ],
)
def test_a_wrong_setting_of_a_regressor_fails_either_way(name, one, other):
    common = {"criterion": "squared_error", "max_depth": 3}
    for real, wrong in (one, other), (other, one):
        tree = sklearn.load(fit(X, AREA, **{**common, name: real}), NUMBERS)
        assert passes(tree, NUMBERS, **{**common, name: real})
        assert not passes(tree, NUMBERS, **{**common, name: wrong})


@pytest.mark.parametrize(
    ("criterion", "step"), [("poisson", 4), ("absolute_error", 4), ("gini", 1), ("squared_error", 1)]
)
def test_every_change_fails(criterion, step):
    """With all the rows, the table is large enough for the engine to take part."""
    rows, target = X[::step, 1:5], (AREA if criterion in NUMERIC else y)[::step]
    data = ptree.dataset(rows, target, regression=criterion in NUMERIC)
    tree = sklearn.load(fit(rows, target, criterion=criterion, max_depth=2, random_state=0), data)
    assert passes(tree, data, criterion=criterion, max_depth=2)
    assert not any(passes(wrong, data, criterion=criterion, max_depth=2) for wrong in changed(tree))


def test_a_port_may_write_plain_midpoints_and_say_nothing_of_gaps():
    data = ptree.dataset(X[:, :2], y)
    assert passes(ptree.build(data, attrs.evolve(ptree.CART, max_depth=4)), data, max_depth=4)


def test_dividing_the_gaps_fails():
    assert not passes(ptree.build(DATA, attrs.evolve(ptree.CART, max_depth=4)), max_depth=4)


def test_a_split_of_zero_gain_must_be_made():
    data = ptree.dataset(*XOR)
    stump = sklearn.load(fit(*XOR, min_impurity_decrease=0.1), data)
    assert passes(stump, data, min_impurity_decrease=0.1)
    assert not passes(stump, data)
    assert not passes(stump, data, criterion="entropy")


def test_pruning_is_judged_on_what_must_have_grown_below_a_leaf():
    """The best split of these rows saves 0.198, but it and the next save 0.247 each."""
    rows, labels = [[1], [2], [3]], [0, 1, 0]
    weights = [2, 4, 3]
    data = ptree.dataset(rows, labels, weights)
    stump = sklearn.load(fit(rows, labels, weights, ccp_alpha=0.3), data)
    verdicts = [passes(stump, data, ccp_alpha=alpha) for alpha in (0.1, 0.24, 0.25)]
    assert verdicts == [fit(rows, labels, weights, ccp_alpha=a).get_n_leaves() == 1 for a in (0.1, 0.24, 0.25)]
    assert verdicts == [False, False, True]


@pytest.mark.parametrize("most", [None, 10])
def test_ties_do_not_excuse_a_leaf_that_pruning_would_not_make(most):
    """Either first split of XOR saves nothing, but the three together save 1/6 each."""
    data = ptree.dataset(*XOR)
    stump = sklearn.load(fit(*XOR, ccp_alpha=0.2), data)
    verdicts = [passes(stump, data, ccp_alpha=alpha, max_leaf_nodes=most) for alpha in (0, 0.16, 0.17)]
    assert verdicts == [False, False, True]


def test_splits_that_were_pruned_have_used_up_leaves():
    """With three leaves, the two splits of XOR save only 1/8 each."""
    data = ptree.dataset(*XOR)
    stump = sklearn.load(fit(*XOR, ccp_alpha=0.15, max_leaf_nodes=3), data)
    assert not stump.children
    assert [passes(stump, data, ccp_alpha=0.15, max_leaf_nodes=most) for most in (3, 4)] == [True, False]


@pytest.mark.parametrize(
    ("criterion", "decrease"), [("gini", 0.5), ("entropy", 1.0), ("squared_error", 0.25), ("absolute_error", 0.5)]
)
def test_a_decrease_that_equals_the_limit_is_enough(criterion, decrease):
    rows, target = np.array([[np.nan], [np.nan], [5], [6]]), [0, 0, 1, 1]
    data, stated = ptree.dataset(rows, target, regression=criterion in NUMERIC), {"criterion": criterion}
    stump = sklearn.load(fit(rows, target, **stated, min_impurity_decrease=decrease * 1.001), data)
    assert passes(stump, data, **stated, min_impurity_decrease=decrease * 1.001)
    assert fit(rows, target, **stated, min_impurity_decrease=decrease).get_n_leaves() == 2
    assert ptree.build(data, sklearn.options(**stated, min_impurity_decrease=decrease)).children
    assert not passes(stump, data, **stated, min_impurity_decrease=decrease)


def test_a_huge_offset_makes_scikit_learn_wrong_by_the_textbook():
    rng = np.random.default_rng(0)
    for _ in range(5):
        rows, small = rng.integers(0, 9, (30, 3)), rng.integers(0, 5, 30)
        for offset in 0, 2**40:
            data = ptree.dataset(rows, small + offset, regression=True)
            tree = sklearn.load(fit(rows, small + offset, criterion="squared_error", max_depth=2), data)
            assert ptree.audit(tree, data, attrs.evolve(ptree.REGRESSION, max_depth=2)).ok == (not offset)


def test_an_ordinary_offset_hides_no_early_leaf():
    data = ptree.dataset(X, AREA / 7 + 1e6, regression=True)
    tree = sklearn.load(fit(X, data.numbers, criterion="squared_error", min_samples_split=100), data)
    assert [passes(tree, data, min_samples_split=rows) for rows in (100, 70)] == [True, False]


def test_the_criterion_follows_the_target_unless_it_is_stated():
    explained = ptree.explain(ptree.build(NUMBERS, sklearn.options(max_depth=1)), NUMBERS, sklearn.options(max_depth=1))
    impurity = fit(X, AREA, criterion="squared_error", max_depth=1).tree_
    shares = impurity.n_node_samples / len(X) * [1, -1, -1]
    assert max(each.gain for each in explained.steps[0].candidates) == pytest.approx(shares @ impurity.impurity)


def test_the_split_of_a_pure_node_is_a_note():
    def pure_splits(tree):
        return [path for path, node in ptree.walk(tree) if node.children and 0 in node.counts]

    weights = np.random.default_rng(0).random(len(y))
    data = ptree.dataset(X, y, weights)
    tree = sklearn.load(fit(X, y, weights, random_state=0), data)
    report = ptree.audit(tree, data, sklearn.options())
    assert report.ok
    assert [note.count for note in report.notes if note.kind == "needless_split"] == [len(pure_splits(tree))]

    pure = ptree.dataset([[1], [2]], ["a", "a"])
    half = ptree.Leaf("a", (1.0,), pure.schema)
    needless = ptree.ThresholdSplit("x0", 1.5, (half, half), (2.0,), pure.schema)
    assert passes(needless, pure)
    assert not ptree.audit(needless, pure, sklearn.options(), canonical=True).ok


@pytest.mark.parametrize(
    "wrong",
    [
        {"splitter": "random"},
        {"max_features": "sqrt"},
        {"max_leaf_nodes": 1},
        {"monotonic_cst": np.array([1, 0])},
        {"categorical_features": [0]},
        {"min_gain": 0},
        {"criterion": "gain"},
        {"max_depth": 0},
        {"max_depth": 2.0},
        {"min_samples_split": 1},
        {"min_samples_split": 2.0},
        {"min_samples_leaf": 1.0},
        {"min_samples_leaf": "2"},
        {"min_weight_fraction_leaf": 0.6},
        {"min_impurity_decrease": float("nan")},
        {"class_weight": [{0: 1}]},
        {"class_weight": {0: -1}},
        {"ccp_alpha": -1},
    ],
)
def test_a_bad_or_unsupported_option_is_refused_by_name(wrong):
    with pytest.raises(ptree.PtreeError, match=next(iter(wrong))):
        sklearn.options(**wrong)


@pytest.mark.parametrize(
    ("data", "stated", "message"),
    [
        (ptree.dataset([["p"], ["q"]], [0, 1]), {}, "'x0' is discrete"),
        (ptree.dataset([[1], [1e39]], [0, 1]), {}, "too large for scikit-learn's float32"),
        (ptree.dataset([[1], [2]], [0, 1]), {"class_weight": {5: 2}}, "class_weight names 5"),
        (ptree.dataset([[1], [2]], [0, 1]), {"class_weight": {0: 0, 1: 0}}, "no row"),
        (ptree.dataset([[1], [2]], [0, 1], [1, 0]), {"class_weight": "balanced"}, "only rows of weight 0"),
        (NUMBERS, {"criterion": "gini"}, "'gini' needs classes"),
        (NUMBERS, {"class_weight": "balanced"}, "class_weight must be None"),
        (DATA, {"criterion": "poisson"}, "needs a numeric target"),
    ],
)
def test_unsupported_data_is_refused(data, stated, message):
    with pytest.raises(ptree.PtreeError, match=message):
        ptree.build(data, sklearn.options(**stated))


@pytest.mark.parametrize(("limit", "splits"), [(0.5, True), (0.99, True), (1.01, False)])
def test_friedman_mse_does_not_divide_a_decrease_by_the_tables_weight(limit, splits):
    """These are the trees of scikit-learn 1.8.0. The split saves a squared error of 1, which is 0.25 for each row."""
    data = ptree.dataset([[1], [2], [3], [4]], [0, 0, 1, 1], regression=True)
    stated = {"criterion": "friedman_mse", "min_impurity_decrease": limit}
    assert passes({"x0": {"<=2.5": 0, ">2.5": 1}}, data, **stated) == splits
    assert passes(0.5, data, **stated) != splits
    assert bool(ptree.build(data, sklearn.options(**stated)).children) == splits


def test_a_negative_impurity_fails():
    """scikit-learn 1.8.0 gave a leaf one, under Poisson with a missing value."""
    data = ptree.dataset([[1], [2], [np.nan]], [1, 4, 1], regression=True)
    model = fit(np.array([[1], [2], [np.nan]]), [1, 4, 1], criterion="poisson", max_depth=1)
    model.tree_.impurity[1] = -0.1
    report = ptree.audit(sklearn.load(model, data), data, sklearn.options(**model.get_params()))
    assert [(each.audit_rule, each.theirs) for each in report.findings] == [("A12", -0.1)]


def test_a_tree_with_max_leaf_nodes_and_ccp_alpha_passes_however_many_ties_were_pruned():
    rng = np.random.default_rng(12)
    bits = rng.integers(2, size=(400, 10))
    labels = bits[:, :3].sum(axis=1) + rng.normal(size=400) * 1.2 > bits[:, :3].sum(axis=1).mean()
    stated, data = {"ccp_alpha": 0.001787, "max_leaf_nodes": 89}, ptree.dataset(bits, labels)
    assert passes(sklearn.load(fit(bits, labels, random_state=1, **stated), data), data, **stated)
