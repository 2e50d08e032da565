"""Models of classes that are not read as text: frameworks' bases and those written in C.

`scripts/models` generates the files in `classes/`, one for each top-level module.
"""

import json
import os
from functools import cache
from typing import Any, NamedTuple

_FOLDER = os.path.join(os.path.dirname(__file__), "classes")
LENIENT_PACKAGES = {"cloudpickle", "dill", "loky", "mpire", "multiprocess", "pathos"}
"""They take what pickle refuses, so code that prefers one is not judged by its fallback."""
SAVED_IN_PART = ("torch.optim.optimizer.Optimizer",)
"""The classes whose `state` is a "part". They are listed, so that no model is loaded to tell."""
PACKED = "datetime.date", "datetime.time"
"""Their reducers pack all the numbers into bytes, which only their own `__new__` understands."""


class DeclaredBase(NamedTuple):
    """A base whose `hooks` subclasses override, and which passes none on to `super()`."""

    name: str
    hooks: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()


class ClassModel:
    """What is known of one class's own body. docs/architecture.md explains each entry."""

    def __init__(self, entry: dict[str, Any], release: str = "") -> None:
        self.distribution = release.partition("==")[0]
        self.bases: list[str] = entry.get("bases", [])
        self.members: dict[str, str] = {
            name: kind
            for kind in ("attributes", "ends", "cooperates", "stubs")
            for name in entry.get(kind, ())
        }
        self.hooks: list[str] = entry.get("hooks", [])
        self.harmless: list[str] = entry.get("harmless", [])
        self.fields: list[str] = entry.get("fields", [])
        self.state: str = entry.get("state", "")
        self.saves: list[str] = entry.get("saves", [])
        self.numbers: list[str] = entry.get("numbers", [])
        self.rebuild: str = entry.get("rebuild", "")
        self.init_switch: str = entry.get("init_switch", "")
        self.traits: set[str] = set(entry.get("traits", ()))
        self.until: dict[str, str] = entry.get("until", {})


NO_MODEL = ClassModel({})


class Frameworks:
    """The shipped models, with a team's own declarations on top."""

    def __init__(self, declared: tuple[DeclaredBase, ...]) -> None:
        self._declared = {base.name: base for base in declared}
        self._aliases = {alias: base.name for base in declared for alias in base.aliases}

    def class_name(self, spelling: str) -> str:
        """The name under which a class is described, or "" if it is not."""
        name = self._aliases.get(spelling) or _shipped(spelling).get("aliases", {}).get(
            spelling, spelling
        )
        return name if name in self._declared or name in _shipped(name).get("classes", ()) else ""

    def covers(self, module: str) -> bool:
        return bool(self._declared or _shipped(module))

    def is_declared(self, name: str) -> bool:
        return name in self._declared and name != "builtins.object"

    def derives_from_itself(self, name: str) -> bool:
        bases = list(self._declared[name].bases) if name in self._declared else []
        for base in map(self.class_name, bases):  # which grows
            bases += [parent for parent in self.model(base).bases if parent not in bases]
        return name in map(self.class_name, bases)

    def is_shipped(self, name: str) -> bool:
        return name in _shipped(name).get("classes", ())

    def model(self, name: str) -> ClassModel:
        model = shipped_model(name)
        if declared := self._declared.get(name):
            model.bases = model.bases or list(declared.bases)
            model.hooks = [*model.hooks, *declared.hooks]
            model.members = dict.fromkeys(declared.hooks, "ends") | model.members
        return model


def shipped_model(name: str) -> ClassModel:
    shipped = _shipped(name)
    return ClassModel(shipped.get("classes", {}).get(name, {}), shipped.get("release", ""))


def as_published(name: str, spelling: str) -> str:
    """A class's name in the package that it is spelled with, if that is a mirror of its own."""
    original = _shipped(spelling).get("mirror_of", "")
    is_mirrored = original and name.startswith(f"{original}.")
    return spelling.partition(".")[0] + name.removeprefix(original) if is_mirrored else name


def role(function_name: str) -> str:
    """What a framework's function does: "compact", "lifts-module" or ""."""
    found: str = _shipped(function_name).get("roles", {}).get(function_name, "")
    return found


def _shipped(dotted_name: str) -> dict[str, Any]:
    return _load(dotted_name.partition(".")[0])


@cache
def _load(module: str) -> dict[str, Any]:
    if f"{module}.json" not in _files():
        return {}
    with open(os.path.join(_FOLDER, f"{module}.json"), "rb") as file:
        loaded: dict[str, Any] = json.load(file)
    return loaded


@cache
def _files() -> frozenset[str]:
    return frozenset(os.listdir(_FOLDER))
