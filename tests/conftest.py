import compileall
import gc
import os
import subprocess
import sys
import textwrap
import threading

import pytest
from in_process import inherited_environment, run_main
from pythons import python

import lint_rules


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the tests that are marked long")


def pytest_sessionstart():
    # As an install would. Under PYTHONDONTWRITEBYTECODE, every command would compile it anew.
    compileall.compile_dir(os.path.dirname(lint_rules.__file__), quiet=2)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("long"):
        config.hook.pytest_deselected(items=[item for item in items if is_long(item)])
        items[:] = [item for item in items if not is_long(item)]


def is_long(item):
    return item.get_closest_marker("long") is not None


def pytest_collection_finish():
    # Or the collector walks through thousands of tests, again and again as syntax trees grow.
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def no_active_environment(monkeypatch):
    for name in "VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "PRE_COMMIT":
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def old_python():
    return python("3.9", "LINTWRAP_OLD_PYTHON")


@pytest.fixture(scope="session")
def new_python():
    return python("3.14", "LINTWRAP_NEW_PYTHON")


@pytest.fixture
def write(tmp_path):
    """write({"pkg/a.py": text}) makes files under tmp_path. Text is dedented, and bytes are not."""

    def write_tree(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(
                content
                if isinstance(content, bytes)
                else textwrap.dedent(content).lstrip("\n").encode()
            )
        return tmp_path

    return write_tree


@pytest.fixture
def tool(tmp_path):
    """tool("flake8", "a.py") runs a command that is installed beside this Python, in tmp_path.

    `cwd` is relative to tmp_path, and `env` adds to the environment.
    With `text=False` the streams are bytes.
    """

    def run(name, *arguments, stdin=None, cwd=".", env=None, text=True):
        return subprocess.run(
            [os.path.join(os.path.dirname(sys.executable), name), *map(str, arguments)],
            input=stdin or ("" if text else b""),
            cwd=tmp_path / cwd,
            env=inherited_environment() | (env or {}),
            capture_output=True,
            encoding="utf-8" if text else None,
            timeout=300,
        )

    return run


@pytest.fixture
def lintwrap(tool, tmp_path):
    """lintwrap("check", "a.py") runs the command, with the options of `tool`.

    It calls `main()` in this process, unless the process matters: with `env` or `--jobs`, for the
    commands that read descriptor 0 itself, and from another thread.
    `tool("lintwrap", ...)` always starts one.
    """
    own_thread = threading.get_ident()

    def run(*arguments, stdin=None, cwd=".", env=None, text=True):
        words = list(map(str, arguments))
        needs_process = any(word.startswith(("--jobs", "explain", "server")) for word in words)
        if env or needs_process or threading.get_ident() != own_thread:
            return tool("lintwrap", *words, stdin=stdin, cwd=cwd, env=env, text=text)
        return run_main(words, stdin, tmp_path / cwd, inherited_environment(), text)

    return run
