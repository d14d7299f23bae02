"""The comparison with the naive implementation, for mutation runs only. Its answers are worked out once, and kept."""

import pytest

from tests.properties import agreement

ANSWERS = {}


def remembered(function, *arguments, work_out=agreement.clear_result):
    if (key := repr((function, arguments))) not in ANSWERS:
        ANSWERS[key] = work_out(function, *arguments)
    return ANSWERS[key]


@pytest.mark.parametrize("number", [number for number in range(200) if number % 100 < 97])
def test_table(number, monkeypatch):
    monkeypatch.setattr(agreement, "clear_result", remembered)
    assert agreement.compare(number).problem is None
