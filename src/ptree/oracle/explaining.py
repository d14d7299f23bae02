"""The worked solution: every candidate's figures at every node, and why the tree did what it did."""

from collections.abc import Iterator
from math import inf
from numbers import Integral
from operator import attrgetter
from typing import cast

import numpy as np
from toolz import groupby

from ptree.arrays import Mask
from ptree.data.labelled import Dataset
from ptree.errors import PtreeError
from ptree.formats.wording import show
from ptree.growing import Algorithm, or_default
from ptree.growing.textbook import FIRST, gain_unit
from ptree.oracle import words
from ptree.oracle.contest import Contest, contest
from ptree.oracle.explanation import Branch, Candidate, Explanation, Step
from ptree.oracle.following import Visit, follow
from ptree.oracle.judging import Judge
from ptree.oracle.reading import AnyTree, K, together
from ptree.spec.candidates import Candidates
from ptree.spec.gain import Impurity, entropy, gini, intrinsic_value, known_share, proportions
from ptree.spec.leaves import NO_CANDIDATE, Stop, leaf_for
from ptree.spec.partition import Node, branches, own_branches, steps_back
from ptree.spec.ties import TOLERANCE
from ptree.tree.nodes import Leaf
from ptree.tree.questions import NO_BRANCH, Test

LONG_LIST, BEST_FEW = 8, 3
"""Of a feature with more candidates than the first, only as many as the second are listed."""

MOST_ROWS = 1_000_000
"""Candidates in one explanation."""


def explain(
    tree: AnyTree[K],
    data: Dataset[object],
    options: Algorithm | None = None,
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
    judge, deepest = Judge(or_default(options, data)), inf if max_depth is None else max_depth
    read, table = together(tree, data, judge.acceptance.follows_tree_order)
    prepared, steps, room = judge.prepare(table, read), list[Step](), MOST_ROWS
    for visit in follow(
        read, prepared, judge.learner, lambda way: deepest == inf or len([*steps_back(way)]) <= deepest
    ):
        if visit.test and judge.acceptance.passes_over(visit.test):
            continue
        steps.append(_step(visit, judge, all_candidates, room))
        room -= len(steps[-1].candidates)
    names: dict[Impurity, str] = {entropy: "entropy", gini: "Gini"}
    impurity = (prepared.schema.criterion or names.get(judge.acceptance.impurity, "impurity")).replace("_", " ")
    return Explanation(tuple(steps), prepared.schema, impurity, judge.acceptance.score_name)


def _step(visit: Visit, judge: Judge, everything: bool, room: int) -> Step:
    node, schema, listed, omitted = visit.node, visit.tree.schema, list[Candidate](), {}
    rule, decision = _stopped(visit, visit.stop or NO_CANDIDATE)
    if node and (visit.test or not visit.stop):
        rivals = contest(node, visit.test, judge.learner, judge.acceptance, keep_all=everything)
        if (everything and sum(rivals.listed.values()) > room) or room < 0:
            raise PtreeError(f"the explanation would list over {MOST_ROWS:,} candidates; give it a max_depth")
        for feature, own in groupby(attrgetter("feature"), rivals.batches).items():
            shown = own if everything or rivals.listed[feature] <= LONG_LIST else _best_few(rivals, own)
            found = [each for batch in shown for each in _figures(rivals, batch)]
            listed += found
            omitted[feature] = rivals.listed[feature] - len(found)
        if rivals.theirs and not any(each.taken for each in listed):  # a candidate that the learner does not list
            listed += _figures(rivals, rivals.theirs)
        rule, decision = _decision(visit, rivals)

    as_leaf = (
        _as_branch(0, node, judge.acceptance.impurity) if node else Branch(0, (0.0,) * (len(schema.classes) or 1), 0.0)
    )
    more, where = tuple(pair for pair in omitted.items() if pair[1]), words.place(visit.trail, schema)
    return Step(
        visit.path,
        where,
        as_leaf.counts,
        as_leaf.impurity,
        tuple(listed),
        more,
        rule,
        f"{decision} (rule {rule}).",
        as_leaf.value,
    )


def _best_few(rivals: Contest, batches: list[Candidates]) -> list[Candidates]:
    """The best candidates of a feature, and any that the tree or ptree takes."""
    scores = np.concatenate([batch.score for batch in batches])
    wanted = np.zeros(len(scores), bool)
    wanted[np.argsort(-scores.round(12), kind="stable")[:BEST_FEW]] = True
    parts = np.split(wanted, np.cumsum([len(batch.score) for batch in batches])[:-1])
    return [
        batch.take(part | _is(batch, rivals.theirs) | _is(batch, rivals.best))
        for batch, part in zip(batches, parts, strict=True)
    ]


def _is(batch: Candidates, candidate: Candidates | None) -> Mask:
    if candidate is None or candidate.feature != batch.feature:
        return np.zeros(len(batch.score), bool)
    same: Mask = batch.score == candidate.score
    same[same] = [batch.test(i) == candidate.test(0) for i in same.nonzero()[0].tolist()]
    return same


def _figures(rivals: Contest, batch: Candidates) -> Iterator[Candidate]:
    if not len(batch.score):
        return
    node, impurity, counts = rivals.node, rivals.acceptance.impurity, batch.counts
    columns = (
        known_share(counts, batch.missing),
        np.abs(impurity(proportions(counts))),
        np.abs(impurity(proportions(counts.sum(axis=1)))),
        batch.score * gain_unit(node),
        intrinsic_value(counts, batch.missing),
        rivals.acceptance.figure(node, batch),
        _is(batch, rivals.theirs),
        rivals.ruling.may_win(batch),
    )
    obstacles = rivals.ruling.obstacles(batch).items()
    for i, (share, mixed, known, *figures) in enumerate(zip(*(each.tolist() for each in columns), strict=True)):
        test = batch.test(i)
        if node.moments:
            parts, known = _numeric_branches(node, test, divided=bool(batch.missing[i]))
        else:
            places = (
                range(test.width) if test.width == len(mixed) else np.unique(own_branches(node, test))[-len(mixed) :]
            )
            parts = [
                Branch(int(v), tuple(own), figure)
                for v, own, figure in zip(places, counts[i].tolist(), mixed, strict=True)
                if any(own)
            ]
        left_over = float(
            proportions(np.array([sum(part.counts) for part in parts])) @ [part.impurity for part in parts]
        )
        obstacle = next((stop for stop, applies in obstacles if applies[i]), None)
        gain, divisor, score, taken, may_win = figures
        yield Candidate(test, tuple(parts), share, known, left_over, gain, divisor, score, taken, may_win, obstacle)


def _numeric_branches(node: Node[object], test: Test, divided: bool) -> tuple[list[Branch], float]:
    """The branches that have known rows, and the impurity of those rows together."""
    branch = own_branches(node, test) if divided else branches(node, test)

    def among(position: int, rows: Mask) -> Branch:
        return _as_branch(position, Node(node.data, node.rows[rows], node.weights[rows]), entropy)

    filled = np.unique(branch[branch != NO_BRANCH]).tolist()
    return [among(v, branch == v) for v in filled], among(0, branch != NO_BRANCH).impurity


def _as_branch(position: int, node: Node[object], impurity: Impurity) -> Branch:
    leaf = leaf_for(node)
    if leaf.impurity is None:
        return Branch(position, leaf.counts, abs(impurity(proportions(node.counts[None])).item()))
    return Branch(position, leaf.counts, leaf.impurity, cast(float, leaf.label))


def _stopped(visit: Visit, stop: Stop) -> Stop:
    if isinstance(visit.tree, Leaf):
        return Stop(stop.rule, f"Leaf {show(visit.tree.label, visit.tree.schema.classes)}: {stop.reason}")
    return Stop(stop.rule, f"Split on {words.name(visit.tree.test, visit.tree.schema)}, although {stop.reason}")


def _decision(visit: Visit, rivals: Contest) -> Stop:
    """What the tree does at a node that has been weighed, and the rule that says so or that it breaks."""
    schema, best, measure = visit.tree.schema, rivals.best, rivals.acceptance.score_name
    if visit.stop or best is None or (visit.test is None and rivals.ruling.may_stop):
        return _stopped(visit, visit.stop or rivals.ruling.may_stop or NO_CANDIDATE)
    winner, rule = words.name(best.test(0), schema), "5.2" if measure == "gain ratio" else "5.1"
    if isinstance(visit.tree, Leaf):
        return Stop("7", f"Leaf {show(visit.tree.label, schema.classes)}, although growth would go on with {winner}")
    split, own = f"Split on {words.name(visit.tree.test, schema)}", rivals.theirs and rivals.theirs.test(0)
    if not rivals.allows:
        return Stop(rule, f"{split}, although {winner} should win")
    if tied := [test for each in rivals.winners() if (test := each.test(0)) != own]:
        names = ", ".join(words.name(test, schema) for test in tied[:BEST_FEW])
        names += f" and {len(tied) - BEST_FEW:,} more" * (len(tied) > BEST_FEW)
        order = "comes first" if own == best.test(0) else f"ptree would take {winner}"
        return Stop("8.3", f"{split}: it ties with {names}, and {order}")
    figures = [(rivals.acceptance.figure(rivals.node, batch), batch) for batch in rivals.batches]
    highest, batch = max(figures, key=lambda pair: pair[0].max())
    if highest.max() > rivals.figure(best) + TOLERANCE * gain_unit(rivals.node):
        rule = obstacle.rule if (obstacle := rivals.obstacle(batch.take(FIRST + highest.argmax()))) else rule
        return Stop(rule, f"{split}: it has the highest {measure} of those that compete")
    return Stop(rule, f"{split}: it has the highest {measure}")
