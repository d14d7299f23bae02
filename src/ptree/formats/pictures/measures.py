"""The impurity or gain that a picture writes in a node."""

from collections.abc import Callable
from functools import cache
from math import fsum, isclose
from typing import Literal, TypeAlias, cast, get_args

from ptree.data.align import align
from ptree.data.labelled import Dataset
from ptree.errors import PtreeError
from ptree.formats.pictures.selection import Place
from ptree.formats.wording import show_apart
from ptree.growing.formulas import Part, entropy, gain, gini, partition
from ptree.tree.nodes import Leaf, Split, Tree
from ptree.tree.schema import NumericCriterion

Measure: TypeAlias = Literal["entropy", "gini", "gain", "gini_gain", "impurity"]
MEASURES: tuple[Measure, ...] = get_args(Measure)

_NAMES = {"gini": "Gini", "squared_error": "variance", "absolute_error": "abs. error", "poisson": "½ deviance"}


def measurer(tree: Tree[object], measure: Measure | None, data: Dataset[object] | None) -> Callable[[Place], list[str]]:
    """The function that gives a node's measure as a note, if it has one. Ask about parents before their children."""
    if measure is None:
        return lambda place: []
    own = tree.schema.criterion
    allowed = ("impurity", "gain") if own else ("entropy", "gini", "gain", "gini_gain")
    if measure not in allowed:
        kind = "a regression tree" if own else "a tree of classes"
        raise PtreeError(f"the measure for {kind} must be one of {', '.join(allowed)}, not {measure!r}")
    if not tree.counts or (own and tree.impurity is None):
        raise PtreeError(f"the tree lacks the figures for its {measure}; give it some with ptree.recount")
    name: NumericCriterion | Literal["gini", "entropy"] = own or ("gini" if "gini" in measure else "entropy")
    table = None if data is None else align(data, tree.schema)

    def impurity(node: Tree[object]) -> float:
        return (node.impurity or 0.0) if own else (gini if name == "gini" else entropy)(node.counts)

    def rows_at(place: Place) -> Part | None:
        return parts(place.parent)[place.branch] if place.parent else None

    @cache
    def parts(place: Place) -> tuple[Part, ...]:
        return partition(cast(Dataset[object], table), cast(Split[object], place.node).test, rows_at(place))

    def gain_at(place: Place, node: Split[object]) -> tuple[str, float]:
        # Fragments of rows with a missing value are in the children's counts, but rule 4.4 leaves them out.
        at, may_divide = None if table is None else rows_at(place), node.missing is None
        if table is not None and may_divide:
            if not isclose(fsum(table.weights if at is None else at.weights), node.weight, rel_tol=1e-6):
                raise PtreeError("the gains need the rows that the tree was grown on, but the data has others")
            return "gain", gain(table, node.test, at, name)
        has_fragments = may_divide and any(count % 1 for child in node.children for count in child.counts)
        remainder = fsum(child.weight / node.weight * impurity(child) for child in node.children)
        return "decrease" if has_fragments else "gain", impurity(node) - remainder

    def written(number: float) -> str:
        return show_apart([number])[number] if own else f"{round(number, 3) + 0.0:.3f}"

    def note(place: Place) -> list[str]:
        node = place.node
        if not node.weight or ("gain" in measure and isinstance(node, Leaf)):
            return []
        if isinstance(node, Leaf) or "gain" not in measure:
            return [f"{_NAMES.get(name, name)} {written(impurity(node))}"]
        word, number = gain_at(place, node)
        return [f"{'Gini ' * (name == 'gini')}{word} {written(number)}"]

    return note
