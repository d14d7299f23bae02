"""The settings that a model was trained with but no longer reports.

A model that fails is audited again only if the model itself shows a sign of such a setting. The checks that the
setting hides are then left out, so the outcome is undecided, unless one of the remaining checks fails too.
"""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from ptree.peers.boosting.unreplayed import Unknown
from ptree.peers.report import ModelAudit

Lost: TypeAlias = Mapping[str, Unknown]
"""Settings by name, each with what it hides from the audit."""


def allowing_for_lost_settings(
    audited: Callable[[Lost], ModelAudit], *signs: Callable[[ModelAudit], Lost]
) -> ModelAudit:
    """Each of `signs` takes the failed audit, and gives the settings that it finds to be lost, if any."""
    lost: Lost = {}
    result = audited(lost)
    for sign in signs:
        if result.findings and (more := sign(result)):
            lost = {**more, **lost}
            result = audited(lost)
    return result
