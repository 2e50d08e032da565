"""Every fixture is judged twice: by CPython, which runs its witness, and by lintwrap."""

import site

import pytest
import witnesses
from cases import CASES, FIXTURES, check, files_of, is_bad, label, stage, transcript

from lint_rules.rules.catalogue import RULES

INSTALLED = tuple(site.getsitepackages())

each_case = pytest.mark.parametrize("case", CASES, ids=label)


def contents(program):
    return [file.read_bytes() for file in files_of(program)]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return stage(tmp_path_factory.mktemp("fixtures"))


@pytest.fixture(scope="module")
def outcomes(programs):
    return witnesses.run(programs.values(), "witness")


def test_every_rule_has_both_kinds_of_fixture():
    expected = {
        (code, kind) for code in RULES.keys() - {"LW001", "LW002"} for kind in ("bad", "ok")
    }
    assert {(case.parent.name, case.name.partition("_")[0]) for case in CASES} == expected


@each_case
def test_the_witness_bears_out_the_label(case, programs, outcomes):
    if absent := witnesses.missing(programs[case]):
        pytest.skip(f"needs {', '.join(absent)}: see tests/requirements-frameworks.txt")
    assert outcomes[programs[case]].startswith("raises" if is_bad(case) else "returns")


@each_case
@pytest.mark.parametrize("site_packages", [INSTALLED, ()], ids=["installed", "bare"])
def test_the_rule_reports_the_bad_and_spares_the_rest(case, programs, site_packages):
    messages = [
        finding.message
        for finding in check(programs[case], site_packages)
        if finding.code == case.parent.name
    ]
    assert bool(messages) == is_bad(case), messages


@each_case
def test_the_whole_output_is_as_expected(case, programs):
    expected = case.with_suffix(".expected").read_text(encoding="utf-8")
    assert transcript(programs[case]) == expected, "if that is meant, run `python tests/cases.py`"


def test_no_expected_output_outlives_its_fixture():
    assert set(FIXTURES.glob("LW*/*.expected")) == {case.with_suffix(".expected") for case in CASES}


@each_case
def test_shortcuts_change_no_finding(case, programs, monkeypatch):
    monkeypatch.setattr("lint_rules.semantic.project.MIN_OUTLINED_CHARACTERS", 0)
    assert check(programs[case], INSTALLED) == check(programs[case], INSTALLED, plain=True)


def test_fixes_break_nothing_and_cure_at_least_half(tmp_path, lintwrap):
    programs = stage(tmp_path)
    before = {case: contents(program) for case, program in programs.items()}
    for code in sorted({case.parent.name for case in CASES}):
        run = lintwrap(
            "check", "--isolated", "--no-cache", f"--select={code}", "--fix", "--unsafe-fixes", code
        )
        assert run.returncode in (0, 1), run.stderr

    changed = [program for case, program in programs.items() if contents(program) != before[case]]
    after = witnesses.run(changed, "witness")
    assert {program: outcome for program, outcome in after.items() if outcome != "returns"} == {}
    bad = [
        program
        for case, program in programs.items()
        if is_bad(case) and not witnesses.missing(program)
    ]
    assert 2 * sum(program in after for program in bad) >= len(bad)
