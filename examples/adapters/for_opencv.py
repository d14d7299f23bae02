"""OpenCV's DTrees: Gini, and subsets of discrete values."""

import cv2
import numpy as np
from serving import coded, flat, leaf, serve, subset, targets, threshold


def entries(node):
    """One of a stored model's sequences, or a lone number, as a list."""
    return [node.at(i) for i in range(node.size())] if node.isSeq() else [node]


def build(case):
    kinds = np.uint8([*("values" in feature for feature in case["features"]), True])
    cells, weights = np.float32(coded(case, case["rows"])), np.float32(case["weights"])
    table = cv2.ml.TrainData_create(cells, cv2.ml.ROW_SAMPLE, np.int32(targets(case)), None, None, weights, kinds)
    model = cv2.ml.DTrees_create()
    model.setCVFolds(0)
    model.setMinSampleCount(1)
    model.setMaxDepth(25)  # the most that it takes
    model.setMaxCategories(15)
    model.train(table)
    storage = cv2.FileStorage(".yml", cv2.FileStorage_WRITE | cv2.FileStorage_MEMORY)
    model.write(storage, "tree")
    stored = cv2.FileStorage(storage.releaseAndGetString(), cv2.FileStorage_READ | cv2.FileStorage_MEMORY)
    in_order = iter(entries(stored.getNode("tree").getNode("nodes")))

    def nest():
        node = next(in_order)
        return node, [] if node.getNode("splits").empty() else [nest(), nest()]

    def read(pair):
        node, children = pair
        if not children:
            return leaf(case, int(node.getNode("value").real()))
        split = node.getNode("splits").at(0)
        feature, key = case["features"][int(split.getNode("var").real())], split.keys()[-1]
        children = children if key in ("le", "in") else children[::-1]
        if "values" in feature:
            return subset(feature, [int(each.real()) for each in entries(split.getNode(key))], children)
        return threshold(feature, np.float32(split.getNode(key).real()), children)

    return {"tree": flat(nest(), read)}


serve(build)
