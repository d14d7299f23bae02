"""`ptree fit`, `cross-validate`, `importances` and `why`; classes that matter more; and numeric targets."""

import json
import shlex
from io import StringIO
from pathlib import Path

import pytest
from attrs import evolve

import ptree
from ptree.cli import main

ROWS = [(i, f"guest {i}", i * 37 % 60, "pqr"[i % 3]) for i in range(60)]
GUESTS = "id,name,age,room,fare\n" + "".join(
    f"{i},{name},{age},{room},{'Half' if age < 15 or i == 1 else 'Full'}\n" for i, name, age, room in ROWS
)
PRICES = "age,room,price\n" + "".join(f"{age},{room},{(age > 29) * 50 + i / 8}\n" for i, _, age, room in ROWS)
WEATHER = ptree.textbook.load("weather-numeric")


def read(text, **arguments):
    return ptree.read_csv(StringIO(text), **arguments)


def saved(name):
    return ptree.from_json(Path(name).read_text(encoding="utf-8"))


def test_fit_reports_and_saves(run):
    code, out, err = run("fit d.csv -o t.json --display-depth 1", d_csv=GUESTS)
    assert (code, err, saved("t.json")) == (0, "", ptree.fit(read(GUESTS)))
    # One of the 16 halves is an exception, and the held-out row nearest to the cut falls on its wrong side.
    held_out = ptree.cross_validate(read(GUESTS), ptree.fit, folds=5, seed=0).overall
    assert held_out.correct == 58
    assert out.splitlines() == [
        "Predicting fare (2 classes) from 2 features of 60 rows.",
        "The target is the last column; --target names another.",
        "Left out, as ids or free text: id, name.",
        "",
        "age <= 14.5: Half (15)",
        "age > 14.5: Full (45, 1 wrong)",
        "",
        "2 leaves, depth 1.",
        "",
        "on held-out rows (5 folds)  accuracy  balanced accuracy    AUC  Brier score",
        f"the tree                       96.7%              95.7%  {held_out.auc:.3f}        {held_out.brier:.3f}",
        "always the commonest class     73.3%              50.0%  0.500        0.196",
        "",
        "The score assumes that rows are independent. If some share a person or a site, use --groups.",
        "",
        "feature  importance",
        "age          100.0%",
    ]
    assert run("predict t.json new.csv", new_csv="age,room\n3,p\n") == (0, "prediction\nHalf\n", "")
    assert run("evaluate t.json d.csv")[::2] == (0, "")


def test_fit_refuses_until_it_is_told_what_a_column_means(run):
    visits = "patient_id,pulse,y\n" + "".join(f"{i % 30},{i},{i % 30 * 7 % 11 < 5}\n" for i in range(120))
    code, _, err = run("fit v.csv", v_csv=visits)
    assert (code, "--groups" in err, "--features" in err) == (2, True, True)
    assert "each patient_id were held out together (30 groups)" in run("fit v.csv --groups patient_id --folds 2").out
    assert run("fit v.csv --features patient_id,pulse --folds 0").code == 0

    counts = "a,y,n\np,yes,90\np,no,10\nq,yes,10\nq,no,90\n"
    code, _, err = run("fit c.csv --target y --weights n", c_csv=counts)
    assert (code, "--counts" in err) == (2, True)
    assert "the tree                       90.0%" in run("fit c.csv --target y --counts n").out


@pytest.mark.parametrize(
    ("text", "flags", "fix"),
    [
        (
            "patient_id,x,y\n" + "".join(f"{i % 30},{i},{i % 30 % 7 < 3}\n" for i in range(90)),
            "",
            "--groups patient_id",
        ),
        ("a,n,y\np,90,yes\np,10,no\nq,10,yes\nq,90,no\n", "--weights n", "--counts n"),
    ],
    ids=["visits", "counts"],
)
def test_cross_validate_refuses_rows_that_cannot_be_held_out_singly(run, text, flags, fix):
    code, _, err = run(f"cross-validate d.csv --folds 2 {flags}", d_csv=text)
    assert (code, fix.split()[0] in err) == (2, True)
    assert run(f"cross-validate d.csv --folds 2 {fix}").code == 0


@pytest.mark.parametrize(
    ("flags", "accuracies"),
    [
        ("--class-weight balanced", {"commonest": "75.0%"}),
        ("--costs bad,good=5", {"commonest": "75.0%", "cheapest": "25.0%"}),
    ],
)
def test_the_baseline_gives_every_row_the_same_class(run, flags, accuracies):
    loans = "x,y\n" + "".join(f"{i},{'bad' if i < 13 else 'good'}\n" for i in range(52))
    lines = map(str.split, run(f"fit l.csv {flags}", l_csv=loans).out.splitlines())
    assert {words[2]: words[4] for words in lines if words[:1] == ["always"]} == accuracies


def test_build_says_that_class_weights_change_its_rates(run):
    _, out, err = run("build d.csv --class-weight balanced -f table", d_csv="x,y\n1,a\n2,b\n2,b\n")
    assert "a weighted rate" in out
    assert "ptree fit --class-weight" in err


def test_fit_lists_true_rates_within_its_limits(run):
    loans = "x,y\n" + "".join(
        f"{x},{'bad' if i < bad else 'good'}\n" for x, bad in [(1, 2), (2, 24)] for i in range(200)
    )
    out = run("fit l.csv --class-weight balanced --max-leaves 2 -f table", l_csv=loans).out
    assert "x > 1.5    200         bad     12.0%      88.0%" in out
    assert "mean cost" in out
    for limit in "--max-depth 0", "--max-leaves 1", "--min-branch-rows 201":
        assert "\n1 leaf" in run(f"fit l.csv --folds 0 {limit}").out


@pytest.mark.parametrize("odd_one", [99999, 150])
def test_fit_names_the_row_that_holds_most_of_the_variance(run, odd_one):
    prices = "x,y\n" + "".join(f"{i},{odd_one if i == 7 else 100 * (1 + i // 50) + i % 7}\n" for i in range(100))
    assert ("line 9 (99999)" in run("fit p.csv --folds 0 --regression", p_csv=prices).out) == (odd_one == 99999)
    assert ("variance" in run("fit p.csv --folds 0 --regression").out) == (odd_one == 99999)


def test_cross_validate_writes_its_held_out_predictions(run):
    assert run("cross-validate d.csv --folds 4 --predictions p.csv", d_csv="x,y\n1,a\n2,a\n8,=b\n9,=b\n").code == 0
    assert Path("p.csv").read_text().splitlines()[:2] == ["line,actual,prediction,'=b,a", "2,a,a,0.0,1.0"]
    assert run("cross-validate d.csv --folds 4 --predictions d.csv").code == 2
    assert run("cross-validate d.csv --folds 4 --predictions p.csv -o p.csv").code == 2


def test_fit_leaves_standard_output_to_a_tree_that_goes_there(run):
    code, out, err = run("fit d.csv -f json", d_csv=GUESTS)
    assert (code, ptree.from_json(out)) == (0, ptree.fit(read(GUESTS)))
    assert "id, name" in err


@pytest.mark.parametrize(
    ("cells", "flags", "kind"),
    [
        ([i / 8 for i in range(60)], "", "a number"),
        ([0] * 30 + list(range(30)), "", "a number"),
        (list(range(30)) * 2, "", "30 classes"),
        (list(range(30)) * 2, "--regression", "a number"),
        (["a"], "", "1 class"),
    ],
)
def test_fit_tells_numbers_from_classes(run, cells, flags, kind):
    text = "x,y\n" + "".join(f"{i % 7},{cell}\n" for i, cell in enumerate(cells))
    code, out, _ = run(f"fit d.csv --folds 2 {flags}", d_csv=text)
    assert (code, out.startswith(f"Predicting y ({kind})")) == (0, True)
    assert ("--regression" in out, "always the mean" in out) == (kind == "30 classes", kind == "a number")


def test_cross_validation_prunes_and_reweighs_inside_each_fold(run):
    def learn(training):
        return ptree.choose_alpha(ptree.reweigh(training, "balanced"), ptree.CART, folds=3, seed=2).tree

    expected = ptree.cross_validate(WEATHER, learn, folds=3, seed=2)
    line = "cross-validate textbook:weather-numeric -a cart --folds 3 --seed 2"
    pruned = f"{line} --class-weight balanced --prune cost-complexity --alpha cv"
    assert run(f"{pruned} --by-class") == (0, expected.to_text(by_class=True) + "\n", "")
    assert [fold["accuracy"] for fold in json.loads(run(f"{pruned} -f json").out)["folds"]] == [
        fold.accuracy for fold in expected.folds
    ]
    assert run(line).out == f"{ptree.cross_validate(WEATHER, ptree.CART, folds=3, seed=2)}\n"


def test_alpha_cv_grows_the_whole_tree_once(run, monkeypatch):
    grown, engine = [], ptree.engine.growing.build
    monkeypatch.setattr("ptree.engine.growing.build", lambda *given: grown.extend(given[1]) or engine(*given))
    for command in "build", "explain":
        assert run(f"{command} textbook:weather --prune cost-complexity --alpha cv --folds 2").code == 0
    assert [weights.sum() for weights in grown] == [14, 7, 7] * 2


def test_evaluate_by_class_and_with_costs(run):
    run("build d.csv -o t.json", d_csv="x,y\n1,ill\n2,well\n")
    line = "evaluate t.json v.csv --costs ILL,well=5"
    text = run(f"{line} --by-class", v_csv="x,y\n1,ill\n2,ill\n2,well\n2,well\n1,other\n").out
    assert "accuracy 60.0% (3 of 5), cost 6 (1.2 a row)" in text
    assert "balanced accuracy 50.0%" in text
    run(f"{line} -o scores.json")
    assert json.loads(Path("scores.json").read_text()) == {
        **{"weight": 5, "correct": 3, "accuracy": 0.6, "balanced_accuracy": 0.5, "cost": 6, "error": 1.2},
        **{"classes": ["ill", "well", "other"], "confusion": [[1, 1, 0], [0, 2, 0], [1, 0, 0]]},
        **{"precision": [0.5, 2 / 3, None], "recall": [0.5, 1, 0]},
        **{"auc": pytest.approx((7 / 12 + 5 / 6 + 1 / 2) / 3), "brier": pytest.approx(4 / 5)},
    }


def test_importances_and_why(run):
    run("build textbook:weather-numeric -o t.json")
    tree = saved("t.json")
    assert json.loads(run("importances t.json --criterion entropy -f json").out) == ptree.importances(tree, "entropy")
    assert run("importances t.json").out.split()[-4:] == ["outlook", "25.3%", "temperature", "0.0%"]
    sunny, unknown = (ptree.why(tree, [outlook, None, 90, None]) for outlook in ("sunny", None))
    assert run("why t.json --row outlook=sunny,humidity=90") == (0, f"{sunny}\n", "")
    new = "outlook,temperature,humidity,windy\nSunny,,90,\n?,,90,\n"
    assert run("why t.json new.csv", new_csv=new).out == f"line 2\n{sunny}\n\nline 3\n{unknown}\n"
    assert run("why t.json new.csv --line 3").out == f"line 3\n{unknown}\n"


@pytest.mark.parametrize(
    ("flags", "changes", "factors"),
    [
        ("--max-leaves 3 --min-branch-rows 2", {"max_leaves": 3, "min_branch_rows": 2}, {}),
        ("--min-split-weight 6 --no-reuse-continuous", {"min_split_weight": 6, "reuse_continuous": False}, {}),
        ("--missing-policy learned", {"missing_policy": "learned"}, {}),
        ("--discrete ordered-subset", {"discrete": "ordered_subset"}, {}),
        ("--max-depth 1 --costs No,yes=3", {"max_depth": 1, "costs": {("no", "yes"): 3}}, {}),
        ("--class-weight balanced", {}, "balanced"),
        ("--class-weight NO=3,yes=0.5", {}, {"no": 3, "yes": 0.5}),
    ],
)
def test_options_and_class_weights_reach_build_and_audit(run, flags, changes, factors):
    run(f"build textbook:weather-numeric {flags} -o t.json")
    assert saved("t.json") == ptree.build(ptree.reweigh(WEATHER, factors), evolve(ptree.ID3, **changes))
    assert run(f"audit t.json textbook:weather-numeric {flags} --canonical").code == 0


def test_an_audits_advice_on_costs_can_be_followed(run):
    Path("d.csv").write_text('x,y\n1,"ill, very"\n1,well\n1,well\n')
    assert main(["build", "d.csv", "--costs", '"ill, very",well=5', "-o", "t.json"]) == 0
    code, out, _ = run("audit t.json d.csv")
    advice = out.partition("It would pass with:\n")[2].splitlines()[0]
    assert (code, main(["audit", "t.json", "d.csv", *shlex.split(advice)])) == (1, 0)


@pytest.mark.parametrize("name", ["d.csv", "d.arff"])
def test_a_numeric_target_through_every_command(run, name):
    header = "@relation r\n@attribute age real\n@attribute room {p,q,r}\n@attribute price real\n@data\n"
    assert (
        run(f"build {name} -a regression -o t.json", d_csv=PRICES, d_arff=header + PRICES.partition("\n")[2]).code == 0
    )
    data = read(PRICES, regression=True)
    assert saved("t.json") == ptree.build(data)
    assert tuple(map(float, run(f"predict t.json {name}").out.split()[1:])) == data.labels
    assert json.loads(run(f"evaluate t.json {name} -f json").out)["r_squared"] == 1
    assert run(f"audit t.json {name} --canonical").code == 0
    assert "Split on age" in run(f"explain {name} --tree t.json --display-depth 0").out
    assert "root mean squared error" in run(f"cross-validate {name} --regression").out

    run(f"build {name} --criterion poisson --max-depth 1 -o p.json")
    assert saved("p.json") == ptree.build(data, evolve(ptree.REGRESSION, criterion="poisson", max_depth=1))
    assert "--criterion poisson" in run(f"audit p.json {name} --max-depth 1").out
    assert [run(f"diff t.json {other} {name}").code for other in ("t.json", "p.json")] == [0, 1]
    assert ptree.from_json(run(f"build {name} -a rpart -f json").out).schema.regression


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit g.csv --folds 1", "--folds must be 0, or 2 or more"),
        ("fit g.csv -o g.csv", "would overwrite an input"),
        ("fit g.csv --regression", "regression needs numbers, but the target 'fare' holds 'Half'"),
        ("fit g.csv --costs Hlaf,Full=2", "did you mean 'Half'?"),
        ("fit g.csv --costs Half,Full=2 --costs half,full=3", "two costs"),
        ("fit g.csv --costs Half=2", "ACTUAL,PREDICTED=COST"),
        ("fit g.csv --class-weight Half=-1", "CLASS=FACTOR"),
        ("fit p.csv --class-weight balanced", "--class-weight needs classes"),
        ("build p.csv --regression --costs 1,2=3", "--costs needs classes"),
        ("build p.csv --regression -a c45", "--algorithm c45 is for classes"),
        ("build p.csv --regression -a j48", "J48 needs classes"),
        ("predict t.json p.csv --probabilities", "--probabilities needs classes"),
        ("evaluate t.json p.csv --by-class", "--by-class needs classes"),
        ("importances t.json --criterion gini", "--criterion needs classes"),
        ("cross-validate g.csv --one-standard-error", "applies only"),
        ("why t.json", "either FILE"),
        ("why t.json p.csv --line 1", "no row on line 1"),
    ],
)
def test_bad_input(run, line, message):
    run("build p.csv --regression --max-depth 0 -o t.json", p_csv=PRICES, g_csv=GUESTS)
    code, out, err = run(line)
    assert (code, out) == (2, "")
    assert message in err
