"""Numbers that Python itself cannot convert or print, and trees too large to print."""

from decimal import Decimal
from types import SimpleNamespace

import pytest

import ptree


def test_a_signalling_nan_is_a_gap():
    gap = Decimal("sNaN")
    data = ptree.dataset([[gap, gap], [1, "u"], [2, "v"]], ["a", "a", "b"])
    assert data.rows[0] == (None, None)
    tree = ptree.build(data)
    assert ptree.predict(tree, [[gap, gap]]) == [ptree.predict_one(tree, [gap, gap])] == ["a"]


@pytest.mark.parametrize("place", ["value", "beside a boolean", "label"])
def test_a_huge_integer_is_refused_by_its_place(place):
    huge = 10**5000
    cells = {"value": [1, huge], "beside a boolean": [True, huge], "label": [1, 2]}[place]
    with pytest.raises(ptree.PtreeError, match=r"row 1 .* too large"):
        ptree.dataset([[cell] for cell in cells], [0, huge if place == "label" else 1], discrete=[0])


def test_a_notebook_stores_a_bounded_text():
    small, large = (ptree.build(ptree.dataset([[str(i)] for i in range(n)], [0, 1] * (n // 2))) for n in (2, 500))
    texts = []
    for tree in (small, large):
        tree._repr_pretty_(SimpleNamespace(text=texts.append), False)
    assert texts == [repr(small), repr(large)[:2000] + "..."]
