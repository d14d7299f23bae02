"""SVG is read back as XML, and DOT is given to Graphviz."""

import itertools
import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ptree
from ptree.formats.pictures.layout import GAP, centres
from ptree.formats.wording import show
from ptree.testing import strategies
from tests.formats.samples import ODD_TEXTS, fan, full, stored_tree, tree_saying, without_counts
from tests.support import chain

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def parsed(svg):
    return ElementTree.fromstring(svg.encode())


def groups(svg, *kinds):
    wanted = [f"ptree-{kind}" for kind in kinds or ("split", "leaf", "empty", "hidden")]
    return [group for group in parsed(svg).findall("{*}g") if group.get("class") in wanted]


def texts(element):
    return [text.text for text in element.findall(".//{*}text")]


def extent(rect):
    x, y, width, height = (float(rect.get(key)) for key in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def graphviz(dot, output):
    done = subprocess.run(["dot", f"-T{output}"], input=dot.encode(), capture_output=True, check=True)
    assert b"Warning" not in done.stderr
    return done.stdout.decode()


def test_what_each_node_says():
    svg = ptree.to_svg(stored_tree())
    assert [texts(group) for group in groups(svg)] == [
        ["纹理", "75%", "n = 8"],
        ["= 模糊", "no", "empty"],
        ["= 清晰", "humidity", "67%", "33%", "n = 4.5"],
        ["= 稍糊", "grade", "86%", "n = 3.5"],
        ["≤ 0.3", "yes", "100%", "n = 1"],
        ["> 0.3 or missing", "no", "86%", "n = 3.5"],
        ["= 2.5", "yes", "100%", "n = 0.5"],
        ["≠ 2.5", "no", "100%", "n = 3"],
    ]
    assert groups(svg)[0].find("{*}title").text == "纹理\nno: 6, yes: 2"


def test_bars_follow_the_class_shares_and_edges_the_weights():
    svg = ptree.to_svg(stored_tree())
    (legend,) = groups(svg, "legend")
    _, no, yes = groups(svg)[0].findall("{*}rect")
    assert texts(legend) == ["no", "yes"]
    assert [swatch.get("fill") for swatch in legend.findall("{*}rect")] == [no.get("fill"), yes.get("fill")]
    assert float(no.get("width")) == 3 * float(yes.get("width"))
    empty, clear, blurred, *_ = (float(path.get("stroke-width")) for path in parsed(svg).findall("{*}path"))
    assert 0 < empty < blurred
    assert clear / blurred == pytest.approx(4.5 / 3.5, rel=0.01)


@given(strategies.trees())
def test_every_node_is_on_the_page_and_none_overlap(tree):
    svg = ptree.to_svg(tree, max_depth=ptree.depth(tree))
    boxes = [extent(group.find("{*}rect")) for group in groups(svg)]
    width, height = float(parsed(svg).get("width")), float(parsed(svg).get("height"))
    assert len(boxes) == len(parsed(svg).findall("{*}path")) + 1 == ptree.size(tree)
    assert all(0 < left < right < width and 0 < top < bottom < height for left, top, right, bottom in boxes)
    for a, b in itertools.combinations(boxes, 2):
        assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 300)), min_size=1, max_size=60))
def test_the_layout_keeps_order_and_distance_and_centres_parents(shape):
    widths, children = [width for _, width in shape], [[] for _ in shape]
    for box, (back, _) in enumerate(shape[1:], start=1):
        children[max(0, box - 1 - back)].append(box)
    xs = centres(widths, children)
    assert min(x - width / 2 for x, width in zip(xs, widths, strict=True)) == pytest.approx(0)
    level = [0]
    while level:
        for a, b in itertools.pairwise(level):
            assert xs[b] - xs[a] >= (widths[a] + widths[b]) / 2 + GAP - 1e-9
        for box in filter(children.__getitem__, level):
            assert xs[box] == pytest.approx((xs[children[box][0]] + xs[children[box][-1]]) / 2)
        level = [child for box in level for child in children[box]]


@pytest.mark.parametrize("text", ODD_TEXTS, ids=ascii)
def test_odd_text_stays_text_in_svg(text):
    svg = ptree.to_svg(tree_saying(text))
    assert {each.tag.split("}")[1] for each in parsed(svg).iter()} == {"svg", "g", "title", "rect", "path", "text"}
    assert texts(groups(svg, "legend")[0]) == [show(text), "other"]


@needs_dot
def test_odd_text_stays_text_in_graphviz():
    drawn = graphviz("\n".join(ptree.to_dot(tree_saying(text)) for text in ODD_TEXTS), "svg")
    for text, page in zip(ODD_TEXTS, drawn.split("</svg>")[:-1], strict=True):
        picture = parsed(page[page.index("<svg") :] + "</svg>")
        nodes = [group for group in picture.findall(".//{*}g") if group.get("class") == "node"]
        assert len(nodes) == 3
        assert "".join(texts(nodes[0])[:-1]).replace(" ", "") == show(text).replace(" ", "")


@needs_dot
@pytest.mark.parametrize(
    ("tree", "nodes"), [(stored_tree(), 8), (without_counts(), 3), (chain(0), 1), (chain(3000), 33), (fan(200), 65)]
)
def test_graphviz_draws_the_same_nodes_from_left_to_right(tree, nodes):
    graph = json.loads(graphviz(ptree.to_dot(tree), "json0"))
    assert len(graph["objects"]) == len(groups(ptree.to_svg(tree))) == nodes
    for _, edges in itertools.groupby(graph.get("edges", []), key=lambda edge: edge["tail"]):
        xs = [float(graph["objects"][edge["head"]]["pos"].split(",")[0]) for edge in edges]
        assert xs == sorted(xs)


def test_long_labels_are_cut_short_but_whole_in_the_tooltip():
    name = "担任班委情况" * 30
    root = groups(ptree.to_svg(tree_saying(name)))[0]
    assert texts(root)[2].endswith("…")
    assert float(root.find("{*}rect").get("width")) < 220
    assert root.find("{*}title").text.startswith(name)


def test_the_heaviest_classes_get_the_colours():
    tree = ptree.build(ptree.dataset([[i] for i in range(30)], range(30), range(1, 31)))
    (legend,) = groups(ptree.to_svg(tree), "legend")
    assert texts(legend) == [*map(str, range(20, 30)), "20 other classes"]
    assert len({swatch.get("fill") for swatch in legend.findall("{*}rect")}) == 11


@pytest.mark.parametrize(("max_depth", "markers", "note"), [(None, 64, "+ 4 leaves"), (0, 1, "+ 256 leaves")])
def test_markers_say_what_is_hidden(max_depth, markers, note):
    svg = ptree.to_svg(full(8), max_depth=max_depth)
    assert [texts(group)[-1] for group in groups(svg, "hidden")] == [note] * markers


def test_a_wide_root_shows_its_heaviest_branches():
    svg = ptree.to_svg(fan(1000))
    (marker,) = groups(svg, "hidden")
    assert [texts(group)[0] for group in groups(svg, "leaf")] == [f"= id{i:05}" for i in range(937, 1000)]
    assert {"937 more branches", f"n = {937 * 938 // 2}", "+ 937 leaves"} <= set(texts(marker))


def test_a_deep_tree_can_be_drawn_whole():
    assert len(groups(ptree.to_svg(chain(3000), max_depth=3000), "leaf")) == 3001


def test_a_notebook_gets_a_picture_of_bounded_size():
    assert stored_tree()._repr_svg_() == ptree.to_svg(stored_tree())
    for tree in (chain(3000), full(12), fan(1000), chain(0)):
        assert 0 < len(groups(tree._repr_svg_(), "leaf", "hidden")) <= 24
