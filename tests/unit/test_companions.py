"""Groups, counts and extra columns."""

import pickle
from io import StringIO

import numpy as np
import pandas as pd
import pytest

import ptree
from ptree.data.align import align
from ptree.data.ids import ids, with_ids

TEXT = "patient,colour,n,treated,y\nq,red,2,1,a\np,blue,0,0,c\np,green,1,0,b\nr,red,3,1,b\n"
FRAME = pd.read_csv(StringIO(TEXT))
READERS = pytest.mark.parametrize(
    "read",
    [
        lambda frame, **more: ptree.dataset(frame, "y", **more),
        lambda frame, **more: ptree.dataset(frame.to_dict("records"), "y", **more),
        lambda frame, **more: ptree.read_csv(StringIO(frame.to_csv(index=False)), **more),
    ],
    ids=["frame", "rows", "file"],
)


@READERS
def test_counts_are_the_rows_written_out(read):
    written_out = FRAME.loc[FRAME.index.repeat(FRAME["n"])].drop(columns="n")
    data = read(FRAME, counts="n", groups="patient", extra=["treated"])
    assert data == read(written_out, groups="patient", extra=["treated"])
    assert (data.features, data.classes, data.source_rows.tolist()) == (("colour",), ("a", "b"), [0, 0, 2, 3, 3, 3])


@READERS
def test_groups_and_extra_columns_stay_with_their_rows(read):
    data = read(FRAME, groups="patient", extra={"t": "treated"})
    other = ptree.build(ptree.dataset([{"colour": "pink", "n": 1}], ["a"]))
    for part in (
        data.take([3, 0]),
        pickle.loads(pickle.dumps(data)).take([3, 0]),
        align(data, other.schema).take([3, 0]),
    ):
        assert (part.groups.tolist(), part.extra["t"].tolist()) == ([2, 1], [1, 1])
    assert ptree.Node(data, np.array([1, 3])).extra["t"].tolist() == [0, 1]
    assert data != read(FRAME.assign(treated=1), groups="patient", extra={"t": "treated"})


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"counts": [1, 1.5]}, "whole number"),
        ({"counts": [1, None]}, "whole number"),
        ({"counts": [0, 0]}, "all the counts are zero"),
        ({"counts": [1, 1e300]}, "past the limit"),
        ({"groups": ["a", None]}, "the group is missing"),
        ({"groups": ["a"]}, "2 rows but 1 groups"),
        ({"extra": {"t": [1]}}, "2 rows but 1 cells"),
        ({"extra": "t"}, "extra must map names"),
    ],
)
def test_refusals(more, message):
    with pytest.raises(ptree.PtreeError, match=message):
        ptree.dataset([[1], [2]], ["a", "b"], **more)


@pytest.mark.parametrize("towns", [500, 1500])
def test_a_long_tail_is_no_id(towns):
    rows = [{"city": f"town {i}" if i < towns else "ABCD"[i % 4], "name": f"N {i % 1900}"} for i in range(2000)]
    assert ids(ptree.dataset(rows, [0] * 2000)) == ["name"]


def test_an_id_that_was_left_out_can_be_restored():
    frame = pd.DataFrame({"id": [7, 8, 9], "x": [1, 1, 2]})
    data = ptree.dataset(frame, list("aab"))
    assert data.schema.left_out == ("id",)
    assert with_ids(data) == ptree.dataset(frame, list("aab"), names=["id", "x"])
