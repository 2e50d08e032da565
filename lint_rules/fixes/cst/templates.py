"""An edit's code as nodes, in the author's style and with the original code in its place."""

import re
from typing import Any

import libcst as cst
from libcst import matchers

from lint_rules.finding import ORIGINAL
from lint_rules.fixes.style import Style

# Tight expressions never need parentheses, and in a roomy place only loose ones do.
_DISPLAY = cst.BaseString | cst.BaseList | cst.BaseSet | cst.BaseDict
_TIGHT = cst.Name | cst.Attribute | cst.Call | cst.Subscript | _DISPLAY
_STATEMENT = cst.Return | cst.Assign | cst.AnnAssign | cst.Expr | cst.If
_ROOMY = cst.Arg | cst.Element | cst.DictElement | cst.Index | _STATEMENT
_LOOSE = cst.Tuple | cst.GeneratorExp | cst.Yield | cst.NamedExpr


def statements(code: str, style: Style) -> list[Any]:
    code = re.sub(r"(?m)^(?:    )+", lambda spaces: style.indent * (len(spaces[0]) // 4), code)
    return list(cst.parse_module(code.strip("\n") + "\n").visit(_Restyle(style)).body)


def around(
    code: str, style: Style, original: cst.BaseStatement, *following: cst.BaseStatement
) -> list[cst.BaseStatement]:
    """The statements of `code` around `original`. The comments above it stay on top."""
    hole = matchers.SimpleStatementLine([matchers.Expr(matchers.Name(ORIGINAL))])
    held: Any = cst.FlattenSentinel([original.with_changes(leading_lines=()), *following])
    filled = matchers.replace(cst.Module(statements(code, style)), hole, lambda *_: held)
    first, *rest = cst.ensure_type(filled, cst.Module).body
    if ORIGINAL not in code and isinstance(original, cst.SimpleStatementLine):
        first = first.with_changes(trailing_whitespace=original.trailing_whitespace)
    return [first.with_changes(leading_lines=getattr(original, "leading_lines", ())), *rest]


def expression(
    code: str, style: Style, original: cst.BaseExpression, parent: cst.CSTNode
) -> cst.BaseExpression:
    """The expression of `code` around `original`, fit to stand below `parent`."""
    # Parentheses that `original` does not need are layout, so they go around the whole.
    is_layout = original.lpar and isinstance(original, _TIGHT)
    layout = {"lpar": original.lpar, "rpar": original.rpar} if is_layout else {}
    template: Any = cst.parse_expression(code).visit(_Restyle(style))
    filled = template.visit(_Fill(original.with_changes(lpar=(), rpar=()) if layout else original))
    return _fit(filled.with_changes(**layout), parent)


def _fit(node: cst.BaseExpression, parent: cst.CSTNode) -> cst.BaseExpression:
    has_room = isinstance(parent, _ROOMY) and not isinstance(node, _LOOSE)
    if node.lpar or has_room or isinstance(node, _TIGHT):
        return node
    return node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


class _Fill(cst.CSTTransformer):
    def __init__(self, original: cst.BaseExpression) -> None:
        self._original = original
        self._parents: list[cst.CSTNode] = [cst.Expr(original)]

    def on_visit(self, node: cst.CSTNode) -> bool:
        self._parents.append(node)
        return True

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        self._parents.pop()
        is_hole = matchers.matches(original_node, matchers.Name(ORIGINAL))
        return _fit(self._original, self._parents[-1]) if is_hole else updated_node


class _Restyle(cst.CSTTransformer):
    def __init__(self, style: Style) -> None:
        self._style = style

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        match updated_node:
            case cst.IndentedBlock():
                return updated_node.with_changes(indent=self._style.indent)
            case cst.SimpleString() | cst.FormattedString() if self._style.quote == "'":
                text = cst.Module([]).code_for_node(original_node)
                if text.count('"') == 2 and "'" not in text:
                    return cst.parse_expression(text.replace('"', "'"))
                return original_node
        return updated_node
