import os
import random

import pytest
from driving import codes, files, git, places
from samples import WRAPPER, notebook

from lint_rules import check_paths
from lint_rules.workspace.files.discovery import discover
from lint_rules.workspace.settings.finder import SettingsFinder
from lint_rules.workspace.settings.options import Options


def bugs(*names):
    return dict.fromkeys(names, WRAPPER)


def test_a_folder_gives_its_python_files_and_notebooks(lintwrap, write):
    write(
        bugs("a.py", ".hidden/b.py", "build/c.py", "d.pyi", "e.txt", "script")
        | {"f.ipynb": notebook(WRAPPER)}
    )
    write(
        bugs(".venv/a.py", "x/node_modules/a.py", "dist/a.py", "env/a.py") | {"env/pyvenv.cfg": ""}
    )
    lines = lintwrap("check", "--output-format=concise").stdout.splitlines()
    assert [line.partition(":")[0] for line in lines] == [
        ".hidden/b.py",
        "a.py",
        "build/c.py",
        "f.ipynb",
    ]


def test_what_is_named_is_checked_whatever_its_name(lintwrap, write):
    write(
        bugs("script", "dist/a.py", "venv/b.py", "-x.py", "--fix.py", "--quiet")
        | {".gitignore": "*"}
    )
    named = ["--fix.py", "-x.py", "dist/a.py", "script", "venv"]
    assert files(lintwrap("check", *named)) == [*named[:-1], "venv/b.py"]
    assert files(lintwrap("check", "--", "--quiet")) == ["--quiet"]


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("gen", "a.py pkg/a.py pkg/a_pb2.py"),
        ("gen/", "a.py pkg/a.py pkg/a_pb2.py pkg/gen/c.py"),
        ("a.py", "gen/b.py pkg/a_pb2.py pkg/gen/c.py"),
        ("./a.py", "gen/b.py pkg/a.py pkg/a_pb2.py pkg/gen/c.py"),
        ("*_pb2.py", "a.py gen/b.py pkg/a.py pkg/gen/c.py"),
        ("pkg/*.py", "a.py gen/b.py"),
        ("**/gen/**", "a.py pkg/a.py pkg/a_pb2.py"),
        ("{a,b}.py", "pkg/a_pb2.py pkg/gen/c.py"),
        ("[!a].p?", "a.py pkg/a.py pkg/a_pb2.py"),
    ],
)
def test_exclude_patterns(lintwrap, write, pattern, left):
    root = "odd [name] {x}"
    everything = ["a.py", "gen/b.py", "pkg/a.py", "pkg/a_pb2.py", "pkg/gen/c.py"]
    write(
        bugs(*(f"{root}/{name}" for name in everything))
        | {f"{root}/lintwrap.toml": f"exclude = ['{pattern}']"}
    )
    assert files(lintwrap("check", cwd=root)) == left.split()
    assert files(lintwrap("check", "--isolated", "--exclude", pattern, cwd=root)) == left.split()
    assert files(lintwrap("check", "--force-exclude", *everything, cwd=root)) == left.split()


def test_exclude_replaces_and_extend_exclude_adds(lintwrap, write):
    write(
        bugs("a.py", "b.py", "c.py", "dist/d.py") | {"lintwrap.toml": "extend-exclude = ['a.py']"}
    )
    assert files(lintwrap("check")) == ["b.py", "c.py"]
    assert files(lintwrap("check", "--extend-exclude=b.py,c.py")) == []
    assert files(lintwrap("check", "--exclude=b.py")) == ["c.py", "dist/d.py"]


def test_force_exclude_looks_no_higher_than_the_project(lintwrap, write):
    write(bugs("dist/project/a.py", "dist/project/vendor/b.py"))
    write(
        {
            "dist/project/lintwrap.toml": "extend-exclude = ['vendor']",
            "dist/project/vendor/lintwrap.toml": "bad =",
        }
    )
    assert files(
        lintwrap("check", "--force-exclude", "a.py", "vendor/b.py", cwd="dist/project")
    ) == ["a.py"]


def test_ignore_files_above_and_below_the_folder_count(lintwrap, write):
    write(
        bugs(
            "pkg/a.py",
            "pkg/gen_a.py",
            "pkg/gen_b.py",
            "pkg/local.py",
            "pkg/nested/gen_c.py",
            "out/a.py",
        )
    )
    write(
        {
            ".git/info/exclude": "local.py",
            ".gitignore": b"gen_*\r\n/out/\r\n",
            "pkg/.gitignore": "!gen_b.py",
        }
    )
    write({"pkg/nested/.git": "gitdir: elsewhere"})
    assert files(lintwrap("check")) == ["pkg/a.py", "pkg/gen_b.py", "pkg/nested/gen_c.py"]
    assert files(lintwrap("check", cwd="pkg")) == ["a.py", "gen_b.py", "nested/gen_c.py"]
    assert files(lintwrap("check", "out")) == ["out/a.py"]


def test_ignore_files_are_read_as_git_reads_them(write, tmp_path):
    folders = ["", "a/", "b/", "a/a/", "a/b/", "a/b/ab/", "#c d/"]
    write({folder + name: "" for folder in folders for name in ("a.py", "ab.py", "1.py", "!.py")})
    git(tmp_path, "init")
    parts = ["a", "b", "*", "**", "a*", "*.py", "?.py", "a.py", "[a-c]*", "[!a]*"]
    parts += ["[[:digit:]].py", "a**y"]
    parts += [r"\!.py", r"\#c d", "#c d", "{a,b}", "a.py  ", "[]a].py", ""]
    pick = random.Random(1).choice

    def pattern():
        path = "/".join(pick(parts) for _ in range(pick([1, 1, 2, 3])))
        return pick(["", "", "!"]) + pick(["", "", "/"]) + path + pick(["", "", "/"])

    for _ in range(200):
        rules = {
            name: "\n".join(pattern() for _ in range(4)).encode()
            for name in (".gitignore", "a/.gitignore")
        }
        write(rules)
        listed = git(tmp_path, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
        expected = sorted(str(tmp_path / name) for name in listed if name.endswith(".py"))
        assert discover([str(tmp_path)], SettingsFinder(Options()), []) == expected, rules


def test_a_malformed_ignore_pattern_matches_nothing_and_says_nothing(lintwrap, write):
    write(bugs("a.py", "b.py") | {".gitignore": "[a\n[z-a].py\n[[x]\n!\na.py\\\nb.py"})
    run = lintwrap("check", "--quiet")
    assert (files(run), run.stderr) == (["a.py"], "")


def test_ignore_files_without_patterns_do_not_load_pathspec(lintwrap, write):
    write(bugs("a.py") | {".git/info/exclude": "# as git writes it\n\n"})
    run = lintwrap("check", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "lint_rules.workspace.files.ignores" in run.stderr and "pathspec" not in run.stderr


def test_links_and_pipes_cost_no_other_file(lintwrap, write, tmp_path):
    write(bugs("pkg/a.py"))
    (tmp_path / "pkg/up").symlink_to("..")
    (tmp_path / "folder.py").symlink_to("pkg")
    (tmp_path / "link.py").symlink_to("pkg/a.py")
    (tmp_path / "loop.py").symlink_to("loop.py")
    (tmp_path / "dangling.py").symlink_to("gone")
    for name in ("pipe.py", ".gitignore", "pyproject.toml"):
        os.mkfifo(tmp_path / name)
    found = {file: code for file, _, _, code in places(lintwrap("check").stdout)}
    unreadable = dict.fromkeys(["dangling.py", "loop.py", "pipe.py"], "LW001")
    assert found == unreadable | {"link.py": "LW101", "pkg/a.py": "LW101"}
    assert codes(lintwrap("check", "folder.py")) == ["LW101"]


def test_a_folder_that_cannot_be_listed_is_reported(write, tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):  # permissions would not stop root
        if path.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    write(bugs("a.py", "locked/b.py"))
    monkeypatch.setattr(os, "scandir", scandir)
    found = [
        (os.path.basename(finding.span.path), finding.code) for finding in check_paths(tmp_path)
    ]
    assert found == [("a.py", "LW101"), ("locked", "LW001")]
