"""People's files: from bytes to named columns, and which of those are the features and the target."""

from ptree.files.readers import read_arff, read_csv, read_rows

__all__ = ["read_arff", "read_csv", "read_rows"]
