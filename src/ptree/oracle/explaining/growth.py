"""The worked solution: every candidate's figures at every node, and why the tree did what it did."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

from attrs import evolve
from toolz import unique

from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.formats.text import check_max_depth
from ptree.formats.wording import describe_branch, describe_surrogate
from ptree.growing import Algorithm, or_default
from ptree.oracle import words
from ptree.oracle.auditing.judge import Judge, judge_for
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.ruling import Ruling
from ptree.oracle.explaining.explanation import Branch, Explanation, Step
from ptree.oracle.explaining.figures import whole_node
from ptree.oracle.explaining.listing import BEST_FEW, Listing, listed, listings
from ptree.oracle.following import Visit, follow
from ptree.oracle.loading.trees import AnyTree, K, as_trees, read_under
from ptree.spec.candidates import Candidates
from ptree.spec.gain import entropy, gini
from ptree.spec.leaves import NO_CANDIDATE, Stop
from ptree.spec.partition import Trail, path_of
from ptree.spec.ties import TOLERANCE
from ptree.tree.collector import collector_paused
from ptree.tree.nodes import Leaf
from ptree.tree.questions import Test, ThresholdTest, bare
from ptree.tree.schema import Schema

MOST_ROWS = 1_000_000
"""Candidates in one explanation."""

_IMPURITY_NAMES: dict[object, str] = {
    entropy: "entropy",
    gini: "Gini",
    "squared_error": "squared error",
    "absolute_error": "absolute error",
    "poisson": "deviance",
}


@collector_paused()
def explain(
    tree: AnyTree[K],
    data: Dataset[object],
    options: Algorithm | None = None,
    max_depth: int | None = None,
    all_candidates: bool = False,
) -> Explanation:
    """Work through a tree, ptree's or anyone's, down to `max_depth`.

    Of a feature with many candidates only the best few are kept, unless you ask for `all_candidates`.

    >>> import ptree
    >>> data = ptree.textbook.load("weather")
    >>> top = explain(ptree.build(data), data).steps[0]
    >>> [(each.test.feature, round(each.gain, 3)) for each in top.candidates]
    [('outlook', 0.247), ('temperature', 0.029), ('humidity', 0.152), ('windy', 0.048)]
    >>> top.decision
    'Split on outlook: it has the highest gain (rule 5.1).'
    """
    check_max_depth(max_depth)
    judge = judge_for(algorithm := or_default(options, data))
    read, table = read_under(algorithm, judge.likeliest(as_trees(tree, data), data), data)
    with suppress(Undecided):  # the explanation then uses the values that ptree fills in
        _, table = judge.settled(read, table, Budget(table))
    prepared = judge.contract.learner.prepare(table)
    is_out_of_room = cache(lambda: judge.is_best_first and not any(judge.check_whole(read, table, Budget(table))))

    def wanted(trail: Trail) -> bool:
        return max_depth is None or len(path_of(trail)) <= max_depth

    describe = cache(partial(describe_branch, schema=read.schema))  # a branch is on the way to many nodes
    steps, room = list[Step](), MOST_ROWS
    visits = (visit for visit in follow(read, prepared, judge.contract.learner, wanted) if not visit.is_guard)
    for visit, listing in listings(visits, judge.contract, prepared, all_candidates):
        if listing and room < (sum(listing.counts.values()) if all_candidates else 0):
            raise PtreeError(f"the explanation would list over {MOST_ROWS:,} candidates; give it a max_depth")
        where = words.place_by(describe, visit.trail)
        steps.append(_step(visit, where, listing, judge, all_candidates, is_out_of_room))
        room -= len(steps[-1].candidates)
    impurity = _IMPURITY_NAMES.get(prepared.schema.criterion or judge.contract.wording.impurity, "impurity")
    return Explanation(tuple(steps), prepared.schema, impurity, judge.contract.wording.score_name)


def _step(
    visit: Visit,
    where: str,
    listing: Listing | None,
    judge: Judge,
    everything: bool,
    is_out_of_room: Callable[[], bool],
) -> Step:
    node, schema = visit.node, visit.tree.schema
    if listing:
        candidates, omitted = listed(listing, everything)
        rule, decision = _decision(visit, listing.ruling, is_out_of_room)
    else:
        candidates, omitted = [], []
        rule, decision = _stopped(visit, visit.stop or NO_CANDIDATE)

    no_rows = Branch(0, (0.0,) * (len(schema.classes) or 1), 0.0)
    here = whole_node(node, judge.contract.wording.impurity) if node else no_rows
    return Step(
        visit.path,
        where,
        here.counts,
        here.impurity,
        tuple(candidates),
        tuple(omitted),
        rule,
        f"{decision} (rule {rule}).",
        here.value,
        _where_missing_goes(visit.test, schema) if visit.test else "",
    )


def _stopped(visit: Visit, stop: Stop) -> Stop:
    tree = visit.tree
    if isinstance(tree, Leaf):
        return Stop(stop.rule, f"Leaf {words.answer(tree.label, tree.schema)}: {stop.reason}")
    return Stop(stop.rule, f"Split on {words.name(bare(tree.test), tree.schema)}, although {stop.reason}")


def _decision(visit: Visit, judged: Ruling, is_out_of_room: Callable[[], bool]) -> Stop:
    """What the tree does at a node whose candidates were scored, and the rule that says so or that it breaks."""
    tree, best, theirs, measure = visit.tree, judged.best, judged.theirs, judged.contract.wording.score_name
    if visit.stop or best is None or (visit.test is None and judged.may_stop):
        return _stopped(visit, visit.stop or judged.may_stop or NO_CANDIDATE)

    def name(candidate: Candidates, test: Test | None = None) -> str:
        return words.name(judged.as_scored(candidate, test), tree.schema)

    if isinstance(tree, Leaf):
        if is_out_of_room():
            return _stopped(visit, Stop("18.2", f"there is no room within max_leaves for a split on {name(best)}"))
        return Stop("7", f"Leaf {words.answer(tree.label, tree.schema)}, although growth would go on with {name(best)}")
    split = f"Split on {name(theirs, tree.test) if theirs else words.name(tree.test, tree.schema)}"
    rule = "5.2" if measure == "gain ratio" else "5.1"
    if not judged.allows:
        return Stop(rule, f"{split}, although {name(best)} should win")
    own = theirs.test(0) if theirs else tree.test
    winners = [(batch, batch.test(i)) for batch in judged.batches for i in judged.may_win(batch).nonzero()[0].tolist()]
    groups = _groups((theirs or best).test(0))
    if tied := [each for each in unique(winners, lambda each: _groups(each[1])) if _groups(each[1]) != groups]:
        names = ", ".join(name(*each) for each in tied[:BEST_FEW])
        names += f" and {len(tied) - BEST_FEW:,} more" * (len(tied) > BEST_FEW)
        order = "comes first" if own == best.test(0) else f"ptree would take {name(best)}"
        return Stop("8.3", f"{split}: it ties with {names}, and {order}")

    figures = [(judged.contract.wording.figure(judged.node, batch), batch) for batch in judged.batches]
    highest, batch = max(figures, key=lambda pair: pair[0].max())
    if highest.max() <= judged.figure(best) + TOLERANCE * (judged.unit or 1):
        return Stop(rule, f"{split}: it has the highest {measure}")
    if obstacle := judged.obstacle(batch.take([int(highest.argmax())])):
        return Stop(obstacle.rule, f"{split}: it has the highest {measure} of those that compete")
    return Stop(rule, f"{split}: it is the learner's choice")


def _groups(test: Test) -> object:
    """The same for two tests that only swap their branches, as rule 3.6 lists them for two classes."""
    if isinstance(test, ThresholdTest):
        return test
    return test.feature, frozenset(test.values), None if test.missing is None else test.values[test.missing]


def _where_missing_goes(test: Test, schema: Schema[object]) -> str:
    """Where a split sends a missing value, if it does not divide the row."""
    ways = []
    if test.surrogates:
        ways.append("by " + ", then ".join(describe_surrogate(each, test.width, schema) for each in test.surrogates))
    if test.missing is not None:
        ways.append(f"down the branch {describe_branch(evolve(test, surrogates=()), test.missing, schema)}")
    return f"A missing value goes {', and failing that '.join(ways).removesuffix(' or missing')}." if ways else ""
