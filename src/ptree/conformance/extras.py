"""What version 1 of the protocol does not have. An adapter ignores unknown keys, so it gets these only if it asks."""

from collections.abc import Collection
from typing import Literal, TypeAlias, get_args

from attrs import evolve

from ptree import Dialect, Leaf, Options, PtreeError, subtrees
from ptree.conformance.cases import Case
from ptree.spec.options import NUMERIC_CRITERIA
from ptree.tree.schema import unknown

Extra: TypeAlias = Literal[
    "absolute_error",
    "poisson",
    "ordered_subset",
    "majority",
    "learned",
    "impute",
    "surrogate",
    "min_branch_rows",
    "max_leaves",
    "costs",
]
EXTRAS: tuple[Extra, ...] = get_args(Extra)

POLICIES = ("majority", "learned", "impute", "surrogate")
OPTION_OF = {"ordered_subset": "discrete"} | dict.fromkeys(NUMERIC_CRITERIA, "criterion")
OPTION_OF |= dict.fromkeys(POLICIES, "missing_policy")
"""For those that are the value of an option. The others are options themselves."""


def is_numeric(algorithm: object) -> bool:
    return isinstance(algorithm, Options) and algorithm.criterion in NUMERIC_CRITERIA


def extras_of(algorithm: object) -> set[str]:
    """
    >>> sorted(extras_of(Options(criterion="poisson", max_depth=2, max_leaves=3)))
    ['max_leaves', 'poisson']
    """
    if not isinstance(algorithm, Options):
        return set()
    values = {name for name, option in OPTION_OF.items() if getattr(algorithm, option) == name}
    return values | {name for name in EXTRAS if name not in OPTION_OF and getattr(algorithm, name)}


def check_extras(also: Collection[str], algorithm: object) -> None:
    for name in also:
        if name not in EXTRAS:
            raise unknown("further option", name, EXTRAS)
        if isinstance(algorithm, Dialect):
            raise PtreeError(f"a peer is sent its own options, so it cannot also follow {name}")
        if name in NUMERIC_CRITERIA and not is_numeric(algorithm):
            raise PtreeError(f"{name} needs a numeric target, so the algorithm must be regression")
        if name == "costs" and is_numeric(algorithm):
            raise PtreeError("costs are the prices of mistaken classes, so they do not go with regression")


def is_asked_for(case: Case, algorithm: object, also: Collection[str]) -> bool:
    """Does a learner with this algorithm, which `also` follows some options, know all that the case has?"""
    asked = {*extras_of(algorithm), *also}
    tests = [case.test] if case.test else []
    tests += [node.test for node in subtrees(case.given) if not isinstance(node, Leaf)] if case.given else []
    used = {*extras_of(case.options), case.schema.criterion, case.schema.costs and "costs"}
    used |= {"surrogate" for test in tests if test.surrogates}
    knows_missing = not asked.isdisjoint(POLICIES) or all(test.missing is None for test in tests)
    return case.schema.regression == is_numeric(algorithm) and used - {None} <= asked and knows_missing


def apart_from(also: Collection[str], options: Options, own: Options) -> Options:
    """The options, with the learner's own in place of those that it `also` follows."""
    changed = (OPTION_OF.get(name, name) for name in extras_of(options).intersection(also))
    return evolve(options, **{name: getattr(own, name) for name in changed})
