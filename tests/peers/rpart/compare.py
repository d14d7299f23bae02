"""Comparisons of ptree with the real rpart. `python -m tests.peers.rpart.compare FIRST LAST` runs many."""

import sys
from collections import Counter

import attrs
import numpy as np

import ptree
from ptree.peers import rpart
from tests.peers.rpart import tables
from tests.peers.rpart.runner import Job, run


def jobs(data, settings, rng):
    """The table fitted with its `cp`; and fitted whole, and then either left so or cut by `prune`."""
    rows, cp = tables.new_rows(rng, data), settings.get("cp", 0.01)
    first = [-1, -1, 0, cp / 2][rng.integers(4)]
    return [Job(data, settings, rows), Job(data, {**settings, "cp": first}, rows, None if first < 0 else cp)]


def compare(pair, fits):
    """Asserts that ptree agrees with the two fits of one table in every way, and returns some counts."""
    (data, settings, rows, _), counts = pair[0], Counter(tables=1)
    probes = ptree.Dataset(data.schema, rows.copy(), np.zeros(rows.shape[1], np.intp), np.ones(rows.shape[1]))
    options, trees, reports = rpart.options(**settings), [], []
    if any("last bit" in (fit.refusal or "") for fit in fits):
        return Counter(refused=1)
    for job, fit in zip(pair, fits, strict=True):
        assert fit.json, fit.refusal
        trees.append(tree := rpart.load(fit.json, data, ordered=options.ordered))
        assert sum(1 for leaf in ptree.leaves(tree) if leaf.weight) == fit.leaves
        for each in tree, ptree.from_json(fit.json):
            assert_predicts(each, probes, fit, exactly=True)
        reports.append(
            ptree.audit(tree, data, attrs.evolve(options, cp=-1) if job.options.get("cp") == -1 else options)
        )
        assert reports[-1].ok, str(reports[-1])
        counts.update(trees=1, nodes=ptree.size(tree), predictions=len(probes))

    if pair[1].prune is None and not any(note.kind == "early_leaf" for note in reports[1].notes):
        # Rounding decides a split that saves just what `cp` asks.
        near = [attrs.evolve(options, cp=options.cp + step).finish(trees[1], data) for step in (-1e-9, 0, 1e-9)]
        is_open = near[0] != near[2] and is_rounded(data, options)
        assert outline(near[1]) == outline(trees[0]) or is_open, "finish gives another tree"
        ours = options.finish(ptree.build(data, options), data)
        if not (is_open or (data.weights % 0.25).any() or has_ties(reports[1])):
            assert_predicts(ours, probes, fits[0], exactly=False)
            counts.update(built_alike=1)
        else:
            assert (report := ptree.audit(ours, data, options)).ok, str(report)
    return counts


def assert_predicts(tree, rows, fit, exactly):
    if tree.schema.regression and not exactly:
        np.testing.assert_allclose(ptree.predict(tree, rows), fit.labels, atol=1e-12 * np.abs(fit.labels).max())
    else:
        assert [*map(str, ptree.predict(tree, rows))] == [*map(str, fit.labels)], "other predictions"
    if not tree.schema.regression:
        np.testing.assert_allclose(ptree.predict_proba(tree, rows), fit.probabilities, rtol=1e-12, atol=0)


def is_rounded(data, options):
    return bool(data.schema.regression or options.prior or options.loss or (data.weights % 0.25).any())


def has_ties(report):
    return any(note.kind in ("tie", "label_tie", "optional_split", "optional_leaf") for note in report.notes)


def outline(tree):
    nodes = (node for node in ptree.subtrees(tree) if node.weight and all(child.weight for child in node.children))
    return [(node.test, node.counts) if node.children else node.counts for node in nodes]


def compare_all(pairs):
    """`pairs` maps the name of each table to its two jobs."""
    fits, counts, failures = iter(run([job for pair in pairs.values() for job in pair])), Counter(), []
    for name, pair in pairs.items():
        try:
            counts += compare(pair, [next(fits), next(fits)])
        except (AssertionError, ptree.PtreeError) as error:
            failures.append(f"table {name}, with {pair[0].options}: {error!r}")
    assert not failures, "\n".join([f"{len(failures)} of {len(pairs)} tables disagree", *failures])
    return counts


if __name__ == "__main__":
    print(dict(compare_all({seed: jobs(*tables.generated(seed)) for seed in range(*map(int, sys.argv[1:]))})))
