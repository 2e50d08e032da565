"""A metaclass's `__getattr__`, on the classes that it makes."""

from collections.abc import Iterator

from lint_rules.rules.rule import Problem, Proof, Step, spelling
from lint_rules.semantic import fields, patches, table, usage
from lint_rules.semantic.classes import Class, SourceClass, classes_in
from lint_rules.symbolic.scenarios import UNKNOWN_NAME, Failure, always, ask, define, simulate

HOOK = "__getattr__"
_PLAIN = ("builtins.object", "builtins.type", "abc.ABCMeta")


def on_own_classes(meta: SourceClass) -> Problem | None:
    """On those of its file that name it. If there are none, on a class with no body."""
    named = [cls for cls in classes_in(meta.module) if patches.metaclass(cls) is meta]
    found = (on_class(meta, cls) for cls in named) if named else [on_class(meta, None)]
    return next(filter(None, found), None)


def on_class(meta: SourceClass, cls: SourceClass | None) -> Problem | None:
    failure = next(_recursions(meta, cls), None)
    if failure is None:
        return None
    field, which = spelling(meta, failure.missing)[5:], f"`{cls.name}`" if cls else "a class"
    is_early = failure.phase == "build"
    lack = "does not have yet while it is made" if is_early else "does not have"
    proof = Proof("", error="RecursionError", skips="it takes a new class, and no test makes one")
    if cls and not is_early:
        values = {"made": cls, "name": UNKNOWN_NAME}
        proof = Proof("can_be_used", "hasattr($made, $name)", error="RecursionError", values=values)
    return Problem(
        f"`__getattr__` reads `{field}`, which {which} {lack}, and recurses",
        failure.trace.place(meta),
        [Step(f"`{meta.name}.{HOOK}` is called for each name that {which} lacks"), *failure.steps],
        advice=f"give `{field}` a default in the body of `{meta.name}`",
        subject=failure.missing,
        cause=failure.trace.innermost(HOOK),
        proof=proof,
    )


def _recursions(meta: SourceClass, cls: SourceClass | None) -> Iterator[Failure]:
    """Those while the class is made, and then for a missing name, that nothing else averts."""
    if not all(map(_is_followed, meta.mro)):
        return
    scenario = define(cls), ask(UNKNOWN_NAME)
    for failure in simulate(meta, *scenario).failures:
        if failure.recursing != HOOK or _may_be_supplied(meta, cls, failure):
            continue
        if always(meta, lambda path: path.failure, *scenario):
            yield failure


def _is_followed(base: Class) -> bool:
    if isinstance(base, SourceClass):
        return not base.module.is_library
    return base.qualified_name in _PLAIN


def _may_be_supplied(meta: SourceClass, cls: SourceClass | None, failure: Failure) -> bool:
    field = failure.missing
    if cls is None:  # whose body is meant to have whatever the metaclass does not set as it goes
        setters = {store.method.name for store in fields.stores(meta, field)}
        return setters.isdisjoint(frame.name for frame in failure.trace)
    shaping = (code for base in cls.lineage for code in patches.shaping_code(base))
    known = *meta.lineage, cls.own_method("__init_subclass__")  # which is only for its subclasses
    if any(patches.may_set(code, field) for code in shaping if code not in known):
        return True
    return failure.phase != "build" and _is_set_on_import(meta, cls, field)


def _is_set_on_import(meta: SourceClass, cls: SourceClass, field: str) -> bool:
    """By code outside the two classes, by a method that the file calls, or by a decorator."""
    top = cls.module.scope
    stores = *usage.assignments_in(cls.module, field), *usage.assignments_in(meta.module, field)
    for scope, _ in stores:
        if scope.owner is None or scope.owner.scope.owner not in (*meta.lineage, *cls.lineage):
            return True
        calls = table.references(top, "call", scope.owner.name)
        if any(caller is top for caller, _ in calls):
            return True
    return any(base.block.decorator_names for base in cls.lineage)
