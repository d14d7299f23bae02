"""`ptree.fit` beside the real J48 and rpart at their defaults, on the same folds of public tables: `make accuracy`.

`fit` gets each table whole, and the peers get it without its ids and free text. With the argument `tuning`, the tables
are the separate ones on which the settings of `fit` were chosen.
"""

import sys
from functools import partial
from statistics import fmean, geometric_mean
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

import ptree
from benchmarks.public import tables
from benchmarks.timing import heading, row
from ptree.analysis.folds import held_out, without
from tests.peers.rpart import runner as rpart
from tests.peers.weka.runner import real_j48

FOLDS = 5


class Answers(NamedTuple):
    """What a learner says about the rows of one fold. Each learner takes a table and its folds, and gives a list."""

    labels: list
    probabilities: np.ndarray | None
    leaves: int


def fit(table, folds):
    def answers(rows):
        tree, test = ptree.fit(without(table.data, rows)), table.data.take(rows)
        probabilities = None if tree.schema.regression else ptree.predict_proba(tree, test)
        return Answers(ptree.predict(tree, test), probabilities, len(ptree.leaves(tree)))

    return list(map(answers, folds))


def j48(run, table, folds):
    def answers(rows):
        result = run(table.cleaned.take(~rows), queries=table.cleaned.take(rows))
        leaves = sum(feature is None for feature, _, _ in result.nodes)
        return Answers([table.data.classes[label] for label in result.labels], np.array(result.probabilities), leaves)

    return list(map(answers, folds))


def r_rpart(table, folds):
    jobs = [rpart.Job(table.cleaned.take(~rows), None, table.cleaned.cells[:, rows]) for rows in folds]
    return [Answers(result.labels, result.probabilities, result.leaves) for result in rpart.run(jobs)]


def auc(actual, probabilities):
    """scikit-learn's AUC of each class of a fold against the rest, averaged."""
    return fmean(roc_auc_score(actual == each, probabilities[:, each]) for each in np.unique(actual))


def figures(learner, table):
    """The percentage right and the AUC, or else the root mean squared error; and then the mean number of leaves."""
    folds = held_out(table.data, FOLDS, seed=1)
    labels, probabilities, leaves = zip(*learner(table, folds), strict=True)
    actual = np.concatenate([np.array(table.data.labels)[rows] for rows in folds])
    if table.data.schema.regression:
        return fmean(np.square(np.concatenate(labels) - actual)) ** 0.5, fmean(leaves)
    aucs = map(auc, (table.data.targets[rows] for rows in folds), probabilities)
    return 100 * fmean(np.concatenate(labels) == actual), fmean(aucs), fmean(leaves)


def compare(title, layout, learners, chosen):
    """Print a row for each table. Gives learners x figures x tables."""
    heading(title, "Table", "Rows", *learners)
    results = []
    for table in chosen:
        results.append([figures(learner, table) for learner in learners.values()])
        row(table.name, len(table.data), *(layout.format(*each) for each in results[-1]))
    return np.moveaxis(results, 0, -1)


def main(tuning):
    layout = "{:.2f}, {:.3f} ({:.1f})"
    with real_j48() as run:
        learners = {"fit": fit, "J48": partial(j48, run), "rpart": r_rpart}
        results = compare("Percent right, AUC (leaves)", layout, learners, tables(False, tuning))
    row("**Mean**", "", *(layout.format(*each) for each in results.mean(axis=2)))

    learners = {"fit": fit, "rpart": r_rpart}
    results = compare("Root mean squared error (leaves)", "{:.4g} ({:.0f})", learners, tables(True, tuning))
    ratios = [(geometric_mean(errors / results[-1, 0]), fmean(leaves)) for errors, leaves in results]
    row("**Geometric mean, over rpart's**", "", *(f"{ratio:.3f} ({leaves:.1f})" for ratio, leaves in ratios))


if __name__ == "__main__":
    main(tuning=sys.argv[1:] == ["tuning"])
