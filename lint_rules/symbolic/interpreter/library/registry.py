"""Which player stands in for which function."""

from collections.abc import Callable
from typing import TypeVar

from lint_rules.symbolic.interpreter.objects import instances
from lint_rules.symbolic.interpreter.objects.run import Run
from lint_rules.symbolic.interpreter.objects.values import Arguments, Value

Player = Callable[..., Value | None]
P = TypeVar("P", bound=Player)

_PLAYERS: dict[str, Player] = {}
_TAKES_ARGUMENTS: set[Player] = set()


def is_played(name: str) -> bool:
    return name in _PLAYERS


def play(run: Run, name: str, arguments: Arguments) -> Value | None:
    """The result of a call, or None if it is none that is played here."""
    player = _PLAYERS.get(name)
    if player is None:
        return None
    if player in _TAKES_ARGUMENTS:
        return player(run, arguments)
    code = player.__code__
    most = code.co_argcount - 1
    if (
        arguments.more_positional
        or not most - len(player.__defaults__ or ()) <= len(arguments.positional) <= most
    ):
        return instances.opaque_call(run, arguments)
    return player(run, *arguments.positional)


def plays(*names: str, whole: bool = False) -> Callable[[P], P]:
    """Register a player of the positional arguments, or with `whole` of the `Arguments`."""

    def register(player: P) -> P:
        _PLAYERS.update({name if "." in name else f"builtins.{name}": player for name in names})
        if whole:
            _TAKES_ARGUMENTS.add(player)
        return player

    return register
