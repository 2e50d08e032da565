"""Evaluating expressions, and binding the targets of assignments."""

import ast
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from typing import Any

from lint_rules.models import value_models
from lint_rules.symbolic.interpreter.library import containers
from lint_rules.symbolic.interpreter.objects import (
    assignment,
    attributes,
    generators,
    mappings,
    operators,
    strings,
)
from lint_rules.symbolic.interpreter.objects.run import MAX_ITEMS, Run
from lint_rules.symbolic.interpreter.objects.values import (
    ASKED,
    FALSE,
    NONE,
    TRUE,
    Arguments,
    Const,
    Func,
    Map,
    Ref,
    Seq,
    Unknown,
    Value,
    derived,
    name_of,
    new_term,
    text_of,
)
from lint_rules.syntax.trees import walk

MAX_NUMBER = 2**64
MAX_DISPLAY = 300  # a larger literal counts as unknown


def evaluate(run: Run, node: ast.expr) -> Value:
    if type(node) is ast.Name:  # the most frequent
        return run.frame.variables.get(node.id) or _name(run, node)
    return _EVALUATORS.get(type(node), _anything)(run, node)


def _anything(run: Run, node: ast.expr) -> Value:
    return Unknown()


def holds(run: Run, node: ast.expr) -> bool:
    value = evaluate(run, node)
    run.frame.at = node
    return operators.truth(run, value)


def _attribute_name(run: Run, node: ast.Attribute) -> Const:
    name = node.attr
    return name_of(run.frame.scope.mangle(name) if name[:2] == "__" else name)


def assign(run: Run, target: ast.expr, value: Value | None) -> None:
    """Bind a target, or with None delete it."""
    if type(target) is ast.Name:  # the two most frequent, for which `match` is slow
        run.frame.variables[target.id] = value or Unknown()
        return
    if type(target) is ast.Attribute:
        owner = evaluate(run, target.value)
        run.frame.at = target
        assignment.assign(run, owner, _attribute_name(run, target), value)
        return
    match target:
        case ast.Subscript():
            container, key = (evaluate(run, target.value), evaluate(run, target.slice))
            run.frame.at = target
            operators.set_item(run, container, key, value)
        case ast.Tuple(elts=targets) | ast.List(elts=targets):
            value = generators.drain(run, value) if value and generators.is_fresh(value) else value
            _require_length(run, value, targets)
            for position, inner in enumerate(targets):
                assign(run, inner, value and _unpacked(run, value, position, targets))
        case ast.Starred(value=inner):
            assign(run, inner, value)


def _require_length(run: Run, value: Value | None, targets: list[ast.expr]) -> None:
    if not isinstance(value, Seq) or value.kind != "tuple" or value.is_open:
        return
    if len(value.items) != len(targets) and not any(
        isinstance(part, ast.Starred) for part in targets
    ):
        run.fail("ValueError", f"{len(value.items)} values are unpacked into {len(targets)}")


def _unpacked(run: Run, value: Value, position: int, targets: list[ast.expr]) -> Value:
    if isinstance(value, Seq):
        stars = [index for index, part in enumerate(targets) if isinstance(part, ast.Starred)]
        fits = (
            position < min(stars[0], len(value.items))
            if stars
            else len(value.items) == len(targets)
        )
        return value.items[position] if fits and not value.is_open else derived(value.items)
    return (
        operators.get_item(run, value, Const(position)) if isinstance(value, Unknown) else Unknown()
    )


def _name(run: Run, node: ast.Name) -> Value:
    frame = innermost = run.frame
    while node.id not in frame.variables and frame.function and frame.function.outer:
        frame = frame.function.outer
    if node.id in frame.variables:
        return frame.variables[node.id]
    scope = frame.scope
    if frame.function and scope.owner and scope.is_class:  # a method does not see its class's body
        scope = scope.owner.scope
    key = scope, node.id, innermost.before
    constants = scope.memo  # what is the same on every path is looked up once
    value: Value | None = constants.get(key) or run.statics.get(key)
    if value is None:
        symbol = scope.lookup(node.id, innermost.before)
        value = run.value_of(symbol)
        is_constant = isinstance(value, Ref) and value.symbol is symbol
        (constants if is_constant else run.statics)[key] = value
    return value


def _constant(run: Run, node: ast.Constant) -> Value:
    value = node.value
    return Unknown(kind="int") if type(value) is int and value > MAX_NUMBER else Const(value)


def _attribute(run: Run, node: ast.Attribute) -> Value:
    owner = evaluate(run, node.value)
    run.frame.at = node
    return attributes.get(run, owner, _attribute_name(run, node))


def _subscript(run: Run, node: ast.Subscript) -> Value:
    container, key = evaluate(run, node.value), evaluate(run, node.slice)
    run.frame.at = node
    return operators.get_item(run, container, key)


def _slice(run: Run, node: ast.Slice) -> Value:
    parts = [evaluate(run, part) if part else NONE for part in (node.lower, node.upper, node.step)]
    bounds = [part.value for part in parts if isinstance(part, Const)]
    return Const(slice(*bounds)) if len(bounds) == 3 else Unknown(kind="slice")


def _call(run: Run, node: ast.Call) -> Value:
    if isinstance(node.func, ast.Attribute):
        receiver = evaluate(run, node.func.value)
        if isinstance(receiver, Unknown) and (not receiver.is_text or hasattr("", node.func.attr)):
            arguments = arguments_of(run, node)
            run.frame.at = node
            since = new_term()
            result = containers.call_method(run, receiver, node.func.attr, arguments)
            return _computed(result, since, node.func.attr, (receiver, *arguments.values))
        run.frame.at = node.func
        callee = attributes.get(run, receiver, _attribute_name(run, node.func))
    else:
        callee = evaluate(run, node.func)
    arguments = arguments_of(run, node)
    run.frame.at, since = node, new_term()
    result = run.call(callee, arguments)
    return (
        _computed(result, since, "call", (callee, *arguments.values))
        if type(callee) is Ref
        else result
    )


def _computed(result: Value, since: int, operation: Hashable, operands: tuple[Value, ...]) -> Value:
    """Notes how a result came about, if it is unknown and new."""
    if type(result) is Unknown and result.term > since:
        result.derive(operation, operands)
    return result


def arguments_of(run: Run, node: ast.Call) -> Arguments:
    if not node.keywords and ast.Starred not in map(type, node.args):  # the most frequent
        return Arguments(tuple([evaluate(run, argument) for argument in node.args]))
    positional: list[Value] = []
    more_positional = more_keywords = False
    for argument in node.args:
        if isinstance(argument, ast.Starred):
            spread = evaluate(run, argument.value)
            run.frame.at = argument.value
            spread = generators.drain(run, spread) if generators.is_fresh(spread) else spread
            if not isinstance(spread, Seq) or len(spread.items) > MAX_ITEMS:
                more_positional = True
            elif not more_positional:
                positional += spread.items
                more_positional = spread.is_open
        else:
            value = evaluate(run, argument)
            positional += [] if more_positional else [value]
    keywords = []
    for keyword in node.keywords:
        value = evaluate(run, keyword.value)
        if keyword.arg:
            keywords.append((keyword.arg, value))
            continue
        mapping = operators.as_mapping(run, value)
        present = {key: item for key, item in mapping.entries.items() if item is not None}
        keywords += ((key, item) for key, item in present.items() if isinstance(key, str))
        more_keywords |= mapping.origin is not None or not all(
            isinstance(key, str) for key in present
        )
    return Arguments(tuple(positional), tuple(keywords), more_positional, more_keywords)


def _boolean(run: Run, node: ast.BoolOp) -> Value:
    for operand in node.values[:-1]:
        value = evaluate(run, operand)
        run.frame.at = operand
        if operators.truth(run, value) == isinstance(node.op, ast.Or):
            return value
    return evaluate(run, node.values[-1])


def _compare(run: Run, node: ast.Compare) -> Value:
    left = evaluate(run, node.left)
    for op, operand in zip(node.ops, node.comparators, strict=True):
        right = evaluate(run, operand)
        run.frame.at = node
        if not operators.compare(run, op, left, right):
            return FALSE
        left = right
    return TRUE


def _unary(run: Run, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return FALSE if holds(run, node.operand) else TRUE
    value = evaluate(run, node.operand)
    if isinstance(node.op, ast.USub) and isinstance(value, Const) and isinstance(value.value, int):
        return Const(-value.value)
    return derived([value])


def _binary(run: Run, node: ast.BinOp) -> Value:
    left, right = evaluate(run, node.left), evaluate(run, node.right)
    run.frame.at, since = node, new_term()
    result = operators.combine(run, node.op, left, right)
    return _computed(result, since, type(node.op).__name__, (left, right))


def _formatted(run: Run, node: ast.FormattedValue) -> Value:
    value = evaluate(run, node.value)
    run.frame.at = node.value
    text = strings.to_text(run, value, "r" if node.conversion in (ord("r"), ord("a")) else "s")
    specs = getattr(node.format_spec, "values", [])
    if (
        specs
        and str(getattr(specs[-1], "value", ""))[-1:] in strings.NUMERIC
        and node.conversion < 0
    ):
        strings.require_number(run, value, "ValueError")
    return derived([text], "str") if node.format_spec else text


def _sequence(run: Run, node: ast.List | ast.Tuple | ast.Set) -> Value:
    sequence = Seq(type(node).__name__.lower())
    if len(node.elts) > MAX_DISPLAY:
        return Unknown(kind=sequence.kind)
    for element in node.elts:
        if isinstance(element, ast.Starred):
            spread = evaluate(run, element.value)
            items, is_open = operators.elements(run, spread)
            sequence.items += items
            sequence.is_open |= is_open
        else:
            sequence.items.append(evaluate(run, element))
    return sequence


def _dict(run: Run, node: ast.Dict) -> Value:
    if len(node.keys) > MAX_DISPLAY:
        return Unknown(kind="dict")
    mapping, changes = Map(), run.changes
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            mappings.merge(run, mapping, operators.as_mapping(run, evaluate(run, value)))
        else:
            mappings.put(run, mapping, evaluate(run, key), evaluate(run, value))
    run.changes = changes  # filling a new dict changes no state
    return mapping


def _comprehension(
    run: Run, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
) -> Value:
    outer = dict(run.frame.variables)
    left: list[Value] = []  # the items that were filtered out
    result = Seq("set" if isinstance(node, ast.SetComp) else "list")
    element = ast.Tuple([node.key, node.value]) if isinstance(node, ast.DictComp) else node.elt
    try:
        rounds = _rounds(run, node.generators, result, left, isinstance(node, ast.GeneratorExp))
        result.items = [evaluate(run, element) for _ in rounds]
    finally:
        run.frame.variables.update(outer)
    if left and not result.items and not isinstance(node, ast.DictComp):
        tests = (test for generator in node.generators for test in generator.ifs)
        result.is_open &= not seeks_missing_name(run, tests)
    if isinstance(node, ast.GeneratorExp):
        return run.local(result, value_models.GENERATOR)
    if not isinstance(node, ast.DictComp):
        return result
    changes, mapping = run.changes, operators.as_mapping(run, result)
    first = getattr(node.generators[0].target, "elts", [node.generators[0].target])[0]
    for item in (
        left if mapping.origin and getattr(node.key, "id", "") == getattr(first, "id", None) else ()
    ):
        key = item.items[0] if isinstance(item, Seq) and item.items else item
        if (name := text_of(key)) is not None:
            mapping.entries.setdefault(name, None)
    run.changes = changes
    return mapping


def _rounds(
    run: Run, clauses: list[ast.comprehension], result: Seq, left: list[Value], is_lazy: bool
) -> Iterator[None]:
    """Bind the variables for each round of a comprehension."""
    if not clauses:
        yield
        return
    generator = clauses[0]
    iterable = evaluate(run, generator.iter)
    run.frame.at = generator.iter
    if generators.is_fresh(iterable := operators.iterator(run, iterable)):
        iterable = generators.drain(run, iterable, may_stop=is_lazy)
    items, is_open = operators.elements(run, iterable)
    result.is_open |= is_open
    for item in items:
        run.step()
        assign(run, generator.target, item)
        if all(holds(run, test) for test in generator.ifs):
            yield from _rounds(run, clauses[1:], result, left, is_lazy)
        else:
            left.append(item)


def seeks_missing_name(run: Run, tests: Iterable[ast.AST]) -> bool:
    """Whether they go by the name that nothing holds, so that all items fail as one has."""
    if not (run.question.name and run.question.is_missing):
        return False
    names = (part.id for test in tests for part in walk(test) if isinstance(part, ast.Name))
    return any(run.frame.variables.get(name, NONE).role == ASKED for name in names)


def _yield(run: Run, node: ast.Yield) -> Value:
    generators.emit(run, evaluate(run, node.value) if node.value else NONE)
    return Unknown()


def _yield_from(run: Run, node: ast.YieldFrom) -> Value:
    source = evaluate(run, node.value)
    run.frame.at = node.value
    source = operators.iterator(run, source)
    if generators.is_fresh(source):
        generators.resume(run, source, partial(generators.emit, run))
    else:
        for item in operators.elements(run, source)[0]:
            generators.emit(run, item)
    return Unknown()


def _lambda(run: Run, node: ast.Lambda) -> Value:
    if isinstance(run.frame.at, ast.expr) and run.frame.at.lineno == node.lineno:
        run.frame.at = node  # and not the item before it. A baseline goes by the line
    return run.local(Func(node, run.frame.scope, outer=run.frame), value_models.LAMBDA)


def _named(run: Run, node: ast.NamedExpr) -> Value:
    value = run.frame.variables[node.target.id] = evaluate(run, node.value)
    return value


_EVALUATORS: dict[type, Callable[[Run, Any], Value]] = {
    ast.Constant: _constant,
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Slice: _slice,
    ast.Call: _call,
    ast.BoolOp: _boolean,
    ast.Compare: _compare,
    ast.UnaryOp: _unary,
    ast.BinOp: _binary,
    ast.IfExp: lambda run, node: evaluate(run, node.body if holds(run, node.test) else node.orelse),
    ast.JoinedStr: lambda run, node: strings.join([evaluate(run, part) for part in node.values]),
    ast.FormattedValue: _formatted,
    ast.List: _sequence,
    ast.Tuple: _sequence,
    ast.Set: _sequence,
    ast.Dict: _dict,
    ast.ListComp: _comprehension,
    ast.SetComp: _comprehension,
    ast.GeneratorExp: _comprehension,
    ast.DictComp: _comprehension,
    ast.NamedExpr: _named,
    ast.Yield: _yield,
    ast.YieldFrom: _yield_from,
    ast.Lambda: _lambda,
}
if sys.version_info >= (3, 14):  # an older Python reads a t-string as an f-string too
    _EVALUATORS[ast.TemplateStr] = _EVALUATORS[ast.JoinedStr]
    _EVALUATORS[ast.Interpolation] = _formatted
