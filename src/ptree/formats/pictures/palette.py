"""The colours of a picture."""

from collections import Counter
from functools import cached_property

from attrs import frozen

from ptree.formats.wording import show
from ptree.tree.nodes import Tree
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

    def bar(self, shares: tuple[float, ...]) -> tuple[tuple[str, float], ...]:
        """The colour and share of each stretch of a bar."""
        by_colour: dict[str, float] = dict.fromkeys((*CLASS_COLOURS, OTHER_CLASSES), 0)
        for label, share in zip(self.classes, shares, strict=True):
            by_colour[self.colour(label)] += share
        return tuple((colour, share) for colour, share in by_colour.items() if share)

    def legend(self) -> list[tuple[str, str]]:
        """Each colour, and what it stands for."""
        entries = [(colour, show(label, self.classes)) for label, colour in self._colours.items()]
        others = [label for label in self.classes if label not in self._colours]
        if others:
            name = show(others[0], self.classes) if len(others) == 1 else f"{len(others):,} other classes"
            entries.append((OTHER_CLASSES, name))
        return entries


def palette_of(tree: Tree[object]) -> Palette:
    """The colours go to the heaviest classes or, in a tree without counts, to those with the most leaves."""
    classes = tree.schema.classes
    weights = tree.counts or list(map(Counter(leaf.label for leaf in leaves(tree)).__getitem__, classes))
    heaviest_first = sorted(range(len(classes)), key=lambda position: -weights[position])
    return Palette(classes, tuple(sorted(heaviest_first[: len(CLASS_COLOURS)])))


def tint(colour: str) -> str:
    """A colour thinned with white, so that dark text can be read on it.

    >>> tint("#0072b2")
    '#d6e8f3'
    """
    return "#" + bytes(round(255 - 0.16 * (255 - channel)) for channel in bytes.fromhex(colour[1:])).hex()


def ink_on(colour: str) -> str:
    """Black or white, whichever is easier to read on this colour.

    >>> ink_on("#f0e442"), ink_on("#332288")
    ('#000000', '#ffffff')
    """
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(colour[1:]))
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 else PAPER
