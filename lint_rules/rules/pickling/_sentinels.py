"""An object that is told by its identity, and of which a copy makes a second one."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.finding import Span
from lint_rules.rules.pickling._routes import COPIERS, NO_TEST, PICKLERS, Route, is_pickled_as_it_is
from lint_rules.rules.rule import Problem, SourceClass, Step, spelling
from lint_rules.semantic import fields, patches, table, usage
from lint_rules.semantic.classes import Class, class_named
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.scope import Assigned, Scope
from lint_rules.syntax.trees import dotted_name, last_name, walk

_ADVICE = "make `{}` a member of an `Enum`, or give its class a `__reduce__` that returns its name"


class _Test(NamedTuple):
    """`value is sentinel`."""

    value: ast.expr
    sentinel: Assigned
    kind: Class
    span: Span


def problems(cls: SourceClass) -> Iterator[Problem]:
    for problem in *_of_sentinel_class(cls), *_of_holder(cls):
        yield problem._replace(yields=False, proof=NO_TEST, shows_on="copy")


def _of_sentinel_class(cls: SourceClass) -> Iterator[Problem]:
    """Its copy hooks keep it the only one, and pickle does not."""
    hook = next(filter(_returns_self, filter(None, map(cls.own_method, COPIERS))), None)
    if hook is None or not _is_pickled_by_value(cls):
        return
    module = cls.module
    parts = table.parts_with(module.scope, cls.name)
    statements = (part for scope, part in parts if scope is module.scope)
    names = {last_name(node) for part in statements for node in walk(part) if _is_target(node)}
    tests = (
        test
        for name in sorted(names)
        for scope, part in table.parts_with(module.scope, name)
        for test in _tests(scope, list(walk(part)))
    )
    if test := next((test for test in tests if test.kind is cls), None):
        name = test.sentinel.name
        yield Problem(
            f"an unpickled `{name}` is a second `{cls.name}`, which fails the `is` tests",
            cls.span,
            [
                Step(f"`{hook.name}` keeps it the only one, and pickle does not call that"),
                Step("it is told by its identity here", test.span),
            ],
            f'add a `__reduce__` that returns "{name}"',
            subject=name,
            cause=test.sentinel,
            shows_under=PICKLERS,
        )


def _is_target(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)


def _returns_self(method: Function) -> bool:
    last = method.node.body[-1]
    returned = last.value if isinstance(last, ast.Return) else None
    return returned is not None and [dotted_name(returned)] == method.parameters[:1]


def _of_holder(cls: SourceClass) -> Iterator[Problem]:
    """A field holds the sentinel, and the class's methods look for it there."""
    told: set[Assigned] = set()
    for method in (method for method in cls.methods if method.block.mentions("is")):
        for test in (
            _tests(method.body, method.nodes) if method.name not in fields.CONSTRUCTORS else ()
        ):
            value, sentinel = test.value, test.sentinel
            if not isinstance(value, ast.Attribute) or not usage.is_receiver(
                value.value, method.body
            ):
                continue
            field = method.scope.mangle(value.attr)
            if sentinel not in told and _loses_identity(cls, field, test):
                told.add(sentinel)
                name = spelling(cls, field)
                yield Problem(
                    f"in an unpickled `{cls.name}`, `{name}` holds a second `{sentinel.name}`, "
                    f"which fails the `is` test in `{method.name}`",
                    test.span,
                    [
                        Step(
                            "pickle and `deepcopy` make this anew",
                            sentinel.scope.module.span(sentinel.value),
                        )
                    ],
                    _ADVICE.format(sentinel.name),
                    subject=sentinel.name,
                    cause=sentinel,
                    shows_under=[by for by in Route(cls).transports if by != "copy"],
                )


def _loses_identity(cls: SourceClass, field: str, test: _Test) -> bool:
    if any(map(test.kind.find_source, COPIERS)):  # that class has the finding
        return False
    name = test.sentinel.name
    is_handled = any(name in map(last_name, hook.nodes) for hook in Route(cls).functions)
    return (
        not is_handled and _is_stored(cls, field, test.sentinel) and is_pickled_as_it_is(cls, field)
    )


def _is_stored(cls: SourceClass, field: str, sentinel: Assigned) -> bool:
    """Directly, or as the default of a parameter or of a dataclass field."""
    for store in fields.stores(cls, field):
        method, value = store.method, store.value
        default = defaults_of(method.signature).get(dotted_name(value)) if value else None
        if default and not any(
            test.sentinel == sentinel for test in _tests(method.body, method.nodes)
        ):
            value = default
        if value and method.body.resolve(value) == sentinel:
            return True
    for record in (base for base in cls.lineage if base.is_record and field in base.declarations):
        value = record.declarations[field].value
        value = (record.field_options(value) or {}).get("default", value)
        if value and record.body.resolve(value) == sentinel:
            return not any(map(cls.find_source, fields.CONSTRUCTORS))
    return False


def _tests(scope: Scope, nodes: list[ast.AST]) -> Iterator[_Test]:
    for node in nodes:
        match node:
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]):
                for value, other in (left, right), (right, left):
                    if dotted_name(other) and (made := _sentinel(scope, other)):
                        yield _Test(value, *made, scope.module.span(node))


def _sentinel(scope: Scope, node: ast.expr) -> tuple[Assigned, Class] | None:
    owner = scope.enclosing_class
    if isinstance(node, ast.Attribute) and owner and usage.is_receiver(node.value, scope):
        symbol = owner.attribute(scope.mangle(node.attr))
    else:
        symbol = scope.resolve(node)
    if not isinstance(symbol, Assigned) or not isinstance(symbol.value, ast.Call):
        return None
    is_global = symbol.scope.owner is None or symbol.scope.is_class
    kind = class_named(symbol.value.func, symbol.scope, symbol.row) if is_global else None
    return (symbol, kind) if kind and _is_pickled_by_value(kind) else None


def _is_pickled_by_value(cls: Class) -> bool:
    if not isinstance(cls, SourceClass):
        return cls.qualified_name == "builtins.object"
    has_say = any(map(cls.find_source, ("__new__", "__getstate__", *patches.REDUCERS)))
    is_shaped = any(patches.metaclass(base) for base in cls.lineage)
    return cls.is_plain and not (has_say or is_shaped or patches.is_reduced_elsewhere(cls))
