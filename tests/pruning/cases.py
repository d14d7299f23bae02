"""Seeded tables whose trees have something to prune."""

import attrs
import numpy as np

import ptree

OPTIONS = [ptree.ID3, ptree.C45, ptree.CART, ptree.Options(criterion="gini", discrete="subset")]


def table(random, rows, gaps, weights, classes):
    """Two number columns and two of categories, with labels that follow them more or less."""
    x, z = random.integers(0, 12, (2, rows))
    p, q = random.integers(0, 4, rows), random.integers(0, 3, rows)
    labels = np.where(random.random(rows) < 0.3, random.integers(0, classes, rows), ((x > 5) + (p == 1)) % classes)
    cells = np.array([x.tolist(), ["pqrs"[i] for i in p], z.tolist(), ["uvw"[i] for i in q]], object).T
    cells[1:][random.random((rows - 1, 4)) < gaps] = None
    return ptree.dataset(cells.tolist(), labels.tolist(), random.choice(weights, rows), classes=range(classes))


def case(seed, rows=40):
    """A tree, its training data, and other data like it. Some trees get `missing` branches."""
    random = np.random.default_rng(seed)
    kind = [[0, 0.1, 0.01][seed % 3], [[1], [1, 2, 7], [0.1, 0.7, 3.3]][random.integers(3)], random.integers(2, 4)]
    data, other = table(random, random.integers(12, rows), *kind), table(random, random.integers(8, rows), *kind)
    tree = ptree.build(data, attrs.evolve(OPTIONS[seed % 4], min_branch_weight=random.choice([0, 0, 2]).item()))

    def with_missing_branch(node, children):
        if not children:
            return node
        missing = int(random.integers(len(children))) if random.random() < 0.7 else None
        return attrs.evolve(node, missing=missing, children=children)

    return (ptree.fold(tree, with_missing_branch) if seed % 5 == 0 else tree), data, other
