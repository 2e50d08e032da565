"""Whether a problem is an error or a warning, and what decides it."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.dataflow.places import sink_words_in
from lint_rules.finding import UNREADABLE, Severity, Span, Step, severity_step
from lint_rules.models import value_models
from lint_rules.models.sink_models import SENT_BASES, sink_words
from lint_rules.rules.catalogue import Rule
from lint_rules.rules.rule import Problem
from lint_rules.semantic import conventions
from lint_rules.semantic.classes import SourceClass, classes_in
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.semantic.publicity import is_public
from lint_rules.semantic.scope import Module
from lint_rules.syntax.memo import memoised

_HOOKS = (*PICKLE_HOOKS, "__getnewargs__", "__getnewargs_ex__", "__copy__", "__deepcopy__")
_COPIERS = (*_HOOKS, "copy", "clone")


class _Sign(NamedTuple):
    """Something that says that a class is meant to be copied."""

    words: str
    span: Span | None = None


def weigh(rule: Rule, problem: Problem, cls: SourceClass | None) -> tuple[Severity, Step]:
    if rule.code == UNREADABLE:
        return _because("error", "what is not checked may fail unseen")
    if rule.strict:
        return _because("warning", "it works today, and is one edit from failing")
    if problem.harm == "use":
        return _because("error", "it fails in ordinary use")
    if problem.harm == "cosmetic":
        return _because("warning", "the program goes on, and only what it prints is wrong")
    if cls is None:
        return _because("error", "it happens whenever something is pickled")
    if sign := _copied_in_sight(cls):
        return _because("error", *sign)
    if conventions.is_sidelined(_within_project(cls.module)):
        return _because(
            "warning", "it fails only if it is copied, and this is test or vendored code"
        )
    if problem.harm == "rare":
        return _because("warning", "the usual ways to save it do no harm")
    if sign := next(_signs(cls), None) or next(_holders(cls), None):
        return _because("error", *sign)
    return _because(
        "warning", "it fails only if it is copied, and nothing suggests that it will be"
    )


def _within_project(module: Module) -> str:
    """A folder without `__init__.py` is no part of a module's name, and tells as much."""
    path, folders = module.source.path, (os.path.join(root, "") for root in module.environment.src)
    inner = (path.removeprefix(root) for root in folders if path.startswith(root))
    folder = os.path.basename(os.path.dirname(path))  # all that tells, for a file in no project
    loose = f"{folder}/{module.qualified_name}" if folder.isalpha() else module.qualified_name
    return min(inner, key=len, default=loose)


def _because(severity: Severity, words: str, span: Span | None = None) -> tuple[Severity, Step]:
    return severity, severity_step(severity, words, span)


def _copied_in_sight(cls: SourceClass) -> _Sign | None:
    if not sink_words_in(cls.module, sink_words()):
        return None
    from lint_rules.dataflow import sinks  # which few files need

    sent = sinks.sent_classes(cls.module, sink_words())
    for call in filter(None, map(sent.get, (cls, *cls.subclasses))):
        verb = "copies" if call.sink.by in ("copy", "deepcopy") else "pickles"
        return _Sign(f"`{call.site.quoted}` {verb} an instance", call.site.span)
    return None


def _signs(cls: SourceClass) -> Iterator[_Sign]:
    for member in filter(None, map(cls.find_source, _COPIERS)):
        if isinstance(owner := member.owner, SourceClass) and not owner.module.is_library:
            words = f"`{owner.name}.{member.name}` shows that it is meant to be copied"
            yield _Sign(words, owner.place_of(member.name))
    for base in filter(cls.derives_from, SENT_BASES):
        yield _Sign(SENT_BASES[base].why)
    if (kind := _kind(cls)) and is_public(cls):
        yield _Sign(f"`{cls.name}` is a public {kind}, which its users expect to copy")


def _kind(cls: SourceClass) -> str:
    for base in filter(cls.derives_from, value_models.PASSED_AROUND):
        return value_models.PASSED_AROUND[base]
    return "value type" if cls.is_record else ""


@memoised
def _meant_to_be_copied(module: Module) -> list[SourceClass]:
    return [cls for cls in classes_in(module) if _copied_in_sight(cls) or next(_signs(cls), None)]


def _holders(cls: SourceClass) -> Iterator[_Sign]:
    for holder in _meant_to_be_copied(cls.module):
        from lint_rules.dataflow.values import held_classes

        if node := held_classes(holder).get(cls):
            words = f"a `{holder.name}` holds an instance, and is meant to be copied"
            yield _Sign(words, cls.module.span(node))
