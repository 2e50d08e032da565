"""lintwrap reports a generated program exactly when CPython breaks on it."""

import random

import pytest

from .trial import FAMILIES, hold_trial
from .writing import Dice

SEED = 1
# Bugs that lintwrap is known to miss, by the number of the program. Only the long run gets so far.
KNOWN_MISSES = {
    "constructors": {837},
    "copy_hooks": {765},
    "getattr_hooks": {632, 879},
    "properties": {59, 87, 476, 678, 742, 948},
    "setattr_hooks": {592},
}


@pytest.mark.parametrize("count", [30, pytest.param(1000, marks=pytest.mark.long)])
@pytest.mark.parametrize("family", FAMILIES)
def test_lintwrap_agrees_with_cpython(family, count, tmp_path):
    dice = Dice(random.Random(f"{SEED} {family}").randrange)
    trials = [hold_trial(FAMILIES[family], dice, tmp_path) for _ in range(count)]
    unexpected = [
        f"{number}: {disagreement}"
        for number, trial in enumerate(trials)
        for disagreement in trial.disagreements
        if not (disagreement.endswith("missed") and number in KNOWN_MISSES.get(family, ()))
    ]
    show = f"python -m tests.generated --family {family} --seed {SEED} --count {count} --show 3"
    assert not unexpected, f"{unexpected}: see `{show}`"
    verdicts = {broken for trial in trials for broken in trial.broken.values()}
    assert verdicts == {True, False}, "the programs were all broken, or all healthy"
