"""Adds statements to a function or class, with the blank lines that an author would leave."""

from collections.abc import Sequence
from typing import Any

import libcst as cst
from libcst import matchers

from lint_rules.fixes.style import Style

Definition = cst.FunctionDef | cst.ClassDef
Body = list[Any]
Line = cst.SimpleStatementLine | cst.SimpleStatementSuite

_BLANK = cst.EmptyLine(indent=False)
_DOCSTRING = matchers.Expr(matchers.SimpleString() | matchers.ConcatenatedString())
_PLACEHOLDER = matchers.SimpleStatementLine([matchers.Pass() | matchers.Expr(matchers.Ellipsis())])


def prepend(node: Definition, new: Sequence[cst.BaseStatement], style: Style) -> Definition:
    block, docstring, body = _open(node, style)
    if not body:
        return append(node, new, style)
    above = _above(body[0])
    cut = max((index + 1 for index, line in enumerate(above) if _heads_the_body(line)), default=0)
    body[0] = body[0].with_changes(leading_lines=above[cut:])
    first = new[0].with_changes(leading_lines=above[:cut])
    return _close(node, block, docstring, [first, *new[1:]], body)


def append(node: Definition, new: Sequence[cst.BaseStatement], style: Style) -> Definition:
    block, docstring, body = _open(node, style)
    first = new[0].with_changes(leading_lines=block.footer)
    if body and block.footer and isinstance(first, Definition):  # the comments are not about it
        first = first.with_changes(leading_lines=[*block.footer, _BLANK])
    return _close(node, block.with_changes(footer=()), docstring, body, [first, *new[1:]])


def split(line: Line) -> list[cst.SimpleStatementLine]:
    """A line for each of `a; b`. Comments above go to the first, the one beside to the last."""
    lines = [
        cst.SimpleStatementLine([small.with_changes(semicolon=cst.MaybeSentinel.DEFAULT)])
        for small in line.body
    ]
    lines[0] = lines[0].with_changes(leading_lines=_above(line))
    lines[-1] = lines[-1].with_changes(trailing_whitespace=line.trailing_whitespace)
    return lines


def _open(node: Definition, style: Style) -> tuple[cst.IndentedBlock, Body, Body]:
    """The body as an indented block, its docstring if any, and the rest unless it is filler."""
    block = node.body if isinstance(node.body, cst.IndentedBlock) else _indented(node, style)
    body: Body = list(block.body)
    docstring = []
    if matchers.matches(body[0], matchers.SimpleStatementLine([_DOCSTRING, matchers.ZeroOrMore()])):
        if len(body[0].body) > 1:
            body[:1] = split(body[0])
        docstring.append(body.pop(0))
    if (
        isinstance(node, cst.ClassDef)
        and len(body) == 1
        and matchers.matches(body[0], _PLACEHOLDER)
    ):
        placeholder = body.pop()
        comment = placeholder.trailing_whitespace.comment
        beside = [cst.EmptyLine(comment=comment)] if comment else []
        block = block.with_changes(footer=[*placeholder.leading_lines, *beside, *block.footer])
    return block, docstring, body


def _indented(node: Definition, style: Style) -> cst.IndentedBlock:
    """A one-line class's comment is about the class, and a function's about its statement."""
    suite = cst.ensure_type(node.body, cst.SimpleStatementSuite)
    if isinstance(node, cst.FunctionDef):
        return cst.IndentedBlock(split(suite), indent=style.indent)
    lines = split(suite.with_changes(trailing_whitespace=cst.TrailingWhitespace()))
    return cst.IndentedBlock(lines, header=suite.trailing_whitespace, indent=style.indent)


def _close(
    node: Definition, block: cst.IndentedBlock, docstring: Body, upper: Body, lower: Body
) -> Definition:
    """Joins a body's parts. Blank lines follow a class's docstring and surround definitions."""
    if upper and (isinstance(upper[-1], Definition) or isinstance(lower[0], Definition)):
        lower = _set_apart(lower)
    body = [*upper, *lower]
    starts_anew = not any(body[0] is old for old in block.body)
    if docstring and starts_anew and isinstance(node, cst.ClassDef):
        body = _set_apart(body)
    return node.with_changes(body=block.with_changes(body=[*docstring, *body]))


def _set_apart(body: Body) -> Body:
    above = _above(body[0])
    if any(not line.comment for line in above):
        return body
    return [body[0].with_changes(leading_lines=[_BLANK, *above]), *body[1:]]


def _heads_the_body(line: cst.EmptyLine) -> bool:
    """Whether this line, and all above it, belong to the body and not to its first statement."""
    return line.comment is None or line.comment.value.lstrip("# ").startswith(("type:", "pylint:"))


def _above(statement: cst.CSTNode) -> Sequence[cst.EmptyLine]:
    return getattr(statement, "leading_lines", ())
