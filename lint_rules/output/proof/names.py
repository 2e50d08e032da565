"""How a test spells what it takes from checked code: text as literals, and classes by import."""

import builtins
import keyword
import os
import re

from lint_rules.semantic.classes import Class
from lint_rules.semantic.scope import Definition, Module
from lint_rules.workspace.settings.folders import shown, with_slashes


class Unprovable(Exception):
    """No test can be written. The message says why."""


def literal(value: object) -> str:
    """ASCII, with no `##[command]` for a CI log to obey."""
    text = ascii(value).replace("##[", r"##\x5b")
    is_plain = isinstance(value, str) and not {"'", '"'} & set(value)
    return f'"{text[1:-1]}"' if is_plain else text


def is_plain_name(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not keyword.iskeyword(name)


class Names:
    """The imports of one test. None of them hides a name that the test itself needs."""

    def __init__(self, reserved: set[str]) -> None:
        self.lines: list[str] = []
        self.folders: list[str] = []
        self._taken = reserved | set(vars(builtins))
        self._bound: dict[tuple[str, str], str] = {}

    def of(self, code: Definition | Class) -> str:
        if not isinstance(code, Definition):
            return self.from_library(code.qualified_name)
        if code.is_local:
            raise Unprovable(f"`{code.symbol}` is made inside a function, out of a test's reach")
        first, *inner = code.symbol.split(".")
        spelled = self._import(self._locate(code.module), first)
        for name in inner:
            spelled = attribute(spelled, name)
        return spelled

    def of_module(self, module: Module) -> str:
        self.lines.append(f"module = importlib.import_module({literal(self._locate(module))})")
        return "module"

    def from_library(self, qualified_name: str) -> str:
        module, _, name = qualified_name.rpartition(".")
        return name if module == "builtins" else self._import(module, name)

    def _import(self, module: str, name: str) -> str:
        if (module, name) not in self._bound:
            alias = name if is_plain_name(name) else "checked"
            while alias in self._taken:
                alias = f"the_{alias}"
            self._taken.add(alias)
            self._bound[module, name] = alias
            if all(map(is_plain_name, [*module.split("."), name])):
                imported = name if alias == name else f"{name} as {alias}"
                self.lines.append(f"from {module} import {imported}")
            else:
                found = attribute(f"importlib.import_module({literal(module)})", name)
                self.lines.append(f"{alias} = {found}")
        return self._bound[module, name]

    def _locate(self, module: Module) -> str:
        """The name under which it is imported, from folders that are noted."""
        path, name = module.source.path, module.qualified_name
        if module.is_library:
            return name
        if not path.endswith(".py") or name.rpartition(".")[2] == "__main__":
            raise Unprovable("it is not in a module that a test can import")
        depth = name.count(".") + 1 + (os.path.basename(path) == "__init__.py")
        root = path.rsplit(os.sep, depth)[0]
        sources = [folder for folder in module.environment.src if _is_within(root, folder)]
        if sources and (source := max(sources, key=len)) != root:
            namespace = os.path.relpath(root, source).replace(os.sep, ".")
            first = re.escape(namespace.partition(".")[0])
            if re.search(rf"(?m)^\s*(?:from|import) +(?:\.|{first}\b)", module.source.text):
                root, name = source, f"{namespace}.{name}"
            self._note(source)
        self._note(root)
        return name

    def _note(self, folder: str) -> None:
        spelled = with_slashes(shown(folder)) if folder != os.getcwd() else os.curdir
        if spelled not in self.folders:
            self.folders.append(spelled)


def attribute(owner: str, name: str) -> str:
    return f"{owner}.{name}" if is_plain_name(name) else f"getattr({owner}, {literal(name)})"


def _is_within(path: str, folder: str) -> bool:
    return f"{path}{os.sep}".startswith(folder.rstrip(os.sep) + os.sep)
