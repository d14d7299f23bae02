from contextlib import ExitStack
from functools import cache

import pytest

from tests.export.databases import DIALECTS, opened
from tests.export.runners import InPython, InSql


@pytest.fixture(scope="session")
def databases():
    """A function that gives the one connection to each database."""
    with ExitStack() as stack:
        yield cache(lambda dialect: stack.enter_context(opened(dialect)))


@pytest.fixture(scope="session", params=DIALECTS)
def database(request, databases):
    return databases(request.param)


@pytest.fixture(scope="session", params=["python", *DIALECTS])
def export(request, databases):
    """Each way to run an exported model."""
    return InPython() if request.param == "python" else InSql(databases(request.param))
