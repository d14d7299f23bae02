"""scikit-learn's DecisionTreeClassifier, as a CART."""

import sys

from serving import coded, flat, leaf, serve, targets, threshold
from sklearn.tree import DecisionTreeClassifier


def build(case):
    model = DecisionTreeClassifier(random_state=0).fit(coded(case, case["rows"]), targets(case), case["weights"])
    tree = model.tree_

    def read(i):
        if tree.children_left[i] < 0:
            return leaf(case, model.classes_[tree.value[i].argmax()])
        number, children = min(tree.threshold[i], sys.float_info.max), [tree.children_left[i], tree.children_right[i]]
        return threshold(
            case["features"][tree.feature[i]], number, children, missing=1 - int(tree.missing_go_to_left[i])
        )

    return {"tree": flat(0, read)}


serve(build)
