"""One LightGBM tree. On a target of 0 and 1, squared error without penalties chooses as Gini does."""

import lightgbm
import numpy as np
from serving import coded, flat, leaf, serve, targets, threshold

PLAIN = {"objective": "l2", "learning_rate": 1, "num_leaves": 1000, "min_data_in_leaf": 1, "min_sum_hessian_in_leaf": 0}
PLAIN |= {"max_bin": 1000, "min_data_in_bin": 1, "feature_pre_filter": False, "num_threads": 1, "verbose": -1}


def build(case):
    table = lightgbm.Dataset(np.array(coded(case, case["rows"])), targets(case), weight=case["weights"], params=PLAIN)
    model = lightgbm.train(PLAIN, table, num_boost_round=1).dump_model()

    def read(node):
        if "leaf_value" in node:
            return leaf(case, int(node["leaf_value"] > 0.5))
        feature, children = case["features"][node["split_feature"]], [node["left_child"], node["right_child"]]
        return threshold(feature, node["threshold"], children, missing=1 - node["default_left"])

    return {"tree": flat(model["tree_info"][0]["tree_structure"], read)}


serve(build)
