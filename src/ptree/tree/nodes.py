"""The three kinds of node. Every node is a complete tree."""

from collections.abc import Callable, Iterator, Sequence
from functools import singledispatch
from itertools import islice, zip_longest
from math import fsum
from operator import attrgetter
from typing import Generic, Protocol, TypeAlias, TypeVar, cast

from attrs import frozen

from ptree.errors import PtreeError
from ptree.tree.questions import DiscreteTest, Groups, Surrogate, ThresholdTest
from ptree.tree.schema import L, L_co, Schema

R = TypeVar("R")

Counts: TypeAlias = tuple[float, ...]
"""Weight in each class, in the order of `schema.classes`. For a numeric target there is one weight, the node's.
Empty if the tree came without counts (rule 14.4)."""

_NOTEBOOK_TEXT = 2000
"""Characters."""


class _Printer(Protocol):
    def text(self, text: str, /) -> object: ...


class KeepsDerived:
    """A frozen value that has room for the results of `derived`."""

    __slots__ = ("_derived",)
    _derived: dict[object, object]


K = TypeVar("K", bound=KeepsDerived)


class _Node(KeepsDerived):
    """What all nodes share. The methods that attrs would write recurse, and fail on a deep tree; these do not."""

    __slots__ = ("__weakref__",)
    counts: Counts

    @property
    def weight(self) -> float:
        """The training weight that reached this node."""
        return fsum(self.counts)

    @property
    def probabilities(self) -> tuple[float, ...]:
        """Each class's share of the training weight here (rule 7.7)."""
        return shares(self.counts)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Node):
            return NotImplemented
        mine, theirs = _tree(self), _tree(other)
        pairs = zip_longest(_records(mine), _records(theirs))
        return mine is theirs or (mine.schema == theirs.schema and all(a == b for a, b in pairs))

    def __hash__(self) -> int:
        return derived(_tree(self), _hash)

    def __reduce__(self) -> tuple[object, ...]:
        return _from_records, (_tree(self).schema, list(_records(_tree(self))))

    def __repr__(self) -> str:
        return "".join(_repr(_tree(self)))

    def _repr_pretty_(self, printer: _Printer, cycle: bool) -> None:
        """The text that a notebook stores beside the picture: `repr`, cut short for a large tree."""
        text = "".join(islice(_repr(_tree(self)), _NOTEBOOK_TEXT))
        printer.text(text if len(text) <= _NOTEBOOK_TEXT else text[:_NOTEBOOK_TEXT] + "...")

    def _repr_svg_(self) -> str | None:
        return picture(self)


@singledispatch
def picture(node: object) -> str | None:
    """How a notebook shows a tree. Pictures are built on nodes, so they register themselves here."""
    return None


@frozen(eq=False, repr=False, getstate_setstate=False)
class Leaf(_Node, Generic[L_co]):
    """An answer."""

    label: L_co
    counts: Counts
    schema: Schema[L_co]
    inherited: tuple[float, ...] | None = None
    """The probabilities of an empty leaf, which are its parent's (rule 7.8)."""
    impurity: float | None = None
    """If the target is a number: how far the training rows here are from the label (rule 15.2)."""

    @property
    def children(self) -> tuple[()]:
        return ()

    @property
    def number(self) -> float:
        """The label of a regression tree's leaf."""
        if not self.schema.regression:
            raise PtreeError("this leaf has a class, not a number; read its label")
        return cast(float, self.label)

    @property
    def probabilities(self) -> tuple[float, ...]:
        """Each class's share of the training weight here or, for an empty leaf, at its parent."""
        return self.inherited or shares(self.counts)


@frozen(eq=False, repr=False, getstate_setstate=False)
class DiscreteSplit(_Node, Generic[L_co]):
    """A question about a discrete feature: `children[i]` takes the rows whose value is in `values[i]`."""

    feature: str
    values: Groups
    children: "tuple[Tree[L_co], ...]"
    counts: Counts
    schema: Schema[L_co]
    missing: int | None = None
    """The child that takes a missing value whole; by default it is divided among the children (rule 9.4)."""
    surrogates: tuple[Surrogate, ...] = ()
    value: float | None = None
    """If the target is a number: what a leaf here would say."""
    impurity: float | None = None
    """If the target is a number: how far the training rows here are from `value` (rule 15.2)."""

    @property
    def test(self) -> DiscreteTest:
        return DiscreteTest(self.feature, self.values, self.missing, self.surrogates)


@frozen(eq=False, repr=False, getstate_setstate=False)
class ThresholdSplit(_Node, Generic[L_co]):
    """A question about a continuous feature: `x <= threshold` goes to the first child, the rest to the second."""

    feature: str
    threshold: float
    children: "tuple[Tree[L_co], ...]"
    counts: Counts
    schema: Schema[L_co]
    missing: int | None = None
    """The child that takes a missing value whole; by default it is divided among the children (rule 9.4)."""
    surrogates: tuple[Surrogate, ...] = ()
    value: float | None = None
    """If the target is a number: what a leaf here would say."""
    impurity: float | None = None
    """If the target is a number: how far the training rows here are from `value` (rule 15.2)."""

    @property
    def test(self) -> ThresholdTest:
        return ThresholdTest(self.feature, self.threshold, self.missing, self.surrogates)


Split: TypeAlias = DiscreteSplit[L] | ThresholdSplit[L]
"""A node that has children."""
Tree: TypeAlias = Leaf[L] | DiscreteSplit[L] | ThresholdSplit[L]
"""Any node is a whole tree, with labels of type `L`."""


def shares(counts: Counts) -> tuple[float, ...]:
    """Counts as shares of their sum."""
    total = fsum(counts)
    if not total:
        raise PtreeError("this node has no counts, so no probabilities; give the tree some with ptree.recount")
    return tuple([count / total for count in counts])


def with_children(node: Split[L], children: tuple[Tree[L], ...], counts: Counts = ()) -> Split[L]:
    """The same split over other children. `attrs.evolve` does this too, at several times the cost."""
    schema = children[0].schema
    rest = children, counts or node.counts, schema, node.missing, node.surrogates, node.value, node.impurity
    if isinstance(node, ThresholdSplit):
        return ThresholdSplit(node.feature, node.threshold, *rest)
    return DiscreteSplit(node.feature, node.values, *rest)


def preorder(root: R, children: Callable[[R], Sequence[R]]) -> Iterator[R]:
    """Everything at and below the root, parents first, in the order in which a tree is printed.

    >>> list(preorder("", lambda word: [word + "a", word + "b"] if len(word) < 2 else []))
    ['', 'a', 'aa', 'ab', 'b', 'ba', 'bb']
    """
    stack = [root]
    while stack:
        top = stack.pop()
        yield top
        stack += children(top)[::-1]


def require_tree(tree: object) -> None:
    """Refuse anything but a tree."""
    if not isinstance(tree, _Node):
        if hasattr(tree, "combine") and hasattr(tree, "trees"):
            raise PtreeError("expected a single tree, not an ensemble; take one of its trees, as in model.trees[0]")
        raise PtreeError(f"expected a tree, not a {type(tree).__name__}")


def derived(tree: K, compute: Callable[[K], R]) -> R:
    """`compute(tree)`, worked out once and kept with the tree. A tree never changes, so it cannot go stale."""
    if not hasattr(tree, "_derived"):
        object.__setattr__(tree, "_derived", {})
    if compute not in tree._derived:
        tree._derived[compute] = compute(tree)
    return cast(R, tree._derived[compute])


def _tree(node: _Node) -> Tree[object]:
    return cast(Tree[object], node)


def record(node: Tree[L]) -> tuple[object, ...]:
    """A node's class, its number of children and its own fields."""
    if isinstance(node, Leaf):
        return Leaf, 0, node.label, node.counts, node.inherited, node.impurity
    asks = node.threshold if isinstance(node, ThresholdSplit) else node.values
    rest = node.missing, node.surrogates, node.value, node.impurity
    return type(node), len(node.children), node.feature, asks, node.counts, *rest


def _records(tree: Tree[L]) -> Iterator[tuple[object, ...]]:
    return map(record, preorder(tree, attrgetter("children")))


def _from_records(schema: Schema[L], records: list[tuple[Callable[..., Tree[L]], int, *tuple[object, ...]]]) -> Tree[L]:
    built: list[Tree[L]] = []
    for kind, width, *fields in reversed(records):
        if not width:
            label, counts, *rest = fields
            built.append(kind(label, counts, schema, *rest))
        else:
            feature, asks, counts, *rest = fields
            children = tuple([built.pop() for _ in range(width)])
            built.append(kind(feature, asks, children, counts, schema, *rest))
    return built[0]


def _hash(tree: Tree[L]) -> int:
    return hash((tree.schema, *map(hash, _records(tree))))


def _repr(tree: Tree[object] | str) -> Iterator[str]:
    return (piece for piece in preorder(tree, _pieces_of_repr) if isinstance(piece, str))


def _pieces_of_repr(node: Tree[object] | str) -> list[Tree[object] | str]:
    if isinstance(node, str):
        return []
    if isinstance(node, Leaf):
        return [f"Leaf(label={node.label!r}, counts={node.counts}{_given(node, 'inherited', 'impurity')})"]
    asks = f"threshold={node.threshold!r}" if isinstance(node, ThresholdSplit) else f"values={node.values}"
    children = [piece for child in node.children for piece in (child, ", ")][:-1]
    opening = f"{type(node).__name__}(feature={node.feature!r}, {asks}, children=("
    return [opening, *children, f"), counts={node.counts}{_given(node, 'missing', 'surrogates', 'value', 'impurity')})"]


def _given(node: Tree[object], *names: str) -> str:
    """Those of a node's optional fields that it has, as arguments."""
    return "".join(f", {name}={getattr(node, name)!r}" for name in names if getattr(node, name) not in (None, ()))
