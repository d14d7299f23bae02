"""Finding the node at which a copy leaves its model, from nothing but the copy's answers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats
from ptree.prediction.one import Cells, branches, reach
from ptree.spec.ensembles import linked, margins
from ptree.testing.exports.answers import Comparison
from ptree.tree.ensemble import Ensemble, Model, trees_of
from ptree.tree.nodes import Leaf, Split, Tree
from ptree.tree.traverse import Path


class Place(NamedTuple):
    tree: int
    path: Path


def way_down(model: Model[object], row: Cells) -> Iterator[tuple[Place, Tree[object]]]:
    """The nodes that a row reaches whole, in each tree."""
    for number, node in enumerate(trees_of(model)):
        path: Path = ()
        yield Place(number, path), node
        while not isinstance(node, Leaf) and len(taken := branches(node, row)) == 1:
            node, path = node.children[taken[0][0]], (*path, taken[0][0])
            yield Place(number, path), node


def wrong_leaf(model: Model[object], failing: Sequence[Cells], passing: Sequence[Cells]) -> Place | None:
    """A leaf that all the failing rows reach, and no passing row."""

    def reached(row: Cells) -> set[Place]:
        return {place for place, node in way_down(model, row) if isinstance(node, Leaf)}

    suspects = set.intersection(*map(reached, failing))
    for row in passing:
        suspects -= reached(row) if suspects else set()
    return min(suspects, default=None) if passing else None


def wrong_turn(
    comparison: Comparison, failing: dict[int, Cells], is_suspect: Callable[[int, Split[object]], bool]
) -> tuple[Place, list[int]] | None:
    """The split at which another branch explains the most failing rows, with the numbers of those rows."""
    explained = {number: _turns(comparison, number, row, is_suspect) for number, row in failing.items()}
    votes = Counter(place for places in explained.values() for place in places)
    if not votes:
        return None
    best = max(votes, key=lambda place: (votes[place], len(place.path)))
    return best, [number for number, places in explained.items() if best in places]


def _turns(
    comparison: Comparison, number: int, row: Cells, is_suspect: Callable[[int, Split[object]], bool]
) -> list[Place]:
    """The suspect splits at which another branch alone would give the copy's answer to one row."""
    model = comparison.model
    turns = [
        (place, _answer(child, row))
        for place, node in way_down(model, row)
        if not isinstance(node, Leaf) and is_suspect(number, node)
        for branch, child in enumerate(node.children)
        if branches(node, row) != [(branch, 1.0)]
    ]
    if not turns:
        return []
    turned_in, numbers = np.array([[place.tree] for place, _ in turns]), np.array([answer for _, answer in turns])
    if isinstance(model, Ensemble):
        by_tree = (np.where(turned_in == i, numbers, _answer(tree, row)) for i, tree in enumerate(model.trees))
        numbers = linked(model, margins(model, by_tree, len(turns)))
    fits = comparison.explained_by(numbers, number)
    return list(dict.fromkeys(place for (place, _), fit in zip(turns, fits, strict=True) if fit))


def _answer(tree: Tree[object], row: Cells) -> Floats:
    return np.asarray(sum(share * _numbers(leaf) for leaf, share in reach(tree, row)))


def _numbers(leaf: Leaf[object]) -> Floats:
    if leaf.schema.regression:
        return np.array([leaf.number])
    return np.array(leaf.probabilities if leaf.counts else [float(each == leaf.label) for each in leaf.schema.classes])
