"""Functions that make or consume collections."""

from lint_rules.models import value_models
from lint_rules.symbolic.interpreter.library import containers
from lint_rules.symbolic.interpreter.library.registry import Implementation, implements
from lint_rules.symbolic.interpreter.objects import generators, instances, operators
from lint_rules.symbolic.interpreter.objects.run import Run
from lint_rules.symbolic.interpreter.objects.values import (
    NONE,
    Arguments,
    Const,
    Map,
    Ref,
    Seq,
    Unknown,
    Value,
    is_none,
)


@implements("dict", "collections.OrderedDict", whole=True)
def _dict(run: Run, arguments: Arguments) -> Value:
    changes, mapping = run.changes, Map()
    containers.update(run, mapping, arguments)
    mapping.copy_of, run.changes = next(iter(arguments.positional), None), changes
    return mapping


@implements("weakref.WeakKeyDictionary", "weakref.WeakValueDictionary", whole=True)
def _weak_dict(run: Run, arguments: Arguments) -> Value:
    return run.local(_dict(run, arguments), value_models.WEAK_DICTIONARY)


@implements("collections.defaultdict", whole=True)
def _default_dict(run: Run, arguments: Arguments) -> Value:
    mapping = _dict(run, arguments.rest())
    assert isinstance(mapping, Map)
    mapping.factory = next(iter(arguments.positional), None)
    return mapping


@implements("types.MappingProxyType")
def _mapping_proxy(run: Run, mapping: Value) -> Value:
    return operators.as_mapping(run, mapping).shallow_copy()


def _collector(kind: str) -> Implementation:
    def collect(run: Run, iterable: Value | None = None) -> Value:
        if iterable and generators.is_fresh(iterable):
            iterable = generators.drain(run, iterable)
        if isinstance(iterable, Unknown) and iterable.kind != "dict":
            return iterable.shallow_copy(kind)
        if isinstance(iterable, Seq):
            return Seq(kind, iterable.items, iterable.is_open)
        if isinstance(iterable, Ref):
            return operators.as_data(run, iterable)
        return Seq(kind, *operators.elements(run, iterable)) if iterable else Seq(kind)

    return collect


_list = implements("list", "sorted", "reversed")(_collector("list"))
implements("tuple")(_collector("tuple"))
implements("set", "frozenset")(_collector("set"))


@implements("iter")
def _iter(run: Run, iterable: Value) -> Value | None:
    iterator = operators.iterator(run, iterable)
    return iterator if generators.is_fresh(iterator) else _list(run, iterator)


@implements("itertools.chain", whole=True)
def _chain(run: Run, arguments: Arguments) -> Value:
    parts = [operators.elements(run, value) for value in arguments.positional]
    is_open = arguments.more_positional or any(is_open for _, is_open in parts)
    return Seq("list", (item for items, _ in parts for item in items), is_open)


@implements("itertools.chain.from_iterable")
def _flatten(run: Run, iterables: Value) -> Value:
    parts, is_open = operators.elements(run, iterables)
    return _chain(run, Arguments(tuple(parts), more_positional=is_open))


@implements("filter")
def _filter(run: Run, test: Value, iterable: Value) -> Value | None:
    """Only within an attribute hook, which uses the result at once."""
    if not run.frame.is_given_name:
        return None
    items, is_open = operators.elements(run, iterable)
    answers = (item if is_none(test) else run.call(test, Arguments((item,))) for item in items)
    kept = [
        item for item, answer in zip(items, answers, strict=True) if operators.truth(run, answer)
    ]
    is_vain = not kept and run.was_name_sought and run.question.is_missing
    return Seq("list", kept, is_open and not is_vain)


@implements("sum", "min", "max", "map", whole=True)
def _reduce(run: Run, arguments: Arguments) -> Value:
    """What it comes to is not worked out, but a generator runs."""
    for value in filter(generators.is_fresh, arguments.positional):
        generators.drain(run, value)
    return instances.opaque_call(run, arguments, is_pure=True)


@implements("zip", whole=True)
def _zip(run: Run, arguments: Arguments) -> Value:
    columns = [operators.elements(run, value) for value in arguments.positional]
    is_open = arguments.more_positional or any(is_open for _, is_open in columns)
    rows = max((len(items) for items, _ in columns), default=0) if is_open else None
    padded = [items + [Unknown() for _ in range((rows or 0) - len(items))] for items, _ in columns]
    return Seq("list", (Seq("tuple", row) for row in zip(*padded, strict=False)), is_open)


@implements("enumerate")
def _enumerate(run: Run, iterable: Value, _: Value = NONE) -> Value:
    items, is_open = operators.elements(run, iterable)
    return Seq("list", (Seq("tuple", [Unknown(kind="int"), item]) for item in items), is_open)


@implements("any")
def _any(run: Run, iterable: Value) -> Value:
    return Const(any(operators.truth(run, item) for item in operators.elements(run, iterable)[0]))


@implements("all")
def _all(run: Run, iterable: Value) -> Value:
    return Const(all(operators.truth(run, item) for item in operators.elements(run, iterable)[0]))


@implements("next")
def _next(run: Run, iterator: Value, default: Value | None = None) -> Value:
    if generators.is_fresh(iterator):
        first = generators.consume(run, iterator, lambda item: item)
        iterator = Seq("list", [first] if first else [])
    if not isinstance(iterator, Seq):
        return Unknown(iterator.role)
    if iterator.items:
        return iterator.items[0]
    if (
        default is None
        and run.question.name
        and run.question.is_missing
        and run.frame.is_given_name
    ):
        run.fail("StopIteration", "nothing matches")
    return default or Unknown()
