"""Tiny tables, written a word to a row: the values of A, B, C ..., then the class. `?` is a gap."""

import json

import ptree


def table(text, weights=None):
    rows = [
        [None if cell == "?" else int(cell) if cell.isdigit() else cell for cell in word[:-1]] for word in text.split()
    ]
    labels = [word[-1] for word in text.split()]
    return ptree.dataset(rows, labels, weights=weights, names=list("ABCD"[: len(rows[0])]), classes=sorted(set(labels)))


def edited(tree, position, **changes):
    """A tree's JSON, with one node changed."""
    document = json.loads(ptree.to_json(tree))
    document["nodes"][position] |= changes
    return document


def said(report):
    return [str(finding) for finding in report.findings]


def seen(report):
    assert report.ok, str(report)
    return [(note.kind, note.count) for note in report.notes if note.kind != "no_counts"]


def at_root(report):
    """The kind and the rule of each fault at the root."""
    assert not report.undecided, str(report)
    return [(each.kind, each.rule) for each in report.findings if each.path == ()]


def cut(threshold, low="+", high="-", feature="A"):
    return {feature: {f"<={threshold}": low, f">{threshold}": high}}
