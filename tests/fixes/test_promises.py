"""No fix breaks what worked, and a finding remains for as long as the object still fails.

In each program `works()` returns and `witness()` raises before it is fixed.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import witnesses
from spellings import SPELLINGS

PROGRAMS = Path(__file__).with_name("programs")
# No edit is known that cures these and costs nothing, so they keep their finding.
LEFT = {"copy_keeps_closed_handle", "live_dict_hides_nested_edit", "shallow_copy_hides_children"}


def respelt(text, replacements):
    for old, new in replacements.items():
        assert old in text, old
        text = text.replace(old, new)
    return text


TEXTS = {path.stem: path.read_text(encoding="utf-8") for path in sorted(PROGRAMS.glob("*.py"))}
TEXTS |= {
    f"{name}_{number}": respelt(TEXTS[name], replacements)
    for name, spellings in SPELLINGS.items()
    for number, replacements in enumerate(spellings, 1)
}


def stage(root):
    for name, text in TEXTS.items():
        (root / name).mkdir()
        (root / name / "main.py").write_text(text, encoding="utf-8")
    return [root / name / "main.py" for name in TEXTS]


def outcomes(programs, function):
    return {path.parent.name: seen for path, seen in witnesses.run(programs, function).items()}


def reported(root, *flags):
    options = ["--isolated", "--no-cache", "--output-format=json", *flags]
    command = [sys.executable, "-m", "lint_rules", "check", *options]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert run.returncode in (0, 1), run.stderr
    return {Path(each["filename"]).parent.name for each in json.loads(run.stdout)}


def test_the_programs_work_in_part(tmp_path):
    programs = stage(tmp_path)
    works, fails = outcomes(programs, "works"), outcomes(programs, "witness")
    assert {name: seen for name, seen in works.items() if seen != "returns"} == {}
    assert {name: seen for name, seen in fails.items() if not seen.startswith("raises")} == {}


@pytest.mark.parametrize("flags", [[], ["--unsafe-fixes"]], ids=["safe", "unsafe"])
def test_both_promises_hold(tmp_path, flags):
    programs = stage(tmp_path)
    silenced = reported(tmp_path) - reported(tmp_path, "--fix", *flags)
    works, cures = outcomes(programs, "works"), outcomes(programs, "witness")
    assert {name: seen for name, seen in works.items() if seen != "returns"} == {}
    failing = {name for name, seen in cures.items() if seen != "returns"}
    assert failing & silenced == set()
    assert not flags or failing & SPELLINGS.keys() == LEFT
