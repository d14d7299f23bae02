"""From a failing case to a smallest one that still fails: fewest rows and columns, then plainest cells and weights."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial, reduce
from itertools import combinations
from string import ascii_lowercase, ascii_uppercase
from typing import TypeAlias, TypeVar

from attrs import evolve

import ptree
from ptree import ID3, Discrete, DiscreteTest, Leaf, Options, PtreeError, Schema, Value
from ptree.conformance.cases import LIMITS, Case, Cells, Row, fitted, known
from ptree.conformance.generating.tables import VALUES
from ptree.oracle.loading.trees import translated
from ptree.spec.leaves import cut

T = TypeVar("T")
Step: TypeAlias = Callable[[Case], Iterator[Case]]

FEW = 16
"""With no more rows than this, it is affordable to change them one by one and to drop them in pairs."""


def shrink(case: Case, fails: Callable[[Case], bool], go_on: Callable[[], bool]) -> Case:
    """Take any simpler case that fails, until there is none, or `go_on` says to stop."""
    tried = {case}

    def repeat(case: Case, step: Step) -> Case:
        proposals = step(case)
        while go_on() and (proposal := next(proposals, None)):
            if (simpler := _consistent(proposal)) and simpler not in tried:
                tried.add(simpler)
                if fails(simpler):
                    case, proposals = simpler, step(simpler)
        return case

    steps = _fewer_rows, _fewer_columns, _smaller_tree, _fewer_options, _plainer_weights, _plainer_cells, _plainer_names
    while True:
        simpler = reduce(repeat, (*steps, _plainer_targets), case)
        if simpler is case and (simpler := repeat(case, _fewer_pairs)) is case:  # slow, so the last resort
            return case
        case = simpler


def _consistent(case: Case) -> Case | None:
    """The case with its values, classes, test and counts following its rows again, if they can."""
    if case.given is None:
        case = fitted(case)
        if isinstance(case.test, DiscreteTest) and isinstance(feature := case.schema[case.test.feature], Discrete):
            groups = [group and tuple(filter(feature.codes.__contains__, group)) for group in case.test.values]
            case = evolve(case, test=evolve(case.test, values=tuple(group for group in groups if group != ())))
        return case if _divides(case) else None
    if case.task == "prune_error_based":
        try:
            return evolve(case, given=ptree.recount(case.tree, case.data))
        except PtreeError:
            return None
    return case if case.queries or case.task != "predict" else None


def _divides(case: Case) -> bool:
    """Are there rows, and is the test, if there is one, still a candidate?"""
    if case.test is None:
        return bool(case.rows)
    cells = set(known([row for row in case.rows if row.weight], case.schema.position(case.test.feature)))
    if isinstance(case.test, DiscreteTest):
        return case.test.width > 1 and len(cells) > 1
    return len({float(cell) > case.test.threshold for cell in cells}) == 2


def _without_runs(items: tuple[T, ...]) -> Iterator[tuple[T, ...]]:
    """Without all, then each half, each quarter, and so on down to each one."""
    length = len(items)
    while length:
        yield from (items[:start] + items[start + length :] for start in range(0, len(items), length))
        length //= 2


def _fewer_rows(case: Case) -> Iterator[Case]:
    yield from (evolve(case, queries=queries) for queries in _without_runs(case.queries))
    # A fault deep in the tree needs only the rows of its own branch.
    for j, feature in enumerate(case.schema.features if len(case.rows) > 4 else ()):
        values = sorted(set(known(case.rows, j)), key=str if isinstance(feature, Discrete) else float)
        halves = [values[: len(values) // 2], values[len(values) // 2 :]]
        for kept in [[value] for value in values] if isinstance(feature, Discrete) and len(values) < 5 else halves:
            yield evolve(case, rows=tuple(row for row in case.rows if row.cells[j] in (*kept, None)))
    yield from (evolve(case, rows=rows) for rows in _without_runs(case.rows))


def _fewer_pairs(case: Case) -> Iterator[Case]:
    """A tie or a balance often survives only if two rows go at once."""
    for pair in combinations(range(len(case.rows)), 2) if 4 < len(case.rows) <= FEW else ():
        yield evolve(case, rows=tuple(row for i, row in enumerate(case.rows) if i not in pair))


def _fewer_columns(case: Case) -> Iterator[Case]:
    splits = [node for node in ptree.subtrees(case.given) if not isinstance(node, Leaf)] if case.given else []
    used = {each.feature for each in (*splits, case.test) if each}
    for kept in _without_runs(tuple(range(len(case.schema.features)))):
        schema = evolve(case.schema, features=tuple(case.schema.features[j] for j in kept))
        if kept and used <= set(schema.names):
            narrower = _with_cells(case, partial(_picked, kept))
            yield evolve(narrower, schema=schema, given=case.given and translated(case.given, schema))


def _smaller_tree(case: Case) -> Iterator[Case]:
    splits = [(path, node) for path, node in ptree.walk(case.given) if node.children] if case.given else []
    yield from (evolve(case, given=node) for _, node in splits[1:])
    for path, node in splits:
        yield evolve(case, given=ptree.replace(case.tree, path, cut(node)))


def _fewer_options(case: Case) -> Iterator[Case]:
    if isinstance(options := case.options, Options):
        for name in (*LIMITS, "min_branch_rows", "max_leaves", "costs", "missing_policy"):
            yield evolve(case, options=evolve(options, **{name: getattr(ID3, name)}))


def _plainer_weights(case: Case) -> Iterator[Case]:
    yield evolve(case, rows=tuple(evolve(row, weight=1) for row in case.rows))
    for i, row in enumerate(case.rows if len(case.rows) <= FEW else ()):
        for weight in _plainer_numbers(row.weight, [1, 2]):
            yield _with_row(case, i, evolve(row, weight=weight))


def _plainer_targets(case: Case) -> Iterator[Case]:
    if not case.schema.regression:
        return
    targets = sorted({float(row.label) for row in case.rows})
    for plain in range(len(targets)), [y - targets[0] for y in targets]:
        yield evolve(case, rows=tuple(evolve(row, label=plain[targets.index(float(row.label))]) for row in case.rows))
    for i, row in enumerate(case.rows if len(case.rows) <= FEW else ()):
        for y in _plainer_numbers(float(row.label), [0, 1, 2, 3]):
            yield _with_row(case, i, evolve(row, label=y))


def _plainer_numbers(number: float, plainest: Sequence[float]) -> list[float]:
    """The numbers that come before this one in a list that goes from plain to exact."""
    ladder = [*plainest, *(float(f"{number:.{digits}g}") for digits in (1, 2, 4)), number]
    return ladder[: ladder.index(number)]


def _plainer_cells(case: Case) -> Iterator[Case]:
    """Only of training rows: a given tree or test speaks of the values as they are."""
    if case.given is not None:
        return
    for j, feature in enumerate(case.schema.features):
        if case.test and case.test.feature == feature.name:
            continue
        values = sorted(
            {cell for cells in (*(row.cells for row in case.rows), *case.queries) if (cell := cells[j]) is not None}
        )
        is_discrete = isinstance(feature, Discrete)
        plain: Sequence[Value] = sorted(VALUES[: len(values)]) if is_discrete else range(1, len(values) + 1)
        renamings = [dict(zip(values, plain, strict=True))] if len(values) == len(plain) else []
        renamings += [{later: earlier} for earlier, later in combinations(values, 2) if len(values) <= 6]
        for renaming in renamings:
            yield _with_cells(case, partial(_renamed, j, renaming))
        for i, row in enumerate(case.rows if len(case.rows) <= FEW else ()):
            for value in values[:2] if row.cells[j] is None else ():
                yield _with_row(case, i, evolve(row, cells=_put(row.cells, j, value)))
    for earlier, later in combinations(case.schema.classes[-4:], 2) if len(case.schema.classes) > 2 else ():
        yield evolve(case, rows=tuple(evolve(row, label=earlier) if row.label == later else row for row in case.rows))


def _plainer_names(case: Case) -> Iterator[Case]:
    if case.task == "build" and max(len(case.schema.features), len(case.schema.classes)) <= FEW:
        features = tuple(
            evolve(each, name=name) for each, name in zip(case.schema.features, ascii_uppercase, strict=False)
        )
        labels = dict(zip(case.schema.classes, ascii_lowercase, strict=False))
        rows = tuple(evolve(row, label=labels.get(row.label, row.label)) for row in case.rows)
        yield evolve(case, schema=Schema(features, tuple(labels.values()), case.schema.criterion), rows=rows)


def _picked(columns: Sequence[int], cells: Cells) -> Cells:
    return tuple(cells[j] for j in columns)


def _renamed(column: int, renaming: Mapping[Value, Value], cells: Cells) -> Cells:
    return cells if (cell := cells[column]) is None else _put(cells, column, renaming.get(cell, cell))


def _put(items: tuple[T, ...], position: int, item: T) -> tuple[T, ...]:
    return (*items[:position], item, *items[position + 1 :])


def _with_row(case: Case, position: int, row: Row) -> Case:
    return evolve(case, rows=_put(case.rows, position, row))


def _with_cells(case: Case, change: Callable[[Cells], Cells]) -> Case:
    rows = tuple(evolve(row, cells=change(row.cells)) for row in case.rows)
    return evolve(case, rows=rows, queries=tuple(map(change, case.queries)))
