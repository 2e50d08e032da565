"""Handing a module's classes to the rules that can have something to say about them."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, TypeVar

from lint_rules.finding import Finding
from lint_rules.rules.candidates import ALL_HOOKS, MODULE_WORDS
from lint_rules.rules.catalogue import RULES, Rule
from lint_rules.rules.rule import Problem
from lint_rules.rules.triggers import own_hooks, triggers
from lint_rules.semantic import conventions, patches
from lint_rules.semantic.classes import MAX_ORDER, SourceClass, classes_in
from lint_rules.semantic.memo import memoised
from lint_rules.semantic.project import Project
from lint_rules.semantic.scope import Definition, Module
from lint_rules.syntax.blocks import OutlineError
from lint_rules.syntax.soundness import require_sound_classes
from lint_rules.syntax.text import Source

T = TypeVar("T")
_FOR_MODULES = [rule for rule in RULES.values() if rule.words]


class Case(NamedTuple):
    """A finding, with what it was made from."""

    finding: Finding
    problem: Problem
    module: Module
    cls: SourceClass | None


def review(
    project: Project,
    source: Source,
    codes: frozenset[str],
    tell: Callable[[Case], T],
    only: str | None = None,
) -> tuple[list[T], list[str]]:
    """What `tell` makes of each finding in a file, and a line for each path that was given up.

    With `only`, no class is looked at but the one with that symbol.
    """

    def told(module: Module) -> tuple[list[T], list[str]]:
        cases, stops = _review(module, codes, only)
        return list(map(tell, cases)), stops

    return project.examine(source, told)


def require_seen_hooks(project: Project, source: Source) -> None:
    """A syntax error can hide a method from the outline. Raises Unreadable if it may have."""
    with suppress(OutlineError):
        module = project.open(source)
        with_hooks = (cls.body for cls in classes_in(module) if own_hooks(cls))
        seen = Counter(
            block.name for scope in (module.scope, *with_hooks) for block, _ in scope.blocks
        )
        if source.entry.definitions(ALL_HOOKS) <= seen:
            return
    require_sound_classes(source, ALL_HOOKS)


def _review(
    module: Module, codes: frozenset[str], only: str | None
) -> tuple[list[Case], list[str]]:
    cases: list[Case] = []
    stops: list[str] = []
    for cls in (found for found in classes_in(module) if only in (None, found.symbol)):
        try:
            cases += _review_class(cls, codes)
            reasons = list(cls.memo.get("stops", ()))
            if cls.family().is_too_long:
                reasons.append(f"more than {MAX_ORDER} classes in its MRO")
        except RecursionError:
            reasons = ["its code or its chain of bases is nested too deeply"]
        stops += (f"line {cls.block.row}: `{cls.symbol}`: {reason}" for reason in reasons)
    named = module.source.entry.named(MODULE_WORDS) if module.takes_shortcuts else MODULE_WORDS
    for rule in _FOR_MODULES if named else ():
        if rule.code in codes and not named.isdisjoint(rule.words):
            try:
                found = _check(rule, "check_module", module)
                cases += (_case(rule, problem, module, None) for problem in found)
            except RecursionError:
                stops.append(f"{rule.code}: the code is nested too deeply")
    distinct = {
        (case.finding.code, case.finding.span, case.finding.subject): case
        for case in reversed(cases)
    }
    return list(distinct.values()), stops + module.stops


@lru_cache(maxsize=512)
def _concerned(codes: frozenset[str], triggered: frozenset[str]) -> list[Rule]:
    return [RULES[code] for code in sorted(codes) if not triggered.isdisjoint(RULES[code].when)]


def _review_class(cls: SourceClass, codes: frozenset[str]) -> Iterator[Case]:
    triggered = triggers(cls)
    is_double = triggered and _is_in_test(cls)  # often broken on purpose, and never copied
    for rule in _concerned(codes, frozenset(triggered)) if triggered else ():
        if (rule.in_tests or not is_double) and (found := problems(rule, cls)):
            if patches.has_other_bases(cls):
                return
            told = {problem.cause for base in cls.lineage[1:] for problem in problems(rule, base)}
            yield from (
                _case(rule, problem, cls.module, cls)
                for problem in found
                if problem.cause not in told
            )


def problems(rule: Rule, cls: SourceClass) -> list[Problem]:
    """What a rule finds in a class, whether or not the rule is selected."""
    if triggers(cls).isdisjoint(rule.when):
        return []
    found = _found(cls, rule)
    is_told = found and any(problems(RULES[code], cls) for code in rule.yields_to)
    return [problem for problem in found if not (is_told and problem.yields)]


@memoised
def _found(cls: SourceClass, rule: Rule) -> list[Problem]:
    return _check(rule, "check", cls)


def _check(rule: Rule, function: str, subject: Module | SourceClass) -> list[Problem]:
    return list(getattr(rule.module, function)(subject))


def _is_in_test(code: Definition) -> bool:
    owner = code.scope.owner
    if owner is None:
        return False
    return (not owner.is_class and conventions.is_test(owner.name)) or _is_in_test(owner)


def _case(rule: Rule, problem: Problem, module: Module, cls: SourceClass | None) -> Case:
    from lint_rules.rules.severity import weigh

    severity, reason = weigh(rule, problem, cls)
    finding = Finding(
        rule.code,
        rule.name,
        problem.message,
        problem.span,
        (*problem.steps, reason),
        problem.advice,
        problem.fix,
        cls.symbol if cls else problem.symbol,
        problem.subject,
        severity=severity,
        is_tentative=bool(problem.persists_in and cls and not cls.is_local and not cls.is_called),
    )
    return Case(finding, problem, module, cls)
