"""Timing side by side, and printing the results as Markdown."""

import time
from statistics import median


def side_by_side(*jobs, seconds=1.5, least=3, most=51):
    """The median wall time of each job. They take turns, so that a change in the machine's speed affects all alike."""
    times = [[] for _ in jobs]
    while len(times[0]) < least or (sum(map(sum, times)) < seconds and len(times[0]) < most):
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            taken.append(time.perf_counter() - start)
    return [median(taken) for taken in times]


def compare(name, peer_job, own_job, calls=1):
    """Print a row with the time of each job, which makes that many `calls`, and their ratio."""
    peer, own = side_by_side(peer_job, own_job)
    row(name, duration(peer / calls), duration(own / calls), f"{peer / own:.2f}x")


def duration(seconds):
    for unit, size in ("s", 1), ("ms", 1e-3), ("µs", 1e-6):
        if seconds >= size or unit == "µs":
            return f"{seconds / size:.3g} {unit}" if seconds / size < 999 else f"{seconds / size:.0f} {unit}"
    raise AssertionError


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
