"""The class's own copy or pickle hooks raise on a round trip.

## What it finds

An instance is built, pickled, unpickled and pickled again, then copied and deep-copied, and a hook
raises: on a key or a shape that `__getstate__` did not write, a field that only `__init__` or a
later method sets, a copy of `self` or of a dict's view, a wrong signature, or a `__reduce__` of the
wrong shape. Also a hook that uses a field which a method such as `close()` has set to `None`,
and a torch `Optimizer` that skips the base's `__init__`, and so lacks the fields that this saves.
And a hook that tries `pickle.dumps` on a value and catches only `PickleError`: most values that
cannot be pickled raise TypeError.

## Why it fails

The hooks run only when someone copies or pickles the object, so they fall behind the rest of the
class. The first user gets the error.

## Symptom

```text
KeyError: 'page_number'
AttributeError: 'Reader' object has no attribute 'cache'
TypeError: Reader.__deepcopy__() takes 1 positional argument but 2 were given
ValueError: too many values to unpack (expected 2)
RecursionError: maximum recursion depth exceeded
```

## Example

```python
class Bookmark:
    def __init__(self, page):
        self.page = page

    def __getstate__(self):
        return {"page": self.page}

    def __setstate__(self, state):
        self.page = state["page_number"]
```

## Use instead

```python
class Bookmark:
    def __init__(self, page):
        self.page = page

    def __getstate__(self):
        return {"page": self.page}

    def __setstate__(self, state):
        self.page = state["page"]
```

## What it leaves alone

A hook that raises on purpose, a branch that handles old pickles, a field that a subclass or other
code may supply, and a mix of states that no method leaves. A failure inside `__getattr__`,
`__setattr__` or `__getattribute__` stays with that hook's rule. Pickling a copy that LW407 finds
incomplete is left to that rule.

## Fix

None.
"""

from collections.abc import Hashable, Iterator
from functools import partial
from itertools import chain, islice

from lint_rules.models.libraries import SAVED_IN_PART
from lint_rules.rules.pickling._clearing import clearers, failures_on_none, made_then_cleared
from lint_rules.rules.pickling._trials import narrow_trials
from lint_rules.rules.rule import NEW_FIELD, Problem, Proof, SourceClass, Step, rule, spelling
from lint_rules.rules.triggers import triggers
from lint_rules.semantic import fields
from lint_rules.semantic.hooks import STATE_HOOKS
from lint_rules.symbolic.scenarios import (
    BUILT,
    CONSTRUCT,
    COPY,
    DEEPCOPY,
    DUMP,
    PICKLE,
    Action,
    Failure,
    Made,
    always,
    hold,
    inherits_hooks,
    once,
    simulate,
    thoroughly,
    use,
)

_HOOKS = "__getstate__", "__setstate__", "__reduce__", "__reduce_ex__"
_EVERY_HOOK = *_HOOKS, "__copy__", "__deepcopy__"
Scenario = tuple[Action, ...]


@rule("LW408", "copy-hook-fails", when=[*_EVERY_HOOK, NEW_FIELD], yields_to=["LW407"])
def check(cls: SourceClass) -> Iterator[Problem]:
    if triggers(cls).isdisjoint(_EVERY_HOOK) and not cls.derives_from(*SAVED_IN_PART):
        return  # a new field is nothing to a hook that picks others by name
    reported: set[Hashable] = set()
    for what, scenario in _scenarios(cls):
        failures = _hook_errors(cls, CONSTRUCT, *scenario) if _is_suspect(cls, scenario) else ()
        if failure := next((error for error in failures if _is_sure(cls, error, scenario)), None):
            problem = _problem(cls, what, _at_the_end(cls, failure, scenario))
            if _is_left_to_subclasses(cls, failure):
                problem = problem._replace(persists_in=partial(_fails_too, failure, scenario))
            if reported.isdisjoint(keys := (problem.cause, problem.subject)):
                yield problem
            reported.update(keys)
    if not reported:
        yield from islice(chain(_after_clearing(cls), _past_handler(cls)), 1)


def _is_suspect(cls: SourceClass, scenario: Scenario) -> bool:
    """Most hooks work, which shows without running every path of a constructor."""
    if _hook_errors(cls, BUILT, *scenario):
        return True
    if inherits_hooks(cls) and not _completes_mixin(cls):
        return False
    paths = simulate(cls, once(CONSTRUCT), *scenario).paths
    return any(path.failure and _is_of_hook(path.failure) for path in paths)


def _past_handler(cls: SourceClass) -> Iterator[Problem]:
    """A hook that means to do without what cannot be pickled, and raises for most such values."""
    for hook in filter(None, map(cls.own_method, STATE_HOOKS)):
        for function, caught in narrow_trials(cls, hook):
            yield Problem(
                f"pickling a `{cls.name}` raises TypeError in `{hook.name}` for a value such as a "
                "lock, as the trial dump's handler does not catch that",
                function.module.span(caught),
                [Step("pickle raises TypeError for most values that it refuses")],
                "catch `Exception` around the trial dump",
                subject=hook.name,
                cause=caught,
                proof=Proof("", error="TypeError", skips="give it a value that cannot be pickled"),
                shows_on="rare",
            )


def _after_clearing(cls: SourceClass) -> Iterator[Problem]:
    """A hook that works on a new instance, and trips over the None that a method has left."""
    hooks = filter(None, map(cls.own_method, STATE_HOOKS))
    for field in dict.fromkeys(name for hook in hooks for name in hook.own_attributes):
        for method in clearers(cls, field):
            for failure in failures_on_none(cls, field, method):
                hook, name = failure.trace.entry, spelling(cls, field)
                yield Problem(
                    f"copying or pickling a `{cls.name}` after `{method.name}()` raises "
                    f"{failure.error} in `{hook}`, as `{name}` is None",
                    failure.trace.place(cls, hook),
                    [
                        Step(
                            f"`{method.name}` sets `{name}` to None",
                            method.module.header(method.node),
                        ),
                        *failure.steps,
                    ],
                    f"handle an object whose `{name}` is None",
                    subject=hook,
                    cause=failure.trace[-1].span,
                    proof=Proof(
                        "can_be_copied",
                        prepare="finished(original.$member($method))",
                        act="pickle.dumps(original)",
                        error=failure.error,
                        text="NoneType",
                        values={"member": method.name, "method": method},
                    ),
                    shows_on="rare",
                )


def _is_reachable(cls: SourceClass, failure: Failure, scenario: Scenario) -> bool:
    """A field that only a method makes None is None together with all else that this one does."""
    if not (cleared := made_then_cleared(cls)):
        return True
    new = CONSTRUCT, hold(*cleared)
    starts = [new, *((*new, use(one, field)) for field in cleared for one in cleared[field])]
    errors = (error for start in starts for error in _hook_errors(cls, *start, *scenario))
    return any(error.summary == failure.summary for error in errors)


def _at_the_end(cls: SourceClass, failure: Failure, scenario: Scenario) -> Failure:
    """A new instance may be given a field before its first save, which a copy is sure to lack."""
    if failure.recipe.count(DUMP) == scenario.count(DUMP) or not failure.key:
        return failure
    later = (other for other in _hook_errors(cls, BUILT, *scenario) if other.key == failure.key)
    return next(later, failure)


def _is_left_to_subclasses(cls: SourceClass, failure: Failure) -> bool:
    """Whether a subclass could supply what is missing."""
    name = failure.missing or failure.key
    return failure.is_on_super or (bool(name) and not fields.is_field(cls, name))


def _fails_too(failure: Failure, scenario: Scenario, subclass: SourceClass) -> bool:
    errors = _hook_errors(subclass, CONSTRUCT, *scenario)
    return any((error.missing, error.key) == (failure.missing, failure.key) for error in errors)


def _completes_mixin(cls: SourceClass) -> bool:
    """Whether its pickle hooks come from a base with no constructor, which could not be judged."""
    owners = [member.owner for member in map(cls.find_source, _HOOKS) if member]
    is_first = len(cls.lineage) == 2 and any(map(cls.own, fields.CONSTRUCTORS))
    return is_first and bool(owners) and not any(owner.find_source("__init__") for owner in owners)


def _scenarios(cls: SourceClass) -> Iterator[tuple[str, Scenario]]:
    if any(map(cls.find_source, _HOOKS)) or cls.derives_from(*SAVED_IN_PART):
        yield "copying or pickling a", PICKLE
    if cls.find_source("__getstate__"):
        yield "saving a copied or unpickled", (*PICKLE, DUMP)
    if cls.find_source("__copy__"):
        yield "`copy.copy` of a", (COPY,)
    if cls.find_source("__deepcopy__"):
        yield "`copy.deepcopy` of a", (DEEPCOPY,)


def _hook_errors(cls: SourceClass, *scenario: Action) -> list[Failure]:
    return list(filter(_is_of_hook, simulate(cls, *scenario).failures))


def _is_of_hook(failure: Failure) -> bool:
    """Whether it is an error of the hooks themselves, that is not raised on purpose."""
    return (
        failure.phase in ("save", "restore")
        and not failure.is_explicit
        and not failure.trace.hooks
        # That is a field which is filled in later, or a hook which is switched off.
        and not (failure.phase == "save" and "None" in failure.reason)
    )


def _is_sure(cls: SourceClass, failure: Failure, scenario: Scenario) -> bool:
    """Whether nothing that may happen to a new instance, or be added to its class, averts it."""
    if not _is_reachable(cls, failure, scenario):
        return False
    name = failure.missing or failure.key
    forks = (frame for frame in failure.trace if frame.has_forked)
    if any(frame.scope.enclosing_class not in cls.lineage for frame in forks):
        return False  # code from elsewhere, on a branch that its arguments may rule out
    if failure.is_a("KeyError") and not name:
        return False  # an unknown key may well be there
    if failure.is_on_super:
        return not cls.is_mixin_by_name and not cls.subclasses
    if failure.is_bad_call or failure.recursing:
        return True
    if name and not any(store.is_in_constructor for store in fields.stores(cls, name)):
        is_open = cls.is_template or not any(map(cls.find_source, fields.CONSTRUCTORS))
        if failure.missing or failure.phase == "save":
            is_open = is_open or fields.may_be_set_unseen(cls, name)
        if failure.phase == "save" and not fields.is_field(cls, name) and is_open:
            return False  # whatever sets it may do so for a copy too
        # An instance that is inferred from its class, without `__init__`, may have any field.
        if is_open and name not in (other.key for other in _hook_errors(cls, BUILT, *scenario)):
            return False
    made = thoroughly(cls, CONSTRUCT).events(Made)
    is_optional = len({name in event.fields for event in made}) > 1  # and may come with another
    if failure.phase == "restore" and not is_optional:
        return True
    # No further than the step that fails: a path that gets past it may be given up in the next.
    return always(cls, lambda path: path.failure or path.phase == "build", *failure.recipe)


def _problem(cls: SourceClass, what: str, failure: Failure) -> Problem:
    trace, name = failure.trace, failure.missing or failure.key
    hook = trace.entry or ("__getstate__" if failure.phase == "restore" or name else "__reduce__")
    hook = failure.reason.split("`")[1] if failure.is_bad_call and not trace else hook
    is_on_copy = failure.recipe.count(DUMP) > 1
    lack = f", as there is no `{name}`" if name and not failure.recursing else ""
    why, advice = "copy and pickle call the hook on the original", "make it handle its input"
    message = f"{what} `{cls.name}` raises {failure.error} in `{hook}`{lack}"
    if failure.error == "UnpicklingError" and not trace:
        saver = next(filter(cls.find_source, STATE_HOOKS), hook)
        message = f"unpickling a `{cls.name}` fails, as `{saver}` gives a state that is no dict"
        why = "only a `__setstate__` takes any other state"
        advice = "give a dict or None, or add a `__setstate__`"
    elif failure.recursing:
        why, advice = "copying `self` calls this hook again", "copy the fields, not `self`"
    elif failure.is_bad_call and not trace:
        advice = "give it the parameters that Python calls it with"
    elif failure.phase == "restore":
        why = "the new object skips `__init__`, and gets only the saved state"
        advice = "make `__getstate__` and `__setstate__` agree on all that the object needs"
    elif name and not trace:  # in a library's hook
        advice = "call `super().__init__`, or give it a `__getstate__` that saves its own fields"
    elif name:
        advice = f"handle an object that does not have `{name}`"
    return Problem(
        message,
        trace.place(cls, hook),
        [Step(why), *failure.steps],
        advice,
        subject=hook,
        cause=trace[-1].span if trace else cls.find(hook),
        yields=is_on_copy and (bool(name) or "None" in failure.reason),
        proof=failure,
        shows_on="rare" if is_on_copy else None,
    )
