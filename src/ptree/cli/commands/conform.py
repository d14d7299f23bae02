"""Test a tree learner, written in any language.

    ptree conform --algorithm id3 -- python adapter.py

COMMAND is an adapter: it reads one JSON case from each line of its input, and prints one JSON answer for each. ptree
sends it fixed vectors and then generated cases. Each failure is shrunk to a small table and printed with its reason.
Without --algorithm, the cases mix all options, and the learner must follow them or skip the case.
The exit code is 0 for a pass, 1 for a failure, 2 for bad input, and 3 if a check gave up.
See docs/guides/test-your-implementation.md.
"""

import shlex
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from subprocess import list2cmdline
from time import monotonic

from attrs import fields

from ptree import Options, PtreeError
from ptree.cli.algorithms import (
    add_algorithm_arguments,
    add_convention_arguments,
    as_flags,
    read_algorithm,
    read_conventions,
)
from ptree.cli.inputs import check_paths
from ptree.cli.output import note, write_output
from ptree.conformance.adapter import Adapter
from ptree.conformance.cases import TASKS
from ptree.conformance.needs import REFUSALS, Need
from ptree.conformance.offer import ON_REQUEST, Offer
from ptree.conformance.protocol import from_document, to_word
from ptree.conformance.report import Failure, Found
from ptree.conformance.reporting import files, text
from ptree.conformance.running import Run
from ptree.conformance.selection import GENERATED, Selection
from ptree.conformance.settings import unstated
from ptree.files.opening import read_text
from ptree.formats.json_tree import parse
from ptree.oracle.contracts.conventions import options_in
from ptree.oracle.diagnosing.observations import Settings
from ptree.progress import progress

DEFAULT = {each.name: each.default for each in fields(Run)} | {"generated": GENERATED}
EXIT_CODES = {"pass": 0, "fail": 1, "undecided": 3}
SWITCHES: dict[Need, tuple[str, str]] = {
    "gaps": ("--no-gaps", "no missing values"),
    "weights": ("--no-weights", "every row weighs 1"),
    "continuous": ("--only-discrete", "no continuous features"),
    "discrete": ("--only-continuous", "no discrete features"),
    "limits": (
        "--preset-options",
        "the learner ignores each case's options, so no case sets max_depth or another limit",
    ),
    "many_classes": ("--two-classes", "no more than two classes"),
    "extremes": ("--no-extremes", "no huge, tiny or very close numbers"),
}
ALGORITHM_FLAGS = ("algorithm", "discrete_split", "peer_option", *(each.name for each in fields(Options)))
RUN_FLAGS = "algorithm peer_option costs also without task seed generated deep canonical timeout"
"""These flags and the conventions decide a run's cases and their outcomes."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "ptree conform [options] -- COMMAND [ARGUMENT ...]"
    parser.add_argument("command", nargs="+", metavar="COMMAND", help="the adapter, with its arguments")
    add_algorithm_arguments(parser, default="the cases mix all options; with only a flag below, id3", reads_files=False)
    add_convention_arguments(parser)

    add = parser.add_argument_group("what the learner offers").add_argument
    for need, (flag, about) in SWITCHES.items():
        add(flag, action="append_const", const=need, dest="without", help=about)
    about = f"leave out the tables with this kind of input, one of {', '.join(REFUSALS)} (repeatable)"
    add("--refuses", action="append", choices=REFUSALS, dest="without", metavar="WHAT", help=about)
    about = f"let the cases vary this option too, one of {', '.join(ON_REQUEST)} (repeatable)"
    add("--also", action="append", choices=ON_REQUEST, metavar="WHAT", help=about)
    add(
        "--task",
        action="append",
        choices=TASKS,
        metavar="TASK",
        help=f"send only this task, one of {', '.join(TASKS)} (repeatable)",
    )

    add = parser.add_argument_group("cases").add_argument
    add("--seed", type=int, default=0, metavar="N", help="another seed generates other cases (default: 0)")
    add(
        "--generated",
        type=int,
        default=GENERATED,
        metavar="N",
        help="how many cases to generate (default: %(default)s)",
    )
    add("--deep", action="store_true", help="add a table of 3,000 rows whose tree is as deep")
    add("--only", action="append", metavar="ID", help="run only the cases with this id, in which * matches anything")
    add(
        "--exclude", action="append", metavar="ID", help="leave out the cases with this id, in which * matches anything"
    )
    add("--case", metavar="JSON", help="run only this case; a report prints such a command for each failure")

    add = parser.add_argument_group("judging").add_argument
    add("--canonical", action="store_true", help="demand the specification's own ties, thresholds and branches")
    add("--known-failures", metavar="PATH", help="vectors that may fail, as lines of: ID [until YYYY-MM-DD] reason")
    add(
        "--timeout",
        type=float,
        default=DEFAULT["timeout"],
        metavar="SECONDS",
        help="time limit for one answer (default: 5)",
    )
    add("--max-failures", type=int, metavar="N", help="stop after N failures (default: no limit)")
    add(
        "--shrink-seconds",
        type=float,
        default=DEFAULT["shrink_seconds"],
        metavar="S",
        help="time for shrinking all the failures (default: 8)",
    )

    add = parser.add_argument_group("reports").add_argument
    add("--json", metavar="PATH", help="write a JSON report; - puts it on standard output, in place of the text")
    add("--junit", metavar="PATH", help="write a JUnit XML report; - puts it on standard output")
    add("-q", "--quiet", action="store_true", help="show no progress")


def run(arguments: Namespace) -> int:
    selection, path = _selection(arguments), arguments.known_failures
    known = selection.read_known(read_text(path).splitlines(), path) if path else ()
    reports = {
        path: write for path, write in ((arguments.json, files.to_json), (arguments.junit, files.to_junit)) if path
    }
    if arguments.json and arguments.json == arguments.junit:
        raise PtreeError("--json and --junit need different paths")
    for path in reports:
        check_paths([arguments.known_failures, *(word for word in arguments.command if word != "-")], path)

    with _exit_on_signals(), closing(Adapter(arguments.command)) as adapter:
        report = Run(
            ask=adapter.ask,
            selection=selection,
            settings={**selection.offer.conventions, "canonical": arguments.canonical},
            known=known,
            timeout=arguments.timeout,
            shrink_seconds=arguments.shrink_seconds,
            max_failures=arguments.max_failures,
            progress=partial(_progress, arguments.quiet),
        ).report()
    if adapter.noise:
        note(f"ignored {adapter.noise:,} lines of standard output that were not answers; log to standard error")

    spell = text.Spelling(partial(_replay, arguments), _switch, partial(_with_found, arguments))
    if "-" not in reports:
        write_output(text.to_text(report, spell))
    for path, write in reports.items():
        write_output(write(report, spell), path)
    return EXIT_CODES[report.outcome]


def _selection(arguments: Namespace) -> Selection:
    is_chosen = any(getattr(arguments, name, None) is not None for name in ALGORITHM_FLAGS)
    algorithm = read_algorithm(arguments) if is_chosen else None
    without, also = frozenset(arguments.without or ()), frozenset(arguments.also or ())
    return Selection(
        offer=Offer(algorithm, tuple(arguments.task or TASKS), without, also).under(read_conventions(arguments)),
        seed=arguments.seed,
        count=arguments.generated,
        deep=arguments.deep,
        only=tuple(arguments.only or ()),
        exclude=tuple(arguments.exclude or ()),
        single=None if arguments.case is None else from_document(parse(arguments.case)),
    )


def _replay(arguments: Namespace, failure: Failure, settings: Settings) -> str:
    # The shells of Windows each quote JSON in their own way.
    if case := arguments.case or (None if sys.platform == "win32" else to_word(failure.smallest.case)):
        words = as_flags(unstated(failure.smallest.case, settings)).split()
        return _command(arguments, "canonical timeout", [*words, "--case", case])
    words = as_flags(read_conventions(arguments)).split()  # the same offer generates the same case
    return _command(arguments, RUN_FLAGS, [*words, "--only", failure.original.case.id])


def _with_found(arguments: Namespace, found: Found) -> str:
    if arguments.algorithm is None and options_in(found.conventions):
        arguments = Namespace(**vars(arguments) | {"algorithm": "id3"})  # which such a flag would imply
    words = [as_flags(read_conventions(arguments) | found.conventions), *map(_switch, found.without)]
    return _command(arguments, f"{RUN_FLAGS} exclude known_failures", " ".join(words).split())


def _command(arguments: Namespace, kept: str, more: list[str]) -> str:
    """The command with the `kept` flags as they were given, and with more words."""
    words = []
    for name in (name for name in kept.split() if getattr(arguments, name) not in (None, DEFAULT.get(name, False))):
        flag, given = f"--{name.replace('_', '-')}", getattr(arguments, name)
        for value in given if isinstance(given, list) else [given]:
            if name == "without":
                words += _switch(value).split()
            else:
                words += [flag] if value is True else [flag, _cost(*value) if name == "costs" else str(value)]
    join = list2cmdline if sys.platform == "win32" else shlex.join
    return join(["ptree", "conform", *words, *more, "--", *arguments.command])


def _cost(classes: list[str], cost: float) -> str:
    return f"{','.join(classes)}={cost}"  # the classes of cases are plain words


def _switch(need: Need) -> str:
    return SWITCHES[need][0] if need in SWITCHES else f"--refuses {need}"


@contextmanager
def _exit_on_signals() -> Iterator[None]:
    """Turn a signal into an exception, so that the adapter is ended before ptree exits."""
    stops = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    stops = [stop for stop in stops if signal.getsignal(stop) != signal.SIG_IGN]  # as under nohup
    before = {stop: signal.signal(stop, lambda number, _: sys.exit(128 + number)) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)


@contextmanager
def _progress(quiet: bool, stage: str) -> Iterator[Callable[[float], object]]:
    """A terminal gets a bar. A log gets a line every two seconds, so that a CI job does not seem to hang."""
    due = 0.0

    def log(share: float) -> None:
        nonlocal due
        if not quiet and monotonic() >= due:
            due = monotonic() + 2
            note(f"{stage}: {share:.0%} done")

    with progress(stage) if sys.stderr.isatty() and not quiet else nullcontext(log) as tell:
        yield tell
