"""The real J48, Weka 3.9.7, in one JVM. `.ci/install-weka` installs it."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ptree import Discrete

VERSION = "3.9.7"
JARS = Path(__file__).parents[3] / ".cache" / f"weka-{VERSION}"
EXAMPLES = Path("/usr/share/doc/weka/examples")
ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


class Result(NamedTuple):
    printout: str
    nodes: list
    """Parents first: the feature's position (None for a leaf), the threshold, and the counts."""
    probabilities: list
    labels: list
    """Positions among the classes."""
    seconds: list
    """The wall time of `buildClassifier` alone, for each repeat."""


@contextmanager
def real_j48():
    """Yields `fit(training, flags="", queries=None, repeats=1) -> Result`. A table is a Dataset or an ARFF path."""
    if not (JARS / "weka.jar").exists() or not EXAMPLES.exists():
        raise RuntimeError("Weka is not installed; run .ci/install-weka")
    command = ["java", "-Xss64m", "-XX:+UseSerialGC", "--add-opens", "java.base/java.lang=ALL-UNNAMED"]
    command.append("-Dcom.github.fommil.netlib.ARPACK=com.github.fommil.netlib.F2jARPACK")  # else Weka warns
    command += ["-cp", f"{JARS}/*", Path(__file__).with_name("J48Driver.java")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with (
        TemporaryDirectory() as scratch,
        subprocess.Popen(command, env=os.environ | {"WEKA_HOME": scratch}, **pipes) as java,
    ):
        version = java.stdout.readline().strip()
        if version != f'"{VERSION}"':
            raise RuntimeError(f"expected Weka {VERSION}, but the driver said {version or 'nothing'}")

        def as_file(table, name):
            if table is None or isinstance(table, Path):
                return table or ""
            Path(scratch, name).write_text(to_arff(table), encoding="utf-8")
            return Path(scratch, name)

        def fit(training, flags="", queries=None, repeats=1):
            files = as_file(training, "training.arff"), as_file(queries, "queries.arff")
            print(*files, flags, repeats, sep="\t", file=java.stdin, flush=True)
            answer = json.loads(java.stdout.readline())
            if "error" in answer:
                raise RuntimeError(f"J48 failed: {answer['error']}")
            return Result(**answer)

        yield fit


def to_arff(data):
    """A Dataset as ARFF, with the class last."""
    lines, columns = ["@relation table"], []
    target = Discrete("the class", data.classes)
    for feature, cells in zip((*data.schema.features, target), (*data.cells, data.targets), strict=True):
        values = [_quoted(value) for value in feature.values] if isinstance(feature, Discrete) else None
        kind = "numeric" if values is None else "{" + ",".join(values) + "}"
        lines.append(f"@attribute {_quoted(feature.name)} {kind}")
        columns.append(["?" if x != x else repr(x) if values is None else values[int(x)] for x in cells.tolist()])
    if (data.weights != 1).any():
        columns.append([f"{{{weight!r}}}" for weight in data.weights.tolist()])
    return "\n".join([*lines, "@data", *map(",".join, zip(*columns, strict=True)), ""])


def _quoted(value):
    return f"'{str(value).translate(ESCAPES)}'"
