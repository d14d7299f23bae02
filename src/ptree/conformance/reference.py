"""ptree's own answer to any case."""

import ptree
from ptree import Dataset, Options, PtreeError, Tree, Value
from ptree.conformance.cases import Case
from ptree.growing.textbook import gain_unit


def has_answer(case: Case) -> bool:
    """Is the case valid input?"""
    answers = {"scores": scores, "partition": branches, "predict": labels, "cost_complexity_path": alphas}
    try:
        if case.task == "build" and isinstance(case.options, Options):
            ptree.learner(case.options).prepare(case.data)  # far quicker than growing the tree
        else:
            answers.get(case.task, tree)(case)
    except PtreeError:
        return False
    return True


def tree(case: Case) -> Tree[Value]:
    match case.task:
        case "pre_prune":
            return ptree.pre_prune(case.tree, case.data)
        case "prune_reduced_error":
            return ptree.prune_reduced_error(case.tree, case.data)
        case "prune_error_based":
            return ptree.prune_error_based(case.tree, case.data, case.confidence, case.subtree_raising)
        case "prune_cost_complexity":
            return ptree.prune_cost_complexity(case.tree, case.alpha, case.cost)
    grown = ptree.build(case.data, case.options)
    return grown if isinstance(case.options, Options) else case.options.finish(grown, case.data)


def scores(case: Case) -> dict[str, float]:
    if not isinstance(case.options, Options):
        raise PtreeError("a peer is only asked to build")
    assert case.test is not None
    data, test, criterion = case.data, case.test, case.options.criterion
    impurity, column = ptree.gini if criterion == "gini" else ptree.entropy, case.schema.position(test.feature)
    known = [i for i, row in enumerate(case.rows) if row.cells[column] is not None]
    at = known, [case.rows[i].weight for i in known]
    before = unit(data.take(known)) if case.schema.regression else impurity(ptree.class_counts(data, at))
    figures = {
        "known_share": ptree.known_share(data, test),
        "impurity": before,
        "remainder": max(0.0, before - ptree.gain(data, test, at, criterion)),
        "gain": ptree.gain(data, test, criterion=criterion),
    }
    if criterion != "gini" and not case.schema.regression:
        figures |= {"intrinsic_value": ptree.intrinsic_value(data, test), "gain_ratio": ptree.gain_ratio(data, test)}
    return figures


def branches(case: Case) -> list[list[float]]:
    assert case.test is not None
    parts = (dict(zip(*part, strict=True)) for part in ptree.partition(case.data, case.test))
    return [[part.get(row, 0.0) for row in range(len(case.rows))] for part in parts]


def unit(data: Dataset[Value]) -> float:
    """What the tolerance of a score is a share of: the impurity of a numeric target (rule 15.3), or else 1."""
    return gain_unit(ptree.Node(data))


def labels(case: Case) -> list[Value]:
    return [ptree.predict_one(case.tree, cells) for cells in case.queries]


def alphas(case: Case) -> list[float]:
    return [step.alpha for step in ptree.cost_complexity_path(case.tree, case.cost)]
