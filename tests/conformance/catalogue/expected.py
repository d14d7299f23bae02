"""What the naive implementation makes of a vector: its expected results, and its tied alternatives."""

from fractions import Fraction

from ptree.conformance.needs import needs
from ptree.conformance.protocol import from_document
from tests import naive
from tests.naive import costs, growing, missing, nodes, prediction, splits, table

NEEDS_IN_VERSION_1 = {
    "unseen-values": "gaps",
    "empty-columns": "gaps",
    "zero-weights": "weights",
    "awkward-text": "extremes",
    "extreme-targets": "extremes",
    "huge-numbers": "extremes",
}


def completed(vector):
    assert naive.clear(expected, vector), f"{vector['id']} is near the edge of the tolerance"
    results = expected(vector)
    listed = {NEEDS_IN_VERSION_1.get(need, need) for need in needs(from_document(vector)) - {"one-class"}}
    return vector | {"needs": sorted(listed), "expected": results, "tied": tied(vector, results)}


def expected(case):
    match case["task"]:
        case "build":
            tree = naive.build(case)
            return {"tree": tree} | (predictions(tree, case["queries"]) if case["queries"] else {})
        case "scores":
            figures = naive.scores(case, case["test"])
            unused = ("intrinsic_value", "gain_ratio") if "gain" not in case["options"]["criterion"] else ()
            # The last of 50 digits can leave 1e-50 where the exact figure is 0.
            return {"scores": {name: x if x > 1e-40 else 0.0 for name, x in figures.items() if name not in unused}}
        case "partition":
            parts = map(dict, naive.partition(case, case["test"]))
            return {"branches": [[part.get(row, 0.0) for row in range(len(case["rows"]))] for part in parts]}
        case "predict":
            return predictions(case["tree"], case["queries"])
        case "pre_prune" | "prune_reduced_error":
            return {"tree": getattr(naive, case["task"])(case["tree"], case)}
        case "prune_error_based":
            return {"tree": naive.prune_error_based(case["tree"], case, case["confidence"], case["subtree_raising"])}
        case "prune_cost_complexity":
            return {"tree": naive.prune_cost_complexity(case["tree"], case["alpha"], case["cost"])}
        case "cost_complexity_path":
            return {"alphas": [float(alpha) for alpha, _ in naive.cost_complexity_path(case["tree"], case["cost"])]}


def predictions(tree, queries):
    labels = {"labels": [naive.predict(tree, row) for row in queries]}
    if "criterion" in tree:
        return labels
    return labels | {"probabilities": [naive.predict_proba(tree, row) for row in queries]}


def tied(case, results):
    found = []
    if "tree" in results:
        schema, root = nodes.read(results["tree"])
        rivals = rival_tests(case, schema, root, growing.at_the_root(case)[2]) if case["task"] == "build" else None
        for position, node in enumerate(nodes.walk(root)):
            if node.children:
                found.append({"node": position, "tests": next(rivals) if rivals else []})
            else:
                found.append({"node": position, "labels": rival_labels(case, node.probabilities, node.label)})
    for position, label in enumerate(results.get("labels", ()) if "classes" in case else ()):
        blend = prediction.blend(
            prediction.leaves_reached(results.get("tree") or case["tree"], case["queries"][position])
        )
        found.append({"query": position, "labels": rival_labels(case, blend, label)})
    return [each for each in found if each.get("tests") or each.get("labels")]


def rival_tests(case, schema, node, rows):
    """For each split, depth-first, the other tests that could have won there."""
    if node.children:
        options = growing.options_of(case)
        winners = splits.possible_winners(schema, rows, options)
        fills = growing.at_the_root(case)[3]
        tests = (each.test for each in winners if growing.gains_enough(each, options))
        tests = (missing.with_policy(schema, test, rows, options["missing_policy"], fills) for test in tests)
        yield [test for test in tests if test != node.test]
        for child, branch in zip(node.children, table.divide(schema, node.test, rows), strict=True):
            yield from rival_tests(case, schema, child, branch)


def rival_labels(case, probabilities, label):
    if "classes" not in case:
        return []
    return [each for each in costs.best_labels(table.schema_of(case), [*map(Fraction, probabilities)]) if each != label]
