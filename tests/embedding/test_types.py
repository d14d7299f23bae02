"""Callers' code, checked by mypy and pyright against the installed wheel."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.embedding.conftest import ROOT

pytestmark = pytest.mark.installed

CALLERS = Path(__file__).parent / "callers"
FILES = [*sorted(CALLERS.glob("*.py")), *sorted((ROOT / "examples" / "research").glob("*.py"))]


@pytest.fixture(scope="module")
def environment(new_environment, wheel):
    typed = new_environment()
    typed.install(f"{wheel}[sklearn]", "pandas", "pandas-stubs", "polars")
    for file in FILES:
        shutil.copy(file, typed.folder)
    return typed


def mypy(environment):
    (environment.folder / "mypy.ini").write_text(
        "[mypy]\nstrict = True\n[mypy-joblib,scipy.*]\nignore_missing_imports = True"
    )
    arguments = "--python-executable", environment.python, "--output", "json", *(file.name for file in FILES)
    printed = environment.run(sys.executable, "-m", "mypy", *arguments, codes=(0, 1))
    findings = map(json.loads, filter(None, printed.splitlines()))
    return {(each["file"], each["line"]): each["message"] for each in findings if each["severity"] == "error"}


def pyright(environment):
    arguments = "--pythonpath", environment.python, "--outputjson", *(file.name for file in FILES)
    findings = json.loads(environment.run(sys.executable, "-m", "pyright", *arguments, codes=(0, 1)))
    return {
        (Path(each["file"]).name, each["range"]["start"]["line"] + 1): each["message"]
        for each in findings["generalDiagnostics"]
    }


@pytest.mark.parametrize("checker", [mypy, pyright])
def test_the_checker_objects_to_the_mistakes_and_to_nothing_else(environment, checker):
    lines = (CALLERS / "mistakes.py").read_text(encoding="utf-8").splitlines()
    marked = {("mistakes.py", number) for number, line in enumerate(lines, 1) if line.endswith("# wrong")}
    found = checker(environment)
    assert {place: message for place, message in found.items() if place not in marked} == {}
    assert marked == set(found) != set()


@pytest.mark.parametrize("file", ["labels.py", "learners.py", "tables.py"])
def test_what_is_inferred_is_what_comes_back(environment, file):
    environment.run(environment.python, file)
