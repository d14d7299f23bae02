"""`check_learner` with no adapter. A few plain tables first show what the model takes."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Literal, TypeAlias, cast

from attrs import evolve

from ptree import Continuous, Conventions, Discrete, Options, PtreeError, Schema
from ptree.conformance.cases import Case, Row, fitted, is_numeric
from ptree.conformance.judging import judge
from ptree.conformance.needs import Need
from ptree.conformance.probes import probed
from ptree.conformance.report import Report
from ptree.conformance.standard import Standard
from ptree.oracle.contracts.conventions import checked, with_conventions
from ptree.spec.options import PRESETS
from ptree.testing.checking import ask, check_learner
from ptree.testing.models import FORMS, Fitter, Model

Outcome: TypeAlias = Literal["right", "wrong", "not taken"]

# Each word is a row and its class. One split is by far the best, so a wrong score does not matter here.
TRIALS: dict[Need, str] = {
    "continuous": "pa qa rb sb",  # a model that takes numbers for names has no answer between them
    "discrete": "ppa ppa rpa rpa qqb qqb qqb pqa",  # one that cuts the sorted names must split on the second column
}
WITH_GAPS = "ppa ppa ppa ppa ppa pqb qpb qpb qqb qqb qqb ?qb"
"""The answer to `?p` is that of the heavier branch, and not the commonest class."""


def check_classifier(
    make_model: Model | Callable[..., Model], algorithm: Options | str = "cart", **switches: object
) -> Report:
    """Raise `AssertionError` unless, on every table, one right tree makes all the predictions that the model does.

    `make_model` is a class, a function or an unfitted model, with `fit(X, y)` and `predict(X)`. The switches are those
    of `check_learner`. Unless they are given, `discrete`, `continuous`, `gaps` and `weights` follow what the model
    turns out to take, and what is left out is logged.

    >>> class Majority:
    ...     def fit(self, X, y):
    ...         self.label = max(y, key=list(y).count)
    ...     def predict(self, X):
    ...         return [self.label] * len(X)
    >>> check_classifier(Majority, "cart", only="build/one-cut/*")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError:  cases  failure, worst first
    ...
      for the query [2] the answer is a, but a right tree gives b
    ...
    """
    __tracebackhide__ = True
    return _check("check_classifier", make_model, algorithm, switches)


def check_regressor(
    make_model: Model | Callable[..., Model], algorithm: Options | str = "regression", **switches: object
) -> Report:
    """`check_classifier` for a numeric target.

    >>> from ptree.estimator import TreeRegressor
    >>> check_regressor(TreeRegressor, generated=20).ok
    True
    """
    __tracebackhide__ = True
    return _check("check_regressor", make_model, algorithm, switches)


def _check(
    name: str, source: Model | Callable[..., Model], algorithm: Options | str, switches: dict[str, object]
) -> Report:
    __tracebackhide__ = True
    preset = PRESETS.get(algorithm.lower()) if isinstance(algorithm, str) else algorithm
    if not isinstance(preset, Options):
        raise PtreeError(f"predictions are judged under {', '.join(PRESETS)} or Options, not under {algorithm!r}")
    options = with_conventions(preset, checked(cast(Conventions | None, switches.get("conventions"))))
    if is_numeric(options) != (name == "check_regressor"):
        other = "check_regressor" if is_numeric(options) else "check_classifier"
        raise PtreeError(f"the criterion {options.criterion!r} is for {other}, not for {name}")
    if switches.keys() & {"also", "tasks"}:
        raise PtreeError("a model is only asked to fit and predict under its own options; use check_learner for more")

    fitter, takes = _tried(Fitter(source, options), switches)
    if left_out := [f"{need}=False" for need, taken in takes.items() if not taken and need not in switches]:
        message = "%s assumes %s, as the model does not seem to take those"
        logging.getLogger("ptree").warning(message, name, ", ".join(left_out))
    switches = {"limits": bool(fitter.depth)} | {str(need): taken for need, taken in takes.items()} | switches
    try:
        return check_learner(fitter, preset, **switches)  # type: ignore[arg-type]  # it checks them
    except AssertionError as failure:
        raise AssertionError(str(failure).replace("check_learner(", f"{name}(")) from None


def _tried(fitter: Fitter, switches: dict[str, object]) -> tuple[Fitter, dict[Need, bool]]:
    """The form of table that suits the model best, and what it takes in that form."""
    takes: dict[Need, bool] = {"weights": fitter.weights is not None}
    kinds = [kind for kind in TRIALS if switches.get(kind, True)]
    forms = [evolve(fitter, form=form) for form in FORMS]
    forms += [evolve(each, singly=True) for each in forms if each.form in ("array", "lists")]
    outcomes = {i: [_trial(each, TRIALS[kind], kind) for kind in kinds] for i, each in enumerate(forms)}
    best = max(outcomes, key=lambda i: outcomes[i].count("right") or 0.5 * ("wrong" in outcomes[i]))
    fitter = forms[best]

    usual: Need = "discrete" if fitter.options.discrete == "multiway" else "continuous"
    taken = [kind for kind, outcome in zip(kinds, outcomes[best], strict=True) if outcome != "not taken"]
    taken = taken or ([usual] if usual in kinds else kinds)
    takes |= {kind: kind in taken for kind in TRIALS}
    mirrored = " ".join({"p": "q", "q": "p"}.get(word[0], "?") + word[1:] for word in WITH_GAPS.split())
    with_gaps = (_trial(fitter, words, kind) for words in (WITH_GAPS, mirrored) for kind in taken[:1])
    takes["gaps"] = fitter.options.missing_policy != "divide" or all(each == "right" for each in with_gaps)
    return fitter, takes


def _trial(fitter: Fitter, words: str, kind: Need) -> Outcome:
    """A model does not take a kind of table if it throws, or if it knows the rows and yet errs between them."""

    def row(word: str) -> Row:
        cells = (None if x == "?" else x if kind == "discrete" else float("pqrs".index(x)) for x in word[:-1])
        return Row(tuple(cells), "ab".index(word[-1]) + 1, 2 if fitter.weights else 1)

    rows = tuple(map(row, words.split())) * 5  # enough for the usual minimum sizes
    names = "AB"[: len(rows[0].cells)]
    features = tuple(Discrete(name, ()) if kind == "discrete" else Continuous(name) for name in names)
    schema = Schema(features, (), "squared_error") if is_numeric(fitter.options) else Schema(features, (1, 2))
    own = fitter.options  # but for its limits, under which more would pass
    plain = Options(criterion=own.criterion, discrete=own.discrete, average_gain_filter=own.average_gain_filter)
    case = fitted(Case("trial", "build", schema, rows).under(plain))
    verdict = judge(case, probed(partial(ask, fitter), case, 5), Standard())
    if verdict.outcome != "wrong":
        return "not taken" if verdict.failed else "right"
    case = evolve(case, queries=tuple(each.cells for each in rows))
    return "wrong" if judge(case, ask(fitter, case, 5), Standard()).failed else "not taken"
