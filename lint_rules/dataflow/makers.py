"""Which functions make something that pickle refuses, told without following any value."""

import ast
from collections.abc import Iterator, Set

from lint_rules.dataflow import ingredients, reaching
from lint_rules.dataflow.places import places_with
from lint_rules.dataflow.sources import Elsewhere, Expression
from lint_rules.dataflow.uses import arguments_of, uses_of
from lint_rules.models import value_models
from lint_rules.semantic import fields, names, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.scope import Definition, Module, Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax import search
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.entry import Entry
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import FILLED, WORD_START
from lint_rules.syntax.text import Source
from lint_rules.syntax.trees import dotted_name, last_name, walk

_SHORT = 25  # statements and clauses
_LOCAL_CODE = (ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_VIEWS = ("keys", "values", "items")
_NEEDLESS_MAKERS = {
    maker.removesuffix(".__call__").rpartition(".")[2]
    for maker in (*value_models.NEEDLESS_MAKERS, *value_models.CACHERS, "collections.namedtuple")
}
_NAMED = {name.rpartition(".")[2] for name in value_models.NAMED_VALUES}
_BY_ANY_NAME = {*value_models.CLASS_FACTORIES, *value_models.CACHERS, "builtins.exec"}


def may_make(code: Definition, only_needless: bool = False) -> set[str] | None:
    """None if a class or a function surely makes nothing. Else the signs in its text.

    To look for `only_needless` things takes far less time.
    """
    return _may_make(code, only_needless)


@memoised
def _may_make(code: Definition, only_needless: bool) -> set[str] | None:
    block, module = code.block, code.module
    if only_needless:
        signs = set(filter(block.mentions, _needless_signs(module)))
    else:
        signs = block.words_among(_signs(module))
    return signs if _shows(block, signs, module) or block.may_nest_definitions else None


@memoised
def makes_unpicklable(function: Function, only_needless: bool = False) -> bool:
    """Whether its own body makes anything that pickle refuses, wherever that goes."""
    if (signs := may_make(function, only_needless)) is None:
        return False
    module, scope = function.module, function.body
    blocks = [block for block, _ in scope.blocks]
    parts = (part for block in blocks if _shows(block, signs, module) for part in block.parts)
    defaults = walk(function.signature) if "lambda" in signs else ()
    if has_module_default(function):
        return True
    keys: set[ast.expr] = set()  # of `sorted` and the like, which nothing keeps
    for node in *defaults, *(node for part in parts for node in walk(part)):
        match node:
            case ast.Call(ast.Name("sorted" | "min" | "max"), keywords=named):
                keys.update(keyword.value for keyword in named)
            case ast.Lambda() if node not in keys:
                return True
            case ast.Assign(value=value) | ast.AnnAssign(value=value) if _is_refused(
                value, scope, signs
            ):
                return True
            case ast.Call(called) if last_name(called) in signs and _is_maker(called, scope):
                return True
    return any(block.name for block in blocks)


def keeps_unpicklable(method: Function, only_needless: bool) -> bool:
    """Whether it puts such a thing into a field, or as a constructor gives one to a method."""
    receiver, is_initial = method.block.first_parameter, method.name in fields.CONSTRUCTORS
    if not (receiver and (is_initial or method.block.mentions(receiver, FILLED))):
        return False
    is_making = makes_unpicklable(method, only_needless) or (is_initial and _may_delegate(method))
    if not (is_making and method.is_handed_instance):
        return False
    given = put_into(receiver, method.body, through_calls=is_initial)
    is_found = any(
        is_in_sight(value, only_needless)
        for value in given
        if is_initial or not _unpacks(value.place.part)
    )
    return is_found or (is_initial and usage.calls(method, "exec"))


def declares_lambda(cls: SourceClass) -> bool:
    """In the default of a record's field."""
    if not (cls.block.mentions("lambda") and cls.block.decorator_names and cls.is_record):
        return False
    return any(ast.Lambda in map(type, walk(field)) for field in cls.declarations.values())


def _may_delegate(method: Function) -> bool:
    """Whether it may call another method that makes a closure."""
    others = filter(may_make_closure, method.scope.definitions("def"))
    return any(
        method.block.mentions(other.name, search.CALLED) for other in others if other is not method
    )


def put_into(name: str, scope: Scope, through_calls: bool = True) -> Iterator[Expression]:
    """What a scope stores in the object in a variable, or gives to a call along with it."""
    context = WORD_START if through_calls else FILLED
    for place in places_with(scope, name, "super", nested=False, context=context):
        for kind, node, _, value in uses_of(scope, place.part, name):
            if value:
                yield Expression(value, place)
            elif through_calls and kind == "call" and isinstance(node, ast.Call):
                yield from (Expression(given, place) for given in arguments_of(node))


def _unpacks(part: ast.AST) -> bool:
    targets = part.targets if isinstance(part, ast.Assign) else ()
    return isinstance(part, ast.withitem) or ast.Tuple in map(type, targets)


def is_in_sight(value: Expression, only_needless: bool = False) -> bool:
    """Whether such a thing goes into the value within its own function, or in a call of that."""
    wholes: set[ast.expr] = set()  # of which only an attribute is taken, as `np` in `np.pi`
    for place, node, bind in ingredients.of(value.place, [value.node]):
        scope = place.scope
        if isinstance(node, ast.Attribute):
            wholes.add(node.value)
        if isinstance(node, ast.Constant) or (node in wholes and isinstance(node, ast.Name)):
            continue
        if isinstance(node, ast.Lambda | Elsewhere) or (bind and bind.symbol):
            return True
        signs = (_needless_signs if only_needless else _signs)(scope.module)
        if _is_refused(node, scope, signs):
            return True
        if isinstance(node, ast.Call):
            if scope.owner and _is_local_class(dotted_name(node.func), scope):
                return True
            is_signed = last_name(node.func) in signs
            if (is_signed and _is_maker(node.func, scope)) or _is_own_factory(node.func, scope):
                return True
        elif bind is reaching.ON_ENTRY and isinstance(function := scope.owner, Function):
            given = value.calls[0].arguments.given.get(last_name(node)) if value.calls else None
            is_given = given and is_in_sight(value.calls[0].site.at(given))
            default = defaults_of(function.signature).get(last_name(node))
            if is_given or isinstance(default, ast.Lambda) or _is_module(default, function.scope):
                return True
    return False


def _is_refused(value: ast.expr | None, scope: Scope, signs: set[str]) -> bool:
    match value:
        case ast.IfExp(_, body, orelse):
            return any(_is_named(branch, scope, signs) for branch in (body, orelse))
        case ast.BoolOp(ast.Or(), branches):
            return any(_is_named(branch, scope, signs) for branch in branches)
        case ast.Call(ast.Attribute(attr=method)):
            return method in _VIEWS
        case ast.GeneratorExp():
            return "for" in signs
    return _is_named(value, scope, signs)


def _is_named(value: ast.expr | None, scope: Scope, signs: set[str]) -> bool:
    """A module, or what a library has under a name."""
    if not isinstance(value, ast.Name | ast.Attribute) or last_name(value) not in signs:
        return False
    symbol = scope.resolve(value)
    return name_of(symbol) in value_models.NAMED_VALUES or names.is_module(scope.module, symbol)


def _is_module(value: ast.expr | None, scope: Scope) -> bool:
    return _is_named(value, scope, _imported(scope.module))


def has_module_default(function: Function) -> bool:
    words = _imported(function.module) if function.name == "__init__" else ()
    is_likely = any(function.block.mentions(word, search.KEPT_WHOLE) for word in words)
    defaults = defaults_of(function.signature).values() if is_likely else ()
    return any(_is_module(default, function.scope) for default in defaults)


def _is_local_class(name: str, scope: Scope) -> bool:
    return any(block.keyword == "class" and block.name == name for block, _ in scope.blocks)


def _is_own_factory(called: ast.expr, scope: Scope) -> bool:
    """As in `self.step = self.make_step()`."""
    cls = scope.enclosing_class
    if not (isinstance(called, ast.Attribute) and isinstance(cls, SourceClass)):
        return False
    method = cls.own_method(called.attr) if usage.is_receiver(called.value, scope) else None
    return method is not None and makes_closure(method)


def _is_maker(called: ast.expr, scope: Scope) -> bool:
    symbol = scope.resolve(called)
    code = symbol.own_method("__init__") if isinstance(symbol, SourceClass) else symbol
    if (
        isinstance(code, Function)
        and last_name(called) in _factories(scope.module)
        and _is_factory(code)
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
    words = _makers(function.module) - {"open", *value_models.MODULE_WORDS}
    names = (node for node in walk(function.node) if isinstance(node, ast.Name | ast.Attribute))
    return makes_closure(function) or not words.isdisjoint(map(last_name, names))


def _shows(block: Block, signs: set[str], module: Module) -> bool:
    for word in filter(block.mentions, signs):
        if word == "for":
            if block.mentions(word, WORD_START) and block.mentions("=", search.BEFORE_BRACKET):
                return True
        elif word in _imported(module):
            if block.mentions(word, search.KEPT_WHOLE):
                return True
        elif block.mentions(word, search.CALLED_LAST if word in _VIEWS else WORD_START):
            return True
    return False


@memoised
def _signs(module: Module) -> set[str]:
    """A function without any of these words makes nothing that pickle refuses."""
    made = *_VIEWS, *_makers(module), *_imported(module), *_factories(module)
    return {"lambda", "for", "exec", *made}


def may_make_needless(source: Source) -> bool:
    """False if no method in the file does. It need not be outlined."""
    return (
        source.entry.may_make_closure_in_method
        or _may_call(source, {"exec", *_needless_makers(source.entry)})
        or any(source.may_hold(word, search.CALLED_LAST) for word in _VIEWS)
        or any(source.may_hold(word, search.KEPT_WHOLE) for word in _modules(source.entry))
    )


def _needless_makers(entry: Entry) -> Set[str]:
    return value_models.maker_words(entry) & _NEEDLESS_MAKERS


def may_make_handle(source: Source) -> bool:
    """The same for what a library makes, or has under a name."""
    words = value_models.maker_words(source.entry).intersection(search.words_in(source.text))
    is_named = any(source.may_hold(word, search.KEPT_WHOLE) for word in words & _NAMED)
    return is_named or _may_call(source, words)


def _may_call(source: Source, words: Set[str]) -> bool:
    is_renamed = not words.isdisjoint(source.entry.renamed)
    return is_renamed or any(source.may_hold(word, search.CALLED) for word in words)


@memoised
def _needless_signs(module: Module) -> set[str]:
    """The same for what plain code or data can stand for, and is made on the spot."""
    return {
        "lambda",
        "exec",
        *_VIEWS,
        *_imported(module),
        *_aliased(module, _needless_makers(module.source.entry)),
    }


@memoised
def _makers(module: Module) -> set[str]:
    """The words by which it may call a maker."""
    return _aliased(module, value_models.maker_words(module.source.entry))


def _aliased(module: Module, makers: Set[str]) -> set[str]:
    imports = (found for listed in module.source.entry.bindings.values() for found in listed)
    return {*makers, *(found.alias for found in imports if found.alias and found.name in makers)}


@memoised
def _imported(module: Module) -> set[str]:
    """The names that it may bind to modules."""
    called = value_models.maker_words(module.source.entry) - value_models.MODULE_WORDS
    return _modules(module.source.entry) - called


def _modules(entry: Entry) -> set[str]:
    """Those that it imports whole, and the well-known ones within packages."""
    words = set(value_models.maker_words(entry) & value_models.MODULE_WORDS)
    for bound, imports in entry.bindings.items():
        if any(not found.name or found.name in value_models.MODULE_WORDS for found in imports):
            words.add(bound)
    return set(filter(str.isidentifier, words))  # prose that looks like an import binds anything


@memoised
def _factories(module: Module) -> set[str]:
    """The functions and classes, its own or imported, that may give a closure or a handle."""
    source, origins = module.source, module.origins
    words = set(_givers(module, ""))
    origins.key(digest := origins.digest(source), source.path)
    for home, imported in {} if module.is_library else origins.homes(digest, source).items():
        for bound, name in imported:
            is_used = not name or source.entry.may_call(bound) or bound != name
            other = origins.load(home.path, source.path) if is_used else None
            if (
                isinstance(other, Module)
                and not other.is_library
                and (found := _givers(other, name))
            ):
                words.update(found, [bound] if name else ())
    return words


@memoised
def _givers(module: Module, name: str) -> list[str]:
    """Those at its top: all, or that with the name."""
    blocks = module.scope.index[name] if name else module.scope.blocks
    return [
        block.name for block, _ in blocks if name in ("", block.name) and _may_give(module, block)
    ]


def _may_give(module: Module, block: Block) -> bool:
    """A class answers by its constructor."""
    if block.keyword == "class":
        return any(_may_give(module, inner) for inner in block.body if inner.name == "__init__")
    words = {"lambda", *_makers(module)} - {"open", *value_models.MODULE_WORDS}
    return block.keyword == "def" and bool(block.may_nest_definitions or block.words_among(words))


def is_short(function: Function) -> bool:
    """As a setter is."""
    return len(function.body.blocks) <= _SHORT


def has_lambda_default(function: Function) -> bool:
    return function.block.mentions("lambda") and ast.Lambda in map(type, walk(function.signature))
