"""Where a copy keeps a saved state apart from its object, and costs nothing that worked."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow import field_types
from lint_rules.finding import ORIGINAL, Edit, Fix, Premise, Span
from lint_rules.rules._writing import fix_of, safe_if, statement_around, write
from lint_rules.rules.pickling._depth import deep_edits
from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.patches import REDUCERS
from lint_rules.symbolic.scenarios import (
    BUILT,
    GET_STATE,
    Dropped,
    Exposed,
    Wrote,
    simulate,
    thoroughly,
)
from lint_rules.symbolic.traces import CallTrace, TraceFrame
from lint_rules.syntax.trees import dotted_name, last_name, unmangle, walk

_COPY = f"{ORIGINAL}.copy()"
_READERS = ("get", "items", "keys", "values", "copy")


def copy_before_editing(cls: SourceClass) -> Fix | None:
    """Copy the dict where it is handed out, and each container in it before that is edited."""
    edits: list[Edit | None] = []
    covered: set[ast.AST | None] = set()
    is_safe = True
    for path in simulate(cls, BUILT, GET_STATE).paths:
        reads = [trace for exposed in path.events_of(Exposed) for trace in exposed.reads]
        for trace in (writes := [event.trace for event in path.events_of(Wrote)]):
            holders = _containers(cls, trace)
            if holders is None or any(_is_on(trace, read.own_frame(cls)) for read in reads):
                return None
            if holders and not reads and _may_be_live(trace[-1], holders[0].value):
                return None
            if holders:
                covered.add(trace[-1].at)
                edits.append(_copy_containers(trace[-1], holders))
            elif len(reads) != 1:
                return None
        if writes and reads:
            if len(reads) != 1 or (frame := reads[0].own_frame(cls)) is None:
                return None
            edits.append(Edit("replace", frame.span, _COPY))
            # `object.__getstate__` gives None for an empty dict, which a test may allow for.
            is_safe &= not (path.path_condition and _is_inherited(frame.at))
    if not edits or _shares_on_purpose(cls) or not covered.issuperset(_edits_inside(cls)):
        return None
    fix = fix_of("copy the dict first", edits)
    return _safe_for_callers(fix, cls) if is_safe else fix


def return_copy(cls: SourceClass) -> Fix | None:
    returns = live_returns(cls)
    if _shares_on_purpose(cls) or _edits_inside(cls) or _is_written_through(cls):
        return None
    edits = (
        Edit("replace", span, _COPY) if is_plain else None for span, is_plain in returns.items()
    )
    return _safe_for_callers(fix_of("return a copy", edits), cls)


def _safe_for_callers(fix: Fix | None, cls: SourceClass, *more: Premise) -> Fix | None:
    """Once the state is a copy, no write to it reaches the object, not even one that was meant to.

    So each has to remove or clear a field, and no code may be ready to find it so.
    """
    premises = [Premise("hook", "__getstate__"), *more]
    for subclass in cls, *cls.subclasses:
        result = thoroughly(subclass, BUILT, GET_STATE)
        for path in result.paths:
            losses = {dropped.trace: dropped for dropped in path.events_of(Dropped)}
            if any(event.trace not in losses for event in path.events_of(Wrote)):
                return fix
            for loss in path.events_of(Dropped):
                name = loss.key if loss.is_nested else loss.field
                is_named = isinstance(name, str) and name != "..."
                if loss.left not in ("", "None") or not is_named or _has_fallback(subclass, loss):
                    return fix
                premises.append(Premise("field", unmangle(str(name), cls.name)))
        if result.is_cut:
            return fix
        if fields.stores(subclass, "__dict__"):
            premises.append(Premise("dict"))
    return safe_if(fix, cls, premises)


def _has_fallback(cls: SourceClass, loss: Dropped) -> bool:
    """Whether a default, a descriptor or a hook answers for the field once it is removed."""
    is_removed = not loss.left and not loss.is_nested
    return is_removed and bool(cls.find(loss.field) or cls.find_source("__getattr__"))


def is_asked_for_state(cls: SourceClass) -> bool:
    """An exception's `__getstate__` is never called, unless by a reducer of its own."""
    return not cls.derives_from("builtins.BaseException") or any(map(cls.find_source, REDUCERS))


def live_returns(cls: SourceClass) -> dict[Span, bool]:
    """Where its own `__getstate__` returns the dict itself, and whether that is all it can give."""
    returns = {}
    for path in simulate(cls, BUILT, GET_STATE).paths if cls.own("__getstate__") else ():
        for reads, returned in path.events_of(Exposed):
            own = (trace[-1].at for trace in reads if trace and trace[-1] is trace.own_frame(cls))
            is_direct = not all(map(_is_inherited, own))
            if is_direct and returned and returned.scope.enclosing_class is cls:
                is_plain = isinstance(returned.at, ast.Name | ast.Attribute | ast.Call)
                returns[returned.span] = is_plain
    return returns


def adopt_copy(cls: SourceClass, trace: CallTrace) -> Fix | None:
    """The state is copied before its first use, so that what is done to it reaches the copy."""
    frame = trace[-1]
    if frame is not trace.own_frame(cls) or frame.function is None or _shares_on_purpose(cls):
        return None
    if _is_used_after_call(cls, frame.function.name):
        return None
    edits = [_adoption(frame.function, frame.at)]
    message = "use a copy of the state"
    premises = Premise("hook", "__setstate__"), Premise("dict")
    if not live_returns(cls):
        return safe_if(fix_of(message, edits), cls, premises)
    edits += fix.edits if (fix := return_copy(cls)) else [None]  # it would be the next finding
    return _safe_for_callers(fix_of(message, edits), cls, *premises)


def _adoption(method: Function, at: ast.AST | None) -> Edit | None:
    statement = statement_around(method, at)
    match at, statement:
        case ast.Call(args=[*_, state]), _:
            pass
        case _, ast.Assign([target], state) | ast.AnnAssign(target, _, ast.expr() as state) if (
            target is at
        ):
            pass
        case _:
            return None
    name = getattr(state, "id", "")
    uses = [node for node in method.nodes if getattr(node, "id", None) == name]
    if len(uses) > 1 and name in method.parameters and statement in method.node.body:
        before = method.node.body[: method.node.body.index(statement)]
        nodes = [node for earlier in before for node in walk(earlier)]
        # Until it is rebound or ruled out, it may be a tuple, say, that an old release wrote.
        is_rebound = any(
            node in uses and isinstance(getattr(node, "ctx", None), ast.Store) for node in nodes
        )
        may_leave = any(isinstance(node, ast.Return | ast.Raise) for node in nodes)
        if not is_rebound and not may_leave:
            return write(method.body, "prepend", method.node, "$state = $state.copy()", state=name)
    own = set(walk(state))
    aliases = {*method.parameters[1:], name} | _sources(method, state)
    others = [node for node in method.nodes if getattr(node, "id", None) in aliases]
    if all(node in own or _is_only_read(method, node) for node in others):
        return write(method.body, "replace", state, _COPY)
    return None


def _sources(method: Function, state: ast.expr) -> set[str]:
    names = {node.id for node in walk(state) if isinstance(node, ast.Name)}
    return names.difference(method.positional[:1])


def _is_only_read(method: Function, use: ast.AST) -> bool:
    """Whether this use of a name neither edits what it stands for nor hands it to other code."""
    parent = next((node for node in method.nodes if use in ast.iter_child_nodes(node)), None)
    match parent:
        case ast.Attribute(attr=attribute):
            return attribute in _READERS
        case ast.Subscript():
            grandparent = next(
                node for node in method.nodes if parent in ast.iter_child_nodes(node)
            )
            is_holder = isinstance(grandparent, ast.Subscript | ast.Attribute | ast.Call)
            is_read = isinstance(parent.ctx, ast.Load)
            return is_read and (not is_holder or _is_only_read(method, parent))
        case ast.Call(func=ast.Name(function)):
            return function in ("isinstance", "len", "type")
        case ast.Assign(targets):
            return all(isinstance(target, ast.Name | ast.Tuple) for target in targets)
    return not isinstance(parent, ast.Call | ast.keyword | ast.AugAssign)


def _is_used_after_call(cls: SourceClass, name: str) -> bool:
    """Whether a caller in the file goes on to edit the state that it has handed over."""
    for caller, call in _calls(cls, name):
        state = getattr(call.args[-1], "id", None) if call.args else None
        named = (node for node in caller.nodes if isinstance(node, ast.Name) and node.id == state)
        later = (node for node in named if node.lineno > (call.end_lineno or call.lineno))
        if not all(_is_only_read(caller, node) for node in later):
            return True
    return False


def _calls(cls: SourceClass, name: str) -> Iterator[tuple[Function, ast.Call]]:
    for scope, part in usage.parts_with(cls.module.scope, name):
        for node in walk(part):
            match node, scope.owner:
                case ast.Call(ast.Attribute(attr=called)) as call, Function() as caller if (
                    called == name
                ):
                    yield caller, call


def _edits_inside(cls: SourceClass) -> list[ast.AST]:
    """What saving, or a caller in the file that may be handed this state, does to its values."""
    saver = cls.own_method("__getstate__")
    callers = [
        caller for caller, call in _calls(cls, "__getstate__") if _may_ask(caller, call, cls)
    ]
    functions = dict.fromkeys(filter(None, [saver, *callers]))
    return [
        node for function in functions for node in deep_edits(function, _class_of(function, cls))
    ]


def _class_of(function: Function, otherwise: SourceClass) -> SourceClass:
    owner = function.scope.owner
    return owner if isinstance(owner, SourceClass) else otherwise


def _may_ask(caller: Function, call: ast.Call, cls: SourceClass) -> bool:
    owner = _class_of(caller, cls)
    asks_own_base = isinstance(getattr(call.func, "value", None), ast.Call)  # `super()`
    return not asks_own_base or cls in owner.mro


def _is_written_through(cls: SourceClass) -> bool:
    """Whether a caller edits the state and throws it away, which is meant for the object."""
    for caller, _ in _calls(cls, "__getstate__"):
        for node in caller.nodes:
            match node:
                case ast.Subscript(holder, ctx=ast.Store() | ast.Del()) | ast.Expr(
                    ast.Call(ast.Attribute(holder))
                ) if _is_inherited(holder):
                    return True
    return False


def _shares_on_purpose(cls: SourceClass) -> bool:
    """Whether several objects may have one dict, which a pickle of them keeps as one."""
    classes = cls, *cls.subclasses
    stores = [store for subclass in classes for store in fields.stores(subclass, "__dict__")]
    is_adopted = any(store.method.name == "__setstate__" for store in stores)
    is_given = any(store.method.name != "__setstate__" for store in stores)
    return is_adopted and (is_given or bool(usage.sets_on_others(cls.module, "__dict__")))


def _containers(cls: SourceClass, trace: CallTrace) -> list[ast.Subscript] | None:
    """The entries of the state that a write goes through. None if a copy would not divert it."""
    frame = trace[-1]
    match frame.at:
        case ast.Subscript(holder) | ast.AugAssign(ast.Subscript(holder) | holder):
            pass
        case ast.Call(func=function) if not _last_word(function).endswith("attr"):
            holder = function.value if isinstance(function, ast.Attribute) else function
        case _:
            return None
    if not isinstance(holder, ast.Subscript):
        return []
    match holder:
        case ast.Subscript(ast.Name(), ast.Constant(str(key))):
            is_known = key == "__dict__" or field_types.field_type(cls, key).kind
            if is_known and frame.function is cls.own_method("__getstate__"):
                return [holder]
    return None


def _copy_containers(frame: TraceFrame, holders: list[ast.Subscript]) -> Edit | None:
    statement = frame.function and statement_around(frame.function, frame.at)
    if not frame.function or not statement or hasattr(statement, "body"):
        return None
    entry = f'{ast.unparse(holders[0].value)}["{ast.literal_eval(holders[0].slice)}"]'
    template = f"$entry = $entry.copy()\n{ORIGINAL}"
    return write(frame.function.body, "wrap", statement, template, entry=entry)


def _may_be_live(frame: TraceFrame, state: ast.expr) -> bool:
    """Whether a variable is ever given the object's dict itself."""
    for node in frame.function.nodes if frame.function else ():
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            source = _last_word(getattr(node.value, "func", node.value))
            is_live = source == ("vars" if isinstance(node.value, ast.Call) else "dict")
            if is_live and dotted_name(state) in map(dotted_name, targets):
                return True
    return False


def _is_on(trace: CallTrace, frame: TraceFrame | None) -> bool:
    return frame is not None and any(other.at is frame.at for other in trace)


def _last_word(function: ast.expr) -> str:
    return last_name(function).strip("_")


def _is_inherited(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "__getstate__"
