"""The kinds of work that are hardest for array code, each beside its peer. The tables are used by no other section."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import ydf
from attrs import evolve
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBClassifier

import ptree
from benchmarks.options import cart, regression_tree
from benchmarks.peers import ydf_cart
from benchmarks.tables import Table, with_missing
from benchmarks.timing import compare, duration, heading, row, side_by_side
from tests.peers.rpart.runner import rscript

CART = ptree.learner(ptree.CART)

TIME_RPART = """
table <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE, na.strings = "")
cat(median(replicate(5, system.time(rpart::rpart(y ~ ., table, xval = 10))[["elapsed"]])))
"""


def features(rows, columns, seed):
    """Columns of several shapes, and a signal that is neither linear nor a matter of one column."""
    X, signal = datasets.make_regression(rows, columns, n_informative=columns // 2, random_state=seed)
    signal = signal / signal.std() + X[:, 0] * X[:, 1] / 2 + np.random.default_rng(seed).normal(0, 0.4, rows)
    X[:, ::3] = np.exp(X[:, ::3])
    return X, signal


def with_numbers(rows, columns):
    return Table(*features(rows, columns, seed=31))


def with_classes(rows, columns):
    X, signal = features(rows, columns, seed=32)
    return Table(X, (signal > 0.3).astype(int))


def mixed_frame(rows=2_930, columns=73, discrete=40):
    """Shaped like the Ames house prices: most columns are categories, with 2 to 28 values of uneven frequency."""
    (X, signal), rng = features(rows, columns, seed=33), np.random.default_rng(33)
    frame = pd.DataFrame(X.round(2)).add_prefix("x").assign(y=signal)
    for name in frame.columns[:discrete]:
        count = min(28, 1 + rng.geometric(0.2))
        edges = frame[name].quantile(rng.dirichlet(np.ones(count)).cumsum()[:-1])
        frame[name] = [f"v{code}" for code in rng.permutation(count)[np.digitize(frame[name], edges)]]
    return frame


def purity(node, batch):
    """A typical score of one's own: a few array operations."""
    return (np.square(batch.counts).sum(axis=2) / batch.counts.sum(axis=2)).sum(axis=1) / node.weight


def learners():
    table = with_classes(6_000, 14)
    data, peer = ptree.dataset(table.X, table.y), partial(DecisionTreeClassifier().fit, table.X, table.y)
    build = partial(ptree.build, data)
    own_stop = evolve(CART, stop=lambda node: CART.stop(node) or len(node.rows) < 2)
    own_leaf = evolve(CART, leaf=lambda node: evolve(CART.leaf(node), label=int(node.counts.argmax())))
    for step, learner in ("stop", own_stop), ("leaf", own_leaf):
        name = f"A `Learner` with its own `{step}`, 6,000 x 14, against the same `Options`"
        compare(name, partial(build, ptree.CART), partial(build, learner))
    compare("A `Learner` with its own `score`", peer, partial(build, evolve(CART, score=purity)))
    compare("`explain` of a whole tree", peer, partial(ptree.explain, build(ptree.CART), data, ptree.CART))

    table = with_missing(table, 0.06)
    peer = partial(DecisionTreeClassifier().fit, table.X, table.y)
    compare("Surrogates, 6% missing", peer, partial(cart, table, missing_policy="surrogate"))


def fitting():
    frame = mixed_frame()
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "table.csv"), index=False)
        peer = float(rscript("-e", TIME_RPART, str(path)))
    (own,) = side_by_side(lambda: ptree.fit(ptree.dataset(frame, "y", regression=True)))
    name = "`fit` on 2,930 x 73 mixed columns, against rpart with its ten folds"
    row(name, duration(peer), duration(own), f"{peer / own:.2f}x")


def regression():
    table = with_numbers(3_000, 12)
    peer = partial(DecisionTreeRegressor(criterion="absolute_error", min_samples_leaf=5).fit, table.X, table.y)
    own = partial(regression_tree, table, criterion="absolute_error", min_branch_rows=5)
    compare("Absolute error, 3,000 x 12, five rows a leaf", peer, own)

    table = with_numbers(90_000, 16)
    peer = partial(ydf_cart, table, min_examples=5, task=ydf.Task.REGRESSION)
    own = partial(regression_tree, table, min_branch_rows=5)
    compare("Regression, 90,000 x 16, five rows a leaf, against YDF", peer, own)


def prediction():
    X, y, *_ = with_classes(106_000, 14)
    training, queries = Table(X[:6_000], y[:6_000]), X[6_000:]
    model, tree = DecisionTreeClassifier().fit(training.X, training.y), cart(training)
    compare("Labels of 100,000 complete rows", partial(model.predict, queries), partial(ptree.predict, tree, queries))

    model, queries = XGBClassifier(n_estimators=500, n_jobs=1).fit(training.X, training.y), queries[:10_000]
    own = partial(ptree.predict_proba, ptree.peers.load(model), queries)
    compare("Probabilities of 10,000 rows from 500 trees, against XGBoost", partial(model.predict_proba, queries), own)


def audits():
    for name, model, (X, y, *_) in (
        ("30 XGBoost trees on 60,000 x 12", XGBClassifier(n_estimators=30, n_jobs=1), with_classes(60_000, 12)),
        ("a forest of 20 trees on 6,000 x 14", RandomForestClassifier(20, random_state=0), with_classes(6_000, 14)),
    ):
        own = partial(passes_the_audit, model, X, y)
        compare(f"Audit of {name}, against training them", partial(model.fit, X, y), own)


def passes_the_audit(model, X, y):
    assert ptree.peers.audit(model, ptree.dataset(X, y)).ok


def main():
    heading("Hard work for arrays; the peer is one scikit-learn tree unless named", "Work", "Peer", "ptree", "Ratio")
    for part in learners, fitting, regression, prediction, audits:
        part()
