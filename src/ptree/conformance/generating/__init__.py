"""Seeded cases, to reach the faults that no vector was written for."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from attrs import evolve

from ptree.conformance.cases import TASKS, Case, Task
from ptree.conformance.generating import limits, near_ties, offers, tables
from ptree.conformance.generating.survey import is_clear
from ptree.conformance.generating.tables import Draw
from ptree.conformance.generating.tasks import as_task
from ptree.conformance.needs import Need, Offer
from ptree.conformance.reference import reference
from ptree.conformance.wire import KEYS
from ptree.errors import PtreeError
from ptree.growing import ID3, Dialect, Options

ATTEMPTS = 20
"""Tables to draw for one case before giving it up: some are not clear, and some a peer does not take."""

DEEP_ROWS = 3000


class Family(NamedTuple):
    name: str
    share: float
    """How many of its cases there are in one round of all the families."""
    table: Callable[[Draw], Case]
    needs: tuple[Need, ...] = ()
    task: Task = "build"


def _mixed(draw: Draw) -> Case:
    return draw.random.choice([tables.small, tables.medium, tables.divided_rows])(draw)


FAMILIES = (
    Family("small", 24, tables.small),
    Family("limits", 40, limits.at_a_limit, ("limits",)),
    Family("divided-rows", 20, tables.divided_rows, ("gaps",)),
    Family("near-ties", 24, near_ties.nudged, ("weights",)),
    Family("uneven-offers", 24, offers.uneven_offers),
    Family("medium", 14, tables.medium),
    Family("extreme-numbers", 12, tables.extreme_numbers, ("continuous", "extremes")),
    Family("weights", 10, tables.weighted, ("weights",)),
    Family("tied-splits", 6, near_ties.tied_splits),
    Family("outer-cuts", 4, tables.outer_cuts, ("continuous",)),
    Family("many-values", 6, tables.many_values),
    Family("many-classes", 3, tables.many_classes, ("many_classes",)),
    Family("close-counts", 3, near_ties.close_counts),
    Family("tied-labels", 2, near_ties.tied_labels, ("gaps",)),
    Family("awkward-text", 3, tables.awkward_text, ("discrete", "extremes")),
    Family("awkward-classes", 6, tables.awkward_classes, ("extremes",)),
    Family("wide", 2, tables.wide),
    Family("long", 2, tables.long),
    Family("chain", 0.5, tables.chain, ("continuous",)),
    *(Family(task, 8, _mixed, task=task) for task in TASKS[1:]),
)


def generated(
    offer: Offer, seed: int, count: int, deep: bool = False
) -> Iterator[tuple[str, Callable[[], Case | None]]]:
    """The id of each case, and the way to make it. A case depends on its id and on the offer, not on `count`."""
    is_peer = isinstance(offer.algorithm, Dialect)
    usable = [
        family
        for family in FAMILIES
        if family.task in offer.tasks
        and all(map(offer.has, family.needs))
        and not (is_peer and (family.task != "build" or "limits" in family.needs))
    ]
    # Each family's cases are spread evenly over two rounds, so that a short run meets them all.
    turns = sorted(((i + 0.5) / each.share, n) for n, each in enumerate(usable) for i in range(int(2 * each.share)))
    families = [usable[n] for _, n in islice(cycle(turns), count)]
    if deep:
        families.append(Family("deep", 1, partial(tables.chain, length=DEEP_ROWS)))
    for index, family in enumerate(families):
        name = f"generated/{family.name}/{seed}-{0 if family.name == 'deep' else index}"
        yield name, partial(_make, name, family, offer)


def _make(name: str, family: Family, offer: Offer) -> Case | None:
    random = Random(name)
    for _ in range(ATTEMPTS):
        draw = Draw(random, offer, limits.algorithm(random, offer))
        try:
            table = family.table(draw)
            case = as_task(draw, table, family.task) if len(table.schema.classes) > 1 else None
        except PtreeError:
            continue
        # The deep table's winners lead by far, but among its thousands of losers some are always near each other.
        if case and offer.admits(case) and (family.name == "deep" or is_usable(case)):
            return evolve(case, id=name, options=case.options if "options" in KEYS[case.task] else ID3)
    return None


def is_valid(case: Case) -> bool:
    """Does the case have a right answer?"""
    try:
        reference(case)
    except PtreeError:
        return False
    return True


def is_usable(case: Case) -> bool:
    """Does it have one that no rounding decides? A peer's audit knows that peer's own rounding."""
    try:
        return is_clear(case) if case.task == "build" and isinstance(case.options, Options) else is_valid(case)
    except PtreeError:
        return False
