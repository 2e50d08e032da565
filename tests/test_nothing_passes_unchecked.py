"""A run passes nothing that it has not checked, and its answer hangs on the code alone."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from driving import STATE, USES_MIXIN, codes, git, parsed
from samples import MIXIN, WRAPPER

from lint_rules import check_source

PADDING = "".join(f"def helper_{n}():\n    return {n}\n\n\n" for n in range(100))
HOOK = "    def __getattr__"


@pytest.mark.parametrize("padding", ["", PADDING], ids=["short", "long"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (HOOK, f"<<<<<<< ours\n    size = 1\n=======\n    size = 2\n>>>>>>> theirs\n{HOOK}"),
        (HOOK, HOOK[1:]),
        (HOOK, f" {HOOK}"),
        (HOOK, HOOK.replace("    ", "\t")),
        (HOOK, f"stray\n{HOOK}"),
        ("    def __init__", "def __init__"),
        ("class Wrapper:", "class Wrapper"),
        ("class ", " class "),
        ("class ", "clas "),
    ],
)
@pytest.mark.parametrize("hook", ["__getattr__", "__getattribute__"])
def test_a_broken_class_with_a_hook_does_not_pass(padding, old, new, hook):
    text = WRAPPER.replace(old, new).replace("__getattr__", hook)
    assert [each.code for each in check_source(padding + text, isolated=True)] == ["LW001"]


def test_no_class_passes_with_a_merge_conflict():
    text = PADDING + "class Plain:\n<<<<<<< ours\n    size = 1\n=======\n>>>>>>> theirs\n"
    assert [each.code for each in check_source(text, isolated=True)] == ["LW001"]


def test_a_class_in_a_docstring_breaks_nothing():
    text = PADDING + 'class Shown:\n    """\nclass Example:\n    """\n\n'
    assert check_source(text + "    def __del__(self):\n        pass\n", isolated=True) == []


def test_a_called_literal_is_no_internal_error():
    text = STATE + '\n\ndef undo(job):\n    job = "wide" (1, 2)\n    return job.__getstate__()\n'
    assert [each.code for each in check_source(text, isolated=True)] == ["LW401"]


def test_a_baselined_warning_does_not_hide_the_error_that_it_becomes(lintwrap, write):
    write({"a.py": WRAPPER})
    lintwrap("check", "--baseline=known.json", "--update-baseline")
    write({"a.py": WRAPPER + "\n\nimport copy\n\ncopy.copy(Wrapper([]))\n"})
    run = lintwrap("check", "--baseline=known.json")
    assert codes(run) == ["LW101"] and "stale" not in run.stderr


def test_a_baselined_unreadable_file_is_known_to_its_users_too(lintwrap, write):
    write({"mixins.py": b"# caf\xe9\n" + MIXIN.encode(), "a.py": USES_MIXIN})
    assert codes(lintwrap("check", "a.py")) == ["LW001"]
    lintwrap("check", "--baseline=known.json", "--update-baseline")
    assert codes(lintwrap("check", "--baseline=known.json", "a.py")) == []


@pytest.mark.parametrize(
    ("flags", "expected"),
    [(["--select=LW1"], ["LW001"]), (["--select=LW1", "--ignore=LW0"], []), (["--select=F"], [])],
)
def test_flake8_tells_of_bad_settings_whichever_rules_are_chosen(tool, write, flags, expected):
    write({"a.py": WRAPPER, "pyproject.toml": "[tool.lintwrap]\nstirct = true\n"})
    assert codes(tool("flake8", *flags)) == expected


@pytest.mark.parametrize(
    "table", ["tool.LintWrap", "tools.lintwrap", "tool.lint-wrap", "tool.lintwarp", "lintwrap"]
)
def test_a_misspelt_table_is_an_error(lintwrap, write, table):
    write({"a.py": WRAPPER, "pyproject.toml": f"[{table}]\nstrict = true\n"})
    run = lintwrap("check")
    assert run.returncode == 2 and f"pyproject.toml: unknown table `[{table}]`" in run.stderr


def test_a_dependency_on_lintwrap_is_no_table_of_settings(lintwrap, write):
    manifest = "[tool.uv.sources.lintwrap]\npath = 'x'\n[dependency-groups]\nlintwrap = []\n"
    write({"a.py": WRAPPER, "pyproject.toml": manifest})
    assert codes(lintwrap("check")) == ["LW101"]


@pytest.mark.parametrize("marker", ["setup.py", "setup.cfg", "pyproject.toml", "no marker"])
@pytest.mark.parametrize("home", ["lib/mixins.py", "src/lib/mixins.py"])
def test_the_working_folder_changes_no_finding(lintwrap, write, marker, home):
    user = USES_MIXIN.replace("from mixins", "from lib.mixins")
    root = write({f"shop/{marker}": "", f"shop/{home}": MIXIN, "shop/app/a.py": user})
    write({"shop/app/b.py": WRAPPER, "other/pyproject.toml": "[project]\nrequires-python='>=3.9'"})

    def found(folder):
        run = lintwrap("check", "--output-format=json", root / "shop/app", cwd=folder)
        return [(each["code"], each["severity"], each["advice"]) for each in parsed(run)]

    first, *others = map(found, ["shop", ".", "shop/app", "other"])
    assert [code for code, *_ in first] == ["LW301", "LW101"] and others == [first] * 3


def test_a_linked_worktree_heeds_the_exclude_file_of_its_repository(lintwrap, write):
    root = write({"main/kept.py": WRAPPER})
    git(root / "main", "init")
    git(root / "main", "add", ".")
    git(root / "main", "commit", "-m", "first")
    git(root / "main", "worktree", "add", "../linked")
    write({"main/.git/info/exclude": "scratch.py\n", "linked/scratch.py": STATE})
    assert codes(lintwrap("check", cwd="linked")) == ["LW101"]


@pytest.mark.parametrize("arguments", [["check", "--help"], ["--version"], ["server"]])
def test_a_reader_that_has_gone_causes_no_traceback(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    body = b'{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}'
    with open(writer, "wb") as output:
        run = subprocess.run(
            [Path(sys.executable).with_name("lintwrap"), *arguments],
            input=b"Content-Length: %d\r\n\r\n%s" % (len(body), body),
            stdout=output,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": ""},
        )
    assert run.stderr == b"" and run.returncode == (arguments == ["server"])
