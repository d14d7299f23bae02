"""ptree as a scikit-learn classifier. It needs the `sklearn` extra."""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, Self, TypeAlias, cast
from warnings import warn

import numpy as np
from attrs import evolve, fields
from numpy.typing import NDArray

import ptree
from ptree.analysis.folds import hold_out
from ptree.arrays import Floats, Indices
from ptree.data.columns import UnusableType
from ptree.data.infer import Weights
from ptree.data.labels import Series
from ptree.data.table import Rows, Table, check_indexes, is_frame, named_columns, read_codes, table
from ptree.data.values import plain
from ptree.errors import PtreeError
from ptree.pruning.cost_complexity import Cost
from ptree.spec.options import PRESETS, Criterion

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "ptree.estimator needs scikit-learn: install ptree with its sklearn extra, or pip install scikit-learn",
        name=error.name,
    ) from error

__all__ = ["TreeClassifier"]

Labels: TypeAlias = Iterable[object] | Series

if TYPE_CHECKING:
    # scikit-learn has no types, and on a subclass of an untyped class every attribute passes, even a misspelt one.
    class _Classifier:
        def get_params(self, deep: bool = True) -> dict[str, object]: ...
        def set_params(self, **params: object) -> Self: ...
        def set_fit_request(self, *, sample_weight: bool | str | None) -> Self: ...
        def set_score_request(self, *, sample_weight: bool | str | None) -> Self: ...
        def score(self, X: Rows, y: Labels, sample_weight: Weights | None = None) -> float: ...
else:

    class _Classifier(ClassifierMixin, BaseEstimator):
        def __sklearn_tags__(self):
            tags = super().__sklearn_tags__()
            tags.input_tags.allow_nan = True
            return tags


class TreeClassifier(_Classifier):
    """A decision tree that takes text, categories and gaps as they are.

    - `algorithm` is a preset of `ptree.Options`. Any of the next seven that is not `None` changes the field of that
      name; `discrete_split` changes `Options.discrete`.
    - `discrete`: columns of numbers that hold categories, by name or position.
    - `prune="error-based"` reads `confidence` and `subtree_raising`.
    - `prune="cost-complexity"` reads `alpha` and `cost`. With no `alpha`, it is chosen on 10 `folds`.
    - `prune="pre"` and `"reduced-error"` keep one of 3 `folds` out of growing, and prune on it.
    - `random_state` deals the folds. Nothing else is random.

    >>> rows = [{"outlook": "sunny", "wind": 3}, {"outlook": "rain", "wind": None}, {"outlook": "sunny", "wind": 9}]
    >>> model = TreeClassifier(max_depth=2).fit(rows, ["yes", "no", "yes"])
    >>> model.predict([{"wind": 5, "outlook": "rain"}]).tolist(), model.tree_.feature
    (['no'], 'outlook')
    """

    tree_: ptree.Tree[object]
    """The tree, for all of ptree's functions."""
    classes_: NDArray[np.generic]
    """Sorted, as scikit-learn expects. They are the tree's classes, and the columns of `predict_proba`."""
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    """Only if the columns had names."""
    feature_importances_: Floats

    def __init__(
        self,
        algorithm: Literal["id3", "c45", "cart"] = "cart",
        *,
        criterion: Criterion | None = None,
        discrete_split: Literal["multiway", "one_vs_rest", "subset"] | None = None,
        average_gain_filter: bool | None = None,
        max_depth: int | None = None,
        min_branch_weight: float | None = None,
        min_gain: float | None = None,
        min_split_rows: float | None = None,
        discrete: Collection[str | int] = (),
        prune: Literal["pre", "reduced-error", "error-based", "cost-complexity"] | None = None,
        confidence: float = 0.25,
        subtree_raising: bool = True,
        alpha: float | None = None,
        cost: Cost = "error",
        folds: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.algorithm = algorithm
        self.criterion = criterion
        self.discrete_split = discrete_split
        self.average_gain_filter = average_gain_filter
        self.max_depth = max_depth
        self.min_branch_weight = min_branch_weight
        self.min_gain = min_gain
        self.min_split_rows = min_split_rows
        self.discrete = discrete
        self.prune = prune
        self.confidence = confidence
        self.subtree_raising = subtree_raising
        self.alpha = alpha
        self.cost = cost
        self.folds = folds
        self.random_state = random_state

    def fit(self, X: Rows, y: Labels, sample_weight: Weights | None = None) -> Self:
        """Grow the tree and prune it."""
        options = self._options()
        check_indexes(X=X, y=y, sample_weight=sample_weight)
        source = _table(X)
        labels = _labels(y)
        classes = np.unique(labels)
        if hasattr(sample_weight, "__array__") and not isinstance(sample_weight, Iterable):
            sample_weight = np.asarray(sample_weight)
        data = ptree.dataset(
            cast(Rows, source), labels, sample_weight, discrete=self.discrete, classes=classes, label_type=object
        )
        self.tree_ = self._learn(data, options)
        self.classes_ = classes
        self.n_features_in_ = len(data.features)
        self.feature_importances_ = np.array(list(ptree.importances(self.tree_, options.criterion).values()))
        if source.named:
            self.feature_names_in_ = np.array(data.features, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def predict(self, X: Rows) -> NDArray[np.generic]:
        """The label of each row."""
        source = self._rows(X)
        return np.array(ptree.predict(self.tree_, source), self.classes_.dtype)

    def predict_proba(self, X: Rows) -> Floats:
        """Rows x classes, in the order of `classes_`."""
        source = self._rows(X)
        return ptree.predict_proba(self.tree_, source)

    def apply(self, X: Rows) -> Indices:
        """The position in `ptree.leaves(tree_)` of the leaf that each row reaches."""
        source = self._rows(X)
        return ptree.leaf_indices(self.tree_, source)

    def _options(self) -> ptree.Options:
        if self.algorithm not in tuple(PRESETS):
            raise PtreeError(f"algorithm must be 'id3', 'c45' or 'cart', not {self.algorithm!r}")
        given = {each.name: getattr(self, each.name, None) for each in fields(ptree.Options)}
        given["discrete"] = self.discrete_split
        return evolve(PRESETS[self.algorithm], **{name: value for name, value in given.items() if value is not None})

    def _learn(self, data: ptree.Dataset[object], options: ptree.Options) -> ptree.Tree[object]:
        match self.prune:
            case None if self.alpha is not None:
                raise PtreeError("alpha prunes only with prune='cost-complexity'")
            case None:
                return ptree.build(data, options)
            case "error-based":
                return ptree.prune_error_based(ptree.build(data, options), data, self.confidence, self.subtree_raising)
            case "cost-complexity" if self.alpha is not None:
                return ptree.prune_cost_complexity(ptree.build(data, options), self.alpha, self.cost)
            case "cost-complexity":
                folds = 10 if self.folds is None else self.folds
                return ptree.choose_alpha(data, options, folds=folds, seed=self.random_state, cost=self.cost).tree
            case "pre" | "reduced-error":
                training, validation = next(hold_out(data, 3 if self.folds is None else self.folds, self.random_state))
                prune = ptree.pre_prune if self.prune == "pre" else ptree.prune_reduced_error
                return prune(ptree.build(training, options), validation)
        raise PtreeError(
            f"prune must be None, 'pre', 'reduced-error', 'error-based' or 'cost-complexity', not {self.prune!r}"
        )

    def _rows(self, X: Rows) -> Table:
        """Columns are matched by name if both they and the training columns have names, and else by position."""
        check_is_fitted(self)
        names = self.tree_.schema.names
        fitted_names = getattr(self, "feature_names_in_", ())
        source = _table(X, names if hasattr(self, "feature_names_in_") else None)
        # In scikit-learn's words, which its users filter by. To it, the numbers that pandas gives columns are no names.
        had, has = (not all(map(str.isdecimal, each)) for each in (fitted_names, source.names * source.named))
        if had != has:
            given, fitted = ("has", "without") if has else ("does not have valid", "with")
            warn(f"X {given} feature names, but {type(self).__name__} was fitted {fitted} feature names", stacklevel=3)
        if len(source.columns) != len(names):
            raise PtreeError(
                f"X has {len(source.columns)} features, but {type(self).__name__} is expecting {len(names)} features "
                "as input"
            )
        return source.renamed(names)


def _table(X: Rows, only: Sequence[str] | None = None) -> Table:
    """Lists and frames are read as they are, since NumPy would turn the numbers beside a text into text."""
    if not isinstance(X, list | tuple) and not is_frame(X) and not named_columns(X, whole=False):
        checked = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
        X = X if isinstance(X, np.ma.MaskedArray) else checked
    try:
        return table(X, only)
    except UnusableType as error:  # in the words that scikit-learn's users, and its checks, look for
        raise UnusableType(f"each cell of the X argument must be a string, a number or a boolean: {error}") from None


def _labels(y: Labels) -> NDArray[np.generic]:
    """The labels as an array of their own type, whatever a table held them in."""
    if y is None:
        raise PtreeError("TreeClassifier requires y to be passed, but the target y is None")
    if not isinstance(y, Iterable) or np.ndim(cast(Sequence[float], y)) != 1 or isinstance(y, np.ndarray):
        y = column_or_1d(y, warn=True)
    found = read_codes("y", y)
    if (found.codes < 0).any():
        raise PtreeError(f"y has a missing label (None or NaN) in row {found.codes.argmin()} (counting from 0)")
    if len({isinstance(label, str) for label in found.values}) > 1:
        raise PtreeError("y mixes text with numbers; use one type")
    values = [plain(label) if isinstance(label, str) else label for label in found.values]  # NumPy garbles a str Enum
    labels: NDArray[np.generic] = np.array(values)[found.codes]
    try:
        check_classification_targets(labels)
    except ValueError as error:
        raise PtreeError(f"{error} Labels must be text, whole numbers or booleans.") from None
    return labels
