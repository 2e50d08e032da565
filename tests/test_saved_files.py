"""However a file was saved, the command, stdin and flake8 give the same finding and place."""

import os

import pytest
from driving import parsed, places
from samples import WRAPPER

from lint_rules.syntax.text import Unreadable, decode

# The read of `self.wrapped` is at 7:35, after characters of two, three and four bytes.
TEXT = "# first line\n" + WRAPPER.replace("return getattr", '_ = "é中🐍"; return getattr')
LATIN = TEXT.replace("first line", "coding: latin-1").replace("中🐍", "ßñ")
PLACE = (7, 35, "LW101")
SAVED = {
    "plain": TEXT.encode(),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "mixed-line-ends": TEXT.replace("\n", "\r\n", 3).encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "coding-line": LATIN.encode("latin-1"),
    "emacs-coding-line": TEXT.replace("first line", "-*- coding: utf-8-unix -*-").encode(),
    "emacs-latin-1": LATIN.replace("latin-1", "latin-1-dos").encode("latin-1"),
    "no-last-newline": TEXT.rstrip().encode(),
    "form-feeds": TEXT.replace("\n\n", "\n\f\n").replace("class", "\fclass").encode(),
    "line-separators": TEXT.replace("first line", "first\u2028\x85\x1c\vline").encode(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_encodings_and_line_ends(lintwrap, tool, write, content):
    write({"a.py": content})
    for run in (
        lintwrap("check", text=False),
        lintwrap("check", "--stdin-filename=a.py", stdin=content, text=False),
        tool("flake8", "--select=LW", "a.py", text=False),
    ):
        assert places(run.stdout.decode()) == [("a.py", *PLACE)]


@pytest.mark.parametrize(
    ("content", "cause", "row"),
    [
        (b"# \xe9\n", "missing encoding declaration: save it as UTF-8", 1),
        (b"\xef\xbb\xbfx\ny\n\xe9", "'utf-8' codec can't decode byte 0xe9", 3),
        (b"x\ny\n# coding: latin-1\n\xe9", "'utf-8' codec can't decode byte 0xe9", 4),
        (b"# coding: ascii\n\xe9", "'ascii' codec can't decode byte 0xe9", 2),
        (b"# coding: klingon\n", "unknown encoding: klingon", 1),
        (b"# coding: zlib\n", "'zlib' is not a text encoding", 1),
        (b"\xef\xbb\xbf# coding: latin-1\n", "encoding problem: utf-8", 1),
        ("x".encode("utf-16"), "it is UTF-16", 1),
        (b"x\0", "null bytes", 1),
    ],
)
def test_a_file_that_cannot_be_decoded_is_told_why(content, cause, row):
    with pytest.raises(Unreadable, match=cause) as caught:
        decode("a.py", content)
    assert caught.value.row == row


def test_a_tab_is_one_column(lintwrap, tool, write):
    write({"a.py": TEXT.replace("    ", "\t").encode()})
    assert (
        places(lintwrap("check").stdout)
        == places(tool("flake8").stdout)
        == [("a.py", 7, 29, "LW101")]
    )


@pytest.mark.parametrize(
    "folder", ["with space", "données 中", "[a]{b}*", "-dash", "a.py", "100%s 'q' #$x"]
)
def test_odd_folder_names(lintwrap, write, tmp_path, folder):
    write(
        {
            f"{folder}/a.py": TEXT,
            f"{folder}/b.py": TEXT,
            f"{folder}/lintwrap.toml": "exclude = ['./b*']",
        }
    )
    assert places(lintwrap("check", folder).stdout) == [(f"{folder}/a.py", *PLACE)]
    assert places(lintwrap("check", cwd=folder).stdout) == [("a.py", *PLACE)]


def test_a_name_that_is_not_utf_8(lintwrap, write):
    try:
        write({os.fsdecode(b"caf\xe9.py"): TEXT})
    except OSError:
        pytest.skip("the file system refuses such a name")
    assert places(lintwrap("check").stdout) == [(r"caf\xe9.py", *PLACE)]


@pytest.mark.parametrize(
    "env",
    [{"PYTHONIOENCODING": "ascii"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}],
)
def test_an_ascii_only_terminal(lintwrap, write, env):
    write({"é/a.py": TEXT})
    run = lintwrap("check", "--verbose", env=env)
    assert run.stdout.isascii()
    assert [place[1:] for place in places(run.stdout)] == [PLACE]
    assert [
        finding["code"] for finding in parsed(lintwrap("check", "--output-format=json", env=env))
    ] == ["LW101"]
    assert lintwrap("rule", "LW101", env=env).returncode == 0
