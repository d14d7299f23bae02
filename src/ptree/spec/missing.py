"""Other ways with missing values than dividing the row (rule 16). Each changes the candidates of a feature."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from operator import mul
from sys import float_info

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices
from ptree.data.labelled import Dataset
from ptree.spec.candidates import MOST_CELLS, Candidates, distinct_values, measure, midpoint
from ptree.spec.options import MissingPolicy
from ptree.spec.partition import COUNTS, RESIDUALS, ROWS, Node, own_branches
from ptree.spec.ties import at_least, first_heaviest, heaviest
from ptree.spec.weights import digits, sums_by, total
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Surrogate, Test, ThresholdTest
from ptree.tree.schema import Discrete, Feature, L

MOST_SURROGATES = 5


def under_policy(
    policy: MissingPolicy, node: Node[object], feature: Feature, batches: Iterable[Candidates]
) -> Iterator[Candidates]:
    """A feature's candidates, with tests that say where a missing value goes."""
    if policy == "learned" and np.isnan(node.cells(feature.name)).any():
        yield from (each for batch in batches for each in with_each_side(node, batch))
        yield from is_it_missing(node, feature)
    else:
        finish = {"impute": to_imputed, "surrogate": with_surrogates}.get(policy, to_heaviest)
        yield from (with_tests(batch, partial(finish, node)) for batch in batches)


def with_tests(candidates: Candidates, change: Callable[[Test], Test]) -> Candidates:
    """The same candidates, with a change to each test when it is made."""
    test = candidates.test
    return evolve(candidates, test=lambda i: change(test(i)))


def known_weights(node: Node[object], test: Test) -> Floats:
    """The weight of the rows whose own value takes each branch."""
    return total(measure(node, evolve(test, missing=None, surrogates=())).counts[0])


def to_heaviest(node: Node[object], test: Test) -> Test:
    """Rule 16.1."""
    return evolve(test, missing=int(heaviest(known_weights(node, test))))


def with_each_side(node: Node[object], candidates: Candidates) -> Iterator[Candidates]:
    """Each candidate once for each of its branches, which then takes the rows whose value is missing (rule 16.2)."""
    gaps = node.terms.rounded(node.tally(np.where(np.isnan(node.cells(candidates.feature)), NO_BRANCH, 0), 1)[1])
    count, width = candidates.rows.shape
    step = 2 * max(1, MOST_CELLS // candidates.counts[0].size)
    for start in range(0, count * width, step):
        which, side = np.divmod(np.arange(start, min(start + step, count * width)), width)
        each, takes = candidates.take(which), side[:, None] == np.arange(width)
        yield evolve(
            each,
            test=partial(_to_side, node, each.test, side),
            counts=each.counts + takes[..., None] * gaps[COUNTS],
            rows=each.rows + takes * gaps[ROWS],
            residuals=each.residuals + takes * gaps[RESIDUALS],
            missing=np.zeros(len(which)),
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
    fills = []
    for feature, cells in zip(data.schema.features, data.cells, strict=True):
        known = ~np.isnan(cells) & (data.weights > 0)
        if not known.any():
            fills.append(np.nan)
        elif isinstance(feature, Discrete):
            weights = sums_by(cells[known].astype(np.intp), data.weights[known], len(feature.values))
            fills.append(float(heaviest(weights)))
        else:
            fills.append(_exact_mean(cells[known], data.weights[known]))
    cells = np.where(np.isnan(data.cells), np.array(fills)[:, None], data.cells)
    return evolve(data, cells=cells, imputed=tuple(fills))


def to_imputed(node: Node[object], test: Test) -> Test:
    """A missing value goes the way of the one that was filled in (rule 16.3)."""
    one_row = evolve(node.data, cells=np.array(node.data.imputed)[:, None], weights=np.ones(1))
    branch = own_branches(Node(one_row), test).item()
    return evolve(test, missing=None if branch == NO_BRANCH else branch)


def _exact_mean(numbers: Floats, weights: Floats) -> float:
    """Thresholds lie halfway to the mean, so it must be right to the last bit. Products of half floats are exact."""

    def halves(terms: Floats) -> tuple[tuple[Floats, Floats], Fraction]:
        exponent = int(np.frexp(np.abs(terms).max())[1]) - 400
        mantissas, exponents = np.frexp(np.ldexp(terms, -exponent))
        high = np.round(mantissas * 2**26) / 2**26
        return (np.ldexp(high, exponents), np.ldexp(mantissas - high, exponents)), Fraction(2) ** exponent

    def add_up(parts: Iterable[Floats]) -> Fraction:
        exact = digits(terms := np.concatenate(list(parts)))
        sums = exact.tally(np.zeros(len(terms), np.intp), 1).ravel().tolist()
        return sum(map(mul, map(Fraction, exact.units), sums), Fraction(0))

    (x, scale), (w, _) = halves(numbers), halves(weights)
    return float(scale * add_up(a * b for a, b in product(x, w)) / add_up(w)) + 0.0


def with_surrogates(node: Node[object], test: Test) -> Test:
    """The test with the surrogates that agree with it most (rule 16.4)."""
    offers, chosen = surrogate_offers(node, test), list[Surrogate]()
    while offers and len(chosen) < MOST_SURROGATES:
        chosen.append(offers.pop(first_heaviest([agreement for agreement, _ in offers]))[1])
    return evolve(to_heaviest(node, test), surrogates=tuple(chosen))


def surrogate_offers(node: Node[object], test: Test) -> list[tuple[float, Surrogate]]:
    """Each other feature's best stand-in for a test, with its agreement, if that beats taking the heaviest branch."""
    branch, majority = own_branches(node, test), known_weights(node, test).max()
    others = (feature for feature in node.data.schema.features if feature.name != test.feature)
    offers = filter(None, (_offer(node, feature, branch) for feature in others))
    return [(agreed, each) for agreed, each in offers if not at_least(majority, agreed) and len({*each.branches}) > 1]


def _offer(node: Node[object], feature: Feature, branch: Indices) -> tuple[float, Surrogate] | None:
    cells = node.cells(feature.name)
    both = (branch != NO_BRANCH) & ~np.isnan(cells)
    (values, ranks), (filled, sides) = distinct_values(cells[both]), np.unique(branch[both], return_inverse=True)
    if len(values) < 2:
        return None
    exact = digits(node.weights[both])
    sums = exact.tally(ranks * len(filled) + sides, len(values) * len(filled)).reshape(-1, len(values), len(filled))

    if isinstance(feature, Discrete):
        weights = exact.rounded(sums)
        leads_to = filled[heaviest(weights)]
        used = np.unique(leads_to).tolist()
        groups = tuple(tuple(feature.values[int(code)] for code in values[leads_to == each]) for each in used)
        return float(total(weights.max(axis=1))), Surrogate(DiscreteTest(feature.name, groups), tuple(used))

    running = sums.cumsum(axis=1)
    low, high = exact.rounded(running[:, :-1]), exact.rounded(running[:, -1:] - running[:, :-1])
    agreement = low.max(axis=1) + high.max(axis=1)
    i = int(heaviest(agreement))
    cut = ThresholdTest(feature.name, midpoint(values[i], values[i + 1]).item())
    return agreement.item(i), Surrogate(cut, (filled.item(heaviest(low[i])), filled.item(heaviest(high[i]))))
