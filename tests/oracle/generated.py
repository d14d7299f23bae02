"""Right and corrupted trees, made and judged by the naive implementation alone.

The long proof: python -m tests.oracle.generated 10000
"""

import copy
import json
import math
import random
import sys
from collections import Counter

import numpy as np

import ptree
from ptree.formats.json_tree import schema_from_document
from tests import naive
from tests.naive import growing, nodes, splits, table, ties


def case_for(rng):
    """A small table with few values, so that ties are common, and some options."""
    size, gaps = rng.randint(2, 13), rng.choice([0, 0, 0.15, 0.3])
    features, pools = [], []
    for j in range(rng.randint(1, 4)):
        if rng.random() < 0.5:
            pools.append(rng.sample([-2.0, 0.0, 0.1, 0.3, 0.1 + 0.2, 1.0, 2.0, 3.5, 1e9], rng.randint(2, 6)))
            features.append({"name": f"x{j}", "kind": "continuous"})
        else:
            pools.append(list("pqrst"[: rng.randint(2, 5)]))
            features.append({"name": f"x{j}", "kind": "discrete", "values": pools[-1]})
    weights = rng.choice([[1], [1], [1, 2, 3], [0.1, 0.2, 0.7, 1.5], [0, 1, 1, 1], [1e-20, 3e-20], [1e-3, 1, 1e3]])
    classes = list("abc"[: rng.choice([2, 2, 3])])
    options = {
        "criterion": rng.choice(["gain", "gain_ratio", "gain_ratio", "gini"]),
        "discrete": rng.choice(["multiway", "one_vs_rest", "subset"]),
        "average_gain_filter": rng.random() < 0.6,
        "max_depth": rng.choice([None] * 5 + [1, 2]),
        "min_branch_weight": rng.choice([0, 0, 0, 1, 2]) if min(weights) >= 1 else 0,
        "min_gain": rng.choice([0] * 5 + [0.1, 0.25]),
        "min_split_rows": rng.choice([1] * 5 + [0.5, 3]),
    }
    return {
        "features": features,
        "classes": classes,
        "rows": [[None if rng.random() < gaps else rng.choice(pool) for pool in pools] for _ in range(size)],
        "labels": [rng.choice(classes) for _ in range(size)],
        "weights": [max(weights)] + [rng.choice(weights) for _ in range(size - 1)],
        "options": options,
    }


def data_of(case):
    schema = schema_from_document(case)
    codes = [getattr(feature, "codes", None) for feature in schema.features]
    cells = [
        [math.nan if x is None else code[x] if code else x for x in column]
        for code, column in zip(codes, zip(*case["rows"], strict=True), strict=True)
    ]
    targets = [case["classes"].index(label) for label in case["labels"]]
    return ptree.Dataset(schema, np.array(cells, float), np.array(targets), np.array(case["weights"], float))


def audit(tree, case, **strictness):
    return ptree.audit(json.dumps(tree), data_of(case), ptree.Options(**case["options"]), **strictness)


def places(case, tree):
    """Each node of a flat tree, with its path and the rows that reach it."""
    schema = table.schema_of(case)
    pending = [((), tree["nodes"][0], table.rows_of(case))]
    while pending:
        path, node, rows = pending.pop()
        yield path, node, rows
        if node["kind"] != "leaf":
            parts = zip(node["children"], table.divide(schema, node, rows), strict=True)
            pending += [((*path, i), tree["nodes"][child], part) for i, (child, part) in enumerate(parts)]


def compacted(tree):
    """Without the nodes that the root no longer leads to."""
    kept = [tree["nodes"][0]]
    for node in kept:
        for i, child in enumerate(node.get("children", ())):
            node["children"][i] = len(kept)
            kept.append(tree["nodes"][child])
    return tree | {"nodes": kept}


def disguised(case, original, rng):
    """The same divisions of the rows, as another program might write them."""
    tree = copy.deepcopy(original)
    for _, node, rows in list(places(case, tree)):
        known = {row.cells[node["feature"]] for row in rows} - {None} if "feature" in node else set()
        if node["kind"] == "threshold":
            a = max(x for x in known if x <= node["threshold"])
            b = min(x for x in known if x > node["threshold"])
            node["threshold"] = rng.choice([a, math.nextafter(b, a), min(rng.uniform(a, b), math.nextafter(b, a))])
        elif node["kind"] == "discrete":
            _regroup(node, table.schema_of(case).features[node["feature"]]["values"], known, rng)
    tree = compacted(tree)

    order = rng.sample(range(len(tree["classes"])), len(tree["classes"]))
    tree["classes"] = [tree["classes"][i] for i in order]
    with_counts, used = rng.random() < 0.7, {node.get("feature") for node in tree["nodes"]}
    for node in tree["nodes"]:
        for key in {"counts", "probabilities"} & node.keys():
            node[key] = [node[key][i] for i in order]
            if not with_counts:
                del node[key]
    tree["features"] = [each for each in tree["features"] if each["name"] in used or rng.random() < 0.5]
    for items in tree["features"], *(each.get("values", []) for each in tree["features"]):
        rng.shuffle(items)
    return tree


def _regroup(node, values, known, rng):
    listed = {value for group in node["values"] for value in group or ()}
    groups = [[v for v in values if v not in listed] if group is None else group for group in node["values"]]
    branches = list(zip(groups, node["children"], strict=True))
    if rng.random() < 0.6:
        branches = [([v for v in group if v in known], child) for group, child in branches if known & set(group)]
        for absent in (value for value in values if value not in known and rng.random() < 0.3):
            rng.choice(branches)[0].append(absent)
    rng.shuffle(branches)
    node["values"], node["children"] = map(list, zip(*branches, strict=True))


def false_alarms(seed):
    """What the audit wrongly says of one right tree, plain and disguised; `None` if rounding might decide the case."""
    rng = random.Random(seed)
    case = case_for(rng)
    if not naive.clear(naive.build, case, random.Random(seed)):
        return None
    tree = naive.build(case, rng=random.Random(seed))
    return [*audit(tree, case).findings, *audit(disguised(case, tree, rng), case).findings]


def _division(schema, test, rows):
    return test["feature"], {
        frozenset(row.position for row in part) for part in table.sort_out(schema, test, rows)[0] if part
    }


def is_right(case, rows, depth, test):
    """May this test, or a leaf if it is `None`, stand at a node? This is rules A1 to A5 and A18 in exact arithmetic."""
    schema, options = table.schema_of(case), growing.options_of(case)
    if len({row.label for row in rows}) < 2:
        return True  # rule A18
    if depth == options["max_depth"]:
        return test is None
    every = [
        each for feature in schema.features.values() for each in splits.candidates_of(schema, feature, rows, options)
    ]
    flat = all(ties.score_at_least(0, each.gain) for each in every)
    winners = splits.possible_winners(schema, rows, options)
    if test is None:
        return flat or growing.stops(rows, depth, options) or not all(growing.gains_enough(w, options) for w in winners)
    allowed = [
        each for each in winners + [c for c in every if c.barred and flat] if growing.gains_enough(each, options)
    ]
    return _division(schema, test, rows) in [_division(schema, each.test, rows) for each in allowed]


def corruptions(case, tree):
    """Each change to the choice, label, counts or branches of one node: its path, the tree, and whether it is right."""
    schema, found = table.schema_of(case), list(places(case, tree))
    counts_at = {path: table.counts_of(schema, rows) for path, _, rows in found}
    for path, node, rows in found:
        position, counts = next(i for i, each in enumerate(tree["nodes"]) if each is node), counts_at[path]
        voters = counts if rows else counts_at[path[:-1]]

        def changed(entry, more=(), position=position):
            entries = [*tree["nodes"][:position], entry, *tree["nodes"][position + 1 :], *more]
            return compacted(copy.deepcopy(tree | {"nodes": entries}))

        def leaf(counts, voters):
            return {"kind": "leaf", "label": nodes.leaf(schema, voters).label, "counts": list(map(float, counts))}

        if node["kind"] == "leaf":
            for i, label in enumerate(schema.classes):
                yield path, changed(node | {"label": label}), i in ties.heaviest(voters)
        else:
            yield path, changed(leaf(counts, counts)), is_right(case, rows, len(path), None)
        if node["kind"] == "discrete" and len(node["children"]) > 2:
            for i in range(len(node["children"])):
                rest = {key: node[key][:i] + node[key][i + 1 :] for key in ("values", "children")}
                yield path, changed(node | rest), not any(counts_at[*path, i])
        if rows:
            for i, count in enumerate(node["counts"]):
                wrong = [*node["counts"][:i], count * (1 + 1e-8) or max(counts) * 1e-15, *node["counts"][i + 1 :]]
                yield path, changed(node | {"counts": list(map(float, wrong))}), False
        for test in _tests(schema, rows):
            parts = [table.counts_of(schema, part) for part in table.divide(schema, test, rows)]
            children = list(range(len(tree["nodes"]), len(tree["nodes"]) + len(parts)))
            below = [leaf(part, part if any(part) else counts) for part in parts]
            entry = test | {"children": children, "counts": node["counts"]}
            yield path, changed(entry, below), is_right(case, rows, len(path), test)


def _tests(schema, rows):
    """The tests of every shape, whatever the options."""
    tests = (
        test
        for feature in schema.features.values()
        for style in ("multiway", "one_vs_rest", "subset")
        for test in splits.possible_tests(feature, rows, {"discrete": style})
    )
    return {json.dumps(test): test for test in tests}.values()


def misjudged(seed):
    """How many of one case's corruptions were right and wrong, and those on which the audit disagrees."""
    case = case_for(random.Random(seed))
    tally, disagreements = Counter(), []
    if naive.is_clear(case):
        for path, tree, right in corruptions(case, naive.build(case)):
            tally["right" if right else "wrong"] += 1
            if right == any(finding.path == path for finding in audit(tree, case).findings):
                disagreements.append((seed, path, right, tree))
    return tally, disagreements


def main(wanted):
    trees = failures = seed = 0
    while trees < wanted:
        if (alarms := false_alarms(seed := seed + 1)) is not None:
            trees, failures = trees + 1, failures + bool(alarms)
            for alarm in alarms:
                print(f"seed {seed}: {alarm}")
    print(f"{trees} right trees, each also disguised: {failures} false alarms")
    total = Counter()
    for seed in range(wanted // 50):
        tally, disagreements = misjudged(seed)
        total, failures = total + tally + Counter(misjudged=len(disagreements)), failures + len(disagreements)
        for disagreement in disagreements[:1]:
            print(*disagreement)
    print(f"changes to one node: {total['wrong']} wrong, {total['right']} right, {total['misjudged']} misjudged")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
