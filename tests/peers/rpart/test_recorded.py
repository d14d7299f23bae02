"""rpart's recorded trees, and the dialect's refusals. Nothing here needs R."""

import json

import attrs
import numpy as np
import pytest

import ptree
from ptree.peers import rpart
from tests.peers.rpart import recorded
from tests.peers.rpart.compare import shape

FITS, CASES = json.loads(recorded.FILE.read_text()), recorded.cases()
GRID, GRID_SETTINGS = CASES["grid"]


def loaded(name):
    data, settings = CASES[name]
    return rpart.load(json.dumps(FITS[name]["tree"]), data, ordered=settings.get("ordered", ()))


def passes(tree, data=GRID, **changes):
    return ptree.audit(tree, data, rpart.options(**{**GRID_SETTINGS, **changes})).ok


@pytest.mark.parametrize("name", CASES)
def test_a_real_tree_predicts_as_in_r_and_passes_the_audit(name):
    (data, settings), tree = CASES[name], loaded(name)
    rows = recorded.rows_for(data)
    assert ptree.predict(tree, rows) == FITS[name]["labels"]
    np.testing.assert_allclose(ptree.predict_proba(tree, rows), FITS[name]["shares"], atol=1e-9)
    assert ptree.from_json(ptree.to_json(tree)) == tree
    assert ptree.audit(tree, data, rpart.options(**settings)).ok


@pytest.mark.parametrize("name", CASES)
def test_build_and_finish_give_the_real_tree(name):
    data, options = CASES[name][0], rpart.options(**CASES[name][1])
    assert shape(options.finish(ptree.build(data, options), data)) == shape(loaded(name))


@pytest.mark.parametrize(
    "wrong",
    [{"split": "information"}, {"minsplit": 2}, {"minsplit": 20}, {"minbucket": 5}, {"maxdepth": 2}, {"cp": 0.06}],
)
def test_a_wrong_setting_fails(wrong):
    assert not passes(loaded("grid"), **wrong)


def test_a_pruned_tree_is_not_whole():
    assert not passes(loaded("pruned grid"))


def test_ordered_factors_must_be_stated():
    assert not passes(loaded("ordered grid"))
    assert not passes(loaded("grid"), ordered=["f", "g"])
    with pytest.raises(ptree.PtreeError, match=r"\['f', 'g'\].*ordered="):
        rpart.load(json.dumps(FITS["ordered grid"]["tree"]), GRID)


def corruptions(node):
    if node["kind"] == "leaf":
        yield {"label": "abc"[np.argmin(node["counts"])]}
    else:
        yield {"children": [node["children"][1], node["children"][0], *node["children"][2:]]}
        if node.get("missing") in (0, 1):
            yield {"missing": 1 - node["missing"]}
    if node["kind"] == "threshold":
        yield {"threshold": node["threshold"] + 0.5}
    yield {"counts": [node["counts"][0] + 1, *node["counts"][1:]]}


def test_every_corruption_fails():
    document = FITS["grid"]["tree"]
    for position, node in enumerate(document["nodes"]):
        for change in corruptions(node) if any(node["counts"]) else ():
            nodes = [{**each, **change} if i == position else each for i, each in enumerate(document["nodes"])]
            assert not passes({**document, "nodes": nodes}), (position, change)


def test_xor_is_not_split():
    data = ptree.dataset([[0, 0], [0, 1], [1, 0], [1, 1]], list("abba"))
    assert ptree.size(ptree.build(data, rpart.options(minsplit=2, cp=-1))) == 1
    assert not passes(ptree.build(data, ptree.CART), data, minsplit=2)


def test_a_port_may_write_plain_midpoints_and_say_nothing_of_gaps():
    options = ptree.Options(criterion="gini", discrete="subset", max_depth=2)
    assert passes(ptree.build(GRID, options), minsplit=2, maxdepth=2)


def test_levels_and_classes_take_the_types_of_the_data():
    document = {
        "format": "ptree-tree/1",
        "features": [{"name": "n", "kind": "discrete", "values": ["10", "2"]}],
        "classes": ["FALSE", "TRUE"],
        "nodes": [
            {"kind": "discrete", "feature": "n", "values": [["2"], ["10"]], "children": [1, 2], "counts": [1, 1]},
            {"kind": "leaf", "label": "FALSE", "counts": [1, 0]},
            {"kind": "leaf", "label": "TRUE", "counts": [0, 1]},
        ],
    }
    data = ptree.dataset([[2], [10]], [False, True], names=["n"], discrete=["n"])
    tree = rpart.load(json.dumps(document), data)
    assert (tree.values, ptree.predict(tree, data)) == (((2,), (10,)), [False, True])


def test_minsplit_and_minbucket_default_to_each_other():
    def sizes(**given):
        return attrs.astuple(rpart.options(**given))[1:3]

    assert [sizes(), sizes(minsplit=5), sizes(minbucket=4)] == [(20, 7), (5, 2), (12, 4)]
    assert rpart.options() == rpart.Rpart()


@pytest.mark.parametrize(
    "wrong",
    [
        {"method": "anova"},
        {"prior": [0.5, 0.5]},
        {"loss": [[0, 1], [2, 0]]},
        {"usesurrogate": 0},
        {"split": "entropy"},
        {"minsplit": -1},
        {"minsplit": "2"},
        {"minbucket": 2.5},
        {"cp": float("nan")},
        {"maxdepth": 31},
        {"ordered": 5},
    ],
)
def test_a_bad_or_unsupported_option_is_refused_by_name(wrong):
    with pytest.raises(ptree.PtreeError, match=next(iter(wrong))):
        rpart.options(**wrong)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (ptree.dataset([[1], [None]], list("ab")), "'x0'.*gap.*surrogate"),
        (ptree.dataset([[1], [2]], list("ab"), [1, 2]), "weights"),
        (ptree.dataset([[1], [1 + 2**-52]], list("ab")), "midpoint"),
        (ptree.dataset([[1e308], [1.7e308]], list("ab")), "midpoint"),
        (ptree.dataset([[str(i)] for i in range(21)], list("abc") * 7), "21 levels"),
    ],
)
def test_unsupported_data_is_refused(data, message):
    with pytest.raises(ptree.PtreeError, match=message):
        ptree.build(data, rpart.options(minsplit=2))


def test_load_and_audit_refuse_gaps():
    gappy = ptree.dataset([[None, "p", "l"], *GRID.rows[1:]], GRID.labels, names=GRID.features)
    with pytest.raises(ptree.PtreeError, match="surrogate"):
        rpart.load(json.dumps(FITS["grid"]["tree"]), gappy)
    with pytest.raises(ptree.PtreeError, match="surrogate"):
        passes(loaded("grid"), gappy)
