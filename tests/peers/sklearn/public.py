"""Audits scikit-learn's models on public tables: `python -m tests.peers.sklearn.public`."""

import time
from collections import Counter
from itertools import product

import numpy as np

import ptree
from tests.peers.sklearn.models import FAMILIES, unfitted

if __name__ == "__main__":
    from benchmarks.public import tables  # it needs the packages that ship the tables

    outcomes, nodes = Counter(), 0
    for regression, tuning in product([False, True], repeat=2):
        for name, _, data in tables(regression, tuning):
            y = np.array(data.labels)
            for family in FAMILIES:
                model = unfitted(family, regression)
                X = data.cells.T if model.__sklearn_tags__().input_tags.allow_nan else np.nan_to_num(data.cells.T)
                model.fit(X, y)
                start = time.process_time()
                result = ptree.peers.audit(model, ptree.dataset(X, y, regression=regression))
                outcomes[result.outcome] += 1
                nodes += result.nodes
                if not result or time.process_time() - start > 1:
                    print(name, f"{time.process_time() - start:.1f} s", repr(result) if result else result, flush=True)
    print(dict(outcomes), f"{nodes:,} nodes")
