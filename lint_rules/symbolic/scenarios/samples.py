"""What an exception's constructor shows of the arguments that it expects."""

from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.semantic import records
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects.values import Const, Map, Seq, Unknown, Value

_LIST, _DICT, _KEY = "a list of two items", "a dict of two items", "a key of its table"
# Parts that may be of the same type as the whole.
_KIN = {"parent", "root", "cause", "context", "original", "inner", "next", "previous", "base"}
_KIN |= {"error", "errors", "exception", "exc", "data", "real", "T"}


class Sample(NamedTuple):
    """An argument that is worth a call of its own."""

    position: int
    kind: str
    key: str | int = ""

    def make(self) -> Value:
        if self.kind == _DICT:
            mapping = Map()
            mapping.entries = {"first": Unknown(), "second": Unknown()}
            return mapping
        return Seq("list", [Unknown(), Unknown()]) if self.kind == _LIST else Const(self.key)


class Tried(NamedTuple):
    """What happens next rests on the kind of argument that was given."""

    argument: str  # in words
    decides_count: bool  # of the values in `args`


def suggested(execution: ExecutionState, given: tuple[Value, ...]) -> Iterator[Sample]:
    """Where `args` are as many as an argument has items, or come from a table that it indexes."""
    signature = records.constructor_signature(execution.cls)
    is_spread = are_untold(execution) and signature and not signature.vararg
    tables = [value for value in execution.statics.values() if isinstance(value, Map)]
    for position, argument in enumerate(given):
        if is_spread:
            yield from (Sample(position, _LIST), Sample(position, _DICT))
        for table in (table for table in tables if argument in table.entries):
            keys = (key for key in table.entries if isinstance(key, str | int))
            yield from [Sample(position, _KEY, key) for key in keys][:1]


def are_untold(execution: ExecutionState) -> bool:
    """Whether the number of its `args` is not known."""
    saved = execution.instance.fields.entries.get("args")
    return not isinstance(saved, Seq) or saved.is_open


def take_message_for_text(execution: ExecutionState, given: tuple[Value, ...]) -> None:
    """A message that is picked out of an argument is a string, which that argument is not."""
    match execution.instance.fields.entries.get("args"):
        case Seq(items=[Unknown(kind="") as message], is_open=False):
            is_untested = message.assumed.items() <= {("is None", False), ("is true", True)}
            if is_untested and any(message in _parts(argument) for argument in given):
                message.kind, message.is_text, message.assumed = "str", True, {"is true": True}
                execution.tell(Tried("an argument that holds the message", decides_count=False))


def _parts(whole: Value | None) -> Iterator[Value]:
    """Its items and attributes that have been read by name, and theirs."""
    if not isinstance(whole, Unknown):
        return
    for held in whole.items, whole.attributes:
        found = held.origin.values if held.origin else {}  # and not what was stored there
        for key, part in found.items():
            if (
                part
                and isinstance(key, str)
                and (held is whole.items or key.strip("_") not in _KIN)
            ):
                yield part
            yield from _parts(part)
