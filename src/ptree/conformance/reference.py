"""ptree's own answer to any case."""

from collections.abc import Sequence

from ptree.conformance.cases import Case, Cells
from ptree.errors import PtreeError
from ptree.formats.json_tree import to_document
from ptree.growing import Options, build
from ptree.growing.textbook import dialect_of
from ptree.prediction import predict_one, predict_proba_one
from ptree.pruning import cost_complexity_path, pre_prune, prune_cost_complexity, prune_error_based, prune_reduced_error
from ptree.splits import formulas, scoring
from ptree.splits.candidates import measure
from ptree.splits.impurity import impurity_of
from ptree.splits.level import root
from ptree.tree import Tree, Value


def reference(case: Case) -> dict[str, object]:
    """The canonical answer, without its id."""
    match case.task:
        case "scores":
            return {"scores": scores(case)}
        case "partition":
            return {"branches": branches(case)}
        case "predict":
            return predictions(case.tree, case.queries)
        case "cost_complexity_path":
            return {"alphas": alphas(case)}
    tree = right_tree(case)
    return {"tree": to_document(tree)} | (predictions(tree, case.queries) if case.queries else {})


def right_tree(case: Case) -> Tree[Value]:
    match case.task:
        case "pre_prune":
            return pre_prune(case.tree, case.data)
        case "prune_reduced_error":
            return prune_reduced_error(case.tree, case.data)
        case "prune_error_based":
            return prune_error_based(case.tree, case.data, case.confidence, case.subtree_raising)
        case "prune_cost_complexity":
            return prune_cost_complexity(case.tree, case.alpha, case.cost)
    return dialect_of(case.options).finish(build(case.data, case.options), case.data)


def scores(case: Case) -> dict[str, float]:
    if not isinstance(case.options, Options):
        raise PtreeError("a peer is only asked to build")
    impurity, candidate = impurity_of(case.options.criterion), measure(root(case.data).level, [case.test])
    figures = {
        "known_share": scoring.known_share(candidate),
        "impurity": scoring.known_impurity(candidate, impurity),
        "remainder": scoring.remainder(candidate, impurity),
        "gain": scoring.gain(candidate, impurity),
    }
    if case.options.criterion != "gini":
        figures |= {"intrinsic_value": scoring.intrinsic_value(candidate), "gain_ratio": scoring.gain_ratio(candidate)}
    return {name: max(0.0, figure.item()) for name, figure in figures.items()}


def branches(case: Case) -> list[list[float]]:
    assert case.test is not None
    parts = (dict(zip(*part, strict=True)) for part in formulas.partition(case.data, case.test))
    return [[part.get(row, 0.0) for row in range(len(case.rows))] for part in parts]


def predictions(tree: Tree[Value], queries: Sequence[Cells]) -> dict[str, object]:
    return {
        "labels": [predict_one(tree, cells) for cells in queries],
        "probabilities": [predict_proba_one(tree, cells) for cells in queries],
    }


def alphas(case: Case) -> list[float]:
    return [step.alpha for step in cost_complexity_path(case.tree, case.cost)]
