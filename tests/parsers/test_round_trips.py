"""What is written is what is read."""

from io import StringIO

import attrs
from hypothesis import given
from hypothesis import strategies as st

import ptree
from ptree.peers import weka
from ptree.tree.notation import TableSettings
from tests.parsers import fuzz, writers
from tests.support import assert_same_tree

TEXTS = st.text("ab ,?%{}'\"\\\n\t好", max_size=3) | st.sampled_from(["NA", "1", "1.0", "A", "@data"])
VALUES = st.lists(TEXTS, min_size=1, max_size=3, unique=True).map(tuple)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
ROWS = st.tuples(st.sampled_from("pqr"), st.integers(-40, 40).map(lambda n: n / 8), st.sampled_from("abc"))
TABLES = st.lists(ROWS, min_size=1, max_size=25).map(
    lambda rows: ptree.dataset([row[:2] for row in rows], [row[2] for row in rows], names=["skin", "net mass"])
)


@given(st.lists(st.none() | VALUES, min_size=1, max_size=3), VALUES, st.booleans(), st.data())
def test_arff(kinds, classes, sparse, data):
    features = tuple(
        ptree.Discrete(f"it's {j}", values) if values else ptree.Continuous(f"{j}%") for j, values in enumerate(kinds)
    )
    cells = [st.none() | (st.sampled_from(values) if values else NUMBERS) for values in kinds]
    rows = data.draw(st.lists(st.tuples(*cells, st.sampled_from(classes)), min_size=1, max_size=4))
    weights = [data.draw(st.sampled_from([1, 0.5, 1e-9])) for _ in rows]
    read = ptree.read_arff(StringIO(writers.arff(features, classes, rows, weights, sparse)))
    assert (read.schema, read.weights.tolist()) == (ptree.Schema(features, classes), weights)
    assert [(*row, label) for row, label in zip(read.rows, read.labels, strict=True)] == rows


@given(TABLES)
def test_j48s_printout(data):
    tree = weka.fit(data, "-U -M 1")
    assert_same_tree(weka.load(writers.j48(tree), data), tree)


@given(TABLES)
def test_nested_dictionaries(data):
    tree = ptree.build(data)
    assert ptree.recount(ptree.from_nested(writers.nested(tree), data), data) == tree


@given(
    TABLES,
    st.builds(TableSettings, st.none() | TEXTS, st.none() | VALUES, st.sampled_from([None, "exact"])),
    st.sampled_from([{}, {"unit": "${}", "decimal": ","}, {"dates": "d.m.y"}, {"dates": "time"}]),
)
def test_json(data, reading, written):
    features = data.schema.features[0], ptree.Continuous("net mass", **written)
    tree = ptree.build(attrs.evolve(data, schema=ptree.Schema(features, data.classes, reading=reading)))
    back = ptree.from_json(ptree.to_json(tree))
    assert (back, attrs.asdict(back.schema)) == (tree, attrs.asdict(tree.schema))


def test_the_fuzzer_starts_from_texts_that_are_read():
    read = [parser(text) for parser, texts in fuzz.PARSERS for text in texts]
    assert all(each.schema.features for each in read)
