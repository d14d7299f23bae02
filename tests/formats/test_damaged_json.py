"""Whatever is wrong with a stored tree, the reader raises `PtreeError` and says where."""

import json
import math
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ptree
from ptree import limits
from ptree.formats import json_tree
from tests.formats.samples import STORED

ABSENT = object()


def changed(path, value):
    document = json.loads(STORED)
    holder = document
    for step in path[:-1]:
        holder = holder[step]
    if value is ABSENT:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return json.dumps(document)


@pytest.mark.parametrize(
    ("node", "key", "value", "message"),
    [
        (2, "children", [3, 0], "node 2: its child 0 is the root"),
        (2, "children", [3, 2], "node 2: its child 2 is already a child of node 0"),
        (2, "children", [3, 3], "node 2: its child 3 is already a child of node 2"),
        (5, "children", [6, 4], "node 5: its child 4 is already a child of node 2"),
        (2, "children", [3, 8], "node 2: a child must be a whole number from 0 to 7, not 8"),
        (2, "children", [3, -1], "node 2: a child must be"),
        (2, "children", [3, 4.5], "node 2: a child must be"),
        (2, "children", [3, True], "node 2: a child must be"),
        (2, "children", [3, 10**400], "not a huge number"),
        (2, "children", [3, 4, 6], 'node 2: "children" must list one node for each of its 2 branches, not 3'),
        (2, "children", [], "node 2: a split must have children"),
        (3, "children", [4], "node 3: a leaf cannot have children"),
        (2, "kind", "leaf", 'node 2: "label" is missing'),
        (2, "kind", "oblique", 'node 2: "kind" must be'),
        (2, "feature", "humidty", "node 2: there is no feature 'humidty'; did you mean 'humidity'?"),
        (2, "feature", "grade", "node 2: a threshold split cannot test the discrete feature 'grade'"),
        (2, "threshold", math.nan, 'node 2: "threshold" must be a finite number, not nan'),
        (2, "threshold", math.inf, 'node 2: "threshold" must be a finite number'),
        (2, "threshold", 10**400, 'node 2: "threshold" must be a finite number'),
        (2, "threshold", "0.3", 'node 2: "threshold" must be a finite number'),
        (2, "missing", 2, 'node 2: "missing" must be a whole number from 0 to 1'),
        (5, "values", [None, None], 'node 5: only one of "values" can be null'),
        (5, "values", [[1], [1.0]], "node 5: the value 1 is listed twice"),
        (5, "values", [[True], None], "node 5: feature 'grade' has no value true"),
        (5, "values", ["3+", None], 'node 5: each of "values" must be a list'),
        (5, "values", [[1]], 'node 5: "children" must list one node for each'),
        (3, "label", "maybe", "node 3: its label 'maybe' is not among the classes"),
        (3, "label", ["yes"], 'node 3: "label" must be a string'),
        (3, "counts", [1], 'node 3: "counts" must have one number for each of the 2 classes'),
        (3, "counts", [-1, 1], 'node 3: each of "counts" must be at least 0'),
        (3, "counts", [math.nan, 1], 'node 3: each of "counts" must be a finite number'),
        (3, "counts", [1e308, 1e308], 'node 3: "counts" are too large'),
        (3, "counts", ABSENT, 'node 3: "counts" must be given for every node or for none'),
        (1, "probabilities", [0.5, 0.6], 'node 1: "probabilities" must sum to 1'),
    ],
    ids=lambda value: "absent" if value is ABSENT else ascii(value)[:30],
)
def test_a_damaged_node_is_named(node, key, value, message):
    with pytest.raises(ptree.PtreeError, match=re.escape(message)):
        ptree.from_json(changed(["nodes", node, key], value))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        (STORED[:300], "line 8"),
        (b"\xff\xff{}", "not utf-8 text at byte 0"),
        (None, "JSON must be given as text"),
        ("[]", "must be an object, not a list"),
        ("{}", "not a stored tree"),
        ("[" * 200_000, "nested too deeply"),
        ("1" * 10_000, "too many digits"),
        (STORED.replace('"label": "yes"', '"label": "yes", "label": "no"'), "the key 'label' is listed twice"),
        (changed(["format"], "ptree-tree/3"), "unknown format 'ptree-tree/3'"),
        (changed(["classes"], []), "from 1 to 10,000 classes"),
        (changed(["classes"], list(range(10_001))), "from 1 to 10,000 classes"),
        (changed(["classes"], [1, 1.0]), "the class 1.0 is listed twice"),
        (changed(["classes"], ["no", None]), "a class must be"),
        (changed(["features", 2, "name"], "humidity"), "the feature 'humidity' is listed twice"),
        (changed(["features", 2, "values"], [1, 1]), "feature 2: the value 1 is listed twice"),
        (changed(["features", 2, "values"], [math.nan]), "feature 2: a value must be"),
        (changed(["features", 1, "kind"], "ordinal"), 'feature 1: "kind" must be'),
        (changed(["nodes"], []), "from 1 to 5,000,000 nodes"),
        (changed(["nodes"], ABSENT), '"nodes" is missing'),
        (changed(["nodes", 4], 4), "node 4: it must be an object"),
        (changed(["nodes", 2], {"kind": "leaf", "label": "no", "counts": [1, 0]}), "node 3: it cannot be reached"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_a_damaged_file_is_refused(text, message):
    with pytest.raises(ptree.PtreeError, match=re.escape(message)):
        ptree.from_json(text)


@pytest.mark.parametrize(
    ("module", "limit", "size"), [(limits, "MAX_NODES", 8), (json_tree, "MAX_CHARACTERS", len(STORED))]
)
def test_limits(monkeypatch, module, limit, size):
    monkeypatch.setattr(module, limit, size)
    assert ptree.size(ptree.from_json(STORED)) == 8
    monkeypatch.setattr(module, limit, size - 1)
    with pytest.raises(ptree.PtreeError, match=f"{size - 1:,}"):
        ptree.from_json(STORED)


def test_too_many_nodes_are_refused_before_parsing(monkeypatch):
    monkeypatch.setattr(limits, "MAX_NODES", 7)
    with pytest.raises(ptree.PtreeError, match="limit of 7 nodes"):
        ptree.from_json(STORED + "this is never reached")


def test_a_byte_order_mark_is_no_damage():
    assert ptree.from_json("\ufeff" + STORED) == ptree.from_json(STORED.encode("utf-8-sig")) == ptree.from_json(STORED)


def paths_in(value, path=()):
    steps = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [each for step, inner in steps for each in [(*path, step), *paths_in(inner, (*path, step))]]


PLAUSIBLE = [None, True, 0, 1, 2, 7, -1, 1e308, 5e-324, 10**400, "leaf", "discrete", "threshold", "yes", "grade", "3+"]
ANYTHING = st.recursive(
    st.sampled_from(PLAUSIBLE) | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["kind", "name", "label"]), inner),
    max_leaves=5,
)
THOROUGH = settings(max_examples=10 * settings.default.max_examples)


def refused_or_usable(text):
    try:
        tree = ptree.from_json(text)
    except ptree.PtreeError:
        return
    assert ptree.from_json(ptree.to_json(tree)) == tree
    assert all(write(tree) for write in (ptree.to_text, ptree.to_svg, ptree.to_dot))
    with suppress(ptree.PtreeError):  # counts of 0 cannot be blended
        assert ptree.predict_one(tree, [None] * len(tree.schema.features)) in tree.schema.classes


@THOROUGH
@given(st.sampled_from(paths_in(json.loads(STORED))), st.just(ABSENT) | ANYTHING)
def test_any_change_to_the_data_is_refused_or_gives_a_usable_tree(path, value):
    refused_or_usable(changed(path, value))


@THOROUGH
@given(st.integers(0, len(STORED.encode())), st.integers(0, 4), st.binary(max_size=4))
def test_any_change_to_the_bytes_is_refused_or_gives_a_usable_tree(start, length, noise):
    refused_or_usable(STORED.encode()[:start] + noise + STORED.encode()[start + length :])
