"""Write rows that test every split of a model, with the right answers, as CSV.

The result is a golden test for a copy of the model in any language. Each
split gets both sides of its threshold, short decimals, zero and a missing
value, or each category and an unseen one. The other cells come from the
ordinary rows in FILE. Numbers have every digit, dates are in ISO 8601, and a
missing value is an empty cell. Text that a spreadsheet would run as a formula
is written with an apostrophe before it.

examples:
  ptree probes tree.json training.csv --output golden.csv
  ptree probes booster.json training.csv --dtype float32 --probabilities
"""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence

from ptree.arrays import Floats
from ptree.cli.inputs import add_file_arguments, check_flags_against, check_paths, read_model, read_unlabelled
from ptree.cli.output import add_output_argument, as_cell, note, write_output
from ptree.data.align import cells_for
from ptree.data.values import plain, shown
from ptree.errors import PtreeError
from ptree.export.probing.boundaries import make_probes
from ptree.export.probing.forms import as_declared, values_of
from ptree.export.probing.rows import distinct_rows
from ptree.formats.wording import printable, show
from ptree.prediction.batch import answers_for, positions_for
from ptree.tree.ensemble import Model


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL FILE [options]"
    parser.add_argument("model", metavar="MODEL", help="a tree or an ensemble in JSON, or - for standard input")
    parser.add_argument("--probabilities", action="store_true", help="write a column for each class, not the label")
    about = "the type of the numbers that the copy takes (default: float64)"
    parser.add_argument("--dtype", choices=["float64", "float32"], default="float64", help=about)
    parser.add_argument("--limit", type=int, metavar="ROWS", help="the most rows to write (default: 100000)")
    add_output_argument(parser)
    add_file_arguments(parser, training=False, labelled=False)


def run(arguments: Namespace) -> int:
    check_paths([arguments.model, arguments.file], arguments.output)
    model = read_model(arguments.model)
    schema, dtypes = model.schema, [arguments.dtype] * len(model.schema.features)
    check_flags_against(schema, arguments)
    if arguments.probabilities and schema.regression:
        raise PtreeError("--probabilities needs classes, but the model predicts a number")
    rows, _ = read_unlabelled(arguments, model, [])
    probes = make_probes(model, as_declared(cells_for(rows, schema), schema, dtypes), dtypes, arguments.limit)
    cells = distinct_rows(probes.cells)
    used = [(j, each) for j, each in enumerate(schema.features) if each.name not in schema.left_out]
    inputs = [[each.name, *values_of(each, cells[j])] for j, each in used]
    columns = [*inputs, *_answers(model, cells, arguments.probabilities)]

    name, count = Counter(_text(column[0]) for column in columns).most_common(1)[0]
    if count > 1:
        raise PtreeError(f"two columns would be named {shown(name)}; rename that feature")
    on_terminal = arguments.output in (None, "-") and sys.stdout.isatty()

    def cell(value: object) -> str:
        return "" if value is None else as_cell(printable(_text(value)) if on_terminal else _text(value))

    write_output("\n".join(",".join(map(cell, row)) for row in zip(*columns, strict=True)), arguments.output)
    more = "; --limit allows more rows" if probes.is_cut_short else ""
    note(f"the {cells.shape[1]:,} rows cover {probes.covered:,} of the {probes.splits:,} splits{more}")
    return 0


def _answers(model: Model[object], cells: Floats, probabilities: bool) -> list[Sequence[object]]:
    """The columns of right answers, each with its name first."""
    classes = model.schema.classes
    if classes and not probabilities:
        return [["prediction", *(classes[position] for position in positions_for(model, cells))]]
    pairs = zip(classes or ["prediction"], answers_for(model, cells).T.tolist(), strict=True)
    return [[name, *numbers] for name, numbers in pairs]


def _text(value: object) -> str:
    return repr(value) if type(value) is float else simple if isinstance(simple := plain(value), str) else show(value)
