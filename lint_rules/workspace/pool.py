"""Worker processes. Each takes a stretch of neighbouring files, which share their imports."""

import contextlib
import importlib
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from typing import Any, cast

from lint_rules.rules.catalogue import RULES
from lint_rules.workspace.checker import Task
from lint_rules.workspace.workspace import Outcome, Trace, Workspace, tune_collector

_BATCH = 32  # files in one message
_ON_DEMAND = (  # which a short run may do without, and a long one never does
    "lint_rules.rules.dispatch",
    "lint_rules.rules.severity",
    "lint_rules.semantic.project",
    "lint_rules.symbolic.scenarios",
    "lint_rules.syntax.outline",
    "tokenize",
)


class _Lane:
    """The files that one process has yet to check. If it dies, another takes its place."""

    def __init__(self, tasks: list[Task]) -> None:
        self.waiting = deque(tasks)
        self.suspects: deque[Task] = deque()  # in hand when a process died; retried one by one
        self.in_hand: list[Task] = []
        self.outcomes: list[Outcome] = []  # whose traces have not arrived yet
        self.finishing = False
        self.process: Any = None


class Pool:
    def __init__(
        self, tasks: list[Task], size: int, advance: Callable[[int], None], *, tracing: bool
    ) -> None:
        self.outcomes: list[Outcome] = []
        self.traces: list[Trace] = []
        cuts = [len(tasks) * n // size for n in range(size + 1)]
        self._lanes = [_Lane(tasks[cuts[n] : cuts[n + 1]]) for n in range(size)]
        self._running: dict[Connection, _Lane] = {}
        self._advance = advance
        self._tracing = tracing

    def run(self) -> list[Task]:
        """Returns the tasks that are left over because no process could be started for them."""
        os.environ["PYTHONSAFEPATH"] = "1"  # or a spawned Python imports from the checked files
        if _context().get_start_method() == "fork":
            _import_rules()
        try:
            for lane in self._lanes:
                self._start(lane)
            while self._running:
                for connection in wait(list(self._running)):
                    self._receive(cast(Connection, connection))
        finally:
            for connection, lane in list(self._running.items()):
                lane.process.kill()
                self._reap(connection)
        return [task for lane in self._lanes for task in (*lane.suspects, *lane.waiting)]

    def _start(self, lane: _Lane) -> None:
        with contextlib.suppress(OSError):  # too many processes or files: the others take over
            context = _context()
            ours, theirs = context.Pipe()
            with theirs:
                inherited = [ours, *self._running] if context.get_start_method() == "fork" else []
                arguments = theirs, inherited, self._tracing
                lane.process = context.Process(target=_serve, args=arguments, daemon=True)
                lane.process.start()
            self._running[ours] = lane

    def _receive(self, connection: Connection) -> None:
        lane = self._running[connection]
        try:
            answer = connection.recv()
        except (EOFError, OSError):
            self._replace(lane, self._reap(connection))
            return
        if lane.finishing:
            self.traces += answer
            self.outcomes += lane.outcomes
            lane.process.kill()  # quicker than letting it free its memory
            self._reap(connection)
            if lane.waiting or lane.suspects:
                lane.outcomes, lane.finishing = [], False
                self._start(lane)
            return
        lane.outcomes += answer
        self._advance(len(answer))
        declined = lane.in_hand[len(answer) :]
        lane.waiting.extendleft(reversed(declined))
        lane.in_hand = [] if declined else self._next_batch(lane)
        lane.finishing = not lane.in_hand
        with contextlib.suppress(OSError):  # it has died, as the next receive finds out
            connection.send(lane.in_hand)

    def _next_batch(self, lane: _Lane) -> list[Task]:
        if lane.suspects:
            return [lane.suspects.popleft()]
        if not lane.waiting:
            longest = max(self._lanes, key=lambda other: len(other.waiting)).waiting
            lane.waiting.extendleft([longest.pop() for _ in range((len(longest) + 1) // 2)])
        # Batches shrink towards the end, so that all finish together.
        return [lane.waiting.popleft() for _ in range(min(_BATCH, (len(lane.waiting) + 7) // 8))]

    def _reap(self, connection: Connection) -> int:
        process = self._running.pop(connection).process
        connection.close()
        process.join()
        return cast(int, process.exitcode)

    def _replace(self, lane: _Lane, status: int) -> None:
        # Their traces are lost, so they may not be cached.
        self.outcomes += [outcome._replace(stamp=None) for outcome in lane.outcomes]
        in_hand, lane.in_hand, lane.outcomes = lane.in_hand, [], []
        if len(in_hand) == 1:
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            error = f"the process that was checking it died: {cause}"
            self.outcomes.append(Outcome(in_hand[0].path, error=error))
            self._advance(1)
        else:
            lane.suspects.extend(in_hand)
        if in_hand:  # or else it had finished, or could not start, and nor could another
            self._start(lane)


def _import_rules() -> None:
    """Once, for all the processes that are forked."""
    for module in _ON_DEMAND:
        importlib.import_module(module)
    for rule in RULES.values():
        rule.module  # noqa: B018


def _context() -> Any:
    """Forking saves each worker its start-up, but is unsafe on macOS and once there are threads."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    chosen = multiprocessing.get_start_method(allow_none=True)
    return multiprocessing.get_context(chosen or ("fork" if can_fork else "spawn"))


def _serve(connection: Connection, inherited: list[Connection], tracing: bool) -> None:
    """Answers each batch with its outcomes, and the empty batch with the traces.

    Once its memory is full it declines the rest: a new process costs far less than freeing it all.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    for other in inherited:  # or this process would not notice that the parent is gone
        other.close()
    tune_collector()
    workspace = Workspace(watching=False)
    with contextlib.suppress(EOFError, OSError):
        connection.send([])
        while batch := connection.recv():
            connection.send([workspace.check(task) for task in batch if not workspace.is_full])
        connection.send(workspace.traces() if tracing else [])
