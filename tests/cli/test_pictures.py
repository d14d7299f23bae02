"""The flags of pictures give what the same arguments give in Python."""

import pytest

import ptree

SALES = "day,price,size,shop,sold\n2024-01-01,$5,1,7,no\n2024-01-02,$5,1,7,yes\n2024-01-02,$9,1,7,no\n"


@pytest.mark.parametrize(("name", "draw"), [("svg", ptree.to_svg), ("dot", ptree.to_dot)])
def test_build_and_show_take_the_flags(run, name, draw):
    tree = ptree.build(ptree.textbook.load("weather-numeric"))
    expected = draw(tree, horizontal=True, measure="gini_gain", row=["sunny", None, 90, None]) + "\n"
    flags = f"--format {name} --horizontal --measure gini-gain --row outlook=sunny,windy= --row humidity=90"
    run("build textbook:weather-numeric -o tree.json")
    assert run(f"build textbook:weather-numeric {flags}") == run(f"show tree.json {flags}") == (0, expected, "")


def test_build_has_the_data_for_a_gain_with_missing_values(run):
    assert "gain 0.424" in run("build textbook:watermelon-2.0a --format svg --measure gain").out


def test_a_row_is_written_as_in_the_file(run):
    out = run("build s.csv --format svg --row day=2024-01-02,price=$8,size=1", s_csv=SALES).out
    assert "the row: 2024-01-02" in out
    assert "the row: $8" in out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--horizontal", "--format svg"),
        ("-f json --measure gain", "--measure is for pictures"),
        ("-f svg --measure impurity", "entropy, gini"),
        ("-f svg --row sunny", "NAME=VALUE"),
        ("-f svg --row outlok=sunny", "did you mean 'outlook'"),
        ("-f svg --row humidity=1,humidity=2", "twice"),
        ("-f svg --row humidity=damp", "'damp' is not a number"),
        ("--display-depth -1", "--display-depth must be"),
    ],
)
def test_refusals(run, flags, message):
    code, out, err = run(f"build textbook:weather-numeric {flags}")
    assert (code, out) == (2, "")
    assert message in err
