"""Whether a class is expected to be pickled, and whether its code makes what pickle refuses."""

import ast
import re

from lint_rules.models import value_models
from lint_rules.semantic import usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.memo import memoised
from lint_rules.semantic.scope import Assigned, Module, Scope
from lint_rules.semantic.symbols import Symbol, name_of
from lint_rules.syntax.blocks import WORD_START, Block
from lint_rules.syntax.trees import dotted_name, walk

HOOKS = ("__getstate__", "__setstate__", "__reduce__", "__reduce_ex__")
_MAKERS = {
    name.rpartition(".")[2] for name, model in value_models.VALUE_MODELS.items() if model.error
}
_RENAMED = re.compile(r"\w+[\s\\]*+(?:#|as\b)")
_VIEWS = ("keys", "values", "items")
_LAST_CALL = re.compile(r"\w+[\s\\]*\([\s\\]*\)[\s)]*?[\n;#\\]")
_GIVEN_SOMETHING = re.compile(r"(?<!def )\w+[\s\\)]*+(?:#|\((?!\)))")
_BRACKETED = ("= (", "=(", "= \\", "=\\", "=  ", "=\t", "= \t")  # how an assigned generator begins


@memoised
def pickled_in(module: Module) -> dict[Symbol, ast.Call]:
    """The classes whose instances it pickles, each with the first call that does."""
    return _given_to(module, value_models.PICKLERS)


def call_that_pickles(cls: SourceClass) -> ast.Call | None:
    """The first in its own file."""
    return pickled_in(cls.module).get(cls)


@memoised
def copied_in(module: Module) -> dict[Symbol, ast.Call]:
    """The same, for those that it copies or pickles."""
    return _given_to(module, value_models.COPIERS)


def _given_to(module: Module, functions: set[str]) -> dict[Symbol, ast.Call]:
    found: list[tuple[Symbol, ast.Call]] = []
    for word in _spellings(module, functions):
        for scope, part in usage.parts_with(module.scope, word, _GIVEN_SOMETHING):
            for call in (node for node in walk(part) if isinstance(node, ast.Call) and node.args):
                if name_of(scope.resolve(call.func)) in functions:
                    found.append((_class_of(call.args[0], scope), call))
    return dict(sorted(found, key=lambda pair: module.span(pair[1]), reverse=True))


def _spellings(module: Module, functions: set[str]) -> set[str]:
    names = (name.split(".") for name in functions)
    words = {
        last
        for first, *_, last in names
        if usage.may_hold(module, first) and usage.may_hold(module, last)
    }
    return (
        words | {alias for alias, name in module.aliases.items() if name in words}
        if words
        else words
    )


def _class_of(node: ast.expr, scope: Scope) -> Symbol:
    if isinstance(node, ast.Name) and usage.is_receiver(node, scope):
        return scope.enclosing_class
    if isinstance(node, ast.Name):  # which may be assigned earlier on its own line
        held = scope.lookup(node.id, node.lineno) or scope.lookup(node.id, node.lineno + 1)
        if isinstance(held, Assigned):
            node, scope = held.value, held.scope
    return scope.resolve(node.func) if isinstance(node, ast.Call) else None


def is_lenient(module: Module) -> bool:
    """Whether it imports a pickler that takes lambdas."""
    nodes = (
        node for word in value_models.LENIENT_PICKLERS for node in usage.nodes_with(module, word)
    )
    names = (getattr(node, "module", None) or getattr(node, "name", "") for node in nodes)
    return any(str(name).partition(".")[0] in value_models.LENIENT_PICKLERS for name in names)


@memoised
def suspects(cls: SourceClass) -> list[Function]:
    """Its own methods that build an instance, and make what pickle refuses."""
    if not _may_make(cls.block, cls.module) and not cls.block.may_nest_definitions:
        return []
    builders = list(filter(None, map(cls.own_method, ("__init__", "__post_init__", "fit"))))
    found = [each for each in builders if _makes_unpicklable(each)]
    helpers = (
        each
        for each in cls.methods
        if not found and any(b.block.mentions(each.name, usage.USED) for b in builders)
    )
    made = (each for each in helpers if _makes_unpicklable(each))
    return found or [each for each in made if any(each.name in b.own_attributes for b in builders)]


def _may_make(block: Block, module: Module) -> bool:
    return (
        block.mentions("lambda", WORD_START)
        or any(block.mentions(view, _LAST_CALL) for view in _VIEWS)
        or (block.mentions("for", WORD_START) and any(map(block.mentions, _BRACKETED)))
        or any(block.mentions(name, usage.CALLED) for name in _makers_in(module))
    )


@memoised
def _makers_in(module: Module) -> set[str]:
    """The names by which it may call what makes such things: their own, or an import's `as`."""
    names = set(filter(module.may_hold, _MAKERS))
    nodes = (node for name in names for node in usage.nodes_with(module, name, _RENAMED))
    imported = (node for node in nodes if isinstance(node, ast.alias) and node.name in _MAKERS)
    return names | {node.asname for node in imported if node.asname}


def _makes_unpicklable(method: Function) -> bool:
    module, block = method.module, method.block
    nests = block.mentions("class", WORD_START) or block.may_nest_definitions
    if not nests and not _may_make(block, module):
        return False
    blocks = [each for each, _ in method.body.blocks]
    parts = (part for each in blocks if _may_make(each, module) for part in each.parts)
    return any(each.name for each in blocks) or any(
        _is_unpicklable(node, method) for part in parts for node in walk(part)
    )


def _is_unpicklable(node: ast.AST, method: Function) -> bool:
    match node:
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            is_view = isinstance(value, ast.Call) and getattr(value.func, "attr", "") in _VIEWS
            return is_view or isinstance(value, ast.GeneratorExp)
        case ast.Call(func=called):
            is_spelled = dotted_name(called).rpartition(".")[2] in _makers_in(method.module)
            model = is_spelled and value_models.VALUE_MODELS.get(
                name_of(method.body.resolve(called))
            )
            return bool(model and model.error)
    return isinstance(node, ast.Lambda)
