"""The project's functions that lead to a sink, in the same file and in those that it imports."""

import ast
from collections.abc import Callable, Iterable, Iterator

from lint_rules.dataflow import conditions, ingredients, reaching, sinks
from lint_rules.dataflow.places import Test, guards_within, sinks_in_reach
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.dataflow.uses import arguments_of
from lint_rules.models.sink_models import POOL_METHODS
from lint_rules.semantic.functions import Function
from lint_rules.semantic.origins import Digest, Origins
from lint_rules.semantic.scope import Module
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import words_in
from lint_rules.syntax.text import Source
from lint_rules.syntax.trees import last_name, walk

MAX_HELPERS = 3  # in one file, between a call and its sink
MAX_FILES = 2  # other files on the way
MAX_SINKS_OF_HELPER = 8
_SHALLOW = {"copy"}  # few things mind a shallow copy, so that is left to its own file
_NOTHING: frozenset[str] = frozenset()
_ITSELF = "\0"  # stands for the name under which a definition is imported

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
        for function in ingredients.takers(
            call.site.place, [*nodes, *spread], call.sink.to_process
        ):
            helpers.setdefault(function, []).append(call)
    return helpers


def _given(call: ast.Call) -> list[ast.expr]:
    """Its arguments, and the object whose method it is."""
    return [*arguments_of(call), *([call.func.value] if type(call.func) is ast.Attribute else ())]


# Other files.


def _imported_calls(
    module: Module, files: int, is_wanted: Callable[[Expression], object]
) -> Iterator[SinkCall]:
    def within(function: Function) -> list[SinkCall] | None:
        home = function.module
        is_other = home is not module and not home.is_library
        return _exported(home, files == MAX_FILES).get(function) if is_other else None

    words = imported_words(module.origins, module.source, files)
    sites = list(filter(is_wanted, sinks.sites(module.scope, words)))
    yield from _calls_of(sites, within)
    direct = sinks.call_words(module)  # a pool from elsewhere, or a subclass of a sink
    others = (site for site in sites if last_name(site.called.node) not in direct)
    others = (site for site in others if sinks.may_be_sink(site, POOL_METHODS))
    yield from filter(None, map(sinks.sink_call, others))


def imported_words(origins: Origins, source: Source, files: int = MAX_FILES) -> set[str]:
    """Those in a file by which it may call a helper of another. It need not be outlined.

    Libraries copy things all over, and call each other's methods. So a method counts only in a file
    that the checked one imports itself, and a copy only in a function there.
    """
    digest = origins.digest(source)
    if files < MAX_FILES:
        return _further_words(origins, digest, source.path)
    origins.key(digest, source.path)
    if imported_words not in digest.memo:
        offered: set[str] = set()
        for home, names in origins.homes(digest, source).items():
            functions = [pair for pair in names if pair[1] not in home.classes]
            further = frozenset(_further_words(origins, home, source.path) if functions else ())
            pickles = not origins.sinks.pickling_words.isdisjoint(home.sink_words)
            if not (further or pickles):
                names = [] if home.sink_words <= _SHALLOW else functions
            offered |= _offered(origins, home, names, further, source.path)
        digest.memo[imported_words] = set(filter(source.entry.may_call, offered))
    words: set[str] = digest.memo[imported_words]
    return words


def _further_words(origins: Origins, digest: Digest, asker: str) -> set[str]:
    """The functions that a file imports, and that pickle."""
    key = origins.key(digest, asker)
    if _further_words not in digest.memo:
        digest.memo[_further_words] = words = set[str]()
        for home, names in origins.homes(digest).items():
            if not origins.sinks.pickling_words.isdisjoint(home.sink_words):
                functions = [pair for pair in names if pair[1] not in home.classes]
                words |= _offered(origins, home, functions, None, key)
        source = origins.read(digest.path) if words else None
        words &= set(filter(source.entry.may_call, words)) if isinstance(source, Source) else set()
    found: set[str] = digest.memo[_further_words]
    return found


def _offered(
    origins: Origins,
    home: Digest,
    names: list[tuple[str, str]],
    further: frozenset[str] | None,  # None in the last file on the way
    asker: str,
) -> set[str]:
    module = origins.load(home.path, asker) if names else None
    if not isinstance(module, Module) or module.is_library:
        return set()
    offers = ((bound, _offer(module, name, further)) for bound, name in names)
    return {bound if word == _ITSELF else word for bound, words in offers for word in words} - {"*"}


@memoised
def _offer(module: Module, name: str, further: frozenset[str] | None) -> set[str]:
    """The words by which whoever imports that name, or the module, gets to a sink."""
    is_first, leading = further is not None, _leading_words(module, further)
    if name and name not in leading:
        return set()
    blocks = [block for block, _ in module.scope.index[name]]

    def may_give(word: str) -> bool:
        return not name or any(block.mentions(word) for block in blocks)

    pools = (sink for sink in sinks_in_reach(module) if sink.is_of_pool and is_first)
    words = {sink.called for sink in pools if may_give(sink.word)}
    tops = sinks.subclass_words(module) - {"__init__"}
    for helper, calls in _exported(module, is_first).items():
        top = helper.symbol.partition(".")[0]
        is_method = helper.scope.is_class and is_first
        if is_method and (name in ("", top) or (calls[0].sink.to_process and may_give(top))):
            words.add(helper.name)
        tops |= {top} if _word(helper) == top else set()
    return words | (tops if not name else {name, _ITSELF} if name in tops else set())


@memoised
def _leading_words(module: Module, further: frozenset[str] | None) -> set[str]:
    """Among these are its names that lead to a sink. The outline tells."""
    digest = module.origins.digest(module.source)
    held = digest.sink_words - _SHALLOW
    words = {*(held & module.origins.sinks.pickling_words if further is None else held | further)}
    imports = (found for listed in digest.bindings.values() for found in listed)
    words.update([found.alias for found in imports if found.alias and found.name in words])
    latest, tops = words, [block for block, _ in module.scope.blocks if block.keyword != "import"]
    for _ in range(MAX_HELPERS):
        near = {block for block in tops if any(map(block.mentions, latest))}
        tops = [block for block in tops if block not in near and block.keyword != "class"]
        latest = {word for block in near for word in words_in(block.name or block.targets)} - words
        words = words | latest
    return words


@memoised
def _exported(module: Module, is_first: bool) -> Helpers:
    """The helpers that other files may call. A call that takes no parameter is not even traced."""

    def is_wanted(site: Expression) -> object:
        assert isinstance(site.node, ast.Call)
        return ingredients.takers(site.place, _given(site.node), reads_fields=True)

    sites = list(sinks.sites(module.scope, sinks.call_words(module, pickling=True)))
    words = sinks.call_words(module, pickling=False) - _SHALLOW if is_first else set()
    for function in module.scope.definitions("def") if words else ():
        sites += (
            sinks.sites(function.body, words) if any(map(function.block.mentions, words)) else ()
        )
    calls = {call.site.node: call for call in sinks.calls_among(module, sites, is_wanted)}
    imported = _imported_calls(module, MAX_FILES - 1, is_wanted) if is_first else ()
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
