"""rpart's recorded trees, and the dialect's refusals. Nothing here needs R."""

import json

import attrs
import numpy as np
import pytest

import ptree
from ptree.cli import main
from ptree.peers import rpart
from ptree.spec.leaves import cut
from tests.peers.rpart import recorded

FITS, CASES = json.loads(recorded.FILE.read_text()), recorded.cases()
GRID, GRID_SETTINGS = CASES["grid"]


def loaded(name):
    data, settings = CASES[name]
    return rpart.load(json.dumps(FITS[name]["tree"]), data, ordered=settings.get("ordered", ()))


def passes(tree, data=GRID, **changes):
    return ptree.audit(tree, data, rpart.options(**{**GRID_SETTINGS, **changes})).ok


def passes_as(name, tree, **changes):
    data, settings = CASES[name]
    return ptree.audit(tree, data, rpart.options(**{**settings, **changes})).ok


def assert_predicts_as_in_r(name, tree):
    rows = recorded.rows_for(CASES[name][0])
    if tree.schema.regression:
        np.testing.assert_allclose(ptree.predict(tree, rows), FITS[name]["labels"], rtol=1e-14)
    else:
        assert ptree.predict(tree, rows) == FITS[name]["labels"]
        np.testing.assert_allclose(ptree.predict_proba(tree, rows), FITS[name]["shares"], atol=1e-9)


@pytest.mark.parametrize("name", CASES)
def test_a_real_tree_predicts_as_in_r_and_passes_the_audit(name):
    assert_predicts_as_in_r(name, tree := loaded(name))
    assert ptree.from_json(ptree.to_json(tree)) == tree
    assert passes_as(name, tree)


@pytest.mark.parametrize("name", CASES)
def test_build_and_finish_give_the_real_tree(name):
    data, options = CASES[name][0], rpart.options(**CASES[name][1])
    tree = options.finish(ptree.build(data, options), data)
    assert_predicts_as_in_r(name, tree)
    assert ptree.size(tree) == ptree.size(loaded(name))
    assert ptree.audit(tree, data, options, canonical=True).ok


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        *(("grid", each) for each in ({"split": "information"}, {"minsplit": 2}, {"minsplit": 20}, {"minbucket": 5})),
        *(("grid", each) for each in ({"maxdepth": 2}, {"cp": 0.06})),
        ("pruned grid", {"cp": 0.1}),
        *(("numeric survey", each) for each in ({"maxsurrogate": 0}, {"maxsurrogate": 1}, {"cp": 0}, {"cp": 0.2})),
        ("survey", {"prior": [0.3, 0.3, 0.4]}),
        ("survey", {"loss": [[0, 5, 5], [1, 0, 1], [1, 1, 0]]}),
        ("survey with stakes", {"prior": None}),
        ("survey with stakes", {"loss": None}),
        ("survey with stakes", {"loss": [[0, 3, 1], [1, 0, 1], [2, 1, 0]]}),
    ],
)
def test_a_wrong_setting_fails(name, wrong):
    assert not passes_as(name, loaded(name), **wrong)


def test_the_report_finds_the_settings_that_the_tree_shows():
    for name, found in ("survey with stakes", {"prior", "loss"}), ("ordered grid", {"ordered"}):
        data, settings = CASES[name]
        options = rpart.options(**{key: value for key, value in settings.items() if key not in found})
        assert found in map(set, ptree.audit(loaded(name), data, options).passes_under)


@pytest.mark.parametrize("name", ["pruned grid", "survey with stakes", "numeric survey"])
def test_a_leaf_that_cp_would_not_make_fails(name):
    (data, settings), tree = CASES[name], loaded(name)
    for path, node in (visit for visit in ptree.walk(tree) if visit[1].children):
        assert not passes_as(name, ptree.replace(tree, path, cut(node))), path
    assert ptree.audit(cut(tree), data, rpart.options(**settings), allow_early_leaves=True).ok


def test_a_wrong_leaf_is_found_below_a_split_that_saves_nothing_without_it():
    data = ptree.dataset([[x] for x in range(12)], list("aaaaaabbaaaa"))
    options = rpart.options(minsplit=2, cp=0, loss=[[0, 0.7], [0.3, 0]])
    tree = options.finish(ptree.build(data, options), data)
    assert (ptree.size(tree), ptree.audit(tree, data, options).ok) == (7, True)
    tree = ptree.replace(tree, (0, 1), cut(ptree.subtree(tree, (0, 1))))
    assert [each.rule for each in ptree.audit(tree, data, options).findings] == ["cp"]


def test_a_pruned_tree_is_not_whole():
    assert not passes(loaded("pruned grid"))


def test_ordered_factors_must_be_stated():
    assert not passes(loaded("ordered grid"))
    assert not passes(loaded("grid"), ordered=["f", "g"])
    with pytest.raises(ptree.PtreeError, match=r"\['f', 'g'\].*ordered="):
        rpart.load(json.dumps(FITS["ordered grid"]["tree"]), GRID)


def corruptions(node):
    yield {"counts": [node["counts"][0] + 1, *node["counts"][1:]]}
    if node["kind"] == "leaf":
        yield {"label": "abc"[np.argmin(node["counts"])] if "impurity" not in node else node["label"] + 0.01}
        return
    yield {"children": node["children"][::-1]}
    yield {"missing": 1 - node.get("missing", 0)}
    if node["kind"] == "threshold" and node["threshold"] < 1e300:
        yield {"threshold": node["threshold"] + 4}
    if surrogates := node.get("surrogates"):
        yield {"surrogates": surrogates[1:]}
        yield {"surrogates": surrogates + surrogates[:1]}
        yield {"surrogates": [{**surrogates[0], "branches": [1, surrogates[0]["branches"][0]]}, *surrogates[1:]]}
        yield from [{"surrogates": surrogates[::-1]}] * (len(surrogates) > 1)
        yield from [{"missing": None}] * ("missing" in node)


@pytest.mark.parametrize("name", ["pruned grid", "numeric survey"])
def test_every_corruption_fails(name):
    document = FITS[name]["tree"]
    for position, node in enumerate(document["nodes"]):
        for change in corruptions(node) if any(node["counts"]) else ():
            nodes = [{**each, **change} if i == position else each for i, each in enumerate(document["nodes"])]
            assert nodes == document["nodes"] or not passes_as(name, {**document, "nodes": nodes}), (position, change)


def test_a_row_stays_at_a_node_whose_children_are_as_large():
    data = ptree.dataset([[x, z] for x in (1, 2) for z in (1, 2, 2)], [0, 1, 1, 10, 10, 10], regression=True)
    options = rpart.options(minsplit=2, cp=0)
    tree = options.finish(ptree.build(data, options), data)
    assert ptree.predict(tree, [[None, 1], [1, 1]]) == [32 / 6, 0]
    assert sum(bool(step.candidates) for step in ptree.explain(tree, data, options).steps) == 2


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
        {"method": "poisson"},
        {"cost": [1, 2]},
        {"surrogatestyle": 1},
        {"prior": [0.5, 0.6]},
        {"prior": "0.5,0.5"},
        {"loss": [[1, 1], [2, 0]]},
        {"loss": [0, 1, 2, 0]},
        {"maxsurrogate": -1},
        {"ordered": {"size": "lo"}},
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


TWO = ptree.dataset([["p"], ["q"]], list("ab"))
NUMERIC = ptree.dataset([[1], [2]], [1, 2], regression=True)


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (ptree.dataset([[1], [2], [3]], list("aba"), [1, 2, 0]), {}, "weight 0"),
        (ptree.dataset([[1], [1 + 2**-52]], list("ab")), {}, "midpoint"),
        (ptree.dataset([[1e308], [1.7e308]], list("ab")), {}, "midpoint"),
        (ptree.dataset([[f"level {i}"] for i in range(21)], list("abc") * 7), {}, "21 levels"),
        (ptree.dataset([[None], [None]], list("ab")), {}, "every feature is missing"),
        (TWO, {"method": "anova"}, "needs a numeric target"),
        (TWO, {"prior": [0.2, 0.3, 0.5]}, "prior has 3 entries"),
        (TWO, {"prior": [0, 1]}, "prior of 0"),
        (TWO, {"ordered": {"x0": ["p", "r"]}}, "does not list the level 'q'"),
        (TWO, {"ordered": "x0:p,q,p"}, "twice"),
        (NUMERIC, {"method": "class"}, "needs classes"),
        (NUMERIC, {"loss": [[0, 1], [2, 0]]}, "for classes"),
        (NUMERIC, {"minbucket": 0}, "minbucket=0"),
    ],
)
def test_unsupported_data_is_refused(data, settings, message):
    with pytest.raises(ptree.PtreeError, match=message):
        ptree.build(data, rpart.options(minsplit=2, **settings))


@pytest.mark.parametrize("name", ["grid", "survey with stakes", "numeric survey"])
def test_a_tree_that_does_not_fit_its_data_is_refused(name):
    data = CASES[name][0]
    scaled = np.where(np.arange(len(data.cells))[:, None] == 0, 2 * data.cells, data.cells)
    others = [{"cells": scaled}, {"weights": 2 * data.weights}, {"cells": data.cells[:, ::-1]}]
    others += [{"numbers": data.numbers + 1}] * data.schema.regression
    for other in data.take(range(1, len(data))), *(attrs.evolve(data, **change) for change in others):
        with pytest.raises(ptree.PtreeError, match="does not fit the data"):
            rpart.load(json.dumps(FITS[name]["tree"]), other)


def test_an_order_is_declared_on_the_command_line(tmp_path, capsys):
    (file := tmp_path / "sizes.csv").write_text("size,hue,y\n" + "lo,r,a\nmid,r,b\nhi,r,b\n" * 10)
    command = ["build", str(file), "-a", "rpart", "--peer-option", "ordered=hue:r,g", "--peer-option"]
    assert main([*command, "ordered=size"]) == 2
    assert "ordered=size:LOW,MIDDLE,HIGH" in capsys.readouterr().err
    for order in "size:lo,mid,hi", "size:lo < mid < hi":
        assert main([*command, f"ordered={order}"]) == 0
        assert capsys.readouterr().out == "size = lo: a (10)\nsize in {mid, hi} or missing: b (20)\n"
