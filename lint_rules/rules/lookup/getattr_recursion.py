"""`__getattr__` reads `self.x` before `x` exists, and ends in RecursionError.

## What it finds

A `__getattr__` that re-enters itself with a name that it is already looking up. The read may be
behind a property, a descriptor, a method, `in self`, `self[...]`, `len(self)`, `dir(self)` or a
`repr(self)` in an error message. It also finds `getattr(self, name)` of the same name, a field that
nothing assigns, a torch submodule that is read without `super().__getattr__` (an argument counts as
one if it is annotated, called or named like one), a field that `__setstate__` does not restore, and
a lookup that `__init__`, `__del__` or `__setstate__` makes too early.

- The read may be in a generator or a `contextmanager`, as far as the hook runs it.
- A private attribute of a pydantic model is like a torch submodule: only the base's hook finds it.
- attrs takes defaults off the class, so they protect nothing. With slots, it adds a `__setstate__`.
- A metaclass's hook may read an attribute that one of its classes lacks, or lacks while it is made.
- A property that the hook reads may look up a computed name in a module, as `getattr(module, name)`
  and `pkgutil.resolve_name` do. If that fails, Python asks `__getattr__` for the property.

## Why it fails

`copy.copy`, `copy.deepcopy` and `pickle.loads` create an instance without calling `__init__`, and
look up `__setstate__` on that empty instance. `__getattr__` reads its field, the field is missing,
and so Python calls `__getattr__` again. `hasattr(self, "x")`, `getattr(self, "x", None)` and
`except AttributeError` do not help: they call `__getattr__` too.

## Symptom

```text
RecursionError: maximum recursion depth exceeded
```

## Example

```python
class Wrapper:
    def __init__(self, wrapped):
        self.wrapped = wrapped

    def __getattr__(self, name):
        return getattr(self.wrapped, name)
```

## Use instead

```python
class Wrapper:
    def __init__(self, wrapped):
        self.wrapped = wrapped

    def __getattr__(self, name):
        if name in ("wrapped", "__deepcopy__"):
            raise AttributeError(name)
        return getattr(self.wrapped, name)
```

## What it leaves alone

A test of the name that raises AttributeError for the field or the dunder in time,
`"x" not in self.__dict__`, `object.__getattribute__`, a default on the class, a field set in
`__new__`, and a `__setstate__` or `__reduce__` that avoids the lookup on an empty instance. Also a
class that cannot be copied at all, a field that subclasses, `type(...)` or a metaclass supply as a
class attribute, a test of the name that cannot be decided, and the copy of a class with a base that
cannot be resolved. A lookup in a property is left alone under any `if`, `try` or `with`. A
base that is never built, and whose hook needs a method of its subclasses, is judged by those. A
local class with a `__copy__` is left to LW102 while its hook makes `deepcopy` fail.

## Fix

Safe: the guard above. It names every field or property that recurses, but none that the hook
creates on first use. It names `__deepcopy__` where that would be forwarded, so that a deep copy
keeps its wrapper, and before Python 3.11 `__getstate__` too. Where the `__getattr__` of a base
class, or of a subclass's base class, may supply the field, it names `__setstate__` instead. It is
unsafe for a class with a subclass in another file, or one whose deep copy would then include a
field such as a lock.

Unsafe, for a torch child, since children then take precedence over the hook's own values: call
`super().__getattr__` first.
"""

from collections.abc import Iterator

from lint_rules.dataflow import field_types
from lint_rules.rules.lookup import _getters, _guards, _metaclasses
from lint_rules.rules.rule import (
    METACLASS_HOOK,
    Problem,
    SourceClass,
    Step,
    name_parameter,
    rule,
    spelling,
)
from lint_rules.rules.triggers import triggers
from lint_rules.semantic import fields, patches, records, usage
from lint_rules.semantic.hooks import STATE_HOOKS, is_made_alike
from lint_rules.symbolic.scenarios import (
    BLANK,
    BUILT,
    CONSTRUCT,
    FINALIZE,
    PICKLE,
    UNKNOWN_NAME,
    Action,
    Failure,
    Path,
    always,
    ask,
    probe,
    rebuilding_routes,
    simulate,
)

HOOK = "__getattr__"
Scenario = tuple[Action, ...]
_LOADING = BUILT, *PICKLE
_MADE = {"copy": "copied", "deepcopy": "deep-copied", "pickle": "unpickled"}
_ALWAYS = "reading the missing field calls `__getattr__` again, so every missing name recurses"


@rule("LW101", "getattr-recursion", when=[HOOK, METACLASS_HOOK])
def check(cls: SourceClass) -> Iterator[Problem]:
    if problem := _from_imported_metaclass(cls):
        yield problem
    problem = _first_problem(cls) if HOOK in triggers(cls) else None
    if problem and not _is_fixed_by_every_subclass(cls, problem.subject):
        yield problem


def _from_imported_metaclass(cls: SourceClass) -> Problem | None:
    meta = patches.metaclass(cls)
    if not isinstance(meta, SourceClass) or meta.module is cls.module or not meta.find_source(HOOK):
        return None
    problem = _metaclasses.on_class(meta, cls)
    return problem._replace(span=cls.span) if problem and not _first_problem(meta) else None


def _first_problem(cls: SourceClass) -> Problem | None:
    problem = _on_any_instance(cls) or _on_copy(cls)
    if not problem and cls.derives_from("builtins.type"):
        return _metaclasses.on_own_classes(cls)
    if problem or is_made_alike(cls, HOOK):
        return problem
    if _recursions(cls, BLANK, probe(HOOK, is_blank=True)):
        problem = _during_construction(cls) or _on_unfinished_instance(cls)
    return problem or _getters.behind_property(cls)


def _on_any_instance(cls: SourceClass) -> Problem | None:
    for failure in _recursions(cls, BUILT, probe(HOOK)):
        if field_types.is_kept_apart(cls, failure.repeated):
            message = (
                f"reads `self.{failure.repeated}`, which only the base's `__getattr__` can find"
            )
            why = "the base's `__setattr__` keeps a child module outside the instance dict"
            if records.is_model(cls):
                why = "pydantic keeps a private attribute outside the instance dict"
            advice = "try `super().__getattr__` first, and forward only if it fails"
            return _problem(cls, failure, message, why, advice)._replace(
                fix=_guards.ask_base_first(cls)
            )
        if _needs_subclass(cls):
            return None
        which = "a missing name" if failure.is_for_unheld_name else f"`{failure.asked}`"
        message = f"recurses infinitely on {which}"
        why = (
            "Python calls `__getattr__` only for a name that it has not found, so asking "
            "`self` again recurses"
        )
        advice = "read the value from where it is stored, and raise AttributeError if it is missing"
        return _problem(cls, failure, message, why, advice)._replace(persists_in=_on_any_instance)
    return None


def _needs_subclass(cls: SourceClass) -> bool:
    """Whether it is never built, and the hook uses a member that only its subclasses have."""
    hook = cls.own_method(HOOK)
    if not hook or not cls.subclasses or cls.is_called:
        return False
    return any(
        all(subclass.find(name) or subclass.unknown_bases for subclass in cls.subclasses)
        for name in hook.own_attributes
        if not cls.find(name) and not fields.is_field(cls, name)
    )


def _on_copy(cls: SourceClass) -> Problem | None:
    for failure in _certain_recursions(cls, *_LOADING):
        if not (routes := rebuilding_routes(cls)) or _is_never_blank(cls, routes):
            return None
        if not _is_assigned(cls, failure.missing) and not fields.has_computed_fields(cls):
            is_misspelt = bool(fields.constructed_fields(cls))  # and a guard would only hide that
            scenario = () if is_misspelt else _LOADING
            problem = _early_read(cls, failure, "nothing assigns, and recurses", _ALWAYS, scenario)
            return problem._replace(shows_on="use", persists_in=_first_problem)
        names = [] if routes == ["pickle"] else ["copy" if "copy" in routes else "deepcopy"]
        if "pickle" in routes:
            names.append("pickle")
        who, s = " and ".join(names), "s" if len(names) == 1 else ""
        why = f"{who} skip{s} `__init__`, and this runs before state is restored"
        if failure.trace[0].asked == "__setstate__":
            why = f"{who} skip{s} `__init__`, then look{s} up `__setstate__` on the new object"
        article = "an" if names == ["pickle"] else "a"
        lack = f"{article} {' or '.join(_MADE[name] for name in names)} object does not have yet"
        return _early_read(cls, failure, lack, why, _LOADING)
    return None


def _is_never_blank(cls: SourceClass, routes: list[str]) -> bool:
    """Whether each route fails before it makes the new object."""

    def fails(path: Path) -> bool:
        return path.failure is not None and not path.failure.is_a("AttributeError")

    if "copy" in routes or ("pickle" in routes and not cls.is_local):
        return False
    return "deepcopy" in routes and always(cls, fails, BUILT, ask("__deepcopy__"))


def _during_construction(cls: SourceClass) -> Problem | None:
    for failure in _certain_recursions(cls, CONSTRUCT, FINALIZE):
        if "__setattr__" not in failure.trace.hooks:  # that is LW104
            why = "an attribute is looked up before `__init__` has set the field"
            if failure.phase == "finalize":
                why = "`__del__` also runs when `__init__` has raised"
            return _early_read(
                cls, failure, "is not set yet, and recurses", why, (CONSTRUCT, FINALIZE)
            )
    return None


def _on_unfinished_instance(cls: SourceClass) -> Problem | None:
    if failure := _always(cls, CONSTRUCT):
        if cls.is_template or usage.sets_on_others(cls.module, failure.missing):
            return None  # it is finished elsewhere
        problem = _early_read(cls, failure, "`__init__` does not set, and recurses", _ALWAYS)
        return problem._replace(persists_in=_first_problem)
    has_own_state = cls.find("__setstate__") or any(map(cls.own, STATE_HOOKS))
    if has_own_state and (failure := _always(cls, *_LOADING)):
        problem = _early_read(cls, failure, "copying does not restore, and recurses", _ALWAYS)
        return problem._replace(cause=(problem.cause, cls.find("__getstate__")))
    return None


def _always(cls: SourceClass, *scenario: Action) -> Failure | None:
    """The recursion, if whatever the scenario leaves fails when it is asked for a missing name."""
    scenario = *scenario, ask(UNKNOWN_NAME)
    for failure in _certain_recursions(cls, *scenario):
        if failure.phase == "lookup":
            is_sure = always(cls, lambda path: path.failure or path.phase != "lookup", *scenario)
            return failure if is_sure else None
    return None


def _recursions(cls: SourceClass, *scenario: Action) -> list[Failure]:
    failures = simulate(cls, *scenario).failures
    return [
        failure for failure in failures if failure.recursing == HOOK and failure.phase != "refill"
    ]


def _certain_recursions(cls: SourceClass, *scenario: Action) -> list[Failure]:
    """The recursions whose field is surely no class attribute of a subclass or an unknown base."""
    recursions = _recursions(cls, *scenario)
    return [failure for failure in recursions if _is_own(cls, failure.missing)]


def _is_own(cls: SourceClass, field: str) -> bool:
    if cls.any_base(usage.reads_on_class, field):
        return False
    if fields.is_field(cls, field):
        return True
    if any(subclass.own(field) for subclass in cls.subclasses) or cls.unknown_bases:
        return False
    if (member := cls.find(field)) and member.function:
        return not member.function.is_left_to_subclasses  # a property that fails
    is_left_open = cls.is_template or any(owner.declares(field) for owner in cls.lineage)
    return _is_assigned(cls, field) or not is_left_open


def _is_assigned(cls: SourceClass, field: str) -> bool:
    is_field = any(fields.is_field(subclass, field) for subclass in (cls, *cls.subclasses))
    return is_field or bool(usage.sets_on_others(cls.module, field))


def _is_fixed_by_every_subclass(cls: SourceClass, field: str) -> bool:
    """A mixin, or a base that is not or cannot be constructed, is only used through a subclass."""
    if not cls.is_template or not cls.subclasses:
        return False
    is_supplied = all(subclass.find(field) != cls.find(field) for subclass in cls.subclasses)
    is_abstract = (
        (is_supplied and not cls.is_called)
        or cls.is_mixin_by_name
        or all(path.is_refused for path in simulate(cls, CONSTRUCT).paths)
    )
    return is_abstract and not any(map(_first_problem, cls.subclasses))


def _early_read(
    cls: SourceClass, failure: Failure, lack: str, why: str, scenario: Scenario = ()
) -> Problem:
    field = spelling(cls, failure.missing)
    guarded = _guards.against_recursion(cls, scenario) if scenario else []
    name = name_parameter(cls, HOOK) or "name"
    test = _guards.condition(name, guarded or [failure.missing], is_one_line=True)
    can_guard = guarded or (scenario and failure.trace[0].asked == "__setstate__")
    advice = f"begin with `if {test}: raise AttributeError({name})`"
    advice = advice if can_guard else f"set `{field}` before it is read"
    problem = _problem(cls, failure, f"reads `{field}`, which {lack}", why, advice)
    return problem._replace(subject=failure.missing, fix=_guards.add_guard_safely(cls, guarded))


def _problem(cls: SourceClass, failure: Failure, message: str, why: str, advice: str) -> Problem:
    steps = [Step(why), *failure.steps]
    place, cause = failure.trace.place(cls), failure.trace.innermost(HOOK)
    message = f"`__getattr__` {message}"
    return Problem(message, place, steps, advice, subject=HOOK, cause=cause, proof=failure)
