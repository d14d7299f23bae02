"""Is an answer right? Built trees are audited; all else is compared with ptree's own answer."""

from ptree.conformance.cases import Case
from ptree.conformance.judging import numbers, trees
from ptree.conformance.judging.standard import Standard
from ptree.conformance.learners import Answer
from ptree.conformance.verdicts import Verdict
from ptree.errors import PtreeError

__all__ = ["Standard", "judge"]


def judge(case: Case, answer: Answer | Verdict, standard: Standard) -> Verdict:
    """`answer` is a verdict already if none came."""
    verdict = answer if isinstance(answer, Verdict) else _judge(case, answer, standard)
    if case.optional and verdict.outcome == "crashed" and not verdict.fatal:
        return Verdict("skipped", "this input may be refused")
    return verdict


def _judge(case: Case, answer: Answer, standard: Standard) -> Verdict:
    if answer.get("skip") is not None:
        return Verdict("skipped", str(answer["skip"])[:200])
    if answer.get("error") is not None:
        return Verdict("crashed", str(answer["error"])[:2000])
    try:
        match case.task:
            case "build":
                return trees.built(case, answer, standard)
            case "scores":
                return numbers.scores(case, answer, standard)
            case "partition":
                return numbers.branches(case, answer, standard)
            case "predict":
                return numbers.predictions(case.tree, case.queries, answer, standard)
            case "cost_complexity_path":
                return numbers.alphas(case, answer, standard)
            case _:
                return trees.pruned(case, answer, standard)
    except PtreeError as error:
        return Verdict("malformed", str(error))
