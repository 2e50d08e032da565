"""A value on its way to a sink gets an error where CPython fails on it, and nowhere else."""

from collections import Counter

import pytest

from .journeys import outcomes


@pytest.mark.parametrize("count", [300, pytest.param(3000, marks=pytest.mark.long)])
def test_lintwrap_agrees_with_cpython(count, tmp_path):
    tally = Counter(verdict for verdict, _ in outcomes(1, count, tmp_path))
    show = f"see `python -m tests.generated.journeys --count {count} --show 3`"
    assert not tally["false alarm"], show
    assert tally["found"] >= 9 * tally["missed"], show
    assert min(tally["found"], tally["healthy"]) > count / 15
