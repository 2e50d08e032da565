"""What names suggest. Only whole words count: a `BaseballClient` is no base."""

import re
from functools import lru_cache
from itertools import pairwise

_REPORTERS = {"print", "debug", "info", "error", "trace", "write", "append", "add"}
_LOGGING = {"log", "logs", "logger", "logging", "warn", "warning", "warnings"}
_GETTERS = {"property", "classproperty", "lazyproperty", "cachedproperty", "abstractproperty"}
_ABSTRACT = {
    f"abstract{kind}" for kind in ("", "method", "property", "classmethod", "staticmethod")
}
_NETWORKS = {"model", "net", "network", "backbone", "layer"}
_FUNCTIONS = {"f", "fn", "func", "function", "callback", "hook", "factory", "transform"}
_SIDELINED = {"test", "tests", "testing", "conftest"}
_SIDELINED |= {"vendor", "vendored", "extern", "external", "externals", "thirdparty"}
_SETTING_UP = {"setup", "init", "initialize", "config", "configure", "enable", "set", "to"}
_CACHES = {"cache", "caches", "cached", "memo", "memoized", "seen", "warned"}
_HANDLES = {"lock", "connection", "conn", "session", "client", "socket", "pool", "executor", "loop"}
_HANDLES |= {"logger", "stream", "handle", "parent", "owner", "app", "manager", "registry"}
_HANDLES |= {"reactor", "engine", "thread", "process", "request", "transport"}
_TEXTS = {"name", "names", "path", "text", "label", "title", "url", "uri", "string", "filename"}
_SENTINELS = {"sentinel", "missing", "unset", "undefined", "unspecified", "notset", "notgiven"}
_SENTINELS |= {"nodefault", "novalue", "notprovided"}
_PLAIN_DATA = {"dict", "list", "kwargs", "options", "opts", "params", "defaults", "settings"}
_PLAIN_DATA |= {"config", "payload", "messages", "rows", "records"}
_WORKERS = {"workers", "jobs", "njobs", "processes", "procs", "nproc", "nprocs", "cpus", "cores"}
_TIDYING = {"close", "del", "exit", "aexit", "shutdown", "dispose", "cleanup", "teardown", "repr"}


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


def is_mixin(name: str) -> bool:
    words = _words(name)
    return "mixin" in words or "mixins" in words or ("mix", "in") in pairwise(words)


def is_base(name: str) -> bool:
    return is_mixin(name) or "base" in _words(name) or "abstract" in _words(name)


def is_test(function: str) -> bool:
    return function.startswith("test") and _words(function)[0] == "test"


def is_sidelined(path: str) -> bool:
    """Whether a path within a project is that of tests, or of another project's code."""
    words = _words(path)
    return not _SIDELINED.isdisjoint(words) or ("third", "party") in pairwise(words)


def is_setter(method: str, decorators: list[str]) -> bool:
    is_named_so = method.startswith("set") and _words(method)[0] == "set"
    return is_named_so or any(name.endswith(".setter") for name in decorators)


def makes_getter(decorator: str) -> bool:
    return not _GETTERS.isdisjoint(_words(decorator)[-1:])


def makes_cached_getter(decorator: str) -> bool:
    return _words(decorator)[-2:] == ("cached", "property")


def makes_abstract(decorator: str) -> bool:
    return not _ABSTRACT.isdisjoint(_words(decorator))


def makes_field(function: str) -> bool:
    """Whether it declares a field of a dataclass or an attrs class."""
    return function.rpartition(".")[2] in ("ib", "attrib") or _words(function)[-1:] == ("field",)


def only_reports(function: str) -> bool:
    """Whether it logs or collects, and so lets its caller go on."""
    return function.rpartition(".")[2] in _REPORTERS or not _LOGGING.isdisjoint(_words(function))


def only_logs(function: str) -> bool:
    return function == "print" or not _LOGGING.isdisjoint(_words(function))


def sets_up_logging(function: str) -> bool:
    words = _words(function)
    return not _LOGGING.isdisjoint(words) and not _SETTING_UP.isdisjoint(words)


def names_cache(variable: str) -> bool:
    return not _CACHES.isdisjoint(_words(variable))


def names_workers(variable: str) -> bool:
    return not _WORKERS.isdisjoint(_words(variable)[-1:])


def names_transient(field: str) -> bool:
    """Whether it is named as something that a copy commonly does without."""
    return not (_CACHES | _HANDLES).isdisjoint(_words(field)[-1:])


def names_callback(parameter: str) -> bool:
    return names_function(parameter) or _words(parameter)[:1] == ("on",)


def may_name_sentinel(names: str) -> bool:
    """Whether any of some names is such as `MISSING`, `NotGiven` or `_no_default`."""
    letters = names.replace("_", "").lower()
    return any(word in letters for word in _SENTINELS)


def names_text(variable: str) -> bool:
    return not _TEXTS.isdisjoint(_words(variable)[-1:])


def names_plain_data(variable: str) -> bool:
    """Whether it is named as a plain dict or list is."""
    return not _PLAIN_DATA.isdisjoint(_words(variable)[-1:])


def only_tidies(method: str) -> bool:
    return method.strip("_") in _TIDYING


def only_displays(method: str) -> bool:
    return method == "__str__" or "repr" in _words(method)


def names_child(field: str, kind: str) -> bool:
    """Whether a field is named as the modules of a network are."""
    return not {kind.lower(), *_NETWORKS}.isdisjoint(_words(field)[-1:])


def names_function(field: str) -> bool:
    return not _FUNCTIONS.isdisjoint(_words(field)[-1:])


def is_capitalized(dotted: str) -> bool:
    return dotted.rpartition(".")[2].lstrip("_")[:1].isupper()


def may_name_class(dotted: str) -> bool:
    """Whether it is worth reading a library to learn if this is a class."""
    return is_capitalized(dotted) or dotted.startswith(("builtins.", "collections."))
