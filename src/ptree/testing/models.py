"""Anything with `fit` and `predict`, as a learner that answers with labels alone."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from importlib import import_module
from inspect import Parameter, signature
from math import nan
from typing import Literal, Protocol, TypeAlias, cast, get_args

import numpy as np
from attrs import frozen

from ptree import Options, PtreeError, Value
from ptree.conformance.cases import LIMITS, is_numeric
from ptree.conformance.needs import Need
from ptree.conformance.protocol import Answer, CaseDocument

Form: TypeAlias = Literal["array", "lists", "codes", "frame", "column"]
FORMS: tuple[Form, ...] = get_args(Form)
"""How a table is handed over. Under `codes`, it is an array with a whole number in place of each discrete value.
Under `column`, it is an array, and so is `y`, with one column."""

WEIGHTS = "sample_weight", "sample_weights", "weights"


class Model(Protocol):
    @property
    def fit(self) -> Callable[..., object]: ...
    @property
    def predict(self) -> Callable[..., object]: ...


@frozen
class Fitter:
    """Fits a fresh model to each case, and asks it the queries."""

    source: Model | Callable[..., Model]
    options: Options
    """The options that the model has when it is given none."""
    form: Form = "array"
    singly: bool = False
    """Whether `predict` takes one row, not a table."""
    confirmed: frozenset[Need] = frozenset()
    """What the model has shown that it takes. A failure with one of these is a fault, not a missing feature."""
    assumed: tuple[tuple[str, object], ...] = ()
    """The conventions that the model has shown, though they were not declared."""

    @property
    def checker(self) -> str:
        """The name of the function that checks such a model."""
        return "check_regressor" if is_numeric(self.options) else "check_classifier"

    @property
    def depth(self) -> Parameter | None:
        """The argument `max_depth`, if the model is made by something that has it."""
        return None if self._is_instance else _parameters(self.source).get("max_depth")

    @property
    def weights(self) -> str | None:
        """The name under which `fit` takes weights."""
        return next((name for name in WEIGHTS if name in _parameters(self.fresh(1).fit)), None)

    @property
    def _is_instance(self) -> bool:
        return not callable(self.source) or (hasattr(self.source, "fit") and not isinstance(self.source, type))

    def fresh(self, max_depth: Value | None) -> Model:
        try:
            make = cast(Callable[..., Model], self.source)
            model = (
                deepcopy(self.source) if self._is_instance else make(**{"max_depth": max_depth} if self.depth else {})
            )
        except TypeError as error:
            raise PtreeError(f"cannot make a model: {error}; give a function, such as lambda: MyTree(...)") from error
        if not (hasattr(model, "fit") and hasattr(model, "predict")):
            raise PtreeError(f"a model needs the methods fit and predict, but this is a {type(model).__name__}")
        return cast(Model, model)

    def __call__(self, case: CaseDocument) -> Answer:
        max_depth = self._max_depth(case)
        if not case["queries"]:
            return {"labels": []}
        classes, weights = case.get("classes"), case["weights"]
        targets = [classes.index(y) if classes else float(y) for y in case["labels"]]
        model = self.fresh(max_depth)
        given = {self.weights or WEIGHTS[0]: self._column([*map(float, weights)])} if set(weights) != {1} else {}
        with warnings.catch_warnings(action="ignore"):  # such small and odd tables cause many warnings
            y = np.array(targets)[:, None] if self.form == "column" else self._column(targets)
            model.fit(self._table(case, case["rows"]), y, **given)
            answers = self._answers(model, case)
        return {"labels": [_class_of(y, classes) for y in answers] if classes else answers}

    def _max_depth(self, case: CaseDocument) -> Value | None:
        """The only limit that a model is given, since all libraries read it alike. Many take 0 to mean no limit."""
        asked = {name: limit for name in LIMITS if (limit := case["options"][name]) != getattr(Options(), name)}
        for name, limit in asked.items():
            if limit != getattr(self.options, name) and not (name == "max_depth" and self.depth and limit):
                raise NotImplementedError("the only limit that ptree passes to a model is a max_depth of 1 or more")
        unlimited = None if self.depth and self.depth.default is None else len(case["rows"]) + len(case["features"])
        return asked.get("max_depth", self.options.max_depth or unlimited)

    def _answers(self, model: Model, case: CaseDocument) -> list[object]:
        def predict(rows: Sequence[Sequence[Value | None]]) -> list[object]:
            table = self._table(case, rows)
            answers = model.predict(cast(Sequence[object], table)[0] if self.singly else table)
            return [y.item() if isinstance(y, np.generic) else y for y in np.array(answers, object).ravel()]

        def alone(row: list[Value | None]) -> object:
            """A tree may have no branch for a new row, and then its program may well throw."""
            try:
                (answer,) = predict([row])
            except Exception:
                if row in case["rows"]:
                    raise
                return None
            return answer

        try:
            if not self.singly:
                return predict(case["queries"])
        except Exception:
            pass
        return list(map(alone, case["queries"]))

    def _table(self, case: CaseDocument, rows: Sequence[Sequence[Value | None]]) -> object:
        def cell(values: list[Value] | None, x: Value | None) -> Value | None:
            if x is None:
                return None if self.form == "lists" or (values is not None and self.form != "codes") else nan
            return float(x) if values is None else values.index(x) if self.form == "codes" else x

        values = [feature.get("values") for feature in case["features"]]
        table = [list(map(cell, values, row)) for row in rows]
        if self.form == "frame":
            return import_module("pandas").DataFrame(table, columns=[feature["name"] for feature in case["features"]])
        has_text = self.form != "codes" and any(each is not None for each in values)
        return table if self.form == "lists" else np.array(table, object if has_text else None)

    def _column(self, items: Sequence[float]) -> object:
        if self.form == "frame":
            return import_module("pandas").Series(items, name="target")
        return items if self.form == "lists" else np.array(items)


def _class_of(code: object, classes: Sequence[Value]) -> object:
    """A model that keeps its labels and cells in one array gives the codes back as floats or as text."""
    for number, label in enumerate(classes):
        if code in (number, str(number), str(float(number))):
            return label
    return None if code is None else f"no class: {code}"


def _parameters(function: object) -> Mapping[str, Parameter]:
    try:
        return signature(cast(Callable[..., object], function)).parameters
    except ValueError:  # a compiled function may not say
        return {}
