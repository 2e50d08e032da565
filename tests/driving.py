"""Reading the command's reports, and watching or breaking its insides from outside."""

import json
import os
import re
import subprocess
import textwrap

from samples import WRAPPER

HEALTHY = WRAPPER.replace("    def __init__", "    wrapped = None\n\n    def __init__")

# LW401 at 4:13, with a safe fix.
STATE = """\
class Job:
    def __getstate__(self):
        state = self.__dict__
        del state["lock"]
        return state
"""

# LW902 only.
STRICT = """\
class Logged:
    def __getattribute__(self, name):
        return super().__getattribute__(name)
"""

# LW301 at 6:1, if the import leads to samples.MIXIN.
USES_MIXIN = """\
from unittest import TestCase

from mixins import Mixin


class Test(TestCase, Mixin):
    pass
"""
HARMLESS_MIXIN = "class Mixin:\n    pass\n"


def places(output):
    """(file, row, column, code) of each finding in the output of lintwrap or flake8."""
    found = re.findall(r"^(?:\./)?(.+?):(\d+):(\d+): (LW\d+) ", output, re.MULTILINE)
    return [(file, int(row), int(column), code) for file, row, column, code in found]


def files(run):
    assert run.returncode in (0, 1), run.stderr
    return [place[0] for place in places(run.stdout)]


def codes(run):
    assert run.returncode in (0, 1), run.stderr
    return [place[3] for place in places(run.stdout)]


def parsed(run):
    assert run.returncode in (0, 1), run.stderr
    return json.loads(run.stdout)


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
    isolated = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    isolated |= {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "XDG_CONFIG_HOME": str(folder),
    }
    return subprocess.run(
        command, cwd=folder, env=isolated, check=True, capture_output=True, text=True
    ).stdout


def before_each_file(tmp_path, code, start_method=None):
    """An environment in which every process runs `code`, with `path` set, before each file."""
    folder = tmp_path / "site-packages"  # a name that is not checked
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(
        f"""\
import multiprocessing, os, signal, time
from lint_rules.workspace import checker

def check_source(project, source, codes, real=checker.check_source):
    path = os.path.basename(source.path)
{textwrap.indent(textwrap.dedent(code), "    ")}
    return real(project, source, codes)

checker.check_source = check_source
multiprocessing.set_start_method({start_method!r}, force=True)
"""
    )
    return {"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}
