"""Each example fails and is reported as its README says, and its corrected form does neither."""

import json
import re
import shutil
from pathlib import Path

import pytest
import witnesses

EXAMPLES = Path(__file__).parents[1] / "examples"
ROW = r"^\| (LW\d+) \|.*?\]\((\w+\.py)\).*?\| `(\w+)` \|.*\]\((\w+\.py)\) \|$"
ROWS = re.findall(ROW, (EXAMPLES / "README.md").read_text(), re.MULTILINE)

each_row = pytest.mark.parametrize(
    ("code", "broken", "error", "fixed"), ROWS, ids=[row[1] for row in ROWS]
)


def test_the_table_lists_every_example():
    assert {name for row in ROWS for name in row[1::2]} == {
        path.name for path in EXAMPLES.glob("*.py")
    }


@each_row
def test_only_the_broken_form_fails(code, broken, error, fixed):
    if absent := witnesses.missing(EXAMPLES / broken):
        pytest.skip(f"needs {', '.join(absent)}: see tests/requirements-frameworks.txt")
    assert witnesses.outcome(EXAMPLES / broken, "main").startswith(f"raises {error}: ")
    assert witnesses.outcome(EXAMPLES / fixed, "main") == "returns"


@each_row
def test_only_the_broken_form_is_reported(code, broken, error, fixed, lintwrap):
    run = lintwrap(
        "check",
        "--isolated",
        "--no-cache",
        "--output-format=json",
        EXAMPLES / broken,
        EXAMPLES / fixed,
    )
    assert [
        (Path(finding["filename"]).name, finding["code"]) for finding in json.loads(run.stdout)
    ] == [(broken, code)]


def test_the_example_in_two_files_fails():
    outcome = witnesses.outcome(EXAMPLES / "two_files" / "jobs.py", "main")
    assert outcome.startswith("raises TypeError: cannot pickle '_thread.lock' object")


def test_the_readme_shows_what_its_first_command_prints(lintwrap, tmp_path):
    readme = (EXAMPLES.parent / "README.md").read_text(encoding="utf-8")
    shown, command, *_ = re.findall(r"^```\w*\n(.*?)^```$", readme, re.MULTILINE | re.DOTALL)
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    run = lintwrap(*command.partition("&& lintwrap ")[2].split())
    assert run.stdout.strip() == shown.strip()
