"""Tables whose trees are deeper than `max_depth` allows. Every run has them, so a wrong depth never passes."""

from collections.abc import Iterator

from attrs import evolve

from ptree import ID3, Continuous, Discrete, Options, Schema, Value
from ptree.conformance.cases import Case, Row, fitted, is_numeric
from ptree.conformance.offer import Offer

DEEPEST = 30
"""A greater `max_depth` is taken to mean no limit."""


def depth_cases(offer: Offer) -> Iterator[Case]:
    """A few tables for the learner's own `max_depth` or, if it has none, for each of three small ones."""
    options = offer.algorithm or ID3
    if not isinstance(options, Options):
        return
    for depth in (1, 2, 3) if options.max_depth is None else (options.max_depth,):
        # Ties can hide one more level from the predictions, but not for both an odd and an even number of rows.
        for rows in range(depth + 3, depth + 7) if depth <= DEEPEST else ():
            case = _staircase(rows, offer).under(evolve(options, max_depth=depth))
            yield evolve(case, id=f"generated/depth/{depth}-{rows}")


def _staircase(length: int, offer: Offer) -> Case:
    """The labels alternate, and feature k tells whether a row comes after row k. Each split takes off one row."""
    is_continuous, numeric = offer.has("continuous"), is_numeric(offer.algorithm)
    values: tuple[Value, ...] = (0, 1) if is_continuous else ("p", "q")
    labels: tuple[Value, ...] = (1, 2) if numeric else ("a", "b")
    features = tuple(Continuous(f"x{k}") if is_continuous else Discrete(f"x{k}", ()) for k in range(length - 1))
    rows = tuple(Row(tuple(values[i > k] for k in range(length - 1)), labels[i % 2]) for i in range(length))
    schema = Schema(features, (), "squared_error") if numeric else Schema(features, labels)
    return fitted(Case("", "build", schema, rows))
