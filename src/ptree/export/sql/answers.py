"""The prediction and the probabilities of a model, from the expressions of its trees."""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import log
from sys import float_info

from attrs import define
from toolz import partition_all

from ptree.export.choices import Outcome, can_divide, choices
from ptree.export.columns import stored
from ptree.export.sql.query import Query, Term, around, indented, total
from ptree.export.sql.trees import SqlSyntax, blend, case
from ptree.spec.ties import TOLERANCE
from ptree.tree.ensemble import Ensemble, Model, trees_of
from ptree.tree.nodes import Leaf

LARGEST_POWER = 700
"""PostgreSQL raises an error if `exp` overflows or underflows. Beyond this power, a probability is 0 within 1e-304."""


@define(slots=False)
class Answers:
    """Writes the expressions of a model's answers, and adds the columns that they need to the `query`."""

    model: Model[object]
    syntax: SqlSyntax
    query: Query

    def prediction(self) -> Term:
        model = self.model
        if not isinstance(model, Ensemble):
            return self._number(0, lambda leaf: leaf.number) if model.schema.regression else self._label_of_tree()
        if model.schema.regression:
            return self._linked(model, *self._scores(model))
        scores = self._scores(model)
        if model.link == "logistic":
            return self._first_class([f"{scores[0].text} <= 0"], scores)
        largest = self.query.column(self.query.extreme(self.query.dialect.greatest, scores), "largest")
        return self._first_class([f"{score.text} = {largest.text}" for score in scores[:-1]], [largest])

    def probabilities(self) -> list[Term]:
        model, query = self.model, self.query
        if not isinstance(model, Ensemble):
            return [self._number(0, _probability(c)) for c in range(len(model.schema.classes))]
        scores = self._scores(model)
        if model.link == "logistic":
            return [self._logistic(around(f"(-{scores[0].text})", scores)), self._logistic(scores[0])]
        if model.link == "identity":
            return scores
        largest = query.column(query.extreme(query.dialect.greatest, scores), "largest")
        powers = [
            query.column(self._exp(around(f"{score.text} - {largest.text}", [largest])), f"power_{c}")
            for c, score in enumerate(scores)
        ]
        all_powers = query.column(total(powers), "all_powers")
        return [around(f"{power.text} / {all_powers.text}", [all_powers]) for power in powers]

    @cached_property
    def _outcomes(self) -> list[Outcome]:
        return [choices(tree, self.syntax) for tree in trees_of(self.model)]

    @cached_property
    def _labels(self) -> dict[object, Term]:
        """A column has one type, so a mix of text and numbers is written as text."""
        labels = {label: stored(label) for label in self.model.schema.classes}
        as_text, literal = any(isinstance(each, str) for each in labels.values()), self.query.dialect.literal
        return {label: Term(literal(str(value) if as_text else value)) for label, value in labels.items()}

    def _number(self, position: int, number: Callable[[Leaf[object]], float]) -> Term:
        """One tree's number, or its probability of one class."""
        tree, query = trees_of(self.model)[position], self.query
        divides = bool(tree.counts) and can_divide(tree)
        if divides and not tree.schema.regression:  # the sum alone is shorter, as it skips the leaves that say 0
            return blend(tree, number, self.syntax, query)
        whole = case(self._outcomes[position], lambda leaf: query.number(number(leaf)), query)
        if not divides:
            return whole
        parts = [query.with_room(each, 2) for each in (whole, blend(tree, number, self.syntax, query))]
        body = f"\n{parts[0].text},\n-- A row with a missing value is divided among the branches.\n{parts[1].text}"
        return around(f"COALESCE({indented(body)}\n)", parts, nesting=2)

    def _label_of_tree(self) -> Term:
        """The leaf's label (rule 9.1) or, for a divided row, the label of its probabilities (rules 9.3 and 17.2)."""
        (tree,), query = trees_of(self.model), self.query
        whole = case(self._outcomes[0], lambda leaf: self._labels[leaf.label], query)
        if not can_divide(tree) or not tree.counts:
            return whole
        label, shares = query.column(whole, "leaf_label"), []
        for c in range(len(tree.schema.classes)):
            share = query.with_room(blend(tree, _probability(c), self.syntax, query), 2)
            about = f"-- A row that reaches no single leaf is divided. This is its probability of class {c}."
            text = f"{about}\nCASE WHEN {label.text} IS NULL THEN {share.text} END"
            shares.append(query.column(around(text, [label, share]), f"probability_{c}"))
        tie = f"* {query.number(1 - TOLERANCE).text}"
        if tree.schema.costs is None:
            largest = query.column(query.extreme(query.dialect.greatest, shares), "largest")
            ties, best = [f"{share.text} >= {largest.text} {tie}" for share in shares], largest
        else:
            costs = [
                query.column(self._expected(shares, each), f"cost_{c}")
                for c, each in enumerate(zip(*tree.schema.costs, strict=True))
            ]
            least = query.column(query.extreme(query.dialect.least, costs), "least_cost")
            ties, best = [f"{least.text} >= {cost.text} {tie}" for cost in costs], least
        divided = self._first_class(ties[:-1], [best])
        return around(f"COALESCE({label.text}, {divided.text})", [divided])

    def _expected(self, shares: Sequence[Term], costs: Sequence[float]) -> Term:
        query = self.query
        pairs = zip(shares, costs, strict=True)
        return total([query.product(share, f"* {query.number(cost).text}", cost or 1) for share, cost in pairs])

    def _first_class(self, conditions: Sequence[str], uses: Sequence[Term]) -> Term:
        """The first class whose condition holds, or else the last class. If the first of `uses` is NULL, so is this."""
        labels = [label.text for label in self._labels.values()]
        arms = zip([*conditions, f"{uses[0].text} IS NOT NULL"], labels, strict=True)
        return around("CASE" + "".join(f"\n  WHEN {each} THEN {label}" for each, label in arms) + "\nEND", uses)

    def _scores(self, ensemble: Ensemble[object]) -> list[Term]:
        """A forest's means, or a booster's margins (rule 19), each as a column."""
        query, positions = self.query, range(len(ensemble.trees))
        if ensemble.combine == "sum":
            terms = [[query.number(start)] for start in ensemble.start]
            for position, output in zip(positions, ensemble.outputs, strict=True):
                terms[output].append(self._number(position, lambda leaf: leaf.number))
            return [self._sum_in_order(each, f"margin_{output}") for output, each in enumerate(terms)]
        numbers = list(map(_probability, range(len(ensemble.schema.classes)))) or [lambda leaf: leaf.number]
        sums = [
            self._sum_in_order([self._number(each, number) for each in positions], f"sum_{c}")
            for c, number in enumerate(numbers)
        ]
        means = [query.product(each, f"/ {len(positions)}", 1 / len(positions)) for each in sums]
        return [query.column(mean, f"mean_{c}") for c, mean in enumerate(means)]

    def _sum_in_order(self, terms: Sequence[Term], name: str) -> Term:
        """The terms are added one by one, as `predict` adds them, so that the sums and their ties are the same."""
        running: list[Term] = []
        for some in partition_all(self.query.dialect.max_terms, terms):
            parts = [*running, *some]
            running = [self.query.column(around("\n+ ".join(part.text for part in parts), parts), name)]
        return running[0]

    def _linked(self, booster: Ensemble[object], margin: Term) -> Term:
        if booster.link == "identity":
            return margin
        if booster.link == "logistic":
            return self._logistic(margin)
        overflows = f"{margin.text} > {self.query.number(log(float_info.max)).text}"
        infinity, finite = self.query.dialect.infinity, self._exp(margin)
        return around(f"CASE WHEN {overflows} THEN {infinity} ELSE {finite.text} END", [margin])

    def _exp(self, power: Term) -> Term:
        return around(f"CASE WHEN {power.text} < -{LARGEST_POWER} THEN 0 ELSE exp({power.text}) END", [power])

    def _logistic(self, margin: Term) -> Term:
        ends = f"WHEN {margin.text} < -{LARGEST_POWER} THEN 0 WHEN {margin.text} > {LARGEST_POWER} THEN 1"
        return around(f"CASE {ends} ELSE 1 / (1 + exp(-{margin.text})) END", [margin])


def _probability(position: int) -> Callable[[Leaf[object]], float]:
    return lambda leaf: leaf.probabilities[position]
