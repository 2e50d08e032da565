"""Reorders the bases of a class. The layout stays, and comments travel with their base."""

from typing import Any

import libcst as cst

from lint_rules.fixes import Refused

Gap = cst.BaseParenthesizableWhitespace


def promote(order: list[int], base: int, target: int) -> list[int]:
    """The order with one base in front of another. Both are given by their first places."""
    rest = [index for index in order if index != base]
    if target not in rest:
        raise Refused("there is no such base to go in front of")
    rest.insert(rest.index(target), base)
    return rest


def reorder(node: cst.ClassDef, order: list[int]) -> cst.ClassDef:
    moves = {place: base for place, base in enumerate(order) if place != base}
    if not moves:
        return node
    gaps = _gaps(node)
    # A comment belongs to a base only if the base has its line to itself.
    if all(isinstance(gaps[place], cst.ParenthesizedWhitespace) for place in moves):
        for place, base in moves.items():
            gaps[place] = gaps[place].with_changes(empty_lines=_gaps(node)[base].empty_lines)
    node = _move_trailing_comments(_with_gaps(node, gaps), moves)
    bases = zip(node.bases, [node.bases[base] for base in order], strict=True)
    return node.with_changes(
        bases=[slot.with_changes(value=base.value, star=base.star) for slot, base in bases]
    )


def _move_trailing_comments(node: cst.ClassDef, moves: dict[int, int]) -> cst.ClassDef:
    gaps = _gaps(node)
    beside = {place: getattr(gaps[place + 1], "first_line", None) for place in moves}
    last = len(node.bases) - 1
    shares_colon = last in moves and not beside[last] and not node.keywords
    if shares_colon and isinstance(gaps[last], cst.ParenthesizedWhitespace):  # `Last):  # comment`
        beside[last] = getattr(node.body, "header", None)
    if not all(beside.values()):
        return node
    for place, base in moves.items():
        if place == last and shares_colon:
            node = node.with_changes(body=node.body.with_changes(header=beside[base]))
        else:
            gaps[place + 1] = gaps[place + 1].with_changes(first_line=beside[base])
    return _with_gaps(node, gaps)


def _gaps(node: cst.ClassDef) -> list[Any]:
    """The whitespace before the first base, and after each."""
    assert isinstance(node.lpar, cst.LeftParen) and isinstance(node.rpar, cst.RightParen)
    closing = node.rpar.whitespace_before
    after = [
        base.comma.whitespace_after if isinstance(base.comma, cst.Comma) else closing
        for base in node.bases
    ]
    return [node.lpar.whitespace_after, *after]


def _with_gaps(node: cst.ClassDef, gaps: list[Gap]) -> cst.ClassDef:
    bases = [
        base.with_changes(comma=base.comma.with_changes(whitespace_after=gap))
        if isinstance(base.comma, cst.Comma)
        else base
        for base, gap in zip(node.bases, gaps[1:], strict=True)
    ]
    rpar = node.rpar if isinstance(bases[-1].comma, cst.Comma) else cst.RightParen(gaps[-1])
    return node.with_changes(lpar=cst.LeftParen(gaps[0]), bases=bases, rpar=rpar)
