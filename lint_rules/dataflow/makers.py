"""Which expressions make something that pickle refuses, told without following any value."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow.places import Place, places_with
from lint_rules.models import value_models
from lint_rules.semantic import names
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.scope import Definition, Module, Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax import search
from lint_rules.syntax.entry import Entry
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import Context
from lint_rules.syntax.text import Source
from lint_rules.syntax.trees import dotted_name, last_name, walk

_SHORT = 25  # statements and clauses
_VIEWS = ("keys", "values", "items")
_NAMED = {name.rpartition(".")[2] for name in value_models.NAMED_VALUES}
_BY_ANY_NAME = {*value_models.CLASS_FACTORIES, *value_models.CACHERS} - {"builtins.type"}


@memoised
def _signs_in(entry: Entry) -> dict[str, Context]:
    """Code that has none of these, and defines nothing, makes nothing that pickle refuses."""
    return {
        "lambda": search.WORD_START,
        "=": search.BEFORE_GENERATOR,
        **dict.fromkeys(_VIEWS, search.CALLED_LAST),
        **dict.fromkeys(_named(entry), search.KEPT_WHOLE),
        **dict.fromkeys(_makers(entry), search.CALLED),
    }


@memoised
def _makers(entry: Entry) -> set[str]:
    """The words by which a file may call a maker."""
    return _aliased(entry, value_models.maker_words(entry) - _NAMED) | {"exec"}


@memoised
def _named(entry: Entry) -> set[str]:
    """The words by which it may name a module, or what a library has under a name."""
    whole = (bound for bound, ways in entry.bindings.items() if not all(way.name for way in ways))
    words = _aliased(entry, value_models.maker_words(entry) & _NAMED).union(whole)
    words |= _aliased(entry, value_models.MODULE_WORDS) & entry.bindings.keys()
    return set(filter(str.isidentifier, words))  # prose that looks like an import binds anything


def _aliased(entry: Entry, words: frozenset[str]) -> set[str]:
    imports = () if words.isdisjoint(entry.renamed) else entry.bindings.values()
    return {*words, *(way.bound for ways in imports for way in ways if way.name in words)}


def has_sign(source: Source) -> bool:
    """The file need not be outlined."""
    signs = _signs_in(source.entry)
    words = {"=", *signs.keys() & search.words_in(source.text)}
    return any(source.entry.has(word, signs[word]) for word in words)


@memoised
def _signs(function: Function) -> list[tuple[str, Context]]:
    """Those in its text."""
    block, signs = function.block, _signs_in(function.module.source.entry)
    words = sorted({"=", *(word for word in words_of(function) if word in signs)})
    return [(word, signs[word]) for word in words if block.mentions(word, signs[word])]


@memoised
def words_of(function: Function) -> set[str]:
    """The signs, and the names of its module, that it may hold."""
    return function.block.words_among(_known_words(function.module))


@memoised
def _known_words(module: Module) -> set[str]:
    entry = module.source.entry
    return {*_signs_in(entry), *entry.bindings, *module.scope.words}


@memoised
def may_make(function: Function) -> bool:
    """False if its text shows that it makes nothing."""
    return bool(_signs(function)) or function.block.may_nest_definitions


def places_making(function: Function) -> Iterator[Place]:
    """Among these are all in its own body that make such a thing. One may come twice."""
    for word, context in _signs(function):
        yield from places_with(function.body, word, nested=False, context=context)


def is_made(node: ast.AST, scope: Scope) -> bool:
    """A lambda, or the call of a library's maker."""
    if not isinstance(node, ast.Call):
        return isinstance(node, ast.Lambda)
    called = node.func
    if last_name(called) not in _makers(scope.module.source.entry):
        return False
    symbol = scope.resolve(called)
    if symbol is None and isinstance(called, ast.Attribute):  # Path(name).open()
        return isinstance(called.value, ast.Call | ast.BinOp) or (
            dotted_name(called.value) not in ("", "self") and called.attr == "open"
        )
    model = value_models.VALUE_MODELS.get(name := name_of(symbol))
    return bool(model and model.error) or name in _BY_ANY_NAME


def is_refused_whole(value: ast.AST | None, scope: Scope) -> bool:
    """A view, a generator or a module. As a part of an expression, one is nearly always used up."""
    match value:
        case ast.IfExp(_, body, orelse):
            return _is_named(body, scope) or _is_named(orelse, scope)
        case ast.BoolOp(ast.Or(), branches):
            return any(_is_named(branch, scope) for branch in branches)
        case ast.Call(ast.Attribute(attr=method), [], []):
            return method in _VIEWS
    return isinstance(value, ast.GeneratorExp) or _is_named(value, scope)


def _is_named(value: ast.AST | None, scope: Scope) -> bool:
    if not isinstance(value, ast.Name | ast.Attribute):
        return False
    symbol = scope.resolve(value) if last_name(value) in _named(scope.module.source.entry) else None
    return name_of(symbol) in value_models.NAMED_VALUES or names.is_module(scope.module, symbol)


@memoised
def refused_defaults(function: Function) -> dict[str, ast.expr]:
    """The parameters whose default is a module, or holds a lambda."""
    is_likely = any(context is not search.CALLED for _, context in _signs(function))
    return {
        name: default
        for name, default in (defaults_of(function.signature).items() if is_likely else ())
        if _is_named(default, function.scope) or ast.Lambda in map(type, walk(default))
    }


def has_module_default(function: Function) -> bool:
    defaults = refused_defaults(function).values()
    return any(_is_named(default, function.scope) for default in defaults)


def has_lambda_default(function: Function) -> bool:
    return function.block.mentions("lambda") and ast.Lambda in map(type, walk(function.signature))


@memoised
def makes_unpicklable(function: Function) -> bool:
    """Whether its own body makes anything that pickle refuses, wherever that goes."""
    if not may_make(function):
        return False
    if refused_defaults(function) or any(block.name for block, _ in function.body.blocks):
        return True
    return any(
        is_refused_whole(getattr(part, "value", None), scope)
        or any(is_made(node, scope) for node in walk(part))
        for scope, part, *_ in places_making(function)
    )


def may_make_closure(code: Definition) -> bool:
    """False if its text shows that it has no lambda and no inner function."""
    return code.block.mentions("lambda") or code.block.may_nest_definitions


def is_short(function: Function) -> bool:
    """As a setter is."""
    return len(function.body.blocks) <= _SHORT
