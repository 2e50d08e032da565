"""Which statements of a scope may bind a name, and whether they run."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from lint_rules.semantic.environment import Version
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.search import WORD_START, occurs, words_in
from lint_rules.syntax.trees import dotted_name

_MAX_SEARCHES = 12  # most scopes are asked for too few names for a table of words to pay
_LATER_VERSIONS = 12
_KNOWN_FLAGS = {"TYPE_CHECKING": False, "MYPY": False, "PY2": False, "PY3": True}
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


class Host(Protocol):
    """The scope that a clause stands in."""

    @property
    def target(self) -> Version: ...

    def unalias(self, dotted: str) -> str: ...


class Branch:
    """A clause, with the clause before it in its statement and the clause around it."""

    def __init__(
        self, clause: Block, previous: Branch | None, outer: Branch | None, host: Host
    ) -> None:
        self.clause = clause
        self._host = host
        self._runs: dict[Version, bool | None] = {}
        self.previous = previous
        self.outer = outer
        self.statement: str = previous.statement if previous else clause.keyword
        self.is_handler: bool = clause.keyword == "except" or (
            outer is not None and outer.is_handler
        )

    @lazy
    def runs(self) -> bool | None:
        """On the target version. None when that is only known at run time."""
        return self.runs_on(self._host.target)

    @lazy
    def since(self) -> Version | None:
        """The oldest supported Python on which it may run."""
        major, oldest = self._host.target
        versions = ((major, minor) for minor in range(oldest, oldest + _LATER_VERSIONS))
        return next((version for version in versions if self.runs_on(version) is not False), None)

    def runs_on(self, version: Version) -> bool | None:
        if version not in self._runs:
            self._runs[version] = self._work_out(version)
        return self._runs[version]

    def _work_out(self, version: Version) -> bool | None:
        conditions = [self.outer.runs_on(version) if self.outer else True]
        if self.statement == "if":
            conditions.append(self._test(version))
            earlier = self.previous
            while earlier:
                conditions.append(None if (test := earlier._test(version)) is None else not test)
                earlier = earlier.previous
        elif self.statement not in ("try", "with") or self.is_handler:
            conditions.append(None)
        return False if False in conditions else None if None in conditions else True

    def _test(self, version: Version) -> bool | None:
        if self.clause.keyword == "else":
            return True
        head = self.clause.head
        return _decide(head.test, self._host, version) if isinstance(head, ast.If) else None


Placed = tuple[Block, Branch | None]


def flatten(blocks: list[Block], host: Host, outer: Branch | None = None) -> Iterator[Placed]:
    """Every block of a scope in source order, those inside its clauses too."""
    previous = None
    for block in blocks:
        yield block, outer
        if block.keyword not in ("", "import", "def", "class"):
            follows = block.keyword in ("elif", "else", "except", "finally")
            previous = Branch(block, previous if follows else None, outer, host)
            yield from flatten(block.body, host, previous)


class Index:
    """For a name, the blocks that may bind it. Their trees have the last word."""

    def __init__(self, blocks: list[Placed]) -> None:
        self._blocks = blocks
        self._texts = [block.name or block.targets for block, _ in blocks]
        self._searched: dict[str, list[Placed]] = {}

    def __getitem__(self, name: str) -> list[Placed]:
        if name not in self._searched:
            if len(self._searched) > _MAX_SEARCHES or not name:
                return self.by_word.get(name, [])
            pairs = zip(self._texts, self._blocks, strict=True)
            self._searched[name] = [
                at for text, at in pairs if name in text and _has_word(text, name)
            ]
        return self._searched[name]

    @property
    def starred(self) -> list[Placed]:
        """Blocks among which are all the star imports."""
        return [at for text, at in zip(self._texts, self._blocks, strict=True) if "*" in text]

    @lazy
    def by_word(self) -> dict[str, list[Placed]]:
        found: dict[str, list[Placed]] = {}
        for text, placed in zip(self._texts, self._blocks, strict=True):
            for word in (text,) if placed[0].name else dict.fromkeys(words_in(text)):
                found.setdefault(word, []).append(placed)
        return found


def _has_word(text: str, word: str) -> bool:
    return text == word or occurs(word, WORD_START, text, 0, len(text))


def _decide(test: ast.expr, host: Host, version: Version) -> bool | None:
    match test:
        case ast.Constant(value=value):
            return bool(value)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return _KNOWN_FLAGS.get(host.unalias(name))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            inner = _decide(operand, host, version)
            return None if inner is None else not inner
        case ast.BoolOp(op=op, values=values):
            decisive, parts = (
                isinstance(op, ast.Or),
                [_decide(value, host, version) for value in values],
            )
            return decisive if decisive in parts else None if None in parts else not decisive
        case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in _COMPARISONS:
            try:
                return _COMPARISONS[type(op)](
                    _version(left, host, version), ast.literal_eval(right)
                )
            except (ValueError, TypeError, IndexError):
                return None
    return None


def _version(node: ast.expr, host: Host, version: Version) -> Any:
    match node:
        case ast.Subscript(value=value, slice=ast.Constant(value=int(position))):
            return _version(value, host, version)[position]
        case ast.Subscript(
            value=value, slice=ast.Slice(lower=None, upper=ast.Constant(value=int(length)))
        ):
            return _version(value, host, version)[:length]
        case ast.Attribute(value=value, attr="major" | "minor" as part):
            return _version(value, host, version)[part == "minor"]
    if host.unalias(dotted_name(node)) not in ("sys.version_info", "version_info"):
        raise ValueError(node)
    return (*version, 0)
