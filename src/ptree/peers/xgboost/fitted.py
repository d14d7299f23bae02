"""A booster's trees under the names of its training table, which is checked against them."""

from typing import cast

from attrs import evolve

from ptree.analysis.destinations import leaf_indices
from ptree.data.align import align
from ptree.data.dataset import Dataset, require_dataset
from ptree.errors import PtreeError
from ptree.peers.converting import ensemble_of
from ptree.peers.float32 import model_schema
from ptree.peers.loading import verified
from ptree.peers.stored import StoredModel
from ptree.peers.xgboost import loading
from ptree.tree.ensemble import for_numbers
from ptree.tree.nodes import Tree
from ptree.tree.schema import Schema, Value
from ptree.tree.traverse import leaves


def load(booster: object, data: Dataset[float]) -> tuple[Tree[float], ...]:
    """The trees that a `Booster`, an `XGBRegressor` or a two-class `XGBClassifier` predicts with, in order.

    `data` is the table that it was fitted on, with a numeric target. A leaf's number includes `eta`, so the trees'
    answers and the margin of the base score add up to the booster's margin. A node's weight is its sum of hessians.
    `ptree.peers.load` gives the whole model, and needs no data.

    >>> import ptree, xgboost
    >>> X, y = [[1], [2], [3]], [0, 0, 6]
    >>> model = xgboost.XGBRegressor(n_estimators=2, learning_rate=0.5, base_score=0).fit(X, y)
    >>> [ptree.predict_one(tree, [3]) for tree in load(model, ptree.dataset(X, y, regression=True))]
    [1.5, 1.125]
    """
    stored = _with_names_of(data, booster)
    trees = cast(tuple[Tree[float], ...], ensemble_of(stored).trees)
    rows = align(data, trees[0].schema)
    for number, tree in enumerate(trees):
        # One leaf can appear in several places, if the model reads a number such as -999 as missing.
        ends = leaves(tree)
        reached = {id(ends[position]) for position in set(leaf_indices(tree, rows).tolist())}
        if any(leaf.weight > 0 and id(leaf) not in reached for leaf in ends):
            raise PtreeError(
                f"the model does not fit the data: no row reaches a leaf of tree {number}; give the very columns and "
                "rows that it was fitted on, after any scaling or encoding"
            )
    return trees


def _with_names_of(data: Dataset[float], booster: object) -> StoredModel:
    """The model as one that predicts its margin, from the data's columns if it has no names of its own."""
    require_dataset(data)
    if not data.schema.regression:
        raise PtreeError("XGBoost's data needs a numeric target, 0 and 1 for the logistic loss; use regression=True")
    stored = loading.read(booster)
    if len(stored.start) > 1:
        raise PtreeError(f"XGBoost's num_class={len(stored.start)} gives several margins; use ptree.peers.load")
    if not stored.obstacle:  # an unknown link does not change the trees
        verified(stored)
    schema = stored.schema
    if schema.all_continuous:
        schema = cast(Schema[Value], model_schema(data, schema.names if stored.named else (), len(schema.names)))
    return evolve(stored, schema=for_numbers(schema), link="identity")
