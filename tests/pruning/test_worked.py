"""Worked pruning, against the book, other programs, and the decisions carried out one at a time."""

import json
import pickle
from fractions import Fraction
from math import inf

import attrs
import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

import ptree
from ptree.cli import main
from tests.naive.pruning import extra_errors
from tests.pruning.cases import case, table
from tests.support import chain

ORDER = ["脐部", "色泽", "根蒂", "敲声", "纹理", "触感"]
FIGURE_4_5 = ptree.build(ptree.textbook.load("watermelon-2.0-train", features=ORDER, classes=["是", "否"]))
VALIDATION = ptree.textbook.load("watermelon-2.0-validation")
BOOK = f"textbook:watermelon-2.0-train --features {','.join(ORDER)} --classes 是,否"
HELD_OUT = "--validation textbook:watermelon-2.0-validation"
ON_VALIDATION = [ptree.pre_prune, ptree.prune_reduced_error]


def table_of(worked, *names):
    return [(each.test.feature, *(each.figures[name] for name in names), each.action) for each in worked.decisions]


def cut(node):
    if not node.children:
        return node
    if node.schema.regression:
        return ptree.Leaf(node.value, node.counts, node.schema, impurity=node.impurity)
    return ptree.leaf(node.counts, node.schema)


def test_figure_4_6():
    worked = ptree.explain_pruning(ptree.pre_prune, FIGURE_4_5, VALIDATION)
    assert table_of(worked, "before", "after") == [
        ("脐部", 3 / 7, 5 / 7, "keep"),
        ("色泽", 5 / 7, 4 / 7, "cut"),
        ("根蒂", 5 / 7, 5 / 7, "cut"),
    ]
    assert (worked.before, worked.after, ptree.size(worked.pruned)) == (3 / 7, 5 / 7, 4)


def test_figure_4_7():
    worked = ptree.explain_pruning(ptree.prune_reduced_error, FIGURE_4_5, VALIDATION)
    assert table_of(worked, "before", "after") == [  # the book's nodes 6, 5, 2, 3 and 1
        ("纹理", 3 / 7, 4 / 7, "cut"),
        ("色泽", 4 / 7, 4 / 7, "keep"),
        ("色泽", 4 / 7, 5 / 7, "cut"),
        ("根蒂", 5 / 7, 5 / 7, "keep"),
        ("脐部", 5 / 7, 3 / 7, "keep"),
    ]
    assert [each.where for each in worked.decisions[2:]] == ["脐部 = 凹陷", "脐部 = 稍凹", "the root"]
    assert (worked.before, worked.after, ptree.size(worked.pruned)) == (3 / 7, 5 / 7, 10)


def grown(kind, seed, gaps=0):
    """A tree with classes, costs or numbers, and rows to validate it on."""
    random = np.random.default_rng(seed)
    tables = [table(random, 40, gaps, [0.5, 1, 3], 3) for _ in range(2)]
    if kind in ("classes", "costs"):
        options = ptree.Options(costs={(0, 1): 4, (2, 0): 0.3} if kind == "costs" else None)
    else:
        options = ptree.Options(criterion=kind)
        targets = [data.targets + random.random(40) for data in tables]
        tables = [ptree.dataset(d.rows, y, d.weights, regression=True) for d, y in zip(tables, targets, strict=True)]
    return ptree.build(tables[0], options), tables[1]


KINDS = ["classes", "costs", "squared_error", "absolute_error", "poisson"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("pruner", ON_VALIDATION)
@pytest.mark.parametrize("seed", range(3))
def test_before_and_after_are_what_evaluate_gives(pruner, kind, seed):
    tree, validation = grown(kind, seed)
    worked, is_pre = ptree.explain_pruning(pruner, tree, validation), pruner is ptree.pre_prune

    def figure(tree):
        result = ptree.evaluate(tree, validation)
        return pytest.approx(result.accuracy if kind == "classes" else result.error)

    now = cut(tree) if is_pre else tree
    for each in worked.decisions:
        node = ptree.subtree(tree, each.path)
        stump = attrs.evolve(node, children=tuple(map(cut, node.children)))
        tried = ptree.replace(now, each.path, stump if is_pre else cut(node))
        assert (each.test, each.figures["before"], each.figures["after"]) == (node.test, figure(now), figure(tried))
        change = (each.figures["as_split"] - each.figures["as_leaf"]) / validation.weights.sum()
        assert each.figures["after"] - each.figures["before"] == pytest.approx(change if is_pre else -change)
        now = tried if each.action == ("keep" if is_pre else "cut") else now
    assert now == worked.pruned == pruner(tree, validation)
    assert (worked.before, worked.after) == (figure(tree), figure(now))


@pytest.mark.parametrize("pruner", ON_VALIDATION)
def test_a_divided_row_is_scored_in_fragments(pruner):
    tree = ptree.build(ptree.dataset([[1], [2], [2], [2]], list("abbb")))
    worked = ptree.explain_pruning(pruner, tree, ptree.dataset([[None], [1]], ["b", "a"]))
    assert table_of(worked, "as_leaf", "as_split") == [("x0", 1, 1.75, "keep")]
    assert "divided" in str(worked)


def test_an_infinite_loss_leaves_no_trace_once_it_is_cut():
    def counts(*numbers):
        return ptree.dataset([[1], [2], [3]], numbers, regression=True)

    tree = ptree.recount(ptree.build(counts(1, 2, 9), ptree.Options(criterion="poisson")), counts(0, 2, 9))
    worked = ptree.explain_pruning(ptree.prune_reduced_error, tree, counts(1, 1, 9))
    assert (worked.before, worked.after, worked.decisions[0].figures["as_split"]) == (inf, 0, inf)
    assert json.loads(json.dumps(worked.to_document(), allow_nan=False))["before"] is None


def test_the_estimates_of_quinlans_example():
    # Leaves of 6, 9 and 1 cases without an error come to 6 x 0.206 + 9 x 0.143 + 1 x 0.750 = 3.273.
    data = ptree.dataset([["n"], ["u"], ["y"]], ["democrat", "republican", "democrat"], [6, 1, 9])
    (decision,) = ptree.explain_pruning(ptree.prune_error_based, ptree.build(data), data).decisions
    assert decision.terms == pytest.approx([6 * 0.206, 0.750, 9 * 0.143], abs=0.003)
    assert (round(decision.figures["T"], 3), decision.figures["wrong"], decision.action) == (3.273, 1, "cut")


@pytest.mark.parametrize(
    ("raising", "decisions"),
    [(True, [((1,), "keep"), ((), "raise"), ((), "keep")]), (False, [((1,), "keep"), ((), "keep")])],
)
def test_a_needless_split_gives_way_to_its_heaviest_child(raising, decisions):
    """Only the cut at 2.5 matters. Two pure leaves are expected to make fewer errors than three leaves or one."""
    tree = ptree.build(ptree.dataset([[1], [2], [3]], list("bab")))
    data = ptree.dataset([[1], [2], [3]], list("aab"), [5, 10, 10])
    worked = ptree.explain_pruning(ptree.prune_error_based, tree, data, subtree_raising=raising)
    assert [(each.path, each.action) for each in worked.decisions] == decisions


@pytest.mark.parametrize("raising", [True, False])
def test_the_estimates_are_those_of_the_tree_at_that_moment(raising):
    actions = set()
    for seed in range(12):
        tree, data, _ = case(seed, rows=60)
        worked = ptree.explain_pruning(ptree.prune_error_based, tree, data, 0.4, subtree_raising=raising)

        def expected(tree, path, data=data):
            leaves = ptree.leaves(ptree.subtree(ptree.recount(tree, data), path))
            filled = [list(map(Fraction, leaf.counts)) for leaf in leaves if leaf.weight]
            sizes = [(sum(counts), sum(counts) - max(counts)) for counts in filled]
            return pytest.approx(float(sum(e + extra_errors(n, e, 0.4) for n, e in sizes)))

        now = worked.tree
        for each in worked.decisions:
            node = ptree.subtree(now, each.path)
            heaviest = max(reversed(node.children), key=lambda child: round(child.weight, 9))
            forms = {"cut": cut(node), "keep": node, "raise": heaviest}
            forms = {action: ptree.replace(now, each.path, form) for action, form in forms.items()}
            for name, action in zip("LTB"[: 2 + raising], forms, strict=False):
                assert each.figures[name] == expected(forms[action], each.path)
            now = ptree.recount(forms[each.action], data)
            actions.add(each.action)
        assert now == worked.pruned == ptree.prune_error_based(tree, data, 0.4, raising)
        assert (worked.before, worked.after) == (expected(tree, ()), expected(now, ()))
    assert actions == {"cut", "keep", *["raise"] * raising}


def test_error_based_pruning_with_costs_ends_with_the_pruners_tree():
    for seed in range(6):
        tree, other = grown("costs", seed, gaps=0.1)
        worked = ptree.explain_pruning(ptree.prune_error_based, tree, other)
        assert worked.pruned == ptree.prune_error_based(tree, other)


def test_the_links_by_hand():
    tree = ptree.build(ptree.dataset([[x] for x in range(8)], list("aaaabbba")))
    worked = ptree.explain_pruning(ptree.prune_cost_complexity, tree, alpha=0.2)
    assert table_of(worked, "as_leaf", "as_split", "leaves", "link") == [
        ("x0", 1 / 8, 0, 2, 1 / 8, "cut"),
        ("x0", 3 / 8, 1 / 8, 2, 2 / 8, "keep"),
    ]
    assert [(each.path, *each.figures.values()) for each in worked.links] == [
        ((1,), 1 / 8, 2, 1 / 8),
        ((), 2 / 8, 1, 3 / 8),
    ]
    assert (worked.before, worked.after) == (0, 1 / 8)


def test_the_weakest_links_of_a_regression_tree_are_those_of_scikit_learn():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(40, 1)).astype(np.float32), random.normal(size=40)
    peer = DecisionTreeRegressor().cost_complexity_pruning_path(X, y)
    worked = ptree.explain_pruning(ptree.prune_cost_complexity, ptree.build(ptree.dataset(X, y, regression=True)), 0.03)
    assert [each.figures["alpha"] for each in worked.links] == pytest.approx(peer.ccp_alphas[1:])
    assert [each.figures["cost"] for each in worked.links] == pytest.approx(peer.impurities[1:])
    assert [each.action == "cut" for each in worked.links] == (peer.ccp_alphas[1:] <= 0.03).tolist()


@pytest.mark.parametrize(("kind", "cost"), [*((kind, "error") for kind in KINDS), ("classes", "gini")])
def test_a_split_is_cut_if_its_link_is_at_most_alpha(kind, cost):
    now = tree = grown(kind, 0, gaps=0.1)[0]
    path = ptree.cost_complexity_path(tree, cost)
    step = path[len(path) // 2]
    worked = ptree.explain_pruning(ptree.prune_cost_complexity, tree, step.alpha, cost)
    for each in worked.decisions:
        assert (each.action == "cut") == (each.figures["link"] <= step.alpha + 1e-12)
        now = ptree.replace(now, each.path, cut(ptree.subtree(now, each.path))) if each.action == "cut" else now
    assert now == worked.pruned == step.tree != tree
    assert worked.after == pytest.approx(step.cost)


def each_worked(tree, data):
    for pruner in *ON_VALIDATION, ptree.prune_error_based:
        yield ptree.explain_pruning(pruner, tree, data)
    yield ptree.explain_pruning(ptree.prune_cost_complexity, tree, 0.01)


def test_a_lone_leaf():
    data = ptree.dataset([[1], [1], [1]], list("aab"))
    for worked in each_worked(ptree.build(data), data):
        assert "There is no split to prune." in str(worked)
        assert worked.before == worked.after > 0


def test_a_users_text_stays_text_and_the_result_is_a_value():
    data = ptree.dataset([["a|b"], ["<i>\n```"]], ["*x*", "y"], [5, 5], names=["[f](u)"])
    for worked in each_worked(ptree.build(data), data):
        prose = [line for line in worked.to_markdown().split("\n") if not line.startswith("    ")]
        assert not any(text in line for line in prose for text in ("[f]", "a|b", "<i>", "```", "*x*"))
        assert {pickle.loads(pickle.dumps(worked))} == {worked}


def test_depth_is_no_limit():
    data = ptree.dataset([[x] for x in range(1101)], ["a", "b"] * 550 + ["a"], [10] * 1101, names=["x"])
    assert len(ptree.explain_pruning(ptree.prune_reduced_error, chain(1100), data).decisions) == 1100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((FIGURE_4_5, ptree.pre_prune, VALIDATION), "takes first the pruner"),
        (("pre", FIGURE_4_5, VALIDATION), "takes first the pruner"),
        ((ptree.recount, FIGURE_4_5, VALIDATION), "takes first the pruner"),
        ((ptree.pre_prune, FIGURE_4_5, [[1]]), "expected a Dataset"),
        ((ptree.prune_cost_complexity, VALIDATION, 0), "expected a tree"),
        ((ptree.prune_cost_complexity, FIGURE_4_5, -1), "alpha must be"),
        ((ptree.prune_error_based, *grown("poisson", 0)), "cannot prune a regression tree"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ptree.PtreeError, match=message):
        ptree.explain_pruning(*arguments)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "n.csv").write_text("x,y\n" + "".join(f"{x},{x // 4 * 3 + x % 3 / 2}\n" for x in range(12)))
    (tmp_path / "nested.py").write_text("{'outlook': {'sunny': 'no', 'rain': 'yes', 'overcast': 'yes'}}")
    return lambda line: (main(line.split()), *capsys.readouterr())


@pytest.mark.parametrize(
    "flags",
    [
        f"{BOOK} --prune pre {HELD_OUT}",
        f"{BOOK} --prune reduced-error {HELD_OUT} --costs 否,是=3",
        "textbook:watermelon-2.0a -a c45 --prune error-based --confidence 0.5 --no-subtree-raising",
        "textbook:watermelon-3.0 -a j48 --prune cost-complexity --alpha 0.01 --cost gini",
        "n.csv -a regression --prune cost-complexity --alpha cv --folds 3",
        "n.csv -a regression --prune reduced-error --validation n.csv",
    ],
)
def test_the_command_ends_with_the_tree_that_build_gives(run, flags):
    assert json.loads(run(f"explain {flags} -f json")[1])["pruned"] == json.loads(run(f"build {flags} -f json")[1])
    assert run(f"explain {flags}")[1].endswith(run(f"build {flags}")[1])


def test_the_command_prints_the_books_figures(run):
    text = run(f"explain {BOOK} --prune reduced-error {HELD_OUT} -f markdown --display-depth 1")[1]
    assert "| 脐部 = 凹陷 | 色泽 | 2 | 1 | 57.1% | 71.4% | cut |" in text
    assert "Not listed: 2 more below depth 1." in text
    assert "纹理" not in text


def test_the_command_prunes_a_tree_without_counts(run):
    code, out, err = run("explain textbook:weather --tree nested.py --prune cost-complexity --alpha 0.1")
    assert (code, "counts and labels are taken from" in err) == (0, True)
    assert out.endswith("After pruning: 1 node, cost 0.357143\nyes (14, 5 wrong)\n")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--prune pre", "needs --validation"),
        ("--alpha 0.1", "applies only to --prune cost-complexity"),
        ("--prune error-based --all-candidates", "--all-candidates applies to the growing"),
        ("--prune error-based --tree nested.py --costs yes,no=2", "--costs does not apply"),
        ("--prune pre --validation n.csv -o n.csv", "n.csv"),
    ],
)
def test_bad_flags(run, flags, message):
    code, out, err = run(f"explain textbook:weather {flags}")
    assert (code, out, message in err) == (2, "", True)
