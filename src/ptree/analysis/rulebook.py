"""A tree as rules: one for each leaf, with at most one condition on each feature."""

import sys
from collections.abc import Mapping
from functools import partial
from math import inf
from typing import Generic, TypeAlias, cast

from attrs import evolve, field, frozen
from toolz import assoc, groupby

from ptree.analysis.destinations import leaf_shares
from ptree.data.table import Row
from ptree.formats.text import leaf_labels, outcome
from ptree.formats.thresholds import continuous, exact_features
from ptree.formats.wording import aligned, describe_branch, known_at_root, percent, show, show_bound, show_weight
from ptree.prediction.one import read_row
from ptree.spec.partition import branch_of_each_value
from ptree.tree.nodes import Leaf, Split, ThresholdSplit, Tree, preorder, require_tree
from ptree.tree.questions import NO_BRANCH, DiscreteTest
from ptree.tree.schema import Continuous, Discrete, L, L_co, Schema, Value
from ptree.tree.traverse import subtrees

MOST_RATES = 6
"""With more classes than this, a table of leaves gives only the rate of each leaf's own label."""


@frozen
class Interval:
    """`low < feature <= high`. A side with no limit is infinite."""

    feature: str
    low: float
    high: float
    missing: bool = False
    """Whether a missing value meets the condition too, as it can where splits have a `missing` branch (rule 9.4)."""
    domain: Continuous | None = field(default=None, repr=False, eq=False)
    """The feature, for its unit or dates."""
    exact: bool = field(default=False, repr=False, eq=False)
    """Whether the ends print with every digit."""

    def holds(self, value: Value | None) -> bool:
        return self.missing if value is None else self.low < cast(float, value) <= self.high

    def __and__(self, other: "Interval") -> "Interval":
        low, high = max(self.low, other.low), min(self.high, other.high)
        return evolve(self, low=low, high=high, missing=self.missing and other.missing)

    def __str__(self) -> str:
        name, largest = show(self.feature), sys.float_info.max
        if self.missing and self.low >= min(self.high, largest):
            return f"{name} is missing"
        domain = self.domain or Continuous(self.feature)
        (from_low, low), (below_high, high) = (show_bound(end, domain, self.exact) for end in (self.low, self.high))
        if self.high >= largest:
            text = f"{name} is known" if self.low == -inf else f"{name} {'>=' if from_low else '>'} {low}"
        else:
            lower = "" if self.low == -inf else f"{low} {'<=' if from_low else '<'} "
            text = f"{lower}{name} {'<' if below_high else '<='} {high}"
        return f"{text} or missing" if self.missing else text


@frozen
class OneOf:
    """The feature has one of these values."""

    feature: str
    values: tuple[Value, ...]
    missing: bool
    """Whether a missing or unseen value meets the condition too (rule 9.4)."""
    domain: Discrete = field(repr=False)

    def holds(self, value: Value | None) -> bool:
        return self.missing if value is None else value in self.values

    def __and__(self, other: "OneOf") -> "OneOf":
        values = tuple(filter(set(self.values).__contains__, other.values))
        return OneOf(self.feature, values, self.missing and other.missing, self.domain)

    def __str__(self) -> str:
        group: tuple[Value, ...] | None = self.values
        others: tuple[Value, ...] | None = None
        if len(self.domain.values) > len(self.values) > len(self.domain.values) / 2:  # shorter to say what it is not
            group, others = (
                None,
                tuple(sorted(set(self.domain.values) - set(self.values), key=self.domain.codes.__getitem__)),
            )
        test = DiscreteTest(self.feature, (group, others), 0 if self.missing else None)
        return describe_branch(test, 0, Schema((self.domain,), ()))


Condition: TypeAlias = Interval | OneOf


@frozen
class Rule(Generic[L_co]):
    """A row that meets all the conditions goes, whole, to the leaf."""

    conditions: tuple[Condition, ...]
    """In the order in which the tree first asks about each feature."""
    leaf: Leaf[L_co]
    says: str | None = field(default=None, repr=False, eq=False)
    """The label as it is printed. How far a number is rounded depends on the other leaves."""
    place: tuple[Tree[L_co], int] | None = field(default=None, repr=False, eq=False)
    """The tree and the position of this leaf. It is set only if the tree has surrogates, which no condition states."""

    @property
    def label(self) -> L_co:
        return self.leaf.label

    def matches(self, row: Row) -> bool:
        """Does a row meet the conditions? A row that the tree divides (rule 9.2) matches no rule; see `why`."""
        schema = self.leaf.schema
        cells = read_row(row, schema)
        if self.place:
            tree, index = self.place
            return bool(leaf_shares(tree, [cells]).leaf.tolist() == [index])
        return all(each.holds(cells[schema.position(each.feature)]) for each in self.conditions)

    def __str__(self) -> str:
        answer = outcome(self.leaf, {self.label: _label_text(self)})
        return f"if {_conditions_text(self)} then {answer}" if self.conditions else f"always {answer}"


class Rules(tuple[Rule[L_co], ...]):
    """A tuple of rules, which prints one to a line."""

    __slots__ = ()

    def __str__(self) -> str:
        return "\n".join([*map(str, self), *self._note()])

    def to_table(self) -> str:
        """A row for each leaf: its rule, its number of training rows, its prediction, and the rate of each class.

        >>> import ptree
        >>> data = ptree.dataset([[1], [1], [1], [2]], ["bad", "good", "good", "bad"], names=["income"])
        >>> print(rules(ptree.build(data)).to_table())
        rule           rows  prediction  bad rate  good rate
        income <= 1.5     3        good     33.3%      66.7%
        income > 1.5      1         bad    100.0%       0.0%
        """
        rows = [_table_row(rule) for rule in self]
        return "\n".join([aligned([list(rows[0]), *(list(row.values()) for row in rows)]), *self._note()])

    def _note(self) -> list[str]:
        has_surrogates = any(rule.place for rule in self)
        return ["(surrogates stand in for missing values; the tree's text lists them)"] if has_surrogates else []


def _table_row(rule: Rule[object]) -> dict[str, str]:
    """The cells of one rule, by the heading of their column."""
    leaf, schema = rule.leaf, rule.leaf.schema
    cells = {"rule": _conditions_text(rule) or "always"}
    size, rate = ("weight", "weighted rate") if schema.reading.weighted else ("rows", "rate")
    if leaf.counts:
        cells[size] = show_weight(leaf.weight)
    cells["prediction"] = _label_text(rule)
    if leaf.counts and not schema.regression:
        rates = [percent(count / leaf.weight) if leaf.weight else "-" for count in leaf.counts]
        if len(rates) > MOST_RATES:
            return cells | {f"its {rate}": rates[schema.classes.index(leaf.label)]}
        headings = [f"{show(label, schema.classes)} {rate}" for label in schema.classes]
        cells.update(zip(headings, rates, strict=True))
    return cells


def _label_text(rule: Rule[object]) -> str:
    return rule.says or leaf_labels(rule.leaf)[rule.label]


def _conditions_text(rule: Rule[object]) -> str:
    known = known_at_root(rule.leaf.schema)
    shown = [evolve(each, missing=False) if each.feature in known else each for each in rule.conditions]
    return " and ".join(f"({each})" if each.missing and len(shown) > 1 else str(each) for each in shown)


def rules(tree: Tree[L]) -> Rules[L]:
    """One rule for each leaf, in the order of `leaves(tree)`. The tests on one feature are merged.

    >>> import ptree
    >>> print(rules(ptree.build(ptree.dataset([[1], [2], [3]], ["a", "b", "a"], names=["size"]))))
    if size <= 1.5 then a (1)
    if 1.5 < size <= 2.5 then b (1)
    if size > 2.5 then a (1)
    """
    require_tree(tree)
    start: _Route[L] = tree, {}
    routes = preorder(start, partial(_routes_below, exact=exact_features(tree)))
    ends = ((node, tuple(met.values())) for node, met in routes if isinstance(node, Leaf))
    labels = leaf_labels(tree)
    has_surrogates = any(node.surrogates for node in subtrees(tree) if not isinstance(node, Leaf))
    return Rules(
        Rule(conditions, leaf, labels[leaf.label], (tree, index) if has_surrogates else None)
        for index, (leaf, conditions) in enumerate(ends)
    )


_Route: TypeAlias = tuple[Tree[L], Mapping[str, Condition]]
"""A node, and the conditions on the way to it, by feature."""


def _routes_below(route: _Route[L], exact: frozenset[str]) -> list[_Route[L]]:
    node, met = route
    if isinstance(node, Leaf):
        return []
    conditions = _conditions(node, node.feature in exact)
    if before := met.get(node.feature):
        conditions = [before & each for each in conditions]  # type: ignore[operator]  # one feature, so one kind
    return [(child, assoc(met, node.feature, each)) for child, each in zip(node.children, conditions, strict=True)]


def _conditions(node: Split[L], exact: bool) -> list[Condition]:
    """What a row must meet to take each branch whole, without the help of surrogates."""
    missing = None if node.surrogates else node.missing
    if isinstance(node, ThresholdSplit):
        sides = (-inf, node.threshold), (node.threshold, inf)
        feature = continuous(node.feature, node.schema)
        return [Interval(node.feature, *side, i == missing, feature, exact) for i, side in enumerate(sides)]
    domain = node.schema.discrete(node.feature)
    taken = (missing if branch == NO_BRANCH else branch for branch in branch_of_each_value(node.values, domain))
    groups = groupby(dict(zip(domain.values, taken, strict=True)).__getitem__, domain.values)
    return [
        OneOf(node.feature, tuple(groups.get(branch, ())), branch == missing, domain)
        for branch in range(len(node.children))
    ]
