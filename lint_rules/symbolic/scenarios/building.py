"""The steps that bring an instance about, and the one that ends it."""

import ast
from collections.abc import Iterator

from lint_rules.models import value_models
from lint_rules.semantic import records, usage
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.functions import defaults_of
from lint_rules.symbolic.execution import Stage
from lint_rules.symbolic.interpreter.objects import attributes, instances
from lint_rules.symbolic.interpreter.objects.run import GaveUp
from lint_rules.symbolic.interpreter.objects.values import NONE, Arguments, Instance, Unknown
from lint_rules.symbolic.results import Act, Called, Made, Path, Refused

MAX_EXTRA_ARGUMENTS = 5  # tried for a `*args` that is passed on to a stricter base
_ANY = Arguments(more_positional=True, more_keywords=True)


def _built(stage: Stage) -> None:
    stage.subject = instances.built(stage.cls)


def _blank(stage: Stage, arguments: Arguments = _ANY) -> None:
    if stage.cls.derives_from("builtins.type"):
        raise GaveUp("its instances are classes")
    instance = attributes.allocate(stage, stage.cls, arguments)
    if not isinstance(instance, Instance) or instance.cls is not stage.cls:
        raise GaveUp("`__new__` may give something of another class")
    stage.subject = instance


def construct(stage: Stage, arguments: Arguments = _ANY) -> None:
    _blank(stage, arguments)
    attributes.initialize(stage, stage.instance, arguments)
    stores = stage.instance.fields, stage.instance.slots
    names = frozenset(name for each in stores for name, value in each.entries.items() if value)
    stage.tell(Made(bool(names) or any(each.origin for each in stores), names))


def _construct_by_default(stage: Stage) -> None:
    stage.takes_defaults = True
    construct(stage)


def _construct_in_trouble(stage: Stage) -> None:
    stage.failing = value_models.OPENERS
    construct(stage)


def _finalize(stage: Stage) -> None:
    if stage.subject and stage.failure:
        stage.tell(Refused(stage.failure))
        attributes.special(stage, stage.subject, "__del__")


def default(name: str) -> Act:
    """From here on the class has None for that name."""
    return Act("build", _default, (name,))


def _default(stage: Stage, name: str) -> None:
    stage.statics[stage.cls, name] = NONE


def _calls(cls: Class, paths: list[Path]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """How many positional arguments a caller may give, and which keywords."""
    if (signature := records.constructor_signature(cls)) is None:
        return
    optional = defaults_of(signature)
    keywords = tuple(each.arg for each in signature.kwonlyargs if each.arg not in optional)
    most = len(signature.posonlyargs) + len(signature.args) - 1
    shapes = dict.fromkeys((count, keywords) for count in (most - len(signature.defaults), most))
    for call in usage.calls_of(cls) if isinstance(cls, SourceClass) else ():
        named = [each.arg or "" for each in call.keywords]
        if named and all(named) and not any(isinstance(each, ast.Starred) for each in call.args):
            shapes.setdefault((len(call.args), tuple(sorted(named))))
    yield from shapes
    for extra in range(1, MAX_EXTRA_ARGUMENTS if signature.vararg else 0):
        if all(path.failure for path in paths):
            yield most + extra, keywords


def _call(stage: Stage, shape: tuple[int, tuple[str, ...]]) -> None:
    count, keywords = shape
    stage.tell(Called(count, keywords))
    given = tuple(Unknown() for _ in range(count)), tuple((name, Unknown()) for name in keywords)
    construct(stage, Arguments(*given))


BUILT = Act("build", _built)
"""An instance in working order, told from its class without running a constructor."""
BLANK = Act("build", _blank)
"""What `__new__` alone leaves."""
CONSTRUCT = Act("build", construct)
"""Call the class with arguments of which nothing is known."""
CONSTRUCT_BY_DEFAULT = Act("build", _construct_by_default)
"""The same, without the arguments that have a default."""
CONSTRUCT_IN_TROUBLE = Act("build", _construct_in_trouble)
"""The same, where opening a file may fail."""
RAISE = Act("build", _call, variants=_calls)
"""Call the class with as few arguments as it takes, with as many, and as its own file does."""
FINALIZE = Act("finalize", _finalize)
"""Drop an instance whose constructor has refused its arguments."""
