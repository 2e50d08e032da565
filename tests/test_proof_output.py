"""`--output-format pytest`: the printed tests are run, before and after the cure."""

import ast
import subprocess
from collections import Counter

import pytest
from cases import stage
from driving import STATE
from proofs import run_tests, write_tests
from samples import WRAPPER, notebook

from lint_rules.rules._at_calls import NO_TEST

LOUD_ERROR = """\
class Refused(Exception):
    def __init__(self, status, body):
        print("refused")
        super().__init__(status)
"""
ONLY_SOMETIMES = """\
class Row:
    def __init__(self, cells: dict, is_strict: bool = False):
        vars(self).update(cells=cells, is_strict=is_strict)

    def __getattr__(self, name):
        if vars(self).get("is_strict"):
            return self.cells[name]
        raise AttributeError(name)
"""


def outcomes(root, *arguments):
    write_tests(root, "test_found.py", *arguments)
    return run_tests(root, "test_found.py")


def test_the_proofs_of_the_fixtures_fail_and_pass_once_cured(tmp_path, lintwrap):
    stage(tmp_path)
    before = outcomes(tmp_path, "--isolated")
    always_skipped = 108, 109, 415, 416, 417, 501, 502  # as docs/proof.md says
    without_tests = tuple(f"test_lw{number}" for number in always_skipped)
    excuses = "No module named", NO_TEST  # as a finding at a call has
    tried = (run for run in before if not any(excuse in run.message for excuse in excuses))
    counts = Counter(run.outcome for run in tried if not run.test.startswith(without_tests))
    assert counts["fails"] >= 0.8 * counts.total() > 250
    assert not counts["passes"] and not counts["is broken"]
    assert sum("does not show" in run.message for run in before) <= 0.03 * counts.total()

    def places():
        lines = lintwrap("check", "--isolated", "--output-format=concise").stdout.splitlines()
        return [line.partition(":")[0] for line in lines]

    flagged = places()
    lintwrap("check", "--isolated", "--fix", "--unsafe-fixes")
    left = set(places())
    pairs = zip(flagged, before, strict=True)
    tests = [run.test for file, run in pairs if file not in left and run.outcome == "fails"]
    cured = run_tests(tmp_path, *(f"test_found.py::{test}" for test in tests))
    assert len(cured) == len(tests)
    assert [run for run in cured if run.outcome == "fails"] == []
    assert sum(run.outcome == "passes" for run in cured) >= 0.95 * len(cured) > 100


def test_a_test_is_named_after_its_finding_and_builds_its_object(write, lintwrap):
    typed = WRAPPER.replace("self, wrapped", "self, wrapped: list[int], *, label: str, size=1")
    root = write({"src/shop/__init__.py": "", "src/shop/relay.py": typed})
    run = lintwrap("check", "--output-format=pytest")
    assert run.returncode == 1
    assert 'def test_lw101_wrapper_can_be_copied():\n    """src/shop/relay.py:6: ' in run.stdout
    assert 'original = Wrapper(["text"], label="text")' in run.stdout
    [result] = outcomes(root)
    assert result.outcome == "fails" and result.message.startswith("RecursionError")


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("a.py", "import not_installed\n" + WRAPPER, "not_installed"),
        ("a.py", WRAPPER + "raise SystemExit(2)\n", "SystemExit"),
        ("a.py", WRAPPER.replace("= wrapped", "= int(repr(wrapped) + '!')"), "ValueError"),
        ("a.py", LOUD_ERROR, "calls `print`: make one yourself, with a real `status` and `body`"),
        ("a.py", ONLY_SOMETIMES, "does not show the failure"),
        ("a.py", "def make():\n" + "".join(map("    {}\n".format, WRAPPER.split("\n"))), "inside"),
        ("a.ipynb", notebook(WRAPPER), "import"),
        ("a.py", "class Broken(:\n", "nothing can be run"),
    ],
)
def test_what_cannot_be_built_skips_and_says_why(write, name, text, why):
    [result] = outcomes(write({name: text}))
    assert result.outcome == "skips" and why in result.message


def test_text_from_checked_files_stays_text(write, tmp_path):
    trap = f"__import__('os').mkdir({str(tmp_path / 'sprung')!r})"
    call = f"\n\ndef later():\n    Wrapper({trap}), Wrapper('$new \\'\"')\n"
    root = write(
        {
            'quo"""te\\\n##[x]/it\'s-a $cls.py': WRAPPER + call,
            "b.py": STATE.replace('"lock"', repr(f'"""); {trap} #\n$new')),
            "c.py": WRAPPER.replace("Wrapper", "copy"),
            "d.py": WRAPPER.replace("Wrapper", "Größe").replace("wrapped", "maß"),
            "e.py": WRAPPER.replace("Wrapper", "setting_up"),
            "f/c.py": WRAPPER.replace("Wrapper", "copy").replace("wrapped", "other"),
        }
    )
    assert [run.outcome for run in outcomes(root)] == ["fails"] * 6
    printed = (root / "test_found.py").read_text()
    assert printed.isascii() and "##[" not in printed and not (root / "sprung").exists()
    assert "__import__" not in {getattr(node, "id", "") for node in ast.walk(ast.parse(printed))}


def test_the_module_gets_no_finding_of_its_own(write, lintwrap):
    write_tests(write({"a.py": WRAPPER}), "test_found.py")
    assert lintwrap("check", "test_found.py").returncode == 0


def test_without_findings_the_module_is_empty(write, lintwrap):
    write({"a.py": "x = 1\n"})
    run = lintwrap("check", "--output-format=pytest")
    assert run.returncode == 0 and len(ast.parse(run.stdout).body) == 2


def test_the_helpers_suit_the_oldest_target(tmp_path, write, old_python):
    write_tests(write({"a.py": WRAPPER}), "test_found.py")
    skip = "class skip(BaseException):\n    pass\n\n\nskip.Exception = skip\n"
    write({"pytest.py": skip})
    code = "import test_found; test_found.test_lw101_wrapper_can_be_copied()"
    run = subprocess.run([old_python, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert "\nRecursionError: maximum recursion depth" in run.stderr, run.stderr
