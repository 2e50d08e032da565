"""lintwrap reports a generated program exactly when CPython breaks on it."""

import random

import pytest

from .trial import FAMILIES, hold_trial
from .writing import Dice

SEED = 1


@pytest.mark.parametrize("count", [30, pytest.param(1000, marks=pytest.mark.long)])
@pytest.mark.parametrize("family", FAMILIES)
def test_lintwrap_agrees_with_cpython(family, count, tmp_path):
    dice, verdicts = Dice(random.Random(f"{SEED} {family}").randrange), set()
    shrink = f"python -m tests.generated --family {family} --seed {SEED} --count {count} --show 1"
    for _ in range(count):
        trial = hold_trial(FAMILIES[family], dice, tmp_path)
        assert not trial.disagreements, f"`{shrink}` makes this smaller:\n{trial.text}"
        verdicts.update(trial.broken.values())
    assert verdicts == {True, False}, "the programs were all broken, or all healthy"
