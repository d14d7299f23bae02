"""Make a small, accurate tree from a table, with no settings, and say how good it is.

The target is the last column, unless --target names another. It may hold classes
or numbers. Ids and free text are left out. The score comes from repeating the
whole fit without each fold, so it is a fair estimate for new rows.

examples:
  ptree fit data.csv
  ptree fit data.csv --target price --output tree.json
  ptree fit visits.csv --groups patient_id --max-leaves 8 --format table
  ptree fit loans.csv --class-weight balanced --output tree.svg
"""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from math import isclose
from typing import cast

from attrs import evolve

from ptree.analysis import Evaluation, cross_validate, evaluate, rules
from ptree.analysis.fit_checks import checked
from ptree.analysis.groups import groups_of
from ptree.cli import fit_report, remarks
from ptree.cli.costs import add_class_weight_argument, add_costs_argument, read_class_weight, read_costs
from ptree.cli.display import add_display_arguments, read_display
from ptree.cli.inputs import add_file_arguments, check_paths, read_either
from ptree.cli.output import note, write_output
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.fitting import Settings, fit_checked
from ptree.formats import to_text
from ptree.progress import progress
from ptree.tree import Leaf


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    about = "score the tree on this many folds, or 0 for no score (default: 5)"
    parser.add_argument("--folds", type=int, default=5, metavar="K", help=about)
    add = parser.add_argument_group("limits", "Within these, cross-validation still chooses the size.").add_argument
    add("--max-leaves", type=int, metavar="N", help="at most this many leaves")
    add("--max-depth", type=int, metavar="N", help="at most this many tests on the way to a leaf")
    about = "at least this many rows in each branch (default: 2, and more on large tables)"
    add("--min-branch-rows", type=float, metavar="N", help=about)
    classes = parser.add_argument_group("classes that matter more")
    add_class_weight_argument(classes, "favour a class in the splits and labels, while the leaves keep true counts")
    add_costs_argument(classes, "it changes labels, not splits")
    add_display_arguments(parser)
    add_file_arguments(parser)


def run(arguments: Namespace) -> int:
    saves = arguments.output not in (None, "-")
    display = read_display(arguments, also_as_text=saves)
    check_paths([arguments.file], arguments.output)
    check_paths([arguments.file], None)  # the report goes to standard output
    if arguments.folds < 0 or arguments.folds == 1:
        raise PtreeError(f"--folds must be 0, or 2 or more, not {arguments.folds}")
    loaded = read_either(arguments)
    data = checked(loaded.data)
    limits = arguments.max_leaves, arguments.max_depth, arguments.min_branch_rows
    settings = Settings(*limits, read_class_weight(arguments, data.schema), read_costs(arguments, data.schema))
    for remark in remarks.about_training(data):
        note(remark)

    with progress("fitting") as tell:
        tree = fit_checked(data, settings, tell)
    heading = list(fit_report.heading(arguments, loaded, tree))
    if saves:
        write_output(display(tree, data), arguments.output)
    elif arguments.format not in (None, "text", "table"):  # standard output is for the tree alone
        write_output(display(tree, data))
        for line in heading:
            note(line)
        return 0

    _print("\n".join(heading), first=True)
    _print(rules(tree).to_table() if arguments.format == "table" else to_text(tree, max_depth=arguments.display_depth))
    _print("\n".join(fit_report.about_tree(arguments, tree)))
    _print_scores(arguments, data, settings)
    if tree.children:
        _print(fit_report.important_features(tree))
    return 0


def _print_scores(arguments: Namespace, data: Dataset[object], settings: Settings[object]) -> None:
    present = data.take(data.weights > 0)
    groups = int(groups_of(present).max()) + 1
    if (folds := min(arguments.folds, groups)) < 2:
        return
    learn = partial(fit_checked, settings=settings)
    with progress("cross-validating") as tell:
        ours = cross_validate(data, learn, folds=folds, seed=0, progress=tell).overall
    _print(fit_report.scores(folds, ours, _baselines(data, settings)))
    _print("\n".join(fit_report.assumptions(arguments, present, groups)))


def _baselines(data: Dataset[object], settings: Settings[object]) -> dict[str, Evaluation[object]]:
    """The scores for giving every row one answer. It is chosen once, because a tie could fall either way in a fold."""
    leaf = cast(Leaf[object], fit_checked(data, settings._replace(max_depth=0)))
    if data.schema.regression:
        return {"always the mean": evaluate(leaf, data)}
    commonest = evaluate(evolve(leaf, label=data.classes[leaf.counts.index(max(leaf.counts))]), data)
    cheapest = evaluate(leaf, data)
    baselines = {"always the commonest class": commonest}
    if not isclose(cheapest.error, commonest.error):
        baselines["always the cheapest class"] = cheapest
    return baselines


def _print(paragraph: str, first: bool = False) -> None:
    """Each part of the report is shown as soon as it is known."""
    write_output(paragraph if first else "\n" + paragraph)
    sys.stdout.flush()
