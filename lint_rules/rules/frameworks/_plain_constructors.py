"""Most estimators' constructors store each parameter, and leave it. Those are not simulated."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow.arguments import bind
from lint_rules.semantic import chains, table
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.symbols import Symbol
from lint_rules.syntax.trees import dotted_name, walk

Parameters = dict[str, str | None]  # for each variable or field, the class's parameter that it is


def stores_plainly(cls: SourceClass, names: list[str]) -> bool:
    """Whether each parameter goes as it came to the field of its name, and nothing replaces it."""
    member, stored = cls.find_source("__init__"), Parameters()
    if not member or not member.function:
        return False
    if not _follow(cls, member.function, {name: name for name in names}, stored):
        return False
    if "" in stored or "__dict__" in stored:
        return False
    hooks = ("__setattr__", "__getattribute__", *stored)
    return all(stored.get(name) == name for name in names) and not any(map(cls.find_source, hooks))


def _follow(cls: SourceClass, init: Function, given: Parameters, stored: Parameters) -> bool:
    """False if a statement may do anything else to a parameter or to its field."""
    receiver = "".join(init.parameters[:1])
    rest: list[ast.expr | ast.stmt]
    for statement in init.statements:
        match statement:
            case ast.Assign([ast.Attribute(ast.Name(owner), field)], value) if owner == receiver:
                stored[field], rest = given.get(dotted_name(value)), [value]
            case ast.Expr(
                ast.Call(ast.Attribute(ast.Call(ast.Name("super"), []), "__init__")) as call
            ):
                if not _follow_base(cls, init, call, given, stored):
                    return False
                rest = [*call.args, *(keyword.value for keyword in call.keywords)]
            case _:
                rest = [statement]
        nodes = [node for part in rest for node in walk(part)]
        names = (node for node in nodes if isinstance(node, ast.Name))
        if any(node.id == "super" or _rebinds(node, given) for node in names):
            return False
        stored.update(dict.fromkeys(_fields_set(cls, init, nodes)))
    return True


def _rebinds(node: ast.Name, given: Parameters) -> bool:
    return bool(given.get(node.id)) and not isinstance(node.ctx, ast.Load)


def _fields_set(cls: SourceClass, init: Function, nodes: list[ast.AST]) -> Iterator[str]:
    """By these nodes, or by the code that they hand the object. A computed name is empty."""
    users = (_user(cls, init, node) for node in nodes)
    methods = [user for user in users if isinstance(user, Function)]
    for code in nodes, *(method.nodes for method in chains.with_helpers(cls, methods)):
        yield from (assignment.name for assignment in table.assignments(code))


def _user(cls: SourceClass, init: Function, node: ast.AST) -> Symbol:
    match node:
        case ast.Attribute(ast.Name(owner), name) if [owner] == init.parameters[:1]:
            return cls.attribute(name)
        case ast.Call(called, given) if any(
            [dotted_name(one)] == init.parameters[:1] for one in given
        ):
            return init.body.resolve(called)
    return None


def _follow_base(
    cls: SourceClass, init: Function, call: ast.Call, given: Parameters, stored: Parameters
) -> bool:
    later = next(
        (cls.mro[n + 1 :] for n, base in enumerate(cls.mro) if base.own_method("__init__") is init),
        (),
    )
    owner = chains.next_definition(later, "__init__")
    if (following := owner.own_method("__init__") if owner else None) is None:
        return owner is not None and owner.qualified_name == "builtins.object"
    arguments = bind(following.signature, [ast.Name(""), *call.args], call.keywords).given
    passed = {str(name): given.get(dotted_name(node)) for name, node in arguments.items()}
    is_plain = following.is_abstract or not following.decorator_names
    return is_plain and _follow(cls, following, passed, stored)
