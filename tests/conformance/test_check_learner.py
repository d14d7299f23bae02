import ast
import subprocess
import sys
from functools import partial

import pytest

import ptree
from ptree.testing import check_learner
from tests.peers.sklearn.compare import needs_1_9

from .learner import answer


def dataset(case):
    names = [feature["name"] for feature in case["features"]]
    discrete = [feature["name"] for feature in case["features"] if feature["kind"] == "discrete"]
    return ptree.dataset(case["rows"], case["labels"], case["weights"], names, discrete, case["classes"])


def test_ptree_itself_passes():
    def learner(case):
        return ptree.build(dataset(case), ptree.Options(**case["options"]))

    assert check_learner(learner, ptree.C45, canonical=True, generated=40).counts["passed"] > 100


def test_a_failure_has_the_smallest_table_and_a_call_that_replays_it():
    faulty = partial(answer, fault="feature used once a path")
    with pytest.raises(AssertionError, match="A right tree:") as failure:
        check_learner(faulty, "cart", only="generated/medium/*", max_failures=1)
    call, *_ = (line.strip() for line in str(failure.value).splitlines() if "check_learner(" in line)
    case = ast.parse(call).body[0].value.keywords[0].value.value
    with pytest.raises(AssertionError, match="1 wrong"):
        check_learner(faulty, case=case)
    assert check_learner(answer, case=case).ok


def test_exceptions_skips_and_endless_loops_are_told_apart():
    def learner(case):
        while case["options"]["criterion"] == "gini":
            pass
        raise NotImplementedError if case["options"]["criterion"] == "gain" else KeyError("oops")

    with pytest.raises(AssertionError, match="0 passed, 1 skipped, 1 crashed, 1 timed out") as failure:
        check_learner(learner, only="build/one-row/*", timeout=0.2, shrink_seconds=0, max_failures=9)
    assert "KeyError: 'oops'" in str(failure.value)


@needs_1_9
def test_scikit_learn_passes_as_itself_and_not_with_another_criterion():
    from sklearn.tree import DecisionTreeClassifier

    from ptree.peers import sklearn

    def learner(case, **changes):
        data = dataset(case)
        model = DecisionTreeClassifier(random_state=0, **case["options"] | changes)
        return sklearn.load(model.fit(data.cells.T, data.labels, data.weights), data)

    assert check_learner(learner, "sklearn", generated=60).counts["passed"] > 70
    with pytest.raises(AssertionError, match="WRONG"):
        check_learner(partial(learner, criterion="gini"), "sklearn", max_failures=1, shrink_seconds=0)


@pytest.mark.parametrize("peer", ["j48", "rpart"])
def test_a_peer_gets_its_own_options_and_is_judged_by_them(peer):
    def learner(case, finish=True):
        dialect = ptree.peers.dialect(case["algorithm"], **case["options"])
        tree = ptree.build(dataset(case), dialect)
        return dialect.finish(tree, dataset(case)) if finish else tree

    assert check_learner(learner, peer, generated=40, exclude="*/borrowed/*").counts["passed"] == 40
    with pytest.raises(AssertionError, match="WRONG"):
        check_learner(partial(learner, finish=False), peer, max_failures=1, shrink_seconds=0)


def test_the_strategies_are_there_and_only_they_need_hypothesis():
    assert ptree.testing.datasets is ptree.testing.strategies.datasets
    script = "import sys; sys.modules['hypothesis'] = None; import ptree.testing as t; print('loaded'); t.datasets"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "loaded\n"
    assert "'.[testing]'" in done.stderr
