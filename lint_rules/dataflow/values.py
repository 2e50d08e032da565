"""What a traced value is to a pickler, and which other values it takes along."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow import containers
from lint_rules.dataflow.places import Place, places_with
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import MAX_STEPS, Tracer
from lint_rules.models import value_models
from lint_rules.models.value_models import KINDS, Transport, ValueModel
from lint_rules.semantic import names, patches, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Definition, Module, Scope
from lint_rules.semantic.symbols import Symbol, name_of
from lint_rules.syntax.trees import dotted_name, is_dunder, last_name, walk

VIEWS = ("keys", "values", "items")
_SPELLED_OUT = ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.DictComp
_CHANGERS = {*containers.REMOVERS, "set_params", "__dict__"}
_FETCHERS = ("fetchall", "fetchone", "fetchmany")


def model_of(tracer: Tracer, source: ValueSource, user: Module) -> ValueModel | None:
    """None for plain data, and for what cannot be told."""
    if source.model:
        return source.model
    if source.symbol:
        return (
            value_models.MODULE
            if names.is_module(user, source.symbol)
            else _of_symbol(tracer, source)
        )
    if (cls := tracer.class_of(source)) and not _makes_enum(cls, source):
        is_by_name = cls.is_local and not any(map(cls.find_source, (*patches.REDUCERS, "__new__")))
        is_refused = is_by_name and _is_local(tracer, cls) and not patches.is_reduced_elsewhere(cls)
        return value_models.LOCAL_INSTANCE if is_refused else None
    match source.expression:
        case Expression(ast.Lambda(), place) if not names.renames(place.scope):
            owner = place.scope.owner
            is_local = owner and (not owner.is_class or owner.is_local)
            return value_models.LAMBDA if is_local else value_models.GLOBAL_LAMBDA
        case Expression(ast.GeneratorExp()):
            return value_models.GENERATOR
        case Expression(ast.Call() as call) as made:
            return _of_call(tracer, source, made, call)
        case Expression(ast.Attribute(attr="__traceback__"), place) if _is_handling(place):
            return KINDS["traceback"]
        case Expression(ast.Attribute(attr=name)) if source.owner and not is_dunder(name):
            is_enum = tracer.maker_of(source.owner).startswith("enum.")  # whose member it is
            is_unnamed = is_enum and model_of(tracer, source.owner, user)
            return value_models.UNNAMED_INSTANCE if is_unnamed else None
        case Expression(ast.Subscript(ast.Name(table), ast.Constant(str(name))), place):
            return KINDS["generated function"] if _is_executed(place.scope, table, name) else None
    return None


def _makes_enum(cls: SourceClass, source: ValueSource) -> bool:
    """As in `Base("Colour", names)`."""
    return (
        len(getattr(source.node, "args", ())) == 2
        and cls.derives_from("enum.Enum")
        and not any(map(cls.find_source, patches.REDUCERS))
    )


def _of_symbol(tracer: Tracer, source: ValueSource) -> ValueModel | None:
    code = source.symbol
    if not isinstance(code, Definition):
        return value_models.NAMED_VALUES.get(name_of(code))
    if source.owner:
        is_private = code.name.startswith("__") and not is_dunder(code.name)
        return KINDS["private method"] if is_private and is_bound_method(source) else None
    if _is_local(tracer, code):
        return value_models.LOCAL_CLASS if code.is_class else value_models.LOCAL_FUNCTION
    return None


def _is_local(tracer: Tracer, code: Definition) -> bool:
    """A base that cannot be told may know another way to pickle it."""
    is_told = not isinstance(code, SourceClass) or not code.unknown_bases
    if isinstance(code, SourceClass) and code.is_local and not is_told:
        header = Place(code.scope, code.head, code.block, None)
        bases = [
            found for base in code.head.bases for found in tracer.trace(Expression(base, header))
        ]
        is_told = all(map(_is_pickled_by_name, (base.symbol for base in bases)))
    return is_told and names.is_local(code)


def _is_pickled_by_name(cls: Symbol) -> bool:
    if name_of(cls) == "builtins.object":
        return True
    if not isinstance(cls, SourceClass) or cls.unknown_bases or cls.any_base(patches.metaclass):
        return False
    return not any(map(cls.find_source, patches.REDUCERS))


def _of_call(
    tracer: Tracer, source: ValueSource, made: Expression, call: ast.Call
) -> ValueModel | None:
    callee = tracer.callee(source)
    maker, scope = tracer.name_of(callee), made.place.scope
    first = (
        tracer.sole(made.at(call.args[0]))
        if call.args and (_minds_argument(maker) or isinstance(callee.symbol, SourceClass))
        else None
    )
    if isinstance(code := callee.symbol, Function) and code.is_generator and not callee.unknown:
        return value_models.GENERATOR
    if maker in value_models.CLASS_FACTORIES or isinstance(code, SourceClass):
        return value_models.UNNAMED_CLASS if _is_unnamed(tracer, made, call, first) else None
    if (
        isinstance(callee.node, ast.Call)
        and model_of(tracer, callee, scope.module) is value_models.UNNAMED_CLASS
    ):
        return value_models.UNNAMED_INSTANCE
    if first and maker in value_models.CACHERS:
        is_own = isinstance(first.symbol, Function) and not (scope.owner or first.owner)
        is_code = isinstance(first.symbol, Function) or isinstance(first.node, ast.Lambda)
        is_decorator = dotted_name(call.args[0]) in getattr(scope.owner, "parameters", ())
        return KINDS["cached function"] if is_code and not (is_own or is_decorator) else None
    if first and maker == "weakref.proxy":
        return KINDS["weak proxy"] if isinstance(first.symbol, Function) else None
    if maker == "sys.exc_info":
        return KINDS["traceback"] if _is_handling(made.place) else None
    if callee.owner and last_name(call.func) in VIEWS and not call.args and _is_dict(callee.owner):
        return value_models.VIEW
    if maker.startswith("sqlite3.connect.") and last_name(call.func) in _FETCHERS:
        return KINDS["row"] if _gives_rows(tracer, callee) else None
    model = value_models.made_by(maker, _constants(call))
    return None if model and _may_avert(made, model) else model


def _minds_argument(maker: str) -> bool:
    return maker in value_models.CLASS_FACTORIES | value_models.CACHERS | {"weakref.proxy"}


def _constants(call: ast.Call) -> dict[int | str, object]:
    given = (
        *enumerate(call.args),
        *((keyword.arg or "**", keyword.value) for keyword in call.keywords),
    )
    return {key: node.value if isinstance(node, ast.Constant) else None for key, node in given}


def _is_unnamed(
    tracer: Tracer, made: Expression, call: ast.Call, first: ValueSource | None
) -> bool:
    """`namedtuple("Row", ...)`, in a module that has no `Row`."""
    name = getattr(first and first.node, "value", None)
    keywords = {keyword.arg for keyword in call.keywords}
    if not isinstance(name, str) or len(call.args) < 2 or keywords & {"module", "qualname", None}:
        return False
    if len(call.args) == 3:  # type(name, bases, namespace)
        bases = (
            []
            if getattr(call.args[1], "elts", None) == []
            else tracer.trace(made.at(call.args[1]).items)
        )
        namespace = containers.entries(call.args[2])
        is_plain = namespace is not None and namespace.keys().isdisjoint(
            (*patches.REDUCERS, "__module__")
        )
        if not is_plain or not all(_is_pickled_by_name(base.symbol) for base in bases):
            return False
    return names.is_missing(made.place.scope, name)


def _is_dict(source: ValueSource) -> bool:
    function, name, is_item = source.parameter or (None, "", True)
    annotation = name_of(function.annotation_of(name)) if function and not is_item else ""
    return containers.is_dict(source) or annotation in ("builtins.dict", "typing.Dict")


def _is_handling(place: Place) -> bool:
    return bool(place.branch and place.branch.is_handler)


def _is_executed(scope: Scope, table: str, name: str) -> bool:
    """Whether the scope runs `exec(..., table)`, and holds text that defines that function."""
    nodes = [node for place in places_with(scope, "exec", "def") for node in walk(place.part)]
    calls = (node for node in nodes if isinstance(node, ast.Call))
    runs = (call for call in calls if dotted_name(call.func) == "exec")
    texts = (str(node.value) for node in nodes if isinstance(node, ast.Constant))
    is_filled = any(table in map(dotted_name, call.args[1:]) for call in runs)
    return is_filled and any(f"def {name}(" in text for text in texts)


def _gives_rows(tracer: Tracer, method: ValueSource) -> bool:
    """Whether the function that opens the connection sets its `row_factory` to `sqlite3.Row`."""
    while method.owner and tracer.name_of(method) != "sqlite3.connect":
        opened, method = method.owner.expression, tracer.callee(method.owner)
        if opened and tracer.name_of(method) == "sqlite3.connect":
            stores = usage.assignments_in(opened.place.scope.module, "row_factory")
            values = [store.value for scope, store in stores if scope is opened.place.scope]
            makers = {name_of(value and opened.place.scope.resolve(value)) for value in values}
            return makers == {"sqlite3.Row"}
    return False


def _may_avert(made: Expression, model: ValueModel) -> bool:
    scopes = made.place.scope, *(call.site.place.scope for call in made.calls)
    around = [scope.enclosing_class or scope.owner or scope.module for scope in scopes]
    return any(
        word in map(last_name, usage.nodes_with(code, word)) or _is_decorated_with(scope, word)
        for word in model.unless_named
        for code, scope in zip(around, scopes, strict=True)
    )


def _is_decorated_with(scope: Scope, word: str) -> bool:
    return bool(scope.owner) and any(
        word in name for name in getattr(scope.owner, "decorator_names", ())
    )


def why_unknown(tracer: Tracer, source: ValueSource) -> str:
    """Of a source that has no model and is no instance. Empty if it is data, or has parts."""
    if source.parameter:
        return f"`{source.parameter.name}` is a parameter of `{source.parameter.function.symbol}`"
    if source.symbol or not source.expression or isinstance(source.node, _SPELLED_OUT):
        return ""
    maker = tracer.callee(source)
    is_known = value_models.holder(tracer.name_of(maker))
    return "" if is_known else maker.unknown or "a call or an operation is not followed"


def is_bound_method(source: ValueSource) -> bool:
    method = source.symbol
    if not source.owner or not isinstance(method, Function) or method.is_getter:
        return False
    return method.is_handed_instance


def parts_of(tracer: Tracer, source: ValueSource) -> list[Expression]:
    """What goes wherever it goes. An instance's parts are up to its class."""
    if source.expression is None:
        return []
    parts: list[ast.expr] = []
    match source.node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            parts = items[:MAX_STEPS]
        case ast.Dict(keys, items):  # what a `**` gives may be replaced by what follows it
            pairs = enumerate(zip(keys[:MAX_STEPS], items, strict=False))
            parts = [item for n, (key, item) in pairs if key or n == len(keys) - 1]
        case ast.ListComp(item) | ast.SetComp(item) | ast.DictComp(value=item):
            parts = [item]
        case ast.Attribute(owner) if is_bound_method(source):
            parts = [owner]
        case ast.Call(called, given, named) if row := value_models.holder(tracer.maker_of(source)):
            kept = [ast.Starred(node) for node in given[:1]] if row.takes_items else given
            parts = [*kept[: row.positional], *(keyword.value for keyword in named)]
            parts += [called] if isinstance(called, ast.Call) else ()  # delayed(task)(item)
    return list(map(source.expression.at, parts))


def taken_along(tracer: Tracer, source: ValueSource, by: Transport) -> list[Expression]:
    """Its parts, and for a pickler that saves a function's code, what that captures."""
    captured = _captured_by(source) if by in ("cloudpickle", "dill") else []
    return [] if by == "copy" else parts_of(tracer, source) + captured


def is_altered(source: ValueSource) -> bool:
    """Whether an attribute of a library's object is set through a variable that has held it."""
    variables = (held for held in source.trail if held and isinstance(source.node, ast.Call))
    nodes = (
        (node, held.name)
        for held in variables
        for place in places_with(held.use.place.scope, held.name)
        for node in walk(place.part)
    )
    return any(
        isinstance(node, ast.Attribute)
        and dotted_name(node).startswith(f"{name}.")
        and (not isinstance(node.ctx, ast.Load) or node.attr in _CHANGERS)
        for node, name in nodes
    )


def _captured_by(source: ValueSource) -> list[Expression]:
    """The variables of enclosing functions that a lambda or a local function uses."""
    if isinstance(code := source.symbol, Function) and not source.owner:
        own, outer = set(code.parameters) | set(code.body.words), code.scope
        used = [(node, place) for place in places_with(code.body) for node in walk(place.part)]
    elif source.expression and isinstance(source.node, ast.Lambda):
        own, outer = set(), source.expression.place.scope
        used = [(node, source.expression.place) for node in walk(source.node.body)]
    else:
        return []
    calls = source.expression.calls if source.expression else ()
    read = {node.id: (node, place) for node, place in used if isinstance(node, ast.Name)}
    is_closure = outer.owner is not None and not outer.is_class
    free = (name for name in read if name not in own and is_closure and outer.own(name))
    return [Expression(*read[name], calls) for name in free]


def contents(tracer: Tracer, expression: Expression) -> Iterator[ValueSource]:
    """The sources of a value and of its parts, at any depth."""
    pending = tracer.trace(expression)[:]
    for source in pending:  # which grows, until the tracer's budget is spent
        yield source
        for part in parts_of(tracer, source):
            pending += source.govern(tracer.trace(part))
