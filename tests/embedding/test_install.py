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
    if request.param == "wheel":  # no dependency may need a compiler, or run its own setup script
        empty.install("--only-binary", ":all:", request.getfixturevalue("wheel"))
    else:
        empty.install(f"git+{ROOT.as_uri()}")
    return empty


def test_the_command_builds_a_tree(environment):
    printed = environment.run(environment.python.with_name("ptree"), "build", "textbook:weather")
    assert "outlook = overcast: yes" in printed


def test_importing_loads_nothing_optional(environment):
    place, *loaded = environment.run(
        environment.python, "-c", "import sys, ptree; print(ptree.__file__, *sys.modules, sep='\\n')"
    ).splitlines()
    assert place.startswith(str(environment.folder))
    assert not {"narwhals"} & set(loaded)


def test_the_estimator_names_its_extra(environment):
    code = "try:\n import ptree.estimator\nexcept ImportError as error:\n print(error)"
    assert "sklearn extra" in environment.run(environment.python, "-c", code)


@pytest.mark.parametrize(("start", "extra"), [(b"\xd0\xcf\x11\xe0", "excel extra"), (b"PAR1\0", "parquet extra")])
def test_a_heavy_reader_names_its_extra(environment, start, extra):
    code = f"import io, ptree\ntry:\n ptree.read_csv(io.BytesIO({start}))\nexcept ptree.PtreeError as e:\n print(e)"
    assert extra in environment.run(environment.python, "-c", code)


def test_the_wheel_has_every_file_of_the_package(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert {"ptree/py.typed", *(name.removeprefix("src/") for name in tracked("src"))} <= set(archive.namelist())
