"""What the three rules about mixins share."""

import ast

from lint_rules.rules.rule import Edit, Proof, SourceClass, Step
from lint_rules.semantic.classes import Class, class_named


def direct_base(cls: SourceClass, inherited: Class) -> Class | None:
    """The first direct base through which the class inherits from that one."""
    return next((base for base in cls.bases if inherited in base.mro), None)


def base_node(cls: SourceClass, base: Class | None) -> ast.expr | None:
    """How the class's header spells a direct base, unless a call stands among its bases."""
    nodes = cls.head.bases
    if any(isinstance(node, ast.Call | ast.Starred) for node in nodes):
        return None
    matching = (node for node in nodes if class_named(node, cls.scope, cls.block.row) is base)
    return next(matching, None)


def rebinding(cls: SourceClass, mixin: Class, names: list[str]) -> Edit | None:
    """`name = Mixin.name` in the class's body, for each name."""
    base = direct_base(cls, mixin)
    if base is None or (node := base_node(cls, base)) is None:
        return None
    if any(cls.own(name) or base.find(name) != mixin.own(name) for name in names):
        return None
    spelled = ast.unparse(node.value if isinstance(node, ast.Subscript) else node)
    return Edit("append", cls.span, "\n".join(f"{name} = {spelled}.{name}" for name in names))


def steps(cls: SourceClass, blocker: Class, lost: Class, method: str) -> list[Step]:
    """The MRO from the class to the lost mixin, leaving out what has no part in it."""
    notes = {lost: f" (`{method}` is lost)", blocker: " (ends the chain)"}
    chain: list[Step] = []
    for base in cls.mro[: cls.mro.index(lost) + 1]:
        if base is cls or base in notes or base in cls.bases or base.own(method):
            title = f"{'' if chain else 'MRO: '}{base.name}{notes.get(base, '')}"
            span = base.place_of(method) if isinstance(base, SourceClass) else None
            chain.append(Step(title, span, hop=True))
    return chain


def proof(mixin: Class, method: str) -> Proof:
    """It calls nothing: a hook such as `save` or `tearDown` may do anything."""
    check = 'assert reaches($cls, $mixin, $name), "it never runs"'
    values = {"mixin": mixin, "name": method, "method": mixin.own_method(method)}
    return Proof("reaches_its_mixin", check=check, values=values)
