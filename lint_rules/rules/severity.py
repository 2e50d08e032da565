"""Whether a problem is an error or a warning, and what decides it."""

from lint_rules.finding import UNREADABLE, Severity, Span, Step, severity_step
from lint_rules.rules import survival
from lint_rules.rules.catalogue import Rule
from lint_rules.rules.rule import Problem, Proof
from lint_rules.rules.triggers import may_call_sink
from lint_rules.semantic import hooks
from lint_rules.semantic.classes import SourceClass

_SOMEONE_ELSE = "it fails only if someone else copies it"
_WARNINGS = {
    "cosmetic": "the program goes on, and only what it prints is wrong",
    "inspection": "it fails only if something inspects it",
    "caller": "it shows only if the caller goes on to use its argument",
    "assumed": "its class is out of sight, and may copy more than usual",
    "key": "it shows only if the key that is changed is one that is read later",
    "instance": "it fails only if whoever gets this instance pickles it",
    "elsewhere": "it fails only if another program loads the file",
}


def weigh(rule: Rule, problem: Problem, cls: SourceClass | None) -> tuple[Severity, Step]:
    harm = problem.harm
    if rule.code == UNREADABLE:
        return _because("error", "what is not checked may fail unseen")
    if rule.strict and harm not in ("holding", "instance"):
        return _because("warning", "it works today, and is one edit from failing")
    if harm == "use":
        return _because("error", "it fails in ordinary use")
    if harm in _WARNINGS:
        return _because("warning", _WARNINGS[harm])
    if rule.strict:
        return _because("warning", _SOMEONE_ELSE)
    if cls is None:
        return _because("error", "it happens whenever something is pickled")
    if sign := _sent_in_sight(problem, cls):
        return _because("error", *sign)
    if harm == "handle":
        return _because("warning", "it is dropped on purpose, and no copy is seen to use it")
    if entry := survival.declaration_of(cls):
        return _because("error", f"the `picklable` setting names `{entry}`")
    if survival.is_sidelined(cls.module):
        return _because(
            "warning", "it fails only if it is copied, and this is test or vendored code"
        )
    if harm == "rare":
        return _because("warning", "the usual ways to save it do no harm")
    base = survival.sent_base(cls)
    if base and not base.is_rare and base.by in (problem.shows_under or [base.by]):
        return _because("error", base.why)
    if harm == "hook":
        return _because("error", "its own hook damages the original")
    if hook := _hook_that_always_fails(problem, cls):
        return _because("error", f"no instance gets through its own `{hook}`")
    return _because("warning", _SOMEONE_ELSE)


def _because(severity: Severity, words: str, span: Span | None = None) -> tuple[Severity, Step]:
    return severity, severity_step(severity, words, span)


def _sent_in_sight(problem: Problem, cls: SourceClass) -> tuple[str, Span] | None:
    """A call in its own file that brings the problem about."""
    if not may_call_sink(cls.module):
        return None
    from lint_rules.rules import _calls  # which few files need

    call = _calls.call_that_shows(problem, cls)
    if call is None:
        return None
    verb = "copies" if call.sink.by in ("copy", "deepcopy") else "pickles"
    return f"`{call.site.quoted}` {verb} an instance", call.site.span


def _hook_that_always_fails(problem: Problem, cls: SourceClass) -> str:
    failure = problem.proof
    if failure is None or isinstance(failure, Proof) or failure.phase == "use":
        return ""
    if cls.subclasses and not cls.is_called:  # it may have no instance of its own
        return ""
    if failure.needs_item:  # an empty one gets through
        return ""
    members = filter(None, map(cls.find_source, sorted({*hooks.SAVERS, *hooks.REBUILDERS})))
    own = [hook.name for hook in members if hook.function and not hook.function.module.is_library]
    culprits = [frame.name for frame in failure.trace if frame.name in own]
    if failure.phase == "remake":  # with what the hook has saved
        culprits += (name for name in own if name in hooks.REBUILDERS)
    elif not failure.trace:  # as the hook is called
        culprits += [problem.subject] if problem.subject in own else own
    if not culprits:
        return ""
    from lint_rules.symbolic.scenarios import always

    is_sure = always(cls, lambda path: path.failure or path.phase == "build", *failure.recipe)
    return culprits[0] if is_sure else ""
