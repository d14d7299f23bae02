"""Testing a tree learner from Python: by its trees or by its predictions, or with Hypothesis `strategies`.

`check_export` tests a converted copy of a fitted model.

Only the strategies need Hypothesis, so they are loaded when they are first asked for.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ptree.conformance.protocol import CaseDocument
from ptree.conformance.report import Report
from ptree.testing.checking import check_learner
from ptree.testing.exports.checking import check_export
from ptree.testing.exports.report import ExportReport
from ptree.testing.predicting import check_classifier, check_regressor

if TYPE_CHECKING:
    from ptree.testing import strategies as strategies
    from ptree.testing.strategies import datasets as datasets
    from ptree.testing.strategies import datasets_like as datasets_like
    from ptree.testing.strategies import numbers as numbers
    from ptree.testing.strategies import options as options
    from ptree.testing.strategies import rows as rows
    from ptree.testing.strategies import trees as trees
else:

    def __getattr__(name: str) -> object:
        if name not in ("strategies", "datasets", "datasets_like", "numbers", "options", "rows", "trees"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = import_module(f"{__name__}.strategies")
        return module if name == "strategies" else getattr(module, name)


__all__ = [
    "CaseDocument",
    "ExportReport",
    "Report",
    "check_classifier",
    "check_export",
    "check_learner",
    "check_regressor",
]
