"""The flags that choose an algorithm: a preset, any field of `Options`, or a peer with its own options."""

import json
import shlex
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Mapping
from typing import cast, get_args

from attrs import evolve, fields

from ptree import peers
from ptree.cli.costs import add_class_weight_argument, add_costs_argument, read_costs
from ptree.data.doubts import as_list
from ptree.errors import PtreeError
from ptree.formats.wording import show_number
from ptree.growing import CART, Dialect, Options
from ptree.oracle.contracts.conventions import SWITCHES, Conventions
from ptree.spec.costs import listed
from ptree.spec.options import NUMERIC_CRITERIA, PRESETS, ClassCriterion, DiscreteSplits, MissingPolicy
from ptree.tree.schema import Schema


def add_algorithm_arguments(
    parser: ArgumentParser, with_peers: bool = True, default: str = "id3, or regression", reads_files: bool = True
) -> None:
    """`--algorithm`, which is `None` if it is not given, and a flag for each field of `Options`."""
    group = parser.add_argument_group(
        "algorithm", "The flags after --algorithm change the settings of its first four choices."
    )
    add = group.add_argument
    about = "id3: gain, multiway; c45: gain ratio, multiway; cart: Gini, one value against the rest; "
    about += "regression: squared error, ordered subsets"
    if with_peers:
        about += "; the others grow and prune as Weka's J48, scikit-learn and rpart do"
    about += f" (default: {default})"
    add("-a", "--algorithm", type=str.lower, choices=[*PRESETS, *(peers.MODULES if with_peers else ())], help=about)
    about = "how a split is scored; the last three are for a numeric target"
    add("--criterion", type=_word, choices=[*get_args(ClassCriterion), *NUMERIC_CRITERIA], help=about)
    add(
        "--discrete-split",
        *([] if reads_files else ["--discrete"]),  # where a file is read, that flag also names columns
        type=_word,
        choices=get_args(DiscreteSplits),
        help="how categories are split. multiway: a branch for each value; one_vs_rest: one value against the rest; "
        "subset: the best two groups; ordered_subset: the best cut of the values, sorted by their targets",
    )
    add(
        "--average-gain-filter",
        action=BooleanOptionalAction,
        help="under gain ratio, only features of at least average gain compete (on in c45)",
    )
    add("--max-depth", type=int, metavar="N", help="at most N tests on the way to a leaf (default: no limit)")
    add("--min-branch-weight", type=float, metavar="W", help="a split needs two branches this heavy (default: 0)")
    add("--min-gain", type=float, metavar="G", help="a split needs at least this gain (default: 0)")
    add("--min-split-rows", type=float, metavar="N", help="a node with no more rows than this is a leaf (default: 1)")
    add("--min-split-weight", type=float, metavar="W", help="a node that weighs less is a leaf (default: 0)")
    add("--min-branch-rows", type=float, metavar="N", help="a split needs two branches of N rows (default: 0)")
    add("--max-leaves", type=int, metavar="N", help="grow best first, up to this many leaves (default: no limit)")
    add("--reuse-continuous", action=BooleanOptionalAction, help="a number may be tested again below (default: yes)")
    add(
        "--missing-policy",
        type=_word,
        choices=get_args(MissingPolicy),
        help="where a row with a missing value goes. divide (the default): down every branch, in fractions; "
        "majority: down the heaviest branch; learned: down the branch that scores best; impute: where the mean or "
        "commonest value goes; surrogate: where the most similar split on another feature sends it",
    )
    add_costs_argument(group)
    if reads_files:
        add_class_weight_argument(group)
    if with_peers:
        add(
            "--peer-option",
            action="append",
            metavar="NAME=VALUE",
            help="an option of j48, sklearn or rpart, by the peer's own name, as in minsplit=10; repeat it for more",
        )


def read_algorithm(arguments: Namespace, schema: Schema[object] | None = None) -> Options | Dialect:
    """What the flags of `add_algorithm_arguments` ask for, on such a table. A flag with no effect is refused."""
    numeric = schema.regression if schema else arguments.criterion in NUMERIC_CRITERIA
    name = arguments.algorithm or ("regression" if numeric else "id3")
    flags = {each.name: "discrete_split" if each.name == "discrete" else each.name for each in fields(Options)}
    given = {key: value for key, flag in flags.items() if (value := getattr(arguments, flag)) is not None}
    if costs := read_costs(arguments, schema):
        given["costs"] = costs
    peer_options = getattr(arguments, "peer_option", None) or []
    if name not in PRESETS:
        if given:
            flag = flags[next(iter(given))].replace("_", "-")
            raise PtreeError(f"--{flag} does not apply to {name}; give its own options with --peer-option NAME=VALUE")
        settings = list(map(_peer_option, peer_options))
        factors = [value for key, value in settings if key == "ordered"]  # rpart's, given once for each factor
        return peers.dialect(name, **dict(settings) | ({"ordered": factors} if len(factors) > 1 else {}))
    if peer_options:
        raise PtreeError(f"--peer-option needs --algorithm {', '.join(peers.MODULES)}, not {name}")
    preset = evolve(CART, criterion="squared_error") if numeric and name == "cart" else PRESETS[name]
    options = evolve(preset, **given)
    if schema and numeric != (options.criterion in NUMERIC_CRITERIA):
        flag = f"--criterion {arguments.criterion}" if arguments.criterion else f"--algorithm {name}"
        kinds = ("classes", "a number") if numeric else ("numbers", "a class")
        raise PtreeError("{} is for {}, but the target is {}; leave it out".format(flag, *kinds))
    if arguments.average_gain_filter and options.criterion != "gain_ratio":
        raise PtreeError("--average-gain-filter applies only to --criterion gain_ratio")
    return options


def add_convention_arguments(parser: ArgumentParser) -> None:
    """The conventions that are not fields of `Options`, for the commands that judge another program."""
    add = parser.add_argument_group("conventions", "What else the program always does.").add_argument
    add("--float32", action="store_true", help="it rounds values to float32")
    add("--missing-in-gain", action="store_true", help="the gain counts rows with a missing value, in their branches")
    add("--impute-unweighted", action="store_true", help="the value that it fills in ignores the rows' weights")
    add("--stop-at-small-branch", action="store_true", help="a best split that misses a --min-branch-* makes a leaf")
    add("--allow-early-leaves", action="store_true", help="it may have a leaf where growth would go on, as if pruned")
    about = "scores that differ by less are tied (default: 1e-12; 1e-6 suits a program that scores in float32)"
    add("--tolerance", type=float, metavar="NUMBER", help=about)


def read_conventions(arguments: Namespace) -> Conventions:
    """Those that the flags of `add_convention_arguments` and `add_algorithm_arguments` declare."""
    flags = {name: "discrete_split" if name == "discrete" else name for name in Conventions.__annotations__}
    given = {name: value for name, flag in flags.items() if (value := getattr(arguments, flag)) is not None}
    return cast(Conventions, {name: value for name, value in given.items() if value or name not in SWITCHES})


def as_flags(changes: Mapping[str, object], of_peer: bool = False) -> str:
    """Changes to the options, or to the arguments of `audit`, as one would type them.

    >>> as_flags({"discrete": "subset", "average_gain_filter": False, "features": ("a", "b")})
    '--discrete-split subset --no-average-gain-filter --features a,b'
    >>> as_flags({"costs": {("ill", "well"): 5.0, ("well", "so, so"): 0.5}, "max_leaves": None})
    '--costs ill,well=5 --costs \\'well,"so, so"=0.5\\' no --max-leaves'
    >>> as_flags({"max_depth": 2, "canonical": False}, of_peer=True)
    '--peer-option max_depth=2 no --canonical'
    """

    def flag(name: str, value: object) -> str:
        word = "discrete-split" if name == "discrete" else name.replace("_", "-")
        if of_peer and name not in ("features", "canonical", "allow_early_leaves", "tolerance"):
            text = json.dumps(value, ensure_ascii=False) if isinstance(value, tuple) else value
            return f"--peer-option {shlex.quote(f'{name}={text}')}"
        if value is None or name == "canonical":
            return f"no --{word}"
        if name == "costs":
            costs = (f"{as_list(pair)}={show_number(cost)}" for pair, cost in listed(value) or ())
            return " ".join(f"--costs {shlex.quote(each)}" for each in costs)
        if isinstance(value, tuple):
            return f"--{word} {shlex.quote(as_list(value))}"
        return f"--{'no-' * (not value)}{word}" if isinstance(value, bool) else f"--{word} {value}"

    return " ".join(flag(name, value) for name, value in changes.items())


def _word(text: str) -> str:
    return text.lower().replace("-", "_")


def _peer_option(text: str) -> tuple[str, object]:
    """A name and a value: JSON, or true, false and none as any language spells them, or else text."""
    name, equals, value = text.partition("=")
    if not name or not equals or name == "algorithm":
        raise PtreeError(f"--peer-option takes NAME=VALUE, with one of the peer's option names, not {text!r}")
    constants = {"true": True, "false": False, "none": None, "null": None}
    if value.lower() in constants:
        return name, constants[value.lower()]
    for parse in (int, float, json.loads):
        try:
            return name, parse(value)
        except (ValueError, RecursionError):
            continue
    return name, value
