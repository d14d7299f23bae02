"""Each library at its defaults on public tables. `python -m tests.peers.boosting.public` runs many."""

import sys
from collections import Counter

import numpy as np

from tests.peers.boosting.generated import LIBRARIES, audited


def check(name, data, libraries=LIBRARIES, trees=30):
    """A category is given as its code. Returns some counts."""
    has_values = ~np.isnan(data.cells).all(axis=1)
    X, regression, counts = data.cells[has_values].T, data.schema.regression, Counter()
    y = data.numbers if regression else np.unique(data.targets, return_inverse=True)[1]
    rounds = max(2, trees // (1 if regression or y.max() < 2 else y.max() + 1))
    for library in libraries:
        result = audited(library, X, y, None, regression, int(rounds), {})
        assert result, f"{library} on {name}\n{result}"
        counts += Counter(models=1, trees=len(result.trees), nodes=result.nodes)
    return counts


if __name__ == "__main__":
    from benchmarks.public import tables

    every = [each for regression in (False, True) for tuning in (False, True) for each in tables(regression, tuning)]
    found = sum((check(each.name, each.cleaned, sys.argv[1:] or LIBRARIES) for each in every), Counter())
    print(f"{len(every)} public tables: no false alarm in {dict(found)}")
