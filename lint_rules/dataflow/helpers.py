"""The project's functions whose parameters reach a sink, and the calls of those in one file."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from lint_rules.dataflow import conditions, ingredients, reaching, sinks
from lint_rules.dataflow.places import Test, guards_within
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Call, Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.dataflow.uses import arguments_of
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import walk

MAX_HELPERS = 3  # in one file, between a call and its sink
MAX_SINKS_OF_HELPER = 8

Helpers = dict[Function, list[SinkCall]]
"""For a function, the sink calls that its parameters reach."""
Filter = Callable[[Expression], object]
Calls = Callable[[Expression], list[Call]]


def traced_call(site: Expression) -> list[Call]:
    """That of the project's function which it calls, if any."""
    tracer = Tracer()
    call = tracer.call(site, tracer.sole(site.called))
    return [call] if call else []


@memoised
def own_calls(module: Module) -> list[SinkCall]:
    """Those of sinks, and those of the file's own helpers."""
    return with_helpers(module, sinks.direct_calls(module))


def with_helpers(
    module: Module,
    calls: list[SinkCall],
    is_wanted: Filter = bool,
    among: Callable[[list[SinkCall]], Helpers] | None = None,
    made_at: Calls = traced_call,
) -> list[SinkCall]:
    """Those calls, and the file's calls of the helpers that they are in."""
    among = among or helpers_among
    found = latest = calls
    for _ in range(MAX_HELPERS):
        helpers = among(latest)
        sites = sinks.sites(module.scope, set(map(word_of, helpers)) | _inherited(helpers))
        latest = list(calls_of(filter(is_wanted, sites), helpers.get, made_at))
        found = found + latest
    for helper in among(latest):
        module.note_stop(f"`{helper.symbol}`: more than {MAX_HELPERS} helpers lead to a sink")
    return [call for call in found if reaching.is_reached(call.site.place)]


def calls_of(
    sites: Iterable[Expression],
    within: Callable[[Function], list[SinkCall] | None],
    made_at: Calls = traced_call,
) -> Iterator[SinkCall]:
    for site in sites:
        for call in made_at(site):
            for inner in (within(call.function) or ())[:MAX_SINKS_OF_HELPER]:
                # The arguments may also choose the start method, and have to ask for workers.
                outer = sinks.sink_call(inner.links[-1].within(call))
                if outer and (outer.workers or not outer.sink.only_with):
                    yield outer._replace(site=site, inner=inner, call=call)


def word_of(helper: Function) -> str:
    """A constructor is called by its class's name, and a decorator by that of its factory."""
    owner = helper.scope.owner
    returns = (node for node in getattr(owner, "nodes", ()) if isinstance(node, ast.Return))
    is_returned = any(getattr(node.value, "id", "") == helper.name for node in returns)
    return owner.name if owner and (helper.name == "__init__" or is_returned) else helper.name


def _inherited(helpers: Helpers) -> set[str]:
    """The words by which subclasses in the file get to a constructor."""
    owners = (helper.scope.owner for helper in helpers if helper.name == "__init__")
    subclasses = {cls.name for owner in owners for cls in getattr(owner, "subclasses", ())}
    return subclasses and subclasses | {"__init__"}


def helpers_among(calls: list[SinkCall]) -> Helpers:
    """A method that only copies its own object is none: libraries have those all over."""
    helpers: Helpers = {}
    for call in calls:
        values = [value.node for value in (*call.sent, call.task) if value and not call.inner]
        nodes = [*(values or given_to(call.site)), *_spread_in(call.site)]
        takers = ingredients.takers(call.site.place, nodes, with_self=call.sink.pickles)
        takers -= {link.place.scope.owner for link in call.links[1:]}  # which call themselves
        for function in takers if takers and _may_be_made(call) else ():
            helpers.setdefault(function, []).append(call)
    return helpers


def given_to(site: Expression) -> list[ast.expr]:
    """A call's arguments, and the object whose method it is."""
    assert isinstance(site.node, ast.Call)
    called = site.node.func
    return [*arguments_of(site.node), *([called.value] if type(called) is ast.Attribute else ())]


def _spread_in(site: Expression) -> list[ast.expr]:
    return [keyword.value for keyword in getattr(site.node, "keywords", ()) if not keyword.arg]


def is_made(call: SinkCall) -> bool:
    """Whether its helpers get as far as the sink, with these arguments."""
    return all(_is_reached(call, link, lambda test: False) for link in call.links[1:])


def _may_be_made(call: SinkCall) -> bool:
    """The same, for some call of the function that it is in. Most sinks hang on other tests.

    One that hands a child something is kept, as a traceback may point past it.
    """
    may_settle = partial(conditions.is_up_to_caller, Tracer().trace)
    return call.sink.has_child or all(_is_reached(call, link, may_settle) for link in call.links)


def _is_reached(call: SinkCall, link: Expression, may_settle: Callable[[Test], bool]) -> bool:
    trace = Tracer().trace
    tests = conditions.undecided(trace, link, may_settle=may_settle)
    inner = (test._replace(calls=link.calls) for test in guards_within(link.place, link.node))
    answers = {test: conditions.holds(trace, test) for test in inner}
    if tests is None or False in answers.values():
        return False
    tests += (test for test in answers if answers[test] is None and not may_settle(test))
    return not tests or (call.sink.to_process and all(map(_is_left_to_the_user, tests)))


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
