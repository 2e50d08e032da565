"""Which assignments to a variable reach a place in a function or a module."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.semantic.bindings import Branch
from lint_rules.semantic.memo import memoised
from lint_rules.semantic.scope import Module, Scope
from lint_rules.semantic.symbols import Symbol
from lint_rules.syntax.blocks import WORD_START, Block
from lint_rules.syntax.trees import dotted_name, walk

Tests = frozenset[ast.expr]
_FOLLOWERS = ("elif", "else", "except", "finally")
_EXITS = {"return": ast.Return, "raise": ast.Raise, "continue": ast.Continue, "break": ast.Break}
_LOOPS = ast.For | ast.AsyncFor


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


class Bind(NamedTuple):
    """What a variable is set to. With neither a value nor a symbol, that cannot be told."""

    place: Place | None = None
    value: ast.expr | None = None
    symbol: Symbol = None
    how: str = "="  # or "with", or "for"


State = dict[Bind, Tests]  # for each, the tests that decide whether it is the one
UNKNOWN, ON_ENTRY = Bind(), Bind(how="entry")


def places_with(scope: Scope, *words: str, nested: bool = True) -> Iterator[Place]:
    """Those that can run and may hold one of the words."""
    for block, branch in scope.blocks:
        is_near = any(block.mentions(word, WORD_START) for word in words)
        if is_near and (branch is None or branch.runs is not False):
            if not block.name:
                yield from (Place(scope, part, block, branch) for part in block.parts)
            elif nested:
                yield from places_with(scope.define(block).body, *words)


def reaching(name: str, place: Place) -> State:
    """The name may be dotted, as `self.pool` is."""
    before = _flow(place.scope.module, place.scope, name).before
    return before[place.part] if place.part in before else before.get(place.block, {})


def all_binds(name: str, scope: Scope) -> list[Bind]:
    return list(_flow(scope.module, scope, name).binds)


def tests_before(place: Place) -> list[ast.expr]:
    """Those of its scope that may decide whether it is reached."""
    nodes = list(walk(place.part))
    end = max(getattr(node, "lineno", 0) for node in nodes)
    blocks = (block for block, _ in place.scope.blocks if block.row <= end)
    tests = [test for block in blocks if (test := _test_of(block))]
    return tests + [node.test for node in nodes if isinstance(node, ast.IfExp)]


def _test_of(block: Block) -> ast.expr | None:
    return getattr(block.head, "test", None) if block.keyword in ("if", "elif") else None


class _Flow:
    """One pass over a scope, for one variable. A loop goes round at most once."""

    def __init__(self, scope: Scope, name: str) -> None:
        self.before: dict[ast.AST | Block, State] = {}
        self.binds: list[Bind] = []
        self._scope, self._name, self._word = scope, name, name.rpartition(".")[2]
        self._branches = dict(scope.blocks)
        self._run([block for block, branch in scope.blocks if branch is None], {ON_ENTRY: Tests()})

    def _run(self, blocks: list[Block], state: State) -> State:
        """The state after the blocks, which is empty if nothing gets there."""
        statements: list[list[Block]] = []
        for block in blocks:
            if block.keyword in _FOLLOWERS and statements:
                statements[-1].append(block)
            else:
                statements.append([block])
        for first, *others in statements:
            if first.name:
                is_ours = first.name == self._name
                state = self._set(Bind(symbol=self._scope.define(first))) if is_ours else state
            elif first.keyword in ("", "import"):
                state = self._pass(first, state)
            elif first.keyword == "try":
                state = self._try(first, others, state)
            elif first.keyword in ("with", "match"):
                state = self._run(first.body, self._pass(first, state))
            else:
                state = self._choose([first, *others], state)
        return state

    def _choose(self, clauses: list[Block], state: State) -> State:
        ends = []
        for clause in clauses:
            runs = getattr(self._branches.get(clause.body[0]), "runs", None)
            entered = self._pass(clause, state)
            if runs is not False:
                ends.append(self._run(clause.body, entered))
            if runs or (clause.keyword == "else" and clauses[0].keyword in ("if", "elif")):
                break
        else:
            ends.append(state)
        ends = [each for each in ends if each]
        joined = _join(ends)
        alternatives = [bind for bind in joined if not all(bind in each for each in ends)]
        tests = Tests(filter(None, map(_test_of, clauses if alternatives else ())))
        return joined | {bind: joined[bind] | tests for bind in alternatives}

    def _try(self, body: Block, others: list[Block], state: State) -> State:
        end = self._run(body.body, state)
        midway, handled = _join([state, end]), []
        for clause in others:
            if clause.keyword == "except":
                handled.append(self._run(clause.body, midway))
            elif clause.keyword == "else":
                end = self._run(clause.body, end)
        end = _join([end, *handled])
        if others and others[-1].keyword == "finally":
            final = self._run(others[-1].body, end or midway)
            return final if end else end
        return end

    def _pass(self, block: Block, state: State) -> State:
        """Go through a simple statement, or a clause's header."""
        self.before[block] = state
        if block.mentions(self._word):
            for part in block.parts:
                self.before[part] = state
                if bind := self._bind(Place(self._scope, part, block, self._branches[block])):
                    state = self._set(bind)
            loop = block.head if block.keyword == "for" else None
            if isinstance(loop, _LOOPS) and dotted_name(loop.target) == self._name:
                place = Place(self._scope, loop.iter, block, self._branches[block])
                self.before[loop.iter] = self.before[loop.target]
                state = self._set(Bind(place, loop.iter, how="for"))
        exits = tuple(kind for word, kind in _EXITS.items() if _may_exit(block, word))
        return {} if exits and isinstance(block.statements[-1], exits) else state

    def _set(self, bind: Bind) -> State:
        self.binds.append(bind)
        return {bind: Tests()}

    def _bind(self, place: Place) -> Bind | None:
        name = self._name
        match place.part:
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases) as statement:
                for alias in reversed(aliases):
                    if (alias.asname or alias.name.partition(".")[0]) == name:
                        return Bind(symbol=self._scope.module.imported(statement, alias))
            case ast.AnnAssign(value=None):
                return None
            case ast.AnnAssign(target=target, value=value) if dotted_name(target) == name:
                return Bind(place, value)
            case ast.Assign(targets=targets, value=value):
                for target, given in (pair for each in targets for pair in _paired(each, value)):
                    if dotted_name(target) == name:
                        return Bind(place, given)
            case ast.withitem(value, ast.expr() as target) if dotted_name(target) == name:
                return Bind(place, value, how="with")
        nodes = list(walk(place.part))
        loops = (node.target for node in nodes if isinstance(node, ast.comprehension))
        inner = {node for target in loops for node in walk(target)}
        is_set = any(
            dotted_name(node) == name and not isinstance(getattr(node, "ctx", None), ast.Load)
            for node in nodes
            if node not in inner
        )
        return UNKNOWN if is_set else None


@memoised
def _flow(module: Module, scope: Scope, name: str) -> _Flow:
    return _Flow(scope, name)


def _may_exit(block: Block, word: str) -> bool:
    return not block.keyword and block.mentions(word)


def _paired(target: ast.expr, value: ast.expr) -> list[tuple[ast.expr, ast.expr]]:
    """`a, b = 1, 2` as two assignments."""
    if isinstance(target, ast.Tuple | ast.List) and isinstance(value, ast.Tuple | ast.List):
        is_spread = any(isinstance(each, ast.Starred) for each in (*target.elts, *value.elts))
        return [] if is_spread else list(zip(target.elts, value.elts, strict=False))
    return [(target, value)]


def _join(states: list[State]) -> State:
    joined: State = {}
    for bind, tests in (pair for state in states for pair in state.items()):
        joined[bind] = joined.get(bind, tests) | tests
    return joined
