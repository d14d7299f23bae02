"""Each kind of wrong choice in words and figures (rules A7 to A10, and A13)."""

from collections.abc import Iterator
from typing import cast

from ptree.formats.thresholds import print_alike
from ptree.formats.wording import show, show_values
from ptree.oracle import words
from ptree.oracle.auditing.findings import Finding, Kind
from ptree.oracle.auditing.following import Visit
from ptree.oracle.contracts.choices import Contest
from ptree.spec.candidates import Candidates
from ptree.spec.leaves import NO_CANDIDATE, Stop
from ptree.tree.questions import DiscreteTest, Test


def finding(kind: Kind, visit: Visit, rule: str, message: str, theirs: object = None, best: object = None) -> Finding:
    return Finding(kind, visit.path, words.place(visit.trail, visit.tree.schema), rule, message, theirs, best)


def should_be_leaf(visit: Visit, stop: Stop, theirs: float | None = None) -> Finding:
    return finding("should_be_leaf", visit, stop.rule, f"this split should be a leaf, because {stop.reason}", theirs)


def should_split(visit: Visit, rivals: Contest, best: Candidates) -> Finding:
    message = f"this leaf should be split: {_with_figure(rivals, best)}"
    return finding("should_split", visit, "7", message, best=rivals.figure(best))


def missing_branch(visit: Visit) -> Finding:
    test = cast(DiscreteTest, visit.test)
    values = tuple(value for group in test.values[len(visit.tree.children) :] for value in group or ())
    listed = show_values(values, visit.tree.schema.discrete(test.feature))
    message = f"rows here have {show(test.feature)} in {listed}, but no branch takes them"
    return finding("missing_branch", visit, "3", message, best=values)


def of_split(visit: Visit, test: Test, rivals: Contest) -> Iterator[Finding]:
    """Why a test that divides the rows cannot win."""
    theirs, best = rivals.theirs, rivals.best
    if theirs and best:
        yield _not_best(visit, test, rivals, theirs, best)
    elif theirs:
        yield should_be_leaf(visit, rivals.ruling.may_stop or NO_CANDIDATE, rivals.figure(theirs))
    elif not visit.lacks_branches:  # with a branch missing, there is no telling which test was meant
        stop = rivals.acceptance.refusal(rivals.node, test)
        message = f"{words.name(test, visit.tree.schema)} is not a candidate, because {stop.reason}; "
        message += _with_figure(rivals, best) if best else "this should be a leaf"
        yield finding("not_a_candidate", visit, stop.rule, message, best=best and rivals.figure(best))


def _with_figure(rivals: Contest, candidate: Candidates) -> str:
    name = words.name(rivals.as_weighed(candidate), rivals.node.data.schema)
    return f"{name} has {rivals.acceptance.score_name} {words.figure(rivals.figure(candidate), rivals.unit)}"


def _not_best(visit: Visit, test: Test, rivals: Contest, theirs: Candidates, best: Candidates) -> Finding:
    figures, measure = (rivals.figure(theirs), rivals.figure(best)), rivals.acceptance.score_name
    obstacle, schema, unit = rivals.obstacle(theirs), visit.tree.schema, rivals.unit or 1
    is_outscored = figures[0] < figures[1] - words.NOISE * unit
    if not obstacle and not is_outscored and (stop := rivals.ruling.may_stop):
        return should_be_leaf(visit, stop, figures[0])
    if obstacle and figures[0] >= figures[1]:
        # The score did not decide, so show the gains that did.
        kin = max([theirs, *(each for each in rivals.batches if each.feature == theirs.feature)], key=_highest)
        if _highest(kin) > _highest(theirs) + words.NOISE:
            best = kin.take([int(kin.score.argmax())])
        figures, measure = (_highest(theirs) * unit, _highest(best) * unit), "gain"

    tests = [rivals.as_weighed(theirs, test), rivals.as_weighed(best)]
    mine, right = (words.name(each, schema, print_alike(tests, schema)) for each in tests)
    own, other = words.apart(*figures, rivals.unit)
    message, rule = f"{mine} has {measure} {own}, but {right} has {other}", "5.2" if measure == "gain ratio" else "5.1"
    if obstacle:
        message, rule = f"{message}; it cannot win, because {obstacle.reason}", obstacle.rule
    elif not is_outscored:
        message += ", and is the learner's choice"
    return finding("not_best", visit, rule, message, *figures)


def _highest(batch: Candidates) -> float:
    return float(batch.score.max())
