"""Large tables against YDF's CART, the fastest peer, and pruned C4.5 against Weka's J48."""

from functools import partial
from statistics import median

import attrs
import ydf

import ptree
from benchmarks.build import ours
from benchmarks.options import regression_tree
from benchmarks.tables import friedman, mixed, numbers
from benchmarks.timing import compare, duration, heading, row, side_by_side
from tests.peers.weka.runner import real_j48


def ydf_cart(table, **changes):
    columns = {f"x{j}": cells for j, cells in enumerate(table.X.T)} | {"y": table.y}
    settings = {"max_depth": -1, "min_examples": 1, "validation_ratio": 0.0} | changes
    return ydf.CartLearner(label="y", num_threads=1, **settings).train(columns, verbose=0)


def as_dataset(table):
    return ptree.dataset(table.X, table.y, discrete=table.discrete)


def pruned_c45(table):
    data = as_dataset(table)
    return ptree.prune_error_based(ptree.build(data, attrs.evolve(ptree.C45, min_branch_weight=2)), data)


def main():
    heading("YDF", "Table", "YDF", "ptree", "Ratio")
    for rows in 100_000, 300_000:
        table = numbers(rows)
        compare(f"entropy, {rows:,} x 20", partial(ydf_cart, table), partial(ours, table, "entropy"))
    table = friedman(100_000)
    peer = partial(ydf_cart, table, min_examples=5, task=ydf.Task.REGRESSION)
    compare("regression, 100,000 x 20, 5 rows a leaf", peer, partial(regression_tree, table, min_branch_rows=5))

    heading("J48, with pruning", "Table", "J48", "ptree's C4.5", "Ratio", "`peers.weka.fit`", "Ratio")
    with real_j48() as j48:
        for rows in 20_000, 100_000:
            table = mixed(rows)
            peer = median(j48(as_dataset(table), repeats=3).seconds)
            times = side_by_side(partial(pruned_c45, table), lambda t=table: ptree.peers.weka.fit(as_dataset(t)))
            cells = [cell for own in times for cell in (duration(own), f"{peer / own:.2f}x")]
            row(f"mixed, 5% missing, {rows:,} x 20", duration(peer), *cells)
