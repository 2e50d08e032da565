"""Every byte that a fix need not change stays, in the file and through `git apply`."""

import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lint_rules.fixes.patch import diff

ADD = ("append", "class A", "z = 0")
COPY = ("replace", "d", "__original__.copy()")

ODD_FILES = {
    "CRLF": (b"class A:\r\n  s = d\r\n", b"class A:\r\n  s = d.copy()\r\n  z = 0\r\n"),
    "CR": (b"#\rclass A:\r  s = d\r\rx\r", b"#\rclass A:\r  s = d.copy()\r  z = 0\r\rx\r"),
    "mixed": (
        b"class A:\n  s = d\r\n  t = 1\rx\n",
        b"class A:\n  s = d.copy()\r\n  t = 1\r  z = 0\rx\n",
    ),
    "no last newline": (b"class A:\r\n  s = d", b"class A:\r\n  s = d.copy()\r\n  z = 0"),
    "no newline at all": (b"class A: s = d", b"class A:\n    s = d.copy()\n    z = 0"),
    "blanks at the end": (b"class A:\n  s = d \n\n  ", b"class A:\n  s = d.copy() \n  z = 0\n\n  "),
    "BOM": (
        b"\xef\xbb\xbfclass A: s = d\n",
        b"\xef\xbb\xbfclass A:\n    s = d.copy()\n    z = 0\n",
    ),
    "Latin-1": (
        b"# coding: latin-1\nclass A:\n  \xe9 = d  # \xe9\x85\n",
        b"# coding: latin-1\nclass A:\n  \xe9 = d.copy()  # \xe9\x85\n  z = 0\n",
    ),
    "two spellings of one character": (
        b"# coding: cp932\nclass A:\n  # \x87\x90\n  s = d\n",
        b"# coding: cp932\nclass A:\n  # \x87\x90\n  s = d.copy()\n  z = 0\n",
    ),
    "form feeds": (
        b"\x0cclass A:\n\x0c\n\x0c  t = 1\n  u = 1\x0c\n\x0c  s = d\n\x0c\n",
        b"\x0cclass A:\n\x0c\n\x0c  t = 1\n  u = 1\x0c\n\x0c  s = d.copy()\n  z = 0\n\x0c\n",
    ),
    "a line separator in a string": (
        "class A:\n  s = '\u2028\x1c', d\n".encode(),
        "class A:\n  s = '\u2028\x1c', d.copy()\n  z = 0\n".encode(),
    ),
    "a space that libcst drops": (
        b"class A:\n  try: s = d\n  except E : pass\n",
        b"class A:\n  try: s = d.copy()\n  except E : pass\n  z = 0\n",
    ),
}
odd_files = pytest.mark.parametrize(("before", "after"), ODD_FILES.values(), ids=list(ODD_FILES))


@odd_files
def test_other_bytes_stay(edited, before, after):
    assert edited(before, ADD, COPY) == after


def test_a_fix_that_would_respell_a_character_is_refused(edited):
    assert edited(b"# coding: cp932\ns = d  # \x87\x90\n", COPY) is None


def test_a_fix_that_the_encoding_cannot_hold_is_refused(edited):
    assert edited(b"# coding: ascii\ns = d\n", ("replace", "d", "é")) is None


def test_any_mixture_of_line_ends_stays(edited):
    lines = [b"# top", b"class A:", b"  t = '''", b"  text'''", b"  s = d", b"  # end", b"x = 1"]

    @settings(derandomize=True, deadline=None, max_examples=40, database=None)
    @given(
        st.lists(st.sampled_from([b"\n", b"\r\n", b"\r"]), min_size=len(lines), max_size=len(lines))
    )
    def check(ends):
        before = b"".join(line + end for line, end in zip(lines, ends, strict=True))
        after = before.replace(b"= d", b"= d.copy()").replace(
            b"x = 1", b"  z = 0" + ends[5] + b"x = 1"
        )
        assert edited(before, ADD, COPY) == after

    check()


def git_apply(patch):
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=patch, check=True)


@odd_files
def test_git_applies_the_diff(tmp_path, monkeypatch, before, after):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.py").write_bytes(before)
    git_apply(diff(str(tmp_path / "a.py"), before, after))
    assert (tmp_path / "a.py").read_bytes() == after


@pytest.mark.parametrize(
    "name",
    [
        "a b.py",
        "end ",
        "é.py",
        'q"\\.py',
        "t\tn\n.py",
        "-x.py",
        "\x1b[2J.py",
        os.fsdecode(b"\xff.py"),
        "d/e.py",
    ],
)
def test_git_applies_the_diff_below_a_repository_whatever_the_name(tmp_path, monkeypatch, name):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    path = tmp_path / "below" / name
    path.parent.mkdir(parents=True)
    path.write_bytes(b"a\n")
    monkeypatch.chdir(tmp_path / "below")
    patch = diff(str(path), b"a\n", b"b\n")
    git_apply(patch)
    assert path.read_bytes() == b"b\n"
    assert b"\x1b" not in patch


def test_the_diff_of_a_symlink_names_its_target(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link.py").symlink_to("real.py")
    assert (
        diff(str(tmp_path / "link.py"), b"a\n", b"b\n")
        == b"--- a/real.py\n+++ b/real.py\n@@ -1 +1 @@\n-a\n+b\n"
    )
