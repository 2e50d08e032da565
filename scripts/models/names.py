"""The spellings under which a class or a function can be imported, and the one that names it."""

import functools
import inspect
import pkgutil
import sys
import types
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any


def load(spelling: str) -> Any:
    return pkgutil.resolve_name(":".join(spelling.rsplit(".", 1)))


def top_level(spelling: str) -> str:
    return spelling.partition(".")[0]


@functools.cache
def as_class(spelling: str) -> type:
    """`NamedTuple` and `TypedDict` are functions: an empty class derived from one stands for it."""
    found = load(spelling)
    if isinstance(found, type):
        return found
    return types.new_class(
        found.__name__, (found,), exec_body=lambda body: body.update(__module__=__name__)
    )


def classes_in(module: str, base: type) -> list[str]:
    return [
        f"{module}.{name}"
        for name, value in vars(pkgutil.resolve_name(f"{module}:")).items()
        if not name.startswith("_") and isinstance(value, type) and issubclass(value, base)
    ]


def compiled_exceptions_in(module: str) -> list[str]:
    """Those that a module offers and that have no source, so that lintwrap cannot read them."""
    namespace = vars(pkgutil.resolve_name(f"{module}:"))
    offered = namespace.get("__all__", namespace)
    return [
        spelling
        for spelling in classes_in(module, BaseException)
        if spelling.rpartition(".")[2] in offered and not _has_source(load(spelling))
    ]


def _has_source(cls: type) -> bool:
    try:
        inspect.getsource(cls)
    except (OSError, TypeError):
        return False
    return True


class Names:
    def __init__(self, listed: dict[str, Any], others: Iterable[type]) -> None:
        self._listed: dict[Any, list[str]] = defaultdict(list)
        for spelling, value in listed.items():
            self._listed[value].append(spelling)
        self._exports: dict[int, set[str]] = defaultdict(set)
        wanted = {value.__name__ for value in (*self._listed, *others)}
        for spelling, value in _exports(wanted):
            self._exports[id(value)].add(spelling)

    def of(self, value: Any) -> str:
        """Where it is defined, unless that is a C module and there is a public spelling."""
        home = _home(value)
        if home and not home.startswith("_"):
            return home
        unexported = f"{value.__module__}.{value.__name__}"
        return next(iter(self._listed[value]), home) or min(
            self._exports[id(value)], default=unexported
        )

    def spellings(self, value: Any) -> set[str]:
        name = self.of(value)
        package = top_level(name).lstrip("_")
        exported = {
            spelling
            for spelling in self._exports[id(value)]
            if top_level(spelling).lstrip("_") == package
        }
        return {name, _home(value) or name, *self._listed[value], *exported}


def _home(value: Any) -> str | None:
    module = sys.modules.get(value.__module__)
    return (
        f"{value.__module__}.{value.__name__}"
        if getattr(module, value.__name__, None) is value
        else None
    )


def _exports(wanted: set[str]) -> Iterator[tuple[str, Any]]:
    """What the loaded modules offer: their `__all__`, and all that a package or C module holds."""
    for path, module in list(sys.modules.items()):
        if not isinstance(module, types.ModuleType):
            continue
        namespace = dict(vars(module))
        compiled = not str(namespace.get("__file__")).endswith(".py")
        if not compiled and "._" in path:
            continue
        for name in namespace.get("__all__", ()):
            if name in namespace or name in wanted:  # a lazy module loads a name only when asked
                yield f"{path}.{name}", getattr(module, name, None)
        if compiled or "__path__" in namespace:
            for name, value in namespace.items():
                if name in wanted or not name.startswith("_"):
                    yield f"{path}.{name}", value
