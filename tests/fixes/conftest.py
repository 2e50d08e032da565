import ast

import pytest

from lint_rules.finding import Edit, Finding, Fix
from lint_rules.fixes.verification import fix_file
from lint_rules.syntax.text import Source, decode

PATH = "/project/module.py"


@pytest.fixture
def edited():
    """edited(code, (action, target, new code), ...) is one fix's result, or None if it is refused.

    The target is the first node whose unparsed text begins so. Any change cures the finding.
    """

    def apply(code, *requests):
        content = code if isinstance(code, bytes) else code.encode()
        source = Source(PATH, decode(PATH, content))
        edits = tuple(
            Edit(action, span_of(source, action, target), new) for action, target, new in requests
        )
        finding = Finding("LW101", "name", "message", edits[0].span, fix=Fix("fix", True, edits))
        result = fix_file(
            PATH, content, lambda new: [finding] if new == content else [], unsafe=False
        )
        assert result.error is None
        if not result.fixed:
            assert (result.content, list(result.refused)) == (content, [finding])
            return None
        return result.content if isinstance(code, bytes) else result.content.decode()

    return apply


def span_of(source, action, target):
    for node in ast.walk(ast.parse(source.text)):
        if action in ("replace", "pass", "promote"):
            found = isinstance(node, ast.expr) and ast.unparse(node) == target
        else:
            lines = ast.unparse(node).strip().splitlines() if isinstance(node, ast.stmt) else []
            found = (
                next((line for line in lines if not line.startswith("@")), "")
                .removeprefix("async ")
                .startswith(target)
            )
        if found:
            return source.span(node.lineno, node.col_offset, node.end_lineno, node.end_col_offset)
    raise LookupError(target)
