"""What a traced value is to a pickler, and which other values it takes along."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow.places import places_with, spellings
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import MAX_STEPS, Tracer, field_binds
from lint_rules.models import value_models
from lint_rules.models.value_models import ValueModel
from lint_rules.semantic import fields, patches, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Definition, Module, Scope
from lint_rules.semantic.symbols import Symbol, name_of
from lint_rules.syntax import search
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import WORD_START
from lint_rules.syntax.trees import dotted_name, last_name, walk

_VIEWS = ("keys", "values", "items")
_SPELLED_OUT = ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.DictComp
_RENAMERS = ("__qualname__", "update_wrapper", "wraps")
_KEEP_ARGUMENTS = {"functools.partial": None, "collections.defaultdict": 1, "builtins.dict": 0}
"""With how many of the positional ones."""


def model_of(tracer: Tracer, source: ValueSource) -> ValueModel | None:
    """None for plain data, and for what cannot be told."""
    if isinstance(code := source.symbol, Definition) and not source.owner:
        local = value_models.LOCAL_CLASS if code.is_class else value_models.LOCAL_FUNCTION
        return local if _has_local_name(code) else None
    if cls := tracer.class_of(source):
        is_by_name = cls.is_local and not any(map(cls.find_source, (*patches.REDUCERS, "__new__")))
        is_refused = is_by_name and _has_local_name(cls) and not patches.is_reduced_elsewhere(cls)
        return value_models.LOCAL_INSTANCE if is_refused else None
    match source.expression:
        case Expression(ast.Lambda(), place) if not _renames(place.scope.module, place.scope):
            owner = place.scope.owner
            is_local = owner and (not owner.is_class or owner.is_local)
            return value_models.LAMBDA if is_local else value_models.GLOBAL_LAMBDA
        case Expression(ast.GeneratorExp()):
            return value_models.GENERATOR
    maker = tracer.callee(source)
    if isinstance(code := maker.symbol, Function) and code.is_generator and not maker.unknown:
        return value_models.GENERATOR
    return value_models.VALUE_MODELS.get(tracer.name_of(maker))


def why_unknown(tracer: Tracer, source: ValueSource) -> str:
    """Of a source that has no model and is no instance. Empty if it is data, or has parts."""
    if source.parameter:
        return f"`{source.parameter.name}` is a parameter of `{source.parameter.function.symbol}`"
    if source.symbol or not source.expression or isinstance(source.node, _SPELLED_OUT):
        return ""
    maker = tracer.callee(source)
    is_known = name_of(maker.symbol) in _KEEP_ARGUMENTS
    return "" if is_known else maker.unknown or "a call or an operation is not followed"


def is_bound_method(source: ValueSource) -> bool:
    method = source.symbol
    return bool(source.owner) and isinstance(method, Function) and not method.block.decorator_names


def parts_of(tracer: Tracer, source: ValueSource) -> list[Expression]:
    """What goes wherever it goes. An instance's parts are up to its class."""
    if source.expression is None:
        return []
    parts: list[ast.expr] = []
    match source.node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Dict(values=items):
            parts = items[:MAX_STEPS]
        case ast.ListComp(item) | ast.DictComp(value=item):
            parts = [item]
        case ast.Attribute(owner) if is_bound_method(source):
            parts = [owner]
        case ast.Call(_, given, named):
            if (maker := name_of(tracer.callee(source).symbol)) in _KEEP_ARGUMENTS:
                parts = [*given[: _KEEP_ARGUMENTS[maker]], *(keyword.value for keyword in named)]
    return list(map(source.expression.at, parts))


def contents(tracer: Tracer, expression: Expression) -> Iterator[ValueSource]:
    """The sources of a value and of its parts, at any depth."""
    pending = tracer.trace(expression)[:]
    for source in pending:  # which grows, until the tracer's budget is spent
        yield source
        for part in parts_of(tracer, source):
            pending += source.govern(tracer.trace(part))


@memoised
def held_classes(holder: SourceClass) -> dict[Symbol, ast.expr]:
    """Those whose instances its own body puts in a field, each with the annotation or the value."""
    held: list[tuple[Symbol, ast.expr]] = []
    for declaration in holder.declarations.values():
        named = (node for node in walk(declaration.annotation) if isinstance(node, ast.Name))
        held += ((holder.body.resolve(node), declaration.annotation) for node in named)
    for method in holder.methods:
        stored = dict.fromkeys(store.name for store in fields.stored_by(method))
        for place, node, *_ in (bind for name in stored for bind in field_binds(method, name)):
            if node and place:
                held += ((cls, node) for cls in _classes_within(Expression(node, place)))
    return dict(reversed(held))


def _classes_within(value: Expression) -> Iterator[Symbol]:
    tracer = Tracer()
    for source in contents(tracer, value):
        yield tracer.class_of(source)
        if parameter := source.parameter:
            yield parameter.function.annotation_of(parameter.name)


def makes_unpicklable(function: Function) -> bool:
    """Whether its own body makes anything that pickle refuses, wherever that goes."""
    module = function.module
    signs = function.block.words_among(_signs(module))
    if not (function.block.may_nest_definitions or _may_make(function.block, signs)):
        return False
    if not signs.isdisjoint(value_models.maker_words()):  # which an import inside it may rename
        signs |= _maker_spellings(module)
    scope = function.body
    blocks = [block for block, _ in scope.blocks]
    parts = (part for block in blocks if _may_make(block, signs) for part in block.parts)
    keys: set[ast.expr] = set()  # of `sorted` and the like, which nothing keeps
    for node in (node for part in parts for node in walk(part)):
        match node:
            case ast.Call(ast.Name("sorted" | "min" | "max"), keywords=named):
                keys.update(keyword.value for keyword in named)
            case ast.Lambda() if node not in keys:
                return True
            case ast.Assign(value=value) | ast.AnnAssign(value=value):
                is_view = isinstance(value, ast.Call) and getattr(value.func, "attr", "") in _VIEWS
                if is_view or isinstance(value, ast.GeneratorExp):
                    return True
            case ast.Call(called) if last_name(called) in signs:
                model = value_models.VALUE_MODELS.get(name_of(scope.resolve(called)))
                if model and model.error:
                    return True
    return any(block.name for block in blocks)


def _may_make(block: Block, signs: set[str]) -> bool:
    for word in signs:
        if word == "for":
            if block.mentions(word, WORD_START) and block.mentions("=", search.BEFORE_BRACKET):
                return True
        elif block.mentions(word, search.CALLED_LAST if word in _VIEWS else WORD_START):
            return True
    return False


@memoised
def _signs(module: Module) -> set[str]:
    """A function without any of these words makes nothing that pickle refuses."""
    makers = value_models.maker_words()
    aliases = (alias for alias, name in module.aliases.items() if name in makers)
    return {"lambda", "for", *_VIEWS, *makers, *aliases}


@memoised
def _maker_spellings(module: Module) -> set[str]:
    return spellings(module, *value_models.maker_words())


def _has_local_name(code: Definition) -> bool:
    if not code.is_local or code.name in usage.rebinding_scopes(code.module):
        return False
    if isinstance(code, SourceClass):
        is_decorated = code.block.decorator_names and not code.is_record
        if is_decorated or code.unknown_bases or code.any_base(patches.metaclass):
            return False
    return not _renames(code.module, code.scope)


@memoised
def _renames(module: Module, scope: Scope) -> bool:
    """Whether it may give a function a name under which pickle finds it."""
    words = spellings(module, *_RENAMERS)
    for place in places_with(scope, *words, nested=False) if words else ():
        for node in walk(place.part):
            name = module.unalias(dotted_name(node)).rpartition(".")[2]
            is_read = name == "__qualname__" and isinstance(getattr(node, "ctx", None), ast.Load)
            if name in _RENAMERS and not is_read:
                return True
    return False
