"""A tree as SVG. It has no script, style sheet or id, so any number of them can be put into one page."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from math import ceil

from attrs import frozen

from ptree.formats.pictures.layout import centres
from ptree.formats.pictures.lettering import ANSWER, ANSWER_WIDTH, NOTE, SHARE, TITLE, TITLE_WIDTH, Font
from ptree.formats.pictures.palette import EDGE, FAINT_INK, INK, PAPER, ink_on, tint
from ptree.formats.pictures.sketch import NOTEBOOK_ENDS, Box, Sketch, sketch
from ptree.formats.wording import percent
from ptree.tree.nodes import DiscreteSplit, Leaf, ThresholdSplit, Tree, picture

FONTS = "Helvetica, Arial, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
MARGIN = 18
PADDING = 6
NARROWEST_BOX = 76
BAR_HEIGHT = 13
STACK = 4
"""How far the sheet behind a marker sticks out."""
LEGEND_ROW = 20
LONGEST_TOOLTIP = 1000


def to_svg(tree: Tree[object], *, max_depth: int | None = None) -> str:
    """A picture of the tree, with class shares in each node and edges as thick as their weight.

    Splits at `max_depth` become markers that say how many leaves they hide. By default it is the greatest depth, up to
    16, that leaves at most 64 leaves and markers; `max_depth=ptree.depth(tree)` draws everything.

    >>> import ptree
    >>> picture = to_svg(ptree.build(ptree.dataset([[1], [2]], ["a", "b"])))
    >>> picture.startswith("<svg"), "≤ 1.5" in picture
    (True, True)
    """
    return _draw(sketch(tree, max_depth))


@picture.register(Leaf)
@picture.register(DiscreteSplit)
@picture.register(ThresholdSplit)
def for_notebook(tree: Tree[object]) -> str:
    """A picture that can still be read at the width of a page."""
    return _draw(sketch(tree, None, NOTEBOOK_ENDS))


@frozen
class _Card:
    """A box with its text broken into lines. Its answer stands above it."""

    box: Box
    title: tuple[str, ...]
    answer: tuple[str, ...]

    @property
    def width(self) -> float:
        text = max([*map(TITLE.width, self.title), *map(NOTE.width, self.box.notes)])
        return max(NARROWEST_BOX, ceil(text) + 2 * PADDING)

    @property
    def height(self) -> float:
        text = len(self.title) * TITLE.line_height + len(self.box.notes) * NOTE.line_height
        return text + (BAR_HEIGHT + PADDING if self.box.bar else 0) + 1.5 * PADDING

    @property
    def headroom(self) -> float:
        return len(self.answer) * ANSWER.line_height + PADDING if self.answer else 0

    @property
    def footprint(self) -> float:
        return max([self.width, *map(ANSWER.width, self.answer)])


@frozen
class _Row:
    """Where the cards of one depth go. Edges bend only between rows, so they cross no card."""

    start: float
    """The top of the tallest answer."""
    top: float
    """The top of every box."""
    end: float
    """The bottom of the tallest box."""


def _draw(picture: Sketch) -> str:
    cards = [
        _Card(box, TITLE.wrap(box.title, TITLE_WIDTH, 3), ANSWER.wrap(box.answer, ANSWER_WIDTH, 5) if box.depth else ())
        for box in picture.boxes
    ]
    children: list[list[int]] = [[] for _ in cards]
    for place, box in enumerate(picture.boxes):
        if box.parent is not None:
            children[box.parent].append(place)

    footprints = [card.footprint for card in cards]
    xs = centres(footprints, children)
    span = max(x + footprint / 2 for x, footprint in zip(xs, footprints, strict=True))
    legend, legend_width, legend_height = _legend(picture.legend, max(span, 360))
    width = ceil(max(span, legend_width)) + 2 * MARGIN
    xs = [x + (width - span) / 2 for x in xs]
    rows = _rows(cards, xs, MARGIN + legend_height)
    height = ceil(rows[-1].end) + MARGIN

    size = {"width": width, "height": height}
    parts = [_tag("rect", **size, rx=8, fill=PAPER), legend]  # its own paper keeps it legible on a dark page
    for card, x, below in zip(cards, xs, children, strict=True):
        parts += _edges(card, x, [(cards[child], xs[child]) for child in below], rows)
    parts += [_node(card, x, rows[card.box.depth].top) for card, x in zip(cards, xs, strict=True)]
    return _tag(
        "svg",
        "\n".join(["", *parts, ""]),
        xmlns="http://www.w3.org/2000/svg",
        **size,
        viewBox=f"0 0 {width} {height}",
        role="img",
        aria_label="Decision tree",
        font_family=FONTS,
        text_anchor="middle",
    )


def _rows(cards: list[_Card], xs: list[float], y: float) -> list[_Row]:
    rows = []
    for _, group in groupby(zip(cards, xs, strict=True), key=lambda placed: placed[0].box.depth):
        level = list(group)
        if reaches := [abs(x - xs[card.box.parent]) for card, x in level if card.box.parent is not None]:
            y += round(min(36 + max(reaches) / 10, 120))  # long edges need more room to bend in
        top = y + max(card.headroom for card, _ in level)
        rows.append(_Row(y, top, top + max(card.height for card, _ in level)))
        y = rows[-1].end
    return rows


def _edges(card: _Card, x: float, below: list[tuple[_Card, float]], rows: list[_Row]) -> Iterator[str]:
    """The edges leave a box side by side, as a stream divides."""
    total = sum(child.box.thickness for child, _ in below)
    passed = 0.0
    for child, end in below:
        upper, lower, thickness = rows[card.box.depth], rows[child.box.depth], child.box.thickness
        start = x + (passed + (thickness - total) / 2) * min(1, (card.width - 2 * PADDING) / total)
        passed += thickness
        bend = (upper.end + lower.start) / 2
        path = (
            f"M{start:.1f} {upper.top + card.height:.1f}V{upper.end:.1f}"
            f"C{start:.1f} {bend:.1f} {end:.1f} {bend:.1f} {end:.1f} {lower.start:.1f}V{lower.top - child.headroom:.1f}"
        )
        dashes = {"stroke_dasharray": "4 3"} if child.box.kind == "empty" else {}
        yield _tag("path", d=path, fill="none", stroke=EDGE, stroke_width=thickness, **dashes)


def _node(card: _Card, x: float, top: float) -> str:
    box, width, height = card.box, card.width, card.height
    left = x - width / 2
    frame: dict[str, str | float] = {"width": width, "height": height, "rx": 6, "fill": PAPER, "stroke": box.colour}
    if box.kind == "leaf":
        frame |= {"fill": tint(box.colour), "stroke_width": 1.5}
    elif box.kind == "empty":
        frame |= {"stroke_dasharray": "4 3", "stroke_width": 1.5}

    tooltip = [text[:LONGEST_TOOLTIP] for text in (box.answer, box.title, box.details) if text]
    parts = [_tag("title", escape("\n".join(tooltip), quote=False))]
    if box.kind == "hidden":
        parts.append(_tag("rect", x=left + STACK, y=top + STACK, **frame))
    parts.append(_tag("rect", x=left, y=top, **frame))
    parts += _lines(card.answer, ANSWER, x, top - card.headroom + 2, INK)
    y = top + 0.75 * PADDING
    parts += _lines(card.title, TITLE, x, y, INK)
    y += len(card.title) * TITLE.line_height
    if box.bar:
        parts += _bar(box.bar, left + PADDING, y + PADDING / 2, width - 2 * PADDING)
        y += BAR_HEIGHT + PADDING
    parts += _lines(box.notes, NOTE, x, y, FAINT_INK)
    return _tag("g", "".join(parts), class_=f"ptree-{box.kind}")


def _bar(stretches: Sequence[tuple[str, float]], x: float, y: float, width: float) -> Iterator[str]:
    for colour, share in stretches:
        length = share * width
        yield _tag("rect", x=x, y=y, width=length, height=BAR_HEIGHT, fill=colour)
        if SHARE.width(percent(share, 0)) + 1 <= length:
            yield from _lines([percent(share, 0)], SHARE, x + length / 2, y, ink_on(colour))
        x += length


def _legend(entries: list[tuple[str, str]], room: float) -> tuple[str, float, float]:
    """The legend, in as many rows as it needs; and its width and height."""
    parts, x, y, widest = [], 0.0, 0, 0.0
    for colour, name in entries:
        (line,) = ANSWER.wrap(name, 300, 1)
        length = LEGEND_ROW + ANSWER.width(line)
        if x + length > room:
            x, y = 0, y + LEGEND_ROW
        parts.append(_tag("rect", x=MARGIN + x, y=MARGIN + y, width=13, height=13, rx=3, fill=colour))
        parts += _lines([line], ANSWER, MARGIN + x + LEGEND_ROW - 2, MARGIN + y - 1, INK)
        widest = max(widest, x + length)
        x += length + 2 * PADDING
    return _tag("g", "".join(parts), class_="ptree-legend", text_anchor="start"), widest, y + LEGEND_ROW + PADDING


def _lines(lines: Sequence[str], font: Font, x: float, top: float, colour: str) -> Iterator[str]:
    weight = {"font_weight": "bold"} if font.bold else {}
    for number, line in enumerate(lines):
        baseline = top + (number + 0.5) * font.line_height + 0.36 * font.size
        yield _tag("text", escape(line, quote=False), x=x, y=baseline, font_size=font.size, fill=colour, **weight)


def _tag(name: str, inner: str = "", /, **attributes: str | float) -> str:
    """An element. Users' text goes only into `inner`, already escaped, and never into an attribute."""
    spelt = "".join(
        f' {key.strip("_").replace("_", "-")}="{value if isinstance(value, str) else _pixels(value)}"'
        for key, value in attributes.items()
    )
    return f"<{name}{spelt}>{inner}</{name}>" if inner else f"<{name}{spelt}/>"


def _pixels(length: float) -> str:
    return f"{length:.2f}".rstrip("0").rstrip(".")
