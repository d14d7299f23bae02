"""A learner: the steps of growing a tree, as a value."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, TypeAlias, TypeVar, cast, get_args

from attrs import evolve, field, frozen

from ptree.arrays import Floats
from ptree.data.dataset import Dataset
from ptree.spec.candidates import Candidates
from ptree.spec.leaves import leaf_for
from ptree.spec.options import Options
from ptree.spec.partition import Node, partition
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import Test
from ptree.tree.schema import Feature, L

R = TypeVar("R")

StepName: TypeAlias = Literal["stop", "candidates", "score", "choose", "partition", "leaf", "prepare"]


class TextbookStep(partial[R]):
    """A function of `growing.textbook` with its options filled in. Unlike plain partials, two of them can be equal."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TextbookStep) and (self.func, self.args) == (other.func, other.args)

    def __hash__(self) -> int:
        return hash((self.func, self.args))


class Choice(NamedTuple):
    """The test that a learner takes at a node, and its score."""

    test: Test
    score: float


class Partition(Protocol):
    def __call__(self, node: Node[L], test: Test, /) -> Sequence[Node[L] | None]: ...


class MakeLeaf(Protocol):
    def __call__(self, node: Node[L], /) -> Leaf[L]: ...


if TYPE_CHECKING:

    def _as_leaf_step(step: MakeLeaf | Callable[[Node[float]], Leaf[object]]) -> MakeLeaf:
        """Lets a type checker accept a `leaf` step that is written for numeric targets only."""
        return cast(MakeLeaf, step)
else:
    _as_leaf_step = None  # at run time there is nothing to convert


class Prepare(Protocol):
    def __call__(self, data: Dataset[L], /) -> Dataset[L]: ...


@frozen(kw_only=True)
class Learner:
    """The steps of growing a tree, each a plain function. Start from `ptree.learner(options)`, and change some.

    >>> import attrs, ptree
    >>> cart = ptree.learner(ptree.CART)
    >>> mine = attrs.evolve(cart, stop=lambda node: cart.stop(node) or len(node.rows) < 3)
    >>> data = ptree.dataset([[1], [2], [3]], list("aba"))
    >>> ptree.size(ptree.build(data, cart)), ptree.size(ptree.build(data, mine))
    (5, 3)
    """

    stop: Callable[[Node[object]], object]
    """Is this node a leaf, whatever its candidates? Any true answer will do; a `Stop` tells `explain` the reason."""
    candidates: Callable[[Node[object], Feature], Iterable[Candidates]]
    """The ways to split a node on one feature, in batches."""
    score: Callable[[Node[object], Candidates], Floats]
    """What each candidate of a batch is worth. Minus infinity rules one out. The textbook's `choose` takes none that
    is below `min_gain`, and so none below 0."""
    choose: Callable[[Node[object], Iterable[Candidates]], Choice | None]
    """The one to take, of all the node's scored candidates, or `None` for a leaf."""
    partition: Partition
    """The node below each branch of a test, or `None` where no row goes."""
    leaf: MakeLeaf = field(converter=_as_leaf_step)
    """The leaf for a node's rows. For a numeric target it may be a function from `Node[float]` to `Leaf[float]`."""
    prepare: Prepare
    """The table as the learner sees it. Raises `PtreeError` if it cannot take it."""
    max_leaves: int | None = None
    """If given, the tree grows best first (rule 18)."""

    def is_textbook(self, name: StepName) -> bool:
        """Whether a step is the textbook's own function of that name, under any options."""
        step = getattr(self, name)
        if isinstance(step, TextbookStep):
            return step.func.__name__ == name
        return (name, step) in [("partition", partition), ("leaf", leaf_for)]

    def textbook_options(self, *steps: StepName) -> Options | None:
        """The options under which the named steps are the textbook's own. By default this asks about all the steps.

        The answer is `None` if one of the steps was replaced or wrapped, or if two come from different options.
        `partition` and `leaf` are the same under all options, so name at least one other step with them.

        >>> import attrs, ptree
        >>> mine = attrs.evolve(ptree.learner(ptree.CART), stop=lambda node: node.depth == 2)
        >>> mine.textbook_options("score", "choose") == ptree.CART, mine.textbook_options("stop")
        (True, None)
        """
        names = steps or get_args(StepName)
        if not all(map(self.is_textbook, names)):
            return None
        found: list[Options] = [step.args[0] for name in names if isinstance(step := getattr(self, name), TextbookStep)]
        if not found or any(options != found[0] for options in found):
            return None
        return found[0] if found[0].max_leaves == self.max_leaves else evolve(found[0], max_leaves=self.max_leaves)


class Dialect(ABC):
    """The options of another program, such as J48. They can take the place of `Options`."""

    __slots__ = ()

    @property
    @abstractmethod
    def learner(self) -> Learner:
        """How that program grows a tree."""

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        """The steps, such as pruning, that it then runs on the tree that `build` gives."""
        return tree

    def shortcut(self, data: Dataset[L]) -> Tree[L] | None:
        """The learner's tree for prepared data, if the engine can grow it."""
        return None
