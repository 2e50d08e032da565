"""Whether a constructor or a method may act on anything outside its object.

A simulation follows some paths. A test that is to call the code needs the opposite: every branch,
and a refusal of all that is not known to be harmless.
"""

import ast
from collections.abc import Iterator

from lint_rules.output.proof.harmless import DECORATORS, VALUE_METHODS, is_harmless
from lint_rules.semantic import conventions, fields, patches
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Definition, Scope
from lint_rules.semantic.symbols import External, Symbol, name_of
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, is_dunder, walk

_FACTORIES = ("default_factory", "factory", "converter", "validator")


@memoised
def of_constructor(cls: SourceClass) -> str:
    """What a call of the class may do, in words. Empty if it only makes the object."""
    effects = _Effects()
    return effects.first(effects.of_constructor(cls))


def of_allocation(cls: SourceClass) -> str:
    """The same for the part of it that a copy goes through too."""
    effects = _Effects()
    return effects.first(effects.of_allocation(cls))


def of_member(cls: SourceClass, name: str) -> str:
    """The same for a method or a property, on an instance that a test has made."""
    effects = _Effects()
    if own := effects.first(effects.of_member(cls, name)):
        return own
    list(effects.of_constructor(cls))  # which tells what the fields may hold
    return effects.first(iter(()))


class _Effects:
    def __init__(self) -> None:
        self._seen: set[object] = set()
        self._value_call = ""  # such as `x.update()`, which is harmless on plain data
        self._has_objects = False  # the code gets hold of something that is more than that

    def first(self, effects: Iterator[str]) -> str:
        return next(effects, "") or (self._value_call if self._has_objects else "")

    def of_allocation(self, cls: SourceClass) -> Iterator[str]:
        yield from (f"derives from `{base.name}`" for base in cls.unknown_bases)
        for owner in cls.lineage:
            meta = patches.metaclass(owner)
            if isinstance(meta, SourceClass):
                yield from self.of_member(meta, "__call__")
            elif meta is None and any(key.arg == "metaclass" for key in owner.head.keywords):
                yield "has a metaclass that cannot be read"
            yield from self._of_decorators(owner)
        yield from self.of_member(cls, "__new__")

    def of_constructor(self, cls: SourceClass) -> Iterator[str]:
        if cls in self._seen:
            return
        self._seen.add(cls)
        yield from self.of_allocation(cls)
        for base in cls.mro:
            if not isinstance(base, SourceClass) and not _is_harmless_base(base):
                yield f"runs the constructor of `{base.name}`"
        for name in (*fields.CONSTRUCTORS, "model_post_init", "__setattr__"):
            yield from self.of_member(cls, name)
        if cls.is_record or cls.has_trait("collects-attributes"):
            for owner in cls.lineage:
                yield from self._of_declarations(owner, cls)

    def _of_declarations(self, owner: SourceClass, cls: SourceClass) -> Iterator[str]:
        """A generated constructor calls factories, converters and validators."""
        for method in owner.methods:
            yield from self._of_decorators(method)
        for declaration in owner.declarations.values():
            options = owner.field_options(declaration.value) or {}
            for maker in filter(None, map(options.get, _FACTORIES)):
                code = maker.body if isinstance(maker, ast.Lambda) else ast.Call(maker, [], [])
                yield from self._of_code([code], owner.body, cls)

    def of_member(self, cls: SourceClass, name: str) -> Iterator[str]:
        """Every definition along the order, as `super()` may lead to any."""
        for owner in (base for base in cls.lineage if base.own(name)):
            symbol = getattr(owner.own(name), "symbol", None)
            if isinstance(symbol, Function):
                accessors = (other for other in owner.methods if other.name == symbol.name)
                for method in dict.fromkeys([symbol, *accessors]):
                    yield from self._of_function(method, cls)
            elif not (owner.is_record or _is_plain_value(symbol)):
                yield f"uses `{owner.name}.{name}`"

    def _of_function(self, function: Function, cls: SourceClass | None) -> Iterator[str]:
        if (function, cls) not in self._seen:
            self._seen.add((function, cls))
            yield from self._of_decorators(function)
            defaults = filter(None, [*function.signature.defaults, *function.signature.kw_defaults])
            self._has_objects |= not all(isinstance(default, ast.Constant) for default in defaults)
            yield from self._of_code(function.node.body, function.body, cls)

    def _of_decorators(self, code: Definition) -> Iterator[str]:
        for name in code.decorator_names:
            if name.rpartition(".")[2] not in DECORATORS and not conventions.makes_getter(name):
                yield f"is wrapped by `{name}`"

    def _of_code(
        self, code: list[ast.stmt] | list[ast.expr], scope: Scope, cls: SourceClass | None
    ) -> Iterator[str]:
        nodes = list(_run_at_once(code))
        callees = {part for node in nodes if isinstance(node, ast.Call) for part in walk(node.func)}
        for node in nodes:
            match node:
                case ast.Global() | ast.Await() | ast.ClassDef(decorator_list=[_, *_]):
                    yield "reaches outside its object"
                case ast.With(items) if not all(
                    map(_is_field, (item.context_expr for item in items))
                ):
                    yield "enters a context manager"
                case ast.Call():
                    yield from self._of_call(node, scope, cls)
                case ast.Name(name, ast.Load()) if node not in callees:
                    self._has_objects |= not _is_local(name, scope) and not _is_data(name, scope)
                case ast.Attribute(holder) | ast.Subscript(holder):
                    if not isinstance(node.ctx, ast.Load) and not _is_own(holder, scope):
                        yield f"changes `{dotted_name(holder) or 'another object'}`"
                    if cls and _is_receiver(holder, scope):
                        for name in _members_behind(node, scope):
                            yield from self.of_member(cls, name)

    def _of_call(self, call: ast.Call, scope: Scope, cls: SourceClass | None) -> Iterator[str]:
        spelled, method = dotted_name(call.func), getattr(call.func, "attr", "")
        words = f"calls `{spelled or method or 'what it has computed'}`"
        receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
        if spelled == "setattr" and call.args and _is_own(call.args[0], scope):
            return
        if any(keyword.arg == "key" for keyword in call.keywords) and not method:
            yield words  # which calls its argument
        elif receiver and cls and _is_receiver(receiver, scope):  # whose members are followed
            if not (is_dunder(method) or cls.find_source(scope.mangle(method))):
                yield from [] if cls.find(method) and method in VALUE_METHODS else [words]
        elif receiver and (not spelled or _is_own(receiver, scope)):
            self._value_call = self._value_call or words
            yield from [] if method in VALUE_METHODS else [words]
        else:
            yield from self._of_callee(call.func, scope, cls, words)

    def _of_callee(
        self, node: ast.expr, scope: Scope, cls: SourceClass | None, words: str
    ) -> Iterator[str]:
        symbol = scope.resolve(node)
        if isinstance(symbol, External) and is_harmless(symbol.qualified_name):
            return
        if isinstance(symbol, External) and conventions.may_name_class(symbol.qualified_name):
            symbol = scope.module.settle(symbol)
        if isinstance(symbol, Function):
            yield from self._of_function(symbol, cls if symbol.scope.is_class else None)
        elif isinstance(symbol, SourceClass):
            self._has_objects |= not symbol.derives_from("builtins.BaseException")
            yield from self.of_constructor(symbol)
        elif not isinstance(symbol, Class) or not symbol.derives_from("builtins.BaseException"):
            is_base_method = (
                cls and is_dunder(getattr(node, "attr", "")) and _names_base(node, scope, cls)
            )
            yield from [] if is_base_method else [words]


def _is_plain_value(symbol: Symbol) -> bool:
    """Whether a class attribute surely runs no code when it is read, set or called."""
    if isinstance(symbol, Assigned):
        return not isinstance(symbol.value, ast.Call | ast.Lambda)
    return is_harmless(name_of(symbol))


def _is_harmless_base(base: Class) -> bool:
    has_constructor = base.own("__init__") or base.own("__new__")
    is_error = base.derives_from("builtins.BaseException")
    return not has_constructor or is_error or is_harmless(base.qualified_name)


def _names_base(node: ast.expr, scope: Scope, cls: SourceClass) -> bool:
    """As in `dict.__init__(self)`."""
    return (
        isinstance(node, ast.Attribute)
        and scope.module.settle(scope.resolve(node.value)) in cls.mro
    )


def _run_at_once(code: list[ast.stmt] | list[ast.expr]) -> Iterator[ast.AST]:
    """Its nodes, but for those in the functions that it only defines, and in annotations."""
    pending: list[ast.AST] = [*code]
    while pending:
        yield (node := pending.pop(0))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            wrappers = (
                decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
                for decorator in node.decorator_list
            )
            pending[:0] = wrappers
        elif not isinstance(node, ast.Lambda):
            annotation = getattr(node, "annotation", None)
            pending[:0] = (child for child in ast.iter_child_nodes(node) if child is not annotation)


def _members_behind(node: ast.Attribute | ast.Subscript, scope: Scope) -> list[str]:
    if isinstance(node, ast.Attribute):
        return [scope.mangle(node.attr)]
    return ["__getitem__", "__setitem__", "__delitem__"]


def _is_receiver(node: ast.expr, scope: Scope) -> bool:
    """`self`, `cls` or `super()`."""
    if isinstance(node, ast.Call):
        return dotted_name(node.func) == "super"
    method = (
        scope.owner if isinstance(scope.owner, Function) and scope.owner.scope.is_class else None
    )
    return bool(method and [dotted_name(node)] == method.parameters[:1])


def _is_field(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute)


def _is_own(node: ast.expr, scope: Scope) -> bool:
    """Whether it is part of the object or of a local variable, and not of a class or a module."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        if getattr(node, "attr", "") == "__class__":
            return False
        node = node.value
    match node:
        case ast.Call(ast.Name("vars"), [owner]):
            return _is_own(owner, scope)
        case ast.Name(name):
            is_class = _is_receiver(node, scope) and getattr(scope.owner, "is_handed_class", False)
            return _is_local(name, scope) and not is_class
    return False


def _is_local(name: str, scope: Scope) -> bool:
    """A name that cannot be found at all is a comprehension's or a handler's."""
    binding = scope.own(name)
    return not binding.is_import if binding else scope.lookup(name) is None


def _is_data(name: str, scope: Scope) -> bool:
    """Whether a global name is a constant, or a built-in."""
    symbol = scope.lookup(name)
    if isinstance(symbol, Assigned):
        return isinstance(symbol.value, ast.Constant | ast.Tuple)
    return name_of(symbol).startswith("builtins.") or symbol is scope.enclosing_class
