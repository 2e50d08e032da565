"""What an error's wording names, in every supported Python's words."""

import re
from typing import NamedTuple

from lint_rules.output.explain.traceback import Error

_NAME = r"(?P<name>[\w.<>]+?)"
_CODE = [
    rf"Can't (?:pickle|get) local (?:object|attribute) (?:<class )?'{_NAME}'",
    rf"Can't pickle (?:local object )?<(?:function|class) '?{_NAME}(?:'>| at 0x)",
    rf"Can't pickle .*(?:it's not found as|it's not the same object as) {_NAME}$",
]
_TYPES = [
    rf"(?:cannot|can't) (?:pickle|serialize) '?{_NAME}'? (?:object|instance)",
    rf"{_NAME} objects (?:should only be shared|cannot be)",
]
_REFUSAL = r"pickl|through inheritance|__reduce__|refusing to serialize|deepcopy protocol|entropy"
_HOME = r"attribute lookup \S+ on ([\w.]+) failed|(?:not found|not the same object) as ([\w.<>]+)"
_MISSING = [
    r"Can't get attribute '(?P<name>[\w.]+)' on <module '(?P<module>__(?:mp_)?main__)'"
    r"(?: from '(?P<path>[^']+)')?",
    r"module '(?P<module>__(?:mp_)?main__)' has no attribute '(?P<name>\w+)'(?P<path>)",
]


class Refusal(NamedTuple):
    """What a pickler has refused. It names a function or a class, or a type, or neither."""

    code: str  # a qualified name, after its module's where the error has that
    type: str
    fields: list[tuple[str, str]]  # the classes and fields that hold it, from the inside out
    keys: set[str]  # of all the dicts on the way, an instance's own among them


class Missing(NamedTuple):
    """A name that unpickling has not found in the main module."""

    name: str
    is_in_child: bool
    path: str


def refusal_in(error: Error) -> Refusal | None:
    if not (error.notes or error.kind == "PicklingError" or re.search(_REFUSAL, error.message)):
        return None
    if error.kind == "UnpicklingError":
        return None
    code, type_ = _named(_CODE, error.message), _named(_TYPES, error.message)
    if code and (home := re.search(_HOME, error.message)):
        whole = home[2] or f"{home[1]}.{code}"
        code = whole if whole.endswith(code) and not code.startswith(f"{home[1]}.") else code
    code = re.sub(
        r"<(?:\w+comp|genexpr)>\.|<lambda>\.<locals>\.", "", code
    )  # which are no scopes here
    keys = set(re.findall(r"item '(\w+)'", " ".join(error.notes)))
    return Refusal(code, type_, _fields(error.notes), keys)


def _named(patterns: list[str], message: str) -> str:
    found = filter(None, (re.search(rf"(?<![\w.]){pattern}", message) for pattern in patterns))
    return next((match["name"] for match in found), "")


def _fields(notes: tuple[str, ...]) -> list[tuple[str, str]]:
    """`dict item 'lock'`, then `jobs.Cache state`. With slots, a tuple stands between the two."""
    pairs = r"(?m)^(?:dict item '(\w+)'\n(?:tuple item [01]\n)?)?([\w.<>]+) state$"
    return [(cls, field) for field, cls in re.findall(pairs, "\n".join(notes))]


def missing_in(error: Error) -> Missing | None:
    found = next(filter(None, (re.search(pattern, error.message) for pattern in _MISSING)), None)
    if found is None:
        return None
    innermost = re.split(r"[/\\]", error.frames[-1].path)
    is_in_child = found["module"] == "__mp_main__" or "multiprocessing" in innermost
    return Missing(found["name"], is_in_child, found["path"] or "")


def is_bootstrapping(error: Error) -> bool:
    return error.kind == "RuntimeError" and "bootstrapping phase" in error.message


def classes_in(error: Error) -> set[str]:
    """As in `Late.__init__() missing`, `Vocab.__init__.<locals>` or `'Gauge' object`."""
    if refusal_in(error):  # whose class is a library's, or is not at fault
        return set()
    return set(re.findall(r"\b(\w++)(?:\.\w+\(|' object)", error.message))
