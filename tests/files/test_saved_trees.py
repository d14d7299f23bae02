"""A saved tree knows how to read new rows."""

import json
import pickle
from io import StringIO

import pandas as pd
import pytest

import ptree

MARKED = "temp,y\n10,cold\n12,cold\n30,hot\n31,hot\n32,hot\n-999,hot\n"
THOUSANDS = "price\ty\n950\tlow\n900\tlow\n1.200\thigh\n1.500\thigh\n"
RICH = (
    "id;day;load;price;y;flag\n1;31/01/2024;1 kg;950;a;0\n2;01/02/2024;2 kg;-;a;1\n3;02/03/2024;8 kg;1.200;b;0\n"
    "4;01/04/2024;9 kg;1.500;b;1\n"
)
BUILD_RICH = "build d.csv -t y --ignore flag --missing - --decimal , -o t.json"
SAVED = pytest.mark.parametrize(
    "again", [lambda tree: ptree.from_json(ptree.to_json(tree)), lambda tree: pickle.loads(pickle.dumps(tree))]
)


def grow(text, **arguments):
    return ptree.build(ptree.read_csv(StringIO(text), **arguments))


def predict(tree, text, **arguments):
    return ptree.predict(tree, ptree.read_rows(StringIO(text), tree, **arguments))


@SAVED
def test_markers(again):
    tree = again(grow(MARKED, missing=["-999"]))
    assert predict(tree, "temp\n-999\n-999.0\n?\n-998\n") == ["hot", "hot", "hot", "cold"]
    assert predict(tree, "temp\n-999\nnone\n", missing=["none"]) == ["hot", "hot"]
    plainly_read = ptree.read_csv(StringIO("temp,y\n-999,hot\n"))
    for rows in plainly_read, [[-999]], pd.DataFrame({"temp": [-999]}):
        assert ptree.predict(tree, rows) == ["hot"]
    assert ptree.evaluate(tree, plainly_read).accuracy == 1
    for row in [-999], [-999.0], {"temp": -999}:
        assert ptree.predict_one(tree, row) == ptree.why(tree, row).label == "hot"
        assert ptree.predict_proba_one(tree, row) == pytest.approx([1 / 3, 2 / 3])


@SAVED
def test_the_decimal_mark(again):
    tree = again(grow(THOUSANDS, decimal=","))
    assert predict(tree, THOUSANDS) == ["low", "low", "high", "high"]
    assert predict(tree, "id;price\n1;1.200\n") == ["high"]
    assert predict(tree, "price\n1.200\n0.5\n") == ["low", "low"]  # this file shows its own
    for text in "price,other\n1.200,0.5\n", "id,price\n1,1.200\n":  # these suggest a decimal point
        with pytest.raises(ptree.PtreeError, match="--decimal"):
            predict(tree, text)
        assert predict(tree, text, decimal=",") == ["high"]
    with pytest.raises(ptree.PtreeError, match=r"could be 1\.200 or 1200"):
        ptree.predict(tree, ptree.read_csv(StringIO("price\ty\n95\tlow\n1.200\thigh\n")))
    whole = again(grow("price;z;y\n900;0,5;low\n1200;0,5;high\n"))
    assert predict(whole, "price;z\n1.200;1\n") == ["high"]


@SAVED
def test_units_and_dates(again):
    tree = again(grow("x,y\n1%,a\n9%,b\n"))
    assert predict(tree, "x\n2%\n8\n") == ["a", "b"]
    for cells, message in ("8 kg", "the unit 'kg'"), ("0.08\n0.5\n1.2", "a share or a percentage"):
        with pytest.raises(ptree.PtreeError, match=message):
            predict(tree, f"x\n{cells}\n")
    with pytest.raises(ptree.PtreeError, match="numbers in kg, but the tree was grown on numbers in %"):
        ptree.evaluate(tree, ptree.read_csv(StringIO("x,y\n1 kg,a\n9 kg,b\n")))
    dated = again(grow("x,y\n01/02/2024,a\n01/06/2024,b\n", dates="dmy"))
    assert predict(dated, "x\n12/01/2024\n01/12/2024\n") == ["a", "b"]
    assert predict(dated, "x\n12/01/2024\n01/12/2024\n", dates="mdy") == ["b", "a"]
    with pytest.raises(ptree.PtreeError, match="45322 is not a date"):
        predict(dated, "x\n45322\n")


@SAVED
def test_the_targets_name_and_the_spelling(again):
    tree = again(grow("x,label,flag\n1,0,1\n2,0,1\n3,1,0\n4,1,0\n", target="label", ignore=["flag"]))
    with pytest.raises(ptree.PtreeError, match="no column 'label'"):
        ptree.read_csv(StringIO("x,flag\n1,1\n4,0\n"), like=tree)
    half = ptree.read_csv(StringIO("x,flag,Label\n1,1,\n3,0,1\n4,0,1\n"), like=tree, drop_unlabelled=True)
    assert half.labels == ("1", "1")
    assert predict(again(grow("x,y\nPolish,a\nrain,b\nrain,b\n", spelling="exact")), "x\npolish\n") == ["b"]


def test_a_tree_from_named_columns_knows_its_targets_name():
    frame = pd.DataFrame({"x": [1, 4], "label": [0, 1]})
    for data in (frame, "label"), (frame.to_dict("records"), "label"), (frame[["x"]], frame["label"]):
        tree = ptree.from_json(ptree.to_json(ptree.build(ptree.dataset(*data))))
        assert ptree.read_csv(StringIO("label,x,flag\n0,1,1\n1,4,0\n"), like=tree).labels == (0, 1)
        with pytest.raises(ptree.PtreeError, match="no column 'label'"):
            ptree.read_csv(StringIO("x,flag\n1,1\n4,0\n"), like=tree)
    assert ptree.dataset(frame[["x"]], frame["x"] > 2).schema.reading.target is None  # that name is a feature's


def test_equality_counts_what_is_measured_and_not_how_it_was_spelt():
    plain = ptree.build(ptree.dataset([[1.5], [2.5]], ["a", "b"], names=["x"]))
    read = grow("x;label\n1,5;a\n2,5;b\n", missing=["-"])
    assert (read, hash(read)) == (plain, hash(plain))
    assert set(json.loads(ptree.to_json(plain))) == {"format", "features", "classes", "nodes"}
    assert grow("x,y\n31/01/2024,a\n") == grow("x,y\n2024-01-31,a\n")
    assert grow("x,y\n1.5 kg,a\n2.5 kg,b\n") not in (plain, grow("x,y\n1.5 lb,a\n2.5 lb,b\n"))


@pytest.mark.parametrize(
    "line",
    [
        "evaluate t.json d.csv",
        "audit t.json d.csv",
        "audit t.json d.csv --features price,load,day",
        "explain d.csv --tree t.json",
        "diff t.json t.json d.csv",
    ],
)
def test_every_command_reads_as_the_tree_was_read(run, line):
    assert run(BUILD_RICH, d_csv=RICH).code == 0
    assert run(line).code == 0


@pytest.mark.parametrize(
    "flags",
    [
        "--prune reduced-error --validation v.csv",
        "--prune pre --validation v.csv",
        "--prune error-based",
        "--prune cost-complexity --alpha cv --folds 2",
        "--algorithm j48",
        "--algorithm rpart --peer-option minsplit=2 --peer-option maxsurrogate=0",
    ],
)
def test_no_learner_or_pruner_forgets(run, tmp_path, flags):
    validation = "day;load;price;y\n01/02/2024;1 kg;-;a\n01/04/2024;9 kg;1.300;b\n"
    assert run(f"{BUILD_RICH} {flags}", d_csv=RICH.replace(";-;", ";900;"), v_csv=validation).code == 0
    document = json.loads((tmp_path / "t.json").read_text())
    assert (document["format"], document["reading"]) == ("ptree-tree/1", {"target": "y", "missing": ["-"]})
    assert [(each.get("dates"), each.get("unit"), each["decimal"]) for each in document["features"]] == [
        ("d/m/y", None, ","),
        (None, "{} kg", ","),
        (None, None, ","),
    ]


def test_a_tree_that_asks_about_an_id_is_judged_with_it(run):
    table = "id,x,y\n1,p,a\n2,p,a\n3,p,b\n"
    assert run("audit t.txt d.csv", d_csv=table, t_txt="{'id': {'<=2.5': 'a', '>2.5': 'b'}}").code == 0
    assert run("audit t.txt d.csv", t_txt="'a'").code == 0


@pytest.mark.parametrize(
    ("head", "feature"),
    [({"reading": 3}, {}), ({"reading": {"missing": [1]}}, {}), ({}, {"unit": "kg"}), ({}, {"dates": ""})],
)
def test_damaged_keys_are_refused(head, feature):
    document = json.loads(ptree.to_json(grow(MARKED))) | head
    document["features"][0] |= feature
    with pytest.raises(ptree.PtreeError, match="must be"):
        ptree.from_json(json.dumps(document))


def test_a_value_in_another_letter_case_is_not_called_new(run):
    run("build d.csv -o t.json", d_csv="sky,y\nsunny,a\nrain,b\nrain,b\n")
    for name, text in ("n_csv", "sky\nSunny\n"), ("n_arff", "@relation r\n@attribute sky {Sunny}\n@data\nSunny\n"):
        done = run(f"predict t.json {name.replace('_', '.')}", **{name: text})
        assert (done.out.split()[-1], done.err) == ("a", "")


def test_a_frame_of_the_trees_own_file():
    text = "age,sex,y\n1, Male, a\n1, Female, b\n1, Female, b\n"
    tree, frame = grow(text), pd.read_csv(StringIO(text))
    assert ptree.predict(tree, frame) == ["a", "b", "b"]
    assert ptree.evaluate(tree, ptree.dataset(frame, "y")).accuracy == 1


def by_every_interface(tree, name, cell):
    row = {name: cell}
    tables = [[cell]], [row], pd.DataFrame([row]), ptree.read_rows(StringIO(f'{name},z\n"{cell}",1\n'), tree)
    ones = [cell], row, pd.Series(row)
    return {
        *(ptree.predict(tree, each)[0] for each in tables),
        *(ptree.predict_one(tree, each) for each in ones),
        *(ptree.why(tree, each).label for each in ones),
        *(tree.schema.classes[ptree.predict_proba_one(tree, each).index(1)] for each in ones),
    }


@pytest.mark.parametrize("cell", [" Male", "Male\u00a0", "MALE", "male."])
def test_one_row_has_one_answer(cell):
    assert by_every_interface(grow("sex,y\nMale,a\nFemale,b\nFemale,b\n"), "sex", cell) == {"a"}


def test_only_padding_is_forgiven_where_spelling_is_exact():
    from_lists = ptree.build(ptree.dataset([["Male"], ["Female"], ["Female"]], list("abb"), names=["sex"]))
    for tree in from_lists, grow("sex,y\nMale,a\nFemale,b\nFemale,b\n", spelling="exact"):
        assert by_every_interface(tree, "sex", " Male") == {"a"}
        assert ptree.predict_one(tree, ["MALE"]) == "b"
        assert ptree.predict(tree, pd.DataFrame({"sex": ["MALE"]})) == ["b"]


@pytest.mark.parametrize("text", ["sex\nMALE\n", "@relation r\n@attribute sex {MALE}\n@data\nMALE\n"])
def test_a_files_other_letter_case_is_refused_unless_the_tree_or_the_caller_says_what_it_means(text):
    from_lists = ptree.build(ptree.dataset([["Male"], ["Female"], ["Female"]], list("abb"), names=["sex"]))
    with pytest.raises(ptree.PtreeError, match="'MALE' could be the tree's 'Male' or a new value; pass --spelling"):
        predict(from_lists, text)
    assert predict(from_lists, text, spelling="loose") == ["a"]
    assert predict(from_lists, text, spelling="exact") == predict(from_lists, text.replace("MALE", "other")) == ["b"]
    assert predict(grow("sex,y\nMale,a\nFemale,b\nFemale,b\n", spelling="exact"), text) == ["b"]


def test_a_typed_row_is_matched_as_a_file_is(run):
    run("build d.csv -o t.json", d_csv="sky,y\nSunny,a\nRain,b\nRain,b\n")
    done = run("why t.json --row sky=sunny")
    assert ("answer: a" in done.out, done.err) == (True, "")


@pytest.mark.parametrize(("marker", "unit"), [("?", ""), ("unk", ""), ("unk", "%")])
def test_a_frame_whose_numbers_are_text_because_of_a_marker(marker, unit):
    text = f"x,y\n2{unit},a\n {marker},b\n5{unit},b\n6{unit},b\n"
    assert ptree.predict(grow(text, missing=[marker]), pd.read_csv(StringIO(text))) == list("abbb")


@pytest.mark.parametrize("number", [20240401, 45383, 2024, 1711929600000])
def test_a_frames_bare_numbers_are_no_dates(number):
    tree = grow("day,y\n2024-01-13,a\n2024-03-14,b\n")
    with pytest.raises(ptree.PtreeError, match=f"{number} is not a date; convert"):
        ptree.predict(tree, pd.DataFrame({"day": [None, number]}))
    assert ptree.predict(tree, pd.DataFrame({"day": [1711929600, None]})) == ["b", "a"]


def test_a_frames_numeric_target_is_read_as_the_trees_was():
    tree = grow("x,y\n1,50%\n2,70%\n", regression=True, missing=["-999"])
    for cells, problem in ([0.5, 0.7], "share or a percentage"), ([50, -999], "row 1.*target is missing"):
        with pytest.raises(ptree.PtreeError, match=problem):
            ptree.evaluate(tree, ptree.dataset(pd.DataFrame({"x": [1, 2], "y": cells}), "y", regression=True))
