"""The audit passes real models, and fails those that the stated settings could not have produced."""

import attrs
import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.tree import DecisionTreeClassifier

import ptree
from ptree.peers import sklearn
from tests.peers.sklearn.compare import fit

X, y = load_breast_cancer(return_X_y=True)
X = np.where(np.random.default_rng(0).random((len(X), 6)) < [0, 0, 0.2, 0.2, 0, 0], np.nan, X[:, :6])
DATA = ptree.dataset(X, y)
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
    trees = {sklearn.load(fit(X, y, weights, random_state=seed), data) for seed in range(8)}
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
    ],
)
def test_a_wrong_setting_fails_either_way(name, one, other):
    for real, wrong in (one, other), (other, one):
        tree = loaded(**{name: real})
        assert passes(tree, **{name: real})
        assert not passes(tree, **{name: wrong})


def corruptions(node):
    if isinstance(node, ptree.Leaf):
        yield attrs.evolve(node, label=1 - node.label)
        yield attrs.evolve(node, counts=(node.counts[0] + 1, node.counts[1]))
    else:
        yield attrs.evolve(node, missing=1 - node.missing)
        yield attrs.evolve(node, threshold=node.threshold * 1.3)
        yield attrs.evolve(node, children=node.children[::-1])
        yield ptree.Leaf(int(np.argmax(node.counts)), node.counts, node.schema)


def test_every_corruption_fails():
    tree = loaded(max_depth=3)
    for path, node in ptree.walk(tree):
        for wrong in corruptions(node):
            if not isinstance(wrong, ptree.Leaf) or len(set(node.counts)) > 1:
                assert not passes(replaced(tree, path, wrong), max_depth=3), (path, wrong)


def replaced(tree, path, node):
    if not path:
        return node
    children = [replaced(child, path[1:], node) if i == path[0] else child for i, child in enumerate(tree.children)]
    return attrs.evolve(tree, children=tuple(children))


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
        {"max_leaf_nodes": 5},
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
    ],
)
def test_unsupported_data_is_refused(data, stated, message):
    with pytest.raises(ptree.PtreeError, match=message):
        ptree.build(data, sklearn.options(**stated))
