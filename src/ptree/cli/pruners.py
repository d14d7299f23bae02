"""The flags that choose a pruner."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Container
from functools import partial
from math import inf, nan
from typing import TypeAlias

import ptree
from ptree.cli import remarks
from ptree.cli.algorithms import read_algorithm
from ptree.cli.costs import reweighed
from ptree.cli.inputs import given_flags, read_data
from ptree.cli.output import note
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.formats.wording import show_number
from ptree.growing import Dialect, Options, Progress
from ptree.progress import progress
from ptree.tree.nodes import Tree

Pruner: TypeAlias = partial[Tree[object]]
"""One of the four pruners, with all its arguments but the tree."""

_CROSS_VALIDATION = ("folds", "seed", "one_standard_error")
_FLAGS = {
    "pre": ("validation",),
    "reduced-error": ("validation",),
    "error-based": ("confidence", "no_subtree_raising"),
    "cost-complexity": ("alpha", "cost", *_CROSS_VALIDATION),
}
"""The flags that each pruner reads."""


def add_pruning_arguments(
    parser: ArgumentParser,
    about: str = "Without --prune, only j48, sklearn and rpart prune their trees.",
    with_folds: bool = True,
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
    about = "error-based: at most 0.5; a lower value prunes more (default: 0.25)"
    add("--confidence", type=float, metavar="CF", help=about)
    add("--no-subtree-raising", action="store_true", default=None, help="error-based: never lift a subtree")
    add(
        "--alpha",
        type=_alpha,
        help="cost-complexity: the cost of each further leaf, or cv to choose it by cross-validation",
    )
    add(
        "--cost",
        choices=["error", "gini", "entropy"],
        help="cost-complexity: how a leaf's fit is measured (default: error)",
    )
    if with_folds:
        add("--folds", type=int, metavar="K", help="--alpha cv: the number of folds (default: 10)")
        add("--seed", type=int, metavar="N", help="--alpha cv: decides which rows go in which fold (default: 0)")
    about = "--alpha cv: take the smallest tree within one standard error of the best"
    add("--one-standard-error", action="store_true", default=None, help=about)


def check_pruning(arguments: Namespace, own: Container[str] = ()) -> None:
    """Refuse a flag that is needed and absent, or that would have no effect. The command reads its `own` anyway."""
    for flag in given_flags(arguments, tuple(flag for flags in _FLAGS.values() for flag in flags if flag not in own)):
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


def read_validation(arguments: Namespace, data: Dataset[object]) -> Dataset[object] | None:
    """The rows of `--validation`, if it is given."""
    if arguments.validation is None:
        return None
    validation = read_data(arguments, like=data, path=arguments.validation)
    for remark in remarks.about_labelled(validation, data.schema):
        note(f"{arguments.validation}: {remark}")
    return reweighed(arguments, validation)


def grow(
    arguments: Namespace, data: Dataset[object], options: Options | Dialect, progress: Progress = None
) -> tuple[Tree[object], float | None]:
    """The tree for `--prune` to work on, after a peer's own steps; and the number that `--alpha` stands for."""
    if arguments.alpha == "cv":
        settings = given_flags(arguments, ("folds", "cost", "one_standard_error"))
        choice = ptree.choose_alpha(data, options, seed=arguments.seed or 0, progress=progress, **settings)
        tree, alpha = choice.grown, choice.alpha
    else:
        tree, alpha = ptree.build(data, options, progress=progress), arguments.alpha
    return options.finish(tree, data) if isinstance(options, Dialect) else tree, alpha


def grow_aloud(
    arguments: Namespace, data: Dataset[object], options: Options | Dialect
) -> tuple[Tree[object], float | None]:
    """`grow`, showing its progress and saying which alpha it chose."""
    with progress("cross-validating" if arguments.alpha == "cv" else "growing") as tell:
        tree, alpha = grow(arguments, data, options, tell)
    if arguments.alpha == "cv":
        note(f"cross-validation chose --alpha {show_number(alpha or 0)}")
    return tree, alpha


def read_pruner(
    arguments: Namespace, data: Dataset[object], validation: Dataset[object] | None, alpha: float | None
) -> Pruner | None:
    """The pruner that the flags ask for."""
    if validation is not None:
        pruner = ptree.pre_prune if arguments.prune == "pre" else ptree.prune_reduced_error
        return partial(pruner, validation=validation)
    if arguments.prune == "error-based":
        confidence = given_flags(arguments, ("confidence",))
        if isinstance(options := read_algorithm(arguments, data.schema), Dialect):
            data = options.learner.prepare(data)  # this pruner recounts, and must not lose priors or class weights
        return partial(
            ptree.prune_error_based, data=data, subtree_raising=not arguments.no_subtree_raising, **confidence
        )
    if alpha is not None:
        return partial(ptree.prune_cost_complexity, alpha=alpha, **given_flags(arguments, ("cost",)))
    return None


def _alpha(text: str) -> float | str:
    try:
        alpha = float(text)
    except ValueError:
        alpha = nan
    if text.lower() != "cv" and not 0 <= alpha < inf:
        raise ArgumentTypeError(f"expected a number, 0 or more, or cv, not {text!r}")
    return "cv" if text.lower() == "cv" else alpha
