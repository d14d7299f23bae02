"""Students' trees, as their programs print them: read as they come, or refused with a converter that works."""

import json
import textwrap
from types import SimpleNamespace

import numpy as np
import pytest
from attrs import evolve

import ptree
from ptree import PtreeError, audit, from_nested
from ptree.cli import main

FRUIT = "skin,mass,ripe\n" + "".join(
    f"{skin},{mass},{ripe}\n"
    for skin, ripe, masses in [
        ("smooth", "yes", [7, 6, 8, 6.5, 7.5, 9]),
        ("smooth", "no", [2]),
        ("rough", "no", [3, 7, 8, 6, 9]),
    ]
    for mass in masses
)
HUE = "hue,ripe\nred,yes\npink,yes\ngreen,no\n"

BELOW_SMOOTH = [
    "{'mass': {'<=4.0': LOW, '>4.0': HIGH}}",
    "{'mass': {'> 4': HIGH, '< 4': LOW}}",
    "{'mass': {'mass <= 4': LOW, 'mass > 4': HIGH}}",
    "{'mass': {'小于4': LOW, '大于4': HIGH}}",
    "{'mass': {'<=np.float64(4.0)': LOW, '>np.float64(4.0)': HIGH}}",
    "{'mass=?': {'≤4': LOW, '>4': HIGH}}",
    "{'mass<=4.0': {1: LOW, 0: HIGH}}",
    "{'mass<=4.0?': {'是': LOW, '否': HIGH}}",
    "{'mass > 4': {np.False_: LOW, np.True_: HIGH}}",
    "{'Is mass >= 6?': {'Yes': HIGH, 'No': LOW}}",
    "{'X[1] <= 4': {'left': LOW, 'right': HIGH}}",
    "{'mass小于4?': {'小于': LOW, '大于': HIGH}}",
    "{'mass <= 2.0': [LOW, HIGH]}",
    "{'mass <= 4': LOW, 'mass > 4': HIGH}",
    "{('mass', 4.0): {'<=': LOW, '>': HIGH}}",
    "{'feature': 'mass', 'threshold': 4.0, 'left': LOW, 'right': HIGH}",
    "{'feature': 'mass', 'threshold': 2.0, 'left': LOW, 'right': HIGH}",
    "{'index': 1, 'value': 6.0, 'left': LOW, 'right': HIGH}",
    "{'spInd': 1, 'spVal': 2.0, 'left': HIGH, 'right': LOW}",
    "{'feature_index': np.int64(1), 'threshold': np.float64(4), 'left': {'label': LOW}, 'right': {'label': HIGH}}",
    "{'type': 'split', 'feature_idx': 1, 'thr': 4, 'value': HIGH, 'gini': 0.24,"
    " 'left_child': {'type': 'leaf', 'class': LOW}, 'right_child': {'leaf': True, 'prediction': HIGH, 'n': 6}}",
    "{'col': 'mass', 'op': '>=', 'value': 6, 'true_branch': {'leaf': HIGH}, 'false_branch': {'leaf': LOW}}",
    "{'question': 'mass <= 4', 'yes': LOW, 'no': HIGH}",
    "{'attribute': 'mass', 'threshold': 4, 'children': {'<=': LOW, '>': HIGH}}",
    "{'question': {'column': 1, 'op': '>=', 'value': 6},"
    " 'true_branch': {'predictions': {HIGH: 6}}, 'false_branch': {'predictions': {HIGH: 0, LOW: 1}}}",
    "Node(feature=1, threshold=4.0, value=None, left=Node(feature=None, left=None, value=LOW), right=Node(value=HIGH))",
]
AT_THE_ROOT = [
    "{'skin': {np.str_('rough'): np.str_('no'), np.str_('smooth'): BELOW}}",
    "defaultdict(<class 'dict'>, {'skin': {'rough': 'no', 'smooth': BELOW}})",
    "{'skin': {'= rough': 'no', 'not rough': BELOW}, 'default': 'no'}",
    "{'skin': {'rough': 'no', 'others': BELOW}}",
    "{'skin == rough': {True: 'no', False: BELOW}}",
    "{'skin = rough': 'no', 'skin = smooth': BELOW}",
    "{'feature': 'skin', 'value': 'rough', 'left': 'no', 'right': BELOW}",
    "{'attribute': 'skin', 'majority': 'no', 'branches': {'rough': {'label': 'no', 'branches': {}}, 'smooth': BELOW}}",
]


def fruit_tree(below=BELOW_SMOOTH[0], root="{'skin': {'rough': 'no', 'smooth': BELOW}}", low="no", high="yes"):
    return root.replace("BELOW", below).replace("LOW", repr(low)).replace("HIGH", repr(high))


@pytest.fixture
def judged(tmp_path, capsys):
    """The exit code of `ptree audit`, and what it said."""

    def run(tree, table=FRUIT, *flags):
        (tmp_path / "tree.txt").write_text(tree, encoding="utf-8")
        (tmp_path / "table.csv").write_text(table, encoding="utf-8")
        code = main(["audit", str(tmp_path / "tree.txt"), str(tmp_path / "table.csv"), *flags])
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def fruit(tmp_path):
    (tmp_path / "fruit.csv").write_text(FRUIT)
    return ptree.read_csv(tmp_path / "fruit.csv")


@pytest.mark.parametrize("below", BELOW_SMOOTH)
def test_a_threshold_in_any_shape_passes_if_right_and_fails_if_wrong(fruit, below):
    assert audit(fruit_tree(below), fruit).ok
    swapped = audit(fruit_tree(below, low="yes", high="no"), fruit)
    assert [each.kind for each in swapped.findings] == ["wrong_label"] * 2


@pytest.mark.parametrize("root", AT_THE_ROOT)
def test_a_split_by_values_in_any_shape(judged, root):
    assert judged(fruit_tree(root=root))[0] == 0
    assert judged(fruit_tree(root=root, low="yes"))[0] == 1


@pytest.mark.parametrize(
    "answer", ["'red,pink'", "'red | pink'", "\"['red', 'pink']\"", "'in {red, pink}'", "frozenset({'red', 'pink'})"]
)
def test_joined_values(judged, answer):
    assert judged(f"{{'hue': {{{answer}: 'yes', 'green': 'no'}}}}", HUE, "-a", "cart")[0] == 0


def test_a_less_than_at_a_value_is_told_by_its_labels():
    """Both readings leave pure leaves, but `<=` would give the row 2 the label a."""
    below = {"index": 0, "value": 1, "left": "a", "right": "a"}
    tree = from_nested({"index": 0, "value": 2, "left": below, "right": "b"}, ptree.dataset([[1], [2]], ["a", "b"]))
    assert [ptree.predict_one(tree, [x]) for x in (1, 2)] == ["a", "b"]


def test_the_reading_that_is_right_passes_though_the_other_is_purer(judged):
    """The cuts after 1 and after 2 leave entropies of 0.750 and 0.796, but Gini indices of 0.375 and 0.367."""
    data, stump = ptree.dataset([[int(x)] for x in "11222333"], list("aaaababb")), ptree.Options(max_depth=1)
    mine = {"index": 0, "value": 2, "left": "a", "right": "b"}
    assert audit(mine, data, stump).ok
    assert "it has the highest gain" in ptree.explain(mine, data, stump).steps[0].decision
    assert "split" not in [each.kind for each in ptree.diff(ptree.build(data, stump), mine, data, stump).differences]
    table = "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip("11222333", "aaaababb", strict=True))
    assert judged(repr(mine), table, "--max-depth", "1")[0] == 0


def test_a_learner_that_chooses_nothing_is_not_said_to_lack_candidates():
    data, lazy = ptree.textbook.load("weather"), evolve(ptree.learner(ptree.ID3), choose=lambda node, batches: None)
    assert "chooses none of its candidates" in ptree.explain(ptree.build(data, lazy), data, lazy).steps[0].decision


def test_a_value_that_holds_a_comma_is_not_taken_apart():
    data = ptree.dataset([["a"], ["b"], ["a,b"]], list("++-"), names=["A"])
    assert from_nested({"A": {"a,b": "-", "a|b": "+"}}, data).values == (("a,b",), ("a", "b"))


def test_the_flat_list_needs_no_head(judged, fruit):
    nodes = [
        {"kind": "discrete", "feature": "skin", "values": [["rough"], ["smooth"]], "children": [1, 2]},
        {"kind": "leaf", "label": "no"},
        {"kind": "threshold", "feature": "mass", "threshold": 6, "operator": "<", "children": [3, 4]},
        {"kind": "leaf", "label": "no"},
        {"kind": "leaf", "label": "yes"},
    ]
    assert audit({"nodes": nodes}, fruit).ok
    assert judged(json.dumps({"nodes": nodes}))[0] == 0
    assert judged(json.dumps({"nodes": nodes}).replace('"<"', '"<="'))[0] == 1


def node(feature=None, threshold=None, left=None, right=None, children=None, label=None):
    return SimpleNamespace(**locals(), is_leaf=label is not None)


OBJECTS = node(
    "skin", children={"rough": node(label="no"), "smooth": node("mass", 4, node(label="no"), node(label="yes"))}
)


def test_objects_are_read_like_dictionaries(fruit):
    assert audit(OBJECTS, fruit).ok


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        (fruit_tree("{'mass': {False: LOW, True: HIGH}}"), "no threshold is given for the numbers of 'mass'"),
        (fruit_tree("{'mass': {0: LOW, 1: HIGH}}"), "no threshold is given"),
        (fruit_tree("{'mass': {'yes': LOW, 'no': HIGH}}"), "no threshold is given"),
        (fruit_tree("{'mass': {'light': LOW, 'heavy': HIGH}}"), "no threshold is given"),
        (fruit_tree("{'feature': 'mass', 'left': LOW, 'right': HIGH}"), "no threshold is given"),
        (fruit_tree(low=0, high=1).replace("'no'", "0"), "no label is a class: the tree has [0, 1]"),
        (fruit_tree(root="{'skin': {0: 'no', 1: BELOW}}"), "no answer is a value of 'skin'"),
        (fruit_tree("{'col': 1, 'value': 6, 'tb': HIGH, 'fb': LOW}"), "how 'mass' is compared with 6"),
        (fruit_tree("('mass', 4, LOW, HIGH)"), "is neither a label nor a split"),
        ('{"nodes": [{"id": 0, "left": 1, "right": 2}]}', "is neither a label nor a split"),
        ("|--- mass <= 4.00\n|   |--- class: no\n", "nor is it a Python literal"),
    ],
)
def test_what_cannot_be_read_gets_one_message_with_its_cause(judged, tree, cause):
    code, said = judged(tree)
    assert (code, said.count("ptree: error:")) == (2, 1)
    assert cause in said
    assert "def convert(node):" in said


def test_the_converter_in_the_message_works(fruit):
    with pytest.raises(PtreeError) as refusal:
        audit([], fruit)
    names = {}
    exec(textwrap.dedent(str(refusal.value).split("JSON:\n")[1]), names)
    assert audit(names["convert"](OBJECTS), fruit).ok


def test_booleans_are_answers_on_a_column_of_zeros_and_ones():
    data = ptree.dataset(np.array([[0], [1]]), ["no", "yes"], names=["windy"])
    assert audit({"windy": {False: "no", True: "yes"}}, data).ok


def test_a_numeric_target_has_numbers_for_leaves():
    data = ptree.dataset([[1], [2]], [0.5, 3], regression=True)
    tree = from_nested({"feature": 0, "threshold": 1.5, "left": {"value": np.float64(0.5)}, "right": 3}, data)
    assert [leaf.label for leaf in ptree.leaves(tree)] == [0.5, 3.0]
    assert tree.schema == data.schema


@pytest.mark.parametrize(
    "extra",
    [
        {"decision_type": "<=", "default_left": True, "missing_type": "NaN"},  # as in LightGBM's dump_model()
        {"default_left": False},
        {"missing_go_to_left": 1},
        {"nanDirection": "left"},
        {"missing": "right"},
        {"surrogates": [{"feature": 1}]},
        {"relation": ">="},
        {"inclusive": False},
    ],
)
def test_a_key_that_can_change_where_rows_go_is_refused(extra):
    data = ptree.dataset([[1], [2], [None]], ["a", "b", "a"])
    record = {"split_feature": 0, "threshold": 1.5, "left_child": {"leaf_value": "a"}, "right_child": "b"}
    with pytest.raises(ptree.PtreeError, match=f"the key '{next(iter(extra))}', which can change where rows go"):
        ptree.audit(record | extra, data)
    assert ptree.audit(record | {"gain": 0.6, "n_missing": 1, "default": "a", "surrogates": []}, data).ok
