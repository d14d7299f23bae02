"""A file as people save or type it gives the clean file's table."""

import csv
from io import BytesIO, StringIO

import pytest

import ptree

HEADER = ["city", "income", "ratio", "churn"]
CELLS = [
    ["New York", "1250.5", "0.25", "yes"],
    ["Zürich", "98000", "-0.5", "no"],
    ["New York", "", "1.125", "no"],
    ["", "1200300", "3", "yes"],
]
CLEAN = "".join(",".join(row) + "\n" for row in [HEADER, *CELLS])
EXPECTED = ptree.dataset(
    [["New York", 1250.5, 0.25], ["Zürich", 98000, -0.5], ["New York", None, 1.125], [None, 1200300, 3]],
    ["yes", "no", "no", "yes"],
    names=HEADER[:-1],
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(text, **arguments):
    return ptree.read_csv(BytesIO(text.encode()), **arguments)


def all_quoted():
    text = StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([HEADER, *CELLS])
    return text.getvalue()


VARIANTS = {
    "clean": CLEAN,
    "no last line break": CLEAN.rstrip(),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "doubled CR": CLEAN.replace("\n", "\r\r\n"),
    "byte-order mark before a quote": "\ufeff" + all_quoted(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "Excel's sep line": "sep=;\n" + GERMAN,
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "spaces before quotes": all_quoted().replace(",", ", "),
    "no-break space": CLEAN.replace("New York", "New\u00a0York", 1),
    "zero-width space": CLEAN.replace("yes", "yes\u200b", 1),
    "decomposed accent": CLEAN.replace("ü", "u\u0308"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n"),
    "empty rows": CLEAN.replace("\n", "\n,,,\n"),
    "empty columns after": CLEAN.replace("\n", ",,\n"),
    "empty column before": "," + CLEAN.replace("\n", "\n,"),
    "separator after the rows only": CLEAN.replace("yes\n", "yes,\n"),
    "separator after some rows of decimal commas": GERMAN.replace(";3;yes", ";3,0;yes;"),
    "title": "Customers\n" + CLEAN,
    "padded titles": "Customers,,,\nSpring,,,\n,,,\n" + CLEAN,
    "title over decimal commas": "Kunden, 2024\n\n" + GERMAN,
    "comment": "# made by a script, today\n" + CLEAN,
    "row names": "".join(f"{i - 1 if i else ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
    "thousands": CLEAN.replace("1250.5", '"1,250.5"').replace("98000", '"98,000"').replace("1200300", '"1,200,300"'),
    "German thousands": GERMAN.replace("1250,5", "1.250,5").replace("98000", "98.000"),
    "French thousands": GERMAN.replace("98000", "98\u202f000").replace("1200300", "1 200 300"),
    "exponents and signs": CLEAN.replace("98000", "+9.8E+04").replace("0.25", ".25").replace("-0.5", "−0.50"),
    "full-width digits": CLEAN.replace("98000", "９８０００"),
    "markers": CLEAN.replace(",,", ", NA ,").replace("\n,", "\n?,"),
}


@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
def test_gives_the_clean_table(text):
    assert read(text) == EXPECTED
    assert read(text, like=ptree.build(EXPECTED)) == EXPECTED


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "gb18030"])
def test_other_encodings_must_be_named(encoding):
    content = "色泽,好瓜\n青绿,是\n乌黑,否\n".encode(encoding)
    assert ptree.read_csv(BytesIO(content), encoding=encoding).labels == ("是", "否")
    with pytest.raises(ptree.PtreeError, match=r"not utf-8 text.*--encoding"):
        ptree.read_csv(BytesIO(content))


def test_awkward_text_stays_text():
    values = ["O'Neil", '"', "<b>", "1,5", "two\nlines", "None", "a;b", "=1+1"]
    text = StringIO()
    csv.writer(text).writerows([["x", "y"], *([value, "a"] for value in values)])
    assert read(text.getvalue()).rows == tuple((value,) for value in values)


def test_rows_keep_their_lines_across_blocks_and_batches():
    rows = [f"{i},{'ab'[i % 2]}\r\n" for i in range(30_000)]
    assert read("x,y\r\n" + "".join(rows)).cells[0].tolist() == list(range(30_000))
    rows[29_000] = "oops,a\r\n"
    with pytest.raises(ptree.PtreeError, match="line 29002, column 'x': 'oops'"):
        read("x,y\r\n" + "".join(rows))
