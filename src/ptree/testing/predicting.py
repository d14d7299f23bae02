"""`check_learner` with no adapter. A few plain tables first show what the model takes."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Literal, TypeAlias, cast

from attrs import evolve

from ptree import Continuous, Conventions, Discrete, Options, PtreeError, Schema
from ptree.conformance.cases import Case, Row, fitted, is_numeric
from ptree.conformance.needs import NEEDS, Need
from ptree.conformance.probes import probed
from ptree.conformance.report import Report
from ptree.conformance.results import judged
from ptree.oracle.contracts.conventions import checked, with_conventions
from ptree.spec.options import PRESETS, MissingPolicy
from ptree.testing.checking import ask, check_learner
from ptree.testing.models import FORMS, Fitter, Model

Outcome: TypeAlias = Literal["right", "wrong", "not taken"]

TRIAL_SECONDS = 5
VALUES = "p", "q", "r", "s"

# Each word is a row and its class. One split is by far the best, so a wrong score does not matter here.
TRIALS: dict[Need, str] = {
    "continuous": "pa qa rb sb",  # a model that takes numbers for names has no answer between them
    "discrete": "ppa ppa rpa rpa qqb qqb qqb pqa",  # one that cuts the sorted names must split on the second column
}
WITH_MISSING = "ppa ppa ppa ppa ppa pqb qpb qpb qqb qqb qqb ?qb"
"""A model that ignores missing values always sends them one way, so it fails this table or its mirror image."""


def check_classifier(
    make_model: Model | Callable[..., Model], algorithm: Options | str = "cart", **switches: object
) -> Report:
    """Raise `AssertionError` unless, on every table, one right tree makes all the predictions that the model does.

    `make_model` is a class, a function or an unfitted model, with `fit(X, y)` and `predict(X)`. The switches are those
    of `check_learner`. Unless they are given, `discrete`, `continuous`, `gaps` and `weights` follow what the model
    turns out to take, and a warning is logged with what was assumed.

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
    conventions = checked(cast(Conventions | None, switches.get("conventions")))
    options = with_conventions(preset, conventions)
    fitter = Fitter(source, options)
    if fitter.checker != name:
        raise PtreeError(f"the criterion {options.criterion!r} is for {fitter.checker}, not for {name}")
    if switches.keys() & {"also", "tasks"}:
        raise PtreeError("a model is only asked to fit and predict under its own options; use check_learner for more")

    fitter, kinds = _best_form(fitter, [kind for kind in TRIALS if switches.get(kind, True)])
    policy: MissingPolicy | None = None
    if "missing_policy" in conventions or options.missing_policy != "divide":
        policy = options.missing_policy
    elif kinds and "gaps" not in switches:
        policy = _missing_policy(fitter, kinds[0])
    takes: dict[Need, bool] = {"weights": fitter.weights is not None, **{kind: kind in kinds for kind in TRIALS}}
    takes["gaps"] = policy is not None

    logger = logging.getLogger("ptree")
    if left_out := [need for need, taken in takes.items() if not taken and need not in switches]:
        assumed = ", ".join(f"{need}=False" for need in left_out)
        lacking = " or ".join(NEEDS[need] for need in left_out)
        logger.warning("%s assumes %s, because the model does not seem to take %s", name, assumed, lacking)
    if policy and policy != options.missing_policy:
        logger.warning("%s assumes missing_policy=%r, as that is how the model treats missing values", name, policy)
        fitter = evolve(fitter, assumed=(("missing_policy", policy),))

    takes["limits"] = bool(fitter.depth)
    fitter = evolve(fitter, confirmed=frozenset(need for need, taken in takes.items() if taken))
    return check_learner(fitter, preset, **{**takes, **switches})  # type: ignore[misc]  # it checks them


def _best_form(fitter: Fitter, kinds: list[Need]) -> tuple[Fitter, list[Need]]:
    """The form of table that suits the model best, and the kinds of feature that it takes in that form."""
    forms = [evolve(fitter, form=form) for form in FORMS]
    forms += [evolve(each, singly=True) for each in forms if each.form in ("array", "lists")]
    outcomes = [[_trial(each, TRIALS[kind], kind) for kind in kinds] for each in forms]
    best = max(range(len(forms)), key=lambda i: outcomes[i].count("right") or 0.5 * ("wrong" in outcomes[i]))
    usual: Need = "discrete" if fitter.options.discrete == "multiway" else "continuous"
    taken = [kind for kind, outcome in zip(kinds, outcomes[best], strict=True) if outcome != "not taken"]
    return forms[best], taken or ([usual] if usual in kinds else kinds)


def _missing_policy(fitter: Fitter, kind: Need) -> MissingPolicy | None:
    """The first policy for missing values that fits the model, if any does."""
    mirrored = " ".join({"p": "q", "q": "p"}.get(word[0], "?") + word[1:] for word in WITH_MISSING.split())
    # On these tables, the remaining policies answer as `divide` does. Only numbers can show `learned`, because a
    # model that takes a missing value for one more category gives the same answers.
    policies: list[MissingPolicy] = ["divide", "learned"] if kind == "continuous" else ["divide"]
    for policy in policies:
        if all(_trial(fitter, words, kind, policy) == "right" for words in (WITH_MISSING, mirrored)):
            return policy
    return None


def _trial(fitter: Fitter, words: str, kind: Need, policy: MissingPolicy = "divide") -> Outcome:
    """A model does not take a kind of table if it throws, or if it is right on the rows but wrong between them."""
    if kind == "discrete" and _orders_categories(fitter):
        return "not taken"
    case = fitted(_case(fitter, words, kind, policy))
    result = judged(case, probed(partial(ask, fitter), case, TRIAL_SECONDS))
    if result.outcome != "wrong":
        return "not taken" if result.failed else "right"
    case = evolve(case, queries=tuple(each.cells for each in case.rows))
    return "wrong" if judged(case, ask(fitter, case, TRIAL_SECONDS)).failed else "not taken"


def _orders_categories(fitter: Fitter) -> bool:
    """Whether the model cuts categories as if they were numbers. If its score is wrong, it may still pass a trial.

    The model is fitted on q and r. Only their order can make it treat the unseen p like q, and the unseen s like r.
    """
    case = _case(fitter, "qqa rrb " * 4, "discrete")
    unseen = "ps" * 5  # several times, since some models guess at an unseen value
    answer = ask(fitter, evolve(case, queries=tuple((x, x) for x in "qr" + unseen)), TRIAL_SECONDS)
    labels = answer.get("labels") if isinstance(answer, Mapping) else None
    if not isinstance(labels, list) or len(labels) < 2:
        return False
    return bool(labels[0] != labels[1]) and labels[2:] == labels[:2] * 5


def _case(fitter: Fitter, words: str, kind: Need, policy: MissingPolicy = "divide") -> Case:
    """The table that the words describe, under the model's own criterion and kind of split."""

    def row(word: str) -> Row:
        cells = (None if x == "?" else x if kind == "discrete" else float(VALUES.index(x)) for x in word[:-1])
        return Row(tuple(cells), "ab".index(word[-1]) + 1, 2 if fitter.weights else 1)

    rows = tuple(map(row, words.split())) * 5  # enough for the usual minimum sizes
    names = "AB"[: len(rows[0].cells)]
    features = tuple(Discrete(name, VALUES) if kind == "discrete" else Continuous(name) for name in names)
    schema = Schema(features, (), "squared_error") if is_numeric(fitter.options) else Schema(features, (1, 2))
    own = fitter.options  # its limits are left out, since more answers would pass under them
    plain = Options(criterion=own.criterion, discrete=own.discrete, average_gain_filter=own.average_gain_filter)
    return Case("trial", "build", schema, rows).under(evolve(plain, missing_policy=policy))
