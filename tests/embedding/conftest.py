"""Empty environments outside the checkout, and the wheel to put in them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


class Environment:
    """A new virtual environment, in a folder that is also where its commands run."""

    def __init__(self, folder):
        self.folder = folder
        self.python = folder / "venv" / "bin" / "python"
        self.run(sys.executable, "-m", "venv", "venv")

    def run(self, *command, codes=(0,)):
        variables = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "MYPYPATH")}
        done = subprocess.run(command, cwd=self.folder, env=variables, capture_output=True, encoding="utf-8")
        assert done.returncode in codes, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout

    def install(self, *requirements):
        self.run(self.python, "-m", "pip", "install", "--quiet", "--no-compile", *requirements)


@pytest.fixture(scope="session")
def new_environment(tmp_path_factory):
    return lambda: Environment(tmp_path_factory.mktemp("environment"))


@pytest.fixture(scope="session")
def wheel(new_environment):
    builder = new_environment()
    builder.run(builder.python, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
    (built,) = builder.folder.glob("*.whl")
    return built
