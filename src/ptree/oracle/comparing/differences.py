"""The places where two trees differ, as frozen data and as text."""

from typing import Literal, TypeAlias

from attrs import asdict, frozen

from ptree.oracle import words
from ptree.tree.traverse import Path

Kind: TypeAlias = Literal["split", "leaf", "label", "same_rows", "branches", "counts", "costs"]
"""docs/reference/oracle.md says what each kind means."""

MOST_ROWS_SHOWN = 10


@frozen
class Difference:
    """One place where two trees differ. `tie` and the later fields are set only if `diff` was given the data."""

    kind: Kind
    path: Path
    """The node's path in the first tree."""
    where: str
    first: str
    """What the first tree has here."""
    second: str
    tie: bool | None = None
    """Whether both trees are right here."""
    verdict: str = ""
    rows: tuple[int, ...] = ()
    """The rows that come here, whole or in part, counting from 0."""
    changed: tuple[int, ...] | None = None
    """The rows to which the trees give different labels; `None` if a tree has no counts and cannot predict."""

    def __str__(self) -> str:
        lines = [f"at {self.where}: the first has {self.first}, the second {self.second}"]
        lines += [self.verdict] * bool(self.verdict)
        if self.rows and self.changed is not None:
            listed = [*map(str, self.changed[:MOST_ROWS_SHOWN]), *["..."] * (len(self.changed) > MOST_ROWS_SHOWN)]
            which = f": {', '.join(listed)} (counting from 0)" if listed else ""
            lines.append(
                f"the labels differ for {len(self.changed):,} of {words.counted(len(self.rows), 'row')}{which}"
            )
        return "\n  ".join(lines)


@frozen(repr=False)
class Diff:
    """The result of `diff`. It is true if the trees differ."""

    differences: tuple[Difference, ...]
    """In the order in which the first tree is printed."""

    @property
    def same(self) -> bool:
        return not self.differences

    def to_document(self) -> dict[str, object]:
        """The differences as plain data, ready for `json.dumps`."""
        return {"same": self.same, "differences": words.as_plain([asdict(each) for each in self.differences])}

    def __bool__(self) -> bool:
        return not self.same

    def __str__(self) -> str:
        return "\n".join(map(str, self.differences)) or "the trees are the same"

    def __repr__(self) -> str:
        return f"<Diff: {words.counted(len(self.differences), 'difference')}>"
