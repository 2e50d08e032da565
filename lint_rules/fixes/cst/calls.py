"""Adds an argument to a call."""

import libcst as cst


def with_argument(call: cst.Call, code: str) -> cst.Call:
    """It follows the last one on its line, and takes over the comma and the comment there."""
    (new,) = cst.ensure_type(cst.parse_expression(f"call({code})"), cst.Call).args
    if not call.args:
        return call.with_changes(args=[new])
    *others, last = call.args
    new = new.with_changes(comma=last.comma, whitespace_after_arg=last.whitespace_after_arg)
    value = last.value
    if isinstance(value, cst.GeneratorExp) and not value.lpar:
        value = value.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
    last = last.with_changes(
        value=value, comma=cst.MaybeSentinel.DEFAULT, whitespace_after_arg=cst.SimpleWhitespace("")
    )
    return call.with_changes(args=[*others, last, new])
