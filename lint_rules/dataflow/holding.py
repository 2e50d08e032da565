"""Whether the instances of one class keep those of another in a field."""

import ast

from lint_rules.semantic import fields
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.scope import Scope
from lint_rules.syntax.trees import walk


def holds(holder: SourceClass, held: SourceClass) -> ast.expr | None:
    """The value or the annotation that says so."""
    if not holder.block.mentions(held.name):
        return None
    for declaration in holder.declarations.values():
        if _names(declaration.annotation, holder.body, held):
            return declaration.annotation
    for method in (each for each in holder.methods if each.block.mentions(held.name)):
        for _, _, value, _ in fields.stored_by(method):
            if isinstance(value, ast.Name) and method.annotation_of(value.id) is held:
                return value
            calls = (node for node in walk(value or ast.Pass()) if isinstance(node, ast.Call))
            if any(method.body.resolve(call.func) is held for call in calls):
                return value
    return None


def _names(annotation: ast.expr, scope: Scope, cls: SourceClass) -> bool:
    names = (node for node in walk(annotation) if isinstance(node, ast.Name))
    return any(scope.resolve(name) is cls for name in names)
