"""Fixes that bypass a hook which an access would re-enter, or which does not exist."""

import ast

from lint_rules.finding import ORIGINAL, Edit, Fix
from lint_rules.rules._writing import begin, fix_of, statement_around, write
from lint_rules.semantic import fields
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.scenarios import UNKNOWN_NAME, Failure
from lint_rules.symbolic.traces import TraceFrame
from lint_rules.syntax.trees import dotted_name, walk

_HAS_HOOK = 'hasattr($base, "__getattr__")'
_STORE = "    super().__setattr__($name, $value)\n    return"


def allow_for_no_base_hook(frame: TraceFrame) -> Fix | None:
    """The call stays, for a class that is mixed in after this one may have the hook."""
    method, at = frame.function, frame.at
    if method is None or not isinstance(at, ast.Attribute):
        return None
    statement, base = statement_around(method, at), ast.unparse(at.value)
    match getattr(statement, "value", None):
        case ast.Call(function, [ast.Name(name)]) if statement and function is at:
            template = f"if not {_HAS_HOOK}:\n    raise AttributeError($name)\n{ORIGINAL}"
            edit = write(method.body, "wrap", statement, template, base=base, name=name)
        case _:
            template = f"{ORIGINAL} if {_HAS_HOOK} else $base.__getattribute__"
            edit = write(method.body, "replace", at, template, base=base)
    return fix_of("raise AttributeError if no base has `__getattr__`", [edit])


def store_past_hook(cls: SourceClass, failures: list[Failure]) -> Fix | None:
    method = cls.own_method("__setattr__")
    if method is None or not all(_stays_in(method, failure) for failure in failures):
        return None
    edits = [_store(cls, method, failure.trace[-1].at) for failure in failures]
    return fix_of("store the value with `super().__setattr__`", edits)


def _store(cls: SourceClass, method: Function, at: ast.AST | None) -> Edit | None:
    receiver, scope = method.positional[0], method.body
    match at, statement_around(method, at):
        case ast.Call(ast.Name("setattr"), [ast.Name(owner), name, value], []), _:
            pass
        case ast.Call(ast.Attribute(ast.Name(owner), "__setattr__"), [name, value], []), _:
            pass
        case ast.Attribute(ast.Name(owner), field), ast.Assign([_], value) as statement:
            # To a type checker, the assignment may be all that declares the field.
            is_declared = len(fields.stores(cls, field)) > 1 or cls.find(field)
            if owner != receiver or (method.node.returns and not is_declared):
                return None
            given = f'"{scope.mangle(field)}", {ast.unparse(value)}'
            return write(scope, "wrap", statement, "super().__setattr__($given)", given=given)
        case _:
            return None
    assert isinstance(at, ast.Call)
    given = f"{ast.unparse(name)}, {ast.unparse(value)}"
    edit = write(scope, "replace", at, "super().__setattr__($given)", given=given)
    return edit if owner == receiver and not _is_in_inner_scope(method, at) else None


def store_field_directly(cls: SourceClass, failure: Failure) -> Fix | None:
    """For a hook that reads the very field whose first assignment it is handed."""
    method, field = cls.own_method("__setattr__"), failure.missing
    asked = next((frame.asked for frame in failure.trace if frame.hook == "__setattr__"), "")
    if method is None or asked != field or failure.phase != "build":
        return None
    if any(subclass.own(field) for subclass in cls.subclasses):
        return None
    test = f'$name == "{field}"'
    if any(getattr(node, "attr", "") == "__setattr__" for node in method.nodes):
        # It can store a field itself, so later assignments are still its to reject or record.
        if not fields.is_slot(cls, field):
            test += " and $name not in $self.__dict__"
        elif not cls.find("__getattr__"):
            test += " and not hasattr($self, $name)"
    return fix_of(f"store `{field}` directly", [begin(method, f"if {test}:\n{_STORE}")])


def read_past_hook(cls: SourceClass, failures: list[Failure]) -> Fix | None:
    method = cls.own_method("__getattribute__")
    if method is None or not all(_stays_in(method, failure) for failure in failures):
        return None
    places = {frame.at for failure in failures for frame in failure.trace}
    names = {getattr(at, "attr", None) for at in places}
    is_always = any(UNKNOWN_NAME in failure.asked for failure in failures)
    reads = [
        node
        for node in method.nodes
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Load)
        and dotted_name(node.value) == method.positional[0]
        and (is_always or node.attr in names)
    ]
    if not places.issubset(reads):
        return None
    return fix_of("read it with `super().__getattribute__`", (_read(cls, method, n) for n in reads))


def _read(cls: SourceClass, method: Function, node: ast.Attribute) -> Edit | None:
    name = method.scope.mangle(node.attr)
    member = cls.find(name)
    if member and member.function:
        return None  # which would read through the hook in its turn
    if not (member or name in ("__dict__", "__class__") or fields.is_field(cls, name)):
        return None
    is_in_text = any(
        isinstance(outer, ast.JoinedStr) and node in walk(outer) for outer in method.nodes
    )
    if is_in_text:  # where a quote may end the string
        code = "type($self)" if name == "__class__" else ""
    elif _is_in_inner_scope(method, node):
        code = ""
    else:
        code = f'super().__getattribute__("{name}")'
    return write(method.body, "replace", node, code, self=method.positional[0]) if code else None


def _stays_in(method: Function, failure: Failure) -> bool:
    frames = [frame for frame in failure.trace if frame.hook or frame is not failure.trace[0]]
    return bool(method.positional) and all(frame.function is method for frame in frames)


def _is_in_inner_scope(method: Function, node: ast.AST) -> bool:
    """There `super()` has no arguments to find."""
    kinds = ast.Lambda, ast.FunctionDef, ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp
    return any(isinstance(outer, kinds) and node in walk(outer) for outer in method.nodes)
