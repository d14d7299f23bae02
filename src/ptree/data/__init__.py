"""Tables: from the caller's rows, arrays and frames to read-only columns of numbers."""

from ptree.data.dataset import Dataset
from ptree.data.weighting import reweigh

__all__ = ["Dataset", "reweigh"]
