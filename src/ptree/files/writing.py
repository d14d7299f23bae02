"""CSV that a spreadsheet opens as text, whatever the labels hold."""

import re

_FORMULA = re.compile(r"'*\s*[-+=@＝＋－＠]|'*[\t\r]")
_HARMLESS = re.compile(r"[-+]|[-+](?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_FORMULA_INSIDE = re.compile(r"(?<=[;\t])(?=[ \"]*[-+=@])")
_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]|^\s|\s$|^$')


def as_cell(text: str) -> str:
    """One cell. What a spreadsheet would run as a formula gets an apostrophe before it.

    >>> print(as_cell("=1+1"), as_cell("-1"), as_cell("+"), as_cell("a,b"), as_cell("c"))
    '=1+1 -1 + "a,b" c
    """
    if _FORMULA.match(text) and not _HARMLESS.fullmatch(text):
        text = "'" + text
    text = _FORMULA_INSIDE.sub("'", text)  # a spreadsheet that expects semicolons starts a new cell there
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
