"""Constructors that a copy or pickle hook calls, for a scenario that compares the copy."""

import ast

from lint_rules.semantic.classes import Class
from lint_rules.symbolic.interpreter.objects import attributes, instances, mappings, operators
from lint_rules.symbolic.interpreter.objects.run import Rebuilt, Run
from lint_rules.symbolic.interpreter.objects.values import (
    NONE,
    Arguments,
    Instance,
    Map,
    Ref,
    Seq,
    Unknown,
    Value,
)

REPLAYS = "replays-init"
"""The trait of a base that saves what its `__init__` is given, and calls the class with that."""


def construct(run: Run, cls: Class | None, arguments: Arguments) -> Value | None:
    """Really call the scenario's class. None if this call is not to be followed."""
    if cls is not run.cls or run.is_constructing or not instances.is_ordinary(cls):
        return None
    instance = attributes.allocate(run, cls, arguments)
    if isinstance(instance, Instance) and instance.cls is cls:
        attributes.initialize(run, instance, arguments)
    return instance


def note_call(run: Run, name: str, signature: ast.arguments, arguments: Arguments) -> None:
    """Put it in the journal if it is a hook's call of a constructor of the scenario's class."""
    if name in ("__new__", "__init__") and arguments.positional and not run.is_constructing:
        receiver = arguments.positional[0]
        if (receiver.cls if isinstance(receiver, Instance) else run.class_of(receiver)) is run.cls:
            run.journal.append(Rebuilt(signature, arguments, run.trace))


def record(owner: Class, instance: Instance, given: Arguments) -> Value:
    """The `__init__` of a base that replays it."""
    keywords = Map()
    keywords.entries = dict(given.keywords)
    positional = Seq("tuple", given.positional, given.more_positional)
    kept = positional, Unknown(kind="dict") if given.more_keywords else keywords
    instance.fields.entries.update(zip(owner.model.saves, kept, strict=True))
    return NONE


def replay(run: Run, owner: Class, instance: Instance, state: Value) -> Value:
    """Its `__setstate__`."""
    saved = operators.as_mapping(run, state).entries
    match list(map(saved.get, owner.model.saves)):
        case [Seq() as listed, Map(origin=None) as named] if run.rebuilds:
            keywords = tuple((str(key), value) for key, value in named.entries.items() if value)
            fresh = run.call(
                Ref(instance.cls), Arguments(tuple(listed.items), keywords, listed.is_open)
            )
            if isinstance(fresh, Instance):
                mappings.merge(run, instance.fields, fresh.fields)
                return NONE
    instances.lose_track(run, instance)
    return NONE
