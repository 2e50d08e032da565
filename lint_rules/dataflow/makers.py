"""Which functions make something that pickle refuses, told without following any value."""

import ast

from lint_rules.dataflow import ingredients, reaching
from lint_rules.dataflow.sources import Elsewhere, Expression
from lint_rules.models import value_models
from lint_rules.semantic import names
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.scope import Definition, Module, Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax import search
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import WORD_START
from lint_rules.syntax.trees import dotted_name, last_name, walk

_SHORT = 25  # statements and clauses
_LOCAL_CODE = (ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_VIEWS = ("keys", "values", "items")
_BY_ANY_NAME = {*value_models.CLASS_FACTORIES, *value_models.CACHERS, "builtins.exec"}


@memoised
def may_make(code: Definition) -> set[str] | None:
    """None if a class or a function surely makes nothing. Else the signs in its text."""
    signs = code.block.words_among(_signs(code.module))
    return (
        signs if code.block.may_nest_definitions or _shows(code.block, signs, code.module) else None
    )


@memoised
def makes_unpicklable(function: Function) -> bool:
    """Whether its own body makes anything that pickle refuses, wherever that goes."""
    if (signs := may_make(function)) is None:
        return False
    module, scope = function.module, function.body
    blocks = [block for block, _ in scope.blocks]
    parts = (part for block in blocks if _shows(block, signs, module) for part in block.parts)
    defaults = walk(function.signature) if "lambda" in signs else ()
    keys: set[ast.expr] = set()  # of `sorted` and the like, which nothing keeps
    for node in *defaults, *(node for part in parts for node in walk(part)):
        match node:
            case ast.Call(ast.Name("sorted" | "min" | "max"), keywords=named):
                keys.update(keyword.value for keyword in named)
            case ast.Lambda() if node not in keys:
                return True
            case ast.Assign(value=value) | ast.AnnAssign(value=value) if _is_refused(value, scope):
                return True
            case ast.Call(called) if last_name(called) in signs and _is_maker(called, scope):
                return True
    return any(block.name for block in blocks)


def is_in_sight(value: Expression) -> bool:
    """Whether such a thing goes into the value within its own function, or in a call of that."""
    for place, node, bind in ingredients.of(value.place, [value.node]):
        scope = place.scope
        if (
            isinstance(node, ast.Lambda | Elsewhere)
            or (bind and bind.symbol)
            or _is_refused(node, scope)
        ):
            return True
        if isinstance(node, ast.Call) and last_name(node.func) in _signs(scope.module):
            if _is_maker(node.func, scope):
                return True
        elif bind is reaching.ON_ENTRY and isinstance(function := scope.owner, Function):
            given = value.calls[0].arguments.given.get(last_name(node)) if value.calls else None
            is_given = given and is_in_sight(value.calls[0].site.at(given))
            if is_given or isinstance(
                defaults_of(function.signature).get(last_name(node)), ast.Lambda
            ):
                return True
    return False


def _is_refused(value: ast.expr | None, scope: Scope) -> bool:
    match value:
        case ast.Call(ast.Attribute(attr=method)):
            return method in _VIEWS
        case ast.Name() | ast.Attribute() if last_name(value) in _signs(scope.module):
            symbol = scope.resolve(value)
            return name_of(symbol) in value_models.NAMED_VALUES or names.is_module(
                scope.module, symbol
            )
    return isinstance(value, ast.GeneratorExp)


def _is_maker(called: ast.expr, scope: Scope) -> bool:
    symbol = scope.resolve(called)
    if (
        isinstance(symbol, Function)
        and symbol.name in _factories(scope.module)
        and _is_factory(symbol)
    ):
        return True
    if symbol is None and isinstance(called, ast.Attribute):  # Path(name).open()
        return isinstance(called.value, ast.Call | ast.BinOp) or (
            dotted_name(called.value) not in ("", "self") and called.attr == "open"
        )
    model = value_models.VALUE_MODELS.get(name := name_of(symbol))
    return bool(model and model.error) or (name in _BY_ANY_NAME and name != "builtins.type")


def may_make_closure(code: Definition) -> bool:
    """False if its text shows that it has no lambda and no inner function."""
    return code.block.mentions("lambda") or code.block.may_nest_definitions


@memoised
def makes_closure(function: Function) -> bool:
    nodes = walk(function.node) if may_make_closure(function) else ()
    return any(isinstance(node, _LOCAL_CODE) and node is not function.node for node in nodes)


@memoised
def _is_factory(function: Function) -> bool:
    """Whether its code bears out what `_factories` takes from its text."""
    words = _makers(function.module) - {"open"}
    names = (node for node in walk(function.node) if isinstance(node, ast.Name | ast.Attribute))
    return makes_closure(function) or not words.isdisjoint(map(last_name, names))


def _shows(block: Block, signs: set[str], module: Module) -> bool:
    for word in filter(block.mentions, signs):
        if word == "for":
            if block.mentions(word, WORD_START) and block.mentions("=", search.BEFORE_BRACKET):
                return True
        elif word in _imported(module):
            if block.mentions(word, search.LAST_IN_STATEMENT):
                return True
        elif block.mentions(word, search.CALLED_LAST if word in _VIEWS else WORD_START):
            return True
    return False


@memoised
def _signs(module: Module) -> set[str]:
    """A function without any of these words makes nothing that pickle refuses."""
    made = *_VIEWS, *_makers(module), *_imported(module), *_factories(module)
    return {"lambda", "for", "exec", *made}


@memoised
def _makers(module: Module) -> set[str]:
    """The words by which it may call a maker, and their aliases."""
    makers = set(value_models.maker_words(module.source.entry))
    imports = (found for listed in module.source.entry.bindings.values() for found in listed)
    return makers | {found.alias for found in imports if found.alias and found.name in makers}


@memoised
def _imported(module: Module) -> set[str]:
    """The names that it may bind to modules."""
    bindings = module.source.entry.bindings
    is_bare = (bound for bound in bindings if any(not found.name for found in bindings[bound]))
    return set(is_bare) - set(value_models.maker_words(module.source.entry))


@memoised
def _factories(module: Module) -> set[str]:
    """Its functions that may give a closure, or what a maker gives."""
    words = {"lambda", *_makers(module)} - {"open"}
    blocks = (block for block, _ in module.scope.blocks if block.keyword == "def")
    return {
        block.name for block in blocks if block.may_nest_definitions or block.words_among(words)
    }


def is_short(function: Function) -> bool:
    """As a setter is."""
    return len(function.body.blocks) <= _SHORT


def has_lambda_default(function: Function) -> bool:
    return function.block.mentions("lambda") and ast.Lambda in map(type, walk(function.signature))
