"""Playing a scenario along its paths.

At a branch that the interpreter cannot decide, the step is played again for the other answer, on
a fork of the stage as the steps before it left it.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import count

from lint_rules.models.libraries import NO_MODEL
from lint_rules.semantic import kin, records
from lint_rules.semantic.classes import Class, ModelledClass, SourceClass
from lint_rules.semantic.memo import memoised
from lint_rules.semantic.scope import Scope
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects.run import GaveUp, LimitReached, Raised
from lint_rules.symbolic.results import Action, Decision, Path, SimulationResult
from lint_rules.symbolic.scenarios.building import CONSTRUCT, CONSTRUCT_BY_DEFAULT

MAX_PATHS = 40  # through one step
MAX_CARRIED = 4  # paths that go on to the next step
EVERY_PATH_UP_TO = 5  # past this many paths, only branches that no path has taken are tried
EFFORT = 1_000  # statements and calls, after which a step begins no further path
EFFORT_ONCE_BUILT = 250  # the same, for a constructor that has finished on some path
EFFORT_FOR_HEIRS = 60  # the same, for a class that has all its hooks from its bases
THOROUGH = 50_000  # the same, with ten times the paths, where a finding rests on every path
_HOOKS = {"__getattr__", "__getattribute__", "__setattr__", "__getstate__", "__setstate__"}
_HOOKS |= {"__reduce__", "__reduce_ex__", "__copy__", "__deepcopy__", "__getnewargs__"}


class _Scenario:
    """The steps that have been played so far."""

    def __init__(self) -> None:
        self.ended: list[Path] = []
        self.going: list[tuple[Path, ExecutionState]] = []
        self.stops: list[str] = []
        self.is_cut = False  # a limit has kept some path from being played

    def cut(self, phase: str, limit: str) -> None:
        self.stops.append(f"{phase}: {limit}")
        self.is_cut = True


def simulate(cls: SourceClass, *steps: Action | tuple[Action, ...]) -> SimulationResult:
    """Play the steps one after another. A beginning that several scenarios share is played once."""
    if inherits_hooks(cls):
        return _simulate(cls, steps, EFFORT_FOR_HEIRS)
    result = _simulate(cls, steps, EFFORT)
    return _simulate(cls, steps, THOROUGH) if result.is_cut and _is_undecided(result) else result


def _is_undecided(result: SimulationResult) -> bool:
    """Whether every path ends in a slip, and one that was not played could make that sure."""
    are_slips = all(path.failure and not path.failure.is_explicit for path in result.paths)
    return bool(result.paths) and are_slips and not result.failures


def always(
    cls: SourceClass, test: Callable[[Path], object], *steps: Action | tuple[Action, ...]
) -> bool:
    """Whether there is a path, and the test holds on each. No limit on effort makes that true."""
    if not all(map(test, simulate(cls, *steps).paths)):
        return False
    result = thoroughly(cls, *steps)
    return bool(result.paths) and not result.is_cut and all(map(test, result.paths))


def thoroughly(cls: SourceClass, *steps: Action | tuple[Action, ...]) -> SimulationResult:
    """As `simulate`, for a finding that rests on what no path shows."""
    result = simulate(cls, *steps)
    return _simulate(cls, steps, THOROUGH) if result.is_cut else result


def _simulate(
    cls: SourceClass, steps: tuple[Action | tuple[Action, ...], ...], effort: int
) -> SimulationResult:
    actions = tuple(
        action for step in steps for action in ((step,) if isinstance(step, Action) else step)
    )
    result = kin.shared(
        cls, (actions, effort), lambda each: _result(each, each.scope, actions, effort), _HOOKS
    )
    cls.memo.setdefault("stops", {}).update(dict.fromkeys(result.stops))
    return result


def simulate_in(scope: Scope, *actions: Action) -> SimulationResult:
    """Play steps that need no instance."""
    return _result(ModelledClass("", NO_MODEL), scope, actions, EFFORT)


@memoised
def inherits_hooks(cls: SourceClass) -> bool:
    """Whether it has hooks, and all of them from its bases."""
    return not _has_hooks(cls) and any(map(_has_hooks, cls.lineage))


@memoised
def _has_hooks(cls: SourceClass) -> bool:
    return any(map(cls.own, _HOOKS))


def _result(cls: Class, scope: Scope, actions: tuple[Action, ...], effort: int) -> SimulationResult:
    scenario = _scenario(cls, scope, actions, effort)
    paths = [*scenario.ended, *(path for path, _ in scenario.going)]
    return SimulationResult(paths, list(dict.fromkeys(scenario.stops)), scenario.is_cut)


def _scenario(cls: Class, scope: Scope, actions: tuple[Action, ...], effort: int) -> _Scenario:
    scenario, asked = _played(cls, scope, actions, effort)
    cls.asked.update(asked)
    return scenario


@lru_cache(maxsize=32)  # stages are bulky, and only those of the class in hand are needed again
def _played(
    cls: Class, scope: Scope, actions: tuple[Action, ...], effort: int
) -> tuple[_Scenario, kin.Asked]:
    return kin.tracked(cls, lambda: _play(cls, scope, actions, effort))


def _play(cls: Class, scope: Scope, actions: tuple[Action, ...], effort: int) -> _Scenario:
    scenario, action = _Scenario(), actions[-1]
    starts = (
        _carry(_scenario(cls, scope, actions[:-1], effort), scenario, action, effort)
        if actions[1:]
        else [None]
    )
    paths: list[Path] = []
    spent, most = 0, effort
    most_paths = MAX_PATHS * (10 if effort == THOROUGH else 1)
    spent_on_first_paths = 0  # which have an effort of their own, so that each name gets one
    for variant in action.variants(cls, paths, *action.arguments) if action.variants else [None]:
        if (spent if effort == EFFORT_FOR_HEIRS else spent_on_first_paths) > effort:
            scenario.cut(action.phase, f"more than {effort:,} steps for its names")
            break
        search = _Search(starts)
        for played, (start, replay) in enumerate(search):
            if played == most_paths or (played and spent > most):
                scenario.cut(action.phase, f"more than {most_paths} paths or {most:,} steps")
                break
            execution = start.fork(replay) if start else ExecutionState(cls, scope, replay)
            execution.is_heir = effort == EFFORT_FOR_HEIRS
            try:
                paths.append(_follow(execution, actions, variant))
                scenario.going.append((paths[-1], execution))
            except LimitReached as stop:
                scenario.cut(execution.phase, stop.reason)
            except GaveUp as stop:
                scenario.stops.append(f"{execution.phase}: {stop.reason}")
            search.note(execution)
            spent += execution.steps
            spent_on_first_paths += 0 if played else execution.steps
            if action in (CONSTRUCT, CONSTRUCT_BY_DEFAULT) and paths and not paths[-1].failure:
                most = most if effort == THOROUGH else min(most, EFFORT_ONCE_BUILT)
                if action == CONSTRUCT_BY_DEFAULT:
                    return scenario
    if action == CONSTRUCT and (scenario.is_cut or len(paths) > MAX_CARRIED) and _has_options(cls):
        by_default = _scenario(cls, scope, (*actions[:-1], CONSTRUCT_BY_DEFAULT), EFFORT).going
        scenario.going[:0] = [each for each in by_default if not each[0].failure]
    return scenario


def _has_options(cls: Class) -> bool:
    taken = records.constructor_signature(cls)
    return bool(taken and (taken.defaults or taken.kwonlyargs or taken.vararg or taken.kwarg))


def _carry(
    before: _Scenario, scenario: _Scenario, action: Action, effort: int
) -> list[ExecutionState]:
    """The stages from which a step goes on. Those that are unlike any before them come first."""
    scenario.ended, scenario.stops, scenario.is_cut = (
        [*before.ended],
        [*before.stops],
        before.is_cut,
    )
    seen: set[Hashable] = set()
    unlike: list[ExecutionState] = []
    alike: list[ExecutionState] = []
    for path, execution in before.going:
        goes_on = path.is_refused if action.phase == "finalize" else not path.failure
        if not goes_on or execution.is_over:
            scenario.ended.append(path)
        else:
            (alike if (outline := execution.outline) in seen else unlike).append(execution)
            seen.add(outline)
    is_each_a_case = action.phase == "finalize" or effort == THOROUGH
    carried = MAX_PATHS if is_each_a_case else MAX_CARRIED
    if len(unlike) + len(alike) > carried:
        scenario.cut(action.phase, f"more than {carried} paths lead up to it")
    return (unlike + alike)[:carried]


def _follow(execution: ExecutionState, actions: tuple[Action, ...], variant: object) -> Path:
    execution.phase, play, arguments, variants = actions[-1]
    try:
        play(execution, *arguments, *([variant] if variants else []))
    except Raised as error:
        return execution.outcome(
            error.with_traceback(None), actions
        )  # which held the stage in a cycle
    return execution.outcome(None, actions)


class _Search:
    """Gives the start and the script of each path to play, the earliest untried branch first."""

    def __init__(self, starts: Sequence[ExecutionState | None]) -> None:
        self._taken: set[Decision] = set()
        self._waiting: list[tuple[Decision, ExecutionState | None, tuple[bool, ...]]] = [
            ((start, True), start, ()) for start in starts
        ]

    def __iter__(self) -> Iterator[tuple[ExecutionState | None, tuple[bool, ...]]]:
        for played in count():
            untried = (each for each in self._waiting if each[0] not in self._taken)
            earliest = min(untried, key=lambda each: len(each[2]), default=None)
            entry = earliest or next(iter(self._waiting if played < EVERY_PATH_UP_TO else ()), None)
            if entry is None:
                return
            self._waiting.remove(entry)
            decision, self._start, self._replay = entry
            self._taken.add(decision)
            yield self._start, self._replay

    def note(self, execution: ExecutionState) -> None:
        """Take in the branches that the last path met."""
        self._taken.update(execution.path_condition)
        ways = tuple(way for _, way in execution.path_condition)
        for index in range(len(self._replay), min(len(ways), MAX_PATHS * 4)):
            place, way = execution.path_condition[index]
            self._waiting.append(((place, not way), self._start, (*ways[:index], not way)))
