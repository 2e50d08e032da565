"""Which assignments to a variable reach a place in a function or a module."""

import ast
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lint_rules.dataflow.places import Place, Test, Tests, excludes, guards, places_with, test_of
from lint_rules.semantic.scope import Module, Scope
from lint_rules.semantic.symbols import Symbol
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, walk

MAX_BINDS = 12  # that reach one place
_FOLLOWERS = ("elif", "else", "except", "finally")
_LOOPS = ("for", "while")
_SEQUENCES = ast.Tuple | ast.List
_EXITS = ast.Return | ast.Raise | ast.Continue | ast.Break


class Bind(NamedTuple):
    """What a variable is set to. With neither a value nor a symbol, that cannot be told."""

    place: Place | None = None
    value: ast.expr | None = None
    symbol: Symbol = None
    how: str = "="  # or "with", or "for"


State = dict[Bind, Tests]  # for each bind, the tests that decide whether it is the one
UNKNOWN, ON_ENTRY, TOO_MANY = Bind(), Bind(how="entry"), Bind(how="many")


def reaching(name: str, place: Place) -> State:
    """The name may be dotted, as `self.pool` is."""
    return _flow(place.scope.module, place.scope, name).before(place)


def all_binds(name: str, scope: Scope) -> list[Bind]:
    return _flow(scope.module, scope, name).binds


def is_reached(place: Place) -> bool:
    return bool(reaching("", place))


def leads_to(earlier: Place, later: Place) -> bool:
    """Whether one run of their scope can go through both."""
    dead_ends = _flow(later.scope.module, later.scope, "").dead_ends
    left = set(earlier.clauses).difference(later.clauses)
    is_past = earlier.precedes(later) and dead_ends.isdisjoint(left)
    return is_past and not excludes(guards(earlier), guards(later))


def exits_before(place: Place) -> Iterator[Place]:
    """The `return`, `continue` and `break` statements by which it may be passed over."""
    around = set(place.clauses)
    for early in _flow(place.scope.module, place.scope, "").exits:
        loop = next((clause for clause in early.clauses if clause.keyword in _LOOPS), None)
        leads_past = isinstance(early.part, ast.Return) or loop in around
        is_usual = not (early.branch and early.branch.is_handler)
        if early.precedes(place) and leads_past and is_usual:
            yield early


class _Position(NamedTuple):
    number: int  # in source order
    place: Place
    statement: list[Block]  # with its other clauses
    clause: Block | None  # around it


@memoised
def _positions(module: Module, scope: Scope) -> dict[Block, _Position]:
    positions: dict[Block, _Position] = {}
    latest: dict[Block | None, list[Block]] = {}
    for number, (block, branch) in enumerate(scope.blocks):
        clause = branch.clause if branch else None
        if block.keyword not in _FOLLOWERS or clause not in latest:
            latest[clause] = []
        latest[clause].append(block)
        place = Place(scope, ast.Pass(), block, branch)
        positions[block] = _Position(number, place, latest[clause], clause)
    return positions


class _Flow:
    """One pass over the statements that hold these blocks. A loop goes round at most once.

    With no name it follows the exits, which the passes for the variables can then skip.
    """

    def __init__(self, scope: Scope, name: str, blocks: set[Block]) -> None:
        self.binds: list[Bind] = []
        self.exits: list[Place] = []  # other than a `raise`
        self._scope, self._name, self._blocks = scope, name, blocks
        self._positions = _positions(scope.module, scope) if blocks else {}
        self.dead_ends: set[Block | None] = set()  # the clauses whose end nothing gets to
        if name and blocks:
            self.dead_ends = _flow(scope.module, scope, "").dead_ends
        self._suites: dict[Block | None, dict[int, list[Block]]] = {}
        for block in blocks:
            self._include(block)
        self._before_part: dict[ast.AST, State] = {}
        self._after: dict[Block | None, list[tuple[int, State]]] = {}
        self._run(None, {ON_ENTRY: Tests()})

    def before(self, place: Place) -> State:
        if place.part in self._before_part or not self._blocks:
            return self._before_part.get(place.part, {ON_ENTRY: Tests()})
        position = self._positions[place.block]
        while position.clause and position.clause not in self._after:
            position = self._positions[position.clause]
        history = self._after[position.clause]
        return history[bisect_left(history, position.number, key=lambda after: after[0]) - 1][1]

    def _include(self, block: Block | None) -> None:
        while block:
            _, _, statement, block = self._positions[block]
            self._suites.setdefault(block, {})[self._positions[statement[-1]].number] = statement

    def _run(self, clause: Block | None, state: State) -> State:
        """The state after a clause's body, which is empty if nothing gets there."""
        history = self._after[clause] = [(-1, state)]
        for number, (first, *others) in sorted(self._suites.get(clause, {}).items()):
            if first.name:
                state = self._set(Bind(symbol=self._scope.define(first)))
            elif first.keyword in ("", "import"):
                state = self._pass(first, state)
            elif first.keyword == "try":
                state = self._try(first, others, state)
            elif first.keyword in ("with", "match"):
                state = self._run(first, self._pass(first, state))
            else:
                state = self._choose([first, *others], state)
            history.append((number, state))
        if not state and not self._name:
            self.dead_ends.add(clause)
        return {} if clause in self.dead_ends else state

    def _choose(self, clauses: list[Block], state: State) -> State:
        ends = []
        for clause in clauses:
            runs = getattr(self._positions[clause.body[0]].place.branch, "runs", None)
            entered = self._pass(clause, state)
            ends.append({} if runs is False else self._run(clause, entered))
            if runs or (clause.keyword == "else" and clauses[0].keyword in ("if", "elif")):
                break
        else:
            ends.append(state)
        joined = _join(ends)
        alternatives = [bind for bind in joined if any(end and bind not in end for end in ends)]
        for bind in alternatives:
            ways = [number for number, end in enumerate(ends) if bind in end]
            joined[bind] |= self._tests(clauses, ways[0] if len(ways) == 1 else None)
        return joined

    def _tests(self, clauses: list[Block], taken: int | None) -> Tests:
        """Those by which one of the clauses is taken, or none of them, or one of several."""
        found = set()
        for number, clause in enumerate(clauses if taken is None else clauses[: taken + 1]):
            if test := test_of(clause):
                header = self._positions[clause].place._replace(part=test)
                found.add(Test(test, None if taken is None else number == taken, header))
        return Tests(found)

    def _try(self, body: Block, others: list[Block], state: State) -> State:
        end = self._run(body, state)
        midway, handled = _join([state, end]), []
        for clause in others:
            if clause.keyword == "except":
                handled.append(self._run(clause, midway))
            elif clause.keyword == "else":
                end = self._run(clause, end)
        end = _join([end, *handled])
        if others and others[-1].keyword == "finally":
            final = self._run(others[-1], end or midway)
            return final if end else end
        return end

    def _pass(self, block: Block, state: State) -> State:
        """Go through a simple statement, or a clause's header."""
        place = self._positions[block].place
        for part in block.parts if block in self._blocks else ():
            self._before_part[part] = state
            if isinstance(part, _EXITS):
                if not isinstance(part, ast.Raise):
                    self.exits.append(place._replace(part=part))
                return {}
            if self._name and (bind := self._bind(place._replace(part=part))):
                state = self._set(bind)
        match block.head if block.keyword == "for" and block in self._blocks else None:
            case ast.For(target, iterable) | ast.AsyncFor(target, iterable):
                self._before_part[iterable] = self._before_part[target]
                if dotted_name(target) == self._name:
                    self.binds.pop()  # the target alone said nothing of the value
                    return self._set(Bind(place._replace(part=iterable), iterable, how="for"))
        return state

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
                for target, given in _paired(targets, value):
                    if dotted_name(target) == name:
                        return Bind(place, given)
            case ast.withitem(value, ast.expr() as target) if dotted_name(target) == name:
                return Bind(place, value, how="with")
        return UNKNOWN if name in _stored_in(self._scope.module, place.part) else None


@memoised
def _flow(module: Module, scope: Scope, name: str) -> _Flow:
    if not name:
        exits = places_with(scope, "return", "raise", "continue", "break", nested=False)
        return _Flow(scope, "", {place.block for place in exits if isinstance(place.part, _EXITS)})
    targeted = (block for block, _ in scope.index[name.rpartition(".")[2]])
    blocks = {block for block in targeted if block.name in ("", name)}
    return _Flow(scope, name, blocks.union(_unusual_binders(module, scope).get(name, ())))


@memoised
def _unusual_binders(module: Module, scope: Scope) -> dict[str, list[Block]]:
    """Each `del` and `:=`, which the scope's index does not list."""
    found: dict[str, list[Block]] = {}
    for block, _ in scope.blocks:
        if not block.name and (block.mentions(":=") or block.mentions("del")):
            for name in {name for part in block.parts for name in _stored_in(module, part)}:
                found.setdefault(name, []).append(block)
    return found


@memoised
def _stored_in(module: Module, part: ast.AST) -> set[str]:
    nodes = list(walk(part))
    loops = (node.target for node in nodes if isinstance(node, ast.comprehension))
    inner = {node for target in loops for node in walk(target)}
    stored = (node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del))
    return {dotted_name(node) for node in stored if node not in inner}


def _paired(targets: list[ast.expr], value: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    """`a, b = 1, 2` as two assignments, and `a, b = pair` as those of `pair[0]` and `pair[1]`."""
    for target in targets:
        given = value.elts if isinstance(value, _SEQUENCES) else []
        if not isinstance(target, _SEQUENCES):
            yield target, value
        elif not any(isinstance(item, ast.Starred) for item in (*target.elts, *given)):
            items = (ast.Subscript(value, ast.Constant(n)) for n in range(len(target.elts)))
            placed = [ast.copy_location(item, value) for item in items]
            yield from zip(target.elts, given or placed, strict=False)


def _join(states: Iterable[State]) -> State:
    joined: State = {}
    for bind, tests in (pair for state in states for pair in state.items()):
        joined[bind] = joined.get(bind, tests) | tests
    return joined if len(joined) <= MAX_BINDS else {TOO_MANY: Tests()}
