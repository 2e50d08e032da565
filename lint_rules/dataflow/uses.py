"""What a statement does with the object in a variable."""

import ast
from typing import Literal, NamedTuple

from lint_rules.dataflow.containers import REMOVERS
from lint_rules.models.value_models import HOOK_TABLES
from lint_rules.semantic import table
from lint_rules.semantic.scope import Scope
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, walk

ADDERS = {"append": 0, "appendleft": 0, "add": 0, "insert": 1, "setdefault": 1}
"""With the position of what they add."""
_ONLY_LOOK = {"print", "len", "repr", "str", "id", "type", "isinstance", "hasattr", "getattr"}


class Use(NamedTuple):
    kind: Literal["store", "add", "call", "read", "escape"]
    node: ast.expr
    field: str = ""  # empty in a store under a name that is computed
    value: ast.expr | None = None  # None in a store that removes, or cannot be told


@memoised
def uses_of(scope: Scope, part: ast.AST, name: str) -> list[Use]:
    """In the order in which they happen. What a lambda does happens later, if ever."""
    nodes = list(walk(part))
    later = {node for outer in nodes if isinstance(outer, ast.Lambda) for node in walk(outer.body)}
    nodes = [node for node in nodes if node not in later]
    mentions = {node for node in nodes if isinstance(node, ast.Name) and node.id == name}
    stores = []
    for owner, field, value, _ in table.assignments(nodes):
        if isinstance(owner, ast.Name) and owner in mentions:
            mentions.remove(owner)
            target = next(node for node in nodes if owner in ast.iter_child_nodes(node))
            shown = target if isinstance(target, ast.expr) else owner
            stores.append(Use("store", shown, field, value or _unpacked(part, shown)))
    others: list[Use] = []
    for node in nodes:
        use, owners = _use(node, mentions, part)
        mentions.difference_update(owners)
        others += [use] if use else ()
    escapes = (Use("escape", node) for node in mentions if isinstance(node.ctx, ast.Load))
    return [*others, *escapes, *stores]


def _unpacked(part: ast.AST, target: ast.expr) -> ast.expr | None:
    """As in `self.lock, self.size = Lock(), 0` and `with open(path) as self.file`."""
    match part:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            return dict(zip(targets, values, strict=True)).get(target)
        case ast.withitem(ast.Call() as value, variable) if variable is target:
            return value
    return None


def _use(
    node: ast.AST, mentions: set[ast.Name], part: ast.AST
) -> tuple[Use | None, list[ast.expr]]:
    """With the mentions of the variable that it accounts for."""
    match node:
        case ast.Call(ast.Attribute(holder, method), [hook, *_]) if (
            method in HOOK_TABLES and isinstance(part, ast.Expr) and part.value is node
        ):  # without the handle, it is never removed
            if holder in mentions:
                return Use("add", node, HOOK_TABLES[method], hook), [holder]
            if isinstance(holder, ast.Attribute) and holder.value in mentions:
                return Use("add", node, holder.attr, hook), [holder.value]
        case ast.Call(ast.Attribute(ast.Attribute(owner, field), method), given) if (
            owner in mentions
        ):
            if method in REMOVERS:  # job.steps.pop()
                return Use("store", node, field), [owner]
            if len(given) > ADDERS.get(method, len(given)):  # job.steps.append(step)
                return Use("add", node, field, given[ADDERS[method]]), [owner]
        case ast.Subscript(ast.Attribute(owner, field), _, ast.Store() | ast.Del()) if (
            owner in mentions
        ):
            value = part.value if isinstance(part, ast.Assign) and node in part.targets else None
            if value is None or isinstance(value, ast.Constant):  # del job.steps[0]
                return Use("store", node, field), [owner]
            return Use("add", node, field, value), [owner]  # job.steps[name] = step
        case ast.Attribute(ast.Attribute(owner, field), _, ast.Store() | ast.Del()) if (
            owner in mentions
        ):
            return Use("store", node, field), [owner]  # job.cache.lock = None
        case ast.Attribute(owner, field, ast.Del()) if owner in mentions:
            return Use("store", node, field), [owner]
        case ast.Attribute(owner, field) if owner in mentions and field != "__dict__":
            return Use("read", node, field), [owner]
    if not isinstance(node, ast.Call):
        return None, []
    receiver = node.func.value if isinstance(node.func, ast.Attribute) else node.func
    owners: list[ast.expr] = [
        owner for owner in (receiver, *arguments_of(node)) if owner in mentions
    ]
    is_super = isinstance(receiver, ast.Call) and dotted_name(receiver.func) == "super"
    is_followed = (owners or is_super) and dotted_name(node.func) not in (*_ONLY_LOOK, "super")
    return Use("call", node) if is_followed else None, owners


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]
