"""Trees with `fit` and `predict`, written as students write them. They share nothing with ptree."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np


def commonest(labels):
    return Counter(labels).most_common(1)[0][0]


def entropy(labels):
    return -sum(count / len(labels) * math.log2(count / len(labels)) for count in Counter(labels).values())


class ArrayCart:
    """Takes arrays of numbers, cuts at the values themselves, and has a depth limit by default."""

    def __init__(self, max_depth=10):
        self.max_depth = max_depth

    def fit(self, X, y):
        self.root = self.grow(X, y, 0)

    def impurity(self, y):
        return 1 - ((np.bincount(y) / len(y)) ** 2).sum()

    def leaf(self, y):
        return np.bincount(y).argmax()

    def score(self, left, right):
        return len(left) * self.impurity(left) + len(right) * self.impurity(right)

    def grow(self, X, y, depth):
        cuts = [(j, t) for j in range(X.shape[1]) for t in np.unique(X[:, j])[1:]]
        if depth >= self.max_depth or len(set(y)) == 1 or not cuts:
            return self.leaf(y)
        j, t = min(cuts, key=lambda cut: self.score(y[X[:, cut[0]] < cut[1]], y[X[:, cut[0]] >= cut[1]]))
        return j, t, *(self.grow(X[side], y[side], depth + 1) for side in (X[:, j] < t, X[:, j] >= t))

    def predict(self, X):
        def down(node, x):
            return down(node[2 if x[node[0]] < node[1] else 3], x) if isinstance(node, tuple) else node

        return np.array([down(self.root, x) for x in X])


class ArrayRegressor(ArrayCart):
    def impurity(self, y):
        return np.var(y - y[0])

    def leaf(self, y):
        return y.mean()


class ListId3:
    """Takes lists, splits until its attributes run out, and throws on a value that has no branch."""

    def fit(self, X, y):
        self.labels = y
        self.root = self.grow([row + [label] for row, label in zip(X, y, strict=True)], list(range(len(X[0]))))  # noqa: RUF005

    def remainder(self, parts):
        return sum(len(part) * entropy([row[-1] for row in part]) for part in parts.values())

    def grow(self, rows, columns):
        def parts(j):
            return {value: [row for row in rows if row[j] == value] for value in {row[j]: 0 for row in rows}}

        if not columns or len({row[-1] for row in rows}) == 1:
            return commonest(row[-1] for row in rows)
        j = min(columns, key=lambda j: self.remainder(parts(j)))
        return j, {value: self.grow(part, [k for k in columns if k != j]) for value, part in parts(j).items()}

    def down(self, row):
        node = self.root
        while isinstance(node, tuple):
            node = node[1][row[node[0]]]
        return node

    def predict(self, X):
        return [self.down(row) for row in X]


class OneRowId3(ListId3):
    """Predicts one row at a time, and falls back on the table's commonest class."""

    def predict(self, row):
        try:
            return self.down(row)
        except KeyError:
            return commonest(self.labels)


class FrameId3(ListId3):
    def fit(self, X, y):
        super().fit(X.to_numpy().tolist(), y.to_list())

    def predict(self, X):
        return [self.down(list(row)) for _, row in X.iterrows()]


class Figure42:
    """The textbook's figure 4.2, with an empty leaf for each absent value. A constant attribute can win a tie."""

    def fit(self, X, y):
        self.root = self.grow(X, y, {j: np.unique(X[:, j]) for j in range(X.shape[1])})

    def grow(self, X, y, attributes):
        if len(set(y)) == 1 or all(len(set(X[:, j])) == 1 for j in attributes):
            return commonest(y)
        j = min(attributes, key=lambda j: sum(sum(X[:, j] == v) * entropy(y[X[:, j] == v]) for v in attributes[j]))
        rest, parts = {k: each for k, each in attributes.items() if k != j}, {v: X[:, j] == v for v in attributes[j]}
        return j, {v: self.grow(X[part], y[part], rest) if part.any() else commonest(y) for v, part in parts.items()}

    down, predict = ListId3.down, ListId3.predict


class WeightedCart:
    """Takes numbers and text in lists, and weights."""

    def fit(self, X, y, sample_weight=None):
        self.root = self.grow([row for row in zip(X, y, sample_weight or [1] * len(y), strict=True) if row[2]])

    def votes(self, rows):
        votes = Counter()
        for _, label, weight in rows:
            votes[label] += weight
        return votes

    def purity(self, rows):
        votes = self.votes(rows)
        return sum(weight**2 for weight in votes.values()) / votes.total()

    def grow(self, rows):
        questions = []
        for j, first in enumerate(rows[0][0]):
            for a, b in pairwise(sorted({x[j] for x, _, _ in rows})):
                if isinstance(first, str | bool):
                    questions += [lambda x, j=j, value=value: x[j] == value for value in (a, b)]
                else:
                    questions.append(lambda x, j=j, a=a: x[j] <= a)
        if not questions or len(self.votes(rows)) == 1:
            return self.votes(rows).most_common(1)[0][0]

        def sides(question):
            return [[row for row in rows if question(row[0]) == answer] for answer in (False, True)]

        best = max(questions, key=lambda question: sum(map(self.purity, sides(question))))
        return best, *map(self.grow, sides(best))

    def predict(self, X):
        def down(node, x):
            return down(node[1 + node[0](x)], x) if isinstance(node, tuple) else node

        return [down(self.root, x) for x in X]


class UnweightedBranches(ArrayCart):
    def score(self, left, right):
        return self.impurity(left) + self.impurity(right)


class OneSide(ArrayCart):
    def score(self, left, right):
        return self.impurity(left)


class ErrorForGini(ArrayCart):
    def impurity(self, y):
        return 1 - np.bincount(y).max() / len(y)


class SwappedWeights(ArrayCart):
    def score(self, left, right):
        return len(right) * self.impurity(left) + len(left) * self.impurity(right)


class FirstColumnOnly(ArrayCart):
    def fit(self, X, y):
        super().fit(X[:, :1], y)


class FirstLabel(ArrayCart):
    def leaf(self, y):
        return y[0]


class UnweightedEntropies(ListId3):
    def remainder(self, parts):
        return sum(entropy([row[-1] for row in part]) for part in parts.values())


class DeviationForVariance(ArrayRegressor):
    def impurity(self, y):
        return np.std(y - y[0])


class ColumnCart(ArrayCart):
    """Joins the labels to the table, so it wants them as a column."""

    def fit(self, X, y):
        table = np.concatenate((X, y), axis=1)
        super().fit(table[:, :-1], table[:, -1].astype(int))


class TextId3(ListId3):
    """Keeps the labels as text, as an array that also holds categories does."""

    def fit(self, X, y):
        super().fit(X, [str(label) for label in y])


class CautiousCart(ArrayCart):
    """Splits no node of under ten rows."""

    def grow(self, X, y, depth):
        return self.leaf(y) if len(y) < 10 else super().grow(X, y, depth)
