"""Why a class is expected to survive, though nothing says that it must, and what spoils it."""

import ast
import os
from collections.abc import Iterator
from itertools import chain

from lint_rules.dataflow import sent
from lint_rules.dataflow.places import imports
from lint_rules.models.value_models import GENERATOR, KINDS, VALUE_MODELS, Transport
from lint_rules.rules import _calls, expected, survival
from lint_rules.rules.pickling import _holding, _storing
from lint_rules.rules.pickling._holding import Holding
from lint_rules.rules.rule import Step
from lint_rules.semantic import fields, kinds, usage
from lint_rules.semantic.classes import Class, SourceClass, classes_in
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.semantic.publicity import is_public
from lint_rules.semantic.scope import Module
from lint_rules.symbolic import saving
from lint_rules.symbolic.results import ANY_ARGUMENTS
from lint_rules.syntax.memo import memoised

_LENIENT = ("cloudpickle", "dill")  # which take a closure, so that it may be there on purpose
_WEAK_REFERENCE = KINDS["weak reference"]


def holdings(cls: SourceClass) -> Iterator[tuple[Step, Holding]]:
    """What its own code stores, with the reason why that matters."""
    is_apart = cls.derives_from(*VALUE_MODELS, "builtins.type", "builtins.BaseException")
    if is_apart or cls.unknown_bases or survival.why_pickled(cls):
        return
    for why, holding in chain(_sent_by_itself(cls), _like_neighbours(cls), _needless(cls)):
        if not _fails_in_sight(cls, holding.field):
            yield why, holding


def _own(cls: SourceClass, by: Transport = "spawn") -> Iterator[Holding]:
    """What it stores itself, and never clears."""
    stored = _storing.stored(cls, survival.why_pickled, by, is_thorough=False)
    for holding in chain(_built(cls, by), stored):
        is_own = _is_made_within(cls, holding) or fields.own_stores(cls, holding.field)
        storer = {cls.own_method(holding.method)}
        if is_own and holding.field and not _storing.is_cleared(cls, holding.field, storer):
            yield holding


def _made_within(cls: SourceClass) -> Iterator[Holding]:
    """Of those, what its own code spells out. With a generator it is an iterator, and no value."""
    held = (holding for holding in _own(cls) if holding.failure.model is not GENERATOR)
    return (holding for holding in held if _is_made_within(cls, holding))


@memoised
def _built(cls: SourceClass, by: Transport) -> list[Holding]:
    is_likely = _holding.builds_unpicklable(cls)
    return list(_holding.once_built(cls, survival.why_pickled, by)) if is_likely else []


def _is_made_within(cls: SourceClass, holding: Holding) -> bool:
    origin, module = holding.failure.origin.span, cls.module
    if origin is None or origin.path != module.source.path:
        return False
    following = (block.row for block, _ in cls.scope.blocks if block.row > cls.block.row)
    return cls.block.row <= origin.row < next(following, origin.row + 1)


def _fails_in_sight(cls: SourceClass, field: str) -> bool:
    """Whether a call in its file has the finding."""
    paths = (failing.failure.path for failing in _calls.failing_calls(cls.module))
    return any(name == field and cls in holder.lineage for path in paths for holder, name in path)


def _sent_by_itself(cls: SourceClass) -> Iterator[tuple[Step, Holding]]:
    """A method of its own, or of a base, copies or pickles `self`."""
    for base in cls.lineage:
        for method, call in sent.calls_on_self(base.module):
            is_had = getattr(cls.find(method.scope.mangle(method.name)), "function", None) is method
            if method.scope.owner is base and is_had and not saving.has_own_way(cls, call.sink.by):
                verb = "copies" if call.sink.by == "deepcopy" else "pickles"
                why = Step(f"`{method.symbol}` {verb} it: `{call.site.quoted}`", call.site.span)
                held = _own(cls, call.sink.by)
                yield from ((why, one) for one in held if not usage.uses(method, one.field))


def _like_neighbours(cls: SourceClass) -> Iterator[tuple[Step, Holding]]:
    """A class with a pickle hook, in its folder or that of its base, is its sibling or holds it."""
    bases = [
        base
        for base in cls.bases[:1]
        if isinstance(base, SourceClass) and not (base.module.is_library or base.is_mixin_by_name)
    ]
    origins, asker = cls.module.origins, cls.module.source.path
    folders = dict.fromkeys(os.path.dirname(kin.module.source.path) for kin in (cls, *bases))
    for source in (source for folder in folders for source in origins.with_hooks(folder, asker)):
        is_named = any(source.entry.may_name(kin.name) for kin in (cls, *bases))
        module = origins.load(source.path, asker) if is_named else None
        for other, hook in _hooked(module) if isinstance(module, Module) else ():
            if bases and other.bases[:1] == bases and is_public(cls):
                claim = f"`{other.name}`, another `{bases[0].name}`, has a `{hook}`"
                why = Step(f"{claim}, so these are meant to be pickled", other.place_of(hook))
                yield from ((why, holding) for holding in _made_within(cls))
            for field, span in kinds.fields_holding(other, [cls, *bases]):
                claim = f"`{other.name}` has a `{hook}`, and may hold one in `self.{field}`"
                for holding in _made_within(cls):
                    if saving.saves(other, ANY_ARGUMENTS, field, holding.failure.model):
                        yield Step(claim, span), holding


@memoised
def _hooked(module: Module) -> list[tuple[SourceClass, str]]:
    """Its classes with a pickle hook of their own, unless one of their hooks refuses."""
    found = []
    for cls in classes_in(module):
        hooks = list(filter(None, map(cls.own_method, PICKLE_HOOKS)))
        if hooks and not any(ast.Raise in map(type, hook.statements) for hook in hooks):
            found.append((cls, hooks[0].name))
    return found


def _needless(cls: SourceClass) -> Iterator[tuple[Step, Holding]]:
    """Of the siblings in a file that fill one field in this way, the first stands for all."""
    if (found := _first_needless(cls)) and (
        not cls.lineage[1:] or _first_fillers(cls.module)[cls.bases[0], found[1].field] is cls
    ):
        yield found


@memoised
def _first_fillers(module: Module) -> dict[tuple[Class, str], SourceClass]:
    """By their first base, and the field."""
    heirs = (cls for cls in reversed(list(classes_in(module))) if cls.lineage[1:])
    return {(cls.bases[0], found[1].field): cls for cls in heirs if (found := _first_needless(cls))}


@memoised
def _first_needless(cls: SourceClass) -> tuple[Step, Holding] | None:
    """It is passed around as a value, and holds what it could do without."""
    if not expected.may_be_expected(cls) or survival.why_pickled(cls):
        return None
    reason = kinds.why_value(cls) or kinds.why_function(cls) or kinds.why_numerical(cls)
    why = why_passed_around(cls, reason)
    if why is None or not all(_is_needless(cls, one) for one in _built(cls, "spawn")):
        return None
    return next(((why, one) for one in _made_within(cls) if _is_needless(cls, one)), None)


def _is_needless(cls: SourceClass, holding: Holding) -> bool:
    """A weak reference marks a part of something live. Only numerical code saves that whole."""
    model = holding.failure.model
    return bool(kinds.why_numerical(cls)) if model is _WEAK_REFERENCE else model.is_needless


def why_passed_around(cls: SourceClass, reason: str) -> Step | None:
    if not reason or cls.module.is_library or kinds.is_resource(cls) or not is_public(cls):
        return None
    if any(imports(base.module, pickler) for base in cls.lineage for pickler in _LENIENT):
        return None
    return Step(f"`{cls.name}` is public and {reason}, so its users are apt to pickle it")


def why_handed_on(cls: SourceClass) -> Step | None:
    """For one that a function makes. To wrap a function is what a callable class is there for."""
    reason = "" if kinds.why_function(cls) else kinds.why_value(cls)
    return survival.why_pickled(cls) or why_passed_around(cls, reason)
