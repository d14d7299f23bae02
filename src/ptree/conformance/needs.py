"""What a case needs of a learner, such as missing values or weights."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Literal, TypeAlias, cast, get_args

import numpy as np

from ptree import ID3, Conventions, Discrete, DiscreteSplit, Options, Tree, Value, subtrees
from ptree.conformance.cases import LIMITS, Algorithm, Case
from ptree.spec.partition import branch_of_each_value
from ptree.tree.questions import NO_BRANCH

Refusal: TypeAlias = Literal[
    "one-class", "zero-weights", "empty-columns", "unseen-values", "awkward-text", "huge-numbers", "extreme-targets"
]
REFUSALS: tuple[Refusal, ...] = get_args(Refusal)

Need: TypeAlias = Refusal | Literal["gaps", "weights", "limits", "extremes", "many_classes", "discrete", "continuous"]
NEEDS: dict[Need, str] = {
    "one-class": "a table of one class",
    "zero-weights": "weights of 0",
    "empty-columns": "a column with no known value",
    "unseen-values": "values that have no branch",
    "awkward-text": "values or classes that are not plain words",
    "huge-numbers": "numbers too large for float32",
    "extreme-targets": "huge, tiny or very close targets",
    "gaps": "missing values",
    "weights": "weights",
    "limits": "limits such as max_depth",
    "extremes": "huge, tiny or very close numbers",
    "many_classes": "more than two classes",
    "discrete": "discrete features",
    "continuous": "continuous features",
}
"""Each need in words, from the rarest to the commonest."""

ORDINARY_NEEDS: tuple[Need, ...] = ("many_classes", "discrete", "continuous")
"""A table is plain if it needs no more than these."""

ORDINARY = 1e-4, 1e6
"""The sizes of numbers, and of the steps between them, that are not extreme."""
LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


@lru_cache(maxsize=2048)
def needs(case: Case) -> frozenset[Need]:
    features, weights = case.schema.features, {row.weight for row in case.rows}
    table = [*(row.cells for row in case.rows), *case.queries]
    columns = [{cells[j] for cells in table} for j in range(len(features))]
    values = [(each, cells) for each, cells in zip(features, columns, strict=True) if isinstance(each, Discrete)]
    numbers = [cells - {None} for each, cells in zip(features, columns, strict=True) if not isinstance(each, Discrete)]
    targets = {float(row.label) for row in case.rows if row.weight} if case.schema.regression else set()
    found: dict[Need, bool] = {
        "one-class": len(case.schema.classes) == 1 or (len(targets) == 1 and not case.given),
        "zero-weights": 0 in weights,
        "empty-columns": any(set(cells) == {None} for cells in zip(*(row.cells for row in case.rows), strict=True)),
        "unseen-values": any(cells - {None, *each.values} for each, cells in values)
        or (case.given is not None and lacks_branches(case.given)),
        "awkward-text": not all(map(_is_plain, case.names)),
        "huge-numbers": any(abs(cast(float, x)) > LARGEST_FLOAT32 for x in weights.union(*numbers)),
        "extreme-targets": _is_extreme(targets),
        "gaps": any(None in cells for cells in columns),
        "weights": bool(weights - {1}),
        "limits": isinstance(case.options, Options) and not limits_of(case.options).keys().isdisjoint(LIMITS),
        "extremes": any(map(_is_extreme, [*cast(list[set[float]], numbers), targets, *zip(weights)])),
        "many_classes": not targets and len({*case.schema.classes, *(row.label for row in case.rows)}) > 2,
        "discrete": bool(values),
        "continuous": bool(numbers),
    }
    return frozenset(need for need, needed in found.items() if needed)


def has_conflicting_rows(case: Case) -> bool:
    """Do two rows have the same cells and different labels? No split can separate such rows."""
    labelled = {(row.cells, row.label) for row in case.rows if row.weight}
    return len({cells for cells, _ in labelled}) < len(labelled)


def limits_of(algorithm: Algorithm | None) -> dict[str, object]:
    """The minimums and maximums that are set."""
    names = (name for name in Conventions.__annotations__ if name.startswith(("min_", "max_")))
    options = algorithm if isinstance(algorithm, Options) else ID3
    return {name: getattr(options, name) for name in names if getattr(options, name) != getattr(ID3, name)}


def lacks_branches(tree: Tree[Value]) -> bool:
    """Does some split have no branch for one of its feature's values?"""
    splits = (node for node in subtrees(tree) if isinstance(node, DiscreteSplit))
    return any(NO_BRANCH in branch_of_each_value(each.values, tree.schema.discrete(each.feature)) for each in splits)


def _is_extreme(numbers: Iterable[float]) -> bool:
    sizes = [*map(abs, numbers), *(b - a for a, b in pairwise(sorted(numbers)))]
    return any(size and not ORDINARY[0] <= size <= ORDINARY[1] for size in sizes)


def _is_plain(name: Value) -> bool:
    return isinstance(name, str) and bool(re.fullmatch(r"[\w+-]+", name)) and name not in ("NA", "null")
