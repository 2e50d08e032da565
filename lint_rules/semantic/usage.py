"""Is it assigned, called or added to anywhere? Text rules blocks out, and syntax decides."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lint_rules.semantic.functions import Function
from lint_rules.semantic.memo import memoised
from lint_rules.semantic.scope import Assigned, Definition, Module, Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.blocks import WORD_START, Block, Context, occurs
from lint_rules.syntax.trees import dotted_name, walk

# Where a name can stand if it is used so. A comment or a backslash may hide anything.
_WORD = r"(?:(?<!\w)|(?=__))\w+"
STORED = re.compile(rf"""{_WORD}(?:["']|[\s)\]]*+(?:[-+*/|&^%@<>]{{0,2}}=(?!=)|[:,#\\]|in\b))""")
_STORED_ON_OTHERS = re.compile(rf"(?<![ \t]self\.){STORED.pattern}")
_TARGET = (
    r"(?:(?<=\.)|(?=__))\w+(?:[\s)\]]*+,[\s(\[*]*+[\w.]*+)*+[\s)\]]*+"  # and those beside it
    r"(?:[-+*/|&^%@<>]{0,2}=(?!=)|:[ \t]*+[^\s#]|[#\\\[(.]|in\b)"
)
_AS_TARGET: dict[Context, Context] = {
    STORED: re.compile(_TARGET),
    _STORED_ON_OTHERS: re.compile(rf"(?<![ \t]self\.){_TARGET}"),
}
_GROWN = re.compile(rf"{_WORD}[\s)]*+(?:[#\\\[+|]|\.[\s#\\aeisu])")
_QUOTED = re.compile(r"""(?<=["'])""")
BOUND = re.compile(r"(?<![\w.])\w++(?![(.])")
CALLED = re.compile(r"\w+[\s)]*+[(#\\]")
USED = re.compile(r"(?<!def )")
_MAY_ASSIGN = {ast.Assign, ast.AnnAssign, ast.Attribute, ast.Subscript, ast.Call}
_ORDERS = ("__mro__", "mro", "getmro", "__bases__")
_ADDERS = ("add", "append", "extend", "insert", "setdefault", "update")


class Assignment(NamedTuple):
    """A store to an attribute, however it is spelled."""

    owner: ast.expr | None  # None in `super().__setattr__(...)`
    name: str  # empty where it is computed
    value: ast.expr | None  # None where it is no single expression
    is_direct: bool = False  # spelled `owner.name = ...`


def parts_with(scope: Scope, word: str, context: Context = None) -> Iterator[tuple[Scope, ast.AST]]:
    """The simple statements and the clauses' headers, at any depth, that may hold the word."""
    for block, _ in scope.blocks_near(word):
        if _may_hold(block, word, context):
            if block.name:
                yield from parts_with(scope.define(block).body, word, context)
            else:
                yield from ((scope, part) for part in block.parts)


def _may_hold(block: Block, word: str, context: Context) -> bool:
    if not block.mentions(word, context):
        return False
    return context not in _AS_TARGET or _may_assign(block, word, _AS_TARGET[context])


def _may_assign(block: Block, name: str, as_target: Context) -> bool:
    """Whether the name may stand in a target, or in a call that sets attributes."""
    if block.name:
        return (
            block.keyword == "class" or block.mentions(name, as_target) or not block.assigns_plainly
        )
    if block.keyword in ("for", "with") or any(
        map(block.mentions, ("setattr", "__dict__", "vars"))
    ):
        return True
    return not block.keyword and name in block.targets and "." in block.targets


def nodes_with(code: Definition | Module, word: str, context: Context = None) -> Iterator[ast.AST]:
    """Nodes among which are all that hold the word."""
    if isinstance(code, Module) or _may_hold(code.block, word, context):
        scope = code.scope if isinstance(code, Module) else code.body
        yield from (node for _, part in parts_with(scope, word, context) for node in walk(part))


def loops_over(scope: Scope, word: str) -> Iterator[tuple[Scope, ast.stmt]]:
    """The `for` loops, at any depth, whose header may hold the word."""
    for block, branch in scope.blocks:
        if block.mentions(word) and (branch is None or branch.runs is not False):
            if block.name:
                yield from loops_over(scope.define(block).body, word)
            elif block.keyword == "for":
                yield scope, block.statements[0]


def uses(code: Definition, name: str) -> bool:
    """Whether it reads or sets an attribute of that name, on any object, or quotes the name."""
    spelled = (getattr(node, "attr", None) for node in nodes_with(code, name, USED))
    return name in spelled or quotes(code, name)


def quotes(code: Definition, name: str) -> bool:
    nodes = nodes_with(code, name, _QUOTED)
    return any(isinstance(node, ast.Constant) and node.value == name for node in nodes)


def walks_order(function: Function) -> bool:
    """Whether it looks through the bases of a class itself."""
    names = (getattr(node, "attr", None) or getattr(node, "id", "") for node in function.nodes)
    return any(function.module.unalias(name) in _ORDERS for name in names if name)


def calls(function: Function, *names: str) -> bool:
    """Whether it calls a function with one of these names, also under an alias."""
    module = function.module
    if not may_hold(module, *names):
        return False
    called = (node.func for node in function.nodes if isinstance(node, ast.Call))
    spelled = (getattr(each, "attr", "") or module.unalias(dotted_name(each)) for each in called)
    return any(name in names for name in spelled)


@memoised
def may_hold(module: Module, *words: str) -> bool:
    return any(map(module.may_hold, words))


def calls_of(code: Definition) -> list[ast.Call]:
    """Where its own file calls a class: by name, or in one of its class methods."""
    nodes = (
        each for each in nodes_with(code.module, code.name, USED) if isinstance(each, ast.Call)
    )
    named = [each for each in nodes if dotted_name(each.func).rpartition(".")[2] == code.name]
    factories = (
        each for each in code.body.definitions("def") if "classmethod" in each.decorator_names
    )
    inside = (
        (each, node) for each in factories if isinstance(each, Function) for node in each.nodes
    )
    return named + [
        node
        for each, node in inside
        if isinstance(node, ast.Call) and is_own_class(node.func, each.body)
    ]


def is_base_in_call(cls: Definition) -> bool:
    """Whether its file derives from it as in `type(name, (Base,), namespace)`."""
    nodes = (each for each in nodes_with(cls.module, cls.name, USED) if isinstance(each, ast.Call))
    bases = (call.args[1] for call in nodes if len(call.args) == 3)
    return any(cls.name in map(dotted_name, getattr(each, "elts", ())) for each in bases)


def replaces_itself(module: Module) -> bool:
    """Whether it edits `sys.modules` at its top, so that importing it may give anything."""
    parts = (part for scope, part in parts_with(module.scope, "modules") if scope is module.scope)
    items = (node for part in parts for node in walk(part) if isinstance(node, ast.Subscript))
    return any(
        dotted_name(each.value) == "sys.modules" and not isinstance(each.ctx, ast.Load)
        for each in items
    )


def passes_keyword(code: Definition, name: str) -> bool:
    return any(
        isinstance(node, ast.keyword) and node.arg == name for node in nodes_with(code, name)
    )


def assignments(nodes: Iterable[ast.AST]) -> Iterator[Assignment]:
    values: dict[ast.AST, ast.expr] = {}
    for node in nodes:
        if type(node) not in _MAY_ASSIGN:  # which is quicker than to try each case
            continue
        match node:
            case ast.Assign(targets=targets, value=value):
                values.update(dict.fromkeys(targets, value))
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                values[target] = value
            case ast.Attribute(ctx=ast.Store()):
                yield Assignment(node.value, node.attr, values.get(node), is_direct=True)
            case ast.Subscript(ctx=ast.Store()) if owner := _owner_of_dict(node.value):
                yield Assignment(owner, _text(node.slice), values.get(node))
            case ast.Call():
                yield from _assigned_by(node)


def _assigned_by(call: ast.Call) -> Iterator[Assignment]:
    match call.func, call.args:
        case ast.Name(id="setattr") | ast.Attribute(attr="__setattr__"), [*owners, name, value]:
            yield Assignment(next(iter(owners), None), _text(name), value)
        case ast.Attribute(value=holder, attr=method), given if owner := _owner_of_dict(holder):
            if method == "setdefault" and len(given) == 2:
                yield Assignment(owner, _text(given[0]), given[1])
            elif method == "update":
                yield from (Assignment(owner, each.arg or "", each.value) for each in call.keywords)
                yield from (Assignment(owner, "", None) for _ in given)


def _owner_of_dict(node: ast.expr) -> ast.expr | None:
    match node:
        case ast.Attribute(value=owner, attr="__dict__") | ast.Call(ast.Name("vars"), [owner]):
            return owner
    return None


def _text(node: ast.expr) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def assignments_of(code: Definition, name: str) -> Iterator[Assignment]:
    """Those in a class or a function, under the name as it is spelled there, or mangled."""
    found = assignments(nodes_with(code, name, STORED))
    return (each for each in found if name in (each.name, _unmangled(each.name, code)))


def _unmangled(name: str, code: Definition) -> str:
    cls = code.body.enclosing_class
    return name.removeprefix(f"_{cls.name.lstrip('_')}") if cls else name


@memoised
def assignments_in(
    module: Module, name: str, on_others: bool = False
) -> list[tuple[Scope, Assignment]]:
    """With `on_others`, those that are spelled `self.name` may be left out."""
    text, context = module.source.text, _STORED_ON_OTHERS if on_others else STORED
    is_searched = module.takes_shortcuts and not module.source.is_indexed
    is_possible = not is_searched or occurs(name, context, text, 0, len(text))
    parts = parts_with(module.scope, name, context) if is_possible else ()
    found = ((scope, each) for scope, part in parts for each in assignments(walk(part)))
    return [(scope, each) for scope, each in found if each.name == name]


def sets_on_others(module: Module, name: str) -> list[tuple[Scope, ast.expr]]:
    """The objects, other than a method's own, on which it assigns the attribute."""
    owners = ((scope, each.owner) for scope, each in assignments_in(module, name, True))
    return [(scope, owner) for scope, owner in owners if owner and not is_receiver(owner, scope)]


def _method_around(scope: Scope) -> Function | None:
    while scope.owner and not scope.owner.scope.is_class:
        scope = scope.owner.scope
    return scope.owner if isinstance(scope.owner, Function) else None


def is_receiver(node: ast.expr, scope: Scope) -> bool:
    """Whether it is `self`, by whatever name."""
    method = _method_around(scope)
    first = method.parameters[:1] if method and not method.is_handed_class else []
    return dotted_name(node) in ("self", *first)


def is_own_class(node: ast.expr, scope: Scope) -> bool:
    """Whether it is `cls`, `type(self)` or `self.__class__`, by whatever name."""
    match node:
        case ast.Attribute(attr="__class__") | ast.Call(func=ast.Name(id="type"), args=[_]):
            return True
        case ast.Name(id=name) if method := _method_around(scope):
            if [name] == method.parameters[:1]:
                return method.is_handed_class
            local = binding.symbol if (binding := scope.own(name)) else None
            is_copied = isinstance(local, Assigned) and not isinstance(local.value, ast.Name)
            return is_copied and isinstance(local, Assigned) and is_own_class(local.value, scope)
    return False


def reads_on_class(code: Definition, name: str) -> bool:
    """Whether it uses `type(self).name` or `self.__class__.name`."""
    used = (node for node in nodes_with(code, name, USED) if isinstance(node, ast.Attribute))
    return any(node.attr == name and is_own_class(node.value, code.body) for node in used)


@memoised
def is_rebound(module: Module, name: str) -> bool:
    """Whether a function declares the variable `global` or `nonlocal`."""
    words = [word for word in ("global", "nonlocal") if may_hold(module, word)]
    nodes = (node for word in words for node in nodes_with(module, word, _declaration()))
    return any(isinstance(node, ast.Global | ast.Nonlocal) and name in node.names for node in nodes)


def _declaration() -> Context:
    return re.compile(r"(?<![\w.])\w+[\s\\]+\w+\s*[,;#\\\n]")


@memoised
def grows(module: Module, name: str) -> bool:
    """Whether it adds to a container of that name."""
    for node in nodes_with(module, name, _GROWN):
        match node:
            case ast.Subscript(value=holder, ctx=ast.Store()) | ast.AugAssign(target=holder):
                pass
            case ast.Call(func=ast.Attribute(value=holder, attr=method)) if method in _ADDERS:
                pass
            case _:
                continue
        if name in (getattr(holder, "id", None), getattr(holder, "attr", None)):
            return True
    return False


@memoised
def given_reducers(module: Module) -> list[tuple[Scope, ast.expr]]:
    """What it registers a way of pickling for, with `copyreg` or in a pickler's own table."""
    found: list[tuple[Scope, ast.expr]] = []
    if may_hold(module, "copyreg", "copy_reg", "dispatch_table"):
        words = ["pickle", "dispatch_table"]
        words += (alias for alias, name in module.aliases.items() if name in words)
        parts = (each for word in words for each in parts_with(module.scope, word, WORD_START))
        for scope, part in parts:
            found += ((scope, cls) for node in walk(part) if (cls := _registered(node, scope)))
    return found


def _registered(node: ast.AST, scope: Scope) -> ast.expr | None:
    match node:
        case ast.Call(func=function, args=[cls, _, *_]):
            *owners, name = scope.module.unalias(dotted_name(function)).split(".")
            if name == "pickle":
                owners += name_of(scope.resolve(function)).split(".")
                return cls if "copyreg" in owners or "copy_reg" in owners else None
        case ast.Subscript(value=table, slice=cls, ctx=ast.Store()):
            name = scope.module.unalias(dotted_name(table)).rpartition(".")[2]
            return cls if name == "dispatch_table" else None
    return None
