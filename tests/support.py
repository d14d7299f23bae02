"""Between ptree's values and the plain data of the naive implementation. None of it relies on ptree's own formats."""

import math

import attrs

import ptree


def header(schema):
    features = [
        {"name": feature.name, "kind": "discrete", "values": list(feature.values)}
        if isinstance(feature, ptree.Discrete)
        else {"name": feature.name, "kind": "continuous"}
        for feature in schema.features
    ]
    return {"features": features, "classes": list(schema.classes)}


def naive_case(data, options=ptree.ID3):
    """A `Dataset` and `Options` as a case for `tests.naive`."""
    return header(data.schema) | {
        "rows": [list(row) for row in data.rows],
        "labels": list(data.labels),
        "weights": data.weights.tolist(),
        "options": attrs.asdict(options, recurse=False),
    }


def naive_tree(tree):
    """A tree in the flat format of rule 14, which `tests.naive` reads and writes."""
    entries, pending = [], [(tree, [])]
    while pending:
        node, siblings = pending.pop()
        siblings.append(len(entries))
        match node:
            case ptree.Leaf(label):
                entry = {"kind": "leaf", "label": label}
                if node.inherited:
                    entry["probabilities"] = list(node.inherited)
            case ptree.ThresholdSplit(feature, threshold):
                entry = {"kind": "threshold", "feature": feature, "threshold": threshold, "children": []}
            case ptree.DiscreteSplit(feature, values):
                groups = [None if group is None else list(group) for group in values]
                entry = {"kind": "discrete", "feature": feature, "values": groups, "children": []}
        if getattr(node, "missing", None) is not None:
            entry["missing"] = node.missing
        entries.append(entry | {"counts": list(node.counts)})
        pending += [(child, entry["children"]) for child in reversed(node.children)]
    return {"format": "ptree-tree/1", **header(tree.schema), "nodes": entries}


def close(these, those):
    """Are two lists of weights tied, one by one? (Rule 8.2.)"""
    return len(these) == len(those) and all(
        math.isclose(a, b, rel_tol=1e-12) for a, b in zip(these, those, strict=True)
    )


def difference(tree, expected, ignore=()):
    """The first place where two trees differ, in words, or None. Each is a ptree tree or in the flat format.

    Counts and probabilities must be tied; all else must be equal, save for the keys of nodes in `ignore`.
    """
    found, wanted = (each if isinstance(each, dict) else naive_tree(each) for each in (tree, expected))
    for key in ("features", "classes"):
        if found[key] != wanted[key]:
            return f"the {key} are {found[key]}, not {wanted[key]}"
    for position, (mine, theirs) in enumerate(zip(found["nodes"], wanted["nodes"], strict=False)):
        # The positions of children follow from the order of the nodes, and differ far above the true difference.
        for key in sorted((mine.keys() | theirs.keys()) - {"children", *ignore}):
            is_weights = key in ("counts", "probabilities")
            if not (close(mine.get(key, ()), theirs.get(key, ())) if is_weights else mine.get(key) == theirs.get(key)):
                return f"node {position} differs in {key}: it is {mine}, not {theirs}"
    shapes = [[node.get("children") for node in each["nodes"]] for each in (found, wanted)]
    return None if shapes[0] == shapes[1] else f"the children are {shapes[0]}, not {shapes[1]}"


def assert_same_tree(tree, expected, ignore=()):
    """Compare two trees node for node; see `difference`."""
    problem = difference(tree, expected, ignore)
    assert problem is None, problem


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
