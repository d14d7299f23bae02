"""The limit on the work of following ties. A check that reaches the limit is undecided; it never counts as a pass."""

from collections.abc import Sized

MOST_STEPS = 5_000
"""A step is one node scored, or one other way to settle a tie."""

STEPS_PER_ROW = 4
"""A full tree has fewer than two nodes for each row, so these steps are enough to grow a full tree on any table."""


class Undecided(Exception):
    """A check gave up. The message is a clause that can follow "because"."""


class Budget:
    """The steps that are left for one audit."""

    def __init__(self, rows: Sized) -> None:
        self.limit = self.left = MOST_STEPS + STEPS_PER_ROW * len(rows)

    def spend(self, steps: int = 1) -> None:
        self.left -= steps
        if self.left < 0:
            raise Undecided(f"there are too many ties to follow in {self.limit:,} steps")
