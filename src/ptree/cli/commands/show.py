"""Print a saved tree as text or rules, draw it, or export it as SQL or Python.

A forest or a booster can be written as sql, python or json. To save a
library's model as JSON, use ptree.to_json(ptree.peers.load(model)).

examples:
  ptree show tree.json --format rules
  ptree show tree.json --display-depth 3 --output tree.svg
  ptree show tree.json --horizontal --measure gain --row outlook=sunny,humidity=90 -o tree.svg
  ptree show tree.json --format sql --table customers --dialect sqlite --keep id
  ptree show booster.json --output model.py
"""

from argparse import ArgumentParser, Namespace

from ptree.cli.display import SQL_FLAGS, add_display_arguments, format_name, read_display, read_writers
from ptree.cli.inputs import check_paths, given_flags, read_model, text_list
from ptree.cli.output import write_output
from ptree.errors import PtreeError
from ptree.export.sql.dialects import DIALECTS
from ptree.tree.ensemble import Ensemble


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("tree", metavar="TREE", help="a tree or an ensemble in JSON, or - for standard input")
    add_display_arguments(parser)
    add = parser.add_argument_group("sql").add_argument
    add("--table", metavar="NAME", help="the table or view that holds the rows (default: data)")
    add("--dialect", type=str.lower, choices=list(DIALECTS), help="the database (default: postgres)")
    add("--keep", type=text_list, action="extend", metavar="COLUMNS", help="select these columns too, such as an id")
    add("--probabilities", action="store_true", default=None, help="select a column for each class, not the label")


def run(arguments: Namespace) -> int:
    display, name = read_display(arguments), format_name(arguments)
    if name != "sql" and (flags := given_flags(arguments, SQL_FLAGS)):
        raise PtreeError(f"--{next(iter(flags))} is for sql, not for {name}; use --format sql")
    check_paths([arguments.tree], arguments.output)
    model, writers = read_model(arguments.tree), read_writers(arguments)
    if not isinstance(model, Ensemble):
        write_output(display(model), arguments.output)
    elif name in writers:
        write_output(writers[name](model), arguments.output)
    else:
        raise PtreeError(f"an ensemble cannot be shown as {name}; use --format sql, python or json")
    return 0
