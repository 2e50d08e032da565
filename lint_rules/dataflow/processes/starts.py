"""The calls of a file that start a process or hand one a task, also through the project's code.

Unlike those of `imported.py`, these need not pass anything on: `main()` may be one.
"""

import ast
from collections.abc import Iterator

from lint_rules.dataflow import helpers, sinks
from lint_rules.dataflow.handed import handed_calls
from lint_rules.dataflow.helpers import Helpers
from lint_rules.dataflow.places import sinks_in_reach
from lint_rules.dataflow.processes import state
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Call, Expression
from lint_rules.semantic.functions import Function
from lint_rules.semantic.origins import Digest, Homes, Origins
from lint_rules.semantic.scope import Module
from lint_rules.semantic.symbols import Symbol
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.text import Source
from lint_rules.syntax.trees import dotted_name

MAX_FILES = 2  # on the way, besides the one that is checked


@memoised
def starts_in(module: Module, files: int = MAX_FILES) -> list[SinkCall]:
    def within(function: Function) -> list[SinkCall] | None:
        home = function.module
        is_other = home is not module and not home.is_library
        return _starters(home, files - 1).get(function) if is_other else None

    found: list[SinkCall] = []
    if any(sink.has_child for sink in sinks_in_reach(module)):
        sites = sinks.sites(module.scope, sinks.call_words(module, has_child=True))
        found += (call for call in sinks.calls_among(module, sites) if call.sink.has_child)
        found += handed_calls(module)
    words = starting_words(module.origins, module.source, files)
    found += helpers.calls_of(sinks.sites(module.scope, words), within, _made_at)
    return helpers.with_helpers(module, found, among=_by_function, made_at=_made_at)


def _made_at(site: Expression) -> list[Call]:
    """The call of a decorator's wrapper, and that of the function which it wraps."""
    traced = helpers.traced_call(site)
    wrapped = state.call_of(site) if all(_calls_through(call.function) for call in traced) else None
    return list({call.function: call for call in (*traced, wrapped) if call}.values())


def _calls_through(wrapper: Function) -> bool:
    """Whether it calls a parameter of the function around it, and does not keep that for later."""
    given = getattr(wrapper.scope.owner, "parameters", ())
    calls = (node for node in wrapper.nodes if isinstance(node, ast.Call)) if given else ()
    return any(dotted_name(call.func) in given for call in calls)


def starting_words(origins: Origins, source: Source, files: int = MAX_FILES) -> set[str]:
    """Those by which a file may call a function of another that starts a process."""
    if not files:
        return set()
    digest, is_checked = origins.digest(source), files == MAX_FILES
    asker = source.path if is_checked else origins.key(digest, source.path)
    if (starting_words, files) not in digest.memo:
        homes = origins.homes_near_sinks(source) if is_checked else origins.sending_homes(digest)
        offered = set(_offered(origins, homes, files, asker))
        digest.memo[starting_words, files] = set(filter(source.entry.may_call, offered))
    words: set[str] = digest.memo[starting_words, files]
    return words


def _offered(origins: Origins, homes: Homes, files: int, asker: str) -> Iterator[str]:
    for home, names in homes.items():
        if home.may_start or (files > 1 and _goes_on(origins, home, asker)):
            for top, word in origins.ask(home, asker, _words_of_starters, files - 1):
                for bound, name in names:
                    if name in ("", top):
                        yield bound if name == word and bound != "*" else word


def _words_of_starters(module: Symbol, files: int) -> set[tuple[str, str]]:
    """The name under which each is imported, and that by which it is called."""
    if not isinstance(module, Module) or module.is_library:
        return set()
    starters = _starters(module, files)
    return {(starter.symbol.partition(".")[0], helpers.word_of(starter)) for starter in starters}


def _goes_on(origins: Origins, digest: Digest, asker: str) -> bool:
    """Whether a file may call a function of a third that starts a process. It is not outlined."""
    origins.key(digest, asker)
    if _goes_on not in digest.memo:
        is_near = any(home.may_start for home in origins.sending_homes(digest))
        source = origins.read(digest.path) if is_near else None
        digest.memo[_goes_on] = isinstance(source, Source) and starting_words(origins, source, 1)
    return bool(digest.memo[_goes_on])


@memoised
def _starters(module: Module, files: int) -> Helpers:
    return _by_function(starts_in(module, files))


def _by_function(calls: list[SinkCall]) -> Helpers:
    found: Helpers = {}
    for call in calls:
        if isinstance(owner := call.site.place.scope.owner, Function):
            found.setdefault(owner, []).append(call)
    return found
