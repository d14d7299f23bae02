"""The probes of a model, as cells. Each probe is a row that reaches a split, with the split's feature changed."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from math import nan
from numbers import Integral
from random import Random
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from attrs import frozen
from toolz import interleave

from ptree.arrays import Floats
from ptree.errors import PtreeError
from ptree.export.columns import spelt_truths
from ptree.export.probing.reaching import Allowed, Column, Row, Visit, by_branch, columns_of, telling_row, visits
from ptree.limits import MAX_PROBE_CELLS, MAX_PROBES
from ptree.prediction.one import decoded, own_branch
from ptree.tree.collector import collector_paused
from ptree.tree.ensemble import Ensemble, Model, Precision, trees_of
from ptree.tree.nodes import Leaf, Split, ThresholdSplit, Tree
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import Discrete, Feature, Value
from ptree.tree.traverse import Path, by_depth

Kind: TypeAlias = Literal[
    "ordinary row", "missing value", "unseen category", "category", "zero", "short decimal", "last bit"
]

Changes: TypeAlias = tuple[tuple[int, float], ...]
"""Positions of features, each with its new cell."""

UNLISTED_VALUES = 20
"""Below a feature's first split, only so many of the values that a split does not list are probed."""


class Probe(NamedTuple):
    kind: Kind
    tree: int
    path: Path
    """The split that the probe tests."""
    base: Row
    """A row that reaches the split, and that is as ordinary as the splits above allow."""
    changes: Changes
    """The cells that make the probe special. The last one belongs to the feature under test."""
    is_base: bool = False


@frozen(eq=False)
class Probes:
    each: list[Probe]
    cells: Floats
    """Features x probes. A missing value is NaN, and an unseen category has the code after the feature's last."""
    covered: int
    """The splits that have probes."""
    splits: int
    is_cut_short: bool
    """Whether the limit on the number of probes left some splits out. If not, no row can reach those left out."""


def probe_cells(model: Model[object], limit: int) -> Floats:
    """At most `limit` probes, as features x rows, for a model whose data is not at hand."""
    features = model.schema.features
    by_split = _by_split(model, np.empty((len(features), 0)), ["float64"] * len(features))
    # A split has about ten probes, so a sample of the probes tests more splits than the first ones would.
    probes = list(islice(chain.from_iterable(by_split), 10 * limit))
    return _cells(Random(0).sample(probes, min(limit, len(probes))), features)


@collector_paused()
def make_probes(model: Model[object], ordinary: Floats, dtypes: Sequence[Precision], limit: int | None) -> Probes:
    """The probes of as many splits as fit in the limit. `ordinary` has the cells of real rows, as features x rows."""
    if limit is None:
        limit = min(MAX_PROBES, MAX_PROBE_CELLS // max(1, len(model.schema.features)))
    elif not isinstance(limit, Integral) or limit < 1:
        raise PtreeError(f"limit must be a whole number, 1 or more, not {limit!r}")
    chosen: list[Probe] = []
    covered, is_cut_short = 0, False
    for probes in _by_split(model, ordinary, dtypes):
        if is_cut_short := len(chosen) + len(probes) > limit:
            chosen += probes[: limit - len(chosen)]
            break
        chosen += probes
        covered += 1
    splits = sum(not isinstance(node, Leaf) for tree in trees_of(model) for node in by_depth(tree))
    return Probes(chosen, _cells(chosen, model.schema.features), covered, splits, is_cut_short)


def _by_split(model: Model[object], ordinary: Floats, dtypes: Sequence[Precision]) -> Iterator[list[Probe]]:
    """The probes of one split after another. The trees take turns, and each starts from its root."""
    refused = _refused(model)
    columns = columns_of(model, ordinary, dtypes, "missing" not in refused)
    typical = [next(iter(column.choose(column.anything)), None) for column in columns]

    def of_tree(number: int, tree: Tree[object]) -> Iterator[list[Probe]]:
        real = decoded(ordinary[:, number % ordinary.shape[1]], model.schema) if ordinary.size else typical
        cells = zip(columns, real, typical, strict=True)
        start = tuple(value if column.is_plain(value) else usual for column, value, usual in cells)
        for visit in visits(Visit(tree, (), start, {}), columns):
            if not isinstance(visit.node, Leaf):
                base = telling_row(visit, columns)
                kind, forced = _forced_cell(base, visit, columns)
                changes = _changes(visit.node, visit, columns, "unseen" not in refused)
                probes = (Probe(its_kind, number, visit.path, base, each) for its_kind, each in changes)
                yield [Probe(kind, number, visit.path, base, forced, is_base=True), *probes]

    return interleave(of_tree(number, tree) for number, tree in enumerate(trees_of(model)))


def _refused(model: Model[object]) -> tuple[str, ...]:
    """The inputs for which the model has no answer. Without counts, a tree cannot divide a row (rule 14.4)."""
    nodes = (node for tree in trees_of(model) if not tree.counts for node in by_depth(tree))
    if any(not isinstance(node, Leaf) and node.missing is None for node in nodes):
        return "missing", "unseen"
    return model.refuses if isinstance(model, Ensemble) else ()


def accepted_rows(model: Model[object], cells: Floats) -> Floats:
    """Features x rows, without the rows that the model refuses."""
    refused, accepted = _refused(model), np.ones(cells.shape[1], bool)
    for feature, own in zip(model.schema.features, cells, strict=True):
        if "missing" in refused and feature.name not in model.schema.left_out:
            accepted &= ~np.isnan(own)
        if "unseen" in refused and isinstance(feature, Discrete) and feature.values:
            accepted &= own != len(feature.values)
    return cells if accepted.all() else cells[:, accepted]


def _forced_cell(base: Row, visit: Visit, columns: list[Column]) -> tuple[Kind, Changes]:
    """Some splits are reached only by a missing value, by zero, or by a number at the threshold of a split above."""
    for position in visit.limits:
        column, value = columns[position], base[position]
        if value is None:
            return "missing value", ((position, nan),)
        if column.grid and not column.is_plain(value):
            number = float(value)
            is_short = number in column.grid.short(number)
            return "zero" if not number else "short decimal" if is_short else "last bit", ((position, number),)
    return "ordinary row", ()


def _changes(split: Split[object], visit: Visit, columns: list[Column], unseen: bool) -> Iterator[tuple[Kind, Changes]]:
    """The changes that test a split. A surrogate is tested with the features before it missing (rule 9.5)."""
    missing: Changes = ()
    for test in split.test, *(surrogate.test for surrogate in split.surrogates):
        position = split.schema.position(test.feature)
        column = columns[position]
        allowed = visit.limits.get(position, column.anything)
        if isinstance(split, ThresholdSplit) and not missing:
            # A plain value in each branch shows a wrong leaf, which would otherwise be blamed on the boundary.
            plain = [value for side in by_branch(split, allowed) for value in column.choose(side)]
            yield from (("ordinary row", ((position, float(x)),)) for x in plain if x and column.is_plain(x))
        for kind, cell in _known_cells(test, column, allowed):
            yield "missing value" if missing else kind, (*missing, (position, cell))
        # Whether a missing value gets this far depends on the surrogates above, so with surrogates it is always tried.
        if not (column.anything if split.surrogates else allowed).missing:
            return
        if unseen and isinstance(column.feature, Discrete) and unseen_value(column.feature) is not None:
            yield "unseen category", (*missing, (position, len(column.feature.values)))
        missing = (*missing, (position, nan))
        yield "missing value", missing


def _known_cells(test: Test, column: Column, allowed: Allowed) -> list[tuple[Kind, float]]:
    """The cells on each side of a test's boundary that also pass the tests above."""
    if isinstance(test, ThresholdTest):
        assert column.grid is not None
        kinds: dict[float, Kind] = {} if getattr(column.feature, "dates", None) else {0.0: "zero"}
        if column.grid.holds(test.threshold):
            for number in column.grid.short(test.threshold):
                kinds.setdefault(number, "short decimal")
            for number in column.grid.last_bit(test.threshold):
                kinds.setdefault(number, "last bit")
        return [(kind, number) for number, kind in kinds.items() if column.admits(allowed, number)]
    assert isinstance(column.feature, Discrete)
    values = allowed.values
    if allowed is not column.anything and None in test.values:
        others = [value for value in values if own_branch(test, value) == test.values.index(None)]
        skipped = set(others[UNLISTED_VALUES:])
        values = tuple(value for value in values if value not in skipped)
    return [("category", column.feature.codes[value]) for value in values]


def unseen_value(feature: Discrete) -> Value | None:
    """A value of the feature's own type that the feature does not have, if there is one.

    >>> [unseen_value(Discrete("x", values)) for values in [("a", "b"), (1, 2, 4), (False, True)]]
    ['unseen', 5, None]
    """
    numbers = [value for value in feature.values if not isinstance(value, str)]
    candidates: list[Value]
    if len(spelt_truths(feature)) == 2:
        candidates = []
    elif not numbers or len(numbers) < len(feature.values):
        candidates = ["unseen", *(f"unseen {number}" for number in range(len(feature.values)))]
    elif isinstance(numbers[0], bool):
        candidates = [False, True]
    else:
        candidates = [max(numbers) + 1, *range(len(numbers) + 1)]
    return next((value for value in candidates if value not in feature.codes), None)


def _base_cells(rows: Sequence[Row], features: Sequence[Feature]) -> Floats:
    """Rows of values as cells, features x rows."""
    distinct = {id(row): row for row in rows}  # the probes of a split share one row
    cells = np.empty((len(features), len(distinct)))
    for j, (feature, values) in enumerate(zip(features, zip(*distinct.values(), strict=True), strict=False)):
        cells[j] = list(map(feature.codes.get, values)) if isinstance(feature, Discrete) else values
    places = {key: place for place, key in enumerate(distinct)}
    return cells.take([places[id(row)] for row in rows], axis=1)


def _cells(probes: list[Probe], features: Sequence[Feature]) -> Floats:
    cells = _base_cells([probe.base for probe in probes], features)
    for i, probe in enumerate(probes):
        for position, cell in probe.changes:
            cells[position, i] = cell
    return cells
