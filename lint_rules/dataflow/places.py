"""Places in a scope, and tables of what stands there. Each table is made in one pass."""

import ast
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, takewhile
from typing import Any, NamedTuple

from lint_rules.models.sink_models import SinkModel
from lint_rules.semantic import usage
from lint_rules.semantic.bindings import Branch
from lint_rules.semantic.classes import classes_in
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import CALLED_OR_GIVEN, WORD_START, Context
from lint_rules.syntax.trees import last_name, walk

_MAX_WORDS = 40  # to search each block for more would cost more than to parse it


class Place(NamedTuple):
    """A simple statement, or a part of a clause's header."""

    scope: Scope
    part: ast.AST
    block: Block
    branch: Branch | None

    @property
    def clauses(self) -> Iterator[Block]:
        """Those around it, from the inside out."""
        branch = self.branch
        while branch:
            yield branch.clause
            branch = branch.outer

    def precedes(self, other: "Place") -> bool:
        """In the text, where the two may share a line."""
        return self._start < other._start

    @property
    def _start(self) -> tuple[int, int, int]:
        node = self.part.context_expr if isinstance(self.part, ast.withitem) else self.part
        return self.block.row, getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


class Test(NamedTuple):
    """A condition, and how it has to come out. None if that cannot be told."""

    node: ast.expr
    outcome: bool | None
    place: Place
    calls: tuple[Any, ...] = ()  # as an expression's
    is_arrival: bool = False  # it stands for all those that lead to its place
    is_sieve: bool = False  # it looks at the very argument whose way it decides


Tests = frozenset[Test]


def places_with(
    scope: Scope, *words: str, nested: bool = True, context: Context = WORD_START
) -> Iterator[Place]:
    """Those that can run and may hold one of the words. With no word, all that can run."""
    words = words if len(words) <= _MAX_WORDS else ()
    for block, branch in scope.blocks_with(*words, context=context) if words else scope.blocks:
        if (nested or not block.name) and (branch is None or branch.runs is not False):
            if block.name:
                held = (word for word in words if len(words) == 1 or block.mentions(word, context))
                yield from places_with(scope.define(block).body, *held, context=context)
            else:
                yield from (Place(scope, part, block, branch) for part in block.parts)


def calls_with(scope: Scope, words: Collection[str]) -> Iterator[tuple[ast.Call, Place]]:
    """The calls, at any depth, that have one of the words for a last name or a keyword.

    A call of such a call's result is one too.
    """
    for place in places_with(scope, *words, context=CALLED_OR_GIVEN) if words else ():
        for call in (node for node in walk(place.part) if isinstance(node, ast.Call)):
            called = call.func.func if isinstance(call.func, ast.Call) else call.func
            if last_name(called) in words or any(given.arg in words for given in call.keywords):
                yield call, place


def spellings(module: Module, *words: str) -> set[str]:
    """Those of the words that it may hold, and the names under which it imports them."""
    held = set(filter(module.may_hold, words))
    renamed = held & module.source.entry.renamed if module.takes_shortcuts else held
    aliases = _aliases(module, *sorted(renamed)) if renamed else ()
    return held | {alias.asname for alias in aliases if alias.asname and alias.name in held}


@memoised
def _aliases(module: Module, *words: str) -> list[ast.alias]:
    """Among these are all that rename one of the words."""
    return [alias for node in _imports(module.scope, "as", words) for alias in node.names]


def _imports(
    scope: Scope, keyword: str, words: Iterable[str]
) -> Iterator[ast.Import | ast.ImportFrom]:
    """Those, at any depth, that may hold the keyword and one of the words."""
    for block, _ in scope.blocks_with(*words, context=WORD_START):
        if block.mentions("import", WORD_START) and block.mentions(keyword, WORD_START):
            if block.name:
                yield from _imports(scope.define(block).body, keyword, words)
            elif block.keyword in ("", "import"):
                yield from (
                    node for node in block.binders if isinstance(node, ast.Import | ast.ImportFrom)
                )


@memoised
def imports(module: Module, word: str) -> bool:
    """Whether it imports a module or a name that is spelled with the word, maybe through a star."""
    for node in _imports(module.scope, "import", [word]):
        dotted = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
        if word in ".".join(dotted).split("."):
            return True
    return module.scope.has_star_imports and names(module, word)


@memoised
def sinks_in_reach(module: Module) -> list[SinkModel]:
    """Those whose package it imports, and whose word it holds."""
    table = module.origins.sinks
    words = module.origins.digest(module.source).sink_words if module.takes_shortcuts else None
    if words is not None and not words:
        return []
    held = (sink for sink in table.rows if words is None or sink.word in words)
    return [sink for sink in held if _is_in_reach(module, sink)]


def _is_in_reach(module: Module, sink: SinkModel) -> bool:
    is_imported = sink.needs_no_import or any(imports(module, name) for name in sink.packages)
    return is_imported and (sink.is_spelled or names(module, sink.word))


@memoised
def names(module: Module, word: str) -> bool:
    """Whether its code uses or imports that name."""
    nodes = chain(usage.nodes_with(module, word, WORD_START), _in_bases(module, word))
    return module.may_hold(word) and any(
        word in (getattr(node, key, None) or "").split(".")
        for node in nodes
        if isinstance(node, ast.expr | ast.alias | ast.ImportFrom)
        for key in ("id", "attr", "name", "module")
    )


def _in_bases(module: Module, word: str) -> Iterator[ast.AST]:
    for cls in classes_in(module):
        for base in cls.head.bases if cls.block.mentions(word, WORD_START) else ():
            yield from walk(base)


@memoised
def inner_binders(module: Module, part: ast.AST) -> dict[ast.AST, ast.AST]:
    """For each name that reads a variable of a lambda, a comprehension or a `:=`, that node."""
    found: dict[ast.AST, ast.AST] = {}
    nodes = list(walk(part))
    for outer in part, *nodes:  # an inner binder comes later, and wins
        outside: set[ast.AST] = set()
        binders: dict[str, ast.AST] = {}
        if isinstance(outer, ast.Lambda):
            binders = {node.arg: outer for node in walk(outer.args) if isinstance(node, ast.arg)}
            outside = set(walk(outer.args))  # as the second `row` of `lambda row=row: ...` is
        elif loops := getattr(outer, "generators", None):
            binders = {last_name(node): loop for loop in loops for node in walk(loop.target)}
            outside = set(walk(loops[0].iter))
        if outer is part:
            binders |= {node.target.id: node for node in nodes if isinstance(node, ast.NamedExpr)}
        for node in walk(outer) if binders else ():
            if isinstance(node, ast.Name) and node.id in binders and node not in outside:
                found[node] = binders[node.id]
    return found


def test_of(clause: Block) -> ast.expr | None:
    return getattr(clause.head, "test", None) if clause.keyword in ("if", "elif") else None


def guards(place: Place) -> list[Test]:
    """The tests of the clauses around it. A loop is taken to go round."""
    found, branch = [], place.branch
    while branch:
        link: Branch | None = branch
        while link and branch.statement == "if":
            if test := test_of(link.clause):
                header = Place(place.scope, test, link.clause, link.outer)
                found.append(Test(test, link is branch, header))
            link = link.previous
        if branch.clause.keyword in ("except", "case"):
            found.append(Test(ast.Constant(...), None, place))
        branch = branch.outer
    return found


def guards_within(place: Place, node: ast.AST) -> list[Test]:
    """The tests in its own statement that decide whether a node is evaluated."""
    found: list[Test] = []
    for outer in walk(place.part):
        branches: list[tuple[ast.AST, ast.expr, bool | None]] = []
        match outer:
            case ast.IfExp(test, body, orelse):
                branches = [(body, test, True), (orelse, test, False)]
            case ast.BoolOp(operator, [first, *others]):
                branches = [(other, first, isinstance(operator, ast.And)) for other in others]
            case ast.Lambda(body=body):
                branches = [(body, outer, None)]
            case ast.expr(generators=loops):  # type: ignore[misc]
                branches = [(outer, test, None) for loop in loops for test in loop.ifs]
        found += (Test(test, way, place) for part, test, way in branches if node in walk(part))
    return found


def excludes(one: Iterable[Test], other: Iterable[Test]) -> bool:
    """Whether two places lie in different branches of one statement."""
    outcomes = {test.node: test.outcome for test in one}
    return any(outcomes.get(test.node, test.outcome) != test.outcome for test in other)


def tests_before(place: Place, variable: str = "") -> Iterator[ast.expr]:
    """Those that may decide whether it is reached: all, or those that read the variable."""
    module = place.scope.module
    yield from _tests_within(module, place.part).get(variable, ())
    earlier = _tests_of(module, place.scope).get(variable, ())
    end = getattr(place.part, "end_lineno", place.block.row)
    yield from takewhile(lambda test: test.lineno <= end, earlier)


@memoised
def _tests_of(module: Module, scope: Scope) -> dict[str, list[ast.expr]]:
    return _by_variable(filter(None, (test_of(block) for block, _ in scope.blocks)))


@memoised
def _tests_within(module: Module, part: ast.AST) -> dict[str, list[ast.expr]]:
    return _by_variable(node.test for node in walk(part) if isinstance(node, ast.IfExp))


def _by_variable(tests: Iterable[ast.expr]) -> dict[str, list[ast.expr]]:
    found: dict[str, list[ast.expr]] = {}
    for test in tests:
        for variable in "", *variables_in(test):
            found.setdefault(variable, []).append(test)
    return found


def variables_in(test: ast.expr) -> set[str]:
    """The last names of what it reads, so that `workers` and `self.workers` are one."""
    nodes = list(walk(test))
    skipped = {node.func for node in nodes if isinstance(node, ast.Call)}
    skipped |= {node.value for node in set(nodes) - skipped if isinstance(node, ast.Attribute)}
    return {last_name(node) for node in nodes if node not in skipped} - {""}
