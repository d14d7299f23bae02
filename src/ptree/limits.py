"""Sizes past which ptree refuses, instead of running out of time or memory."""

MAX_ROWS = 30_000_000
"""Rows in a table; also rows and fragments of rows at one depth of a tree. Sums are exact up to 2**25 terms."""

MAX_CELLS = 400_000_000
"""Rows x features in a table; also rows and fragments x features at one depth of a tree."""

MAX_FILE_BYTES = 2**30
"""Bytes in a file, once it is unpacked."""

MAX_CLASSES = 10_000

MAX_NODES = 5_000_000
"""Nodes in a tree, empty leaves included."""

MAX_ENSEMBLE_NODES = 20_000_000
"""Nodes in all the trees of a loaded model."""

MAX_SUBSET_VALUES = 20
"""Values at a node whose subsets are all tried (rule 3.4): half a million subsets."""

MAX_PROBES = 100_000
"""Rows that test a model's boundaries, unless the caller sets another limit. A report counts the splits left out."""

MAX_PROBE_CELLS = 20_000_000
"""The same limit in rows x features, for wide tables."""

MAX_MEDIAN_PAIRS = 50_000_000
"""A feature's values x the different targets at a node, when its best subset is sought under absolute error."""


def most_nodes(classes: int) -> int:
    """The limit on nodes, each of which has a count for each class."""
    return min(MAX_NODES, MAX_CELLS // 8 // max(1, classes))
