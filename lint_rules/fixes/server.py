"""The child process's side: answers snippets until its parent closes the pipe."""

import faulthandler
import pickle
import signal
import sys

from lint_rules.fixes import FixError, Refused
from lint_rules.fixes.snippets import Snippet

# Of CPU time for one snippet, plus one for each 200 lines: five times what dense code takes.
MAX_SECONDS = 15
_WAITING = 20  # seconds on the clock that stand for one of CPU time, where that cannot be limited


def serve() -> None:
    sys.setrecursionlimit(10_000)  # libcst spends several frames on each level of an expression
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        snippet = pickle.load(sys.stdin.buffer)
        die_after(MAX_SECONDS + len(snippet.indexes) / 200)
        reply = _answer(snippet)
        die_after(0)
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def die_after(seconds: float) -> None:
    """End this process, even inside native code, once it has computed so long. 0 calls that off."""
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, signal.SIG_DFL)  # the parent may have passed on another
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds * _WAITING, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def _answer(snippet: Snippet) -> tuple[str, str] | FixError | Refused:
    try:
        from lint_rules.fixes.cst.editor import rewrite

        return rewrite(snippet)
    except Refused as refusal:
        return refusal
    except ImportError as error:
        return FixError(f"fixes need libcst, which cannot be imported: {error}")
    except Exception as error:
        return FixError(f"libcst failed on {snippet.place}: {type(error).__name__}")
