"""The fixed cases. They are shipped as files, so their bytes depend on no platform and on no version of NumPy."""

import json
from functools import cache
from importlib.resources import files

from ptree.conformance.cases import TASKS, Case
from ptree.conformance.wire import from_document


def vector_files() -> dict[str, str]:
    """The text of each file, by name."""
    names = [*(f"{task}.json" for task in TASKS), "schema.json"]
    return {name: files("ptree.conformance").joinpath("v1", name).read_text("utf-8") for name in names}


@cache
def vector_documents() -> dict[str, dict[str, object]]:
    """Each vector as it is in its file, by id."""
    texts = vector_files()
    return {vector["id"]: vector for task in TASKS for vector in json.loads(texts[f"{task}.json"])["vectors"]}


@cache
def vector_cases() -> tuple[Case, ...]:
    return tuple(map(from_document, vector_documents().values()))
