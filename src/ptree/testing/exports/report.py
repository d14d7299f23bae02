"""The result of `check_export`, and its text."""

from collections.abc import Iterator, Mapping
from textwrap import indent

from attrs import frozen

from ptree.export.probing.boundaries import Kind
from ptree.formats.wording import printable, show

HEADINGS: dict[Kind, str] = {
    "ordinary row": "Ordinary rows",
    "missing value": "Missing values",
    "unseen category": "Unseen categories",
    "category": "Known categories",
    "zero": "Zero",
    "short decimal": "Short decimals, whole numbers and dates",
    "last bit": "Floats next to a threshold",
}
"""In the order of the report: the inputs that people most often have come first."""


@frozen
class Mismatch:
    """A kind of input on which a copy differs from its model, with a simple row as an example."""

    kind: Kind
    cause: str
    place: str
    """The tree and the node, if the answers point to one."""
    row: Mapping[str, object]
    feature: str | None
    """The feature whose value makes the example special."""
    expected: object
    found: object

    def __str__(self) -> str:
        lines = [
            f"likely cause: {self.cause}",
            *([f"where: {self.place}"] if self.place else []),
            *([f"input: {show(self.feature)} = {self.row[self.feature]!r}"] if self.feature is not None else []),
            f"row:   {dict(self.row)!r}",
            f"model: {self.expected!r}",
            f"copy:  {self.found!r}",
        ]
        details = "\n".join(map(printable, lines))
        return f"{HEADINGS[self.kind]}:\n{indent(details, '  ')}"


@frozen(repr=False)
class ExportReport:
    """What `check_export` compared. It is returned only if there are no `mismatches`."""

    probes: int
    ordinary_rows: int
    covered: int
    """How many of the model's `splits` have probes."""
    splits: int
    is_cut_short: bool
    """Whether the limit on the number of probes left some splits out."""
    labels_only: bool
    """Whether an ensemble's copy gave labels, which can hide one tree's wrong branch."""
    rounding: float = 0.0
    """The largest difference that passed as float32's rounding. It is 0 if the copy is as exact as float64."""
    wrong_probes: int = 0
    wrong_rows: int = 0
    """How many of the ordinary rows the copy got wrong."""
    mismatches: tuple[Mismatch, ...] = ()

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        probes, rows = _counted(self.probes, "probe"), _counted(self.ordinary_rows, "ordinary row")
        if self.mismatches:
            wrong = f"{self.wrong_probes:,} of {probes} and {self.wrong_rows:,} of {rows}"
            yield f"The copy differs from the model on {wrong}."
        else:
            yield f"The copy agrees with the model on {probes} and {rows}."
        yield f"The probes cover {self.covered:,} of {_counted(self.splits, 'split')}."
        if self.is_cut_short:
            yield "The other splits were not checked; a higher `limit` allows more probes."
        elif self.covered < self.splits:
            yield "No input of the declared type was found that reaches the other splits."
        if self.rounding and not self.mismatches:
            yield f"The numbers differ by up to {self.rounding:.1e}, which is within float32's rounding."
        if self.labels_only:
            yield "Labels can hide a wrong branch in one tree; for a stronger check, return probabilities."
        for mismatch in self.mismatches:
            if mismatch.kind == "last bit":
                yield "\nThe following differences need a value that is within the last bits of a threshold."
            yield f"\n{mismatch}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
