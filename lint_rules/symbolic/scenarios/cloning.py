"""What `sklearn.clone` does: read each parameter back, call the class with them, and compare."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.models.estimators import ESTIMATORS
from lint_rules.semantic import records
from lint_rules.semantic.classes import Class
from lint_rules.semantic.functions import defaults_of
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects import attributes
from lint_rules.symbolic.interpreter.objects.run import Raised
from lint_rules.symbolic.interpreter.objects.values import (
    Arguments,
    Bound,
    Const,
    Func,
    Instance,
    Map,
    Seq,
    Unknown,
    Value,
    name_of,
    same,
)
from lint_rules.symbolic.results import Action, Path
from lint_rules.symbolic.scenarios.building import construct
from lint_rules.symbolic.traces import CallTrace

# What gives a new object even for its own result. `tuple`, `float` and `asarray` do not.
_MAKERS = {"builtins.list", "builtins.sorted", "builtins.set", "copy.copy", "copy.deepcopy"}
_MAKERS |= {"collections.deque", "pathlib.Path", "numpy.array", "numpy.copy", "numpy.sort"}
_MAKERS |= {"numpy.unique", "torch.tensor", "sklearn.clone", "sklearn.base.clone", *ESTIMATORS}
_CASES = {"lower", "upper", "casefold", "title", "capitalize"}
_METHODS = {"copy", "flatten", "split", *_CASES}
_ARITHMETIC = {"Add", "Sub", "Mult", "Div", "Pow"}


class ReadBack(NamedTuple):
    """`get_params` has asked a new instance for its parameters."""

    lacking: frozenset[str]
    by_default: bool  # it was made with no argument that it can do without


class Changed(NamedTuple):
    """The clone does not give back the very object that it was handed for a parameter."""

    parameter: str
    trace: CallTrace  # where it was stored
    other: str  # the parameter that it gives back in its place


def parameters_of(signature: ast.arguments) -> list[str]:
    return [parameter.arg for parameter in (*signature.args[1:], *signature.kwonlyargs)]


def _calls(cls: Class, paths: list[Path]) -> Iterator[bool]:
    yield from (True, False)


def _clone(execution: ExecutionState, by_default: bool) -> None:
    signature = records.constructor_signature(execution.cls)
    assert signature is not None
    names, left_out = parameters_of(signature), defaults_of(signature) if by_default else {}
    first: dict[str, Value] = {name: Unknown() for name in names if name not in left_out}
    _call_with(execution, first)
    given = dict(_read_back(execution, names))
    execution.tell(ReadBack(frozenset(names).difference(given), by_default))
    for value in given.values():
        _note_what_is_known(value)
    decided = len(execution.path_condition)
    try:
        _call_with(execution, first | given)
        kept = dict(_read_back(execution, list(given)))
    finally:  # these values are settled, so only one way of each new branch is real
        execution.guesses |= set(execution.path_condition[decided:])
    for name, value in kept.items():
        if not same(value, given[name]):
            other = _other_parameter(value, given)
            if other or _differs(value, given[name]):
                trace = execution.instance.set_at.get(name, CallTrace())
                execution.tell(Changed(name, trace, other))


def _call_with(execution: ExecutionState, arguments: dict[str, Value]) -> None:
    for name, value in arguments.items():
        if isinstance(value, Unknown | Map | Seq | Instance):
            value.label = name
    construct(execution, Arguments(keywords=tuple(arguments.items())))


def _read_back(execution: ExecutionState, names: list[str]) -> Iterator[tuple[str, Value]]:
    for name in names:
        try:
            yield name, attributes.get(execution, execution.instance, name_of(name))
        except Raised as error:
            if error.attribute != name or not error.is_a("AttributeError"):
                raise


def _note_what_is_known(value: Value) -> None:
    """A copy answers tests as its original has, and nothing that was just made is None."""
    if isinstance(value, Unknown) and _is_new(value):
        if isinstance(value.copy_of, Unknown) and value.kind == value.copy_of.kind:
            value.assumed = value.copy_of.assumed | value.assumed
        value.assumed["is None"] = False
        value.kind = "str" if value.formula[0] in _CASES else value.kind


def _other_parameter(value: Value, given: dict[str, Value]) -> str:
    others = (name for name, other in given.items() if other is value)
    return next(others, "") if isinstance(value, Unknown) else ""


def _differs(kept: Value, given: Value) -> bool:
    """Whether two values, which the simulation tells apart, are surely two objects."""
    if isinstance(kept, Unknown) and isinstance(given, Unknown) and len(kept.formula) == 3:
        operation, *operands = kept.formula
        if operation in _ARITHMETIC and given.term in operands:
            return not {"0", "1" if operation not in ("Add", "Sub") else "0"} & {*operands}
    if isinstance(kept, Seq) and isinstance(given, Seq) and kept.items and given.items:
        return _is_new(kept) or not same(kept.items[0], given.items[0])
    return _is_new(given if isinstance(kept, Const) else kept)


def _is_new(value: Value) -> bool:
    match value:
        case Unknown(formula=("call", "builtins.tuple", _), copy_of=Unknown(formula=made)):
            return not _MAKERS.isdisjoint(made)
        case Unknown(formula=("call", maker, *_)):
            return maker in _MAKERS
        case Unknown(formula=(method, *_)):
            return method in _METHODS
        case Seq(kind=kind):  # a set with items may be a frozen one, which comes back as it is
            return kind == "list" or (kind == "set" and not value.items and not value.is_open)
        case Instance(cls=cls):
            return not cls.derives_from("enum.Enum") and not cls.unknown_bases
        case Func():
            return value.outer is not None
    return isinstance(value, Map | Bound)


CLONE = Action("build", _clone, variants=_calls)
"""Make an estimator, with its defaults and then with arguments of any kind, and clone it."""
