"""Finds the node that each edit of a snippet names, and hands it to the edit's action."""

from typing import Any

import libcst as cst
from libcst.metadata import MetadataWrapper, ParentNodeProvider, PositionProvider

from lint_rules.finding import Edit
from lint_rules.fixes import Refused
from lint_rules.fixes.cst import bases, bodies, calls, templates
from lint_rules.fixes.snippets import Snippet


def rewrite(snippet: Snippet) -> tuple[str, str]:
    header = "if True:\n" if snippet.text[0] in " \t" else ""  # indented code cannot stand alone
    try:
        module = cst.parse_module(header + snippet.text)
    except cst.ParserSyntaxError as error:
        raise Refused("libcst does not know this syntax") from error
    editor = _Editor(snippet, rows_above=header.count("\n"))
    edited = MetadataWrapper(module, unsafe_skip_copy=True).visit(editor)
    if editor.pending:
        raise Refused("an edit names no node that it can change")
    return module.code.removeprefix(header), edited.code.removeprefix(header)


class _Editor(cst.CSTTransformer):
    METADATA_DEPENDENCIES = (PositionProvider, ParentNodeProvider)

    def __init__(self, snippet: Snippet, rows_above: int) -> None:
        self.pending = list(dict.fromkeys(snippet.edits))
        self._style = snippet.style
        self._rows_above = rows_above

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        match original_node:
            case cst.Module():
                return self._enclose(updated_node)
            case cst.BaseExpression():
                return self._edit_expression(original_node, updated_node)
            case cst.SimpleStatementSuite() if self._is_wrapped(original_node):
                lines = self._edit_line(original_node, updated_node)
                return cst.IndentedBlock(lines, indent=self._style.indent)
            case cst.SimpleStatementLine() if self._is_wrapped(original_node):
                return cst.FlattenSentinel(self._edit_line(original_node, updated_node))
            case cst.BaseCompoundStatement() if not self._is_elif(original_node):
                if isinstance(original_node, cst.FunctionDef | cst.ClassDef):
                    updated_node = self._edit_definition(original_node, updated_node)
                return cst.FlattenSentinel(self._wrap(original_node, updated_node))
        return updated_node

    def _edit_expression(self, original: cst.CSTNode, updated: cst.BaseExpression) -> cst.CSTNode:
        if isinstance(updated, cst.Call):
            for edit in self._take("pass", original):
                updated = calls.with_argument(updated, edit.code)
        for edit in self._take("replace", original):
            updated = templates.expression(edit.code, self._style, updated, self._parent(original))
        return updated

    def _edit_line(self, original: bodies.Line, updated: bodies.Line) -> list[cst.BaseStatement]:
        pairs = zip(original.body, bodies.split(updated), strict=True)
        return [statement for small, line in pairs for statement in self._wrap(small, line)]

    def _edit_definition(self, original: cst.CSTNode, updated: bodies.Definition) -> cst.CSTNode:
        if isinstance(original, cst.ClassDef) and isinstance(updated, cst.ClassDef):
            order = list(range(len(original.bases)))
            for index, base in enumerate(original.bases):
                for edit in self._take("promote", base.value):
                    order = bases.promote(order, index, int(edit.code))
            updated = bases.reorder(updated, order)
        style = self._style
        for edit in reversed(self._take("prepend", original)):
            updated = bodies.prepend(updated, templates.statements(edit.code, style), style)
        for edit in self._take("append", original):
            updated = bodies.append(updated, templates.statements(edit.code, style), style)
        return updated

    def _wrap(self, original: cst.CSTNode, updated: cst.BaseStatement) -> list[cst.BaseStatement]:
        for edit in self._take("wrap", original, limit=1):
            return templates.around(edit.code, self._style, updated)
        return [updated]

    def _enclose(self, module: cst.Module) -> cst.Module:
        """A snippet holds just the statements that such an edit covers."""
        for edit in [edit for edit in self.pending if edit.action == "enclose"]:
            self.pending.remove(edit)
            module = module.with_changes(
                body=templates.around(edit.code, self._style, *module.body)
            )
        return module

    def _is_wrapped(self, line: bodies.Line) -> bool:
        wraps = [edit for edit in self.pending if edit.action == "wrap"]
        return any(self._names(edit, small) for edit in wraps for small in line.body)

    def _take(self, action: str, node: cst.CSTNode, limit: int | None = None) -> list[Edit]:
        taken = [
            edit for edit in self.pending if edit.action == action and self._names(edit, node)
        ][:limit]
        self.pending = [edit for edit in self.pending if edit not in taken]
        return taken

    def _names(self, edit: Edit, node: cst.CSTNode) -> bool:
        """Whether the edit's span is the one that `ast` gives the node."""
        first = last = node
        if isinstance(node, cst.Tuple | cst.GeneratorExp) and node.lpar:  # `ast` counts these
            first, last = node.lpar[-1], node.rpar[0]
        start = self.get_metadata(PositionProvider, first).start
        end = self.get_metadata(PositionProvider, last).end
        span, above = edit.span, self._rows_above
        starts_alike = (start.line - above, start.column + 1) == (span.row, span.column)
        ends_alike = (end.line - above, end.column + 1) == (span.end_row, span.end_column)
        return starts_alike and (ends_alike or not isinstance(node, cst.BaseExpression))

    def _is_elif(self, node: cst.CSTNode) -> bool:
        return isinstance(self._parent(node), cst.If)

    def _parent(self, node: cst.CSTNode) -> cst.CSTNode:
        return self.get_metadata(ParentNodeProvider, node)
