"""Copy and pickle rebuild an object with arguments that its constructor does not accept.

## What it finds

A class whose `__new__` does not take what copy and pickle pass it: nothing for a plain class, the
value for `str`, `int` and `tuple`, the fields for a named tuple. Also a class whose base class
calls it: `OrderedDict`, `Random` and `tzinfo` with nothing, `defaultdict` with the factory, `set`
and `Counter` with the items, `date`, `datetime`, `time` and `bytearray` with bytes, `partial` with
the function, `deque` with nothing or with its items and `maxlen`. The `__copy__` of `defaultdict`
and `deque` passes the items too. A `__getnewargs__`, `__getinitargs__` or `__reduce__` whose
arguments do not bind. A `__new__` that parses its argument, and is given the number instead.
And a base that records its `*args` and `**kwargs` to rebuild from, as
Gymnasium's `EzPickle` does, where a subclass keeps a required argument to itself.

## Why it fails

Copy and pickle create the new object from what its base class saves, and that knows nothing of the
class's own parameters. Pickling works, and unpickling or copying raises.

## Symptom

```text
TypeError: Token.__new__() missing 1 required positional argument: 'line'
```

## Example

```python
class Token(str):
    def __new__(cls, text, line):
        token = super().__new__(cls, text)
        token.line = line
        return token
```

## Use instead

```python
class Token(str):
    def __new__(cls, text, line):
        token = super().__new__(cls, text)
        token.line = line
        return token

    def __getnewargs__(self):
        return str(self), self.line
```

## What it leaves alone

Enums, metaclasses, abstract classes, a class with a `copyreg` entry, and a `__new__` that returns
other classes. LW403 reports exceptions.

## Fix

None.
"""

from collections.abc import Iterator

from lint_rules.models.rebuilders import REPLAYING
from lint_rules.rules.rule import (
    CALLED_TO_REBUILD,
    Problem,
    SourceClass,
    Step,
    inherited_place,
    rule,
)
from lint_rules.semantic import fields, patches, usage
from lint_rules.semantic.classes import Member
from lint_rules.symbolic.scenarios import (
    BUILT,
    CONSTRUCT,
    DUMP,
    FIT,
    FIT_COPY,
    FIT_RECORDED,
    RAISE,
    Failure,
    Reduced,
    SimulationResult,
    is_rebuilt_alike,
    rebuilding_routes,
    simulate,
)
from lint_rules.syntax.trees import dotted_name, walk

_HOOKS = "__new__", "__reduce__", "__reduce_ex__", "__getnewargs__", "__getnewargs_ex__"


@rule("LW409", "rebuild-arguments", when=[*_HOOKS[:3], CALLED_TO_REBUILD])
def check(cls: SourceClass) -> Iterator[Problem]:
    if cls.derives_from("builtins.BaseException"):
        return
    failures = _misfits(cls) or _replayed_misfits(cls)
    is_sure = failures and not _may_be_altered(cls, _constructor(failures[0]))
    if is_sure and _has_instances(cls) and rebuilding_routes(cls):
        yield _problem(cls, failures[0])


def _misfits(cls: SourceClass) -> list[Failure]:
    needs_init = cls.derives_from("collections.defaultdict", "collections.deque")
    if cls.unknown_bases or (not needs_init and _follows_base(cls)):
        return []
    start = CONSTRUCT if needs_init else BUILT  # their `__init__` decides how they are rebuilt
    if not (needs_init or _is_always_known(simulate(cls, start, DUMP))):
        return []
    fits = (FIT, FIT_COPY) if needs_init else (FIT,)
    failures = (failure for fit in fits for failure in simulate(cls, start, DUMP, fit).failures)
    return [failure for failure in failures if failure.phase == "remake"]


def _replayed_misfits(cls: SourceClass) -> list[Failure]:
    if not _recorder(cls):
        return []
    failures = simulate(cls, RAISE, DUMP, FIT_RECORDED).failures
    return [failure for failure in failures if failure.phase == "remake" and failure.is_bad_call]


def _recorder(cls: SourceClass) -> Member | None:
    """The hook that rebuilds it from the `*args` or `**kwargs` which a constructor has kept."""
    hook = next(filter(None, map(cls.find_source, _HOOKS[1:3])), None) or cls.find("__setstate__")
    if hook is None or any(
        base in cls.unknown_bases for base in cls.mro[: cls.mro.index(hook.owner)]
    ):
        return None
    if hook.name == "__setstate__":
        return hook if hook.owner.qualified_name in REPLAYING else None
    if hook.function is None:
        return None
    stores = (store for name in hook.function.own_attributes for store in fields.stores(cls, name))
    kept = {store.name for store in stores if store.is_in_constructor and _keeps_the_rest(store)}
    modules = {base.module for base in cls.lineage}
    is_set = any(usage.sets_on_others(module, name) for name in kept for module in modules)
    return hook if kept and not is_set else None


def _keeps_the_rest(store: fields.Store) -> bool:
    rest = filter(None, (store.method.signature.vararg, store.method.signature.kwarg))
    names = set(map(dotted_name, walk(store.value or store.method.node)))
    return any(parameter.arg in names for parameter in rest)


def _follows_base(cls: SourceClass) -> bool:
    """Whether a base class says what to rebuild it with, and no misfit can come of that."""
    owner = next((base for base in cls.lineage if any(map(base.own, _HOOKS[1:]))), cls)
    if owner is cls:
        return False
    saving = simulate(owner, BUILT, DUMP)
    if not _is_always_known(saving):
        return True
    counts = {reduced.length for path in saving.paths for reduced in path.events_of(Reduced)}
    return bool(counts) and is_rebuilt_alike(cls, owner, counts)


def _is_always_known(saving: SimulationResult) -> bool:
    paths = [path for path in saving.paths if not path.failure]
    return not saving.stops and all(path.events_of(Reduced) for path in paths)


def _constructor(failure: Failure) -> str:
    return failure.reason.split("`")[1]


def _may_be_altered(cls: SourceClass, constructor: str) -> bool:
    """By a patch, or by a decorator on it or on a base up to the one with the constructor."""
    for base in cls.lineage:
        names = {name.rpartition(".")[2] for name in base.decorator_names}
        if not (base.is_record or names <= {"total_ordering", "final"}):
            return True
        if base.own(constructor):
            break
    return any(patches.may_gain(cls, hook) for hook in _HOOKS[3:])


def _has_instances(cls: SourceClass) -> bool:
    """Not if it is abstract, or is only a base whose subclasses all fix it."""
    if cls.is_abstract:
        return False
    problems = (problem for subclass in cls.subclasses for problem in check(subclass))
    is_fixed = cls.subclasses and not any(problems)
    return not is_fixed or cls.is_called


def _problem(cls: SourceClass, failure: Failure) -> Problem:
    constructor = _constructor(failure)
    hooks = (*_HOOKS[1:], "__getinitargs__")
    reducer = cls.find("__reduce_ex__")  # which passes over `__reduce__`, unless it is `object`'s
    reducer = reducer if reducer and reducer.owner.bases else cls.find("__reduce__")
    is_passed_over = reducer and reducer.name == "__reduce_ex__"
    saver = reducer if is_passed_over else next(filter(None, map(cls.find_source, hooks)), reducer)
    recorder = _recorder(cls) if FIT_RECORDED in failure.recipe else None
    is_copy = FIT_COPY in failure.recipe
    saver = cls.find("__copy__") if is_copy else recorder or saver
    assert saver is not None
    why = f"`{saver.owner.name}.{saver.name}` gives the new object's arguments"
    hook = "__reduce_ex__" if is_passed_over else "__reduce__"
    advice = f"add a `{hook}` that returns the class and its own arguments"
    if recorder:
        why = f"`{saver.owner.name}.{saver.name}` calls the class with the arguments on record"
        advice = f"pass all of its arguments to the last call of `{saver.owner.name}.__init__`"
    elif is_copy:
        advice = "add a `__copy__` that calls the class with its own arguments"
    elif not saver.owner.bases and cls.find("__getnewargs__"):
        why = "copy and pickle call `__new__` with the value of the built-in base, or its fields"
        advice = "return its arguments from a `__getnewargs__`, or `__getnewargs_ex__` for keywords"
    elif not saver.owner.bases:
        why = "copy and pickle call `__new__` without the original's arguments"
        advice = "return its arguments from a `__getnewargs__`, or give them defaults"
    elif isinstance(saver.owner, SourceClass) and not saver.owner.module.is_library:
        advice = f"make `{saver.name}` return what `{constructor}` takes"
    return Problem(
        f"`{cls.name}` cannot be {'given to `copy.copy`' if is_copy else 'copied or unpickled'}, "
        f"as the saved arguments do not match `{constructor}`",
        cls.place_of(saver.name if saver.owner is cls else constructor),
        [Step(why, inherited_place(cls, saver.name)), Step(f"that fails with {failure.summary}")],
        advice,
        subject=constructor,
        cause=(saver, cls.find(constructor)),
        proof=failure,
    )
