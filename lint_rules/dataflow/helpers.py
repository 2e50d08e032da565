"""The project's own functions that lead to a sink, in the same file and in those that it imports."""

import ast
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from lint_rules.dataflow import conditions, reaching, sinks, values
from lint_rules.dataflow.places import Test, guards_within, sinks_in_reach
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.tracer import Tracer
from lint_rules.models.sink_models import SINKS, sink_table
from lint_rules.semantic.functions import Function
from lint_rules.semantic.origins import Origins
from lint_rules.semantic.scope import Module
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.text import Source
from lint_rules.syntax.trees import walk

MAX_HELPERS = 3  # in one file, between a call and its sink
MAX_FILES = 2  # other files on the way
MAX_SINKS_OF_HELPER = 8
_SINK_METHODS = {sink.called for sink in SINKS if sink.is_method and sink.to_process}
_SINK_METHODS -= {"__call__", "__setitem__", "append", "extend", "insert", "update", "setdefault"}

Helpers = dict[Function, list[SinkCall]]
"""For a function, the sink calls that its parameters reach."""


class _Offer(NamedTuple):
    """The words by which other files call a module's helpers."""

    definitions: set[str]  # the functions and the classes that are helpers
    methods: set[str]  # for whoever imports a class
    of_processes: set[str]  # methods again, for whoever imports anything: it may give a pool


@memoised
def sink_calls(module: Module, files: int) -> list[SinkCall]:
    """Those of sinks, and those of helpers that lead to one through so many other files."""
    imported = list(_imported_calls(module, files)) if files else []
    if files and not imported:
        return sink_calls(module, 0)
    found = latest = sinks.direct_calls(module) + imported
    for _ in range(MAX_HELPERS):
        helpers = _helpers_among(latest)
        latest = list(_calls_of(module, set(map(_word, helpers)), helpers.get))
        found = found + latest
    for helper in _helpers_among(latest):
        module.note_stop(f"`{helper.symbol}`: more than {MAX_HELPERS} helpers lead to a sink")
    return [call for call in found if reaching.is_reached(call.site.place)]


def _imported_calls(module: Module, files: int) -> Iterator[SinkCall]:
    def calls_within(function: Function) -> list[SinkCall] | None:
        home = function.module
        is_other = home is not module and not home.is_library
        return _helpers(home, files - 1).get(function) if is_other else None

    words = imported_words(module.origins, module.source, files, module.source.path)
    yield from _calls_of(module, words, calls_within)
    own = {call.site.node for call in sinks.direct_calls(module)}
    others = (site for site in sinks.sites(module, words) if site.node not in own)
    yield from filter(None, map(sinks.sink_call, others))


def imported_words(origins: Origins, source: Source, files: int, asker: str) -> set[str]:
    """Those in a file by which it may call a helper of another. It need not be outlined."""
    key = origins.key(source, asker)
    if (source, files) not in origins.memo:
        asker = key if files < MAX_FILES else asker
        origins.memo[source, files] = set(_imported_words(origins, source, files, asker))
    words: set[str] = origins.memo[source, files]
    return words


def _imported_words(origins: Origins, source: Source, files: int, asker: str) -> Iterator[str]:
    table, offered = sink_table(origins.environment.sinks), set()
    for bound, found in origins.of(source).items():
        for home, name in (origin for origin in found if origin.source.path != source.path):
            is_near = table.words_in(home.entry) - {"copy"}
            if is_near or (files > 1 and imported_words(origins, home, files - 1, asker)):
                module = origins.load(home.path, asker)
                if isinstance(module, Module) and not module.is_library:
                    definitions, methods, of_processes = _offer(module, files - 1)
                    offered |= of_processes | ({bound, name} if name in definitions else set())
                    offered |= methods if not name or name in home.entry.classes else set()
                    offered |= set() if name else definitions
    return filter(source.entry.may_name, offered - {"*"})


@memoised
def _offer(module: Module, files: int) -> _Offer:
    offer = _Offer(set(sinks.subclass_words(module)), set(), set())
    for helper, calls in _helpers(module, files).items():
        if helper.scope.is_class:
            offer.methods.add(helper.name)
            offer.of_processes.update(helper.name for call in calls if call.sink.to_process)
        if helper.name == "__init__" or not helper.scope.is_class:
            offer.definitions.add(_word(helper))
    offer.of_processes.discard("__init__")
    offer.of_processes.update(
        sink.called for sink in sinks_in_reach(module) if sink.called in _SINK_METHODS
    )
    return offer


@memoised
def _helpers(module: Module, files: int) -> Helpers:
    """A shallow copy is left to its own file: few things mind one."""
    return _helpers_among([call for call in sink_calls(module, files) if call.sink.by != "copy"])


def _word(helper: Function) -> str:
    """A constructor is called by its class's name, and a decorator by that of its factory."""
    owner = helper.scope.owner
    return (
        owner.name
        if owner and (helper.name == "__init__" or (not owner.is_class and _is_returned(helper)))
        else helper.name
    )


def _is_returned(inner: Function) -> bool:
    nodes = getattr(inner.scope.owner, "nodes", ())
    return any(
        getattr(node.value, "id", "") == inner.name for node in nodes if type(node) is ast.Return
    )


def _helpers_among(calls: list[SinkCall]) -> Helpers:
    helpers: Helpers = {}
    for call in calls:
        for function in _functions_behind(call):
            helpers.setdefault(function, []).append(call)
    return helpers


def _functions_behind(call: SinkCall) -> Iterator[Function]:
    """Those around a call whose parameters have a say in what it sends."""
    node = call.site.node
    assert isinstance(node, ast.Call)
    spread = [given.value for given in node.args if isinstance(given, ast.Starred)]
    spread += (keyword.value for keyword in node.keywords if not keyword.arg)
    tracer, found = Tracer(), set()
    for value in *call.sent, *map(call.site.at, spread), *filter(None, [call.task]):
        for source in values.contents(tracer, value, arguments=True):
            if (root := source.root) and (source.parameter or source.owner):
                found.add(root.function)
    owner = call.site.place.scope.owner
    while owner:
        if isinstance(owner, Function) and owner in found:
            yield owner
        owner = owner.scope.owner


def _calls_of(
    module: Module, words: Collection[str], within: Callable[[Function], list[SinkCall] | None]
) -> Iterator[SinkCall]:
    for site in sinks.sites(module, words) if words else ():
        tracer = Tracer()
        callee = tracer.sole(site.called)
        if call := tracer.call(site, callee):
            for inner in (within(call.function) or ())[:MAX_SINKS_OF_HELPER]:
                # The arguments may also choose the start method, or ask for no workers.
                if outer := sinks.sink_call(inner.links[-1].within(call)):
                    yield outer._replace(site=site, inner=inner, call=call)


def is_made(call: SinkCall) -> bool:
    """Whether its helpers get as far as the sink, with these arguments."""
    trace = Tracer().trace
    for link in call.links[1:]:
        tests = conditions.undecided(trace, link)
        inner = [test._replace(calls=link.calls) for test in guards_within(link.place, link.node)]
        answers = [conditions.holds(trace, test) for test in inner]
        if tests is None or False in answers:
            return False
        tests += (test for test, answer in zip(inner, answers, strict=True) if answer is None)
        if tests and not (call.sink.to_process and all(map(_is_left_to_the_user, tests))):
            return False
    return True


def _is_left_to_the_user(test: Test) -> bool:
    """Such as `jobs > 1` or `not items`, of a parameter: some run of the program meets it."""
    allowed = {"len", *getattr(test.place.scope.owner, "parameters", ())}
    for node in walk(test.node):
        match node:
            case ast.Name(name) if name in allowed:
                pass
            case ast.Constant(int() | None) | ast.Compare() | ast.BoolOp() | ast.UnaryOp():
                pass
            case ast.Call(ast.Name("len")):
                pass
            case _:
                return False
    return True
