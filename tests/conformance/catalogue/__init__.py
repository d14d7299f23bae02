"""The source of the vectors. Their expected results come from the naive implementation, in exact arithmetic.

After adding one, write the files again: `python -m tests.conformance.catalogue`.
"""

import json

from . import building, figures, libraries, options, predicting, pruning, regression, stumps, textbook
from .expected import completed
from .schema import version_2


def files():
    """The text of each file, by name."""
    by_file = {}
    for module in (building, textbook, figures, predicting, pruning, libraries, stumps):
        for vector in module.vectors():
            name = {libraries: "libraries", stumps: "stumps"}.get(module, vector["task"])
            by_file.setdefault((name, vector["task"]), []).append(vector)
    return {
        **{
            f"{name}.json": text(f'"ptree-vectors/1", "task": "{task}"', each) for (name, task), each in by_file.items()
        },
        "v2/regression.json": text('"ptree-vectors/2"', regression.vectors()),
        "v2/options.json": text('"ptree-vectors/2"', options.vectors()),
        "v2/schema.json": json.dumps(version_2()) + "\n",
    }


def text(head, vectors):
    lines = ",\n".join(json.dumps(completed(vector), allow_nan=False) for vector in vectors)
    return f'{{"format": {head}, "vectors": [\n{lines}\n]}}\n'
