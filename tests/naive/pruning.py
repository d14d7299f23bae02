"""Pruning: on validation data (rule 10), by error estimates (rule 12), and by cost and complexity (rule 13)."""

from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from itertools import product
from statistics import NormalDist

from .impurity import digits_to_resolve, entropy, gini, to_decimal
from .nodes import cut, empty_leaf, leaf, leaves, read, split, walk, write
from .prediction import score, send_down, split_helps
from .table import ZERO, counts_of, divide, require_weights_as_counts, rows_of
from .ties import heaviest, score_at_least, weight_at_most, weight_more_than

HALF = Fraction(1, 2)
ALLOWANCE = Fraction(1, 10)  # rule 12.4


def pre_prune(tree, case):
    """Rule 10.3."""
    schema, root = read(tree)

    def prune(node, rows):
        if not node.children or not split_helps(schema, node, rows):
            return cut(node)
        return split(node, node.test, map(prune, node.children, send_down(schema, node, rows)))

    return write(schema, prune(root, rows_of(case)))


def prune_reduced_error(tree, case):
    """Rule 10.4."""
    schema, root = read(tree)

    def prune(node, rows):
        if not node.children:
            return node
        kept = split(node, node.test, map(prune, node.children, send_down(schema, node, rows)))
        return cut(node) if weight_more_than(score(schema, cut(node), rows), score(schema, kept, rows)) else kept

    return write(schema, prune(root, rows_of(case)))


@lru_cache(maxsize=1 << 14)
def extra_errors(weight, errors, confidence):
    """X(N, e) of rule 12.1. Only z is no better than a float."""
    with localcontext(Context(prec=digits_to_resolve(1 / weight))):
        n = to_decimal(weight)
        if errors == 0:
            return Fraction(n * (1 - (Decimal(confidence).ln() / n).exp()))
        if errors < 1:
            at_zero, at_one = extra_errors(weight, ZERO, confidence), extra_errors(weight, Fraction(1), confidence)
            return at_zero + errors * (at_one - at_zero)
        if errors + HALF >= weight:
            return max(weight - errors, ZERO)
        z = Decimal(-NormalDist().inv_cdf(confidence))
        f = to_decimal((errors + HALF) / weight)
        upper = (f + z**2 / (2 * n) + z * (f * (1 - f) / n + z**2 / (4 * n**2)).sqrt()) / (1 + z**2 / n)
        return weight * Fraction(upper) - errors


def estimate(node, confidence):
    """The sum of the estimates of a subtree's leaves (rule 12.1)."""
    return sum(each.errors + extra_errors(each.weight, each.errors, confidence) for each in leaves(node))


def recounted(schema, node, rows):
    """Rule 12.2."""
    fresh = leaf(schema, counts_of(schema, rows))
    if not node.children:
        return fresh
    below = zip(node.children, divide(schema, node.test, rows), strict=True)
    children = [recounted(schema, child, branch) if branch else empty_leaf(fresh) for child, branch in below]
    return split(fresh, node.test, children)


def recount(tree, case):
    schema, root = read(tree)
    return write(schema, recounted(schema, root, rows_of(case)))


def prune_error_based(tree, case, confidence=0.25, subtree_raising=True):
    """Rules 12.3 and 12.4."""
    if not 0 < confidence <= 0.5:
        raise ValueError("rule 12: the confidence must be in (0, 0.5]")
    schema, root = read(tree)

    def no_worse(one, other):
        return weight_at_most(estimate(one, confidence), estimate(other, confidence) + ALLOWANCE)

    def prune(node, rows):
        if not node.children:
            return node
        kept = split(node, node.test, map(prune, node.children, divide(schema, node.test, rows)))
        if not subtree_raising:
            return cut(node) if no_worse(cut(node), kept) else kept
        last_heaviest = heaviest([child.weight for child in kept.children])[-1]
        raised = recounted(schema, kept.children[last_heaviest], rows)
        if no_worse(cut(node), kept) and no_worse(cut(node), raised):
            return cut(node)
        return prune(raised, rows) if no_worse(raised, kept) else kept

    rows = rows_of(case)
    require_weights_as_counts(rows)
    return write(schema, prune(recounted(schema, root, rows), rows))


def leaf_cost(node, cost):
    """Rule 13.1, before dividing by the weight of the root."""
    if cost == "error":
        return node.errors
    return node.weight * {"gini": gini, "entropy": entropy}[cost](node.counts)


def link(node, cost, root_weight):
    """Rule 13.2."""
    counted = leaves(node)
    if len(counted) <= 1:
        return ZERO
    saving = leaf_cost(node, cost) - sum(leaf_cost(each, cost) for each in counted)
    return saving / root_weight / (len(counted) - 1)


def cut_weak_links(node, alpha, cost, root_weight):
    if not node.children:
        return node
    kept = split(node, node.test, [cut_weak_links(child, alpha, cost, root_weight) for child in node.children])
    return cut(node) if score_at_least(alpha, link(kept, cost, root_weight)) else kept


def prune_cost_complexity(tree, alpha, cost="error"):
    """Rule 13.2."""
    schema, root = read(tree)
    return write(schema, cut_weak_links(root, Fraction(alpha), cost, root.weight))


def cost_complexity_path(tree, cost="error"):
    """Rule 13.3: a list of (alpha, tree)."""
    schema, root = read(tree)
    alpha, path = ZERO, []
    while True:
        root = cut_weak_links(root, alpha, cost, root.weight)
        path.append((float(alpha), write(schema, root)))
        if not root.children:
            return path
        alpha = min(link(node, cost, root.weight) for node in walk(root) if node.children)


def all_prunings(tree):
    """Every tree that cutting splits can give, from the single leaf to the tree itself."""
    schema, root = read(tree)

    def prunings(node):
        if not node.children:
            return [node]
        return [cut(node), *(split(node, node.test, children) for children in product(*map(prunings, node.children)))]

    return [write(schema, pruned) for pruned in prunings(root)]
