"""YDF's CartLearner without pruning. It scores by entropy, and splits discrete features into subsets.

The table goes through a file: given one in memory, YDF takes a missing discrete value for a value of its own.
"""

import tempfile
from pathlib import Path

import numpy as np
import ydf
from serving import coded, flat, leaf, serve, subset, targets, threshold

ydf.verbose(0)
PLAIN = {"validation_ratio": 0.0, "min_examples": 1, "max_depth": -1, "min_vocab_frequency": 1, "num_threads": 1}


def spelled(feature, cell):
    return "" if cell != cell else f"v{cell:.0f}" if "values" in feature else repr(cell)


def build(case):
    features = {f"x{j}": feature for j, feature in enumerate(case["features"])}
    lines = [[*features, "y", "w"]]
    for cells, target, weight in zip(coded(case, case["rows"]), targets(case), case["weights"], strict=True):
        lines.append([*map(spelled, features.values(), cells), f"c{target}", repr(weight)])
    kinds = {False: ydf.Semantic.NUMERICAL, True: ydf.Semantic.CATEGORICAL}
    declared = [(name, kinds["values" in feature]) for name, feature in features.items()]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "table.csv").write_text("".join(",".join(line) + "\n" for line in lines))
        model = ydf.CartLearner(label="y", weights="w", features=declared, **PLAIN).train(f"csv:{folder}/table.csv")
    columns = model.data_spec().columns

    def read(node):
        if node.is_leaf:
            return leaf(case, int(model.label_classes()[np.argmax(node.value.probability)][1:]))
        test, column = node.condition, columns[node.condition.attribute]
        feature, low, high = features[column.name], node.neg_child, node.pos_child
        if "values" not in feature:
            return threshold(feature, test.threshold, [low, high], operator="<", missing=int(test.missing))
        items = column.categorical.items
        codes = [int(word[1:]) for word in items if word.startswith("v") and items[word].index in test.mask]
        return subset(feature, codes, [high, low], missing=1 - test.missing)

    return {"tree": flat(model.get_tree(0).root, read)}


serve(build)
