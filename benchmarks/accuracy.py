"""`ptree.fit` beside the real J48 and rpart at their defaults, on the same folds of public tables: `make accuracy`.

`fit` gets each table whole, and the peers get it without its ids and free text. With the argument `tuning`, the tables
are the other half, on which the settings of `fit` were chosen.
"""

import sys
from functools import partial
from statistics import fmean, geometric_mean

import numpy as np

import ptree
from benchmarks.public import tables
from benchmarks.timing import heading, row
from ptree.analysis.folds import held_out, without
from tests.peers.rpart import runner as rpart
from tests.peers.weka.runner import real_j48

FOLDS = 5

# Each learner takes a table and its folds, and gives the predictions and the number of leaves for each fold.


def fit(table, folds):
    trees = [(ptree.fit(without(table.data, rows)), table.data.take(rows)) for rows in folds]
    return [(ptree.predict(tree, test), len(ptree.leaves(tree))) for tree, test in trees]


def j48(run, table, folds):
    data = table.cleaned
    results = [run(data.take(~rows), queries=data.take(rows)) for rows in folds]
    return [
        ([data.classes[label] for label in result.labels], sum(feature is None for feature, _, _ in result.nodes))
        for result in results
    ]


def r_rpart(table, folds):
    jobs = [rpart.Job(table.cleaned.take(~rows), None, table.cleaned.cells[:, rows]) for rows in folds]
    return [(result.labels, result.leaves) for result in rpart.run(jobs)]


def score(learner, table):
    """The percentage of all rows that are right, or their root mean squared error; and the mean number of leaves."""
    folds = held_out(table.data, FOLDS, seed=1)
    labels, leaves = zip(*learner(table, folds), strict=True)
    actual = np.concatenate([np.array(table.data.labels)[rows] for rows in folds])
    if table.data.schema.regression:
        return fmean(np.square(np.concatenate(labels) - actual)) ** 0.5, fmean(leaves)
    return 100 * fmean(np.concatenate(labels) == actual), fmean(leaves)


def compare(title, learners, chosen):
    """Print a row for each table. Gives learners x (figures, leaves) x tables."""
    heading(title, "Table", "Rows", *learners)
    results = []
    for table in chosen:
        results.append([score(learner, table) for learner in learners.values()])
        row(table.name, len(table.data), *(f"{figure:.4g} ({leaves:.0f})" for figure, leaves in results[-1]))
    return np.moveaxis(results, 0, -1)


def main(tuning):
    with real_j48() as run:
        learners = {"fit": fit, "J48": partial(j48, run), "rpart": r_rpart}
        results = compare("Percent right (leaves)", learners, tables(False, tuning))
    row("**Mean**", "", *(f"{fmean(right):.2f} ({fmean(leaves):.1f})" for right, leaves in results))

    results = compare("Root mean squared error (leaves)", {"fit": fit, "rpart": r_rpart}, tables(True, tuning))
    ratios = [(geometric_mean(errors / results[-1, 0]), fmean(leaves)) for errors, leaves in results]
    row("**Geometric mean, over rpart's**", "", *(f"{ratio:.3f} ({leaves:.1f})" for ratio, leaves in ratios))


if __name__ == "__main__":
    main(tuning=sys.argv[1:] == ["tuning"])
