"""What variables may hold, and so which statements have a say."""

import ast
from collections.abc import Hashable

from lint_rules.dataflow import reaching
from lint_rules.dataflow.places import Place
from lint_rules.dataflow.proving import annotations, frames
from lint_rules.dataflow.proving.frames import At, Frame
from lint_rules.dataflow.proving.heap import ATOM, Heap, Slot, Value, Values
from lint_rules.dataflow.proving.premises import Premise, unchanged, word_of
from lint_rules.dataflow.sources import in_header
from lint_rules.models import plain
from lint_rules.semantic import usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Scope
from lint_rules.semantic.symbols import External, Symbol, name_of

_OWN_TO_MODULES = ("__name__", "__file__")


class Variables:
    """The statements are run again and again, in no order, until the heap stands still."""

    def __init__(self, sink: Place, is_at_once: bool) -> None:
        """A sink that pickles `is_at_once` is past caring what the code after it does."""
        self.heap = Heap()
        self.statements: dict[At, None] = {}
        self.known_calls: dict[ast.Call, Function] = {}  # of private functions
        self.in_child: list[Frame] | None = None  # those entered since a task has begun
        self.asked: dict[tuple[Value, str], str] = {}  # fields that are read, with their labels
        self._frames: dict[Hashable, Frame] = {}
        self._watched: set[Hashable] = set()
        self._sink = sink
        owner = sink.scope.owner
        is_alone = owner is None or not (owner.is_class or self._callers(owner))
        self._end = At(self.frame(sink.scope), sink) if is_at_once and is_alone else None

    def run(self, at: At) -> None:
        raise NotImplementedError

    def evaluate(self, node: ast.expr, at: At) -> Values:
        raise NotImplementedError

    def include(self, at: At) -> None:
        if self.queue(at):
            self.run(at)

    def queue(self, at: At) -> bool:
        """For the next round, which an early doubt spares. False if it is there or has no say."""
        end = self._end
        is_late = end and at.frame is end.frame and frames.comes_after(at.place, end.place)
        if is_new := at not in self.statements and not is_late:
            self.statements[at] = None
            self.heap.growth += 1
        return is_new

    def frame(self, scope: Scope, within: Frame | None = None) -> Frame:
        """The one for every run of the scope, or for those within one run of a scope around it."""
        if within and within.scope is scope:
            return within
        outer = self.frame(scope.owner.scope, within) if scope.owner else None
        if (scope, outer) not in self._frames:
            self._frames[scope, outer] = Frame(scope, outer)
        return self._frames[scope, outer]

    def called_frame(self, function: Function, key: Hashable, caller: Frame) -> Frame:
        if (function, key) not in self._frames:
            self._frames[function, key] = Frame(function.body, self.frame(function.scope), caller)
            if self.in_child is not None:
                self.in_child.append(self._frames[function, key])
        return self._frames[function, key]

    def named(self, symbol: Symbol, label: str) -> Values:
        if isinstance(symbol, Assigned):
            return self.read(self.frame(symbol.scope), symbol.name)
        if name_of(symbol) in plain.CONSTANTS:
            return [ATOM]
        return self.heap.code(symbol) if symbol else self.heap.unknown(f"{label} is not followed")

    def read(self, frame: Frame, name: str) -> Values:
        frame = frame.home_of(name)
        if name not in frame.variables:
            frame.variables[name] = {}
            self._bind(frame, name)
        return list(frame.variables[name])

    def assign(self, frame: Frame, name: str, values: Values) -> None:
        self.read(frame := frame.home_of(name), name)
        self.heap.add(frame.variables[name], values)
        if not any(value.is_tracked for value in values):
            return
        if reason := self._why_shared(frame.scope, name):
            self.heap.leak(values, reason)
        elif (frame, name) not in self._watched:
            self._watched.add((frame, name))
            if frame.scope.owner is None:
                self.heap.premises.add(Premise("imported", "__main__"))
            for place in frames.mentions(frame.scope, name):
                self.queue(At(self.frame(place.scope, frame), place))

    def inner(self, frame: Frame, binder: ast.AST, name: str) -> Slot:
        """A comprehension's variable, which no other statement sees."""
        return frame.variables.setdefault((binder, name), {})

    def _is_shared(self, scope: Scope) -> bool:
        """Other files get to a module's variables only once its own top-level code is through."""
        return scope.is_class or (scope.owner is None and scope is not self._sink.scope)

    def _why_shared(self, scope: Scope, name: str) -> str:
        is_shared = self._is_shared(scope) or self._is_exposed(scope, name)
        return f"`{name}` is a variable that other code may change" if is_shared else ""

    def _is_exposed(self, scope: Scope, name: str) -> bool:
        if usage.is_rebound(scope.module, name):
            return True
        return not self._is_shared(scope) and frames.is_exposed(scope, name)

    def take_as_set(self, scope: Scope, name: str) -> None:
        """Other files may set a module's names. To replace a library's is left out of account."""
        binds = reaching.all_binds(name, scope) if scope.owner is None else []
        if not all(isinstance(bind.symbol, External) for bind in binds):
            self.heap.premises.add(unchanged(scope.module))
        if self._is_shared(scope) and any(bind.value for bind in binds):
            self.heap.premises.add(Premise("attribute", name))

    def _bind(self, frame: Frame, name: str) -> None:
        scope, found = frame.scope, Values()
        binds = reaching.all_binds(name, scope)
        self.take_as_set(scope, name)
        if scope.owner is None and (not binds or scope.has_star_imports):
            symbol = scope.lookup(name)
            if name in _OWN_TO_MODULES:
                found.append(ATOM)
            elif not binds or (symbol and getattr(symbol, "scope", None) is not scope):
                found += self.named(symbol, f"`{name}`")
        for bind in binds:
            found += self.named(bind.symbol, "") if bind.symbol else ()
        assigners = frames.binders(scope, name)
        is_told = len(binds) <= len(assigners) + sum(bool(bind.symbol) for bind in binds)
        is_code = all(value.kind == "code" for value in found) and found and not assigners
        if (
            not is_told
            or usage.is_rebound(scope.module, name)
            or (not is_code and self._is_exposed(scope, name))
        ):
            found += self.heap.unknown(f"`{name}` is a variable that other code may change")
        owner = scope.owner
        if isinstance(owner, Function) and name in owner.parameters and not frame.caller:
            found += self._given(frame, owner, name)
        self.assign(frame, name, found)
        for place in assigners:
            self.include(At(frame, place))

    def _callers(self, code: object) -> list[tuple[ast.Call, Place]]:
        return frames.callers(code.module, code) if isinstance(code, Function) else []

    def _given(self, frame: Frame, function: Function, name: str) -> Values:
        """A parameter, in any run. Calls that are all in sight fill it in as they are run."""
        if frame is self.frame(function.body) and (calls := self._callers(function)):
            frame.is_followed, module = True, function.module
            word = function.name if frames.is_private(function) else word_of(module)
            if not function.is_local:
                self.heap.premises.add(Premise("private", word, module.source.path))
            self.known_calls.update((call, function) for call, _ in calls)
            for _, place in calls:
                self.include(At(self.frame(place.scope), place))
            return []
        who = "function that is passed on" if frames.is_private(function) else "public function"
        return self.as_declared(function, name, f"`{name}` is a parameter of a {who}")

    def as_declared(self, function: Function, name: str, doubt: str) -> Values:
        signature, annotation = function.signature, annotations.of_parameter(function, name)
        owner = function.scope.owner
        if (
            function.scope.is_class
            and function.is_handed_instance
            and [name] == function.positional[:1]
        ):
            assert isinstance(owner, SourceClass)
            return annotations.instance_of(self.heap, owner, function, doubt)
        values = annotations.described(self.heap, annotation, function.scope, doubt)
        if name in (variadic.arg for variadic in (signature.vararg, signature.kwarg) if variadic):
            return self.packed(self.frame(function.body), function, name, values)
        return values

    def packed(self, frame: Frame, function: Function, name: str, items: Values) -> Values:
        """`*args` or `**kwargs`."""
        is_tuple = name == getattr(function.signature.vararg, "arg", "")
        return self.heap.filled((frame, name), "tuple" if is_tuple else "dict", items)

    def default(self, function: Function, node: ast.expr) -> Values:
        """All its calls share it."""
        values = self.evaluate(
            node, At(self.frame(function.scope), in_header(function, node).place)
        )
        self.heap.leak(values, f"a default of `{function.name}` is shared by all its calls")
        return values
