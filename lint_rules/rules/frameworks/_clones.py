"""The findings of LW502: what a clone of an estimator lacks or changes, and in what words."""

import ast
from collections.abc import Iterator
from functools import partial

from lint_rules.models.estimators import ESTIMATORS
from lint_rules.rules.frameworks._plain_constructors import stores_plainly
from lint_rules.rules.rule import Problem, Proof, SourceClass, Step, listing
from lint_rules.rules.survival import is_sidelined
from lint_rules.semantic import conventions, fields, patches, records
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.scenarios import (
    CLONE,
    Changed,
    ReadBack,
    parameters_of,
    simulate,
    thoroughly,
)
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name, walk

_OWN_WAYS = ("get_params", "_get_param_names", "__sklearn_clone__")
_NO_TEST = "`sklearn.clone` on an instance shows it"


def problems_in(cls: SourceClass) -> Iterator[Problem]:
    if is_sidelined(cls.module) or not (found := _problems(cls)):
        return
    is_private = cls.name.startswith("_")  # its module may well never clone it
    is_base = is_private or (cls.is_template and not cls.is_called)
    is_exposed = not is_private and (not cls.subclasses or _is_complete(cls))
    for problem in found:
        has_it = partial(_has, problem.cause)
        if not is_base:
            yield problem
        elif any(map(has_it, cls.subclasses)) or (is_exposed and _is_change(problem)):
            yield problem._replace(persists_in=has_it)


def _is_complete(cls: SourceClass) -> bool:
    return not conventions.is_base(cls.name) and not cls.is_abstract and bool(cls.find("fit"))


def _is_change(problem: Problem) -> bool:
    """Which no subclass can make up for, as it can store what a base has not."""
    return isinstance(problem.proof, Proof) and "modifies" in problem.proof.text


def _has(cause: object, cls: SourceClass) -> bool:
    return any(problem.cause == cause for problem in _problems(cls))


@memoised
def _problems(cls: SourceClass) -> list[Problem]:
    signature = records.constructor_signature(cls)
    if signature is None or signature.posonlyargs or _may_have_own_way(cls):
        return []
    if signature.vararg:
        return [_takes_varargs(cls, signature.vararg.arg)]
    if stores_plainly(cls, parameters_of(signature)) or not _is_suspect(cls):
        return []
    result = thoroughly(cls, CLONE)
    readings = [event for path in result.paths for event in path.events_of(ReadBack)]
    by_default = [reading.lacking for reading in readings if reading.by_default]
    lacking = frozenset.intersection(*by_default or [frozenset()])
    names = [name for name in parameters_of(signature) if name in lacking]
    is_sure = names and not result.is_cut and not _may_be_stored_unseen(cls, names)
    shown = {event.parameter for path in result.paths for event in path.events_of(Changed)}
    sure = (result.events(Changed, partial(_is_of, name)) for name in sorted(shown))
    changes = [found[0] for found in sure if found and not _may_be_reset(cls, found[0])]
    swaps = [change for change in changes if change.other]
    changes = [change for change in changes if change not in swaps[1:]]  # which have one cause
    problems = [_not_stored(cls, names)] if is_sure else []
    return problems + [_changed(cls, change) for change in changes]


def _is_suspect(cls: SourceClass) -> bool:
    """Whether the usual effort shows anything that more could make sure."""
    paths = simulate(cls, CLONE).paths
    readings = [event for path in paths for event in path.events_of(ReadBack) if event.by_default]
    is_lacking = bool(readings) and all(reading.lacking for reading in readings)
    return is_lacking or any(path.events_of(Changed) for path in paths)


def _is_of(parameter: str, change: Changed) -> bool:
    return change.parameter == parameter


def _may_have_own_way(cls: SourceClass) -> bool:
    """Scikit-learn's own classes keep to `get_params`, also where they define it again."""
    for base in cls.mro:
        if base.qualified_name in ESTIMATORS:
            return False
        is_theirs = base.qualified_name.startswith(("sklearn.", "imblearn."))
        if not is_theirs and (base in cls.unknown_bases or any(map(base.own, _OWN_WAYS))):
            return True
        if isinstance(base, SourceClass) and any(patches.may_gain(base, n) for n in _OWN_WAYS):
            return True
    return True


def _may_be_stored_unseen(cls: SourceClass, names: list[str]) -> bool:
    """By a class decorator, or by a function that is handed `locals()` or looks into the frame."""
    if any(patches.may_gain(cls, name) for name in names):
        return True
    if any(base.block.decorator_names and not base.is_record for base in cls.lineage):
        return True
    inits = filter(None, (base.own_method("__init__") for base in cls.lineage))
    return any(map(_may_take_locals, (node for init in inits for node in init.nodes)))


def _may_take_locals(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("locals" | "vars"), []):
            return True
        case ast.Expr(ast.Call(called, given)):  # store_attr(), store_attr("alpha")
            is_bare = isinstance(called, ast.Name) and not conventions.only_logs(called.id)
            return is_bare and all(isinstance(one, ast.Constant) for one in given)
    return False


def _may_be_reset(cls: SourceClass, change: Changed) -> bool:
    """Whether a base without source is handed the parameter after it was stored."""
    if not cls.unknown_bases and not any(change.parameter in b.model.fields for b in cls.mro):
        return False
    return any(
        isinstance(call, ast.Call)
        and last_name(call.func) == "__init__"
        and call.lineno > frame.at.lineno
        and change.parameter in map(dotted_name, walk(call))
        for frame in change.trace
        if frame.at
        for call in walk(frame.node)
    )


def _takes_varargs(cls: SourceClass, name: str) -> Problem:
    return Problem(
        f"`{cls.name}` takes `*{name}`, which `get_params` and `sklearn.clone` refuse",
        cls.place_of("__init__"),
        [Step("RuntimeError: scikit-learn needs the name of each parameter of `__init__`")],
        advice=f"name each parameter in place of `*{name}`, and store it under that name",
        subject=f"*{name}",
        cause=(records.initializer(cls), "*"),
        proof=Proof("", error="RuntimeError", text="no varargs", skips=_NO_TEST),
    )


def _not_stored(cls: SourceClass, names: list[str]) -> Problem:
    first = names[0]
    what, listed = "parameters" if names[1:] else "parameter", listing(f"`{n}`" for n in names)
    steps = [Step("`get_params` reads an attribute for each parameter of `__init__`")]
    if (member := cls.find_source("__init__")) and member.function:
        steps += _renamings(member.function, names)
    return Problem(
        f"`{cls.name}` has no attribute for its {what} {listed}, so `get_params` and "
        "`sklearn.clone` fail",
        cls.place_of("__init__"),
        [*steps, Step(f"AttributeError: '{cls.name}' object has no attribute '{min(names)}'")],
        advice=f"store each parameter as it came, under its own name: `self.{first} = {first}`",
        subject=first,
        cause=(records.initializer(cls), *names),
        proof=Proof("", error="AttributeError", text=f"attribute '{min(names)}'", skips=_NO_TEST),
    )


def _renamings(init: Function, names: list[str]) -> Iterator[Step]:
    for store in fields.stored_by(init):
        if store.value and (name := dotted_name(store.value)) in names and name != store.name:
            yield Step(f"`{name}` is kept as `{store.name}`", init.module.span(store.value))


def _changed(cls: SourceClass, change: Changed) -> Problem:
    name, trace = change.parameter, change.trace
    kept = f"`{change.other}`" if change.other else "a new object"
    why = "`clone` calls the class with each parameter, and checks that it gets that very one back"
    return Problem(
        f"`{cls.name}` keeps {kept} in place of its parameter `{name}`, so `sklearn.clone` fails",
        trace.place(cls, name),
        [Step(why), *trace.steps(f"RuntimeError: the constructor modifies parameter {name}")],
        advice=f"store it as it came, with `self.{name} = {name}`, and work out what is needed in "
        f"`fit`, as `self.{name}_`",
        subject=name,
        cause=(trace[-1].at if trace else cls.find(name), name),
        proof=Proof("", error="RuntimeError", text=f"modifies parameter {name}", skips=_NO_TEST),
    )
