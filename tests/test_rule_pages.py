"""The rules' manual: one shape, current on disk, and true to what the rules do."""

import re
import runpy
from pathlib import Path

import pytest
from driving import codes, places
from proofs import run_tests, write_tests
from samples import notebook

from lint_rules.rules.catalogue import RULES

CHECKOUT = Path(__file__).parent.parent
SECTIONS = [
    "What it finds",
    "Why it fails",
    "Symptom",
    "Example",
    "Use instead",
    "What it leaves alone",
    "Fix",
]

each_rule = pytest.mark.parametrize("rule", RULES.values(), ids=RULES)


def sections(rule):
    _, *parts = re.split(r"^## (.+)\n", rule.page, flags=re.MULTILINE)
    return list(zip(parts[::2], parts[1::2], strict=True))


def programs(rule, section):
    found = re.findall(
        r"^```python\n(.*?)^```$", dict(sections(rule))[section], re.MULTILINE | re.DOTALL
    )
    assert found, f"{rule.code} shows no code under {section}"
    return {f"program_{number}.py": text for number, text in enumerate(found)}


def test_the_index_and_the_pages_on_disk_are_current():
    script = runpy.run_path(str(CHECKOUT / "scripts" / "rules.py"))
    pages = (CHECKOUT / "docs" / "rules").glob("*.md")
    on_disk = {path.name: path.read_text(encoding="utf-8") for path in pages}
    advice = "run `python -m scripts.rules`"
    assert script["REGISTRY"].read_text(encoding="utf-8") == script["registry"](), advice
    assert on_disk == script["pages"](), advice


@each_rule
def test_every_page_has_the_same_sections(rule):
    assert rule.summary.endswith(".")
    assert [title for title, text in sections(rule) if text.strip()] == SECTIONS


@each_rule
def test_the_example_is_flagged_by_its_rule_alone(rule, lintwrap, write):
    examples = programs(rule, "Example")
    write(examples)
    for name in examples:
        assert set(codes(lintwrap("check", name, f"--extend-select={rule.code}"))) == {rule.code}


@each_rule
def test_what_to_use_instead_is_not_flagged(rule, lintwrap, write):
    write(programs(rule, "Use instead"))
    run = lintwrap("check", f"--extend-select={rule.code}")
    assert (run.returncode, run.stdout) == (0, "")


@each_rule
def test_the_command_prints_the_page_by_code_and_by_name(rule, lintwrap):
    for word in rule.code, rule.name:
        run = lintwrap("rule", word)
        assert (run.returncode, run.stdout.rstrip()) == (0, rule.page.rstrip())


def test_each_example_fails_with_the_symptom_that_its_page_quotes(write):
    rules = [rule for rule in RULES.values() if rule.symptoms]
    root = write({f"{rule.code}.py": programs(rule, "Example")["program_0.py"] for rule in rules})
    write_tests(root, "test_pages.py", "--strict")
    failed = [run for run in run_tests(root, "test_pages.py") if run.outcome == "fails"]
    raised = [run for run in failed if not run.message.startswith(("AssertionError", "assert"))]
    for run in raised:
        kind = run.message.partition(":")[0].rpartition(".")[2]
        assert kind in RULES[run.test.split("_")[1].upper()].symptoms, run
    assert len(raised) >= 15


def test_each_example_gets_the_same_from_flake8_and_in_a_notebook(write, lintwrap, tool):
    rules = [rule for rule in RULES.values() if rule.default and rule.code != "LW001"]
    examples = {rule.code: programs(rule, "Example")["program_0.py"] for rule in rules}
    write({f"{code}.py": text for code, text in examples.items()})
    wanted = places(lintwrap("check", "--output-format=concise").stdout)
    assert {place[3] for place in wanted} == examples.keys()
    assert places(tool("flake8", "--select=LW").stdout) == wanted

    # No child finds a task that a notebook defines, which is all that is said of such a call.
    del examples["LW602"], examples["LW603"]
    wanted = [place for place in wanted if place[3] in examples]
    write({f"cells/{code}.ipynb": notebook(text) for code, text in examples.items()})
    in_cells = places(lintwrap("check", "--output-format=concise", "cells").stdout)
    assert [place[1:] for place in in_cells] == [place[1:] for place in wanted]
