"""The source of the vectors. Their expected results come from the naive implementation, in exact arithmetic.

After adding one, write the files again: `python -m tests.conformance.catalogue`.
"""

import json

from . import building, figures, libraries, predicting, pruning, textbook
from .expected import completed


def files():
    """The text of each file, by name."""
    by_file = {}
    for module in (building, textbook, figures, predicting, pruning, libraries):
        for vector in module.vectors():
            name = "libraries" if module is libraries else vector["task"]
            by_file.setdefault((name, vector["task"]), []).append(json.dumps(completed(vector), allow_nan=False))
    return {
        f"{name}.json": f'{{"format": "ptree-vectors/1", "task": "{task}", "vectors": [\n'
        + ",\n".join(lines)
        + "\n]}\n"
        for (name, task), lines in by_file.items()
    }
