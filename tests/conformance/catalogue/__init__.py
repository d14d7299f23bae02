"""The source of the vectors. Their expected results come from the naive implementation, in exact arithmetic.

After adding one, write the files again: `python -m tests.conformance.catalogue`.
"""

import json

from . import building, figures, predicting, pruning, textbook
from .expected import completed


def files():
    """The text of each task's file, by name."""
    by_task = {}
    for module in (building, textbook, figures, predicting, pruning):
        for vector in module.vectors():
            by_task.setdefault(vector["task"], []).append(json.dumps(completed(vector), allow_nan=False))
    return {
        f"{task}.json": f'{{"format": "ptree-vectors/1", "task": "{task}", "vectors": [\n'
        + ",\n".join(lines)
        + "\n]}\n"
        for task, lines in by_task.items()
    }
