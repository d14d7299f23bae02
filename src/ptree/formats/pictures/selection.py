"""Which nodes a picture draws: all of them down to a depth, or as many as there is room for."""

from collections.abc import Callable, Mapping
from functools import cached_property
from heapq import heappop, heappush
from itertools import count, islice
from operator import attrgetter
from typing import TypeAlias

from attrs import frozen

from ptree.prediction.one import Cells, branches
from ptree.tree.nodes import Leaf, Tree, preorder
from ptree.tree.questions import Test
from ptree.tree.traverse import subtrees

FIRST_BRANCHES = 5
"""A split shows this many of its branches at once. Any others then compete for room, each by its own weight."""

SLIDE = 10 / 16

MOST_NODES = 200
"""No picture of the default size has room for more."""


@frozen(eq=False)
class Place:
    """A node, and where it is in the tree."""

    node: Tree[object]
    row: Cells | None
    """The row whose path is shown, if any."""
    share: float
    """How much of that row comes here."""
    parent: "Place | None" = None
    branch: int = 0
    depth: int = 0

    @cached_property
    def children(self) -> "list[Place]":
        node, taken = self.node, dict[int, float]()
        if self.row is not None and self.share and not isinstance(node, Leaf):
            taken = dict(branches(node, self.row))
        return [
            Place(child, self.row, self.share * taken.get(branch, 0), self, branch, self.depth + 1)
            for branch, child in enumerate(node.children)
        ]

    @cached_property
    def ranked(self) -> "list[Place]":
        """The children, those that matter most first."""
        return sorted(self.children, key=attrgetter("rank"))

    @property
    def rank(self) -> tuple[float, float]:
        return -self.share, -self.node.weight

    @property
    def urgency(self) -> tuple[float, float]:
        """Splits open in this order: the row's path first, then those with the most weight still to sort out."""
        node = self.node
        return -self.share, -node.weight + (0 if node.schema.regression else max(node.counts, default=0))


Selection: TypeAlias = Mapping[Place, int]
"""How many of its `ranked` children each split shows. One that is not listed shows none."""


def tests_on_path(root: Place) -> list[Test]:
    places = preorder(root, lambda place: [child for child in place.children if child.share])
    return [place.node.test for place in places if not isinstance(place.node, Leaf)]


def down_to(root: Place, max_depth: int | None) -> Selection:
    places = preorder(root, lambda place: [] if place.depth == max_depth else place.children)
    return {place: len(place.children) for place in places if place.depth != max_depth}


def what_fits(root: Place, size: Callable[[Selection], tuple[int, int]], room: float) -> Selection:
    """The whole tree, if it fits in a square of this size; or else the splits that matter most, in a slide's shape.

    The root, and the path of a row that stays whole, are opened even if they do not fit.
    """
    is_small = next(islice(subtrees(root.node), MOST_NODES, None), None) is None
    if is_small and max(size(everything := down_to(root, None))) <= room:
        return everything

    shown, serial = dict[Place, int](), count()
    waiting = [(root.urgency, next(serial), root)]

    def more_of(place: Place) -> int:
        more = max(FIRST_BRANCHES, shown.get(place, 0) + 1)
        return more if more < len(place.children) - 1 else len(place.children)  # a marker for one would save no room

    def widen(place: Place) -> None:
        before, shown[place] = shown.get(place, 0), more_of(place)
        for child in place.ranked[before : shown[place]]:
            if child.node.children:
                heappush(waiting, (child.urgency, next(serial), child))
        if shown[place] < len(place.children):
            heappush(waiting, (place.ranked[shown[place]].rank, next(serial), place))

    while waiting and (not shown or (waiting[0][-1].share == 1 and waiting[0][-1] not in shown)):
        widen(heappop(waiting)[-1])
    width, height = map(max, size(shown), (room, room * SLIDE))
    while waiting:
        *_, place = heappop(waiting)
        wider, taller = size(shown | {place: more_of(place)})
        if wider <= width and taller <= height:
            widen(place)
    return shown
