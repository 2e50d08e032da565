"""What the three rules about mixins share."""

import ast

from lint_rules.rules.rule import Edit, Proof, SourceClass, Step
from lint_rules.semantic.classes import Class, class_named


def bringer(cls: SourceClass, ancestor: Class) -> Class | None:
    """The first direct base through which the class has that ancestor."""
    return next((base for base in cls.bases if ancestor in base.mro), None)


def base_node(cls: SourceClass, base: Class | None) -> ast.expr | None:
    """How the class's header spells a direct base, unless a call stands among its bases."""
    nodes = cls.head.bases
    if any(isinstance(node, ast.Call | ast.Starred) for node in nodes):
        return None
    return next(
        (each for each in nodes if class_named(each, cls.scope, cls.block.row) is base), None
    )


def rebinding(cls: SourceClass, mixin: Class, names: list[str]) -> Edit | None:
    """`name = Mixin.name` in the class's body, for each name."""
    base = bringer(cls, mixin)
    if base is None or (node := base_node(cls, base)) is None:
        return None
    if any(cls.own(name) or base.find(name) != mixin.own(name) for name in names):
        return None
    spelled = ast.unparse(node.value if isinstance(node, ast.Subscript) else node)
    return Edit("append", cls.span, "\n".join(f"{name} = {spelled}.{name}" for name in names))


def steps(cls: SourceClass, ender: Class, lost: Class, method: str) -> list[Step]:
    """The method order from the class to the lost mixin, leaving out what has no part in it."""
    notes = {lost: f" (`{method}` is lost)", ender: " (ends the chain)"}
    hops: list[Step] = []
    for each in cls.mro[: cls.mro.index(lost) + 1]:
        if each is cls or each in notes or each in cls.bases or each.own(method):
            title = f"{'' if hops else 'method order: '}{each.name}{notes.get(each, '')}"
            span = each.place_of(method) if isinstance(each, SourceClass) else None
            hops.append(Step(title, span, hop=True))
    return hops


def proof(mixin: Class, method: str) -> Proof:
    """It calls nothing: a hook such as `save` or `tearDown` may do anything."""
    check = 'assert reaches($cls, $mixin, $name), "it never runs"'
    values = {"mixin": mixin, "name": method, "method": mixin.own_method(method)}
    return Proof("reaches_its_mixin", check=check, values=values)
