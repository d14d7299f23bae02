"""Adapters that break down: each is told apart, survived, and leaves no process behind."""

import json
import os
import signal
import subprocess
import sys
import time
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest
from attrs import evolve

from ptree.conformance.adapter import Adapter
from ptree.conformance.protocol import vector_cases
from ptree.conformance.results import judged

CASE = next(case for case in vector_cases() if case.id == "build/one-row/id3")
RIGHT = json.dumps({"id": CASE.id, "tree": "+"})


def shell(script):
    return ["sh", "-c", script]


def each_line(reply):
    return shell(f"while read -r line; do {reply}; done")


def result_of(command, case=CASE, timeout=20):
    with closing(Adapter(command)) as adapter:
        return judged(case, adapter.ask(case, timeout))


def is_running(pid):
    """A process that was killed stays in the table until its new parent collects it."""
    try:
        os.kill(pid, 0)
        return sys.platform != "linux" or ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (ProcessLookupError, FileNotFoundError):
        return False


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("command", "outcome", "words"),
    [
        (each_line(f"echo '{RIGHT}'"), "passed", ""),
        (each_line(f"echo hello; echo '{{1: 2}}'; printf '\\377\\n\\n[1]\\n'; echo '{RIGHT}'"), "passed", ""),
        (each_line(f"echo \"{{'id': '{CASE.id}'}}\"; echo '{RIGHT}'"), "passed", ""),
        (each_line(f"head -c 3000000 /dev/zero >&2; echo '{RIGHT}'"), "passed", ""),
        (shell(f"printf '{RIGHT}'"), "passed", ""),
        (each_line(f"""echo '{{"id": "{CASE.id}", "skip": "no"}}'"""), "skipped", "no"),
        (each_line(f"""echo '{{"id": "{CASE.id}", "error": "boom"}}'"""), "crashed", "boom"),
        (shell("echo oh no >&2; exit 3"), "crashed", "status 3 without an answer\nIts standard error ends:\noh no"),
        (shell("kill -SEGV $$"), "crashed", "status 139"),
        (shell("exit 0"), "crashed", "status 0"),
        (shell("sleep 60 & exit 1"), "crashed", "status 1"),
        (shell("exec >&-; sleep 60"), "crashed", "closed its standard output"),
        (each_line("""echo '{"id": "other", "tree": "+"}'"""), "malformed", "other"),
        (each_line("""echo '{"tree": "+"}'"""), "malformed", "with the id"),
        (each_line(f"echo \"{{'id': '{CASE.id}', 'tree': '+'}}\""), "malformed", "no line was a JSON object"),
        (["cat"], "malformed", '"tree" is missing'),
        (shell("cat /dev/zero"), "malformed", "over 16 MB"),
    ],
)
def test_outcomes_that_need_no_waiting(command, outcome, words):
    result = result_of(command)
    assert result.outcome == outcome
    assert words in result.message


@pytest.mark.parametrize(
    ("command", "outcome", "words"),
    [
        (shell("echo starting; sleep 60"), "timed out", "no answer came in 0.3 s"),
        (shell("cat /dev/zero >&2"), "timed out", "no answer"),
        (shell("while :; do echo noise; done"), "timed out", "noise"),
        (shell(f"cat >/dev/null; echo '{RIGHT}'"), "timed out", "flush"),
        (each_line("echo not json"), "malformed", "not json"),
    ],
)
def test_outcomes_after_the_timeout(command, outcome, words):
    result = result_of(command, timeout=0.3)
    assert result.outcome == outcome
    assert words in result.message


def test_a_file_that_cannot_be_run_is_a_crash_that_says_so(tmp_path):
    (tmp_path / "script").write_text("no first line names an interpreter")
    (tmp_path / "script").chmod(0o755)
    result = result_of([str(tmp_path / "script")])
    assert (result.outcome, result.faults[0].kind, "cannot run" in result.message) == ("crashed", "cannot_load", True)


def test_an_adapter_that_never_reads_cannot_block_a_large_case():
    assert result_of(shell("sleep 60"), evolve(CASE, rows=CASE.rows * 50_000), timeout=0.3).outcome == "timed out"


def test_a_flood_takes_bounded_memory():
    tracemalloc.start()
    try:
        result_of(shell("cat /dev/zero >&2 & cat /dev/zero"))
        assert tracemalloc.get_traced_memory()[1] < 64 * 2**20
    finally:
        tracemalloc.stop()


def test_an_adapter_is_started_once_and_again_after_it_dies(tmp_path):
    starts = tmp_path / "starts"
    command = shell(f"echo >> {starts}; read -r a; echo '{RIGHT}'; read -r a; echo '{RIGHT}'; read -r a")
    with closing(Adapter(command)) as adapter:
        outcomes = [judged(CASE, adapter.ask(CASE, 20)).outcome for _ in range(4)]
    assert outcomes == ["passed", "passed", "crashed", "passed"]
    assert starts.read_text() == "\n\n"


def family(pids):
    """A script whose processes ignore SIGTERM. One of them is orphaned."""
    return f"trap '' TERM INT HUP; sleep 60 & echo $! >> {pids}; (sleep 60 & echo $! >> {pids}); echo $$ >> {pids}"


def test_no_process_outlives_a_run_that_went_well(tmp_path):
    assert result_of(shell(f"{family(tmp_path / 'pids')}; echo '{RIGHT}'; sleep 60")).outcome == "passed"
    pids = list(map(int, (tmp_path / "pids").read_text().split()))
    assert len(pids) == 3
    wait_until(lambda: not any(map(is_running, pids)))


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129)])
def test_no_process_outlives_ptree(tmp_path, stop, code):
    path = tmp_path / "pids"
    path.touch()
    start = (
        "import signal, sys, ptree.cli; signal.signal(2, signal.default_int_handler); signal.signal(1, signal.SIG_DFL)"
    )
    start += "; sys.exit(ptree.cli.main())"
    words = ["conform", "-q", "--timeout=60", "--", *shell(f"{family(path)}; sleep 60")]
    with subprocess.Popen([sys.executable, "-c", start, *words], stderr=subprocess.PIPE, text=True) as ptree:
        wait_until(lambda: len(path.read_text().split()) == 3)
        ptree.send_signal(stop)
        assert "Traceback" not in ptree.communicate(timeout=30)[1]
    assert ptree.returncode == code
    pids = list(map(int, path.read_text().split()))
    wait_until(lambda: not any(map(is_running, pids)))
