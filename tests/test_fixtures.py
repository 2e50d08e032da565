"""Every fixture is judged twice: by CPython, which runs its witness, and by lintwrap."""

import re
import site

import pytest
import witnesses
from cases import (
    CASES,
    FIXTURES,
    check,
    expected_error,
    files_of,
    is_bad,
    label,
    stage,
    stage_case,
    transcript,
)
from rewrites import mix, rewrite_program, summary

from lint_rules.rules.catalogue import RULES

INSTALLED = tuple(site.getsitepackages())

each_case = pytest.mark.parametrize("case", CASES, ids=label)


@pytest.fixture
def program(case, tmp_path):
    return stage_case(case, tmp_path)


def test_every_rule_has_both_kinds_of_fixture():
    expected = {
        (code, kind) for code in RULES.keys() - {"LW001", "LW002"} for kind in ("bad", "ok")
    }
    assert {(case.parent.name, case.name.partition("_")[0]) for case in CASES} == expected


def test_no_expected_output_outlives_its_fixture():
    assert set(FIXTURES.glob("LW*/*.expected")) == {case.with_suffix(".expected") for case in CASES}


@each_case
def test_the_witness_bears_out_the_label(case, program):
    if absent := witnesses.missing(program):
        pytest.skip(f"needs {', '.join(absent)}: see tests/requirements-frameworks.txt")
    outcome = witnesses.outcome(program, "witness")
    if is_bad(case):
        assert outcome.startswith("raises ")
        error, _, message = outcome.removeprefix("raises ").partition(": ")
        expected = expected_error(case)
        assert expected, f"if this is the bug, end the fixture with `# raises: {error}: {message}`"
        assert error in expected.names and expected.words in message, outcome
    else:
        assert outcome == "returns"


@pytest.mark.skipif(not witnesses.CAN_FORK, reason="needs fork")
@pytest.mark.parametrize(
    "case", [case for case in CASES if case.parent.name in ("LW602", "LW603")], ids=label
)
def test_what_fails_only_without_fork_works_under_it(case, program):
    if absent := witnesses.missing(program):
        pytest.skip(f"needs {', '.join(absent)}: see tests/requirements-frameworks.txt")
    assert witnesses.outcome(program, "witness", "fork") == "returns"


def contents(program):
    return [file.read_bytes() for file in files_of(program)]


def offers_a_fix(case):
    """Whether its expected output has a finding of its own rule with a fix."""
    expected = case.with_suffix(".expected").read_text(encoding="utf-8")
    return re.search(rf"^\S+ {case.parent.name} .*(\n  .*)*\n  (un)?safe fix: ", expected, re.M)


def test_every_fix_that_is_offered_is_applied_and_cures(tmp_path, lintwrap):
    programs = stage(tmp_path)
    before = {case: contents(program) for case, program in programs.items()}
    for code in sorted({case.parent.name for case in CASES}):
        run = lintwrap(
            "check", "--isolated", "--no-cache", f"--select={code}", "--fix", "--unsafe-fixes", code
        )
        assert run.returncode in (0, 1), run.stderr

    changed = [case for case, program in programs.items() if contents(program) != before[case]]
    after = witnesses.run([programs[case] for case in changed], "witness")
    assert {program: outcome for program, outcome in after.items() if outcome != "returns"} == {}
    assert list(map(label, changed)) == [label(case) for case in CASES if offers_a_fix(case)]


@each_case
def test_the_findings_are_as_expected_however_they_are_reached(case, program, monkeypatch):
    """Three passes: with every shortcut, with none, and after a mix of rewrites."""
    with monkeypatch.context() as patch:
        patch.setattr("lint_rules.semantic.project.MIN_OUTLINED_CHARACTERS", 0)
        findings = check(program)
    messages = [finding.message for finding in findings if finding.code == case.parent.name]
    assert bool(messages) == is_bad(case), messages
    expected = case.with_suffix(".expected").read_text(encoding="utf-8")
    assert transcript(program, findings) == expected, "if meant, run `python tests/cases.py`"

    assert check(program, INSTALLED, plain=True) == findings, "plain, with what is installed"

    applied = rewrite_program(program, mix, seed=f"0 {label(case)}")
    assert summary(program, check(program)) == summary(program, findings), applied
