"""--fix, --unsafe-fixes and --diff through the installed command, with the real rules."""

import json
import os
import resource
import subprocess
import sys

import pytest

PROXY = b"""\
class Proxy:
    def __init__(self, wrapped):
        self.wrapped = wrapped

    def __getattr__(self, name):
        return getattr(self.wrapped, name)
"""
GUARD = b"""\
        if name in ("wrapped", "__deepcopy__"):
            raise AttributeError(name)
"""
FIXED = PROXY.replace(b"        return", GUARD + b"        return")
RECORD = b"""\
class Record:
    data = {}

    def __getattr__(self, name):
        return self.data[name]
"""
SAVED_AS = {
    "plain": lambda code: code,
    "CRLF and a BOM": lambda code: b"\xef\xbb\xbf" + code.replace(b"\n", b"\r\n"),
    "CR": lambda code: code.replace(b"\n", b"\r"),
    "Latin-1": lambda code: b"# coding: latin-1\n" + code.replace(b"Proxy", b"Caf\xe9"),
    "tabs and no last newline": lambda code: code.replace(b"    ", b"\t").rstrip(),
    "form feed and single quotes": lambda code: b"x = 'y'\n\x0c\n" + code.replace(b'"', b"'"),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=list(SAVED_AS))
def test_the_diff_and_the_fix_agree(write, lintwrap, save):
    folder = write({"a é.py": save(PROXY)})
    shown = lintwrap("check", "--diff", text=False)
    assert (shown.returncode, (folder / "a é.py").read_bytes()) == (1, save(PROXY))
    subprocess.run(
        ["git", "-c", "core.autocrlf=false", "apply"], input=shown.stdout, cwd=folder, check=True
    )

    write({"b.py": save(PROXY)})
    assert lintwrap("check", "--fix").returncode == 0
    assert (folder / "a é.py").read_bytes() == (folder / "b.py").read_bytes() == save(FIXED)
    again = lintwrap("check", "--diff")
    assert (again.returncode, again.stdout) == (0, "")


def test_an_unsafe_fix_needs_its_flag(write, lintwrap):
    path = write({"a.py": RECORD}) / "a.py"
    (finding,) = json.loads(lintwrap("check", "--fix", "--output-format=json").stdout)
    assert (finding["fix"]["applicability"], path.read_bytes()) == ("unsafe", RECORD)
    assert lintwrap("check", "--fix", "--unsafe-fixes").returncode == 0
    assert b"except KeyError" in path.read_bytes()


@pytest.mark.parametrize(
    "code",
    [
        b"from errors import Missing as AttributeError\n" + PROXY,
        b"for AttributeError in (): pass\n" + PROXY,
        b"print(AttributeError := 1)\n" + PROXY,
        b"def patch():\n    global AttributeError\n    AttributeError = KeyError\n" + PROXY,
        PROXY.replace(b"self, name", b"self, name, AttributeError=None"),
        PROXY + b"        AttributeError = None\n",
    ],
    ids=["import", "loop", "walrus", "global", "parameter", "local"],
)
def test_no_fix_is_offered_whose_names_mean_something_else(write, lintwrap, code):
    write({"a.py": code})
    (finding,) = json.loads(lintwrap("check", "--output-format=json").stdout)
    assert (finding["code"], finding["fix"]) == ("LW101", None)


def test_a_rule_that_is_not_selected_still_refuses_a_fix(write, lintwrap):
    """Without the recursion, the lookup would end in KeyError."""
    code = (
        b"class Record:\n"
        b"    def __getattribute__(self, name):\n"
        b"        return self.__dict__[name]\n"
    )
    path = write({"a.py": code}) / "a.py"
    (finding,) = json.loads(lintwrap("check", "--output-format=json").stdout)
    assert (finding["code"], bool(finding["fix"])) == ("LW202", True)
    assert lintwrap("check", "--fix", "--unsafe-fixes", "--select=LW202").returncode == 1
    assert path.read_bytes() == code


def test_only_what_was_asked_for_is_edited(write, lintwrap):
    silenced = PROXY.replace(b"wrapped, name)", b"wrapped, name)  # noqa: LW101")
    files = {
        "base.py": PROXY,
        "child.py": b"from base import Proxy\nclass Child(Proxy): ...\n",
        "quiet.py": silenced,
    }
    folder = write(files)
    lintwrap("check", "--fix", "--unsafe-fixes", "child.py", "quiet.py")
    assert {name: (folder / name).read_bytes() for name in files} == files


def test_a_file_that_cannot_be_fixed_costs_no_other(write, lintwrap):
    huge = PROXY + b"        " + b" or ".join([b"a"] * 20_000) + b"\n"
    folder = write({"crash.py": huge, "locked.py": PROXY, "plain.py": PROXY})
    (folder / "locked.py").chmod(0o444)
    run = lintwrap("check", "--fix", "--jobs=2")
    assert run.returncode == 2
    assert "crash.py was not fixed: libcst" in run.stderr
    assert "locked.py was not fixed: it is read-only" in run.stderr
    assert [(folder / f"{name}.py").read_bytes() for name in ("crash", "locked", "plain")] == [
        huge,
        PROXY,
        FIXED,
    ]


def test_a_write_that_fails_halfway_leaves_the_file(write):
    folder = write({"a.py": PROXY})
    run = subprocess.run(
        [sys.executable, "-B", "-m", "lint_rules", "check", "--fix", "--no-cache"],
        cwd=folder,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(PROXY), len(PROXY))),
    )
    assert run.returncode == 2
    assert "a.py was not fixed: it could not be written" in run.stderr
    assert (os.listdir(folder), (folder / "a.py").read_bytes()) == (["a.py"], PROXY)


def test_a_hundred_findings_in_one_file(write, lintwrap):
    def many(code):
        return b"\n\n".join(code.replace(b"Proxy", b"Proxy%d" % number) for number in range(100))

    path = write({"a.py": many(PROXY)}) / "a.py"
    assert lintwrap("check", "--fix").returncode == 0
    assert path.read_bytes() == many(FIXED)


def test_fixing_runs_no_checked_code(write, tool):
    marks = {
        f"{name}.py": "open('mark', 'w')"
        for name in ("libcst", "difflib", "pickle", "tempfile", "org")
    }
    folder = write({"a.py": PROXY, **marks})
    run = tool(os.path.basename(sys.executable), "-m", "lint_rules", "check", "--fix")
    assert (run.returncode, (folder / "a.py").read_bytes()) == (0, FIXED)
    assert not (folder / "mark").exists()


def test_a_plain_check_does_none_of_this_work(write, lintwrap):
    write({"a.py": PROXY})
    run = lintwrap("check", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "LW101" in run.stdout
    assert "lint_rules.finding" in run.stderr
    assert "libcst" not in run.stderr
    assert "lint_rules.fixes" not in run.stderr
