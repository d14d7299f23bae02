"""All the trees that an audit accepts for a table, listed a node at a time and only as far as anyone looks."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from itertools import combinations, tee

import numpy as np
from attrs import evolve, field, frozen

from ptree import Dataset, Discrete, Node, Options, Test
from ptree.arrays import Floats
from ptree.oracle.auditing.answers import right_numbers
from ptree.oracle.auditing.judge import Judge
from ptree.oracle.contracts.choices import Contest, contest
from ptree.oracle.contracts.contract import Ruling
from ptree.oracle.contracts.textbook import ZERO_GAIN
from ptree.spec.candidates import distinct_values
from ptree.spec.costs import expected_costs
from ptree.spec.leaves import NO_CANDIDATE
from ptree.spec.missing import known_weights
from ptree.spec.subsets import ALWAYS_ENUMERATED, subset_test
from ptree.spec.ties import at_least

MOST_NODES, DEEPEST, MOST_VALUES = 700, 100, 10
"""Past these, the trees are too many to list."""


class TooMany(Exception):
    """The right subtrees of a node cannot all be listed, so nothing that they might say can be called wrong."""


@frozen(eq=False, slots=False)
class RightTrees:
    judge: Judge
    options: Options
    data: Dataset[object]
    places: dict[object, "Place"] = field(factory=dict, init=False)

    @cached_property
    def roots(self) -> list["Place"]:
        """There are several if missing values may be filled in with any of some tied ones (rule 16.3)."""
        tables = self.data, *self.judge.acceptance.other_tables(self.data)
        return [self.place(Node(self.judge.learner.prepare(table))) for table in tables]

    def place(self, node: Node[object]) -> "Place":
        """Tied splits often lead to the same rows by other ways, and those are worked out once."""
        order, options = node.rows.argsort(), self.options
        way = options.max_depth and node.depth, options.reuse_continuous or frozenset(node.tested)
        key = id(node.data), node.rows[order].tobytes(), node.weights[order].tobytes(), way
        return self.places.setdefault(key, Place(node, self, len(self.places)))


@frozen(eq=False, slots=False)
class Place:
    """A node that some right tree has."""

    node: Node[object]
    trees: RightTrees
    number: int
    _children: dict[Test, list["Place | None"]] = field(factory=dict, init=False)

    def choices(self) -> Iterator[Test | None]:
        """Each test that is right here, and `None` if a leaf is. Raises `TooMany` where the list must be cut short."""
        for choice in copy(self._listed):
            if isinstance(choice, TooMany):
                raise choice
            yield choice

    def children(self, test: Test) -> list["Place | None"]:
        if test not in self._children:
            parts = self.trees.judge.learner.partition(self.node, test)
            self._children[test] = [self.trees.place(part) if part else None for part in parts]
        return self._children[test]

    @cached_property
    def says(self) -> tuple[Floats, Floats]:
        """What a leaf here says, at least and at most: its number, or the expected cost of each label."""
        node, schema = self.node, self.node.data.schema
        if schema.regression:
            low, high = right_numbers(node, self.trees.judge.tolerance)
            return np.array([low]), np.array([high])
        shares = node.counts / node.weight
        costs = expected_costs(shares, schema.costs) if schema.costs else 1 - shares
        return costs, costs + self.trees.judge.tolerance * np.max(schema.costs or 1)

    @cached_property
    def gains_nothing(self) -> bool:
        """Whether the rows differ, and yet no split does better than one that divides nothing."""
        return not self.trees.judge.learner.stop(self.node) and self._contest.ruling.may_stop in (
            NO_CANDIDATE,
            ZERO_GAIN,
        )

    @cached_property
    def _contest(self) -> Contest:
        judge = self.trees.judge
        return contest(self.node, None, judge.learner, judge.acceptance, judge.tolerance, keep_all=True)

    @cached_property
    def _listed(self) -> Iterator[Test | TooMany | None]:
        return tee(self._choices(), 1)[0]

    def _choices(self) -> Iterator[Test | TooMany | None]:
        node, judge = self.node, self.trees.judge
        stop = judge.learner.stop(node)
        if stop or judge.allow_early_leaves or judge.learner.max_leaves:
            yield None
        if stop and stop not in judge.acceptance.optional_stops:
            return
        if self.number > MOST_NODES or node.depth > DEEPEST:
            yield TooMany()
        for ruling in self._rulings():
            if ruling.may_stop:
                yield None
            for batch in self._contest.batches:
                for i in ruling.may_win(batch).nonzero()[0].tolist():
                    yield from self._with_missing(batch.test(i))
        # The slowest come last: the subsets that the learner does not list itself.
        for feature in self._partly_listed():
            yield from self._other_subsets(feature, ruling)

    def _rulings(self) -> Iterator[Ruling]:
        """The second, if there is one, is the more lenient."""
        yield self._contest.ruling
        judge = self.trees.judge
        if judge.acceptance.weakest:
            weakest = evolve(judge.learner, candidates=judge.acceptance.weakest)
            yield contest(self.node, None, weakest, judge.acceptance, judge.tolerance).ruling

    def _with_missing(self, test: Test) -> Iterator[Test | TooMany]:
        """The test, with each right way for the node's rows whose value is missing."""
        policy = self.trees.options.missing_policy
        if not np.isnan(self.node.cells(test.feature)).any():
            yield evolve(test, missing=None, surrogates=())
        elif policy == "majority":
            weights = known_weights(self.node, test)
            yield from (evolve(test, missing=i) for i in at_least(weights, weights.max()).nonzero()[0].tolist())
        else:
            yield TooMany() if policy == "surrogate" else test

    def _partly_listed(self) -> Iterator[Discrete]:
        """The features that may have right subsets beside those of rules 3.4 and 3.6."""
        if all_listed := {"subset": ALWAYS_ENUMERATED, "ordered_subset": 2}.get(self.trees.options.discrete):
            for feature in self.node.data.schema.features:
                if (
                    isinstance(feature, Discrete)
                    and len(distinct_values(self.node.cells(feature.name))[0]) > all_listed
                ):
                    yield feature

    def _other_subsets(self, feature: Discrete, ruling: Ruling) -> Iterator[Test | TooMany]:
        node, judge = self.node, self.trees.judge
        codes, ranks = distinct_values(node.cells(feature.name))
        if len(codes) > MOST_VALUES:
            yield TooMany()
        sides = (0, 1) if self.trees.options.missing_policy == "learned" and ranks.min() < 0 else (None,)
        for group in ([*each] for size in range(1, len(codes)) for each in combinations(range(1, len(codes)), size)):
            for side in sides:
                test = evolve(subset_test(feature, codes[group], np.delete(codes, group)), missing=side)
                own = judge.acceptance.unlisted(node, test)
                if own and ruling.may_win(evolve(own, score=judge.learner.score(node, own))).item():
                    yield from self._with_missing(test)
