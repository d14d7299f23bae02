"""10-fold accuracy and leaf counts of the pruned presets and the three real peers, on the same folds.

Run `python -m benchmarks.accuracy` from the project's root, after `.ci/install-weka` and `.ci/install-rpart`.
"""

import warnings
from functools import partial
from statistics import fmean

import attrs
import numpy as np
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

import ptree
from ptree.files import read_arff
from tests.peers.rpart import runner as rpart
from tests.peers.weka.runner import EXAMPLES, real_j48

SETS = (
    *("breast-cancer", "credit-g", "diabetes", "glass", "ionosphere"),
    *("iris", "labor", "segment-challenge", "soybean", "vote"),
)
SEED = 0


def folds(data):
    """Stratified pairs of training and test rows."""
    splitter = StratifiedKFold(10, shuffle=True, random_state=SEED)
    return [(data.take(train), data.take(test)) for train, test in splitter.split(data.targets, data.targets)]


# Each learner takes the folds, and gives the predicted labels and the number of leaves for each.


def ours(learn, pairs):
    trees = [(learn(train), test) for train, test in pairs]
    return [(ptree.predict(tree, test), len(ptree.leaves(tree))) for tree, test in trees]


def pruned_c45(data):
    return ptree.prune_error_based(ptree.build(data, attrs.evolve(ptree.C45, min_branch_weight=2)), data)


def pruned_cart(data):
    return ptree.choose_alpha(data, ptree.CART, folds=10, seed=SEED).tree


def j48(fit, pairs):
    results = [(fit(train, queries=test), train.classes) for train, test in pairs]
    return [
        ([classes[label] for label in result.labels], sum(feature is None for feature, _, _ in result.nodes))
        for result, classes in results
    ]


def scikit_learn(pairs):
    models = [
        (DecisionTreeClassifier(random_state=SEED).fit(one_hot(train), train.labels), test) for train, test in pairs
    ]
    return [(model.predict(one_hot(test)).tolist(), model.get_n_leaves()) for model, test in models]


def one_hot(data):
    """A column for each discrete value, since scikit-learn takes only numbers. A gap stays NaN."""
    columns = []
    for feature, cells in zip(data.schema.features, data.cells, strict=True):
        if isinstance(feature, ptree.Discrete):
            columns += [np.where(np.isnan(cells), np.nan, cells == code) for code in range(len(feature.values))]
        else:
            columns.append(cells)
    return np.column_stack(columns)


def r_rpart(pairs):
    return [
        (fit.labels, fit.leaves) for fit in rpart.run([rpart.Job(train, None, test.cells) for train, test in pairs])
    ]


def score(answers, pairs):
    """The percentage of all rows predicted rightly, and the mean number of leaves."""
    right = [
        a == b
        for (labels, _), (_, test) in zip(answers, pairs, strict=True)
        for a, b in zip(labels, test.labels, strict=True)
    ]
    return 100 * fmean(right), fmean(leaves for _, leaves in answers)


def print_row(name, scores):
    print("|", " | ".join([name, *(f"{accuracy:.1f} ({leaves:.0f})" for accuracy, leaves in scores)]), "|", flush=True)


def main():
    warnings.filterwarnings("ignore", "The least populated class")  # glass and soybean have classes of under 10 rows
    with real_j48() as fit:
        learners = {
            "pruned C4.5": partial(ours, pruned_c45),
            "pruned CART": partial(ours, pruned_cart),
            "J48": partial(j48, fit),
            "scikit-learn": scikit_learn,
            "rpart": r_rpart,
        }
        print("| Set |", " | ".join(learners), "|\n|---" + "|--:" * len(learners) + "|")
        table = []
        for name in SETS:
            pairs = folds(read_arff(EXAMPLES / f"{name}.arff"))
            table.append([score(learner(pairs), pairs) for learner in learners.values()])
            print_row(name, table[-1])
        print_row("**Mean**", np.mean(table, axis=0))


if __name__ == "__main__":
    main()
