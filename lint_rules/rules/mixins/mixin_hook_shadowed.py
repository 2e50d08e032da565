"""A mixin's `setup` or other hook never runs, because an earlier base class hides it.

## What it finds

A class whose bases are in such an order that a mixin's method never runs: a base class before it in
the MRO defines the same method and does not call `super()`. Either the mixin's method calls a
`super()` method that its own bases lack, so it was written to come first; or the method that hides
it is a stub, only logs, or is a framework's hook, also as a ready-made callback has it. Any plain
class that supplies a framework's hook counts as a mixin, whatever its name.

After a base class that cannot be resolved, it finds a method that calls a `super()` method which
nothing after it has. Whatever that base does, the method never runs or raises AttributeError.

## Why it fails

Python calls the first definition in the MRO, and nothing warns about the others.
`class Net(nn.Module, Mixin)` loses `Mixin.setup`, and `class V(View, LoginRequiredMixin)` loses the
login check.

## Symptom

```text
AttributeError: 'ShopTest' object has no attribute 'database'
NotImplementedError
```

Often there is no error, and the method is silently skipped.

## Example

```python
import unittest


class BasketMixin:
    def setUp(self):
        self.basket = ["pear"]


class BasketTest(unittest.TestCase, BasketMixin):
    pass
```

## Use instead

```python
import unittest


class BasketMixin:
    def setUp(self):
        self.basket = ["pear"]


class BasketTest(BasketMixin, unittest.TestCase):
    pass
```

For the `setup` of a `flax.linen.Module`, reordering only hides the bug (see LW302). Write
`setup = Mixin.setup` in the module's body, or derive the mixin from `nn.Module` and put it first.

## What it leaves alone

A method that the class overrides or calls by name, or that the class or its decorator rebinds; one
that is collected along `__mro__`; a mixin's default that an ordinary base, or a real `__repr__`,
replaces; a method whose work an earlier one also does; one mixin before another, unless it only
brings in the base with the stub; and any other method after a base class that cannot be resolved.

## Fix

Unsafe, since the hidden method then runs: move the mixin before that base class, or for Flax's
`setup` rebind it. Any other member that the move would hide is rebound in the class, and so stays
as it was. There is no fix where a subclass has the bases in the old order, or a method that runs
today would be hidden.
"""

import ast
from collections.abc import Iterable, Iterator

from lint_rules.rules.mixins import _losses, _order, _other_routes, _promotion
from lint_rules.rules.rule import SEVERAL_BASES, Fix, Problem, SourceClass, Step, listing, rule
from lint_rules.semantic import chains, conventions
from lint_rules.semantic.classes import Class, Member
from lint_rules.semantic.functions import Function
from lint_rules.syntax.memo import memoised

_GUARDS = {"hasattr", "getattr", "isinstance", "AttributeError", "Exception", "suppress"}
_SUPPLIED = {"__class_getitem__", "__getattr__"}  # by `Generic`; and its error is the right one


@rule("LW301", "mixin-hook-shadowed", when=[SEVERAL_BASES], in_tests=True)
def check(cls: SourceClass) -> Iterator[Problem]:
    order = cls.mro
    for position, mixin in enumerate(order[:-1]):
        if position == 0 or mixin in cls.bases[0].mro or mixin in cls.unknown_bases:
            continue
        if any(base in order[:position] for base in cls.unknown_bases):
            contested, find_blocker = set(_relying_on_super(mixin)), _unresolved_blocker
        else:
            earlier = (
                base.member_names.keys() for base in order[1:position] if mixin not in base.mro
            )
            contested = {name for names in earlier for name in names & mixin.member_names}
            contested, find_blocker = contested - {"__init__", "__new__"}, _blocker
        lost = {name: blocker for name in contested if (blocker := find_blocker(cls, mixin, name))}
        if lost and all(_order.direct_base(cls, owner) for owner in (mixin, *lost.values())):
            yield _problem(cls, mixin, {name: lost[name] for name in _in_order(mixin, lost)})


def _in_order(mixin: Class, names: Iterable[str]) -> list[str]:
    if isinstance(mixin, SourceClass):
        return sorted(names, key=mixin.place_of)
    return sorted(names, key=list(mixin.member_names).index)


def _blocker(cls: SourceClass, mixin: Class, name: str) -> Class | None:
    """The class that keeps the mixin's method from running, if that is surely an accident."""
    method = mixin.own(name)
    if method is None or not _is_method(method) or name in mixin.model.harmless:
        return None
    earlier = cls.mro[: cls.mro.index(mixin)]
    if not _may_matter(method, earlier):
        return None
    definitions = filter(None, (owner.own(name) for owner in earlier))
    hider = next((member for member in definitions if not chains.calls_super(member)), None)
    base = _order.direct_base(cls, hider.owner) if hider else None
    if hider is None or base is None or not _is_method(hider):
        return None
    if base.is_mixin_by_name and (hider.owner.is_mixin_by_name or not _is_placeholder(hider)):
        return None  # one mixin in front of another, unless it only brings in a base's stub
    if any(hider.owner in direct.mro and mixin in direct.mro for direct in cls.bases):
        return None
    if not _was_meant_to_run(method, hider) or not chains.does_something(method):
        return None
    chain = chains.follow(cls, name)
    if (
        not chain.certain
        or mixin in chain.reached
        or any(_other_routes.may_reach(owner, method) for owner in earlier)
        or _other_routes.is_redone(cls, chain.reached, method)
    ):
        return None
    return hider.owner


def _is_placeholder(method: Member) -> bool:
    return _is_idle(method) or _is_framework_hook(method)


def _is_idle(method: Member) -> bool:
    """A stub, or one that only logs."""
    if method.function is None or method.function.is_stub:
        return chains.is_stub(method)
    return all(map(_losses.only_logs, method.function.statements))


def _is_framework_hook(method: Member) -> bool:
    """Also as a ready-made class of the library fills it in, such as a callback."""
    owner = method.owner
    if method.name in owner.model.hooks:
        return True
    if isinstance(owner, SourceClass) and not owner.module.is_library:
        return False
    models = (base.model for base in owner.mro if method.name in base.model.hooks)
    return any(model.members.get(method.name) == "stubs" for model in models)


@memoised
def _relying_on_super(mixin: Class) -> list[str]:
    """Its methods that count on a `super()` method which its own bases lack."""
    if not isinstance(mixin, SourceClass):
        names = [name for name, kind in mixin.model.members.items() if kind == "cooperates"]
    elif mixin.block.mentions("super"):
        methods = (method for method in mixin.methods if method.block.mentions("super"))
        unbacked = (method for method in methods if not mixin.find(method.name, after=mixin))
        names = [method.name for method in unbacked if _counts_on_super(method)]
    else:
        return []
    return [name for name in names if name not in _SUPPLIED and not mixin.find(name, after=mixin)]


def _counts_on_super(method: Function) -> bool:
    """Whether it calls the next method, and is not ready for there being none."""
    nodes = method.nodes
    names = {getattr(node, "id", "") for node in nodes}
    has_bare_handler = any(isinstance(node, ast.ExceptHandler) and not node.type for node in nodes)
    is_guarded = has_bare_handler or not names.isdisjoint(_GUARDS)
    return not is_guarded and any(chains.calls_next(node, method.name) for node in nodes)


def _unresolved_blocker(cls: SourceClass, mixin: Class, name: str) -> Class | None:
    """Whatever that base does, a method with nothing after it is either lost or raises."""
    method = mixin.own(name)
    if method is None or not chains.calls_super(method) or not chains.does_something(method):
        return None
    if cls.is_mixin_by_name or name in mixin.model.harmless:
        return None
    for subclass in cls, *cls.subclasses:
        following = subclass.mro[subclass.mro.index(mixin) + 1 :]
        if chains.next_definition(following, name):
            return None
    chain, earlier = chains.follow(cls, name), cls.mro[: cls.mro.index(mixin)]
    if chain.certain:
        return _blocker(cls, mixin, name)
    if mixin in chain.reached or any(_other_routes.may_reach(base, method) for base in earlier):
        return None
    return next((base for base in chain.reached if base in cls.unknown_bases), None)


def _may_matter(method: Member, earlier: tuple[Class, ...]) -> bool:
    """What `_was_meant_to_run` needs, as far as that shows without parsing."""
    mixin = method.owner
    if mixin.is_mixin_by_name or any(method.name in base.model.hooks for base in earlier):
        return True
    may_call_super = method.function is None or method.function.block.mentions("super")
    return may_call_super and not mixin.find(method.name, after=mixin)


def _is_method(member: Member) -> bool:
    if isinstance(member.owner, SourceClass):
        return member.function is not None
    return member.owner.model.members[member.name] != "attributes"


def _was_meant_to_run(method: Member, hider: Member) -> bool:
    mixin, blocker = method.owner, hider.owner
    is_last = not mixin.unknown_bases and not mixin.find(method.name, after=mixin)
    if is_last and chains.calls_super(method):
        return mixin.is_mixin_by_name or not _share_a_root(mixin, blocker)
    if mixin.model.members and blocker.model.members and blocker.is_mixin_by_name:
        return False  # a framework's own mixins are made to override each other
    if _is_framework_hook(hider):
        return mixin.is_mixin_by_name or mixin.is_plain
    return mixin.is_mixin_by_name and _is_idle(hider)


def _share_a_root(one: Class, other: Class) -> bool:
    return any(isinstance(base, SourceClass) and base in other.mro for base in one.mro)


def _problem(cls: SourceClass, mixin: Class, lost: dict[str, Class]) -> Problem:
    name, blocker = next(iter(lost.items()))
    front, back = _order.direct_base(cls, blocker), _order.direct_base(cls, mixin)
    assert front is not None and back is not None
    if blocker in cls.unknown_bases:
        return _either_way(cls, mixin, lost, front, back)
    edits = _promotion.promote(cls, mixin, lost)
    advice = f"put `{back.name}` before `{front.name}` in the bases"
    if blockers := _promotion.would_end_chains(cls, mixin, lost):
        names = listing(f"`{method}`" for method in blockers)
        advice = f"make {names} call `super()`, and then {advice}"
    if "setup" in lost and cls.has_trait("wraps-methods"):
        advice = f"write `setup = {back.name}.setup` in the body of `{cls.name}`"
        advice += "; reordering alone misplaces the parameters"
        setup = mixin.own("setup")
        needs_order = len(lost) > 1 or (setup is not None and chains.calls_super(setup))
        edits = [*(edits if needs_order else ()), _order.rebinding(cls, mixin, ["setup"])]
    methods = listing(f"`{mixin.name}.{method}`" for method in lost)
    runs = "runs" if len(lost) == 1 else "run"
    why = Step(f"`{blocker.name}.{name}` does not call `super().{name}`")
    fix = Fix(advice.partition(";")[0], False, tuple(filter(None, edits)))
    return Problem(
        f"{methods} never {runs} in `{cls.name}`, because `{front.name}` comes first",
        cls.span,
        [why, *_order.steps(cls, blocker, mixin, name)],
        advice,
        fix=fix if all(edits) else None,
        subject=mixin.name,
        cause=(mixin, blocker),
        proof=_order.proof(mixin, name),
        shows_on="cosmetic" if all(map(conventions.only_displays, lost)) else None,
    )


def _either_way(
    cls: SourceClass, mixin: Class, lost: dict[str, Class], front: Class, back: Class
) -> Problem:
    name, blocker = next(iter(lost.items()))
    steps = [
        Step(f"`{blocker.name}` is unresolved; if it ends the chain, the mixin's `{name}` is lost"),
        Step(
            f"if not, `super().{name}` raises AttributeError, as nothing after the mixin has one",
            mixin.place_of(name) if isinstance(mixin, SourceClass) else None,
        ),
    ]
    methods = listing(f"`{mixin.name}.{method}`" for method in lost)
    fails = "never runs or raises" if len(lost) == 1 else "never run or raise"
    return Problem(
        f"{methods} either {fails} in `{cls.name}`, because `{front.name}` comes first",
        cls.span,
        steps,
        f"put `{back.name}` before `{front.name}` in the bases",
        subject=mixin.name,
        cause=(mixin, blocker),
        proof=_order.proof(mixin, name),
    )
