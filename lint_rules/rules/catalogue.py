"""The rules, from the generated index. A rule's own module is imported only when it has work."""

import importlib
import re
from types import ModuleType
from typing import NamedTuple

from lint_rules.rules.registry import REGISTRY

_TEST_DOUBLES = "A class defined inside a function named `test...` is left alone too."


class Rule(NamedTuple):
    """`lint_rules.rules.rule.rule` explains the fields."""

    code: str
    path: str  # of its module, within `rules`
    when: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    yields_to: tuple[str, ...] = ()
    in_tests: bool = False

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2].replace("_", "-")

    @property
    def strict(self) -> bool:
        return self.code.startswith("LW9")

    @property
    def default(self) -> bool:
        return not self.strict and self.code != "LW002"

    @property
    def module(self) -> ModuleType:
        return importlib.import_module(f"lint_rules.rules.{self.path}")

    @property
    def summary(self) -> str:
        return (self.module.__doc__ or "").partition("\n")[0]

    @property
    def symptoms(self) -> set[str]:
        """The errors that its page quotes, each at the start of a line."""
        return set(re.findall(r"(?m)^(?:\w+\.)*([A-Z]\w*(?:Error|Pool))(?::|$)", self.page))

    @property
    def page(self) -> str:
        state = "" if self.default else "\n\nOff by default."
        if self.strict:
            state += " `--strict` turns it on."
        summary, _, rest = (self.module.__doc__ or "").partition("\n")
        if self.when and not self.in_tests:
            rest = rest.replace("\n## Fix\n", f"\n{_TEST_DOUBLES}\n\n## Fix\n")
        return f"# {self.code} {self.name}\n\n{summary}{state}\n{rest}"


RULES = {code: Rule(code, **row) for code, row in REGISTRY.items()}
HOOKS = {mark for rule in RULES.values() for mark in rule.when if mark.startswith("__")}
EAGER = frozenset(code for code, rule in RULES.items() if "every file" in rule.words)
