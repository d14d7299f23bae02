"""A table to build from, made into a case of any task."""

from collections.abc import Sequence
from math import nextafter
from sys import float_info

from attrs import evolve

from ptree import Discrete, Leaf, Options, ThresholdSplit, Tree, Value, cost_complexity_path, grow, subtrees
from ptree.conformance.cases import Case, Cells, Row, Task, known
from ptree.conformance.generating.margins import at_root, rounded
from ptree.conformance.generating.tables import Draw

UNSEEN = "unseen"


def as_task(draw: Draw, case: Case, task: Task) -> Case | None:
    """`None` if the table does not lend itself to the task."""
    random, case = draw.random, evolve(case, task=task)
    if task == "build":
        asked = isinstance(case.options, Options) and len(case.rows) <= 30 and draw.chance(0.3)
        return evolve(case, queries=_queries(draw, case, grow(case.data, case.options), 4)) if asked else case
    if task in ("scores", "partition"):
        # Scores are those of the known rows, whatever becomes of the others.
        root = at_root(case, missing_policy="divide") if task == "scores" else at_root(case)
        tests = [batch.test(i) for batch in root.batches for i in range(len(batch.score))]
        return evolve(case, test=random.choice(tests)) if tests else None

    tree = grow(case.data, case.options)
    if not tree.children:
        return None
    case, training = evolve(case, schema=tree.schema, given=tree, rows=()), case.rows
    if task == "predict":
        return evolve(case, queries=_queries(draw, evolve(case, rows=training), tree, 8, unseen=True))
    if task == "prune_error_based":
        confidence = random.choice([0.25, 0.25, 0.05, 0.1, 0.4, 0.5])
        case = evolve(case, rows=training, confidence=confidence, subtree_raising=draw.chance(0.75))
        return _with_a_split_unknown(draw, case) if draw.chance(0.15, "gaps") else case
    if task in ("pre_prune", "prune_reduced_error"):
        fresh = _queries(draw, evolve(case, rows=training), tree, random.choice([0, 2, 6]), unseen=True)
        labels = case.schema.classes or [row.label for row in training]
        rows = [Row(cells, random.choice(labels), random.choice(training).weight) for cells in fresh]
        return evolve(
            case, rows=(*rows, *random.choices([row for row in training if row.weight], k=random.choice([1, 1, 3, 8])))
        )
    if not case.schema.regression:
        case = evolve(case, cost=random.choice(["error", "error", "gini", "entropy"]))
    if task == "cost_complexity_path":
        return case
    unit = tree.impurity or 1
    alpha = rounded(random.choice(cost_complexity_path(tree, case.cost)).alpha / unit, unit)
    return evolve(case, alpha=max(0, alpha - unit * random.choice([0, 0, 1e-8, 0.01])))


def _with_a_split_unknown(draw: Draw, case: Case) -> Case:
    """No row knows the feature of one split (rule 12.2), which cannot happen on the tree's own training table."""
    name = draw.random.choice([node.feature for node in subtrees(case.tree) if not isinstance(node, Leaf)])
    j = case.schema.position(name)
    return evolve(case, rows=tuple(evolve(row, cells=(*row.cells[:j], None, *row.cells[j + 1 :])) for row in case.rows))


def _queries(draw: Draw, case: Case, tree: Tree[Value], count: int, unseen: bool = False) -> tuple[Cells, ...]:
    """New rows, made of training values, missing values, the tree's thresholds and the floats just above those."""
    live = [row for row in case.rows if row.weight]
    pools: list[Sequence[Value | None]] = []
    for j, feature in enumerate(case.schema.features):
        splits = (node for node in subtrees(tree) if isinstance(node, ThresholdSplit) and node.feature == feature.name)
        cuts = [node.threshold for node in splits if node.threshold < float_info.max]  # not "is it missing?"
        pool: list[Value | None] = [*dict.fromkeys(known(live, j)), *cuts, *cuts]
        if draw.chance(0.3, "extremes"):
            pool += [nextafter(cut, 1.7e308) for cut in cuts]
        if draw.chance(0.6) or not pool:
            pool += [None] * draw.offer.has("gaps")
            pool += [UNSEEN] * 2 * (unseen and isinstance(feature, Discrete) and draw.offer.has("unseen-values"))
        pools.append(pool)
    return tuple(tuple(map(draw.random.choice, pools)) for _ in range(count))
