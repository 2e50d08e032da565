"""The interpreter put together, and the copying of a whole path so that it can go on twice."""

from typing import Any, Self

from lint_rules.semantic.classes import Member
from lint_rules.semantic.symbols import Symbol
from lint_rules.symbolic.interpreter.library import functions, iterables, objects, text
from lint_rules.symbolic.interpreter.objects.run import Run, Statics
from lint_rules.symbolic.interpreter.objects.values import Mutable, Value
from lint_rules.symbolic.interpreter.syntax import calls, definitions, expressions

_IMPLEMENTATIONS = functions, iterables, objects, text  # which register themselves


class Interpreter(Run, Mutable):
    call = calls.call
    evaluate = expressions.evaluate

    def value_of(self, symbol: Symbol | Member) -> Value:
        if isinstance(symbol, Member):
            return definitions.member_value(self, symbol)
        return definitions.value_of(self, symbol)

    def fork(self, replay: tuple[bool, ...]) -> Self:
        """A path that goes on from here with a heap of its own."""
        self.begin(replay)
        copy: Self = _clone(self, {})
        return copy


def _clone(thing: Any, copies: dict[int, Any]) -> Any:
    """As `copy.deepcopy`, but many times faster, since it knows what never changes."""
    kind, mutable = type(thing), Mutable.kinds
    if kind is dict:
        return {
            _clone(key, copies) if type(key) in mutable else key: (
                _clone(value, copies) if type(value) in mutable else value
            )
            for key, value in thing.items()
        }
    if kind is Statics:
        own = {key: _clone(value, copies) for key, value in thing.items() if type(value) in mutable}
        return Statics(thing | own)
    if kind is list or kind is tuple:
        return kind([_clone(item, copies) if type(item) in mutable else item for item in thing])
    if (copy := copies.get(id(thing))) is None:
        copy = copies[id(thing)] = object.__new__(kind)
        copy.__dict__ = fields = thing.__dict__.copy()
        for name, value in fields.items():
            if type(value) in mutable:
                fields[name] = _clone(value, copies) if value else type(value)()
    return copy
