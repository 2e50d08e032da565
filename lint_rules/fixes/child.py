"""libcst runs apart, as it can take its process down. One child serves until it dies."""

import atexit
import contextlib
import functools
import os
import pickle
import sys
from subprocess import DEVNULL, PIPE, Popen

import lint_rules
from lint_rules.fixes import FixError, Refused
from lint_rules.fixes.snippets import Snippet

# Under -I no checked file can stand in for a module. The parent's path is only a last resort,
# for a libcst that is installed nowhere else.
_START = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("lint_rules", sys.argv[1])
sys.modules["lint_rules"] = importlib.util.module_from_spec(spec)
if not importlib.util.find_spec("libcst"):
    sys.path += sys.argv[2:]
from lint_rules.fixes.server import serve
serve()
"""


def rewrite(snippet: Snippet) -> tuple[str, str]:
    """The snippet as libcst prints it, before and after its edits."""
    process = _process(os.getpid())
    if process.poll() is not None:  # it was killed while it was idle
        _stop(process)
        process = _process(os.getpid())
    assert process.stdin and process.stdout
    try:
        pickle.dump(snippet, process.stdin)
        process.stdin.flush()
        reply: tuple[str, str] | FixError | Refused = pickle.load(process.stdout)
    except (OSError, EOFError, pickle.UnpicklingError) as error:
        _stop(process)
        raise FixError(f"libcst crashed or hung on {snippet.place}") from error
    except BaseException:  # an interrupt: the reply must not be taken for that to the next request
        _stop(process)
        raise
    if isinstance(reply, Exception):
        raise reply
    return reply


@functools.cache
def _process(owner: int) -> Popen[bytes]:
    """Cached by process id, so that a forked worker does not talk to its parent's child."""
    fallback = [entry for entry in sys.path if os.path.isabs(entry) and entry != os.getcwd()]
    flags = "-IB" if sys.dont_write_bytecode else "-I"  # which drops the variable that says so
    command = [sys.executable, flags, "-c", _START, lint_rules.__file__, *fallback]
    try:
        process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    except OSError as error:
        raise FixError(f"the process for libcst did not start: {error.strerror}") from error
    atexit.register(_stop, process)
    return process


def _stop(process: Popen[bytes]) -> None:
    _process.cache_clear()
    process.kill()
    with contextlib.suppress(OSError), process:  # leaving the block closes the pipes and waits
        pass
