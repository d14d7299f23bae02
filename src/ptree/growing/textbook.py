"""The textbook's learner: when it stops, which candidates it scores and which one it takes, under some `Options`."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, groupby
from math import ulp
from operator import attrgetter
from typing import TypeAlias

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.growing.checks import with_checks
from ptree.growing.learners import Choice, Dialect, Learner, TextbookStep
from ptree.spec import absolute_error, numeric
from ptree.spec.candidates import Candidates, cuts, multiway, one_vs_rest
from ptree.spec.costs import with_costs
from ptree.spec.extra_subsets import extra_subsets
from ptree.spec.gain import callers_impurity, entropy, gain, gain_ratio, gini
from ptree.spec.leaves import ONE_CLASS, ONE_VALUE, Stop, leaf_for, stops
from ptree.spec.missing import impute, under_policy
from ptree.spec.numeric import with_criterion
from ptree.spec.options import ID3, NUMERIC_CRITERIA, REGRESSION, Options
from ptree.spec.partition import Node, partition
from ptree.spec.subsets import ordered_subsets, subsets
from ptree.spec.ties import TOLERANCE, reaches
from ptree.spec.weights import LEAST_COUNT, require_counts, total
from ptree.tree.schema import Continuous, Feature, L

Algorithm: TypeAlias = Options | Learner | Dialect


def learner(algorithm: Algorithm) -> Learner:
    """The plain functions behind some options, or behind a peer's.

    >>> import ptree
    >>> learner(ptree.CART) == learner(ptree.CART), learner(ptree.CART) == learner(ptree.ID3)
    (True, False)
    """
    if isinstance(algorithm, Learner):
        return with_checks(algorithm)
    if isinstance(algorithm, Dialect):
        return algorithm.learner
    if not isinstance(algorithm, Options):
        raise PtreeError(f"options must be ptree.ID3, ptree.C45, ptree.CART or ptree.Options(...), not {algorithm!r}")
    return Learner(
        stop=TextbookStep(stop, algorithm),
        candidates=TextbookStep(candidates, algorithm),
        score=TextbookStep(score, algorithm),
        choose=TextbookStep(choose, algorithm),
        partition=partition,
        leaf=leaf_for,
        prepare=TextbookStep(prepare, algorithm),
        max_leaves=algorithm.max_leaves,
    )


def stop(options: Options, node: Node[object]) -> Stop | None:
    """Why a node is a leaf whatever its candidates, if it is (rules 7.1 to 7.3)."""
    if node.targets.min() == node.targets.max():
        return ONE_VALUE if node.moments else ONE_CLASS
    limits = stops(options, node.depth, np.array(node.size), np.array(node.weight))
    return next((reason for reason, applies in limits.items() if applies), None)


def candidates(options: Options, node: Node[object], feature: Feature) -> Iterator[Candidates]:
    """The ways to split a node on one feature (rules 2 and 3)."""
    batches: Iterable[Candidates]
    if isinstance(feature, Continuous):
        if not options.reuse_continuous and feature.name in node.tested:
            return
        batches = cuts(node, feature)
    elif options.discrete == "multiway":
        batches = multiway(node, feature)
    elif options.discrete == "one_vs_rest":
        batches = one_vs_rest(node, feature)
    elif options.discrete == "subset":
        batches = subsets(node, feature, options.by_ordering(len(node.data.classes)))
    else:
        extra = extra_subsets(node, feature, with_missing=options.missing_policy == "learned")  # rule 3.7
        batches = chain(ordered_subsets(node, feature), extra)

    if options.missing_policy != "divide":
        batches = under_policy(options.missing_policy, node, feature, batches)
    for batch in batches:
        if options.min_branch_weight or options.min_branch_rows or options.criterion == "poisson":
            batch = batch.take(options.allows(batch.counts, batch.rows))
        if len(batch.score):
            yield batch


def score(options: Options, node: Node[object], batch: Candidates) -> Floats:
    """The gain (rule 4.4). For a numeric target it is a share of the node's impurity (rule 15.3)."""
    if node.medians:
        return absolute_error.gain(node, node.medians, batch)
    if node.moments:
        poisson = options.criterion == "poisson"
        return numeric.gain(poisson, batch.counts, batch.missing, batch.residuals, node.moments.spread)
    if callable(options.criterion):
        return gain(batch.counts, batch.missing, partial(callers_impurity, options.criterion))
    return gain(batch.counts, batch.missing, gini if options.criterion == "gini" else entropy)


def choose(options: Options, node: Node[object], batches: Iterable[Candidates]) -> Choice | None:
    """Rule 5: the first of the best candidates, unless it gains too little (rule 7.6)."""
    if options.criterion == "gain_ratio":
        # Each feature offers its first candidate of most gain, and the offers compete by their ratios (rule 5.2).
        offers = [best(own)[0].take([0]) for _, own in groupby(batches, attrgetter("feature"))]
        if offers and options.average_gain_filter:  # rule 5.3
            average = total(np.concatenate([offer.score for offer in offers])) / len(offers)
            offers = [offer for offer in offers if reaches(offer.score, average)]
        offers = [offer for offer in offers if not offer.barred]
        ratios = [gain_ratio(offer.score, offer.counts, offer.missing).item() for offer in offers]
        highest = max(ratios, default=0)
        winners = [offer for offer, ratio in zip(offers, ratios, strict=True) if reaches(ratio, highest)]
    else:
        winners = best(batch for batch in batches if not batch.barred)

    least = options.min_gain / gain_unit(node) if options.min_gain else 0
    if not winners or not reaches(winners[0].score.item(0), least):
        return None
    return Choice(winners[0].test(0), winners[0].score.item(0))


def best(batches: Iterable[Candidates], tolerance: float = TOLERANCE) -> list[Candidates]:
    """The candidates that tie for the highest score, in order (rule 5.1)."""
    highest, leaders = -np.inf, list[Candidates]()
    for batch in batches:  # only the leaders so far are kept, to bound memory
        if reaches(its_best := batch.score.max(), highest, tolerance):
            leaders.append(batch.take(reaches(batch.score, its_best, tolerance)))
            highest = max(highest, its_best)
    return [batch.take(tied) for batch in leaders if (tied := reaches(batch.score, highest, tolerance)).any()]


def gain_unit(node: Node[object]) -> float:
    """What a score of 1 stands for: the node's impurity if the target is a number (rule 15.3)."""
    if not node.moments:
        return 1.0
    return leaf_for(node).impurity or ulp(0)  # never 0, so that it can be divided by


def prepare(options: Options, data: Dataset[L]) -> Dataset[L]:
    """The table, if it suits the options, with their criterion, costs and filled-in values."""
    if data.schema.criterion or options.criterion in NUMERIC_CRITERIA:
        data = with_criterion(data, options.criterion)
    for name in "min_branch_weight", "min_split_weight":
        if getattr(options, name) >= LEAST_COUNT:
            require_counts(data, name)
    if options.costs or data.schema.costs:  # a table that was read for a tree has that tree's
        data = evolve(data, schema=with_costs(data.schema, options.costs or ()))
    return impute(data) if options.missing_policy == "impute" else data


def known_options(algorithm: Algorithm) -> Options | None:
    """The options that an algorithm follows to the letter, if any do."""
    return algorithm if isinstance(algorithm, Options) else learner(algorithm).textbook_options()


def default_for(data: object) -> Options:
    """Unless a caller names an algorithm, it is `ID3`, or `REGRESSION` if the target is a number."""
    return REGRESSION if isinstance(data, Dataset) and data.schema.regression else ID3


def or_default(algorithm: Algorithm | None, data: object) -> Algorithm:
    """A caller's algorithm, if there is one."""
    return default_for(data) if algorithm is None else algorithm
