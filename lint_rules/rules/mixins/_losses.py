"""What an instance goes without when a mixin's `__init__` does not run."""

import ast

from lint_rules.rules.rule import SourceClass
from lint_rules.semantic import chains, conventions, fields, records, usage
from lint_rules.semantic.classes import Class
from lint_rules.semantic.functions import Function
from lint_rules.syntax.trees import dotted_name, last_name, unmangle, walk


def stored_fields(mixin: SourceClass) -> list[str]:
    if (init := mixin.own_method("__init__")) is None:
        return list(records.stored_fields(mixin))
    setters = [init, *filter(None, map(mixin.own_method, init.own_attributes))]
    return list({store.name: None for method in setters for store in fields.stored_by(method)})


def missing_fields(cls: SourceClass, mixin: SourceClass) -> list[str]:
    return [name for name in stored_fields(mixin) if not is_supplied(cls, mixin, name)]


def is_supplied(cls: SourceClass, mixin: Class, field: str) -> bool:
    unrelated = (base for base in cls.mro if base not in mixin.mro)
    if cls.find(field) or any(field in base.model.fields for base in unrelated):
        return True
    for other in other_classes(cls, mixin):
        is_stored = any(map(_creates, fields.own_stores(other, field)))
        if other.declares(field) or is_stored or other.own(field):
            return True
    reached = chains.follow(cls, "__init__").reached
    running = (
        base for base in cls.lineage if base is cls or (base in reached and base.generates_init)
    )
    if any(base.is_record and field in records.stored_fields(base) for base in running):
        return True
    stores = list(filter(_creates, fields.stores(mixin, field)))
    constructors = {store.method.scope.owner for store in stores if store.is_in_constructor}
    if not constructors.isdisjoint(reached):
        return True  # by one of its bases, which is called past it
    setters = {store.method.name for store in stores} - {"__init__"}
    return any(_is_run_elsewhere(cls, mixin, name) for name in setters)


def _creates(store: fields.Store) -> bool:
    """Unlike `self.total += 1`, which needs the field to be there."""
    nodes = store.method.nodes if store.value is None else ()
    targets = (node.target for node in nodes if isinstance(node, ast.AugAssign))
    return store.name not in map(last_name, targets)


def other_classes(cls: SourceClass, mixin: Class) -> list[SourceClass]:
    return [other for other in (*cls.lineage, *cls.subclasses) if other not in mixin.mro]


def _is_run_elsewhere(cls: SourceClass, mixin: Class, method: str) -> bool:
    hooks = (name for base in cls.mro if base not in mixin.mro for name in base.model.hooks)
    is_hook = method == "__post_init__" or method in hooks
    return is_hook or any(usage.uses(other, method) for other in other_classes(cls, mixin))


def is_fallback(init: Function, field: str) -> bool:
    """Whether it is only set for subclasses that do not define it."""
    calls = (node for node in init.nodes if isinstance(node, ast.Call) and len(node.args) == 2)
    tests = (call for call in calls if getattr(call.func, "id", "") == "hasattr")
    return any(getattr(test.args[1], "value", None) == field for test in tests)


def may_be_absent(cls: SourceClass, field: str) -> bool:
    """Whether the code is ready to do without the field, or has another way to come by it."""
    if cls.find_source("__getattr__") or cls.find_source("__getattribute__"):
        return True
    if any(_catches_absence(reader) for reader in fields.readers(cls, field)):
        return True
    if is_tested_for(cls, field):
        return True
    setters = {store.method.name for store in fields.stores(cls, field)}
    is_set_late = not setters.isdisjoint(("__new__", "__enter__", "__aenter__"))
    return is_set_late or bool(usage.sets_on_others(cls.module, field))


def is_set_later(cls: SourceClass, field: str) -> bool:
    """Whether a method that is no part of a constructor creates it too."""
    setters = {store.method for store in fields.stores(cls, field) if _creates(store)}
    inits = filter(None, (base.own_method("__init__") for base in cls.lineage))
    return not setters.issubset(chains.with_helpers(cls, list(inits)))


def is_tested_for(cls: SourceClass, field: str) -> bool:
    nodes = (
        node for base in cls.lineage for node in usage.nodes_with(base, unmangle(field, base.name))
    )
    return any(_is_presence_test(node, field) for node in nodes)


def _is_presence_test(node: ast.AST, field: str) -> bool:
    match node:
        case ast.Call(ast.Name("hasattr"), [_, name]) | ast.Call(ast.Name("getattr"), [_, name, _]):
            pass
        case ast.Call(ast.Attribute(attr="get" | "setdefault"), [name, *_]):
            pass
        case ast.Compare(name, [ast.In() | ast.NotIn()]):
            pass
        case _:
            return False
    return isinstance(name, ast.Constant) and name.value == field


def _catches_absence(method: Function) -> bool:
    return any(getattr(node, "id", "") == "AttributeError" for node in method.nodes)


def lost_effect(cls: SourceClass, mixin: Class, init: Function) -> ast.stmt | None:
    """A statement that acts on something besides the fields, and that no other class repeats."""
    inits = filter(None, (other.own_method("__init__") for other in other_classes(cls, mixin)))
    repeated = {ast.dump(node) for method in inits for node in method.statements}
    unique = (node for node in init.statements if ast.dump(node) not in repeated)
    acting = [node for node in unique if _has_side_effect(cls, mixin, init, node)]
    return None if not acting or _is_replaced(cls, init, acting) else acting[0]


def _is_replaced(cls: SourceClass, init: Function, work: list[ast.stmt]) -> bool:
    """Whether it sets up an object that the class's own `__init__` makes in another way."""
    own = cls.own_method("__init__")
    remade = _made_by(init) & _made_by(own) if own else set()
    nodes = (node for statement in work for node in walk(statement))
    given = (value for node in nodes if isinstance(node, ast.Call) for value in node.args)
    return any(isinstance(value, ast.Attribute) and value.attr in remade for value in given)


def _made_by(init: Function) -> set[str]:
    return {store.name for store in fields.stored_by(init) if isinstance(store.value, ast.Call)}


def _has_side_effect(cls: SourceClass, mixin: Class, init: Function, statement: ast.stmt) -> bool:
    receiver = "".join(init.positional[:1])
    match statement:
        case ast.Expr(ast.Call(func=function) as call):
            name = dotted_name(function)
            owner, _, method = name.rpartition(".")
            if owner == receiver:
                member = cls.find(init.scope.mangle(method))
                helper = member.function if member else None
                if helper is None or fields.stored_by(helper) or helper.is_stub:
                    return False
                is_called = not _is_run_elsewhere(cls, mixin, method)
                return is_called and not all(map(_is_harmless, helper.statements))
            given = (*call.args, *(keyword.value for keyword in call.keywords))
            is_handed_on = any(
                dotted_name(argument).partition(".")[0] == receiver for argument in given
            )
            is_setter = method in ("setattr", "__setattr__", "__init__") or not name
            is_idle = is_setter or _is_harmless(statement) or chains.calls_next(call, "__init__")
            return is_handed_on and not is_idle
        case ast.Assign(targets=[ast.Subscript(value=table)], value=value):
            return dotted_name(value) == receiver and not _is_local(init, table)
        case ast.AugAssign(target=ast.Attribute(value=owner)):
            return not _is_local(init, owner)
    return False


def _is_local(method: Function, node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and method.body.own(node.id) is not None


def _is_harmless(statement: ast.stmt) -> bool:
    checks_arguments = isinstance(statement, ast.Assert | ast.If | ast.Raise)
    return checks_arguments or only_logs(statement)


def only_logs(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(func=function))) | ast.Call(func=function)):
            return conventions.only_logs(dotted_name(function))
    return False
