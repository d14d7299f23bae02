"""A learner's own list of the vectors that it is known to fail. An entry expires, so the list cannot hide a fix."""

import re
from collections.abc import Iterable
from datetime import date
from fnmatch import fnmatchcase

from attrs import frozen

from ptree.conformance.vectors import vector_documents
from ptree.errors import PtreeError


@frozen
class Known:
    pattern: str
    """A vector's id, in which `*` stands for anything."""
    reason: str = ""
    until: date | None = None

    def __attrs_post_init__(self) -> None:
        if not any(map(self.covers, vector_documents())):
            hint = "; only vectors can be known failures, but generated cases can be excluded"
            raise PtreeError(f"no vector has the id {self.pattern!r}{hint * self.pattern.startswith('generated')}")

    def covers(self, name: str) -> bool:
        return fnmatchcase(name, self.pattern) and name in vector_documents()

    def is_overdue(self, today: date) -> bool:
        return self.until is not None and self.until < today


def read_known(lines: Iterable[str], source: str) -> tuple[Known, ...]:
    """Each line is an id, then optionally `until` and a date, then the reason. `#` starts a comment line.

    >>> read_known(["# ours", "build/xor/* until 2031-01-31 we stop at zero gain"], "known.txt")
    (Known(pattern='build/xor/*', reason='we stop at zero gain', until=datetime.date(2031, 1, 31)),)
    """
    entries = []
    for number, line in enumerate(lines, start=1):
        if found := re.fullmatch(r"([^#\s]\S*)(?:\s+until\s+(\d\S*))?[\s#]*(.*)", line.strip()):
            pattern, until, reason = found.groups()
            try:
                entries.append(Known(pattern, reason, date.fromisoformat(until) if until else None))
            except ValueError as error:
                raise PtreeError(f"{source}, line {number}: {error}") from None
    return tuple(entries)
