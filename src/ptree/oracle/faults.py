"""Each kind of fault in words and figures (rules A7 to A13)."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from ptree.formats.wording import show, show_values
from ptree.growing.dialect import NO_CANDIDATE, Stop
from ptree.oracle import words
from ptree.oracle.contest import NONE, Contest
from ptree.oracle.findings import Finding, Kind
from ptree.oracle.following import Visit
from ptree.tree.nodes import Counts
from ptree.tree.questions import DiscreteTest, Test, ThresholdTest
from ptree.tree.schema import Discrete, Schema


def finding(kind: Kind, visit: Visit, rule: str, message: str, theirs: object = None, best: object = None) -> Finding:
    return Finding(kind, visit.path, words.place(visit.trail, visit.node.schema), rule, message, theirs, best)


def should_be_leaf(visit: Visit, stop: Stop, theirs: float | None = None) -> Finding:
    return finding("should_be_leaf", visit, stop.rule, f"this split should be a leaf, because {stop.reason}", theirs)


def lacks_branches(visit: Visit, completed: Test | None) -> bool:
    return completed is not None and completed.width > len(visit.tree.children)


def missing_branch(visit: Visit, completed: DiscreteTest) -> Finding:
    values = tuple(value for group in completed.values[len(visit.tree.children) :] for value in group or ())
    listed = show_values(values, cast(Discrete, visit.node.schema[completed.feature]))
    message = f"rows here have {show(completed.feature)} in {listed}, but no branch takes them"
    return finding("missing_branch", visit, "3", message, best=values)


def wrong_label(visit: Visit, label: object, right: object, counts: Counts, empty: bool) -> Finding:
    schema = visit.node.schema
    whose = "no row comes here, and its parent's rows" if empty else "the rows here"
    close = len({f"{count:.6g}" for count in counts}) < len(set(counts))
    weights = words.by_class(counts, schema, 15 if close else 6)
    message = (
        f"the label should be {show(right, schema.classes)}, not {show(label, schema.classes)}: {whose} weigh {weights}"
    )
    return finding("wrong_label", visit, "7.8" if empty else "7.7", message, label, right)


def lists_apart(theirs: Counts, ours: Counts, schema: Schema[object]) -> tuple[str, str]:
    """Two lists of weights, with digits enough to tell them apart."""
    digits = 6 if words.by_class(theirs, schema) != words.by_class(ours, schema) else 12
    return f"({words.by_class(theirs, schema, digits)})", f"({words.by_class(ours, schema, digits)})"


def of_split(visit: Visit, test: Test, rivals: Contest, i: int) -> Iterator[Finding]:
    """Why a test cannot win at node `i` of a complete contest."""
    theirs, best = rivals.theirs[i], rivals.best(i)
    if theirs == NONE and (best != NONE or _divides(rivals, i)):
        # With a branch missing, there is no telling which test was meant.
        if not lacks_branches(visit, test):
            yield _not_a_candidate(visit, test, rivals, i)
    elif best == NONE:
        score = None if theirs == NONE else rivals.scores.item(theirs)
        yield should_be_leaf(visit, rivals.may_stop(i) or NO_CANDIDATE, score)
    else:
        yield _not_best(visit, test, rivals, i)


def _divides(rivals: Contest, i: int) -> bool:
    taken = rivals.taken
    return int(np.count_nonzero(taken.branch_rows[taken.node[taken.owner] == i])) > 1


def _not_a_candidate(visit: Visit, test: Test, rivals: Contest, i: int) -> Finding:
    schema, best = visit.node.schema, rivals.best(i)
    if _divides(rivals, i):
        stop = rivals.dialect.refusal(visit.node, rivals.taken.where(rivals.taken.node == i))
    else:
        stop = Stop("2.1" if isinstance(test, ThresholdTest) else "3", "it does not divide the rows")
    message = f"{words.name(test, schema)} is not a candidate, because {stop.reason}"
    if best == NONE:
        return finding("not_a_candidate", visit, stop.rule, f"{message}; this should be a leaf")
    score = rivals.scores.item(best)
    message += f"; {words.name(rivals.test(best), schema)} has {rivals.dialect.score_name} {words.figure(score)}"
    return finding("not_a_candidate", visit, stop.rule, message, best=score)


def _not_best(visit: Visit, test: Test, rivals: Contest, i: int) -> Finding:
    theirs, best, candidates = rivals.theirs[i], rivals.best(i), rivals.candidates
    scores, measure, obstacle = rivals.scores, rivals.dialect.score_name, rivals.obstacle(theirs)
    if obstacle and scores[theirs] >= scores[best]:
        # The score did not decide, so show the gains that did.
        kin = [each for each in rivals.at(i) if candidates.feature[each] == candidates.feature[theirs]]
        scores, measure = candidates.gain, "gain"
        best = strongest if scores[strongest := max(kin, key=scores.item)] > scores[theirs] + 1e-13 else best
    figures, schema = (scores.item(theirs), scores.item(best)), visit.node.schema
    own, other = words.apart(*figures)
    message = f"{words.name(test, schema)} has {measure} {own}, but {words.name(rivals.test(best), schema)} has {other}"
    if obstacle:
        return finding(
            "not_best", visit, obstacle.rule, f"{message}; it cannot win, because {obstacle.reason}", *figures
        )
    if figures[0] >= figures[1] - 1e-13 and (stop := rivals.may_stop(i)):
        return should_be_leaf(visit, stop, figures[0])
    return finding("not_best", visit, "5.2" if measure == "gain ratio" else "5.1", message, *figures)
