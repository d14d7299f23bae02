"""Tables: from the caller's rows, arrays, frames and files to read-only columns of numbers.

Every source takes the same steps:

1. `table`, `frames` or `ptree.files` turns it into named `columns`, which keep any type that they have.
2. `stray_rows` refuses rows that are not cases, and `ids` finds columns that are not features.
3. `kinds.typed` makes each column continuous or discrete. It parses text with `parsing`, `quantities` and `dates`.
4. `infer` makes a `Dataset` for training, or `align` makes one with the features and classes of a tree.
"""

from ptree.data.dataset import Dataset
from ptree.data.weighting import reweigh

__all__ = ["Dataset", "reweigh"]
