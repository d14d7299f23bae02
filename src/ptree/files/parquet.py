"""Parquet files, whose columns are read as those of a frame are."""

from base64 import b64decode
from contextlib import suppress
from io import BytesIO

from attrs import evolve

from ptree.data.columns import Column, Places, UnusableType
from ptree.data.table import check_size, named_columns, read_column
from ptree.errors import PtreeError
from ptree.files.sheet import Sheet


def read_parquet(content: bytes, places: Places) -> Sheet:
    """The columns whose types a tree can use, without a saved pandas index of numbers."""
    from pyarrow import BufferReader, ipc, parquet, py_buffer, types

    from ptree.data.frames import index_columns

    file = parquet.ParquetFile(BufferReader(content))
    check_size(file.metadata.num_rows, file.metadata.num_columns, f"{places.source}: ")
    table = file.read()
    # Arrow restores a categorical column only if it holds text. The saved schema has the other columns' types.
    saved = (file.metadata.metadata or {}).get(b"ARROW:schema")
    schema = ipc.read_schema(py_buffer(b64decode(saved))) if saved else table.schema

    def column(name: str) -> Column:
        cells, field = table[name], schema.field(name)
        if "pandas.period" in f"{field.type} {field.metadata}":
            from pandas import read_parquet

            cells = read_parquet(BytesIO(content), columns=[name])[name]
        elif types.is_dictionary(field.type) and not types.is_temporal(field.type.value_type):
            cells = cells.dictionary_encode()
        elif types.is_duration(field.type):
            cells = [None if cell is None else cell.total_seconds() for cell in cells.to_pylist()]
        elif str(field.type) in ("binary", "large_binary", "binary_view"):  # as some programs save text
            cells = cells.cast("large_string")
        return read_column(name, cells)

    named, columns = named_columns(table, whole=True), []
    for name in named.features if named else ():
        with suppress(UnusableType):
            columns.append(column(name))
    if not columns or not len(table):
        raise PtreeError(f"{places.source} is empty")
    # An index of text is not a feature, but it may name a row of totals. It becomes an unnamed first column.
    texts = [each for each in index_columns(table)[:1] if "string" in str(table[each].type)]
    index = [evolve(column(each), name="") for each in texts if len(table[each].unique()) == len(table)]
    return Sheet((*index, *columns), places)
