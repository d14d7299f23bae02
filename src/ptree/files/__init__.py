"""People's files: from bytes to a sheet of text, and from that to a table or one clear message."""

from ptree.files.tables import read_arff, read_csv, read_rows

__all__ = ["read_arff", "read_csv", "read_rows"]
