"""What became of one case."""

from typing import Literal, TypeAlias, get_args

from attrs import field, frozen

from ptree.oracle import Audit

Outcome: TypeAlias = Literal["passed", "skipped", "wrong", "crashed", "timed out", "malformed"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


@frozen
class Verdict:
    outcome: Outcome
    message: str = ""
    rule: str | None = None
    """The rule of the specification that a wrong answer breaks."""
    readings: tuple[str, ...] = ()
    """The ways in which a right answer differs from the canonical one."""
    audit: Audit | None = field(default=None, eq=False, repr=False)
    """Of a wrong tree. It works out the likely cause only if it is printed."""
    fatal: bool = False
    """The adapter ends even if it is sent nothing, so no case is to blame and none can pass."""

    @property
    def failed(self) -> bool:
        return self.outcome not in ("passed", "skipped")
