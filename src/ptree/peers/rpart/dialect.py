"""How rpart differs from the textbook's CART.

Priors and losses reweigh the classes (`table`). It asks `<`, and splits a factor into two subsets (`splits`). A row is
never divided, but goes by a surrogate (`surrogates`, `missing`). And `cp` prunes the tree as it grows (`complexity`).
"""

from collections.abc import Iterator
from functools import cache, partial
from math import isclose, log
from typing import Literal

import numpy as np
from attrs import frozen

from ptree.arrays import Floats
from ptree.data.align import align
from ptree.data.dataset import Dataset
from ptree.data.values import as_value
from ptree.errors import PtreeError
from ptree.growing.learners import Dialect, Learner
from ptree.peers.inputs import is_whole, is_within
from ptree.peers.rpart import missing, splits, table
from ptree.peers.rpart.complexity import MAX_DEPTH, Pruner, require_shallow, risk
from ptree.pruning.recounting import node_counts
from ptree.spec.candidates import Candidates
from ptree.spec.gain import Impurity, entropy, gini
from ptree.spec.leaves import ONE_CLASS, ONE_VALUE, TOO_DEEP, Stop, leaf_for
from ptree.spec.missing import with_tests
from ptree.spec.options import require
from ptree.spec.partition import Node
from ptree.tree.nodes import Tree
from ptree.tree.schema import Feature, L, Prices

FEW_ROWS = Stop("minsplit", "it has fewer rows than minsplit")


@frozen(kw_only=True)
class Rpart(Dialect):
    """Make one with `options`. The fields mean what the arguments of `rpart`, `rpart.control` and `parms` do."""

    split: Literal["gini", "information"] = "gini"
    minsplit: int = 20
    minbucket: int = 7
    cp: float = 0.01
    maxdepth: int = MAX_DEPTH
    ordered: table.Ordered = ()
    maxsurrogate: int = 5
    method: Literal["class", "anova"] | None = None
    prior: tuple[float, ...] | None = None
    loss: Prices | None = None

    def __attrs_post_init__(self) -> None:
        require(self, "method", self.method in (None, "class", "anova"), "'class' or 'anova'")
        require(self, "split", self.split in ("gini", "information"), "'gini' or 'information'")
        for name in "minbucket", "minsplit", "maxsurrogate":
            require(self, name, is_whole(getattr(self, name), 0), "a whole number, 0 or more")
        require(self, "cp", is_within(self.cp), "a finite number")
        require(self, "maxdepth", is_whole(self.maxdepth, 1, MAX_DEPTH), "a whole number from 1 to 30")
        require(self, "ordered", all(map(_is_factor, self.ordered)), "names of features, alone or with their levels")
        is_prior = self.prior is None or (_are_amounts(self.prior) and isclose(sum(self.prior), 1))
        require(self, "prior", is_prior, "a share for each class, as in [0.3, 0.7], with a sum of 1")
        is_loss = self.loss is None or _is_loss(self.loss)
        require(self, "loss", is_loss, "a row for each actual class, as in [[0, 1], [5, 0]], with 0 on the diagonal")

    @property
    def learner(self) -> Learner:
        return Learner(
            stop=self.stop,
            candidates=self.candidates,
            score=partial(splits.score, self.impurity),
            choose=splits.choose,
            partition=partial(missing.partition, self.maxsurrogate),
            leaf=leaf_for,
            prepare=self.prepare,
        )

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        if self.method and (self.method == "anova") != data.schema.regression:
            needs = "classes" if data.schema.regression else "a numeric target; use regression=True"
            raise PtreeError(f"method {self.method!r} needs {needs}")
        if data.schema.regression and not self.minbucket:
            raise PtreeError("minbucket=0 is not supported for numbers, where it makes rpart lose splits; use 1")
        if not data.weights.all():
            problem = "rpart counts rows of weight 0 in some rules, which is not supported; leave them out, in R too"
            raise data.places.error("weights", int(data.weights.argmin()), problem)
        return table.prepare(data, self.prior, self.loss, self.ordered)

    def shortcut(self, data: Dataset[L]) -> None:
        table.require_orders(data, self.ordered)  # here, since an audit has them from its tree

    def stop(self, node: Node[object]) -> Stop | None:
        if node.targets.min() == node.targets.max():
            return ONE_VALUE if node.moments else ONE_CLASS
        return TOO_DEEP if node.depth == self.maxdepth else FEW_ROWS if node.size < self.minsplit else None

    def candidates(self, node: Node[object], feature: Feature) -> Iterator[Candidates]:
        completed = cache(partial(missing.completed, self.maxsurrogate, node))
        for batch in splits.candidates(node, feature):
            yield with_tests(batch.take(batch.rows.min(axis=1) >= self.minbucket), completed)

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        node_counts(tree)  # refuses a tree without them
        require_shallow(tree)
        root = Node(self.prepare(table.with_tree(align(data, tree.schema), tree)))
        return Pruner(self.learner, self.cp * risk(root)).prune(tree, root, cap=risk(root)).tree

    def improvement(self, node: Node[object], batch: Candidates) -> Floats:
        """What rpart prints as `improve`: weight times gain, in natural logarithms; for numbers, a share."""
        unit = 1 if self.split == "gini" else log(2)
        return batch.score if node.moments else batch.score * splits.altered_weight(node) * unit

    @property
    def impurity(self) -> Impurity:
        return gini if self.split == "gini" else entropy


def _is_factor(given: object) -> bool:
    match given:
        case str(), tuple(levels):
            return bool(levels) and None not in map(as_value, levels)
    return isinstance(given, str)


def _are_amounts(values: object) -> bool:
    return isinstance(values, tuple) and all(is_within(each, 0) for each in values) and any(values)


def _is_loss(rows: Prices) -> bool:
    is_square = isinstance(rows, tuple) and all(_are_amounts(row) and len(row) == len(rows) for row in rows)
    return is_square and bool(rows) and not np.diagonal(rows).any()
