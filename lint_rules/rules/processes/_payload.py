"""Looking through what a call sends, for something that pickle refuses."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from lint_rules.dataflow import pickling, reaching, sinks
from lint_rules.dataflow.reaching import Place
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Origin, Tracer
from lint_rules.models import value_models
from lint_rules.models.value_models import ValueModel
from lint_rules.rules.pickling import unpicklable_field
from lint_rules.rules.rule import Step, spelling
from lint_rules.semantic import fields, patches, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Definition, Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.symbolic.traces import CallTrace
from lint_rules.syntax.trees import dotted_name, walk

if TYPE_CHECKING:
    from lint_rules.symbolic.scenarios import Action, Unpicklable

MAX_DEPTH = 6  # of things within things
TOP_LAMBDA = value_models.LAMBDA._replace(error="PicklingError: Can't pickle <function <lambda>>")
_PASSED_ON = value_models.VALUE_MODELS["socket.socket"]  # `multiprocessing` knows how to send one
_RENAMERS = ("__qualname__", "update_wrapper", "wraps")


class PicklingFailure(NamedTuple):
    model: ValueModel
    steps: tuple[Step, ...]  # from the argument to where the thing is made
    holder: str = ""  # such as "`Job` holds a lock in `self.lock`"


class Payload:
    def __init__(self, sink_call: SinkCall) -> None:
        self._sink_call = sink_call
        self._tracer = Tracer()
        self._depth = 0

    def refusal(
        self, node: ast.expr, place: Place, only_items: bool = False
    ) -> PicklingFailure | None:
        follow = self._tracer.items if only_items else self._tracer.trace
        return self._first(list(follow(node, place)))

    @property
    def limit(self) -> str:
        """The limit on effort that has been reached, if any."""
        return self._tracer.limit

    def _first(self, origins: list[Origin]) -> PicklingFailure | None:
        """One failing branch is enough, but assignments in no known order all have to fail."""
        if self._depth > MAX_DEPTH:
            self._tracer.limit = f"what is sent is nested more than {MAX_DEPTH} deep"
            return None
        self._depth += 1
        found = [(each, self._of(each)) for each in origins if not each.is_none]
        self._depth -= 1
        is_unanimous = all(refusal for _, refusal in found)
        is_inevitable = is_unanimous and len(found) == len(origins)
        for origin, refusal in found:
            is_sure = is_unanimous or not origin.has_alternatives
            if refusal and is_sure and (is_inevitable or not self._may_be_avoided(origin)):
                return refusal
        return None

    def _may_be_avoided(self, origin: Origin) -> bool:
        """Whether what chooses it has a say in whether it is sent, too."""
        if not origin.tests:
            return False
        others = [*reaching.tests_before(self._sink_call.place), self._sink_call.workers]
        deciding = _variables(each for each in others if each and each not in origin.tests)
        return not deciding.isdisjoint(_variables(origin.tests))

    def _of(self, origin: Origin) -> PicklingFailure | None:
        node, place, symbol = origin[:3]
        if origin.owner:
            return self._of_method(origin, origin.owner)
        if isinstance(symbol, Definition):
            return _of_definition(symbol)
        if cls := self._tracer.class_of(origin):
            return self._of_instance(origin, cls)
        if node is None or place is None:
            return None
        if model := self._value_model(origin):
            module = place.scope.module
            made = Step(module.quote(node), module.span(node), hop=True)
            return PicklingFailure(model, (made,)) if self._is_refused(model) else None
        return next(
            filter(None, (self.refusal(*each) for each in self._parts(origin, place))), None
        )

    def _value_model(self, origin: Origin) -> ValueModel | None:
        if isinstance(origin.node, ast.Lambda) and origin.place:
            scope = origin.place.scope
            is_local = scope.owner and (not scope.is_class or scope.owner.is_local)
            return None if _renames(scope) else value_models.LAMBDA if is_local else TOP_LAMBDA
        if isinstance(origin.node, ast.GeneratorExp):
            return value_models.GENERATOR
        maker = sinks.standard_name(self._tracer, self._tracer.callee(origin))
        return value_models.VALUE_MODELS.get(maker)

    def _is_refused(self, model: ValueModel) -> bool:
        is_inherited = model == value_models.PROCESS_LOCK and not self._sink_call.sink.always
        return bool(model.error) and model != _PASSED_ON and not is_inherited

    def _parts(self, origin: Origin, place: Place) -> Iterator[tuple[ast.expr, Place, bool]]:
        match origin.node:
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                parts = items
            case ast.Dict(values=items):
                parts = items
            case ast.ListComp(elt=item) | ast.DictComp(value=item):
                parts = [item]
            case ast.Call(args=given, keywords=named):
                maker = name_of(self._tracer.callee(origin).symbol)
                parts = [each.value for each in named] if maker in _KEEP_ARGUMENTS else []
                parts = [*given[: _KEEP_ARGUMENTS.get(maker, 0)], *parts]
            case _:
                parts = []
        for part in parts:
            yield (
                (part.value, place, True) if isinstance(part, ast.Starred) else (part, place, False)
            )

    def _of_method(self, origin: Origin, owner: Origin) -> PicklingFailure | None:
        method = origin.symbol
        is_bound = isinstance(method, Function) and not method.block.decorator_names
        refusal = self._of(owner) if is_bound else None
        step = Step(
            f"`{getattr(method, 'name', '')}` is a bound method, and takes its object along"
        )
        return refusal and refusal._replace(steps=(step, *refusal.steps))

    def _of_instance(self, origin: Origin, cls: SourceClass) -> PicklingFailure | None:
        if cls.unknown_bases or patches.is_reduced_elsewhere(cls):
            return None
        if cls.is_local:
            is_by_name = not any(map(cls.find_source, (*patches.REDUCERS, "__new__")))
            refusal = _of_definition(cls) if is_by_name else None
            return refusal and refusal._replace(model=value_models.LOCAL_INSTANCE)
        subclasses = cls.subclasses if origin.receiver else ()
        if any(each.own(hook) for each in subclasses for hook in pickling.HOOKS):
            return None
        return self._of_state(origin, cls)

    def _of_state(self, origin: Origin, cls: SourceClass) -> PicklingFailure | None:
        from lint_rules.symbolic.scenarios import CONSTRUCT, construct_with, hold

        given = dict(self._arguments(origin))
        start = CONSTRUCT if origin.receiver else construct_with(*self._known(given, origin))
        put = dict(self._assigned(cls)) if origin.receiver else {}
        holds = [hold(field, each and each.model) for field, each in put.items()]
        for field, model, trace in self._held(cls, start, *holds):
            cause = put.get(field)
            if not self._is_refused(model) or not (cause or self._stays(origin, cls, field, trace)):
                continue
            cause = cause or next((each for each in given.values() if _is_of(each, model)), None)
            if _is_told(cls) and not cause:
                return None
            held = f"in `{spelling(cls, field)}`" if field else "in its state"
            steps = cause.steps if cause else trace.steps()
            return PicklingFailure(model, (*steps,), f"`{cls.name}` holds {model.noun} {held}")
        return None

    def _held(self, cls: SourceClass, *steps: Action) -> list[Unpicklable]:
        """Where a test comes before the call, only what it holds on every path."""
        from lint_rules.symbolic.scenarios import DUMP, WRITE, Unpicklable, simulate, thoroughly

        result = simulate(cls, *steps, DUMP, WRITE)
        held = result.events(Unpicklable)
        if held and (reaching.tests_before(self._sink_call.place) or self._sink_call.workers):
            if (result := thoroughly(cls, *steps, DUMP, WRITE)).is_cut:
                return []
            written = (path for path in result.paths if path.phase == "write")
            each_path = [{each.field for each in path.events_of(Unpicklable)} for path in written]
            return [each for each in held if all(each.field in names for names in each_path)]
        return held

    def _arguments(
        self, origin: Origin
    ) -> Iterator[tuple[ast.expr | ast.keyword, PicklingFailure | None]]:
        if isinstance(origin.node, ast.Call) and origin.place:
            for each in origin.node.args:
                yield each, self.refusal(each, origin.place)
            for keyword in origin.node.keywords:
                yield keyword, self.refusal(keyword.value, origin.place) if keyword.arg else None

    def _known(
        self, given: dict[ast.expr | ast.keyword, PicklingFailure | None], origin: Origin
    ) -> Iterator[tuple[str, ValueModel | tuple[object] | None]]:
        for argument, refusal in given.items():
            key, node = "*" * isinstance(argument, ast.Starred), argument
            if isinstance(argument, ast.keyword):
                key, node = argument.arg or "**", argument.value
            constant = (node.value,) if isinstance(node, ast.Constant) else None
            yield key, refusal.model if refusal else constant

    def _assigned(self, cls: SourceClass) -> Iterator[tuple[str, PicklingFailure | None]]:
        """The fields whose value at the call is known: its pool, and what its method has set."""
        call, place = self._sink_call[:2]
        pool = getattr(call.func, "value", None)
        if isinstance(pool, ast.Attribute) and usage.is_receiver(pool.value, place.scope):
            field = place.scope.mangle(pool.attr)
            if fields.stores(cls, field) and (refusal := self.refusal(pool, place)):
                yield field, refusal
        method = place.scope.owner
        if isinstance(method, Function) and method.scope.owner is cls:
            for field in dict.fromkeys(each.name for each in fields.stored_by(method)):
                spelled = spelling(cls, field).replace("self", method.parameters[0], 1)
                binds = reaching.reaching(spelled, place)
                if binds and reaching.ON_ENTRY not in binds:
                    found = [
                        self.refusal(value, at) if at and value else None for at, value, *_ in binds
                    ]
                    yield field, found[0] if all(found) else None

    def _stays(self, origin: Origin, cls: SourceClass, field: str, trace: CallTrace) -> bool:
        """Whether what the constructor puts in a field is there at the call."""
        place = self._sink_call.place
        makers = {frame.function for frame in trace}
        others = (each for each in fields.stores(cls, field) if each.method not in makers)
        if any(each.method.name not in (*fields.CONSTRUCTORS, "__setstate__") for each in others):
            return False
        name = spelling(cls, field).removeprefix("self.")
        if usage.sets_on_others(place.scope.module, field) or _removes(place.scope, name):
            return False
        return not origin.receiver or not _comes_later(trace, place)


_KEEP_ARGUMENTS = {"functools.partial": 99, "collections.defaultdict": 1, "builtins.dict": 0}
"""With how many of the positional ones."""


def _is_of(refusal: PicklingFailure | None, model: ValueModel) -> bool:
    return refusal is not None and refusal.model == model


def _is_told(cls: SourceClass) -> bool:
    """Whether LW411 reports the class."""
    checked = (each for each in cls.lineage if not each.module.is_library)
    return any(True for each in checked for _ in unpicklable_field.check(each))


def _of_definition(code: Definition) -> PicklingFailure | None:
    if not code.is_local or usage.is_rebound(code.module, code.name) or _renames(code.scope):
        return None
    if code.block.decorator_names and not (isinstance(code, SourceClass) and code.is_record):
        return None
    if isinstance(code, SourceClass) and (code.unknown_bases or code.any_base(patches.metaclass)):
        return None
    around = code.symbol.rpartition(".")[0]
    step = Step(f"`{code.name}` is defined inside `{around}`", code.module.header(code.block.head))
    return PicklingFailure(
        value_models.LOCAL_CLASS if code.is_class else value_models.LOCAL_FUNCTION, (step,)
    )


def _renames(scope: Scope) -> bool:
    """Whether it may give a function a name under which pickle finds it."""
    words = [*_RENAMERS, *(new for new, old in scope.module.aliases.items() if old in _RENAMERS)]
    for place in reaching.places_with(scope, *words, nested=False):
        for node in walk(place.part):
            name = scope.module.unalias(dotted_name(node)).rpartition(".")[2]
            is_read = name == "__qualname__" and isinstance(getattr(node, "ctx", None), ast.Load)
            if name in _RENAMERS and not is_read and isinstance(node, ast.expr):
                return True
    return False


def _removes(scope: Scope, name: str) -> bool:
    """Whether its file deletes an attribute of that name, or the scope quotes the name."""
    for node in usage.nodes_with(scope.module, name):
        if isinstance(node, ast.Attribute) and node.attr == name and isinstance(node.ctx, ast.Del):
            return True
    return scope.owner is not None and usage.quotes(scope.owner, name)


def _comes_later(trace: CallTrace, place: Place) -> bool:
    """Whether the constructor may get to the call before it has made the thing."""
    method = place.scope.owner
    for frame in trace:
        if frame.function and frame.at and method:
            calls = (
                node for node in frame.function.nodes if getattr(node, "attr", "") == method.name
            )
            sites = walk(place.part) if frame.function is method else calls
            at = frame.at.lineno, frame.at.col_offset
            rows = [(n.lineno, n.col_offset) for n in sites if isinstance(n, ast.expr)]
            if (
                rows
                and min(rows) < at
                and not (method.name == "__init__" and frame.function is not method)
            ):
                return True
    return False


def _variables(tests: Iterable[ast.expr]) -> set[str]:
    """The last names of what they read, so that `workers` and `self.workers` are one."""
    nodes = [node for test in tests for node in walk(test)]
    skipped = {node.func for node in nodes if isinstance(node, ast.Call)}
    skipped |= {
        node.value for node in nodes if isinstance(node, ast.Attribute) and node not in skipped
    }
    read = (node for node in nodes if node not in skipped)
    return {getattr(node, "attr", None) or getattr(node, "id", "") for node in read} - {""}
