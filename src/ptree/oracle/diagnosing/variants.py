"""The one table of variants. To teach ptree a convention or a mistake, add it here or in `contracts.mistakes`.

Of two variants that explain as much, the earlier is taken. So conventions come before mistakes.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import get_args

import numpy as np
from attrs import evolve

from ptree.oracle.auditing import accepted
from ptree.oracle.auditing.findings import Finding, outcome_of
from ptree.oracle.contracts.contract import Change, Contract
from ptree.oracle.contracts.mistakes import MISTAKES, sharing_features
from ptree.oracle.contracts.wrong_scores import options_of
from ptree.oracle.diagnosing.limits import limits
from ptree.oracle.diagnosing.observations import Cause, Observation, Settings, Variant, unchanged
from ptree.oracle.diagnosing.search import Table
from ptree.oracle.loading.trees import asks_for_the_class
from ptree.spec.options import C45, CART, ID3, NUMERIC_CRITERIA, DiscreteSplits, MissingPolicy, Options
from ptree.tree.nodes import DiscreteSplit, Leaf
from ptree.tree.traverse import subtrees

FLOAT32_TOLERANCE = 1e-6


def convention(trait: str | None = None, cause: Cause | None = None, **settings: object) -> Variant:
    """A convention that is often unintended also has a `cause`, under which an audit lists it as a mistake."""
    return Variant(tuple(settings.items()), cause, trait=trait)


FLOAT32 = Cause("float32", "values are rounded to float32, which merges close ones")
NO_FILTER = Cause("no_average_filter", "features of below-average gain are not filtered out")

CONVENTIONS = (
    convention("continuous", FLOAT32, float32=True),
    *(convention("gaps", missing_policy=policy) for policy in get_args(MissingPolicy)),
    convention("gaps", missing_policy="impute", impute_unweighted=True),
    convention("gaps", missing_in_gain=True),
    convention("gaps", missing_policy="majority", missing_in_gain=True),
    *(convention("continuous", reuse_continuous=each) for each in (False, True)),
    *(convention("discrete", discrete=style) for style in get_args(DiscreteSplits)),
)
FOR_NUMBERS = tuple(convention(criterion=name) for name in NUMERIC_CRITERIA)
FOR_CLASSES = (
    convention("gain_ratio", NO_FILTER, average_gain_filter=False),
    *(convention(criterion=name) for name in ("gain", "gini")),
    *(convention(criterion="gain_ratio", average_gain_filter=each) for each in (True, False)),
    *(
        convention(criterion=each.criterion, discrete=each.discrete, average_gain_filter=each.average_gain_filter)
        for each in (ID3, C45, CART)
    ),
)


def conventions(observations: Sequence[Observation], declared: Settings) -> Table:
    """The conventions that a program may have, beyond those that were declared."""
    by_target = FOR_NUMBERS if observations[0].data.schema.regression else FOR_CLASSES

    @cache
    def measured(criterion: object) -> list[Variant]:
        return [Variant(tuple(each.items())) for each in limits(observations, criterion)]

    def table(found: Settings) -> Iterator[Variant]:
        yield from (*CONVENTIONS, *by_target, *measured(found.get("criterion")))
        # No tree can refute a wider tolerance, so it is tried only for a program that is known to work in float32.
        if {**declared, **found}.get("float32"):
            yield convention(tolerance=FLOAT32_TOLERANCE)

    return lambda found: new_to({**declared, **found}, table(found))


def new_to(current: Settings, variants: Iterable[Variant]) -> Iterator[Variant]:
    """The variants that would change something, each with only the settings that it changes."""
    for variant in variants:
        if settings := tuple((name, value) for name, value in variant.settings if current.get(name, ...) != value):
            yield evolve(variant, settings=settings)


def mistakes(observations: Sequence[Observation]) -> list[Variant]:
    """The known mistakes. A program has separate code for each criterion, so a criterion that never fails is spared."""
    criteria = [(getattr(each.algorithm, "criterion", None), each.fault(())) for each in observations]
    spared = {name for name, _ in criteria} - {name for name, fault in criteria if fault}

    def change(mistake: Change, contract: Contract) -> Contract:
        return contract if options_of(contract).criterion in spared else mistake(contract)

    return [evolve(each, change=partial(change, each.change)) if spared else each for each in KNOWN_MISTAKES]


def _differs_only_by(difference: Finding, observation: Observation) -> bool:
    """Whether a tree that is right but not canonical has this accepted difference."""
    if observation.fault(()) != "not_canonical":
        return False
    findings = list(observation.check({"canonical": False}, unchanged))
    return outcome_of(findings) == "pass" and any(each.kind == difference.kind for each in findings)


def _shares_features(observation: Observation) -> bool:
    if (tree := observation.tree) is None or not isinstance(observation.algorithm, Options):
        return False
    used = [node.feature for node in subtrees(tree) if not isinstance(node, Leaf)]
    return len(used) == len(set(used)) and outcome_of(observation.check({}, sharing_features(tree))) == "pass"


def _splits_on_class(observation: Observation) -> bool:
    tree, data = observation.tree, observation.data

    def has_foreign_values(node: DiscreteSplit[object]) -> bool:
        codes = data.schema.discrete(node.feature).codes
        listed = [codes[value] for group in node.values for value in group or () if value in codes]
        return not np.isin(listed, data.cells[data.schema.position(node.feature)]).any()

    splits = [node for node in subtrees(tree) if isinstance(node, DiscreteSplit)] if tree else []
    return any(asks_for_the_class(node, data.classes) and has_foreign_values(node) for node in splits)


_SIGNS: dict[Cause, Callable[[Observation], bool]] = {
    Cause("no_empty_branches", "branches are made only for the values at the node"): partial(
        _differs_only_by, accepted.EMPTY_BRANCH
    ),
    Cause("constant_feature", "a feature with one value at the node is scored"): partial(
        _differs_only_by, accepted.ONE_BRANCH
    ),
    Cause("ties_unsettled", "ties between splits are left to rounding, to chance or to another order"): partial(
        _differs_only_by, accepted.TIE
    ),
    Cause("shared_features", "all branches share one list of features, so each is used only once"): _shares_features,
    Cause("splits_on_class", 'the tree splits on the class, as when "no best column" is stored as index -1'): (
        _splits_on_class
    ),
}

KNOWN_MISTAKES = (
    *(
        Variant(cause=Cause(name, description), change=form, trait=trait)
        for name, description, forms, trait in MISTAKES
        for form in forms
    ),
    *(Variant(cause=cause, sign=sign) for cause, sign in _SIGNS.items()),
)
