"""Conventions: where a program always departs from the specification. Each one changes the contract (rule A19)."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TypedDict, TypeVar, cast

import numpy as np
from attrs import evolve, fields_dict

from ptree.arrays import Floats, Mask
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.growing.definition import scored
from ptree.growing.learners import Choice, Dialect, Learner
from ptree.growing.textbook import Algorithm, best
from ptree.oracle.contracts.bounds import Bounds
from ptree.oracle.contracts.contract import BoundsOf, Contract, Scored
from ptree.oracle.contracts.ruling import ruling
from ptree.oracle.contracts.textbook import contract_of
from ptree.spec.candidates import Candidates
from ptree.spec.gain import proportions
from ptree.spec.leaves import Stop
from ptree.spec.options import Criterion, DiscreteSplits, MissingPolicy, Options
from ptree.spec.partition import COUNTS, RESIDUALS, ROWS, Node
from ptree.spec.ties import TOLERANCE, at_least, reaches
from ptree.spec.weights import total
from ptree.tree.questions import NO_BRANCH, Test
from ptree.tree.schema import Continuous, Feature, L, unknown

A = TypeVar("A", bound=Algorithm)

NOT_BEST_ON_KNOWN = Stop("A19", "another split of its feature gains more on the known rows")
SMALL_BRANCH = Stop("A19", "the best split has too small a branch")


class Conventions(TypedDict, total=False):
    """What a learner always does. The keys are the flags of the commands, and a plain dictionary will do.

    >>> import ptree
    >>> data = ptree.dataset([[1700000000], [1700000060]], ["a", "b"])
    >>> ptree.audit("a", data).ok, ptree.audit("a", data, conventions=Conventions(float32=True)).ok
    (False, True)
    """

    float32: bool
    """Values are rounded to float32, and those within 1e-7 may count as one."""
    missing_in_gain: bool
    """The gain counts the rows whose value is missing, in the branches that `divide` or `majority` sends them to."""
    impute_unweighted: bool
    """Under `impute`, the mean and the commonest value ignore the rows' weights."""
    stop_at_small_branch: bool
    """If the best split misses `min_branch_rows` or `min_branch_weight`, the node is a leaf; no other is tried."""
    allow_early_leaves: bool
    tolerance: float

    # The rest are fields of `Options`.
    criterion: Criterion
    discrete: DiscreteSplits
    average_gain_filter: bool
    missing_policy: MissingPolicy
    reuse_continuous: bool
    max_depth: int | None
    max_leaves: int | None
    min_gain: float
    min_branch_rows: float
    min_branch_weight: float
    min_split_rows: float
    min_split_weight: float


_POLICIES = {"missing_in_gain": ("divide", "majority"), "impute_unweighted": ("impute",)}


def checked(conventions: Conventions | None) -> Conventions:
    """A caller's conventions, once their names are checked. `Options` checks the values of those that are options."""
    given: object = {} if conventions is None else conventions
    if not isinstance(given, Mapping):
        raise PtreeError(f"conventions must be a dictionary such as {{'max_depth': 5}}, not {given!r}")
    for name, value in given.items():
        if name not in Conventions.__annotations__:
            raise unknown("convention", name, tuple(Conventions.__annotations__))
        if name in SWITCHES and value not in (False, True):
            raise PtreeError(f"{name} must be True or False, not {value!r}")
    return cast(Conventions, dict(given))


def options_in(conventions: Mapping[str, object]) -> dict[str, object]:
    """The conventions that are fields of `Options`."""
    return {name: value for name, value in conventions.items() if name in fields_dict(Options)}


def with_conventions(algorithm: A, conventions: Mapping[str, object]) -> A:
    """The algorithm, with the conventions that are options. Raises `PtreeError` if one does not go with it."""
    declared = [name for name in CHANGES if conventions.get(name)]
    if isinstance(algorithm, Options):
        algorithm = evolve(algorithm, **options_in(conventions))  # type: ignore[arg-type]  # Options checks them
        for name, policies in _POLICIES.items():
            if name in declared and algorithm.missing_policy not in policies:
                raise PtreeError(f"{name} needs the missing_policy {' or '.join(policies)}")
        if "missing_in_gain" in declared and algorithm.criterion == "absolute_error":
            raise PtreeError("missing_in_gain does not apply to absolute_error")
    elif names := [*options_in(conventions), *declared]:
        what = "a peer, which has its own options" if isinstance(algorithm, Dialect) else "a Learner; change its steps"
        raise PtreeError(f"{names[0]} does not apply to {what}")
    return algorithm


def contract_under(algorithm: Algorithm, conventions: Conventions) -> Contract:
    """The contract of an algorithm, for a program with these conventions."""
    contract = contract_of(with_conventions(algorithm, conventions))
    contract = contract.with_tolerance(conventions.get("tolerance", TOLERANCE))
    for name, change in CHANGES.items():
        if conventions.get(name):
            contract = change(contract)
    return contract


def stop_at_small_branch(contract: Contract) -> Contract:
    """The program scores every split, whatever its size, and makes a leaf if the winner has too small a branch."""
    options = cast(Options, contract.options)
    right, unlimited = contract.learner, contract_of(evolve(options, min_branch_rows=0, min_branch_weight=0))

    def is_small(batch: Candidates, lost: float = 0) -> Mask:
        return ~options.allows(batch.counts * (1 - lost), batch.rows * (1 - lost))

    def choose(node: Node[object], batches: Iterable[Candidates]) -> Choice | None:
        choice = right.choose(node, batches := list(batches))
        small = (each.take(is_small(each) & (each.score == choice.score)) for each in batches if choice)
        return None if choice and any(len(each.score) and each.test(0) == choice.test for each in small) else choice

    def of_scores(scored: Scored) -> BoundsOf:
        usual = contract.score_error.of_scores(scored)

        def bounds(batch: Candidates) -> Bounds:
            own = usual(batch)
            stops = {SMALL_BRANCH: is_small(batch, scored.tolerance - TOLERANCE) & own.may_split, **own.stops}
            return own._replace(stops=stops, may_split=~is_small(batch) & own.may_split)

        return bounds

    steps = evolve(right, candidates=unlimited.learner.candidates, choose=choose)
    score_error = evolve(contract.score_error, of_scores=of_scores)
    return evolve(contract, learner=steps, score_error=score_error, ties=unlimited.ties)


def impute_unweighted(contract: Contract) -> Contract:
    """The program fills in missing values as if every row weighed 1, and then grows the tree with the true weights."""
    right = contract.learner

    def unweighted(data: Dataset[L]) -> Dataset[L]:
        return evolve(data, weights=np.ones_like(data.weights))

    def prepare(data: Dataset[L]) -> Dataset[L]:
        return evolve(right.prepare(unweighted(data)), weights=right.prepare(data).weights)

    def objection(node: Node[object], test: Test) -> Stop | None:
        return contract.objection(evolve(node, data=unweighted(node.data)), test)

    ties = evolve(contract.ties, fills=lambda data: contract.ties.fills(unweighted(data)))
    changed = evolve(contract, learner=evolve(right, prepare=prepare), ties=ties, objections=(objection,))
    return changed.with_shortcut(contract.shortcut)  # the engine is given the prepared table


def as_float32(numbers: Floats) -> Floats:
    """Each number as float32 holds it; infinity if it is too large."""
    with np.errstate(over="ignore"):
        return numbers.astype(np.float32).astype(np.float64)


def can_part(below: Floats, above: Floats) -> Mask:
    """Is a learner in float32 sure to cut between these neighbours? scikit-learn treats closer values as equal."""
    return above > below.astype(np.float32) + np.float32(1e-7)


def rounded_to_float32(data: Dataset[L]) -> Dataset[L]:
    """The table as float32 holds it."""
    cells = as_float32(data.cells)
    if np.isinf(cells).any():
        column, row = np.argwhere(np.isinf(cells))[0].tolist()
        problem = f"{data.cells.item(column, row)!r} is too large for float32"
        raise data.places.error(data.features[column], row, problem)
    return evolve(data, cells=cells, imputed=tuple(as_float32(np.array(data.imputed)).tolist()))


def float32(contract: Contract) -> Contract:
    """The program rounds the table to float32. It may or may not cut between values that are within 1e-7."""
    right = contract.learner

    def prepare(data: Dataset[L]) -> Dataset[L]:
        return rounded_to_float32(right.prepare(rounded_to_float32(data)))  # a mean that is filled in is rounded too

    def weakest(node: Node[object], feature: Feature) -> Iterator[Candidates]:
        for batch in (contract.ties.weakest or right.candidates)(node, feature):
            if isinstance(feature, Continuous) and batch.runs:
                batch = batch.take(can_part(*batch.runs.neighbours))
            if len(batch.score):
                yield batch

    changed = evolve(contract, learner=evolve(right, prepare=prepare), ties=evolve(contract.ties, weakest=weakest))
    return changed.with_shortcut(contract.shortcut)  # the engine is given the prepared table


def missing_in_gain(contract: Contract) -> Contract:
    """The program adds the rows with a missing value to the branches before it scores a split.

    Under `divide`, each feature first picks its best split on the known rows alone, as in Weka.
    """
    right, tolerance = contract.learner, contract.tolerance
    divides = cast(Options, contract.options).missing_policy == "divide"

    def counted(node: Node[object], batch: Candidates, sign: int = 1) -> Candidates:
        """Of tied heaviest branches, the rows join the one that scores highest or, with a `sign` of -1, lowest."""
        weights, sides = total(batch.counts), np.eye(batch.rows.shape[1])
        if divides:
            return _with_missing_rows(node, batch, proportions(weights))
        scores = np.stack([right.score(node, _with_missing_rows(node, batch, side)) for side in sides], axis=1)
        is_heaviest = at_least(weights, weights.max(axis=1, keepdims=True))
        return _with_missing_rows(node, batch, sides[np.where(is_heaviest, sign * scores, -np.inf).argmax(axis=1)])

    def candidates(listing: Learner, sign: int, node: Node[object], feature: Feature) -> Iterable[Candidates]:
        if not np.isnan(node.cells(feature.name)).any():
            return listing.candidates(node, feature)
        batches = scored(node, listing, [feature])
        offers = [counted(node, batch, sign) for batch in (best(batches, tolerance) if divides else batches)]
        if divides and sign < 0:
            lowest = [each.take([int(right.score(node, each).argmin())]) for each in offers]
            return sorted(lowest, key=lambda each: right.score(node, each).item())[:1]
        return offers

    def unlisted(node: Node[object], test: Test) -> Candidates | Stop:
        on_known = ruling(contract, node, test, [node.data.schema[test.feature]])
        highest = max((batch.score.max() for batch in on_known.batches), default=0)
        if not on_known.theirs or not np.isnan(node.cells(test.feature)).any():
            return on_known.theirs or contract.ties.unlisted(node, test)
        is_offered = not divides or reaches(on_known.theirs.score, highest, tolerance)
        return counted(node, on_known.theirs) if is_offered else NOT_BEST_ON_KNOWN

    weakest = partial(candidates, evolve(right, candidates=contract.ties.weakest or right.candidates), -1)
    steps = evolve(right, candidates=partial(candidates, right, 1))
    return evolve(contract, learner=steps, ties=evolve(contract.ties, weakest=weakest, unlisted=unlisted))


def _with_missing_rows(node: Node[object], batch: Candidates, shares: Floats) -> Candidates:
    """The candidates' tables, with each branch's share of the rows whose value is missing."""
    _, sums = node.tally(np.where(np.isnan(node.cells(batch.feature)), NO_BRANCH, 0), 1)
    missing = node.terms.rounded(sums)
    return evolve(
        batch,
        counts=batch.counts + shares[..., None] * missing[COUNTS],
        rows=batch.rows + shares * missing[ROWS],
        residuals=batch.residuals + shares * missing[RESIDUALS],
        missing=np.zeros_like(batch.missing),
        barred=False,
    )


CHANGES = {
    "stop_at_small_branch": stop_at_small_branch,
    "impute_unweighted": impute_unweighted,
    "float32": float32,
    "missing_in_gain": missing_in_gain,
}
"""The conventions that change a contract, in the order in which they are applied."""

SWITCHES = *CHANGES, "allow_early_leaves"
"""The conventions that are true or false, and are not options."""
