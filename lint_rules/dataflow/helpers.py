"""The project's functions that lead to a sink, in the same file and in those that it imports."""

import ast
from collections.abc import Callable, Iterable, Iterator

from lint_rules.dataflow import conditions, containers, reaching, sinks
from lint_rules.dataflow.places import Place, Test, guards_within, sinks_in_reach
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.dataflow.uses import arguments_of
from lint_rules.models.sink_models import sink_table
from lint_rules.semantic import usage
from lint_rules.semantic.conventions import is_capitalized
from lint_rules.semantic.functions import Function
from lint_rules.semantic.origins import Origin, Origins
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.text import Source
from lint_rules.syntax.trees import last_name, walk

MAX_HELPERS = 3  # in one file, between a call and its sink
MAX_FILES = 2  # other files on the way
MAX_SINKS_OF_HELPER = 8
_MAX_VARIABLES = 12  # between a parameter and a call
_ITSELF = "\0"  # stands for the name under which a definition is imported
_PASS_ON = {"partial", "dict", "list", "tuple", "zip", "enumerate", "repeat", "product", "tqdm"}
_PASS_ON |= {"iter", "reversed", "cast", "delayed", "defaultdict"}

Helpers = dict[Function, list[SinkCall]]
"""For a function, the sink calls that its parameters reach."""


@memoised
def sink_calls(module: Module, files: int = MAX_FILES) -> list[SinkCall]:
    """Those of sinks, and those of helpers that lead to one through so many other files."""
    imported = list(_imported_calls(module, files, lambda site: True)) if files else []
    if files and not imported:
        return sink_calls(module, 0)
    return _with_helpers(module, sinks.direct_calls(module) + imported, lambda site: True)


def _with_helpers(
    module: Module, calls: list[SinkCall], is_wanted: Callable[[Expression], object]
) -> list[SinkCall]:
    found = latest = calls
    for _ in range(MAX_HELPERS):
        helpers = _helpers_among(latest)
        sites = sinks.sites(module.scope, set(map(_word, helpers)) | _inherited(helpers))
        latest = list(_calls_of(filter(is_wanted, sites), helpers.get))
        found = found + latest
    for helper in _helpers_among(latest):
        module.note_stop(f"`{helper.symbol}`: more than {MAX_HELPERS} helpers lead to a sink")
    return [call for call in found if reaching.is_reached(call.site.place)]


def _calls_of(
    sites: Iterable[Expression], within: Callable[[Function], list[SinkCall] | None]
) -> Iterator[SinkCall]:
    for site in sites:
        tracer = Tracer()
        callee = tracer.sole(site.called)
        if call := tracer.call(site, callee):
            for inner in (within(call.function) or ())[:MAX_SINKS_OF_HELPER]:
                # The arguments may also choose the start method, or ask for no workers.
                if outer := sinks.sink_call(inner.links[-1].within(call)):
                    yield outer._replace(site=site, inner=inner, call=call)


def _word(helper: Function) -> str:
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


def _helpers_among(calls: list[SinkCall]) -> Helpers:
    helpers: Helpers = {}
    for call in calls:
        assert isinstance(call.site.node, ast.Call)
        is_open = not call.sent or call.inner
        values = [value for value in (*call.sent, call.task) if value]
        nodes = _given(call.site.node) if is_open else [value.node for value in values]
        spread = (keyword.value for keyword in call.site.node.keywords if not keyword.arg)
        for function in _behind(call.site.place, [*nodes, *spread], call.sink.to_process):
            helpers.setdefault(function, []).append(call)
    return helpers


def _given(call: ast.Call) -> list[ast.expr]:
    """Its arguments, and the object whose method it is."""
    return [*arguments_of(call), *([call.func.value] if type(call.func) is ast.Attribute else ())]


def _behind(place: Place, nodes: list[ast.expr], reads_fields: bool) -> set[Function]:
    """The functions around a place whose parameters the values may be made of. Syntax tells."""
    found: set[Function] = set()
    pending = [(place, node) for node in nodes]
    variables = 0
    for at, node in pending:  # which grows
        if not isinstance(node, ast.Name):
            pending += ((at, part) for part in _ingredients(node, at.scope, reads_fields))
        elif (variables := variables + 1) <= _MAX_VARIABLES:
            for bind in reaching.reaching(node.id, at):
                pending += [(bind.place, bind.value)] if bind.place and bind.value else ()
                found.update(_taker(at.scope, node.id) if bind is reaching.ON_ENTRY else ())
            pending += ((item.place, item.node) for item in containers.added_to(node.id, at))
    return found


def _ingredients(node: ast.expr, scope: Scope, reads_fields: bool) -> list[ast.expr]:
    match node:
        case ast.Call(called):
            name = last_name(called.func if isinstance(called, ast.Call) else called)
            is_kept = name in _PASS_ON or is_capitalized(name)
            return (
                [*arguments_of(node), *([called] if type(called) is ast.Call else ())]
                if is_kept
                else []
            )
        case ast.Attribute(owner):
            return [owner] if reads_fields or not usage.is_receiver(owner, scope) else []
        case ast.Subscript(whole):
            return [whole]
        case ast.Compare() | ast.JoinedStr():
            return []
    parts = [*ast.iter_child_nodes(node), *(loop.iter for loop in getattr(node, "generators", ()))]
    return [part for part in parts if isinstance(part, ast.expr)]


def _taker(scope: Scope, name: str) -> list[Function]:
    """The innermost function around that has such a parameter."""
    owner = scope.owner
    while owner and name not in owner.parameters:
        owner = owner.scope.owner
    return [owner] if isinstance(owner, Function) else []


# Other files.


def _imported_calls(
    module: Module, files: int, is_wanted: Callable[[Expression], object]
) -> Iterator[SinkCall]:
    def within(function: Function) -> list[SinkCall] | None:
        home = function.module
        is_other = home is not module and not home.is_library
        return _exported(home, files - 1, files == MAX_FILES).get(function) if is_other else None

    words = imported_words(module.origins, module.source, files, module.source.path)
    sites = list(filter(is_wanted, sinks.sites(module.scope, words)))
    yield from _calls_of(sites, within)
    direct = sinks.call_words(module)  # a pool from elsewhere, or a subclass of a sink
    others = (site for site in sites if last_name(site.called.node) not in direct)
    yield from filter(None, map(sinks.sink_call, others))


def imported_words(origins: Origins, source: Source, files: int, asker: str) -> set[str]:
    """Those in a file by which it may call a helper of another. It need not be outlined."""
    key = origins.key(source, asker)
    if (source, files) not in origins.memo:
        asker = key if files < MAX_FILES else asker
        offered = {
            bound if word == _ITSELF else word
            for bound, found in origins.of(source).items()
            for origin in found
            if origin.source.path != source.path
            for word in _offered_by(origins, origin, files, asker)
        }
        origins.memo[source, files] = set(filter(source.entry.may_name, offered - {"*"}))
    words: set[str] = origins.memo[source, files]
    return words


def _offered_by(origins: Origins, origin: Origin, files: int, asker: str) -> set[str]:
    """Nearly every library copies things all over, so that counts only in a function that the
    checked file imports itself."""
    table, (home, name) = sink_table(origins.environment.sinks), origin
    words = table.words_in(home.entry) - {"copy"}
    with_copies = files == MAX_FILES
    may_copy = words and with_copies and name not in home.entry.classes
    is_near = may_copy or not table.pickling_words.isdisjoint(words)
    if is_near or (files > 1 and imported_words(origins, home, files - 1, asker)):
        module = origins.load(home.path, asker)
        if isinstance(module, Module) and not module.is_library:
            return _offer(module, files - 1, with_copies, name)
    return set()


@memoised
def _offer(module: Module, files: int, with_copies: bool, name: str) -> set[str]:
    """The words by which whoever imports that name, or the module, gets to a sink."""
    blocks = [block for block, _ in module.scope.index[name]]

    def may_give(word: str) -> bool:
        return not name or any(block.mentions(word) for block in blocks)

    words = {
        sink.called for sink in sinks_in_reach(module) if sink.is_of_pool and may_give(sink.word)
    }
    tops = sinks.subclass_words(module) - {"__init__"}
    for helper, calls in _exported(module, files, with_copies).items():
        top = helper.symbol.partition(".")[0]
        is_method = helper.scope.is_class
        if is_method and (name in ("", top) or (calls[0].sink.to_process and may_give(top))):
            words.add(helper.name)
        tops |= {top} if _word(helper) == top else set()
    return words | (tops if not name else {name, _ITSELF} if name in tops else set())


@memoised
def _exported(module: Module, files: int, with_copies: bool) -> Helpers:
    """The helpers that other files may call. A call that takes no parameter is not even traced."""

    def is_wanted(site: Expression) -> object:
        assert isinstance(site.node, ast.Call)
        return _behind(site.place, _given(site.node), reads_fields=True)

    near = sinks_in_reach(module)
    sites = list(sinks.sites(module.scope, sinks.call_words(module, pickling=True)))
    words = sinks.call_words(module, pickling=False) - {"copy"} if with_copies else set()
    for function in module.scope.definitions("def") if words else ():
        sites += sinks.sites(function.body, words) if function.block.words_among(words) else ()
    direct = filter(None, map(sinks.sink_call, filter(is_wanted, sites)))
    calls = {call.site.node: call for call in direct if call.sink in near}
    imported = _imported_calls(module, files, is_wanted) if files else ()
    return _helpers_among(_with_helpers(module, [*calls.values(), *imported], is_wanted))


# Conditions.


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
