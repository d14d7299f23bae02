"""Each kind of wrong choice, in words and figures (rules A7 to A10, A13 and A15)."""

from collections.abc import Iterator
from typing import cast

from ptree.formats.thresholds import print_alike
from ptree.formats.wording import show, show_values
from ptree.oracle import words
from ptree.oracle.auditing.findings import Finding
from ptree.oracle.contracts.contract import NOT_LISTED
from ptree.oracle.contracts.ruling import Ruling
from ptree.oracle.following import Visit
from ptree.spec.candidates import Candidates
from ptree.spec.leaves import NO_CANDIDATE, Stop
from ptree.tree.questions import DiscreteTest, Test


def objection(noun: str, stop: Stop) -> Finding:
    return Finding("objection", stop.rule, f"this {noun} is wrong, because {stop.reason}")


def should_be_leaf(stop: Stop, theirs: float | None = None) -> Finding:
    return Finding("should_be_leaf", stop.rule, f"this split should be a leaf, because {stop.reason}", theirs)


def should_split(ruling: Ruling, best: Candidates) -> Finding:
    message = f"this leaf should be split: {_with_figure(ruling, best)}"
    return Finding("should_split", "7", message, best=ruling.figure(best))


def missing_branch(visit: Visit) -> Finding:
    test = cast(DiscreteTest, visit.test)
    values = tuple(value for group in test.values[len(visit.tree.children) :] for value in group or ())
    listed = show_values(values, visit.tree.schema.discrete(test.feature))
    message = f"rows here have {show(test.feature)} in {listed}, but no branch takes them"
    return Finding("missing_branch", "3", message, best=values)


def of_split(visit: Visit, test: Test, ruling: Ruling) -> Iterator[Finding]:
    """The finding for a split that divides the rows but cannot win."""
    theirs, best = ruling.theirs, ruling.best
    if theirs and best:
        yield _not_best(visit, test, ruling, theirs, best)
    elif theirs:
        yield should_be_leaf(ruling.may_stop or NO_CANDIDATE, ruling.figure(theirs))
    elif not visit.lacks_branches:  # if a branch is missing, the intended test is unknown
        refusal = ruling.contract.ties.unlisted(ruling.node, test)
        stop = refusal if isinstance(refusal, Stop) else NOT_LISTED
        message = f"{words.name(test, visit.tree.schema)} is not a candidate, because {stop.reason}; "
        message += _with_figure(ruling, best) if best else "this should be a leaf"
        yield Finding("not_a_candidate", stop.rule, message, best=best and ruling.figure(best))


def _with_figure(ruling: Ruling, candidate: Candidates) -> str:
    name = words.name(ruling.as_scored(candidate), ruling.node.data.schema)
    return f"{name} has {ruling.contract.wording.score_name} {words.figure(ruling.figure(candidate), ruling.unit)}"


def _not_best(visit: Visit, test: Test, ruling: Ruling, theirs: Candidates, best: Candidates) -> Finding:
    figures, measure = (ruling.figure(theirs), ruling.figure(best)), ruling.contract.wording.score_name
    obstacle, schema, unit = ruling.obstacle(theirs), visit.tree.schema, ruling.unit or 1
    is_outscored = figures[0] < figures[1] - words.NOISE * unit
    if not obstacle and not is_outscored and (stop := ruling.may_stop):
        return should_be_leaf(stop, figures[0])
    if obstacle and figures[0] >= figures[1]:
        # The gain ratio is high enough, and the gain is what rules the split out. So show the gains.
        of_feature = max([theirs, *(each for each in ruling.batches if each.feature == theirs.feature)], key=_highest)
        if _highest(of_feature) > _highest(theirs) + words.NOISE:
            best = of_feature.take([int(of_feature.score.argmax())])
        figures, measure = (_highest(theirs) * unit, _highest(best) * unit), "gain"

    tests = [ruling.as_scored(theirs, test), ruling.as_scored(best)]
    mine, right = (words.name(each, schema, print_alike(tests, schema)) for each in tests)
    own, other = words.apart(*figures, ruling.unit)
    message, rule = f"{mine} has {measure} {own}, but {right} has {other}", "5.2" if measure == "gain ratio" else "5.1"
    if obstacle:
        message, rule = f"{message}; the first cannot win, because {obstacle.reason}", obstacle.rule
    elif not is_outscored:
        message += ", and is the learner's choice"
    return Finding("not_best", rule, message, *figures)


def _highest(batch: Candidates) -> float:
    return float(batch.score.max())
