"""Reads files into named columns, and decides which columns are the features and which is the target."""

from ptree.files.readers import read_arff, read_csv, read_rows

__all__ = ["read_arff", "read_csv", "read_rows"]
