"""The names of a module, a class body or a function, resolved when they are first asked for."""

from __future__ import annotations

import ast
import bisect
import builtins
import sys
from collections.abc import Iterable, Iterator, Set
from typing import Any, NamedTuple

from lint_rules.finding import Span
from lint_rules.models.libraries import LENIENT_PACKAGES
from lint_rules.semantic import bindings
from lint_rules.semantic.cycles import Solver
from lint_rules.semantic.environment import Environment, Version
from lint_rules.semantic.origins import Origins
from lint_rules.semantic.symbols import External, Symbol, attribute_of
from lint_rules.syntax.blocks import Block, Sieve
from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.search import BEFORE_STAR, WORD_START, Context
from lint_rules.syntax.text import MAX_SEARCHES, Source
from lint_rules.syntax.trees import dotted_name, mangle, walk

MAX_LAZY_STAR_IMPORTS = 8  # searched among those that are only there for type checkers
_MANY_BLOCKS = 150
END = 1 << 30  # a row after every statement


class Module:
    """A file, as its scopes see it. `module.py` follows its imports."""

    source: Source
    qualified_name: str
    environment: Environment
    is_library: bool
    is_package: bool
    takes_shortcuts: bool
    scope: Scope
    solver: Solver
    origins: Origins
    memo: dict[Any, Any]  # what has been worked out about it

    def attribute(self, name: str) -> Symbol:
        raise NotImplementedError

    def define(self, block: Block, scope: Scope) -> Definition:
        raise NotImplementedError

    def imported(self, statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> Symbol:
        raise NotImplementedError

    def package(self, level: int) -> Symbol:
        """What a relative import with so many dots starts from."""
        raise NotImplementedError

    def import_star(self, statement: ast.ImportFrom, name: str) -> Symbol:
        """What `from ... import *` binds the name to, if anything."""
        raise NotImplementedError

    def words_behind(self, statement: ast.ImportFrom) -> set[str] | None:
        """Words among which are all that a star import of that module brings, if text can tell."""
        raise NotImplementedError

    def settle(self, symbol: Symbol) -> Symbol:
        """Look for an external symbol in the models, and then in the libraries as text."""
        raise NotImplementedError

    def note_stop(self, reason: str) -> None:
        """For `--verbose`: an analysis that is about no class has given up."""
        self.memo.setdefault(Module.note_stop, {})[reason] = None

    @property
    def stops(self) -> list[str]:
        return list(self.memo.get(Module.note_stop, ()))

    def may_hold(self, word: str, context: Context | None = None) -> bool:
        """False if its code surely lacks the word, or has it nowhere that `context` matches."""
        return not self.takes_shortcuts or self.source.may_hold(word, context)

    def named(self, words: frozenset[str]) -> Set[str]:
        """Those of the words that its code may hold whole."""
        return self.source.entry.named(words) if self.takes_shortcuts else words

    def span(self, node: ast.expr | ast.stmt) -> Span:
        end = node.end_lineno or node.lineno, node.end_col_offset or node.col_offset
        return self.source.span(node.lineno, node.col_offset, *end)

    def header(self, node: ast.expr | ast.stmt) -> Span:
        """The first line of a definition."""
        span = self.span(node)
        end = len(self.source.line(span.row).rstrip()) + 1
        return span._replace(end_row=span.row, end_column=end)

    def quote(self, node: ast.expr | ast.stmt, most: int = 60) -> str:
        """A node's source, on one short line."""
        span = self.span(node)
        text = self.source.line(span.row)[span.column - 1 :]
        is_whole = span.row == span.end_row
        text = text[: span.end_column - span.column] if is_whole else f"{text.rstrip()}..."
        return text if len(text) <= most else f"{text[: most - 3]}..."

    def unalias(self, dotted: str) -> str:
        """A name as it would be spelled if no import at the top of the file had an `as`."""
        first, dot, rest = dotted.partition(".")
        return f"{self.aliases.get(first, first)}{dot}{rest}"

    def spellings(self, *words: str) -> list[str]:
        """Those words, and the names that imports at the top of the file give them."""
        return [*words, *(alias for alias, name in self.aliases.items() if name in words)]

    @lazy
    def aliases(self) -> dict[str, str]:
        simple = (block for block, _ in self.scope.blocks if block.keyword in ("", "import"))
        imports = (block for block in simple if block.keyword or block.mentions(";"))
        renaming = (block for block in imports if block.mentions("as", WORD_START))
        nodes = (node for block in renaming for node in block.binders)
        named = (node.names for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
        return {alias.asname: alias.name for names in named for alias in names if alias.asname}


class Definition:
    """A class or a function in source."""

    is_class = False

    def __init__(self, block: Block, scope: Scope) -> None:
        self.block = block
        self.scope = scope
        self.module = scope.module
        self.name = block.name
        self.memo: dict[Any, Any] = {}  # what has been worked out about it
        self.symbol: str = f"{scope.owner.symbol}.{block.name}" if scope.owner else block.name
        self.qualified_name = f"{scope.module.qualified_name}.{self.symbol}"

    def attribute(self, name: str) -> Symbol:
        return None

    def release(self) -> None:
        if body := vars(self).pop("body", None):
            for definition in body.defined.values():
                definition.release()
            body.defined.clear()
        self.block.release()
        self.memo = {key: self.memo[key] for key in self.memo.keys() & {"family"}}

    @property
    def is_local(self) -> bool:
        owner = self.scope.owner
        return owner is not None and (not owner.is_class or owner.is_local)

    @property
    def exists(self) -> bool:
        """False if the branch that defines it never runs."""
        branch = self.scope.branch_at(self.block.row)
        return branch is None or branch.runs is not False

    @lazy
    def target(self) -> Version:
        """The oldest supported Python on which it exists."""
        return self.scope.version_at(self.block.row)

    @lazy
    def body(self) -> Scope:
        return Scope(self.module, self.block.body, self)

    @lazy
    def parameters(self) -> list[str]:
        return []

    @lazy
    def decorator_names(self) -> list[str]:
        return [self.module.unalias(name) for name in self.block.decorator_names]


class Assigned(NamedTuple):
    """A name bound to an expression that is no plain alias."""

    name: str
    value: ast.expr
    scope: Scope
    row: int

    @property
    def qualified_name(self) -> str:
        return ""

    def attribute(self, name: str) -> Symbol:
        return None


class Binding(NamedTuple):
    symbol: Symbol
    row: int
    is_import: bool = False


class Scope:
    def __init__(self, module: Module, blocks: list[Block], owner: Definition | None) -> None:
        self.module = module
        self.owner = owner
        self.is_class: bool = owner is not None and owner.is_class
        self.blocks = list(bindings.flatten(blocks, self))
        self.defined: dict[Block, Definition] = {}
        self.memo: dict[Any, Any] = {}  # what has been worked out about it
        self._searched: dict[tuple[str, Context | None], list[int]] = {}
        self._bound: dict[Any, Binding | None] = {}
        self._final: dict[Any, Symbol] = {}  # what names mean once the whole scope has run

    def dispose(self) -> None:
        for definition in self.defined.values():
            if body := vars(definition).get("body"):
                body.dispose()
            vars(definition).clear()
        vars(self).clear()

    @property
    def target(self) -> Version:
        return self.owner.target if self.owner else self.module.environment.target

    def version_at(self, row: int) -> Version:
        """The oldest supported Python that gets to a row."""
        branch = None if row == END else self.branch_at(row)
        return (branch and branch.since) or self.target

    def branch_at(self, row: int) -> bindings.Branch | None:
        place = bisect.bisect_right(self._rows, row)
        return self.blocks[place - 1][1] if place else None

    def blocks_with(self, *words: str, context: Context | None = None) -> list[bindings.Placed]:
        """Those that may mention one of the words, in source order."""
        if len(words) == 1:
            return [self.blocks[index] for index in self._indexes_with(words[0], context)]
        indexes = {index for word in words for index in self._indexes_with(word, context)}
        return [self.blocks[index] for index in sorted(indexes)]

    def _indexes_with(self, word: str, context: Context | None) -> list[int]:
        if (found := self._searched.get((word, context))) is None:
            is_long = len(self.blocks) > _MANY_BLOCKS and self.module.takes_shortcuts
            if is_long and len(self._searched) > MAX_SEARCHES and word.isascii() and word:
                near = self._indexes_near(self.module.source.rows_with(word))
                found = [index for index in near if self.blocks[index][0].mentions(word, context)]
            else:
                found = self._sieve(word, context) if self.blocks else []
            self._searched[word, context] = found
        return found

    @lazy
    def _sieve(self) -> Sieve:
        blocks = [block for block, _ in self.blocks]
        return blocks[0].sieve(blocks)

    def _indexes_near(self, rows: Iterable[int]) -> list[int]:
        near: set[int] = set()
        for row in rows:
            first, last = bisect.bisect_left(self._rows, row), bisect.bisect_right(self._rows, row)
            near.update(range(max(first - 1, 0), last))  # past its end, that is only the last
        return sorted(near)

    @lazy
    def _rows(self) -> list[int]:
        return [block.row for block, _ in self.blocks]

    def unalias(self, dotted: str) -> str:
        return self.module.unalias(dotted)

    def mangle(self, name: str) -> str:
        """What an attribute's name means here."""
        cls = self.enclosing_class if name.startswith("__") else None
        return mangle(name, cls.name) if cls else name

    @lazy
    def enclosing_class(self) -> Definition | None:
        return self.owner if self.is_class or not self.owner else self.owner.scope.enclosing_class

    @lazy
    def index(self) -> bindings.Index:
        return bindings.Index(self.blocks)

    @property
    def words(self) -> Iterable[str]:
        """The names that it binds or annotates, among a few other words."""
        return self.index.by_word

    def statements_about(self, name: str) -> Iterator[ast.stmt]:
        """The statements that assign to the name, or only annotate it."""
        for block, _ in self.index[name]:
            for node in () if block.keyword else block.statements:
                targets = getattr(node, "targets", None) or [getattr(node, "target", node)]
                if not isinstance(node, ast.Delete) and name in map(dotted_name, targets):
                    yield node

    def define(self, block: Block) -> Definition:
        if block not in self.defined:
            self.defined[block] = self.module.define(block, self)
        return self.defined[block]

    def definitions(self, keyword: str) -> Iterator[Definition]:
        """Its own classes or functions, but for those that never come to exist."""
        for block, branch in self.blocks:
            if block.keyword == keyword and (branch is None or branch.runs is not False):
                yield self.define(block)

    def classes(self) -> Iterator[Definition]:
        """Every class in it, at any depth, in source order."""
        for block, branch in self.blocks:
            is_wanted = block.keyword == "class" or (block.name and block.may_hold_classes)
            if is_wanted and (branch is None or branch.since):
                if block.keyword == "class":
                    yield self.define(block)
                if block.may_hold_classes:
                    yield from self.define(block).body.classes()

    def resolve(self, node: ast.expr, before: int = END) -> Symbol:
        """What a chain of names stands for just before a row. `Base[T]` stands for `Base`."""
        while isinstance(node, ast.Subscript):
            node = node.value
        name = dotted_name(node)
        return self.resolve_name(name, before) if name else None

    def resolve_name(self, dotted: str, before: int = END) -> Symbol:
        first, *attributes = dotted.split(".")
        return attribute_of(self.lookup(first, before), *attributes)

    def lookup(self, name: str, before: int = END) -> Symbol:
        if before != END:
            is_final = not self.owner and not self._star_imports[True]
            is_final = is_final and self.version_at(before) == self.target
            if not is_final or any(block.row >= before for block, _ in self.index[name][-1:]):
                return self._lookup(name, before)
        if name in self._final:
            return self._final[name]
        return self.module.solver.solve(self._final, name, lambda: self._lookup(name, END), None)

    def _lookup(self, name: str, before: int) -> Symbol:
        scope, version = self, self.version_at(before)
        while (found := scope.own(name, before, version)) is None:
            if scope.owner is None:
                return External(f"builtins.{name}") if hasattr(builtins, name) else None
            # A class body runs where it stands, and a function once all around it is bound.
            before = scope.owner.block.row if scope.is_class and before != END else END
            scope = scope.owner.scope
            while scope.owner and scope.is_class:
                scope = scope.owner.scope
        return found.symbol

    def own(self, name: str, before: int = END, version: Version | None = None) -> Binding | None:
        """The binding that this scope itself gives the name."""
        usual: list[Binding] = []
        fallbacks: list[Binding] = []
        for block, branch in reversed(self.index[name]):
            if block.row >= before:
                continue
            runs = True if branch is None else branch.runs_on(version or self.target)
            if runs is False:
                continue
            if (binding := self._binding(block, name)) is not None:
                (fallbacks if branch and branch.is_handler else usual).append(binding)
                if runs:
                    break
        else:
            if self.owner and name in self.owner.parameters:
                return Binding(None, self.owner.block.row)
        named = usual + fallbacks
        if self._star_imports[True]:
            rows = range(named[0].row if named else 0, before)
            if starred := self._from_star_import(name, rows):
                return starred
        return self._choose(usual, fallbacks) if len(named) > 1 else next(iter(named), None)

    def binders(self, name: str) -> list[bindings.Placed]:
        """The blocks that bind the name. The index may list others too."""
        return [placed for placed in self.index[name] if self._binding(placed[0], name)]

    def for_type_checkers(self, name: str) -> Binding | None:
        """An import that never runs. A package that loads its modules lazily declares them so."""
        imports = (block for block, _ in self.index[name] if block.keyword == "import")
        named = next(filter(None, (self._binding(block, name) for block in imports)), None)
        return named or self._from_star_import(name, run=False)

    def _choose(self, usual: list[Binding], fallbacks: list[Binding]) -> Binding:
        """One of several bindings. An import that cannot be found yields to one that can."""
        candidates = usual + fallbacks
        otherwise = usual[0] if len(usual) == 1 else Binding(None, candidates[0].row)
        if self.is_class and all(isinstance(binding.symbol, Definition) for binding in candidates):
            return otherwise
        settled = [self.module.settle(binding.symbol) for binding in candidates]
        is_absent = (
            isinstance(first := settled[0], External)
            and first.qualified_name.partition(".")[0] not in LENIENT_PACKAGES
        )
        if len(usual) == 1 and not is_absent:
            return usual[0]
        imported = all(binding.is_import for binding in candidates)
        viable = [symbol for symbol in settled if not (imported and isinstance(symbol, External))]
        if imported:  # an optional package changes no finding by being installed
            viable = [symbol for symbol in viable if not self._is_installed(symbol)] or viable
        is_agreed = viable and all(symbol == viable[0] for symbol in viable)
        return candidates[settled.index(viable[0])] if is_agreed else otherwise

    @staticmethod
    def _is_installed(symbol: Symbol) -> bool:
        """Whether it is source from a library other than the standard one."""
        if not isinstance(symbol, Definition) or not symbol.module.is_library:
            return False
        return symbol.qualified_name.partition(".")[0] not in sys.stdlib_module_names

    def _from_star_import(
        self, name: str, rows: range = range(END), run: bool = True
    ) -> Binding | None:
        blocks = (
            self._star_imports[True] if run else self._star_imports[False][:MAX_LAZY_STAR_IMPORTS]
        )
        if len(blocks) > MAX_LAZY_STAR_IMPORTS and self.module.takes_shortcuts and name.isascii():
            by_word = self._star_imports_by_word
            blocks = sorted({*by_word.get(name, ()), *by_word[""]}, key=lambda block: -block.row)
        for block in blocks:
            if block.row in rows and (binding := self._binding(block, name, star=True)):
                return binding
        return None

    @property
    def has_star_imports(self) -> bool:
        return bool(self._star_imports[True])

    @lazy
    def _star_imports_by_word(self) -> dict[str, list[Block]]:
        """The star imports that may bring each name. Those under "" may bring any."""
        found: dict[str, list[Block]] = {"": []}
        for block in self._star_imports[True]:
            for statement in (node for node in block.binders if isinstance(node, ast.ImportFrom)):
                for word in self.module.words_behind(statement) or [""]:
                    found.setdefault(word, []).append(block)
        return found

    @lazy
    def _star_imports(self) -> dict[bool, list[Block]]:
        """Those that run and those that do not, the last first."""
        found: dict[bool, list[Block]] = {True: [], False: []}
        for block, branch in reversed(self.index.starred if self.owner is None else ()):
            if block.mentions("import", BEFORE_STAR):
                aliases = (alias for node in block.binders for alias in getattr(node, "names", ()))
                if any(getattr(alias, "name", "") == "*" for alias in aliases):
                    found[branch is None or branch.runs is not False].append(block)
        return found

    def _binding(self, block: Block, name: str, star: bool = False) -> Binding | None:
        if block.name:
            return Binding(self.define(block), block.row)
        if (key := (block, name, star)) in self._bound:
            return self._bound[key]

        def bind() -> Binding | None:
            found = [self._bind(statement, name, block.row, star) for statement in block.binders]
            return next(filter(None, reversed(found)), None)

        # In an import cycle, a statement that is met again has not bound the name yet.
        return self.module.solver.solve(self._bound, key, bind, None)

    def _bind(self, statement: ast.stmt, name: str, row: int, star: bool) -> Binding | None:
        match statement:
            case ast.ImportFrom(names=[ast.alias(name="*")]) if star:
                symbol = self.module.import_star(statement, name)
                return None if symbol is None else Binding(symbol, row)
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                for alias in reversed(aliases):
                    if not star and (alias.asname or alias.name.partition(".")[0]) == name:
                        return Binding(self.module.imported(statement, alias), row, is_import=True)
            case ast.Assign(targets=targets, value=value):
                return self._assign(targets, value, name, row)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                return self._assign([target], value, name, row)
            case ast.AugAssign(target=target) | ast.For(target=target):
                return self._assign([target], None, name, row)
            case ast.With(items=items):
                targets = [item.optional_vars for item in items if item.optional_vars]
                return self._assign(targets, None, name, row)
        return None

    def _assign(
        self, targets: list[ast.expr], value: ast.expr | None, name: str, row: int
    ) -> Binding | None:
        if value is not None and name in map(dotted_name, targets):
            is_rebound = dotted_name(getattr(value, "value", value)).partition(".")[0] == name
            aliased = self.resolve(value, row + (not is_rebound))  # after `import m;` too
            is_item = isinstance(value, ast.Subscript) and isinstance(aliased, Assigned | Module)
            is_alias = aliased is not None and not is_item
            return Binding(aliased if is_alias else Assigned(name, value, self, row), row)
        names = (node for target in targets for node in walk(target) if isinstance(node, ast.Name))
        is_bound = any(node.id == name and isinstance(node.ctx, ast.Store) for node in names)
        return Binding(None, row) if is_bound else None
