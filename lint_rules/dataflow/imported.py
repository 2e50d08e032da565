"""The calls by which a file gets to a sink through the helpers of others.

Two other files may be on the way. In the first, a method counts only if it pickles: those that copy
are everywhere, and little fails in them. In the second, only a function that pickles counts.
"""

from collections.abc import Iterator
from itertools import chain

from lint_rules.dataflow import helpers, ingredients, sinks
from lint_rules.dataflow.handed import handed_calls
from lint_rules.dataflow.helpers import MAX_HELPERS, Filter, Helpers
from lint_rules.dataflow.places import sinks_in_reach
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression
from lint_rules.models.sink_models import POOL_METHODS
from lint_rules.semantic.functions import Function
from lint_rules.semantic.origins import SHALLOW, Digest, Names, Origins
from lint_rules.semantic.scope import Module
from lint_rules.semantic.symbols import Symbol
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import words_in
from lint_rules.syntax.text import Source
from lint_rules.syntax.trees import last_name

_ITSELF = "\0"  # stands for the name under which a definition is imported

Further = frozenset[str] | None
"""The words by which the first file on the way calls the second. None in the second."""


@memoised
def sink_calls(module: Module) -> list[SinkCall]:
    """Those of sinks, and those of helpers, wherever these are."""
    words = imported_words(module.origins, module.source)
    if others := [*_calls(module, words, bool, is_checked=True), *handed_calls(module)]:
        return helpers.with_helpers(module, sinks.direct_calls(module) + others)
    return helpers.own_calls(module)


def _calls(
    module: Module, words: set[str], is_wanted: Filter, is_checked: bool
) -> Iterator[SinkCall]:
    def within(function: Function) -> list[SinkCall] | None:
        home = function.module
        is_other = home is not module and not home.is_library
        return _exported(home, is_checked).get(function) if is_other else None

    sites = list(filter(is_wanted, sinks.sites(module.scope, words)))
    yield from helpers.calls_of(sites, within)
    direct = sinks.call_words(module)
    for site in sites:  # a pool from elsewhere, or a subclass of a sink
        is_new = last_name(site.called.node) not in direct and sinks.may_be_sink(site, POOL_METHODS)
        if call := is_new and sinks.sink_call(site):
            yield call


def imported_words(origins: Origins, source: Source) -> set[str]:
    """Those in a file by which it may call a helper of another. It need not be outlined."""
    digest = origins.digest(source)
    if imported_words not in digest.memo:
        offered: set[str] = set()
        for home, names in origins.homes_near_sinks(source).items():
            further = frozenset(_further_words(origins, home, source.path))
            if not (further or home.may_pickle):
                names = [] if home.sink_words <= SHALLOW else _without_classes(home, names)
            offered |= _offered(origins, home, names, further, source.path)
        digest.memo[imported_words] = {word for word in offered if source.entry.may_call(word)}
    words: set[str] = digest.memo[imported_words]
    return words


def _further_words(origins: Origins, digest: Digest, asker: str) -> set[str]:
    """The functions that a file imports, and that pickle."""
    key = origins.key(digest, asker)
    if _further_words not in digest.memo:
        offered: set[str] = set()
        for home, names in origins.sending_homes(digest).items():
            if home.may_pickle:
                offered |= _offered(origins, home, _without_classes(home, names), None, key)
        source = origins.read(digest.path) if offered else None
        called = (
            word for word in offered if isinstance(source, Source) and source.entry.may_call(word)
        )
        digest.memo[_further_words] = set(called)
    words: set[str] = digest.memo[_further_words]
    return words


def _without_classes(home: Digest, names: Names) -> Names:
    return [(bound, name) for bound, name in names if name not in home.classes]


def _offered(
    origins: Origins, home: Digest, names: Names, further: Further, asker: str
) -> set[str]:
    offers = ((bound, origins.ask(home, asker, _offer, name, further)) for bound, name in names)
    return {bound if word == _ITSELF else word for bound, words in offers for word in words} - {"*"}


def _offer(module: Symbol, name: str, further: Further) -> set[str]:
    """The words by which whoever imports that name, or the module, gets to a sink."""
    if not isinstance(module, Module) or module.is_library:
        return set()
    if name and name not in _leading_words(module, further):
        return set()
    is_first, blocks = further is not None, [block for block, _ in module.scope.index[name]]

    def may_give(word: str) -> bool:
        return is_first and (not name or any(block.mentions(word) for block in blocks))

    pools = (sink for sink in sinks_in_reach(module) if sink.is_of_pool)
    words = {sink.called for sink in pools if may_give(sink.word)}
    tops = sinks.subclass_words(module) - {"__init__"}
    for helper, calls in _exported(module, is_first).items():
        top = helper.symbol.partition(".")[0]
        is_sought = name in ("", top) or calls[0].sink.to_process
        if helper.scope.is_class and is_sought and may_give(top):
            words.add(helper.name)
        if helpers.word_of(helper) == top:
            tops.add(top)
    return words | (tops if not name else {name, _ITSELF} if name in tops else set())


@memoised
def _leading_words(module: Module, further: Further) -> set[str]:
    """Among these are its names that lead to a sink. The outline tells."""
    digest = module.origins.digest(module.source)
    held = digest.sink_words - SHALLOW
    words = {*(held & module.origins.sinks.pickling_words if further is None else held | further)}
    imports = (found for listed in digest.bindings.values() for found in listed)
    words.update([found.alias for found in imports if found.alias and found.name in words])
    latest = words
    for _ in range(MAX_HELPERS):
        near = (
            block for block, _ in module.scope.blocks_with(*latest) if block.keyword != "import"
        )
        latest = {word for block in near for word in words_in(block.name or block.targets)} - words
        words = words | latest
    return words


@memoised
def _exported(module: Module, is_first: bool) -> Helpers:
    """The helpers that other files may call. A call that takes no parameter is not even traced."""
    pickling = sinks.call_words(module, pickling=True)
    copying = sinks.call_words(module, pickling=False) - pickling - SHALLOW if is_first else set()

    def is_wanted(site: Expression) -> object:
        return ingredients.takers(site.place, helpers.given_to(site), with_self=True)

    functions = module.scope.definitions("def") if copying else ()
    bodies = (code.body for code in functions if any(map(code.block.mentions, copying)))
    sites = chain(
        sinks.sites(module.scope, pickling), *(sinks.sites(body, copying) for body in bodies)
    )
    near = sinks.calls_among(module, sites, is_wanted)
    calls = [
        call for call in near if call.sink.pickles or not call.site.place.scope.enclosing_class
    ]
    if is_first:
        further = _further_words(
            module.origins, module.origins.digest(module.source), module.source.path
        )
        calls += _calls(module, further, is_wanted, is_checked=False)
    return helpers.helpers_among(helpers.with_helpers(module, calls, is_wanted))
