"""Whether all that a call sends, and all that comes back, is known and survives."""

import ast
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from lint_rules.dataflow.proving import frames, instances, library
from lint_rules.dataflow.proving.child import ChildCode
from lint_rules.dataflow.proving.evaluator import MAX_STEPS, Evaluator, LeftOut, TooFar
from lint_rules.dataflow.proving.frames import At
from lint_rules.dataflow.proving.heap import COLLECTIONS, FACTORY, ITEMS, VARS, Value, Values
from lint_rules.dataflow.proving.library import Given
from lint_rules.dataflow.proving.premises import Premise
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression
from lint_rules.models import plain
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.semantic.scope import Definition
from lint_rules.semantic.symbols import Symbol, name_of

_COPIERS = ("copy", "deepcopy")
_BY_VALUE = ("cloudpickle", "dill")
_SAVERS = ("__reduce_ex__", "__reduce__", "__getstate__")  # in the order in which they are tried


class Simulator(NamedTuple):
    """What only it can tell of a class."""

    doubt_about: Callable[[SourceClass], str]  # why the operation may fail on an instance
    is_left_out: LeftOut


class Result(NamedTuple):
    doubt: str  # empty if there is none
    premises: Collection[Premise] = ()
    is_annotated: bool = False


def prove(call: SinkCall, simulator: Simulator, is_forked: bool) -> Result:
    """`is_forked`: the other process surely has its parent's memory."""
    proof = _Proof(call, simulator)
    try:
        return Result(proof.doubt(is_forked), proof.heap.premises, proof.heap.is_annotated)
    except (TooFar, RecursionError):
        return Result(f"more than {MAX_STEPS:,} steps, or too long a chain, lead to what travels")


class _Proof:
    def __init__(self, call: SinkCall, simulator: Simulator) -> None:
        self._call, self._sink, self._simulator = call, call.sink, simulator
        self._code = Evaluator(call, simulator.is_left_out)
        self.heap = self._code.heap
        self._at = At(self._code.frame(call.site.place.scope), call.site.place)
        self._reached: dict[Value, bool] = {}  # True once all in it has been looked at

    def doubt(self, is_forked: bool) -> str:
        """The child changes only its copies, so what is sent is judged before the task runs."""
        sink = self._sink
        self._code.queue(self._at)
        if doubt := self._settled(self._sent):
            return doubt
        is_remote = sink.only_with or (sink.to_process and sink.by in _BY_VALUE)
        if not sink.task and (is_remote or sink.any_receiver):
            return f"`{sink.title}` sends more than its arguments"
        if sink.takes_apart and not all(one.cls and one.cls.is_record for one in self._sent()):
            return f"`{sink.title}` takes apart what may be no dataclass"
        sent = [value.symbol or value.cls for value in self._reached if sink.to_process]
        child = ChildCode(list(filter(None, sent)), self._code)
        doubt = self._doubt_about_task(child) if sink.task else ""
        return doubt or ("" if is_forked else child.lack)

    def _doubt_about_task(self, child: ChildCode) -> str:
        self._code.in_child = []
        for value in self._reached:
            if value.cls and any(map(value.cls.find_source, PICKLE_HOOKS)):
                self.heap.leak([value], f"a hook of `{value.cls.name}` rebuilds it for the task")
        return self._settled(lambda: [*self._returned(), *self._raised(child)]) or child.unseen

    def _settled(self, travelling: Callable[[], Values]) -> str:
        """Nothing is ever taken out of the heap, so the first doubt is there to stay."""
        growth = -1
        while growth != self.heap.growth:
            growth, self._reached = self.heap.growth, {}
            if doubt := self._first_doubt(travelling()):
                return doubt
            for at in list(self._code.statements):
                self._code.run(at)
        for (owner, name), label in self._code.asked.items():
            if not (owner.change or owner.slots.keys() & {name, VARS}):
                return f"{label} is not set where it is followed"
        return ""

    # What travels.

    def _evaluated(self, expression: Expression) -> Values:
        if expression.place == self._at.place and not expression.calls:
            return self._code.evaluate(expression.node, self._at)
        return self.heap.unknown(f"`{self._sink.title}` has arguments that are given elsewhere")

    def _arguments(self, but: Expression | None = None) -> Values:
        site = self._call.site.node
        assert isinstance(site, ast.Call)
        spread: list[ast.expr] = [node for node in site.args if isinstance(node, ast.Starred)]
        spread += (ast.Starred(keyword.value) for keyword in site.keywords if not keyword.arg)
        listed = [*self._call.sent, *map(self._call.site.at, spread)]
        here = (value for value in listed if not spread or value.place == self._at.place)
        return [found for value in here if value != but for found in self._evaluated(value)]

    def _sent(self) -> Values:
        made = self._code.evaluate(self._call.site.node, self._at) if self._sink.started_by else []
        return self._arguments() + [part for value in made for part in value.held]

    def _returned(self) -> Values:
        """Whichever way the pool unpacks the arguments, each parameter may get any of them."""
        if (task := self._call.task) is None:
            return self.heap.unknown(f"`{self._sink.title}` has arguments that are given elsewhere")
        arguments = self._arguments(but=task)
        is_unpacked = self._sink.called.startswith(("star", "apply"))
        wholes = (value for value in arguments if is_unpacked and value.kind in COLLECTIONS)
        given = Given(self._call.site.node, self._at.label(task.node), [], {})
        given = given._replace(spread=arguments + self.heap.items(wholes))
        return self._code.call(self._evaluated(task), given, self._at.frame)

    def _raised(self, child: ChildCode) -> Iterator[Value]:
        """By the calls that the proof has entered, and in any run of the child's other code."""
        entered = list(self._code.in_child or ()) if self._sink.to_process else []
        scopes = {frame.scope for frame in entered}
        others = (code.body for code in child.definitions if code.body not in scopes)
        for frame in *entered, *map(self._code.frame, others):
            for word, kind in ("raise", ast.Raise), ("assert", ast.Assert):
                for place in frames.places_of(frame.scope, word, kind):
                    self._code.include(At(frame, place))
            yield from list(frame.raised)

    # Whether it survives.

    def _first_doubt(self, values: Values) -> str:
        return next(filter(None, map(self._doubt, values)), "")

    def _doubt(self, value: Value) -> str:
        if value in self._reached:
            is_ring = not self._reached[value]
            return "it may hold others of its kind, to any depth" if is_ring else ""
        self._reached[value] = False
        doubt = self._doubt_about_itself(value)
        if self._sink.by != "copy":
            doubt = doubt or value.change or self._first_doubt(self._saved(value))
        self._reached[value] = True
        return doubt

    def _doubt_about_itself(self, value: Value) -> str:
        by = self._sink.by
        if value.kind == "handle":
            is_own = by == "spawn" and value.start_method == self._call.start_method
            is_proxy = not value.start_method and by in ("spawn", "multiprocessing")
            return "" if is_own or is_proxy else value.doubt
        if value.kind in ("code", "method"):
            return self._doubt_about_code(value.symbol)
        if value.kind == "instance" and (cls := value.cls):
            ways = {plain.BASES.get(base.qualified_name, "any") for base in cls.mro}
            if not ways <= {"any", by}:
                return f"`{cls.name}` cannot go by every way, or to every context"
            return self._doubt_about_code(cls) or self._simulator.doubt_about(cls)
        if value.kind == "dict" and by in _COPIERS:  # which pass a `defaultdict`'s factory on
            is_rebuilt = self._sink.takes_apart and (value.doubt or FACTORY in value.slots)
            return (
                f"`{self._sink.title}` may call the class of a `defaultdict`" if is_rebuilt else ""
            )
        return "" if value.is_function and by in _COPIERS else value.doubt

    def _doubt_about_code(self, symbol: Symbol) -> str:
        by = self._sink.by
        if not isinstance(symbol, Definition):
            name = name_of(symbol)
            is_known = name in plain.FUNCTIONS or self._code.is_error(name, self._at.frame)
            return "" if is_known else f"`{name}` is not followed"
        is_plain = not isinstance(symbol, Function) or not symbol.is_getter
        if by in _COPIERS and is_plain and not symbol.decorator_names:
            return ""
        if by in _BY_VALUE:
            return f"`{symbol.name}` may be saved with all the globals that it uses"
        is_found = is_plain and instances.is_found_by_name(symbol)
        return "" if is_found else f"`{symbol.name}` may not be found under its name"

    def _saved(self, value: Value) -> Values:
        members = map(value.cls.find_source, _SAVERS) if value.cls else ()
        if (hook := next(filter(None, members), None)) is None:
            return value.held
        given = Given((value, hook.name), f"`{hook.name}`", [[value]], {})
        if self._sink.takes_apart or not (hook.function and instances.is_entered(hook.function)):
            return library.not_followed(self.heap, given)
        frame = self._code.called_frame(hook.function, given.key, self._at.frame)
        self._code.saving.add(frame)
        state = self._code.enter_in(frame, hook.function, given)
        return state + self.heap.read(value, ITEMS)
