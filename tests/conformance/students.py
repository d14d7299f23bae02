"""Right programs with conventions of their own, written as students write them. They ignore weights and options."""

from collections import Counter
from itertools import pairwise
from math import log2


def commonest(items):
    return Counter(items).most_common(1)[0][0]


def entropy(rows):
    return -sum(n / len(rows) * log2(n / len(rows)) for n in Counter(row[-1] for row in rows).values())


def gini(rows):
    return 1 - sum((n / len(rows)) ** 2 for n in Counter(row[-1] for row in rows).values())


def decrease(impurity, rows, parts):
    return impurity(rows) - sum(len(part) / len(rows) * impurity(part) for part in parts)


def table(case):
    return [[*cells, label] for cells, label in zip(case["rows"], case["labels"], strict=True)]


def cuts(rows, j):
    for low, high in pairwise(sorted({row[j] for row in rows})):
        threshold = (low + high) / 2
        yield threshold, [[row for row in rows if row[j] <= threshold], [row for row in rows if row[j] > threshold]]


def shallow_cart(case):
    """Five levels, two rows in a leaf, a gain above 0.01, and a missing value goes with the majority."""

    def grow(rows, depth):
        found = []
        for j in range(len(rows[0]) - 1) if depth < 5 else ():
            known = [row for row in rows if row[j] is not None]
            for threshold, parts in cuts(known, j):
                if min(map(len, parts)) >= 2:
                    found.append((len(known) / len(rows) * decrease(gini, known, parts), j, threshold, parts))
        gain, j, threshold, (left, right) = max(found, key=lambda each: each[0], default=(0, 0, 0, ([], [])))
        if gain <= 0.01:
            return commonest(row[-1] for row in rows)
        (left if len(left) > len(right) else right).extend(row for row in rows if row[j] is None)
        return {"feature": j, "threshold": threshold, "left": grow(left, depth + 1), "right": grow(right, depth + 1)}

    return grow(table(case), 0)


def mitchells_id3(case):
    """A missing value is the node's commonest one, and a node needs four rows to be split."""

    def groups(rows, j):
        known = [row[j] for row in rows if row[j] is not None]
        filled = [commonest(known) if known and row[j] is None else row[j] for row in rows]
        return {value: [row for row, x in zip(rows, filled, strict=True) if x == value] for value in sorted(set(known))}

    def grow(rows):
        splits = {j: parts for j in range(len(rows[0]) - 1) if len(parts := groups(rows, j)) > 1}
        if len(rows) < 4 or not splits or not entropy(rows):
            return commonest(row[-1] for row in rows)
        j = max(splits, key=lambda j: decrease(entropy, rows, splits[j].values()))
        return {case["features"][j]["name"]: {value: grow(part) for value, part in splits[j].items()}}

    return grow(table(case))


def mean_filling_id3(case):
    """It fills in each column's mean, uses a column once, and gives up where the best cut leaves under three rows."""
    rows = table(case)
    for j in range(len(rows[0]) - 1):
        known = [row[j] for row in rows if row[j] is not None]
        for row in rows:
            row[j] = sum(known) / len(known) if row[j] is None else row[j]  # an empty column is an error

    def grow(rows, columns):
        found = [(decrease(entropy, rows, parts), j, cut, parts) for j in columns for cut, parts in cuts(rows, j)]
        gain, j, threshold, parts = max(found, key=lambda each: each[0], default=(0, 0, 0, [[]]))
        if gain < 1e-12 or min(map(len, parts)) < 3:
            return commonest(row[-1] for row in rows)
        left, right = (grow(part, columns - {j}) for part in parts)
        return {"feature": j, "threshold": threshold, "left": left, "right": right}

    return grow(rows, set(range(len(rows[0]) - 1)))


def less_than_stump(case, impurity=entropy):
    """One split at a value of the table, which goes right. The tree does not say so."""
    rows = table(case)
    tests = [(j, x) for j in range(len(rows[0]) - 1) for x in sorted({row[j] for row in rows})[1:]]
    parts = {(j, x): ([row for row in rows if row[j] < x], [row for row in rows if row[j] >= x]) for j, x in tests}
    if not parts:
        return commonest(case["labels"])
    j, x = max(parts, key=lambda test: decrease(impurity, rows, parts[test]))
    left, right = (commonest(row[-1] for row in part) for part in parts[j, x])
    return {"index": j, "value": x, "left": left, "right": right}


def unaware_of_gaps(case):
    """A missing value is not `<=` any threshold, so it goes right. No convention says that."""

    def grow(rows):
        def parts(j, x):
            left = [row for row in rows if row[j] is not None and row[j] <= x]
            return left, [row for row in rows if row not in left]

        tests = [(j, x) for j in range(len(rows[0]) - 1) for x, _ in cuts([r for r in rows if r[j] is not None], j)]
        if not tests or not entropy(rows):
            return commonest(row[-1] for row in rows)
        j, x = max(tests, key=lambda test: decrease(entropy, rows, parts(*test)))
        return dict(zip(("left", "right"), map(grow, parts(j, x)), strict=True), feature=j, threshold=x)

    return grow(table(case))
