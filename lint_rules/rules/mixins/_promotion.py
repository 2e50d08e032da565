"""Moving a base to the front, so that its lost methods run and nothing else changes."""

from collections.abc import Iterable

from lint_rules.rules.mixins import _order
from lint_rules.rules.rule import Edit
from lint_rules.semantic import chains
from lint_rules.semantic.classes import Class, Member, SourceClass
from lint_rules.semantic.order import linearize

Order = tuple[Class, ...]
_NEEDED = ("__getattr__", "__setattr__")  # a framework finds its own fields through these
_PER_CLASS = {"__init__", "__doc__", "__module__", "__slots__", "__qualname__"}


def promote(cls: SourceClass, mixin: Class, lost: dict[str, Class]) -> list[Edit | None]:
    """`lost` has the class that hides each method. A None among the edits means no fix."""
    base = _order.direct_base(cls, mixin)
    fronts = filter(None, (_order.direct_base(cls, blocker) for blocker in lost.values()))
    position = min(map(cls.bases.index, fronts))
    node, target = _order.base_node(cls, base), _order.base_node(cls, cls.bases[position])
    if base is None or node is None or target is None or would_end_chains(cls, mixin, lost):
        return [None]
    bases = [other for other in cls.bases if other is not base]
    bases.insert(position, base)
    order = linearize(cls, [other.mro for other in bases])
    if order is None or not _suits_subclasses(cls, order):
        return [None]
    names = dict.fromkeys(name for owner in base.mro[:-1] for name in owner.member_names)
    hidden = (_overtaken(cls, order, name) for name in names if name not in {*lost, *_PER_CLASS})
    kept = (_keep(cls, member) for member in hidden if member)
    return [Edit("promote", cls.module.span(node), str(cls.head.bases.index(target))), *kept]


def would_end_chains(cls: SourceClass, mixin: Class, lost: Iterable[str]) -> list[str]:
    """The methods that, moved to the front as they are, would hide one that runs today."""
    names = [f"{mixin.name}.{name}" for name in lost if _would_hide_work(cls, mixin, name)]
    base = _order.direct_base(cls, mixin)
    return [*names, f"{base.name}.__init__"] if base and _would_hide_init(cls, base) else names


def _would_hide_init(cls: SourceClass, base: Class) -> bool:
    init = base.find("__init__")
    ends_chain = init is not None and bool(init.owner.bases) and not chains.calls_super(init)
    return ends_chain and not cls.has_trait("dataclass-subclasses")


def _suits_subclasses(cls: SourceClass, order: Order) -> bool:
    """One that also has the two bases the other way round could no longer be made."""
    orders: dict[Class, Order] = {cls: order}
    for subclass in cls.subclasses:
        new = linearize(subclass, [orders.get(base, base.mro) for base in subclass.bases])
        if new is None:
            return False
        orders[subclass] = new
    return True


def _would_hide_work(cls: SourceClass, mixin: Class, name: str) -> bool:
    """Whether, in front, its method would end the chain before one that runs today."""
    if (method := mixin.own(name)) is None or chains.calls_super(method):
        return False
    owners = chains.follow(cls, name).reached
    if name not in _NEEDED:
        owners = owners[:-1]  # the last is the one that it is meant to replace
    reached = (owner.own(name) for owner in owners if owner is not cls)
    return any(chains.does_something(member) for member in reached if member)


def _overtaken(cls: SourceClass, order: Order, name: str) -> Member | None:
    """The member that wins today, if another would in the new order, and not pass on to it."""
    old, new = cls.find(name), next(filter(None, (base.own(name) for base in order)), None)
    if old is None or new is None or old == new or chains.calls_super(new):
        return None
    return None if old.function and old.function.is_stub else old


def _keep(cls: SourceClass, member: Member) -> Edit | None:
    """A class method or the like would stay bound to the base."""
    is_decorated = member.function and member.function.decorator_names
    is_bound = bool(is_decorated) and not (member.function and member.function.is_getter)
    return None if is_bound else _order.rebinding(cls, member.owner, [member.name])
