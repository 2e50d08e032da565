"""Other Pythons, which judge what differs between versions."""

import os
import shutil
import subprocess

import pytest


def python(version, variable):
    """The one that the variable names, which has to work. Or else one on PATH, or a skip."""
    named = os.environ.get(variable)
    command = named or shutil.which(f"python{version}")
    if command and _version_of(command).startswith(f"Python {version}."):
        return command
    assert not named, f"{variable} names {named}, which does not start as Python {version}"
    return pytest.skip(f"needs Python {version}: set {variable}, or put python{version} on PATH")


def _version_of(command):
    """pyenv puts shims on PATH that fail for a version which is not active."""
    try:
        return subprocess.run([command, "--version"], capture_output=True, text=True).stdout
    except OSError:
        return ""
