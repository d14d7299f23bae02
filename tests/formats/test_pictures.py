"""SVG is read back as XML, and DOT is given to Graphviz."""

import itertools
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ptree
from ptree.formats.pictures.layout import SPACING, centres
from ptree.formats.pictures.palette import PATH
from ptree.formats.wording import show
from ptree.testing import strategies
from tests.formats.samples import (
    ODD_TEXTS,
    fan,
    full,
    steps,
    stored_tree,
    tree_saying,
    with_costs,
    with_surrogates,
    without_counts,
)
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


@given(strategies.trees(), st.booleans())
def test_every_node_is_on_the_page_and_none_overlap(tree, horizontal):
    svg = ptree.to_svg(tree, max_depth=ptree.depth(tree), horizontal=horizontal)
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
            assert xs[b] - xs[a] >= (widths[a] + widths[b]) / 2 + SPACING - 1e-9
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
    ("tree", "nodes"),
    [(stored_tree(), 8), (without_counts(), 3), (chain(0), 1), (steps(1, 1), 3), (with_surrogates(), 5)],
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


@pytest.mark.parametrize(("max_depth", "markers", "note"), [(6, 64, "+ 4 leaves"), (0, 1, "+ 256 leaves")])
def test_markers_say_what_is_hidden(max_depth, markers, note):
    svg = ptree.to_svg(full(8), max_depth=max_depth)
    assert [texts(group)[-1] for group in groups(svg, "hidden")] == [note] * markers


def test_a_wide_root_shows_its_heaviest_branches():
    svg = ptree.to_svg(fan(1000))
    (marker,), drawn = groups(svg, "hidden"), [texts(group)[0] for group in groups(svg, "leaf")]
    rest = 1000 - len(drawn)
    assert len(drawn) > 10
    assert drawn == [f"= id{i:05}" for i in range(rest, 1000)]
    assert {f"{rest} more branches", f"weight {rest * (rest + 1) // 2}", f"+ {rest} leaves"} <= set(texts(marker))


def test_a_deep_tree_can_be_drawn_whole():
    assert len(groups(ptree.to_svg(chain(3000), max_depth=3000), "leaf")) == 3001


def large_trees():
    random = np.random.default_rng(0)
    names = ["担任班委情况" * 9, "a feature with a name that goes on and on and on", "x"]
    rows = [[f"{'很长的值' * 9}{a}", f"value {b} of many", x] for a, b, x in random.integers(0, (9, 40, 999), (400, 3))]
    data = ptree.dataset(rows, [f"class number {i}" for i in random.integers(0, 12, 400)], names=names)
    return [chain(300), full(9), fan(300), ptree.build(data), ptree.build(data, ptree.CART), steps(*range(60))]


LARGE = large_trees()


@pytest.mark.parametrize("horizontal", [False, True])
@pytest.mark.parametrize("tree", LARGE, ids=range(len(LARGE)))
def test_a_large_tree_fits_a_slide_and_accounts_for_every_leaf(tree, horizontal):
    svg = ptree.to_svg(tree, horizontal=horizontal, measure="gain")
    assert float(parsed(svg).get("width")) <= 1600
    assert float(parsed(svg).get("height")) <= 1000
    assert len(groups(svg)) >= 7
    hidden = [int(texts(group)[-1].split()[1]) for group in groups(svg, "hidden")]
    assert sum(hidden) + len(groups(svg, "leaf", "empty")) == len(ptree.leaves(tree))


@needs_dot
@pytest.mark.parametrize("horizontal", [False, True])
def test_graphviz_fits_a_slide_without_shrinking_the_text(horizontal):
    drawn = graphviz("\n".join(ptree.to_dot(tree, horizontal=horizontal) for tree in LARGE), "svg")
    sizes = re.findall(r'<svg width="(\d+)pt" height="(\d+)pt".*?scale\(([\d.]+)', drawn, re.DOTALL)
    assert len(sizes) == len(LARGE)
    for width, height, scale in sizes:  # a point is 4/3 of a pixel
        assert max(int(width), int(height)) * 4 / 3 <= 1600
        assert float(scale) * 4 / 3 >= 0.85


def test_a_notebook_shows_the_picture():
    assert all(tree._repr_svg_() == ptree.to_svg(tree) for tree in (stored_tree(), chain(0), chain(300)))


def test_left_to_right():
    boxes = [extent(group.find("{*}rect")) for group in groups(ptree.to_svg(without_counts(), horizontal=True))]
    (_, _, root_right, _), (left, _, _, first_bottom), (_, second_top, _, _) = boxes
    assert root_right < left
    assert first_bottom < second_top
    assert "rankdir=LR" in ptree.to_dot(without_counts(), horizontal=True)


def notes(tree, word, **wishes):
    return [text for group in groups(ptree.to_svg(tree, **wishes)) for text in texts(group) if text.startswith(word)]


def test_the_measures_are_the_books():
    tree = ptree.build(ptree.textbook.load("watermelon-2.0"))
    assert notes(tree, "gain", measure="gain") == [f"gain {n}" for n in ("0.381", "0.458", "0.722", "0.252", "1.000")]
    assert notes(tree, "entropy", measure="entropy")[:2] == ["entropy 0.998", "entropy 0.000"]
    assert notes(tree, "Gini", measure="gini")[0] == f"Gini {2 * 8 * 9 / 17**2:.3f}"
    cart = ptree.build(ptree.textbook.load("watermelon-2.0"), ptree.CART)
    assert notes(cart, "Gini", measure="gini_gain")[0] == f"Gini gain {2 * 8 * 9 / 17**2 - 0.285948:.3f}"
    assert "gain 0.381" in ptree.to_dot(tree, measure="gain")


def test_a_gain_over_divided_rows_needs_the_data():
    data = ptree.textbook.load("watermelon-2.0a")
    tree, figure_4_9 = ptree.build(data), ["0.424", "0.323", "0.388", "0.381", "0.437", "0.985", "0.902"]
    assert notes(tree, "gain", measure="gain", data=data) == [f"gain {n}" for n in figure_4_9]
    assert notes(tree, "gain", measure="gain") == []
    assert len(notes(tree, "decrease", measure="gain")) == 7
    with pytest.raises(ptree.PtreeError, match="grown on"):
        ptree.to_svg(tree, measure="gain", data=data.take(range(10)))


@pytest.mark.parametrize("policy", ["majority", "surrogate"])
def test_a_figure_that_counts_rows_kept_whole_is_not_called_the_gain(policy):
    data = ptree.dataset([[1, 0], [2, 0], [3, 0], [4, 0], [None, 1], [None, 1]], list("aabbba"))
    tree = ptree.build(data, ptree.Options(missing_policy=policy))
    # The root gains 4/6 of a bit. With the two rows in its first child, it is 1 - 4/6 × Ent(3, 1) = 0.459 purer.
    assert notes(tree, ("gain", "decrease"), measure="gain", data=data) == ["decrease 0.459", "gain 0.311"]
    assert notes(tree, ("gain", "decrease"), measure="gain") == ["decrease 0.459", "decrease 0.311"]


def test_gains_can_be_drawn_on_a_tree_of_rpart_whose_priors_changed_its_weights():
    data = ptree.dataset([[x] for x in range(7)], list("aaabbab"))
    tree = ptree.build(data, ptree.peers.rpart.options(minsplit=2, prior=[0.2, 0.8]))
    assert any(node.children and node.missing is None for node in ptree.subtrees(tree))
    assert len(notes(tree, "gain", measure="gain", data=data)) == ptree.size(tree) - len(ptree.leaves(tree))


@pytest.mark.parametrize(
    ("tree", "measure", "message"),
    [(chain(1), "impurity", "entropy, gini"), (steps(1, 2), "gini", "impurity"), (without_counts(), "gain", "recount")],
)
def test_a_measure_that_the_tree_has_not(tree, measure, message):
    with pytest.raises(ptree.PtreeError, match=message):
        ptree.to_svg(tree, measure=measure)


def on_path(svg):
    return [texts(group) for group in groups(svg) if not group.get("opacity")]


def test_a_rows_path_stands_out():
    svg = ptree.to_svg(stored_tree(), row=["清晰", 0.25, 1])
    assert [each[-1] for each in on_path(svg)] == ["the row: 清晰", "the row: 0.25", "n = 1"]
    assert [path.get("stroke") for path in parsed(svg).findall("{*}path")].count(PATH) == 2
    assert ptree.to_dot(stored_tree(), row=["清晰", 0.25, 1]).count(f'color="{PATH}"') == 1 + 3 + 2  # with the legend
    ends = on_path(ptree.to_svg(stored_tree(), row=[None, None, 2.5]))[-2:]
    assert [each[-1] for each in ends] == [f"{4.5 / 8:.1%} of the row", f"{3.5 / 8:.1%} of the row"]


def test_a_rows_path_is_drawn_to_its_leaf_however_light_or_deep():
    assert on_path(ptree.to_svg(fan(1000), row=["id00003"]))[-1][0] == "= id00003"
    assert on_path(ptree.to_svg(chain(300), row=[41]))[-1][:2] == ["≤ 41.5", "b"]


def test_a_regression_tree():
    tree = steps(1, 4, 10, unit="{} kg")
    assert [texts(group) for group in groups(ptree.to_svg(tree, measure="gain"))][:3] == [
        ["x", "mean 5 kg", "n = 3", "gain 8"],
        ["≤ 0.5", "1 kg", "n = 1"],
        ["> 0.5", "x", "mean 7 kg", "n = 2", "gain 9"],
    ]
    assert notes(tree, "variance", measure="impurity")[:3] == ["variance 14", "variance 0", "variance 9"]
    lengths = [float(group.findall("{*}rect")[1].get("width")) for group in groups(ptree.to_svg(tree), "leaf")]
    assert lengths == sorted(set(lengths))


def test_costs_surrogates_and_missing_values():
    assert notes(with_costs(), "cost") == ["cost 4", "cost 5"]
    root, *others = groups(ptree.to_svg(with_surrogates()))
    assert texts(root)[-2:] == ["2 surrogates; the first:", "z"]
    assert root.find("{*}title").text.endswith("if x is missing: z > 7 | <= 7, then c = p | = q")
    assert [texts(group)[0] for group in others] == ["≤ 1.5", "> 1.5 or still missing", "is known", "is missing"]


@pytest.mark.parametrize("draw", [ptree.to_svg, ptree.to_dot])
def test_a_picture_names_its_target(draw):
    tree = ptree.build(ptree.dataset([{"x": 1, "R&D": "a"}, {"x": 2, "R&D": "b"}], "R&D"))
    assert ">R&amp;D:" in draw(tree)
