"""Whether pickle, which stores functions and classes by name, can find one under its own."""

import ast

from lint_rules.semantic import patches, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Definition, Module, Scope
from lint_rules.semantic.symbols import External, Symbol
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import WORD_START
from lint_rules.syntax.trees import dotted_name, walk

_QUALNAME = "__qualname__"
_RENAMERS = (_QUALNAME, "__name__", "update_wrapper", "wraps")
_EXPORTERS = ("globals", "modules", "__module__", "__getattr__")


def is_local(code: Definition) -> bool:
    """Whether its qualified name surely has `<locals>` in it."""
    if not code.is_local or code.name in usage.rebinding_scopes(code.module):
        return False
    if isinstance(code, SourceClass):
        is_decorated = code.block.decorator_names and not code.is_record
        is_named = code.own(_QUALNAME) or patches.may_gain(code, _QUALNAME)
        if is_decorated or is_named or code.any_base(patches.metaclass):
            return False
    if any(map(_is_renamer, code.decorator_names)) or renames(code.scope):
        return False
    return not any(
        usage.quotes(taker, _QUALNAME) or any(usage.assignments_of(taker, _QUALNAME))
        for taker in _takers(code)
    )


def _takers(code: Definition) -> list[Function]:
    """Its decorators, and the functions that it is passed to where it is defined."""
    callees = list(code.decorators) if isinstance(code, Function) else []
    if around := code.scope.owner:
        calls = (node for node in usage.nodes_with(around, code.name) if isinstance(node, ast.Call))
        callees += (call.func for call in calls if code.name in map(dotted_name, call.args))
    return [taker for taker in map(code.scope.resolve, callees) if isinstance(taker, Function)]


@memoised
def renames(scope: Scope) -> bool:
    """Whether it may give a function a name under which pickle finds it."""
    module = scope.module
    words = [word for word in module.spellings(*_RENAMERS) if module.may_hold(word)]
    near = (block for block, _ in scope.blocks_with(*words, context=WORD_START) if not block.name)
    for node in (node for block in near for part in block.parts for node in walk(part)):
        match node:
            case ast.Call(ast.Name("setattr"), [_, ast.Constant(str(name)), _]) if name in words:
                return True
        name = module.unalias(dotted_name(node))
        is_read = name.endswith("__") and isinstance(getattr(node, "ctx", None), ast.Load)
        if _is_renamer(name) and not is_read:
            return True
    return False


def _is_renamer(dotted: str) -> bool:
    return dotted.rpartition(".")[2] in _RENAMERS


def is_missing(scope: Scope, name: str) -> bool:
    """Whether a class that is made there under this name is not to be found in its module."""
    module = scope.module
    if module.scope.own(name) or name in usage.rebinding_scopes(module) or renames(scope):
        return False
    return not any(_uses(module, word) for word in _EXPORTERS)


@memoised
def _uses(module: Module, word: str) -> bool:
    nodes = usage.nodes_with(module, word) if module.may_hold(word) else ()
    spelled = (getattr(node, "attr", None) or getattr(node, "id", None) for node in nodes)
    return word in spelled or module.scope.own(word) is not None


def is_module(module: Module, symbol: Symbol) -> bool:
    """However it was imported. One that puts something else in its own place is none."""
    if isinstance(symbol, External):
        if "." not in symbol.qualified_name:
            return not symbol.error
        last = symbol.qualified_name.rpartition(".")[2]
        symbol = module.settle(symbol) if last.islower() else None
    return isinstance(symbol, Module) and not usage.replaces_itself(symbol)
