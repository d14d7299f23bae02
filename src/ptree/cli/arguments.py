"""The flags that commands share, and what they stand for: a table, an algorithm, a tree, a place for the result."""

from ptree.cli.algorithms import add_algorithm_arguments, read_algorithm
from ptree.cli.inputs import add_file_arguments, check_paths, read_data, read_tree
from ptree.cli.output import add_output_argument, note, write_output

__all__ = [
    "add_algorithm_arguments",
    "add_file_arguments",
    "add_output_argument",
    "check_paths",
    "note",
    "read_algorithm",
    "read_data",
    "read_tree",
    "write_output",
]
