"""LightGBM's bins for a table. Its edges are not public, so they are worked out from the bin that each cell gets."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.errors import PtreeError
from ptree.peers.lightgbm.loading import NEAR_ZERO

PARAMETERS = (
    *("max_bin", "max_bin_by_feature", "min_data_in_bin", "bin_construct_sample_cnt", "data_random_seed"),
    *("use_missing", "zero_as_missing", "feature_pre_filter", "min_data_in_leaf", "enable_bundle", "is_enable_sparse"),
)
"""The parameters that the bins depend on."""

UNUSED = -1
"""The bin of every cell of a feature that LightGBM drops, because no split of it could have enough rows."""


class Binning(NamedTuple):
    cells: Floats
    """The table as training saw it."""
    edges: list[Floats | None]
    usable: int
    """How many features LightGBM did not drop."""
    overwritten: int
    """How many cells were lost when LightGBM bundled sparse features that are seldom non-zero together."""


def binning(
    cells: Floats, categorical: Sequence[int], params: Mapping[str, Any], thresholds: Sequence[Floats]
) -> Binning:
    own = {name: params[name] for name in PARAMETERS if params[name] != ""}
    as_trained, has_bundles = _bins_of_cells(cells, categorical, own)
    unbundled = _bins_of_cells(cells, categorical, own | {"enable_bundle": False})[0] if has_bundles else as_trained

    seen, edges = cells.copy(), list[Floats | None]()
    for j, (column, bins) in enumerate(zip(seen, unbundled, strict=True)):
        if j in categorical:
            edges.append(None)
        else:
            column[:] = _as_read(column, bins, params)
            edges.append(_edges(column, bins, thresholds[j]))
        # A cell that another feature overwrote reads as the feature's commonest bin.
        for code in np.unique(as_trained[j, is_lost := as_trained[j] != bins]):
            column[is_lost & (as_trained[j] == code)] = column[(bins == code).argmax()]
    return Binning(seen, edges, int((unbundled[:, 0] != UNUSED).sum()), int((as_trained != unbundled).sum()))


def _bins_of_cells(cells: Floats, categorical: Sequence[int], params: Mapping[str, Any]) -> tuple[Indices, bool]:
    """Features x rows, and whether some features share a bundle. This uses the private `Dataset._dump_text`."""
    from lightgbm import Dataset

    table = Dataset(cells.T, categorical_feature=list(categorical), params={**params, "verbosity": -1}).construct()
    try:
        with TemporaryDirectory() as folder:
            table._dump_text(path := Path(folder) / "bins.txt")
            *header, body = path.read_text().split("\n", 8 + len(cells))
        sizes = {name: int(value) for name, value in (line.split(": ") for line in header[:4])}
        bins = np.fromstring(body.replace("NA", str(UNUSED)).rstrip(", \n"), np.intp, sep=",")
        return bins.reshape(cells.shape[::-1]).T.copy(), sizes["num_groups"] < sizes["num_features"]
    except (AttributeError, KeyError, ValueError) as error:
        raise PtreeError(
            "this version of LightGBM does not show its bins; use one that ptree's manual lists"
        ) from error


def _as_read(column: Floats, bins: Indices, params: Mapping[str, Any]) -> Floats:
    """The column with NaN for just those cells that LightGBM treats as missing. It reads any other NaN as 0."""
    is_nan = np.isnan(column)
    plain = np.where(is_nan | (np.abs(column) <= NEAR_ZERO), 0, column)
    if params["use_missing"] and params["zero_as_missing"]:
        return np.where(plain == 0, np.nan, plain) if bins.max() > 1 else plain
    # Missing values have a last bin of their own, above that of 0, if LightGBM's sample of the rows had any.
    highest = bins[~is_nan].max(initial=0) + (plain[~is_nan].max(initial=-1) < 0)
    return np.where(is_nan & (bins > highest), np.nan, plain)


def _edges(column: Floats, bins: Indices, thresholds: Floats) -> Floats:
    """The largest value in each bin, and those of the model's thresholds that lie between two bins."""
    known, size = ~np.isnan(column), bins.max() + 2
    lowest, highest = np.full(size, np.inf), np.full(size, -np.inf)
    np.minimum.at(lowest, bins[known], column[known])
    np.maximum.at(highest, bins[known], column[known])
    divides_a_bin = ((lowest <= thresholds[:, None]) & (thresholds[:, None] < highest)).any(axis=1)
    return np.union1d(highest[np.isfinite(highest)], thresholds[~divides_a_bin])
