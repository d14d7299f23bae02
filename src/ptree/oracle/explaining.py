"""The worked solution: every candidate's figures at every node, and why the tree did what it did."""

from collections import Counter
from collections.abc import Iterator
from math import inf
from numbers import Integral
from operator import attrgetter

import numpy as np

from ptree.arrays import Indices
from ptree.data.labelled import Dataset
from ptree.errors import PtreeError
from ptree.formats.wording import show
from ptree.growing.dialect import NO_CANDIDATE, Dialect, Stop
from ptree.growing.options import ID3, Options
from ptree.growing.rivals import pairs_of
from ptree.growing.textbook import dialect_of
from ptree.oracle import words
from ptree.oracle.contest import NONE, Contest, contest
from ptree.oracle.explanation import Branch, Candidate, Explanation, Step
from ptree.oracle.following import Stage, Visit, follow
from ptree.oracle.reading import AnyTree, K, together
from ptree.splits import scoring
from ptree.splits.impurity import entropy, gini
from ptree.splits.level import Node
from ptree.ties import TOLERANCE
from ptree.tree.nodes import Counts, Leaf
from ptree.tree.questions import Test
from ptree.tree.traverse import Path

LONG_LIST, BEST_FEW = 8, 3
"""Of a feature with more candidates than the first, only as many as the second are listed."""

MOST_ROWS = 1_000_000
"""Candidates in one explanation."""


def explain(
    tree: AnyTree[K],
    data: Dataset[object],
    options: Options | Dialect = ID3,
    max_depth: int | None = None,
    all_candidates: bool = False,
) -> Explanation:
    """Work through a tree, ptree's or anyone's, down to `max_depth`.

    Of a feature with many candidates only the best few are kept, unless you ask for `all_candidates`.

    >>> import ptree
    >>> data = ptree.textbook.load("weather")
    >>> top = explain(ptree.build(data), data).steps[0]
    >>> [(each.test.feature, round(each.gain, 3)) for each in top.candidates]
    [('outlook', 0.247), ('temperature', 0.029), ('humidity', 0.152), ('windy', 0.048)]
    >>> top.decision
    'Split on outlook: it has the highest gain (rule 5.1).'
    """
    if max_depth is not None and (not isinstance(max_depth, Integral) or max_depth < 0):
        raise PtreeError(f"max_depth must be None or a whole number, 0 or more, not {max_depth!r}")
    dialect = dialect_of(options)
    read, table = together(tree, data, dialect.follows_tree_order)
    prepared, steps, rows = dialect.prepare(table), list[Step](), 0
    for stage in follow(read, prepared, dialect, max_depth=inf if max_depth is None else max_depth):
        steps += (found := list(_steps(stage, dialect, all_candidates, MOST_ROWS - rows)))
        rows += sum(len(step.candidates) for step in found)
    impurity = "entropy" if dialect.impurity is entropy else "Gini" if dialect.impurity is gini else "impurity"
    return Explanation(tuple(sorted(steps, key=attrgetter("path"))), prepared.schema, impurity, dialect.score_name)


def _steps(stage: Stage, dialect: Dialect, everything: bool, room: int) -> Iterator[Step]:
    weighed: dict[Path, tuple[tuple[Candidate, ...], tuple[tuple[str, int], ...], Stop]] = {}
    if stage.open:
        rivals = contest(dialect, stage.level, stage.tests, stage.present, TOLERANCE, complete=True)
        kept = np.arange(len(rivals.candidates)) if everything else _best_few(rivals)
        if len(kept) > room:
            raise PtreeError(f"the explanation would list over {MOST_ROWS:,} candidates; give it a max_depth")
        listed, bounds = (
            _candidates(rivals, kept, stage.open),
            rivals.candidates.node[kept].searchsorted(range(len(stage.open) + 1)),
        )
        for i, visit in enumerate(stage.open):
            own = tuple(listed[bounds[i] : bounds[i + 1]])
            weighed[visit.path] = own, _left_out(rivals, i, own, visit), _decision(visit, stage.tests[i], rivals, i)

    counts = np.array([visit.node.counts for visit in stage.visits]).T
    impurities = dialect.impurity(scoring.share(counts, counts.sum(axis=0))) * counts.any(axis=0)
    for visit, impurity in zip(stage.visits, impurities.tolist(), strict=True):
        candidates, omitted, (rule, decision) = weighed.get(visit.path) or (
            (),
            (),
            _stopped(visit, visit.stop or NO_CANDIDATE),
        )
        where = words.place(visit.trail, visit.node.schema)
        yield Step(
            visit.path, where, visit.node.counts, abs(impurity), candidates, omitted, rule, f"{decision} (rule {rule})."
        )


def _best_few(rivals: Contest) -> Indices:
    """All the candidates of a feature that has few; else its best, and any that the tree or ptree takes."""
    pairs = pairs_of(rivals.candidates)
    by_gain = np.lexsort((-rivals.candidates.gain.round(12), pairs))
    rank = np.arange(len(pairs)) - pairs.searchsorted(pairs)
    kept = np.bincount(pairs)[pairs] <= LONG_LIST
    kept[by_gain[rank < BEST_FEW]] = True
    kept[[i for i in (*rivals.theirs, *rivals.winner) if i != NONE]] = True
    return kept.nonzero()[0]


def _candidates(rivals: Contest, kept: Indices, visits: list[Visit]) -> list[Candidate]:
    each, impurity = rivals.candidates.take(kept), rivals.dialect.impurity
    tests, branches = each.tests(), [list[tuple[Counts, float]]() for _ in kept]
    mixed = np.abs(scoring.branch_impurity(each, impurity)).tolist()
    for owner, counts, figure in zip(each.owner.tolist(), each.branches.T.tolist(), mixed, strict=True):
        branches[owner].append((tuple(counts), figure))
    nodes = [visits[i].node for i in each.node.tolist()]
    columns = (
        scoring.known_share(each),
        np.abs(scoring.known_impurity(each, impurity)),
        scoring.remainder(each, impurity),
        each.gain,
        scoring.intrinsic_value(each),
        rivals.scores[kept],
    )
    taken, rows = set(rivals.theirs), zip(*(column.tolist() for column in columns), strict=True)
    return [
        Candidate(test, parts, *figures, i in taken, bool(rivals.ruling.may_win[i]), rivals.obstacle(i))  # type: ignore[call-arg]
        for i, test, parts, figures in zip(
            kept.tolist(), tests, map(_placed, tests, branches, nodes), rows, strict=True
        )
    ]


def _placed(test: Test, parts: list[tuple[Counts, float]], node: Node[object]) -> tuple[Branch, ...]:
    """The branches that have known rows. A multiway candidate has figures only for the values that are present."""
    positions = list(range(test.width))
    if len(parts) < test.width:
        cells = node.level.data.cells[node.schema.position(test.feature), node.rows]
        positions = np.unique(cells[~np.isnan(cells)]).astype(np.intp).tolist()
    return tuple(Branch(at, *part) for at, part in zip(positions, parts, strict=True) if any(part[0]))


def _left_out(rivals: Contest, i: int, listed: tuple[Candidate, ...], visit: Visit) -> tuple[tuple[str, int], ...]:
    at, names = rivals.at(i), visit.node.schema.names
    if len(at) == len(listed):
        return ()
    features, totals = np.unique(rivals.candidates.feature[at.start : at.stop], return_counts=True)
    every = Counter({names[j]: total for j, total in zip(features.tolist(), totals.tolist(), strict=True)})
    return tuple((every - Counter(each.test.feature for each in listed)).items())


def _stopped(visit: Visit, stop: Stop) -> Stop:
    if isinstance(visit.tree, Leaf):
        return Stop(stop.rule, f"Leaf {show(visit.tree.label, visit.node.schema.classes)}: {stop.reason}")
    return Stop(stop.rule, f"Split on {words.name(visit.tree.test, visit.node.schema)}, although {stop.reason}")


def _decision(visit: Visit, test: Test | None, rivals: Contest, i: int) -> Stop:
    """What the tree does at a node that has been weighed, and the rule that says so or that it breaks."""
    schema, best, measure = visit.node.schema, rivals.best(i), rivals.dialect.score_name
    if visit.stop or best == NONE or (test is None and rivals.may_stop(i)):
        return _stopped(visit, visit.stop or rivals.may_stop(i) or NO_CANDIDATE)
    winner, rule = words.name(rivals.test(best), schema), "5.2" if measure == "gain ratio" else "5.1"
    if isinstance(visit.tree, Leaf):
        return Stop("7", f"Leaf {show(visit.tree.label, schema.classes)}, although growth would go on with {winner}")
    split = f"Split on {words.name(visit.tree.test, schema)}"
    if not rivals.allows(i):
        return Stop(rule, f"{split}, although {winner} should win")
    at = rivals.at(i)
    tied = [
        each
        for each in (rivals.ruling.may_win[at.start : at.stop].nonzero()[0] + at.start).tolist()
        if each != rivals.theirs[i]
    ]
    if tied:
        names = ", ".join(words.name(rivals.test(each), schema) for each in tied[:BEST_FEW])
        names += f" and {len(tied) - BEST_FEW:,} more" * (len(tied) > BEST_FEW)
        order = "comes first" if rivals.theirs[i] == best else f"ptree would take {winner}"
        return Stop("8.3", f"{split}: it ties with {names}, and {order}")
    if (rivals.scores[at.start : at.stop] > rivals.scores[best] + TOLERANCE).any():
        strongest = at.start + int(rivals.scores[at.start : at.stop].argmax())
        rule = obstacle.rule if (obstacle := rivals.obstacle(strongest)) else rule
        return Stop(rule, f"{split}: it has the highest {measure} of those that compete")
    return Stop(rule, f"{split}: it has the highest {measure}")
