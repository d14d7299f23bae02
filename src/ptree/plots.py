"""Plots of trees over their data, and of the choice of alpha. They need the `plot` extra.

Each draws on the `Axes` that it is given, or on a new figure, and returns them: `.figure.savefig("tree.png")`.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from math import inf
from typing import NamedTuple, cast

import numpy as np
from attrs import evolve

from ptree.analysis import AlphaChoice, Interval, rules
from ptree.arrays import Floats, Mask
from ptree.data.align import align
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.formats.pictures.palette import FAINT_INK, HIGH, INK, LOW, OUTLINE, PAPER, PATH, Palette, palette_of, tint
from ptree.formats.thresholds import continuous, has_days
from ptree.formats.wording import printable, show_bound
from ptree.tree import Continuous, Leaf, ThresholdSplit, Tree, subtrees
from ptree.tree.nodes import require_tree
from ptree.tree.notation import DAY

try:
    from matplotlib import dates, font_manager, pyplot
    from matplotlib.axes import Axes
    from matplotlib.collections import PathCollection, PolyCollection
    from matplotlib.colors import LinearSegmentedColormap, Normalize
    from matplotlib.text import Text
    from matplotlib.ticker import NullLocator, PercentFormatter
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "ptree.plots needs matplotlib: install ptree with its plot extra, or pip install matplotlib", name=error.name
    ) from error

__all__ = ["alpha_path", "regions", "steps"]

MARKERS = "os^Dv<>Ph*."
"""With the colours, so that classes differ in black and white too."""
MOST_CUTS_NAMED = 8
MOST_POINTS = 5000
"""More would hide the tree."""


def regions(
    tree: Tree[object], data: Dataset[object], features: Sequence[str] | None = None, *, ax: Axes | None = None
) -> Axes:
    """The region of each leaf of a tree on two continuous features, under the rows of `data`.

    `features` names the two, across and up. By default they are the ones that the tree tests, in feature order.

    >>> import ptree
    >>> melons = ptree.textbook.load("watermelon-3.0a")
    >>> regions(ptree.build(melons), melons).get_xlabel()
    '密度'
    """
    (across, up), data, shown = _scene(tree, data, features, 2)
    ax = ax or _new_axes()
    cells = [(leaf, x, y) for leaf, (x, y) in _extents(tree, (across, up))]
    corners = [[(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])] for _, x, y in cells]
    patches = PolyCollection(corners, edgecolors=FAINT_INK, linewidths=0.9 if len(cells) < 100 else 0.3)
    ax.add_collection(patches)

    palette, x, y = palette_of(tree), across.values[shown], up.values[shown]
    if isinstance(palette, Palette):
        patches.set_facecolor([tint(palette.colour(leaf.label)) for leaf, *_ in cells])
        palette = Palette(data.classes, palette.coloured)  # the data may have classes that the tree has not
        colours = np.array([palette.colour(label) for label in data.classes])[data.targets[shown]]
        points, names = [], []
        for (colour, name), marker in zip(palette.legend(), MARKERS, strict=False):
            points.append(_scatter(ax, x[colours == colour], y[colours == colour], len(x), colour, marker))
            names.append(name)
        legend = ax.legend(points, [""] * len(names), loc="upper left", bbox_to_anchor=(1.1, 1), frameon=False)
        for key in legend.legend_handles:
            cast(PathCollection, key).set_sizes([40])  # however small the points are
        for text, name in zip(legend.get_texts(), names, strict=True):
            _write(text, name)
    else:
        numbers = np.append(data.numbers[shown], [palette.lowest, palette.highest])
        scale, blues = (
            Normalize(numbers.min(), numbers.max()),
            LinearSegmentedColormap.from_list("", [PAPER, LOW, HIGH]),
        )
        patches.set(array=[leaf.label for leaf, *_ in cells], cmap=blues, norm=scale)
        _scatter(ax, x, y, len(x), blues(scale(data.numbers[shown])), edge=INK)
        _write(ax.figure.colorbar(patches, ax=ax, pad=0.03).ax.yaxis.label, _target_title(tree))
    _label(ax, (across, up), shown)
    return ax


def steps(tree: Tree[float], data: Dataset[float], feature: str | None = None, *, ax: Axes | None = None) -> Axes:
    """What a regression tree on one continuous feature predicts, as steps over the rows of `data`.

    >>> import ptree
    >>> data = ptree.dataset([[1], [2], [3]], [5, 5, 8], regression=True)
    >>> steps(ptree.build(data, ptree.REGRESSION), data).lines[0].get_ydata().tolist()
    [5.0, 5.0, 8.0, 8.0]
    """
    require_tree(tree)
    if not tree.schema.regression:
        raise PtreeError("steps draws a regression tree; for classes, use regions")
    (across,), table, shown = _scene(tree, data, None if feature is None else [feature], 1)
    ax = ax or _new_axes()
    points = _scatter(ax, across.values[shown], table.numbers[shown], int(shown.sum()), OUTLINE)
    ends = [(end, leaf.number) for leaf, (span,) in _extents(tree, [across]) for end in span]
    (line,) = ax.plot(*zip(*ends, strict=True), color=PATH, linewidth=2)
    ax.legend([points, line], ["rows", "tree"], loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    _write(ax.yaxis.label, _target_title(tree))
    _label(ax, [across], shown)
    return ax


def alpha_path(choice: AlphaChoice[object], *, ax: Axes | None = None) -> Axes:
    """The cross-validated score of each tree on the alpha path, by its number of leaves, with the alphas on top.

    >>> import ptree
    >>> choice = ptree.choose_alpha(ptree.textbook.load("watermelon-2.0"), ptree.CART, folds=5, seed=0)
    >>> alpha_path(choice).get_ylabel()
    'cross-validated accuracy'
    """
    if not isinstance(choice, AlphaChoice):
        raise PtreeError(f"expected the result of choose_alpha, not a {type(choice).__name__}")
    ax = ax or _new_axes()
    trials, schema = choice.trials, choice.tree.schema
    by_accuracy = not schema.regression and not schema.costs
    sizes = np.array([trial.leaves for trial in trials])
    scores = np.array([trial.accuracy if by_accuracy else trial.error for trial in trials])
    errors = np.array([trial.standard_error for trial in trials])
    ax.fill_between(sizes, scores - errors, scores + errors, color=tint(HIGH), label="± one standard error")
    ax.plot(sizes, scores, color=HIGH, marker="o", markersize=4 if len(trials) < 60 else 0)
    chosen = max(i for i, trial in enumerate(trials) if trial.alpha == choice.alpha)
    about = f"chosen: alpha {_short(choice.alpha)}, {sizes[chosen]:,} {'leaf' if sizes[chosen] == 1 else 'leaves'}"
    ax.plot(sizes[chosen], scores[chosen], "o", markersize=11, color=PATH, fillstyle="none", mew=2, label=about)

    loss = {None: "cost", "poisson": "half Poisson deviance"}.get(schema.criterion, str(schema.criterion))
    score = "accuracy" if by_accuracy else f"mean {loss.replace('_', ' ')}"
    ax.set(xscale="log", xlabel="leaves", ylabel=f"cross-validated {score}")
    if by_accuracy:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    # Ticks stand at trees of the path, far enough apart to be read.
    named = _spread(np.log(sizes), np.log(sizes.max()) / 9, first=chosen)
    top = ax.secondary_xaxis("top", xlabel="alpha")
    ax.set_xticks(sizes[named], [f"{size:,}" for size in sizes[named]])
    top.set_xticks(sizes[named], [_short(trials[i].alpha) for i in named], fontsize="small")
    for axis in ax.xaxis, top.xaxis:
        axis.set_minor_locator(NullLocator())
    ax.grid(alpha=0.3)
    ax.legend()
    return ax


class _Axis(NamedTuple):
    """A feature along one side of a plot, which counts dates in days."""

    feature: Continuous
    values: Floats
    cuts: list[float]
    """The tree's thresholds."""
    low: float
    high: float

    def at(self, number: float) -> float:
        return min(max(number / DAY if self.feature.dates else number, self.low), self.high)


def _scene(
    tree: Tree[object], data: Dataset[object], names: Sequence[str] | None, count: int
) -> tuple[list[_Axis], Dataset[object], Mask]:
    """The sides of the plot, the data as the tree reads it, and which of its rows have a place in the plot."""
    splits = [node for node in subtrees(tree) if not isinstance(node, Leaf)]
    schema, tested = tree.schema, {node.feature for node in splits}
    numeric = [feature.name for feature in schema.features if isinstance(feature, Continuous)]
    wanted = f"{count} continuous feature{'s' * (count > 1)}"
    if names is None:
        spare = [name for name in numeric if name not in tested][: max(0, count - len(tested))]
        names = [name for name in schema.names if name in tested or name in spare]
    if (
        isinstance(names, str)
        or not len(names) == len(set(names)) == count
        or not all(isinstance(schema[name], Continuous) for name in names)
    ):
        raise PtreeError(f"this plot needs a tree on {wanted}, not on {names!r}")
    if others := sorted(tested - set(names)):
        raise PtreeError(f"the tree also tests {others}; grow it on the {wanted} of the plot alone")

    data = align(data, schema)
    shown = (data.weights > 0) & ~np.isnan(data.cells[[schema.position(name) for name in names]]).any(axis=0)
    if not shown.any():
        raise PtreeError(f"no row has a value for each of {list(names)}, so there is nothing to plot")

    def side(name: str) -> _Axis:
        feature = continuous(name, schema)
        values = data.cells[schema.position(name)] / (DAY if feature.dates else 1)
        low, high = values[shown].min(), values[shown].max()
        margin = 0.06 * (high - low) or 0.06 * abs(low) or 1
        cuts = {node.threshold for node in splits if node.feature == name and isinstance(node, ThresholdSplit)}
        return _Axis(feature, values, sorted(cuts), low - margin, high + margin)

    sides = [side(name) for name in names]
    shown[np.random.default_rng(0).permutation(shown.nonzero()[0])[MOST_POINTS:]] = False
    return sides, data, shown


def _extents(tree: Tree[object], sides: Sequence[_Axis]) -> Iterable[tuple[Leaf[object], list[tuple[float, float]]]]:
    """Each leaf that has any room in the plot, and its span along each side."""
    for rule in rules(tree):
        limits = {each.feature: (each.low, each.high) for each in rule.conditions if isinstance(each, Interval)}
        spans = [limits.get(side.feature.name, (-inf, inf)) for side in sides]
        spans = [(side.at(low), side.at(high)) for side, (low, high) in zip(sides, spans, strict=True)]
        if all(low < high for low, high in spans):
            yield rule.leaf, spans


def _new_axes() -> Axes:
    return pyplot.subplots(figsize=(8, 5), dpi=150, layout="constrained")[1]


def _scatter(
    ax: Axes, x: Floats, y: Floats, crowd: int, colour: str | Floats, marker: str = "o", edge: str = PAPER
) -> PathCollection:
    """Rows as points: the larger the crowd in the whole plot, the smaller they are."""
    size = float(min(60, 700 / np.sqrt(crowd)))
    return ax.scatter(x, y, size, color=colour, marker=marker, edgecolors=edge, linewidths=size / 100)


def _label(ax: Axes, sides: Sequence[_Axis], shown: Mask) -> None:
    """Limits, titles and ticks; and the thresholds, on the far side."""
    for side, axis, limits in zip(sides, (ax.xaxis, ax.yaxis), ("xlim", "ylim"), strict=False):
        feature = side.feature
        far = ax.secondary_xaxis("top").xaxis if axis is ax.xaxis else ax.secondary_yaxis("right").yaxis
        ax.set(**{limits: (side.low, side.high)})
        _write(axis.label, _title(feature.name, feature.unit))
        if feature.dates:
            axis.set_major_locator(ticks := dates.AutoDateLocator())
            axis.set_major_formatter(dates.ConciseDateFormatter(ticks, show_offset=has_days(feature)))
        cuts = [cut for cut in side.cuts if side.low < side.at(cut) < side.high]
        cuts = cuts if len(cuts) <= MOST_CUTS_NAMED else []
        names = [show_bound(cut, evolve(feature, unit=None))[1] for cut in cuts]
        room = (side.high - side.low) * (0.016 * max(map(len, names), default=0) if axis is ax.xaxis else 0.04)
        named = _spread(np.array([side.at(cut) for cut in cuts]), room) if cuts else []
        far.set_ticks([side.at(cuts[i]) for i in named], [names[i] for i in named], fontsize="small", color=FAINT_INK)
    if not shown.all():
        why = "a random sample" if shown.sum() == MOST_POINTS else "the others have a missing value or no weight"
        note = f"{shown.sum():,} of {len(shown):,} rows: {why}"
        ax.annotate(note, (0.5, 0), (0, -3), ax.xaxis.label, "offset points", ha="center", va="top", size="small")


def _spread(places: Floats, room: float, first: int = 0) -> list[int]:
    """Some of the places, this one among them, no two of which are nearer than `room`."""
    kept = [first]
    for i, place in enumerate(places):
        if np.abs(places[kept] - place).min() > room:
            kept.append(i)
    return kept


def _short(number: float) -> str:
    return f"{float(f'{number:.3g}'):g}"  # 1730, not 1.73e+03


def _target_title(tree: Tree[object]) -> str:
    return _title(tree.schema.reading.target or "target", tree.schema.reading.unit)


def _title(name: str, unit: str | None) -> str:
    return f"{name} ({unit.replace('{}', '', 1).strip()})" if unit else name


def _write(text: Text, words: str) -> None:
    """Users' words stay words, not TeX, and get a font that has their characters."""
    words, usual = printable(words), font_manager.findfont(text.get_fontproperties())
    lacking = frozenset(c for c in words if not font_manager.get_font(usual).get_char_index(ord(c)))
    text.set(text=words, parse_math=False, usetex=False, fontfamily=[*text.get_fontfamily(), *_fonts_for(lacking)])


@cache
def _fonts_for(characters: frozenset[str]) -> list[str]:
    """Installed fonts that have these characters between them: plain ones first, and simplified Chinese forms."""

    def preference(font: font_manager.FontEntry) -> tuple[bool, ...]:
        is_plain = any(word in font.name for word in ("Sans", "Hei", "PingFang")) and "Mono" not in font.name
        return not is_plain, not font.name.endswith(("SC", "YaHei")), font.weight != 400

    # matplotlib lists the fonts once and for all, so it does not know one that was installed since.
    listed = {font.fname for font in font_manager.fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - listed) if characters else ():
        with suppress(OSError, RuntimeError):
            font_manager.fontManager.addfont(path)

    families = []
    for font in sorted(font_manager.fontManager.ttflist, key=preference):
        if characters and "Last" not in font.name:  # "Last Resort" has a placeholder for everything
            with suppress(OSError, RuntimeError):  # matplotlib's list may name a font that is gone
                has = font_manager.get_font(font.fname).get_char_index
                if found := {c for c in characters if has(ord(c))}:
                    families.append(font.name)
                    characters -= found
    return families
