from pathlib import Path
from typing import NamedTuple

import pytest

from ptree.cli import main


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder, after writing any files given as `name_csv="..."`."""
    monkeypatch.chdir(tmp_path)

    def command(line, **files):
        for name, text in files.items():
            Path(name.replace("_", ".")).write_text(text, encoding="utf-8")
        return Result(main(line.split()), *capsys.readouterr())

    return command
