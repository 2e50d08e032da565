"""Which fixes are kept, shown with a toy rule: a name that begins with `bad` is a finding."""

import ast
import multiprocessing
import os
import subprocess
import sys

import pytest

from lint_rules.finding import Edit, Finding, Fix
from lint_rules.fixes import child
from lint_rules.fixes.verification import fix_file
from lint_rules.syntax.text import Source

PATH = "/project/module.py"


class Check:
    """`cures` gives the code that a bad name's fix writes, if that is not `good`."""

    def __init__(self, **cures):
        self.cures = cures
        self.calls = 0

    def __call__(self, content):
        self.calls += 1
        source = Source(PATH, content.decode())
        names = [node for node in ast.walk(ast.parse(content)) if isinstance(node, ast.Name)]
        return [self.finding(source, node) for node in names if node.id.startswith("bad")]

    def finding(self, source, node):
        span = source.span(node.lineno, node.col_offset, node.end_lineno, node.end_col_offset)
        fix = Fix(
            "rename",
            "unsafe" not in node.id,
            (Edit("replace", span, self.cures.get(node.id, "good")),),
        )
        return Finding("LW101", "name", "message", span, fix=fix, subject=node.id)


def fixed(code, check=None, unsafe=False):
    return fix_file(PATH, code.encode(), check or Check(), unsafe=unsafe)


def test_an_unsafe_fix_waits_to_be_asked_for():
    result = fixed("bad\nbad_unsafe\n")
    assert (result.content, result.fixed) == (b"good\nbad_unsafe\n", 1)
    assert not result.refused
    assert fixed("bad\nbad_unsafe\n", unsafe=True) == (b"good\ngood\n", 2, {}, None)


@pytest.mark.parametrize(
    ("cure", "why"),
    [
        ("f(__original__)", "it would not be cured"),
        ("bad_new", "it would bring about LW101"),
        ("(yield)", "the result does not compile"),
    ],
)
def test_a_fix_that_fails_its_proof_costs_no_other(cure, why):
    result = fixed("bad1\nbad2, bad3\nbad4\n", Check(bad2=cure))
    assert (result.content, result.fixed) == (b"good\nbad2, good\ngood\n", 3)
    assert {finding.subject: reason for finding, reason in result.refused.items()} == {"bad2": why}


def test_findings_that_look_alike_are_counted():
    assert fixed("bad, bad\nbad\n") == (b"good, good\ngood\n", 3, {}, None)


def test_one_fix_may_cure_several_findings():
    def check(content):
        return [
            twin
            for finding in Check()(content)
            for twin in (finding, finding._replace(subject="twin"))
        ]

    assert fixed("bad\n", check) == (b"good\n", 2, {}, None)


def test_a_refused_fix_is_tried_again_once_another_is_in():
    def check(content):
        findings = Check()(content)
        return (
            [*findings, findings[0]._replace(code="LW102", fix=None)]
            if content == b"good, bad2\n"
            else findings
        )

    assert fixed("bad1, bad2\n", check) == (b"good, good\n", 2, {}, None)


@pytest.mark.parametrize(("failing", "most"), [(0, 2), (1, 20), (100, 2)])
def test_a_hundred_findings_take_few_checks(failing, most):
    check = Check(**{f"bad{number}": "f(__original__)" for number in range(failing)})
    assert fixed("".join(f"bad{number}\n" for number in range(100)), check).fixed == 100 - failing
    assert check.calls <= most


def test_an_edit_in_another_file_is_refused():
    result = fix_file("/project/other.py", b"bad\n", Check(), unsafe=True)
    assert (result.content, result.error) == (b"bad\n", None)
    assert list(result.refused.values()) == ["the edit is in another file"]


def test_a_file_that_does_not_compile_is_left_alone():
    result = fixed("bad\nreturn\n")
    assert (result.content, result.fixed) == (b"bad\nreturn\n", 0)
    assert (
        result.error
        == "it does not compile, so no fix can be proved: 'return' outside function at line 2"
    )


HUGE = " or ".join(["a"] * 20_000)


def test_libcst_does_not_see_other_statements():
    assert fixed(f"x = {HUGE}\nbad\n").content == f"x = {HUGE}\ngood\n".encode()


def test_a_child_that_died_while_idle_costs_nothing():
    fixed("bad\n")
    process = child._process(os.getpid())
    process.kill()
    process.wait()
    assert fixed("bad\n").content == b"good\n"


def test_a_crash_of_libcst_costs_one_file():
    code = f"bad1\nbad2 or {HUGE}\n"
    result = fixed(code)
    assert (result.content, result.fixed) == (code.encode(), 0)
    assert "libcst" in result.error
    assert "line 2" in result.error
    assert fixed("bad\n").content == b"good\n"


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_workers_have_a_child_each():
    assert fixed("bad\n").fixed == 1
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results = pool.map(fixed, [f"x{number} = bad\n" for number in range(20)], chunksize=1)
    assert [result.content for result in results] == [
        b"x%d = good\n" % number for number in range(20)
    ]


def test_the_child_imports_nothing_from_the_working_folder(write):
    mark = "open('mark', 'w')"
    folder = write(
        {f"{name}.py": mark for name in ("libcst", "pickle", "org", "yaml", "typing_extensions")}
    )
    program = """
import os, sys
from lint_rules.finding import Edit, Span
from lint_rules.fixes import child, snippets, style
sys.path.insert(0, os.getcwd())
os.environ["PYTHONPATH"] = os.getcwd()
edit = Edit("replace", Span("", 1, 1, 1, 2), "b")
snippet = snippets.Snippet(range(1), "a\\n", (edit,), style.Style(" ", "'"))
print(child.rewrite(snippet)[1], "libcst" in sys.modules)
"""
    run = subprocess.run(
        [sys.executable, "-P", "-c", program], cwd=folder, capture_output=True, text=True
    )
    assert (run.stdout, run.stderr) == ("b\n False\n", "")
    assert not (folder / "mark").exists()


@pytest.mark.parametrize(("cure", "kept"), [("good", 1), ("hidden", 0)])
def test_a_failure_that_the_user_is_not_told_of_refuses_a_fix(cure, kept):
    check = Check(bad=cure)

    def audit(content):
        return check(content.replace(b"hidden", b"bad_but_unselected"))

    assert fix_file(PATH, b"bad\n", check, unsafe=False, audit=audit).fixed == kept


def test_a_fix_that_loses_a_comment_is_refused(edited):
    assert edited("x = f(  # why\n    1\n)\n", ("replace", "f(1)", "g(1)")) is None
    assert edited("x = 1  # why\n", ("wrap", "x = 1", "f(1)")) == "f(1)  # why\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer of CPU time")
@pytest.mark.parametrize(("work", "dies"), [("time.sleep(0.5)", False), ("while True: pass", True)])
def test_the_limit_on_libcst_counts_computing_and_not_waiting(work, dies):
    program = f"import time\nfrom lint_rules.fixes.server import die_after\ndie_after(0.2)\n{work}"
    assert (subprocess.run([sys.executable, "-c", program]).returncode != 0) == dies
