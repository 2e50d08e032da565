"""The functions that the interpreter implements itself."""

from collections.abc import Callable
from typing import TypeVar

from lint_rules.symbolic.interpreter.objects import instances
from lint_rules.symbolic.interpreter.objects.run import Run
from lint_rules.symbolic.interpreter.objects.values import Arguments, Value

Implementation = Callable[..., Value | None]
P = TypeVar("P", bound=Implementation)

_IMPLEMENTATIONS: dict[str, Implementation] = {}
_TAKES_ARGUMENTS: set[Implementation] = set()


def is_implemented(name: str) -> bool:
    return name in _IMPLEMENTATIONS


def call(run: Run, name: str, arguments: Arguments) -> Value | None:
    """The result of a call, or None if the function is not implemented here."""
    implementation = _IMPLEMENTATIONS.get(name)
    if implementation is None:
        return None
    if implementation in _TAKES_ARGUMENTS:
        return implementation(run, arguments)
    code = implementation.__code__
    most = code.co_argcount - 1
    if (
        arguments.more_positional
        or not most - len(implementation.__defaults__ or ()) <= len(arguments.positional) <= most
    ):
        return instances.opaque_call(run, arguments)
    return implementation(run, *arguments.positional)


def implements(*names: str, whole: bool = False) -> Callable[[P], P]:
    """Register a function that takes the positional arguments, or with `whole` the `Arguments`."""

    def register(implementation: P) -> P:
        _IMPLEMENTATIONS.update(
            {name if "." in name else f"builtins.{name}": implementation for name in names}
        )
        if whole:
            _TAKES_ARGUMENTS.add(implementation)
        return implementation

    return register
