"""The functions that a function calls, and whose text shows that they may make a refused thing."""

import ast
from collections.abc import Iterator
from enum import IntEnum

from lint_rules.dataflow import signs
from lint_rules.semantic import usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.semantic.scope import Definition, Module, Scope
from lint_rules.semantic.symbols import Symbol
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import CALLED, DOTTED

_FEW = 8  # words, for each of which a search is quicker than to split the text


class Factories(IntEnum):
    """Which functions count, beside the one at hand, if they make such a thing and let it out."""

    NONE = 0
    METHODS = 1  # of its own class
    ALL = 2  # of the project


def may_obtain(function: Function, factories: Factories) -> bool:
    """False if text shows that it makes no such thing, and calls no factory."""
    return signs.may_make(function) or factory_words(function, factories) != set()


def likely_factory(call: ast.AST | None, scope: Scope, factories: Factories) -> Function | None:
    """What is called, as `make()`, `module.make()` or `self.make()`."""
    module = scope.module
    match call.func if factories and isinstance(call, ast.Call) else None:
        case ast.Attribute(ast.Name() as owner, name) if usage.is_receiver(owner, scope):
            cls = scope.enclosing_class
            return _likely(cls.own_method(name)) if isinstance(cls, SourceClass) else None
        case ast.Name(first) | ast.Attribute(ast.Name(first)) as called:
            is_known = first in signs.known_words(module) or module.scope.has_star_imports
            symbol = scope.lookup(first) if is_known and _is_wide(module, factories) else None
            if isinstance(called, ast.Attribute):
                symbol = symbol.attribute(called.attr) if isinstance(symbol, Module) else None
            return _likely(symbol)
    return None


def _is_wide(module: Module, factories: Factories) -> bool:
    return factories is Factories.ALL and not module.is_library


def _likely(called: Symbol) -> Function | None:
    """A class answers by its constructor, unless it has a say in what it saves."""
    if not isinstance(called, Definition) or called.is_local:
        return None
    code = called.own_method("__init__") if isinstance(called, SourceClass) else called
    if not (isinstance(code, Function) and (signs.may_make(code) or code.block.mentions("yield"))):
        return None
    return None if isinstance(called, SourceClass) and any(map(called.own, PICKLE_HOOKS)) else code


@memoised
def factory_words(function: Function, factories: Factories) -> set[str] | None:
    """The last names by which it may call a factory. None if text cannot tell."""
    if not factories:
        return set()
    module, is_wide = function.module, _is_wide(function.module, factories)
    if not module.takes_shortcuts or (is_wide and module.scope.has_star_imports):
        return None
    called = *_methods_called(function), *(_others_called(function) if is_wide else ())
    return {word for word, code in called if code is not function and _likely(code)}


def _methods_called(function: Function) -> Iterator[tuple[str, Symbol]]:
    if isinstance(cls := function.scope.owner, SourceClass):
        names = _called_among(function.block, _names_in(cls.body))
        yield from ((name, cls.own_method(name)) for name in names if name != function.name)


def _others_called(function: Function) -> Iterator[tuple[str, Symbol]]:
    block = function.block
    scope = function.body if block.mentions("import") else function.module.scope
    for word in signs.words_of(function):
        is_used = block.mentions(word, CALLED) or block.mentions(word, DOTTED)
        if isinstance(symbol := scope.lookup(word) if is_used else None, Module):
            names = _called_among(block, _names_in(symbol.scope))
            yield from ((name, symbol.attribute(name)) for name in names)
        elif symbol:
            yield word, symbol


def _called_among(block: Block, names: set[str]) -> list[str]:
    held = block.words_among(names) if len(names) > _FEW else names
    return [name for name in held if block.mentions(name, CALLED)]


@memoised
def _names_in(scope: Scope) -> set[str]:
    """Those of a class's methods, or all that a module binds."""
    return {block.name for block, _ in scope.blocks} - {""} if scope.owner else set(scope.words)
