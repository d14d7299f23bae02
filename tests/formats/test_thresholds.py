"""Printed thresholds, read back with exact decimal arithmetic and with a calendar."""

import math
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import attrs
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import ptree
from ptree.formats.wording import describe_answer
from tests.formats.samples import SIGNS, nearest

X = ptree.Continuous("x")
DAYS = ptree.Continuous("x", dates="iso")
MANY = settings(max_examples=max(400, settings().max_examples))


def answers(threshold, feature=X):
    schema = ptree.Schema((feature,), ("a", "b"))
    return [describe_answer(ptree.ThresholdTest("x", threshold), branch, schema) for branch in (0, 1)]


def grown(values, feature=X):
    """A tree that tells all these values apart."""
    tree = ptree.build(ptree.dataset([[x] for x in values], ["ab"[i % 2] for i in range(len(values))], names=["x"]))
    schema = attrs.evolve(tree.schema, features=(feature,))

    def rewritten(node, children):
        return attrs.evolve(node, schema=schema, **({"children": children} if children else {}))

    return ptree.fold(tree, rewritten)


def routes_alike(answer, threshold, branch=0):
    sign, printed = answer.split()
    return all(SIGNS[sign](x, Decimal(printed)) == ((float(x) > threshold) == branch) for x in nearest(threshold))


def near_short_decimals():
    def nudged(digits, power, steps):
        number = float(f"{digits}e{power}")
        return number + steps * math.ulp(number)

    return st.builds(nudged, st.integers(-(10**15), 10**15), st.integers(-40, 20), st.integers(-9, 9))


@MANY
@given(st.floats(-1e308, 1e308, allow_subnormal=False) | near_short_decimals())
@example(math.nextafter(1, 0))
@example(0.999999999999999)
def test_every_number_of_15_digits_is_routed_as_the_tree_does(threshold):
    assume(abs(threshold) > 1e-300)
    assert all(routes_alike(answer, threshold, branch) for branch, answer in enumerate(answers(threshold)))


@MANY
@given(st.integers(-(10**11), 10**11) | st.integers(-99, 99), st.integers(1, 200), st.integers(-25, 25))
def test_the_midpoint_of_two_short_decimals_prints_as_on_paper(digits, step, power):
    a, b = Decimal(f"{digits}e{power}"), Decimal(f"{digits + step}e{power}")
    threshold, middle = grown([float(a), float(b)]).threshold, (a + b) / 2
    if any(routes_alike(f"{sign} {middle}", threshold) for sign in ("<", "<=")):
        assert Fraction(answers(threshold)[0].split()[1]) == Fraction(middle)
    else:  # the two cancelled, and a number of 15 digits lies between the float and the midpoint on paper
        assert a < 0 < b


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (42.3, 42.4, ["< 42.35", ">= 42.35"]),
        (17.4, 17.5, ["<= 17.45", "> 17.45"]),
        (-42.4, -42.3, ["<= -42.35", "> -42.35"]),
        (-0.7, 0.8, ["<= 0.05", "> 0.05"]),
        (1700000000000001, 1700000000000002, ["<= 1700000000000001.5", "> 1700000000000001.5"]),
        (1700000000000000, 1700000000000001, ["<= 1700000000000000.5", "> 1700000000000000.5"]),
        (9000000000000001, 9000000000000002, ["<= 9000000000000001", "> 9000000000000001"]),
        (1700000000.000001, 1700000000.000002, ["<= 1700000000.0000014", "> 1700000000.0000014"]),
        (1 / 3, 1 / 2, ["<= 0.41666666666666663", "> 0.41666666666666663"]),
    ],
)
def test_only_the_rounding_of_a_midpoint_is_removed(a, b, expected):
    assert answers(grown([a, b]).threshold) == expected


def test_a_strict_threshold_prints_as_it_was_given():
    for number in "0", "2.5", "-3", "1e+20":
        assert answers(math.nextafter(float(number), -math.inf)) == [f"< {number}", f">= {number}"]


def test_every_view_of_a_tree_agrees_and_json_stays_exact():
    tree = grown([17.4, 17.5, 42.3, 42.4, 42.5])
    assert str(ptree.rules(tree)).splitlines()[2:4] == [
        "if 29.9 < x < 42.35 then a (1)",
        "if 42.35 <= x <= 42.45 then b (1)",
    ]
    assert "x >= 42.35 (it is 42.35)" in str(ptree.why(tree, [42.35]))
    assert "≥ 42.35" in ptree.to_svg(tree)
    assert "&lt; 42.35" in ptree.to_dot(tree)
    assert "42.349999999999994" in ptree.to_json(tree)
    explained = str(
        ptree.explain(tree, ptree.dataset([[17.4], [17.5], [42.3], [42.4], [42.5]], list("ababa"), names=["x"]))
    )
    assert "x < 42.35" in explained
    assert "9999" not in explained


def test_neighbouring_floats_keep_their_digits():
    values = [0.3, 0.30000000000000004, 0.3000000000000001]
    tree = grown(values)
    data = ptree.dataset([[x] for x in values], list("aba"), names=["x"])
    for text in ptree.to_text(tree), ptree.rules(tree), ptree.to_svg(tree), ptree.explain(tree, data):
        assert " 0.30000000000000004" in str(text)
    assert "<= 0.30000000000000004" in str(ptree.diff(grown(values[:2]), grown(values[1:])))
    assert "x <= 0.30000000000000004 (it is 0.30000000000000004)" in str(ptree.why(grown(values[1:]), values[1:2]))


def test_one_midpoint_rounded_in_two_ways_is_not_a_pair_of_neighbours():
    below = grown([17.4, 17.5]), attrs.evolve(grown([17.4, 17.5]), threshold=17.45)
    schema = ptree.Schema((X, ptree.Continuous("y")), ("a", "b"))
    assert ptree.to_text(ptree.ThresholdSplit("y", 0, below, (2, 2), schema)).count(" 17.45:") == 4


def seconds(moment):
    return datetime.fromisoformat(str(moment)).replace(tzinfo=UTC).timestamp()


@given(st.dates(date(1000, 1, 1), date(9000, 1, 1)), st.integers(1, 70))
def test_a_cut_between_days_is_the_last_day_that_goes_left(first, apart):
    tree = grown([seconds(first), seconds(first + timedelta(apart))], DAYS)
    sign, printed = answers(tree.threshold, DAYS)[0].split()
    for day in (first + timedelta(i) for i in range(apart + 1)):
        assert SIGNS[sign](day, date.fromisoformat(printed)) == (ptree.predict_one(tree, [seconds(day)]) == "a")


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("2024-01-31", "2024-02-01", "<= 2024-01-31"),
        ("1969-12-29", "1969-12-31", "<= 1969-12-30"),
        ("2024-01-31 08:00", "2024-01-31 09:00", "<= 2024-01-31 08:30"),
        ("2024-01-31 23:59:59", "2024-02-01", "<= 2024-01-31 23:59:59.5"),
        ("1969-12-31 23:59:59.5", "1970-01-01", "<= 1969-12-31 23:59:59.75"),
        ("2024-01-31 08:00:00.001", "2024-01-31 08:00:00.003", "2024-01-31 08:00:00.002"),
    ],
)
def test_a_time_of_day_shows_only_where_it_is_needed(a, b, expected):
    assert ptree.to_text(grown([seconds(a), seconds(b)], DAYS)).splitlines()[0].endswith(f" {expected}: a (1)")


def test_noon_and_midnight_are_spelt_out_beside_times_of_day():
    for first, cut in (datetime(2024, 1, 31, 11), "2024-01-31 12:00"), (datetime(2024, 1, 31, 23), "2024-02-01 00:00"):
        tree = ptree.build(ptree.dataset([[first], [first + timedelta(hours=2)]], ["a", "b"]))
        for each in tree, ptree.from_json(ptree.to_json(tree)):
            assert ptree.to_text(each).startswith(f"x0 <= {cut}: a")
    days = grown([seconds("2024-01-30"), seconds("2024-02-01")], DAYS)
    assert str(ptree.why(days, [seconds("2024-01-31")])).startswith("x <= 2024-01-31 (it is 2024-01-31)")
    assert str(ptree.why(days, [seconds("2024-01-31 09:00")])).startswith(
        "x > 2024-01-31 00:00 (it is 2024-01-31 09:00)"
    )


def test_times_of_day_and_dates_off_the_calendar():
    assert answers(12 * 3600, ptree.Continuous("x", dates="time"))[0] == "<= 12:00"
    assert answers(1e300, DAYS)[0] == "<= 1e+300"


@pytest.mark.parametrize(
    ("unit", "expected"),
    [("{}%", "-2.5%"), ("${}", "-$2.5"), ("{} kg", "-2.5 kg"), ("{}{0.real}{}\n", "-2.5{0.real}{}\\n")],
)
def test_a_unit_prints_with_its_number(unit, expected):
    tree = grown([-3, -2], ptree.Continuous("x", unit))
    assert ptree.to_text(tree).startswith(f"x <= {expected}: a")
    assert str(ptree.rules(tree)).startswith(f"if x <= {expected} then a")
    assert str(ptree.why(tree, [-2.5])).startswith(f"x <= {expected} (it is {expected})")
    assert f"≤ {expected}" in ptree.to_svg(tree)


def test_a_unit_stays_text_in_pictures():
    tree = grown([1, 2], ptree.Continuous("x", "{}<i>&"))
    assert all("1.5&lt;i&gt;&amp;" in draw(tree) for draw in (ptree.to_svg, ptree.to_dot))
