"""What each box of a picture shows, whichever format draws it."""

from collections.abc import Callable, Mapping, Sequence
from math import fsum
from typing import Literal, cast

from attrs import evolve, frozen

from ptree.formats.pictures.palette import OUTLINE, Palette, Scale, Stretch
from ptree.formats.pictures.selection import Place
from ptree.formats.text import cost
from ptree.formats.wording import (
    describe_answer,
    describe_surrogates,
    describe_value,
    percent,
    show,
    show_apart,
    show_weight,
)
from ptree.tree.nodes import Leaf, Split, Tree
from ptree.tree.traverse import leaves

MOST_CLASSES_LISTED = 20
THICKEST_EDGE = 18

_SIGNS = {"<= ": "≤ ", ">= ": "≥ ", "!= ": "≠ ", "in ": "∈ ", "not in ": "∉ "}


@frozen(cache_hash=True)
class Box:
    """A node of the picture."""

    kind: Literal["split", "leaf", "empty", "hidden"]
    """A hidden box is the marker for a subtree, or for several branches, that are not drawn."""
    title: str
    notes: tuple[str, ...]
    bar: tuple[Stretch, ...]
    colour: str
    details: str
    """What there is no room for: the weight of each class, and the surrogates."""
    thickness: float
    """Of the edge from the parent."""
    answer: str = ""
    """What leads here from the parent."""
    on_path: bool | None = None
    """Whether any of the row comes here; `None` if the picture shows no row."""


@frozen
class Captions:
    """Makes the boxes of one tree."""

    tree: Tree[object]
    palette: Palette | Scale
    labels: Mapping[object, str]
    exact: frozenset[str]
    measure: Callable[[Place], list[str]]

    def box(self, place: Place, is_open: bool) -> Box:
        node, box = place.node, self._summary([place])
        notes, details = [*box.notes, *self.measure(place)], box.details
        if isinstance(node, Leaf):
            kind: Literal["empty", "leaf"] = "empty" if node.counts and not node.weight else "leaf"
            box = evolve(box, kind=kind, title=self.labels[node.label], colour=self.palette.colour(node.label))
            if node.schema.costs and node.weight:
                notes.append(f"cost {show_weight(cost(node))}")
            if 0 < place.share < 1:
                notes.append(f"{percent(place.share)} of the row")
        else:
            box = evolve(box, kind="split" if is_open else "hidden", title=show(node.feature))
            if node.value is not None:
                average = "median" if node.schema.criterion == "absolute_error" else "mean"
                notes.insert(0, f"{average} {show_apart([node.value], node.schema.reading.unit)[node.value]}")
            if node.surrogates:
                many = len(node.surrogates)
                notes.append(f"{many} surrogates; the first:" if many > 1 else "surrogate:")
                notes.append(show(node.surrogates[0].test.feature))
                details += "\n" + describe_surrogates(node.test, node.schema)
            if place.row is not None and place.share:
                value = place.row[node.schema.position(node.feature)]
                notes.append(f"the row: {describe_value(node.test, value, node.schema)}")
            if not is_open:
                notes.append(_hidden([place]))
        return evolve(box, notes=tuple(notes), details=details.strip(), answer=self._answer(place))

    def marker(self, places: Sequence[Place]) -> Box:
        """One box for the branches of a split that there is no room for."""
        box = self._summary(places)
        return evolve(box, notes=(*box.notes, _hidden(places)), answer=f"{len(places):,} more branches")

    def _summary(self, places: Sequence[Place]) -> Box:
        nodes, total = [place.node for place in places], self.tree.weight
        counts = tuple(map(fsum, zip(*(node.counts for node in nodes), strict=False)))
        weight = fsum(counts)
        notes = (f"n = {show_weight(weight)}" if weight else "empty",) if counts else ()
        bar = self.palette.bar(nodes, counts) if weight else ()
        thickness = max(1.25, THICKEST_EDGE * min(1, weight / total)) if total else 2
        on_path = None if places[0].row is None else any(place.share for place in places)
        return Box(
            "hidden", "…", notes, bar, OUTLINE, _details(counts, self.tree.schema.classes), thickness, "", on_path
        )

    def _answer(self, place: Place) -> str:
        if place.parent is None:
            return ""
        split = cast(Split[object], place.parent.node)
        answer = describe_answer(split.test, place.branch, split.schema, exact=split.feature in self.exact)
        for words, sign in _SIGNS.items():
            if answer.startswith(words):
                return sign + answer.removeprefix(words)
        return answer


def _hidden(places: Sequence[Place]) -> str:
    return f"+ {sum(len(leaves(place.node)) for place in places):,} leaves"


def _details(counts: tuple[float, ...], classes: tuple[object, ...]) -> str:
    present = sorted((pair for pair in zip(classes, counts, strict=False) if pair[1]), key=lambda pair: -pair[1])
    listed = [f"{show(label, classes)}: {show_weight(count)}" for label, count in present[:MOST_CLASSES_LISTED]]
    return ", ".join(listed + ["…"] * (len(present) > len(listed)))
