"""Cross-validation, on folds that the caller gives or seeds."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from itertools import compress
from numbers import Integral
from typing import Generic, TypeAlias

import numpy as np
from attrs import evolve, frozen

from ptree.analysis.evaluation import Evaluation, evaluate, pooled
from ptree.arrays import Indices
from ptree.data.columns import GAP, coded
from ptree.data.labelled import Dataset, require_dataset
from ptree.errors import PtreeError
from ptree.formats.wording import percent
from ptree.growing import ID3, Dialect, Options, build
from ptree.tree.nodes import Tree
from ptree.tree.schema import Discrete, L, L_co, Schema

Folds: TypeAlias = int | Iterable[Hashable]
"""How many folds to deal, or the name of each row's fold."""


@frozen
class CrossValidation(Generic[L_co]):
    """How a learner did on the rows that it had not seen."""

    folds: tuple[Evaluation[L_co], ...]
    """Folds that the caller named are in the order of their first rows."""

    @property
    def overall(self) -> Evaluation[L_co]:
        """All the folds together."""
        return pooled(self.folds)

    @property
    def accuracy(self) -> float:
        return self.overall.accuracy

    def __str__(self) -> str:
        accuracies = [fold.accuracy for fold in self.folds]
        return f"{len(self.folds)} folds, from {percent(min(accuracies))} to {percent(max(accuracies))}\n{self.overall}"


def cross_validate(
    data: Dataset[L],
    learner: Options | Dialect | Callable[[Dataset[L]], Tree[L]] = ID3,
    *,
    folds: Folds = 10,
    seed: int | None = None,
) -> CrossValidation[L]:
    """Hold out each fold in turn, learn from the others, and evaluate on it.

    `learner` is options, a peer's dialect (with its pruning), or your own function from training data to a tree.
    `folds` is a number, which needs a `seed`, or the name of each row's fold.

    >>> import ptree
    >>> data = ptree.dataset([[x] for x in range(8)], list("aaaabbbb"))
    >>> cross_validate(data, ptree.CART, folds=[0, 1] * 4).accuracy
    0.875
    """

    def learn(training: Dataset[L]) -> Tree[L]:
        if isinstance(learner, Dialect):
            return learner.finish(build(training, learner), training)
        return learner(training) if callable(learner) else build(training, learner)

    return CrossValidation(tuple(evaluate(learn(rest), held) for rest, held in hold_out(data, folds, seed)))


def hold_out(data: Dataset[L], folds: Folds, seed: int | None) -> Iterator[tuple[Dataset[L], Dataset[L]]]:
    """For each fold, the other rows and its own. Bad arguments are refused at once, not at the first fold."""
    require_dataset(data)
    (rows,) = data.weights.nonzero()  # the others are as if absent (rule 1.2)
    fold = (
        _dealt(data.targets[rows], int(folds), seed) if isinstance(folds, Integral) else _named(data, folds, seed)[rows]
    )
    names = fold[np.sort(np.unique(fold, return_index=True)[1])]
    if len(names) < 2:
        raise PtreeError("cross-validation needs rows of positive weight in at least two folds")
    parts = ((data.take(rows[fold != name]), data.take(rows[fold == name])) for name in names)
    return ((_without_values_of(held, rest), held) for rest, held in parts)


def _dealt(targets: Indices, folds: int, seed: int | None) -> Indices:
    """Shuffle the rows of each class and deal them round, so that every fold has nearly the same mix."""
    if not 2 <= folds <= len(targets):
        raise PtreeError(f"folds must be from 2 to the number of rows, {len(targets)}, not {folds}")
    if not isinstance(seed, Integral) or isinstance(seed, bool) or seed < 0:
        raise PtreeError(
            f"dealing folds needs a seed, a whole number of 0 or more, not {seed!r}; or name each row's fold"
        )
    lots = np.random.PCG64(int(seed)).random_raw(len(targets))  # unlike a shuffle, the same in every NumPy
    fold = np.empty(len(targets), np.intp)
    fold[np.lexsort((lots, targets))] = np.arange(len(targets)) % folds
    return fold


def _named(data: Dataset[L], folds: object, seed: int | None) -> Indices:
    if not isinstance(folds, Iterable) or isinstance(folds, str | bytes | Mapping | Set):
        raise PtreeError(f"folds must be a whole number, or a sequence with the name of each row's fold, not {folds!r}")
    if seed is not None:
        raise PtreeError("the folds are given, so a seed would do nothing; leave it out")
    names = list(folds)
    if len(names) != len(data):
        raise PtreeError(f"folds must name the fold of each of the {len(data)} rows, but has {len(names)} entries")
    fold = coded("folds", names, data.places).codes
    if (fold == GAP).any():
        raise data.places.error("folds", int(fold.argmin()), "the row has no fold")
    return fold


def _without_values_of(held: Dataset[L], rest: Dataset[L]) -> Dataset[L]:
    """The training rows, with no trace of the values that only held-out rows have: those must be new to the tree."""
    features, cells = list(rest.schema.features), rest.cells.copy()
    for j, feature in enumerate(features):
        if isinstance(feature, Discrete):
            codes, known = np.arange(len(feature.values)), ~np.isnan(cells[j])
            kept = np.isin(codes, cells[j]) | ~np.isin(codes, held.cells[j])
            features[j] = Discrete(feature.name, tuple(compress(feature.values, kept)))
            cells[j, known] = (kept.cumsum() - 1)[cells[j, known].astype(np.intp)]
    return evolve(rest, schema=Schema(tuple(features), rest.classes), cells=cells)
