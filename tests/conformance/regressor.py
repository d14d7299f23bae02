"""The learner of learner.py for a numeric target, with faults of its own. Its classes are the different targets."""

import math
from itertools import accumulate, product

from .learner import Learner, at_least, flatten, float32

FAULTS = {
    "unweighted mean": ("squared_error", "weighted-leaf"),
    "naive sum of squares": ("squared_error", "far-from-zero"),
    "variance over n - 1": ("squared_error", "min-gain-missed"),
    "variances added unweighted": ("squared_error", "uneven-branches"),
    "standard deviation for variance": ("squared_error", "values-by-weighted-mean"),
    "tiny impurity is pure": ("squared_error", "tiny-unit"),
    "targets in float32": ("squared_error", "far-from-zero"),
    "values in the order of their names": ("squared_error", "values-by-mean"),
    "values sorted by unweighted mean": ("squared_error", "values-by-weighted-mean"),
    "mean for median": ("absolute_error", "mixed-leaf"),
    "median of unsorted rows": ("absolute_error", "unsorted-median"),
    "unweighted median": ("absolute_error", "weighted-leaf"),
    "splits by squared error": ("absolute_error", "criteria-disagree"),
    "branch of zeros": ("poisson", "zeros"),
}
"""The criterion under which each shows, and a vector that catches it."""

OTHER_READINGS = "lower median", "last tie wins", "threshold at the lower value"


class Regressor(Learner):
    def __init__(self, case, fault=None):
        labels = [float32(y) if fault == "targets in float32" else y for y in case["labels"]]
        super().__init__(case | {"labels": labels, "classes": sorted(set(labels))}, fault)
        self.criterion, self.min_gain, self.unit = case["criterion"], self.options["min_gain"], 1

    def pairs(self, rows, weighted=True):
        return [(self.classes[k], w if weighted else 1) for _, k, w, _ in rows]

    def label(self, rows):
        pairs = self.pairs(rows, self.fault not in ("unweighted mean", "unweighted median"))
        if self.criterion != "absolute_error" or self.fault == "mean for median":
            return mean(pairs)
        pairs = pairs if self.fault == "median of unsorted rows" else sorted(pairs)
        return halfway(pairs) if self.fault == "lower median" else (halfway(pairs) + halfway(pairs[::-1])) / 2

    def impurity(self, rows, total=None):
        return self.loss(self.pairs(rows)) / self.unit if rows else 0

    def loss(self, pairs):
        if self.fault == "naive sum of squares":
            return mean([(y * y, w) for y, w in pairs]) - mean(pairs) ** 2
        origin = halfway(sorted(pairs))
        pairs = [(y - origin, w) for y, w in pairs]
        if self.criterion == "absolute_error" and self.fault != "splits by squared error":
            return mean([(abs(y), w) for y, w in pairs])
        centre = mean(pairs)
        if self.criterion == "poisson":
            return mean([(deviance(y - centre, origin + centre), w) for y, w in pairs])
        variance = mean([((y - centre) ** 2, w) for y, w in pairs])
        if self.fault == "variance over n - 1":
            return variance * len(pairs) / max(1, len(pairs) - 1)
        return math.sqrt(variance) if self.fault == "standard deviation for variance" else variance

    def tests(self, j, known):
        if self.features[j]["kind"] == "continuous" or self.options["discrete"] != "ordered_subset":
            return super().tests(j, known)
        origin, weighted = self.classes[known[0][1]], self.fault != "values sorted by unweighted mean"

        def mean_of(value):
            return mean(
                [(y - origin, w) for y, w in self.pairs([row for row in known if row[0][j] == value], weighted)]
            )

        order = sorted({row[0][j] for row in known})
        order.sort(key=None if self.fault == "values in the order of their names" else mean_of)
        groups = [order[:size] for size in range(1, len(order))] + self.unsorted_groups(j, known)
        sides = ([sorted(group), sorted(set(order) - set(group))] for group in groups)
        return [
            {"kind": "discrete", "feature": self.features[j]["name"], "values": each} for each in sides if all(each)
        ]

    def unsorted_groups(self, j, known):
        """Rule 3.7: the subsets that sorting by the mean can miss."""
        pairs = {x: self.pairs([row for row in known if row[0][j] == x]) for x in sorted({row[0][j] for row in known})}
        if self.criterion == "poisson":
            zeros = [x for x in pairs if not any(y for y, _ in pairs[x])]
            return [[*zeros, x] for x in pairs if zeros and x not in zeros]
        if self.criterion == "squared_error" or len(pairs) < 3:
            return []
        loss = {m: {x: sum(w * abs(y - m) for y, w in pairs[x]) for x in pairs} for m, _ in self.pairs(known)}
        a, b = min(product(loss.values(), repeat=2), key=lambda two: sum(min(two[0][x], two[1][x]) for x in pairs))
        return [[x for x in pairs if a[x] <= b[x]]]

    def candidate(self, j, test, rows):
        found = super().candidate(j, test, rows)
        if found and self.fault == "variances added unweighted":
            found["gain"] = -sum(map(self.impurity, self.divide(j, test, rows, 0)))
        return found

    def allowed(self, parts, scale):
        has_zeros = any(part and not any(y for y, _ in self.pairs(part)) for part in parts)
        is_barred = has_zeros and self.criterion == "poisson" and self.fault != "branch of zeros"
        return not is_barred and super().allowed(parts, scale)

    def choose(self, rows, used):
        self.unit = abs(self.loss(self.pairs(rows))) or 1
        self.options = self.options | {"min_gain": self.min_gain / self.unit}
        return None if self.fault == "tiny impurity is pure" and self.unit < 1e-7 else super().choose(rows, used)

    def predict(self, root, cells):
        return mean([(number, share) for share, _, number in self.arrivals(root, cells)])


def mean(pairs):
    return math.fsum(y * w for y, w in pairs) / math.fsum(w for _, w in pairs)


def halfway(pairs):
    sums = list(accumulate(w for _, w in pairs))
    return next(y for (y, _), so_far in zip(pairs, sums, strict=True) if at_least(2 * so_far, sums[-1]))


def deviance(error, m):
    """Of m + error against m. Near m, the logarithm is its series."""
    if not m or error <= -m:
        return m
    r = error / m
    return m * (sum((-r) ** k / (k * (k - 1)) for k in range(2, 12)) if abs(r) < 0.01 else (1 + r) * math.log1p(r) - r)


def answer(case, fault=None):
    if case["task"] != "build":
        return {"skip_task": "not offered"}
    learner = Regressor(case, fault)
    root = learner.grow(learner.rows)
    return {"tree": {"nodes": flatten(root, [])}, "labels": [learner.predict(root, cells) for cells in case["queries"]]}
