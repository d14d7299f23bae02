"""Random tables and scikit-learn models with random settings, for the audit of whole models.

`python -m tests.peers.sklearn.models 2000` audits that many, and prints each one that does not pass.
"""

import sys
import warnings
from collections import Counter

import numpy as np
from sklearn import ensemble, tree

import ptree

FAMILIES = "DecisionTree", "ExtraTree", "RandomForest", "ExtraTrees", "GradientBoosting"


def unfitted(family, regression, **params):
    module = tree if family.endswith("Tree") else ensemble
    size = {} if module is tree else {"n_estimators": 3}
    return getattr(module, family + ("Regressor" if regression else "Classifier"))(
        **{"random_state": 0} | size | params
    )


def column(rng, rows):
    kinds = [
        lambda: rng.normal(size=rows),
        lambda: rng.normal(size=rows).round(1),
        lambda: rng.integers(0, 2, rows),
        lambda: rng.integers(0, 5, rows),
        lambda: rng.random(rows) < 0.05,
        lambda: np.ones(rows),
        lambda: rng.lognormal(10, 4, rows),
        lambda: rng.integers(0, 8, rows) * 6e-8,  # some neighbours are too near for a cut
    ]
    return kinds[rng.integers(len(kinds))]().astype(np.float64)


def random_settings(rng, family, regression, classes):
    def pick(*choices):
        return choices[rng.integers(len(choices))]

    optional = {
        "max_features": pick(1, 2, "sqrt", "log2", 0.6, None),
        "max_depth": pick(1, 3, 6),
        "min_samples_leaf": pick(2, 5, 0.04),
        "min_samples_split": pick(5, 0.1),
        "min_weight_fraction_leaf": pick(0.02, 0.1),
        "min_impurity_decrease": pick(1e-3, 1e-2),
        "max_leaf_nodes": pick(4, 12),
        "ccp_alpha": pick(1e-3, 2e-2) * ("Extra" not in family),  # with random thresholds, it is undecided
    }
    if family == "GradientBoosting":
        losses = ["absolute_error", "quantile"] if regression else ["exponential" if classes == 2 else "log_loss"]
        optional |= {"loss": pick(*losses), "learning_rate": pick(0.5, 2.0), "n_estimators": 12, "init": "zero"}
    elif regression:
        optional["criterion"] = pick("poisson", "absolute_error")
    else:
        balanced = "balanced" if family.endswith("Tree") else pick("balanced", "balanced_subsample")
        optional |= {"criterion": "entropy", "class_weight": pick(balanced, {0: 3.5})}
    if family in ("RandomForest", "ExtraTrees") and rng.random() < 0.4:
        optional |= pick({"bootstrap": family == "ExtraTrees"}, {"bootstrap": True, "max_samples": 0.6})
    common = "max_features", "bootstrap", "max_samples", "criterion", "loss", "class_weight"
    chosen = {name: value for name, value in optional.items() if rng.random() < (0.4 if name in common else 0.12)}
    return chosen | {"bootstrap": True} if "max_samples" in chosen else chosen


def random_case(seed, most_rows=300, missing=True):
    """A fitted model and its table."""
    rng = np.random.default_rng(seed)
    family, classes, rows = FAMILIES[seed % len(FAMILIES)], rng.choice([0, 2, 4]), rng.integers(20, most_rows)
    X = np.column_stack([column(rng, rows) for _ in range(rng.integers(1, 9))])
    signal = (X.argsort(axis=0).argsort(axis=0) / rows) @ rng.random(X.shape[1]) + rng.normal(0, 0.3, rows)
    y = signal.argsort().argsort() * classes // rows if classes else np.abs(signal).round(rng.choice([0, 1, 9])) + 0.1
    weights = [None, None, rng.integers(0, 4, rows) + np.eye(rows)[0], rng.lognormal(size=rows)][rng.integers(4)]
    model = unfitted(family, not classes, random_state=seed, **random_settings(rng, family, not classes, classes))
    if rng.random() < 0.5 and missing and model.__sklearn_tags__().input_tags.allow_nan:
        X[rng.random(X.shape) < rng.choice([0, 0.05, 0.4], X.shape[1])] = np.nan
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model.fit(X, y, sample_weight=weights)
    return model, ptree.dataset(X, y, weights, regression=not classes)


if __name__ == "__main__":
    outcomes, nodes = Counter(), 0
    for seed in range(int(sys.argv[1])):
        model, data = random_case(seed, missing="--complete" not in sys.argv)
        result = ptree.peers.audit(model, data)
        outcomes[result.outcome] += 1
        nodes += result.nodes
        if not result:
            print(seed, model, result, sep="\n")
    print(dict(outcomes), f"{nodes:,} nodes")
