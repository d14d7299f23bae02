"""Which lines are cases, which columns are features, and which is the target."""

import csv
import re
import shlex
from functools import partial
from io import BytesIO, StringIO

import pandas as pd
import polars as pl
import pytest

import ptree
from ptree import textbook
from ptree.estimator import TreeClassifier

SALES = "region,age,bought\nN,20,0\nS,30,1\nN,40,1\nS,25,0\n"
SHOPS = "shop,staff,sales,open\nAda,3,120,1\nBo,5,340,0\nCy,2,95,1\nDi,7,410,0\nEd,4,222,1\n"


def read(text, **arguments):
    return ptree.read_csv(StringIO(text), **arguments)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (SALES + ",115,2\n", 6),
        (SALES + "Total,115,2\nAverage,28.75,0.5\n", 6),
        (SALES + "\nMean,28.8,0.5\n", 7),
        (SALES + "合计：,115,\n", 6),
        (SALES.replace("\n", "\nGrand total,115,2\n", 1), 2),
        ("region,age,bought\nN,20,0\nN,40,1\nN Total,60,1\nS,30,1\nS,25,0\nS Total,55,1\n", 4),
        ("id,region,age,bought\n1,N,$20,0\n2,S,$30,1\n3,N,$40,1\nSum,,$90,2\n4,N,$1,0\n", 5),
        ("age,region,bought\n20,N,0\n30,S,1\n40,N,1\n90,subtotal,2\n1,N,0\n", 5),
        ("age,bought\n20,0\n30,1\n40,1\n\n90,2\n", 6),
        ("age,bought\n20,0\n#30,1\n40,1\n", 3),
        (SALES + "# checked,3,4\n", 6),
        (SALES + "Source: the shop,,\n", 6),
        (SALES + "\nAge,bought,Region\n20,0,N\n", 7),
        (SALES + "\ntown,size,sold\nE,20,0\n", 7),
    ],
)
def test_what_is_no_case_is_neither_trained_on_nor_predicted(text, line):
    tree = ptree.build(ptree.dataset([[20], [40]], ["0", "1"], names=["age"]))
    for reading in lambda: read(text), lambda: ptree.read_rows(StringIO(text), tree):
        with pytest.raises(ptree.PtreeError, match=f"line {line}.*(seems to be|repeats)"):
            reading()


@pytest.mark.parametrize(
    "text",
    [
        "c,x,y\nred,1,0\nblue,2,1\ngreen,3,1\n",
        "c,x,y\nred,1,0\nblue,2,1\n,3,1\nred,7,0\n",
        "x,y\n1,0\n2,0\n3,1\n,1\n",
        "c,x,y\npoor,1,a\ngood,3,b\nAverage,2,a\n",
        "film,x,y\nAlien,1,a\nHeat,3,b\nTotal Recall,2,a\n",
        "film,year,x,y\nAlien,2018,1,a\nHeat,2018,3,b\nUp,2018,4,b\nTotal Recall,2018,2,a\n",
        SHOPS + "Flo,30,2000,1\n",
        "c,y\n100% Bran,a\nC# dev,b\nred,a\nblue,b\n",
        "c,y\n#f00,a\n#00f,b\nred,a\n",
        "c,y\n\nred,a\n\nblue,b\n\ngreen,c\n",
    ],
)
def test_one_sign_alone_is_chance(text):
    assert len(read(text)) == len(text.split("\n")) - 2 - text.count("\n\n")


def test_a_case_with_no_name_may_equal_a_mean():
    frame = pd.DataFrame({"c": [*"pqp", None, *"qp"], "x": [1, 2, 6, 3, 7, 5]})
    assert len(ptree.dataset(frame, list("aabbab"))) == 6


def test_comments():
    clean = read("c,y\nred,a\nblue,b\n")
    assert read("# made by tool, v2\nc,y\nred,a\nblue,b\n") == clean
    assert read("// a, b\n# c, d\nc,y\nred,a\n# a note\nblue,b\n#end") == clean
    assert read("-- made by, me\nc,y\nred,a\nblue,b\n") == clean
    assert read("# x,y\n1,a\n2,b\n").features == ("# x",)
    assert read("#,c,y\n1,red,a\n2,blue,b\n") == clean


@pytest.mark.parametrize(
    ("name", "cells", "kept"),
    [
        *((name, "1 2 3", False) for name in ("row", "ID", "编号", "No.", "PassengerId", "Unnamed: 0", "S.No")),
        *((name, "1 2 3", False) for name in ("ID No", "roll_no", "EmployeeNumber", "Tid", "ＩＤ")),
        *((name, "1 2 3", False) for name in ("编 号", "订单号", "Order #", "Invoice No.")),
        ("customer_id", "c9 c2 c5", False),
        ("id", "7 7 8", True),
        ("year", "1 2 3", True),
        ("acid", "1 2 3", True),
        ("heat index", "1 2 3", True),
        ("index", "1.5 2.5 3.5", True),
        ("row", "A B C", True),
    ],
)
def test_an_id_needs_its_name_and_its_cells(name, cells, kept):
    text = f"{name},c,y\n" + "".join(f"{cell},p,a\n" for cell in cells.split())
    assert read(text).features == (name,) * kept + ("c",)
    assert read(text, features=[name]).features == (name,)


def test_a_students_watermelons_give_the_books_tree(run):
    rows = list(csv.reader(StringIO(textbook.open_table("watermelon-2.0").read().decode())))
    done = run("build m.csv", m_csv="".join(f"{i or '编号'},{','.join(row)}\n" for i, row in enumerate(rows)))
    assert done.out == run("build textbook:watermelon-2.0").out
    assert "'编号' is an id" in done.err
    assert "the target is '好瓜'" in done.err


def prices(*cells):
    return "x,price\n" + "".join(f"{i % 3},{cell}\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize("cells", [[10.5, 11.25, 30.75, 31.5, 29.1], list(range(100, 5000, 70)) * 9])
def test_prices_are_not_classes(cells):
    with pytest.raises(ptree.PtreeError, match=r"--algorithm regression.*regression=True"):
        read(prices(*cells))
    with pytest.raises(ptree.PtreeError, match="regression=True"):
        ptree.dataset([[0]] * len(cells), cells)
    assert read(prices(*cells), regression=True).labels == tuple(cells)
    assert read(prices(*cells), discrete=["price"]).labels == tuple(map(str, cells))
    assert ptree.dataset([[0]] * len(cells), cells, classes=sorted(set(cells))).labels == tuple(cells)


@pytest.mark.parametrize("cells", [[0.5, 1.5], list(range(1, 100)), [3, 4, 5, 6, 7, 8, 9] * 2])
def test_numbered_classes_are_classes(cells):
    assert len(read(prices(*cells)).classes) == len(ptree.dataset([[0]] * len(cells), cells).classes) == len(set(cells))


def test_a_numeric_target_is_read_as_a_feature_is():
    data = read(prices("$5", "-", '"$1,200"'), regression=True, missing=["-"], drop_unlabelled=True)
    assert (data.labels, data.classes, data.schema.regression) == ((5, 1200), (), True)
    tree = ptree.from_json(ptree.to_json(ptree.Leaf(1.0, (2.0,), data.schema)))
    assert read("price,z,x\n$7,8,1\n", like=tree).labels == (7,)
    for text, arguments, message in [
        (prices("€7"), {"like": tree}, "the unit '€'"),
        (prices(1, "?"), {"regression": True}, "line 3.*--drop-unlabelled"),
        (prices(1, "high"), {"regression": True}, "line 3.*'high' is not a number"),
        (prices("2024-01-31"), {"regression": True}, "holds dates"),
        (prices(1), {"regression": True, "classes": ["1"]}, "no classes"),
        (prices(1), {"regression": True, "like": read(prices(1))}, "has classes"),
    ]:
        with pytest.raises(ptree.PtreeError, match=message):
            read(text, **arguments)


@pytest.mark.parametrize(
    ("text", "flags", "clean", "clean_flags"),
    [
        ("x,y\n1,a\n2,a\n?,b\n-999,b\n4,b\n", "--missing=-999", "x,y\n1,a\n2,a\n,b\n,b\n4,b\n", ""),
        ("s,t,y\np,?,a\n-,u,a\nq,v,b\n--,u,b\n", "", "s,t,y\np,,a\n,u,a\nq,v,b\n,u,b\n", ""),
        ("s,y\np,a\n--,a\nq,b\n", "", "s,y\np,a\n,a\nq,b\n", ""),
        ("x,s,y\n1.5,p,a\nNone,n/a,b\nNone,q,b\nNone,q,b\n2,p,b\n", "", "x,s,y\n1.5,p,a\n,,b\n,q,b\n,q,b\n2,p,b\n", ""),
        ("c,x,y\nNA,1,a\nEU,NA,b\nNA,?,a\nAS,1,b\n", "", "c,x,y\nNA,1,a\nEU,,b\nNA,,a\nAS,1,b\n", "--missing ?"),
        ("class,s,t\ngood,p,y\nbad,q,y\n", "", "s,t,class\np,y,good\nq,y,bad\n", ""),
        ("d,y\n01/02/2024,a\n02/01/2024,b\n", "", "d,y\n2024-02-01,a\n2024-01-02,b\n", ""),
        ('g,"s,t",x,y\n3,2,1,a\n5plus,many,.,b\n4,4,2,b\n', "", 'g,"s,t",x,y\n3,2,1,a\n5plus,many,,b\n4,4,2,b\n', None),
    ],
)
def test_the_first_advice_is_right_when_followed(run, text, flags, clean, clean_flags):
    refused = run(f"build d.csv {flags}", d_csv=text)
    assert refused.code == 2
    first = re.split(",? or ", refused.err.partition("; pass ")[2])[0]
    advised = [word for fix in first.split(" and ") for word in shlex.split(fix.partition(" if ")[0])]
    followed = run(" ".join(["build d.csv", *advised]))
    clean_flags = '--discrete g,"s,t"' if clean_flags is None else clean_flags
    assert (followed.code, followed.out) == (0, run(f"build c.csv {clean_flags}", c_csv=clean).out)


@pytest.mark.parametrize(("cells", "gaps"), [("+ - ++", 0), ("- -", 0), ("M F NA", 1), ("YES NO NA", 1)])
def test_signs_and_plain_markers_need_no_flag(cells, gaps):
    assert read("c,y\n" + "".join(f"{cell},a\n" for cell in cells.split())).rows.count((None,)) == gaps


def test_messages_name_the_cause():
    with pytest.raises(ptree.PtreeError, match=r"if the target is another column.*--target"):
        read("kind,skin,stem\ngood,smooth,y\nbad,rough,?\n")
    with pytest.raises(ptree.PtreeError, match="the header is one cell short"):
        read("skin\tsize\nsmooth\tbig\tyes\nrough\tbig\tno\n")


def test_max_may_be_a_name():
    assert len(read(SHOPS + "Max,7,300,1")) == 6


@pytest.mark.parametrize(
    "line",
    [
        *(f"{name},21,1187,3" for name in ("Σ", "Summa", "Итого", "合計", "total_all", "Combined")),
        "Mean,4,237,1",
        "Median,4,222,1",
        "Max,7,410,1",
        "minimum,2,95,0",
        "* provisional,,,",
        "Exported on Monday,,,",
        "% checked,3,1,1",
        "#Bo,5,340,0",
    ],
)
def test_totals_under_any_name_and_footnotes(line):
    tree = ptree.build(read(SHOPS, ignore=["shop"]))
    for reading in lambda: read(SHOPS + line), lambda: ptree.read_rows(StringIO(SHOPS + line), tree):
        with pytest.raises(ptree.PtreeError, match=r"line 7.*seems to be.*--discrete shop"):
            reading()
    assert len(read(SHOPS + line, discrete=["shop"], drop_unlabelled=True)) == 6 - line.endswith(",")


@pytest.mark.parametrize("form", ["${}", "{}%", "Rs. {}"])
def test_amounts_that_count_from_one_are_not_classes(form):
    with pytest.raises(ptree.PtreeError, match="regression"):
        read(prices(*map(form.format, range(1, 100))))


def test_an_id_is_not_guessed_to_be_the_target():
    text = "纹理,好瓜,编号\n清晰,是,1\n模糊,否,2\n"
    with pytest.raises(ptree.PtreeError, match="'编号', is an id; name the target with --target"):
        read(text)
    assert read(text, target="好瓜").features == ("纹理",)


def test_chinese_punctuation(run):
    text = "纹理,好瓜\n清晰,是\n模糊,否\n模糊,否。\n"
    with pytest.raises(ptree.PtreeError, match=r"line 4.*--spelling loose"):
        read(text)
    assert read(text, spelling="loose").labels == ("是", "否", "否")
    run("build textbook:watermelon-3.0 -o t.json")
    assert "answer: 是 (是 100.0%)" in run("why t.json --row 纹理=清晰，密度=0.5").out  # figure 4.8


@pytest.mark.parametrize(
    ("above", "advice", "line"),
    [
        ("Printed:,2024-11-01,,\nBy:,Ann,,\n\n", "--header 4", 4),
        ("Printed:,2024-11-01\nBy:,Ann\n\n", "the header's line with --header", 4),
        ("Place,,Figures,\n", "the header's line", 2),
    ],
)
def test_the_advice_leads_past_what_stands_above_the_header(above, advice, line):
    with pytest.raises(ptree.PtreeError, match=advice):
        read(above + SHOPS)
    assert read(above + SHOPS, header=line) == read(SHOPS)


MELONS = "编号,纹理,好瓜\n1,清晰,是\n2,清晰,是\n3,模糊,是\n4,模糊,否\n5,模糊,否\n"


@pytest.mark.parametrize(
    "shape", [pd.read_csv, pl.read_csv, lambda file: pd.read_csv(file).to_dict("records")], ids=["pd", "pl", "rows"]
)
def test_an_id_is_left_out_of_a_frame_as_of_its_file(shape):
    rows = shape(StringIO(MELONS))
    data = ptree.dataset(rows, "好瓜")
    tree = ptree.build(data)
    assert (tree.feature, tree.schema.left_out) == ("纹理", ("编号",))
    assert ptree.to_text(tree) == ptree.to_text(ptree.build(read(MELONS)))
    assert ptree.predict(tree, [[1, "模糊"]]) == ptree.predict(tree, [{"纹理": "模糊"}]) == ["否"]
    assert ptree.audit(tree, data).ok
    assert ptree.audit(tree, read(MELONS, like=tree)).ok
    assert ptree.dataset(rows, "好瓜", discrete=[1]) == data
    assert ptree.dataset(rows, "好瓜", discrete=["编号"]).schema.left_out == ()
    kept = ptree.build(ptree.dataset(rows, "好瓜", names=["编号", "纹理"]))
    assert (kept.feature, ptree.predict(kept, data.take([0, 2, 4]))) == ("编号", ["是", "是", "否"])


def test_an_estimator_never_asks_for_an_id():
    frame = pd.read_csv(StringIO(MELONS))
    X = frame.drop(columns="好瓜")
    model = TreeClassifier().fit(X, frame["好瓜"])
    assert (model.feature_importances_.tolist(), model.predict(X).tolist()) == ([0, 1], list("是是否否否"))


@pytest.mark.parametrize(
    ("name", "cells"),
    [("ID#", "1 2 3"), ("id_cliente", "4 9 7"), ("編號", "1 2 3"), ("No.", "x1 x2 x3"), ("id", "123a 9f3c 77b")],
)
def test_more_ways_to_write_an_id(name, cells):
    frame = pd.DataFrame({name: cells.split(), "c": list("pqp"), "y": list("aab")})
    assert read(frame.to_csv(index=False)).features == ("c",)
    assert ptree.dataset(frame, "y").schema.left_out == (name,)


@pytest.mark.parametrize("name", ["Total", "?", "NA", "", "Summa"])
def test_totals_in_parquet_and_frames(name):
    text = f"{SHOPS}{name},21,1187,3\n"
    frame, target = pd.read_csv(StringIO(text)), SHOPS.split()[0].split(",")[2]
    for reading in (
        partial(read, text, target=target),
        lambda **more: ptree.read_csv(BytesIO(frame.to_parquet()), target, **more),
        partial(ptree.dataset, frame, target),
        partial(ptree.dataset, pl.read_csv(StringIO(text)), target),
    ):
        with pytest.raises(ptree.PtreeError, match=r"(line 7|row 5).*seems to be a row of totals.*discrete"):
            reading(regression=True)
        assert len(reading(regression=True, discrete=["shop"])) == 6


@pytest.mark.parametrize(("name", "figure"), [("Total", pd.DataFrame.sum), ("Mean", pd.DataFrame.mean)])
def test_totals_that_only_an_index_names(name, figure, run):
    frame = pd.DataFrame({"x": [2, 5, 3, 8], "y": [10, 34, 22, 41]}, index=list("ABCD"), dtype=float)
    frame.loc[name] = figure(frame)
    with pytest.raises(ptree.PtreeError, match=r"row 4.*totals or means.*reset the index"):
        ptree.dataset(frame, "y", regression=True)
    assert len(ptree.dataset(frame.reset_index(drop=True), "y", regression=True)) == 5
    frame.to_parquet("d.parquet")
    frame.to_csv("d.csv")
    for file in "d.parquet", "d.csv":
        advice = re.search(r"--discrete (\S+) if", run(f"build {file} --regression").err)
        assert run(f"build {file} --regression --discrete {shlex.split(advice[1])[0]}").code == 0


def test_a_second_header_in_a_frame():
    with pytest.raises(ptree.PtreeError, match=r"row 4 .*second header"):
        ptree.dataset(pd.read_csv(StringIO(SALES + SALES)), "bought")
    mail = pd.DataFrame({"spam": ["spam", "ham"], "long": [True, False]}, index=["a", "b"])
    assert len(ptree.dataset(mail, "spam")) == len(ptree.dataset(mail[["long"]], [0, 1])) == 2


@pytest.mark.parametrize(
    "text", [SALES + "\nW,115,2\n", SALES + ",115,2\n", "a,b,x,y\nN,p,20,0\nS,q,30,1\nN,p,40,1\nS,sum,90,2\nN,q,1,0\n"]
)
def test_the_advice_keeps_a_case_that_seems_a_total(text):
    with pytest.raises(ptree.PtreeError, match="totals") as refusal:
        read(text)
    assert len(read(text, discrete=re.findall(r"--discrete (\w+)", str(refusal.value)))) == 5


def test_a_second_header_in_parquet_is_refused(tmp_path):
    table = {"sky": ["sun", "rain", "sky", "sun"], "play": ["yes", "no", "play", "yes"]}
    pd.DataFrame(table).to_parquet(path := tmp_path / "joined.parquet")
    with pytest.raises(ptree.PtreeError, match=r"row 2.*second header"):
        ptree.read_csv(path)


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [0, 0, 0, 1, 0, 1], "z": [0, 0, 0, 1, 2, 3], "y": [False] * 5 + [True]},
        {"x": [None, 0, -2, None, None, 3], "y": [1, 0, 0, 1, 0, 0]},
        {"x": [0, -1, 0, -1], "z": [0, 1, 0, 1], "c": ["p", None, "q", None]},
        {"x": [1, 2, 4, 7], "c": ["p", "q", "p", None], "y": list("abab")},
        {"x": [10, 40, 21, 24], "rating": ["Poor", "Good", "Poor", "Average"], "y": [True, False, True, None]},
    ],
)
def test_numbers_that_add_up_by_chance_are_no_totals_in_a_frame(columns):
    frame = pd.DataFrame(columns)
    assert len(ptree.dataset(frame, [0, 1] * (len(frame) // 2))) == len(frame)
    assert len(ptree.read_csv(BytesIO(frame.assign(label=0).to_parquet()))) == len(frame)
