"""The words without which code makes nothing that pickle refuses. Nothing is parsed."""

from lint_rules.models import value_models
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Definition, Module
from lint_rules.syntax import search
from lint_rules.syntax.entry import Entry
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import Context
from lint_rules.syntax.text import Source

VIEWS = ("keys", "values", "items")
_NAMED = {name.rpartition(".")[2] for name in value_models.NAMED_VALUES}


@memoised
def _of_file(entry: Entry) -> dict[str, Context]:
    """Code that has none of these, and defines nothing, makes nothing that pickle refuses."""
    return {
        "lambda": search.WORD_START,
        "=": search.BEFORE_GENERATOR,
        **dict.fromkeys(VIEWS, search.CALLED_LAST),
        **dict.fromkeys(value_words(entry), search.KEPT_WHOLE),
        **dict.fromkeys(maker_words(entry), search.CALLED),
    }


@memoised
def maker_words(entry: Entry) -> set[str]:
    """The words by which a file may call a maker."""
    return _aliased(entry, value_models.maker_words(entry) - _NAMED) | {"exec"}


@memoised
def value_words(entry: Entry) -> set[str]:
    """The words by which it may name a module, or what a library has under a name."""
    whole = (bound for bound, ways in entry.bindings.items() if not all(way.name for way in ways))
    words = _aliased(entry, value_models.maker_words(entry) & _NAMED).union(whole)
    words |= _aliased(entry, value_models.MODULE_WORDS) & entry.bindings.keys()
    return set(filter(str.isidentifier, words))  # prose that looks like an import binds anything


def _aliased(entry: Entry, words: frozenset[str]) -> set[str]:
    imports = () if words.isdisjoint(entry.renamed) else entry.bindings.values()
    return {*words, *(way.bound for ways in imports for way in ways if way.name in words)}


def any_in(source: Source) -> bool:
    """The file need not be outlined."""
    signs = _of_file(source.entry)
    words = {"=", *signs.keys() & search.words_in(source.text)}
    return any(source.entry.has(word, signs[word]) for word in words)


@memoised
def in_function(function: Function) -> list[tuple[str, Context]]:
    block, signs = function.block, _of_file(function.module.source.entry)
    words = sorted({"=", *(word for word in words_of(function) if word in signs)})
    return [(word, signs[word]) for word in words if block.mentions(word, signs[word])]


@memoised
def words_of(function: Function) -> set[str]:
    """The signs, and the names of its module, that it may hold."""
    return function.block.words_among(known_words(function.module))


@memoised
def known_words(module: Module) -> set[str]:
    entry = module.source.entry
    return {*_of_file(entry), *entry.bindings, *module.scope.words}


@memoised
def may_make(function: Function) -> bool:
    """False if its text shows that it makes nothing."""
    return bool(in_function(function)) or function.block.may_nest_definitions


def may_make_closure(code: Definition) -> bool:
    """False if its text shows that it has no lambda and no inner function."""
    return code.block.mentions("lambda") or code.block.may_nest_definitions


def may_fill(method: Function) -> bool:
    """False if its text shows that it stores in no field."""
    block, receiver = method.block, method.block.first_parameter
    return bool(receiver) and (block.mentions(receiver, search.FILLED) or block.mentions("setattr"))


def may_declare(cls: Definition) -> bool:
    """False if text shows that it is no record with a lambda or a factory among its defaults."""
    return bool(cls.block.decorator_names) and any(map(cls.block.mentions, ("lambda", "factory")))
