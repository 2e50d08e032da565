"""Edits whose names mean, where they are written, what the fix thinks they mean."""

import ast
from collections.abc import Iterable, Iterator
from itertools import count
from string import Template

from lint_rules.finding import ORIGINAL, Action, Edit, Fix, Premise
from lint_rules.semantic import usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module, Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import walk

_WIDTH = 88


def write(
    scope: Scope, action: Action, node: ast.expr | ast.stmt, template: str, /, **own: str
) -> Edit | None:
    """The edit, unless a built-in that the template names is something else in the scope.

    `$word` stands for `own[word]`, which is the checked code's own and is taken as it is.
    """
    bare = Template(template).substitute(dict.fromkeys(own, ORIGINAL))
    names = _free_names(ast.parse(bare)) - {ORIGINAL}
    if all(_is_built_in(scope, name) for name in names) and (
        "super" not in names or _has_plain_super(scope)
    ):
        # The tree of a definition may lack its body, and so its end.
        is_definition = isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)
        span = scope.module.header(node) if is_definition else scope.module.span(node)
        return Edit(action, span, Template(template).substitute(own))
    return None


def begin(method: Function, template: str, /, **own: str) -> Edit | None:
    """Code for the top of a method. `$self`, `$name` and `$value` are its first parameters."""
    parameters = dict(zip(("self", "name", "value"), method.positional, strict=False))
    if not {*parameters, *own}.issuperset(Template(template).get_identifiers()):
        return None
    return write(method.body, "prepend", method.node, template, **parameters, **own)


def fix_of(message: str, edits: Iterable[Edit | None]) -> Fix | None:
    """The fix, if every one of its edits could be written. It is unsafe."""
    distinct = list(dict.fromkeys(edits))
    return Fix(message, False, (*filter(None, distinct),)) if distinct and all(distinct) else None


def safe_if(fix: Fix | None, cls: SourceClass, premises: Iterable[Premise]) -> Fix | None:
    """The fix, as safe for the class and the subclasses in its file, and for no others."""
    classes = cls, *cls.subclasses
    if any(subclass.unknown_bases for subclass in classes):  # which may count on anything
        return fix
    known = (Premise("class", subclass.name) for subclass in classes)
    return fix and fix._replace(safe=True, premises=tuple(dict.fromkeys([*known, *premises])))


def unused_name(scope: Scope, stem: str) -> str:
    """A name that nothing in the file binds or reads."""
    names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
    return next(name for name in names if not _is_used(scope, name))


def as_tuple(names: Iterable[str], indent: str = "") -> str:
    """Strings as a tuple: on one line, or on one each if they are many."""
    quoted = [f'"{name}"' for name in names]
    if len(line := ", ".join(quoted)) < _WIDTH - 24:
        return f"({line},)" if len(quoted) == 1 else f"({line})"
    return "(\n" + "".join(f"{indent}    {name},\n" for name in quoted) + f"{indent})"


def statement_around(method: Function, node: ast.AST | None) -> ast.stmt | None:
    """The innermost statement of the method that holds the node."""
    statements = (inner for inner in reversed(method.nodes) if isinstance(inner, ast.stmt))
    return next((statement for statement in statements if node and node in walk(statement)), None)


def _free_names(tree: ast.AST) -> set[str]:
    nodes = list(walk(tree))
    annotations = (getattr(node, "returns", None) for node in nodes)
    quoted = [node.value for node in annotations if isinstance(node, ast.Constant)]
    nodes += (node for text in quoted if isinstance(text, str) for node in walk(ast.parse(text)))
    return {node.id for node in nodes if isinstance(node, ast.Name)} - set(map(_bound_by, nodes))


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.arg(arg=name):
            return name
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
    return None


def _is_built_in(scope: Scope, name: str) -> bool:
    if name_of(scope.lookup(name)) != f"builtins.{name}":
        return False
    return _binding_scopes(scope.module, name).isdisjoint(_outwards(scope))


@memoised
def _binding_scopes(module: Module, name: str) -> set[Scope]:
    nodes = (
        (at, node)
        for at, part in usage.parts_with(module.scope, name, usage.BOUND)
        for node in walk(part)
    )
    return {
        module.scope if isinstance(node, ast.Global) else at
        for at, node in nodes
        if (name in node.names if isinstance(node, ast.Global) else _bound_by(node) == name)
    }


def _is_used(scope: Scope, name: str) -> bool:
    code = scope.owner or scope.module
    nodes = usage.nodes_with(code, name)
    is_named = any(name in (getattr(node, "id", None), _bound_by(node)) for node in nodes)
    return is_named or any(outer.own(name) for outer in _outwards(scope))


def _outwards(scope: Scope) -> Iterator[Scope]:
    """The scope, and those whose names it sees."""
    yield scope
    while scope.owner:
        scope = scope.owner.scope
        if not scope.is_class:
            yield scope


def _has_plain_super(scope: Scope) -> bool:
    """`dataclass(slots=True)` makes the class anew, and `super()` still means the old one."""
    cls = scope.enclosing_class
    options = cls.record_options or {} if isinstance(cls, SourceClass) else None
    return options is not None and ("attrs" in options or not options.get("slots"))
