"""Numeric targets, policies for missing values and best-first growth, against scikit-learn."""

from functools import partial

import attrs
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import ptree
from benchmarks.tables import friedman, numbers, with_missing
from benchmarks.timing import compare, heading


def regression_tree(table, **changes):
    return ptree.build(ptree.dataset(table.X, table.y, regression=True), attrs.evolve(ptree.REGRESSION, **changes))


def cart(table, **changes):
    return ptree.build(ptree.dataset(table.X, table.y), attrs.evolve(ptree.CART, **changes))


def main():
    heading("Regression", "Table and options", "scikit-learn", "ptree", "Ratio")
    for rows, criterion, least in (
        (500, "squared_error", 1),
        (100_000, "squared_error", 1),
        (100_000, "squared_error", 5),
        (30_000, "poisson", 5),
        (2_000, "absolute_error", 5),
    ):
        table = friedman(rows)
        table = table._replace(y=abs(table.y))
        compare(
            f"{rows:,} x 20, {criterion.replace('_', ' ')}, " + ("in full" if least == 1 else f"{least} rows a leaf"),
            partial(DecisionTreeRegressor(criterion=criterion, min_samples_leaf=least).fit, table.X, table.y),
            partial(regression_tree, table, criterion=criterion, min_branch_rows=least),
        )

    heading("Options, 20,000 x 20 with 5% missing", "Option", "scikit-learn", "ptree", "Ratio")
    table = with_missing(numbers(20_000), 0.05)
    peer = partial(DecisionTreeClassifier().fit, table.X, table.y)
    for policy in "divide", "majority", "impute", "learned", "surrogate":
        compare(f'`missing_policy="{policy}"`', peer, partial(cart, table, missing_policy=policy))
    peer = partial(DecisionTreeClassifier(max_leaf_nodes=32).fit, table.X, table.y)
    compare("`max_leaves=32`", peer, partial(cart, table, max_leaves=32))
