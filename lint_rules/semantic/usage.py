"""Is it assigned, called or added to anywhere? Questions to a module's symbol table."""

import ast
from collections.abc import Iterator

from lint_rules.semantic import table
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Definition, Module, Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.semantic.table import Assignment, Kind
from lint_rules.semantic.table import parts_with as parts_with
from lint_rules.syntax import search
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import BOUND as BOUND
from lint_rules.syntax.search import CALLED as CALLED
from lint_rules.syntax.search import USED as USED
from lint_rules.syntax.search import Context
from lint_rules.syntax.trees import dotted_name, last_name, mangle, walk

_ORDERS = ("__mro__", "mro", "getmro", "__bases__")


def nodes_with(
    code: Definition | Module, word: str, context: Context | None = None
) -> Iterator[ast.AST]:
    """Nodes among which are all that hold the word."""
    if isinstance(code, Module) or code.block.mentions(word, context):
        scope = code.scope if isinstance(code, Module) else code.body
        yield from (node for _, part in parts_with(scope, word, context) for node in walk(part))


def _references(code: Definition, kind: Kind, name: str) -> Iterator[ast.AST]:
    if code.block.mentions(name):  # which spares outlining its body
        yield from (node for _, node in table.references(code.body, kind, name))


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
    return any(_references(code, "attribute", name)) or quotes(code, name)


def quotes(code: Definition, name: str) -> bool:
    return any(_references(code, "string", name))


def walks_order(function: Function) -> bool:
    """Whether it looks through the bases of a class itself."""
    names = map(last_name, function.nodes)
    return any(function.module.unalias(name) in _ORDERS for name in names if name)


def calls(function: Function, *names: str) -> bool:
    """Whether it calls a function with one of these names, also under an alias."""
    module = function.module
    if not may_hold(module, *names):
        return False
    called = (node.func for node in function.nodes if isinstance(node, ast.Call))
    spelled = (
        getattr(callee, "attr", "") or module.unalias(dotted_name(callee)) for callee in called
    )
    return any(name in names for name in spelled)


@memoised
def may_hold(module: Module, *words: str) -> bool:
    return any(map(module.may_hold, words))


def calls_of(code: Definition) -> list[ast.Call]:
    """Where its own file calls a class: by name, or in one of its class methods."""
    calls = [node for _, node in table.references(code.module.scope, "call", code.name)]
    for method in code.body.definitions("def"):
        if isinstance(method, Function) and "classmethod" in method.decorator_names:
            made = (node for node in method.nodes if isinstance(node, ast.Call))
            calls += (call for call in made if is_own_class(call.func, method.body))
    return [call for call in calls if isinstance(call, ast.Call)]


def is_base_in_call(cls: Definition) -> bool:
    """Whether its file derives from it as in `type(name, (Base,), namespace)`."""
    nodes = (node for node in nodes_with(cls.module, cls.name, USED) if isinstance(node, ast.Call))
    bases = (call.args[1] for call in nodes if len(call.args) == 3)
    return any(cls.name in map(dotted_name, getattr(made, "elts", ())) for made in bases)


def replaces_itself(module: Module) -> bool:
    """Whether it edits `sys.modules` at its top, so that importing it may give anything."""
    words = module.spellings("modules")
    found = (place for word in words for place in parts_with(module.scope, word))
    parts = (part for scope, part in found if scope is module.scope)
    for node in (node for part in parts for node in walk(part)):
        match node:
            case ast.Subscript(loaded, _, ast.Store() | ast.Del()) | ast.Attribute(
                ast.Subscript(loaded), "__class__", ast.Store()
            ) if module.unalias(dotted_name(loaded)).rpartition(".")[2] == "modules":
                return True
    return False


def passes_keyword(code: Definition, name: str) -> bool:
    return any(_references(code, "keyword", name))


def assignments_of(code: Definition, name: str) -> Iterator[tuple[Scope, Assignment]]:
    """Those in a class or a function, under the name as it is spelled there, or mangled."""
    if code.block.mentions(name, search.STORED):
        cls = code.body.enclosing_class
        spellings = name, mangle(name, cls.name if cls else "")
        yield from (found for found in table.stores(code.body, name) if found[1].name in spellings)


@memoised
def assignments_in(
    module: Module, name: str, on_others: bool = False
) -> list[tuple[Scope, Assignment]]:
    """With `on_others`, those that are spelled `self.name` may be left out."""
    context = search.STORED_ON_OTHERS if on_others else search.STORED
    found = table.stores(module.scope, name, context) if module.may_hold(name, context) else ()
    return [(scope, store) for scope, store in found if store.name == name]


def sets_on_others(module: Module, name: str) -> list[tuple[Scope, ast.expr]]:
    """The objects, other than a method's own, on which it assigns the attribute."""
    owners = ((scope, assignment.owner) for scope, assignment in assignments_in(module, name, True))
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
    owners = (getattr(node, "value", node) for node in _references(code, "attribute", name))
    return any(isinstance(owner, ast.expr) and is_own_class(owner, code.body) for owner in owners)


def is_rebound(module: Module, name: str) -> bool:
    """Whether a function declares the variable `global` or `nonlocal`."""
    return name in rebinding_scopes(module)


@memoised
def rebinding_scopes(module: Module) -> dict[str, dict[Scope, None]]:
    """For each name, the scopes that declare it `global` or `nonlocal`."""
    found: dict[str, dict[Scope, None]] = {}
    for word in filter(module.may_hold, ("global", "nonlocal")):
        for scope, part in parts_with(module.scope, word, search.DECLARING):
            for name in part.names if isinstance(part, ast.Global | ast.Nonlocal) else ():
                found.setdefault(name, {})[scope] = None
    return found


@memoised
def grows(module: Module, name: str) -> bool:
    """Whether it adds to a container of that name."""
    return any(table.references(module.scope, "growth", name))


@memoised
def given_reducers(module: Module) -> list[tuple[Scope, ast.expr]]:
    """What it registers a way of pickling for, with `copyreg` or in a pickler's own table."""
    found: list[tuple[Scope, ast.expr]] = []
    if may_hold(module, "copyreg", "copy_reg", "dispatch_table"):
        words = module.spellings("pickle", "dispatch_table")
        parts = (
            placed for word in words for placed in parts_with(module.scope, word, search.WORD_START)
        )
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
