"""The benchmark that builds other people's classes lets them do no harm."""

from benchmarks.fixes import what_works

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


def test_no_class_opens_a_socket_starts_a_process_or_writes_outside(write):
    root = write({"errors.py": ERRORS})
    worked = what_works(root, [(str(root / "errors.py"), name) for name in CLASSES])
    assert [name for name in CLASSES if f"errors.{name}(None): make" in worked] == ["Harmless"]
    assert not (root / "litter").exists()
