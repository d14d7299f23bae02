"""Recursion without the call stack, so that depth is no limit.

Where a function would call itself, it returns a `Fork`: the calls to make, and how to join their results. `descend`
makes them one depth at a time. The calls of one depth are thus alive together, so when each of them needs the same
array work done (`ask`), it is done for all of them at once: a few NumPy calls a depth instead of a few a node.

Answers and outcomes are passed on one by one, and nothing is kept longer than it must be: in a tree of many small
nodes, objects that pile up make Python's garbage collector run far more often.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import repeat
from math import inf
from typing import Generic, TypeAlias, TypeVar, cast

from attrs import define

S = TypeVar("S")
R = TypeVar("R")

MOST_LOAD = 2**18
"""Past this load, a depth is finished a part at a time. That bounds memory, and keeps the arrays in cache."""


@define
class Fork(Generic[S, R]):
    """Recursive calls still to be made, and how to join their results."""

    calls: Sequence[S]
    join: Callable[[tuple[R, ...]], R]
    load: float = 0
    """How many rows the calls share between them."""


def descend(root: S, visit: Callable[[S], R | Fork[S, R]]) -> R:
    """Unfold from the root, a depth at a time, then fold the results back up.

    >>> descend(10, lambda n: n if n < 2 else Fork([n - 1, n - 2], sum))
    55
    """
    return _unfold([root], lambda calls: enumerate(map(visit, calls)))[0]


def _unfold(roots: list[S], expand: Callable[[list[S]], Iterable[tuple[int, R | Fork[S, R]]]]) -> list[R]:
    """`expand` takes the calls of one depth, and gives the position and outcome of each, in any order."""
    # Each call has a slot, for its result or, until that is known, its join.
    slots: list[object] = [None] * len(roots)
    given: list[object] = []  # the arguments of the joins that were partial calls, each of which is three objects
    forks: list[int] = []  # for each: its own slot, that of its first call, and where its arguments start
    batches = [(0, roots)]  # for each: its first slot, and its calls
    while batches:
        first, calls = batches.pop()
        load = inf
        for position, outcome in expand(calls):
            if not isinstance(outcome, Fork):
                slots[first + position] = outcome
                continue
            if load > MOST_LOAD:
                next_calls, load = list[S](), 0
                batches.append((len(slots), next_calls))
            next_calls += outcome.calls
            load += outcome.load
            forks += first + position, len(slots), len(given)
            slots += [None] * len(outcome.calls)
            if type(join := outcome.join) is partial and not join.keywords:
                given += join.args
                join = join.func
            slots[first + position] = join

    # The latest fork owns the last slots and arguments, and they are all filled.
    while forks:
        own, start, slot = forks.pop(), forks.pop(), forks.pop()
        slots[slot] = slots[slot](*given[own:], tuple(slots[start:]))  # type: ignore[operator]
        del slots[start:], given[own:]
    return cast(list[R], slots)


def preorder(root: S, children: Callable[[S], Sequence[S]]) -> Iterator[S]:
    """Everything at and below the root, parents first, in the order in which a tree is printed.

    >>> list(preorder("", lambda word: [word + "a", word + "b"] if len(word) < 2 else []))
    ['', 'a', 'aa', 'ab', 'b', 'ba', 'bb']
    """
    stack = [root]
    while stack:
        top = stack.pop()
        yield top
        stack += children(top)[::-1]


Answerer: TypeAlias = Callable[[list[object]], Iterable[object]]
Asking: TypeAlias = Generator[tuple[Answerer, object], object, R]
"""A computation that may `ask` questions on its way to a result."""

Recursion: TypeAlias = Asking[R | Fork["Recursion[R]", R]]
"""A call of a recursive function that asks questions."""


def ask(answer_all: Callable[[list[S]], Iterable[R]], question: S) -> Asking[R]:
    """Wait for the other calls of this depth; `answer_all` then gets all their questions in one list."""
    return (yield answer_all, question)  # type: ignore[misc, return-value]  # `_together` pairs them up again


def run(call: Recursion[R]) -> R:
    """The result of a recursive function that asks questions.

    >>> def fibonacci(n):
    ...     small = yield from ask(are_small, n)
    ...     return n if small else Fork([fibonacci(n - 1), fibonacci(n - 2)], sum)
    >>> def are_small(ns):
    ...     return [n < 2 for n in ns]
    >>> run(fibonacci(10))
    55
    """
    return run_all([call])[0]


def run_all(calls: Iterable[Recursion[R]]) -> list[R]:
    """The results of several calls, which ask their questions together."""
    return _unfold(list(calls), _together)


def _together(calls: list[Asking[R]]) -> Iterator[tuple[int, R]]:
    """Run calls side by side, answering their questions in batches."""
    running = dict(enumerate(calls))
    calls.clear()
    ready: list[tuple[Iterable[int], Iterable[object]]] = [(range(len(running)), repeat(None, len(running)))]
    while ready:
        waiting: dict[Answerer, tuple[list[int], list[object]]] = {}
        for position, answer in zip(*ready.pop(), strict=True):
            try:
                answerer, question = running[position].send(answer)
            except StopIteration as finished:
                del running[position]
                yield position, finished.value
            else:
                askers, questions = waiting.get(answerer) or waiting.setdefault(answerer, ([], []))
                askers.append(position)
                questions.append(question)
        while waiting:
            answerer, (askers, questions) = waiting.popitem()
            ready.append((askers, answerer(questions)))
            questions.clear()
