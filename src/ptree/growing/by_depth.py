"""A learner with steps of its own: the engine does the steps that are still the textbook's, a depth at a time."""

from functools import partial

from ptree.data.dataset import Dataset
from ptree.engine import stepwise
from ptree.engine.choosing import choose
from ptree.engine.growing import knows
from ptree.engine.level import Level
from ptree.engine.tables import can_tabulate, scored_batches
from ptree.growing.checks import Stalls
from ptree.growing.definition import scored
from ptree.growing.learners import Learner
from ptree.spec.options import Options
from ptree.spec.partition import Node
from ptree.tree.nodes import Tree
from ptree.tree.questions import Test
from ptree.tree.schema import L


def grow_by_depth(data: Dataset[L], learner: Learner) -> Tree[L] | None:
    """The definition's tree for a learner, or `None` if the engine cannot help."""
    options = learner.textbook_options("prepare", "candidates", "partition")
    if options is None or options.max_leaves is not None:
        return None
    data = learner.prepare(data)
    if learner.textbook_options("candidates", "score", "choose") and knows(options, data.schema):
        stop, tests = partial(_stop_or_is_pure, learner), partial(_engines_tests, options)
        return stepwise.grow(data, stepwise.Steps(learner.leaf, stop, tests, Stalls(learner).check))
    if can_tabulate(options, data):
        tests = partial(_learners_tests, options, learner)
        return stepwise.grow(data, stepwise.Steps(learner.leaf, learner.stop, tests, Stalls(learner).check))
    return None


def _stop_or_is_pure(learner: Learner, node: Node[object]) -> object:
    """If a node's rows all have one target, every feature is barred (rule 7.5), so the node need not be searched."""
    varies = node.moments.varies[0] if node.moments else len(node.counts.nonzero()[0]) > 1
    return learner.stop(node) or not varies


def _engines_tests(options: Options, level: Level, _: list[Node[L]]) -> list[Test | None]:
    return list(choose(options, level).as_tests(level.data.schema))


def _learners_tests(options: Options, learner: Learner, level: Level, nodes: list[Node[L]]) -> list[Test | None]:
    """The engine lists the candidates, and the learner's `choose` takes one at each node."""
    score = None if learner.textbook_options("candidates", "score") else learner.score
    choosing = learner.textbook_options("choose")
    leaders_only = choosing is not None and choosing.criterion != "gain_ratio"
    listed, tests = scored_batches(options, level.columns, nodes, score, leaders_only), list[Test | None]()
    for node, batches in zip(nodes, listed, strict=True):
        choice = learner.choose(node, scored(node, learner) if batches is None else iter(batches))
        tests.append(None if choice is None else choice.test)
    return tests
