"""People's files: from CSV as spreadsheets save it and people type it, to a table or one clear message."""

from ptree.files.arff import read_arff, read_arff_rows
from ptree.files.csv_table import read_csv, read_rows

__all__ = ["read_arff", "read_arff_rows", "read_csv", "read_rows"]
