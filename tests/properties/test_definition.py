"""The engine gives the very trees of the definition, and the definition stays small."""

import random
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import datasets

import ptree
from ptree.engine.growing import knows
from ptree.growing.definition import run
from ptree.pruning.recounting import recounted, training_data
from tests.embedding import penguins
from tests.properties import learners, sizes, tables
from tests.properties.drawn import any_sizes, problems

engine_problems = problems().filter(lambda problem: knows(problem[1], problem[0].schema))

REAL_TABLES = {
    "watermelon 2.0a": lambda: ptree.textbook.load("watermelon-2.0a"),
    "watermelon 3.0": lambda: ptree.textbook.load("watermelon-3.0"),
    "weather": lambda: ptree.textbook.load("weather"),
    "penguins' species": lambda: ptree.read_csv(penguins.PATH, target="species"),
    "penguins' island": lambda: ptree.read_csv(penguins.PATH, target="island"),
    "penguins' year": lambda: ptree.read_csv(penguins.PATH, target="year", regression=True),
    "iris": lambda: ptree.dataset(*datasets.load_iris(return_X_y=True)),
    "wine": lambda: ptree.dataset(*datasets.load_wine(return_X_y=True)),
    "diabetes": lambda: ptree.dataset(*datasets.load_diabetes(return_X_y=True), regression=True),
}


def assert_same_bytes(tree, other):
    assert ptree.to_json(tree) == ptree.to_json(other)
    assert tree == other


@given(engine_problems, any_sizes())
def test_grow_equals_build(problem, other_sizes):
    with sizes.resized(other_sizes):
        assert_same_bytes(ptree.grow(*problem), ptree.build(*problem))


@given(problems(), st.randoms(use_true_random=True), any_sizes())
def test_a_learners_own_steps_get_from_the_engine_just_what_the_definition_gives_them(problem, rng, other_sizes):
    data, mine = problem[0], learners.with_own_steps(rng, problem[1])
    with sizes.resized(other_sizes):
        assert ptree.grow(data, mine) == ptree.build(data, mine)


@pytest.mark.parametrize("name", REAL_TABLES)
def test_grow_equals_build_on_real_tables(name):
    data = REAL_TABLES[name]()
    presets = [ptree.ID3, ptree.C45, ptree.CART]
    if data.schema.regression:
        presets = [ptree.Options(criterion=name, discrete="ordered_subset", max_depth=5) for name in tables.NUMERIC]
    others = [attrs.evolve(presets[-1], missing_policy=name, min_branch_rows=8) for name in tables.POLICIES[1:]]
    others.append(attrs.evolve(presets[0], max_leaves=7))
    for options in presets + others:
        assert_same_bytes(ptree.grow(data, options), ptree.build(data, options))


@given(engine_problems | problems(), st.randoms(use_true_random=True), any_sizes())
def test_each_of_many_trees_is_its_own_build(problem, rng, other_sizes):
    data, options = problem
    needed = np.argmax(data.weights * (1 + data.numbers.clip(0) if data.schema.regression else 1))
    factors = np.array([rng.choices([0, 1, 1, 2, 0.3], k=len(data)) for _ in range(3)])
    factors[:, needed] = 1
    try:
        expected = [ptree.build(attrs.evolve(data, weights=each), options) for each in factors * data.weights]
    except ptree.PtreeError:  # rule 11.1 or 15.1
        assume(False)
    with sizes.resized(other_sizes):
        assert ptree.build_many(data, factors * data.weights, options) == expected


@given(problems(numeric=st.just(False)), st.sampled_from([0.25, 0.5, 0.05]), st.booleans(), st.integers())
def test_the_engine_recounts_and_prunes_as_the_definition_does(problem, confidence, raising, seed):
    tree = ptree.build(*problem)
    for data in problem[0], tables.other_rows(random.Random(seed), problem[0]):
        assert_same_bytes(ptree.recount(tree, data), run(recounted(tree, ptree.Node(training_data(data, tree)))))
        if data.weights.sum() > 2:
            worked = ptree.explain_pruning(ptree.prune_error_based, tree, data, confidence, raising)
            assert_same_bytes(ptree.prune_error_based(tree, data, confidence, raising), worked.pruned)


@pytest.mark.parametrize("preset", [ptree.ID3, ptree.C45, ptree.CART])
def test_the_definition_runs_forty_functions_in_ten_files(preset):
    data, source, called = ptree.textbook.load("watermelon-2.0a"), Path(ptree.__file__).parent, set()

    def watch(frame, event, argument):
        code = frame.f_code
        if event == "call" and code.co_name.isidentifier() and Path(code.co_filename).is_relative_to(source):
            called.add((Path(code.co_filename).relative_to(source), code.co_qualname))

    sys.setprofile(watch)
    try:
        ptree.grow(data, preset)
    finally:
        sys.setprofile(None)
    files = {file for file, _ in called}
    assert (Path("growing/definition.py"), "tree_generate") in called
    assert len(called) <= 40
    assert len(files) <= 10
    assert {file.parts[0] for file in files} == {"growing", "spec"}
