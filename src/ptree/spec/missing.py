"""The policies for missing values that do not divide a row (rule 16). Each changes the candidates of a feature."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from sys import float_info

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices
from ptree.data.dataset import Dataset
from ptree.spec.candidates import MOST_CELLS, Candidates, measure
from ptree.spec.options import MissingPolicy
from ptree.spec.partition import COUNTS, RESIDUALS, ROWS, Node, branch_of_each_value
from ptree.spec.surrogates import best_surrogates
from ptree.spec.ties import at_least, heaviest
from ptree.spec.weights import exact_mean, sums_by, total
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Test, ThresholdTest, bare
from ptree.tree.schema import Discrete, Feature, L


def under_policy(
    policy: MissingPolicy, node: Node[object], feature: Feature, batches: Iterable[Candidates]
) -> Iterator[Candidates]:
    """A feature's candidates, with tests that say where a missing value goes."""
    if policy == "learned" and np.isnan(node.cells(feature.name)).any():
        for batch in batches:
            yield from with_each_side(node, batch)
        yield from is_it_missing(node, feature)
    else:
        for batch in batches:
            yield with_tests(batch, partial(with_missing_branch, policy, node))


def with_missing_branch(policy: MissingPolicy, node: Node[object], test: Test) -> Test:
    """A test that was scored on the known rows alone, with the policy's branch for a missing value."""
    if policy == "divide":
        return test
    send = to_imputed if policy == "impute" else by_surrogates if policy == "surrogate" else to_heaviest
    return send(node, test)


def with_tests(candidates: Candidates, change: Callable[[Test], Test]) -> Candidates:
    """The same candidates, with a change to each test when it is made."""
    test = candidates.test
    return evolve(candidates, test=lambda i: change(test(i)))


def known_weights(node: Node[object], test: Test) -> Floats:
    """The weight of the rows whose own value takes each branch."""
    return total(measure(node, bare(test)).counts[0])


def to_heaviest(node: Node[object], test: Test) -> Test:
    """A missing value takes the heaviest branch (rule 16.1)."""
    return evolve(test, missing=int(heaviest(known_weights(node, test))))


def by_surrogates(node: Node[object], test: Test) -> Test:
    """A missing value goes by other features or, failing those, down the heaviest branch (rule 16.4)."""
    return evolve(to_heaviest(node, test), surrogates=best_surrogates(node, test))


def with_each_side(node: Node[object], candidates: Candidates) -> Iterator[Candidates]:
    """Each candidate once for each of its branches, which then takes the rows whose value is missing (rule 16.2)."""
    is_missing = np.isnan(node.cells(candidates.feature))
    _, sums = node.tally(np.where(is_missing, NO_BRANCH, 0), 1)
    missing = node.terms.rounded(sums)
    count, width = candidates.rows.shape
    batch_size = 2 * max(1, MOST_CELLS // candidates.counts[0].size)
    for start in range(0, count * width, batch_size):
        candidate, side = np.divmod(np.arange(start, min(start + batch_size, count * width)), width)
        batch = candidates.take(candidate)
        takes_them = side[:, None] == np.arange(width)
        yield evolve(
            batch,
            test=partial(_to_side, node, batch.test, side),
            counts=batch.counts + takes_them[..., None] * missing[COUNTS],
            rows=batch.rows + takes_them * missing[ROWS],
            residuals=batch.residuals + takes_them * missing[RESIDUALS],
            missing=np.zeros(len(side)),
            barred=bool(node.targets.min() == node.targets.max()),
        )


def _to_side(node: Node[object], test_of: Callable[[int], Test], side: Indices, i: int) -> Test:
    test = test_of(i)
    # The table of a multiway candidate has only the branches with rows.
    filled = np.arange(2) if test.width == 2 else known_weights(node, test).nonzero()[0]
    return evolve(test, missing=filled.item(side[i]))


def is_it_missing(node: Node[object], feature: Feature) -> Iterator[Candidates]:
    """The known rows against the others, if there are both (rule 16.2)."""
    if 0 < np.isnan(node.cells(feature.name)).sum() < len(node.rows):
        if isinstance(feature, Discrete):
            yield measure(node, DiscreteTest(feature.name, (None, ()), missing=1))
        else:
            yield measure(node, ThresholdTest(feature.name, float_info.max, missing=1))


def impute(data: Dataset[L]) -> Dataset[L]:
    """The table with each feature's mean or heaviest value in place of its missing ones (rule 16.3).

    >>> import ptree
    >>> impute(ptree.dataset([[1, "p"], [4, None], [None, "q"], [4, "q"]], list("abab"))).rows[1:3]
    ((4.0, 'q'), (3.0, 'q'))
    """
    fills = [fill_values(data, feature)[0] for feature in data.schema.features]
    cells = np.where(np.isnan(data.cells), np.array(fills)[:, None], data.cells)
    return evolve(data, cells=cells, imputed=tuple(fills))


def fill_values(data: Dataset[object], feature: Feature) -> list[float]:
    """A feature's mean, or the codes of its tied heaviest values. If no value is known, there is only NaN."""
    cells = data.cells[data.schema.position(feature.name)]
    known = ~np.isnan(cells) & (data.weights > 0)
    if not known.any():
        return [np.nan]
    if not isinstance(feature, Discrete):
        return [exact_mean(cells[known], data.weights[known])]
    weights = sums_by(cells[known].astype(np.intp), data.weights[known], len(feature.values))
    return [float(code) for code in np.flatnonzero(at_least(weights, weights.max()))]


def to_imputed(node: Node[object], test: Test) -> Test:
    """A missing value takes the branch of the value that was filled in (rule 16.3)."""
    schema = node.data.schema
    fill = node.data.imputed[schema.position(test.feature)]
    return evolve(test, missing=branch_of_fill(test, schema[test.feature], fill))


def branch_of_fill(test: Test, feature: Feature, fill: float) -> int | None:
    """The branch that one of `fill_values` takes, if any."""
    if isinstance(test, ThresholdTest):
        return int(fill > test.threshold)
    if isinstance(feature, Discrete) and not np.isnan(fill):
        branch = branch_of_each_value(test.values, feature)[int(fill)]
        return None if branch == NO_BRANCH else branch
    return None
