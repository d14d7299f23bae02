"""Plots are read back from matplotlib's own objects."""

import io
import subprocess
import sys
import warnings

import numpy as np
import pytest
from matplotlib import font_manager, pyplot
from matplotlib.colors import to_hex

import ptree
from ptree import plots
from ptree.formats.pictures.palette import tint

MELONS = ptree.textbook.load("watermelon-3.0a")
WAVE = ptree.dataset([[x, x % 7] for x in range(40)], [(x // 10) ** 2 + x % 2 for x in range(40)], regression=True)
SMALL = ptree.Options(criterion="squared_error", max_depth=2)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def rendered(ax):
    """Drawing fails on bad TeX, and warns of a character that no font has."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        ax.figure.savefig(io.BytesIO(), dpi=40)


def test_the_regions_of_figure_4_11():
    tree = ptree.build(MELONS)
    ax = plots.regions(tree, MELONS)
    patches, *points = ax.collections
    colours = {
        key.get_text(): to_hex(each.get_facecolor()[0]) for key, each in zip(ax.get_legend().texts, points, strict=True)
    }
    for row, label in zip(MELONS.rows, MELONS.labels, strict=True):
        (region,) = [i for i, path in enumerate(patches.get_paths()) if path.contains_point(row)]
        assert to_hex(patches.get_facecolor()[region]) == tint(colours[label])
        assert list(row) in points[list(colours).index(label)].get_offsets().tolist()
    top, right = ax.child_axes
    assert [tick.get_text() for tick in top.get_xticklabels()] == ["0.3815", "0.56"]
    assert [tick.get_text() for tick in right.get_yticklabels()] == ["0.126", "0.2045"]
    assert plots.regions(tree, MELONS, ["含糖率", "密度"]).get_xlabel() == "含糖率"


@pytest.mark.skipif(not any("CJK" in path for path in font_manager.findSystemFonts()), reason="no CJK font")
def test_chinese_labels_have_their_glyphs_though_the_font_is_newer_than_matplotlibs_list(monkeypatch):
    older = [font for font in font_manager.fontManager.ttflist if "DejaVu" in font.name]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", older)
    monkeypatch.setattr(plots, "_fonts_for", plots._fonts_for.__wrapped__)
    rendered(plots.regions(ptree.build(MELONS), MELONS))


def test_dates_units_missing_values_and_text_that_looks_like_tex():
    text = "day,$a^$,y\n2024-01-01,5%,_$b^$\n2024-01-03,7%,c\n2024-01-03,,c\n2024-01-09,9%,c\n"
    data = ptree.read_csv(io.StringIO(text))
    ax = plots.regions(ptree.build(data), data)
    rendered(ax)
    assert (ax.get_ylabel(), [key.get_text() for key in ax.get_legend().texts]) == ("$a^$ (%)", ["_$b^$", "c"])
    assert [tick.get_text() for tick in ax.child_axes[0].get_xticklabels()] == ["2024-01-02"]
    assert ax.texts[0].get_text().startswith("3 of 4 rows")


def test_a_crowd_is_sampled():
    data = ptree.dataset(np.random.default_rng(0).random((6000, 2)), np.arange(6000) % 2)
    ax = plots.regions(ptree.build(data, ptree.Options(max_depth=0)), data)
    assert sum(len(each.get_offsets()) for each in ax.collections[1:]) == 5000
    assert ax.texts[0].get_text() == "5,000 of 6,000 rows: a random sample"


def test_steps_and_regions_of_numbers():
    tree, (_, (left, right)) = ptree.build(WAVE, SMALL), pyplot.subplots(1, 2)
    assert plots.steps(tree, WAVE, ax=left) is left
    assert np.interp(range(40), *left.lines[0].get_data()).tolist() == ptree.predict(tree, WAVE)
    assert left.collections[0].get_offsets()[:, 1].tolist() == list(WAVE.labels)
    shades = plots.regions(tree, WAVE, ax=right).collections[0].get_array()
    assert shades.tolist() == [leaf.label for leaf in ptree.leaves(tree)]
    rendered(left)


@pytest.mark.parametrize(
    ("data", "options", "field", "title"),
    [
        (MELONS, ptree.CART, "accuracy", "accuracy"),
        (MELONS, ptree.Options(costs={("是", "否"): 3}), "error", "mean cost"),
        (WAVE, SMALL, "error", "mean squared error"),
        (MELONS, ptree.Options(max_depth=0), "accuracy", "accuracy"),
    ],
)
def test_the_score_along_the_alpha_path(data, options, field, title):
    choice = ptree.choose_alpha(data, options, folds=4, seed=0)
    ax = plots.alpha_path(choice)
    path, chosen = ax.lines
    assert path.get_xydata().tolist() == [[trial.leaves, getattr(trial, field)] for trial in choice.trials]
    assert (chosen.get_xdata(), ax.get_ylabel()) == (len(ptree.leaves(choice.tree)), f"cross-validated {title}")
    rendered(ax)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: plots.regions(ptree.build(data), data), "needs a tree on 2 continuous features"),
        (lambda data: plots.regions(ptree.build(data), data, ["密度", "含糖率"]), "also tests"),
        (lambda data: plots.regions(ptree.build(data), data, ["密度", "糖"]), "no feature '糖'"),
        (lambda data: plots.regions("tree.json", data), "expected a tree"),
        (lambda data: plots.steps(ptree.build(MELONS), data), "for classes, use regions"),
        (lambda data: plots.alpha_path(ptree.build(data)), "choose_alpha"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ptree.PtreeError, match=message):
        call(ptree.textbook.load("watermelon-3.0"))


def test_the_extra_is_named_when_matplotlib_is_absent():
    code = "import sys; sys.modules['matplotlib'] = None; import ptree; ptree.plots"
    assert "plot extra" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
