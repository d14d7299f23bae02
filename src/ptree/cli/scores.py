"""Writing evaluations and importances."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from math import isfinite

from ptree.analysis import CrossValidation, Evaluation
from ptree.cli.output import add_output_argument, write_output
from ptree.data.values import plain
from ptree.errors import PtreeError
from ptree.formats.wording import aligned, percent, show
from ptree.tree.schema import Schema

_OF_NUMBERS = ("mean_squared_error", "root_mean_squared_error", "mean_absolute_error", "r_squared")


def add_score_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    group.add_argument("--by-class", action="store_true", help="add precision, recall and balanced accuracy")
    about = "json has every figure, unrounded (default: text, unless --output ends in .json)"
    group.add_argument("-f", "--format", type=str.lower, choices=["text", "json"], help=about)
    add_output_argument(group)


def check_scores(arguments: Namespace, schema: Schema[object]) -> None:
    if arguments.by_class and schema.regression:
        raise PtreeError("--by-class needs classes, but the target is a number")


def write_scores(arguments: Namespace, result: Evaluation[object] | CrossValidation[object]) -> None:
    """Write a result as the flags ask."""
    if arguments.format == "text" or not (arguments.format or (arguments.output or "").lower().endswith(".json")):
        text = result.to_text(by_class=arguments.by_class)
    elif isinstance(result, Evaluation):
        text = json.dumps(_document(result), ensure_ascii=False)
    else:
        text = json.dumps(_document(result.overall) | {"folds": list(map(_document, result.folds))}, ensure_ascii=False)
    write_output(text, arguments.output)


def importance_table(shares: Mapping[str, float]) -> str:
    """The features, the most important first."""
    ranked = sorted(shares, key=lambda name: -shares[name])
    return aligned([["feature", "importance"], *([show(name), percent(shares[name])] for name in ranked)])


def _document(result: Evaluation[object]) -> dict[str, object]:
    if result.errors:
        return {name: _finite(getattr(result, name)) for name in ("weight", "error", *_OF_NUMBERS)}
    figures: tuple[str, ...] = ("weight", "error", "correct", "accuracy", "balanced_accuracy", "auc", "brier")
    figures += ("cost",) * (result.cost is not None)
    return {name: _finite(getattr(result, name)) for name in figures} | {
        "classes": list(map(plain, result.classes)),
        "confusion": result.confusion,
        "precision": list(map(_finite, result.precision.values())),
        "recall": list(map(_finite, result.recall.values())),
    }


def _finite(figure: float) -> float | None:
    """JSON has no NaN."""
    return figure if isfinite(figure) else None
