"""What it means to agree with a run of the real J48."""

import numpy as np

import ptree
from ptree.peers import weka

SLACK = 1e-6


def assert_agrees(data, flags, real, queries):
    """The same tests, thresholds, counts and predictions; and the printout loads as that tree, and passes the audit."""
    tree, dialect = weka.fit(data, flags), weka.options(flags)
    nodes = list(ptree.subtrees(tree))
    assert [_test(node) for node in nodes] == [_real_test(data.schema, *node) for node in real.nodes]

    # J48 leaves a share of up to 1e-6 out of a branch, but still counts it at the split above when it blends.
    weights = [child.weight / node.weight for node in nodes for child in node.children]
    tolerance = 1e-9 if min(filter(None, weights), default=1) > SLACK else 10 * SLACK
    np.testing.assert_allclose([node.counts for node in nodes], [node[2] for node in real.nodes], rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(ptree.predict_proba(tree, queries), real.probabilities, rtol=0, atol=tolerance)
    assert ptree.predict(tree, queries) == [data.classes[label] for label in real.labels]

    loaded = weka.load(real.printout, data, dialect)
    assert _outline(loaded) == _outline(tree)
    counts = [node.counts for node in ptree.subtrees(loaded)]
    np.testing.assert_allclose(counts, [node[2] for node in real.nodes], rtol=1e-9, atol=1e-9)
    report = ptree.audit(loaded, data, dialect)
    assert report.ok, report.findings
    return tree


def _test(node):
    return (node.feature, getattr(node, "threshold", None)) if node.children else None


def _real_test(schema, position, threshold, counts):
    if position is None:
        return None
    feature = schema.features[position]
    return feature.name, threshold if isinstance(feature, ptree.Continuous) else None


def _outline(tree):
    return [node.test if node.children else node.label for node in ptree.subtrees(tree)]
