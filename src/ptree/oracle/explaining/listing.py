"""Which candidates an explanation lists at each node. The engine scores them where it can."""

from collections.abc import Iterable, Iterator
from itertools import islice, repeat
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from toolz import groupby

from ptree.arrays import Mask
from ptree.data.dataset import Dataset
from ptree.engine.columns import Columns
from ptree.engine.tables import Shortened, can_tabulate, scored_batches, shortened
from ptree.growing.definition import scored
from ptree.oracle.contracts.contract import Contract
from ptree.oracle.contracts.ruling import Ruling, ruling, ruling_among, singly
from ptree.oracle.contracts.textbook import BARRED
from ptree.oracle.explaining.explanation import Candidate
from ptree.oracle.explaining.figures import Verdict, with_figures
from ptree.oracle.following import Visit
from ptree.spec.candidates import Candidates
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node
from ptree.tree.questions import Test

LONG_LIST, BEST_FEW = 8, 3
"""If a feature has more than `LONG_LIST` candidates, only its `BEST_FEW` are listed."""

VISITS_AT_A_TIME = 4096
"""The engine gets this many nodes at a time, which bounds the memory that their rows take."""


class Listing(NamedTuple):
    """The scored candidates of one node."""

    ruling: Ruling
    batches: tuple[Candidates, ...]
    """In tie order. Features that the ruling does not have are far from the best, and have only their own best few."""
    counts: dict[str, int]
    """How many candidates each feature has, in these batches or not."""


def listings(
    visits: Iterable[Visit], contract: Contract, data: Dataset[object], everything: bool
) -> Iterator[tuple[Visit, Listing | None]]:
    """Each visit with its listing. A leaf that stops before any candidate is scored has none."""
    options, columns = contract.learner.textbook_options("prepare", "candidates", "score", "choose"), Columns(data)
    options = options if options and can_tabulate(options, data) else None

    def of_scored(visits: list[Visit]) -> Iterator[Listing]:
        nodes, tests = [visit.node for visit in visits if visit.node], [visit.test for visit in visits]
        found: Iterable[Shortened | list[Candidates] | None] = repeat(None)
        # Under gain ratio, a feature that is far from the best gain still takes part in the ruling (rules 5.2 and 5.3).
        if options and (everything or options.criterion == "gain_ratio"):
            found = scored_batches(options, columns, nodes, None, leaders_only=False)
        elif options:
            found = shortened(options, columns, nodes, LONG_LIST, BEST_FEW)
        for node, test, own in zip(nodes, tests, found, strict=False):
            if isinstance(own, Shortened):
                yield _among_leaders(contract, node, test, own)
            else:
                candidates = scored(node, contract.learner) if own is None else own
                whole = ruling_among(candidates, contract, node, test, keep_all=everything)
                yield Listing(whole, whole.batches, dict(whole.listed))

    visits = iter(visits)
    while some := list(islice(visits, VISITS_AT_A_TIME if options else 1)):
        in_turn = of_scored(list(filter(_is_scored, some)))
        yield from ((visit, next(in_turn) if _is_scored(visit) else None) for visit in some)


def _is_scored(visit: Visit) -> bool:
    return bool(visit.node and (visit.test or not visit.stop))


def _among_leaders(contract: Contract, node: Node[object], test: Test | None, short: Shortened) -> Listing:
    """No other candidate can win or set the bar, so the ruling on the leaders is the ruling on all the candidates."""
    choice = contract.learner.choose(node, short.leaders)
    if test is None:
        return Listing(Ruling(contract, node, short.leaders, (), choice), short.batches, short.counts)
    if choice and choice.test == test:
        same = (each for batch in short.leaders for each in singly(batch, batch.score == choice.score))
        taken = next(each for each in same if each.test(0) == test)
        return Listing(Ruling(contract, node, short.leaders, (), choice, test, (taken,)), short.batches, short.counts)
    # The tree's test may be any candidate of its feature, so the definition lists that feature again in full.
    names, schema = {test.feature, *(batch.feature for batch in short.leaders)}, node.data.schema
    found = ruling(contract, node, test, [each for each in schema.features if each.name in names])
    batches = [*found.batches, *(batch for batch in short.batches if batch.feature not in names)]
    return Listing(found, tuple(sorted(batches, key=lambda batch: schema.positions[batch.feature])), short.counts)


def listed(listing: Listing, everything: bool) -> tuple[list[Candidate], list[tuple[str, int]]]:
    """The candidates to show, and how many more each feature has."""
    judged, shown, verdicts, omitted = listing.ruling, list[Candidates](), list[Verdict](), []
    in_ruling, unit = groupby(attrgetter("feature"), judged.batches), judged.unit or 1
    for feature, own in groupby(attrgetter("feature"), listing.batches).items():
        if not everything and listing.counts[feature] > LONG_LIST and (own[1:] or len(own[0].score) > BEST_FEW):
            own = _best_few(judged, own)
        before = len(verdicts)
        for batch in own:
            if feature in in_ruling:
                verdicts += _verdicts(judged, batch)
            else:
                obstacle = BARRED if batch.barred else None
                verdicts += [(score * unit, False, False, obstacle, False) for score in batch.score.tolist()]
        shown += own
        if more := listing.counts[feature] - (len(verdicts) - before):
            omitted.append((feature, more))
    if judged.theirs and not any(taken for _, taken, _, _, _ in verdicts):  # a candidate that the learner does not list
        shown.append(judged.theirs)
        verdicts += _verdicts(judged, judged.theirs)
    return list(with_figures(judged.node, shown, verdicts, judged.contract.wording.impurity, unit)), omitted


def _best_few(judged: Ruling, batches: list[Candidates]) -> list[Candidates]:
    """The best candidates of a feature, and any that the tree or ptree takes."""
    scores = np.concatenate([batch.score for batch in batches])
    wanted, start, kept = np.zeros(len(scores), bool), 0, []
    wanted[np.argsort(-scores.round(12), kind="stable")[:BEST_FEW]] = True
    for batch in batches:
        part = wanted[start : (start := start + len(batch.score))] | _is(batch, judged.theirs) | _is(batch, judged.best)
        if part.any():
            kept.append(batch.take(part))
    return kept


def _is(batch: Candidates, candidate: Candidates | None) -> Mask:
    if candidate is None or candidate.feature != batch.feature:
        return np.zeros(len(batch.score), bool)
    same: Mask = batch.score == candidate.score
    same[same] = [batch.test(i) == candidate.test(0) for i in same.nonzero()[0].tolist()]
    return same


def _verdicts(judged: Ruling, batch: Candidates) -> Iterator[Verdict]:
    scores, with_missing = judged.contract.wording.figure(judged.node, batch).tolist(), judged.counts_missing(batch)
    taken, may_win = _is(batch, judged.theirs).tolist(), judged.may_win(batch).tolist()
    obstacles: list[Stop | None] = [None] * len(scores)
    for stop, applies in reversed(list(judged.obstacles(batch).items())):  # the first that applies is shown
        for i in np.full(len(scores), applies).nonzero()[0].tolist():
            obstacles[i] = stop
    return zip(scores, taken, may_win, obstacles, repeat(with_missing), strict=False)
