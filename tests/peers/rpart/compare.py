"""Comparisons of ptree with the real rpart. `python -m tests.peers.rpart.compare FIRST LAST` runs many."""

import sys
import warnings
from collections import Counter

import attrs
import numpy as np

import ptree
from ptree.peers import rpart
from tests.peers import tables
from tests.peers.rpart.runner import Job, run


def settings(rng, data):
    """Some options, each set now and then. `cp` is never negative here."""
    choices = {
        "split": ["information"],
        "minsplit": [0, 2, 2, 2, 3, 5, 10],
        "minbucket": [1, 1, 1, 2, 3, 5],
        "maxdepth": [1, 2, 4, 30, 30, 30],
        "cp": [0, 0, 0.001, 0.02, 0.05, 0.1, 0.25],
        "maxsurrogate": [0],
    }
    chosen = {name: values[rng.integers(len(values))] for name, values in choices.items() if rng.random() < 0.6}
    factors = [feature.name for feature in data.schema.features if isinstance(feature, ptree.Discrete)]
    return {**chosen, "ordered": [name for name in factors if rng.random() < 0.25]}


def jobs(data, options, rng):
    """The table fitted whole, and with its `cp`."""
    rows = np.concatenate([data.cells, tables.unseen_rows(rng, data)], axis=1)
    return [Job(data, {**options, "cp": -1}, rows), Job(data, options, rows)]


def generated(seed):
    rng = np.random.default_rng(seed)
    data = tables.mixed_table(rng)
    return jobs(data, settings(rng, data), rng)


def compare(pair, fits):
    """Asserts that ptree agrees with the two fits of one table in every way, and returns some counts."""
    counts, trees = Counter(), []
    for (data, settings, rows), fit in zip(pair, fits, strict=True):
        assert fit.json, fit.refusal
        options = rpart.options(**settings)
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            tree = rpart.load(fit.json, data, ordered=options.ordered)
        assert not warned or settings.get("maxsurrogate") != 0
        assert sum(1 for leaf in ptree.leaves(tree) if leaf.weight) == fit.leaves

        # Where load has warned of surrogates, it vouches only for the training rows.
        size = len(data) if warned else rows.shape[1]
        probes = ptree.Dataset(data.schema, rows[:, :size].copy(), np.zeros(size, np.intp), np.ones(size))
        np.testing.assert_allclose(ptree.predict_proba(tree, probes), fit.probabilities[:size], rtol=1e-12, atol=0)
        assert ptree.predict(tree, probes) == fit.labels[:size]

        assert (report := ptree.audit(tree, data, options)).ok, str(report)
        trees.append(tree)
        counts.update(trees=1, nodes=ptree.size(tree), predictions=size)

    whole, pruned = trees
    assert options.finish(whole, data) == pruned
    ours = ptree.build(data, options)
    assert (report := ptree.audit(ours, data, attrs.evolve(options, cp=-1))).ok, str(report)
    return counts + Counter(tables=1, same_ties=int(shape(options.finish(ours, data)) == shape(pruned)))


def shape(tree):
    """A tree, whichever way round its factors' branches are."""

    def describe(node, below):
        if isinstance(node, ptree.DiscreteSplit):
            takes_gaps = [branch == node.missing for branch in range(len(below))]
            return node.feature, frozenset(zip(node.values, takes_gaps, below, strict=True))
        return (node.test, below) if below else (node.label, node.counts)

    return ptree.fold(tree, describe)


def compare_all(pairs):
    """`pairs` maps the name of each table to its two jobs."""
    fits, counts = iter(run([job for pair in pairs.values() for job in pair])), Counter()
    for name, pair in pairs.items():
        try:
            counts += compare(pair, [next(fits), next(fits)])
        except Exception as error:
            error.add_note(f"on table {name}, with {pair[1].options}")
            raise
    return counts


if __name__ == "__main__":
    print(dict(compare_all({seed: generated(seed) for seed in range(*map(int, sys.argv[1:]))})))
