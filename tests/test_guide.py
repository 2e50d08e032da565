"""The guide to Python 3.14, from top to bottom: its files are written, and its commands run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from in_process import inherited_environment

GUIDE = Path(__file__).parent.parent / "docs" / "python-3.14.md"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


@pytest.mark.skipif(sys.platform != "linux", reason="it is about Linux, and uses a shell")
def test_each_command_prints_what_the_guide_shows(write, new_python):
    root = write({"pyproject.toml": ""})
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    commands = set()
    for language, text in BLOCK.findall(GUIDE.read_text(encoding="utf-8")):
        if language == "python":
            write({text.partition("\n")[0].removeprefix("# "): text})
        for command, shown in COMMAND.findall(text):
            run = subprocess.run(
                command.replace("python3.14", new_python),
                shell=True,
                cwd=root,
                env=inherited_environment() | {"PATH": path},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=120,
            )
            pattern = ".*".join(map(re.escape, shown.split("[...]")))
            assert re.fullmatch(pattern, run.stdout, re.DOTALL), f"{command}\n{run.stdout}"
            assert run.returncode == 0, command
            commands.update(re.findall(r"lintwrap (\w+)", command))
    assert commands == {"audit", "check", "explain"}
