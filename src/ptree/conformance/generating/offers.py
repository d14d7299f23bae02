"""Tables on which gain, gain ratio and the average gain disagree, so that every step of rule 5 matters."""

from collections.abc import Sequence

from ptree.conformance.cases import Case, Row
from ptree.conformance.generating.survey import chosen, root_candidates
from ptree.conformance.generating.tables import Draw
from ptree.growing import Options
from ptree.tree import Value

TRIES = 30


def uneven_offers(draw: Draw) -> Case:
    """If one can be found, a table whose root has its best ratio and its best gain in different splits."""
    by_ratio = isinstance(draw.options, Options) and draw.options.criterion == "gain_ratio"
    despite_filter = draw.chance(0.6)
    for _ in range(TRIES):
        case = _columns_of_all_sorts(draw)
        if not by_ratio or _ratio_overrules_gain(case, despite_filter):
            break
    return case


def _ratio_overrules_gain(case: Case, despite_filter: bool) -> bool:
    candidates = root_candidates(case)
    if not (best := chosen(candidates)):
        return False
    if not despite_filter:
        best = max(candidates, key=lambda each: round(each.gain_ratio, 9))
    return best.gain < max(each.gain for each in candidates) - 1e-9


def _columns_of_all_sorts(draw: Draw) -> Case:
    """Fine ones, lopsided ones, and ones that offer nothing."""
    random, labels = draw.random, [*"ab", *draw.random.choices("ab", k=draw.random.randint(3, 9))]

    def column(kind: str) -> Sequence[Value | None]:
        pool = draw.pool(random.randint(3, 6) if kind == "fine" else 2)
        if kind == "lopsided":
            return random.sample([pool[0], *[pool[1]] * (len(labels) - 1)], len(labels))
        if kind == "idle" and draw.chance(0.6, "gaps"):  # known in one class only (rule 7.5)
            return [random.choice(pool) if label == "a" else None for label in labels]
        if kind == "even" and draw.chance(0.7, "gaps"):
            return random.choices([*pool, *pool, None], k=len(labels))
        return [pool[0]] * len(labels) if kind == "idle" else random.choices(pool, k=len(labels))

    kinds = ["fine", "lopsided", *random.choices(["idle", "idle", "fine", "even", "even"], k=random.randint(0, 2))]
    columns = map(column, random.sample(kinds, len(kinds)))
    return draw.case([Row(cells, label) for cells, label in zip(zip(*columns, strict=True), labels, strict=True)])
