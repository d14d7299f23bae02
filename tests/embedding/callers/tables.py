"""Right use with the libraries that have types: polars, and pandas through pandas-stubs."""

from typing import assert_type

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

import ptree
from ptree import Dataset, Tree
from ptree.estimator import TreeClassifier, TreeRegressor

columns: dict[str, list[int] | list[str]] = {"x": [1, 2], "label": ["a", "b"]}
pandas, polars = pd.DataFrame(columns), pl.DataFrame(columns)

assert_type(ptree.dataset(pandas, "label", label_type=str), Dataset[str])
assert_type(ptree.dataset(pandas, "label"), Dataset[object])
assert_type(ptree.dataset(pandas, "x", regression=True), Dataset[float])
assert_type(ptree.dataset(polars, "label", "x", label_type=str), Dataset[str])
assert_type(ptree.dataset(pandas[["label"]], pandas["x"], pandas["x"], label_type=int), Dataset[int])
assert_type(ptree.dataset(polars.drop("x"), polars["x"], polars["x"], label_type=int), Dataset[int])

from_pandas = ptree.dataset(pandas[["x"]], pandas["label"])
assert_type(from_pandas, Dataset[object])
from_polars = ptree.dataset(polars.drop("label"), polars["label"])
assert_type(from_polars, Dataset[object])

tree = ptree.build(ptree.dataset(pandas[["x"]], ["a", "b"]))
assert assert_type(ptree.predict(tree, polars), list[str]) == ["a", "b"]
assert assert_type(ptree.predict_one(tree, pandas.iloc[1]), str) == "b"

model = TreeClassifier("c45", max_depth=2).set_params(max_depth=3).fit(pandas, pandas["label"])
assert_type(model, TreeClassifier)
assert_type(model.tree_, Tree[object])
assert_type(model.predict(polars), NDArray[np.generic])
assert_type(model.predict_proba(pandas), NDArray[np.float64])
assert_type(model.feature_importances_, NDArray[np.float64])
assert_type(model.score(pandas, pandas["label"]), float)

weights, costs = {"a": 2}, {("a", "b"): 2.5}
TreeClassifier("j48", class_weight=weights, costs=costs, random_state=np.random.RandomState(0))
regressor = TreeRegressor(criterion="poisson", random_state=None).fit(pandas[["label"]], pandas["x"])
assert_type(regressor.tree_, Tree[float])
assert_type(regressor.predict(polars), NDArray[np.float64])
