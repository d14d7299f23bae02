"""Seeded cases, to reach the faults that no vector was written for."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from random import Random
from typing import Literal, NamedTuple

from attrs import evolve

from ptree import ID3, Options, PtreeError, peers
from ptree.conformance.cases import PRESETS, TASKS, Algorithm, Case, Task, is_numeric
from ptree.conformance.generating import close_calls, tables
from ptree.conformance.generating.margins import is_clear
from ptree.conformance.generating.tables import Draw
from ptree.conformance.generating.tasks import as_task
from ptree.conformance.needs import Need
from ptree.conformance.offer import OPTION_OF, Offer
from ptree.conformance.protocol import KEYS
from ptree.conformance.reference import has_answer

ATTEMPTS = 20
"""How many tables are drawn for one case at most. A table is rejected if it is not clear, or if a peer refuses it."""

DEEP_ROWS = 3000

PEER_OPTIONS: dict[str, dict[str, list[object]]] = {
    "j48": {"min_num_obj": [1, 1, 3], "unpruned": [True], "use_mdl_correction": [True, False]},
    "sklearn": {
        "criterion": ["entropy"],
        "max_depth": [None, 1, 2, 3],
        "min_samples_split": [2, 3, 5],
        "min_samples_leaf": [1, 2, 3],
        "ccp_alpha": [0.0, 0.0, 0.013, 0.047],
    },
    "rpart": {"split": ["information"], "minsplit": [2, 2, 5], "minbucket": [1, 1, 2], "cp": [-1, 0, 0.047]},
}
REQUESTED_VALUES: dict[str, list[object]] = {
    "min_branch_rows": [2, 2, 3],
    "max_leaves": [1, 2, 3, 3, 4, 4, 5, 7],
    "costs": [{("a", "b"): 2}, {("b", "a"): 3}, {("a", "b"): 0.5, ("b", "a"): 2.5}, {("a", "b"): 0}, {("c", "a"): 10}],
}


class Plan(NamedTuple):
    """A case is made only when its turn comes, so that a run starts at once."""

    id: str
    task: Task
    make: Callable[[], Case | None]
    draft: Callable[[], Case | None] | None = None
    """The same case, without the slow check that it is clear. That check is needed only if the learner fails."""


class Family(NamedTuple):
    name: str
    share: float
    """How many of its cases there are in one round of all the families."""
    table: Callable[[Draw], Case]
    needs: tuple[Need, ...] = ()
    task: Task = "build"
    only_for: Literal["classes", "numbers", None] = None


def _mixed(draw: Draw) -> Case:
    return draw.random.choice([tables.small, tables.medium, tables.divided_rows])(draw)


FAMILIES = (
    Family("small", 24, tables.small),
    Family("limits", 40, close_calls.at_a_limit, ("limits",)),
    Family("divided-rows", 20, tables.divided_rows, ("gaps",)),
    Family("near-ties", 24, close_calls.nudged, ("weights",)),
    Family("uneven-offers", 24, close_calls.uneven_offers),
    Family("medium", 14, tables.medium),
    Family("extreme-numbers", 12, tables.extreme_numbers, ("continuous", "extremes")),
    Family("weights", 10, tables.weighted, ("weights",)),
    Family("tied-splits", 6, close_calls.tied_splits),
    Family("outer-cuts", 4, tables.outer_cuts, ("continuous",)),
    Family("many-values", 6, tables.many_values),
    Family("many-classes", 3, tables.many_classes, ("many_classes",), only_for="classes"),
    Family("close-counts", 3, close_calls.close_counts),
    Family("tied-labels", 2, close_calls.tied_labels, ("gaps",)),
    Family("awkward-text", 3, tables.awkward_text, ("discrete", "awkward-text")),
    Family("awkward-classes", 6, tables.awkward_classes, ("awkward-text",), only_for="classes"),
    Family("extreme-targets", 16, tables.extreme_targets, ("extremes", "extreme-targets"), only_for="numbers"),
    Family("wide", 2, tables.wide),
    Family("long", 2, tables.long),
    Family("chain", 0.5, tables.chain, ("continuous",)),
    *(Family(task, 8, _mixed, (), task, "classes" if task == "prune_error_based" else None) for task in TASKS[1:]),
)


def generated(offer: Offer, seed: int, count: int, deep: bool = False) -> Iterator[Plan]:
    """A case depends on its id and on the offer, not on `count`."""
    usable = [
        family
        for family in FAMILIES
        if family.task in offer.tasks
        and family.only_for in (None, "numbers" if is_numeric(offer.algorithm) else "classes")
        and all(map(offer.has, family.needs))
        and not (offer.peer and (family.task != "build" or "limits" in family.needs))
    ]
    # Each family's cases are spread evenly over two rounds, so that a short run meets them all.
    turns = sorted(((i + 0.5) / each.share, n) for n, each in enumerate(usable) for i in range(int(2 * each.share)))
    families = [usable[n] for _, n in islice(cycle(turns), count)]
    if deep:
        families.append(Family("deep", 1, partial(tables.chain, length=DEEP_ROWS)))
    for index, family in enumerate(families):
        name = f"generated/{family.name}/{seed}-{0 if family.name == 'deep' else index}"
        make = partial(_make, name, family, offer)
        # The deep table's winners lead by far, but among its thousands of losers some are always near each other.
        draft = partial(make, has_answer)
        yield Plan(name, family.task, draft) if family.name == "deep" else Plan(name, family.task, make, draft)


def _make(name: str, family: Family, offer: Offer, is_fit: Callable[[Case], bool] = is_clear) -> Case | None:
    random = Random(name)
    for _ in range(ATTEMPTS):
        draw = Draw(random, offer, _with_requested(random, _algorithm(random, offer), offer))
        try:
            table = family.table(draw)
            varies = len({row.label for row in table.rows if row.weight}) > 1
            case = as_task(draw, table, family.task) if varies else None
        except PtreeError:
            continue
        if case and offer.admits(case) and is_fit(case):
            return evolve(case, id=name, options=case.options if "options" in KEYS[case.task] else ID3)
    return None


def _algorithm(random: Random, offer: Offer) -> Algorithm:
    if (peer := offer.peer) and offer.has("limits") and offer.algorithm == peers.dialect(peer):
        drawn = {key: random.choice(values) for key, values in PEER_OPTIONS[peer].items() if random.random() < 0.5}
        return peers.dialect(peer, **drawn)
    if offer.algorithm is not None:
        return offer.algorithm
    preset = random.choice(PRESETS)
    if not offer.has("limits") or random.random() < 0.75:
        return preset
    filtered = preset.average_gain_filter and random.random() < 0.5
    return evolve(preset, discrete=random.choice(["multiway", "one_vs_rest", "subset"]), average_gain_filter=filtered)


def _with_requested(random: Random, algorithm: Algorithm, offer: Offer) -> Algorithm:
    """With up to two of the options that the learner also follows."""
    if not offer.also or not isinstance(algorithm, Options):
        return algorithm
    names = random.choices(sorted(offer.also), k=random.choice([0, 1, 1, 1, 2]))
    changes = {OPTION_OF.get(name, name): random.choice(REQUESTED_VALUES.get(name, [name])) for name in names}
    return evolve(algorithm, **changes)  # type: ignore[arg-type]
