"""What version 0.1.0 saved opens whole. It wrote the files in `released`: never write them again."""

import pickle
from pathlib import Path

import pytest
from sklearn.base import clone

import ptree
from tests.formats.samples import STORED, stored_tree

RELEASED = Path(__file__).with_name("released")
DATA = ptree.textbook.load("weather-numeric")
JSON = (RELEASED / "weather.json").read_text(encoding="utf-8")


def unpickled(name):
    return pickle.loads((RELEASED / name).read_bytes())


def test_json():
    tree = ptree.from_json(JSON)
    assert tree == ptree.build(DATA, ptree.C45)
    assert ptree.to_json(tree) + "\n" == JSON
    assert ptree.read_csv(ptree.textbook.open_table("weather-numeric"), like=tree) == DATA


def test_plain_rows_still_give_the_same_bytes():
    data = ptree.dataset([dict(zip(DATA.features, row, strict=True)) for row in DATA.rows], DATA.labels)
    assert ptree.to_json(ptree.build(data, ptree.C45)) + "\n" == JSON


def test_pickled_trees():
    trees, tree = unpickled("trees.pickle"), ptree.from_json(JSON)
    leaf, _, threshold = tree.children
    assert trees == {"discrete": tree, "threshold": threshold, "leaf": leaf, "every field": stored_tree()}
    assert [ptree.to_json(trees[name]) + "\n" for name in ("discrete", "every field")] == [JSON, STORED]
    assert ptree.predict(trees["discrete"], DATA) == list(DATA.labels)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_pickled_classifier():
    model, rows = unpickled("classifier.pickle"), [dict(zip(DATA.features, row, strict=True)) for row in DATA.rows]
    assert model.tree_ == ptree.from_json(JSON)
    assert model.predict(rows).tolist() == list(DATA.labels)
    assert (model.get_params()["max_depth"], "c45" in repr(model)) == (3, True)
    assert model.fit(rows, DATA.labels).tree_ == ptree.from_json(JSON)
    assert (model.get_params()["class_weight"], clone(model).max_leaves) == (None, None)
    assert len(ptree.leaves(model.set_params(max_leaves=3).fit(rows, DATA.labels).tree_)) == 3


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_the_estimators_that_version_0_2_pickled():
    classifier, regressor = unpickled("estimators-0.2.pickle").values()
    rows = [dict(zip(DATA.features, row, strict=True)) for row in DATA.rows]
    assert "".join(label[0] for label in classifier.predict(rows)) == "nnyyynynnynyyn"
    assert clone(classifier).fit(rows, DATA.labels).tree_ == classifier.tree_
    assert regressor.predict([[0], [9]]).tolist() == [10, 40]
    assert clone(regressor).algorithm == "cart"
    assert regressor.fit([[1], [2]], [3, 5]).predict([[2]]).tolist() == [5]
