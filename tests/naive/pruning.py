"""Pruning: on validation data (rule 10), by error estimates (rule 12), and by cost and complexity (rule 13)."""

from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from itertools import product
from statistics import NormalDist, mean

from .costs import expected_cost, price
from .impurity import digits_to_resolve, entropy, gini, to_decimal
from .nodes import cut, empty_leaf, leaf_of, leaves, read, split, walk, write
from .numeric import require_targets
from .prediction import scores_more, send_down, split_helps
from .table import ZERO, divide, require_weights_as_counts, rows_of
from .ties import heaviest, score_at_least, weight_at_most

HALF = Fraction(1, 2)
ALLOWANCE = Fraction(1, 10)  # rule 12.4


def read_to_prune(tree):
    schema, root = read(tree)
    if schema.criterion and any(node.label is None or node.impurity is None for node in walk(root)):
        raise ValueError("rule 14.9: a tree without its values and impurities must be recounted before it is pruned")
    return schema, root


def pre_prune(tree, case):
    """Rule 10.3."""
    schema, root = read_to_prune(tree)

    def prune(node, rows):
        if not node.children or not split_helps(schema, node, rows):
            return cut(node)
        return split(node, node.test, map(prune, node.children, send_down(schema, node, rows)))

    return write(schema, prune(root, rows_of(case)))


def prune_reduced_error(tree, case):
    """Rule 10.4."""
    schema, root = read_to_prune(tree)

    def prune(node, rows):
        if not node.children:
            return node
        kept = split(node, node.test, map(prune, node.children, send_down(schema, node, rows)))
        return cut(node) if scores_more(schema, cut(node), kept, rows) else kept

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


def estimate(schema, leaf, confidence):
    """Rules 12.1 and 17.4."""
    if not schema.costs:
        return leaf.errors + extra_errors(leaf.weight, leaf.errors, confidence)
    errors = leaf.weight - leaf.counts[schema.classes.index(leaf.label)]
    mean_price = mean(price(schema, actual, leaf.label) for actual in schema.classes if actual != leaf.label)
    cost = expected_cost(schema, leaf.counts, leaf.label) + extra_errors(leaf.weight, errors, confidence) * mean_price
    return cost / (mean(price(schema, a, b) for a in schema.classes for b in schema.classes if a != b) or 1)


def recounted(schema, node, rows):
    """Rule 12.2."""
    fresh = leaf_of(schema, rows)
    if not node.children:
        return fresh
    below = zip(node.children, divide(schema, node.test, rows), strict=True)
    children = [recounted(schema, child, branch) if branch else empty_leaf(fresh) for child, branch in below]
    return split(fresh, node.test, children)


def recount(tree, case):
    (schema, root), rows = read(tree), rows_of(case)
    if schema.criterion:
        require_targets(schema.criterion, [row.label for row in rows])
    return write(schema, recounted(schema, root, rows))


def prune_error_based(tree, case, confidence=0.25, subtree_raising=True):
    """Rules 12.3 and 12.4."""
    if not 0 < confidence <= 0.5:
        raise ValueError("rule 12: the confidence must be in (0, 0.5]")
    schema, root = read(tree)
    if schema.criterion:
        raise ValueError("rule 15.6: error-based pruning is for classes")

    def total(node):
        return sum(estimate(schema, each, confidence) for each in leaves(node))

    def no_worse(one, other):
        return weight_at_most(total(one), total(other) + ALLOWANCE)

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


def leaf_cost(schema, node, cost):
    """Rule 13.1, before dividing by the weight of the root."""
    if schema.criterion:  # rule 15.6
        return node.weight * node.impurity
    if cost == "error":
        return expected_cost(schema, node.counts, node.label) if schema.costs else node.errors  # rule 17.3
    return node.weight * {"gini": gini, "entropy": entropy}[cost](node.counts)


def link(schema, node, cost, root):
    """Rule 13.2."""
    counted = leaves(node)
    if len(counted) <= 1:
        return ZERO
    saving = leaf_cost(schema, node, cost) - sum(leaf_cost(schema, each, cost) for each in counted)
    return saving / root.weight / (len(counted) - 1)


def cut_weak_links(schema, root, alpha, cost):
    unit = 1
    if schema.criterion:  # rule 15.3
        unit = root.impurity
    elif schema.costs and cost == "error":  # rule 17.3
        unit = Fraction(max(map(max, schema.costs)))

    def prune(node):
        if not node.children:
            return node
        kept = split(node, node.test, map(prune, node.children))
        return cut(node) if score_at_least(alpha, link(schema, kept, cost, root), unit) else kept

    return prune(root)


def prune_cost_complexity(tree, alpha, cost="error"):
    """Rule 13.2. A numeric target has one cost only, so `cost` is then ignored."""
    schema, root = read_to_prune(tree)
    return write(schema, cut_weak_links(schema, root, Fraction(alpha), cost))


def cost_complexity_path(tree, cost="error"):
    """Rule 13.3: a list of (alpha, tree)."""
    schema, root = read_to_prune(tree)
    alpha, path = ZERO, []
    while True:
        root = cut_weak_links(schema, root, alpha, cost)
        path.append((float(alpha), write(schema, root)))
        if not root.children:
            return path
        alpha = min(link(schema, node, cost, root) for node in walk(root) if node.children)


def all_prunings(tree):
    """Every tree that cutting splits can give, from the single leaf to the tree itself."""
    schema, root = read_to_prune(tree)

    def prunings(node):
        if not node.children:
            return [node]
        return [cut(node), *(split(node, node.test, children) for children in product(*map(prunings, node.children)))]

    return [write(schema, pruned) for pruned in prunings(root)]
