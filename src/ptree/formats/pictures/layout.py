"""A tidy layout, after Reingold and Tilford: subtrees are pushed together until their outlines all but touch."""

from collections.abc import Sequence

import numpy as np

from ptree.arrays import Floats

GAP = 12
"""The least room between two boxes of one depth."""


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
        places.append(float((rows + outline[:, 0]).max()) + GAP if places else 0.0)
        rows[:] = places[-1] + outline[:, 1]
    return places
