"""Cross-validation, on folds that the caller gives or seeds."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import compress
from numbers import Integral
from typing import Generic, TypeAlias, cast

import numpy as np
from attrs import evolve, frozen

from ptree.analysis.evaluation import Evaluation, evaluate, pooled
from ptree.arrays import Indices, Mask
from ptree.data.columns import NO_CODE, coded
from ptree.data.dataset import Dataset, require_dataset
from ptree.engine.segments import blocks
from ptree.errors import PtreeError
from ptree.formats.wording import percent
from ptree.growing import Algorithm, Dialect, Learner, Options, Progress, build, build_many, or_default
from ptree.tree.nodes import Tree
from ptree.tree.schema import Discrete, L, L_co, T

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

    @property
    def error(self) -> float:
        return self.overall.error

    def __str__(self) -> str:
        return self.to_text()

    def to_text(self, by_class: bool = False) -> str:
        """The range of the folds' figures, and the text of `overall`."""
        figures = sorted(fold.root_mean_squared_error if fold.errors else fold.accuracy for fold in self.folds)
        low, high = (f"{each:.4g}" if self.folds[0].errors else percent(each) for each in (figures[0], figures[-1]))
        return f"{len(self.folds)} folds, from {low} to {high}\n{self.overall.to_text(by_class)}"


def cross_validate(
    data: Dataset[L],
    learner: Algorithm | Callable[[Dataset[L]], Tree[L]] | None = None,
    *,
    folds: Folds = 10,
    seed: int | None = None,
    progress: Progress = None,
) -> CrossValidation[L]:
    """Hold out each fold in turn, learn from the others, and evaluate on it.

    `learner` is options, a `Learner`, a peer's dialect (with its pruning), or your own function from training data to a
    tree; by default `ID3`, or `REGRESSION` if the target is a number.
    `folds` is a number, which needs a `seed`, or the name of each row's fold. `progress` is as in `build`.

    >>> import ptree
    >>> data = ptree.dataset([[x] for x in range(8)], list("aaaabbbb"))
    >>> cross_validate(data, ptree.CART, folds=[0, 1] * 4).accuracy
    0.875
    """
    held = held_out(data, folds, seed)
    if learner is None:
        learner = or_default(None, data)
    if isinstance(learner, Options | Learner) or not (callable(learner) or isinstance(learner, Dialect)):
        grown = fold_trees(data, held, learner, progress)
        return CrossValidation(tuple(evaluate(tree, rows) for tree, rows in grown if rows))

    def learn(training: Dataset[L]) -> Tree[L]:
        return learner.finish(build(training, learner), training) if isinstance(learner, Dialect) else learner(training)

    scores = (evaluate(learn(without(data, rows)), data.take(rows)) for rows in _in_turn(held, progress))
    return CrossValidation(tuple(scores))


def _in_turn(items: Sequence[T], progress: Progress) -> Iterator[T]:
    """The items, with the share of them that is done told to `progress` after each."""
    for done, item in enumerate(items, 1):
        yield item
        if progress:
            progress(done / len(items))


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of a step that takes the whole job from the share `start` to the share `stop`."""
    return progress and (lambda share: progress(start + share * (stop - start)))


def hold_out(data: Dataset[L], folds: Folds, seed: int | None) -> Iterator[tuple[Dataset[L], Dataset[L]]]:
    """For each fold, the other rows and its own."""
    return ((without(data, rows), data.take(rows)) for rows in held_out(data, folds, seed))


def held_out(data: Dataset[L], folds: Folds, seed: int | None) -> list[Mask]:
    """The rows of each fold. Those of weight 0 are as if absent, so they are in none (rule 1.2)."""
    require_dataset(data)
    live, fold = data.weights > 0, np.full(len(data), NO_CODE)
    if isinstance(folds, Integral):
        fold[live] = _dealt(data.targets[live], int(folds), seed)
    else:
        fold[live] = _named(data, folds, seed)[live]
    names = list(dict.fromkeys(fold[live].tolist()))
    if len(names) < 2:
        raise PtreeError("cross-validation needs rows of positive weight in at least two folds")
    return [fold == name for name in names]


def fold_trees(
    data: Dataset[L], held: list[Mask], options: Algorithm, progress: Progress = None
) -> Iterator[tuple[Tree[L], Dataset[L] | None]]:
    """For each fold, the tree of the other rows, and its own rows, if it has any, as that tree should see them."""
    if isinstance(options, Dialect):  # a peer's tree can depend on values that no row has
        for rows in _in_turn(held, progress):
            yield build(without(data, rows), options), data.take(rows) if rows.any() else None
        return
    for block in blocks(len(held), len(data)):
        step = part_of(progress, block.start / len(held), min(block.stop / len(held), 1))
        trees = build_many(data, [data.weights * ~rows for rows in held[block]], options, progress=step)
        for tree, rows in zip(trees, held[block], strict=True):
            cells = data.cells[:, rows]
            for j, new in _new_values(data, rows):
                cells[j, np.isin(cells[j], new)] = np.nan  # the tree lists them, but they go as new ones do (rule 9.2)
            yield tree, evolve(data.take(rows), cells=cells) if rows.any() else None


def without(data: Dataset[L], held: Mask) -> Dataset[L]:
    """The other rows, with no trace of the values that only the held-out rows have: those must be new to the tree."""
    rest = data.take(~held & (data.weights > 0))
    features, cells = list(rest.schema.features), rest.cells.copy()
    for j, new in _new_values(data, held):
        feature, known = cast(Discrete, features[j]), ~np.isnan(cells[j])
        kept = ~np.isin(np.arange(len(feature.values)), new)
        features[j] = Discrete(feature.name, tuple(compress(feature.values, kept)))
        cells[j, known] = (kept.cumsum() - 1)[cells[j, known].astype(np.intp)]
    return evolve(rest, schema=evolve(rest.schema, features=tuple(features)), cells=cells)


def _new_values(data: Dataset[L], held: Mask) -> Iterator[tuple[int, Indices]]:
    """Each discrete feature that has values only among the held-out rows, with their codes."""
    for j, feature in enumerate(data.schema.features):
        if isinstance(feature, Discrete):
            codes = np.fmin(data.cells[j], len(feature.values)).astype(np.intp)
            rest, own = (np.bincount(codes, data.weights * side)[: len(feature.values)] > 0 for side in (~held, held))
            if len(new := (own & ~rest).nonzero()[0]):
                yield j, new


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
    if (fold == NO_CODE).any():
        raise data.places.error("folds", int(fold.argmin()), "the row has no fold")
    return fold
