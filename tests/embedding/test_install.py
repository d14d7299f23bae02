"""ptree works from an empty environment, with only the dependencies that it declares."""

import subprocess
import zipfile

import pytest

from tests.embedding.conftest import ROOT

pytestmark = pytest.mark.installed


def tracked(*folders):
    listed = subprocess.run(["git", "ls-files", "-z", *folders], cwd=ROOT, capture_output=True, text=True, check=True)
    return [name for name in listed.stdout.split("\0") if (ROOT / name).is_file()]


@pytest.fixture(scope="module", params=["wheel", "git"])
def environment(request, new_environment):
    empty = new_environment()
    empty.install(request.getfixturevalue("wheel") if request.param == "wheel" else f"git+{ROOT.as_uri()}")
    return empty


def test_the_command_builds_a_tree(environment):
    printed = environment.run(environment.python.with_name("ptree"), "build", "textbook:weather")
    assert "outlook = overcast: yes" in printed


def test_importing_loads_nothing_optional(environment):
    place, *loaded = environment.run(
        environment.python, "-c", "import sys, ptree; print(ptree.__file__, *sys.modules, sep='\\n')"
    ).splitlines()
    assert place.startswith(str(environment.folder))
    assert not {"narwhals", "arff"} & set(loaded)


def test_the_estimator_names_its_extra(environment):
    code = "try:\n import ptree.estimator\nexcept ImportError as error:\n print(error)"
    assert "sklearn extra" in environment.run(environment.python, "-c", code)


def test_the_wheel_has_every_file_of_the_package(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert {"ptree/py.typed", *(name.removeprefix("src/") for name in tracked("src"))} <= set(archive.namelist())
