"""Reads the caller's rows, arrays, frames and files into read-only columns of numbers.

Every source takes the same steps:

1. `table`, `frames` or `ptree.files` turns the source into named `columns`, which keep any type that they have.
2. `stray_rows` refuses rows that are not cases, such as totals. `ids` finds the columns that only identify rows.
3. `kinds.typed` makes each column continuous or discrete. It parses text with `parsing`, `quantities` and `dates`.
4. `infer` makes a `Dataset` for training, or `align` makes one with the features and classes of a tree.

Three words have a fixed meaning here. A *sheet* is a text file or a workbook, whose cells people may have typed. A
*marker* is a text that stands for a missing value, such as `NA`. A *bare* number has no unit and is not a date.
"""

from ptree.data.dataset import Dataset
from ptree.data.weighting import reweigh

__all__ = ["Dataset", "reweigh"]
