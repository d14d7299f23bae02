"""The sizes at which ptree changes method. Shrinking them sends small tables down the paths of large ones."""

import importlib
import pkgutil
from contextlib import ExitStack, contextmanager
from unittest import mock

import ptree.engine
import ptree.spec

OTHER_SIZES = {
    "BLOCK": (1, 8, 64),
    "MOST_COUNTED": (1, 8),
    "ROWS_PER_VALUE": (1, 2),
    "FEW_BINS": (0,),
    "FEW_BRANCHES": (0, 2),
    "FEW_CLASSES": (0,),
    "FEW_COUNTERS": (0,),
    "FEW_FRAGMENTS": (1,),
    "MANY_COUNTERS": (0,),
    "FEW_VALUES": (0,),
    "FEW_LOSSES": (0, 30),
    "FEW_NODES": (0,),
    "SMALL_TABLE": (0,),
    "MANY_ROWS": (0,),
    "MANY_CANDIDATES": (0,),
    "FEW_KEYS": (0,),
    "SHORT": (0,),
    "MOST_BRANCHES": (2,),
    "MOST_CELLS": (24, 64),
    "MOST_ENTRIES": (1, 4),
    "MOST_FIGURES": (40, 200),
    "MOST_PLACES": (0,),
    "FOREST_ENTRIES": (1, 30),
    "BATCH": (2, 8),
    "STRIDE": (1,),
}
"""Each constant that must not change a result, and the values to try besides its own."""

NOT_SIZES = {"ALWAYS_ENUMERATED", "MOST_SURROGATES", "BITS", "FEATURE_BITS", "POINT", "NO_BRANCH", "ROWS", "RESIDUALS"}
"""The other whole-number constants, apart from the limits: they belong to the specification or to a number format."""

MODULES = [
    importlib.import_module(each.name)
    for package in (ptree.engine, ptree.spec)
    for each in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
]


def constants():
    """The names of the whole-number constants in `ptree.engine` and `ptree.spec`, apart from the limits."""
    names = {name for module in MODULES for name, value in vars(module).items() if type(value) is int}
    return {name for name in names if name.isupper() and not name.startswith("MAX_")}


def random_sizes(rng):
    """Other values for about half of the constants. The screens, which small tables skip, are mostly turned on."""
    chances = {"FEW_COUNTERS": 0.9, "FEW_VALUES": 0.8}
    return {name: rng.choice(values) for name, values in OTHER_SIZES.items() if rng.random() < chances.get(name, 0.5)}


@contextmanager
def resized(sizes):
    """Set these constants, in each module that defines or imports them."""
    with ExitStack() as patches:
        for name, value in sizes.items():
            holders = [module for module in MODULES if name in vars(module)]
            assert holders, f"ptree no longer has {name}; bring OTHER_SIZES up to date"
            for module in holders:
                patches.enter_context(mock.patch.object(module, name, value))
        yield
