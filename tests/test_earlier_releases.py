"""What users of earlier releases have stored or scripted keeps working."""

import json
import re
import tomllib
from os.path import relpath
from pathlib import Path

import pytest
from driving import STATE, parsed

from lint_rules import Finding, Span, Step, check_paths, check_source

FIRST = Path(__file__).parent / "data" / "first-release"
SECOND = FIRST.with_name("second-release")
FORMAT_2 = FIRST.with_name("format-2")
RELEASES = {FIRST: "0.1.0", SECOND: "0.2.0", FORMAT_2: "format 2"}


def recorded_by(release):
    return json.loads((release / "recorded.json").read_bytes())


@pytest.fixture(params=RELEASES, ids=RELEASES.get)
def release(request):
    return request.param


@pytest.fixture
def project(write, release):
    write(tomllib.loads((release / "project.toml").read_text()))
    return write({"baseline.json": '{"version": 1, "findings": []}'})


def shape(value, key=""):
    """Each field's dotted name, with its type."""
    if isinstance(value, dict):
        return {each for name in value for each in shape(value[name], f"{key}.{name}")}
    if isinstance(value, list):
        return {each for item in value for each in shape(item, f"{key}[]")}
    return {(key, type(value))}


def test_its_settings_and_comments_give_its_findings_and_fingerprints(lintwrap, project, release):
    found = [
        "{location[path]}:{location[lines][begin]} {check_name} {fingerprint}".format(**issue)
        for issue in parsed(lintwrap("check", "--output-format=gitlab"))
    ]
    recorded = recorded_by(release)["findings"]
    codes = {line.split()[1] for line in recorded} | {"LW002", "LW105"}
    assert [line for line in found if line.split()[1] in codes] == recorded


def test_a_stored_baseline_hides_them_and_an_update_only_adds_severities(lintwrap, write, release):
    stored = (release / "baseline.json").read_bytes()
    root = write(tomllib.loads((release / "project.toml").read_text()) | {"baseline.json": stored})
    entries = json.loads(stored)["findings"]
    flags = "--select", ",".join(entry["code"] for entry in entries)  # later rules may find more
    run = lintwrap("check", *flags)
    assert (run.returncode, run.stdout, "stale" in run.stderr) == (0, "", False)
    assert f"hides {sum(entry['count'] for entry in entries)} known" in run.stderr
    assert lintwrap("check", *flags, "--prune-baseline").returncode == 0
    assert (root / "baseline.json").read_bytes() == stored

    assert lintwrap("check", *flags, "--update-baseline").returncode == 0
    updated = json.loads((root / "baseline.json").read_bytes())["findings"]
    assert {entry["severity"] for entry in updated} == {"error", "warning"}
    assert updated == [new | old for new, old in zip(updated, entries, strict=True)]
    assert lintwrap("check", *flags).returncode == 0


def test_its_flags_are_still_offered(lintwrap, release):
    offered = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", lintwrap("check", "--help").stdout)
    assert set(recorded_by(release)["flags"]) <= set(offered)


def test_its_json_fields_keep_their_names_and_types(lintwrap, project, release):
    recorded = recorded_by(release)["json"]
    choice = recorded["filename"], "--select", recorded["code"]
    [finding] = parsed(lintwrap("check", *choice, "--output-format=json"))
    required = {field for field in shape(recorded) if field[1] is not type(None)}
    assert required <= shape(finding)
    assert recorded.keys() <= finding.keys()


@pytest.mark.parametrize("release", [SECOND, FORMAT_2], ids=RELEASES.get)
def test_its_api_options_give_its_findings(project, release, monkeypatch):
    monkeypatch.chdir(project)
    options, recorded = recorded_by(release)["api"].values()
    findings = check_paths(["bugs"], **options)
    found = (f"{relpath(f.span.path)}:{f.span.row} {f.code} {f.severity}" for f in findings)
    codes = {line.split()[1] for line in recorded_by(release)["findings"]}
    lowered = {"LW409", "LW410"}  # errors in 0.2.0, and warnings since
    errors = [line for line in recorded if line.split()[1] not in lowered]
    assert [line for line in found if line.split()[1] in codes] == errors
    path = Path(findings[0].span.path)
    assert check_source(path.read_bytes(), path, **options) == findings[:1]


@pytest.mark.parametrize("release", [FIRST], ids=RELEASES.get)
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
