"""All that a right implementation of the textbook's algorithms might do, where ptree does one thing."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, groupby
from operator import attrgetter

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices, Mask
from ptree.growing.learners import Choice, Learner
from ptree.growing.textbook import FIRST, Algorithm, best, gain_unit, learner, options_of, score
from ptree.oracle.acceptance import Acceptance, Peer, Ruling
from ptree.oracle.best_first import out_of_turn
from ptree.spec import missing, subsets
from ptree.spec.candidates import Candidates, distinct_values, measure
from ptree.spec.gain import gain_ratio, impurity_of
from ptree.spec.leaves import FEW_ROWS, NO_CANDIDATE, Stop
from ptree.spec.options import NUMERIC_CRITERIA, Options
from ptree.spec.partition import Node, branches, own_branches
from ptree.spec.ties import TOLERANCE, at_least, reaches
from ptree.tree.questions import NO_BRANCH, Test
from ptree.tree.schema import Discrete, Feature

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
WRONG_WAY = {
    "divide": Stop("6.2", "it sends the rows with a gap down one branch instead of dividing them"),
    "majority": Stop("16.1", "it does not send the rows with a gap down the heaviest branch"),
    "learned": Stop("16.2", "it does not send the rows with a gap down one branch"),
    "impute": Stop("16.3", "it does not send a gap the way of the value that was filled in"),
    "surrogate": Stop("16.4", "it does not send the rows with a gap by the best surrogates, then the heaviest branch"),
}

MOST_TIED_VALUES = 8
"""The orders of more tied values than this are not tried one by one; any cut among them is taken on trust."""


def acceptance_of(algorithm: Algorithm) -> Acceptance:
    """What an audit accepts under some options, a peer, or a caller's own learner."""
    if isinstance(algorithm, Peer):
        return algorithm.acceptance
    steps, accepted = learner(algorithm), Acceptance()
    if options := options_of(steps.choose):
        accepted = evolve(accepted, ruling=partial(ruling, options), optional_stops=_OPTIONAL_STOPS)
        if options.criterion == "gain_ratio":
            accepted = evolve(accepted, score_name="gain ratio", figure=lambda _, batch: ratios(batch))
        elif options_of(steps.score):
            accepted = evolve(accepted, score_name="gain")
    if (options := options_of(steps.score)) and options.criterion not in NUMERIC_CRITERIA:
        accepted = evolve(accepted, impurity=impurity_of(options.criterion))
    if options := options_of(steps.candidates):
        accepted = evolve(
            accepted,
            unlisted=partial(unlisted, options),
            weakest=partial(weakest, options, steps) if options.discrete == "ordered_subset" else None,
            accepts_missing=partial(accepts_missing, options),
            refusal=partial(refusal, options),
            objection=misplaced_fill if options.missing_policy == "impute" else accepted.objection,
        )
    if steps.max_leaves:
        accepted = evolve(accepted, early_leaves=True, review=partial(out_of_turn, steps))
    return accepted


_OPTIONAL_STOPS = {FEW_ROWS: "only min_split_rows would stop it"}


def ruling(
    options: Options, node: Node[object], scored: Sequence[Candidates], choice: Choice | None, tolerance: float
) -> Ruling:
    """Who wins under some resolution of ties (rule A1), and where a leaf is right (rule A5)."""
    competing = [batch for batch in scored if not batch.barred]
    highest = max((batch.score.max() for batch in competing), default=-np.inf)
    if options.criterion == "gain_ratio" and scored:
        contends, _, obstacles = _by_ratio(scored, options.average_gain_filter, tolerance)
    else:
        contends, _, obstacles = Ruling(lambda batch: reaches(batch.score, highest, tolerance))

    # A wider tolerance blurs the edge of min_gain both ways.
    least, flat = options.min_gain and options.min_gain / gain_unit(node), highest <= tolerance
    bar = least - TOLERANCE + (tolerance - TOLERANCE if least else 0)
    refused = any((contends(batch) & (batch.score < bar)).any() for batch in competing)
    may_stop = NO_CANDIDATE if not competing else LOW_GAIN if refused else ZERO_GAIN if flat else None
    return Ruling(
        lambda batch: reaches(batch.score, least, tolerance) & (flat if batch.barred else contends(batch)),
        may_stop,
        lambda batch: {BARRED: np.full(len(batch.score), batch.barred), **obstacles(batch)},
    )


def ratios(batch: Candidates) -> Floats:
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
    """A test's table. Only under `learned` do the rows with a gap count as known."""
    counted = test if options.missing_policy == "learned" else evolve(test, missing=None, surrogates=())
    return evolve(measure(node, counted), test=lambda _: test)


def unlisted(options: Options, node: Node[object], test: Test) -> Candidates | None:
    """A subset that rule 3.4 skips, or a prefix under another order of tied values (rule 3.6)."""
    feature, branch = node.data.schema[test.feature], own_branches(node, test)
    used = np.unique(branch[branch != NO_BRANCH])
    if not isinstance(feature, Discrete) or len(used) != 2 or refusal(options, node, test) not in WRONG_SHAPE.values():
        return None
    if options.discrete != "ordered_subset":
        return as_scored(options, node, test) if options.discrete == "subset" else None
    codes, ranks = distinct_values(node.cells(feature.name))
    first = np.isin(np.arange(len(codes)), ranks[branch == used[0]])
    keys = subsets.sort_keys(node, node.tally(ranks, len(codes))[0])
    # Rule 3.6 ties each value to the next, so a run of them can span more than the tolerance.
    cuts = (reaches(own[~low].min(), own[low].max(), len(own) * TOLERANCE) for own in keys for low in (first, ~first))
    return as_scored(options, node, test) if any(cuts) else None


def weakest(options: Options, steps: Learner, node: Node[object], feature: Feature) -> Iterator[Candidates]:
    """Under `ordered_subset`: of the cuts at each place among tied values, the one of least gain."""
    if not isinstance(feature, Discrete):
        yield from steps.candidates(node, feature)
        return
    codes, ranks = distinct_values(node.cells(feature.name))
    for keys in subsets.sort_keys(node, node.tally(ranks, len(codes))[0]) if len(codes) > 1 else ():
        order = keys.argsort()
        below: list[int] = []
        for tied in np.split(order, (np.diff(keys[order]) > TOLERANCE).nonzero()[0] + 1):
            for size in range(1 if len(tied) <= MOST_TIED_VALUES else len(tied), len(tied) + 1):
                groups = (np.array([*below, *more]) for more in combinations(tied.tolist(), size))
                cuts = [_best_form(options, node, feature, codes, group) for group in groups]
                if all(cuts):
                    yield min(filter(None, cuts), key=lambda cut: cut.score.item())
            below += tied.tolist()
    if options.missing_policy == "learned":
        yield from (each for each in missing.is_it_missing(node, feature) if options.allows(each.counts, each.rows))


def _best_form(
    options: Options, node: Node[object], feature: Discrete, codes: Floats, low: Indices
) -> Candidates | None:
    forms = [measure(node, subsets.subset_test(feature, codes[low], np.delete(codes, low)))]
    if options.missing_policy != "divide":
        forms = list(missing.under_policy(options.missing_policy, node, feature, forms))[:1]
    allowed = forms[0].take(options.allows(forms[0].counts, forms[0].rows))
    if len(low) == len(codes) or not len(allowed.score):
        return None
    return best([evolve(allowed, score=score(options, node, allowed))])[0].take(FIRST)


def accepts_missing(options: Options, node: Node[object], test: Test) -> bool:
    """Any of the tied heaviest branches, and any of the tied best surrogates (rules 16.1 and 16.4)."""
    if options.missing_policy not in ("majority", "surrogate"):
        return False
    left_over = (branches(node, evolve(test, missing=None)) == NO_BRANCH).any()
    weights = missing.known_weights(node, test)
    if left_over and (test.missing is None or not at_least(weights.item(test.missing), weights.max())):
        return False
    if options.missing_policy == "majority":
        return not test.surrogates
    offers = {each.test.feature: agreement for agreement, each in missing.surrogate_offers(node, test)}
    own, wanted = own_branches(node, test), sorted(offers.values(), reverse=True)[: missing.MOST_SURROGATES]
    for surrogate, most in zip(test.surrogates, wanted, strict=False):
        led = np.array([*surrogate.branches, NO_BRANCH])[branches(node, surrogate.test)]
        agreement = node.weights[(led == own) & (own != NO_BRANCH)].sum() * (1 + 1e-9)
        if not offers.pop(surrogate.test.feature, np.inf) <= agreement >= most:
            return False
    return len(test.surrogates) == len(wanted)


def misplaced_fill(node: Node[object], test: Test) -> Stop | None:
    """Rule 16.3. A tree need not say where a gap goes, since its program may fill it in before it predicts."""
    ours = missing.to_imputed(node, test).missing
    return WRONG_WAY["impute"] if None not in (test.missing, ours) and test.missing != ours else None


def refusal(options: Options, node: Node[object], test: Test) -> Stop:
    """Why a test that divides the rows is no candidate."""
    has_gaps, policy = np.isnan(node.cells(test.feature)).any(), options.missing_policy
    is_whole = test.missing is not None or bool(test.surrogates)
    right_way = {"divide": not is_whole, "learned": test.missing is not None and not test.surrogates}
    if has_gaps and not right_way.get(policy, policy == "impute" or accepts_missing(options, node, test)):
        return WRONG_WAY[policy]
    taken = as_scored(options, node, test)
    for stop, limit in (
        (LIGHT_BRANCHES, Options(min_branch_weight=options.min_branch_weight)),
        (SMALL_BRANCHES, evolve(options, criterion="gain")),
        (ZERO_BRANCH, options),
    ):
        if not limit.allows(taken.counts, taken.rows).item():
            return stop
    is_discrete = isinstance(node.data.schema[test.feature], Discrete)
    return WRONG_SHAPE[options.discrete] if is_discrete or options.reuse_continuous else USED_UP
