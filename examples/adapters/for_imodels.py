"""imodels' C45TreeClassifier. Its tree is XML, in which each branch is an element that holds the next split."""

from xml.etree import ElementTree

import numpy as np
from imodels import C45TreeClassifier
from serving import coded, flat, leaf, serve, targets, threshold


def build(case):
    features = {f"x{j}": feature for j, feature in enumerate(case["features"])}
    model = C45TreeClassifier().fit(np.array(coded(case, case["rows"])), targets(case), feature_names=list(features))

    def read(element):
        if not len(element):
            return leaf(case, int(float(element.text)))
        return threshold(features[element[0].tag], element[0].get("feature"), list(element), operator="<")

    answer = {"tree": flat(ElementTree.fromstring(model.tree_), read)}
    if case["queries"]:
        answer["probabilities"] = model.predict_proba(np.array(coded(case, case["queries"]))).tolist()
    return answer


serve(build)
