"""What any method of a class stores that pickle refuses, for LW411 and LW904."""

import ast
from collections.abc import Iterator, Set

from lint_rules.dataflow import carriers, signs
from lint_rules.dataflow.factories import Factories
from lint_rules.dataflow.history import Change, History
from lint_rules.dataflow.places import places_with
from lint_rules.dataflow.suspects import Question, Suspects
from lint_rules.dataflow.uses import Use, uses_of
from lint_rules.models.sink_models import SENT_BASES
from lint_rules.models.value_models import Transport
from lint_rules.rules import survival
from lint_rules.rules.pickling._holding import BUILDERS, Holding, Test, builds_unpicklable
from lint_rules.semantic import fields, hooks
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.symbolic import saving
from lint_rules.symbolic.payload import Payload, PicklingFailure
from lint_rules.symbolic.results import ANY_ARGUMENTS
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import CALLED
from lint_rules.syntax.trees import dotted_name, last_name, walk

MAX_DROPPED = 20  # values that a hook is seen to leave out, each of which takes a simulation


def stored(
    cls: SourceClass, answers_for_itself: Test, by: Transport = "spawn", *, is_thorough: bool
) -> Iterator[Holding]:
    """Unless it `is_thorough`, only what a method makes in plain sight."""
    question = Question(by, answers_for_itself=answers_for_itself)
    dropped = 0

    def changes_in(history: History) -> Iterator[Change]:
        return (one for one in history.changes if is_thorough or carriers.is_in_sight(one.value))

    for method in _storing_methods(cls, is_thorough):
        likely = changes_in(_history(cls, method, is_exact=False))
        if not any(Suspects(question).within(change.value) for change in likely):
            continue
        history = _history(cls, method, is_exact=True)
        for change in changes_in(history):
            failure = Payload(question).failure(change.value, is_shared=True)
            is_late = failure and not change.is_initial
            if not failure or (is_late and is_cleared(cls, change.field, history.methods)):
                continue
            if saving.saves(cls, ANY_ARGUMENTS, change.field, failure.model):
                name = method.name if method else "__init__"
                yield from (one._replace(by=by) for one in _holding(cls, change, failure, name))
            elif (dropped := dropped + 1) > MAX_DROPPED:
                return


def _storing_methods(cls: SourceClass, is_thorough: bool) -> Iterator[Function | None]:
    """None stands for a generated constructor."""
    inherited = {name for base in cls.lineage[1:] for name in _closure_keepers(base)}
    inherited = set(filter(cls.block.mentions, inherited))
    # Of a torch module, which is seldom pickled, only the closures are worth the search.
    is_seldom = cls.has_trait("keeps-children-apart")
    if is_seldom and not (is_thorough or inherited or signs.may_make_closure(cls)):
        return
    is_singled_out = not is_seldom and survival.is_singled_out(cls)
    if cls.is_record and (is_thorough or _may_fill_record(cls)):
        yield None
    for method in cls.methods:
        is_asking = any(method.block.mentions(name, CALLED) for name in inherited - {method.name})
        may_store = is_thorough or is_asking or _may_store(method, is_seldom, is_singled_out)
        if may_store and _runs_at_home(cls, method):
            yield method


def _may_fill_record(cls: SourceClass) -> bool:
    return carriers.declares_refused(cls) or builds_unpicklable(cls)


def _may_store(method: Function, only_closures: bool, is_singled_out: bool) -> bool:
    if not only_closures:
        if method.name in BUILDERS:
            return carriers.keeps(method, Factories.ALL)
        if is_singled_out:
            return carriers.keeps(method, Factories.NONE) or carriers.stores(method, Factories.ALL)
        if carriers.stores(method, Factories.NONE):
            return True
    found = signs.may_make_closure(method) and carriers.carriers_in(method, Factories.NONE)
    return bool(found and carriers.keeps(method, Factories.NONE) and found.has_closure)


@memoised
def _closure_keepers(cls: SourceClass) -> set[str]:
    """Its methods that store a local function of their own, for whichever subclass calls them."""
    if cls.module.is_library or not cls.block.may_nest_definitions:
        return set()
    found = set()
    for method in (method for method in cls.methods if method.block.may_nest_definitions):
        local = {code.name for code in method.body.definitions("def")}
        places = places_with(method.body, *local, nested=False)
        values = (use.value for place in places for use in _uses(method, place.part) if use.value)
        if any(dotted_name(node) in local for value in values for node in walk(value)):
            found.add(method.name)
    return found


def _uses(method: Function, part: ast.AST) -> list[Use]:
    return uses_of(method.body, part, "".join(method.parameters[:1]))


def _history(cls: SourceClass, method: Function | None, *, is_exact: bool) -> History:
    history = History(cls, is_exact=is_exact)
    if method is None or method.name == "__init__":
        history.construct(None)
    else:
        history.call(method)
    return history


def _holding(
    cls: SourceClass, change: Change, failure: PicklingFailure, method: str
) -> Iterator[Holding]:
    """It stands at the thing itself, or else at the last step in the class's own body."""
    sites = (site for site in change.at.with_callers if site.is_written)
    for site in [site for site in sites if site.place.scope.enclosing_class is cls][:1]:
        span, origin = site.span, failure.origin.span or site.span
        last_row = getattr(site.place.part, "end_lineno", span.row)
        is_within = origin.path == span.path and span.row <= origin.row <= last_row
        # To call a base's method is a cause of its own, unless that is its constructor.
        storer = getattr(change.at.place.scope.owner, "name", "")
        cause = origin if site is change.at or storer == "__init__" else span
        yield Holding(failure.held_in(cls, change), origin if is_within else span, cause, method)


def _runs_at_home(cls: SourceClass, method: Function) -> bool:
    """Whether it can run on an instance that is yet to be pickled."""
    elsewhere = {*hooks.SAVERS, "__del__", *_run_in_child(cls)}
    return method.is_handed_instance and method.name not in elsewhere


@memoised
def _run_in_child(cls: SourceClass) -> set[str]:
    """A dataset opens its handles in `__getitem__`, so that each worker has its own."""
    names = [
        name
        for base in filter(cls.derives_from, SENT_BASES)
        for name in SENT_BASES[base].run_in_child
    ]
    if cls.find_source("__getitem__") and cls.find_source("__len__"):
        names.append("__getitem__")
    for name in names:  # which grows
        if (member := cls.find_source(name)) and member.function:
            names += (used for used in member.function.own_attributes if used not in names)
    builders = filter(None, map(cls.own_method, BUILDERS if names else ()))
    return set(names).difference(*(builder.own_attributes for builder in builders))


def is_cleared(cls: SourceClass, field: str, aside: Set[Function | None]) -> bool:
    """Whether another method clears the field, or takes something out of it, as `close` would."""
    for method in set(fields.readers(cls, field)) - aside:
        for kind, node, spelled, value in _uses(method, method.node):
            is_emptied = kind == "store" and isinstance(value, ast.Constant | None)
            is_updated = isinstance(node, ast.Call) and last_name(node.func) == "update"
            if is_emptied and not is_updated and method.scope.mangle(spelled) == field:
                return True
    return False
