"""The flags that make some classes matter more: `--costs` and `--class-weight`."""

from argparse import ArgumentTypeError, Namespace, _ActionsContainer
from math import inf, nan
from typing import Literal

from ptree.cli.inputs import text_list
from ptree.data import Dataset, reweigh
from ptree.data.spelling import loosely
from ptree.data.values import matcher
from ptree.errors import PtreeError
from ptree.tree.schema import Schema, unknown


def add_costs_argument(parser: _ActionsContainer, about: str = "it changes labels and pruning, not splits") -> None:
    about = f"the cost of one kind of mistake (default: 1); {about}; repeat the flag for each kind"
    parser.add_argument("--costs", type=_cost, action="append", metavar="ACTUAL,PREDICTED=COST", help=about)


def add_class_weight_argument(parser: _ActionsContainer, about: str = "multiply the weights of a class's rows") -> None:
    about += "; balanced gives every class the same total weight"
    parser.add_argument("--class-weight", type=text_list, action="extend", metavar="CLASS=FACTOR,...", help=about)


def read_costs(arguments: Namespace, schema: Schema[object] | None) -> dict[tuple[object, object], float] | None:
    """What `--costs` asks for, with the classes as the table or the tree has them."""
    if arguments.costs is None:
        return None
    costs: dict[tuple[object, object], float] = {}
    for names, cost in arguments.costs:
        actual, predicted = (_class(name, schema, "--costs") if schema else name for name in names)
        if costs.setdefault((actual, predicted), cost) != cost:
            raise PtreeError(f"--costs gives {','.join(names)} two costs")
    return costs


def read_class_weight(arguments: Namespace, schema: Schema[object]) -> Literal["balanced"] | dict[object, float] | None:
    """What `--class-weight` asks for, with the classes as the table has them."""
    if (items := arguments.class_weight) is None:
        return None
    _require_classes(schema, "--class-weight")
    if list(map(str.lower, items)) == ["balanced"]:
        return "balanced"
    factors: dict[object, float] = {}
    for item in items:
        name, factor = _named_amount(item)
        if not name or not factor < inf:
            raise PtreeError(f"--class-weight takes balanced, or CLASS=FACTOR as in ill=5, not {item!r}")
        if factors.setdefault(_class(name, schema, "--class-weight"), factor) != factor:
            raise PtreeError(f"--class-weight gives {name} two factors")
    return factors


def reweighed(arguments: Namespace, data: Dataset[object]) -> Dataset[object]:
    """The table with the weights that `--class-weight` asks for."""
    factors = read_class_weight(arguments, data.schema)
    return data if factors is None else reweigh(data, factors)


def _class(name: str, schema: Schema[object], flag: str) -> object:
    _require_classes(schema, flag)
    if (position := matcher(schema.classes, loosely)(name)) is None:
        raise PtreeError(f"{flag}: {unknown('class', name, tuple(map(str, schema.classes)))}")
    return schema.classes[position]


def _require_classes(schema: Schema[object], flag: str) -> None:
    if schema.regression:
        raise PtreeError(f"{flag} needs classes, but the target is a number")


def _cost(text: str) -> tuple[list[str], float]:
    classes, cost = _named_amount(text)
    if len(names := text_list(classes)) != 2 or not cost < inf:
        raise ArgumentTypeError(f"write a cost as ACTUAL,PREDICTED=COST, as in ill,well=5, not {text!r}")
    return names, cost


def _named_amount(text: str) -> tuple[str, float]:
    """The two sides of `name=5`. The second is NaN unless it is a number, 0 or more."""
    name, _, amount = text.rpartition("=")
    try:
        return name.strip(), float(amount) if float(amount) >= 0 else nan
    except ValueError:
        return name, nan
