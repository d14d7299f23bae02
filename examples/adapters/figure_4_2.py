"""TreeGenerate as figure 4.2 of Zhou's Machine Learning prints it, with information gain."""

from collections import Counter
from math import log2

from serving import serve


def entropy(rows):
    shares = [count / len(rows) for count in Counter(label for _, label in rows).values()]
    return -sum(share * log2(share) for share in shares)


def majority(rows):
    return Counter(label for _, label in rows).most_common(1)[0][0]


def tree_generate(rows, attributes):
    """`attributes` maps each name to its values. A row is its cells by name, and its label."""
    if len({label for _, label in rows}) == 1:
        return majority(rows)
    if all(cells[name] == rows[0][0][name] for name in attributes for cells, _ in rows):
        return majority(rows)

    def parts(name):
        return {value: [row for row in rows if row[0][name] == value] for value in attributes[name]}

    def gain(name):
        return entropy(rows) - sum(len(part) / len(rows) * entropy(part) for part in parts(name).values())

    best = max(attributes, key=gain)
    rest = {name: values for name, values in attributes.items() if name != best}
    return {best: {value: tree_generate(part, rest) if part else majority(rows) for value, part in parts(best).items()}}


def build(case):
    attributes = {feature["name"]: feature["values"] for feature in case["features"]}
    cells = [dict(zip(attributes, row, strict=True)) for row in case["rows"]]
    return {"tree": tree_generate(list(zip(cells, case["labels"], strict=True)), attributes)}


if __name__ == "__main__":
    serve(build)
