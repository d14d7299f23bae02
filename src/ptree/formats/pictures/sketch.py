"""From a tree and a caller's wishes to boxes on a page."""

from collections.abc import Iterator
from functools import cache
from operator import attrgetter

from ptree.data.labelled import Dataset
from ptree.data.table import Row
from ptree.formats.pictures.boxes import Captions
from ptree.formats.pictures.layout import Card, Page, card_for, lay_out
from ptree.formats.pictures.measures import Measure, measurer
from ptree.formats.pictures.palette import PATH, palette_of
from ptree.formats.pictures.selection import Place, Selection, down_to, tests_on_path, what_fits
from ptree.formats.text import check_max_depth, leaf_labels
from ptree.formats.thresholds import exact_features, misleading_features
from ptree.prediction.one import read_row
from ptree.tree.nodes import Tree, require_tree

LARGEST = 1600
"""Pixels, both ways, for a picture whose depth is not given."""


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
    exact = exact_features(tree)
    if cells is not None:
        exact |= misleading_features(tests_on_path(root), cells, tree.schema)
    captions = Captions(tree, palette, leaf_labels(tree), exact, measurer(tree, measure, data))
    legend = palette.legend() + [(PATH, "the row's path")] * (cells is not None)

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
        return page(down_to(root, max_depth))
    return page(what_fits(root, lambda selection: page(selection).size, room))
