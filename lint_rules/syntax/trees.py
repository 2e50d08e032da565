"""Syntax trees, with every way in which parsing can fail turned into `Unreadable`."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from lint_rules.syntax.text import Source, Unreadable

MAX_PARSED_CHARACTERS = 1_000_000
_TREE_BYTES = 400  # at most, for each character of its text

_GLUED_NUMBER = re.compile(r"[0-9][.a-fjJ]*(?:and|else|for|i[fns]|not|or)")
_NO_CHILDREN = {"ctx", "op", "ops", "id", "attr", "arg", "kind", "type_comment"}


class _ChildFields(dict[type, tuple[str, ...] | None]):
    """Those that may hold a node, the last first. None for what is no node itself."""

    def __missing__(self, kind: type) -> tuple[str, ...] | None:
        fields = reversed(getattr(kind, "_fields", ()))
        held = tuple(field for field in fields if field not in _NO_CHILDREN)
        return self.setdefault(kind, held if issubclass(kind, ast.AST) else None)


_CHILD_FIELDS = _ChildFields({ast.Constant: ()})


def parse(text: str, row: int = 1) -> ast.Module:
    """The tree of a text that begins on that row. Takes the syntax of newer Pythons too."""
    try:
        return _parse(text, row)
    except SyntaxError:
        from lint_rules.syntax.newer import respelled

        return _parse(respelled(text), row)


def _parse(text: str, row: int) -> ast.Module:
    try:
        if "\\" not in text and not _GLUED_NUMBER.search(text):  # nothing that Python warns of
            return _tree(text, row)
        import warnings

        with warnings.catch_warnings(action="ignore"):
            return _tree(text, row)
    except MemoryError as error:  # which is also how the parser refuses deep nesting
        bytes(_TREE_BYTES * len(text))  # raises it again if memory is really short
        raise RecursionError from error


def _tree(text: str, row: int) -> ast.Module:
    """Blank lines are the cheapest way to move a tree down, until there are very many of them."""
    if 0 < row < 6 * len(text):
        return ast.parse("\n" * (row - 1) + text)
    tree = ast.parse(text)
    for node in walk(tree):  # far faster than `ast.increment_lineno`
        if node._attributes:
            node.lineno += row - 1  # type: ignore[attr-defined]
            node.end_lineno += row - 1  # type: ignore[attr-defined]
    return tree


def parse_source(source: Source) -> ast.Module:
    if len(source.text) > MAX_PARSED_CHARACTERS:
        limit = f"{MAX_PARSED_CHARACTERS:,} characters"
        raise Unreadable(
            source.path, f"the code that has to be parsed is longer than the limit of {limit}"
        )
    try:
        return parse(source.text)
    except SyntaxError as error:
        row = error.lineno or 1
        raise Unreadable(source.path, error.msg, row, max(error.offset or 1, 1)) from error
    except RecursionError as error:
        raise Unreadable(
            source.path, "it is nested more deeply than Python's parser allows"
        ) from error
    except ValueError as error:
        raise Unreadable(source.path, str(error)) from error


def walk(root: ast.AST) -> Iterator[ast.AST]:
    """Every node under `root`, in source order, at several times the speed of `ast.walk`."""
    pending: list[Any] = [root]
    while pending:
        node = pending.pop()
        if (fields := _CHILD_FIELDS[type(node)]) is not None:
            yield node
            for field in fields:
                if type(child := getattr(node, field, None)) is list:
                    pending += reversed(child)
                else:
                    pending.append(child)


def last_name(node: ast.AST) -> str:
    """`b` of `b` or of `a.b`, and empty for any other node."""
    return getattr(node, "attr", None) or getattr(node, "id", "")


def dotted_name(node: ast.AST) -> str:
    """`a.b.c` for that expression, and an empty string for anything but a chain of names."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def is_dunder(name: str) -> bool:
    return name[:2] == "__" == name[-2:]


def mangle(name: str, class_name: str) -> str:
    """What `name` means inside the body of the class."""
    if not name.startswith("__") or name.endswith("__") or not class_name.strip("_"):
        return name
    return f"_{class_name.lstrip('_')}{name}"


def unmangle(name: str, class_name: str) -> str:
    """How `name` may be spelled inside the body of the class."""
    prefix = f"_{class_name.lstrip('_')}"
    return name.removeprefix(prefix) if name.startswith(f"{prefix}__") else name
