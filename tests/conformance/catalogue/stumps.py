"""Vectors of depth 1. With one feature, a full tree predicts the same whatever its splits, but a stump does not."""

from .building import ONE_ALGORITHM
from .notation import table, vector


def vectors():
    for name, rule, words, purpose, catches, options in ONE_ALGORITHM:
        if name.startswith("subset"):
            stump = {"options": options | {"max_depth": 1}, **table(words), "queries": []}
            yield vector("build", f"stump/{name}", rule, purpose, catches, **stump)
