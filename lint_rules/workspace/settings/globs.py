"""Glob patterns, as ruff reads them in settings."""

import os
import re
from collections.abc import Iterable

from lint_rules.workspace.settings.folders import with_slashes

_TOKEN = r"\\.|(?<![^/])\*\*+(?:/|\Z)|\*|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^]])*\]|."
CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "lower": "a-z",
    "space": " \t\n\r\f\v",
    "upper": "A-Z",
}
_BRACES = {"{": "(?:", ",": "|", "}": ")"}


class Globs:
    """Patterns that each match a name anywhere, or a path from `root`. Raises `re.error`."""

    def __init__(self, patterns: Iterable[str], root: str) -> None:
        # Most patterns are plain names, which a set finds without the cost of compiling them.
        self._literals: set[str] = set()
        expressions = []
        for pattern in patterns:
            folder, rest = _anchor(pattern, root)
            if set(pattern).isdisjoint("*?[{\\"):
                self._literals |= {pattern, folder + rest if rest else folder.rstrip("/")}
            else:
                expressions.append(re.escape(folder) + translate(rest))
                if "/" not in pattern:
                    expressions.append(f"(?!.*/){translate(pattern)}")
        self._expression = re.compile("|".join(expressions), re.DOTALL) if expressions else None
        self.is_empty = not self._literals and not expressions

    def match(self, path: str) -> bool:
        path = with_slashes(path)
        name = path.rpartition("/")[2]
        if name in self._literals or path in self._literals:
            return True
        return bool(self._expression and any(map(self._expression.fullmatch, (name, path))))


def _anchor(pattern: str, root: str) -> tuple[str, str]:
    """The absolute pattern, split so that brackets in the root's name are not taken for a glob."""
    whole = with_slashes(os.path.normpath(os.path.join(root, pattern)))
    folder = with_slashes(os.path.join(root, ""))
    while not (whole + "/").startswith(folder):
        folder = folder[: folder.rstrip("/").rfind("/") + 1]
    return folder, whole[len(folder) :]


def translate(pattern: str) -> str:
    """A regular expression, in which a wildcard crosses slashes and `{a,b}` is a choice."""
    parts: list[str] = []
    open_braces = 0
    for token in re.findall(_TOKEN, pattern, re.DOTALL):
        if token == "*" and parts[-1:] == [".*"]:
            continue  # a run of stars means no more than one, and would be slow to fail
        if token.startswith("*"):
            parts.append("(?:.*/)?" if token.endswith("/") else ".*")
        elif token == "?":
            parts.append(".")
        elif token.startswith("["):
            parts.append(_character_class(token))
        elif token == "{" or (open_braces and token in _BRACES):
            open_braces += (token == "{") - (token == "}")
            parts.append(_BRACES[token])
        else:
            parts.append(re.escape(token[-1]))
    return "".join(parts)


def _character_class(token: str) -> str:
    if token == "[":
        raise re.error("a `[` is never closed")
    negated = token[1] in "!^"
    members = [
        CLASSES.get(member[2:-2]) or (member if member == "-" else re.escape(member[-1]))
        for member in re.findall(r"\[:\w+:\]|\\.|.", token[1 + negated : -1], re.DOTALL)
    ]
    return f"(?!/)[{'^' if negated else ''}{''.join(members).replace('--', '-' + re.escape('-'))}]"
