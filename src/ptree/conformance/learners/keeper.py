"""Run a command, and leave none of its processes behind: `python keeper.py LIFELINE COMMAND...`

LIFELINE is the descriptor of a pipe whose other end ptree holds. It closes when ptree is done with the command, and
also when ptree is killed, in whatever way. This file is a script, and imports little, so that it starts quickly.
"""

import os
import signal
import sys
from _thread import start_new_thread
from contextlib import suppress

PR_SET_CHILD_SUBREAPER = 36


def main(lifeline: int, command: list[str]) -> int:
    if sys.platform == "linux":
        import ctypes

        # Orphans become children of this process, so even those that leave the process group can be found.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.set_inheritable(lifeline, False)
    try:
        leader = os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=[signal.SIGPIPE])
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    os.close(0)
    os.close(1)

    def kill_group() -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)

    def watch() -> None:
        os.read(lifeline, 1)
        kill_group()

    start_new_thread(watch, ())
    while (ended := os.wait())[0] != leader:
        pass
    kill_group()
    while orphans := children():
        for orphan in orphans:
            os.kill(orphan, signal.SIGKILL)
            os.waitpid(orphan, 0)
    status = os.waitstatus_to_exitcode(ended[1])
    return status if status >= 0 else 128 - status  # as a shell reports a signal


def children() -> list[int]:
    found = []
    for name in filter(str.isdecimal, os.listdir("/proc") if sys.platform == "linux" else []):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


if __name__ == "__main__":
    os._exit(main(int(sys.argv[1]), sys.argv[2:]))
