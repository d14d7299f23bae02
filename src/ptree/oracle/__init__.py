"""Is this tree right, and if not, where and why? The rules are in docs/reference/oracle.md."""

from ptree.oracle.auditing import Audit, audit
from ptree.oracle.comparing import diff
from ptree.oracle.diagnosis import Cause
from ptree.oracle.differences import Diff, Difference
from ptree.oracle.explaining import explain
from ptree.oracle.explanation import Explanation
from ptree.oracle.findings import Finding, Note
from ptree.oracle.nested import from_nested

__all__ = [
    "Audit",
    "Cause",
    "Diff",
    "Difference",
    "Explanation",
    "Finding",
    "Note",
    "audit",
    "diff",
    "explain",
    "from_nested",
]
