"""The predictions of a tree that the audit accepts are never called wrong, however odd the tree.

The long proof: python -m tests.conformance.disguises 10000
"""

import json
import math
import random
import sys
from collections import Counter

import ptree
from ptree.conformance.cases import Case, Row
from ptree.conformance.probes import probes
from ptree.conformance.results import judged
from tests import naive
from tests.naive import growing, nodes, ties
from tests.oracle import exact
from tests.oracle.generated import audit, case_for, data_of, disguised
from tests.properties.agreement import clear_result


def with_idle_splits(tree, rows, rng):
    """Here and there, a split that sends all the rows one way, and what lies beyond them to an empty leaf."""
    schema, root = nodes.read(tree)
    at = {place.path: place.rows for place in exact.places(schema, exact.Place(root, rows))}

    def visit(node, path):
        node = node._replace(children=tuple(visit(child, (*path, i)) for i, child in enumerate(node.children)))
        feature = rng.choice(list(schema.features.values()))
        cells = {row.cells[feature["name"]] for row in at[path]} - {None}
        if not cells or rng.random() < 0.6:
            return node
        test, children = {"feature": feature["name"], "kind": "threshold"}, [node, nodes.empty_leaf(node)]
        if "values" in feature:
            return nodes.split(node, test | {"kind": "discrete", "values": [sorted(cells), None]}, children)
        if rng.random() < 0.5:
            return nodes.split(node, test | {"threshold": max(cells)}, children)
        return nodes.split(node, test | {"threshold": math.nextafter(min(cells), -math.inf)}, children[::-1])

    return nodes.write(schema, visit(root, ()))


def checked(seed):
    """On a tree with its ties drawn by lot and its thresholds and absent values moved; `None` if there is none."""
    rng = random.Random(seed)
    document = case_for(rng)
    if not (tree := clear_result(naive.build, document, random.Random(seed))):
        return None
    with ties.drawing_lots(random.Random(seed)):
        _, _, rows, _ = growing.at_the_root(document)
    while "counts" not in (other := disguised(document, tree, rng, rows))["nodes"][0]:
        pass  # blending needs them
    odd = with_idle_splits(other | {"features": document["features"]}, rows, rng)
    tree = ptree.from_json(json.dumps(odd if audit(odd, document).ok else other))

    table = tuple(map(Row, map(tuple, document["rows"]), document["labels"], document["weights"]))
    case = Case("", "build", data_of(document).schema, table).under(ptree.Options(**document["options"]))
    queries = probes(case)
    labels = [ptree.predict_one(tree, dict(zip(case.schema.names, cells, strict=True))) for cells in queries]
    return judged(case, {"labels": labels, "probes": queries})


if __name__ == "__main__":
    results = {seed: each for seed in range(int(sys.argv[1])) if (each := checked(seed))}
    print(
        Counter(each.message if each.outcome in ("skipped", "undecided") else each.outcome for each in results.values())
    )
    sys.exit("\n".join(f"seed {seed}: {each.message}" for seed, each in results.items() if each.failed) or 0)
