"""Learners whose own steps depend on everything that they are given, so that any difference changes the tree."""

import zlib
from functools import partial

import numpy as np
from attrs import evolve

import ptree


def fingerprint(*things):
    """A number from 0 to 1 that changes with any digit of the things."""
    text = repr([each.tolist() if isinstance(each, np.ndarray) else each for each in things])
    return zlib.crc32(text.encode()) / 2**32


def of_node(node):
    figures = node.rows, node.weights, node.targets, node.counts, node.weight, node.size, node.depth, node.trail
    return fingerprint(*figures, *(node.moments or ()))


def of_batch(batch):
    figures = batch.counts, batch.rows, batch.residuals + 0.0, batch.missing, batch.barred, batch.score
    return fingerprint(batch.feature, *figures, batch.test(0), batch.test(len(batch.score) - 1))


def own_steps(base):
    """For each step that the engine calls once for each node, some replacements."""

    def stop(node):
        return node.depth > 5 or (node.depth > 0 and of_node(node) < 0.2)

    def leaf(node):
        return evolve(
            base.leaf(node), counts=tuple((node.counts + of_node(node)).tolist()[: len(base.leaf(node).counts)])
        )

    def score(node, batch):
        drawn = np.random.default_rng(int(of_batch(batch) * 2**32)).integers(-1, 4, len(batch.score))
        return np.where(drawn < 0, -np.inf, drawn / 4)

    def choose(node, batches):
        batches = list(batches)
        if not batches or node.depth > 4:
            return None
        batch = batches[int(fingerprint(*map(of_batch, batches)) * len(batches))]
        return ptree.Choice(batch.test(int(batch.score.argmax())), 1.0)

    return {"stop": stop, "leaf": leaf, "score": score, "choose": choose}


def with_own_steps(rng, options):
    base = ptree.learner(options)
    steps = own_steps(base)
    return evolve(base, **{name: steps[name] for name in rng.sample(sorted(steps), rng.choice([1, 1, 2, 4]))})


def with_wrapped_steps(rng, options):
    """A learner that follows the options, though the engine cannot know that."""
    base = ptree.learner(options)
    names = rng.sample(["stop", "leaf", "score", "choose"], rng.choice([1, 1, 2]))
    return evolve(base, **{name: partial(getattr(base, name)) for name in names})
