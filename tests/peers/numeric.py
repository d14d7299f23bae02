"""Numeric targets for the peers that take only numbers, and rows that probe a loaded tree."""

import attrs
import numpy as np

import ptree
from ptree.spec.leaves import cut
from tests.peers import tables


def public():
    """`X` and `y` of public tables with a numeric target. Discrete values are given as their codes, and gaps stay."""
    from sklearn.datasets import load_diabetes

    penguins = tables.penguins()
    mass = penguins.cells[column := penguins.features.index("body_mass_g")]
    found = [load_diabetes(return_X_y=True), (np.delete(penguins.cells, column, 0).T[mass > 0], mass[mass > 0])]
    for path in sorted(tables.WEKA_EXAMPLES.glob("cpu*.arff")):
        data = ptree.read_arff(path, regression=True)
        found.append((data.cells.T, data.numbers))
    return found


def targets(rng, X, counts=False):
    """Numbers of a random kind and scale that depend on the columns, or do not. `counts` are never negative."""
    level = tables.targets(rng, list(np.nan_to_num(X.T)))
    noise = rng.normal(size=len(X))
    kinds = [
        lambda: level + noise,
        lambda: (level + noise).round(1),
        lambda: level * 1.0,
        lambda: level * 0.1,
        lambda: rng.poisson(level + 0.3) * 1.0,
        lambda: rng.poisson(level + 0.3) * rng.random(len(X)),
        lambda: np.exp(level + 2 * noise),
        lambda: (1e5 * np.exp((level + noise) / 3)).round(-2),
    ]
    y = kinds[rng.integers(len(kinds))]() * rng.choice([1, 1, 1, 1, 1, 1e-9, 1e-4, 37, 1e6])
    y += rng.choice([0, 0, 0, 0, 0, 0, -3, 2000, 1e6])
    if counts:
        y = np.abs(y)
        y[0] = y[0] or 1
    return y


def probes(rng, X, tree):
    """The rows, new ones with gaps anywhere, and for every split a row that reaches it, moved about its threshold."""
    mixed = np.column_stack([rng.choice(column, 50) for column in X.T])
    mixed[rng.random(mixed.shape) < 0.2] = np.nan
    rows, pending = [X, mixed], [(tree, X)]
    for node, here in pending:
        if node.children and len(here):
            j = tree.schema.position(node.feature)
            branch = np.where(np.isnan(here[:, j]), node.missing, here[:, j] > node.threshold)
            pending += [(child, here[branch == v]) for v, child in enumerate(node.children)]
            t = np.clip(node.threshold, -1e38, 1e38)
            near = np.nextafter(np.float32(t), np.array([-np.inf, t, np.inf], np.float32))
            rows.append(np.tile(here[0], (7, 1)))
            rows[-1][:, j] = [*near, *np.nextafter(t, [-np.inf, t, np.inf]), np.nan]
    return np.concatenate(rows)


def changed(tree):
    """Trees that differ from this one at one node, in a way that no tie excuses."""

    def replaced(node, path, new):
        if not path:
            return new
        children = [replaced(child, path[1:], new) if i == path[0] else child for i, child in enumerate(node.children)]
        return attrs.evolve(node, children=tuple(children))

    for path, node in ptree.walk(tree):
        if node.children:
            wrong = [
                attrs.evolve(node, missing=1 - node.missing),
                attrs.evolve(node, threshold=min(node.threshold, 1e9) * 0.8 - 0.02),
                attrs.evolve(node, children=node.children[::-1]),
                cut(node),
            ]
        else:
            factor = 2 if tree.schema.criterion == "absolute_error" else 1.0001  # there may be many medians
            label = node.label * factor if tree.schema.regression else 1 - node.label
            wrong = [attrs.evolve(node, label=label), attrs.evolve(node, counts=(node.counts[0] + 1, *node.counts[1:]))]
        yield from (replaced(tree, path, each) for each in wrong)
