"""Imports a release, and uses the classes named on stdin and their subclasses.

`fixes.py` runs it confined to an empty folder, where it lists what succeeded in `worked.txt`.
"""

import contextlib
import copy
import importlib
import inspect
import json
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from benchmarks.confinement import confine

SKIPPED = {"test", "tests", "testing", "conftest", "__main__", "setup", "bin", "scripts"}
ARGUMENTS: list[Any] = ["text", 1, {"key": 1}, ["item"], None, SimpleNamespace(name="name")]
COPIERS: dict[str, Callable[[Any], Any]] = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda value: pickle.loads(pickle.dumps(value)),
}


def module_name(root: Path, file: Path) -> str:
    return ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def imports(root: Path) -> Iterator[str]:
    for name in sorted(module_name(root, file) for file in root.rglob("*.py")):
        if SKIPPED.isdisjoint(name.split(".")):
            with contextlib.suppress(Exception, SystemExit):
                importlib.import_module(name)
                yield f"import {name}"


def with_subclasses(cls: type) -> set[type]:
    return {cls}.union(*map(with_subclasses, type.__subclasses__(cls)))


def make(cls: type, argument: object) -> Any:
    """An instance that was given the same value for each parameter that needs one."""
    parameters = list(inspect.signature(cls.__init__).parameters.values())[1:]
    needed = [parameter for parameter in parameters if parameter.default is parameter.empty]
    count = sum(parameter.kind < parameter.VAR_POSITIONAL for parameter in needed)
    names = [parameter.name for parameter in needed if parameter.kind is parameter.KEYWORD_ONLY]
    return cls(*(copy.copy(argument) for _ in range(count)), **dict.fromkeys(names, argument))


def uses(cls: type, argument: object) -> Iterator[str]:
    instance = make(cls, argument)
    yield "make"
    with contextlib.suppress(Exception):
        yield f"hasattr gives {hasattr(instance, 'no_such_name')}"
    for name, copier in COPIERS.items():
        with contextlib.suppress(Exception):
            twin = copier(instance)
            if type(twin) is cls:
                yield name
                if isinstance(twin, BaseException) and str(twin) == str(instance):
                    yield f"{name} keeps the message"
                if vars(twin).keys() == vars(instance).keys():
                    yield f"{name} keeps the fields"


def main() -> None:
    root, report = Path(sys.argv[1]), Path("worked.txt").resolve()
    named = json.load(sys.stdin)
    sys.path.insert(0, str(root))
    confine(Path.cwd())
    worked = list(imports(root))
    classes: set[type] = set()
    for file, symbol in named:
        with contextlib.suppress(KeyError, AttributeError):  # it did not import, or it is local
            found: Any = sys.modules[module_name(root, Path(file))]
            for part in symbol.split("."):
                found = getattr(found, part)
            classes |= with_subclasses(found) if isinstance(found, type) else set()
    for cls in sorted(classes, key=repr):
        for argument in ARGUMENTS:
            with contextlib.suppress(Exception):
                for use in uses(cls, argument):
                    worked.append(f"{cls.__module__}.{cls.__qualname__}({argument!r}): {use}")
    report.write_text("\n".join(worked))


if __name__ == "__main__":
    main()
