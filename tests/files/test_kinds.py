"""Workbooks, Parquet, gzip and other separators give the CSV file's table; other files are named for what they are."""

import gzip
from datetime import date, timedelta
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pandas as pd
import pytest

import ptree

ROWS = [
    ["row", "skin", "mass", "picked", "ripe"],
    [1, "smooth", 7.125, date(2024, 1, 2), 1],
    [2, "rough", None, date(2024, 2, 1), 0],
    [3, None, 3, None, 0],
]
CSV = "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in ROWS)
EXPECTED = ptree.read_csv(StringIO(CSV))


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def parquet():
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0], index=[7, 3, 5])
    return frame.astype({"skin": "category", "picked": "datetime64[ns]"}).to_parquet()


@pytest.mark.parametrize(
    "content",
    [
        lambda: workbook(notes=[["Read me"], ["Fruit, 2024"]], fruit=ROWS),
        lambda: workbook(fruit=[[], [None, "Fruit"], *([None, *row] for row in ROWS)]),
        parquet,
        lambda: gzip.compress(CSV.encode()),
        lambda: CSV.replace(",,", ",?,").replace(",", "   ").encode(),
        lambda: CSV.replace(",", "，").encode(),
        lambda: CSV.replace(",", "，", 6).encode(),
        lambda: CSV.replace(",", "，", 4).encode(),
    ],
)
def test_gives_the_same_table(content):
    assert ptree.read_csv(BytesIO(content())) == EXPECTED
    tree = ptree.build(EXPECTED)
    assert ptree.predict(tree, ptree.read_rows(BytesIO(content()), tree)) == ptree.predict(tree, EXPECTED)


def test_durations_are_seconds():
    rows = [[timedelta(hours=1), "a"], [timedelta(hours=30), "b"]]
    for content in workbook(laps=[["x", "y"], *rows]), pd.DataFrame(rows, columns=["x", "y"]).to_parquet():
        assert ptree.read_csv(BytesIO(content)).rows == ((3600,), (108000,))


def test_spaces_and_chinese_commas_inside_cells_part_nothing():
    assert ptree.read_csv(StringIO("名,y\n甲，乙,p\n丁，戊,q\n")).rows == (("甲，乙",), ("丁，戊",))
    tree = ptree.build(ptree.dataset([["New York"], ["Los Angeles"]], ["a", "b"], names=["home town"]))
    assert ptree.predict(tree, ptree.read_rows(StringIO("home town\nNew York\nLos Angeles\n"), tree)) == ["a", "b"]


def test_sheets_and_errors_in_a_workbook():
    content = workbook(notes=[["x", "y"], [1, "a"], ["#DIV/0!", "b"]], fruit=ROWS)
    assert ptree.read_csv(BytesIO(content), sheet="fruit") == EXPECTED
    for sheet, message in (None, "--sheet"), ("fruits", "did you mean"), ("notes", "line 3.*#DIV/0!"):
        with pytest.raises(ptree.PtreeError, match=message):
            ptree.read_csv(BytesIO(content), sheet=sheet)


def test_a_merged_cell_belongs_to_each_of_its_rows():
    book, saved = openpyxl.Workbook(), BytesIO()
    for row in ["Shops"], [], ["town", "staff", "y"], ["Ayr", 1, "a"], [None, 2], ["Ely", 3, "b"], [], [None, 4, "b"]:
        book.active.append(row)
    for cells in "A1:C2", "A4:A5", "C4:C5", "A6:A7", "B6:B7", "C6:C7", "H4:H40":
        book.active.merge_cells(cells)
    book.save(saved)
    data = ptree.read_csv(BytesIO(saved.getvalue()))
    assert (data.rows, data.labels) == ((("Ayr", 1), ("Ayr", 2), ("Ely", 3), (None, 4)), ("a", "a", "b", "b"))


def test_a_formula_that_was_never_worked_out_is_refused():
    rows = [["x", "z", "y"], [1, 2, "a", "=A2"], [2, "=A3*2", "b"]]
    assert len(ptree.read_csv(BytesIO(workbook(new=rows[:2])))) == 1
    with pytest.raises(ptree.PtreeError, match="formula in B3 has no value yet; open the workbook and save it"):
        ptree.read_csv(BytesIO(workbook(new=rows)))


def test_an_empty_column_gets_a_remark(run):
    Path("f.xlsx").write_bytes(workbook(new=[["x", "z", "y"], *([None, "p", "ab"[i > 5]] for i in range(12))]))
    run("build t.csv -o t.json", t_csv="x,y\n0,a\n20,b\n")
    for command in "build", "fit", "predict t.json", "evaluate t.json":
        assert "column 'x' is empty" in run(f"{command} f.xlsx").err
    assert "empty" not in run("predict t.json t.csv").err


def test_a_cell_merged_across_belongs_to_each_named_column():
    book, saved = openpyxl.Workbook(), BytesIO()
    for row in ["who", "am", "pm", "y"], ["Al", "in", "out", "a"], ["Bo", "away", None, "b"]:
        book.active.append(row)
    for cells in "B3:C3", "D2:E2":
        book.active.merge_cells(cells)
    book.save(saved)
    assert ptree.read_csv(BytesIO(saved.getvalue())).rows == (("Al", "in", "out"), ("Bo", "away", "away"))


def test_merged_cells_in_an_opendocument_workbook():
    def cell(text, more=""):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'

    def sheet(name, *rows):
        empty = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
        lines = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
        return f'<table:table table:name="{name}">{empty}{lines}</table:table>'

    down, covered = 'table:number-rows-spanned="2"', "<table:covered-table-cell/>"
    sheets = sheet("notes", [cell("Read me", 'table:number-rows-spanned="9"')]) + sheet(
        "shops",
        map(cell, ["am", "pm", "town", "y"]),
        [cell("in", 'table:number-columns-repeated="2"'), cell("Ayr", down), cell("a")],
        [cell("out"), cell("in"), covered, cell("b", down)],
        ["<table:table-cell/>", cell("shut", 'table:number-columns-spanned="2"'), covered, covered],
    )
    spaces = (f'xmlns:{ns}="urn:oasis:names:tc:opendocument:xmlns:{ns}:1.0"' for ns in ("office", "table", "text"))
    body = f"<office:body><office:spreadsheet>{sheets}</office:spreadsheet></office:body>"
    with ZipFile(saved := BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f"<office:document-content {' '.join(spaces)}>{body}</office:document-content>")
    data = ptree.read_csv(BytesIO(saved.getvalue()))
    assert data.rows == (("in", "in", "Ayr"), ("out", "in", "Ayr"), (None, "shut", "shut"))
    assert data.labels == ("a", "b", "b")


def test_a_workbooks_numbers_do_not_take_the_trees_decimal_mark():
    tree = ptree.build(ptree.read_csv(StringIO("x;y\n1,5;a\n2,5;b\n")))
    assert ptree.predict(tree, ptree.read_rows(BytesIO(workbook(new=[["x"], [1.234]])), tree)) == ["a"]


def test_a_workbooks_text_shows_its_own_decimal_mark():
    tree = ptree.build(ptree.read_csv(StringIO("x,y\n100,a\n9000,b\n")))
    assert ptree.predict(tree, ptree.read_rows(BytesIO(workbook(new=[["x"], ["8.000"], ["1,5"]])), tree)) == ["b", "a"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.csv", lambda: workbook(fruit=ROWS), "workbook, not CSV; rename it"),
        ("d.xlsx", lambda: workbook(fruit=ROWS)[:-9], "cannot read d.xlsx as a workbook"),
        ("d.xlsx", workbook, "is empty"),
        ("d.parquet", lambda: parquet()[:-9], "cannot read d.parquet as Parquet"),
        ("d.csv.gz", lambda: gzip.compress(CSV.encode())[:-9], "cannot read"),
        ("d.json", lambda: b'[{"x": 1, "y": "a"}]', "JSON"),
        ("d.txt", lambda: b'{"x": 1, "y": "a"}\n{"x": 2, "y": "b"}', "JSON"),
        ("d.names", lambda: b"yes, no.\nx: continuous.\n", ".names file"),
        ("d.zip", lambda: b"PK\x03\x04\0\0", "an archive"),
    ],
)
def test_other_files_are_named_for_what_they_are(run, name, content, message):
    Path(name).write_bytes(content())
    done = run(f"build {name}")
    assert (done.code, message in done.err, "--encoding" in done.err) == (2, True, False)


def test_a_tree_saved_by_powershell(run):
    text = run("build textbook:weather -f json").out
    Path("t.json").write_text(text, "utf-16")
    assert run("show t.json -f json").out == text
    Path("t.json").write_bytes(b'{"\xff')
    assert "--encoding" not in run("show t.json").err


@pytest.mark.parametrize(("cell", "mark", "last"), [("1,234", ".", 1234), ("4,6", ",", 4.6)])
def test_the_advice_on_a_comma_works_in_parquet(cell, mark, last):
    frame = pd.DataFrame({"x": [*map(str, range(11)), cell], "y": list("ab") * 6})
    with pytest.raises(ptree.PtreeError, match=f"--decimal {mark} if"):
        ptree.read_csv(BytesIO(frame.to_parquet()))
    assert ptree.read_csv(BytesIO(frame.assign(z=2.125).to_parquet()), "y", decimal=mark).rows[-1] == (last, 2.125)
