"""Hypothesis profiles: seeded and quick by default; `--hypothesis-profile=long` searches afresh, and for far longer."""

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=2000, derandomize=False, print_blob=True)


def pytest_configure(config):
    settings.load_profile(config.getoption("--hypothesis-profile") or "quick")
