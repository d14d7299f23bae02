"""Hypothesis strategies for tables, options, trees and rows. They need the `testing` extra.

Tree learners go wrong on ties, missing values, repeated values, extreme floats and uneven weights, so these are common
here. Each column draws from a small pool of values, and each table is a list of whole rows, so a failure shrinks to a
few rows of small numbers with weight 1. Any table can be built with any options for its kind of target.

>>> import hypothesis, ptree
>>> @hypothesis.settings(max_examples=10, database=None, deadline=None)
... @hypothesis.given(datasets(gaps=False), options())
... def test_no_weight_is_lost(data, chosen):
...     tree = ptree.build(data, chosen)
...     assert abs(sum(leaf.weight for leaf in ptree.leaves(tree)) / tree.weight - 1) < 1e-12
>>> test_no_weight_is_lost()
"""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import compress
from math import frexp, fsum, ldexp, nextafter
from string import ascii_lowercase
from sys import float_info
from typing import Literal, TypeAlias, TypedDict, TypeVar, Unpack, overload

from ptree.conformance.offer import POLICIES, OnRequest, check_requests
from ptree.data import Dataset
from ptree.data.align import align
from ptree.data.constructor import dataset
from ptree.errors import PtreeError
from ptree.growing import Options, build
from ptree.spec.options import ID3, NUMERIC_CRITERIA, REGRESSION, Criterion
from ptree.tree import Discrete, Feature, Schema, Tree, Value
from ptree.tree.schema import L

try:
    from hypothesis import strategies as st
    from hypothesis.strategies import DrawFn, SearchStrategy
except ModuleNotFoundError as error:
    advice = "ptree's strategies need Hypothesis, the `testing` extra; in ptree's folder run: pip install '.[testing]'"
    raise ModuleNotFoundError(advice, name=error.name) from None

__all__ = ["datasets", "datasets_like", "numbers", "options", "rows", "trees"]

T = TypeVar("T")
Cells: TypeAlias = tuple[Value | None, ...]

_HARD_NUMBERS = (
    *(0.0, -0.0, 0.3, 0.1 + 0.2, 1.0, nextafter(1, 2), 2e-8, 6e-8, 1_700_000_000.0, 1_700_000_060.0),
    *(2.0**53, 2.0**53 + 2, 5e-324, 1e-323, -5e-324, 1e308, 1.7e308, float_info.max, -1e308, -float_info.max),
)
"""Neighbours that float32 or a tolerance would merge, and midpoints that round up, underflow or overflow."""

_UNSEEN = "unseen"


def numbers(*, extreme: bool = True) -> SearchStrategy[float]:
    """Values of a continuous feature: small whole numbers and tenths and, if `extreme`, any finite float."""
    mild = st.integers(0, 9).map(float) | st.integers(-30, 30).map(lambda tenths: tenths / 10)
    if not extreme:
        return mild
    return mild | st.sampled_from(_HARD_NUMBERS) | st.floats(allow_nan=False, allow_infinity=False)


class _Shape(TypedDict, total=False):
    min_rows: int
    max_rows: int
    min_features: int
    max_features: int
    max_values: int
    discrete: bool
    continuous: bool
    gaps: bool
    weights: bool
    extreme: bool


@overload
def datasets(
    *, regression: Literal[False] = ..., max_classes: int = ..., **shape: Unpack[_Shape]
) -> SearchStrategy[Dataset[str]]: ...
@overload
def datasets(*, regression: Literal[True], **shape: Unpack[_Shape]) -> SearchStrategy[Dataset[float]]: ...
def datasets(
    *,
    regression: bool = False,
    min_rows: int = 1,
    max_rows: int = 20,
    min_features: int = 1,
    max_features: int = 4,
    max_classes: int = 4,
    max_values: int = 4,
    discrete: bool = True,
    continuous: bool = True,
    gaps: bool = True,
    weights: bool = True,
    extreme: bool = True,
) -> SearchStrategy[Dataset[object]]:
    """Training tables, with features `x0`, `x1`, ..., discrete values `v0`, `v1`, ... and classes `a`, `b`, ...

    `discrete` and `continuous` allow each kind of feature, and `max_values` bounds the values of a discrete one. `gaps`
    allows missing cells, and `weights` allows weights other than 1, including 0. `extreme` allows huge, tiny and
    adjacent floats as values, and weights that differ by many orders of magnitude.

    With `regression` the target is a number. It suits every criterion, so it is never negative nor always 0. If
    `extreme`, it may be tiny, huge, or far from 0 for its spread.
    """
    _require(discrete or continuous, "discrete and continuous cannot both be off")
    _require(1 <= min_rows <= max_rows, "1 <= min_rows <= max_rows must hold")
    _require(0 <= min_features <= max_features, "0 <= min_features <= max_features must hold")
    _require(1 <= max_classes <= len(ascii_lowercase), f"max_classes must be from 1 to {len(ascii_lowercase)}")
    _require(max_values >= 1, "max_values must be 1 or more")

    kinds = st.sampled_from([kind for kind, allowed in ((False, continuous), (True, discrete)) if allowed])

    @st.composite
    def table(draw: DrawFn) -> Dataset[object]:
        is_discrete = draw(st.lists(kinds, min_size=min_features, max_size=max_features))
        pools = [_pool_of_values(max_values) if kind else _pool_of_numbers(extreme) for kind in is_discrete]
        columns = [_with_missing(draw, draw(pool), gaps) for pool in pools]
        classes = st.integers(min(2, max_classes), max_classes).map(lambda count: ascii_lowercase[:count])
        pool: Sequence[Value] = draw(_pool_of_targets(extreme) if regression else classes)
        cells, labels = st.tuples(*columns), st.sampled_from(pool)
        X, y, row_weights = _labelled(draw, cells, labels, min_rows, max_rows, weights, extreme)
        coded = [j for j, kind in enumerate(is_discrete) if kind]
        if regression:
            return dataset(
                X, y if any(compress(y, row_weights)) else [1] * len(y), row_weights, None, coded, regression=True
            )
        return dataset(X, y, row_weights, discrete=coded)

    return table()


def options(
    *,
    regression: bool = False,
    criteria: Sequence[Criterion] | None = None,
    limits: bool = True,
    also: Collection[OnRequest] = (),
) -> SearchStrategy[Options]:
    """`Options`, shrinking to ID3's or to `REGRESSION`. Without `limits`, trees grow in full.

    `criteria` are by default the three for classes, or for `regression`; they may hold impurity functions. `also` is
    as in `check_learner`. The `costs` are for the classes `a` and `b`, so the table must have both.
    """
    check_requests(also, REGRESSION if regression else ID3)
    criteria = criteria or (NUMERIC_CRITERIA if regression else ("gain", "gain_ratio", "gini"))
    shapes = ["ordered_subset"] * regression + ["multiway", "one_vs_rest", "subset"]
    costs = st.dictionaries(st.permutations("ab").map(tuple), st.sampled_from([2, 3, 0.5, 0]))

    def limit(default: T, *others: T) -> SearchStrategy[T]:
        # Four limits, each set half the time, would leave few trees of any size.
        return st.sampled_from([default] * 2 * len(others) + list(others)) if limits else st.just(default)

    return st.builds(
        Options,
        criterion=st.sampled_from(criteria),
        discrete=st.sampled_from(shapes + ["ordered_subset"] * ("ordered_subset" in also)),
        average_gain_filter=st.booleans(),
        max_depth=limit(None, 3, 2, 1, 0),
        min_branch_weight=limit(0, 1, 2, 0.5, 3),
        min_gain=limit(0, 0.01, 0.125, 0.25, 0.5),
        min_split_rows=limit(1, 2, 0.5, 1.5, 4),
        min_branch_rows=limit(0, 2, 1.5, 3) if "min_branch_rows" in also else st.just(0),
        max_leaves=limit(None, 4, 3, 2, 1) if "max_leaves" in also else st.none(),
        missing_policy=st.sampled_from(["divide", *(name for name in POLICIES if name in also)]),
        costs=st.none() | costs if "costs" in also else st.none(),
    )


@overload
def trees(data: None = None, grown_with: SearchStrategy[Options] | None = None) -> SearchStrategy[Tree[str]]: ...
@overload
def trees(
    data: SearchStrategy[Dataset[L]], grown_with: SearchStrategy[Options] | None = None
) -> SearchStrategy[Tree[L]]: ...
def trees(
    data: SearchStrategy[Dataset[object]] | None = None, grown_with: SearchStrategy[Options] | None = None
) -> SearchStrategy[Tree[object]]:
    """The trees that ptree grows, by default from `datasets()`, with any `options` that suit the target."""

    def grown(table: Dataset[object]) -> SearchStrategy[Tree[object]]:
        chosen = options(regression=table.schema.regression) if grown_with is None else grown_with
        return chosen.map(partial(build, table))

    return (datasets() if data is None else data).flatmap(grown)


def rows(
    schema: Schema[object], *, gaps: bool = True, unseen: bool = True, extreme: bool = True
) -> SearchStrategy[Cells]:
    """Rows to predict with a tree of this schema. `unseen` allows discrete values that the schema does not have.

    A discrete feature that has no values is left missing if there is nothing else to put there.
    """

    def cells(feature: Feature) -> SearchStrategy[Value | None]:
        if not isinstance(feature, Discrete):
            return st.one_of(numbers(extreme=extreme), *([st.none()] if gaps else []))
        values: list[Value | None] = [*feature.values, *([_UNSEEN] if unseen else []), *([None] if gaps else [])]
        return st.sampled_from(values or [None])

    return st.tuples(*map(cells, schema.features))


@st.composite
def datasets_like(
    draw: DrawFn,
    schema: Schema[L],
    *,
    max_rows: int = 12,
    gaps: bool = True,
    unseen: bool = True,
    weights: bool = True,
    extreme: bool = True,
) -> Dataset[L]:
    """Labelled rows to validate a tree of this schema on. The switches are those of `rows` and `datasets`."""
    cells = rows(schema, gaps=gaps, unseen=unseen, extreme=extreme)
    labels: Sequence[object] = schema.classes or draw(_pool_of_targets(extreme))
    X, y, row_weights = _labelled(draw, cells, st.sampled_from(labels), 1, max_rows, weights, extreme)
    discrete = [feature.name for feature in schema.features if isinstance(feature, Discrete)]
    if schema.regression:
        return align(dataset(X, y, row_weights, schema.names, discrete, regression=True), schema)
    return align(dataset(X, y, row_weights, schema.names, discrete), schema)


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise PtreeError(message)


def _pool_of_values(max_values: int) -> SearchStrategy[Sequence[Value]]:
    return st.integers(min(2, max_values), max_values).map(lambda count: [f"v{i}" for i in range(count)])


def _pool_of_numbers(extreme: bool) -> SearchStrategy[Sequence[Value]]:
    whole = st.integers(2, 12).map(lambda count: [float(i) for i in range(count)])
    drawn = st.lists(numbers(extreme=extreme), min_size=2, max_size=8)
    return st.one_of(whole, drawn, *([drawn.map(_with_neighbours)] if extreme else []))


def _pool_of_targets(extreme: bool) -> SearchStrategy[Sequence[Value]]:
    """Small whole numbers or tenths, from some origin and in some unit."""
    scales = [(0, 1), (0, 0.1), *[(2**40, 1), (0, 1e-60), (0, 1e60)] * extreme]
    steps = st.lists(st.integers(0, 12), min_size=2, max_size=8, unique=True)
    return st.builds(lambda scale, ys: [scale[0] + scale[1] * float(y) for y in ys], st.sampled_from(scales), steps)


def _with_neighbours(values: list[float]) -> list[float]:
    return [near for value in values[:3] for near in (value, nextafter(value, 0 if value else 1))]


def _with_missing(draw: DrawFn, pool: Sequence[Value], gaps: bool) -> SearchStrategy[Value | None]:
    count = draw(st.sampled_from([0, 1, len(pool) // 2 + 1])) if gaps else 0
    return st.sampled_from([*pool, *[None] * count])


def _weight_styles(extreme: bool) -> list[SearchStrategy[float]]:
    """One is chosen for a whole table, so that sums of weights often tie."""
    pools: list[list[float]] = [[1], [1, 2, 3, 0], [0.1], [0.1, 0.2, 0.3, 0.7, 1 / 3]]
    if extreme:
        pools.append([1, 1e-6, 1e6, 1e-20, 1e20])
    return [*map(st.sampled_from, pools), st.floats(0.01, 10)]


def _labelled(
    draw: DrawFn,
    cells: SearchStrategy[Cells],
    labels: SearchStrategy[T],
    min_rows: int,
    max_rows: int,
    weighted: bool,
    extreme: bool,
) -> tuple[list[Cells], list[T], list[float]]:
    styles = _weight_styles(extreme)
    weight = styles[draw(st.integers(0, len(styles) - 1)) if weighted else 0]
    # Left to itself, Hypothesis makes lists of about five rows, which grow stumps.
    at_least = max(draw(st.integers(min_rows, max_rows)) for _ in range(2))
    drawn = draw(st.lists(st.tuples(cells, labels, weight), min_size=at_least, max_size=max_rows))
    X, y, weights = map(list, zip(*drawn, strict=True))
    if not any(weights):
        weights[0] = 1
    if len(weights) > 1 and (total := fsum(weights)) < 2:  # such weights are not counts (rule 11.1)
        weights = [ldexp(each, 2 - frexp(total)[1]) for each in weights]
    return X, y, weights
