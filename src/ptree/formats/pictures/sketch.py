"""What a picture of a tree shows, whichever format draws it."""

from math import fsum
from typing import Literal, NamedTuple

from attrs import frozen

from ptree.formats.pictures.palette import OUTLINE, Palette, palette_of
from ptree.formats.text import check_max_depth
from ptree.formats.thresholds import exact_features
from ptree.formats.wording import describe_answer, show, show_weight
from ptree.tree.nodes import Leaf, Split, Tree, require_tree
from ptree.tree.traverse import leaves

MOST_ENDS = 64
"""Unless a depth is asked for, a picture stops before it has more leaves and markers than this."""

NOTEBOOK_ENDS = 24
"""The same for a notebook, which shrinks a picture to the width of the page."""

MOST_LEVELS = 16
MOST_CLASSES_LISTED = 20
THICKEST_EDGE = 18

_SIGNS = {"<= ": "≤ ", ">= ": "≥ ", "!= ": "≠ ", "in ": "∈ ", "not in ": "∉ "}


@frozen
class Box:
    """A node of the picture."""

    kind: Literal["split", "leaf", "empty", "hidden"]
    """A hidden box is the marker for a subtree, or for several branches, that are not drawn."""
    title: str
    notes: tuple[str, ...]
    bar: tuple[tuple[str, float], ...]
    """The class shares, by colour."""
    colour: str
    details: str
    """The weight of each class, in words."""
    answer: str
    """What leads here from the parent."""
    thickness: float
    """Of the edge from the parent."""
    parent: int | None
    depth: int


@frozen
class Sketch:
    boxes: list[Box]
    """Parents come before their children, and siblings are in order."""
    legend: list[tuple[str, str]]


class _Branch(NamedTuple):
    answer: str
    nodes: list[Tree[object]]
    """One, or all those that there is no room for."""
    parent: int | None


def sketch(tree: Tree[object], max_depth: int | None, most_ends: int = MOST_ENDS) -> Sketch:
    """The boxes down to `max_depth` or, without one, down to the last depth that has room for all its branches."""
    require_tree(tree)
    check_max_depth(max_depth)
    palette, exact = palette_of(tree), exact_features(tree)
    boxes: list[Box] = []
    level, ends, depth = [_Branch("", [tree], None)], 1, 0
    while level:
        splits = {
            len(boxes) + place: node
            for place, (_, (node, *others), _) in enumerate(level)
            if not isinstance(node, Leaf) and not others
        }
        ends += sum(len(node.children) - 1 for node in splits.values())
        # The root's branches are always drawn, if only the heaviest of them.
        is_full = depth > 0 and (ends > most_ends or depth == MOST_LEVELS)
        is_last = is_full if max_depth is None else depth == max_depth
        boxes += [_box(branch, depth, is_last, tree.weight, palette) for branch in level]
        room = most_ends if max_depth is None else None
        level = (
            []
            if is_last
            else [
                each for place, node in splits.items() for each in _branches(node, place, room, node.feature in exact)
            ]
        )
        depth += 1
    return Sketch(boxes, palette.legend())


def _branches(node: Split[object], place: int, room: int | None, exact: bool) -> list[_Branch]:
    test, children = node.test, node.children
    drawn, left_out = list(range(len(children))), list[int]()
    if room is not None and len(children) > room:
        drawn.sort(key=lambda branch: -children[branch].weight)
        drawn, left_out = sorted(drawn[: room - 1]), drawn[room - 1 :]
    branches = [
        _Branch(_signed(describe_answer(test, i, node.schema, exact=exact)), [children[i]], place) for i in drawn
    ]
    if left_out:
        branches.append(_Branch(f"{len(left_out):,} more branches", [children[i] for i in left_out], place))
    return branches


def _signed(answer: str) -> str:
    for words, sign in _SIGNS.items():
        if answer.startswith(words):
            return sign + answer.removeprefix(words)
    return answer


def _box(branch: _Branch, depth: int, is_last: bool, total: float, palette: Palette) -> Box:
    node, *others = branch.nodes
    counts = tuple(map(fsum, zip(*(each.counts for each in branch.nodes), strict=False)))
    weight = fsum(counts)
    notes = [f"n = {show_weight(weight)}" if weight else "empty"] if counts else []
    kind: Literal["split", "leaf", "empty", "hidden"]
    if isinstance(node, Leaf) and not others:
        kind = "empty" if counts and not weight else "leaf"
        title, colour = show(node.label, palette.classes), palette.colour(node.label)
    else:
        kind = "hidden" if is_last or others else "split"
        title, colour = "…" if isinstance(node, Leaf) or others else show(node.feature), OUTLINE
        if kind == "hidden":
            notes.append(f"+ {sum(len(leaves(each)) for each in branch.nodes):,} leaves")
    bar = palette.bar(tuple(count / weight for count in counts)) if weight else ()
    thickness = max(1.25, THICKEST_EDGE * min(1, weight / total)) if total else 2
    details = _details(counts, palette.classes)
    return Box(kind, title, tuple(notes), bar, colour, details, branch.answer, thickness, branch.parent, depth)


def _details(counts: tuple[float, ...], classes: tuple[object, ...]) -> str:
    present = sorted((pair for pair in zip(classes, counts, strict=False) if pair[1]), key=lambda pair: -pair[1])
    listed = [f"{show(label, classes)}: {show_weight(count)}" for label, count in present[:MOST_CLASSES_LISTED]]
    return ", ".join(listed + ["…"] * (len(present) > len(listed)))
