"""One XGBoost tree. On a target of 0 and 1, squared error without penalties chooses as Gini does."""

import json

import numpy as np
import xgboost
from serving import coded, flat, leaf, serve, targets, threshold

PLAIN = {"tree_method": "exact", "eta": 1, "lambda": 0, "min_child_weight": 0, "max_depth": 1000, "base_score": 0.5}


def build(case):
    table = xgboost.DMatrix(np.array(coded(case, case["rows"])), targets(case), weight=case["weights"], nthread=1)
    model = json.loads(xgboost.train(PLAIN | {"nthread": 1}, table, num_boost_round=1).save_raw("json"))
    tree = model["learner"]["gradient_booster"]["model"]["trees"][0]

    def read(i):
        number, children = (
            np.float32(tree["split_conditions"][i]),
            [tree["left_children"][i], tree["right_children"][i]],
        )
        if children[0] < 0:
            return leaf(case, int(number > 0))
        feature = case["features"][tree["split_indices"][i]]
        return threshold(feature, number, children, operator="<", missing=1 - tree["default_left"][i])

    return {"tree": flat(0, read)}


serve(build)
