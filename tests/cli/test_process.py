"""The command as a process: pipes, signals, locales, terminals and memory."""

import os
import signal
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty")

PTREE = [sys.executable, "-m", "ptree"]
CHAIN = "x,y\n" + "".join(f"{i}.5,{'ab'[i % 2]}\n" for i in range(20_000))
"""Its tree is 20,000 deep, and takes long to grow."""


def test_standard_input_in_an_ascii_locale():
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    table = "好瓜,色泽\n是,青绿\n否,乌黑\n".encode()
    done = subprocess.run(
        [*PTREE, "build", "-", "--target", "好瓜".encode()], input=table, capture_output=True, env=os.environ | locale
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert "色泽 = 青绿: 是" in done.stdout.decode()


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PTREE, "build", "textbook:weather"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_progress_on_a_terminal_and_ctrl_c(tmp_path):
    (tmp_path / "chain.csv").write_text(CHAIN)
    (tmp_path / "tree.json").write_text("old")
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [*PTREE, "build", "chain.csv", "-o", "tree.json"],
        cwd=tmp_path,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        os.close(terminal)
        shown = b""
        while b"% done" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        while b"interrupted" not in shown:
            shown += os.read(screen, 1000)
    os.close(screen)
    assert process.returncode == 130
    assert b"Traceback" not in shown
    assert (tmp_path / "tree.json").read_text() == "old"


@pytest.mark.skipif(sys.platform != "linux", reason="ulimit -v is not enforced elsewhere")
def test_running_out_of_memory_is_one_message():
    script = 'ulimit -v 600000; yes 1,a | "$@" build -'
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(["bash", "-c", script, "-", *PTREE], capture_output=True, text=True, env=environment)
    assert done.returncode == 2
    assert "not enough memory" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_command_loads_no_other_command():
    script = "import sys, ptree.cli; ptree.cli.main(['predict', '--help']); sys.exit(str(sorted(sys.modules)))"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "commands.predict" in modules
    assert "commands.build" not in modules


def test_unbuffered_output_is_whole_or_the_exit_status_says_so(tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n" + "1,a\n2,b\n" * 40_000)
    script = (
        '"$@" build d.csv -o t.json; (ulimit -f 10; "$@" predict t.json d.csv > out.csv; echo $?)\n'
        '"$@" predict t.json d.csv | head -c 1 > /dev/null; echo ${PIPESTATUS[0]}'
    )
    environment = os.environ | {"PYTHONUNBUFFERED": "1"}
    done = subprocess.run(["bash", "-c", script, "-", *PTREE], capture_output=True, cwd=tmp_path, env=environment)
    assert done.stdout.split() == [b"2", b"141"]


@pytest.mark.parametrize("line", ["build - -o d.csv < d.csv", "build d.csv >> d.csv"])
def test_an_input_is_not_overwritten_through_a_redirection(tmp_path, line):
    (tmp_path / "d.csv").write_text("x,y\n1,a\n")
    assert subprocess.run(["bash", "-c", f'"$@" {line}', "-", *PTREE], cwd=tmp_path).returncode == 2
    assert (tmp_path / "d.csv").read_text() == "x,y\n1,a\n"
