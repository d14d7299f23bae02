"""Print a saved tree as text or rules, or draw it.

examples:
  ptree show tree.json --format rules
  ptree show tree.json --display-depth 3 --output tree.svg
  ptree show tree.json --horizontal --measure gain --row outlook=sunny,humidity=90 -o tree.svg
"""

from argparse import ArgumentParser, Namespace

from ptree.cli.display import add_display_arguments, read_display
from ptree.cli.inputs import TREE_HELP, check_paths, read_tree
from ptree.cli.output import write_output


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("tree", metavar="TREE", help=TREE_HELP)
    add_display_arguments(parser)


def run(arguments: Namespace) -> int:
    display = read_display(arguments)
    check_paths([arguments.tree], arguments.output)
    write_output(display(read_tree(arguments.tree)), arguments.output)
    return 0
