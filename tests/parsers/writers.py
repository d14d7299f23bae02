"""The forms that ptree reads but does not write."""

import ptree


def quoted(text):
    escapes = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"}
    return "'" + "".join(escapes.get(each, each) for each in text) + "'"


def arff(features, classes, rows, weights, sparse=False):
    """Each row ends in its label."""
    attributes = [*features, ptree.Discrete("the class", classes)]
    lines = ["% A table.", "@relation r"]
    for each in attributes:
        kind = "{" + ", ".join(map(quoted, each.values)) + "}" if isinstance(each, ptree.Discrete) else "numeric"
        lines.append(f"@attribute {quoted(each.name)} {kind}")
    lines.append("@data")
    zeros = [each.values[0] if isinstance(each, ptree.Discrete) else 0 for each in attributes]
    for row, weight in zip(rows, weights, strict=True):
        cells = ["?" if cell is None else quoted(cell) if isinstance(cell, str) else repr(cell) for cell in row]
        listed = (f"{j} {cell}" for j, cell in enumerate(cells) if row[j] != zeros[j])
        lines.append(("{" + ", ".join(listed) + "}" if sparse else ",".join(cells)) + f", {{{weight!r}}}")
    return "\n".join(lines)


def branches(node):
    if isinstance(node, ptree.ThresholdSplit):
        return zip((f"<= {node.threshold!r}", f"> {node.threshold!r}"), node.children, strict=True)
    return zip((value for (value,) in node.values), node.children, strict=True)


def nested(node):
    """As tutorials hold a tree with multiway splits."""
    if isinstance(node, ptree.Leaf):
        return node.label
    return {node.feature: {answer: nested(child) for answer, child in branches(node)}}


def j48(node, depth=0):
    if isinstance(node, ptree.Leaf):
        wrong = node.weight - max(node.counts)
        return f": {node.label} ({node.weight:.2f}" + f"/{wrong:.2f}" * (wrong > 1e-6) + ")"
    relation = "= " * isinstance(node, ptree.DiscreteSplit)
    return "".join(
        f"\n{'|   ' * depth}{node.feature} {relation}{answer}{j48(child, depth + 1)}"
        for answer, child in branches(node)
    )
