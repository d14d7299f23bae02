"""A tree as SVG. It has no script, style sheet or id, so any number of them can be put into one page."""

from collections.abc import Iterator, Sequence
from html import escape
from math import fsum

from ptree.data.dataset import Dataset
from ptree.data.table import Row
from ptree.formats.pictures.boxes import Measure
from ptree.formats.pictures.layout import BAR_HEIGHT, LEGEND_ROW, PADDING, Page
from ptree.formats.pictures.lettering import ANSWER, NOTE, SHARE, TITLE, Font
from ptree.formats.pictures.palette import EDGE, FAINT_INK, INK, PAPER, PATH, Stretch, ink_on, tint
from ptree.formats.pictures.sketch import sketch
from ptree.tree.nodes import DiscreteSplit, Leaf, ThresholdSplit, Tree, picture

FONTS = "Helvetica, Arial, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
STACK = 4
"""How far the sheet behind a marker sticks out."""
OFF_THE_PATH = {"opacity": 0.7}
LONGEST_TOOLTIP = 1000


def to_svg(
    tree: Tree[object],
    *,
    max_depth: int | None = None,
    horizontal: bool = False,
    measure: Measure | None = None,
    data: Dataset[object] | None = None,
    row: Row | None = None,
) -> str:
    """A picture of the tree, with class shares in each node and edges as thick as their weight.

    It shows as much as fits in 1,600 pixels or, with `max_depth`, every node down to that depth. Markers
    say how many leaves are hidden. A `horizontal` tree grows from left to right. The path of a `row` stands out.

    `measure` writes a figure in each node: `"entropy"`, `"gini"`, `"gain"` or `"gini_gain"`; or for a regression tree
    `"impurity"` or `"gain"`. Where rows with missing values were divided, a gain needs the training `data`.

    >>> import ptree
    >>> picture = to_svg(ptree.build(ptree.dataset([[1], [2]], ["a", "b"])), measure="gain")
    >>> picture.startswith("<svg"), "≤ 1.5" in picture, "gain 1.000" in picture
    (True, True, True)
    """
    page = sketch(tree, max_depth, horizontal, measure, data, row)
    width, height = page.size
    size, positions = {"width": width, "height": height}, range(len(page.cards))
    parts = [_tag("rect", **size, rx=8, fill=PAPER), _legend(page)]  # its own paper keeps it legible on a dark page
    edges = [edge for i in positions for edge in _edges(page, i)]
    parts += sorted(edges, key=lambda edge: PATH in edge)  # the row's path lies on top
    parts += [_node(page, i) for i in positions]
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


for _kind in Leaf, DiscreteSplit, ThresholdSplit:
    picture.register(_kind, to_svg)


def _edges(page: Page, parent: int) -> Iterator[str]:
    """The edges leave a box side by side, as a stream divides."""
    card, upper = page.cards[parent], page.levels[parent]
    total = fsum(page.cards[child].box.thickness for child in page.children[parent])

    def point(along: float, across: float) -> str:
        return f"{along:.1f} {across:.1f}" if page.horizontal else f"{across:.1f} {along:.1f}"

    passed = 0.0
    for child in page.children[parent]:
        box, lower, end = page.cards[child].box, page.levels[child], page.centres[child]
        offset = passed + (box.thickness - total) / 2
        start = page.centres[parent] + offset * min(1, (card.across - 2 * PADDING) / total)
        passed += box.thickness
        bend = (upper.end + lower.start) / 2
        path = (
            f"M{point(upper.front + card.along, start)}L{point(upper.end, start)}"
            f"C{point(bend, start)} {point(bend, end)} {point(lower.start, end)}"
            f"L{point(lower.front - page.cards[child].headroom, end)}"
        )
        dashes = {"stroke_dasharray": "4 3"} if box.kind == "empty" else {}
        colour, thickness = (PATH, max(3, box.thickness)) if box.on_path else (EDGE, box.thickness)
        yield _tag("path", d=path, fill="none", stroke=colour, stroke_width=thickness, **dashes)


def _node(page: Page, position: int) -> str:
    card, centre, front = page.cards[position], page.centres[position], page.levels[position].front
    box, width, height = card.box, card.width, card.height
    if page.horizontal:
        left, top = front, centre - height / 2
        answer_at = front - card.headroom / 2, centre - len(card.answer) * ANSWER.line_height / 2
    else:
        left, top = centre - width / 2, front
        answer_at = centre, front - card.headroom + 2

    frame: dict[str, str | float] = {"width": width, "height": height, "rx": 6, "fill": PAPER, "stroke": box.colour}
    if box.kind == "leaf":
        frame |= {"fill": tint(box.colour), "stroke_width": 1.5}
    elif box.kind == "empty":
        frame |= {"stroke_dasharray": "4 3", "stroke_width": 1.5}
    if box.on_path:
        frame |= {"stroke": PATH, "stroke_width": 2.5}

    tooltip = [text[:LONGEST_TOOLTIP] for text in (box.answer, box.title, box.details) if text]
    parts = [_tag("title", escape("\n".join(tooltip), quote=False))]
    if box.kind == "hidden":
        parts.append(_tag("rect", x=left + STACK, y=top + STACK, **frame))
    parts.append(_tag("rect", x=left, y=top, **frame))
    parts += _lines(card.answer, ANSWER, *answer_at, INK)
    x, y = left + width / 2, top + 0.75 * PADDING
    parts += _lines(card.title, TITLE, x, y, INK)
    y += len(card.title) * TITLE.line_height
    if box.bar:
        parts += _bar(box.bar, left + PADDING, y + PADDING / 2, width - 2 * PADDING)
        y += BAR_HEIGHT + PADDING
    parts += _lines(card.notes, NOTE, x, y, FAINT_INK)
    return _tag("g", "".join(parts), class_=f"ptree-{box.kind}", **OFF_THE_PATH if box.on_path is False else {})


def _bar(stretches: Sequence[Stretch], x: float, y: float, width: float) -> Iterator[str]:
    for colour, share, text in stretches:
        length = share * width
        yield _tag("rect", x=x, y=y, width=length, height=BAR_HEIGHT, fill=colour)
        if text and SHARE.width(text) + 1 <= length:
            yield from _lines([text], SHARE, x + length / 2, y, ink_on(colour))
        x += length


def _legend(page: Page) -> str:
    parts = []
    for colour, name, x, y in page.legend:
        if colour:
            parts.append(_tag("rect", x=x, y=y, width=13, height=13, rx=3, fill=colour))
        parts += _lines([name], ANSWER, x + (LEGEND_ROW - 2) * bool(colour), y - 1, INK)
    return _tag("g", "".join(parts), class_="ptree-legend", text_anchor="start")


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
