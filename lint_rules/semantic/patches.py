"""What a class may get from outside its body: later statements, a decorator or a metaclass."""

import ast
from functools import partial

from lint_rules.semantic import table, usage
from lint_rules.semantic.classes import Class, SourceClass, class_named
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Definition, Module
from lint_rules.semantic.symbols import Symbol, attribute_of
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import QUOTED
from lint_rules.syntax.trees import dotted_name, is_dunder, unmangle

_STATE_HOOKS = ("__getstate__", "__setstate__")
_MAKERS = ("__new__", "__init__", "__prepare__", "__call__")
REDUCERS = ("__reduce__", "__reduce_ex__")


def may_gain(cls: Class, name: str) -> bool:
    """Whether the class may have an attribute that no body along its order defines."""
    return cls.any_base(_gains, name)


def is_shaped(cls: Class, name: str) -> bool:
    """Whether a decorator, a metaclass or `__init_subclass__` may set the attribute."""
    return cls.any_base(_is_shaped, name)


def may_gain_any(cls: Class) -> bool:
    """Whether its metaclass gives it attributes under names that are not spelled out."""
    return cls.any_base(_has_computing_metaclass)


def _has_computing_metaclass(cls: SourceClass) -> bool:
    if meta := metaclass(cls):
        return bool(meta.unknown_bases) or any(map(_computes_names, meta.lineage))
    named = _named_metaclass(cls)
    return named is not None and not isinstance(cls.scope.resolve(named, cls.block.row), Function)


@memoised
def _computes_names(meta: SourceClass) -> bool:
    makers = () if meta.module.is_library else map(meta.own_method, ("__new__", "__init__"))
    return any(
        change == "attribute" or (change == "growth" and name in maker.parameters)
        for maker in filter(None, makers)
        for change, name in table.computed_changes(maker.body, maker.node)
    )


def is_reduced_elsewhere(cls: Class) -> bool:
    """Whether `copyreg`, a pickler's own table or a patch may say how to pickle it."""
    is_registered = isinstance(cls, SourceClass) and _is_registered(cls)
    return is_registered or any(may_gain(cls, name) for name in REDUCERS)


def _is_registered(cls: SourceClass) -> bool:
    # A name that is no class is a loop's or a function's variable, which may be this class.
    named = ((scope, node) for scope, node in usage.given_reducers(cls.module) if dotted_name(node))
    if any(scope.resolve(node) in (cls, None) for scope, node in named):
        return True
    for package in packages_with_reducers(cls.module):
        for scope, node in usage.given_reducers(package):
            symbol = scope.resolve(node)
            if symbol is cls or (symbol is None and scope.lookup(cls.name) is cls):
                return True
    return False


@memoised
def packages_with_reducers(module: Module) -> list[Module]:
    """Their `__init__.py` has run before anything can be imported from the module."""
    levels = range(1, module.qualified_name.count(".") + 1 + module.is_package)
    packages = map(module.package, levels)
    return [
        package
        for package in packages
        if isinstance(package, Module) and usage.given_reducers(package)
    ]


@memoised
def metaclass(cls: SourceClass) -> Class | None:
    """The one that its own header names."""
    named = _named_metaclass(cls)
    return class_named(named, cls.scope, cls.block.row) if named else None


def _named_metaclass(cls: SourceClass) -> ast.expr | None:
    for position, decorator in enumerate(cls.decorator_names):
        if decorator.endswith("add_metaclass"):
            return next(iter(getattr(cls.head.decorator_list[position], "args", ())), None)
    if cls.block.plain_bases is not None:
        return None
    named = [keyword.value for keyword in cls.head.keywords if keyword.arg == "metaclass"]
    for base in (listed for listed in cls.head.bases if isinstance(listed, ast.Call)):
        if cls.module.unalias(dotted_name(base.func)).rpartition(".")[2] == "with_metaclass":
            named += base.args[:1]
    return next(iter(named), None)


@memoised
def _gains(cls: SourceClass, name: str) -> bool:
    options = (cls.record_options or {}) if name in _STATE_HOOKS else {}
    is_implied = options.get("slots") and ("attrs" in options or "frozen" in options)
    if options.get("getstate_setstate", is_implied):
        return True
    for scope, owner in usage.sets_on_others(cls.module, unmangle(name, cls.name)):
        is_inside = scope.enclosing_class is cls and usage.is_own_class(owner, scope)
        if is_inside or dotted_name(owner) == cls.name:
            return True
    return _is_shaped(cls, name)


def _is_shaped(cls: SourceClass, name: str) -> bool:
    return any(may_set(code, name) for code in shaping_code(cls))


@memoised
def may_set(code: Definition, name: str) -> bool:
    """Whether code that shapes a class may give it the attribute, if only through a helper."""
    return _may_assign(code, name) or any(
        any(usage.assignments_of(helper, name)) or (not is_dunder(name) and _spells(helper, name))
        for helper in _helpers_of(code)
    )


@memoised
def shaping_code(cls: SourceClass) -> list[Definition]:
    """Whatever is handed the class as it is made."""
    named = _named_metaclass(cls)
    handed = [*map(partial(_decorator, cls), cls.block.decorator_names)]
    if meta := metaclass(cls):
        # A library's metaclass supplies what that library's own classes need, and little else.
        is_local = meta.qualified_name.partition(".")[0] == cls.qualified_name.partition(".")[0]
        handed += (base for base in meta.lineage if is_local or not base.module.is_library)
    elif named:
        handed.append(cls.scope.resolve(named, cls.block.row))
    code = [symbol for symbol in handed if isinstance(symbol, Definition)]
    hook = cls.own("__init_subclass__")
    return [*code, hook.function] if hook and hook.function else code


def _decorator(cls: SourceClass, dotted: str) -> Symbol:
    """Also the method of an object, as in `@registry.add`."""
    owner, _, method = dotted.rpartition(".")
    holder = cls.scope.resolve_name(owner, cls.block.row) if owner else None
    if isinstance(holder, Assigned) and isinstance(holder.value, ast.Call):
        return attribute_of(holder.scope.resolve(holder.value.func, holder.row), method)
    return cls.scope.resolve_name(dotted, cls.block.row)


@memoised
def _helpers_of(code: Definition) -> list[Function]:
    """The functions to which code that shapes a class may pass it on, or its namespace."""
    makers = map(code.own_method, _MAKERS) if isinstance(code, SourceClass) else [code]
    callees = (
        maker.body.resolve(call.func)
        for maker in makers
        if isinstance(maker, Function) and not maker.module.is_library
        for call in maker.nodes
        if isinstance(call, ast.Call) and any(isinstance(given, ast.Name) for given in call.args)
    )
    return [callee for callee in callees if isinstance(callee, Function)]


def _spells(code: Definition, name: str) -> bool:
    """As a string, as a keyword, or through a constant of its module."""
    if usage.quotes(code, name) or usage.passes_keyword(code, name):
        return True
    top = code.module.scope
    parts = (part for scope, part in usage.parts_with(top, name) if scope is top)
    constants = (
        dotted_name(part.targets[0])
        for part in (parts if code.module.may_hold(name, QUOTED) else ())
        if isinstance(part, ast.Assign) and getattr(part.value, "value", None) == name
    )
    return any(
        getattr(node, "id", "") == constant
        for constant in constants
        for node in usage.nodes_with(code, constant)
    )


def _may_assign(code: Definition, name: str) -> bool:
    if _spells(code, name):
        return True
    if not code.block.mentions(name):
        return False
    if name in (*_STATE_HOOKS, *REDUCERS) and code.body.own(name):
        return True
    if code.is_class and any(usage.assignments_of(code, name)):  # a metaclass's `self` is the class
        return True
    scopes = (scope for scope, _ in usage.sets_on_others(code.module, name))
    return any(_is_within(scope.owner, code) for scope in scopes)


def _is_within(inner: Definition | None, outer: Definition) -> bool:
    return inner is not None and (inner is outer or _is_within(inner.scope.owner, outer))


def is_protocol(cls: Class) -> bool:
    names = ("typing.Protocol", "typing_extensions.Protocol")
    return any(base.qualified_name in names for base in cls.bases)


def is_interface(cls: SourceClass) -> bool:
    """Whether it only declares: a protocol its hooks, or an unknown base's heir all its methods."""
    if is_protocol(cls):
        return any(method.is_stub for method in cls.methods if is_dunder(method.name))
    methods = list(cls.methods) if cls.unknown_bases else []
    return bool(methods) and all(
        not one.statements and "self" not in one.parameters for one in methods
    )


def has_other_bases(cls: SourceClass) -> bool:
    """Whether its metaclass may make it from other bases than those that its header lists."""
    metaclasses = filter(None, map(metaclass, cls.lineage)) if len(cls.bases) > 1 else ()
    for new in filter(None, (meta.own_method("__new__") for meta in metaclasses)):
        calls = (node for node in new.nodes if isinstance(node, ast.Call) and len(node.args) == 4)
        for call in (made for made in calls if getattr(made.func, "attr", "") == "__new__"):
            if isinstance(given := call.args[2], ast.Tuple) and given.elts:
                return not any(isinstance(item, ast.Starred) for item in given.elts)
    return False
