"""The benchmarks that build other people's classes let them do no harm."""

import sys
from pathlib import Path

import pytest

from benchmarks.fixes import what_works
from benchmarks.truth import round_trips

ERRORS = """
import multiprocessing, pathlib, socket, subprocess

class Harmless(Exception):
    def __init__(self):
        pathlib.Path("note").touch()

class Connects(Exception):
    def __init__(self):
        socket.socketpair()

class Runs(Exception):
    def __init__(self):
        subprocess.run(["true"])

class Forks(Exception):
    def __init__(self):
        multiprocessing.get_context("fork").Process().start()

class Writes(Exception):
    def __init__(self):
        pathlib.Path(__file__).with_name("litter").touch()
"""
CLASSES = ["Harmless", "Connects", "Runs", "Forks", "Writes"]


def built_for_round_trips(root):
    outcomes = round_trips(Path(sys.executable), root)
    assert outcomes.keys() == {f"errors:{name}" for name in CLASSES}
    return [name for name in CLASSES if outcomes[f"errors:{name}"] is not None]


def built_for_uses(root):
    worked = what_works(root, [(str(root / "errors.py"), name) for name in CLASSES])
    return [name for name in CLASSES if f"errors.{name}(None): make" in worked]


@pytest.mark.parametrize("built", [built_for_round_trips, built_for_uses])
def test_no_class_opens_a_socket_starts_a_process_or_writes_outside(built, write):
    root = write({"errors.py": ERRORS})
    assert built(root) == ["Harmless"]
    assert not (root / "litter").exists()
