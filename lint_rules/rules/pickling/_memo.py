"""LW416's fix: pass `memo` on, and record the new object in it."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow import reaching
from lint_rules.dataflow.memos import HOOK, DeepCopy
from lint_rules.dataflow.uses import arguments_of
from lint_rules.finding import ORIGINAL, Edit, Fix, Premise
from lint_rules.rules._writing import fix_of, safe_if, write
from lint_rules.semantic import table, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.syntax.trees import dotted_name, last_name, walk

_STORING = ("setattr", "__setattr__", "__setitem__", "append", "extend", "update")
_RECORD = "$memo[id($self)] = $new"


def pass_memo(cls: SourceClass, copies: list[DeepCopy]) -> Fix | None:
    hook = cls.own_method(HOOK)
    if hook is None or len(hook.positional) < 2:
        return None
    memo = hook.positional[1]
    if not all(_can_be_given(copy, hook, memo) for copy in copies):
        return None
    edits = [_passing(copy, hook, memo) for copy in copies]
    if not _records_itself(hook, memo):
        if made := _new_object(hook, copies):
            edits.append(_recording(hook, *made))
        elif _may_refer_back(cls):
            return None
    fix = fix_of(f"pass `{memo}` on", edits)
    default = defaults_of(hook.signature).get(memo)
    is_kept = default is not None and not isinstance(default, ast.Constant)  # from call to call
    if is_kept or _changes_a_copy(hook, copies):
        return fix
    return safe_if(fix, cls, [Premise("hook", HOOK)])


def _can_be_given(copy: DeepCopy, hook: Function, memo: str) -> bool:
    """Whether the name still means the hook's memo there, and the part is copied but once."""
    place = copy.call.place
    if place.scope is not hook.body or isinstance(copy.value, ast.Starred):
        return False
    is_repeated = any(clause.keyword in ("for", "while") for clause in place.clauses) or any(
        isinstance(node, ast.comprehension) for node in walk(place.part)
    )
    if is_repeated and dotted_name(copy.value).startswith(f"{hook.positional[0]}."):
        return False
    return reaching.ON_ENTRY in reaching.reaching(memo, place) and not any(
        isinstance(node, ast.arg) and node.arg == memo for node in walk(place.part)
    )


def _passing(copy: DeepCopy, hook: Function, memo: str) -> Edit | None:
    call = copy.call.node
    assert isinstance(call, ast.Call)
    if copy.memo is None:
        return Edit("pass", copy.call.span, f"memo={memo}" if call.keywords else memo)
    is_blank = isinstance(copy.memo, ast.Constant) or getattr(copy.memo, "keys", None) == []
    return Edit("replace", hook.module.span(copy.memo), memo) if is_blank else None


def _records_itself(hook: Function, memo: str) -> bool:
    stored = (node for node in hook.nodes if isinstance(node, ast.Subscript))
    return any(dotted_name(node.value) == memo and type(node.ctx) is ast.Store for node in stored)


def _new_object(hook: Function, copies: list[DeepCopy]) -> tuple[str, ast.stmt] | None:
    """The variable that the hook returns, if one statement sets it before any part is copied."""
    returned = (node.value for node in hook.nodes if isinstance(node, ast.Return))
    name, *others = {dotted_name(value) if value else "" for value in returned} or {""}
    binds = reaching.all_binds(name, hook.body) if name.isidentifier() and not others else []
    place = binds[0].place if len(binds) == 1 else None
    if place is None or not isinstance(place.part, ast.Assign | ast.AnnAssign):
        return None
    is_first = all(place.precedes(copy.call.place) for copy in copies)
    return (name, place.part) if is_first else None


def _recording(hook: Function, new: str, statement: ast.stmt) -> Edit | None:
    receiver, memo = hook.positional[:2]
    is_optional = isinstance(defaults_of(hook.signature).get(memo), ast.Constant)
    line = f"if $memo is not None:\n    {_RECORD}" if is_optional else _RECORD
    template = f"{ORIGINAL}\n{line}"
    return write(hook.body, "wrap", statement, template, self=receiver, memo=memo, new=new)


def _may_refer_back(cls: SourceClass) -> bool:
    """Whether a method stores `self` in another object, or hands it to one that it makes."""
    methods = (method for base in cls.lineage for method in base.methods)
    return any(
        usage.is_receiver(value, method.body) for method in methods for value in _kept_by(method)
    )


def _kept_by(method: Function) -> Iterator[ast.expr]:
    for store in table.assignments(method.nodes):
        if store.value:
            yield from arguments_of(store.value) if type(store.value) is ast.Call else [store.value]
    for node in method.nodes:
        match node:
            case ast.Call(ast.Attribute(_, "append" | "add"), [item]):
                yield from arguments_of(item) if type(item) is ast.Call else [item]


def _changes_a_copy(hook: Function, copies: list[DeepCopy]) -> bool:
    """Whether it goes on to use what it has copied, other than to hand it over."""
    held: set[str] = set()
    for copy in copies:
        match copy.call.place.part:
            case ast.Assign(targets):
                held.update(map(dotted_name, targets))
            case ast.AnnAssign(target):
                held.add(dotted_name(target))
    for node in hook.nodes:
        match node:
            case ast.Attribute(used) | ast.Subscript(used) | ast.For(_, used):
                if dotted_name(used) in held - {""}:
                    return True
            case ast.Expr(ast.Call(called, given)) if last_name(called) not in _STORING:
                if not held.isdisjoint(filter(None, map(dotted_name, given))):
                    return True
    return False
