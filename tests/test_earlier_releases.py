"""What users of earlier releases have stored or scripted keeps working."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from driving import STATE, parsed

from lint_rules import Finding, Span, Step, check_paths, check_source

FIRST = Path(__file__).parent / "data" / "first-release"
SECOND = FIRST.with_name("second-release")
RECORDED = json.loads((FIRST / "recorded.json").read_bytes())


@pytest.fixture
def project(write):
    write(tomllib.loads((FIRST / "project.toml").read_text()))
    return write({"baseline.json": '{"version": 1, "findings": []}'})


def shape(value, key=""):
    """Each field's dotted name, with its type."""
    if isinstance(value, dict):
        return {each for name in value for each in shape(value[name], f"{key}.{name}")}
    if isinstance(value, list):
        return {each for item in value for each in shape(item, f"{key}[]")}
    return {(key, type(value))}


def test_the_first_releases_settings_and_comments_give_its_findings_and_fingerprints(
    lintwrap, project
):
    found = [
        "{location[path]}:{location[lines][begin]} {check_name} {fingerprint}".format(**issue)
        for issue in parsed(lintwrap("check", "--output-format=gitlab"))
    ]
    codes = {line.split()[1] for line in RECORDED["findings"]} | {"LW105"}
    assert [line for line in found if line.split()[1] in codes] == RECORDED["findings"]


@pytest.mark.parametrize("release", [FIRST, SECOND], ids=["0.1.0", "0.2.0"])
def test_a_stored_baseline_hides_them_and_an_update_only_adds_severities(lintwrap, write, release):
    stored = (release / "baseline.json").read_bytes()
    root = write(tomllib.loads((release / "project.toml").read_text()) | {"baseline.json": stored})
    entries = json.loads(stored)["findings"]
    flags = "--select", ",".join(entry["code"] for entry in entries)  # later rules may find more
    run = lintwrap("check", *flags)
    assert (run.returncode, run.stdout, "stale" in run.stderr) == (0, "", False)
    assert f"hides {sum(entry['count'] for entry in entries)} known" in run.stderr
    assert (root / "baseline.json").read_bytes() == stored

    assert lintwrap("check", *flags, "--update-baseline").returncode == 0
    updated = json.loads((root / "baseline.json").read_bytes())["findings"]
    assert {entry.pop("severity") for entry in updated} == {"error", "warning"}
    assert updated == entries
    assert lintwrap("check", *flags).returncode == 0


def test_the_first_releases_flags_are_still_offered(lintwrap):
    offered = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", lintwrap("check", "--help").stdout)
    assert set(RECORDED["flags"]) <= set(offered)


def test_the_first_releases_json_fields_keep_their_names_and_types(lintwrap, project):
    [finding] = parsed(lintwrap("check", "comments.py", "--select=LW101", "--output-format=json"))
    required = {field for field in shape(RECORDED["json"]) if field[1] is not type(None)}
    assert required <= shape(finding)
    assert RECORDED["json"].keys() <= finding.keys()


def test_the_first_releases_api_calls_and_fields(project, monkeypatch):
    monkeypatch.chdir(project)
    options = {"select": ["LW1"], "extend_select": ["LW4"], "ignore": ["LW2"], "strict": False}
    options |= {"config": project / "pyproject.toml", "isolated": False}
    path = project / "vendor/job.py"
    [finding] = check_paths(paths=[path], **options)
    assert check_source(source=STATE, path=path, **options) == [finding]
    span, step = finding.span, finding.steps[0]
    assert (type(finding), type(span), type(step)) == (Finding, Span, Step)
    assert (finding.code, finding.name) == ("LW401", "getstate-mutates-self")
    assert finding.fix.safe
    assert (span.path, span.row, span.column, span.cell) == (str(path), 4, 13, None)
    assert (span.end_row, span.end_column) > (4, 13)
    assert all([finding.message, finding.advice, finding.fix.message, step.message])
    assert step.span is None or step.span.path == str(path)
