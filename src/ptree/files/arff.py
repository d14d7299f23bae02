"""Weka's ARFF files, whose header declares each column's kind and the order of its values."""

from collections.abc import Iterable
from typing import overload

from attrs import evolve

from ptree.data.align import from_table_like
from ptree.data.columns import GAP, Coded
from ptree.data.infer import from_table
from ptree.data.labelled import Dataset
from ptree.data.table import Table
from ptree.errors import PtreeError
from ptree.files.arff_sheet import ArffSheet, parse
from ptree.files.csv_table import schema_of
from ptree.files.roles import listed
from ptree.files.text import Source
from ptree.tree.nodes import Tree
from ptree.tree.schema import Discrete, L, Schema


@overload
def read_arff(
    path: Source,
    target: str | None = None,
    *,
    features: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    classes: Iterable[str] | None = None,
    discrete: Iterable[str] = (),
    like: None = None,
    missing: Iterable[str] = (),
    encoding: str = "utf-8",
    drop_unlabelled: bool = False,
) -> Dataset[str]: ...
@overload
def read_arff(
    path: Source,
    target: str | None = None,
    *,
    like: Tree[L] | Dataset[L],
    missing: Iterable[str] = (),
    encoding: str = "utf-8",
    drop_unlabelled: bool = False,
) -> Dataset[L]: ...
def read_arff(
    path: Source,
    target: str | None = None,
    *,
    features: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    classes: Iterable[str] | None = None,
    discrete: Iterable[str] = (),
    like: Tree[object] | Dataset[object] | None = None,
    missing: Iterable[str] = (),
    encoding: str = "utf-8",
    drop_unlabelled: bool = False,
) -> Dataset[object]:
    r"""A labelled table from a dense or sparse ARFF file, with its instance weights. See `read_csv` for the arguments.

    Values and classes keep their declared order, whether or not a row has them. A string or date attribute must be left
    out or listed in `discrete`. `missing` lists markers besides `?`. A row without a class is refused, unless
    `drop_unlabelled` leaves it out, as Weka does.

    >>> from io import StringIO
    >>> text = "@relation r\n@attribute wind {weak, strong}\n@attribute play {yes, no}\n@data\nweak, no"
    >>> read_arff(StringIO(text)).schema
    Schema(features=(Discrete(name='wind', values=('weak', 'strong')),), classes=('yes', 'no'))
    """
    ignore, discrete = listed(ignore, "ignore"), listed(discrete, "discrete")
    if like is not None and (features is not None or classes is not None or ignore or discrete):
        raise PtreeError("with like=, the tree settles features, ignore, classes and discrete: leave them out")
    sheet = parse(path, encoding, listed(missing, "missing"))
    for name in (*ignore, *discrete):
        sheet.attribute(name)
    schema = None if like is None else schema_of(like)
    kept = [name for name in sheet.attributes if name not in ignore]
    if target is None:
        target = ([name for name in kept if schema is None or name not in schema.names] or [*sheet.attributes])[-1]

    labels = sheet.column(target, target in discrete or classes is not None or schema is not None)
    if not isinstance(labels, Coded):
        raise PtreeError(
            f"{sheet.places.source}: the target {target!r} is numeric; list it in discrete, or pick another"
        )
    labelled = labels.codes != GAP
    if drop_unlabelled:
        sheet, labels = sheet.rows(labelled.tolist()), evolve(labels, codes=labels.codes[labelled])
    elif not labelled.all():
        problem = "the label is missing; fill it in, or leave such rows out with --drop-unlabelled"
        raise sheet.places.error(target, int(labelled.argmin()), problem)
    if schema is not None:
        return from_table_like(_table_like(sheet, schema), labels, schema, sheet.weights)

    names = [name for name in kept if name != target] if features is None else listed(features, "features")
    if target in names:
        raise PtreeError(f"{sheet.places.source}: {target!r} cannot be both the target and a feature")
    source = sheet.table([name for name in names if name not in ignore], discrete)
    declared = (sheet.attribute(target).values or None) if classes is None else listed(classes, "classes")
    found = from_table(source, labels, sheet.weights, classes=declared).schema
    with_unused = (
        Discrete(feature.name, values) if (values := sheet.attribute(feature.name).values) else feature
        for feature in found.features
    )
    return from_table_like(source, labels, Schema(tuple(with_unused), found.classes), sheet.weights)


def read_arff_rows(
    path: Source, like: Tree[object] | Dataset[object], *, missing: Iterable[str] = (), encoding: str = "utf-8"
) -> Table:
    r"""Rows to predict, from an ARFF file that needs no labels.

    >>> import io, ptree
    >>> tree = ptree.build(ptree.dataset([[60], [90]], ["yes", "no"], names=["humidity"]))
    >>> ptree.predict(tree, read_arff_rows(io.StringIO("@relation r\n@attribute humidity real\n@data\n95"), tree))
    ['no']
    """
    return _table_like(parse(path, encoding, listed(missing, "missing")), schema_of(like))


def _table_like(sheet: ArffSheet, schema: Schema[object]) -> Table:
    return sheet.table(schema.names, {each.name for each in schema.features if isinstance(each, Discrete)})
