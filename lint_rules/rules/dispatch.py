"""Handing a module's classes to the rules that can have something to say about them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from lint_rules.finding import Finding
from lint_rules.rules.candidates import ALL_HOOKS, MODULE_WORDS, is_candidate_class
from lint_rules.rules.catalogue import RULES, Rule
from lint_rules.rules.problems import problems
from lint_rules.rules.rule import Problem
from lint_rules.rules.triggers import module_triggers, own_hooks, triggers
from lint_rules.semantic import conventions, patches
from lint_rules.semantic.classes import MAX_ORDER, SourceClass, classes_in
from lint_rules.semantic.project import Project
from lint_rules.semantic.scope import Definition, Module, Scope
from lint_rules.syntax.text import Source

T = TypeVar("T")
_MAX_KEPT_CLASSES = 1_000  # in a larger file, each is released once it is reviewed
_FOR_MODULES = [rule for rule in RULES.values() if rule.words]


class Case(NamedTuple):
    """A finding, with what it was made from."""

    finding: Finding
    problem: Problem
    module: Module
    cls: SourceClass | None


class Review(NamedTuple, Generic[T]):
    told: list[T]  # what `tell` has made of each finding
    stops: list[str]  # a line for each path that was given up
    hooks: Counter[str]  # those that it has seen defined


def review(
    project: Project,
    source: Source,
    codes: frozenset[str],
    tell: Callable[[Case], T],
    only: str | None = None,
) -> Review[T]:
    """With `only`, no class is looked at but the one with that symbol."""

    def is_wanted(cls: SourceClass) -> bool:
        return is_candidate_class(project, cls) if only is None else cls.symbol == only

    return project.examine(source, lambda module: _review(module, codes, tell, is_wanted))


def _review(
    module: Module,
    codes: frozenset[str],
    tell: Callable[[Case], T],
    is_wanted: Callable[[SourceClass], bool],
) -> Review[T]:
    told: dict[Hashable, T] = {}
    stops: list[str] = []
    hooks: Counter[str] = Counter()

    def take(cases: Iterable[Case]) -> None:
        for case in cases:
            if (key := (case.finding.code, case.finding.span, case.finding.subject)) not in told:
                told[key] = tell(case)

    classes = list(filter(is_wanted, classes_in(module)))
    for cls in classes:
        try:
            if not triggers(cls) and not cls.family().is_too_long:
                continue
            take(_review_class(cls, codes))
            reasons = list(cls.memo.get("stops", ()))
            if cls.family().is_too_long:
                reasons.append(f"more than {MAX_ORDER} classes in its MRO")
            if own_hooks(cls):
                hooks.update(_defined_in(cls.body))
            if len(classes) > _MAX_KEPT_CLASSES and not cls.subclasses:
                cls.release()
        except RecursionError:
            reasons = ["its code or its chain of bases is nested too deeply"]
        stops += (f"line {cls.block.row}: `{cls.symbol}`: {reason}" for reason in reasons)
    named = module.named(MODULE_WORDS) | module_triggers(module)
    if "__getattr__" in named:
        hooks.update(_defined_in(module.scope))
    for rule in _FOR_MODULES:
        if rule.code in codes and not named.isdisjoint(rule.words):
            try:
                found = list(rule.module.check_module(module))
                take(_case(rule, problem, module, None) for problem in found)
            except RecursionError:
                stops.append(f"{rule.code}: the code is nested too deeply")
    return Review(list(told.values()), stops + module.stops, hooks)


def _defined_in(scope: Scope) -> Iterator[str]:
    return (block.name for block, _ in scope.blocks if block.name in ALL_HOOKS)


@lru_cache(maxsize=512)
def _concerned(codes: frozenset[str], triggered: frozenset[str]) -> list[Rule]:
    return [RULES[code] for code in sorted(codes) if not triggered.isdisjoint(RULES[code].when)]


def _review_class(cls: SourceClass, codes: frozenset[str]) -> Iterator[Case]:
    triggered = triggers(cls)
    is_double = triggered and _is_in_test(cls)  # often broken on purpose, and never copied
    for rule in _concerned(codes, triggered):
        if (rule.in_tests or not is_double) and (found := problems(rule, cls)):
            if patches.has_other_bases(cls) or patches.is_interface(cls):
                return
            told = {problem.cause for base in cls.lineage[1:] for problem in problems(rule, base)}
            yield from (
                _case(rule, problem, cls.module, cls)
                for problem in found
                if problem.cause not in told
            )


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
        is_tentative=problem.is_provisional
        or bool(problem.persists_in and cls and not cls.is_local and not cls.is_called),
        unless_forked=problem.unless_forked,
    )
    return Case(finding, problem, module, cls)
