"""Between ptree's values and the plain data of the naive implementation. None of it relies on ptree's own formats."""

import math
import sys

import attrs
import pytest

import ptree


def header(schema):
    features = [
        {"name": feature.name, "kind": "discrete", "values": list(feature.values)}
        if isinstance(feature, ptree.Discrete)
        else {"name": feature.name, "kind": "continuous"}
        for feature in schema.features
    ]
    target = {"criterion": schema.criterion} if schema.criterion else {"classes": list(schema.classes)}
    return {"features": features, **target} | ({"costs": list(map(list, schema.costs))} if schema.costs else {})


def naive_case(data, options=ptree.ID3):
    """A `Dataset` and `Options` as a case for `tests.naive`."""
    return {
        "features": header(data.schema)["features"],
        "classes": list(data.classes),
        "rows": [list(row) for row in data.rows],
        "labels": list(data.labels),
        "weights": data.weights.tolist(),
        "options": attrs.asdict(options, recurse=False),
    }


def naive_test(test):
    """A test as in the flat format of rule 14."""
    if isinstance(test, ptree.ThresholdTest):
        entry = {"kind": "threshold", "feature": test.feature, "threshold": test.threshold}
    else:
        groups = [None if group is None else list(group) for group in test.values]
        entry = {"kind": "discrete", "feature": test.feature, "values": groups}
    if test.missing is not None:
        entry["missing"] = test.missing
    if test.surrogates:
        entry["surrogates"] = [naive_test(each.test) | {"branches": list(each.branches)} for each in test.surrogates]
    return entry


def naive_tree(tree):
    """A tree in the flat format of rule 14, which `tests.naive` reads and writes."""
    entries, pending = [], [(tree, [])]
    while pending:
        node, siblings = pending.pop()
        siblings.append(len(entries))
        if isinstance(node, ptree.Leaf):
            entry = {"kind": "leaf", "label": node.label, "probabilities": node.inherited and list(node.inherited)}
        else:
            entry = naive_test(node.test) | {"children": [], "value": node.value}
        entry |= {"counts": list(node.counts), "impurity": node.impurity}
        entries.append({key: value for key, value in entry.items() if value is not None})
        pending += [(child, entry["children"]) for child in reversed(node.children)]
    is_version_2 = tree.schema.criterion or tree.schema.costs or any("surrogates" in entry for entry in entries)
    return {"format": f"ptree-tree/{2 if is_version_2 else 1}", **header(tree.schema), "nodes": entries}


def close(these, those):
    """Are two lists of weights tied, one by one? (Rule 8.2.)"""
    return len(these) == len(those) and all(
        math.isclose(a, b, rel_tol=1e-12) for a, b in zip(these, those, strict=True)
    )


def difference(tree, expected, ignore=()):
    """The first place where two trees differ, in words, or None. Each is a ptree tree or in the flat format.

    Counts, probabilities and impurities must be tied, and means agree to their last digits (rule 15.2). All else must
    be equal, save for the keys of nodes in `ignore`.
    """
    found, wanted = (each if isinstance(each, dict) else naive_tree(each) for each in (tree, expected))
    for key in ("features", "classes", "criterion", "costs"):
        if found.get(key) != wanted.get(key):
            return f"the {key} are {found.get(key)}, not {wanted.get(key)}"
    parents = {child: node for node in wanted["nodes"] for child in node.get("children", ())}
    for position, (mine, theirs) in enumerate(zip(found["nodes"], wanted["nodes"], strict=False)):
        # The positions of children follow from the order of the nodes, and differ far above the true difference.
        for key in sorted((mine.keys() | theirs.keys()) - {"children", *ignore}):
            a, b = mine.get(key), theirs.get(key)
            if a == b or a is None or b is None:
                agree = a == b
            elif key in ("counts", "probabilities"):
                agree = close(a, b)
            elif key == "impurity":
                agree = math.isclose(a, b, rel_tol=1e-12, abs_tol=sys.float_info.min)
            else:
                voters = theirs if any(theirs["counts"]) else parents.get(position, theirs)
                agree = key in ("label", "value") and same_mean(a, b, wanted.get("criterion"), voters.get("impurity"))
            if not agree:
                return f"node {position} differs in {key}: it is {mine}, not {theirs}"
    shapes = [[node.get("children") for node in each["nodes"]] for each in (found, wanted)]
    return None if shapes[0] == shapes[1] else f"the children are {shapes[0]}, not {shapes[1]}"


def same_mean(a, b, criterion, impurity):
    """Fragments of rows are rounded (rule 1.3), which moves a mean by a tiny share of its rows' spread."""
    if criterion not in ("squared_error", "poisson"):
        return False
    spread = math.sqrt(impurity) if criterion == "squared_error" else min(b, math.sqrt(impurity) * math.sqrt(b))
    return abs(a - b) <= 4 * math.ulp(b) + 1e-14 * spread


def assert_same_tree(tree, expected, ignore=()):
    """Compare two trees node for node; see `difference`."""
    problem = difference(tree, expected, ignore)
    assert problem is None, problem


def refusal(function, *arguments):
    """The message with which a call is refused."""
    with pytest.raises(ptree.PtreeError) as caught:
        function(*arguments)
    return str(caught.value)


def chain(depth, last="a"):
    """A tree of this depth, made by hand: x = 0 … depth with alternating labels, and `last` at the very bottom."""
    schema = ptree.Schema((ptree.Continuous("x"),), ("a", "b"))
    one = {"a": (1.0, 0.0), "b": (0.0, 1.0)}
    tree = ptree.Leaf(last, one[last], schema)
    for x in reversed(range(depth)):
        label = "ab"[x % 2]
        counts = tuple(a + b for a, b in zip(one[label], tree.counts, strict=True))
        tree = ptree.ThresholdSplit("x", x + 0.5, (ptree.Leaf(label, one[label], schema), tree), counts, schema)
    return tree
