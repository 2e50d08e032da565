import ast
import json
import os
import subprocess
import sys
import threading

import pytest
from driving import (
    HARMLESS_MIXIN,
    HEALTHY,
    STATE,
    STRICT,
    USES_MIXIN,
    before_each_file,
    codes,
    files,
    places,
)
from samples import MIXIN, WRAPPER

from lint_rules.frontends.flake8 import Plugin


@pytest.fixture
def flake8(tool):
    return lambda *arguments, **options: tool("flake8", *arguments, **options)


@pytest.mark.parametrize("jobs", [1, 2])
def test_flake8_gives_the_findings_of_the_command(flake8, lintwrap, write, jobs):
    write({"a.py": WRAPPER, "b.py": STATE, "c.py": USES_MIXIN, "mixins.py": MIXIN, "d.py": HEALTHY})
    expected = lintwrap("check", "--output-format=concise")
    run = flake8("--select=LW", f"--jobs={jobs}")
    assert codes(run) == ["LW101", "LW401", "LW301"]
    for ours, theirs in zip(expected.stdout.splitlines(), run.stdout.splitlines(), strict=True):
        assert ours.startswith(theirs.removeprefix("./"))


@pytest.mark.parametrize(
    ("flags", "settings", "expected"),
    [
        ("", "", "LW101"),
        ("--ignore=E501", "", "LW101"),
        ("--select=LW", "", "LW101"),
        ("--extend-ignore=LW101", "", ""),
        ("--extend-select=LW9", "", "LW101 LW902"),
        ("--ignore=E501 --extend-select=LW002", "", "LW002 LW101"),
        ("--select=LW902,LW777", "", "LW902"),
        ("", "strict = true", "LW101 LW902"),
        ("--select=LW1", "ignore = ['LW101']", ""),
        ("", "per-file-ignores = {'b.py' = ['LW1']}", ""),
        ("", "extend-exclude = ['b.py']", ""),
    ],
)
def test_which_rules_run(flake8, write, flags, settings, expected):
    write({"a.py": "x = 1  # lintwrap: ignore[LW101]\n", "b.py": WRAPPER, "c.py": STRICT})
    write({"pyproject.toml": f"[tool.lintwrap]\n{settings}"})
    assert codes(flake8(*flags.split())) == expected.split()


def test_comments_and_the_baseline_hide_findings(flake8, lintwrap, write):
    write(
        {
            "a.py": WRAPPER.replace("name)\n", "name)  # lintwrap: ignore[LW101]\n"),
            "old.py": WRAPPER,
        }
    )
    write(
        {
            "b.py": WRAPPER.replace("name)\n", "name)  # noqa\n"),
            "lintwrap.toml": "baseline = 'known.json'",
        }
    )
    lintwrap("check", "--update-baseline")
    write({"new.py": WRAPPER})
    assert files(flake8()) == ["new.py"]
    assert files(flake8("--disable-noqa")) == ["a.py", "b.py", "new.py"]


def test_unsaved_text_is_checked_and_not_the_file(flake8, write):
    write({"a.py": WRAPPER, "mixins.py": MIXIN})
    assert codes(flake8("--stdin-display-name=a.py", "-", stdin=USES_MIXIN)) == ["LW301"]
    assert codes(flake8("-", stdin=WRAPPER)) == ["LW101"]


def test_an_internal_error_is_a_finding_and_the_run_goes_on(flake8, write, tmp_path):
    write({"a.py": WRAPPER, "b.py": WRAPPER})
    run = flake8(
        "a.py",
        "b.py",
        env=before_each_file(tmp_path, r"assert path != 'a.py', 'x.py:1:2: two\nlines'"),
    )
    assert places(run.stdout) == [("a.py", 1, 1, "LW001"), ("b.py", 6, 24, "LW101")]
    assert r"internal error, please report it: AssertionError: x.py:1:2 - two\nlines" in run.stdout


def test_bad_settings_are_a_finding(flake8, write):
    write({"a.py": WRAPPER, "pyproject.toml": "[tool.lintwrap]\nstirct = true"})
    run = flake8()
    assert (codes(run), run.stderr) == (["LW001"], "")
    assert "did you mean `strict`?" in run.stdout


@pytest.fixture
def in_process(tmp_path, monkeypatch):
    """Calls the plugin as flake8 does inside an editor's long-lived process."""
    monkeypatch.setattr(Plugin, "_workspace", None)

    def check(name, unsaved=None):
        text = unsaved or (tmp_path / name).read_text()
        plugin = Plugin(ast.parse(text), str(tmp_path / name), text.splitlines(keepends=True))
        return [message.split()[0] for _, _, message, _ in plugin.run()]

    return check


def test_nothing_outlives_an_edit(in_process, write, tmp_path):
    write({"a.py": USES_MIXIN, "b.py": USES_MIXIN, "pyproject.toml": ""})
    for edit, expected in [
        ({}, []),
        ({"mixins.py": MIXIN}, ["LW301"]),
        ({"mixins.py": HARMLESS_MIXIN}, []),
        ({"mixins.py": "from deeper import Mixin\n", "deeper.py": MIXIN}, ["LW301"]),
        ({"pyproject.toml": "[tool.lintwrap]\nignore = ['LW301']"}, []),
        ({"pyproject.toml": ""}, ["LW301"]),
        ({"deeper.py": HARMLESS_MIXIN}, []),
    ]:
        write(edit)
        assert in_process("a.py") == in_process("b.py") == expected, edit


def test_a_text_that_was_checked_does_not_stand_in_for_its_file(in_process, write):
    write({"a.py": USES_MIXIN, "mixins.py": MIXIN + WRAPPER})
    assert in_process("mixins.py", unsaved=HARMLESS_MIXIN + STATE) == ["LW401"]
    assert in_process("mixins.py") == ["LW101"]
    assert in_process("a.py") == ["LW301"]
    write({"mixins.py": HARMLESS_MIXIN + STATE})
    assert in_process("mixins.py") == ["LW401"]
    assert in_process("a.py") == []


class Editor:
    """The client's side of the language server protocol."""

    def __init__(self, server):
        self.server = server

    def send(self, method, params, **fields):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self, key, value):
        while True:
            headers = dict(
                line.split(b":", 1)
                for line in iter(lambda: self.server.stdout.readline().strip(), b"")
            )
            message = json.loads(self.server.stdout.read(int(headers[b"Content-Length"])))
            if message.get(key) == value:
                return message

    def diagnostics(self):
        published = self.receive("method", "textDocument/publishDiagnostics")["params"][
            "diagnostics"
        ]
        ours = [each for each in published if str(each.get("code")).startswith("LW")]
        return sorted((each["code"], *each["range"]["start"].values()) for each in ours)


@pytest.fixture
def editor(tmp_path):
    pytest.importorskip("pylsp")
    with subprocess.Popen(
        [sys.executable, "-m", "pylsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        deadline = threading.Timer(120, server.kill)
        deadline.start()
        try:
            editor = Editor(server)
            editor.send("initialize", {"rootUri": tmp_path.as_uri(), "capabilities": {}}, id=1)
            editor.receive("id", 1)
            plugins = {name: {"enabled": False} for name in ("pycodestyle", "pyflakes", "mccabe")}
            plugins["flake8"] = {
                "enabled": True,
                "executable": os.path.join(os.path.dirname(sys.executable), "flake8"),
            }
            editor.send(
                "workspace/didChangeConfiguration", {"settings": {"pylsp": {"plugins": plugins}}}
            )
            yield editor
        finally:
            deadline.cancel()
            server.kill()


def test_findings_arrive_in_a_language_server_client(editor, write, tmp_path):
    write({"a.py": "", "mixins.py": MIXIN})
    document = {"uri": (tmp_path / "a.py").as_uri(), "languageId": "python", "version": 1}
    editor.send("textDocument/didOpen", {"textDocument": document | {"text": WRAPPER}})
    assert editor.diagnostics() == [("LW101", 5, 23)]
    editor.send(
        "textDocument/didChange",
        {"textDocument": document, "contentChanges": [{"text": USES_MIXIN}]},
    )
    assert [diagnostic[:2] for diagnostic in editor.diagnostics()] == [("LW301", 5)]
    write({"mixins.py": HARMLESS_MIXIN})
    editor.send("textDocument/didSave", {"textDocument": document})
    assert editor.diagnostics() == []
