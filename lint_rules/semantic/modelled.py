"""The classes that models describe, less what does not hold for the release that is installed."""

import contextlib
import os
import re

from lint_rules.models.libraries import ClassModel, Frameworks, as_published
from lint_rules.semantic.classes import Class, ModelledClass, UnknownClass, builtin
from lint_rules.semantic.files import version_key
from lint_rules.semantic.layout import Layout
from lint_rules.syntax.text import Unreadable, read_source


class ModelledClasses:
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
            model = self.frameworks.model(name)
            if model.distribution not in ("", "python"):
                self._match_installed_release(published, model, key)
            bases = [] if self.frameworks.derives_from_itself(name) else model.bases
            parents = [
                self.get(as_published(base, spelling), key) or UnknownClass(base) for base in bases
            ]
            self._classes[published] = ModelledClass(name, model, parents)
        return self._classes[published]

    def _match_installed_release(self, name: str, model: ClassModel, key: str) -> None:
        *module, class_name = name.split(".")
        layout = self._layout
        homes = (
            place
            for place in layout.environment.site_packages
            if layout.probe(place, module[0], key)
        )
        if (folder := next(homes, None)) is None:
            return
        if model.until:
            layout.note(key, version_key(folder, model.distribution))
            installed = _version(layout.disk.version(folder, model.distribution))
            ended = {trait for trait, end in model.until.items() if installed >= _version(end)}
            model.traits -= ended
        layout.note(key, path := f"{os.path.join(folder, *module)}.py")
        with contextlib.suppress(Unreadable):
            from lint_rules.syntax.lexing import COMMENT, STRING

            code = re.sub(f"{STRING}|{COMMENT}", "", read_source(path).text)
            if f"class {class_name}" in code:
                kept = (
                    member
                    for member in model.members.items()
                    if member[0] in code or member[1] == "attributes"
                )
                model.members = dict(kept)


def _version(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", text)[:3]))
