"""The colours of a picture."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from math import fsum
from typing import NamedTuple, cast

from attrs import frozen

from ptree.formats.wording import percent, show, show_apart
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.traverse import leaves

# Seven of Okabe and Ito's colours, then three of Paul Tol's: both sets were made for colour-blind readers.
CLASS_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#882255", "#999933"),
)
OTHER_CLASSES = "#bbbbbb"
PAPER = "#ffffff"
INK = "#1c2430"
FAINT_INK = "#566170"
OUTLINE = "#8894a3"
EDGE = "#b4becb"
PATH = "#c1121f"
LOW, HIGH, UNFILLED = "#9ecae1", "#08306b", "#e4e8ee"


class Stretch(NamedTuple):
    """A part of the bar in a node."""

    colour: str
    share: float
    text: str = ""


@frozen
class Palette:
    """A colour for each class, as far as the colours go. The remaining classes share a grey."""

    classes: tuple[object, ...]
    coloured: tuple[int, ...]
    """The positions of the classes that have a colour of their own."""

    @cached_property
    def _colours(self) -> dict[object, str]:
        return {self.classes[position]: colour for position, colour in zip(self.coloured, CLASS_COLOURS, strict=False)}

    def colour(self, label: object) -> str:
        return self._colours.get(label, OTHER_CLASSES)

    def bar(self, nodes: Sequence[Tree[object]], counts: tuple[float, ...]) -> tuple[Stretch, ...]:
        """The class shares of some nodes, whose counts together are these."""
        weight = fsum(counts)
        by_colour: dict[str, float] = dict.fromkeys((*CLASS_COLOURS, OTHER_CLASSES), 0)
        for label, count in zip(self.classes, counts, strict=True):
            by_colour[self.colour(label)] += count / weight
        return tuple(Stretch(colour, share, percent(share, 0)) for colour, share in by_colour.items() if share)

    def legend(self) -> list[tuple[str, str]]:
        """Each colour, and what it stands for."""
        entries = [(colour, show(label, self.classes)) for label, colour in self._colours.items()]
        others = [label for label in self.classes if label not in self._colours]
        if others:
            name = show(others[0], self.classes) if len(others) == 1 else f"{len(others):,} other classes"
            entries.append((OTHER_CLASSES, name))
        return entries


@frozen
class Scale:
    """The same for a regression tree: the darker the blue and the longer the bar, the higher the number."""

    lowest: float
    highest: float
    unit: str | None

    def colour(self, label: object) -> str:
        return _mix(LOW, HIGH, self._position(cast(float, label)))

    def bar(self, nodes: Sequence[Tree[object]], counts: tuple[float, ...]) -> tuple[Stretch, ...]:
        node, *others = nodes
        number = cast(float | None, node.label if isinstance(node, Leaf) else node.value)
        if number is None or others:
            return ()
        length = 0.05 + 0.95 * self._position(number)  # so that the lowest shows too
        return Stretch(self.colour(number), length), Stretch(UNFILLED, 1 - length)

    def legend(self) -> list[tuple[str, str]]:
        if self.lowest == self.highest:
            return []
        shown = show_apart([self.lowest, self.highest], self.unit)
        return [(LOW, f"lowest leaf: {shown[self.lowest]}"), (HIGH, f"highest leaf: {shown[self.highest]}")]

    def _position(self, number: float) -> float:
        span = self.highest - self.lowest
        return min(1, max(0, (number - self.lowest) / span)) if span else 0.5


def palette_of(tree: Tree[object]) -> Palette | Scale:
    """The colours go to the heaviest classes or, in a tree without counts, to those with the most leaves."""
    if tree.schema.regression:
        numbers = [leaf.number for leaf in leaves(tree)]
        return Scale(min(numbers), max(numbers), tree.schema.reading.unit)
    classes = tree.schema.classes
    weights = tree.counts or list(map(Counter(leaf.label for leaf in leaves(tree)).__getitem__, classes))
    heaviest_first = sorted(range(len(classes)), key=lambda position: -weights[position])
    return Palette(classes, tuple(sorted(heaviest_first[: len(CLASS_COLOURS)])))


def tint(colour: str) -> str:
    """A colour thinned with white, so that dark text can be read on it.

    >>> tint("#0072b2")
    '#d6e8f3'
    """
    return _mix(PAPER, colour, 0.16)


def _mix(first: str, second: str, share: float) -> str:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + share * (b - a)) for a, b in pairs).hex()


def ink_on(colour: str) -> str:
    """Black or white, whichever is easier to read on this colour.

    >>> ink_on("#f0e442"), ink_on("#332288")
    ('#000000', '#ffffff')
    """
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(colour[1:]))
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 else PAPER
