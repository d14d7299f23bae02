"""Memory grows no faster than the job."""

import gc
import tracemalloc

import attrs
import numpy as np
import pytest

import ptree


def peak(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_explaining_keeps_no_table_for_each_cut():
    rng, options = np.random.default_rng(0), attrs.evolve(ptree.CART, max_depth=1)
    data = ptree.dataset(rng.normal(size=(5_000, 2)), rng.integers(1_000, size=5_000))
    tree, tables_of_all_cuts = ptree.build(data, options), 2 * 5_000 * 2 * 1_000 * 8
    assert peak(lambda: ptree.explain(tree, data, options)) < tables_of_all_cuts / 8


def test_too_large_a_tree_is_refused_by_name_before_it_is_made():
    rng = np.random.default_rng(0)
    X, y = rng.integers(5_000, size=(20_000, 2)), rng.integers(2, size=20_000)
    data = ptree.dataset(X, y, names=["shop", "item"], discrete=[0, 1])

    def build():
        with pytest.raises(ptree.PtreeError, match=r"branches for '(shop|item)'"):
            ptree.build(data)

    assert peak(build) < 50e6


@pytest.mark.parametrize("running", [True, False])
def test_build_leaves_the_garbage_collector_as_it_found_it(running):
    (gc.enable if running else gc.disable)()
    try:
        ptree.build(ptree.textbook.load("weather"))
        assert gc.isenabled() == running
    finally:
        gc.enable()
