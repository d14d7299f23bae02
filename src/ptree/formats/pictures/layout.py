"""Where the boxes go. "Along" is the way that the tree grows, down or to the right, and "across" is the other.

Across, it is a tidy layout, after Reingold and Tilford: subtrees are pushed together until they all but touch.
"""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats
from ptree.formats.pictures.boxes import Box
from ptree.formats.pictures.lettering import ANSWER, ANSWER_WIDTH, NOTE, NOTE_WIDTH, TITLE, TITLE_WIDTH

SPACING = 12
"""The least room between two boxes of one depth."""
MARGIN = 18
PADDING = 6
NARROWEST_BOX = 76
BAR_HEIGHT = 13
LEGEND_ROW = 20


class Card(NamedTuple):
    """A box with its text broken into lines. Its answer stands before it, at the end of its edge."""

    box: Box
    title: tuple[str, ...]
    notes: tuple[str, ...]
    answer: tuple[str, ...]
    width: float
    height: float
    along: float
    across: float
    """These two are the width and the height again."""
    headroom: float
    """What the answer takes along."""
    footprint: float
    """What the box and its answer take across."""


class Level(NamedTuple):
    """Where the cards of one depth go, along. Edges bend only between levels, so they cross no card."""

    start: float
    """Of the longest answer."""
    front: float
    """Of every box."""
    end: float
    """Of the longest box."""


class Page(NamedTuple):
    cards: Sequence[Card]
    """A depth at a time, with siblings in order."""
    children: Sequence[Sequence[int]]
    centres: Sequence[float]
    """Of each card, across."""
    levels: Sequence[Level]
    """Of each card."""
    legend: Sequence[tuple[str, str, float, float]]
    """Each colour, what it stands for, and its x and y. The heading has no colour."""
    size: tuple[int, int]
    horizontal: bool


def card_for(box: Box, horizontal: bool) -> Card:
    title = TITLE.wrap(box.title, TITLE_WIDTH, 3)
    notes = tuple(line for note in box.notes for line in NOTE.wrap(note, NOTE_WIDTH, 2))
    answer = ANSWER.wrap(box.answer, ANSWER_WIDTH, 5) if box.answer else ()
    width = max(NARROWEST_BOX, ceil(max([*map(TITLE.width, title), *map(NOTE.width, notes)])) + 2 * PADDING)
    height = len(title) * TITLE.line_height + len(notes) * NOTE.line_height + 1.5 * PADDING
    height += BAR_HEIGHT + PADDING if box.bar else 0
    box_size, answer_size = (height, width), (len(answer) * ANSWER.line_height, max(map(ANSWER.width, answer or [""])))
    (along, across), (headroom, beside) = (size[::-1] if horizontal else size for size in (box_size, answer_size))
    headroom += PADDING if answer else 0
    return Card(box, title, notes, answer, width, height, along, across, headroom, max(across, beside))


def lay_out(
    cards: Sequence[Card], children: Sequence[Sequence[int]], legend: Sequence[tuple[str, str]], horizontal: bool
) -> Page:
    places = centres([card.footprint for card in cards], children)
    across = max(place + card.footprint / 2 for place, card in zip(places, cards, strict=True))
    levels = list(_levels(cards, children, places))
    width, height = (levels[-1].end, across) if horizontal else (across, levels[-1].end)

    entries, legend_width, legend_height = _legend(legend, max(width, 360))
    left, top = MARGIN + max(0, legend_width - width) / 2, MARGIN + legend_height
    start, side = (left, top) if horizontal else (top, left)
    size = ceil(max(width, legend_width)) + 2 * MARGIN, ceil(top + height) + MARGIN
    levels = [Level(*(start + each for each in level)) for level in levels]
    return Page(cards, children, [side + place for place in places], levels, entries, size, horizontal)


def _levels(cards: Sequence[Card], children: Sequence[Sequence[int]], places: Sequence[float]) -> Iterator[Level]:
    depth, start = [0], 0.0
    while depth:
        front = start + max(cards[each].headroom for each in depth)
        end = front + max(cards[each].along for each in depth)
        yield from [Level(start, front, end)] * len(depth)
        reach = max((abs(places[child] - places[each]) for each in depth for child in children[each]), default=0)
        start = end + round(min(36 + reach / 10, 120))  # long edges need more room to bend in
        depth = [child for each in depth for child in children[each]]


def _legend(legend: Sequence[tuple[str, str]], room: float) -> tuple[list[tuple[str, str, float, float]], float, float]:
    """The entries, in as many rows as they need; and their width and height."""
    entries, x, y, widest = [], 0.0, 0.0, 0.0
    for colour, name in legend:
        (line,) = ANSWER.wrap(name, 300, 1)
        length = LEGEND_ROW * bool(colour) + ANSWER.width(line)
        if x + length > room:
            x, y = 0, y + LEGEND_ROW
        entries.append((colour, line, MARGIN + x, MARGIN + y))
        widest = max(widest, x + length)
        x += length + 2 * PADDING
    return entries, widest, y + LEGEND_ROW + PADDING if legend else 0


def centres(widths: Sequence[float], children: Sequence[Sequence[int]]) -> list[float]:
    """Where each box goes across the page, the leftmost edge being at 0. Parents must come before their children.

    >>> centres([40, 20, 20], [[1, 2], [], []])
    [26.0, 10.0, 42.0]
    """
    offsets = [0.0] * len(widths)  # from the parent's centre
    outlines: dict[int, Floats] = {}  # how far a subtree reaches to the left and to the right, at each depth
    for box in reversed(range(len(widths))):
        below = [outlines.pop(child) for child in children[box]]
        outline = np.full((1 + max(map(len, below), default=0), 2), -np.inf)
        outline[0] = widths[box] / 2
        for child, reach, offset in zip(children[box], below, _spread(below), strict=True):
            offsets[child] = offset
            rows = outline[1 : 1 + len(reach)]
            np.maximum(rows, np.add(reach, (-offset, offset)), out=rows)
        outlines[box] = outline

    places = [float(outlines[0][:, 0].max())] * len(widths)
    for box, its_children in enumerate(children):
        for child in its_children:
            places[child] = places[box] + offsets[child]
    return places


def _spread(outlines: list[Floats]) -> list[float]:
    """Offsets for siblings. Packing from both sides and averaging puts a small subtree midway between large ones."""
    if not outlines:
        return []
    from_left = _pack(outlines)
    from_right = _pack([outline[:, ::-1] for outline in reversed(outlines)])[::-1]
    places = [(left - right) / 2 for left, right in zip(from_left, from_right, strict=True)]
    middle = (places[0] + places[-1]) / 2
    return [place - middle for place in places]


def _pack(outlines: list[Floats]) -> list[float]:
    """Put each subtree as far left as those before it allow."""
    taken = np.full(max(map(len, outlines)), -np.inf)
    places: list[float] = []
    for outline in outlines:
        rows = taken[: len(outline)]
        places.append(float((rows + outline[:, 0]).max()) + SPACING if places else 0.0)
        rows[:] = places[-1] + outline[:, 1]
    return places
