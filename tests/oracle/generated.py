"""Right and corrupted trees, made and judged by the naive implementation alone.

The long proof: python -m tests.oracle.generated TREES [FIRST_SEED]
"""

import copy
import json
import math
import random
import sys
from collections import Counter
from functools import partial
from unittest import mock

import numpy as np

import ptree
from ptree.formats.json_tree import schema_from_document
from tests import naive
from tests.naive import costs, growing, missing, nodes, numeric, splits, table, ties
from tests.oracle import exact
from tests.properties.agreement import clear_result
from tests.properties.tables import NUMERIC, POLICIES, SHAPES, random_costs

TARGETS = [
    [0, 1],
    [0, 1, 2, 5],
    [0.1, 0.2, 0.3, 0.7],
    [0, 1e-9, 3e-9],
    [1e12, 2e12, 4e12],
    [2**40, 2**40 + 1, 2**40 + 3],
]


def case_for(rng, least_rows=2, **fixed):
    """A small table with few values, so that ties are common, and some options."""
    size, gaps = rng.randint(least_rows, 13), rng.choice([0, 0, 0.15, 0.3])
    features, pools = [], []
    for j in range(rng.randint(1, 4)):
        if rng.random() < 0.5:
            pools.append(rng.sample([-2.0, 0.0, 0.1, 0.3, 0.1 + 0.2, 1.0, 2.0, 3.5, 1e9], rng.randint(2, 6)))
            features.append({"name": f"x{j}", "kind": "continuous"})
        else:
            pools.append(list("pqrst"[: rng.randint(2, 5)]))
            features.append({"name": f"x{j}", "kind": "discrete", "values": pools[-1]})
    weights = rng.choice([[1], [1], [1, 2, 3], [0.1, 0.2, 0.7, 1.5], [0, 1, 1, 1], [1e-20, 3e-20], [1e-3, 1, 1e3]])
    is_numeric, are_counts = rng.random() < 0.35, min(weights) >= 1
    classes = [] if is_numeric else list("abc"[: rng.choice([2, 2, 3])])
    targets = classes or list(map(float, rng.choice(TARGETS)))
    options = {
        "criterion": rng.choice(NUMERIC if is_numeric else ["gain", "gain_ratio", "gain_ratio", "gini"]),
        "discrete": rng.choice(SHAPES),
        "average_gain_filter": rng.random() < 0.6,
        "max_depth": rng.choice([None] * 8 + [1, 2]),
        "min_branch_weight": rng.choice([0, 0, 0, 1, 2]) if are_counts else 0,
        "min_gain": rng.choice([0] * 10 + [0.1, 0.25]),
        "min_split_rows": rng.choice([1] * 5 + [0.5, 3]),
        "min_split_weight": rng.choice([0] * 5 + [4]) if are_counts else 0,
        "min_branch_rows": rng.choice([0] * 10 + [1, 2]),
        "reuse_continuous": rng.random() < 0.85,
        "missing_policy": rng.choice(["divide", *POLICIES]),
        "costs": random_costs(rng, classes) if rng.random() < 0.25 else None,
        "max_leaves": rng.choice([None] * 12 + [2, 3, 4, 6]),
    }
    return {
        "features": features,
        "classes": classes,
        "rows": [[None if rng.random() < gaps else rng.choice(pool) for pool in pools] for _ in range(size)],
        "labels": [targets[-1]] + [rng.choice(targets) for _ in range(size - 1)],
        "weights": [max(weights)] + [rng.choice(weights) for _ in range(size - 1)],
        "options": options | fixed,
    }


def data_of(case):
    target = {"classes": case["classes"]} if case["classes"] else {"criterion": "squared_error"}
    schema = schema_from_document({"features": case["features"]} | target)
    codes = [getattr(feature, "codes", None) for feature in schema.features]
    cells = [
        [math.nan if x is None else code[x] if code else x for x in column]
        for code, column in zip(codes, zip(*case["rows"], strict=True), strict=True)
    ]
    targets = [case["classes"].index(label) if case["classes"] else 0 for label in case["labels"]]
    numbers = np.array([] if case["classes"] else case["labels"], float)
    return ptree.Dataset(
        schema, np.array(cells, float), np.array(targets), np.array(case["weights"], float), numbers=numbers
    )


def audit(tree, case, shortlist=False, **strictness):
    """With `shortlist`, it is also audited as a large table is, which must change nothing."""
    run = partial(ptree.audit, json.dumps(tree), data_of(case), ptree.Options(**case["options"]), **strictness)
    report = run()
    if shortlist:
        with mock.patch("ptree.oracle.contracts.shortcuts.SHORTLIST_CELLS", 0):
            assert (other := run()) == report, (other.findings, other.notes, report.findings, report.notes, case, tree)
    return report


def disguised(case, original, rng, root_rows):
    """The same divisions of the rows, as another program might write them."""
    schema, root = nodes.read(copy.deepcopy(original))
    policy, at = (
        case["options"]["missing_policy"],
        {p.path: p.rows for p in exact.places(schema, exact.Place(root, root_rows))},
    )

    def disguise(node, path):
        if not node.children:
            return node
        test, children = node.test, [disguise(child, (*path, i)) for i, child in enumerate(node.children)]
        cells = {row.cells[test["feature"]] for row in at[path]}
        if policy == "impute" or (None not in cells and rng.random() < 0.3):  # no row needs them
            test = {key: test[key] for key in test.keys() - {"missing", "surrogates"}}
        if test["kind"] == "discrete":
            filled = [bool(at[*path, i]) for i in range(len(children))]
            test, order = _regrouped(test, schema.features[test["feature"]]["values"], cells, filled, rng)
            return nodes.split(node, test, [children[i] for i in order])
        a = max(x for x in cells - {None} if x <= test["threshold"])
        b = min((x for x in cells - {None} if x > test["threshold"]), default=2 * abs(a) + 1)
        threshold = rng.choice([a, math.nextafter(b, a), min(rng.uniform(a, b), math.nextafter(b, a))])
        return nodes.split(node, test | {"threshold": threshold}, children)

    return _relisted(nodes.write(schema, disguise(root, ())), rng)


def _regrouped(test, values, known, filled, rng):
    """The test with its branches in another order, and that order. Absent values and empty branches may go."""
    listed = {value for group in test["values"] for value in group or ()}
    groups = [[v for v in values if v not in listed] if group is None else group for group in test["values"]]
    order = rng.sample(range(len(groups)), len(groups))
    if rng.random() < 0.6:
        groups, order = [[v for v in group if v in known] for group in groups], [i for i in order if filled[i]]
        for absent in (value for value in values if value not in known and rng.random() < 0.3):
            groups[rng.choice(order)].append(absent)
    test = test | {"values": [groups[i] for i in order]}
    if "missing" in test:
        test["missing"] = order.index(test["missing"])
    for surrogate in test.get("surrogates", ()):
        surrogate["branches"] = list(map(order.index, surrogate["branches"]))
    return test, order


def _relisted(tree, rng):
    """With its classes, features and values in other orders, and perhaps without its figures or unused features."""
    order = rng.sample(range(len(tree.get("classes", "y"))), len(tree.get("classes", "y")))
    if "classes" in tree:
        tree["classes"] = [tree["classes"][i] for i in order]
    if "costs" in tree:
        tree["costs"] = [[tree["costs"][i][j] for j in order] for i in order]
    with_figures = rng.random() < 0.7
    for node in tree["nodes"]:
        for key in {"counts", "probabilities"} & node.keys():
            node[key] = [node[key][i] for i in order]
        for key in () if with_figures else ("counts", "probabilities", "value", "impurity"):
            node.pop(key, None)
    used = {test.get("feature") for node in tree["nodes"] for test in [node, *node.get("surrogates", ())]}
    tree["features"] = [each for each in tree["features"] if each["name"] in used or rng.random() < 0.5]
    for items in tree["features"], *(each.get("values", []) for each in tree["features"]):
        rng.shuffle(items)
    return tree


def false_alarms(seed, shortlist=True):
    """What the audit wrongly says of one right tree, plain and disguised; `None` if rounding might decide the case."""
    rng = random.Random(seed)
    case = case_for(rng)
    if not (tree := clear_result(naive.build, case, random.Random(seed))):
        return None
    with ties.drawing_lots(random.Random(seed)):
        _, _, rows, _ = growing.at_the_root(case)  # filled in as they were for the tree
    return [*audit(tree, case).findings, *audit(disguised(case, tree, rng, rows), case, shortlist).findings]


def corruptions(case, wanted):
    """Each change to one node's choice, answer, figures or branches: its path, the tree, and whether it is right."""
    schema, options, rows, fills = growing.at_the_root(case)
    _, root = nodes.read(naive.build(case))
    for place in exact.places(schema, exact.Place(root, rows)):
        answers = filter(wanted, _other_answers(schema, place))
        for node, right in *answers, *_other_choices(schema, options, fills, table.rows_of(case), place, wanted):
            above = place
            while above.parent:
                branch, above = above.path[-1], above.parent
                children = above.node.children
                node = above.node._replace(children=(*children[:branch], node, *children[branch + 1 :]))
            yield place.path, nodes.write(schema, node), right


def _other_answers(schema, place):
    node, voters = place.node, place.rows or place.parent.rows
    if schema.criterion:
        tally = table.tally_of(voters)
        least, step = numeric.mean_loss("absolute_error", tally), (max(tally) - min(tally) or max(tally) or 1) / 4
        for label in *tally, node.label + step, node.label - step:
            loss = sum(weight * numeric.loss("absolute_error", y, label) for y, weight in tally.items()) / tally.total()
            if schema.criterion == "absolute_error" and ties.weight_at_most(loss, least):
                yield node._replace(label=label), True
            elif abs(label - node.label) > step / 2:
                yield node._replace(label=label), False
        if node.impurity > max(tally) ** (1 + (schema.criterion == "squared_error")) * 1e-6:  # see rule A4
            yield node._replace(impurity=node.impurity * 1.001), False
    elif not node.children:
        for label in schema.classes:
            yield node._replace(label=label), label in costs.best_labels(schema, table.counts_of(schema, voters))
    for i, count in enumerate(node.counts if place.rows else ()):
        wrong = float(count) * (1 + 1e-8) or float(node.weight) * 1e-15
        yield node._replace(counts=[*node.counts[:i], wrong, *node.counts[i + 1 :]]), False


def _other_choices(schema, options, fills, given_rows, place, wanted):
    node, rows, test = place.node, place.rows, place.node.test
    if not rows:
        return
    possible_fills = {name: _possible_fills(schema.features[name], fill, given_rows) for name, fill in fills.items()}
    is_right = partial(
        exact.is_right, schema, options, possible_fills, place, exact.right_choices(schema, options, place)
    )
    if test:
        yield nodes.cut(node), is_right(None)
    if len(node.children) > 2 and options["missing_policy"] == "divide":
        for i, child in enumerate(node.children):
            values, children = ([*each[:i], *each[i + 1 :]] for each in (test["values"], node.children))
            yield nodes.split(node, test | {"values": values}, children), not child.weight
    for other in filter(wanted, _tests(schema, options["missing_policy"], fills, rows)):
        below = [
            nodes.leaf_of(schema, part) if part else nodes.empty_leaf(node)
            for part in table.divide(schema, other, rows)
        ]
        yield nodes.split(node, other, below), is_right(other)


def _possible_fills(feature, fill, rows):
    weights = [
        table.weight_of(row for row in rows if row.cells[feature["name"]] == v) for v in feature.get("values", ())
    ]
    return [feature["values"][i] for i in ties.heaviest(weights)] if any(weights) else [fill]


def _tests(schema, policy, fills, rows):
    """The tests of every shape, whatever the options, with right and wrong ways for missing values."""
    tests = []
    for feature in schema.features.values():
        shapes = [test for shape in SHAPES[:3] for test in splits.possible_tests(feature, rows, {"discrete": shape})]
        for test in shapes:
            own = missing.with_policy(schema, test, rows, policy, fills)
            tests += [test, own, own | {"missing": 0}, own | {"missing": len(test.get("values", "ab")) - 1}]
            if listed := own.get("surrogates"):
                turned = listed[0] | {"branches": listed[0]["branches"][::-1]}
                tests += [own | {"surrogates": each} for each in (listed[:-1], listed[::-1], [turned, *listed[1:]])]
        tests += missing.learned_tests(schema, feature, [], rows)
    return {json.dumps(test): test for test in tests}.values()


def prunings(case, wanted, rng):
    """Some prunings of a tree grown in full, and whether best-first growth can give each."""
    schema, options, rows, _ = growing.at_the_root(case)
    full = naive.build(case | {"options": options | {"max_leaves": None}}, rng)
    if len(full["nodes"]) > 25:
        return
    every = exact.places(schema, exact.Place(nodes.read(full)[1], rows))
    choices = {place.path: exact.right_choices(schema, options, place) for place in every if place.rows}
    for tree in filter(wanted, naive.all_prunings(full)):
        root = exact.Place(nodes.read(tree)[1], rows)
        if abs(len(nodes.leaves(root.node)) - options["max_leaves"]) < 3:
            yield None, tree, exact.grows_best_first(schema, options, root, choices)


def has_tied_fills(case):
    """The audit then tries each, so it cannot be said beforehand at which node it finds fault."""
    schema, _, _, fills = growing.at_the_root(case)
    rows = table.rows_of(case)
    with_gaps = [name for name in fills if any(row.cells[name] is None for row in rows)]
    return any(len(_possible_fills(schema.features[name], fills[name], rows)) > 1 for name in with_gaps)


def misjudged(seed, best_first=False, share=1):
    """How many of a `share` of the changes to one tree were right and wrong, and those on which the audit disagrees."""
    rng, tally, disagreements = random.Random(seed), Counter(), []

    def wanted(change):
        return rng.random() < share

    if best_first:
        case = case_for(rng, 9, max_leaves=rng.randint(2, 7), max_depth=None, min_gain=0, min_split_weight=0)
        changes = prunings(case, wanted, rng)
    else:
        case = case_for(rng, max_leaves=None)
        changes = corruptions(case, wanted)
    for path, tree, right in () if has_tied_fills(case) else clear_result(list, changes) or ():
        tally["right" if right else "wrong"] += 1
        findings = audit(tree, case, shortlist=wanted(tree)).findings
        if right == any(path in (finding.path, None) for finding in findings):
            disagreements.append((seed, path, right, list(map(str, findings)), tree, case))
    return tally, disagreements


def main(wanted, first=0):
    trees, failures, seed = 0, 0, first
    while trees < wanted:
        if (alarms := false_alarms(seed := seed + 1)) is not None:
            trees, failures = trees + 1, failures + bool(alarms)
            for alarm in alarms[:1]:
                print(f"seed {seed}: {alarm}")
    print(f"{trees} right trees, each also disguised: {failures} false alarms")
    for name, best_first, count in (
        ("changes to one node", False, wanted // 40),
        ("best-first trees", True, wanted // 10),
    ):
        total = Counter()
        for seed in range(first, first + count):
            tally, disagreements = misjudged(seed, best_first)
            total, failures = total + tally + Counter(misjudged=len(disagreements)), failures + len(disagreements)
            for disagreement in disagreements[:1]:
                print(*disagreement)
        print(f"{name}: {total['wrong']} wrong, {total['right']} right, {total['misjudged']} misjudged")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
