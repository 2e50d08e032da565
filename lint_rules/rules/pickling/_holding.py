"""What a new instance may hold that pickle refuses, and the finding for it, in LW411 and LW904."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lint_rules.dataflow import carriers, makers
from lint_rules.dataflow.factories import Factories
from lint_rules.dataflow.suspects import Question
from lint_rules.finding import Span
from lint_rules.models.sink_models import SENT_BASES
from lint_rules.models.value_models import Transport
from lint_rules.rules import _at_calls
from lint_rules.rules.rule import Problem, Proof, Step
from lint_rules.semantic import fields
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.payload import Payload, PicklingFailure
from lint_rules.syntax.memo import memoised

Test = Callable[[SourceClass], object]
BUILDERS = ("__init__", "__post_init__", *{base.built_by for base in SENT_BASES.values()} - {""})


class Holding(NamedTuple):
    failure: PicklingFailure
    span: Span  # in the class's own body
    cause: object
    method: str  # after which an instance holds it
    by: Transport = "pickle"  # which refuses it

    @property
    def field(self) -> str:
        return self.failure.path[0][1]


@memoised
def builds_unpicklable(cls: SourceClass) -> bool:
    """Whether its own constructor, or what this calls, may keep what pickle refuses."""
    builders = (method for method in cls.methods if method.name in BUILDERS)
    return any(carriers.keeps(builder, Factories.ALL) for builder in builders)


@memoised
def may_build_anew(cls: SourceClass, answers_for_itself: Test) -> bool:
    """By its own constructor, or by that of a base for which no other base answers."""
    bases = (base for base in cls.bases if isinstance(base, SourceClass))
    return builds_unpicklable(cls) or any(
        may_build_anew(base, answers_for_itself) for base in bases if not answers_for_itself(base)
    )


def once_built(
    cls: SourceClass, answers_for_itself: Test, by: Transport = "spawn"
) -> Iterator[Holding]:
    """On some path of its constructor, or of an estimator's `fit`.

    Under "spawn" the locks of `multiprocessing` do not count, which are there to be inherited.
    """
    from lint_rules.symbolic.scenarios import CONSTRUCT, use

    payload = Payload(Question(by, answers_for_itself=answers_for_itself))
    held = payload.held_by(cls, CONSTRUCT)
    method = "__init__"
    init = cls.own_method(method)
    if not held and init and CONSTRUCT.by_default and makers.has_module_default(init):
        held = payload.held_by(cls, CONSTRUCT.by_default)
    if not held and (fit := late_builder(cls)):
        held, method = payload.held_by(cls, CONSTRUCT, use(fit, "")), fit.name
    for saved, failure in held:
        trace = saved.trace
        yield Holding(failure, trace.place(cls), trace[-1].span if trace else cls, method, by)


def late_builder(cls: SourceClass) -> Function | None:
    bases = (base for name, base in SENT_BASES.items() if base.built_by and cls.derives_from(name))
    return next((member.function for base in bases if (member := cls.find(base.built_by))), None)


def problem(cls: SourceClass, why: Step, holding: Holding) -> Problem:
    failure, model = holding.failure, holding.failure.model
    when = "" if holding.method in BUILDERS else f" once `{holding.method}` has run"
    done = "deep-copied" if holding.by == "deepcopy" else "pickled"
    return Problem(
        f"`{cls.name}` cannot be {done}{when}, because it {holds(failure)}",
        holding.span,
        [why, *failure.steps, Step(model.error_under(holding.by), hop=True)],
        model.advice or _at_calls.LEAVE_OUT,
        subject=holding.field,
        cause=holding.cause,
        symbol=cls.symbol,
        proof=_proof(cls, holding),
        shows_on="holding",
    )


def holds(failure: PicklingFailure) -> str:
    """Such as "holds a lock in `self.cache.lock`"."""
    model, is_in_field = failure.model, all(field for _, field in failure.path)
    where = _at_calls.path_of(failure, "self") if is_in_field else "its state"
    when = model.versions and f", which is refused {model.versions}"
    return f"holds {model.noun} in {where}{when}"


def _proof(cls: SourceClass, holding: Holding) -> Proof:
    model, maker, is_copied = holding.failure.model, holding.method, holding.by == "deepcopy"
    fit = method if (method := late_builder(cls)) and method.name == maker else None
    skips = "only some Pythons refuse it" if model.versions else ""
    if not fit and maker not in fields.CONSTRUCTORS:
        skips = f"only a call of `{maker}` would show it, and no test runs that"
    return Proof(
        "can_be_copied" if is_copied else "can_be_pickled",
        prepare=f"original = $new\noriginal.{maker}($fit)" if fit else "original = $new",
        act="copy.deepcopy(original)" if is_copied else "pickle.dumps(original)",
        error="Exception",
        text=model.sign,
        values={"fit": fit, "member": fit and maker},
        skips=skips,
    )
