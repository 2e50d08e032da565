"""The path explorer: running a scenario along its paths.

At a branch that the interpreter cannot decide, the step is run again for the other answer, on a
fork of the execution state as the steps before it left it.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from lint_rules.models.libraries import NO_MODEL
from lint_rules.semantic import records
from lint_rules.semantic.classes import Class, ModelledClass, SourceClass
from lint_rules.semantic.scope import Scope
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects.run import RULED_OUT, GaveUp, LimitReached, Raised
from lint_rules.symbolic.results import Action, Decision, Path, SimulationResult
from lint_rules.syntax.memo import memoised

MAX_PATHS = 40
EVERY_PATH_UP_TO = 5  # past this many paths, only branches that no path has taken are tried

Actions = tuple[Action, ...]
Replay = tuple[bool, ...]  # the start of a path condition


class Effort(NamedTuple):
    """The limits on one step of a scenario."""

    steps: int  # statements and calls, after which it begins no further path or name
    steps_once_through: int  # the same for paths, once one of them has succeeded
    steps_once_built: int  # the same, in a constructor
    paths: int
    carried: int  # paths that go on to the next step


USUAL = Effort(1_000, 650, 160, paths=MAX_PATHS, carried=4)
THOROUGH = Effort(50_000, 50_000, 50_000, paths=10 * MAX_PATHS, carried=MAX_PATHS)
# On until one path succeeds:
UNTIL_THROUGH = USUAL._replace(steps=10_000, paths=THOROUGH.paths, carried=THOROUGH.carried)


class _Progress:
    """The paths through the steps that have been run so far."""

    def __init__(self) -> None:
        self.ended: list[Path] = []
        self.going: list[tuple[Path, ExecutionState]] = []
        self.stops: list[str] = []
        self.is_cut = False  # a limit has kept some path from being run

    def cut(self, phase: str, limit: str) -> None:
        self.stops.append(f"{phase}: {limit}")
        self.is_cut = True

    @property
    def result(self) -> SimulationResult:
        paths = [*self.ended, *(path for path, _ in self.going)]
        return SimulationResult(paths, list(dict.fromkeys(self.stops)), self.is_cut)


def simulate(cls: SourceClass, *steps: Action | Actions) -> SimulationResult:
    """Run the steps one after another. A beginning that several scenarios share is run once."""
    result = _simulate(cls, steps, USUAL)
    if result.is_cut and _is_undecided(result):
        return _simulate(cls, steps, UNTIL_THROUGH)
    return result


def _is_undecided(result: SimulationResult) -> bool:
    """Whether every path ends in a slip, and one that was not run could make that sure."""
    are_slips = all(path.failure and not path.failure.is_explicit for path in result.paths)
    return bool(result.paths) and are_slips and not result.failures


def always(cls: SourceClass, test: Callable[[Path], object], *steps: Action | Actions) -> bool:
    """Whether there is a path, and the test holds on each. One that is given up may fail it."""
    if not all(map(test, simulate(cls, *steps).paths)):
        return False
    result = thoroughly(cls, *steps)
    is_whole = all(stop.endswith(RULED_OUT) for stop in result.stops)
    return bool(result.paths) and is_whole and all(map(test, result.paths))


def thoroughly(cls: SourceClass, *steps: Action | Actions) -> SimulationResult:
    """As `simulate`, for a finding that rests on what no path shows."""
    result = simulate(cls, *steps)
    return _simulate(cls, steps, THOROUGH) if result.is_cut else result


def once(action: Action) -> Action:
    """The step along one path that succeeds, for a first look at what comes after it."""
    return action._replace(by_default=None, needs_one_path=True)


def simulate_in(scope: Scope, *actions: Action) -> SimulationResult:
    """Run steps that need no instance."""
    return _explore(ModelledClass("", NO_MODEL), scope, actions, USUAL).result


@memoised
def _simulate(
    cls: SourceClass, steps: tuple[Action | Actions, ...], effort: Effort
) -> SimulationResult:
    actions = tuple(a for step in steps for a in ((step,) if isinstance(step, Action) else step))
    result = _explore(cls, cls.scope, actions, effort).result
    cls.memo.setdefault("stops", {}).update(dict.fromkeys(result.stops))
    return result


@lru_cache(maxsize=32)  # states are bulky, and only those of the class in hand are needed again
def _explore(cls: Class, scope: Scope, actions: Actions, effort: Effort) -> _Progress:
    """Run the last step, from wherever the others lead."""
    progress, earlier, action = _Progress(), actions[:-1], actions[-1]
    starts: Sequence[ExecutionState | None] = [None]
    if earlier:
        starts = _carry(_explore(cls, scope, earlier, effort), progress, action, effort)
    paths: list[Path] = []
    budget, spent = effort.steps, 0
    spent_on_first_paths = 0  # which have a budget of their own, so that each name gets one
    for variant in action.variants(cls, paths, *action.arguments) if action.variants else [None]:
        if spent_on_first_paths > effort.steps:
            progress.cut(action.phase, f"more than {effort.steps:,} steps for its names")
            break
        search = _Search(starts)
        for number, (start, replay) in enumerate(search):
            if number == effort.paths or (number and spent > budget):
                progress.cut(action.phase, f"more than {effort.paths} paths or {budget:,} steps")
                break
            execution = start.fork(replay) if start else ExecutionState(cls, scope, replay)
            if path := _follow(execution, actions, variant, progress):
                paths.append(path)
            search.note(execution)
            spent += execution.steps
            spent_on_first_paths += 0 if number else execution.steps
            if path and not path.failure:
                if action.needs_one_path:
                    return progress
                budget = effort.steps_once_built if action.by_default else effort.steps_once_through
    is_partial = progress.is_cut or len(paths) > USUAL.carried
    if action.by_default and is_partial and _has_options(cls):
        by_default = _explore(cls, scope, (*earlier, action.by_default), USUAL).going
        progress.going[:0] = [(path, state) for path, state in by_default if not path.failure]
    return progress


def _has_options(cls: Class) -> bool:
    taken = records.constructor_signature(cls)
    return bool(taken and (taken.defaults or taken.kwonlyargs or taken.vararg or taken.kwarg))


def _carry(
    before: _Progress, progress: _Progress, action: Action, effort: Effort
) -> list[ExecutionState]:
    """The states from which a step goes on. Those that are unlike any before them come first."""
    progress.ended, progress.stops = [*before.ended], [*before.stops]
    progress.is_cut = before.is_cut
    seen: set[Hashable] = set()
    unlike: list[ExecutionState] = []
    alike: list[ExecutionState] = []
    for path, execution in before.going:
        goes_on = path.is_refused if action.phase == "finalize" else not path.failure
        if not goes_on or execution.is_over:
            progress.ended.append(path)
        else:
            (alike if (outline := execution.outline) in seen else unlike).append(execution)
            seen.add(outline)
    carried = MAX_PATHS if action.phase == "finalize" else effort.carried  # each is a case there
    if len(unlike) + len(alike) > carried:
        progress.cut(action.phase, f"more than {carried} paths lead up to it")
    return (unlike + alike)[:carried]


def _follow(
    execution: ExecutionState, actions: Actions, variant: object, progress: _Progress
) -> Path | None:
    """Run one path through the last step. None if it was given up."""
    execution.phase, perform, arguments, variants, *_ = actions[-1]
    raised = None
    try:
        perform(execution, *arguments, *([variant] if variants else []))
    except Raised as error:
        raised = error.with_traceback(None)  # which held the state in a cycle
    except LimitReached as stop:
        progress.cut(execution.phase, stop.reason)
        return None
    except GaveUp as stop:
        progress.stops.append(f"{execution.phase}: {stop.reason}")
        return None
    path = execution.outcome(raised, actions)
    execution.journal.clear()  # which holds every frame that has returned
    progress.going.append((path, execution))
    return path


class _Branch(NamedTuple):
    """The way that a path has not gone, at the last of so many decisions."""

    depth: int
    number: int  # in the order in which they were met
    decision: Decision
    start: ExecutionState | None
    ways: Replay  # of the whole path


class _Search:
    """Gives the start of each path and what it replays, the earliest untried branch first."""

    def __init__(self, starts: Sequence[ExecutionState | None]) -> None:
        self._taken: set[Decision] = set()
        self._numbers = count()
        self._waiting = [
            _Branch(0, next(self._numbers), (start, True), start, ()) for start in starts
        ]

    def __iter__(self) -> Iterator[tuple[ExecutionState | None, Replay]]:
        tried: list[_Branch] = []  # by another path
        for number in count():
            while self._waiting and self._waiting[0].decision in self._taken:
                tried.append(heappop(self._waiting))
            if self._waiting:
                self._branch = branch = heappop(self._waiting)
            elif tried and number < EVERY_PATH_UP_TO:
                self._branch = branch = min(tried, key=lambda branch: branch.number)
                tried.remove(branch)
            else:
                return
            self._taken.add(branch.decision)
            depth, _, (_, way), start, ways = branch
            yield start, (*ways[: depth - 1], way) if depth else ()

    def note(self, execution: ExecutionState) -> None:
        """Take in the branches that the last path met."""
        decisions = execution.path_condition
        replayed, start = self._branch.depth, self._branch.start
        self._taken.update(decisions)
        ways = tuple(way for _, way in decisions)
        for depth, (place, way) in enumerate(decisions[replayed : MAX_PATHS * 4], replayed + 1):
            branch = _Branch(depth, next(self._numbers), (place, not way), start, ways)
            heappush(self._waiting, branch)
