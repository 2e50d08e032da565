"""What a traced value is to a pickler."""

import ast
from collections.abc import Callable

from lint_rules.dataflow import containers
from lint_rules.dataflow.places import Place, places_with
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.models import value_models
from lint_rules.models.value_models import KINDS, UNNAMED_CLASS, ValueModel
from lint_rules.semantic import names, patches, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Definition, Module, Scope
from lint_rules.semantic.symbols import External, name_of
from lint_rules.syntax.trees import dotted_name, is_dunder, last_name, walk

_VIEWS = ("keys", "values", "items")
_FETCHERS = ("fetchall", "fetchone", "fetchmany")


def model_of(tracer: Tracer, source: ValueSource, user: Module) -> ValueModel | None:
    """None for plain data, and for what cannot be told."""
    if source.model:
        return source.model
    if source.symbol:
        is_module = names.is_module(user, source.symbol)
        return value_models.MODULE if is_module else _of_symbol(tracer, source)
    if cls := tracer.class_of(source):
        return _of_instance(tracer, source, cls)
    match source.expression:
        case Expression(ast.Lambda(), place) if not names.renames(place.scope):
            owner = place.scope.owner
            is_local = owner and (not owner.is_class or owner.is_local)
            return value_models.LAMBDA if is_local else value_models.GLOBAL_LAMBDA
        case Expression(ast.GeneratorExp()):
            return value_models.GENERATOR
        case Expression(ast.Call() as call) as made:
            return _of_call(tracer, made, call)
        case Expression(ast.Attribute(attr="__traceback__"), place) if _is_handling(place):
            return KINDS["traceback"]
        case Expression(ast.Attribute(attr=name)) if source.owner and not is_dunder(name):
            maker = tracer.maker_of(source.owner)
            if (whole := value_models.VALUE_MODELS.get(maker)) and name in whole.methods:
                return whole
            is_unnamed = maker.startswith("enum.") and model_of(tracer, source.owner, user)
            return value_models.UNNAMED_INSTANCE if is_unnamed else None
        case Expression(ast.Subscript(ast.Name(table), ast.Constant(str(name))), place):
            return KINDS["generated function"] if _is_executed(place.scope, table, name) else None
    return None


def _of_symbol(tracer: Tracer, source: ValueSource) -> ValueModel | None:
    code = source.symbol
    if not isinstance(code, Definition):
        return value_models.NAMED_VALUES.get(name_of(code))
    if source.owner:
        is_private = code.name.startswith("__") and not is_dunder(code.name)
        return KINDS["private method"] if is_private and source.is_bound_method else None
    if _is_local(tracer, code):
        return value_models.LOCAL_CLASS if code.is_class else value_models.LOCAL_FUNCTION
    return None


def _of_instance(tracer: Tracer, source: ValueSource, cls: SourceClass) -> ValueModel | None:
    if any(map(cls.find_source, patches.REDUCERS)):
        return None
    if source.receiver and _is_running_test(source, cls):
        return KINDS["running test"]
    if source.expression and isinstance(source.node, ast.Call) and cls.derives_from("enum.Enum"):
        return _of_class(tracer, source.expression, source.node)  # Base("Colour", names)
    is_local = cls.is_local and not cls.find_source("__new__") and _is_local(tracer, cls)
    is_refused = is_local and not patches.is_reduced_elsewhere(cls)
    return value_models.LOCAL_INSTANCE if is_refused else None


def _is_running_test(source: ValueSource, cls: SourceClass) -> bool:
    """`self`, in a method that the runner calls. It then holds the runner's result."""
    method = source.parameter.function.name if source.parameter else ""
    is_run = method.startswith("test") or method == "setUp"
    has_hook = any(map(cls.find_source, ("__getstate__", "__deepcopy__")))
    return is_run and cls.derives_from("unittest.case.TestCase") and not has_hook


def _is_local(tracer: Tracer, code: Definition) -> bool:
    """A base that cannot be told may know another way to pickle it."""
    if isinstance(code, SourceClass) and code.is_local and code.unknown_bases:
        header = Place(code.scope, code.head, code.block, None)
        if not _are_plain(tracer, [Expression(base, header) for base in code.head.bases]):
            return False
    return names.is_local(code)


def _are_plain(tracer: Tracer, bases: list[Expression]) -> bool:
    """Whether they are classes that leave it to pickle to find a subclass by its name."""
    for cls in (source.symbol for base in bases for source in tracer.trace(base)):
        if name_of(cls) == "builtins.object":
            continue
        if not isinstance(cls, SourceClass) or cls.unknown_bases or cls.any_base(patches.metaclass):
            return False
        if any(map(cls.find_source, patches.REDUCERS)):
            return False
    return True


def _of_call(tracer: Tracer, made: Expression, call: ast.Call) -> ValueModel | None:
    callee, module = tracer.callee(ValueSource(made)), made.place.scope.module
    maker = tracer.name_of(callee)
    if isinstance(code := callee.symbol, Function) and code.is_generator and not callee.unknown:
        return value_models.GENERATOR
    if maker in _BY_ARGUMENT:
        return _BY_ARGUMENT[maker](tracer, made, call) if call.args else None
    if isinstance(callee.node, ast.Call) and model_of(tracer, callee, module) is UNNAMED_CLASS:
        return value_models.UNNAMED_INSTANCE
    if maker == "sys.exc_info":
        return KINDS["traceback"] if _is_handling(made.place) else None
    if callee.owner and last_name(call.func) in _VIEWS and not call.args and _is_dict(callee.owner):
        return value_models.VIEW
    if maker.startswith("sqlite3.connect.") and last_name(call.func) in _FETCHERS:
        return KINDS["row"] if _gives_rows(tracer, callee) else None
    given = *enumerate(call.args), *((keyword.arg, keyword.value) for keyword in call.keywords)
    constants = {key: node.value if type(node) is ast.Constant else None for key, node in given}
    model = value_models.made_by(maker, constants)
    return None if model and _may_avert(made, model) else model


def _of_class(tracer: Tracer, made: Expression, call: ast.Call) -> ValueModel | None:
    """`namedtuple("Row", ...)`, in a module that has no `Row`."""
    if len(call.args) < 2 or {word.arg for word in call.keywords} & {"module", "qualname", None}:
        return None
    if len(call.args) == 3:  # type(name, bases, namespace)
        namespace = containers.entries(call.args[2])
        if namespace is None or namespace.keys() & {*patches.REDUCERS, "__module__"}:
            return None
        if not _are_plain(
            tracer, list(map(made.at, getattr(call.args[1], "elts", call.args[1:2])))
        ):
            return None
    name = getattr(tracer.sole(made.at(call.args[0])).node, "value", None)
    is_missing = isinstance(name, str) and names.is_missing(made.place.scope, name)
    return UNNAMED_CLASS if is_missing else None


def _of_cached(tracer: Tracer, made: Expression, call: ast.Call) -> ValueModel | None:
    """`lru_cache()(self.method)`. At the top of a module, or in a decorator, it keeps its name."""
    function, around = tracer.sole(made.at(call.args[0])), made.place.scope.owner
    if isinstance(function.symbol, Definition | External) and not function.owner:
        is_refused = around is not None and dotted_name(call.args[0]) not in around.parameters
    else:
        is_refused = function.is_bound_method or isinstance(function.node, ast.Lambda)
    is_refused = is_refused or _is_own_method(call.args[0], made.place.scope)
    return KINDS["cached function"] if is_refused else None


def _is_own_method(node: ast.expr, scope: Scope) -> bool:
    """The tracer takes it for the field in `self.load = lru_cache()(self.load)`."""
    cls = scope.enclosing_class
    if not (isinstance(node, ast.Attribute) and isinstance(cls, SourceClass)):
        return False
    member = cls.find_source(node.attr) if usage.is_receiver(node.value, scope) else None
    return bool(member and member.function and not member.function.is_getter)


def _of_proxy(tracer: Tracer, made: Expression, call: ast.Call) -> ValueModel | None:
    """That of an instance is pickled as the instance is."""
    is_function = isinstance(tracer.sole(made.at(call.args[0])).symbol, Function)
    return KINDS["weak proxy"] if is_function else None


_BY_ARGUMENT: dict[str, Callable[[Tracer, Expression, ast.Call], ValueModel | None]] = {
    **dict.fromkeys(value_models.CLASS_FACTORIES, _of_class),
    **dict.fromkeys(value_models.CACHERS, _of_cached),
    "weakref.proxy": _of_proxy,
}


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
            values = (store.value for scope, store in stores if scope is opened.place.scope)
            makers = {name_of(opened.place.scope.resolve(value)) for value in values if value}
            return makers == {"sqlite3.Row"}
    return False


def _may_avert(made: Expression, model: ValueModel) -> bool:
    """Whether the class or the function that makes it, or one that calls that, has such a word."""
    scopes = made.place.scope, *(call.site.place.scope for call in made.calls)
    for scope in scopes if model.unless_named else ():
        around = scope.enclosing_class or scope.owner or scope.module
        nodes = (node for word in model.unless_named for node in usage.nodes_with(around, word))
        decorators = (
            name.rpartition(".")[2] for name in getattr(scope.owner, "decorator_names", ())
        )
        if not set(model.unless_named).isdisjoint((*map(last_name, nodes), *decorators)):
            return True
    return False
