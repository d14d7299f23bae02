"""The worked solution: every candidate's figures at every node, and why the tree did what it did."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from operator import attrgetter

import numpy as np
from attrs import evolve
from toolz import groupby, unique

from ptree.arrays import Floats, Mask
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.formats.text import check_max_depth
from ptree.formats.wording import describe_branch, describe_surrogate
from ptree.growing import Algorithm, or_default
from ptree.oracle import words
from ptree.oracle.auditing.judge import Judge, judge_for
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.ruling import Ruling, ruling
from ptree.oracle.explaining.explanation import Branch, Candidate, Explanation, Step
from ptree.oracle.following import Visit, follow
from ptree.oracle.loading.trees import AnyTree, K, as_trees, read_under
from ptree.spec.candidates import Candidates
from ptree.spec.gain import Impurity, entropy, gini, intrinsic_value, known_share, proportions
from ptree.spec.leaves import NO_CANDIDATE, Stop, leaf_for
from ptree.spec.partition import Node, Trail, branches, own_branches, path_of
from ptree.spec.ties import TOLERANCE
from ptree.tree.nodes import Leaf
from ptree.tree.questions import NO_BRANCH, Test, ThresholdTest, bare
from ptree.tree.schema import Schema

LONG_LIST, BEST_FEW = 8, 3
"""Of a feature with more candidates than the first, only as many as the second are listed."""

MOST_ROWS = 1_000_000
"""Candidates in one explanation."""

_IMPURITY_NAMES: dict[object, str] = {
    entropy: "entropy",
    gini: "Gini",
    "squared_error": "squared error",
    "absolute_error": "absolute error",
    "poisson": "deviance",
}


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
    check_max_depth(max_depth)
    judge = judge_for(algorithm := or_default(options, data))
    read, table = read_under(algorithm, judge.likeliest(as_trees(tree, data), data), data)
    with suppress(Undecided):  # the explanation then uses the values that ptree fills in
        _, table = judge.settled(read, table, Budget(table))
    prepared = judge.contract.learner.prepare(table)
    is_out_of_room = cache(lambda: judge.is_best_first and not any(judge.check_whole(read, table, Budget(table))))

    def wanted(trail: Trail) -> bool:
        return max_depth is None or len(path_of(trail)) <= max_depth

    steps, room = list[Step](), MOST_ROWS
    for visit in follow(read, prepared, judge.contract.learner, wanted):
        if not visit.is_guard:
            steps.append(_step(visit, judge, all_candidates, room, is_out_of_room))
            room -= len(steps[-1].candidates)
    impurity = _IMPURITY_NAMES.get(prepared.schema.criterion or judge.contract.wording.impurity, "impurity")
    return Explanation(tuple(steps), prepared.schema, impurity, judge.contract.wording.score_name)


def _step(visit: Visit, judge: Judge, everything: bool, room: int, is_out_of_room: Callable[[], bool]) -> Step:
    node, schema = visit.node, visit.tree.schema
    listed, omitted = list[Candidate](), list[tuple[str, int]]()
    rule, decision = _stopped(visit, visit.stop or NO_CANDIDATE)
    if node and (visit.test or not visit.stop):
        rivals = ruling(judge.contract, node, visit.test, keep_all=everything)
        if (everything and sum(dict(rivals.listed).values()) > room) or room < 0:
            raise PtreeError(f"the explanation would list over {MOST_ROWS:,} candidates; give it a max_depth")
        for feature, own in groupby(attrgetter("feature"), rivals.batches).items():
            shown = own if everything or dict(rivals.listed)[feature] <= LONG_LIST else _best_few(rivals, own)
            found = [each for batch in shown if len(batch.score) for each in _figures(rivals, batch)]
            listed += found
            if more := dict(rivals.listed)[feature] - len(found):
                omitted.append((feature, more))
        if rivals.theirs and not any(each.taken for each in listed):  # a candidate that the learner does not list
            listed += _figures(rivals, rivals.theirs)
        rule, decision = _decision(visit, rivals, is_out_of_room)

    no_rows = Branch(0, (0.0,) * (len(schema.classes) or 1), 0.0)
    here = _as_branch(0, node, judge.contract.wording.impurity) if node else no_rows
    return Step(
        visit.path,
        words.place(visit.trail, schema),
        here.counts,
        here.impurity,
        tuple(listed),
        tuple(omitted),
        rule,
        f"{decision} (rule {rule}).",
        here.value,
        _way_of_missing(visit.test, schema) if visit.test else "",
    )


def _best_few(rivals: Ruling, batches: list[Candidates]) -> list[Candidates]:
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


def _figures(rivals: Ruling, batch: Candidates) -> Iterator[Candidate]:
    node, with_missing = rivals.node, rivals.counts_missing(batch)
    shares, divisors = known_share(batch.counts, batch.missing), intrinsic_value(batch.counts, batch.missing)
    gains, scores = batch.score * (rivals.unit or 1), rivals.contract.wording.figure(node, batch)
    taken, may_win, obstacles = _is(batch, rivals.theirs), rivals.may_win(batch), rivals.obstacles(batch)
    for i in range(len(batch.score)):
        test = batch.test(i)
        if node.moments:
            parts, known_impurity = _numeric_branches(node, test if with_missing else bare(test))
        else:
            parts, known_impurity = _class_branches(node, test, batch.counts[i], rivals.contract.wording.impurity)
        weights = proportions(np.array([sum(part.counts) for part in parts]))
        yield Candidate(
            test,
            tuple(parts),
            known_share=shares.item(i),
            known_impurity=known_impurity,
            remainder=float(weights @ [part.impurity for part in parts]),
            gain=gains.item(i),
            intrinsic_value=divisors.item(i),
            score=scores.item(i),
            taken=taken.item(i),
            may_win=may_win.item(i),
            obstacle=next(
                (stop for stop, applies in obstacles.items() if np.broadcast_to(applies, may_win.shape)[i]), None
            ),
            with_missing=with_missing,
        )


def _class_branches(node: Node[object], test: Test, counts: Floats, impurity: Impurity) -> tuple[list[Branch], float]:
    """The branches that have known rows, and the impurity of those rows together."""
    *own, together = np.abs(impurity(proportions(np.vstack([counts, counts.sum(axis=0)])))).tolist()
    # The table of a multiway candidate has only the branches with rows.
    places = np.arange(test.width) if test.width == len(own) else np.unique(own_branches(node, test))[-len(own) :]
    parts = map(Branch, places.tolist(), map(tuple, counts.tolist()), own)
    return [part for part in parts if any(part.counts)], together


def _numeric_branches(node: Node[object], test: Test) -> tuple[list[Branch], float]:
    """The same for a numeric target, from the rows themselves."""
    branch = branches(node, test)

    def among(position: int, rows: Mask) -> Branch:
        return _as_branch(position, Node(node.data, node.rows[rows], node.weights[rows]), entropy)

    filled = np.unique(branch[branch != NO_BRANCH]).tolist()
    return [among(v, branch == v) for v in filled], among(0, branch != NO_BRANCH).impurity


def _as_branch(position: int, node: Node[object], impurity: Impurity) -> Branch:
    leaf = leaf_for(node)
    if leaf.impurity is None:
        return Branch(position, leaf.counts, abs(impurity(proportions(node.counts[None])).item()))
    return Branch(position, leaf.counts, leaf.impurity, leaf.number)


def _stopped(visit: Visit, stop: Stop) -> Stop:
    tree = visit.tree
    if isinstance(tree, Leaf):
        return Stop(stop.rule, f"Leaf {words.answer(tree.label, tree.schema)}: {stop.reason}")
    return Stop(stop.rule, f"Split on {words.name(bare(tree.test), tree.schema)}, although {stop.reason}")


def _decision(visit: Visit, rivals: Ruling, is_out_of_room: Callable[[], bool]) -> Stop:
    """What the tree does at a node that has been weighed, and the rule that says so or that it breaks."""
    tree, best, theirs, measure = visit.tree, rivals.best, rivals.theirs, rivals.contract.wording.score_name
    if visit.stop or best is None or (visit.test is None and rivals.may_stop):
        return _stopped(visit, visit.stop or rivals.may_stop or NO_CANDIDATE)

    def name(candidate: Candidates, test: Test | None = None) -> str:
        return words.name(rivals.as_scored(candidate, test), tree.schema)

    if isinstance(tree, Leaf):
        if is_out_of_room():
            return _stopped(visit, Stop("18.2", f"there is no room within max_leaves for a split on {name(best)}"))
        return Stop("7", f"Leaf {words.answer(tree.label, tree.schema)}, although growth would go on with {name(best)}")
    split = f"Split on {name(theirs, tree.test) if theirs else words.name(tree.test, tree.schema)}"
    rule = "5.2" if measure == "gain ratio" else "5.1"
    if not rivals.allows:
        return Stop(rule, f"{split}, although {name(best)} should win")
    own = theirs.test(0) if theirs else tree.test
    if tied := [each for each in unique(rivals.winners(), _groups) if _groups(each) != _groups(theirs or best)]:
        names = ", ".join(map(name, tied[:BEST_FEW])) + f" and {len(tied) - BEST_FEW:,} more" * (len(tied) > BEST_FEW)
        order = "comes first" if own == best.test(0) else f"ptree would take {name(best)}"
        return Stop("8.3", f"{split}: it ties with {names}, and {order}")

    figures = [(rivals.contract.wording.figure(rivals.node, batch), batch) for batch in rivals.batches]
    highest, batch = max(figures, key=lambda pair: pair[0].max())
    if highest.max() <= rivals.figure(best) + TOLERANCE * (rivals.unit or 1):
        return Stop(rule, f"{split}: it has the highest {measure}")
    if obstacle := rivals.obstacle(batch.take([int(highest.argmax())])):
        return Stop(obstacle.rule, f"{split}: it has the highest {measure} of those that compete")
    return Stop(rule, f"{split}: it is the learner's choice")


def _groups(candidate: Candidates) -> object:
    """The same for two candidates that only swap their branches, as rule 3.6 lists them for two classes."""
    test = candidate.test(0)
    if isinstance(test, ThresholdTest):
        return test
    return test.feature, frozenset(test.values), None if test.missing is None else test.values[test.missing]


def _way_of_missing(test: Test, schema: Schema[object]) -> str:
    """Where a split sends a missing value, if it does not divide the row."""
    ways = []
    if test.surrogates:
        ways.append("by " + ", then ".join(describe_surrogate(each, test.width, schema) for each in test.surrogates))
    if test.missing is not None:
        ways.append(f"down the branch {describe_branch(evolve(test, surrogates=()), test.missing, schema)}")
    return f"A missing value goes {', and failing that '.join(ways).removesuffix(' or missing')}." if ways else ""
