"""Errors other than AttributeError that get out of an attribute hook, which three rules ask about."""

from collections.abc import Iterator
from typing import Any

from lint_rules.model.classes import SourceClass
from lint_rules.rehearsal.run import Outcome, Raised, Run, certain
from lint_rules.rehearsal.scenes import building, copying, lookup


def escapes(cls: SourceClass, hook: str) -> list[tuple[Run, Raised]]:
    """The ways in which a lookup surely ends in the wrong error, other than as a placeholder does."""
    outcomes = lookup.on_built(cls, hook)
    wrong: list[Outcome[Any]] = [each for each in _wrong(outcomes, hook) if not is_placeholder(each, outcomes)]
    if not wrong and not cls.find("__setstate__"):
        on_copy = [each for each in _wrong(copying.copy(cls), hook) if each.error and not each.error.is_explicit]
        wrong = [*on_copy] if on_copy and building.has_state(cls) else []
    return [(run, error) for run, _, error in certain(wrong) if error]


def _wrong(outcomes: list[Outcome[Any]], hook: str) -> Iterator[Outcome[Any]]:
    for outcome in outcomes:
        run, _, error = outcome
        if (
            error is None
            or error.kind is None
            or error.kind.unknown_bases
            or error.hook
            or error.is_a("AttributeError")
        ):
            continue
        if any(hop.frame.hook not in ("", hook) for hop in error.trail[:1]) or _is_incidental(error):
            continue
        if run.name_is_missing or (
            hook == "__getattribute__" and (error.is_a("TypeError") or _is_always_asked(run, error))
        ):
            yield outcome


def _is_always_asked(run: Run, error: Raised) -> bool:
    return run.asked_name == "__class__" and not error.is_explicit


def _is_incidental(error: Raised) -> bool:
    """Whether a helper that was not handed the name rejects data about which nothing is known."""
    helpers = [hop.frame for hop in error.trail[1:] if not any(value.role for value in hop.frame.arguments)]
    return any(frame.has_forked for frame in helpers)


def is_placeholder(outcome: Outcome[Any], others: list[Outcome[Any]]) -> bool:
    """Whether the hook refuses every public name on purpose: without looking for it, and with one explicit error."""
    run, _, error = outcome
    if error is None or not error.is_explicit or error.is_a("TypeError") or run.name_was_consulted:
        return False
    if error.is_a("ImportError"):
        return True
    answered = (each for each in others if each.error is None and not each.run.asked_name.startswith("_"))
    return bool(run.choices) or not any(True for _ in answered)
