"""The steps that bring an instance about, and the one that ends it."""

import ast
from collections.abc import Iterator

from lint_rules.models import value_models
from lint_rules.semantic import patches, records, usage
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.functions import defaults_of
from lint_rules.semantic.lookup_tables import calls_through_tables
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects import attributes, instances
from lint_rules.symbolic.interpreter.objects.run import GaveUp
from lint_rules.symbolic.interpreter.objects.values import NONE, Arguments, Instance, Unknown
from lint_rules.symbolic.results import Action, Called, Made, Path, Refused
from lint_rules.symbolic.scenarios import samples
from lint_rules.symbolic.scenarios.samples import Sample, Tried

MAX_EXTRA_ARGUMENTS = 5  # tried for a `*args` that is passed on to a stricter base
_ANY = Arguments(more_positional=True, more_keywords=True)


def _built(execution: ExecutionState) -> None:
    execution.subject = instances.built(execution.cls)


def _blank(execution: ExecutionState, arguments: Arguments = _ANY) -> None:
    if execution.cls.derives_from("builtins.type"):
        raise GaveUp("its instances are classes")
    if patches.may_gain(execution.cls, "__new__"):
        raise GaveUp("code outside the class may have replaced its `__new__`")
    instance = attributes.allocate(execution, execution.cls, arguments)
    if not isinstance(instance, Instance) or instance.cls is not execution.cls:
        raise GaveUp("`__new__` may give something of another class")
    execution.subject = instance


def construct(execution: ExecutionState, arguments: Arguments = _ANY) -> None:
    _blank(execution, arguments)
    attributes.initialize(execution, execution.instance, arguments)
    stores = execution.instance.fields, execution.instance.slots
    names = frozenset(name for store in stores for name, value in store.entries.items() if value)
    execution.tell(Made(bool(names) or any(store.origin for store in stores), names))


def _construct_by_default(execution: ExecutionState) -> None:
    execution.takes_defaults = True
    construct(execution)


def _construct_in_trouble(execution: ExecutionState) -> None:
    execution.failing = value_models.OPENERS
    construct(execution)


def _finalize(execution: ExecutionState) -> None:
    if execution.subject and execution.failure:
        execution.tell(Refused(execution.failure))
        attributes.special(execution, execution.subject, "__del__")


def default(name: str) -> Action:
    """From here on the class has None for that name."""
    return Action("build", _default, (name,))


def _default(execution: ExecutionState, name: str) -> None:
    execution.statics[execution.cls, name] = NONE


def _calls(cls: Class, paths: list[Path]) -> Iterator[tuple[Called, Sample | None]]:
    """Each way to call it, and then each again with the samples that it has suggested."""
    yield from ((called, None) for called in _shapes(cls, paths))
    suggestions = (
        (path.events_of(Called)[0], sample) for path in paths for sample in path.events_of(Sample)
    )
    yield from dict.fromkeys(suggestions)


def _shapes(cls: Class, paths: list[Path]) -> Iterator[Called]:
    """How many positional arguments a caller may give, and which keywords."""
    if (signature := records.constructor_signature(cls)) is None:
        return
    optional = defaults_of(signature)
    keywords = tuple(
        parameter.arg for parameter in signature.kwonlyargs if parameter.arg not in optional
    )
    least, most = records.positional_counts(signature)
    shapes = dict.fromkeys(Called(count, keywords) for count in (least, most))
    for call in _calls_in_file(cls) if isinstance(cls, SourceClass) else ():
        named = [keyword.arg or "" for keyword in call.keywords]
        if named and all(named) and not any(isinstance(given, ast.Starred) for given in call.args):
            shapes.setdefault(Called(len(call.args), tuple(sorted(named))))
    yield from shapes
    for extra in range(1, MAX_EXTRA_ARGUMENTS if signature.vararg else 0):
        if all(path.failure for path in paths):
            yield Called(most + extra, keywords)


def _calls_in_file(cls: SourceClass) -> Iterator[ast.Call]:
    """Indirect ones are dear to find, and are sought only where a keyword may miss `args`."""
    yield from usage.calls_of(cls)
    init = cls.own_method("__init__")
    if init and not usage.calls(init, "__init__"):
        yield from calls_through_tables(cls)
        for subclass in (one for one in cls.subclasses if records.initializer(one) is cls):
            yield from (*usage.calls_of(subclass), *calls_through_tables(subclass))


def _call(execution: ExecutionState, variant: tuple[Called, Sample | None]) -> None:
    called, sample = variant
    count, keywords = called
    execution.tell(called)
    given = tuple(
        sample.make() if sample and sample.position == position else Unknown()
        for position in range(count + len(keywords))
    )
    construct(execution, Arguments(given[:count], tuple(zip(keywords, given[count:], strict=True))))
    if sample:
        execution.tell(Tried(sample.kind, decides_count=True))
        execution.is_over = samples.are_untold(execution)  # so it was the wrong argument
    elif execution.cls.derives_from("builtins.BaseException"):
        execution.tell(*samples.suggested(execution, given))
        samples.take_message_for_text(execution, given)


BUILT = Action("build", _built)
"""An instance in working order, told from its class without running a constructor."""
BLANK = Action("build", _blank)
"""What `__new__` alone leaves."""
_BY_DEFAULT = Action("build", _construct_by_default, needs_one_path=True)
CONSTRUCT = Action("build", construct, by_default=_BY_DEFAULT)
"""Call the class with arguments of which nothing is known."""
CONSTRUCT_IN_TROUBLE = Action("build", _construct_in_trouble)
"""The same, where opening a file may fail."""
RAISE = Action("build", _call, variants=_calls)
"""Call the class with as few arguments as it takes, with as many, and as its own file does."""
FINALIZE = Action("finalize", _finalize)
"""Drop an instance whose constructor has refused its arguments."""
