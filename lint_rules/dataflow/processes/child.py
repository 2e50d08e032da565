"""For one start: what the parent has run before it, and what the child runs."""

import ast
from collections.abc import Iterator, Sequence
from itertools import chain

from lint_rules.dataflow import helpers, parts, reaching, sinks, start_methods
from lint_rules.dataflow.places import Place, excludes, guards
from lint_rules.dataflow.processes import effects, main_guard, mocks, state
from lint_rules.dataflow.processes.effects import Effect
from lint_rules.dataflow.processes.reach import Reach, reach
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.memo import memoised

_MAX_PARTIALS = 3  # one within another
LOG_SETTERS = {"addHandler", "setLevel", "basicConfig", "dictConfig", "fileConfig", "install"}


def child_of(call: SinkCall) -> "Child | None":
    """None for a task of a pool whose origin is unknown."""
    if call.sink.starts:
        method = call.start_method or start_methods.DEFAULT
        return Child(call._replace(start_method=method), call)
    made = Tracer().sole(call.pool).expression if call.pool else None
    maker = sinks.sink_call(made) if made and isinstance(made.node, ast.Call) else None
    if maker is None or not maker.sink.starts:
        return None
    return Child(call._replace(start_method=maker.start_method), maker)


class Child:
    def __init__(self, call: SinkCall, maker: SinkCall) -> None:
        self.call = call  # with its pool's start method
        self.maker = maker  # of the pool, or the call itself

    # The parent's side.

    @lazy
    def before(self) -> Reach:
        """What the parent has surely been able to run, and an import does not."""
        earlier = (found for at in self._anchors for found in (*self._patches(at), *_before(at)))
        calls = ((at, state.call_of(at)) for at in self._tasks_made if at)
        making = (Effect("run", at, function=call.function) for at, call in calls if call)
        return reach(chain(making, filter(self._goes_with_task, earlier)), only_sure=True)

    def _goes_with_task(self, effect: Effect) -> bool:
        """False in one branch of a test, if another branch makes what the child runs."""
        tests = guards(effect.at.place)
        made = self._tasks_made if tests else []
        return not made or not all(at and excludes(tests, guards(at.place)) for at in made)

    @lazy
    def _tasks_made(self) -> list[Expression | None]:
        """The call that makes each. None for a function."""
        tracer = Tracer()
        sources = (source for at in self.callables for source in tracer.trace(at))
        runnable = (source for source in sources if source.symbol or tracer.class_of(source))
        return [one.expression if isinstance(one.node, ast.Call) else None for one in runnable]

    @lazy
    def patched(self) -> set[str]:
        """The names that a test on the way replaces."""
        writes = (write for at in self._anchors for write in self._patches(at))
        return {write.state.name for write in writes if write.state}

    def _patches(self, anchor: Expression) -> list[Effect]:
        """A test takes one path, so they count only if that is seen to get to the start."""
        patches = mocks.in_force(anchor.place)
        return patches if patches and helpers.is_made(self.call) else []

    @property
    def _anchors(self) -> list[Expression]:
        """From the outside in. A `Pool` has its workers from the moment that it is made."""
        links = self.call.links
        if self.call.sink.starts or self.maker.sink.started_by:
            return links
        makers = self.maker.site.with_callers[::-1]
        scopes = [link.place.scope for link in links]
        outer = makers[0].place.scope
        return [*links[: scopes.index(outer)], *makers] if outer in scopes else makers

    # The child's side.

    @lazy
    def callables(self) -> list[Expression]:
        """What it is given to run."""
        whole = (value for value in self.call.sent if not isinstance(value.node, ast.Starred))
        return [self.call.task] if self.call.task else list(whole)

    @lazy
    def sure(self) -> Reach:
        return _reach_of(self.call.module, self._runs)

    @property
    def tasks(self) -> list[Function]:
        return [run.function for run in self._runs if run.function]

    @lazy
    def _runs(self) -> tuple[Effect, ...]:
        return tuple(run for at in self.callables for run in _runs(at, self.call.sink.runs))

    @lazy
    def possible(self) -> Reach:
        """With all that may set it up: an initializer, another task, a hook of what is sent."""
        given, library = [*self.callables, *self.call.sent, *self.maker.sent], self.call.links[-1]
        named = (found for at in (*given, library.called) for found in _named_in(at))
        own = effects.may_run(library.place.scope.enclosing_class, library, is_made=True)
        runs = (run for at in given for run in _runs(at, self.call.sink.runs))
        by_pool = {} if self.call.sink.starts else _run_by_pools(library.place.scope.module)
        others = by_pool.get(self.maker.site.node, ())
        return reach(chain(runs, named, own, others), only_sure=False)

    @lazy
    def on_import(self) -> Reach:
        """What the files on either side do when the child imports them."""
        near = [link.place.scope.module for link in self.call.links]
        near += (function.module for function in self.sure.functions)
        near += (function.module for function in self.before.functions)
        return _importing(self.call.module, frozenset(near))

    @property
    def has_unknown_initializer(self) -> bool:
        initializer, tracer = self.maker.initializer, Tracer()
        if initializer is None or all(source.is_none for source in tracer.trace(initializer)):
            return False
        if _gives_nothing(initializer):  # `initializer=set_up()`, which the parent has run
            return False
        is_library = (
            tracer.name_of(source) == "signal.signal" for source in tracer.trace(initializer)
        )
        return not any(_runs(initializer, ["__call__"])) and not all(is_library)


@memoised
def _run_by_pools(module: Module) -> dict[ast.expr | None, list[Effect]]:
    """The tasks of each pool, by the call that makes it."""
    found: dict[ast.expr | None, list[Effect]] = {}
    for call in sinks.direct_calls(module):
        if call.task and call.pool:
            runs = *_runs(call.task, call.sink.runs), *_named_in(call.task)
            found.setdefault(Tracer().sole(call.pool).node, []).extend(runs)
    return found


def _gives_nothing(at: Expression) -> bool:
    call = state.call_of(at) if isinstance(at.node, ast.Call) else None
    if call is None or call.function.name == "__init__" or call.function.decorator_names:
        return False
    return not any(isinstance(node, ast.Return) and node.value for node in call.function.nodes)


@memoised
def _reach_of(module: Module, runs: tuple[Effect, ...]) -> Reach:
    return reach(runs, only_sure=True)


def _runs(at: Expression, methods: Sequence[str], depth: int = 0) -> Iterator[Effect]:
    """What comes by pickle is a copy, so none of the arguments is a global of the child."""
    tracer = Tracer()
    for source in tracer.trace(at):
        if isinstance(source.node, ast.Call) and tracer.maker_of(source) == "functools.partial":
            if source.expression and source.node.args and depth < _MAX_PARTIALS:
                yield from _runs(source.expression.at(source.node.args[0]), methods, depth + 1)
            continue
        functions = [source.symbol]
        if isinstance(source.symbol, SourceClass):
            functions = [source.symbol.attribute("__init__")]
        elif cls := tracer.class_of(source):
            functions = list(map(cls.attribute, methods))
        for function in functions:
            if isinstance(function, Function) and not function.module.is_library:
                yield Effect("run", at, function=_undecorated(at, function))


def _undecorated(at: Expression, function: Function) -> Function:
    """The tracer gives a decorator's wrapper, which calls what the name is defined as."""
    named = at.place.scope.resolve(at.node) if function.is_local else None
    return named if isinstance(named, Function) else function


def _named_in(at: Expression) -> Iterator[Effect]:
    """The functions and classes that a value is or holds."""
    tracer = Tracer()
    for source in (*tracer.trace(at), *parts.contents(tracer, at)):
        yield from effects.may_run(source.symbol, at)
        yield from effects.may_run(tracer.class_of(source.owner or source), at, is_made=True)


def _before(anchor: Expression) -> Iterator[Effect]:
    place, scope = anchor.place, anchor.place.scope
    method, cls = scope.owner, scope.enclosing_class
    if isinstance(method, Function) and isinstance(cls, SourceClass) and method.is_handed_instance:
        built_by = cls.attribute("__init__")
        if isinstance(built_by, Function) and built_by is not method:
            yield from () if built_by.module.is_library else effects.of_function(built_by)
    for earlier, found in _setting_up(scope):
        if not earlier.precedes(place):
            break
        if reaching.leads_to(earlier, place):
            yield from found
    if isinstance(anchor.node, ast.Call) and (scope.owner or main_guard.is_guarded(place)):
        for node in helpers.given_to(anchor):
            yield from effects.of_node(place, node)


@memoised
def _setting_up(scope: Scope) -> list[tuple[Place, list[Effect]]]:
    """The statements that only a parent runs, with what each may change."""
    places = (at for at in effects.statements(scope) if scope.owner or main_guard.is_guarded(at))
    usual = (place for place in places if not (place.branch and place.branch.is_handler))
    listed = ((place, list(filter(_may_change, effects.of_statement(place)))) for place in usual)
    return [(place, found) for place, found in listed if found]


def _may_change(effect: Effect) -> bool:
    if effect.kind == "call":
        return effect.is_sure and effect.called in LOG_SETTERS
    return effect.is_sure and effect.kind != "read"


@memoised
def _importing(keeper: Module, near: frozenset[Module]) -> Reach:
    modules = near.union(*map(start_methods.run_before, near))
    ordered = sorted(modules, key=lambda module: module.source.path)
    return reach((found for module in ordered for found in _on_import(module)), only_sure=True)


@memoised
def _on_import(module: Module) -> list[Effect]:
    places = (
        place for place in effects.statements(module.scope) if place.block.keyword != "import"
    )
    unguarded = (place for place in places if not main_guard.is_guarded(place))
    return [effect for place in unguarded for effect in effects.of_statement(place)]
