"""How the settings of a run bear on one case. The settings are the learner's conventions, and `canonical`."""

from types import MappingProxyType
from typing import cast

import numpy as np
from attrs import evolve

from ptree import Continuous, Conventions, Options, Schema, Value
from ptree.conformance.cases import Case, Cells
from ptree.conformance.needs import limits_of
from ptree.conformance.protocol import KEYS
from ptree.oracle.auditing.judge import Judge, judge_for
from ptree.oracle.contracts.contract import Change
from ptree.oracle.contracts.conventions import as_float32, options_in, with_conventions
from ptree.oracle.diagnosing.observations import Settings
from ptree.spec.ties import TOLERANCE


def read_only(settings: Settings) -> Settings:
    return MappingProxyType(dict(settings))


def conventions_in(settings: Settings) -> Conventions:
    return cast(Conventions, {name: each for name, each in settings.items() if name in Conventions.__annotations__})


def tolerance_in(settings: Settings) -> float:
    return conventions_in(settings).get("tolerance", TOLERANCE)


def as_taken(case: Case, settings: Settings) -> Case:
    """The case with the conventions that are options. A limit that the case itself sets stays."""
    if not (options_in(settings) and isinstance(case.options, Options) and "options" in KEYS[case.task]):
        return case
    options = with_conventions(case.options, {**settings, **limits_of(case.options)})
    return case if options == case.options else case.under(options)


def unstated(case: Case, settings: Settings) -> Conventions:
    """The conventions that a replay of this case must declare, because its own options do not state them."""
    return conventions_in({name: each for name, each in settings.items() if getattr(case.options, name, None) != each})


def judge_of(case: Case, settings: Settings, mistake: Change | None = None) -> Judge:
    """The judge for a case, whose options must already be `as_taken`."""
    options = options_in(settings)
    others = conventions_in({name: each for name, each in settings.items() if name not in options})
    judge = judge_for(case.options, others, bool(settings.get("canonical")))
    return evolve(judge, contract=mistake(judge.contract)) if mistake else judge


def as_seen(schema: Schema[Value], settings: Settings, query: Cells) -> Cells:
    """A query as a learner with these settings holds it."""
    if not settings.get("float32"):
        return query
    pairs = zip(schema.features, query, strict=True)
    return tuple(as_float32(np.array(x)).item() if x and isinstance(feature, Continuous) else x for feature, x in pairs)
