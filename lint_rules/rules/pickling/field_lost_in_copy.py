"""A copy lacks a field that its methods read.

## What it finds

After a round trip, a field that `__init__` always sets is absent, or is a `None` that it never
could be, and a public method uses it unguarded. `__getstate__` may drop it, misspell its key or
leave the slots out; a state of `None` skips `__setstate__`; `__copy__` or `__deepcopy__` may forget
it; an `ndarray` subclass is pickled without its `__dict__`; and torch's `Optimizer` saves only
`defaults`, `state` and `param_groups`.

It is also reported where nothing raises: if `__setstate__` sets a misspelling of it, or a method
works with it under a bare `except` or `except Exception`, and so takes the wrong branch. Where
the hooks go by a list of names, a function of the same file that reads the field counts too.

## Why it fails

Copy and pickle skip `__init__`, so the copy has only what the state holds. Unpickling works, and a
method fails later.

## Symptom

```text
AttributeError: 'Meter' object has no attribute 'lock'
TypeError: 'NoneType' object is not callable
```

## Example

```python
import threading


class Meter:
    def __init__(self):
        self.count = 0
        self.lock = threading.Lock()

    def tick(self):
        with self.lock:
            self.count += 1

    def __getstate__(self):
        return {"count": self.count}
```

## Use instead

```python
import threading


class Meter:
    def __init__(self):
        self.count = 0
        self.lock = threading.Lock()

    def tick(self):
        with self.lock:
            self.count += 1

    def __getstate__(self):
        return {"count": self.count}

    def __setstate__(self, state):
        self.__dict__.update(state, lock=threading.Lock())
```

## What it leaves alone

A field with a default on the class, a property or `__getattr__` behind it; a reader that tests it
or sets it first; a `__setstate__` that runs `__init__` or code that cannot be followed;
`torch.Tensor` subclasses; and a class that LW101 reports.

## Fix

None.
"""

import ast
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from lint_rules.dataflow import field_types
from lint_rules.models.libraries import SAVED_IN_PART
from lint_rules.rules.pickling._clearing import is_on_none
from lint_rules.rules.pickling._omissions import omissions
from lint_rules.rules.pickling._slips import catch_all_around, misspelt_store, only_goes_on
from lint_rules.rules.rule import (
    ARRAY,
    NEW_FIELD,
    Problem,
    Proof,
    SourceClass,
    Step,
    inherited_place,
    listing,
    rule,
    spelling,
)
from lint_rules.semantic import fields, patches, usage
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.scenarios import (
    BUILT,
    CONSTRUCT,
    COPY,
    DEEPCOPY,
    PICKLE,
    Action,
    Failure,
    Filled,
    Lacks,
    Made,
    Missed,
    Path,
    always,
    inherits_hooks,
    simulate,
    thoroughly,
    use,
)
from lint_rules.syntax.trees import dotted_name, walk

_HOOKS = "__getstate__", "__setstate__", "__reduce__", "__reduce_ex__"
_COPIERS = {"__copy__": COPY, "__deepcopy__": DEEPCOPY}
_ARRAY_ONLY = Step("`ndarray.__reduce__` saves only the array, and unpickling skips `__new__`")


@rule(
    "LW407", "field-lost-in-copy", when=[*_HOOKS, *_COPIERS, ARRAY, NEW_FIELD], yields_to=["LW101"]
)
def check(cls: SourceClass) -> Iterator[Problem]:
    if cls.derives_from("numpy.ndarray"):
        yield from _lost_by_array(cls)
        return
    savers = [*filter(cls.find_source, _HOOKS)][:1]
    if not savers and cls.derives_from(*SAVED_IN_PART):
        savers = ["__getstate__"]
    for hook in *savers, *filter(cls.find_source, _COPIERS):
        scenario = (_COPIERS[hook],) if hook in _COPIERS else PICKLE
        lacks = _suspected(cls, scenario)
        raised = (_problem(cls, hook, *found) for found in _failures(cls, lacks, scenario))
        others = _unnoticed(cls, hook, lacks, scenario), _omitted(cls, hook)
        if problem := next(chain(raised, *others), None):
            yield problem
            return


def _problem(cls: SourceClass, hook: str, lack: Lacks, failure: Failure) -> Problem:
    outcome = f"and `{failure.trace.entry}` raises {failure.error} on it"
    return _loss(cls, hook, lack, outcome, failure.steps)._replace(proof=failure)


def _loss(cls: SourceClass, hook: str, lack: Lacks, outcome: str, steps: list[Step]) -> Problem:
    field = spelling(cls, lack.field)
    has = f"has None for `{field}`" if lack.is_none else f"has no `{field}`"
    done, why = "copied or unpickled", "it is not restored from the state"
    advice = f"save `{field}` in `__getstate__`, or recreate it in `__setstate__`"
    saver = cls.find(hook)
    if hook in _COPIERS:
        done, why, advice = "copied", f"`{hook}` leaves it out", f"set the field in `{hook}`"
    elif saver and (saved := saver.owner.model.saves):
        why = f"`{saver.owner.name}.{hook}` saves only {listing(f'`{name}`' for name in saved)}"
    return Problem(
        f"a {done} `{cls.name}` {has}, {outcome}",
        cls.place_of(hook),
        [Step(f"`__init__` sets `{field}`, and {why}", inherited_place(cls, hook)), *steps],
        advice,
        subject=lack.field,
        cause=(saver, lack.field),
        shows_on="handle" if _is_dropped_on_purpose(cls, lack.field) else "copy",
    )


def _unnoticed(
    cls: SourceClass, hook: str, lacks: list[Lacks], scenario: tuple[Action, ...]
) -> Iterator[Problem]:
    """Losses on which no method raises, though the code shows that they are not meant."""
    for lack in (lack for lack in lacks if not lack.is_none):
        field, problem = lack.field, None
        if (store := misspelt_store(cls, field)) and hook not in _COPIERS:
            wrong = spelling(cls, store.name)
            step = Step(
                f"nothing else uses `{wrong}`",
                store.method.module.span(store.value or store.method.node),
            )
            problem = _loss(cls, hook, lack, f"as `__setstate__` sets `{wrong}` instead", [step])
            problem = problem._replace(
                advice=f"write `{spelling(cls, field)}` in `__setstate__`", shows_on="copy"
            )
        elif swallowed := next(_swallowed(cls, field, scenario), None):
            method, handler = swallowed
            step = Step(
                "the AttributeError leads here, as if something else had failed",
                method.module.span(handler.body[0]),
            )
            problem = _loss(cls, hook, lack, f"and `{method.name}` swallows the error", [step])
        if problem and _is_lost(cls, lack, scenario) and _is_always_set(cls, field):
            yield problem._replace(proof=_keeps(hook, field))


def _omitted(cls: SourceClass, hook: str) -> Iterator[Problem]:
    for field, reader, read in omissions(cls) if hook == "__getstate__" else ():
        step = Step(f"`{reader}` reads it", read)
        problem = _loss(cls, hook, Lacks(field, is_none=False), f"which `{reader}` reads", [step])
        yield problem._replace(proof=_keeps(hook, field))


def _keeps(hook: str, field: str) -> Proof:
    route = {"__copy__": "copy.copy", "__deepcopy__": "copy.deepcopy"}.get(hook, "unpickled")
    return Proof(
        "keeps_its_field",
        act=f"copied = {route}(original)",
        check="assert hasattr(copied, $field)",
        values={"field": field},
    )


def _swallowed(
    cls: SourceClass, field: str, scenario: tuple[Action, ...]
) -> Iterator[tuple[Function, ast.ExceptHandler]]:
    names = {field, *(reader.name for reader in fields.readers(cls, field) if _is_private(reader))}
    for method in _users(cls, field):
        handler = catch_all_around(method, names)
        if handler is None or (only_goes_on(handler) and _is_dropped_on_purpose(cls, field)):
            continue
        paths = simulate(cls, CONSTRUCT, scenario, use(method, field)).paths
        fills = (fill.field for path in paths for fill in path.events_of(Filled))
        missed = (path for path in paths if Missed(field) in path.events_of(Missed))
        if field not in fills and any(not path.guesses for path in missed):
            yield method, handler


def _is_dropped_on_purpose(cls: SourceClass, field: str) -> bool:
    """Whether `__getstate__` names the field, its class lists it, or it saves nothing at all."""
    hook = cls.find_source("__getstate__")
    name = spelling(cls, field).removeprefix("self.")
    owner = hook and hook.owner
    if not isinstance(owner, SourceClass) or not hook or not hook.function:
        return False
    if {"super", *hook.function.parameters}.isdisjoint(map(dotted_name, hook.function.nodes)):
        return True
    listed = (
        statement
        for used in hook.function.own_attributes
        for statement in owner.body.statements_about(used)
    )
    texts = (getattr(node, "value", None) for statement in listed for node in walk(statement))
    return usage.quotes(hook.function, name) or usage.quotes(hook.function, field) or name in texts


def _suspected(cls: SourceClass, scenario: tuple[Action, ...]) -> list[Lacks]:
    """Most classes lose nothing, which shows without running a constructor."""
    only_inherits = inherits_hooks(cls) and len(cls.bases) == 1
    constructed = fields.constructed_fields(cls, helpers=True) if only_inherits else ()
    if only_inherits and not any(_is_at_stake(cls, field) for field in constructed):
        return []
    suspected = simulate(cls, BUILT, scenario).events(Lacks)
    suspected = [lack for lack in suspected if fields.is_field(cls, lack.field)]
    if only_inherits:
        suspected = [lack for lack in suspected if _is_at_stake(cls, lack.field)]
    return list(dict.fromkeys(suspected))


def _is_lost(cls: SourceClass, lack: Lacks, scenario: tuple[Action, ...]) -> bool:
    lacks = simulate(cls, CONSTRUCT, scenario).events(Lacks)
    return lack in lacks and not _original_may_lack(cls, lack)


def _failures(
    cls: SourceClass, lacks: list[Lacks], scenario: tuple[Action, ...]
) -> Iterator[tuple[Lacks, Failure]]:
    for lack in lacks:
        is_lost = _users(cls, lack.field) and _is_lost(cls, lack, scenario)
        may_fail = partial(_may_fail, cls, lack, scenario)
        for method in _users(cls, lack.field, through=may_fail) if is_lost else ():
            for failure in simulate(cls, CONSTRUCT, scenario, use(method, lack.field)).failures:
                is_suspect = _is_caused_by(failure, lack) and _is_always_set(cls, lack.field)
                if is_suspect and _works_on_original(cls, method, lack):
                    yield lack, failure


def _may_fail(
    cls: SourceClass, lack: Lacks, scenario: tuple[Action, ...], helper: Function
) -> bool:
    """One that makes the field anew spares trying each of its callers."""
    paths = simulate(cls, CONSTRUCT, scenario, use(helper, lack.field)).paths
    fails = any(path.failure and _is_caused_by(path.failure, lack) for path in paths)
    return fails or helper.is_generator  # which only a caller sets going


def _is_at_stake(cls: SourceClass, field: str) -> bool:
    """Whether a subclass sets a field that is read, or reads one. Its base reports the rest."""
    users = _users(cls, field) if usage.uses(cls, spelling(cls, field)[5:]) else []
    is_own = any(method.scope.owner is cls for method in users)
    return is_own or (bool(users) and not fields.is_field(cls.bases[0], field))


def _original_may_lack(cls: SourceClass, lack: Lacks) -> bool:
    if not all(_sets(lack.field, path) for path in simulate(cls, CONSTRUCT).paths):
        return True
    if not lack.is_none:
        return bool(cls.find(lack.field))
    others = (store for store in fields.stores(cls, lack.field) if store.method.name not in _HOOKS)
    may_be_none = any(getattr(store.value, "value", True) is None for store in others)
    return may_be_none or field_types.field_type(cls, lack.field).may_be_none


def _is_always_set(cls: SourceClass, field: str) -> bool:
    """This may take every path of the constructor, so it is asked last."""
    return always(cls, partial(_sets, field), CONSTRUCT)


def _sets(field: str, path: Path) -> bool:
    return all(field in made.fields for made in path.events_of(Made))


def _users(
    cls: SourceClass, field: str, through: Callable[[Function], bool] = bool
) -> list[Function]:
    """The methods that callers may use, and that read the field, if only through a private one."""
    ignored = "__del__", "__getattr__"
    readers = [reader for reader in fields.readers(cls, field) if reader.name not in ignored]
    callers = (
        caller
        for helper in filter(_is_private, readers)
        for caller in fields.readers(cls, helper.name)
        if not _is_private(caller) and through(helper)
    )
    return [method for method in dict.fromkeys([*readers, *callers]) if not _is_private(method)]


def _is_private(method: Function) -> bool:
    return method.name.startswith("_") and not method.name.endswith("__")


def _is_caused_by(failure: Failure, lack: Lacks) -> bool:
    if failure.phase != "use" or failure.is_explicit or failure.trace.hooks or not failure.trace:
        return False
    return is_on_none(failure, lack.field) if lack.is_none else failure.missing == lack.field


def _works_on_original(cls: SourceClass, method: Function, lack: Lacks) -> bool:
    run = thoroughly if lack.is_none else simulate  # every path has been seen to set the field
    failures = run(cls, CONSTRUCT, use(method, lack.field)).failures
    return not any(_is_caused_by(failure, lack) for failure in failures)


def _loads(method: Function, field: str) -> bool:
    used = (node for node in method.nodes if isinstance(node, ast.Attribute))
    loaded = (method.scope.mangle(node.attr) for node in used if isinstance(node.ctx, ast.Load))
    is_augmented = any(
        isinstance(node, ast.AugAssign) and getattr(node.target, "attr", "") == field
        for node in method.nodes
    )
    return field in loaded or is_augmented or usage.quotes(method, field)


def _lost_by_array(cls: SourceClass) -> Iterator[Problem]:
    new = cls.own_method("__new__")
    is_saved = any(map(cls.find_source, _HOOKS)) or patches.is_reduced_elsewhere(cls)
    if new is None or is_saved or cls.unknown_bases:
        return
    for store in fields.stored_by(new):
        names = (getattr(node, "id", "") for node in walk(store.value or ast.Pass()))
        users = (
            reader
            for reader in fields.readers(cls, store.name)
            if reader.name != "__array_finalize__" and not reader.is_handed_class
            if _loads(reader, store.name)
        )
        member = cls.find(store.name)
        is_given = not set(names).isdisjoint(store.method.parameters[2:])
        default = getattr(member and member.symbol, "value", None)
        is_field = member is None or isinstance(default, ast.Constant)
        if is_given and is_field and (user := next(users, None)):
            field = spelling(cls, store.name)
            yield Problem(
                f"an unpickled `{cls.name}` has lost the value of `{field}`, which "
                f"`{user.name}` reads",
                cls.module.span(store.value or store.method.node),
                [_ARRAY_ONLY],
                advice="add the field to the state in `__reduce__`, and restore it in "
                "`__setstate__`",
                subject=store.name,
                cause=store.method,
                proof=Proof(
                    "keeps_its_field",
                    prepare="setattr(original, $field, 'kept')",
                    act="copied = unpickled(original)",
                    check="assert getattr(copied, $field, None) == 'kept'",
                    error="AttributeError",
                    text=store.name,
                    values={"field": store.name},
                ),
                shows_on="copy",
            )
            return
