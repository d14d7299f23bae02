"""An ensemble's answers, worked by hand, and its stored forms."""

import copy
import enum
import json
import math
import pickle
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve

import ptree
from ptree.cli import main
from ptree.data.align import cells_for
from ptree.prediction.rounding import answers_with_error

RELEASED = Path(__file__).with_name("released")
BOOSTER, FOREST = ((RELEASED / name).read_text(encoding="utf-8") for name in ("booster.json", "forest.json"))
ROWS = [[1], [2], [None]]


def stump(low, high):
    """The first number is for x0 = 1, and the second for x0 = 2. A missing value gets their mean."""
    return ptree.build(ptree.dataset([[1], [2]], [low, high], regression=True))


def booster(link, classes=(), start=(1.0,), outputs=(0, 0)):
    schema = stump(0, 1).schema
    schema = ptree.Schema(schema.features, classes) if classes else schema
    return ptree.Ensemble((stump(-2, 2), stump(0, 1)), schema, "sum", start, outputs, link)


def logistic(margin):
    return 1 / (1 + math.exp(-margin))


@pytest.mark.parametrize(("link", "inverse"), [("identity", float), ("exp", math.exp), ("logistic", logistic)])
def test_a_booster_of_numbers(link, inverse):
    expected = pytest.approx([inverse(margin) for margin in (-1, 4, 1.5)])
    assert ptree.predict(booster(link), ROWS) == expected
    assert [ptree.predict_one(booster(link), row) for row in ROWS] == expected
    assert ptree.predict(booster(link), []) == []


def test_a_booster_of_two_classes_gives_a_tie_to_the_first():
    model = booster("logistic", ("no", "yes"), start=(-0.5,))
    assert ptree.predict(model, ROWS) == [ptree.predict_one(model, row) for row in ROWS] == ["no", "yes", "no"]
    assert ptree.predict_proba_one(model, [2]) == pytest.approx((logistic(-2.5), logistic(2.5)))
    assert ptree.predict_proba(evolve(model, start=(-1e6,)), ROWS).tolist() == [[1, 0]] * 3


def test_a_booster_of_three_classes():
    model = booster("softmax", ("a", "b", "c"), start=(1000.0, 1000.5, 1000.0), outputs=(2, 0))
    powers = np.exp([[0, 0.5, -2], [1, 0.5, 2], [0.5, 0.5, 0]])
    np.testing.assert_allclose(ptree.predict_proba(model, ROWS), powers / powers.sum(axis=1, keepdims=True))
    assert ptree.predict(model, ROWS) == ["b", "c", "a"]


def test_a_booster_may_start_from_a_whole_number():
    assert ptree.predict(booster("identity", start=(1,)), ROWS) == [-1, 4, 1.5]


def test_any_margin_above_zero_gives_the_second_class():
    assert ptree.predict(booster("logistic", ("no", "yes"), start=(-0.499,)), ROWS) == ["no", "yes", "yes"]


def test_the_margins_of_one_row_do_not_drown_those_of_another():
    model = evolve(booster("softmax", ("a", "b", "c"), (0.0,) * 3), trees=(stump(0, 5000),), outputs=(0,))
    assert ptree.predict_proba(model, ROWS[:2]).tolist() == [[1 / 3] * 3, [1, 0, 0]]


def test_a_forest_of_three_classes():
    trees = tuple(ptree.build(ptree.dataset(ROWS[:2], list(labels), classes=list("abc"))) for labels in ("ab", "ac"))
    assert ptree.predict_proba(ptree.Ensemble(trees, trees[0].schema), ROWS[:2]).tolist() == [[1, 0, 0], [0, 0.5, 0.5]]


def test_an_ensemble_refuses_the_rows_that_its_library_refuses():
    tree = ptree.build(ptree.dataset([[1, "p"], [2, "q"]], [0, 1], regression=True))
    forest = ptree.Ensemble((tree,), tree.schema, "mean")
    rows = {"missing": [[1, "q"], [2, None], [1, None]], "unseen": [[1, "q"], [2, "r"], [1, "r"]]}
    messages = {
        "missing": "has no 'x1', and the model takes no missing values; fill in the value",
        "unseen": "has a value of 'x1' that the model never saw, and the model has no answer for it; make the value a",
    }
    for refused, other in ("missing", "unseen"), ("unseen", "missing"):
        strict = evolve(forest, refuses=(refused,))
        assert list(ptree.predict(strict, rows[other])) == [0, 1, 0]
        with pytest.raises(ptree.PtreeError, match=re.escape(f"row 1 (counting from 0) {messages[refused]}")):
            ptree.predict(strict, rows[refused])


def test_a_forest_takes_the_mean():
    assert ptree.predict(ptree.Ensemble((stump(-2, 2), stump(0, 1)), stump(0, 1).schema), ROWS) == [-1, 1.5, 0.25]


def test_the_rounding_error_covers_a_sum_in_float32_but_not_another_leaf():
    leaves = np.random.default_rng(0).normal(size=300)
    model = ptree.Ensemble(tuple(stump(x, x + 1) for x in leaves), stump(0, 1).schema, "sum", (100.0,), (0,) * 300)
    answer, error = (each.item() for each in answers_with_error(model, cells_for([[1]], model.schema), "float32"))
    assert 0 < abs(np.cumsum([100, *leaves], dtype=np.float32).item(-1) - answer) < error < 0.1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"trees": ()}, "at least one tree"),
        ({"trees": [stump(0, 1)]}, "trees must be a tuple"),
        ({"trees": (1, 2)}, "expected a tree"),
        ({"trees": (stump(0, 1), ptree.build(ptree.dataset([[1], [2]], ["a", "b"])))}, "tree 1 must predict"),
        ({"schema": ptree.Schema((), (), "squared_error")}, "other features"),
        ({"combine": "mean"}, "a forest has no start"),
        ({"link": "softmax"}, "does not fit a numeric target"),
        ({"link": "probit"}, "link must be one of"),
        ({"start": (math.nan,)}, "one finite number"),
        ({"outputs": (0,)}, "for each tree"),
        ({"outputs": (0, 1)}, "from 0 to 0"),
    ],
)
def test_an_ensemble_that_makes_no_sense_is_refused(changes, message):
    with pytest.raises(ptree.PtreeError, match=message):
        evolve(booster("identity"), **changes)


@pytest.mark.parametrize("function", [ptree.to_text, ptree.to_svg, ptree.to_dot, ptree.rules, ptree.depth])
def test_a_function_of_one_tree_says_so(function):
    model = ptree.from_json(BOOSTER)
    assert function(model.trees[0])
    with pytest.raises(ptree.PtreeError, match=r"single tree.*model\.trees\[0\]"):
        function(model)


def test_the_stored_samples_give_their_libraries_answers():
    """The figures are those of LightGBM 4.7 and scikit-learn 1.9. Never write these files again."""
    boosted, forest = ptree.from_json(BOOSTER), ptree.from_json(FOREST)
    theirs = [
        [0.34790552704314026, 0.29856781631598517, 0.3535266566408746],
        [0.4282348676622729, 0.2728438193711971, 0.2989213129665299],
        [0.3852301760846353, 0.2814783616108278, 0.33329146230453693],
    ]
    rows = [[-1, "w", 10], [0.5, "new", 30], [None, None, None]]
    np.testing.assert_allclose(ptree.predict_proba(boosted, rows), theirs, rtol=1e-14)
    assert ptree.predict_proba(forest, [[1], [3], [None]]).tolist() == [[1, 0], [0.625, 0.375], [0.125, 0.875]]
    assert [ptree.to_json(each) + "\n" for each in (boosted, forest)] == [BOOSTER, FOREST]
    assert pickle.loads((RELEASED / "ensembles.pickle").read_bytes()) == (boosted, forest)


def test_every_field_survives_json_pickling_and_copying():
    model = evolve(booster("exp"), precision="float32", refuses=("missing",))
    copies = [ptree.from_json(ptree.to_json(model)), pickle.loads(pickle.dumps(model)), copy.deepcopy(model)]
    assert set(copies) == {model} != {booster("exp")}


def test_the_example_of_the_specification():
    page = (Path(__file__).parents[2] / "docs" / "specification.md").read_text(encoding="utf-8")
    model = ptree.from_json(re.search(r'\{"format": "ptree-ensemble/1".*?(?=```)', page, re.DOTALL)[0])
    assert ptree.predict_proba(model, [[40], [None]])[:, 1] == pytest.approx([logistic(-0.75), logistic(0.25)])


def test_the_caller_can_name_the_classes_and_the_kind():
    Letter = enum.Enum("Letter", {"A": "a", "B": "b"})
    assert ptree.predict(ptree.from_json(FOREST, Letter, ensemble=True), [[1], [6]]) == [Letter.A, Letter.B]
    with pytest.raises(ptree.PtreeError, match="a single tree is needed"):
        ptree.from_json(FOREST, ensemble=False)
    with pytest.raises(ptree.PtreeError, match="not an ensemble"):
        ptree.from_json(ptree.to_json(stump(0, 1)), ensemble=True)


def damaged(text, path, value):
    holder = document = json.loads(text)
    for step in path[:-1]:
        holder = holder[step]
    if value is ...:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return json.dumps(document)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["format"], "ptree-ensemble/2", "unknown format"),
        (["combine"], ..., '"combine" is missing'),
        (["combine"], "mean", 'a forest has no "start"'),
        (["start"], [0, 0, math.inf], "a finite number"),
        (["start"], [0, 0, 0, 0], "one finite number for each output"),
        (["link"], "logistic", "does not fit 3 classes"),
        (["refuses"], ["all"], 'each of "refuses" must be'),
        (["costs"], [[0, 1, 2], [1, 0, 1], [1, 1, 0]], "cannot have costs"),
        (["trees"], [], "at least one tree"),
        (["trees", 1, "output"], 3, 'tree 1: "output" must be a whole number from 0 to 2'),
        (["trees", 2, "nodes", 0, "children"], [1, 0], "tree 2: node 0: its child 0 is the root"),
        (["trees", 0, "nodes", 1, "label"], "low", 'tree 0: node 1: "label" must be a finite number'),
    ],
)
def test_damage_is_named(path, value, message):
    with pytest.raises(ptree.PtreeError, match=re.escape(message)):
        ptree.from_json(damaged(BOOSTER, path, value))


@pytest.mark.parametrize("text", [BOOSTER, FOREST], ids=["booster", "forest"])
def test_no_damage_gives_another_kind_of_error(text):
    document = json.loads(text)
    paths = [[key] for key in document] + [["trees", 0]] + [["trees", 0, key] for key in document["trees"][0]]
    for path in paths:
        for value in ..., None, True, -1, 1e308, "sum", [], [None], [[]], {}:
            with suppress(ptree.PtreeError):
                model = ptree.from_json(damaged(text, path, value))
                assert ptree.from_json(ptree.to_json(model)) == model


def test_evaluation_and_the_commands(tmp_path, capsys):
    forest, table = str(RELEASED / "forest.json"), tmp_path / "rows.csv"
    table.write_text("x0,y\n1,a\n3,b\n6,b\n,b\n")
    assert ptree.evaluate(ptree.from_json(FOREST), ptree.dataset([[1], [3], [6]], list("abb"))).correct == 2
    assert ptree.evaluate(booster("identity"), ptree.dataset(ROWS[:2], [0, 1], regression=True)).mean_squared_error == 5
    assert main(["predict", forest, str(table)]) == main(["evaluate", forest, str(table)]) == 0
    assert capsys.readouterr().out.startswith("prediction\na\na\nb\nb\naccuracy 75.0%")
    assert main(["importances", forest]) == 2
    assert "needs a single tree" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "advises"), [('{"learner": {}}', True), ("tree\nversion=v4", True), (FOREST[:99], False)]
)
def test_a_librarys_own_file_gets_advice_but_a_damaged_file_does_not(tmp_path, capsys, text, advises):
    (tmp_path / "model").write_text(text)
    assert main(["show", str(tmp_path / "model")]) == 2
    assert ("ptree.peers.load" in capsys.readouterr().err) == advises
