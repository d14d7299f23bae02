"""Assigning rows to folds. Rows that belong together are always held out together."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from itertools import compress
from numbers import Integral
from typing import TypeAlias, cast

import numpy as np
from attrs import evolve

from ptree.analysis.groups import check_can_hold_out, groups_of
from ptree.arrays import Indices, Mask
from ptree.data.columns import NO_CODE, coded
from ptree.data.dataset import Dataset, require_dataset
from ptree.errors import PtreeError
from ptree.tree.schema import Discrete, L

Folds: TypeAlias = int | Iterable[Hashable]
"""The number of folds, or the name of each row's fold."""


def held_out(data: Dataset[L], folds: Folds, seed: int | None) -> list[Mask]:
    """The rows of each fold. Rows of weight 0 are as if absent, so they are in no fold (rule 1.2)."""
    require_dataset(data)
    live, fold = data.weights > 0, np.full(len(data), NO_CODE)
    if isinstance(folds, Integral):
        present = data if live.all() else data.take(live)
        check_can_hold_out(data)
        _check_number_of_folds(present, int(folds), seed)
        fold[live] = assigned(present, groups_of(present), int(folds), cast(int, seed))
    else:
        fold[live] = _named(data, folds, seed)[live]
    names = list(dict.fromkeys(fold[live].tolist()))
    if len(names) < 2:
        raise PtreeError("cross-validation needs rows of positive weight in at least two folds")
    return [fold == name for name in names]


def assigned(data: Dataset[object], groups: Indices, folds: int, seed: int) -> Indices:
    """Each row's fold. The groups of each class are shuffled and take turns, so every fold has nearly the same mix."""
    _, first_rows = np.unique(groups, return_index=True)
    lots = np.random.PCG64(int(seed)).random_raw(len(first_rows))  # unlike a shuffle, the same in every NumPy
    fold = np.empty(len(first_rows), np.intp)
    fold[np.lexsort((lots, data.targets[first_rows]))] = np.arange(len(first_rows)) % folds
    return fold[groups]


def _check_number_of_folds(data: Dataset[object], folds: int, seed: int | None) -> None:
    most, what = (len(data), "rows") if data.groups is None else (len(np.unique(data.groups)), "groups")
    if not 2 <= folds <= most:
        raise PtreeError(f"folds must be from 2 to the number of {what}, {most}, not {folds}")
    if not isinstance(seed, Integral) or isinstance(seed, bool) or seed < 0:
        raise PtreeError(
            f"assigning folds needs a seed, a whole number of 0 or more, not {seed!r}; or name each row's fold"
        )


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
    if data.groups is not None:
        (rows,) = data.weights.nonzero()
        _, first, group = np.unique(data.groups[rows], return_index=True, return_inverse=True)
        if len(strays := rows[fold[rows] != fold[rows[first]][group]]):
            raise data.places.error("folds", strays.item(0), "its group is in two folds; give each group one fold")
    return fold


def hold_out(data: Dataset[L], folds: Folds, seed: int | None) -> Iterator[tuple[Dataset[L], Dataset[L]]]:
    """For each fold, the other rows and the fold's own rows."""
    return ((without(data, rows), data.take(rows)) for rows in held_out(data, folds, seed))


def without(data: Dataset[L], held: Mask) -> Dataset[L]:
    """The other rows. Their features do not list the values that only the held-out rows have, which must be new."""
    rest = data.take(~held & (data.weights > 0))
    features, cells = list(rest.schema.features), rest.cells.copy()
    for j, new in new_values(data, held):
        feature, known = cast(Discrete, features[j]), ~np.isnan(cells[j])
        kept = ~np.isin(np.arange(len(feature.values)), new)
        features[j] = Discrete(feature.name, tuple(compress(feature.values, kept)))
        cells[j, known] = (kept.cumsum() - 1)[cells[j, known].astype(np.intp)]
    return evolve(rest, schema=evolve(rest.schema, features=tuple(features)), cells=cells)


def new_values(data: Dataset[L], held: Mask) -> Iterator[tuple[int, Indices]]:
    """The position of each discrete feature that has values only among the held-out rows, with those values' codes."""
    weights_by_side = data.weights * ~held, data.weights * held
    for j, feature in enumerate(data.schema.features):
        if isinstance(feature, Discrete):
            codes, size = np.fmin(data.cells[j], len(feature.values)).astype(np.intp), len(feature.values)
            rest, own = (np.bincount(codes, weights)[:size] > 0 for weights in weights_by_side)
            if len(new := (own & ~rest).nonzero()[0]):
                yield j, new
