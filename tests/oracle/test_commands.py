import io
import json

import pytest

from ptree.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("A,B,y\np,p,yes\nq,p,yes\nq,q,no\n")
    (tmp_path / "right.py").write_text("{'B': {'p': 'yes', 'q': 'no'}}\n")
    (tmp_path / "wrong.json").write_text('{"A": {"p": "yes", "q": {"B": {"p": "yes", "q": "no"}}}}')
    (tmp_path / "bad.txt").write_text("{'B': open('x')}")
    main(["build", "t.csv", "-o", "own.json"])
    main(["build", "t.csv", "--features", "A", "-o", "poor.json"])
    capsys.readouterr()
    return lambda line: (main(line.split()), *capsys.readouterr())


def test_audit(run):
    assert run("audit own.json t.csv --canonical") == (0, "PASS: this is the canonical tree (3 nodes)\n", "")
    assert run("audit right.py t.csv")[0] == 0
    code, out, _ = run("audit wrong.json t.csv --algorithm cart --format json")
    assert (code, [each["kind"] for each in json.loads(out)["findings"]]) == (1, ["not_best"])


@pytest.mark.parametrize("file", ["t.csv", "t.csv --target y", "labels_first.csv", "t.arff", "-"])
def test_columns_that_a_tree_does_not_list_compete(run, tmp_path, monkeypatch, file):
    (tmp_path / "labels_first.csv").write_text("y,a,B\nyes,p,p\nyes,q,p\nno,q,q\n")
    header = "@relation r\n@attribute A {p,q}\n@attribute B {p,q}\n@attribute y {no,yes}\n@data\n"
    (tmp_path / "t.arff").write_text(header + "p,p,yes\nq,p,yes\nq,q,no\n")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO((tmp_path / "t.csv").read_bytes())))
    code, out, err = run(f"audit poor.json {file}")
    assert (code, err) == (1, "")
    assert "A has gain 0.251629, but B has 0.918296" in out
    assert "It would pass with:\n  --features A\n" in out


def test_they_compete_in_explain_and_diff_too(run):
    assert "although B should win" in run("explain t.csv --tree poor.json")[1]
    assert "although" not in run("explain t.csv --tree poor.json --ignore B")[1]
    assert run("diff poor.json poor.json t.csv")[::2] == (0, "")


@pytest.mark.parametrize("line", ["audit old.json t.csv", "evaluate old.json t.csv", "audit right.py t.csv"])
def test_a_target_that_nobody_named_is_pointed_out(run, tmp_path, line):
    tree = json.loads((tmp_path / "own.json").read_text())
    (tmp_path / "old.json").write_text(json.dumps({key: tree[key] for key in tree if key != "reading"}))
    assert run(line)[::2] == (0, "ptree: the target is 'y'; --target names another column\n")
    assert run(f"{line} --target y")[::2] == (0, "")


def test_columns_can_be_left_out_on_purpose(run):
    assert [run(f"audit poor.json t.csv {flag}")[::2] for flag in ("--features A", "--ignore B")] == [(0, "")] * 2


def test_a_nested_dictionary_hides_no_column(run, tmp_path):
    (tmp_path / "poor.py").write_text("{'A': {'p': 'yes', 'q': 'no'}}")
    assert "but B has 0.918296" in run("audit poor.py t.csv")[1]


def test_a_table_on_standard_input_is_read_like_the_tree(run, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO((tmp_path / "t.csv").read_bytes())))
    assert run("audit own.json - --canonical")[::2] == (0, "")


def test_explain(run):
    assert "Split on B: it has the highest gain (rule 5.1)." in run("explain t.csv")[1]
    assert "although B should win" in run("explain t.csv --tree wrong.json -f markdown")[1]
    assert len(json.loads(run("explain t.csv --display-depth 0 -f json")[1])["steps"]) == 1


def test_diff(run):
    assert run("diff own.json right.py t.csv") == (0, "the trees are the same\n", "")
    assert run("diff own.json poor.json")[:2] == (
        1,
        "at the root: the first has a split on B, the second a split on A\n",
    )
    assert json.loads(run("diff own.json wrong.json t.csv -f json")[1])["differences"][0]["tie"] is False


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("audit bad.txt t.csv", "nor is it a Python literal"),
        ("audit own.json t.csv --tolerance nan", "tolerance must be"),
        ("diff own.json right.py", "right.py is a nested dictionary, which can be read only with a FILE"),
        ("explain t.csv --display-depth -1", "--display-depth must be 0 or more"),
    ],
)
def test_bad_input(run, line, message):
    code, out, err = run(line)
    assert (code, out) == (2, "")
    assert message in err
