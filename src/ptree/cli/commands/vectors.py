"""Write the conformance vectors and their JSON Schema.

A vector is a small test case with its expected result. There is one JSON file of them for each task.
See docs/protocol.md.
"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ptree.cli.output import note, write_output
from ptree.conformance.protocol import vector_documents, vector_files
from ptree.errors import PtreeError
from ptree.tree.schema import unknown


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("folder", nargs="?", type=Path, metavar="FOLDER", help="where to write them (default: ptree-vectors)")
    add("--list", action="store_true", help="write no files, but print each vector's id, rule and purpose")
    add("--show", metavar="ID", help="write no files, but print one vector")


def run(arguments: Namespace) -> int:
    vectors = vector_documents()
    if arguments.list:
        write_output("\n".join(f"{name}\t{each['rule']}\t{each['purpose']}" for name, each in vectors.items()))
    elif arguments.show is not None:
        if arguments.show not in vectors:
            raise unknown("vector", arguments.show, tuple(vectors))
        write_output(json.dumps(vectors[arguments.show]))
    else:
        folder = arguments.folder or Path("ptree-vectors")
        _write(folder)
        note(f"wrote {len(vectors)} vectors and their schema to {folder}")
    return 0


def _write(folder: Path) -> None:
    texts = vector_files()
    for path in (folder / name for name in texts):
        if path.is_file() and b"ptree-vectors/" not in path.read_bytes():
            raise PtreeError(f"{path} is not one of ptree's files, and would be overwritten; choose another folder")
    try:
        (folder / "v2").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PtreeError(f"cannot make the folder {folder}: {error.strerror}") from None
    for name, text in texts.items():
        write_output(text, folder / name)
