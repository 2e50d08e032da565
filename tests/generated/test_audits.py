"""`audit` never says "ok" of a call that fails under CPython, and often does of one that works."""

from collections import Counter

import pytest

from .audits import outcomes


@pytest.mark.parametrize("count", [300, pytest.param(3000, marks=pytest.mark.long)])
def test_no_call_that_fails_is_ok(count, tmp_path):
    tally = Counter(outcome for outcome, _ in outcomes(1, count, tmp_path))
    show = f"see `python -m tests.generated.audits --count {count} --show 3`"
    assert not tally["fails: ok"] and not tally["fails: unlisted"], show
    assert min(tally["works: ok"], tally["fails: unknown"], tally["fails: fails"]) > count / 10
