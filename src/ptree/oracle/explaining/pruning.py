"""Worked pruning: the pruners' own verdicts, in order, each with its place in the tree and its figures."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from inspect import signature
from math import fsum, inf
from typing import Concatenate, ParamSpec

import numpy as np
from attrs import evolve

from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.formats.wording import show_weight
from ptree.growing.definition import Recursion, run
from ptree.oracle import words
from ptree.oracle.explaining.worked_pruning import Action, Decision, WorkedPruning
from ptree.pruning import pre_prune, prune_cost_complexity, prune_error_based, prune_reduced_error, recount
from ptree.pruning.cost_complexity import (
    Cost,
    cost_complexity_path,
    costs_as_leaves,
    link,
    link_verdicts,
    weakest_links,
)
from ptree.pruning.cutting import bottom_up, splits, top_down, with_cuts
from ptree.pruning.error_based import Pruned, checked, estimate, pruned
from ptree.pruning.validation import cut_if_leaf_is_better, cut_unless_split_is_better, scores_as_leaves
from ptree.spec.costs import errors
from ptree.spec.estimates import ALLOWANCE
from ptree.spec.numeric import HUGE_LOSS
from ptree.spec.partition import Node, Trail, path_of
from ptree.tree.nodes import Leaf, Split, Tree
from ptree.tree.schema import L, Schema
from ptree.tree.traverse import by_depth

P = ParamSpec("P")

SURELY_INFINITE = HUGE_LOSS * 1e-100
"""No true Poisson loss comes near this, so it is some row's share of an infinite one (rule 15.6)."""


def explain_pruning(
    pruner: Callable[Concatenate[Tree[L], P], Tree[L]], tree: Tree[L], /, *args: P.args, **kwargs: P.kwargs
) -> WorkedPruning[L]:
    """Work through `pruner(tree, ...)`, a decision at a time. The pruner is any of ptree's four.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3], [4], [5]], list("aabba")))
    >>> worked = explain_pruning(ptree.prune_reduced_error, tree, ptree.dataset([[1], [5]], ["a", "b"]))
    >>> [(each.where, each.figures["before"], each.figures["after"], each.action) for each in worked.decisions]
    [('x0 > 2.5', 0.5, 1.0, 'cut'), ('the root', 1.0, 0.5, 'keep')]
    >>> ptree.size(worked.pruned)
    3
    """
    workers: Mapping[object, Callable[..., WorkedPruning[L]]] = {
        pre_prune: partial(_on_validation, is_pre=True),
        prune_reduced_error: partial(_on_validation, is_pre=False),
        prune_error_based: _by_estimates,
        prune_cost_complexity: _by_links,
    }
    if not callable(pruner) or pruner not in workers:
        names = "pre_prune, prune_reduced_error, prune_error_based or prune_cost_complexity"
        raise PtreeError(f"explain_pruning takes first the pruner, which is the function {names}; then its arguments")
    arguments = signature(pruner).bind(tree, *args, **kwargs)
    arguments.apply_defaults()
    return workers[pruner](*arguments.args)


def _on_validation(tree: Tree[L], rows: Dataset[object], is_pre: bool) -> WorkedPruning[L]:
    scores, schema, weight = scores_as_leaves(tree, rows), tree.schema, fsum(rows.weights)
    places, children = _places(tree), splits(tree)
    if is_pre:
        verdicts = top_down(tree, scores, cut_unless_split_is_better)
    else:
        verdicts = bottom_up(tree, scores, cut_if_leaf_is_better)

    def stated(score: float | Fraction, per: float = 1) -> float:
        """A score as people state it, with a loss positive. Losses come already divided by the weight."""
        figure = abs(float(score))
        if schema.criterion == "poisson" and figure > SURELY_INFINITE:
            return inf
        return figure * (weight / per) if schema.regression or schema.costs else figure / per

    # The whole tree's score is kept exactly, or one huge loss would leave its rounding error in every later figure.
    exact = list(map(Fraction, scores))
    unpruned = sum((own for number, own in enumerate(exact) if number not in children), Fraction())
    whole, decisions = exact[0] if is_pre else unpruned, []
    for number in verdicts if is_pre else _deepest_first(places):
        is_cut, as_leaf, as_split = verdicts[number]
        gain = sum(exact[children[number]], -exact[number])
        after = whole + gain if is_pre else whole - gain
        figures = {"as_leaf": stated(as_leaf), "as_split": stated(as_split)}
        figures |= {"before": stated(whole, weight), "after": stated(after, weight)}
        decisions.append(_decision(*places[number], "cut" if is_cut else "keep", figures))
        whole = whole if is_cut == is_pre else after
        exact[number] += 0 if is_cut else gain

    measure, own = _measure(schema)
    better = f"{'raises' if measure == 'accuracy' else 'lowers'} the {measure}"
    about = [
        f"Pre-pruning, from the top down: a split is kept only if it {better} (rule 10.3)."
        if is_pre
        else f"Reduced-error pruning, from the bottom up: a split is cut only if that {better} (rule 10.4).",
        f"As leaf, as split: {own} at the node. The validation rows weigh {show_weight(weight)} in all.",
        f"Before, after: the {measure} of the whole tree, before and after {'splitting' if is_pre else 'cutting'}.",
    ]
    if np.isnan(rows.cells).any():
        about.append("A row that is divided among branches is scored at each leaf that it reaches (rule 10.1).")
    ends = stated(unpruned, weight), stated(whole, weight)
    return WorkedPruning(tuple(about), tree, with_cuts(tree, verdicts), tuple(decisions), measure, *ends)


def _measure(schema: Schema[object]) -> tuple[str, str]:
    """What a tree is measured by, and the sum that this is the mean of."""
    if schema.criterion:
        loss = "Poisson loss" if schema.criterion == "poisson" else schema.criterion.replace("_", " ")
        return f"mean {loss}", f"the total {loss}"
    return ("mean cost", "the total cost") if schema.costs else ("accuracy", "the weight that is right")


def _by_estimates(tree: Tree[L], data: Dataset[object], confidence: float, subtree_raising: bool) -> WorkedPruning[L]:
    rule, rows = checked(tree, data, confidence, subtree_raising)
    recursion: Recursion[Pruned[L]] = pruned(tree, Node(rows), rule)
    result, verdicts = run(recursion)
    decisions = []
    for trail, split, as_leaf, as_split, raised, action in verdicts:
        wrong = errors(np.array(split.counts), tree.schema.costs)[0].item()
        figures = {"weight": split.weight, "wrong": wrong, "L": as_leaf, "T": as_split}
        figures |= {"B": raised} if subtree_raising else {}
        terms = tuple(estimate(child, rule) for child in split.children)
        decisions.append(_decision(trail, split, action, figures, terms))

    title = f"Error-based pruning, from the bottom up, with confidence {rule.confidence:.6g} (rule 12)."
    meaning = "The estimated errors: L, of the node as a leaf; T, of the leaves now below it"
    about = title, f"{meaning}.", f"A split is cut if L <= T + {ALLOWANCE}."
    if subtree_raising:
        about = (
            title,
            f"{meaning}; B, of its heaviest branch on all its rows.",
            f"A split is cut if L <= min(T, B) + {ALLOWANCE}. "
            f"Else, if B <= T + {ALLOWANCE}, that branch is raised into its place and pruned again.",
        )
    counted = recount(tree, data)
    ends = estimate(counted, rule), estimate(result, rule)
    return WorkedPruning(about, counted, result, tuple(decisions), "estimated errors", *ends)


def _by_links(tree: Tree[L], alpha: float, cost: Cost) -> WorkedPruning[L]:
    verdicts, places, decisions = link_verdicts(tree, alpha, cost), _places(tree), dict[int, Decision]()
    for number in _deepest_first(places):
        is_cut, (as_leaf, _), (as_split, leaves) = verdicts[number]
        figures = {"as_leaf": as_leaf, "as_split": as_split, "leaves": leaves}
        figures["link"] = link(as_leaf - as_split, leaves - 1)
        decisions[number] = _decision(*places[number], "cut" if is_cut else "keep", figures)

    costs, path, links = costs_as_leaves(tree, cost), cost_complexity_path(tree, cost), []
    for weakest in weakest_links(tree, costs):
        step = path[bisect_right(path, max(-weakest.minus_alpha, 0), key=lambda step: step.alpha) - 1]
        figures = {"alpha": step.alpha, "leaves": step.leaves, "cost": step.cost}
        links.append(evolve(decisions[weakest.position], figures=figures))

    rate = {"gini": "Gini", "entropy": "entropy"}.get(cost, "") if isinstance(cost, str) else "impurity"
    rate = rate or _measure(tree.schema)[0].replace("accuracy", "error rate")
    about = (
        f"Cost-complexity pruning, from the bottom up: a split is cut if its link is at most {float(alpha):.6g} "
        "(rule 13.2).",
        f"As leaf, as split: the cost of the node. A leaf costs its {rate} × its share of the training weight.",
        "Link: (as leaf - as split) / (leaves - 1). Empty leaves are not counted.",
    )
    before = after = fsum(own for number, own in enumerate(costs) if number not in places)
    if places:
        after = decisions[0].figures["as_leaf" if decisions[0].action == "cut" else "as_split"]
    result = with_cuts(tree, verdicts)
    return WorkedPruning(about, tree, result, tuple(decisions.values()), "cost", before, after, tuple(links))


def _places(tree: Tree[L]) -> dict[int, tuple[Trail, Split[L]]]:
    """Each split, by its number, with the way to it."""
    trails: list[Trail] = [None]
    places: dict[int, tuple[Trail, Split[L]]] = {}
    for number, node in enumerate(by_depth(tree)):
        if not isinstance(node, Leaf):
            places[number], test = (trails[number], node), node.test
            trails += [(trails[number], test, branch) for branch in range(test.width)]
    return places


def _deepest_first(places: Mapping[int, tuple[Trail, object]]) -> list[int]:
    """The book's order. The splits of one depth do not bear on each other, so they can go from first to last."""
    return sorted(places, key=lambda number: -len(path_of(places[number][0])))


def _decision(
    trail: Trail, split: Split[L], action: Action, figures: Mapping[str, float], terms: tuple[float, ...] = ()
) -> Decision:
    return Decision(path_of(trail), words.place(trail, split.schema), split.test, action, figures, terms)
