"""Run a function of each of many small programs, every one in a process of its own.

Importing torch or JAX takes seconds, so a server imports each once and forks for each program.
Programs that need no framework have a second server, which is far cheaper to fork.
Where there is no fork, each program starts a fresh interpreter.
"""

import atexit
import contextlib
import functools
import gc
import importlib.util
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

# The heavy part, where the package alone is light.
PRELOAD = {"flax": "flax.linen", "sklearn": "sklearn.base"}
COMMON = ["copy", "dataclasses", "inspect", "pickle", "typing", "unittest.mock"]
CAN_FORK = sys.platform == "linux"
TIMEOUT = 300
# The default from Python 3.14. Under fork, a program could send what does not pickle.
WITHOUT_FORK = "forkserver" if CAN_FORK else "spawn"


def needs(program):
    """The modules that its `# needs:` line names."""
    line = re.search(r"^# needs: (.*)", program.read_text(encoding="utf-8"), re.MULTILINE)
    return [name.strip() for name in line[1].split(",")] if line else []


def missing(program):
    """What it needs and is not here: modules, or the older Python of its `# before:` line."""
    line = re.search(r"^# before: Python 3\.(\d+)", program.read_text(encoding="utf-8"), re.M)
    older = [f"a Python before 3.{line[1]}"] if line and sys.version_info[1] >= int(line[1]) else []
    return older + [name for name in needs(program) if not _is_installed(name)]


def _is_installed(name):
    package = name.rpartition(".")[0]  # `find_spec` raises where that is missing
    return (not package or _is_installed(package)) and importlib.util.find_spec(name)


def run(programs, function):
    """Map each program to its `outcome`. Those that miss what they need are left out."""
    return {program: outcome(program, function) for program in programs if not missing(program)}


def starting_by(method):
    """The environment of an interpreter that has this start method for its default."""
    folders = [str(Path(__file__).parent / "data" / "start_method"), os.environ.get("PYTHONPATH")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, folders)), "DEFAULT_START_METHOD": method}


def outcome(program, function, method=WITHOUT_FORK):
    """One of "returns", "raises <error>: <message>", "does not import: <error>" and "dies"."""
    process = server(has_frameworks=bool(needs(program)))
    print(json.dumps([str(program), function, method]), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


@functools.cache
def server(has_frameworks):
    command = [sys.executable, "-B", __file__]
    # JAX compiles each operation, which takes far longer than running it on a few numbers.
    environment = os.environ | {"JAX_DISABLE_MOST_OPTIMIZATIONS": "1"}
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True
    )
    atexit.register(stop, process)
    return process


def stop(process):
    with process:  # which closes the pipes, and waits
        process.kill()


def serve():
    # Programs print, and so may a framework as it is imported.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    for request in sys.stdin:
        path, function, method = json.loads(request)
        for name in [*COMMON, *needs(Path(path))]:
            with contextlib.suppress(Exception):  # the program will fail on it too, and say so
                importlib.import_module(PRELOAD.get(name, name))
        gc.freeze()  # or a collection in the child copies every page
        print(json.dumps(call_in_child(Path(path), function, method)), file=replies, flush=True)


def call_in_child(program, function, method):
    context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    reader, writer = context.Pipe(duplex=False)
    child = context.Process(target=report, args=(program, function, method, writer))
    child.start()
    writer.close()
    try:
        return reader.recv() if reader.poll(TIMEOUT) else "dies"
    except EOFError:
        return "dies"
    finally:
        with contextlib.suppress(AttributeError, OSError):  # what it started would hold our pipe
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.join()


def report(program, function, method, writer):
    with contextlib.suppress(AttributeError):
        os.setpgid(0, 0)
    multiprocessing.set_start_method(method, force=True)
    if sys.version_info < (3, 14) or method != WITHOUT_FORK:  # for the scripts that it runs
        os.environ.update(starting_by(method))
    os.chdir(program.parent)
    sys.path[0] = str(program.parent)
    writer.send(call(program.stem, function))


def call(module, name):
    try:
        function = getattr(importlib.import_module(module), name)
    except Exception as error:
        return f"does not import: {error!r}"
    try:
        function()
    except Exception as error:
        return f"raises {type(error).__name__}: {error}"
    return "returns"


if __name__ == "__main__":
    serve()
