"""The rules to read about, when nothing in the code explains an error."""

import re

from lint_rules.output.explain.traceback import Error
from lint_rules.rules.catalogue import RULES, Rule

MAX_RULES = 3


def likeliest_rules(errors: list[Error]) -> list[Rule]:
    """Those whose pages quote such an error, in the most similar words."""
    kinds = {error.kind for error in errors}
    rules = [rule for rule in RULES.values() if rule.default and kinds & rule.symptoms]
    return sorted(rules, key=lambda rule: -_similarity(rule, errors))[:MAX_RULES]


def _similarity(rule: Rule, errors: list[Error]) -> float:
    pairs = (
        (_words(quoted), _words(error.message))
        for error in errors
        for quoted in re.findall(rf"(?m)^(?:\w+\.)*{error.kind}: (.*)", rule.page)
    )
    return max((len(one & other) / len(one | other) for one, other in pairs if one), default=0)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
