"""`ptree conform`, as a user runs it."""

import json
import re
import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ptree.cli import main

HERE = Path(__file__).parent
EXAMPLE = [sys.executable, str(HERE.parents[1] / "examples/adapter.py")]
TUTORIAL = ["--algorithm", "id3", "--only-discrete", "--no-gaps", "--no-weights", "--preset-options"]


def learner(*fault):
    return [sys.executable, str(HERE / "learner.py"), *fault]


def replying(**answer):
    script = (
        "import json, sys\nfor line in sys.stdin: print(json.dumps({'id': json.loads(line)['id']} | %r), flush=True)"
    )
    return [sys.executable, "-c", script % answer]


@pytest.fixture
def conform(capsys):
    def run(*flags, command):
        code = main(["conform", *map(str, flags), "--", *command])
        return code, *capsys.readouterr()

    return run


def test_the_example_adapter_passes_on_what_it_offers_and_its_readings_are_told(conform):
    code, out, err = conform(*TUTORIAL, "--generated", 100, command=EXAMPLE)
    assert code == 0
    assert int(out.split("PASS: ")[1].split()[0]) > 80
    assert "Accepted in" in out
    assert "running the cases: 0% done" in err


def test_a_learner_that_is_asked_too_much_is_told_the_switch(conform):
    flags = [flag for flag in TUTORIAL if flag != "--no-weights"]
    code, out, _ = conform(*flags, "--generated", 100, "--shrink-seconds", 0, command=EXAMPLE)
    assert code == 1
    assert " --no-weights -- " in out.splitlines()[1]
    assert "If that is not offered" not in out


def test_a_failure_is_shrunk_explained_and_replayed(conform):
    command = learner("last cut skipped")
    code, out, _ = conform("--only", "generated/outer-cuts/*", "--max-failures", 1, command=command)
    assert code == 1
    assert all(words in out for words in ("WRONG", "rows to 4", "Your tree:", "A right tree:", "gain"))
    (replay,) = (shlex.split(line) for line in out.splitlines() if line.startswith("  ptree conform"))
    assert replay[-3:] == command
    assert main(replay[1:]) == 1
    assert main(replay[1:-1]) == 0  # without the fault


def test_a_case_too_large_for_a_command_line_is_replayed_by_its_id(conform, capsys):
    flags = "--algorithm", "c45", "--no-average-gain-filter", "--no-gaps", "--seed", 3, "--only", "generated/long/*"
    _, out, _ = conform(*flags, "--shrink-seconds", 0, "--json", "-", command=replying(error="no"))
    failure = next(each for each in json.loads(out)["cases"] if "--only" in each["replay"])
    words = shlex.split(failure["replay"])
    assert main([words[1], "--json", "-", "--shrink-seconds=0", *words[2:]]) == 1
    assert [each["smallest"] for each in json.loads(capsys.readouterr().out)["cases"]] == [failure["smallest"]]


def test_skipping_everything_is_no_pass(conform, tmp_path):
    code, out, _ = conform("--only", "predict/*", "--junit", tmp_path / "junit.xml", command=replying(skip="no"))
    assert code == 1
    assert "No case passed" in out
    assert re.search(r"Skipped \d+ predict: no\n", out)
    assert ElementTree.parse(tmp_path / "junit.xml").find("testsuite").get("failures") == "1"


def test_a_run_gives_up_on_an_adapter_that_always_hangs(conform):
    code, out, _ = conform("--timeout", 0.1, "--shrink-seconds", 0, command=["sleep", "60"])
    assert code == 1
    assert "TIMED OUT" in out
    assert "Stopped early" in out


def test_a_run_stops_at_once_if_the_adapter_cannot_load(conform):
    code, out, _ = conform(command=[sys.executable, "-c", "import no_such_module"])
    assert code == 1
    assert all(words in out for words in ("no_such_module", "when it is sent no case", "0 passed, 1 crashed"))


def test_a_crash_on_the_first_case_does_not_stop_the_run(conform):
    _, out, _ = conform("--only", "build/one-cut/*", "--shrink-seconds", 0, command=["sh", "-c", "read case; exit 3"])
    assert "0 passed, 3 crashed" in out


def test_a_cause_is_likely_only_if_it_explains_several_tables(conform):
    flags, command = ("--shrink-seconds", 0, "--only"), learner("no known-share factor")
    _, out, _ = conform(*flags, "build/known-share/id3", command=command)
    assert not re.search("Likely cause|known mistakes|would be wrong", out)
    assert all(words in out for words in ("average_gain_filter: false", "docs/reference/oracle.md"))
    _, out, _ = conform(*flags, "generated/divided-rows/*", "--generated", 300, command=command)
    assert re.search(r"Likely cause, .*\n.*known share", out)


def test_reports_hold_every_case_and_a_learners_text_stays_text(conform, tmp_path):
    nasty = "<b>&]]>\x00\x1b[2J\ud800"
    flags = "--only", "build/one-cut/*", "--json", tmp_path / "report.json", "--junit", tmp_path / "junit.xml"
    code, out, _ = conform(*flags, command=replying(error=nasty))
    assert code == 1
    assert "\x1b" not in out
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["ok"], report["counts"]["crashed"]) == (False, 3)
    assert {(each["message"], len(each["smallest"]["case"]["rows"])) for each in report["cases"]} == {(nasty, 2)}
    errors = ElementTree.parse(tmp_path / "junit.xml").findall("testsuite/testcase/error")
    assert [error.get("message") for error in errors] == [r"<b>&]]>\u0000\u001b[2J\ud800"] * 3


@pytest.mark.parametrize(
    ("fault", "line", "code", "words"),
    [
        (["last cut skipped"], "build/last-cut/* we stop one early", 0, "3 known to fail"),
        (["last cut skipped"], "build/last-cut/* until 2999-01-01 soon", 0, "3 known to fail"),
        (["last cut skipped"], "build/last-cut/* until 2020-01-01 soon", 1, "its date, 2020-01-01, has passed"),
        (["last cut skipped"], "build/last-cut/id3", 1, "2 wrong, 1 known to fail"),
        ([], "build/last-cut/* we stop one early", 1, "it passes now"),
        ([], "# a comment\nbuild/xor/id3 left out by --only", 0, "PASS"),
        ([], "build/lats-cut/id3", 2, "line 1: no vector has the id"),
        ([], "generated/small/*", 2, "only vectors"),
        ([], "\nbuild/xor/id3 until 2020-13-01", 2, "line 2"),
    ],
)
def test_known_failures_expire(conform, tmp_path, fault, line, code, words):
    (tmp_path / "known.txt").write_text(line)
    flags = "--only", "build/*-cut/*", "--known-failures", tmp_path / "known.txt", "--shrink-seconds", 0
    found, out, err = conform(*flags, command=learner(*fault))
    assert found == code
    assert words in out + err


@pytest.mark.parametrize(
    ("flags", "command", "words"),
    [
        ([], ["no-such-program"], "cannot run"),
        ([], ["python adapter.py"], "an argument of its own"),
        ([], [], "COMMAND"),
        (["--only-discrete", "--only-continuous"], EXAMPLE, "discrete or continuous"),
        (["--only", "build/xor/*", "--only", "nothing"], EXAMPLE, "no case has the id 'nothing'"),
        (["--only", "build/one-cut/*", "--only-discrete"], EXAMPLE, "that the learner offers"),
        (["--only", "build/xor/*", "--exclude", "build/*"], EXAMPLE, "no case is left"),
        (["--timeout", "nan"], EXAMPLE, "timeout"),
        (["--tolerance", "-1"], EXAMPLE, "tolerance"),
        (["--generated", "-1"], EXAMPLE, "generated"),
        (["--case", "{"], EXAMPLE, "JSON"),
        (["--case", '{"id": "x", "task": "build", "features": [], "classes": ["a"]}'], EXAMPLE, "options"),
        (["--json", "no/such/folder/report.json"], EXAMPLE, "cannot write"),
    ],
)
def test_bad_input_gets_one_message(conform, flags, command, words):
    code, out, err = conform(*flags, command=command)
    assert (code, out) == (2, "")
    assert words in err
