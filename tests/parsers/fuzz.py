"""Any input to our own parsers gives a result or a `PtreeError`, quickly. `make fuzz` looks for one that does not."""

import ast
import json
import sys
import warnings
from contextlib import suppress
from io import StringIO
from pathlib import Path

if __name__ == "__main__":
    import atheris

    atheris.instrument_imports(include=["ptree"]).__enter__()

import ptree
from ptree.peers import weka
from tests.parsers import writers

DATA = ptree.textbook.load("weather-numeric")
TREE = ptree.build(DATA)
ROWS = [(*row, label) for row, label in zip(DATA.rows, DATA.labels, strict=True)][:3]
WRITTEN = "day;price;y\n31/01/2024;1.200,5 €;a\n01/04/2024 9:30;-;b\n2024-05-01;7 €;b\n"


def read_nested(text):
    try:
        with warnings.catch_warnings(action="ignore"):
            literal = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        literal = text
    return ptree.from_nested(literal, DATA)


def read_json(text):
    tree = ptree.from_json(text)
    assert ptree.from_json(ptree.to_json(tree)) == tree
    return tree


def read_csv(text):
    return ptree.read_csv(StringIO(text), missing=["-"])


PARSERS = [
    (
        lambda text: ptree.read_arff(StringIO(text)),
        [writers.arff(DATA.schema.features, DATA.classes, ROWS, [1, 2, 1], sparse) for sparse in (False, True)]
        + ["@relation r\n@attribute d date 'dd/MM/yy'\n@attribute y {a b}\n@data\n01/02/03 a"],
    ),
    (lambda text: weka.load(text, DATA), [writers.j48(weka.fit(DATA))]),
    (read_nested, [repr(writers.nested(TREE)), json.dumps(writers.nested(TREE))]),
    (read_json, [ptree.to_json(TREE), ptree.to_json(ptree.build(read_csv(WRITTEN)))]),
    (read_csv, [WRITTEN, "# a, b\nid,x,y\n1,5%,0\n2,7%,1\n\n3,1%,1"]),
]
"""Each parser, and some texts for it to start from."""


def parse(content):
    """The first byte chooses the parser."""
    with suppress(ptree.PtreeError):
        PARSERS[sum(content[:1]) % len(PARSERS)][0](content[1:].decode(errors="replace"))


if __name__ == "__main__":
    (corpus := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    for number, (_, texts) in enumerate(PARSERS):
        for position, text in enumerate(texts):
            (corpus / f"seed-{number}-{position}").write_bytes(bytes([number]) + text.encode())
    warnings.simplefilter("error", RuntimeWarning)
    atheris.Setup(sys.argv, parse)
    atheris.Fuzz()
