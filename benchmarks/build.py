"""Full trees, from the caller's array, against scikit-learn."""

from functools import partial
from statistics import geometric_mean

from sklearn.tree import DecisionTreeClassifier

import ptree
from benchmarks.tables import SUITE
from benchmarks.timing import duration, heading, row, side_by_side

BINDING = 0.05
"""Ratios are summed up over the cases that take scikit-learn at least this many seconds."""


def ours(table, criterion):
    options = ptree.Options(criterion="gain" if criterion == "entropy" else criterion, discrete="one_vs_rest")
    return ptree.build(ptree.dataset(table.X, table.y, table.weights, discrete=table.discrete), options)


def theirs(table, criterion):
    return DecisionTreeClassifier(criterion=criterion, random_state=0).fit(table.X, table.y, table.weights)


def main():
    columns = "Entropy: scikit-learn", "ptree", "Ratio", "Gini: scikit-learn", "ptree", "Ratio"
    heading("Building", "Table", *columns, "Gini nodes: scikit-learn", "ptree")
    ratios = []
    for name, make in SUITE.items():
        table, cells = make(), []
        for criterion in ("entropy", "gini"):
            peer, own = side_by_side(partial(theirs, table, criterion), partial(ours, table, criterion))
            cells += [duration(peer), duration(own), f"{peer / own:.2f}x"]
            ratios += [peer / own] * (peer >= BINDING)
        row(name, *cells, f"{theirs(table, 'gini').tree_.node_count:,}", f"{ptree.size(ours(table, 'gini')):,}")
    print(
        f"\nOver the {len(ratios)} cases that take scikit-learn 50 ms or more, the geometric mean is "
        f"{geometric_mean(ratios):.2f}x and the worst is {min(ratios):.2f}x."
    )
