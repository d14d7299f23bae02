"""Which nodes a picture draws: all of them down to a depth, or as many as there is room for."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from heapq import heappop, heappush
from itertools import count, islice
from operator import attrgetter
from typing import TypeAlias

from ptree.data.dataset import Dataset
from ptree.data.table import Row
from ptree.formats.pictures.boxes import Captions, Measure, Place, measurer
from ptree.formats.pictures.layout import Card, Page, card_for, lay_out
from ptree.formats.pictures.palette import PATH, palette_of
from ptree.formats.text import check_max_depth, leaf_labels
from ptree.formats.thresholds import exact_features, misleading_features
from ptree.formats.wording import show
from ptree.prediction.one import read_row
from ptree.tree.nodes import Leaf, Tree, derived, preorder, require_tree
from ptree.tree.schema import Schema
from ptree.tree.traverse import subtrees

LARGEST = 1600
"""Pixels, both ways, for a picture whose depth is not given."""

FIRST_BRANCHES = 5
"""A split shows this many of its branches at once. Any others then compete for room, each by its own weight."""

SLIDE = 10 / 16
"""Its height, as a share of its width."""

MOST_NODES = 200
"""No picture of the default size has room for more."""


Selection: TypeAlias = Mapping[Place, int]
"""How many of its `ranked` children each split shows. One that is not listed shows none."""


def sketch(
    tree: Tree[object],
    max_depth: int | None,
    horizontal: bool,
    measure: Measure | None,
    data: Dataset[object] | None,
    row: Row | None,
    room: float = LARGEST,
) -> Page:
    """The tree down to `max_depth` or, without one, as much of it as fits in `room` pixels."""
    require_tree(tree)
    check_max_depth(max_depth)
    cells = None if row is None else read_row(row, tree.schema)
    root, palette = Place(tree, cells, float(cells is not None)), palette_of(tree)
    exact = derived(tree, exact_features)
    if cells is not None:
        path = preorder(root, lambda place: [child for child in place.children if child.share])
        tests = [place.node.test for place in path if not isinstance(place.node, Leaf)]
        exact |= misleading_features(tests, cells, tree.schema)
    captions = Captions(tree, palette, derived(tree, leaf_labels), exact, measurer(tree, measure, data))
    legend = _heading(tree.schema) + palette.legend() + [(PATH, "the row's path")] * (cells is not None)

    @cache
    def card(place: Place, is_open: bool) -> Card:
        return card_for(captions.box(place, is_open), horizontal)

    @cache
    def marker(place: Place, shown: int) -> Card:
        return card_for(captions.marker(place.ranked[shown:]), horizontal)

    def below(place: Place, selection: Selection) -> Iterator[tuple[Place | None, Card]]:
        shown = selection.get(place, 0)
        for child in sorted(place.ranked[:shown], key=attrgetter("branch")) if shown else ():
            yield child, card(child, child in selection)
        if 0 < shown < len(place.children):
            yield None, marker(place, shown)

    def page(selection: Selection) -> Page:
        queue: list[tuple[Place | None, Card]] = [(root, card(root, root in selection))]
        children = []
        for place, _ in queue:  # it grows meanwhile, a depth at a time
            first = len(queue)
            queue.extend(below(place, selection) if place else ())
            children.append(range(first, len(queue)))
        return lay_out([each for _, each in queue], children, legend, horizontal)

    if max_depth is not None:
        return page(_down_to(root, max_depth))
    return page(_what_fits(root, lambda selection: page(selection).size, room))


def _heading(schema: Schema[object]) -> list[tuple[str, str]]:
    """The target's name comes first in the legend, as an entry without a colour."""
    return [] if schema.reading.target is None else [("", f"{show(schema.reading.target)}:")]


def _down_to(root: Place, max_depth: int | None) -> Selection:
    places = preorder(root, lambda place: [] if place.depth == max_depth else place.children)
    return {place: len(place.children) for place in places if place.depth != max_depth}


def _what_fits(root: Place, size: Callable[[Selection], tuple[int, int]], room: float) -> Selection:
    """The whole tree, if it fits in a square of this size; or else the splits that matter most, in a slide's shape.

    The root, and the path of a row that stays whole, are opened even if they do not fit.
    """
    is_small = next(islice(subtrees(root.node), MOST_NODES, None), None) is None
    if is_small and max(size(everything := _down_to(root, None))) <= room:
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
