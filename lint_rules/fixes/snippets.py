"""Cuts out the statements that edits touch: libcst is slow, and can crash on other code."""

import ast
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from lint_rules.finding import Edit, Span
from lint_rules.fixes import Refused
from lint_rules.fixes.document import Document
from lint_rules.fixes.style import Style, usual_quote
from lint_rules.syntax.lexing import indentation


class Snippet(NamedTuple):
    """The document's lines at `indexes`. The rows of `edits` count from the first of them."""

    indexes: range
    text: str
    edits: tuple[Edit, ...]
    style: Style

    @property
    def place(self) -> str:
        return f"the statement at line {self.indexes.start + 1}"

    def overlaps(self, other: "Snippet") -> bool:
        return self.indexes.start < other.indexes.stop and other.indexes.start < self.indexes.stop


class Cutter:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._quote = usual_quote(document.text)

    def snippets(self, edits: Sequence[Edit]) -> list[Snippet]:
        """The edits of one fix. Those whose statements nest share the outermost one's snippet."""
        groups: list[tuple[range, str, list[Edit]]] = []
        places = [(*self._reach(edit), edit) for edit in edits]
        for indexes, indent, edit in sorted(places, key=lambda place: place[0].start):
            if not groups or indexes.start not in groups[-1][0]:
                groups.append((indexes, indent, []))
            groups[-1][2].append(edit._replace(span=self._within(edit.span, groups[-1][0])))
        return [
            Snippet(indexes, self._text(indexes), tuple(group), Style(indent, self._quote))
            for indexes, indent, group in groups
        ]

    def _reach(self, edit: Edit) -> tuple[range, str]:
        if edit.action != "enclose":
            return self._place(edit.span)
        (first, indent), top = self._place(edit.span), self._document.tree.body
        last = next(node for node in reversed(top) if node.lineno <= edit.span.end_row)
        last = next(node for node in top if _last_row(node) >= last.lineno)  # before a semicolon
        return range(first.start, self._extent(last, top).stop), indent

    def _place(self, span: Span) -> tuple[range, str]:
        """The lines and indentation step of the innermost statement there that can stand alone."""
        if span.path != self._document.path:
            raise Refused("the edit is in another file")
        nest: list[ast.stmt] = []  # innermost first
        siblings = below = self._document.tree.body
        while inner := next((node for node in below if self._holds(node, span.row)), None):
            nest.insert(0, inner)
            siblings, below = below, list(_statements(inner))
        if not nest:
            raise Refused("no statement stands there")
        steps = chain.from_iterable(map(self._indent_steps, nest + self._document.tree.body))
        return self._extent(nest[0], siblings), next(steps, "    ")

    def _holds(self, node: ast.stmt, row: int) -> bool:
        return _first_row(node) <= row <= _last_row(node) and self._stands_alone(node)

    def _stands_alone(self, node: ast.stmt) -> bool:
        return not self._document.lines[node.lineno - 1].encode()[: node.col_offset].strip()

    def _extent(self, node: ast.stmt, siblings: list[ast.stmt]) -> range:
        """With what follows a semicolon, and with the comments that close its last block."""
        stop = _last_row(node)
        for sibling in siblings:
            if sibling.lineno == stop:
                stop = max(stop, _last_row(sibling))
        depth = len(self._indent(node))
        for index in range(stop, len(self._document.lines)):
            line = self._document.lines[index]
            if line.lstrip().startswith("#") and len(indentation(line)) > depth:
                stop = index + 1
            elif line.strip():
                break
        return range(_first_row(node) - 1, stop)

    def _indent_steps(self, node: ast.stmt) -> Iterator[str]:
        if not isinstance(node, ast.Match):  # whose statements are two steps in
            outer = self._indent(node)
            for inner in map(self._indent, filter(self._stands_alone, _statements(node))):
                if inner.startswith(outer) and inner != outer:
                    yield inner.removeprefix(outer)

    def _indent(self, node: ast.stmt) -> str:
        return indentation(self._document.code(node.lineno - 1))

    def _text(self, indexes: range) -> str:
        return "".join(self._document.code(index) + "\n" for index in indexes)

    def _within(self, span: Span, indexes: range) -> Span:
        end_row = min(span.end_row, indexes.stop)
        return span._replace(
            row=span.row - indexes.start,
            column=span.column - len(self._document.page_break(span.row - 1)),
            end_row=end_row - indexes.start,
            end_column=span.end_column - len(self._document.page_break(end_row - 1)),
        )


def _statements(node: ast.AST) -> Iterator[ast.stmt]:
    """The statements directly below a node, or below its `elif`, `except` and `case` clauses."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ExceptHandler | ast.match_case) or _is_elif(node, child):
            yield from _statements(child)
        elif isinstance(child, ast.stmt):
            yield child


def _is_elif(node: ast.AST, child: ast.AST) -> bool:
    if isinstance(node, ast.If) and isinstance(child, ast.If):
        return child.col_offset == node.col_offset
    return False


def _first_row(node: ast.stmt) -> int:
    decorators: list[ast.expr] = getattr(node, "decorator_list", [])
    return decorators[0].lineno if decorators else node.lineno


def _last_row(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno
