"""The contract of the textbook's algorithms: every choice that a right implementation may make."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial, singledispatch
from itertools import groupby
from operator import attrgetter

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.growing.learners import Learner
from ptree.growing.textbook import Algorithm, best, gain_unit, learner
from ptree.oracle.contracts import missing_values, tied_values
from ptree.oracle.contracts.bounds import Bounds, Reasons, within
from ptree.oracle.contracts.contract import NOT_LISTED, BoundsOf, Contract, Scored, ScoreError, Ties, Wording
from ptree.oracle.contracts.ruling import alike_on_known_rows
from ptree.oracle.contracts.shortcuts import textbook_shortcut
from ptree.spec.candidates import Candidates, measure
from ptree.spec.gain import gain_ratio, impurity_of
from ptree.spec.leaves import Stop
from ptree.spec.options import NUMERIC_CRITERIA, Options
from ptree.spec.partition import Node, own_branches
from ptree.spec.ties import TOLERANCE, reaches
from ptree.tree.nodes import Tree
from ptree.tree.questions import NO_BRANCH, Test, bare
from ptree.tree.schema import Discrete

NOT_THE_OFFER = Stop("5.2", "another split of the same feature gains more")
BELOW_AVERAGE = Stop("5.3", "its gain is below the average")
BARRED = Stop("7.5", "the rows whose value is known have one class")
LOW_GAIN = Stop("7.6", "the best split gains less than min_gain")
ZERO_GAIN = Stop("7.5", "no split gains anything")

USED_UP = Stop("2.4", "its feature has been tested above")
LIGHT_BRANCHES = Stop("3.5", "fewer than two of its branches have min_branch_weight of known rows")
SMALL_BRANCHES = Stop("3.5", "fewer than two of its branches have min_branch_rows known rows")
ZERO_BRANCH = Stop("15.4", "the target is 0 in all the known rows of a branch")
WRONG_SHAPE = {
    "multiway": Stop("3.1", "a multiway split has a branch for each value"),
    "one_vs_rest": Stop("3.2", "a one_vs_rest split sets one value against the others"),
    "subset": Stop("3.3", "a subset split makes two groups"),
    "ordered_subset": Stop("3.6", "an ordered_subset split cuts the sorted list of values in two"),
}

ADDED_TO_THE_WINNER = "majority", "impute", "surrogate"
"""The policies under which a candidate is scored before its branch for missing values is chosen."""


@singledispatch
def contract_of(algorithm: Algorithm) -> Contract:
    """The contract of some options or of a caller's learner. Each peer registers its own contract here.

    A caller's learner may keep some of the textbook's steps. The contract allows the usual ties in each of those steps.
    """
    steps = learner(algorithm)
    origin = steps.textbook_options("stop") or steps.textbook_options("candidates")
    contract = Contract(steps, wording=_wording(steps), options=origin)
    if options := steps.textbook_options("choose"):
        contract = evolve(contract, score_error=ScoreError(partial(score_bounds, options)))
    if options := steps.textbook_options("candidates"):
        contract = _with_candidates_of(options, contract)
    return contract.with_shortcut(textbook_shortcut(steps))


@singledispatch
def variations(algorithm: Algorithm, tree: Tree[object]) -> Iterable[Mapping[str, object]]:
    """Changes to a peer's options that are worth trying on a tree that fails. Each peer registers its own here."""
    return ()


def _wording(steps: Learner) -> Wording:
    choosing, scoring = steps.textbook_options("choose"), steps.textbook_options("score")
    wording = Wording()
    if choosing and choosing.criterion == "gain_ratio":
        wording = Wording("gain ratio", lambda node, batch: ratios(batch))
    elif scoring:
        wording = Wording("gain", gain_figure)
    if (
        options := scoring or choosing or steps.textbook_options("candidates")
    ) and options.criterion not in NUMERIC_CRITERIA:
        return evolve(wording, impurity=impurity_of(options.criterion))
    return wording


def _with_candidates_of(options: Options, contract: Contract) -> Contract:
    ties = Ties(unlisted=partial(unlisted, options, contract.learner))
    if options.discrete == "ordered_subset":
        ties = evolve(ties, weakest=partial(tied_values.weakest, options, contract.learner))
    if options.missing_policy == "impute":
        ties = evolve(ties, fills=missing_values.tied_fills)
    if options.missing_policy in ADDED_TO_THE_WINNER:
        contract = evolve(contract, objections=(partial(missing_values.wrong_missing_branch, options.missing_policy),))
    return evolve(contract, ties=ties)


def score_bounds(options: Options, scored: Scored) -> BoundsOf:
    """Any tied split may win (rule A1). A leaf is right if the winner may gain too little, or nothing (rule A5)."""
    node, batches, _, tolerance = scored
    gains_nothing = all(batch.score.max() <= tolerance for batch in batches if not batch.barred)
    compared = _by_ratio(scored, options.average_gain_filter) if options.criterion == "gain_ratio" else None

    # Under a wider tolerance, a gain that is near min_gain may give either a split or a leaf.
    least = options.min_gain / gain_unit(node) if options.min_gain else 0
    surely_enough = least - TOLERANCE + (tolerance - TOLERANCE if least else 0)

    def bounds(batch: Candidates) -> Bounds:
        own = compared(batch) if compared else within(batch.score, tolerance)
        may_split = reaches(batch.score, least, tolerance)
        if batch.barred:  # no other candidate has to beat a barred one, which may win only if nothing else gains
            never = np.full(len(batch.score), -np.inf)
            return Bounds(never, -never if gains_nothing else never, {}, may_split, {BARRED: True})
        stops: Reasons = {LOW_GAIN: batch.score < surely_enough, ZERO_GAIN: gains_nothing}
        return Bounds(own.low, own.high, stops, may_split, own.obstacles)

    return bounds


def _by_ratio(scored: Scored, filtered: bool) -> Callable[[Candidates], Bounds]:
    """Each feature offers its candidate with the highest gain (rule 5.2), and the offers compete by gain ratio.

    If a feature's candidates tie in gain, the feature is only sure to reach the lowest of their ratios.
    """
    tolerance = scored.tolerance
    tied = {feature: best(own, tolerance) for feature, own in groupby(scored.batches, attrgetter("feature"))}
    most = {feature: max(batch.score.max() for batch in own) for feature, own in tied.items()}
    average = np.mean([best(own)[0].score[0] for own in tied.values()]) if filtered and tied else -np.inf

    def lowest_ratio(batch: Candidates) -> float:
        # An offer that rounding might put below the average loses to any ratio, since no ratio is below 0.
        is_sure = reaches(batch.score, average, 2 * TOLERANCE - tolerance)
        return float(np.where(is_sure, ratios(batch), -1).min())

    lowest = {feature: min(map(lowest_ratio, own)) for feature, own in tied.items()}

    def bounds(batch: Candidates) -> Bounds:
        not_offered = ~reaches(batch.score, most.get(batch.feature, -np.inf), tolerance)
        below_average = ~reaches(batch.score, average, tolerance)
        low = np.full(len(batch.score), lowest.get(batch.feature, -np.inf) - tolerance)
        high = np.where(not_offered | below_average, -np.inf, ratios(batch))
        return Bounds(low, high, obstacles={NOT_THE_OFFER: not_offered, BELOW_AVERAGE: below_average})

    return bounds


def gain_figure(node: Node[object], batch: Candidates) -> Floats:
    """The gain of each scored candidate, in the unit of the node's impurity."""
    return batch.score * gain_unit(node)


def ratios(batch: Candidates) -> Floats:
    """The gain ratio of each scored candidate."""
    return gain_ratio(batch.score, batch.counts, batch.missing)


def as_scored(options: Options, node: Node[object], test: Test) -> Candidates:
    """A test as a candidate. The branches include the rows with a missing value only under `learned`."""
    return evolve(measure(node, test if options.missing_policy == "learned" else bare(test)), test=lambda _: test)


def unlisted(options: Options, steps: Learner, node: Node[object], test: Test) -> Candidates | Stop:
    """A test that ptree does not list is still a candidate if only a tie, or rule 3.4's shortlist, left it out."""
    if options.missing_policy in ADDED_TO_THE_WINNER and (listed := alike_on_known_rows(steps, node, test)):
        return listed
    if objection := missing_values.wrong_candidate(options.missing_policy, node, test):
        return objection
    taken = as_scored(options, node, test)
    limits = {
        LIGHT_BRANCHES: Options(min_branch_weight=options.min_branch_weight),
        SMALL_BRANCHES: evolve(options, criterion="gain"),
        ZERO_BRANCH: options,
    }
    for stop, limit in limits.items():
        if not limit.allows(taken.counts, taken.rows).item():
            return stop
    if not isinstance(node.data.schema[test.feature], Discrete):
        return USED_UP if test.feature in node.tested and not options.reuse_continuous else NOT_LISTED
    branch = own_branches(node, test)
    is_two_way = np.count_nonzero(taken.rows) == len(np.unique(branch[branch != NO_BRANCH])) == 2
    if is_two_way and tied_values.may_be_listed(options, node, test):
        return taken
    return WRONG_SHAPE[options.discrete]
