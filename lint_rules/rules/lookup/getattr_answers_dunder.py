"""`__getattr__` returns a value for a copy or pickle hook, such as `__deepcopy__`.

## What it finds

A `__getattr__` that returns `None`, `self`, a stored default, a made-up object or a wrapped
object's method for `__deepcopy__` or `__setstate__`, where that breaks a copy or a pickle. Where
the target version is older than 3.11, it is asked for `__getstate__` too.

Where a base class has the copy hooks, it finds a callable object that makes up a `__wrapped__`,
which `inspect.signature` and `inspect.unwrap` then take for the real function.

## Why it fails

`copy` and `pickle` look these hooks up on the object and call whatever they get. The call raises
`TypeError: 'NoneType' object is not callable`, or its result is used as the copy, or the state is
thrown away.

## Symptom

```text
TypeError: 'NoneType' object is not callable
```

Or no error, and a copy that is empty or of another class.

## Example

```python
class Row:
    def __init__(self, key):
        self.key = key

    def __getattr__(self, name):
        return None
```

## Use instead

```python
class Row:
    def __init__(self, key):
        self.key = key

    def __getattr__(self, name):
        if name in ("__deepcopy__", "__getstate__", "__setstate__"):
            raise AttributeError(name)
        return None
```

## What it leaves alone

`None` for `__deepcopy__`, which `deepcopy` ignores; `__setstate__` on an object without state,
where it is never looked up; an object without state that is its own copy; and a hook that is
handled by name, on purpose. Also an object that always holds what `deepcopy` refuses, such as a
lock, unless its file makes a shallow copy of it.

## Fix

Unsafe, since some code may rely on a made-up hook: the guard above. Other dunders, such as a
forwarded `__name__`, are still returned. There is no fix for an object that `deepcopy` could then
not copy, or for `__wrapped__`.
"""

from collections.abc import Iterator

from lint_rules.rules.lookup import _guards
from lint_rules.rules.rule import Problem, Proof, SourceClass, Step, name_parameter, rule
from lint_rules.symbolic.scenarios import (
    BUILT,
    DEEPCOPY,
    PICKLE,
    Invented,
    SingledOut,
    ask,
    has_state,
    probe,
    simulate,
)

_WRAPPED = "__wrapped__"
_WHY = {
    "__deepcopy__": "`copy.deepcopy` looks up `__deepcopy__`, calls it, and returns the result",
    "__getstate__": "before Python 3.11, copy and pickle ask `__getattr__` for `__getstate__`, "
    "and save what it returns",
    "__setstate__": "copy and pickle look up `__setstate__`, and call it instead of restoring "
    "the fields",
}


@rule("LW103", "getattr-answers-dunder", when=["__getattr__"])
def check(cls: SourceClass) -> Iterator[Problem]:
    if _guards.changes_class(cls):
        return  # it turns into another class, whose hooks then answer
    paths = simulate(cls, BUILT, probe("__getattr__")).paths
    if not paths and not cls.own("__getattr__") and not cls.own("__setstate__"):
        return
    deliberate = {event.name for path in paths for event in path.events_of(SingledOut)}
    invents_values = any(path.events_of(Invented) for path in paths)
    for scenario in [(DEEPCOPY,), PICKLE] if invents_values else [PICKLE]:
        for invented in simulate(cls, BUILT, scenario).events(Invented):
            needs_state = invented.gives_lookalike or invented.name == "__setstate__"
            if invented.name not in deliberate and (not needs_state or has_state(cls)):
                if _guards.is_never_copied(cls):
                    return
                yield _problem(cls, invented)
                return
    if _is_shielded_by_base(cls) and not any(name.startswith("__") for name in deliberate):
        inventions = simulate(cls, BUILT, ask(_WRAPPED)).events(Invented)
        yield from (_on_inspection(cls, invented) for invented in inventions[:1])


def _is_shielded_by_base(cls: SourceClass) -> bool:
    """Whether it is a callable whose hook is kept from copy and pickle by a base's hooks alone."""
    if not cls.own("__getattr__") or not cls.find("__call__") or cls.find(_WRAPPED):
        return False
    return bool(cls.find("__deepcopy__")) and not cls.own("__deepcopy__")


def _on_inspection(cls: SourceClass, invented: Invented) -> Problem:
    name = name_parameter(cls, "__getattr__") or "name"
    return Problem(
        f"`__getattr__` returns a made-up value for `{_WRAPPED}`, which misleads `inspect`",
        invented.trace.place(cls, "__getattr__"),
        [
            Step("`inspect` and `functools.wraps` ask a callable for special names such as this"),
            *invented.trace.steps("which is taken for a function that it wraps"),
        ],
        advice=f'begin with `if {name}.startswith("__"): raise AttributeError({name})`',
        subject="__getattr__",
        cause=cls.find("__getattr__"),
        proof=Proof(
            "wraps_nothing",
            check="assert getattr(original, $name, None) is None",
            values={"name": _WRAPPED},
        ),
        shows_on="inspection",
    )


def _problem(cls: SourceClass, invented: Invented) -> Problem:
    what = f"`{invented.answer}`" if invented.answer else "a made-up value"
    what = "the wrapped object's method" if invented.is_forwarded else what
    ending = f"TypeError: '{invented.kind}' object is not callable"
    name, guarded = name_parameter(cls, "__getattr__") or "name", _guards.against_invention(cls)
    test = _guards.condition(name, guarded or [invented.name], is_one_line=True)
    return Problem(
        f"`__getattr__` returns {what} for `{invented.name}`, so a copy fails or is wrong",
        invented.trace.place(cls, "__getattr__"),
        [
            Step(_WHY[invented.name]),
            *invented.trace.steps(ending if invented.kind else "which is then called"),
        ],
        advice=f"begin with `if {test}: raise AttributeError({name})`",
        fix=_guards.add_guard(cls, guarded),
        subject="__getattr__",
        cause=cls.find("__getattr__"),
        proof=_proof(invented),
        shows_on="copy",
    )


def _proof(invented: Invented) -> Proof:
    copier = "copy.deepcopy" if invented.name == "__deepcopy__" else "unpickled"
    only_old = """\
if sys.version_info >= (3, 11):
    pytest.skip("only an older Python asks `__getattr__` for `__getstate__`")"""
    return Proof(
        "can_be_copied",
        prepare=only_old if invented.name == "__getstate__" else "",
        act=f"copied = {copier}(original)",
        error="TypeError",
        text="not callable",
        check="assert type(copied) is type(original) and copied is not original\n"
        "assert object.__dir__(copied) == object.__dir__(original)\n"
        "assert hasattr(type(original), $hook) or not hasattr(original, $hook)",
        values={"hook": invented.name},
    )
