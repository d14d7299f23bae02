"""Is this tree right, and if not, where and why? The rules are in docs/reference/oracle.md."""

from ptree.oracle.auditing.audit import Audit, audit
from ptree.oracle.auditing.findings import Finding, Note
from ptree.oracle.comparing.diff import diff
from ptree.oracle.comparing.differences import Diff, Difference
from ptree.oracle.diagnosing.observations import Cause
from ptree.oracle.explaining.explanation import Explanation
from ptree.oracle.explaining.growth import explain
from ptree.oracle.loading.nested import from_nested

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
