"""The log calls of a child that only the parent's handlers and levels would let through."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.dataflow.processes.child import LOG_SETTERS, Child
from lint_rules.dataflow.processes.reach import Reach, Reached
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.semantic import conventions
from lint_rules.syntax.trees import last_name, walk

LEVELS = {"debug": 10, "info": 20, "warning": 30, "warn": 30, "error": 40, "exception": 40}
LEVELS |= {"critical": 50, "fatal": 50}
_SHOWN_ANYWAY = LEVELS["warning"]  # from which a process without handlers writes to stderr
_FOR_ROOT = {"logging.basicConfig", "logging.config.dictConfig", "logging.config.fileConfig"}
_FOR_ROOT |= {"coloredlogs.install"}
_SET_UP = LOG_SETTERS - {"setLevel", "install"}  # these surely add a handler


class _Setting(NamedTuple):
    call: Reached
    logger: str  # empty for the root
    level: int | None  # the least that it may let through, if it says
    has_handler: bool
    is_kept: bool  # in a file, or anywhere else but on the terminal


def lost_in(child: Child) -> tuple[Reached, Reached] | None:
    """The parent's set-up, and the gravest message that is lost without it."""
    calls = [call for call in child.sure.of("call") if call.called in LEVELS]
    settings = list(_settings(child.before)) if calls else []
    for call in sorted(calls, key=level_of, reverse=True) if settings else ():
        logger = _logger_of(call.effect.at)
        if logger is not None and (setting := _needed_by(level_of(call), logger, settings)):
            is_quiet = child.possible.is_cut or _sets_up(child.possible, child.on_import)
            return None if is_quiet else (setting.call, call)
    return None


def level_of(call: Reached) -> int:
    return LEVELS[call.called]


def _needed_by(level: int, logger: str, settings: list[_Setting]) -> _Setting | None:
    above = [one for one in settings if not one.logger or f"{logger}.".startswith(f"{one.logger}.")]
    least = min((one.level for one in above if one.level is not None), default=_SHOWN_ANYWAY)
    handlers = (one for one in above if one.is_kept or (one.has_handler and level < _SHOWN_ANYWAY))
    return next(handlers, None) if level >= least else None


def _logger_of(call: Expression) -> str | None:
    """The name of the logger whose method is called. None if it is no logger, or cannot be told."""
    tracer, called = Tracer(), call.called
    if not isinstance(called.node, ast.Attribute):
        return "" if tracer.name_of(tracer.sole(called)).startswith("logging.") else None
    owner = tracer.sole(called.at(called.node.value))
    if tracer.name_of(owner) in ("logging", "logging.root"):
        return ""
    if not (owner.expression and tracer.maker_of(owner) == "logging.getLogger"):
        return None
    assert isinstance(owner.node, ast.Call)
    given = [*owner.node.args, *(keyword.value for keyword in owner.node.keywords)]
    if not given:
        return ""
    module = owner.expression.place.scope.module
    if last_name(given[0]) == "__name__" and isinstance(given[0], ast.Name):
        return module.qualified_name
    name = tracer.sole(owner.expression.at(given[0])).node
    if isinstance(name, ast.Constant):
        return "" if name.value in (None, "root") else str(name.value)
    return f"?{ast.dump(given[0])}"  # only the root is above it, or the same words


def _settings(before: Reach) -> Iterator[_Setting]:
    for call in sorted(before.of("call"), key=lambda call: call.order):
        at, name = call.effect.at, call.called
        assert isinstance(at.node, ast.Call)
        if name in ("addHandler", "setLevel") and at.node.args:
            if (logger := _logger_of(at)) is None:
                continue
            tracer, given = Tracer(), at.at(at.node.args[0])
            if name == "setLevel":
                yield _Setting(call, logger, _least(given), has_handler=False, is_kept=False)
            elif (makers := set(map(tracer.maker_of, tracer.trace(given)))) != {
                "logging.NullHandler"
            }:
                yield _Setting(call, logger, None, True, any(map(_keeps, makers)))
        elif name in LOG_SETTERS and _spelled(at) in _FOR_ROOT:
            yield _for_root(call, at.node)


def _spelled(call: Expression) -> str:
    tracer = Tracer()
    return tracer.name_of(tracer.sole(call.called))


def _for_root(call: Reached, node: ast.Call) -> _Setting:
    given = {keyword.arg: keyword.value for keyword in node.keywords}
    is_open = None in given or call.called != "basicConfig"
    level = _least(call.effect.at.at(given["level"])) if "level" in given else None
    makers = (last_name(part) for part in walk(given.get("handlers", ast.Pass())))
    is_kept = "filename" in given or any(map(_keeps, makers))
    return _Setting(call, "", level or (LEVELS["info"] if is_open else None), True, is_kept)


def _keeps(handler: str) -> bool:
    return handler.endswith(("FileHandler", "QueueHandler", "SysLogHandler", "SocketHandler"))


def _least(level: Expression) -> int:
    """One that the user chooses may be any."""
    found = []
    for source in Tracer().trace(level):
        value = getattr(source.node, "value", None) if type(source.node) is ast.Constant else None
        name = str(value or getattr(source.symbol, "qualified_name", "")).rpartition(".")[2]
        found.append(value if isinstance(value, int) else LEVELS.get(name.lower(), LEVELS["debug"]))
    return max(min(found), 1)


def _sets_up(*reaches: Reach) -> bool:
    for call in (call for reach in reaches for call in reach.of("call")):
        is_muting = any(last_name(node) == "NullHandler" for node in walk(call.effect.at.node))
        if (call.called in _SET_UP and not is_muting) or conventions.sets_up_logging(call.called):
            return True
        if call.called == "StreamHandler" or _keeps(call.called):
            return True
        if call.called == "install" and _spelled(call.effect.at) in _FOR_ROOT:
            return True
    return False
