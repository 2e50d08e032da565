"""A mixin's `__init__` never runs, so its fields are missing and its side effects are skipped.

## What it finds

A mixin whose `__init__` is skipped, because of a base class before it in the MRO that does not call
`super().__init__` (`torch.nn.Module`, `Thread`, `TestCase`, a `Protocol` that `super().__init__`
reaches), or, in either order, because of a generated `__init__` (a dataclass, a Flax module).
Either a method reads a field that is then missing; or the skipped `__init__` calls
`super().__init__`, so it was written to run, and sets a field or does other work, such as
registering the instance.

It also finds the reverse: a mixin in front, such as a dataclass, whose `__init__` calls no other,
so that `torch.nn.Module`, `Thread` or `logging.Handler` is never set up.

## Why it fails

Whatever reads one of the mixin's fields raises AttributeError.

In a Flax module, the arguments that were meant for the mixin land in `parent` and `name`, or raise
TypeError.

## Symptom

```text
AttributeError: 'Poller' object has no attribute '_halt'
```

## Example

```python
import threading


class StoppableMixin:
    def __init__(self):
        super().__init__()
        self._halt = threading.Event()

    def stop(self):
        self._halt.set()


class Poller(threading.Thread, StoppableMixin):
    pass
```

## Use instead

```python
import threading


class StoppableMixin:
    def __init__(self):
        super().__init__()
        self._halt = threading.Event()

    def stop(self):
        self._halt.set()


class Poller(StoppableMixin, threading.Thread):
    pass
```

## What it leaves alone

Fields that come from elsewhere (a default, a declared field, `setup`, lazy initialisation, a
computed `setattr` in a constructor); an `__init__` that only logs, or is called by name or through
`super(Base, self)`; torch's `call_super_init`; and a class whose own `__init__` calls no other.
Also the side effects of an `__init__` that sets up an object, such as a handle, which the class's
own `__init__` makes anew.

## Fix

None.
"""

from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.rules.mixins import _losses, _order
from lint_rules.rules.rule import (
    NEEDS_INIT,
    RECORD,
    SEVERAL_BASES,
    Problem,
    Proof,
    SourceClass,
    Step,
    rule,
    spelling,
)
from lint_rules.semantic import chains, fields, usage
from lint_rules.semantic.classes import Class
from lint_rules.semantic.functions import Function
from lint_rules.syntax.trees import is_dunder

INIT = "__init__"


class _Harm(NamedTuple):
    words: str
    steps: list[Step]
    field: str = ""  # which is missing


@rule("LW303", "mixin-init-skipped", when=[SEVERAL_BASES, RECORD], in_tests=True)
def check(cls: SourceClass) -> Iterator[Problem]:
    skipped = list(_skipped(cls))
    for find_harm in _failing_read, _lost_work:
        for blocker, mixin in skipped:
            if harm := find_harm(cls, mixin):
                yield _problem(cls, blocker, mixin, harm)
                return


def _skipped(cls: SourceClass) -> Iterator[tuple[Class, Class]]:
    """The class that ends the chain, with each mixin that is cut off by it."""
    others = [base for base in cls.mro[1:-1] if cls.is_record or base not in cls.bases[0].mro]
    mixins = [base for base in others if base.own(INIT) or _is_skipped_record(cls, base)]
    if not mixins or cls.is_mixin_by_name or cls.unknown_bases:
        return
    if not _is_mixin(cls.bases[0]):  # else it may cut off any base
        mixins = [base for base in mixins if _is_mixin(base) or _is_needed(base)]
    if not mixins or not (chain := chains.follow(cls, INIT)).certain:
        return
    for mixin in (base for base in mixins if base not in chain.reached):
        earlier = [base for base in cls.mro[: cls.mro.index(mixin)] if base in chain.reached]
        if earlier and _is_cut_off(cls, earlier, mixin):
            yield earlier[-1], mixin


def _is_skipped_record(cls: SourceClass, base: Class) -> bool:
    """A dataclass that derives from one sets that one's fields too."""
    return isinstance(base, SourceClass) and not cls.is_record and base.generates_init


def _is_mixin(cls: Class) -> bool:
    return cls.is_mixin_by_name or cls.is_plain


def _is_needed(cls: Class) -> bool:
    """Whether its model says so, or its `__init__` may be written for a chain."""
    init = cls.own_method(INIT)
    return NEEDS_INIT in cls.model.traits or (init is not None and usage.calls(init, "super"))


def _problem(cls: SourceClass, blocker: Class, mixin: Class, harm: _Harm) -> Problem:
    why = f"`{blocker.name}.__init__` does not call `super().__init__`"
    advice = f"call `{mixin.name}.__init__(self, ...)` from the `__init__` of `{cls.name}`"
    if isinstance(blocker, SourceClass) and blocker.generates_init:
        why = f"the generated `{blocker.name}.__init__` calls no other `__init__`"
        later = "setup" if cls.has_trait("wraps-methods") else "__post_init__"
        if _is_mixin(mixin):
            advice = f"declare the fields on `{cls.name}`, or set them in `{later}`"
        elif blocker is cls:
            advice = f"call `{mixin.name}.__init__(self, ...)` first in `{later}`"
    elif chains.has_stand_in_init(blocker):
        why = f"`{blocker.name}` is a protocol, whose implicit `__init__` calls no other"
    return Problem(
        f"`{mixin.name}.__init__` never runs in `{cls.name}`, so {harm.words}",
        cls.span,
        [Step(why), *_order.steps(cls, blocker, mixin, INIT), *harm.steps],
        advice,
        subject=mixin.name,
        cause=mixin,
        proof=_proof(mixin, harm.field),
        persists_in=lambda subclass: mixin not in chains.follow(subclass, INIT).reached,
    )


def _proof(mixin: Class, field: str) -> Proof:
    if field:
        act = "original = $new\noriginal.$field"
        return Proof("has_its_fields", act, "", "AttributeError", field, values={"field": field})
    return _order.proof(mixin, INIT)


def _is_cut_off(cls: SourceClass, earlier: list[Class], mixin: Class) -> bool:
    """Whether a base or a generated `__init__` hides it, and not a subclass's own choice."""
    blocker = earlier[-1]
    if mixin in blocker.mro and not (isinstance(blocker, SourceClass) and blocker.generates_init):
        return False
    is_built_in_error = not blocker.lineage and blocker.derives_from("builtins.Exception")
    if is_built_in_error and cls.target >= (3, 14):  # where most have no `__init__` of their own
        return False
    if _constructs_computed_fields(cls, earlier):
        return False
    others = _losses.other_classes(cls, mixin)
    elsewhere = (method for other in others for method in other.methods if method.name != INIT)
    callers = *elsewhere, *_run_after_generated_init(cls)
    if any(usage.uses(method, INIT) and usage.calls(method, INIT) for method in callers):
        return False
    reached = (mixin in chains.follow(subclass, INIT).reached for subclass in cls.subclasses)
    return not cls.subclasses or not all(reached)


def _run_after_generated_init(cls: SourceClass) -> list[Function]:
    members = map(cls.find_source, ("__post_init__", "__attrs_post_init__", "__attrs_pre_init__"))
    hooks = [member.function for member in members if member and member.function]
    return chains.with_helpers(cls, hooks) if cls.is_record else []


def _constructs_computed_fields(cls: SourceClass, earlier: list[Class]) -> bool:
    if not cls.any_base(fields.computes_fields):
        return False
    others = [name for name in (*fields.CONSTRUCTORS, "setup") if name != INIT]
    methods = [base.own_method(name) for base in cls.lineage for name in others]
    methods += [base.own_method(INIT) for base in earlier]
    reached = chains.with_helpers(cls, list(filter(None, methods)))
    return any(map(fields.sets_computed_fields, reached))


def _failing_read(cls: SourceClass, mixin: Class) -> _Harm | None:
    """A field that is never set, and the steps to a read of it."""
    words = "`self.{}` is missing when it is read".format
    if not isinstance(mixin, SourceClass):
        needed = _fields_of_model(mixin) if NEEDS_INIT in mixin.model.traits else []
        missing = [name for name in needed if not _losses.is_supplied(cls, mixin, name)]
        return _Harm(words(missing[0]), [], missing[0]) if missing else None
    if not mixin.own_method(INIT) and not mixin.generates_init:
        return None
    from lint_rules.symbolic.scenarios import (  # few classes come this far
        BUILT,
        Dropped,
        always,
        lose,
        simulate,
        use,
    )

    missing, init = _losses.missing_fields(cls, mixin), mixin.own_method(INIT)
    for field in (name for name in missing if not (init and _losses.is_fallback(init, name))):
        is_set_later = _losses.is_set_later(cls, field)
        is_lazy = is_set_later and _losses.is_tested_for(cls, field)
        when = " on a new instance" if is_set_later else ""
        only = Step(f"only `{mixin.name}.__init__` sets `self.{field}`{when}")
        for method in fields.readers(cls, field):
            if is_set_later and method.name.startswith("_") and not is_dunder(method.name):
                continue  # a helper may only ever run once it is set
            scenario = BUILT, lose(*map(Dropped, missing)), use(method, missing[0])
            if is_lazy and not always(cls, lambda path: path.failure, *scenario):
                continue
            for failure in simulate(cls, *scenario).failures:
                if failure.missing == field and failure.is_a("AttributeError"):
                    return _Harm(words(field), [only, *failure.steps], field)
    return None


def _fields_of_model(base: Class) -> list[str]:
    """The public ones, if it has any."""
    stored = [name for name in base.model.fields if name not in base.model.members]
    return [name for name in stored if not name.startswith("_")] or stored


def _lost_work(cls: SourceClass, mixin: Class) -> _Harm | None:
    """An `__init__` that calls `super()` was written to run, whoever reads what it makes."""
    member, init = mixin.own(INIT), mixin.own_method(INIT)
    if not isinstance(mixin, SourceClass) or not (member and init and chains.calls_super(member)):
        return None
    if any(_failing_read(subclass, mixin) for subclass in cls.subclasses):
        return None  # that one has more to show
    meant = Step(f"`{mixin.name}.__init__` calls `super().__init__`, so it was meant to run")
    for field in _losses.missing_fields(cls, mixin):
        if not _losses.may_be_absent(cls, field):
            spelled = spelling(cls, field)
            place = init.module.header(init.node)
            only = Step(f"only it sets `{spelled}` on a new instance", place)
            return _Harm(f"reading `{spelled}` raises AttributeError", [meant, only], field)
    if effect := _losses.lost_effect(cls, mixin, init):
        lost = Step("this never runs", init.module.span(effect))
        return _Harm(f"`{init.module.quote(effect)}` is skipped", [meant, lost])
    return None
