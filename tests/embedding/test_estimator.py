import os
import pickle
import subprocess
import sys
import warnings
from enum import Enum
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from attrs import evolve, fields_dict
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import ptree
from ptree.estimator import TreeClassifier, TreeRegressor
from tests.embedding.penguins import PATH

FRAME = pd.read_csv(PATH)
X, Y = FRAME.drop(columns="species"), FRAME["species"]
DATA = ptree.dataset(X, Y)

CHECKS = """
from sklearn.utils.estimator_checks import check_estimator
from ptree.estimator import TreeClassifier, TreeRegressor

for model in TreeClassifier(), TreeClassifier("j48"), TreeRegressor(), TreeRegressor(criterion="poisson"):
    results = check_estimator(model, on_fail=None)
    assert len(results) > 50
    for each in results:
        if each["status"] != "passed":
            print(model, each["check_name"], each["status"], repr(each["exception"]))
"""


def test_every_check_of_scikit_learn_passes_and_none_is_skipped():
    # One check is skipped unless SciPy finds this variable when it is first imported.
    environment = os.environ | {"SCIPY_ARRAY_API": "1"}
    done = subprocess.run([sys.executable, "-c", CHECKS], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr


@pytest.mark.parametrize(
    "rows", [X, X.convert_dtypes(), pl.read_csv(PATH, null_values="NA").drop("species"), X.to_dict("records")]
)
def test_text_and_gaps_are_taken_as_they_are(rows):
    model, tree = TreeClassifier().fit(rows, Y), ptree.build(DATA, ptree.CART)
    assert model.tree_ == tree == pickle.loads(pickle.dumps(model)).tree_
    assert model.feature_names_in_.tolist() == list(X)
    assert model.predict(X[X.columns[::-1]]).tolist() == ptree.predict(tree, X)
    assert model.apply(X).tolist() == ptree.leaf_indices(tree, X).tolist()


def test_numbers_beside_text_in_a_list_stay_numbers():
    model = TreeClassifier().fit([["p", 1], ["p", 3]], [0, 1])
    assert model.tree_.threshold == 2
    assert not hasattr(model, "feature_names_in_")


def test_the_settings_reach_the_library():
    model = TreeClassifier("c45", discrete_split="subset", max_depth=3, min_branch_weight=4, discrete=["year"])
    weights = np.arange(len(X)) % 3
    options = evolve(ptree.C45, discrete="subset", max_depth=3, min_branch_weight=4)
    assert model.fit(X, Y, weights).tree_ == ptree.build(ptree.dataset(X, Y, weights, discrete=["year"]), options)


def test_every_option_is_a_parameter():
    assert set(fields_dict(ptree.Options)) <= set(TreeClassifier().get_params())
    assert set(fields_dict(ptree.Options)) - set(TreeRegressor().get_params()) == {"average_gain_filter", "costs"}
    changes = {"max_leaves": 5, "missing_policy": "learned", "min_branch_rows": 9, "costs": {("Gentoo", "Adelie"): 9}}
    tree = TreeClassifier(**changes).fit(X, Y).tree_
    assert (tree, tree.schema.reading.target) == (ptree.build(DATA, evolve(ptree.CART, **changes)), "species")


def test_j48():
    assert TreeClassifier("j48").fit(X, Y).tree_ == ptree.peers.weka.fit(DATA)
    model = TreeClassifier("j48", confidence=0.05, min_branch_weight=5, subtree_raising=False)
    assert model.fit(X, Y).tree_ == ptree.peers.weka.fit(DATA, "-C 0.05 -M 5 -S") != ptree.peers.weka.fit(DATA)


@pytest.mark.parametrize("class_weight", ["balanced", {1: 7}, {0: 1, 1: 7, 2: 3}])
def test_class_weights_are_those_of_scikit_learn(class_weight):
    generator = np.random.default_rng(0)
    rows = generator.integers(1000, size=(400, 3))
    labels = (generator.random(400) < rows[:, 0] / 5000).astype(int)
    settings = {"class_weight": class_weight, "max_depth": 2, "min_weight_fraction_leaf": 0.15}
    ours, theirs = (each(**settings).fit(rows, labels) for each in (TreeClassifier, DecisionTreeClassifier))
    assert ours.predict_proba(rows) == pytest.approx(theirs.predict_proba(rows))


@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error", "poisson"])
def test_the_regressor_predicts_as_scikit_learns(criterion):
    generator = np.random.default_rng(0)
    rows = generator.integers(1000, size=(200, 3))
    numbers = rows[:, 0] / 100 + (rows[:, 1] > 400) * 3 + generator.random(200)
    ours = TreeRegressor(criterion=criterion, max_leaves=6).fit(rows, numbers)
    theirs = DecisionTreeRegressor(criterion=criterion, max_leaf_nodes=6).fit(rows, numbers)
    assert ours.predict(rows) == pytest.approx(theirs.predict(rows))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    assert ours.score(rows, numbers) == pytest.approx(theirs.score(rows, numbers))


def test_the_regressor_takes_a_frame_and_prunes():
    frame = FRAME.dropna(subset="body_mass_g")
    rows, mass = frame.drop(columns="body_mass_g"), frame["body_mass_g"]
    model = TreeRegressor(prune="cost-complexity", folds=3, min_branch_rows=10).fit(rows, mass)
    data, options = ptree.dataset(rows, mass, regression=True), evolve(ptree.REGRESSION, min_branch_rows=10)
    assert model.tree_ == ptree.choose_alpha(data, options, folds=3, seed=0).tree
    assert pickle.loads(pickle.dumps(model)).predict(rows).tolist() == ptree.predict(model.tree_, rows)
    with pytest.raises(ptree.PtreeError, match="for classes, 'error-based'"):
        TreeRegressor(prune="error-based").fit(rows, mass)
    with pytest.raises(ptree.PtreeError, match="target is missing"):
        TreeRegressor().fit(X[["sex"]], FRAME["body_mass_g"])


def test_the_forms_of_random_state():
    def grown(state):
        return TreeClassifier(prune="pre", random_state=state).fit(X, Y).tree_

    shared = np.random.RandomState(1)
    assert grown(np.random.RandomState(1)) == grown(shared) != grown(shared)
    assert grown(np.int64(3)) == grown(3) != grown(4)
    assert len({grown(None) for _ in range(4)}) > 1
    assert len({grown(np.random) for _ in range(4)}) > 1
    with pytest.raises(ptree.PtreeError, match="random_state"):
        grown(np.random.default_rng(0))


def test_a_share_of_the_weight_works_under_adaboost_as_scikit_learns_does():
    generator = np.random.default_rng(0)
    rows = generator.integers(1000, size=(200, 3))
    labels = generator.random(200) < rows[:, 0] / 1000
    ours, theirs = (
        AdaBoostClassifier(each(max_depth=1, min_weight_fraction_leaf=0.3), n_estimators=4).fit(rows, labels)
        for each in (TreeClassifier, DecisionTreeClassifier)
    )
    assert ours.estimator_errors_ == pytest.approx(theirs.estimator_errors_)
    with pytest.raises(ptree.PtreeError, match="numbers of cases"):
        TreeClassifier(min_weight_fraction_leaf=0.3, min_branch_weight=2).fit(rows, labels, np.full(200, 1 / 200))


def test_alpha_is_chosen_on_fewer_than_ten_rows():
    model = TreeRegressor(prune="cost-complexity").fit([[1], [2], [3], [7], [8], [9]], [0, 0, 0, 5, 5, 5])
    assert model.predict([[0], [10]]).tolist() == [0, 5]


def test_the_pruners():
    def pruned(**settings):
        return TreeClassifier(**settings).fit(X, Y).tree_

    whole = ptree.build(DATA, ptree.CART)
    assert pruned(prune="error-based", confidence=0.1) == ptree.prune_error_based(whole, DATA, 0.1) != whole
    assert pruned(prune="cost-complexity", alpha=0.02) == ptree.prune_cost_complexity(whole, 0.02) != whole
    assert pruned(alpha=0.02) == ptree.prune_cost_complexity(whole, 0.02)
    chosen = ptree.choose_alpha(DATA, ptree.CART, folds=3, seed=4).tree
    assert pruned(prune="cost-complexity", folds=3, random_state=4) == chosen


@pytest.mark.parametrize("prune", ["pre", "reduced-error"])
def test_validation_rows_are_kept_out_of_growing(prune):
    generator = np.random.default_rng(0)
    noise, labels = generator.random((300, 3)), generator.integers(2, size=300)
    tree = TreeClassifier(prune=prune).fit(noise, labels).tree_
    assert tree.weight == 200
    assert ptree.size(tree) < ptree.size(TreeClassifier().fit(noise[:200], labels[:200]).tree_) * 0.75


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"prune": "all"}, "prune"),
        ({"algorithm": "c50"}, "algorithm"),
        ({"algorithm": "j48", "max_depth": 2}, "has no max_depth"),
        ({"algorithm": "j48", "prune": "pre"}, "has no prune"),
        ({"criterion": "poisson"}, "poisson"),
        ({"class_weight": {"Emperor": 2}}, "no class 'Emperor'"),
        ({"class_weight": "even"}, "balanced"),
        ({"costs": {("Emperor", "Adelie"): 2}}, "Emperor"),
        ({"min_weight_fraction_leaf": 0.6}, "from 0 to 0.5"),
        ({"prune": "pre", "random_state": "seven"}, "seed"),
    ],
)
def test_bad_settings_are_refused_by_fit(settings, text):
    with pytest.raises(ptree.PtreeError, match=text):
        clone(TreeClassifier(**settings)).fit(X, Y)


def test_bad_labels_are_refused():
    with pytest.raises(ptree.PtreeError, match="different indexes"):
        TreeClassifier().fit(X, Y[::-1])
    with pytest.raises(ptree.PtreeError, match="row 1"):
        TreeClassifier().fit([[0], [1]], ["a", float("nan")])
    with pytest.raises(ptree.PtreeError, match="mixes"):
        TreeClassifier().fit([[0], [1]], ["a", 1])


def test_labels_of_a_text_enum_keep_their_text():
    labels = list(Enum("Answer", {"NO": "no", "YES": "yes"}, type=str))
    assert TreeClassifier().fit([[0], [1]], labels).predict([[0], [1]]).tolist() == ["no", "yes"]


def test_importances_are_those_of_scikit_learn():
    rows = np.random.default_rng(0).integers(1000, size=(400, 4))
    labels = rows[:, 0] + rows[:, 2] / 2 > 700
    ours, theirs = (each(max_depth=2).fit(rows, labels) for each in (TreeClassifier, DecisionTreeClassifier))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)


def test_classes_are_sorted_and_stay_without_weight():
    labels = pd.Series(pd.Categorical(["low", "high", "mid"], ["low", "mid", "high"], ordered=True))
    model = TreeClassifier().fit([[0], [1], [2]], labels, [1, 1, 0])
    assert model.classes_.tolist() == ["high", "low", "mid"]
    assert model.predict_proba([[0], [2]]).tolist() == [[0, 1, 0], [1, 0, 0]]


def test_in_a_pipeline():
    scale = make_column_transformer((StandardScaler(), ["body_mass_g"]), remainder="passthrough")
    for steps in scale, clone(scale).set_output(transform="pandas"):
        assert cross_val_score(make_pipeline(steps, TreeClassifier()), X, Y, cv=3, error_score="raise").mean() > 0.9


def test_in_a_parallel_grid_search():
    grid = {"max_depth": [0, 3], "prune": [None, "error-based"]}
    search = GridSearchCV(TreeClassifier(), grid, cv=3, n_jobs=2, error_score="raise").fit(X, Y)
    assert search.best_params_["max_depth"] == 3
    assert search.best_score_ > 0.9


def test_in_ensembles():
    bag = BaggingClassifier(TreeClassifier(), 8, max_features=5, random_state=0).fit(X[::2], Y[::2])
    assert len({each.tree_ for each in bag.estimators_}) == 8
    assert bag.score(X[1::2], Y[1::2]) > 0.9
    numbers = X.select_dtypes("number").dropna()
    stump, labels = TreeClassifier(max_depth=1), Y[numbers.index]
    assert AdaBoostClassifier(stump, n_estimators=10).fit(numbers, labels).score(numbers, labels) > 0.9


def test_bagging_keeps_the_positions_in_discrete():
    bag = BaggingClassifier(TreeClassifier(discrete=[6]), 3, random_state=0).fit(X, Y)
    assert {each.tree_.schema["x6"] for each in bag.estimators_} == {ptree.Discrete("x6", (2007, 2008, 2009))}


def test_labels_that_scikit_learn_cannot_use_are_a_ptree_error():
    with pytest.raises(ptree.PtreeError, match="Labels must be text"):
        TreeClassifier().fit([[1], [2]], [0.5, 1.5])


@pytest.mark.parametrize("names", [["a"], None])
def test_names_on_one_side_only_get_scikit_learns_own_warning(names):
    frame, said = pd.DataFrame([[1], [2]], columns=names), {}
    for kind in TreeClassifier, DecisionTreeClassifier:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for training, new in product([frame, frame.to_numpy()], repeat=2):
                kind().fit(training, [0, 1]).predict(new)
        said[kind] = [(each.category, str(each.message).replace(kind.__name__, "")) for each in caught]
    assert said[TreeClassifier] == said[DecisionTreeClassifier]
    assert len(said[TreeClassifier]) == (2 if names else 0)


def test_the_estimators_can_use_fit():
    settings = {"max_leaves": 3, "class_weight": {"Chinstrap": 4}}
    assert TreeClassifier("fit", **settings).fit(X, Y).tree_ == ptree.fit(DATA, **settings)
    years = X["year"]
    features, groups = X.drop(columns="year"), X["island"]
    expected = ptree.fit(ptree.dataset(features, years, regression=True, groups=groups), max_depth=2)
    assert TreeRegressor(algorithm="fit", max_depth=2).fit(features, years, groups=groups).tree_ == expected
    with pytest.raises(ptree.PtreeError, match="'fit' takes no min_gain"):
        TreeClassifier("fit", min_gain=0.1).fit(X, Y)


@pytest.mark.parametrize("name", ["min_branch_rows", "min_split_rows"])
@pytest.mark.parametrize("estimator", [TreeClassifier, TreeRegressor])
def test_a_share_of_the_rows_is_refused(estimator, name):
    with pytest.raises(ptree.PtreeError, match="min_weight_fraction_leaf"):
        estimator(**{name: 0.1}).fit([[1], [2]], [0, 1])
