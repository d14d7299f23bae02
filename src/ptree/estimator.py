"""ptree as a scikit-learn classifier and regressor. It needs the `sklearn` extra."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from math import ceil, fsum
from typing import TYPE_CHECKING, Any, Generic, Literal, Protocol, Self, TypeAlias, cast
from warnings import warn

import numpy as np
from attrs import evolve, fields_dict
from numpy.typing import NDArray

import ptree
from ptree.analysis.fit_checks import checked
from ptree.analysis.folds import hold_out
from ptree.analysis.groups import groups_of
from ptree.arrays import Floats, Indices
from ptree.data.columns import UnusableType
from ptree.data.infer import Weights
from ptree.data.labels import Series
from ptree.data.table import Rows, Table, check_indexes, is_frame, named_columns, read_codes, table
from ptree.data.values import is_amount, plain
from ptree.errors import PtreeError
from ptree.fitting import ClassWeight, Settings, fit_checked
from ptree.growing import Algorithm
from ptree.peers.inputs import is_whole
from ptree.pruning.cost_complexity import Cost
from ptree.spec.options import PRESETS, Criterion, DiscreteSplits, MissingPolicy, require
from ptree.spec.weights import LEAST_TOTAL_FOR_COUNTS
from ptree.tree.notation import TableSettings
from ptree.tree.schema import L, NumericCriterion

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, check_random_state, column_or_1d
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "ptree.estimator needs scikit-learn: install ptree with its sklearn extra, or pip install scikit-learn",
        name=error.name,
    ) from error

__all__ = ["TreeClassifier", "TreeRegressor"]

Labels: TypeAlias = Iterable[object] | Series

_SETTINGS_OF_FIT = ("max_leaves", "max_depth", "min_branch_rows", "costs")


class ByClass(Protocol):
    """A mapping to numbers, whatever the type of its keys: classes, or pairs of them."""

    def items(self) -> Iterable[tuple[object, float]]: ...


if TYPE_CHECKING:
    # scikit-learn has no types, and on a subclass of an untyped class every attribute passes, even a misspelt one.
    class _Base:
        def get_params(self, deep: bool = True) -> dict[str, object]: ...
        def set_params(self, **params: object) -> Self: ...
        def set_fit_request(
            self, *, sample_weight: bool | str | None = ..., groups: bool | str | None = ...
        ) -> Self: ...
        def set_score_request(self, *, sample_weight: bool | str | None) -> Self: ...
        def score(self, X: Rows, y: Labels, sample_weight: Weights | None = None) -> float: ...

    class _Classifier: ...

    class _Regressor: ...
else:
    _Classifier, _Regressor = ClassifierMixin, RegressorMixin

    class _Base(BaseEstimator):
        def __sklearn_tags__(self):
            tags = super().__sklearn_tags__()
            tags.input_tags.allow_nan = True
            tags.target_tags.positive_only = self.criterion == "poisson"
            return tags


# A dataclass keeps its defaults on the class, so an estimator that was pickled before a parameter existed has it too.
@dataclass(kw_only=True, eq=False, repr=False)
class _Estimator(_Base, Generic[L]):
    """What the classifier and the regressor share."""

    criterion: Criterion | None = None
    discrete_split: DiscreteSplits | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_branch_rows: float | None = None
    min_branch_weight: float | None = None
    min_gain: float | None = None
    min_split_rows: float | None = None
    min_split_weight: float | None = None
    min_weight_fraction_leaf: float = 0.0
    missing_policy: MissingPolicy | None = None
    reuse_continuous: bool | None = None
    discrete: Collection[str | int] = ()
    prune: Literal["pre", "reduced-error", "error-based", "cost-complexity"] | None = None
    alpha: float | None = None
    folds: int | None = None
    random_state: int | np.random.RandomState | None = 0

    tree_: ptree.Tree[L] = field(init=False)
    """The tree, for all of ptree's functions."""
    n_features_in_: int = field(init=False)
    feature_names_in_: NDArray[np.object_] = field(init=False)
    """Only if the columns had names."""
    feature_importances_: Floats = field(init=False)

    def fit(self, X: Rows, y: Labels, sample_weight: Weights | None = None, groups: Labels | None = None) -> Self:
        """Grow the tree and prune it. If held-out rows choose its size, the rows of one of `groups` stay together."""
        for name in "min_branch_rows", "min_split_rows":
            if is_amount(rows := getattr(self, name)) and 0 < rows < 1:
                raise PtreeError(f"{name} is a number of rows, not {rows}; for a share, use min_weight_fraction_leaf")
        check_indexes(X=X, y=y, sample_weight=sample_weight, groups=groups)
        source = _table(X)
        if y is None:
            raise PtreeError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        if not isinstance(y, Iterable) or np.ndim(cast(Sequence[float], y)) != 1 or isinstance(y, np.ndarray):
            y = column_or_1d(y, warn=True)
        if hasattr(sample_weight, "__array__") and not isinstance(sample_weight, Iterable):
            sample_weight = np.asarray(sample_weight)
        self._fit(cast(Rows, source), y, sample_weight, groups)
        self.n_features_in_ = len(source.names)
        if source.named:
            self.feature_names_in_ = np.array(source.names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def apply(self, X: Rows) -> Indices:
        """The position in `ptree.leaves(tree_)` of the leaf that each row reaches."""
        source = self._rows(X)
        return ptree.leaf_indices(self.tree_, source)

    def _fit(self, X: Rows, y: Labels, weights: Weights | None, groups: Labels | None) -> None:
        raise NotImplementedError

    def _changes(self, data: ptree.Dataset[L]) -> dict[str, Any]:
        """The fields of `Options` that the parameters set."""
        given = {name: getattr(self, name, None) for name in fields_dict(ptree.Options)}
        given["discrete"], share = self.discrete_split, self.min_weight_fraction_leaf
        require(self, "min_weight_fraction_leaf", is_amount(share) and share <= 0.5, "from 0 to 0.5")
        if share:
            given["min_branch_weight"] = max(self.min_branch_weight or 0, share * fsum(data.weights))
        return {name: value for name, value in given.items() if value is not None}

    def _settings_for_fit(self, data: ptree.Dataset[L]) -> dict[str, Any]:
        """The arguments of `ptree.fit`. It chooses everything else itself, so any other parameter is refused."""
        changes = self._changes(data)
        pruning = [name for name in ("prune", "alpha", "folds") if getattr(self, name) is not None]
        if others := [name for name in (*changes, *pruning) if name not in _SETTINGS_OF_FIT]:
            name = {"discrete": "discrete_split"}.get(others[0], others[0])
            name = "min_weight_fraction_leaf" if self.min_weight_fraction_leaf else name
            raise PtreeError(f"algorithm='fit' takes no {name}; leave it out, or use algorithm='cart'")
        return changes

    def _learn(self, data: ptree.Dataset[L], given: ptree.Options, cost: Cost = "error") -> ptree.Tree[L]:
        options: Algorithm = given
        if self.min_weight_fraction_leaf and data.weights.sum() < 2 * LEAST_TOTAL_FOR_COUNTS:
            # A share is no number of cases, so rule 11.1 must not refuse it where weights sum to 1, as AdaBoost's do.
            without_share = ptree.learner(evolve(given, min_branch_weight=self.min_branch_weight or 0))
            options = evolve(ptree.learner(given), prepare=without_share.prepare)
        match self.prune:
            case None | "cost-complexity" if self.alpha is not None:
                return ptree.prune_cost_complexity(ptree.build(data, options), self.alpha, cost)
            case None:
                return ptree.build(data, options)
            case "cost-complexity":
                groups = groups_of(data.take(data.weights > 0)).max() + 1
                folds = min(10, max(2, int(groups))) if self.folds is None else self.folds
                return ptree.choose_alpha(data, options, folds=folds, seed=self._seed(), cost=cost).tree
            case "pre" | "reduced-error":
                training, validation = next(hold_out(data, 3 if self.folds is None else self.folds, self._seed()))
                prune = ptree.pre_prune if self.prune == "pre" else ptree.prune_reduced_error
                return prune(ptree.build(training, options), validation)
        raise PtreeError(
            "prune must be None, 'pre', 'reduced-error', 'cost-complexity' or, for classes, 'error-based', "
            f"not {self.prune!r}"
        )

    def _seed(self) -> int:
        state = self.random_state
        if state is None or state is cast(object, np.random) or isinstance(state, np.random.RandomState):
            return int(check_random_state(state).randint(2**31 - 1))
        require(self, "random_state", is_whole(state, 0), "None, a RandomState or a seed, a whole number of 0 or more")
        return state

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


@dataclass(eq=False, repr=False)
class TreeClassifier(_Classifier, _Estimator[object]):
    """A decision tree that takes text, categories and missing values as they are.

    - `algorithm` is a preset of `ptree.Options`. A parameter that is named like one of its fields changes it, unless it
      is `None`; `discrete_split` changes `Options.discrete`.
    - `algorithm="fit"` is `ptree.fit`, which chooses the tree's size. It reads `max_leaves`, `max_depth`,
      `min_branch_rows`, `class_weight` and `costs`.
    - `algorithm="j48"` grows and prunes as Weka does, and reads `min_branch_weight`, `confidence`, `subtree_raising`.
    - `min_weight_fraction_leaf` is `min_branch_weight` as a share of all the weight.
    - `discrete`: columns of numbers that hold categories, by name or position.
    - `class_weight`: `"balanced"`, or a factor for each class, as in `ptree.reweigh`.
    - Bagging and voting hand on the classes as 0, 1, ..., so `class_weight` and `costs` must name them so. An ensemble
      that averages probabilities does not see `costs` in its labels.
    - `prune="error-based"` reads `confidence` and `subtree_raising`.
    - `prune="cost-complexity"` reads `alpha` and `cost`. With no `alpha`, it is chosen on 10 `folds`.
    - `prune="pre"` and `"reduced-error"` keep one of 3 `folds` out of growing, and prune on it.
    - `random_state` assigns the rows to folds. Nothing else is random.

    >>> rows = [{"outlook": "sunny", "wind": 3}, {"outlook": "rain", "wind": None}, {"outlook": "sunny", "wind": 9}]
    >>> model = TreeClassifier(max_depth=2).fit(rows, ["yes", "no", "yes"])
    >>> model.predict([{"wind": 5, "outlook": "rain"}]).tolist(), model.tree_.feature
    (['no'], 'outlook')
    """

    algorithm: Literal["id3", "c45", "cart", "j48", "fit"] = "cart"
    _: KW_ONLY
    average_gain_filter: bool | None = None
    class_weight: Literal["balanced"] | ByClass | None = None
    costs: ByClass | None = None
    confidence: float = 0.25
    subtree_raising: bool = True
    cost: Cost = "error"

    classes_: NDArray[np.generic] = field(init=False)
    """Sorted, as scikit-learn expects. They are the tree's classes, and the columns of `predict_proba`."""

    def predict(self, X: Rows) -> NDArray[np.generic]:
        """The label of each row."""
        source = self._rows(X)
        return np.array(ptree.predict(self.tree_, source), self.classes_.dtype)

    def predict_proba(self, X: Rows) -> Floats:
        """Rows x classes, in the order of `classes_`."""
        source = self._rows(X)
        return ptree.predict_proba(self.tree_, source)

    def _fit(self, X: Rows, y: Labels, weights: Weights | None, groups: Labels | None) -> None:
        is_known = self.algorithm in ("id3", "c45", "cart", "j48", "fit")
        require(self, "algorithm", is_known, "'id3', 'c45', 'cart', 'j48' or 'fit'")
        classes = np.unique(labels := _labels(y))
        data = ptree.dataset(
            X, labels, weights, discrete=self.discrete, classes=classes, label_type=object, groups=groups
        )
        if data.named and (name := getattr(y, "name", None)) and str(name) not in data.features:
            data = evolve(data, schema=evolve(data.schema, reading=TableSettings(str(name))))
        factors = self._class_weight(data)
        criterion: Criterion = "gini"
        if self.algorithm == "fit":
            tree = fit_checked(checked(data), Settings(class_weight=factors, **self._settings_for_fit(data)))
        else:
            tree, criterion = self._build(data if factors is None else ptree.reweigh(data, factors))
        self.feature_importances_ = np.array(list(ptree.importances(tree, criterion).values()))
        self.tree_, self.classes_ = tree, classes

    def _build(self, data: ptree.Dataset[object]) -> tuple[ptree.Tree[object], Criterion]:
        """The pruned tree, and the criterion that grew it."""
        options = evolve(PRESETS.get(self.algorithm, ptree.C45), **self._changes(data))
        if self.algorithm == "j48":
            tree = self._j48(data)
        elif self.prune == "error-based":
            tree = ptree.prune_error_based(ptree.build(data, options), data, self.confidence, self.subtree_raising)
        else:
            tree = self._learn(data, options, self.cost)
        return tree, options.criterion

    def _class_weight(self, data: ptree.Dataset[object]) -> ClassWeight[object] | None:
        factors = self.class_weight
        if isinstance(factors, Mapping) and all(label in factors for label in data.classes):
            return {label: factors[label] for label in data.classes}  # a fold may lack a class
        return cast(ClassWeight[object] | None, factors)

    def _j48(self, data: ptree.Dataset[object]) -> ptree.Tree[object]:
        changes = self._changes(data)
        least = changes.pop("min_branch_weight", 2)
        if others := [*changes, *["prune"] * (self.prune not in (None, "error-based")), *["alpha"] * bool(self.alpha)]:
            raise PtreeError(f"algorithm='j48' has no {others[0].replace('discrete', 'discrete_split')}; use 'c45'")
        settings = {"confidence_factor": self.confidence, "subtree_raising": self.subtree_raising}
        return ptree.peers.weka.fit(data.take(data.weights > 0), "", min_num_obj=ceil(least), **settings)


@dataclass(kw_only=True, eq=False, repr=False)
class TreeRegressor(_Regressor, _Estimator[float]):
    """The same for a numeric target. Its options are those of `ptree.REGRESSION`, unless a parameter changes one.

    With `algorithm="fit"` it is `ptree.fit`, and reads `max_leaves`, `max_depth` and `min_branch_rows`.

    >>> model = TreeRegressor(max_depth=1).fit([["flat"], ["flat"], ["house"]], [100, 120, 300])
    >>> model.predict([["flat"], ["house"]]).tolist()
    [110.0, 300.0]
    """

    algorithm: Literal["cart", "fit"] = "cart"
    criterion: NumericCriterion | None = None
    prune: Literal["pre", "reduced-error", "cost-complexity"] | None = None

    def predict(self, X: Rows) -> Floats:
        """The number for each row."""
        source = self._rows(X)
        return np.array(ptree.predict(self.tree_, source), np.float64)

    def _fit(self, X: Rows, y: Labels, weights: Weights | None, groups: Labels | None) -> None:
        require(self, "algorithm", self.algorithm in ("cart", "fit"), "'cart' or 'fit'")
        data = ptree.dataset(X, y, weights, discrete=self.discrete, regression=True, groups=groups)
        if self.algorithm == "fit":
            self.tree_ = ptree.fit(data, **self._settings_for_fit(data))
        else:
            self.tree_ = self._learn(data, evolve(ptree.REGRESSION, **self._changes(data)))
        self.feature_importances_ = np.array(list(ptree.importances(self.tree_).values()))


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
