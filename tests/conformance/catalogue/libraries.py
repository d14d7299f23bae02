"""Vectors for the faults of docs/faults.md. They have a file of their own, so the others keep their bytes."""

from .notation import PRESETS, cells, table, table_of, vector

# One vector a line, however long.
# ruff: noqa: E501
# fmt: off
FAULTS = [
    ("first-row-outvoted", "7.7", table("pa pb pb"), "A leaf has the commonest class of its rows.", "Taking the first row's class."),
    ("cut-after-a-mixed-value", "2.1", table("1a 1b 2b"), "A cut is a candidate though the rows beside it share a class.", "Cutting only between sorted rows of different classes."),
    ("gain-equals-the-parents", "7.5", table("1d 2d 3d 4c 5b 6a"), "Under Gini, the second split gains just as much as the first.", "Stopping when a gain repeats."),
    ("gain-only-below", "5.1", table("11a 21b 22a 22b"), "A feature with no gain at the root is the best below it.", "Dropping a feature that had no gain in the parent."),
    ("three-classes-two-values", "3.3", table("pa pb qc"), "Two values can be parted, whatever the number of classes.", "An assertion in the search for a subset."),
    ("purest-value-alone", "3.3", table("qa qb rb pb"), "The only mixed value goes alone.", "Missing the best subset of three values."),
    ("line-break-in-a-value", "14.2", table_of([["one"], ["two\nlines"]], "ab"), "A value may hold a line break.", "Pasting values into code."),
    ("shares-of-a-mixed-leaf", "7.7", table("1a 1b") | {"queries": cells("1")}, "A mixed leaf has its classes' shares as probabilities.", "Giving the label a probability of 1."),
]
# fmt: on


def vectors():
    for algorithm, preset in PRESETS.items():
        for name, rule, data, purpose, catches in FAULTS:
            yield vector(
                "build", f"{name}/{algorithm}", rule, purpose, catches, options=preset, **{"queries": []} | data
            )
