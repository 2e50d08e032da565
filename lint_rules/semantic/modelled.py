"""The classes that facts describe, less what does not hold for the release that is installed."""

import contextlib
import os
import re

from lint_rules.models.libraries import Facts, Frameworks, as_published
from lint_rules.semantic.classes import Class, DescribedClass, UnknownClass, builtin
from lint_rules.semantic.files import version_key
from lint_rules.semantic.layout import Layout
from lint_rules.syntax.text import Unreadable, read_source


class Described:
    def __init__(self, layout: Layout) -> None:
        self.frameworks = Frameworks(layout.environment.frameworks)
        self._layout = layout
        self._classes: dict[str, Class] = {}

    def get(self, spelling: str, asker: str) -> Class | None:
        name = self.frameworks.class_name(spelling)
        if name.startswith("builtins.") and not self.frameworks.is_declared(name):
            return builtin(name.removeprefix("builtins."))
        if not name:
            return None
        published = as_published(name, spelling)
        key = f"\0facts\0{published}"  # a node of the dependency graph
        self._layout.note(asker, key)
        if published not in self._classes:
            facts = self.frameworks.facts(name)
            if facts.distribution not in ("", "python"):
                self._match_installed_release(published, facts, key)
            bases = [] if self.frameworks.derives_from_itself(name) else facts.bases
            parents = [
                self.get(as_published(base, spelling), key) or UnknownClass(base) for base in bases
            ]
            self._classes[published] = DescribedClass(name, facts, parents)
        return self._classes[published]

    def _match_installed_release(self, name: str, facts: Facts, key: str) -> None:
        *module, class_name = name.split(".")
        layout = self._layout
        homes = (
            each for each in layout.environment.site_packages if layout.probe(each, module[0], key)
        )
        if (folder := next(homes, None)) is None:
            return
        if facts.until:
            layout.note(key, version_key(folder, facts.distribution))
            installed = _version(layout.disk.version(folder, facts.distribution))
            ended = {trait for trait, end in facts.until.items() if installed >= _version(end)}
            facts.traits -= ended
        layout.note(key, path := f"{os.path.join(folder, *module)}.py")
        with contextlib.suppress(Unreadable):
            from lint_rules.syntax.lexing import COMMENT, STRING

            code = re.sub(f"{STRING}|{COMMENT}", "", read_source(path).text)
            if f"class {class_name}" in code:
                kept = (
                    each
                    for each in facts.members.items()
                    if each[0] in code or each[1] == "attributes"
                )
                facts.members = dict(kept)


def _version(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", text)[:3]))
