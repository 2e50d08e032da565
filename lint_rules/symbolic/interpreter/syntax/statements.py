"""Executing statements."""

import ast
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from typing import Any

from lint_rules.models import value_models
from lint_rules.semantic import conventions, table
from lint_rules.semantic.functions import does_nothing
from lint_rules.semantic.symbols import External
from lint_rules.symbolic.interpreter.objects import generators, instances, mappings, operators
from lint_rules.symbolic.interpreter.objects.run import (
    IS_NONE,
    RULED_OUT,
    GaveUp,
    Raised,
    Returned,
    Run,
)
from lint_rules.symbolic.interpreter.objects.values import (
    NONE,
    Const,
    Func,
    Instance,
    Map,
    Ref,
    Seq,
    Unknown,
    Value,
    is_none,
)
from lint_rules.symbolic.interpreter.syntax import definitions, expressions
from lint_rules.syntax.trees import dotted_name

_WHILE_ROUNDS = 3
# Context managers that convert no error.
_PLAIN_CONTEXTS = {"open", "closing", "nullcontext", "catch_warnings", "no_grad"}
_PLAIN_CONTEXTS |= {"lock", "Lock", "RLock"}


class Jump(Enum):
    BREAK = 1
    CONTINUE = 2


Flow = Value | Jump | None  # a value is being returned; None goes on to the next statement


def execute(run: Run, body: list[ast.stmt]) -> Flow:
    for node in body:
        executor = _EXECUTORS.get(type(node))
        if executor is None or (executor is _expression and does_nothing(node)):
            continue  # so that a docstring does not count towards a limit
        run.step()
        run.frame.at = node
        if (flow := executor(run, node)) is not None:
            return flow
    return None


def _assign(run: Run, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value is not None:
        value = expressions.evaluate(run, node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            expressions.assign(run, target, value)


def _augment(run: Run, node: ast.AugAssign) -> None:
    old, operand = expressions.evaluate(run, node.target), expressions.evaluate(run, node.value)
    run.frame.at = node
    if isinstance(old, Map):
        mappings.merge(run, old, operators.as_mapping(run, operand))
    else:
        new = operators.combine(run, node.op, old, operand)
        new.copy_of = old  # the same counter or list, moved on
        expressions.assign(run, node.target, new)


def _delete(run: Run, node: ast.Delete) -> None:
    for target in node.targets:
        expressions.assign(run, target, None)


def _expression(run: Run, node: ast.Expr) -> None:
    opaque_calls = run.opaque_calls
    result = expressions.evaluate(run, node.value)
    if run.opaque_calls > opaque_calls and result.role and isinstance(node.value, ast.Call):
        callee = run.frame.scope.module.unalias(dotted_name(node.value.func))
        only_reports = conventions.only_reports(callee or getattr(node.value.func, "attr", ""))
        if any(isinstance(argument, ast.Name) for argument in node.value.args) and not only_reports:
            run.guess()  # a bare call that is handed the name may be a check that raises


def _return(run: Run, node: ast.Return) -> Flow:
    value = expressions.evaluate(run, node.value) if node.value else NONE
    run.journal.append(Returned(run.frame, node.value or node, value))
    return value


def _if(run: Run, node: ast.If) -> Flow:
    while not expressions.holds(run, node.test):  # a loop, since a chain of `elif` can be long
        if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
            return execute(run, node.orelse)
        node = node.orelse[0]
        run.step()
    return execute(run, node.body)


def _for(run: Run, node: ast.For) -> Flow:
    iterable = expressions.evaluate(run, node.iter)
    run.frame.at = node.iter
    iterable, one_round = operators.iterator(run, iterable), partial(_round, run, node)
    if is_open := generators.is_fresh(iterable):
        flow = generators.consume(run, iterable, one_round)
    else:
        items, is_open = operators.elements(run, iterable)
        try:
            flow = next(filter(None, map(one_round, items)), None)
        except Raised as error:
            error.needs_item |= is_open and len(items) == 1
            raise
        # A walk through an object's dict has a round for each field, and one for all other keys.
        is_open = is_open and (len(items) == 1 or all(isinstance(item, Const) for item in items))
    if flow is not None:
        return None if flow is Jump.BREAK else flow
    if is_open:
        _allow_for_other_rounds(run, node)
    return execute(run, node.orelse)


def _round(run: Run, loop: ast.For, item: Value) -> Flow:
    """None if the loop goes on."""
    expressions.assign(run, loop.target, item)
    flow = execute(run, loop.body)
    run.frame.at = loop.iter
    return None if flow is Jump.CONTINUE else flow


def _allow_for_other_rounds(run: Run, loop: ast.For) -> None:
    """The rounds that were not run may have taken any branch, with any item."""
    for change, name in table.computed_changes(run.frame.scope, loop):
        match change, run.frame.variables.get(name):
            case "attribute", Instance() as instance:
                instances.lose_track(run, instance)
            case "growth", Map() as mapping:
                mappings.open_up(run, mapping)
            case "growth", Seq(items=[]) if expressions.seeks_missing_name(run, _tests_in(loop)):
                pass
            case "growth", Seq() as sequence:
                sequence.is_open = True
            case "removal", Map() as mapping:
                mappings.forget_values(mapping)


def _tests_in(loop: ast.For) -> Iterator[ast.AST]:
    """What decides whether an item is taken: the test of an `if`, or what is tried."""
    for node in ast.walk(loop):
        if isinstance(node, ast.If):
            yield node.test
        elif isinstance(node, ast.Try) and node.handlers:
            yield from node.body


def _while(run: Run, node: ast.While) -> Flow:
    opaque_rounds, position = 0, _position(run, node.test)
    while opaque_rounds < _WHILE_ROUNDS:
        path_condition = len(run.path_condition)
        if not expressions.holds(run, node.test):
            return execute(run, node.orelse)
        is_guess = len(run.path_condition) > path_condition
        if (
            opaque_rounds
            and not isinstance(node.test, ast.Constant)
            and (is_guess or opaque_rounds > 1)
        ):
            return None  # it ends some time, and further rounds would show nothing new
        flow = execute(run, node.body)
        if flow is not None and flow is not Jump.CONTINUE:
            return None if flow is Jump.BREAK else flow
        before, position = position, _position(run, node.test)
        opaque_rounds += is_guess or before == position  # a counted loop goes on to its end
    raise GaveUp("a `while` loop does not end")


def _position(run: Run, test: ast.expr) -> list[object]:
    """What is known for sure of the variables in a loop's test."""
    names = (node.id for node in ast.walk(test) if isinstance(node, ast.Name))
    values = map(run.frame.variables.get, names)
    known = (
        value
        for value in values
        if isinstance(value, Const) or (isinstance(value, Seq) and not value.is_open)
    )
    return [value.value if isinstance(value, Const) else len(value.items) for value in known]


def _raise(run: Run, node: ast.Raise) -> None:
    if node.exc is None:
        handled = (frame.handling for frame in reversed(run.stack))  # also by a caller
        raise next(filter(None, handled), None) or Raised(None, run.trace)
    value = expressions.evaluate(run, node.exc)
    if isinstance(caught := run.frame.handling, Raised) and caught.value is value:
        raise caught
    run.frame.at = node
    error = Raised(
        value.cls if isinstance(value, Instance) else run.class_of(value), run.trace, value=value
    )
    error.is_explicit = True
    raise error


def _assert(run: Run, node: ast.Assert) -> None:
    path_condition = len(run.path_condition)
    if not expressions.holds(run, node.test):
        if len(run.path_condition) > path_condition:
            raise GaveUp(RULED_OUT)
        run.frame.at = node
        error = run.error("AssertionError")
        error.is_explicit = True
        raise error


def _try(run: Run, node: ast.Try) -> Flow:
    try:
        flow = _try_and_handle(run, node)
    except Raised:
        if (final := execute(run, node.finalbody)) is not None:
            return final
        raise
    return execute(run, node.finalbody) or flow


def _try_and_handle(run: Run, node: ast.Try) -> Flow:
    opaque_calls = run.opaque_calls
    try:
        flow = execute(run, node.body)
    except Raised as error:
        for handler in node.handlers:
            if handler.type is None or catches(run, expressions.evaluate(run, handler.type), error):
                return _handle(run, handler, error)
        raise
    if flow and node.handlers and run.opaque_calls > opaque_calls and run.frame.is_given_name:
        run.guess()  # the author expects code that was not followed to raise for some names
    return flow or execute(run, node.orelse)


def _handle(run: Run, handler: ast.ExceptHandler, error: Raised) -> Flow:
    frame, outer = run.frame, run.frame.handling
    if handler.name:
        if error.kind and isinstance(error.value, Unknown) and not error.value.is_opaque:
            error.value = instances.built(error.kind)
        frame.variables[handler.name] = error.value
    frame.handling = error
    try:
        return execute(run, handler.body)
    finally:
        frame.handling = outer


def catches(run: Run, wanted: Value, error: Raised) -> bool:
    run.step()
    if isinstance(wanted, Seq) and not wanted.is_open:
        return any(catches(run, kind, error) for kind in wanted.items)
    cls = run.class_of(wanted)
    if cls is not None and error.kind is not None:
        if error.kind.derives_from(cls.qualified_name):
            return True
        if not error.kind.unknown_bases:
            return False
    if error.hook and isinstance(wanted, Ref):  # a library's own error is no base of RecursionError
        return False
    return run.choose(is_guess=True)


def _with(run: Run, node: ast.With, position: int = 0) -> Flow:
    if position == len(node.items):
        return execute(run, node.body)
    item = node.items[position]
    manager = expressions.evaluate(run, item.context_expr)
    run.frame.at = item.context_expr
    if is_none(manager):
        run.fail("TypeError", IS_NONE)

    def inside(entered: Value) -> Flow:
        if item.optional_vars:
            expressions.assign(run, item.optional_vars, entered)
        return _with(run, node, position + 1)

    if generators.is_fresh(manager):  # `contextlib.contextmanager`
        flows: list[Flow] = []
        generators.resume(run, manager, lambda entered: flows.append(inside(entered)))
        return next(iter(flows), None)
    try:
        return inside(Unknown())
    except Raised as error:
        if isinstance(manager, Seq):  # `contextlib.suppress`
            if catches(run, manager, error):
                return None
        elif _may_avert(run, item.context_expr, error):
            run.guess()
        raise


def _may_avert(run: Run, manager: ast.expr, error: Raised) -> bool:
    """Whether a context manager that is not followed may convert the error, or do away with it."""
    if not isinstance(manager, ast.Call):
        return False
    name = run.frame.scope.module.unalias(dotted_name(manager.func))
    given = (run.frame.variables.get(dotted_name(argument)) for argument in manager.args)
    may_alter = run.subject is not None and any(value is run.subject for value in given)
    return name.rpartition(".")[2] not in _PLAIN_CONTEXTS and (may_alter or not error.hook)


def _match(run: Run, node: ast.Match) -> Flow:
    subject = expressions.evaluate(run, node.subject)
    for case in node.cases:
        if _matches(run, case.pattern, subject) and (
            case.guard is None or expressions.holds(run, case.guard)
        ):
            return execute(run, case.body)
    return None


def _matches(run: Run, pattern: ast.pattern, subject: Value) -> bool:
    match pattern:
        case ast.MatchValue(value=value):
            return operators.equal(run, subject, expressions.evaluate(run, value))
        case ast.MatchSingleton(value=constant):
            return operators.identical(run, subject, Const(constant))
        case ast.MatchOr(patterns=patterns):
            return any(_matches(run, option, subject) for option in patterns)
        case ast.MatchAs(pattern=inner, name=name):
            run.frame.variables[name or "_"] = subject
            return inner is None or _matches(run, inner, subject)
    for node in ast.walk(pattern):
        if name := getattr(node, "name", None) or getattr(node, "rest", None):
            run.frame.variables[name] = Unknown()
    return run.choose(is_guess=bool(subject.role))


def _define(run: Run, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    function = run.local(Func(node, run.frame.scope, outer=run.frame), value_models.LOCAL_FUNCTION)
    run.frame.variables[node.name] = definitions.decorate(run, function, node.decorator_list)


def _define_class(run: Run, node: ast.ClassDef) -> None:
    function = run.frame.function
    while function is not None and function.symbol is None and function.outer is not None:
        function = function.outer.function
    named = function.symbol if function else None
    value = run.value_of(named and named.body.lookup(node.name))
    run.frame.variables[node.name] = run.local(value, value_models.LOCAL_CLASS)


def _import(run: Run, node: ast.Import | ast.ImportFrom) -> None:
    run.statics.pop(External("sys.modules"), None)  # what was known of it may no longer hold
    for alias in node.names:
        symbol = run.frame.scope.module.imported(node, alias)
        run.frame.variables[alias.asname or alias.name.partition(".")[0]] = run.value_of(symbol)


_EXECUTORS: dict[type, Callable[[Run, Any], Flow]] = {
    ast.Assign: _assign,
    ast.AnnAssign: _assign,
    ast.AugAssign: _augment,
    ast.Delete: _delete,
    ast.Expr: _expression,
    ast.Return: _return,
    ast.If: _if,
    ast.For: _for,
    ast.While: _while,
    ast.Break: lambda run, node: Jump.BREAK,
    ast.Continue: lambda run, node: Jump.CONTINUE,
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.Try: _try,
    ast.TryStar: _try,
    ast.With: _with,
    ast.Match: _match,
    ast.FunctionDef: _define,
    ast.AsyncFunctionDef: _define,
    ast.ClassDef: _define_class,
    ast.Import: _import,
    ast.ImportFrom: _import,
}
