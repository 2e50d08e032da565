"""What lintwrap writes loses and leaks nothing, whatever the disk and the flags."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from driving import codes, git
from samples import WRAPPER, notebook

resource = pytest.importorskip("resource")

LINTWRAP = str(Path(sys.executable).with_name("lintwrap"))
FROM_LIBRARY = """\
from acme import Base


class CountMixin:
    def __init__(self):
        self.count = 0

    def bump(self):
        self.count += 1


class Job(Base, CountMixin):
    pass
"""


def limited(root, limit, size, *arguments, stdin=b"", **env):
    """Runs `check` under a limit on a resource, with stdout in a file."""
    with open(root / "printed", "wb") as output:
        return subprocess.run(
            [LINTWRAP, "check", *arguments],
            input=stdin,
            stdout=output,
            stderr=subprocess.PIPE,
            cwd=root,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1", **env},
            preexec_fn=lambda: resource.setrlimit(limit, (size, size)),
        )


@pytest.mark.parametrize(
    "arguments",
    [
        ["-o", "a.py", "a.py"],
        ["--fix", "-o", "a.py"],
        ["--diff", "-o", "a.py"],
        ["-o", "other.py", "a.py"],
        ["-o", "other.ipynb", "a.py"],
        ["--output-format=pytest", "-o", "other.py"],
        ["-o", "script", "script"],
        ["-o", "link.txt", "a.py"],
        ["-o", "pyproject.toml"],
        ["-o", "known.json", "--baseline=known.json"],
        ["-o", "a.py", "--stdin-filename=a.py"],
    ],
    ids=" ".join,
)
def test_a_report_replaces_no_code_settings_or_baseline(lintwrap, write, arguments):
    root = write({"a.py": WRAPPER, "other.py": "x = 1", "script": WRAPPER, "pyproject.toml": "#"})
    write({"other.ipynb": notebook(), "known.json": '{"version": 1, "findings": []}'})
    (root / "link.txt").symlink_to("a.py")
    before = {path: path.read_bytes() for path in root.iterdir()}
    run = lintwrap("check", *arguments, stdin=WRAPPER)
    assert run.returncode == 2 and "name another file" in run.stderr
    assert {path: path.read_bytes() for path in root.iterdir()} == before


@pytest.mark.parametrize(("format", "file"), [("pytest", "test_a.py"), ("json", "report.json")])
def test_a_report_replaces_an_earlier_one(lintwrap, write, format, file):
    write({"a.py": WRAPPER})
    for _ in range(2):
        assert lintwrap("check", "--output-format", format, "-o", file).returncode == 1


@pytest.mark.parametrize("arguments", [["--fix", "-"], ["--add-noqa", "-"], ["-"], ["--help"]])
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_short_is_an_error(tmp_path, arguments, unbuffered):
    options = {"stdin": WRAPPER.encode(), "PYTHONUNBUFFERED": unbuffered}
    run = limited(tmp_path, resource.RLIMIT_FSIZE, 100, *arguments, **options)
    assert run.returncode == 2 and b"cannot write the output" in run.stderr


def test_the_cache_hides_itself_from_git_once_there_is_room(lintwrap, write):
    root = write({"a.py": WRAPPER})
    git(root, "init")
    limited(root, resource.RLIMIT_FSIZE, 0)
    assert codes(lintwrap("check")) == ["LW101"]
    assert (root / ".lintwrap_cache").is_dir()
    assert ".lintwrap_cache" not in git(root, "status", "--short")


def test_only_its_owner_can_read_the_cache(lintwrap, write):
    root = write({"a.py": WRAPPER, ".lintwrap_cache/0123abcd.jsonl": "an earlier one"})
    lintwrap("check")
    modes = [path.stat().st_mode & 0o777 for path in root.glob(".lintwrap_cache/*.jsonl")]
    assert modes == [0o600, 0o600]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory that holds")
def test_a_shortage_of_memory_is_an_error_and_is_not_kept(lintwrap, write):
    table = "".join(f"({number}, 'name', {number}.5),\n" for number in range(20_000))
    root = write({"a.py": WRAPPER.replace("= wrapped", f"= wrapped, [{table}]").encode()})
    time.sleep(0.1)  # a file that is newer is not cached anyway
    assert limited(root, resource.RLIMIT_AS, 90 << 20).returncode == 2
    assert codes(lintwrap("check")) == ["LW101"]


@pytest.mark.parametrize(
    "rest",
    [
        'f"{"#" * 2}" + """\n"""',
        "f'{len('\"\"\"')}'",
        'f"{\n1}"',
        'f"{f"{"#"}"}" \\\n  + "a"',
    ],
)
def test_a_comment_goes_into_no_string(lintwrap, write, rest, new_python):
    text = WRAPPER.replace("wrapped, name)", f"wrapped, name), {rest}")
    root = write({"a.py": text.encode()})
    assert lintwrap("check", "--add-noqa").returncode == 0
    dump = [new_python, "-m", "ast"]
    trees = [
        subprocess.run(dump, input=each, capture_output=True, text=True, check=True).stdout
        for each in (text, (root / "a.py").read_text())
    ]
    assert trees[0] == trees[1]


def test_a_string_silences_nothing(lintwrap, write):
    write({"a.py": WRAPPER.replace("wrapped, name)", 'wrapped, name), f"{"# noqa"}"')})
    assert codes(lintwrap("check")) == ["LW101"]


def test_an_update_keeps_just_the_entries_that_rest_on_a_missing_package(lintwrap, write):
    library = "class Base:\n    def __init__(self):\n        self.name = ''\n"
    root = write({"a.py": FROM_LIBRARY + WRAPPER, ".venv/pyvenv.cfg": ""})
    write({".venv/lib/python3.11/site-packages/acme.py": library})

    def update():
        run = lintwrap("check", "--baseline=known.json", "--update-baseline")
        entries = json.loads((root / "known.json").read_text())["findings"]
        return [entry["code"] for entry in entries], run.stderr

    assert update()[0] == ["LW101", "LW303"]
    (root / ".venv/lib/python3.11/site-packages/acme.py").unlink()
    write({"a.py": FROM_LIBRARY})
    recorded, said = update()
    assert recorded == ["LW303"] and "`Job` rests on `acme`, which cannot be found" in said
    write({"a.py": "from acme import Base\n"})
    assert update()[0] == []
