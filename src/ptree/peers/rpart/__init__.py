"""R's rpart, for classification on complete data: its `options`, for `build`, `explain` and `audit`, and `load`.

In R, `source()` the file `EXPORT`, and give a fitted tree to its `ptree_json`. `python -m ptree.peers.rpart` prints it.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from ptree.peers.inputs import is_whole, refuse_others
from ptree.peers.rpart.dialect import Rpart
from ptree.peers.rpart.exported import load

__all__ = ["EXPORT", "Rpart", "load", "options"]

EXPORT = Path(__file__).with_name("export.R")
"""The R file that defines `ptree_json(fit)`."""


def options(
    *,
    split: Literal["gini", "information"] = "gini",
    minsplit: int | None = None,
    minbucket: int | None = None,
    cp: float = 0.01,
    maxdepth: int = 30,
    ordered: Iterable[str] = (),
    **others: object,
) -> Rpart:
    """The dialect of `rpart(method="class", parms=list(split=...), control=rpart.control(...))`.

    As in R, `minsplit` defaults to three times `minbucket`, or else 20, and `minbucket` to a third of `minsplit`.
    `ordered` names the features that are ordered factors. `xval`, `maxcompete` and `maxsurrogate` change no split, and
    are ignored. `build` grows the whole tree, as a negative `cp` does, and the dialect's `finish` applies `cp`.

    >>> import ptree
    >>> data = ptree.dataset([["p"], ["q"], ["r"], ["r"]], ["a", "b", "a", "a"])
    >>> ptree.build(data, options(minsplit=2)).test
    DiscreteTest(feature='x0', values=(('q',), ('p', 'r')), missing=1)
    """
    refuse_others("rpart", others, ["xval", "maxcompete", "maxsurrogate"], {"method": "class", "usesurrogate": 2})
    if minsplit is None:
        minsplit = 3 * minbucket if minbucket is not None and is_whole(minbucket, 0) else 20
    if minbucket is None:
        minbucket = round(minsplit / 3) if is_whole(minsplit, 0) else 0
    names = tuple(ordered) if isinstance(ordered, Iterable) and not isinstance(ordered, str) else (ordered,)
    return Rpart(split=split, minsplit=minsplit, minbucket=minbucket, cp=cp, maxdepth=maxdepth, ordered=names)
