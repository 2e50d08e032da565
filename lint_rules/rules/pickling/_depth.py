"""What code may change inside a state, where a shallow copy of the state does not protect.

A simulation sees the edits that are sure. A fix needs the opposite: all that cannot be ruled out,
such as those of a helper that walks through values of which nothing is known.
"""

import ast
from collections.abc import Iterator

from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.syntax.trees import dotted_name, last_name

# What an expression may be: nothing of the object's, a table of its values, or one of those.
APART, TABLE, VALUE = range(3)
_OWN = 3  # the object itself
_TABLES = {"copy", "items", "values", "dict", "list", "tuple", "set", "sorted", "reversed", "vars"}
_TABLES |= {"enumerate", "zip", "__getstate__"}
_FRESH = ("deepcopy", "dumps", "str", "repr", "len", "keys", "isinstance", "callable", "type")
_READERS = {*_TABLES, *_FRESH, "get", "getvalue", "tell", "count", "index", "join", "format"}
_READERS |= {"startswith", "endswith", "lower", "upper", "strip", "split", "encode", "decode"}
_WRITERS = ("setattr", "delattr", "setitem", "delitem", "next")
_REPORTERS = ("print", "debug", "info", "warn", "warning", "error", "log", "append", "dump")
_MAX_CALLS = 4


def deep_edits(function: Function, cls: SourceClass) -> list[ast.AST]:
    """Where it, or a helper, may change a value of a state that it makes or asks for."""
    is_saver = function.name == "__getstate__"
    names = dict.fromkeys(function.positional[:1] if is_saver else (), _OWN)
    return list(_Flow(function, cls, names, ()).edits())


class _Flow:
    def __init__(
        self,
        function: Function,
        cls: SourceClass,
        names: dict[str, int],
        callers: tuple[Function, ...],
    ) -> None:
        self._function, self._cls, self._names, self._callers = function, cls, names, callers
        self._discarded = {node.value for node in function.nodes if isinstance(node, ast.Expr)}
        for node in [*function.nodes, *function.nodes]:  # a loop may carry a value upwards
            match node:
                case ast.Assign(targets, value):
                    for target in targets:
                        self._bind(target, self._depth(value))
                case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
                    self._bind(target, self._depth(value))
                case ast.For(target, value) | ast.comprehension(target, value):
                    self._bind(target, self._depth(value) and VALUE)

    def edits(self) -> Iterator[ast.AST]:
        for node in self._function.nodes:
            match node:
                case ast.Subscript(holder) | ast.Attribute(holder):
                    if not isinstance(node.ctx, ast.Load) and self._depth(holder) == VALUE:
                        yield node
                case ast.AugAssign(target, _, value) if not isinstance(value, ast.Constant):
                    if self._depth(target) == VALUE:  # `+=` extends a list in place
                        yield node
                case ast.Call():
                    yield from self._edits_by(node)

    def _edits_by(self, call: ast.Call) -> Iterator[ast.AST]:
        name, given = last_name(call.func), [self._depth(argument) for argument in call.args]
        named = {keyword.arg or "": self._depth(keyword.value) for keyword in call.keywords}
        receiver = self._depth(call.func.value) if isinstance(call.func, ast.Attribute) else APART
        is_reader = name in _READERS or name.startswith(("is", "to"))
        is_handed_over = not receiver and not {*given, *named.values()}.isdisjoint((TABLE, VALUE))
        callee = self._callee(call)
        if (receiver == VALUE and not is_reader) or (name in _WRITERS and given[:1] == [VALUE]):
            yield call
        elif callee is None:
            # What is called for no result is called for its effect, as `os.close` is.
            if is_handed_over and call in self._discarded and name not in _REPORTERS:
                yield call
        elif any((receiver, *given, *named.values())):
            is_bound = callee.scope.is_class and "staticmethod" not in callee.decorator_names
            if is_bound and given[:1] != [_OWN]:
                given = [receiver, *given]
            names = dict(zip(callee.positional, given, strict=False)) | named
            if rest := callee.signature.vararg:
                names[rest.arg] = TABLE if any(given[len(callee.positional) :]) else APART
            if VALUE in names.values() or callee is not self._function:
                yield from self._follow(call, callee, names)

    def _follow(self, call: ast.Call, callee: Function, names: dict[str, int]) -> Iterator[ast.AST]:
        callers = (*self._callers, self._function)
        if len(callers) <= _MAX_CALLS:
            yield from _Flow(callee, self._cls, names, callers).edits()
        elif callee not in callers:
            yield call

    def _callee(self, call: ast.Call) -> Function | None:
        scope = self._function.body
        symbol = scope.resolve(call.func)
        if isinstance(call.func, ast.Attribute) and not isinstance(symbol, Function):
            is_super = dotted_name(getattr(call.func.value, "func", call)) == "super"
            owner = scope.enclosing_class if is_super else None
            after = owner if isinstance(owner, SourceClass) else None
            member = self._cls.find(scope.mangle(call.func.attr), after)
            is_ours = is_super or self._depth(call.func.value) in (APART, _OWN)
            symbol = member.function if member and is_ours else None
        return symbol if isinstance(symbol, Function) else None

    def _bind(self, target: ast.expr, depth: int) -> None:
        if isinstance(target, ast.Name):
            self._names[target.id] = max(depth, self._names.get(target.id, APART))
        for part in getattr(target, "elts", ()):
            self._bind(part, depth and VALUE)

    def _depth(self, node: ast.AST) -> int:
        match node:
            case ast.Name(name):
                return self._names.get(name, APART)
            case ast.Attribute(holder, "__dict__"):
                depth = self._depth(holder)
                return TABLE if depth == _OWN else depth
            case ast.Attribute(_, "__class__") | ast.JoinedStr() | ast.Compare():
                return APART
            case ast.Attribute(holder) | ast.Subscript(holder):
                return self._depth(holder) and VALUE
            case ast.Call():
                return self._result(node)
        parts = [self._depth(child) for child in ast.iter_child_nodes(node)]
        if isinstance(node, ast.IfExp | ast.BoolOp | ast.NamedExpr | ast.Starred):
            return max(parts, default=APART)
        return TABLE if any(parts) else APART

    def _result(self, call: ast.Call) -> int:
        name = last_name(call.func)
        if name in _FRESH:
            return APART
        parts = [*call.args, *(keyword.value for keyword in call.keywords)]
        receiver = call.func.value if isinstance(call.func, ast.Attribute) else call.func
        depths = [*map(self._depth, [*parts, receiver])]
        if name == "__getstate__" or (name in _TABLES and any(depths)):
            return TABLE
        if name in ("get", "pop", "setdefault", "getattr", "next") or VALUE in depths:
            return VALUE if any(depths) else APART
        return TABLE if any(depths) else APART
