"""The flags that choose a pruner."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial
from math import inf, nan
from typing import TypeAlias

import ptree
from ptree.cli import remarks
from ptree.cli.inputs import given_flags, read_data
from ptree.cli.output import note
from ptree.cli.progress import progress
from ptree.data.labelled import Dataset
from ptree.errors import PtreeError
from ptree.formats.wording import show_number
from ptree.growing import Dialect, Options
from ptree.tree.nodes import Tree

Pruner: TypeAlias = partial[Tree[object]]
"""One of the four, with all its arguments but the tree."""

_CROSS_VALIDATION = ("folds", "seed", "one_standard_error")
_FLAGS = {
    "pre": ("validation",),
    "reduced-error": ("validation",),
    "error-based": ("confidence", "no_subtree_raising"),
    "cost-complexity": ("alpha", "cost", *_CROSS_VALIDATION),
}
"""The flags that each pruner reads."""


def add_pruning_arguments(
    parser: ArgumentParser, about: str = "Without --prune, id3, c45 and cart leave the tree whole."
) -> None:
    add = parser.add_argument_group("pruning", about).add_argument
    add(
        "-p",
        "--prune",
        type=lambda text: text.lower().replace("_", "-"),
        choices=list(_FLAGS),
        help="pre (top-down) and reduced-error (bottom-up) need --validation; error-based is C4.5's; "
        "cost-complexity is CART's, and needs --alpha",
    )
    add("--validation", metavar="FILE", help="labelled rows to prune by, read with the same flags as FILE")
    add("--confidence", type=float, metavar="CF", help="error-based: up to 0.5; less prunes more (default: 0.25)")
    add("--no-subtree-raising", action="store_true", default=None, help="error-based: never lift a subtree")
    add("--alpha", type=_alpha, help="cost-complexity: the price of a leaf, or cv to choose it by cross-validation")
    add("--cost", choices=["error", "gini", "entropy"], help="cost-complexity: what a leaf costs (default: error)")
    add("--folds", type=int, metavar="K", help="--alpha cv: the number of folds (default: 10)")
    add("--seed", type=int, metavar="N", help="--alpha cv: decides which rows go in which fold (default: 0)")
    about = "--alpha cv: take the smallest tree within one standard error of the best"
    add("--one-standard-error", action="store_true", default=None, help=about)


def check_pruning(arguments: Namespace) -> None:
    """Refuse a flag that is needed and absent, or that would have no effect."""
    for flag in given_flags(arguments, tuple(flag for flags in _FLAGS.values() for flag in flags)):
        if flag not in _FLAGS.get(arguments.prune, ()):
            readers = " or ".join(name for name, flags in _FLAGS.items() if flag in flags)
            raise PtreeError(f"--{flag.replace('_', '-')} applies only to --prune {readers}")
        if flag in _CROSS_VALIDATION and arguments.alpha != "cv":
            raise PtreeError(f"--{flag.replace('_', '-')} applies only to --alpha cv")
    if arguments.prune in ("pre", "reduced-error") and arguments.validation is None:
        raise PtreeError(f"--prune {arguments.prune} needs --validation FILE; --prune error-based needs no other file")
    if arguments.prune == "cost-complexity" and arguments.alpha is None:
        raise PtreeError("--prune cost-complexity needs --alpha NUMBER, or --alpha cv to choose one")
    if arguments.confidence is not None and not 0 < arguments.confidence <= 0.5:
        raise PtreeError(f"--confidence must be above 0 and at most 0.5, not {arguments.confidence}")


def cross_validated_alpha(arguments: Namespace, data: Dataset[object], dialect: Options | Dialect) -> float:
    """The alpha that `--alpha cv` stands for."""
    folds = given_flags(arguments, ("folds", "cost", "one_standard_error"))
    return ptree.choose_alpha(data, dialect, seed=arguments.seed or 0, **folds).alpha


def read_pruner(arguments: Namespace, data: Dataset[object], options: Options | Dialect) -> Pruner | None:
    """The pruner that the flags ask for. This reads `--validation`, and works out `--alpha cv`."""
    validation = None
    if arguments.validation is not None:
        validation = read_data(arguments, like=data, path=arguments.validation)
        for remark in remarks.about_labelled(validation, data.schema):
            note(f"{arguments.validation}: {remark}")
    if arguments.alpha == "cv":
        with progress("cross-validating"):
            arguments.alpha = cross_validated_alpha(arguments, data, options)
        note(f"cross-validation chose --alpha {show_number(arguments.alpha)}")
    return _pruner(arguments, data, validation)


def prune(
    arguments: Namespace, tree: Tree[object], data: Dataset[object], validation: Dataset[object] | None
) -> Tree[object]:
    """The tree, pruned as the flags ask."""
    pruner = _pruner(arguments, data, validation)
    return pruner(tree) if pruner else tree


def _pruner(arguments: Namespace, data: Dataset[object], validation: Dataset[object] | None) -> Pruner | None:
    if validation is not None:
        return partial(
            ptree.pre_prune if arguments.prune == "pre" else ptree.prune_reduced_error, validation=validation
        )
    if arguments.prune == "error-based":
        confidence = given_flags(arguments, ("confidence",))
        return partial(
            ptree.prune_error_based, data=data, subtree_raising=not arguments.no_subtree_raising, **confidence
        )
    if arguments.prune == "cost-complexity":
        return partial(ptree.prune_cost_complexity, **given_flags(arguments, ("alpha", "cost")))
    return None


def _alpha(text: str) -> float | str:
    try:
        alpha = float(text)
    except ValueError:
        alpha = nan
    if text.lower() != "cv" and not 0 <= alpha < inf:
        raise ArgumentTypeError(f"expected a number, 0 or more, or cv, not {text!r}")
    return "cv" if text.lower() == "cv" else alpha
