"""What statements and expressions do with values."""

import ast
from collections.abc import Callable

from lint_rules.dataflow import sinks, start_methods
from lint_rules.dataflow.places import inner_binders
from lint_rules.dataflow.proving import annotations, frames, instances, library
from lint_rules.dataflow.proving.frames import At
from lint_rules.dataflow.proving.heap import ATOM, COLLECTIONS, FACTORY, ITEMS, VARS, Value, Values
from lint_rules.dataflow.proving.library import Given
from lint_rules.dataflow.proving.objects import Objects, receivers
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.dataflow.uses import arguments_of
from lint_rules.models import plain
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.trees import last_name, walk

MAX_STEPS = 20_000  # expressions that are evaluated for one call
_HANDLE_WORDS = {name.rpartition(".")[2] for name in plain.HANDLES}

LeftOut = Callable[[SourceClass, str], bool]
"""Whether the class's own hook surely leaves that field out of what it saves."""


class TooFar(Exception):
    pass


class Evaluator(Objects):
    def __init__(self, call: SinkCall, is_left_out: LeftOut) -> None:
        place, sink = call.site.place, call.sink
        lazy = (node for node in walk(place.part) if type(node) in (ast.Lambda, ast.GeneratorExp))
        is_put_off = any(call.site.node in walk(node) for node in lazy)
        super().__init__(place, not (sink.is_deferred or sink.starts or is_put_off))
        self.saving: set[object] = set()  # the frames of hooks that say what is saved
        self._is_left_out = is_left_out
        self._steps = 0
        # What only pickles a value leaves the original as it is.
        picklers = (
            other
            for other in (call, *sinks.direct_calls(call.module))
            if other.sink.by not in ("copy", "deepcopy") and not other.sink.only_with
        )
        self._picklers = {other.site.node: other for other in picklers}
        self._stores = {
            other.site.place.part
            for other in self._picklers.values()
            if other.sink.called == "__setitem__"
        }

    # Statements.

    def run(self, at: At) -> None:
        frame, (scope, part, block, _) = at
        match block.head if block.keyword == "for" else part:
            case ast.For(target, iterable) | ast.AsyncFor(target, iterable):
                self._store(target, self.heap.items(self.evaluate(iterable, at)), at)
            case ast.Assign(targets, value):
                values = self.evaluate(value, at)
                for target in () if part in self._stores else targets:
                    self._store(target, values, at)
            case ast.AnnAssign(target, annotation, ast.expr() as value):
                values = self.evaluate(value, at)
                self._store(target, annotations.declared(self.heap, values, annotation, scope), at)
            case ast.AugAssign(target, _, value) as node:
                self._store(target, self._operated(node, target, value, at), at)
            case ast.withitem(manager, target):
                values = self.evaluate(manager, at)
                files = [value for value in values if value.kind == "iterator"]
                if others := [value for value in values if value not in files]:
                    files += self.heap.lose(others, f"{at.label(manager)} is not followed")
                if target:
                    self._store(target, files, at)
            case ast.Return(value):
                self._give(self.evaluate(value, at) if value else [ATOM], at)
            case ast.Raise(ast.expr() as error):
                values = self.evaluate(error, at)
                classes = [value for value in values if value.kind == "code"]
                values += self.call(classes, Given((frame, part), at.label(error), [], {}), frame)
                self.heap.add(frame.raised, values)
                if self.in_child is None:  # there it ends the task
                    self.heap.leak(
                        values, f"{at.label(error)} is raised, and a handler may change it"
                    )
            case ast.Raise() if frames.edits_caught_error(scope):
                self.heap.add(frame.raised, self.heap.unknown("a handler changes what it raises"))
            case ast.expr() as node:
                self.evaluate(node, at)
            case ast.Expr(value):
                self.evaluate(value, at)
            case ast.Assert(test, message):
                self.evaluate(test, at)
                self.heap.add(frame.raised, self.evaluate(message, at) if message else [])
            case ast.Delete(targets):
                for target in targets:
                    owners = self.evaluate(getattr(target, "value", ast.Constant(None)), at)
                    hooked = (one for one in owners if one.cls and one.kind == "instance")
                    self.heap.leak(hooked, f"{at.label(target)} is deleted, and may be missed")

    def _give(self, values: Values, at: At) -> None:
        self.heap.add(at.frame.results, values)
        if not at.frame.is_followed:
            name = getattr(at.frame.scope.owner, "name", "")
            self.heap.leak(values, f"`{name}` hands it to its callers, which may change it")

    def _store(self, target: ast.expr, values: Values, at: At) -> None:
        heap = self.heap
        match target:
            case ast.Name(name) if binder := self._binder(target, at):
                heap.add(self.inner(at.frame, binder, name), values)
            case ast.Name(name):
                self.assign(at.frame, name, values)
            case ast.Tuple(targets) | ast.List(targets):
                is_placed = not any(isinstance(part, ast.Starred) for part in targets)
                for position, part in enumerate(targets):
                    self._store(part, heap.items(values, position if is_placed else None), at)
            case ast.Starred(value):
                self._store(value, heap.filled((at.frame, target), "list", values), at)
            case ast.Attribute(owner, name):
                field = at.place.scope.mangle(name)
                self.set_attribute(self.evaluate(owner, at), field, values, at.label(target))
            case ast.Subscript(whole, key):
                is_slice = isinstance(key, ast.Slice)
                added = heap.items(values) if is_slice else values + self.evaluate(key, at)
                for holder in receivers(self.evaluate(whole, at), ""):
                    if holder.kind in COLLECTIONS:
                        heap.store(holder, ITEMS, added)
                    else:
                        reason = f"it is stored in {at.label(target)}, which is not followed"
                        heap.leak([holder, *added], reason)

    # Expressions.

    def evaluate(self, node: ast.expr, at: At) -> Values:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise TooFar
        return list(dict.fromkeys(self._evaluate(node, at)))

    def _all(self, nodes: list[ast.expr], at: At) -> Values:
        return [value for node in nodes for value in self.evaluate(node, at)]

    def _evaluate(self, node: ast.expr, at: At) -> Values:
        heap, key = self.heap, (at.frame, node)
        match node:
            case ast.Constant():
                return [ATOM]
            case ast.Name(name):
                return self._variable(node, name, at)
            case ast.Attribute(owner, name):
                field = at.place.scope.mangle(name)
                return self.attribute(self.evaluate(owner, at), field, at, at.label(node))
            case ast.Call():
                return self._result(node, at)
            case ast.Starred(value):
                return heap.items(self.evaluate(value, at))
            case ast.Subscript(value, index):
                return self._item(node, self.evaluate(value, at), index, at)
            case ast.Tuple(items) if not any(isinstance(item, ast.Starred) for item in items):
                return heap.row(key, [self.evaluate(item, at) for item in items])
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                kind = "tuple" if isinstance(node, ast.Tuple) else "list"
                return heap.filled(key, kind, self._all(items, at))  # type: ignore[arg-type]
            case ast.Dict(keys, items):
                spread = [
                    item if name else ast.Starred(item)
                    for name, item in zip(keys, items, strict=True)
                ]
                return heap.filled(key, "dict", self._all([*filter(None, keys), *spread], at))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node, at)
            case ast.IfExp(test, body, orelse):
                self.evaluate(test, at)
                return self._all([body, orelse], at)
            case ast.BoolOp(_, operands):
                return self._all(operands, at)
            case ast.NamedExpr(target, value):
                self._store(target, values := self.evaluate(value, at), at)
                return values
            case ast.BinOp(left, _, right):
                return self._operated(node, left, right, at)
            case ast.Lambda(body=body):
                defaults = filter(None, (*node.args.defaults, *node.args.kw_defaults))
                doubt = f"{at.label(node)} is a function that is not followed"
                [made] = heap.lose(self._all([body, *defaults], at), doubt)
                made.is_function = True
                return [made]
            case ast.Yield() | ast.YieldFrom():
                values = self.evaluate(node.value, at) if node.value else [ATOM]
                self._give(values if isinstance(node, ast.Yield) else heap.items(values), at)
                return heap.unknown(f"{at.label(node)} is not followed")
        parts = self._all(
            [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)], at
        )
        classes = (part.cls for part in parts if part.cls and isinstance(node, ast.Compare))
        if any(cls.find_source(name) for cls in classes for name in instances.COMPARERS):
            heap.leak(parts, f"{at.label(node)} is not followed")
        if _gives_atom(node, parts):
            return [ATOM]
        doubts = (part.doubt for part in parts if part.kind == "unknown")
        if isinstance(node, ast.Compare):  # which an array answers with another
            return heap.unknown(next(doubts, f"{at.label(node)} is not followed"))
        return heap.lose(parts, next(doubts, f"{at.label(node)} is not followed"))

    def _variable(self, node: ast.expr, name: str, at: At) -> Values:
        binder = self._binder(node, at)
        if isinstance(binder, ast.Lambda):
            return self.heap.unknown(f"`{name}` is a parameter of a function that is passed on")
        return list(self.inner(at.frame, binder, name)) if binder else self.read(at.frame, name)

    def _binder(self, node: ast.expr, at: At) -> ast.AST | None:
        """The lambda or the comprehension whose variable it is."""
        place = at.place
        trees = place.block.parts if place.block.keyword == "for" else [place.part]
        found = (inner_binders(place.scope.module, tree).get(node) for tree in trees)
        binder = next(filter(None, found), None)
        return None if isinstance(binder, ast.NamedExpr) else binder

    def _item(self, node: ast.Subscript, wholes: Values, index: ast.expr, at: At) -> Values:
        heap, keys = self.heap, self.evaluate(index, at)
        for whole in (whole for whole in wholes if whole.kind not in (*COLLECTIONS, "atom")):
            heap.leak([whole, *keys], f"{at.label(node)} is not followed")
        for whole in (whole for whole in wholes if FACTORY in whole.slots):  # which keeps the key
            heap.store(whole, ITEMS, keys)
        if not isinstance(index, ast.Slice):
            position = index.value if isinstance(index, ast.Constant) else None
            return heap.items(wholes, position if isinstance(position, int) else None)
        found: Values = []
        for whole in wholes:
            items = heap.items([whole])
            is_new = whole.kind in COLLECTIONS
            found += (
                heap.filled((at.frame, node), whole.kind, items)
                if is_new
                else (
                    items
                    if whole.kind in ("atom", "unknown")
                    else heap.unknown(f"{at.label(node)} is not followed")
                )
            )
        return found

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp, at: At
    ) -> Values:
        for loop in node.generators:
            self._store(loop.target, self.heap.items(self.evaluate(loop.iter, at)), at)
            self._all(loop.ifs, at)
        key = at.frame, node
        if isinstance(node, ast.DictComp):
            return self.heap.filled(key, "dict", self._all([node.key, node.value], at))
        if isinstance(node, ast.GeneratorExp):
            doubt = f"{at.label(node)} gives an iterator or a view, which may not survive"
            return self.heap.filled(key, "iterator", self.evaluate(node.elt, at), doubt)
        return self.heap.filled(key, "list", self.evaluate(node.elt, at))

    def _operated(
        self, node: ast.BinOp | ast.AugAssign, left: ast.expr, right: ast.expr, at: At
    ) -> Values:
        if _is_text(left) and isinstance(node.op, ast.Mod):
            self.evaluate(right, at)
            return [ATOM]
        sides = self.evaluate(left, at), self.evaluate(right, at)
        found = library.operated(
            self.heap, (at.frame, node), isinstance(node, ast.AugAssign), *sides
        )
        operands = [value for side in sides for value in side]
        for value in operands:
            if value.kind not in (*COLLECTIONS, "atom"):
                doubt = (
                    value.doubt if value.kind == "unknown" else f"{at.label(left)} is not followed"
                )
                return found + self.heap.lose(operands, doubt)
        return found

    # Calls.

    def _result(self, node: ast.Call, at: At) -> Values:
        if (call := self._picklers.get(node)) and last_name(node.func) != "__init__":
            return self._pickled(call, node, at)
        given, heap = self._given_to(node, at), self.heap
        if function := self.known_calls.get(node):
            is_bound = isinstance(node.func, ast.Attribute) and function.is_handed_instance
            if isinstance(node.func, ast.Attribute) and function.is_handed_class:
                given = given.after(heap.unknown("`cls` may be a subclass"))
            elif is_bound:
                given = given.after(self.evaluate(node.func.value, at))  # type: ignore[attr-defined]
            return self.enter_in(self.frame(function.body), function, given)
        if last_name(node.func) in _HANDLE_WORDS and (handle := self._handle(node, at)):
            library.not_followed(heap, given)
            return handle
        match node.func:
            case ast.Attribute(ast.Call(ast.Name("super")), name):
                return self._on_super(node, name, given, at)
            case ast.Attribute(owner, name):
                return self._of_method(self.evaluate(owner, at), name, given, at)
        callees = self.evaluate(node.func, at)
        match [name_of(callee.symbol) for callee in callees], given.positional:
            case ["builtins.vars"], [owners]:
                return self.attribute(owners, VARS, at, given.label)
            case ["builtins.type"], [owners] if all(owner.kind == "instance" for owner in owners):
                return self.attribute(owners, "__class__", at, given.label)
        return self.call(callees, given, at.frame)

    def _given_to(self, node: ast.Call, at: At) -> Given:
        given = Given((at.frame, node), at.label(node), [], {})
        spread: list[ast.expr] = []
        for argument in node.args:
            if spread or isinstance(argument, ast.Starred):
                spread.append(argument)
            else:
                given.positional.append(self.evaluate(argument, at))
        for keyword in node.keywords:
            if keyword.arg:
                given.keywords[keyword.arg] = self.evaluate(keyword.value, at)
            else:
                spread.append(ast.Starred(keyword.value))
        return given._replace(spread=self._all(spread, at)) if spread else given

    def _of_method(self, owners: Values, name: str, given: Given, at: At) -> Values:
        found: Values = []
        for owner in receivers(owners, name):
            if effect := plain.METHODS.get(owner.kind, {}).get(name):
                found += library.apply(self.heap, effect, given.after([owner]))
            elif name in plain.OF_PROCESSES and _is_left_to_process(owner, name):
                found.append(ATOM)
            else:
                methods = self.attribute([owner], at.place.scope.mangle(name), at, given.label)
                found += self.call(methods, given, at.frame)
        return found

    def _on_super(self, node: ast.Call, name: str, given: Given, at: At) -> Values:
        method, found = at.place.scope.owner, Values()
        cls = method.scope.owner if method else None
        owners = self.read(at.frame, method.parameters[0]) if method and method.parameters else []
        spelled = [last_name(part) for part in node.func.value.args]  # type: ignore[attr-defined]
        is_usual = cls and method and spelled in ([], [cls.name, *method.parameters[:1]])
        for owner in owners:
            order = owner.cls.mro if owner.cls and owner.kind == "instance" and is_usual else ()
            if not isinstance(cls, SourceClass) or cls not in order:
                found += library.not_followed(self.heap, given.after([owner]))
            elif name == "__init__":
                self.initialize(owner, order[order.index(cls) + 1 :], given, at.frame)
                found.append(ATOM)
            else:
                found += self.call(self.member(owner, name, at, given.label, cls), given, at.frame)
        return found if owners else library.not_followed(self.heap, given)

    def fields_of(self, owner: Value, at: At) -> Values:
        if at.frame not in self.saving or not owner.cls:
            return super().fields_of(owner, at)
        names = (name for name in owner.slots if not self._is_left_out(owner.cls, str(name)))
        fields = (value for name in list(names) for value in self.heap.read(owner, name))
        view = self.heap.filled((owner, at.frame), "dict", [ATOM, *fields])
        if owner.change:
            self.heap.leak(view, owner.change)
        return view

    def _pickled(self, call: SinkCall, node: ast.Call, at: At) -> Values:
        sent = [value.node for value in call.sent if value.place == call.site.place]
        self._all(sent, at)
        read = set(map(_unstarred, sent))
        others = [part for part in arguments_of(node) if _unstarred(part) not in read]
        if node.func in read or getattr(node.func, "value", None) not in read:
            others.append(getattr(node.func, "value", node.func))
        given = Given((at.frame, node), at.label(node), [self._all(others, at)], {})
        result = library.not_followed(self.heap, given)
        if call.sink.starts and call.sink.started_by:  # which travels too, with its attributes
            [process] = self.heap.filled(given.key, "holder", [], result[0].doubt)
            process.is_declared = True
            return [process]
        return [ATOM] if plain.FUNCTIONS.get(call.sink.name) == "atom" else result

    def _handle(self, node: ast.Call, at: At) -> Values:
        """A queue or a lock, which goes only to processes of the context that has made it."""
        tracer = Tracer()
        source = ValueSource(Expression(node, at.place))
        way = plain.HANDLES.get(tracer.maker_of(source))
        if way is None or "lock" in (word.arg for word in node.keywords):
            return []
        doubt = f"{at.label(node)} cannot go by every way, or to every context"
        made = self.heap.make((at.frame, node), "handle", doubt)
        if way == "spawn":
            made.start_method = start_methods.start_method(tracer, tracer.callee(source).owner)
        return self.heap.row((at.frame, node), [[made], [made]]) if way == "pair" else [made]


def _is_left_to_process(owner: Value, name: str) -> bool:
    cls = owner.cls if owner.kind == "instance" else None
    member = cls and cls.derives_from("multiprocessing.process.BaseProcess") and cls.find(name)
    return bool(member) and not (cls and any(base.own(name) for base in cls.lineage))


def _unstarred(node: ast.expr) -> ast.expr:
    return _unstarred(node.value) if isinstance(node, ast.Starred) else node


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", None), str | bytes)


def _gives_atom(node: ast.expr, operands: Values) -> bool:
    match node:
        case ast.JoinedStr() | ast.FormattedValue() | ast.Slice() | ast.UnaryOp(ast.Not()):
            return True
        case ast.Compare(ops=[ast.Is() | ast.IsNot() | ast.In() | ast.NotIn()]):
            return True
        case ast.Compare():
            return all(operand.kind in (*COLLECTIONS, "atom") for operand in operands)
    return isinstance(node, ast.UnaryOp) and all(operand is ATOM for operand in operands)
