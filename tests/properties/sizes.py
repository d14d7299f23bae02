"""The sizes at which `ptree.splits` changes method. Shrinking them sends small tables down the paths of large ones."""

import importlib
import pkgutil
from contextlib import ExitStack, contextmanager
from unittest import mock

import ptree.recursion
import ptree.splits

OTHER_SIZES = {
    "BLOCK": (1, 8, 64),
    "MOST_COUNTED": (1, 8),
    "ROWS_PER_VALUE": (1, 2),
    "FEW_BRANCHES": (0, 2),
    "FEW_CLASSES": (0,),
    "FEW_COUNTERS": (0,),
    "FEW_CUTS": (0,),
    "MANY_COUNTERS": (0,),
    "FEW_KEYS": (0,),
    "SHORT": (0,),
    "MOST_LOAD": (0, 4),
}
"""Each constant that must not change a tree, and the values to try besides its own."""

NOT_SIZES = {"ALWAYS_ENUMERATED", "BITS", "POINT", "NO_BRANCH", "GAP"}
"""The other whole-number constants, apart from the limits: they belong to the specification or to a number format."""

MODULES = [importlib.import_module(each.name) for each in pkgutil.walk_packages(ptree.splits.__path__, "ptree.splits.")]
MODULES.append(ptree.recursion)


def constants():
    """The names of the whole-number constants in `ptree.splits`, apart from the limits."""
    names = {name for module in MODULES for name, value in vars(module).items() if type(value) is int}
    return {name for name in names if name.isupper() and not name.startswith("MAX_")}


def random_sizes(rng):
    """Other values for about half of the constants. The screens, which small tables skip, are mostly turned on."""
    chances = {"FEW_COUNTERS": 0.9, "FEW_CUTS": 0.9}
    return {name: rng.choice(values) for name, values in OTHER_SIZES.items() if rng.random() < chances.get(name, 0.5)}


@contextmanager
def resized(sizes):
    """Set these constants, in each module that defines or imports them."""
    with ExitStack() as patches:
        for name, value in sizes.items():
            holders = [module for module in MODULES if name in vars(module)]
            assert holders, f"ptree.splits no longer has {name}; bring OTHER_SIZES up to date"
            for module in holders:
                patches.enter_context(mock.patch.object(module, name, value))
        yield
