"""The `ptree` command. Exit 0 is success, 1 a failed check, 2 bad input, and 3 a check that gave up."""

import os
import re
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module
from io import RawIOBase, TextIOWrapper
from pkgutil import iter_modules
from typing import NoReturn

from ptree.cli import commands
from ptree.cli.inputs import settle_discrete
from ptree.cli.output import note
from ptree.errors import PtreeError

BAD_INPUT = 2
INTERRUPTED = 130
CLOSED_PIPE = 141
"""The last two are what a shell reports for SIGINT and SIGPIPE."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit code."""
    words = list(sys.argv[1:] if argv is None else argv)
    if sys.stdout is None:
        note("error: standard output is closed")
        return BAD_INPUT
    if isinstance(getattr(sys.stdout, "buffer", None), RawIOBase):
        # Unbuffered, as under `python -u`, it would drop what one system call does not take, and report no error.
        sys.stdout = open(sys.stdout.fileno(), "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
    if isinstance(sys.stdout, TextIOWrapper):
        # What goes to a file or a pipe is UTF-8 in any locale; a terminal gets what it can show.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        code = _run(words)
        sys.stdout.flush()
    except PtreeError as error:
        note(f"error: {error}")
        return BAD_INPUT
    except MemoryError:
        note("error: there is not enough memory; use fewer rows or columns, or a smaller tree")
        return BAD_INPUT
    except KeyboardInterrupt:
        note("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return CLOSED_PIPE
    except OSError as error:
        _discard_output()
        note(f"error: {error}")
        return BAD_INPUT
    return code


def _run(words: list[str]) -> int:
    if words[:1] == ["--version"]:
        print("ptree", _version())
        return 0
    try:
        arguments = _parser(words).parse_args(words or ["--help"])
    except SystemExit:  # argparse has printed the help
        return 0
    settle_discrete(arguments)
    code: int = arguments.run_command(arguments)
    return code


def _version() -> str:
    from importlib.metadata import PackageNotFoundError, version  # slow to import

    try:
        return version("ptree-reference")
    except PackageNotFoundError:
        return "(from a source folder, not installed)"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise PtreeError(f"{message} (see {self.prog} --help)")


def _parser(words: list[str]) -> ArgumentParser:
    parser = _Parser(
        prog="ptree",
        description="Grow, prune, apply and check exact ID3, C4.5 and CART decision trees.",
        epilog="Try: ptree fit data.csv, or ptree build textbook:weather. Each command has its own --help.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    names = [module.name.replace("_", "-") for module in iter_modules(commands.__path__)]
    for name in words[:1] if words and words[0] in names else names:
        module = import_module(f"{commands.__name__}.{name.replace('-', '_')}")
        about = module.__doc__ or ""
        command = subparsers.add_parser(
            name,
            help=about.partition("\n")[0],
            description=about,
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        command._negative_number_matcher = re.compile(r"-[0-9.,]")  # in `--classes -1,1`, a value and not a flag
        module.add_arguments(command)
        command.set_defaults(run_command=module.run)
    return parser


def _discard_output() -> None:
    """Python flushes standard output as it exits, which would fail once more."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
