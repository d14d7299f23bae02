"""Recursion without the call stack, so that depth is no limit.

Where a function would call itself, it returns a `Fork`: the calls to make, and how to join their results. `descend`
makes them one depth at a time. The calls of one depth are thus alive together, so when each of them needs the same
array work done (`ask`), it is done for all of them at once: a few NumPy calls a depth instead of a few a node.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Generic, TypeAlias, TypeVar, cast

from attrs import define

S = TypeVar("S")
R = TypeVar("R")


@define
class Fork(Generic[S, R]):
    """Recursive calls still to be made, and how to join their results."""

    calls: Sequence[S]
    join: Callable[[tuple[R, ...]], R]


def descend(root: S, expand: Callable[[list[S]], Sequence[R | Fork[S, R]]]) -> R:
    """Unfold from the root, with `expand` taking all the calls of one depth, then fold the results back up.

    >>> descend(10, lambda ns: [n if n < 2 else Fork([n - 1, n - 2], sum) for n in ns])
    55
    """
    depths = []
    calls = [root]
    while calls:
        # Only the joins are kept. The calls are let go as soon as they are made, with all that they hold.
        outcomes, calls = list(expand(calls)), []
        forks, ends, joins = [], [], []
        for position, outcome in enumerate(outcomes):
            if isinstance(outcome, Fork):
                calls += outcome.calls
                forks.append(position)
                ends.append(len(calls))
                joins.append(outcome.join)
                outcomes[position] = None  # type: ignore[assignment]
        depths.append((cast(list[R], outcomes), forks, ends, joins))

    below: tuple[R, ...] = ()
    while depths:
        results, forks, ends, joins = depths.pop()
        for position, start, end, join in zip(forks, [0, *ends], ends, joins, strict=False):
            results[position] = join(below[start:end])
        below = tuple(results)
    return below[0]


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
    """Run calls side by side, answering their questions in batches."""
    results: list[R | None] = [None] * len(calls)
    ready: list[tuple[Sequence[int], Sequence[object]]] = [(range(len(calls)), [None] * len(calls))]
    while ready:
        waiting: dict[Answerer, tuple[list[int], list[object]]] = {}
        for position, answer in zip(*ready.pop(), strict=True):
            try:
                answerer, question = calls[position].send(answer)
            except StopIteration as finished:
                results[position] = finished.value
            else:
                askers, questions = waiting.get(answerer) or waiting.setdefault(answerer, ([], []))
                askers.append(position)
                questions.append(question)
        ready += [(askers, answerer(questions)) for answerer, (askers, questions) in waiting.items()]
    return cast(list[R], results)
