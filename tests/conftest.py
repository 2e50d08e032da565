import os
import subprocess
import sys
import textwrap

import pytest
from pythons import python

# Variables by which the machine that runs the tests could change what a command prints.
AMBIENT = (
    "CI_PROJECT_DIR",
    "CLICOLOR",
    "CLICOLOR_FORCE",
    "FORCE_COLOR",
    "GITHUB_WORKSPACE",
    "NO_COLOR",
)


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
        inherited = {key: value for key, value in os.environ.items() if key not in AMBIENT}
        return subprocess.run(
            [os.path.join(os.path.dirname(sys.executable), name), *map(str, arguments)],
            input=stdin or ("" if text else b""),
            cwd=tmp_path / cwd,
            env=inherited | (env or {}),
            capture_output=True,
            encoding="utf-8" if text else None,
            timeout=300,
        )

    return run


@pytest.fixture
def lintwrap(tool):
    """lintwrap("check", "a.py") runs the installed command, with the options of `tool`."""
    return lambda *arguments, **options: tool("lintwrap", *arguments, **options)
