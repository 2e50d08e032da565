"""Playing a scene along its paths.

At a branch that the interpreter cannot decide, the step is played again for the other answer, on
a fork of the stage as the steps before it left it.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from lint_rules.interpreter.objects.run import GaveUp, Raised
from lint_rules.model import kin
from lint_rules.model.classes import Class, DescribedClass, SourceClass
from lint_rules.model.frameworks import NO_FACTS
from lint_rules.model.memo import noted
from lint_rules.model.scope import Scope
from lint_rules.scenes.building import CONSTRUCT
from lint_rules.scenes.stage import Stage
from lint_rules.scenes.trial import Act, Choice, Path, Trial

MAX_PATHS = 40  # through one step
MAX_CARRIED = 4  # paths that go on to the next step
EVERY_PATH_UP_TO = 5  # past this many paths, only branches that no path has taken are tried
EFFORT = 1_000  # statements and calls, after which a step begins no further path
EFFORT_ONCE_BUILT = 250  # the same, for a constructor that has finished on some path
EFFORT_FOR_HEIRS = 60  # the same, for a class that has all its hooks from its bases
_HOOKS = {"__getattr__", "__getattribute__", "__setattr__", "__getstate__", "__setstate__"}
_HOOKS |= {"__reduce__", "__reduce_ex__", "__copy__", "__deepcopy__", "__getnewargs__"}


class _Scene:
    """The steps that have been played so far."""

    def __init__(self) -> None:
        self.ended: list[Path] = []
        self.going: list[tuple[Path, Stage]] = []
        self.stops: list[str] = []


def rehearse(cls: SourceClass, *steps: Act | tuple[Act, ...]) -> Trial:
    """Play the steps one after another. A beginning that several scenes share is played once."""
    acts = tuple(act for step in steps for act in ((step,) if isinstance(step, Act) else step))
    effort = EFFORT_FOR_HEIRS if is_heir(cls) else EFFORT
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
    return Trial(paths, list(dict.fromkeys(scene.stops)))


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
    starts: list[Stage | None] = [None] if len(acts) == 1 else []
    if len(acts) > 1:
        before = _scene(cls, scope, acts[:-1], effort)
        scene.ended, scene.stops = [*before.ended], [*before.stops]
        for path, stage in before.going:
            goes_on = path.is_refused if act.phase == "finalize" else not path.failure
            if goes_on and not stage.is_over:
                starts.append(stage)
            else:
                scene.ended.append(path)
    carried = MAX_PATHS if act.phase == "finalize" else MAX_CARRIED  # each refusal is a case apart
    if len(starts) > carried:
        scene.stops.append(f"{act.phase}: more than {carried} paths lead up to it")
    paths: list[Path] = []
    spent, most = 0, effort
    for variant in act.variants(cls, paths, *act.arguments) if act.variants else [None]:
        search = _Search(starts[:carried])
        for played, (start, script) in enumerate(search):
            if played == MAX_PATHS or spent > most:
                scene.stops.append(f"{act.phase}: more than {MAX_PATHS} paths or {most:,} steps")
                return scene
            stage = start.fork(script) if start else Stage(cls, scope, script)
            stage.is_heir = effort == EFFORT_FOR_HEIRS
            try:
                paths.append(_follow(stage, acts, variant))
                scene.going.append((paths[-1], stage))
            except GaveUp as stop:
                scene.stops.append(f"{stage.phase}: {stop.reason}")
            search.note(stage)
            spent += stage.steps
            if act == CONSTRUCT and paths and not paths[-1].failure:
                most = min(most, EFFORT_ONCE_BUILT)
    return scene


def _follow(stage: Stage, acts: tuple[Act, ...], variant: object) -> Path:
    stage.phase, play, arguments, variants = acts[-1]
    try:
        play(stage, *arguments, *([variant] if variants else []))
    except Raised as error:
        return stage.outcome(error.with_traceback(None), acts)  # which held the stage in a cycle
    return stage.outcome(None, acts)


class _Search:
    """Gives the start and the script of each path to play, the earliest untried branch first."""

    def __init__(self, starts: list[Stage | None]) -> None:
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
