"""Why a run fails. The answers are judged again under other variants; the learner is not asked anything more."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial

from attrs import asdict, evolve

from ptree import ID3, Cause, Finding, Options, depth
from ptree.conformance import breakdowns, checks
from ptree.conformance.cases import LIMITS
from ptree.conformance.needs import NEEDS, Need, limits_of
from ptree.conformance.offer import Offer
from ptree.conformance.protocol import Answer, skipped
from ptree.conformance.reference import has_answer
from ptree.conformance.report import Blame, Found, Report
from ptree.conformance.results import Result, judged
from ptree.conformance.settings import as_taken, conventions_in
from ptree.formats.json_fields import as_list
from ptree.oracle.auditing.findings import outcome_of
from ptree.oracle.contracts.contract import Change
from ptree.oracle.diagnosing import variants
from ptree.oracle.diagnosing.limits import SPLIT
from ptree.oracle.diagnosing.observations import Observation, Settings, Variant, Variants, settings_of
from ptree.oracle.diagnosing.search import Table, equivalents, fixed_by, search

FEWEST = 30
"""In a run with fewer trees than this, a single failure is no evidence of anything."""
PRUNED = 0.2
"""The share of the trees that must stop early before the learner is taken to prune them."""

EARLY_LEAVES = variants.convention(allow_early_leaves=True)
IGNORES_LIMITS = variants.convention(
    "limits", Cause("limits_ignored", "limits such as max_depth are ignored"), limits=False
)
NO_LEAF = Cause("conflicting_rows", f"{breakdowns.in_words('conflicting-rows')}. Such rows need a leaf.")


def diagnosed(report: Report, offer: Offer, confirmed: Collection[Need] = ()) -> Report:
    """The report, with the conventions that were found and the likely causes of the other failures.

    The learner is known to take the `confirmed` needs. So if it ignores or refuses one of them, that is a mistake.
    """
    observed = {each.case.id: _observation(each, offer, report.settings) for each in report.results if _is_built(each)}
    observations = sorted(observed.values(), key=lambda each: each.data.cells.shape[::-1])
    chosen = _explanation(observations, offer, report.settings)
    declared = tuple(each for each in chosen if each.settings and dict(each.settings).keys().isdisjoint(confirmed))

    settings = settings_of(declared)
    results = list(_judged_again(report, offer, declared, observed))
    triggers = _triggers(results)
    refused = [need for need in NEEDS if need in triggers and need not in confirmed and _is_refused(need, results)]
    blames = [_blame(each, chosen, observations) for each in chosen if each not in declared]
    if crashes := triggers.get("conflicting-rows"):
        blames.insert(0, Blame((NO_LEAF,), crashes))

    report = evolve(report, blames=tuple(blames))
    if not settings and not refused:
        return report
    under = evolve(report, settings={**report.settings, **conventions_in(settings)})
    under = under.of([each for each in results if each.needs.isdisjoint(refused)])
    without = [*(need for need in reversed(NEEDS) if need in settings), *refused]
    return evolve(report, found=Found(conventions_in(settings), tuple(without), under))


def _explanation(observations: Sequence[Observation], offer: Offer, settings: Settings) -> Variants:
    failing = {each.data.cells.tobytes() for each in observations if each.fault(())}
    if len(failing) < (1 if len(observations) >= FEWEST else 2):
        return ()
    chosen = search(observations, _table(observations, offer, settings))
    return (*chosen, EARLY_LEAVES) if _seems_pruned(observations, chosen) else chosen


def _seems_pruned(observations: Sequence[Observation], chosen: Variants) -> bool:
    """No tree can refute early leaves. So they are not in the table, and must explain every failure that is left."""
    left = [each for each in observations if each.fault(()) and each.fault(chosen)]
    is_common = len(observations) >= FEWEST and len(left) >= PRUNED * len(observations)
    does_grow = any(each.tree and depth(each.tree) > 1 for each in observations)
    return is_common and does_grow and all(each.outcome((*chosen, EARLY_LEAVES)) == "pass" for each in left)


def _table(observations: Sequence[Observation], offer: Offer, settings: Settings) -> Table:
    """Every convention and known mistake. A limit that the user has set is never changed."""
    usual = {"missing_policy": ID3.missing_policy, "reuse_continuous": ID3.reuse_continuous}
    declared = asdict(offer.algorithm) if isinstance(offer.algorithm, Options) else usual
    conventions, fixed = variants.conventions(observations, {**declared, **settings}), limits_of(offer.algorithm)
    # Ignoring the weights is a mistake that a run can declare, by leaving out the tables that have them.
    mistakes = [
        evolve(each, settings=(("weights", False),)) if each.cause and each.cause.name == "weights_ignored" else each
        for each in variants.mistakes(observations)
    ]

    def table(found: Settings) -> Iterator[Variant]:
        yield IGNORES_LIMITS
        yield from (each for each in conventions(found) if fixed.keys().isdisjoint(dict(each.settings)))
        yield from mistakes

    return table


def _is_built(result: Result) -> bool:
    is_judged = result.outcome in ("passed", "wrong") and not result.known
    return is_judged and result.case.task == "build" and isinstance(result.case.options, Options)


def _observation(result: Result, offer: Offer, declared: Settings) -> Observation:
    case, answer = result.case, result.answer
    assert isinstance(answer, Mapping)
    is_split = result.tree is None and len(set(map(str, as_list(answer["labels"], "labels")))) > 1
    check = partial(_check, result, answer, offer, declared)
    return Observation(
        case.data, case.options, result.tree, result.findings, check, [*result.needs, *[SPLIT] * is_split]
    )


def _check(
    result: Result, answer: Answer, offer: Offer, declared: Settings, found: Settings, mistake: Change
) -> Iterable[Finding]:
    case = result.case
    if "limits" in found and isinstance(case.options, Options):
        case = case.under(evolve(case.options, **{name: getattr(offer.algorithm or ID3, name) for name in LIMITS}))
    if "weights" in found and "zero-weights" in result.needs:
        return [skipped("a learner without weights may or may not drop the rows of weight 0")]
    return checks.findings(case, answer, result.tree, {**declared, **found}, mistake)


def _judged_again(
    report: Report, offer: Offer, found: Variants, observed: Mapping[str, Observation]
) -> Iterator[Result]:
    """The results that the run would have had if these variants had been declared."""
    if not found:
        yield from report.results
        return
    settings = {**report.settings, **settings_of(found)}
    offer = evolve(offer, conventions=tuple(conventions_in(settings).items()))
    for result in report.results:
        case = result.case
        if result.needs.isdisjoint(settings) and offer.admits(case) and has_answer(as_taken(case, settings)):
            # The search has judged most answers already, but a wrong one only as far as its first fault.
            if case.id in observed and outcome_of(findings := observed[case.id].findings(found)) == "pass":
                yield evolve(result, findings=findings)
            else:
                yield evolve(result, findings=judged(case, result.answer, settings).findings)


def _triggers(results: Sequence[Result]) -> dict[breakdowns.Trigger, int]:
    """What sets off the learner's breakdowns, each with the number of them."""
    broken = list(filter(breakdowns.broke_down, results))
    kinds = {each.faults[0].theirs: each.faults[0] for each in broken}.values()
    triggers = filter(None, (breakdowns.trigger_of(fault, results) for fault in kinds))
    return {trigger: sum(breakdowns.has(each.case, trigger) for each in broken) for trigger in triggers}


def _is_refused(need: Need, results: Sequence[Result]) -> bool:
    """Whether every table with this need ends in an error. An overflow looks like that, but it is a fault."""
    outcomes = {each.outcome for each in results if need in each.needs and each.is_checked and not each.known}
    return outcomes == {"crashed"} and need != "huge-numbers"


def _blame(mistake: Variant, chosen: Variants, observations: Sequence[Observation]) -> Blame:
    alike = (mistake, *equivalents(mistake, chosen, observations, variants.mistakes(observations)))
    causes = tuple(dict.fromkeys(each.cause for each in alike if each.cause))
    return Blame(causes, len(list(fixed_by(mistake, chosen, observations))))
