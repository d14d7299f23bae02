"""`check_export`: run the probes and the ordinary rows through a copy, and sort its wrong answers by kind of input."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeVar, overload

import numpy as np

from ptree.arrays import Floats
from ptree.data.dataset import Dataset
from ptree.data.table import Rows
from ptree.errors import PtreeError
from ptree.export.columns import stored
from ptree.export.probing.boundaries import Kind, Probe, accepted_rows, make_probes
from ptree.export.probing.forms import Form, values_of
from ptree.formats.wording import describe_branch
from ptree.peers.loading import load_ensemble
from ptree.testing.exports.answers import compare, read_answers
from ptree.testing.exports.causes import STAND_INS, Cause, Evidence
from ptree.testing.exports.places import Place
from ptree.testing.exports.report import HEADINGS, ExportReport, Mismatch
from ptree.tree.ensemble import Ensemble, Model, Precision, trees_of
from ptree.tree.nodes import DiscreteSplit, Leaf, ThresholdSplit
from ptree.tree.questions import bare
from ptree.tree.schema import Schema

R = TypeVar("R", bound=Rows)

ZERO_BAND = 1e-30
"""LightGBM takes numbers this small for zero."""


@overload
def check_export(
    model: object,
    predict: Callable[[Rows], object],
    X: Dataset[object],
    dtype: Precision | None = ...,
    *,
    limit: int | None = ...,
) -> ExportReport: ...
@overload
def check_export(
    model: object, predict: Callable[[R], object], X: R, dtype: Precision | None = ..., *, limit: int | None = ...
) -> ExportReport: ...
def check_export(
    model: object,
    predict: Callable[[Any], object],
    X: Rows | Dataset[object],
    dtype: Precision | None = None,
    *,
    limit: int | None = None,
) -> ExportReport:
    """Compare a converted copy with its model, on the model's `ptree.probes` and on the ordinary rows in `X`.

    `model` is a `Tree`, an `Ensemble`, or a fitted model that `ptree.peers.load` reads. `predict` takes rows in the
    form of `X`, and returns labels, numbers or probabilities. `dtype` is the type of the numbers that the copy will be
    given, `"float64"` or `"float32"`. By default it is `"float64"`, except for the columns of `X` that hold float32.
    If the copy differs, an `AssertionError` says where and why.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3]], ["low", "high", "high"]))
    >>> check_export(tree, lambda rows: ["low" if x <= 1.5 else "high" for (x,) in rows], [[1], [2]])
    The copy agrees with the model on 12 probes and 2 ordinary rows.
    The probes cover 1 of 1 split.
    """
    __tracebackhide__ = True
    if not callable(predict):
        raise PtreeError(f"predict must be a function that takes rows, not a {type(predict).__name__}")
    ours = model if isinstance(model, Leaf | ThresholdSplit | DiscreteSplit | Ensemble) else load_ensemble(model)
    form = Form(X, ours.schema, dtype)
    ordinary = accepted_rows(ours, form.cells)
    probes = make_probes(ours, ordinary, form.dtypes, limit)
    cells = np.hstack([probes.cells, ordinary])
    if not cells.shape[1]:
        raise PtreeError("X has no row that the model accepts; give at least one ordinary row")
    try:
        returned = predict(form.rows(cells))
    except Exception as error:
        if failure := _failure_of(predict, form, cells, probes.each):
            raise failure from error
        raise
    comparison = compare(ours, cells, read_answers(returned, cells.shape[1], ours.schema))
    report = ExportReport(
        len(probes.each),
        ordinary.shape[1],
        probes.covered,
        probes.splits,
        probes.is_cut_short,
        labels_only=len(trees_of(ours)) > 1 and comparison.labels is not None,
        rounding=comparison.largest_rounding(),
        wrong_probes=int(comparison.wrong[: len(probes.each)].sum()),
        wrong_rows=int(comparison.wrong[len(probes.each) :].sum()),
        mismatches=_mismatches(Evidence(comparison, cells, probes.each)),
    )
    if comparison.wrong.any():
        raise AssertionError(report)
    return report


def _mismatches(evidence: Evidence) -> tuple[Mismatch, ...]:
    by_kind = _failing_by_kind(evidence)
    found = [_mismatch(evidence, kind, evidence.cause(kind, by_kind)) for kind in HEADINGS if kind in by_kind]
    if "ordinary row" not in by_kind:
        return tuple(found)
    # A fault that shows on ordinary rows shows on every other kind too. Only a cause that was confirmed is news.
    return tuple(each for each in found if each.kind == "ordinary row" or each.cause in STAND_INS.values())


def _failing_by_kind(evidence: Evidence) -> dict[Kind, list[int]]:
    """The numbers of the wrong rows that show a cause. The simplest come first: few digits, and near a root."""
    probes, wrong = evidence.probes, evidence.comparison.wrong
    bases = {(probe.tree, probe.path): i for i, probe in enumerate(probes) if probe.is_base}
    failing = {i: bases[probes[i].tree, probes[i].path] for i in np.flatnonzero(wrong[: len(probes)]).tolist()}
    if not failing:  # a caller's row can be special in several ways at once, so it is studied only as a last resort
        return {"ordinary row": np.flatnonzero(wrong).tolist()} if wrong.any() else {}
    # A probe says nothing about its own change if its base is wrong, or is special in a way that fails elsewhere.
    at_fault = {probes[i].kind for i, base in failing.items() if i == base or probes[base].kind == "ordinary row"}
    special = at_fault - {"ordinary row"}
    telling = [i for i, base in failing.items() if i == base or not (wrong[base] or probes[base].kind in special)]
    by_kind: dict[Kind, list[int]] = {}
    for i in sorted(telling, key=lambda i: _simplicity(probes[i])):
        kind, changes = probes[i].kind, probes[i].changes
        is_zero = "zero" in at_fault and kind == "last bit" and abs(changes[-1][1]) < ZERO_BAND
        by_kind.setdefault("zero" if is_zero else kind, []).append(i)
    return by_kind


def _simplicity(probe: Probe) -> tuple[int, int, int]:
    digits = len(repr(probe.changes[-1][1])) if probe.changes else 0
    return len(probe.changes), digits // 10, len(probe.path)


def _mismatch(evidence: Evidence, kind: Kind, likely: Cause) -> Mismatch:
    comparison, (cause, place, number) = evidence.comparison, likely
    schema, found = comparison.model.schema, comparison.copy.given[number : number + 1].tolist()[0]
    if comparison.labels is not None:
        expected: object = stored(schema.classes[comparison.labels[number]])
    else:
        expected = comparison.expected[number].tolist() if np.ndim(found) else comparison.expected[number, -1].item()
    changes = evidence.probes[number].changes if kind != "ordinary row" else ()
    feature = schema.names[changes[-1][0]] if changes else None
    row = _row(evidence.cells, number, schema)
    return Mismatch(kind, cause, _described(comparison.model, place), row, feature, expected, found)


def _row(cells: Floats, number: int, schema: Schema[object]) -> dict[str, object]:
    used = [(j, each) for j, each in enumerate(schema.features) if each.name not in schema.left_out]
    return {each.name: values_of(each, cells[j, [number]])[0] for j, each in used}


def _described(model: Model[object], place: Place | None) -> str:
    if place is None:
        return ""
    node = reduce(lambda above, branch: above.children[branch], place.path, trees_of(model)[place.tree])
    tree = f"tree {place.tree}, " if len(trees_of(model)) > 1 else ""
    name = f"the {'leaf' if isinstance(node, Leaf) else 'node'} at path {place.path}" if place.path else "the root"
    if isinstance(node, Leaf):
        return tree + name
    return f"{tree}{name}, which tests {describe_branch(bare(node.test), 0, node.schema, exact=True)}"


def _failure_of(
    predict: Callable[[Any], object], form: Form, cells: Floats, probes: Sequence[Probe]
) -> AssertionError | None:
    """For a copy that raised an error: a row that makes it do so. If an ordinary row does, the call itself is wrong."""

    def raises(numbers: Sequence[int]) -> Exception | None:
        try:
            predict(form.rows(cells[:, numbers]))
        except Exception as error:
            return error
        return None

    numbers = list(range(cells.shape[1]))
    if raises(numbers[:1]):
        return None
    while len(numbers) > 1:
        first, second = numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]
        numbers = first if raises(first) else second
    if not (error := raises(numbers)):
        return None
    kind = probes[numbers[0]].kind if numbers[0] < len(probes) else "ordinary row"
    row = _row(cells, numbers[0], form.schema)
    return AssertionError(f"{HEADINGS[kind]}: the copy raises {error!r} on a row that the model accepts: {row!r}")
