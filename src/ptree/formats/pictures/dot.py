"""A tree in the DOT language, for Graphviz to lay out."""

from collections.abc import Sequence
from html import escape

from ptree.formats.pictures.lettering import ANSWER, ANSWER_WIDTH, NOTE, TITLE, TITLE_WIDTH
from ptree.formats.pictures.palette import EDGE, FAINT_INK, INK, PAPER, tint
from ptree.formats.pictures.sketch import Box, sketch
from ptree.tree.nodes import Tree

BAR_WIDTH = 72
MOST_LINES = 20

_STYLES = {"split": "rounded,filled", "leaf": "rounded,filled", "empty": "rounded,dashed", "hidden": "filled"}


def to_dot(tree: Tree[object], *, max_depth: int | None = None) -> str:
    """The picture of `to_svg` as input for Graphviz's `dot`, which makes PDF and PNG. `max_depth` is the same.

    >>> import ptree
    >>> print(to_dot(ptree.build(ptree.dataset([[1], [2]], ["a", "b"]))))  # doctest: +ELLIPSIS
    digraph tree {
    ...
      n0 -> n1 [label=< ≤ 1.5 >, penwidth=4.5];
    ...
    }
    """
    picture = sketch(tree, max_depth)
    legend = "".join(
        f'<tr><td bgcolor="{colour}" width="14"></td><td align="left">{_text(ANSWER.wrap(name, 300, 1))}</td></tr>'
        for colour, name in picture.legend
    )
    lines = [
        f'graph [ordering=out, bgcolor="{PAPER}", pad=0.2, fontname="Helvetica", fontsize={ANSWER.size}];',
        f'graph [labelloc=t, labeljust=l, label=<<table border="0" cellpadding="1">{legend}</table>>];',
        f'node [shape=box, margin=0.06, fontname="Helvetica", fontsize={TITLE.size}, fontcolor="{INK}"];',
        f'edge [arrowhead=none, color="{EDGE}", fontname="Helvetica", fontsize={ANSWER.size}, fontcolor="{INK}"];',
    ]
    for place, box in enumerate(picture.boxes):
        lines.append(f"n{place} [{_node(box)}];")
        if box.parent is not None:
            answer = _text(ANSWER.wrap(box.answer, ANSWER_WIDTH, MOST_LINES))
            dashes = ", style=dashed" if box.kind == "empty" else ""
            lines.append(
                f"n{box.parent} -> n{place} [label=< {answer} >, penwidth={max(1, box.thickness / 2):.3g}{dashes}];"
            )
    return "\n  ".join(["digraph tree {", *lines]) + "\n}"


def _node(box: Box) -> str:
    rows = [f"<b>{_text(TITLE.wrap(box.title, TITLE_WIDTH, MOST_LINES))}</b>"]
    if box.bar:
        lengths = [(colour, round(share * BAR_WIDTH)) for colour, share in box.bar]
        cells = "".join(f'<td bgcolor="{colour}" width="{n}" height="9"></td>' for colour, n in lengths if n)
        size = f'fixedsize="true" width="{sum(n for _, n in lengths)}" height="9"'
        rows.append(f'<table border="0" cellspacing="0" cellpadding="0" {size} align="center"><tr>{cells}</tr></table>')
    rows += [f'<font point-size="{NOTE.size}" color="{FAINT_INK}">{_text([note])}</font>' for note in box.notes]
    table = "".join(f"<tr><td>{row}</td></tr>" for row in rows)
    fill = tint(box.colour) if box.kind == "leaf" else PAPER
    shape = ", shape=box3d" if box.kind == "hidden" else ""
    label = f'<<table border="0" cellspacing="0">{table}</table>>'
    return f'label={label}, color="{box.colour}", fillcolor="{fill}", style="{_STYLES[box.kind]}"{shape}'


def _text(lines: Sequence[str]) -> str:
    r"""Lines of an HTML-like label. Even there Graphviz expands `\N`, and some versions stumble over `]`."""
    return "<br/>".join(escape(line, quote=False).replace("\\", "\\\\").replace("]", "&#93;") for line in lines)
