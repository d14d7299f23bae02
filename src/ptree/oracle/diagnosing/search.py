"""The one search for the variants that explain a program's failures. A single tree is a run of one.

A variant says what a program always does. So it is believed only if it fixes most of the failures that it could
explain, and breaks almost none of the answers that pass without it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import islice
from typing import TypeAlias

from toolz import unique

from ptree.oracle.diagnosing.observations import Observation, Settings, Variant, Variants, settings_of

Table: TypeAlias = Callable[[Settings], Iterable[Variant]]
"""The variants that are worth trying, given the settings that have been found so far."""

SAMPLE = 10
"""Variants are ranked on this many failing answers, and on as many passing ones."""
GLANCE, CLOSE_LOOK = 3, 40
"""Other sample sizes, for mistakes. Most mistakes fix nothing, and the few that fit are often forms of one another."""
ROUNDS = 4
"""How many times the search may go on after it has dropped a false variant."""
LUCKY = 0.05
"""A variant may break this many answers for each that it fixes, since a faulty program passes some cases by luck."""
RARE = 0.2
"""A sort of table, such as one with tiny weights, is rare if less than this share of the run has it."""
CONVENTION_SHARE, MISTAKE_SHARE = 0.5, 0.85
"""The share of the failures of its kind that a variant must fix. A program may have a convention and a fault too."""


def search(observations: Sequence[Observation], table: Table) -> Variants:
    """The variants that together explain the most failures. The observations should have the smallest tables first."""
    chosen: Variants = ()
    rejected: set[Variant] = set()
    for _ in range(ROUNDS):
        chosen = extended = _extend(chosen, observations, table, rejected)
        while false := next((each for each in reversed(chosen) if not _holds(each, chosen, observations)), None):
            rejected.add(false)
            chosen = _without(false, chosen)
        if chosen == extended:
            break
    return chosen


def equivalents(
    variant: Variant, chosen: Variants, observations: Sequence[Observation], others: Iterable[Variant]
) -> Iterator[Variant]:
    """Each of some other variants that could take the place of a chosen one, and would explain as much."""
    fixed = list(fixed_by(variant, chosen, observations))
    for other in others:
        swapped = tuple(other if each == variant else each for each in chosen)
        if all(each.outcome(swapped) == "pass" for each in fixed) and _holds(other, swapped, observations):
            yield other


def fixed_by(variant: Variant, chosen: Variants, observations: Iterable[Observation]) -> Iterator[Observation]:
    """The failures that pass under the chosen variants, but not if this one is left out."""
    failures = (each for each in observations if each.fault(()) and variant.matters_to(each))
    others = _without(variant, chosen)
    return (each for each in failures if each.outcome(chosen) == "pass" and each.outcome(others) != "pass")


def _extend(chosen: Variants, observations: Sequence[Observation], table: Table, rejected: set[Variant]) -> Variants:
    """Add the variant that fixes the most failures, again and again, until none fixes any."""
    failing = [each for each in observations if each.fault(())]
    while failing := [each for each in failing if each.fault(chosen)]:
        known = set(failing)
        passing = [each for each in observations if each not in known and len(each.data) > 3]
        untried = [each for each in table(settings_of(chosen)) if each not in rejected and each not in chosen]
        if not all(each.settings for each in chosen):  # two mistakes together would fit too much by chance
            untried = [each for each in untried if each.settings]
        ranked = _ranked([(*chosen, each) for each in untried], failing, passing)
        if not (best := next((each for each in ranked if _is_more_than_chance(each, failing)), None)):
            break
        chosen = best
    return chosen


def _ranked(
    extensions: Sequence[Variants], failing: Sequence[Observation], passing: Sequence[Observation]
) -> Iterator[Variants]:
    """The extensions whose last variant seems to fix more than it breaks, best first. A broken answer costs 3."""
    # Breaking only lowers a variant's worth, so it is estimated only once the variant has come to the front.
    queue = [(-_fixes(each, failing), position, False) for position, each in enumerate(extensions)]
    heapify(queue)
    while queue and queue[0][0] < 0:
        cost, position, is_final = heappop(queue)
        if is_final:
            yield extensions[position]
        else:
            variants = extensions[position]
            breaks, _ = _estimate(variants, passing, "fail", SAMPLE if variants[-1].settings else CLOSE_LOOK)
            heappush(queue, (cost + 3 * breaks, position, True))


def _fixes(variants: Variants, failing: Sequence[Observation]) -> float:
    """About how many failures the last variant fixes. Only one mistake is ever added, so it must fix most of them."""
    if variants[-1].settings:
        return _estimate(variants, failing, "pass", SAMPLE)[0]
    for size in GLANCE, CLOSE_LOOK:
        fixes, failures = _estimate(variants, failing, "pass", size)
        if 2 * fixes <= failures:
            return 0
    return fixes


def _estimate(variants: Variants, observations: Sequence[Observation], outcome: str, size: int) -> tuple[float, int]:
    """Of the observations that the last variant matters to: about how many have this outcome, and their number."""
    relevant = list(filter(variants[-1].matters_to, observations))
    step = 2 * len(relevant) // (3 * size) or 1  # the last third has the largest tables, which are slow to judge
    sample = relevant[: step * size : step]
    return sum(each.outcome(variants) == outcome for each in sample) * len(relevant) / max(1, len(sample)), len(
        relevant
    )


def _is_more_than_chance(variants: Variants, failing: Sequence[Observation]) -> bool:
    """Some variant fits almost any one table. So two different tables must be fixed, unless only one is left."""
    fixed = (each for each in failing if variants[-1].matters_to(each) and each.outcome(variants) == "pass")
    tables = unique(fixed, key=lambda each: each.data.cells.tobytes())
    return len(list(islice(tables, 2))) == min(2, len(failing))


def _holds(variant: Variant, chosen: Variants, observations: Sequence[Observation]) -> bool:
    """Whether the whole run bears out one of the chosen variants."""
    others, fixed = _without(variant, chosen), list(fixed_by(variant, chosen, observations))
    kinds = {each.fault(others) for each in fixed} - {None}
    failures = (each for each in observations if each.fault(()) and variant.matters_to(each))
    # Failures that are left count against the variant if they are of the same kind, or on the same rare sort of table.
    shared = frozenset.intersection(*(each.traits for each in fixed)) if fixed else frozenset()
    rare = {trait for trait in shared if sum(trait in each.traits for each in observations) < RARE * len(observations)}
    faults = ((each.fault(chosen), each.traits) for each in failures)
    left = sum(kind in kinds or bool(kind and rare & traits) for kind, traits in faults)
    if len(fixed) <= (CONVENTION_SHARE if variant.settings else MISTAKE_SHARE) * (len(fixed) + left):
        return False
    broken = (each for each in observations if each.fault(chosen) and each.outcome(others) == "pass")
    return not any(islice(broken, int(LUCKY * len(fixed)), None))


def _without(variant: Variant, variants: Variants) -> Variants:
    return tuple(each for each in variants if each != variant)
