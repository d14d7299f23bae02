"""R's rpart, for classes and numbers: its `options`, for `build`, `explain` and `audit`, and `load`.

In R, `source()` the file `EXPORT`, and call `ptree_json` on a fit. `python -m ptree.peers.rpart` prints that file.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from ptree.data.values import as_value, is_number
from ptree.peers.inputs import is_whole, refuse_others
from ptree.peers.rpart.dialect import Rpart
from ptree.peers.rpart.exported import load
from ptree.tree.schema import Value

__all__ = ["EXPORT", "Rpart", "load", "options"]

EXPORT = Path(__file__).with_name("export.R")
"""The R file that defines `ptree_json(fit)` and `ptree_csv(table, file)`."""


def options(
    *,
    method: Literal["class", "anova"] | None = None,
    split: Literal["gini", "information"] = "gini",
    prior: Iterable[float] | None = None,
    loss: Iterable[Iterable[float]] | None = None,
    minsplit: int | None = None,
    minbucket: int | None = None,
    cp: float = 0.01,
    maxdepth: int = 30,
    maxsurrogate: int = 5,
    ordered: Mapping[str, Iterable[Value]] | Iterable[str] = (),
    **others: object,
) -> Rpart:
    """The dialect of `rpart(method=, parms=list(split=, prior=, loss=), control=rpart.control(...))`.

    The defaults are R's. `method` depends on the target. `minsplit` is three times `minbucket` if that is given, and
    otherwise 20. `minbucket` is a third of `minsplit`.

    `ordered` maps each ordered factor to its levels, which may also be written as `"size:lo,mid,hi"`. A list of names
    is enough if the tree or the data already has the levels in order.

    `build` grows the whole tree, as a negative `cp` does, and the dialect's `finish` applies `cp`.

    >>> import ptree
    >>> data = ptree.dataset([["lo"], ["mid"], ["hi"], ["hi"]], ["a", "b", "a", "a"])
    >>> ptree.build(data, options(minsplit=2)).test
    DiscreteTest(feature='x0', values=(('mid',), ('hi', 'lo')), missing=1)
    >>> ptree.build(data, options(minsplit=2, ordered={"x0": ["lo", "mid", "hi"]})).values
    (('lo', 'mid'), ('hi',))
    """
    refuse_others("rpart", others, ["xval", "maxcompete"], {"usesurrogate": 2, "surrogatestyle": 0})
    if minsplit is None:
        minsplit = 3 * minbucket if minbucket is not None and is_whole(minbucket, 0) else 20
    if minbucket is None:
        minbucket = round(minsplit / 3) if is_whole(minsplit, 0) else 0
    factors = _frozen(ordered.items() if isinstance(ordered, Mapping) else ordered)
    return Rpart(
        method=method,
        split=split,
        prior=_frozen(prior),
        loss=_frozen(loss),
        minsplit=minsplit,
        minbucket=minbucket,
        cp=cp,
        maxdepth=maxdepth,
        maxsurrogate=maxsurrogate,
        ordered=factors if isinstance(factors, tuple) else (factors,),
    )


def _frozen(value: object, depth: int = 3) -> Any:
    """Lists and arrays as tuples, so that the options can be hashed."""
    if depth and isinstance(value, Iterable) and not isinstance(value, str | Mapping | set):
        return tuple(_frozen(each, depth - 1) for each in value)
    return as_value(value) if is_number(value) else value
