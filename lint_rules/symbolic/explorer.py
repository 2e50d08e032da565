"""Playing a scene along its paths.

At a branch that the interpreter cannot decide, the step is played again for the other answer, on
a fork of the stage as the steps before it left it.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import count

from lint_rules.models.libraries import NO_FACTS
from lint_rules.semantic import kin, records
from lint_rules.semantic.classes import Class, DescribedClass, SourceClass
from lint_rules.semantic.memo import noted
from lint_rules.semantic.scope import Scope
from lint_rules.symbolic.execution import Stage
from lint_rules.symbolic.interpreter.objects.run import GaveUp, LimitReached, Raised
from lint_rules.symbolic.results import Act, Choice, Path, Trial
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


class _Scene:
    """The steps that have been played so far."""

    def __init__(self) -> None:
        self.ended: list[Path] = []
        self.going: list[tuple[Path, Stage]] = []
        self.stops: list[str] = []
        self.is_cut = False  # a limit has kept some path from being played

    def cut(self, phase: str, limit: str) -> None:
        self.stops.append(f"{phase}: {limit}")
        self.is_cut = True


def rehearse(cls: SourceClass, *steps: Act | tuple[Act, ...]) -> Trial:
    """Play the steps one after another. A beginning that several scenes share is played once."""
    if is_heir(cls):
        return _rehearse(cls, steps, EFFORT_FOR_HEIRS)
    trial = _rehearse(cls, steps, EFFORT)
    return _rehearse(cls, steps, THOROUGH) if trial.is_cut and _is_undecided(trial) else trial


def _is_undecided(trial: Trial) -> bool:
    """Whether every path ends in a slip, and one that was not played could make that sure."""
    are_slips = all(path.failure and not path.failure.is_explicit for path in trial.paths)
    return bool(trial.paths) and are_slips and not trial.failures


def always(cls: SourceClass, test: Callable[[Path], object], *steps: Act | tuple[Act, ...]) -> bool:
    """Whether there is a path, and the test holds on each. No limit on effort makes that true."""
    if not all(map(test, rehearse(cls, *steps).paths)):
        return False
    trial = thoroughly(cls, *steps)
    return bool(trial.paths) and not trial.is_cut and all(map(test, trial.paths))


def thoroughly(cls: SourceClass, *steps: Act | tuple[Act, ...]) -> Trial:
    """As `rehearse`, for a finding that rests on what no path shows."""
    trial = rehearse(cls, *steps)
    return _rehearse(cls, steps, THOROUGH) if trial.is_cut else trial


def _rehearse(cls: SourceClass, steps: tuple[Act | tuple[Act, ...], ...], effort: int) -> Trial:
    acts = tuple(act for step in steps for act in ((step,) if isinstance(step, Act) else step))
    trial = kin.shared(
        cls, (acts, effort), lambda each: _trial(each, each.scope, acts, effort), _HOOKS
    )
    cls.notes.setdefault("stops", {}).update(dict.fromkeys(trial.stops))
    return trial


def rehearse_in(scope: Scope, *acts: Act) -> Trial:
    """Play steps that need no instance."""
    return _trial(DescribedClass("", NO_FACTS), scope, acts, EFFORT)


@noted
def is_heir(cls: SourceClass) -> bool:
    """Whether it has hooks, and all of them from its bases."""
    return not _has_hooks(cls) and any(map(_has_hooks, cls.lineage))


@noted
def _has_hooks(cls: SourceClass) -> bool:
    return any(map(cls.own, _HOOKS))


def _trial(cls: Class, scope: Scope, acts: tuple[Act, ...], effort: int) -> Trial:
    scene = _scene(cls, scope, acts, effort)
    paths = [*scene.ended, *(path for path, _ in scene.going)]
    return Trial(paths, list(dict.fromkeys(scene.stops)), scene.is_cut)


def _scene(cls: Class, scope: Scope, acts: tuple[Act, ...], effort: int) -> _Scene:
    scene, asked = _played(cls, scope, acts, effort)
    cls.asked.update(asked)
    return scene


@lru_cache(maxsize=32)  # stages are bulky, and only those of the class in hand are needed again
def _played(
    cls: Class, scope: Scope, acts: tuple[Act, ...], effort: int
) -> tuple[_Scene, kin.Asked]:
    return kin.tracked(cls, lambda: _play(cls, scope, acts, effort))


def _play(cls: Class, scope: Scope, acts: tuple[Act, ...], effort: int) -> _Scene:
    scene, act = _Scene(), acts[-1]
    starts = (
        _carry(_scene(cls, scope, acts[:-1], effort), scene, act, effort) if acts[1:] else [None]
    )
    paths: list[Path] = []
    spent, most = 0, effort
    most_paths = MAX_PATHS * (10 if effort == THOROUGH else 1)
    spent_on_first_paths = 0  # which have an effort of their own, so that each name gets one
    for variant in act.variants(cls, paths, *act.arguments) if act.variants else [None]:
        if (spent if effort == EFFORT_FOR_HEIRS else spent_on_first_paths) > effort:
            scene.cut(act.phase, f"more than {effort:,} steps for its names")
            break
        search = _Search(starts)
        for played, (start, script) in enumerate(search):
            if played == most_paths or (played and spent > most):
                scene.cut(act.phase, f"more than {most_paths} paths or {most:,} steps")
                break
            stage = start.fork(script) if start else Stage(cls, scope, script)
            stage.is_heir = effort == EFFORT_FOR_HEIRS
            try:
                paths.append(_follow(stage, acts, variant))
                scene.going.append((paths[-1], stage))
            except LimitReached as stop:
                scene.cut(stage.phase, stop.reason)
            except GaveUp as stop:
                scene.stops.append(f"{stage.phase}: {stop.reason}")
            search.note(stage)
            spent += stage.steps
            spent_on_first_paths += 0 if played else stage.steps
            if act in (CONSTRUCT, CONSTRUCT_BY_DEFAULT) and paths and not paths[-1].failure:
                most = most if effort == THOROUGH else min(most, EFFORT_ONCE_BUILT)
                if act == CONSTRUCT_BY_DEFAULT:
                    return scene
    if act == CONSTRUCT and (scene.is_cut or len(paths) > MAX_CARRIED) and _has_options(cls):
        by_default = _scene(cls, scope, (*acts[:-1], CONSTRUCT_BY_DEFAULT), EFFORT).going
        scene.going[:0] = [each for each in by_default if not each[0].failure]
    return scene


def _has_options(cls: Class) -> bool:
    taken = records.constructor_signature(cls)
    return bool(taken and (taken.defaults or taken.kwonlyargs or taken.vararg or taken.kwarg))


def _carry(before: _Scene, scene: _Scene, act: Act, effort: int) -> list[Stage]:
    """The stages from which a step goes on. Those that are unlike any before them come first."""
    scene.ended, scene.stops, scene.is_cut = [*before.ended], [*before.stops], before.is_cut
    seen: set[Hashable] = set()
    unlike: list[Stage] = []
    alike: list[Stage] = []
    for path, stage in before.going:
        goes_on = path.is_refused if act.phase == "finalize" else not path.failure
        if not goes_on or stage.is_over:
            scene.ended.append(path)
        else:
            (alike if (outline := stage.outline) in seen else unlike).append(stage)
            seen.add(outline)
    is_each_a_case = act.phase == "finalize" or effort == THOROUGH
    carried = MAX_PATHS if is_each_a_case else MAX_CARRIED
    if len(unlike) + len(alike) > carried:
        scene.cut(act.phase, f"more than {carried} paths lead up to it")
    return (unlike + alike)[:carried]


def _follow(stage: Stage, acts: tuple[Act, ...], variant: object) -> Path:
    stage.phase, play, arguments, variants = acts[-1]
    try:
        play(stage, *arguments, *([variant] if variants else []))
    except Raised as error:
        return stage.outcome(error.with_traceback(None), acts)  # which held the stage in a cycle
    return stage.outcome(None, acts)


class _Search:
    """Gives the start and the script of each path to play, the earliest untried branch first."""

    def __init__(self, starts: Sequence[Stage | None]) -> None:
        self._taken: set[Choice] = set()
        self._waiting: list[tuple[Choice, Stage | None, tuple[bool, ...]]] = [
            ((start, True), start, ()) for start in starts
        ]

    def __iter__(self) -> Iterator[tuple[Stage | None, tuple[bool, ...]]]:
        for played in count():
            untried = (each for each in self._waiting if each[0] not in self._taken)
            earliest = min(untried, key=lambda each: len(each[2]), default=None)
            entry = earliest or next(iter(self._waiting if played < EVERY_PATH_UP_TO else ()), None)
            if entry is None:
                return
            self._waiting.remove(entry)
            choice, self._start, self._script = entry
            self._taken.add(choice)
            yield self._start, self._script

    def note(self, stage: Stage) -> None:
        """Take in the branches that the last path met."""
        self._taken.update(stage.choices)
        ways = tuple(way for _, way in stage.choices)
        for index in range(len(self._script), min(len(ways), MAX_PATHS * 4)):
            place, way = stage.choices[index]
            self._waiting.append(((place, not way), self._start, (*ways[:index], not way)))
