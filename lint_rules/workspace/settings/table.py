"""Reading a settings file, and refusing whatever in it is misspelt or of the wrong type."""

import functools
import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from lint_rules.semantic.environment import START_METHODS
from lint_rules.syntax.text import Unreadable, read_bytes
from lint_rules.workspace.settings.errors import UsageError, suggestion
from lint_rules.workspace.settings.folders import shown
from lint_rules.workspace.settings.options import (
    SEVERITIES,
    SEVERITY,
    START_METHOD,
    VERSION,
    is_version,
)
from lint_rules.workspace.settings.selection import require_known

Table = dict[str, Any]
Validator = Callable[[Any, str], None]  # takes a value and its dotted key


def read_table(path: str) -> Table | None:
    """The valid settings in a file; None for a `pyproject.toml` that has no `[tool.lintwrap]`."""
    try:
        return _parse(read_bytes(path), os.path.basename(path).lower() == "pyproject.toml")
    except Unreadable as error:
        raise UsageError(f"{shown(path)}: cannot read settings: {error.cause}") from error
    except UsageError as error:
        raise UsageError(f"{shown(path)}: {error}") from error


@functools.lru_cache(maxsize=32)  # flake8 asks again for each file
def _parse(content: bytes, is_pyproject: bool) -> Table | None:
    try:
        document = parse_toml(content)
    except UsageError:
        if is_pyproject and b"lintwrap" not in content.replace(b"\0", b"").lower():
            return None  # a template, or another tool's to complain of
        raise
    if not is_pyproject:
        if "tool" in document or "lintwrap" in document:
            where = "the keys stand at the top, under no `[tool.lintwrap]`"
            raise UsageError(f"outside a pyproject.toml {where}")
        _table(document, "", _KEYS)
        return document
    tools = document.get("tool")
    table: Table | None = tools.get("lintwrap") if isinstance(tools, dict) else None
    if table is not None:
        _table(table, "tool.lintwrap", _KEYS)
    elif misspelt := next(filter(_resembles_ours, _table_names(document)), None):
        raise UsageError(f"unknown table `[{misspelt}]`; did you mean `[tool.lintwrap]`?")
    return table


def _table_names(document: Table) -> Iterator[str]:
    for name, table in document.items():
        if isinstance(table, dict):
            yield name
            yield from (f"{name}.{key}" for key in table if isinstance(table[key], dict))


def _resembles_ours(name: str) -> bool:
    """In another case, with other separators or an `s`, or with its letters in another order."""
    letters = sorted(re.sub(r"[-_. s]", "", name.lower()))
    return letters in (sorted("lintwrap"), sorted("toollintwrap"))


@functools.lru_cache(maxsize=1024)  # a manifest is asked for its settings, target and layout
def parse_toml(content: bytes) -> Table:
    import tomllib

    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        row = error.object.count(b"\n", 0, error.start) + 1
        problem = f"line {row} is not UTF-8, which TOML has to be"
        raise UsageError(f"{problem}: save it as UTF-8, not as UTF-16 or a code page") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"it is not valid TOML: {error}") from error


def _expect(holds: bool, value: Any, key: str, expected: str) -> None:
    if not holds:
        raise UsageError(f"`{key}` must be {expected}, not {value!r:.80}")


def _boolean(value: Any, key: str) -> None:
    _expect(isinstance(value, bool), value, key, "true or false, without quotes")


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and value != "" and "\0" not in value


def _path(value: Any, key: str) -> None:
    _expect(_is_text(value), value, key, "a path in quotes")


def _version(value: Any, key: str) -> None:
    _expect(is_version(value), value, key, VERSION)


def _severity(value: Any, key: str) -> None:
    _expect(value in SEVERITIES, value, key, SEVERITY)


def _severities(value: Any, key: str) -> None:
    expected = 'a table from codes or prefixes to severities, such as { LW403 = "error" }'
    _expect(isinstance(value, dict), value, key, expected)
    require_known(value, f"`{key}`")
    for selector, severity in value.items():
        if severity in ("off", "ignore", "none", False):
            advice = "to leave rules out, list them under `ignore`"
            raise UsageError(f"`{key}.{selector}` must be {SEVERITY}; {advice}")
        _severity(severity, f"{key}.{selector}")


def _start_method(value: Any, key: str) -> None:
    _expect(value in START_METHODS, value, key, START_METHOD)


def _strings(value: Any, key: str) -> None:
    _expect(isinstance(value, list) and all(map(_is_text, value)), value, key, "a list of strings")


def _selectors(value: Any, key: str) -> None:
    _strings(value, key)
    require_known(value, f"`{key}`")


def _method_names(value: Any, key: str) -> None:
    _strings(value, key)
    expected = 'a list of method names, such as ["setup"]'
    _expect(all(map(str.isidentifier, value)), value, key, expected)


def _is_class_name(name: str) -> bool:
    return "." in name and all(part.isidentifier() for part in name.split("."))


def _class_names(value: Any, key: str) -> None:
    _strings(value, key)
    expected = f"a list of full names, such as [{_EXAMPLE}]"
    _expect(all(map(_is_class_name, value)), value, key, expected)


def _per_file_ignores(value: Any, key: str) -> None:
    _expect(isinstance(value, dict), value, key, "a table from file patterns to lists of codes")
    for pattern, selectors in value.items():
        _selectors(selectors, f'{key}."{pattern}"')


def _frameworks(value: Any, key: str) -> None:
    _expect(isinstance(value, dict), value, key, "a table of base classes")
    for name, declaration in value.items():
        if not _is_class_name(name):
            example = f"`[{key}.{_EXAMPLE}]`"
            raise UsageError(f"`{key}.{name}` must be a full name in quotes, such as {example}")
        _table(declaration, f'{key}."{name}"', _FRAMEWORK_KEYS)


def _dotted_names(value: Any, key: str) -> None:
    _strings(value, key)
    is_dotted = all(part.isidentifier() for name in value for part in name.split("."))
    _expect(
        is_dotted, value, key, f"a list of full names of classes or modules, such as [{_EXAMPLE}]"
    )


def _sinks(value: Any, key: str) -> None:
    _expect(isinstance(value, dict), value, key, "a table of functions")
    for name, declaration in value.items():
        if not _is_class_name(name):
            raise UsageError(
                f'`{key}.{name}` must be a full name in quotes, such as "acme.jobs.enqueue"'
            )
        _table(declaration, f'{key}."{name}"', _SINK_KEYS)
        if missing := [wanted for wanted in _SINK_KEYS if wanted not in declaration]:
            example = '{ arguments = ["payload", 1], by = "pickle" }'
            raise UsageError(f'`{key}."{name}"` lacks `{missing[0]}`: write it as {example}')


def _arguments(value: Any, key: str) -> None:
    def is_argument(item: Any) -> bool:
        return item.isidentifier() if isinstance(item, str) else type(item) is int and item >= 0

    is_listed = isinstance(value, list) and bool(value) and all(map(is_argument, value))
    _expect(
        is_listed, value, key, 'a list of keywords and of positions from 0, such as ["payload", 1]'
    )


def _pickler(value: Any, key: str) -> None:
    _expect(value in _PICKLERS, value, key, '"pickle", "copy", "deepcopy", "cloudpickle" or "dill"')


def _table(value: Any, key: str, validators: Mapping[str, Validator]) -> None:
    _expect(isinstance(value, dict), value, key, "a table")
    for name, item in value.items():
        dotted = f"{key}.{name}" if key else name
        if name not in validators:
            hint = suggestion(name, validators, f"the keys are {', '.join(validators)}")
            raise UsageError(f"unknown key `{dotted}`{hint}")
        validators[name](item, dotted)


_EXAMPLE = '"acme.core.Plugin"'
_FRAMEWORK_KEYS = {"hooks": _method_names, "bases": _class_names, "aliases": _class_names}
_PICKLERS = ("pickle", "copy", "deepcopy", "cloudpickle", "dill")
_SINK_KEYS = {"arguments": _arguments, "by": _pickler}
_KEYS = {
    "select": _selectors,
    "extend-select": _selectors,
    "ignore": _selectors,
    "strict": _boolean,
    "per-file-ignores": _per_file_ignores,
    "exclude": _strings,
    "extend-exclude": _strings,
    "force-exclude": _boolean,
    "src": _strings,
    "python": _path,
    "baseline": _path,
    "extend": _path,
    "frameworks": _frameworks,
    "sinks": _sinks,
    "picklable": _dotted_names,
    "target-version": _version,
    "severity": _severities,
    "min-severity": _severity,
    "fail-on": _severity,
    "start-method": _start_method,
}
