"""Recursion without the call stack, so that depth is no limit.

Where a function would call itself, it returns a `Fork`: the calls to make, and how to join their results. `descend`
makes them one depth at a time. The calls of one depth are thus alive together, so when each of them needs the same
array work done (`ask`), it is done for all of them at once: a few NumPy calls a depth instead of a few a node.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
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


def descend(root: S, expand: Callable[[list[S]], Sequence[R | Fork[S, R]]]) -> R:
    """Unfold from the root, with `expand` taking the calls of one depth together, then fold the results back up.

    >>> descend(10, lambda ns: [n if n < 2 else Fork([n - 1, n - 2], sum) for n in ns])
    55
    """
    # Each call has a slot, for its result or, until that is known, its join. The calls themselves are not kept.
    slots: list[object] = [None]
    forks: list[int] = []  # for each: its own slot, then that of its first call
    batches = [(0, [root])]  # for each: its first slot, and its calls
    while batches:
        first, calls = batches.pop()
        load = inf
        for slot, outcome in enumerate(expand(calls), first):
            if not isinstance(outcome, Fork):
                slots[slot] = outcome
                continue
            if load > MOST_LOAD:
                next_calls, load = list[S](), 0
                batches.append((len(slots), next_calls))
            next_calls += outcome.calls
            load += outcome.load
            slots[slot] = outcome.join
            forks += slot, len(slots)
            slots += repeat(None, len(outcome.calls))

    # The latest fork owns the last slots, and they are all filled.
    while forks:
        start, slot = forks.pop(), forks.pop()
        slots[slot] = slots[slot](tuple(slots[start:]))  # type: ignore[operator]
        del slots[start:]
    return cast(R, slots[0])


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


Answerer: TypeAlias = Callable[[list[object]], Sequence[object]]
Asking: TypeAlias = Generator[tuple[Answerer, object], object, R]
"""A computation that may `ask` questions on its way to a result."""

Recursion: TypeAlias = Asking[R | Fork["Recursion[R]", R]]
"""A call of a recursive function that asks questions."""


def ask(answer_all: Callable[[list[S]], Sequence[R]], question: S) -> Asking[R]:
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
    return descend(call, cast("Callable[[list[Recursion[R]]], list[R]]", _together))


def _together(calls: list[Asking[R]]) -> list[R]:
    """Run calls side by side, answering their questions in batches. Each is replaced by its result."""
    ready: list[tuple[Sequence[int], list[object]]] = [(range(len(calls)), [None] * len(calls))]
    while ready:
        positions, answers = ready.pop()
        answers.reverse()  # popped one by one, so that each is freed once used
        waiting: dict[Answerer, tuple[list[int], list[object]]] = {}
        for position in positions:
            try:
                answerer, question = calls[position].send(answers.pop())
            except StopIteration as finished:
                calls[position] = finished.value
            else:
                askers, questions = waiting.get(answerer) or waiting.setdefault(answerer, ([], []))
                askers.append(position)
                questions.append(question)
        while waiting:
            answerer, (askers, questions) = waiting.popitem()
            ready.append((askers, list(answerer(questions))))
            questions.clear()
    return cast(list[R], calls)
