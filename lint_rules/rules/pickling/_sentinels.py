"""An object that is told by its identity, and of which a copy makes a second one."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.finding import Span
from lint_rules.rules.pickling._routes import COPIERS, NO_TEST, PICKLERS, Route, is_pickled_as_it_is
from lint_rules.rules.rule import IDENTITY, PICKLED, Problem, SourceClass, Step, spelling
from lint_rules.rules.triggers import own_hooks, triggers
from lint_rules.semantic import conventions, fields, patches, table, usage
from lint_rules.semantic.classes import Class, class_named
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.semantic.publicity import is_public
from lint_rules.semantic.scope import Assigned, Module, Scope
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name, unmangle, walk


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
    """A field starts out with the sentinel, and the class's methods look for it there."""
    told: set[Assigned] = set()
    for field, (sentinel, kind) in _held(cls) if _may_hold_one(cls) else ():
        hooks = (node for hook in Route(cls).functions for node in hook.nodes)
        is_handled = any(map(kind.find_source, COPIERS)) or sentinel.name in map(last_name, hooks)
        tests = () if is_handled or sentinel in told else _tests_of(cls, field, sentinel)
        if (
            (test := next(iter(tests), None))
            and _may_travel(cls)
            and is_pickled_as_it_is(cls, field)
        ):
            told.add(sentinel)
            made = sentinel.scope.module.span(sentinel.value)
            yield Problem(
                f"in an unpickled `{cls.name}`, `{spelling(cls, field)}` holds a second "
                f"`{sentinel.name}`, which fails the `is` test",
                test.span,
                [Step("pickle and `deepcopy` make this anew", made)],
                f"make `{sentinel.name}` a member of an `Enum`, or give it a class whose "
                "`__reduce__` returns its name",
                subject=sentinel.name,
                cause=sentinel,
                shows_under=[by for by in Route(cls).transports if by != "copy"],
            )


def _may_hold_one(cls: SourceClass) -> bool:
    """Without hooks of its own, only one that its file shows to be a sentinel counts."""
    if not own_hooks(cls).isdisjoint(PICKLE_HOOKS):
        return True
    return IDENTITY in triggers(cls) and any(map(cls.block.mentions, _likely_names(cls.module)))


@memoised
def _likely_names(module: Module) -> set[str]:
    """Those that are named as sentinels are, or are assigned an instance of a class that is."""
    kinds = ["object", *filter(conventions.may_name_sentinel, module.source.entry.classes)]
    names = set(filter(conventions.may_name_sentinel, module.source.entry.bindings))
    for kind in {*kinds, *names}:
        for scope, part in table.parts_with(module.scope, kind, usage.CALLED):
            if scope.owner is None or scope.is_class:
                names.update(last_name(node) for node in walk(part) if _is_target(node))
    return names


def _may_travel(cls: SourceClass) -> bool:
    return PICKLED in triggers(cls) or is_public(cls)


def _held(cls: SourceClass) -> Iterator[tuple[str, tuple[Assigned, Class]]]:
    """The sentinels that its constructor stores: by name, or as the default of a parameter."""
    if init := cls.own_method("__init__"):
        defaults = defaults_of(init.signature)
        for store in (store for store in fields.stored_by(init) if store.value):
            default = defaults.get(dotted_name(store.value)) if store.value else None
            if made := _sentinel(init.body, default or store.value):
                is_replaced = default and any(_tests(init.body, init.nodes))
                yield from () if is_replaced else [(store.name, made)]
    elif cls.generates_init and not any(map(cls.find_source, fields.CONSTRUCTORS)):
        for field, declaration in cls.declarations.items():
            value = (cls.field_options(declaration.value) or {}).get("default", declaration.value)
            if made := _sentinel(cls.body, value):
                yield field, made


def _tests_of(cls: SourceClass, field: str, sentinel: Assigned) -> Iterator[_Test]:
    """In its methods, and on objects that other code in its file is handed."""
    for scope, part in table.parts_with(cls.module.scope, unmangle(field, cls.name), usage.USED):
        if scope.owner and scope.owner.name in (*fields.CONSTRUCTORS, *PICKLE_HOOKS):
            continue
        for test in _tests(scope, list(walk(part))):
            match test.value:
                case ast.Attribute(owner, name) if scope.mangle(name) == field:
                    is_other = usage.is_receiver(owner, scope) and scope.enclosing_class is not cls
                    if test.sentinel == sentinel and not is_other:
                        yield test


def _tests(scope: Scope, nodes: list[ast.AST]) -> Iterator[_Test]:
    for node in nodes:
        match node:
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]):
                for value, other in (left, right), (right, left):
                    if made := _sentinel(scope, other):
                        yield _Test(value, *made, scope.module.span(node))


def _sentinel(scope: Scope, node: ast.expr | None) -> tuple[Assigned, Class] | None:
    if node is None or not dotted_name(node):
        return None
    owner = scope.enclosing_class
    if isinstance(node, ast.Attribute) and owner and usage.is_receiver(node.value, scope):
        symbol = owner.attribute(scope.mangle(node.attr))
    else:
        symbol = scope.resolve(node)
    if not isinstance(symbol, Assigned) or not isinstance(symbol.value, ast.Call):
        return None
    home = symbol.scope.owner
    is_global = home is None or (isinstance(home, Class) and not home.derives_from("enum.Enum"))
    kind = class_named(symbol.value.func, symbol.scope, symbol.row) if is_global else None
    return (symbol, kind) if kind and _is_pickled_by_value(kind) else None


def _is_pickled_by_value(cls: Class) -> bool:
    if not isinstance(cls, SourceClass):
        return cls.qualified_name == "builtins.object"
    has_say = any(map(cls.find_source, ("__new__", "__getstate__", *patches.REDUCERS)))
    is_shaped = any(patches.metaclass(base) for base in cls.lineage)
    return cls.is_plain and not (has_say or is_shaped or patches.is_reduced_elsewhere(cls))
