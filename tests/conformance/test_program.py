"""Adapters that break down: each is told apart, survived, and leaves no process behind."""

import json
import os
import signal
import subprocess
import sys
import time
import tracemalloc

import pytest
from attrs import evolve

from ptree.conformance.judging import Standard, judge
from ptree.conformance.learners.program import Program
from ptree.conformance.vectors import vector_cases

CASE = next(case for case in vector_cases() if case.id == "build/one-row/id3")
RIGHT = json.dumps({"id": CASE.id, "tree": "+"})


def shell(script):
    return ["sh", "-c", script]


def each_line(reply):
    return shell(f"while read -r line; do {reply}; done")


def verdict_of(command, case=CASE, timeout=20):
    with Program(command) as program:
        return judge(case, program.ask(case, timeout), Standard())


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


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
        (shell("echo oh no >&2; exit 3"), "crashed", "status 3 without an answer; its standard error ends:\noh no"),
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
    verdict = verdict_of(command)
    assert verdict.outcome == outcome
    assert words in verdict.message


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
    verdict = verdict_of(command, timeout=0.3)
    assert verdict.outcome == outcome
    assert words in verdict.message


def test_an_adapter_that_never_reads_cannot_block_a_large_case():
    assert verdict_of(shell("sleep 60"), evolve(CASE, rows=CASE.rows * 50_000), timeout=0.3).outcome == "timed out"


def test_a_flood_takes_bounded_memory():
    tracemalloc.start()
    try:
        verdict_of(shell("cat /dev/zero >&2 & cat /dev/zero"))
        assert tracemalloc.get_traced_memory()[1] < 64 * 2**20
    finally:
        tracemalloc.stop()


def test_an_adapter_is_started_once_and_again_after_it_dies(tmp_path):
    starts = tmp_path / "starts"
    with Program(
        shell(f"echo >> {starts}; read -r a; echo '{RIGHT}'; read -r a; echo '{RIGHT}'; read -r a")
    ) as program:
        outcomes = [judge(CASE, program.ask(CASE, 20), Standard()).outcome for _ in range(4)]
    assert outcomes == ["passed", "passed", "crashed", "passed"]
    assert starts.read_text() == "\n\n"


def family(pids):
    """A script whose processes ignore SIGTERM. One of them leaves the session and is orphaned."""
    escape = f"(setsid sleep 60 & echo $! >> {pids})" if sys.platform == "linux" else f"echo $$ >> {pids}"
    return f"trap '' TERM INT; sleep 60 & echo $! >> {pids}; {escape}; echo $$ >> {pids}"


def test_no_process_outlives_a_run_that_went_well(tmp_path):
    assert verdict_of(shell(f"{family(tmp_path / 'pids')}; echo '{RIGHT}'; sleep 60")).outcome == "passed"
    pids = list(map(int, (tmp_path / "pids").read_text().split()))
    assert len(pids) == 3
    assert not any(map(is_running, pids))


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_no_process_outlives_ptree(tmp_path, stop, code):
    def wait_until(condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    path = tmp_path / "pids"
    path.touch()
    start = "import signal, sys, ptree.cli; signal.signal(2, signal.default_int_handler); sys.exit(ptree.cli.main())"
    words = ["conform", "-q", "--timeout=60", "--", *shell(f"{family(path)}; sleep 60")]
    with subprocess.Popen([sys.executable, "-c", start, *words], stderr=subprocess.PIPE, text=True) as ptree:
        wait_until(lambda: len(path.read_text().split()) == 3)
        ptree.send_signal(stop)
        assert "Traceback" not in ptree.communicate(timeout=30)[1]
    assert ptree.returncode == code
    pids = list(map(int, path.read_text().split()))
    if stop == signal.SIGKILL:
        wait_until(lambda: not any(map(is_running, pids)))
    assert not any(map(is_running, pids))
