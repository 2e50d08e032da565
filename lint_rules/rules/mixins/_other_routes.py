"""How a class may get what a mixin's method does, although the MRO hides that method."""

import ast
from collections.abc import Hashable, Iterator

from lint_rules.rules.rule import SourceClass
from lint_rules.semantic import chains, patches, table, usage
from lint_rules.semantic.classes import Class, Member, class_named
from lint_rules.semantic.functions import Function
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import last_name, walk

_GENERATED = ("__repr__", "__eq__")  # by a dataclass or attrs
_STEPS = (ast.Assign, ast.AnnAssign, ast.Expr)  # which other methods may take between them


def may_reach(cls: Class, method: Member) -> bool:
    """Whether its code names the mixin's method, collects it along the MRO, or rebinds it."""
    if not isinstance(cls, SourceClass):
        return False
    named, walks_order = _routes_to(cls, method.name)
    is_named = any(method.owner in other.mro for other in named)
    return walks_order or is_named or _may_be_rebound(cls, method)


@memoised
def _routes_to(cls: SourceClass, name: str) -> tuple[list[Class], bool]:
    """The classes on which it reads the name, and whether it looks for it along the MRO."""
    if not usage.uses(cls, name):
        return [], False
    reads = (node for node in usage.nodes_with(cls, name) if isinstance(node, ast.Attribute))
    named = (class_named(node.value, cls.scope) for node in reads if node.attr == name)
    users = (user for user in cls.methods if user.name == name or usage.uses(user, name))
    return list(filter(None, named)), any(map(usage.walks_order, users))


def _may_be_rebound(cls: SourceClass, method: Member) -> bool:
    """By a decorator of the class, or by a statement after it."""
    if method.name in _GENERATED and cls.is_record:
        return True
    if not cls.block.decorator_names:
        owners = usage.sets_on_others(cls.module, method.name)
        return any(last_name(owner) == cls.name for _, owner in owners)
    given = (node for decorator in cls.head.decorator_list for node in walk(decorator))
    if any(last_name(node) == method.owner.name for node in given):
        return True
    in_source = (symbol for symbol in cls.decorators if isinstance(symbol, Function))
    own = (decorator for decorator in in_source if not decorator.module.is_library)
    return patches.may_gain(cls, method.name) or any(map(_copies_methods, own))


def _copies_methods(decorator: Function) -> bool:
    """As `setattr(cls, name, getattr(mixin, name))` does."""
    changes = table.computed_changes(decorator.body, decorator.node)
    return any(change == "attribute" for change, _ in changes)


def is_redone(cls: SourceClass, running: list[Class], lost: Member) -> bool:
    """Whether the methods that do run do all that the lost one would."""
    if lost.function is None or not (work := set(_work_of(lost.function))):
        return False
    methods = list(filter(None, (owner.own_method(lost.name) for owner in running)))
    passes_on = chains.calls_super(lost)
    if not all(isinstance(node, _STEPS) for node in lost.function.statements):
        return not passes_on and any(work <= set(_work_of(method)) for method in methods)
    following = cls.find(lost.name, after=lost.owner) if passes_on else None
    if following and chains.does_something(following):
        return False
    callees = (callee for method in methods for callee in chains.with_callees(method, cls))
    return work <= {done for callee in callees for done in _work_of(callee)}


def _work_of(method: Function) -> Iterator[Hashable]:
    """The attributes that it reads or stores, what it calls, and the constants that it hands on."""
    for node in method.nodes:
        match node:
            case _ if chains.calls_next(node, method.name):
                pass
            case ast.Attribute(attr=name, ctx=context):
                yield name, isinstance(context, ast.Store)
            case ast.Call(function, given):
                called = name_of(method.body.resolve(function))
                if not called.startswith("builtins."):
                    yield called
                yield from (item.value for item in given if isinstance(item, ast.Constant))
            case ast.Assign(value=ast.Constant(value)) | ast.Return(ast.Constant(value)):
                yield value
