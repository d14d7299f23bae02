"""Dates, percentages and money are ordered numbers, in files, in frames and in rows to predict."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from io import StringIO

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ptree

LIBRARIES = pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table], ids=["pandas", "polars", "Arrow"])
DAYS = [date(2023, 12, 31), date(2024, 1, 2), date(2024, 2, 1)]


def at(*fields):
    return datetime(*fields, tzinfo=UTC).timestamp()


def read(*cells, **arguments):
    rows = "".join(f'"{cell}",{"ab"[i > 0]}\n' for i, cell in enumerate(cells))
    return ptree.read_csv(StringIO("x,y\n" + rows), **arguments)


def column(data):
    return [row[0] for row in data.rows]


@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        (["50%", "7.5%", "?", "-1 %"], [50, 7.5, None, -1], "{}%"),
        (["$1,200", "-$5", "$-6"], [1200, -5, -6], "${}"),
        (["1.200,50 €", "3 €"], [1200.5, 3], "{} €"),
        (["12 kg", "15kg", "19 kg"], [12, 15, 19], "{} kg"),
        (["1 year", "2 years", "7 years"], [1, 2, 7], "{} years"),
        (["５０％", "６０％"], [50, 60], "{}%"),
        (["-3°C", "21.5°C"], [-3, 21.5], "{}°C"),
        (["Rs. 500", "Rs. 70"], [500, 70], "Rs. {}"),
        (["%50", "%7"], [50, 7], "%{}"),
        (["12 sq ft", "50 sq ft"], [12, 50], "{} sq ft"),
        (["12 sq. ft.", "50 sq. ft."], [12, 50], "{} sq. ft."),
        (["89.5㎡", "120㎡"], [89.5, 120], "{}㎡"),
        (["9000元/㎡", "12000元/㎡"], [9000, 12000], "{}元/㎡"),
        (["$950/mo", "$1,200/mo"], [950, 1200], "${}/mo"),
        (["₱50", "₱70"], [50, 70], "₱{}"),
        (["12 m2", "50 m2"], [12, 50], "{} m2"),
        (["12 lbs.", "5 lbs.", "1 lb"], [12, 5, 1], "{} lbs."),
        (["12 kilograms", "5 kilograms"], [12, 5], "{} kilograms"),
        (["5%", "7%"] * 3, [5, 7] * 3, "{}%"),
    ],
)
def test_amounts(cells, numbers, unit):
    data = read(*cells)
    assert (column(data), data.schema["x"].unit) == (numbers, unit)
    assert column(read(*cells, discrete=["x"]))[0] == cells[0]


@pytest.mark.parametrize(
    "cells", [["2WD", "4WD"], ["2010-11", "2011-12", "2012-13"], ["Jan", "Feb"], ["Jan 24", "Feb 3"], ["1/2", "1/1000"]]
)
def test_what_only_looks_like_a_quantity_is_a_category(cells):
    assert column(read(*cells)) == cells


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *((cell, (2024, 1, 1)) for cell in ("2024-01", "Jan-24", "2024年1月", "January 2024", "1/2024", "2024Q1")),
        *(
            (cell, (2024, 1, 31))
            for cell in ("31/01/2024", "1/31/24", "31.01.24", "2024年1月31日", "Wed, 31st Jan 2024")
        ),
        ("2024-01-31T10:00:01.5+02:00", (2024, 1, 31, 8, 0, 1, 500_000)),
        ("1/31/2024 12:05 AM", (2024, 1, 31, 0, 5)),
        ("31JAN2024", (2024, 1, 31)),
        ("Jan '24", (2024, 1, 1)),
        ("2024-W05", (2024, 1, 29)),
        ("20240131T093000", (2024, 1, 31, 9, 30)),
        ("January 31st, 2024 at 9 PM", (2024, 1, 31, 21)),
        ("12 AM", (1970, 1, 1)),
        ("9:30 pm", (1970, 1, 1, 21, 30)),
    ],
)
def test_dates(cell, moment):
    assert column(read(cell, "")) == [at(*moment), None]


@given(
    st.lists(st.datetimes(datetime(1969, 1, 1), datetime(2049, 12, 31)), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d.%m.%y", "%m-%d-%y", "%y-%m-%d", "%d-%b-%y", "%B %d, %Y"]),
    st.sampled_from(["", " %H:%M", "T%H:%M:%S", " %I:%M %p"]),
)
def test_dates_are_what_strptime_says(moments, day, clock):
    cells = [moment.strftime(day + clock) for moment in moments]
    expected = [datetime.strptime(cell, day + clock).replace(tzinfo=UTC).timestamp() for cell in cells]
    order = "".join(letter for letter in day.lower().replace("b", "m") if letter in "dmy")
    assert column(read(*cells, dates=order)) == expected
    try:
        found = column(read(*cells))
    except ptree.PtreeError as error:
        found = expected if f"--dates {order}" in str(error) else str(error)
    assert found == expected or day.startswith("%y")  # a few such dates cannot be told from 31-01-24


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "03/04/2024"], "--dates dmy if it is 2024-02-01, or --dates mdy if it is 2024-01-02"),
        (["24/01/31", "24/02/15"], "--dates ymd if it is 2024-01-31"),
        (["31/01/2024", "01/31/2024"], "line 3.*not a date"),
        (["2024-01-31", "2024-02-30", "2024-03-01"], "line 3.*not a date"),
        (["15/03/65", "15/03/95"], "line 2.*four digits"),
        (["31. Januar 2024", "1. Februar 2024"], "line 2.*a date such as 2024-01-31"),
        (["Wed Jan 31 09:30:00 EST 2024"], "line 2.*a date such as 2024-01-31"),
        (["2024-01-31", "10:30"], "line 3.*not a date"),
    ],
)
def test_doubtful_dates_are_refused(cells, message):
    with pytest.raises(ptree.PtreeError, match=message):
        read(*cells)


@LIBRARIES
@pytest.mark.parametrize(
    "cells",
    [
        DAYS,
        [datetime.combine(day, time()) for day in DAYS],
        [datetime.combine(day, time(2), timezone(timedelta(hours=2))) for day in DAYS],
        [day.strftime("%d/%m/%Y") for day in DAYS],
    ],
    ids=["dates", "moments", "zoned", "text"],
)
def test_a_frames_dates_give_the_files_tree(make, cells):
    frame = make({"x": [*cells, None], "y": list("abbb")})
    tree = ptree.build(ptree.dataset(frame, "y"))
    assert tree == ptree.build(read(*DAYS, ""))
    assert tree.threshold == at(2024, 1, 1)
    assert ptree.predict(tree, frame) == list("abbb")


@LIBRARIES
def test_a_frames_text(make):
    frame = make({"x": ["$5", "$1,200", None], "drive": ["2WD", "4WD", "2WD"], "code": ["1", "2", "3"]})
    assert ptree.dataset(frame, list("abb")).rows[:2] == ((5, "2WD", "1"), (1200, "4WD", "2"))
    assert ptree.dataset(frame, list("abb"), discrete=["x"]).rows[0][0] == "$5"
    with pytest.raises(ptree.PtreeError, match=r"row 0 .* could be 2024-02-01 or 2024-01-02"):
        ptree.dataset(make({"x": ["01/02/2024", "03/04/2024"]}), ["a", "b"])


def test_dates_in_rows_and_arrays():
    expected = read(*DAYS)
    for rows in ([[day] for day in DAYS], np.array(DAYS, "datetime64[D]")[:, None], [[pd.Timestamp(d)] for d in DAYS]):
        assert ptree.dataset(rows, list("abb"), names=["x"]) == expected
    assert ptree.dataset(pd.DataFrame({"x": pd.PeriodIndex(DAYS, freq="D")}), list("abb")) == expected
    assert column(ptree.dataset([[day] for day in DAYS], list("abb"), discrete=[0])) == list(map(str, DAYS))
    assert column(ptree.dataset([["50%"], ["2024-01-31"]], list("ab"))) == ["50%", "2024-01-31"]
    with pytest.raises(ptree.PtreeError, match=r"row 1 .* not a date"):
        ptree.dataset([[DAYS[0]], [3]], list("ab"))


@pytest.mark.parametrize(
    ("training", "low", "high", "refused"),
    [
        (["10%", "90%"], ["20%", "20 %", 20], ["80%", 80.0], ["$20", "low", DAYS[0]]),
        (
            ["31/01/2024", "01/04/2024"],
            ["01/02/2024", "2024-02-01", date(2024, 2, 1), np.datetime64("2024-02-01")],
            ["02/04/2024", pd.Timestamp("2024-04-02"), at(2024, 4, 2)],
            ["01/31/2024", "01.04.2024", "20%", time(3)],
        ),
    ],
)
def test_rows_to_predict(training, low, high, refused):
    tree = ptree.from_json(ptree.to_json(ptree.build(read(*training))))
    for label, cells in ("a", low), ("b", high):
        for cell in cells:
            assert ptree.predict_one(tree, {"x": cell}) == label
            assert ptree.predict(tree, [[cell], [None]]) == [label, "a"]
    assert ptree.predict(tree, [[low[0]], [high[-1]]]) == ["a", "b"]
    for cell in refused:
        with pytest.raises(ptree.PtreeError, match="column 'x'"):
            ptree.predict_one(tree, [cell])


def test_a_dollar_sign_does_not_make_a_point_decimal():
    assert column(ptree.read_csv(StringIO("x;z;y\nR$ 1.500;0,5;a\nR$ 900;1;b\n"))) == [1500, 900]


@pytest.mark.parametrize("cells", [[f"{i} {'kg' if i % 2 else 'lb'}" for i in range(40)], ["'1.5'", "'2'"]])
def test_numbers_that_cannot_be_read_are_no_categories(cells):
    with pytest.raises(ptree.PtreeError, match="column 'x'"):
        read(*cells)


@LIBRARIES
def test_a_share_is_not_taken_for_a_percentage(make):
    tree, shares = ptree.build(read("10%", "90%")), make({"x": [0.0, 0.1, 0.9], "y": list("aab")})
    for attempt in (
        lambda: ptree.predict(tree, shares),
        lambda: ptree.predict(tree, make({"x": [0.9]})),
        lambda: ptree.predict(tree, make({"x": ["0.1", "0.9"]})),
        lambda: ptree.predict(tree, [{"x": 0.1}, {"x": 0.9}]),
        lambda: ptree.evaluate(tree, ptree.dataset(shares, "y")),
        lambda: ptree.evaluate(tree, read("0.1", "0.9")),
    ):
        with pytest.raises(ptree.PtreeError, match=r"0\.[19]'? could be a share or a percentage; write .* with %$"):
            attempt()
    assert ptree.predict(tree, make({"x": ["0.9%", "90%"]})) == ptree.predict(tree, make({"x": [9, 90]})) == ["a", "b"]


def test_small_percentages(run):
    data = read("0.1%", "0.9%")
    assert ptree.predict(ptree.build(data), data.rows) == ptree.predict(ptree.build(data), data) == ["a", "b"]
    run("build r.csv -o t.json", r_csv="x,y\n0.1%,a\n0.9%,b\n")
    assert "answer: b" in run("why t.json --row x=0.9%").out
    assert "answer: b" in run("why t.json r.csv --line 3").out
    assert "a share or a percentage" in run("why t.json --row x=0.009").err


@LIBRARIES
@pytest.mark.parametrize(("spelling", "gap"), [("{}", "?"), ("{}.0", " "), ("{:,}.00", None)])
def test_numbers_that_a_frame_holds_as_text(make, spelling, gap):
    numbers = list(range(900, 2100, 100))
    frame = make({"x": [*map(spelling.format, numbers), gap], "y": list("aaaaabbbbbbbb")})
    data = ptree.dataset(frame, "y")
    tree = ptree.from_json(ptree.to_json(ptree.build(data)))
    assert (column(data), tree.threshold) == ([*numbers, None], 1350)
    assert ptree.predict(tree, frame) == list("aaaaabbbbbbbb")


@pytest.mark.parametrize(
    "cells", [list(map(str, range(20))) * 3, [*(f"{i:05}" for i in range(20)), "?"], ["1.5", "2.5", "?"]]
)
def test_a_frames_codes_stay_text(cells):
    assert column(ptree.dataset(pd.DataFrame({"x": cells}), ["a"] * len(cells))) == cells


def test_a_frames_prices_are_not_classes():
    frame = pd.DataFrame({"x": range(30), "y": [f"${i}.50" for i in range(30)]})
    with pytest.raises(ptree.PtreeError, match="regression=True"):
        ptree.dataset(frame, "y")
    assert ptree.dataset(frame, "y", regression=True).labels[:2] == (0.5, 1.5)
    assert ptree.dataset(frame, "y", classes=list(frame.y)).labels == tuple(frame.y)


@pytest.mark.parametrize("separator", ",\t|")
@pytest.mark.parametrize("unit", ["", " €"])
def test_a_point_beside_hundreds_may_part_thousands(separator, unit):
    def table(*cells, **arguments):
        text = "x,y\n" + "".join(f"{cell}{unit},a\n" for cell in cells)
        return column(ptree.read_csv(StringIO(text.replace(",", separator)), **arguments))

    with pytest.raises(ptree.PtreeError, match=r"line 3.*--decimal , if it is 1050"):
        table("950", "1.050")
    assert table("950", "1.050", decimal=",") == [950, 1050]
    assert table("950", "1.050", "2.5") == [950, 1.05, 2.5]
    assert table("2", "1.050") == [2, 1.05]


def frame_of(cells):
    return pd.DataFrame({"x": cells, "y": ["a"] * len(cells)})


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", "10", "?", "2"], [1, 10, None, 2]),
        ([f" {7 * i}" for i in range(12)], range(0, 84, 7)),
        (["SEK 5", "SEK 12", "SEK 7"], [5, 12, 7]),
    ],
)
def test_a_frames_text_gives_the_numbers_of_its_file(cells, numbers):
    for data in ptree.dataset(frame_of(cells), "y"), ptree.read_csv(StringIO(frame_of(cells).to_csv())):
        assert [x for (x,) in data.rows] == list(numbers)


def test_a_few_commas_among_a_frames_whole_numbers_may_be_lists():
    frame = frame_of([*map(str, range(12)), "4,6"])
    with pytest.raises(ptree.PtreeError, match=r"row 12.*'4,6' could be a number or a list.*discrete"):
        ptree.dataset(frame, "y")
    assert ptree.dataset(frame, "y", discrete=["x"]).rows[-1] == ("4,6",)


@pytest.mark.parametrize(
    "cells", ["31-Jan,1-Feb", "Jan-31,Feb-01", "1月31日,2月1日", "1h 30m,45m,2h 5m", "3min 5s,2min 10s"]
)
def test_days_in_no_year_and_durations_are_not_silently_categories(cells):
    text = frame_of(cells.split(",")).to_csv()
    with pytest.raises(ptree.PtreeError, match="--discrete x"):
        ptree.read_csv(StringIO(text))
    assert [x for (x,) in ptree.read_csv(StringIO(text), discrete=["x"]).rows] == cells.split(",")
