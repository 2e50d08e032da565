"""Blocks: a file's statements as the model sees them, and how to get them from a syntax tree."""

import ast
from collections.abc import Callable, Iterator

from lint_rules.syntax.headers import Bases
from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.search import Context
from lint_rules.syntax.text import Source
from lint_rules.syntax.trees import dotted_name, parse_source, walk

Sieve = Callable[[str, Context | None], list[int]]
"""Gives the indexes of the blocks that may mention a word."""


class OutlineError(Exception):
    """The outline of a file does not add up, so the file has to be parsed whole."""

    def __init__(self, path: str = "") -> None:
        self.path = path


class Block:
    """A simple statement, a definition, or one clause of a compound statement."""

    keyword: str  # "class", "def", "import", a clause's keyword, or "" for any other statement
    name: str  # of a class or def
    row: int

    def mentions(self, word: str, context: Context | None = None) -> bool:
        """False if its code surely lacks the word, or has it nowhere that `context` matches.

        True tells nothing, as a comment may hold the word. A clause answers for its header.
        """
        return True

    def sieve(self, blocks: list["Block"]) -> Sieve:
        """For the blocks of a scope, in source order, of which this is the first."""
        return lambda word, context: [
            index for index, block in enumerate(blocks) if block.mentions(word, context)
        ]

    def release(self) -> None:
        """Drops what can be parsed again."""

    def words_among(self, words: set[str]) -> set[str]:
        """Those of many words that a definition may hold."""
        return set(filter(self.mentions, words))

    @property
    def targets(self) -> str:
        """Text that holds, among other words, each name and `.attribute` that it assigns."""
        raise NotImplementedError

    @property
    def body(self) -> list["Block"]:
        raise NotImplementedError

    @property
    def statements(self) -> list[ast.stmt]:
        """The trees of a definition, a loop or a simple statement: `a = 1; b = 2` has two."""
        raise NotImplementedError

    @property
    def head(self) -> ast.stmt:
        """The tree of a definition or of a clause with an expression. Its body may be left out."""
        raise NotImplementedError

    @property
    def binders(self) -> list[ast.stmt]:
        """The statements in which it binds names. Their rows are not to be relied on."""
        return [self.head] if self.keyword in ("for", "with") else self.statements

    @property
    def parts(self) -> list[ast.AST]:
        """The code of a simple statement, or that in a clause's header."""
        if self.keyword not in ("if", "elif", "while", "for", "with"):
            return list(self.statements) if self.keyword in ("", "import") else []
        children = ast.iter_child_nodes(self.head)
        return [child for child in children if not isinstance(child, ast.stmt)]

    @lazy
    def plain_bases(self) -> Bases:
        """A class's bases if they are all dotted names and can be told without parsing."""
        return None

    @property
    def decorator_names(self) -> list[str]:
        """The dotted name with which each decorator begins."""
        decorators = getattr(self.head, "decorator_list", ())
        return [
            dotted_name(decorator.func if isinstance(decorator, ast.Call) else decorator)
            for decorator in decorators
        ]

    @property
    def first_parameter(self) -> str:
        """Of a function: the one that takes a method's object."""
        signature = getattr(self.head, "args", None)
        listed = (*signature.posonlyargs, *signature.args) if signature else ()
        return listed[0].arg if listed else ""

    @property
    def may_hold_classes(self) -> bool:
        return True

    @property
    def may_nest_definitions(self) -> bool:
        """False if no function in it, or it itself, defines a function or a class."""
        return True

    @lazy
    def attributes(self) -> set[str] | None:
        """Words among which are all that a method uses on `self`, if text can tell."""
        return None


class ParsedBlock(Block):
    """Without a source it rules nothing out."""

    def __init__(
        self, source: Source | None, keyword: str, node: ast.stmt, body: list[ast.stmt]
    ) -> None:
        self.keyword = keyword
        self.name = getattr(node, "name", "") if keyword in ("class", "def") else ""
        self.row = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        self._source = source
        self._node = node
        self._body = body

    def mentions(self, word: str, context: Context | None = None) -> bool:
        # Python normalizes a name beyond ASCII, so it may be spelled otherwise.
        return not self._text or not word.isascii() or word in self._text

    @lazy
    def _text(self) -> str:
        rows = range(self.row, (self._node.end_lineno or self.row) + 1)
        return "\n".join(map(self._source.line, rows)) + "\n" if self._source else ""

    @property
    def targets(self) -> str:
        match self._node if self.keyword in ("", "import", "for", "with") else None:
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                return " ".join(alias.asname or alias.name for alias in aliases)
            case ast.Assign(targets=targets):
                parts: list[ast.AST] = [*targets]
            case ast.AnnAssign(target=target) | ast.AugAssign(target=target):
                parts = [target]
            case ast.For() | ast.With():
                parts = self.parts
            case _:
                return ""
        nodes = (node for part in parts for node in walk(part))
        return " ".join(
            getattr(node, "id", None) or f".{getattr(node, 'attr', '')}" for node in nodes
        )

    @lazy
    def body(self) -> list[Block]:
        return _blocks(self._source, self._body)

    @property
    def statements(self) -> list[ast.stmt]:
        return [self._node]

    @property
    def head(self) -> ast.stmt:
        return self._node


def parsed_blocks(source: Source, plain: bool = False) -> list[Block]:
    return _blocks(None if plain else source, parse_source(source).body)


def _blocks(source: Source | None, nodes: list[ast.stmt]) -> list[Block]:
    return [ParsedBlock(source, *clause) for node in nodes for clause in _clauses(node)]


def _clauses(node: ast.stmt) -> Iterator[tuple[str, ast.stmt, list[ast.stmt]]]:
    match node:
        case ast.ClassDef():
            yield "class", node, node.body
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            yield "def", node, node.body
        case ast.Import() | ast.ImportFrom():
            yield "import", node, []
        case ast.If():
            yield "if", node, node.body
            while len(node.orelse) == 1 and isinstance(following := node.orelse[0], ast.If):
                node = following
                yield "elif", node, node.body
        case ast.Try() | ast.TryStar():
            yield "try", node, node.body
            yield from (("except", handler.body[0], handler.body) for handler in node.handlers)
        case ast.For() | ast.AsyncFor():
            yield "for", node, node.body
        case ast.While():
            yield "while", node, node.body
        case ast.With() | ast.AsyncWith():
            yield "with", node, node.body
        case ast.Match():
            yield from (("case", case.body[0], case.body) for case in node.cases)
        case _:
            yield "", node, []
    for keyword, field in ("else", "orelse"), ("finally", "finalbody"):
        if body := getattr(node, field, None):
            yield keyword, body[0], body
