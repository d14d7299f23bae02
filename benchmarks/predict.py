"""Prediction against scikit-learn, each with its own full tree for the same table."""

from functools import partial

import ptree
from benchmarks.build import ours, theirs
from benchmarks.tables import Table, numbers, with_missing
from benchmarks.timing import compare, heading

CALLS = 200


def main():
    heading("Prediction", "Work", "scikit-learn", "ptree", "Ratio")

    for size in 2_000, 100_000:
        whole = numbers(size + 100_000)
        training, queries = Table(whole.X[:size], whole.y[:size]), whole.X[size:]
        model, tree = theirs(training, "entropy"), ours(training, "entropy")
        nodes = f"{ptree.size(tree):,} nodes"
        incomplete = with_missing(Table(queries, None), 0.05).X
        for name, peer, own, X in (
            ("labels of 100,000 rows", model.predict, ptree.predict, queries),
            ("probabilities of 100,000 rows", model.predict_proba, ptree.predict_proba, queries),
            ("the same with 5% missing", model.predict_proba, ptree.predict_proba, incomplete),
        ):
            compare(f"{name}, {nodes}", partial(peer, X), partial(own, tree, X))
        one_by_one = partial(each, model.predict, queries[:CALLS, None])
        compare(
            f"one row, {nodes}", one_by_one, partial(each, partial(ptree.predict_one, tree), queries[:CALLS]), CALLS
        )


def each(predict, rows):
    return [predict(one) for one in rows]
