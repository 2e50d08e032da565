"""What a rule finds in a class, whether or not the rule is selected."""

from lint_rules.rules.catalogue import RULES, Rule
from lint_rules.rules.rule import Problem
from lint_rules.rules.triggers import triggers
from lint_rules.semantic.classes import SourceClass
from lint_rules.syntax.memo import memoised


def problems(rule: Rule, cls: SourceClass) -> list[Problem]:
    if triggers(cls).isdisjoint(rule.when):
        return []
    found = _found(cls, rule)
    is_told = found and any(problems(RULES[code], cls) for code in rule.yields_to)
    return [problem for problem in found if not (is_told and problem.yields)]


@memoised
def _found(cls: SourceClass, rule: Rule) -> list[Problem]:
    return list(rule.module.check(cls))
