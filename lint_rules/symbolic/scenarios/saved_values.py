"""A `__new__` that binds the value which its built-in base saves, and takes it for another kind."""

import ast
from collections.abc import Iterator

from lint_rules.models.libraries import PACKED
from lint_rules.semantic import patches
from lint_rules.semantic.classes import Class
from lint_rules.semantic.functions import Function
from lint_rules.syntax.trees import dotted_name, walk

_VALUES = {f"builtins.{kind.__name__}": kind for kind in (int, float, str, bytes, tuple)}
_BRANCHING = (ast.IfExp, ast.BoolOp, ast.Lambda, ast.NamedExpr)


def misuse(cls: Class) -> tuple[str, str] | None:
    """The error that this gives, and its reason."""
    member = cls.find_source("__new__")
    if not (member and (new := member.function)) or any(map(cls.find_source, patches.REDUCERS)):
        return None
    if cls.derives_from(*PACKED) and _passes_on_as_number(new):
        return "TypeError", "`__new__` passes the saved bytes on as a number"
    saver = cls.find("__getnewargs__")
    kind = _VALUES.get(saver.owner.qualified_name) if saver else None
    if kind is None or cls.find("__getnewargs_ex__") or len(new.positional) < 2:
        return None
    for name in _sure_reads(new.statements, new.positional[1]):
        if name not in dir(kind):
            return "AttributeError", f"`__new__` is given the `{kind.__name__}`, with no `{name}`"
    return None


def _passes_on_as_number(new: Function) -> bool:
    """Whether it always hands its first argument to the base, with two more."""
    match new.statements[:1], new.positional:
        case [ast.Return(call) | ast.Assign(_, call)], [_, first, *_]:
            match call:
                case ast.Call(ast.Attribute(attr="__new__"), [_, ast.Name(passed), _, last, *_]):
                    return passed == first and not isinstance(last, ast.Starred)
    return False


def _sure_reads(statements: list[ast.stmt], parameter: str) -> Iterator[str]:
    """The attributes that are read on a true argument, before anything can tell its type."""
    for statement in statements:
        match statement:
            case ast.If(ast.Name(tested), body) if tested == parameter:
                yield from _sure_reads(body, parameter)
                return
            case ast.Assign() | ast.AnnAssign() | ast.Expr() | ast.Return():
                nodes = list(walk(statement))
            case _:
                return
        if any(isinstance(node, _BRANCHING) for node in nodes):
            return
        reads = (node for node in nodes if isinstance(node, ast.Attribute))
        yield from (node.attr for node in reads if dotted_name(node.value) == parameter)
        names = (node for node in nodes if isinstance(node, ast.Name))
        if any(node.id == parameter and isinstance(node.ctx, ast.Store) for node in names):
            return
