"""A small float learner that shares nothing with ptree, with a switch for each fault. Without one, it is right.

As a program it is an adapter: `python learner.py [FAULT]`. Its trees have no counts, so only its choices give it away.
"""

import json
import math
import struct
import sys
from functools import reduce
from itertools import accumulate, combinations, pairwise
from operator import sub

MISTAKES = {
    1: "branch shares by row count",
    2: "inherited weights discarded",
    3: "shares rounded",
    4: "class shares over the whole node",
    5: "values keyed in a dictionary",
    6: "midpoints rounded",
    7: "no best column is index -1",
    8: "branches only for present values",
    9: "less-than caption",
    10: "gini of one side",
    11: "least sum of squares",
    12: "entropy of column names",
    13: "no average-gain filter",
    14: "constant column scored",
    15: "validation rows expected everywhere",
    16: "ties left to floating point",
}
"""The sixteen known mistakes of tutorial code, by number."""

HARD_INPUTS = (
    "values in float32",
    "values within 1e-7 merged",
    "values within 1e-5 merged",
    "midpoint rounds up",
    "midpoint overflows",
    "threshold printed with two decimals",
    "purity by rounded impurity",
    "running sums decide ties",
    "cut beside repeats skipped",
    "feature used once a path",
    "no end at zero gain",
    "labels merged as text",
    "large integers merged",
    "text becomes code",
    "set order decides a label",
    "gap takes the heaviest branch",
    "unseen value takes the first branch",
)
"""Faults seen in released libraries."""

UNLISTED = (
    "scores in float32",
    "scores tied within 1e-6",
    "last cut skipped",
    "first cut skipped",
    "nodes of two rows are leaves",
    "no known-share factor",
    "gaps divided equally",
    "gaps dropped below depth 1",
    "gaps left out of the intrinsic value",
    "intrinsic value never reset",
    "impurities added without weights",
    "cut chosen by ratio",
    "barred offers left out of the mean",
    "one-class feature competes",
    "weightless rows add cuts",
    "label by row count",
    "empty leaf takes the first class",
    "classes past the fifth ignored",
    "values past the eighth ignored",
    "at most 32 cuts",
    "features past the tenth ignored",
    "hidden depth limit",
    "only the first 100 rows are scored",
    "numbers sorted as text",
    "zero is a gap",
    "light rows dropped",
    "small gains stop",
    "natural logarithms",
    "max_depth off by one",
    "min_gain is strict",
    "min_gain on the ratio",
    "min_gain tries the next candidate",
    "min_branch_weight is strict",
    "min_branch_weight on every branch",
    "min_branch_weight counts gaps",
    "min_branch_weight counts rows",
    "min_split_rows off by one",
    "min_split_rows counts weight",
    "filter is strict",
    "constant columns count in the mean",
    "last value never alone",
    "subsets of one value only",
    "subsets by prefixes despite min_branch_weight",
    "subsets by prefixes despite three classes",
    "last tie wins",
    "threshold at the lower value",
)

ONLY_CANONICAL = {
    MISTAKES[8],
    MISTAKES[16],
    "purity by rounded impurity",
    "running sums decide ties",
    "set order decides a label",
    "last tie wins",
    "threshold at the lower value",
    "weightless rows add cuts",
    "one-class feature competes",
}
"""These give one of the right trees, but not the canonical one."""

TASKS = "build", "predict", "prune_reduced_error"


def float32(x):
    return struct.unpack("f", struct.pack("f", max(-3e38, min(3e38, x))))[0]


def at_least(x, y):
    return x >= y * (1 - 1e-12)


def entropy(counts, total=None):
    total = total or sum(counts)
    return -sum(count / total * math.log2(count / total) for count in counts if count > 0)


def weight(rows):
    return sum(row[2] for row in rows)


class Learner:
    """A row is (cells, class position, weight here, weight at the root)."""

    def __init__(self, case, fault=None):
        self.fault, self.features, self.classes = fault, case["features"], case["classes"]
        self.options = case.get("options", {})
        self.by_ratio = self.options.get("criterion") == "gain_ratio"
        self.slack = {"scores tied within 1e-6": 1e-6, MISTAKES[16]: 0, "running sums decide ties": 0}.get(fault, 1e-12)
        names = list(map(str, self.classes)) if fault == "labels merged as text" else self.classes
        spell = str if fault == "labels merged as text" else lambda label: label
        self.rows = [
            (list(map(self.cell, cells)), names.index(spell(label)) if label in self.classes else None, w, w)
            for cells, label, w in zip(case["rows"], case["labels"], case["weights"], strict=True)
        ]
        self.weightless = [row for row in self.rows if not row[2]]
        self.rows = [row for row in self.rows if row[2] > (1e-6 if fault == "light rows dropped" else 0)]

    def cell(self, x):
        if isinstance(x, str) and self.fault == "text becomes code":
            compile(f"x == '{x}'", "rules", "eval")
        if isinstance(x, int | float) and not isinstance(x, bool):
            if self.fault == "values in float32":
                return float32(x)
            if self.fault == "large integers merged" and abs(x) >= 1e15:
                return float(f"{x:.15g}")
            if self.fault == "zero is a gap":
                return x or None
        return x

    def counts(self, rows):
        counts = [0.0] * len(self.classes)
        for _, target, w, _ in rows:
            counts[target] += w
        return counts

    def impurity(self, rows, total=None):
        counts = self.counts(rows)[: 5 if self.fault == "classes past the fifth ignored" else None]
        if not any(counts):
            return 0.0
        if self.options["criterion"] != "gini":
            return entropy(counts, total) * (math.log(2) if self.fault == "natural logarithms" else 1)
        squares = sum((count / (total or sum(counts))) ** 2 for count in counts)
        return squares if self.fault == MISTAKES[11] else 1 - squares

    def label(self, rows):
        if self.fault == "label by row count":
            rows = [(cells, target, 1, 1) for cells, target, *_ in rows]
        counts = self.counts(rows)
        tied = [label for label, count in zip(self.classes, counts, strict=True) if at_least(count, max(counts))]
        return tied[-1 if self.fault == "set order decides a label" else 0]

    def midpoint(self, a, b):
        middle = (a + b) / 2
        if math.isinf(middle) and self.fault != "midpoint overflows":
            middle = a / 2 + b / 2
        if self.fault == MISTAKES[6]:
            return round(middle, 3)
        if self.fault == "threshold at the lower value":
            return a
        return (a if middle == b and self.fault != "midpoint rounds up" else middle) + 0.0

    def thresholds(self, j, known):
        rows = known + [row for row in self.weightless if row[0][j] is not None and "weightless" in (self.fault or "")]
        values = sorted({row[0][j] for row in rows}, key=str if self.fault == "numbers sorted as text" else None)
        if self.fault == MISTAKES[5]:
            values = [values[i] for i in range(len(known))]
        pairs = list(pairwise(values))
        if self.fault == "cut beside repeats skipped":
            pairs = [(a, b) for a, b in pairs if sum(row[0][j] == a for row in known) == 1]
        merged = {"values within 1e-7 merged": 1e-7, "values within 1e-5 merged": 1e-5}.get(self.fault)
        pairs = [(a, b) for a, b in pairs if not merged or a + merged < b]
        if self.fault == "last cut skipped" and len(pairs) > 2:
            pairs.pop()
        if self.fault == "first cut skipped" and len(pairs) > 2:
            pairs.pop(0)
        if self.fault == "at most 32 cuts":
            pairs = pairs[:: len(pairs) // 33 + 1]
        return [self.midpoint(a, b) for a, b in pairs]

    def groupings(self, values, present):
        style = self.options["discrete"]
        if len(present) < (1 if self.fault in (MISTAKES[14], "no end at zero gain") else 2):
            return []
        if style == "multiway":
            return [[[value] for value in (present if self.fault == MISTAKES[8] else values)]]
        if self.fault == "values past the eighth ignored":
            present = present[:8]
        if style == "one_vs_rest":
            return [[[value], None] for value in present[: -1 if self.fault == "last value never alone" else None]]
        largest = 1 if self.fault == "subsets of one value only" else len(present) // 2
        return [
            [list(group), [value for value in present if value not in group]]
            for size in range(1, largest + 1)
            for group in combinations(present, size)
            if 2 * size < len(present) or present[0] in group
        ]

    def prefixes(self, j, known, present, found):
        """Rule 3.4's shortcut: for two classes and no min_branch_weight, it changes no tree."""
        two, free = len(self.classes) == 2, not self.options["min_branch_weight"]
        taken = {
            "subsets by prefixes despite min_branch_weight": two,
            "subsets by prefixes despite three classes": free,
            "subsets by prefixes without single values": two and free,
        }
        if not taken.get(self.fault) or self.options["discrete"] != "subset" or len(present) <= 8:
            return found
        counts = {value: self.counts(row for row in known if row[0][j] == value) for value in present}
        order = sorted(present, key=lambda value: counts[value][0] / sum(counts[value]))
        kept = [set(order[:size]) for size in range(1, len(order))]
        kept += [{value} for value in present if "without single values" not in self.fault]
        return [sides for sides in found if any(set(side) in kept for side in sides)]

    def tests(self, j, known):
        feature = self.features[j]
        if feature["kind"] == "continuous":
            found = self.thresholds(j, known)
            return [{"kind": "threshold", "feature": feature["name"], "threshold": t} for t in found]
        present = [value for value in feature["values"] if any(row[0][j] == value for row in known)]
        found = self.prefixes(j, known, present, self.groupings(feature["values"], present))
        return [{"kind": "discrete", "feature": feature["name"], "values": values} for values in found]

    def candidate(self, j, test, rows):
        known = [row for row in rows if row[0][j] is not None]
        parts = sort_out(test, j, known)
        total, known_weight, fault = weight(rows), weight(known), self.fault
        if not self.allowed(parts, total / known_weight):
            return None
        size = len if fault == MISTAKES[1] else weight
        terms = [size(part) / size(known) * self.impurity(part) for part in parts]
        if fault == "impurities added without weights":
            terms = list(map(self.impurity, parts))
        if fault == MISTAKES[10]:
            terms = terms[:1]
        if fault == MISTAKES[12]:
            terms = [entropy([1] * len(self.features))]
        if fault == MISTAKES[14]:
            terms += [0 / weight(part) for part in (known, [row for row in known if row not in parts[0]])]
        before = self.impurity(known, total if fault == MISTAKES[4] else None)
        gain = (1 if fault == "no known-share factor" else known_weight / total) * (before - sum(terms))
        if fault == MISTAKES[16]:
            gain = known_weight / total * reduce(sub, terms, before)
        if fault == "running sums decide ties" and len(parts) == 2:  # the second side is what the first leaves
            first = self.counts(parts[0])
            second = [((), k, max(0, count - first[k]), 1) for k, count in enumerate(self.counts(known))]
            gain = known_weight / total * (before - terms[0] - weight(second) / known_weight * self.impurity(second))
        gaps = 0 if fault == "gaps left out of the intrinsic value" else weight(r for r in rows if r[0][j] is None)
        intrinsic = entropy([*map(weight, parts), gaps]) * (math.log(2) if fault == "natural logarithms" else 1)
        ratio = gain / intrinsic if intrinsic else 0
        if fault == "scores in float32":
            gain, ratio = float32(gain), float32(ratio)
        barred = len({row[1] for row in known}) == 1 and fault != "one-class feature competes"
        barred = barred and not (fault == MISTAKES[4] and before)
        return {"column": j, "test": test, "gain": gain, "ratio": ratio, "intrinsic": intrinsic, "barred": barred}

    def allowed(self, parts, scale):
        least = self.options["min_branch_weight"]
        sizes = [len(part) if self.fault == "min_branch_weight counts rows" else weight(part) for part in parts if part]
        if self.fault == "min_branch_weight counts gaps":
            sizes = [size * scale for size in sizes]
        if self.fault == "min_branch_weight is strict":
            return sum(not at_least(least, size) for size in sizes) >= 2
        if self.fault == "min_branch_weight on every branch" and not at_least(min(sizes), least):
            return False
        trusting = self.fault in (MISTAKES[6], MISTAKES[14], "midpoint rounds up", "no end at zero gain")
        return sum(at_least(size, least) for size in sizes) >= (1 if trusting and not least else 2)

    def best(self, candidates, key):
        highest = max((each[key] for each in candidates), default=0)
        tied = [each for each in candidates if each[key] >= highest - self.slack]
        return tied[-1:] if self.fault == "last tie wins" else tied[:1]

    def choose(self, rows, used):
        found, least = [], self.options["min_gain"]
        rows = rows[: 100 if self.fault == "only the first 100 rows are scored" else None]
        for j in range(len(self.features))[: 10 if self.fault == "features past the tenth ignored" else None]:
            known = [row for row in rows if row[0][j] is not None]
            if known and not (self.fault == "feature used once a path" and j in used):
                mine = list(filter(None, (self.candidate(j, test, rows) for test in self.tests(j, known))))
                key = "ratio" if self.fault == "cut chosen by ratio" else "gain"
                found += self.best(mine, key) if self.by_ratio else mine
        if self.fault == "intrinsic value never reset" and self.by_ratio:
            sums = accumulate(each["intrinsic"] for each in found)
            found = [each | {"ratio": each["gain"] / added} for each, added in zip(found, sums, strict=True)]
        competing = [each for each in found if not each["barred"]]
        if competing and self.by_ratio and self.options["average_gain_filter"] and self.fault != MISTAKES[13]:
            counted = competing if self.fault == "barred offers left out of the mean" else found
            mean = sum(each["gain"] for each in counted) / len(counted)
            if self.fault == "constant columns count in the mean":
                mean *= len(counted) / len(self.features)
            slack = -1e-12 if self.fault == "filter is strict" else 1e-12
            competing = [each for each in competing if each["gain"] >= mean - slack]
        if self.fault == "min_gain tries the next candidate":
            competing = [each for each in competing if each["gain"] >= least - 1e-12]
        for chosen in self.best(competing, "ratio" if self.by_ratio else "gain"):
            gain = chosen["ratio" if self.by_ratio and self.fault == "min_gain on the ratio" else "gain"]
            if self.fault == "min_gain is strict" and least:
                least += 2e-12
            if self.fault == "small gains stop":
                least = max(least, 1e-4)
            if gain >= least - 1e-12 or not least:
                return chosen
        return None

    def divide(self, j, test, rows, depth):
        known = [row for row in rows if row[0][j] is not None]
        parts = sort_out(test, j, known)
        shares = [weight(part) / weight(known) for part in parts]
        if self.fault == MISTAKES[3]:
            shares = [round(share, 3) for share in shares]
        if self.fault == "gaps divided equally":
            shares = [bool(part) / sum(map(bool, parts)) for part in parts]
        gaps = [
            row for row in rows if row[0][j] is None and not (self.fault == "gaps dropped below depth 1" and depth > 1)
        ]
        if self.fault == MISTAKES[2]:
            parts, gaps = (
                [[(*row[:2], row[3], row[3]) for row in part] for part in parts],
                [(*row[:2], row[3], row[3]) for row in gaps],
            )
        return [
            part + [(cells, target, w * share, whole) for cells, target, w, whole in gaps if share]
            for part, share in zip(parts, shares, strict=True)
        ]

    def stops(self, rows, depth):
        pure = len({row[1] for row in rows}) == 1
        if self.fault == "purity by rounded impurity" and pure:  # its weight is found by taking the others' away
            everything = weight(self.rows)
            mine = everything - (everything - weight(rows))
            return abs(1 - (weight(rows) / mine) ** 2) <= 2.2e-16 if mine else True
        size = weight(rows) if self.fault == "min_split_rows counts weight" else sum(row[2] / row[3] for row in rows)
        fewest, deepest = self.options["min_split_rows"], self.options["max_depth"]
        if self.fault == "nodes of two rows are leaves":
            fewest = max(fewest, 2)
        if self.fault == "min_split_rows off by one":
            fewest += fewest > 1
        if self.fault == "max_depth off by one" and deepest:
            deepest += 1
        return (
            pure or at_least(fewest, size) or depth == deepest or (self.fault == "hidden depth limit" and depth == 30)
        )

    def grow(self, rows, depth=0, used=()):
        """A node has its `label`, `counts` and, if it is a split, its `test`, `column` and `children`."""
        if depth > 100:
            raise RecursionError("the tree has no end")
        node = {"label": self.label(rows), "counts": self.counts(rows)}
        if self.stops(rows, depth):
            return node
        if self.fault == "purity by rounded impurity" and len({row[1] for row in rows}) == 1:
            found = [(j, t) for j in range(len(self.features)) for t in self.tests(j, known_rows(rows, j))]
            chosen = found and {"column": found[0][0], "test": found[0][1]}
        else:
            chosen = self.choose(rows, used)
        if not chosen and self.fault == MISTAKES[7]:
            test = {"kind": "discrete", "feature": "class", "values": [[label] for label in self.classes]}
            return node | {"test": test, "column": -1, "children": [{"label": label} for label in self.classes]}
        if not chosen:
            return node
        j, test = chosen["column"], chosen["test"]
        empty = {"label": self.classes[0] if self.fault == "empty leaf takes the first class" else node["label"]}
        parts = self.divide(j, test, rows, depth)
        children = [self.grow(part, depth + 1, (*used, j)) if part else empty for part in parts]
        if self.fault == "threshold printed with two decimals" and "threshold" in test:
            test = test | {"threshold": round(test["threshold"], 2)}
        return node | {"test": test, "column": j, "children": children}

    def arrivals(self, node, cells, share=1.0, parent=None):
        """The (share, counts, label) of each leaf that a row reaches."""
        if "test" not in node:
            return [(share, node.get("counts") or parent["counts"], node["label"])]
        x, feature = cells[node["column"]], self.features[node["column"]]
        seen = x is not None and x in feature.get("values", [x])
        branch = branch_of(node["test"], x) if seen else None
        if self.fault == MISTAKES[9] and x is not None and x == node["test"].get("threshold"):
            branch = 1
        if self.fault == "unseen value takes the first branch" and x is not None and not seen:
            branch = 0
        weights = [sum(child.get("counts", ())) for child in node["children"]]
        if self.fault == "gap takes the heaviest branch" and x is None:
            branch = weights.index(max(weights))
        if branch is not None:
            return self.arrivals(node["children"][branch], cells, share, node)
        taken = [(child, w / sum(weights)) for child, w in zip(node["children"], weights, strict=True) if w]
        return [each for child, part in taken for each in self.arrivals(child, cells, share * part, node)]

    def predict(self, root, cells):
        reached = self.arrivals(root, cells)
        if len(reached) == 1:
            return reached[0][2]
        blend = [sum(share * counts[k] / sum(counts) for share, counts, _ in reached) for k in range(len(self.classes))]
        return next(label for label, p in zip(self.classes, blend, strict=True) if at_least(p, max(blend)))

    def read(self, nodes, position=0):
        entry = nodes[position]
        if not any(entry["counts"]):
            return {"label": entry["label"]}
        rows = [((), k, count, count) for k, count in enumerate(entry["counts"]) if count]
        node = {"label": entry.get("label", self.label(rows)), "counts": entry["counts"]}
        if entry["kind"] == "leaf":
            return node
        test = {key: entry[key] for key in ("kind", "feature", "threshold", "values") if key in entry}
        column = [feature["name"] for feature in self.features].index(entry["feature"])
        return node | {"test": test, "column": column, "children": [self.read(nodes, i) for i in entry["children"]]}

    def prune(self, node, rows):
        """Reduced-error pruning: the pruned node and its score."""
        as_leaf = weight(row for row in rows if row[1] is not None and self.classes[row[1]] == node["label"])
        if "test" not in node:
            return node, as_leaf
        if not rows and self.fault == MISTAKES[15]:
            raise KeyError(node["test"]["feature"])
        j, weights = node["column"], [sum(child.get("counts", ())) for child in node["children"]]
        parts = [[] for _ in weights]
        for row in rows:
            x = row[0][j]
            seen = x is not None and x in self.features[j].get("values", [x])
            branch = branch_of(node["test"], x) if seen else None
            for i, w in enumerate(weights):
                if share := (w / sum(weights) if branch is None else i == branch):
                    parts[i].append((*row[:2], row[2] * share, row[3]))
        children, scores = zip(*map(self.prune, node["children"], parts), strict=True)
        if at_least(sum(scores), as_leaf):
            return node | {"children": children}, sum(scores)
        return {"label": node["label"], "counts": node["counts"]}, as_leaf


def known_rows(rows, j):
    return [row for row in rows if row[0][j] is not None]


def branch_of(test, x):
    if test["kind"] == "threshold":
        return int(x > test["threshold"])
    for position, group in enumerate(test["values"]):
        if group is None or x in group:
            return position
    return None


def sort_out(test, j, known):
    parts = [[] for _ in test.get("values", "lr")]
    for row in known:
        parts[branch_of(test, row[0][j]) or 0].append(row)
    return parts


def flatten(node, nodes):
    entry = dict(node["test"]) if "test" in node else {"kind": "leaf", "label": node["label"]}
    nodes.append(entry)
    for child in node.get("children", ()):
        entry.setdefault("children", []).append(len(nodes))
        flatten(child, nodes)
    return nodes


def answer(case, fault=None):
    if case["task"] not in TASKS:
        return {"skip": "not offered"}
    learner = Learner({"rows": [], "labels": [], "weights": []} | case, fault)
    root = learner.grow(learner.rows) if case["task"] == "build" else learner.read(case["tree"]["nodes"])
    if case["task"] == "prune_reduced_error":
        return {"tree": {"nodes": flatten(learner.prune(root, learner.rows)[0], [])}}
    predicts = case["task"] == "predict" or fault in (None, MISTAKES[9])
    labels = {"labels": [learner.predict(root, cells) for cells in case["queries"]]} if predicts else {}
    return labels if case["task"] == "predict" else {"tree": {"nodes": flatten(root, [])}} | labels


def predictions(case, fault=None, kind=Learner):
    """The answer of a learner that keeps its tree to itself."""
    if not case["queries"]:
        return {"labels": []}
    learner = kind(case, fault)
    root = learner.grow(learner.rows)
    return {"labels": [learner.predict(root, list(map(learner.cell, cells))) for cells in case["queries"]]}


if __name__ == "__main__":
    for line in sys.stdin:
        case = json.loads(line)
        print(json.dumps({"id": case["id"]} | answer(case, *sys.argv[1:])), flush=True)
