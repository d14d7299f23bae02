"""Cross-validation: learn from all the folds but one, and predict that one."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, cast

import numpy as np
from attrs import evolve, field, frozen

from ptree.analysis.evaluation import Evaluation, evaluate, pooled
from ptree.analysis.folds import Folds, held_out, new_values, without
from ptree.arrays import Floats, Mask
from ptree.data.dataset import Dataset
from ptree.data.values import matcher
from ptree.engine.segments import blocks
from ptree.errors import PtreeError
from ptree.formats.wording import percent
from ptree.growing import Algorithm, Dialect, Learner, Options, Progress, build, build_many, or_default
from ptree.prediction import predict, predict_proba
from ptree.tree.ensemble import Model
from ptree.tree.nodes import Tree
from ptree.tree.schema import L, L_co, T


@frozen
class CrossValidation(Generic[L_co]):
    """How a learner did on the rows that it had not seen."""

    folds: tuple[Evaluation[L_co], ...]
    """The folds are in the order of their first rows."""
    predictions: tuple[L_co, ...] = field(default=(), eq=False, repr=False)
    """In row order: each row's label or number, from the tree that did not see the row."""
    _probabilities: Floats | None = field(default=None, eq=False, repr=False, alias="probabilities")

    @property
    def probabilities(self) -> Floats:
        """Rows x classes, in the order of `data.classes`, from the same trees as `predictions`."""
        if self._probabilities is None:
            raise PtreeError("there are no probabilities, as the target is a number or the trees have no counts")
        return self._probabilities

    @property
    def overall(self) -> Evaluation[L_co]:
        """All the folds together. Its AUC is the mean of the folds' AUCs."""
        return pooled(self.folds)

    @property
    def accuracy(self) -> float:
        return self.overall.accuracy

    @property
    def auc(self) -> float:
        return self.overall.auc

    @property
    def brier(self) -> float:
        return self.overall.brier

    @property
    def error(self) -> float:
        return self.overall.error

    def __str__(self) -> str:
        return self.to_text()

    def to_text(self, by_class: bool = False) -> str:
        """The range of the folds' figures, and the text of `overall`."""
        figures = sorted(fold.root_mean_squared_error if fold.errors else fold.accuracy for fold in self.folds)
        low, high = (f"{each:.4g}" if self.folds[0].errors else percent(each) for each in (figures[0], figures[-1]))
        return f"{len(self.folds)} folds, from {low} to {high}\n{self.overall.to_text(by_class)}"


def cross_validate(
    data: Dataset[L],
    learner: Algorithm | Callable[[Dataset[L]], Model[L]] | None = None,
    *,
    folds: Folds = 10,
    seed: int | None = None,
    progress: Progress = None,
) -> CrossValidation[L]:
    """Hold out each fold in turn, learn from the other folds, and evaluate on the held-out rows.

    `learner` is options, a `Learner`, a peer's dialect (with its pruning), or your own function from training data to a
    tree or an ensemble. By default it is `ID3`, or `REGRESSION` if the target is a number.

    `folds` is a number, which needs a `seed`, or the name of each row's fold. The rows of one of the data's `groups`
    are held out together, and so are copies of a row. With a number of folds, a table that has repeated ids but no
    `groups` is refused, and so are weights that form a table of counts. `progress` is as in `build`.

    >>> import ptree
    >>> data = ptree.dataset([[x] for x in range(8)], list("aaaabbbb"))
    >>> result = cross_validate(data, ptree.CART, folds=[0, 1] * 4)
    >>> result.accuracy, "".join(result.predictions)
    (0.875, 'aaaaabbb')
    """
    held = held_out(data, folds, seed)
    held[0] = held[0] | (data.weights == 0)  # no tree sees these rows, so any tree can predict them
    evaluations, predictions = [], np.empty(len(data), object)
    probabilities: Floats | None = np.zeros((len(data), len(data.classes)))
    for rows, (model, own) in zip(held, _fold_models(data, held, learner, progress), strict=True):
        evaluations.append(evaluation := evaluate(model, own))
        predictions[rows] = np.fromiter(predict(model, own), object, len(own))
        if probabilities is None or not evaluation.probability_scores:
            probabilities = None
        else:
            probabilities[rows] = _probabilities_of(data.classes, model, own)
    if probabilities is not None:
        probabilities.flags.writeable = False
    return CrossValidation(tuple(evaluations), tuple(predictions.tolist()), probabilities)


def _probabilities_of(classes: Sequence[object], model: Model[object], rows: Dataset[object]) -> Floats:
    """A caller's function may return a model that orders the classes differently, or lacks some."""
    own, position = predict_proba(model, rows), matcher(model.schema.classes)
    columns = [own.shape[1] if (found := position(label)) is None else found for label in classes]
    return np.column_stack([own, np.zeros(len(own))])[:, columns]


def _fold_models(
    data: Dataset[L],
    held: list[Mask],
    learner: Algorithm | Callable[[Dataset[L]], Model[L]] | None,
    progress: Progress,
) -> Iterator[tuple[Model[L], Dataset[L]]]:
    if isinstance(learner, Options | Learner) or not (callable(learner) or isinstance(learner, Dialect)):
        grown = fold_trees(data, held, or_default(learner, data), progress)
        yield from ((tree, cast(Dataset[L], own)) for tree, own in grown)
        return
    for rows in _in_turn(held, progress):
        training = without(data, rows)
        if isinstance(learner, Dialect):
            yield learner.finish(build(training, learner), training), data.take(rows)
        else:
            yield learner(training), data.take(rows)


def fold_trees(
    data: Dataset[L], held: list[Mask], options: Algorithm, progress: Progress = None
) -> Iterator[tuple[Tree[L], Dataset[L] | None]]:
    """For each fold, the unpruned tree of the other rows, and the fold's own rows if it has any."""
    if isinstance(options, Dialect):  # a peer's tree can depend on values that no row has
        for rows in _in_turn(held, progress):
            yield build(without(data, rows), options), data.take(rows) if rows.any() else None
        return
    for block in blocks(len(held), len(data)):
        step = part_of(progress, block.start / len(held), min(block.stop / len(held), 1))
        trees = build_many(data, [data.weights * ~rows for rows in held[block]], options, progress=step)
        for tree, rows in zip(trees, held[block], strict=True):
            # The tree's schema lists values that only held-out rows have. They must go as unseen values do (rule 9.2).
            cells = data.cells[:, rows]
            for j, new in new_values(data, rows):
                cells[j, np.isin(cells[j], new)] = np.nan
            yield tree, evolve(data.take(rows), cells=cells) if rows.any() else None


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of a step that takes the whole job from the share `start` to the share `stop`."""
    return progress and (lambda share: progress(start + share * (stop - start)))


def _in_turn(items: Sequence[T], progress: Progress) -> Iterator[T]:
    """The items. After each one, `progress` is told what share of them is done."""
    for done, item in enumerate(items, 1):
        yield item
        if progress:
            progress(done / len(items))
