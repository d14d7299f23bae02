"""Rows that belong together are held out together, and `fit` refuses the tables on which it would mislead."""

from itertools import product

import attrs
import numpy as np
import pandas as pd
import pytest

import ptree
from ptree.analysis.folds import held_out
from ptree.estimator import TreeClassifier


def noise(size=120):
    random = np.random.default_rng(0)
    return pd.DataFrame(random.normal(size=(size, 3)), columns=list("abc")).assign(y=random.choice(["no", "yes"], size))


def visits():
    """Random labels, which the height of each of 60 patients gives away."""
    patients = pd.DataFrame({"height": noise(60).a, "y": ["no", "yes"] * 30, "patient_id": range(60)})
    return pd.concat([patients] * 4, ignore_index=True).assign(pulse=np.random.default_rng(1).integers(55, 99, 240))


def counts():
    cells = product("pq", "rst", "uvwx", ["yes", "no"])
    rows = [(a, b, c, y, 18 if (a == "p") == (y == "yes") else 2) for a, b, c, y in cells]
    return pd.DataFrame(rows, columns=["a", "b", "c", "y", "n"])


def fitted(data):
    """The number of leaves, and the held-out accuracy."""
    return len(ptree.leaves(ptree.fit(data))), ptree.cross_validate(data, ptree.fit, folds=3, seed=0).accuracy


def test_groups_are_held_out_whole_by_every_cross_validation():
    frame = visits()
    data = ptree.dataset(frame, "y", groups="patient_id")
    assert all(frame.patient_id[rows].value_counts().eq(4).all() for rows in held_out(data, 7, 1))
    assert fitted(data) == (1, pytest.approx(0.5, abs=0.12))
    assert ptree.cross_validate(data, ptree.CART, seed=0).accuracy < 0.65
    assert max(trial.accuracy for trial in ptree.choose_alpha(data, ptree.CART, seed=0).trials) < 0.7

    model, X = TreeClassifier(prune="cost-complexity"), frame[["height", "pulse"]]
    assert ptree.size(model.fit(X, frame.y, groups=frame.patient_id).tree_) < ptree.size(model.fit(X, frame.y).tree_)
    assert ptree.cross_validate(ptree.dataset(X, frame.y), ptree.CART, seed=0).accuracy > 0.8


def test_folds_that_cannot_keep_the_groups_whole_are_refused():
    data = ptree.dataset([[1], [2], [3], [4]], list("abab"), groups=list("ppqq"))
    assert len(ptree.cross_validate(data, folds=list("xxyy")).folds) == 2
    with pytest.raises(ptree.PtreeError, match="number of groups, 2"):
        ptree.cross_validate(data, folds=3, seed=0)
    with pytest.raises(ptree.PtreeError, match=r"row 3 .* two folds"):
        ptree.cross_validate(data, folds=list("xxyx"))
    with pytest.raises(ptree.PtreeError, match="one group"):
        ptree.fit(data.take([0, 1]))


@pytest.mark.parametrize("spelling", ["{}", "P{:03}"])
def test_an_id_with_many_repeated_values_must_be_explained(spelling):
    frame = visits()
    frame["patient_id"] = frame.patient_id.map(spelling.format) if spelling != "{}" else frame.patient_id
    for rows in frame, frame[:120], frame[:80]:  # four visits each, two each, and two for a third of the patients
        with pytest.raises(ptree.PtreeError, match=r"'patient_id'.*--groups.*--features"):
            ptree.fit(ptree.dataset(rows, "y"))
    assert ptree.fit(ptree.dataset(frame[:62], "y")).schema.left_out == ("patient_id",)
    assert ptree.fit(ptree.dataset(frame, "y", names=["patient_id", "pulse"])).schema.left_out == ()


def test_an_id_with_a_few_values_is_a_feature():
    frame = noise().assign(product_id=np.arange(120) % 8, y=np.arange(120) % 8 < 3)
    assert ptree.fit(ptree.dataset(frame, "y")).feature == "product_id"


@pytest.mark.parametrize(
    "copied",
    [
        lambda frame: pd.concat([frame] * 2),
        lambda frame: frame.sample(400, replace=True, random_state=0),
        lambda frame: pd.concat([frame.assign(a=frame.a.mask(frame.a > 0))] * 2),
        lambda frame: pd.concat([frame] * 2).assign(name=[f"guest {i}" for i in range(240)]),
    ],
    ids=["twice", "resampled", "with missing values", "under different names"],
)
def test_copies_of_noise_score_as_noise(copied):
    data = ptree.dataset(copied(noise()), "y")
    assert fitted(data) == (1, pytest.approx(0.5, abs=0.15))
    assert ptree.cross_validate(data, ptree.CART, seed=0).accuracy < 0.65


@pytest.mark.parametrize(("kinds", "as_feature"), [(5, np.sqrt), (40, int), (40, "town {}".format)])
def test_customers_who_are_alike_are_not_copies(kinds, as_feature):
    kind = np.arange(400) % kinds
    assert fitted(ptree.dataset([[as_feature(each)] for each in kind], kind // 2 % 2))[1] == 1


def test_equal_rows_whose_labels_differ_are_not_copies():
    frame = pd.concat([noise()] * 2).assign(y=noise(240).y.to_numpy())
    first, _ = held_out(ptree.dataset(frame, "y"), 2, 0)
    assert (first[:120] != first[120:]).any()


def test_a_table_of_counts():
    frame = counts()
    for columns in frame, frame.drop(columns="c"), frame.assign(n=frame.n.mask(frame.index % 9 == 0, 0)):
        with pytest.raises(ptree.PtreeError, match="--counts"):
            ptree.fit(ptree.dataset(columns, "y", weights="n"))
    data = ptree.dataset(frame, "y", counts="n")
    assert fitted(data) == (2, pytest.approx(0.9))
    assert ptree.fit(data) == ptree.fit(ptree.dataset(frame.loc[frame.index.repeat(frame.n)].drop(columns="n"), "y"))


@pytest.mark.parametrize("answers", [lambda column: column, lambda column: column.round().astype(str)])
def test_a_row_with_a_survey_weight_is_one_case(answers):
    frame = noise(200).assign(w=np.random.default_rng(1).integers(50, 100, 200))
    frame[["a", "b", "c"]] = answers(frame[["a", "b", "c"]])
    assert fitted(ptree.dataset(frame, "y", weights="w"))[1] == pytest.approx(0.5, abs=0.12)


def test_a_target_with_a_class_for_nearly_every_row_is_refused():
    with pytest.raises(ptree.PtreeError, match=r"200 classes in 200 rows.*--regression"):
        ptree.fit(ptree.dataset([[x] for x in range(200)], [f"class {x}" for x in range(200)]))


def test_ages_are_not_fitted_as_classes():
    ages = np.random.default_rng(0).integers(60, size=400)
    with pytest.raises(ptree.PtreeError, match="60 classes look like numbers"):
        ptree.fit(ptree.dataset(ages[:, None], ages))
    assert ptree.fit(ptree.dataset(ages[:, None], ages, regression=True), max_depth=1).children
    assert ptree.fit(ptree.dataset(ages[:, None], ages.astype(str)), max_depth=1).children


def test_extra_columns_stay_with_their_rows_in_every_fold():
    frame = noise(60).assign(copy_of_a=lambda frame: frame.a)
    data, cart, matches = ptree.dataset(frame, "y", extra=["copy_of_a"]), ptree.learner(ptree.CART), []

    def stop(node):
        matches.append(node.extra["copy_of_a"].tolist() == node.cells("a").tolist())
        return node.depth == 2 or cart.stop(node)

    mine = attrs.evolve(cart, stop=stop)
    for learner in mine, lambda rows: ptree.build(rows, mine):
        ptree.cross_validate(data, learner, folds=3, seed=0)
    assert len(matches) > 12
    assert all(matches)


def estimator_with(prune):
    def learn(frame, weights):
        X = frame.drop(columns=["y", weights] if weights else "y")
        return TreeClassifier(prune=prune, random_state=0).fit(X, frame.y, frame[weights] if weights else None)

    return learn


@pytest.mark.parametrize(
    "holding_out",
    [
        lambda frame, weights: ptree.cross_validate(ptree.dataset(frame, "y", weights), ptree.CART, seed=0),
        lambda frame, weights: ptree.choose_alpha(ptree.dataset(frame, "y", weights), ptree.CART, seed=0),
        estimator_with("cost-complexity"),
        estimator_with("reduced-error"),
    ],
    ids=["cross_validate", "choose_alpha", "estimator's alpha", "estimator's validation rows"],
)
def test_whatever_assigns_folds_refuses_the_tables_that_would_mislead(holding_out):
    with pytest.raises(ptree.PtreeError, match="'patient_id' looks like an id"):
        holding_out(visits(), None)
    with pytest.raises(ptree.PtreeError, match="give the column as --counts"):
        holding_out(counts(), "n")


def test_a_caller_who_names_the_folds_or_the_groups_is_not_refused():
    frame = visits()
    by_patient = ptree.cross_validate(ptree.dataset(frame, "y"), ptree.CART, folds=frame.patient_id // 2 % 5)
    assert by_patient.accuracy < 0.65
    by_row = ptree.cross_validate(ptree.dataset(frame, "y", groups=range(len(frame))), ptree.CART, seed=0)
    assert by_row.accuracy > 0.8
