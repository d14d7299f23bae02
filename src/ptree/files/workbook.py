"""Excel and OpenDocument workbooks. Their cells keep their types."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from datetime import date, time, timedelta
from io import BytesIO
from zipfile import ZipFile

from attrs import evolve

from ptree.data.columns import Column, Places, coded, column
from ptree.data.spelling import tidy
from ptree.errors import PtreeError
from ptree.files.layout import SAMPLE, count_titles, filled_width, to_sheet
from ptree.files.sheet import Sheet
from ptree.limits import MAX_FILE_BYTES
from ptree.tree.schema import unknown

_FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c r="([A-Z]+)([0-9]+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)
_PERCENT_STYLE = re.compile(rb'<xf [^>]*numFmtId="(9|10)"|formatCode="[^"]*%|value-type="percentage"')


def read_workbook(content: bytes, places: Places) -> Sheet:
    """The table on the sheet that the user named, or on the only sheet that has a table."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    name, settings = places.source, places.settings
    book = CalamineWorkbook.from_filelike(BytesIO(content))
    archive = ZipFile(BytesIO(content)) if content.startswith(b"PK") else None
    if settings.sheet not in (None, *book.sheet_names):
        raise PtreeError(f"{name}: {unknown('sheet', settings.sheet, tuple(book.sheet_names))}")
    visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    is_opendocument = b"opendocument.spreadsheet" in content
    wanted = [settings.sheet] if settings.sheet else visible
    tabs = [book.get_sheet_by_name(each, load_merged_cells=not is_opendocument) for each in wanted]
    # If some sheet has several columns, a sheet with only one column is taken for notes.
    if len(used := [tab for tab in tabs if tab.width > 1] or [tab for tab in tabs if tab.start]) != 1:
        several = f"has the sheets {[tab.name for tab in used]}; say which with --sheet"
        raise PtreeError(f"{name} {several if used else 'is empty'}")
    (tab,) = used
    grid = [list(map(_cell, row)) for row in tab.to_python(skip_empty_area=False, preserve_errors=True)]
    left = (tab.start or (0, 0))[1]

    def record(row: int) -> tuple[int, list[str]]:
        return row + 1, list(map(str, grid[row][left:]))

    filled_rows = [row for row, cells in enumerate(grid) if cells.count("") < len(cells)]
    merged = (
        _merged_ranges(_member(archive, "content.xml"), tab.name) if is_opendocument else tab.merged_cell_ranges or ()
    )
    # A merged cell is stored only in its top left corner. Copy it down into each of its rows that is not empty.
    merges = [
        (row, top, j, right)
        for (top, j), (bottom, right) in merged
        for row in filled_rows[bisect(filled_rows, top - 1) : bisect(filled_rows, bottom)]
        if j < len(grid[0])
    ]
    for row, top, j, _ in merges:
        grid[row][j] = grid[top][j]
    sample = [row for row in filled_rows if row + 1 >= (settings.header or 1) and filled_width(record(row)[1])][:SAMPLE]
    titles = count_titles([record(row)[1] for row in sample]) if settings.header is None else 0
    top = sample[titles % len(sample)] if sample else len(grid)  # in a single column, every row seems a title
    named = {j for row in grid[top : top + 1] for j, cell in enumerate(row) if cell != ""}
    # Copy a merged cell across the named columns too, unless it starts its row, as a heading or a note does.
    for row, _, j, right in merges:
        for k in named.intersection(range(j + 1, right + 1)) if row > top and j > left else ():
            grid[row][k] = grid[row][j]
    for cell, row, j in _formulas_without_values(archive, book.sheet_names.index(tab.name)):
        if top <= row < len(grid) and j in named and grid[row][j] == "":
            raise PtreeError(f"{name}: the formula in {cell} has no value yet; open the workbook and save it")

    styles = _member(archive, "content.xml" if is_opendocument else "xl/styles.xml")  # calamine gives no cell formats
    places = evolve(places, has_percentages=not styles or bool(_PERCENT_STYLE.search(styles)))

    def typed_column(title: str, j: int, lines: Sequence[int]) -> Column | None:
        return _column(title, [grid[line - 1][left + j] for line in lines], places)

    return to_sheet(map(record, range(top, len(grid))), places, len(grid), typed_column)


def _cell(cell: object) -> object:
    """A cell as a number, date, boolean or text. An error such as #DIV/0! becomes text, and a duration seconds."""
    if isinstance(cell, str):
        return cell.replace("\0", "").strip()
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    return cell if isinstance(cell, int | date | time) else str(getattr(cell, "value", cell))


def _column(name: str, cells: list[object], places: Places) -> Column | None:
    """A column with the type of its cells, or `None` if they are text."""
    kinds = {type(cell) for cell in cells if cell != ""}
    if kinds <= {str}:
        return None
    if kinds <= {int, float} or kinds in ({bool}, {time}) or all(issubclass(kind, date) for kind in kinds):
        return column(name, [None if cell == "" else cell for cell in cells], places)
    # Among other cells, a number stays a number. A date becomes ISO text, which is unambiguous.
    mixed = [
        cell if type(cell) in (int, float) else str(cell).upper() if type(cell) is bool else tidy(str(cell))
        for cell in cells
    ]
    return coded(name, mixed, places)


def _member(archive: ZipFile | None, name: str) -> bytes:
    """A file inside the workbook's zip archive, or no bytes if that file is absent or too large."""
    is_there = archive is not None and name in archive.namelist() and archive.getinfo(name).file_size <= MAX_FILE_BYTES
    return archive.read(name) if archive and is_there else b""


def _formulas_without_values(archive: ZipFile | None, sheet: int) -> Iterator[tuple[str, int, int]]:
    """The name, row and column of each formula that was saved with no value. calamine reads these as empty."""
    for link in re.findall(rb'<sheet [^>]*\b\w+:id=("[^"]*")', _member(archive, "xl/workbook.xml"))[sheet : sheet + 1]:
        pattern = rb'<Relationship(?=[^>]* Id=%s)[^>]* Target="(?:/xl/)?([^"]*)"' % re.escape(link)
        for path in re.findall(pattern, _member(archive, "xl/_rels/workbook.xml.rels")):
            for letters, line in _FORMULA_WITHOUT_VALUE.findall(_member(archive, f"xl/{path.decode()}")):
                position = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
                yield (letters + line).decode(), int(line) - 1, position - 1


def _merged_ranges(xml: bytes, sheet: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The corners of an OpenDocument sheet's merged cells, which calamine cannot list."""
    from xml.etree.ElementTree import fromstring

    space = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
    for table in fromstring(xml).iter(f"{space}table") if b"-spanned" in xml else ():
        top = 0
        for row in table.iter(f"{space}table-row") if table.get(f"{space}name") == sheet else ():
            j, repeats = 0, int(row.get(f"{space}number-rows-repeated", 1))
            for cell in row:
                down, across = (int(cell.get(f"{space}number-{axis}-spanned", 1)) - 1 for axis in ("rows", "columns"))
                if down or across:
                    yield (top, j), (top + max(down, repeats - 1), j + across)
                j += int(cell.get(f"{space}number-columns-repeated", 1))
            top += repeats
