import hashlib
import json
import re
from pathlib import Path

import jsonschema
import pytest

from ptree.cli import main
from ptree.conformance.cases import TASKS
from ptree.conformance.protocol import to_line, vector_cases, vector_documents, vector_files
from ptree.conformance.results import judged
from tests.conformance import catalogue

ROOT = Path(__file__).parents[2]
VECTORS = vector_documents()
VALIDATOR = jsonschema.Draft202012Validator(json.loads(vector_files()["schema.json"]))


def test_the_files_are_what_the_naive_implementation_gives():
    stale = [name for name, text in catalogue.files().items() if text != vector_files()[name]]
    assert not stale, "run: python -m tests.conformance.catalogue"


def test_ptree_agrees_with_every_expected_result():
    results = {case.id: judged(case, VECTORS[case.id]["expected"], {"canonical": True}) for case in vector_cases()}
    assert {name: result for name, result in results.items() if result.outcome != "passed"} == {}


def test_the_released_files_keep_their_bytes():
    released = "".join(vector_files()[f"{name}.json"] for name in (*TASKS, "schema"))
    assert (
        hashlib.sha256(released.encode()).hexdigest()
        == "71705899856453a36c4f3141a3ed79911c8406bef65f8df2241349e8af3e6bd1"
    )


@pytest.mark.parametrize("name", [*TASKS, "libraries", "stumps", "v2/regression", "v2/options"])
def test_each_file_follows_the_schema(name):
    validator = type(VALIDATOR)(json.loads(vector_files()["v2/schema.json"])) if "/" in name else VALIDATOR
    validator.check_schema(validator.schema)
    validator.validate(json.loads(vector_files()[f"{name}.json"]))


@pytest.mark.parametrize("key", ["purpose", "rule", "catches", "tied", "expected", "options", "weights"])
def test_the_schema_refuses_a_vector_that_lacks_a_key(key):
    vector = {name: value for name, value in VECTORS["build/one-cut/id3"].items() if name != key}
    assert not VALIDATOR.is_valid({"format": "ptree-vectors/1", "task": "build", "vectors": [vector]})


def test_there_are_enough_different_vectors_and_each_cites_a_real_rule():
    assert len(VECTORS) == sum(text.count('\n{"id": ') for text in vector_files().values())
    inputs = {(case.task, case.rows, case.given, case.queries, case.test, case.alpha) for case in vector_cases()}
    assert len(inputs) >= 200
    rules = set(re.findall(r"\*\*(\d+\.\d+)", (ROOT / "docs/specification.md").read_text("utf-8")))
    assert {vector["rule"] for vector in VECTORS.values()} <= rules


def test_a_learner_is_sent_the_case_and_none_of_its_results():
    results = {"purpose", "rule", "catches", "needs", "expected", "tied", "optional"}
    for case in vector_cases():
        assert json.loads(to_line(case)) == {
            key: value for key, value in VECTORS[case.id].items() if key not in results
        }


def test_tied_alternatives_are_those_of_the_book():
    ties = VECTORS["build/textbook/figure-4.4"]["tied"]
    assert [[test["feature"] for test in tie["tests"]] for tie in ties if "tests" in tie] == [
        ["脐部", "触感"],
        ["触感"],
    ]


@pytest.mark.parametrize(
    ("name", "figure", "printed"),
    [
        ("watermelon-texture", "gain", 0.380592),
        ("watermelon-touch", "intrinsic_value", 0.873981),
        ("gaps-colour", "gain", 0.251966),
        ("weather-outlook", "gain_ratio", 0.156428),
        ("weather-blanked", "intrinsic_value", 1.809200),
        ("density", "gain", 0.262439),
        ("gini-texture", "remainder", 0.285948),
    ],
)
def test_the_textbook_scores_are_the_known_ones(name, figure, printed):
    assert VECTORS[f"scores/textbook/{name}"]["expected"]["scores"][figure] == pytest.approx(printed, abs=5e-7)


@pytest.mark.parametrize(
    ("name", "tests"),
    [
        ("pre_prune/textbook/figure-4.6", ["脐部"]),
        ("prune_reduced_error/textbook/figure-4.7", ["脐部", "根蒂", "色泽"]),
    ],
)
def test_the_textbook_prunings_are_the_figures(name, tests):
    assert [node["feature"] for node in VECTORS[name]["expected"]["tree"]["nodes"] if "feature" in node] == tests


def test_the_command_writes_the_very_bytes_that_the_repository_keeps(tmp_path):
    def digests(folder):
        return {path.name: hashlib.sha256(path.read_bytes()).digest() for path in folder.glob("*.json")}

    for _ in range(2):  # its own files may be written again
        assert main(["vectors", str(tmp_path / "new/folder")]) == 0
    assert digests(tmp_path / "new/folder") == digests(ROOT / "src/ptree/conformance/v1")
    assert digests(tmp_path / "new/folder/v2") == digests(ROOT / "src/ptree/conformance/v2")


def test_the_command_overwrites_nobody_elses_file(tmp_path, capsys):
    (tmp_path / "schema.json").write_text("mine")
    assert main(["vectors", str(tmp_path)]) == 2
    assert "schema.json" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_command_lists_and_shows(capsys):
    assert main(["vectors", "--list"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == len(VECTORS)
    assert main(["vectors", "--show", "predict/gap"]) == 0
    assert json.loads(capsys.readouterr().out)["expected"] == {"labels": ["-"], "probabilities": [[0.4, 0.6]]}
    assert main(["vectors", "--show", "predict/gapp"]) == 2
