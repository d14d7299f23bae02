"""What a setting hides from the audit, if the audit cannot replay it. The checks that remain possible still run."""

from collections.abc import Collection, Iterator
from math import inf
from typing import NamedTuple

import numpy as np
from attrs import evolve
from toolz import identity

from ptree.formats.wording import show
from ptree.peers.boosting.contract import BoosterContract, Change, any_value, with_steps
from ptree.peers.boosting.newton import Newton, Range
from ptree.peers.boosting.nodes import Nodes
from ptree.peers.boosting.rules import min_gain, sampled
from ptree.peers.training import TrainingRows

LEAVES = "every leaf's value, from the gradients of its rows"
SPLITS = "every split, against the other thresholds that the library could have chosen"
STOPPING = "where each tree stops, and its order of growth"
SHAPE = "each tree's size, thresholds and stored counts, as far as the known settings fix them"
CHECKS = LEAVES, SPLITS, STOPPING, SHAPE


class Unknown(NamedTuple):
    """One kind of thing that the audit cannot know."""

    consequence: str
    """This completes a sentence that starts with the setting."""
    hides: tuple[str, ...]
    """The checks that can no longer be made in full."""
    relax: Change
    """Takes out of the contract what can no longer be checked."""
    knows_gradients: bool = True
    """Whether the audit still knows what the gradients add up to at each node."""


def _any_split(contract: BoosterContract) -> BoosterContract:
    return evolve(min_gain(-inf)(with_steps(contract, bins=())), pruning=None)


def _any_split_or_leaf(contract: BoosterContract) -> BoosterContract:
    return with_steps(_any_split(contract), step=any_value)


def _some_of_the_rows(contract: BoosterContract) -> BoosterContract:
    def step(nodes: Nodes) -> Range:
        """The step for any sample of a leaf's rows lies between 0 and the steps for its single rows."""
        low, high = np.zeros((2, len(nodes)))
        by_row = Newton().steps(nodes.by_row, nodes.row_errors)
        np.minimum.at(low, nodes.leaf_of_row, by_row.low)
        np.maximum.at(high, nodes.leaf_of_row, by_row.high)
        return Range(low, high)

    return with_steps(_any_split(contract), step=any_value if contract.learner.step is any_value else step)


ROWS = Unknown(
    "draws rows at random, so splits are not checked, and leaves only against the range of their rows' steps",
    (LEAVES, SPLITS, STOPPING),
    _some_of_the_rows,
    knows_gradients=False,
)
GRADIENTS = Unknown(
    "gives gradients that ptree cannot work out, so splits and leaves are not checked",
    (LEAVES, SPLITS, STOPPING),
    _any_split_or_leaf,
    knows_gradients=False,
)
STEPS = Unknown(
    "changes the gains and the leaves' values, so splits and leaves are not checked",
    (LEAVES, SPLITS, STOPPING),
    _any_split_or_leaf,
)
CANDIDATES = Unknown("changes which split wins, so splits are not checked", (SPLITS, STOPPING), _any_split)
FEATURES = Unknown(
    "limits the features, so a split is checked only against the others on its own feature", (STOPPING,), sampled(1)
)
SUBSETS = Unknown(
    "offers subsets of its categories as splits, and ptree does not check whether another subset was better",
    (STOPPING,),
    identity,
)


def categorical(rows: TrainingRows, features: Collection[int]) -> Iterator[tuple[str, Unknown]]:
    """A split on a categorical feature must still beat the numeric features, and its leaves are checked."""
    if names := [show(rows.schema.names[j]) for j in features]:
        listed = ", ".join(names if len(names) <= 3 else [*names[:3], "..."])
        yield f"each categorical feature ({listed})", SUBSETS
