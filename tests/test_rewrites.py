"""Only code decides: a rewrite that keeps a program's meaning changes no finding.

`test_fixtures.py` tries one mix of rewrites on each fixture. This tries each alone, and more mixes.
"""

import pytest
from cases import CASES, check, label, stage_case
from rewrites import OF_THE_LAYOUT, REWRITES, mix, pad, rewrite_program, summary

pytestmark = pytest.mark.long


def alone(rewrite):
    # Layout matters most to the outline, which only long files get.
    rewrites = [rewrite, pad] if rewrite in OF_THE_LAYOUT and rewrite is not pad else [rewrite]
    return lambda dice: rewrites


@pytest.mark.parametrize("case", CASES, ids=label)
def test_no_rewrite_changes_a_finding(case, tmp_path):
    original = stage_case(case, tmp_path / "original")
    expected = summary(original, check(original))
    for number, choose in enumerate([*map(alone, REWRITES), mix, mix], 1):
        program = stage_case(case, tmp_path / str(number))
        applied = rewrite_program(program, choose, seed=f"{number} {label(case)}")
        assert summary(program, check(program)) == expected, applied
