"""A tree in the DOT language, for Graphviz to lay out."""

from collections.abc import Sequence
from html import escape

from ptree.data.dataset import Dataset
from ptree.data.table import Row
from ptree.formats.pictures.boxes import Measure
from ptree.formats.pictures.layout import Card
from ptree.formats.pictures.lettering import ANSWER, ANSWER_WIDTH, NOTE, TITLE, TITLE_WIDTH
from ptree.formats.pictures.palette import EDGE, FAINT_INK, INK, PAPER, PATH, tint
from ptree.formats.pictures.sketch import LARGEST, sketch
from ptree.tree.nodes import Tree

BAR_WIDTH = 72
MOST_LINES = 20
KEYS_A_ROW = 4
PIXELS_PER_INCH = 96

ROOM = 0.9 * LARGEST
"""Graphviz spreads the same boxes a little wider than we do."""

_STYLES = {"split": "rounded,filled", "leaf": "rounded,filled", "empty": "rounded,dashed", "hidden": "filled"}


def to_dot(
    tree: Tree[object],
    *,
    max_depth: int | None = None,
    horizontal: bool = False,
    measure: Measure | None = None,
    data: Dataset[object] | None = None,
    row: Row | None = None,
) -> str:
    """The picture of `to_svg`, with the same arguments, as input for Graphviz's `dot`, which makes PDF and PNG.

    >>> import ptree
    >>> print(to_dot(ptree.build(ptree.dataset([[1], [2]], ["a", "b"]))))  # doctest: +ELLIPSIS
    digraph tree {
    ...
      n0 -> n1 [label=< ≤ 1.5 >, penwidth=4.5];
    ...
    }
    """
    page = sketch(tree, max_depth, horizontal, measure, data, row, ROOM)
    lines = [
        f'graph [ordering=out, bgcolor="{PAPER}", pad=0.2, fontname="Helvetica", fontsize={ANSWER.size}];',
        f"graph [rankdir={'LR' if horizontal else 'TB'}, nodesep=0.15, ranksep=0.3];",
        f'node [shape=box, margin=0.06, fontname="Helvetica", fontsize={TITLE.size}, fontcolor="{INK}"];',
        f'edge [arrowhead=none, color="{EDGE}", fontname="Helvetica", fontsize={ANSWER.size}, fontcolor="{INK}"];',
    ]
    if max_depth is None and max(page.size) <= LARGEST:  # a row's long path may need more
        lines.append(f"graph [size={LARGEST / PIXELS_PER_INCH - 0.05:.1f}];")
    if page.legend:
        keys = [_key(colour, name) for colour, name, *_ in page.legend]
        legend = "".join(f"<tr>{''.join(keys[i : i + KEYS_A_ROW])}</tr>" for i in range(0, len(keys), KEYS_A_ROW))
        lines.append(f'graph [labelloc=t, labeljust=l, label=<<table border="0" cellpadding="1">{legend}</table>>];')
    lines += [f"n{position} [{_node(card)}];" for position, card in enumerate(page.cards)]
    for parent, children in enumerate(page.children):
        lines += [f"n{parent} -> n{child} [{_edge(page.cards[child])}];" for child in children]
    return "\n  ".join(["digraph tree {", *lines]) + "\n}"


def _key(colour: str, name: str) -> str:
    swatch = f'<td bgcolor="{colour}" width="14"></td>' if colour else "<td></td>"
    return f'{swatch}<td align="left">{_text([name])}  </td>'


def _edge(card: Card) -> str:
    box = card.box
    answer = _text(ANSWER.wrap(box.answer, ANSWER_WIDTH, MOST_LINES))
    style = ", style=dashed" * (box.kind == "empty") + f', color="{PATH}"' * bool(box.on_path)
    return f"label=< {answer} >, penwidth={max(2.5 if box.on_path else 1, box.thickness / 2):.3g}{style}"


def _node(card: Card) -> str:
    box = card.box
    rows = [f"<b>{_text(TITLE.wrap(box.title, TITLE_WIDTH, MOST_LINES))}</b>"]
    if box.bar:
        lengths = [(colour, round(share * BAR_WIDTH)) for colour, share, _ in box.bar]
        cells = "".join(f'<td bgcolor="{colour}" width="{n}" height="9"></td>' for colour, n in lengths if n)
        size = f'fixedsize="true" width="{sum(n for _, n in lengths)}" height="9"'
        rows.append(f'<table border="0" cellspacing="0" cellpadding="0" {size} align="center"><tr>{cells}</tr></table>')
    if card.notes:
        rows.append(f'<font point-size="{NOTE.size}" color="{FAINT_INK}">{_text(card.notes)}</font>')
    table = "".join(f"<tr><td>{row}</td></tr>" for row in rows)
    fill = tint(box.colour) if box.kind == "leaf" else PAPER
    outline = f'color="{PATH}", penwidth=2.5' if box.on_path else f'color="{box.colour}"'
    shape = ", shape=box3d" if box.kind == "hidden" else ""
    label = f'<<table border="0" cellspacing="0">{table}</table>>'
    return f'label={label}, {outline}, fillcolor="{fill}", style="{_STYLES[box.kind]}"{shape}'


def _text(lines: Sequence[str]) -> str:
    r"""Lines of an HTML-like label. Even there Graphviz expands `\N`, and some versions stumble over `]`."""
    return "<br/>".join(escape(line, quote=False).replace("\\", "\\\\").replace("]", "&#93;") for line in lines)
