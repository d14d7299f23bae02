"""Seventeen students, with one continuous feature that is used twice on a path."""

import pytest

import ptree
from ptree.textbook import load
from tests.golden.drawings import STUDENTS
from tests.golden.figures import assert_is_figure, outline, six_places

ROOT_GAINS = [  # of 绩点: the threshold, its gain, and its gain once row 8 is relabelled
    (2.8995, 0.046877, 0.056326),
    (3.0835, 0.097896, 0.117981),
    (3.1765, 0.153888, 0.186138),
    (3.187, 0.215979, 0.262439),
    (3.254, 0.285746, 0.349294),
    (3.3455, 0.365520, 0.156185),
    (3.399, 0.162640, 0.070953),
    (3.4435, 0.235466, 0.129568),
    (3.63, 0.329209, 0.211146),
    (3.8455, 0.197352, 0.123694),
    (3.951, 0.106322, 0.061500),
    (4.08, 0.043635, 0.020257),
    (4.1945, 0.105565, 0.071550),
    (4.275, 0.041012, 0.024086),
    (4.3625, 0.003050, 0.000333),
    (4.418, 0.046877, 0.056326),
]


@pytest.fixture
def data():
    return load("students", classes=["是", "否"])


@pytest.fixture
def variant(data):
    labels = ["是" if number == 8 else label for number, label in enumerate(data.labels, start=1)]
    return ptree.dataset(data.rows, labels, names=data.features, classes=data.classes)


def test_entropies(data, variant):
    assert ptree.class_counts(data) == (7, 10)
    assert [ptree.entropy(ptree.class_counts(each)) for each in (data, variant)] == six_places([0.977418, 0.997503])


def test_every_threshold_at_the_root(data, variant):
    for threshold, expected in zip(ptree.thresholds(data, "绩点"), ROOT_GAINS, strict=True):
        test = ptree.ThresholdTest("绩点", threshold)
        assert (threshold, ptree.gain(data, test), ptree.gain(variant, test)) == six_places(expected)


def test_the_tree(data):
    assert_is_figure(ptree.build(data), STUDENTS, data)


def test_the_variant_moves_only_the_first_threshold(variant):
    assert outline(ptree.build(variant)) == outline(STUDENTS.replace("3.3455", "3.254"))
