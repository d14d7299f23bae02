"""Parsing the text that J48 prints. J48 does not quote names, so the schema is needed to tell where a name ends."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from attrs import define, field

from ptree.data.values import matcher
from ptree.errors import PtreeError
from ptree.tree.schema import Discrete, Schema

INDENT = "|   "

_TITLE = re.compile(r"J48 (un)?pruned tree")
_FLAGS = re.compile(r"(?:Options:|Scheme:\s*weka\.classifiers\.trees\.J48)(.*)")
_WEIGHT = r"(\d+[.,]\d+(?:E\d\d?)?)"
_FIGURES = re.compile(rf"(.*) \({_WEIGHT}(?:/{_WEIGHT})?\)")
_THRESHOLD = re.compile(r"(.*) (<=|>) [\u061c\u200e]?([-\u2212]?\d{1,308}(?:[.,]\d{1,6})?)")
_PLAIN = str.maketrans("\u2212,", "-.")
"""Java writes a number as its locale does: with another minus sign or decimal mark, or after a mark of direction."""

_ROOM = 1000
"""How many characters a line may have besides its names."""


class Answer(NamedTuple):
    """A leaf as printed: the position of its class, and its weight and errors to two decimals."""

    label: int
    weight: float
    errors: float


class Branch(NamedTuple):
    """A test as printed: the feature's position, the threshold if it has one, and which branch this is."""

    feature: int
    threshold: float | None
    position: int


@define
class Printed:
    """A node as printed."""

    line: int
    """The line of the branch that leads to the node; 0 for a split at the root."""
    answer: Answer | None = None
    test: Branch | None = None
    """The node's first printed branch."""
    children: "dict[int, Printed]" = field(factory=dict, repr=False)
    weight: float = 0
    """The sum of the printed weights of its leaves."""
    leaves: int = 1


def misfit(line: int, problem: str) -> PtreeError:
    return PtreeError(f"line {line} of the J48 printout: {problem}")


def stated_flags(printout: str) -> str | None:
    """The flags in the report that Weka prints around a tree. Without the report, the title may imply `-U`."""
    for line in printout.splitlines():
        if stated := _FLAGS.match(line):
            return stated[1]
        if title := _TITLE.fullmatch(line.strip()):
            return "-U" if title[1] else None
    return None


def parse(printout: str, schema: Schema[object]) -> Printed:
    """The tree in a printout, which may be Weka's whole report, the model alone, or just the lines of its branches."""
    values = [value for each in schema.features if isinstance(each, Discrete) for value in each.values]
    names = [str(name) for name in (*schema.names, *schema.classes, *values)]
    _refuse_line_breaks(printout, names)
    lines, read, longest = _tree_lines(printout), _reader(schema), 3 * max(map(len, names), default=0) + _ROOM
    if not lines:
        raise PtreeError("the J48 printout holds no tree")
    nodes = [Printed(0)]
    path = nodes[:]
    for number, line in lines:
        text = re.sub(rf"^({re.escape(INDENT)})*", "", line)
        depth = (len(line) - len(text)) // len(INDENT)
        meanings = list(read(text)) if len(text) <= longest else []
        if len(meanings) != 1:
            raise misfit(number, f"{text[:200]!r} {_why_unread(text, len(meanings))}")
        ((branch, answer),) = meanings
        if branch is None and len(lines) == 1:
            return Printed(number, answer)
        del path[depth + 1 :]
        parent = path[-1]
        if branch is None or len(path) <= depth or parent.answer:
            raise misfit(number, "it belongs to no split above it")
        parent.test = parent.test or branch
        if branch[:2] != parent.test[:2] or branch.position in parent.children:
            raise misfit(number, "it is not another branch of the test before it")
        parent.children[branch.position] = child = Printed(number, answer)
        path.append(child)
        nodes.append(child)

    for node in reversed(nodes):
        if node.test:
            node.weight = sum(child.weight for child in node.children.values())
            node.leaves = sum(child.leaves for child in node.children.values())
            feature = schema.features[node.test.feature]
            if len(node.children) != (width := len(feature.values) if isinstance(feature, Discrete) else 2):
                first = min(child.line for child in node.children.values())
                raise misfit(first, f"a test of {feature.name!r} needs {width} branches, not {len(node.children)}")
        elif node.answer:
            node.weight = node.answer.weight
        else:
            raise misfit(node.line, "the branch has neither a class nor branches of its own")
    return nodes[0]


def _refuse_line_breaks(printout: str, names: list[str]) -> None:
    """J48 prints a line break in a name as it is, so a branch would run over several lines."""
    for text in names:
        if "\n" in text and text in printout.replace("\r\n", "\n"):
            raise PtreeError(f"the J48 printout cannot be read, because {text[:200]!r} has a line break; rename it")


def _tree_lines(printout: str) -> list[tuple[int, str]]:
    lines = list(enumerate((line.rstrip("\r") for line in printout.split("\n")), start=1))
    titles = [number for number, line in lines if _TITLE.fullmatch(line.strip())]
    if len(titles) > 1:
        raise misfit(titles[1], "a second tree starts here; give one at a time")
    lines = lines[titles[0] if titles else 0 :]
    end = next((i for i, (_, line) in enumerate(lines) if line.startswith("Number of Leaves  :")), len(lines))
    return [(number, line) for number, line in lines[:end] if line.strip("- \t")]


def _reader(schema: Schema[object]) -> Callable[[str], Iterator[tuple[Branch | None, Answer | None]]]:
    """A function that gives every possible meaning of a line."""
    find_class = matcher(schema.classes)
    find_value = {each.name: matcher(each.values) for each in schema.features if isinstance(each, Discrete)}

    def branches(text: str) -> Iterator[Branch]:
        if (cut := _THRESHOLD.fullmatch(text)) and cut[1] in schema.positions and cut[1] not in find_value:
            yield Branch(schema.positions[cut[1]], float(cut[3].translate(_PLAIN)), int(cut[2] == ">"))
        for name, value in _partitions(text, " = "):
            if name in find_value and (code := find_value[name](value)) is not None:
                yield Branch(schema.positions[name], None, code)

    def read(text: str) -> Iterator[tuple[Branch | None, Answer | None]]:
        yield from ((branch, None) for branch in branches(text))
        if figures := _FIGURES.fullmatch(text):
            for test, label in _partitions(figures[1], ": "):
                if (position := find_class(label)) is not None:
                    answer = Answer(position, *(float(each.translate(_PLAIN)) for each in figures.groups("0")[1:]))
                    yield from ((branch, answer) for branch in (branches(test) if test else [None]))

    return read


def _partitions(text: str, separator: str) -> Iterator[tuple[str, str]]:
    for found in re.finditer(f"(?={separator})", text):
        yield text[: found.start()], text[found.start() + len(separator) :]


def _why_unread(text: str, meanings: int) -> str:
    if meanings:
        return "can be read in several ways with these names"
    if " != " in text:
        return "is from binary_splits (-B), which is not supported"
    return "is not a branch with the data's features, values and classes"
