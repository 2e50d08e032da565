"""The command's `main()`, called in this process as if it had one of its own."""

import contextlib
import io
import os
import subprocess
import sys
from unittest import mock

from lint_rules.frontends.cli.main import main

# Variables by which the machine that runs the tests could change what a command prints.
AMBIENT = (
    "CI_PROJECT_DIR",
    "CLICOLOR",
    "CLICOLOR_FORCE",
    "FORCE_COLOR",
    "GITHUB_WORKSPACE",
    "NO_COLOR",
)


def inherited_environment():
    return {name: value for name, value in os.environ.items() if name not in AMBIENT}


def run_main(arguments, stdin, cwd, environment, text):
    """What `subprocess.run` would give."""
    forget_the_disk()
    stdout, stderr = stream(), stream(errors="backslashreplace")
    given = stream(stdin.encode() if isinstance(stdin, str) else stdin or b"")
    with (
        contextlib.chdir(cwd),
        mock.patch.dict(os.environ, environment, clear=True),
        mock.patch.multiple(sys, stdin=given, stdout=stdout, stderr=stderr),
        mock.patch.multiple("gc", freeze=ignore, set_threshold=ignore),  # they would outlast it
    ):
        try:
            status = main(arguments)
        except SystemExit as stop:  # from argparse
            status = stop.code
    return subprocess.CompletedProcess(arguments, status, read(stdout, text), read(stderr, text))


def forget_the_disk():
    """Settings and environments are read once a process, and tests change them between runs."""
    for name, module in list(sys.modules.items()):
        if name.startswith("lint_rules.workspace."):
            for function in vars(module).values():
                if hasattr(function, "cache_clear"):
                    function.cache_clear()


def stream(content=b"", errors="strict"):
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", errors=errors)


def read(output, text):
    output.seek(0)
    return output.read() if text else output.buffer.read()


def ignore(*arguments):
    pass
