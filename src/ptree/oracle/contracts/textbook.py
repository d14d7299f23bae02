"""All that a right implementation of the textbook's algorithms might do, where ptree does one thing."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Mask
from ptree.growing.learners import Choice, Learner
from ptree.growing.textbook import Algorithm, best, gain_unit, learner, options_of
from ptree.oracle.contracts import missing_values as policies
from ptree.oracle.contracts import tied_values as orders
from ptree.oracle.contracts.contract import NOT_LISTED, Acceptance, Peer, Ruling
from ptree.spec.candidates import Candidates, measure
from ptree.spec.gain import gain_ratio, impurity_of
from ptree.spec.leaves import FEW_ROWS, NO_CANDIDATE, Stop
from ptree.spec.options import NUMERIC_CRITERIA, Options
from ptree.spec.partition import Node, own_branches
from ptree.spec.ties import TOLERANCE, reaches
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


def acceptance_of(algorithm: Algorithm) -> Acceptance:
    """What an audit accepts under some options, a peer, or a caller's own learner.

    Each step of a learner that is still the textbook's brings the readings that go with it.
    """
    if isinstance(algorithm, Peer):
        return algorithm.acceptance
    steps, accepted = learner(algorithm), Acceptance()
    choosing, scoring, listing = map(options_of, (steps.choose, steps.score, steps.candidates))
    if (options := scoring or choosing or listing) and options.criterion not in NUMERIC_CRITERIA:
        accepted = evolve(accepted, impurity=impurity_of(options.criterion))
    if scoring:
        accepted = evolve(accepted, score_name="gain")
    if not scoring:  # a caller's score is shown as it is
        accepted = evolve(accepted, figure=lambda _, batch: batch.score)
    if choosing:
        optional_stops = {FEW_ROWS: "only min_split_rows would stop it"}
        accepted = evolve(accepted, ruling=partial(ruling, choosing), optional_stops=optional_stops)
        if choosing.criterion == "gain_ratio":
            accepted = evolve(accepted, score_name="gain ratio", figure=lambda _, batch: ratios(batch))
    return _with_candidates_of(listing, steps, accepted) if listing else accepted


def _with_candidates_of(options: Options, steps: Learner, accepted: Acceptance) -> Acceptance:
    accepted = evolve(accepted, unlisted=partial(unlisted, options), refusal=partial(refusal, options))
    if options.discrete == "ordered_subset":
        accepted = evolve(accepted, weakest=partial(orders.weakest, options, steps))
    if options.missing_policy in ("majority", "impute", "surrogate"):
        objection = partial(policies.wrong_way, options.missing_policy)
        accepted = evolve(accepted, accepts_missing=lambda node, test: True, objection=objection)
    if options.missing_policy == "impute":
        accepted = evolve(accepted, other_tables=policies.other_fills)
    return accepted


def ruling(
    options: Options, node: Node[object], scored: Sequence[Candidates], choice: Choice | None, tolerance: float
) -> Ruling:
    """Who wins under some resolution of ties (rule A1), and where a leaf is right (rule A5)."""
    competing = [batch for batch in scored if not batch.barred]
    highest = max((batch.score.max() for batch in competing), default=-np.inf)
    gains_nothing = highest <= tolerance
    if options.criterion == "gain_ratio" and scored:
        by_score = _by_ratio(scored, options.average_gain_filter, tolerance)
    else:
        by_score = Ruling(lambda batch: reaches(batch.score, highest, tolerance))

    # A wider tolerance blurs the edge of min_gain both ways.
    least = options.min_gain / gain_unit(node) if options.min_gain else 0
    surely_enough = least - TOLERANCE + (tolerance - TOLERANCE if least else 0)
    may_stop: Stop | None
    if not competing:
        may_stop = NO_CANDIDATE
    elif any((by_score.may_win(batch) & (batch.score < surely_enough)).any() for batch in competing):
        may_stop = LOW_GAIN
    else:
        may_stop = ZERO_GAIN if gains_nothing else None

    def may_win(batch: Candidates) -> Mask:
        return reaches(batch.score, least, tolerance) & (gains_nothing if batch.barred else by_score.may_win(batch))

    def obstacles(batch: Candidates) -> dict[Stop, Mask]:
        return {BARRED: np.full(len(batch.score), batch.barred), **by_score.obstacles(batch)}

    return Ruling(may_win, may_stop, obstacles)


def ratios(batch: Candidates) -> Floats:
    """The gain ratio of each scored candidate."""
    return gain_ratio(batch.score, batch.counts, batch.missing)


def _by_ratio(scored: Sequence[Candidates], filtered: bool, tolerance: float) -> Ruling:
    """An offer can win if it does when every other feature makes the weakest of its tied offers."""
    tied = {feature: best(own, tolerance) for feature, own in groupby(scored, attrgetter("feature"))}
    most = {feature: max(batch.score.max() for batch in own) for feature, own in tied.items()}
    average = np.mean([best(own)[0].score[0] for own in tied.values()]) if filtered else -np.inf

    def strength(batch: Candidates) -> float:
        # An offer that rounding might put below the average is as weak as can be.
        is_sure = reaches(batch.score, average, 2 * TOLERANCE - tolerance)
        return float(np.where(is_sure & (not batch.barred), ratios(batch), -np.inf).min())

    bar = max(min(map(strength, own)) for own in tied.values())

    def obstacles(batch: Candidates) -> dict[Stop, Mask]:
        return {
            NOT_THE_OFFER: ~reaches(batch.score, most.get(batch.feature, -np.inf), tolerance),
            BELOW_AVERAGE: ~reaches(batch.score, average, tolerance),
        }

    def contends(batch: Candidates) -> Mask:
        return reaches(ratios(batch), bar, tolerance) & ~np.logical_or(*obstacles(batch).values())

    return Ruling(contends, None, obstacles)


def as_scored(options: Options, node: Node[object], test: Test) -> Candidates:
    """A test's table. Only under `learned` do the rows with a missing value count as known."""
    return evolve(measure(node, test if options.missing_policy == "learned" else bare(test)), test=lambda _: test)


def unlisted(options: Options, node: Node[object], test: Test) -> Candidates | None:
    """A subset that rule 3.4 skips, or a prefix under another order of tied values (rule 3.6)."""
    taken, branch = as_scored(options, node, test), own_branches(node, test)
    is_two_way = np.count_nonzero(taken.rows) == len(np.unique(branch[branch != NO_BRANCH])) == 2
    if not is_two_way or refusal(options, node, test) not in WRONG_SHAPE.values():
        return None
    is_prefix = options.discrete == "ordered_subset" and orders.is_prefix(node, test)
    return taken if is_prefix or options.discrete == "subset" else None


def refusal(options: Options, node: Node[object], test: Test) -> Stop:
    """Why a test that divides the rows is no candidate."""
    if wrong_way := policies.wrong_candidate(options.missing_policy, node, test):
        return wrong_way
    taken = as_scored(options, node, test)
    limits = {
        LIGHT_BRANCHES: Options(min_branch_weight=options.min_branch_weight),
        SMALL_BRANCHES: evolve(options, criterion="gain"),
        ZERO_BRANCH: options,
    }
    for stop, limit in limits.items():
        if not limit.allows(taken.counts, taken.rows).item():
            return stop
    if isinstance(node.data.schema[test.feature], Discrete):
        return WRONG_SHAPE[options.discrete]
    return USED_UP if test.feature in node.tested and not options.reuse_continuous else NOT_LISTED
