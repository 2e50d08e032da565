"""The steps that ask an instance for a name."""

from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.semantic import fields, hooks, records
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects import attributes
from lint_rules.symbolic.interpreter.objects.run import Compared, Question, Raised, Returned, Run
from lint_rules.symbolic.interpreter.objects.values import (
    NONE,
    Arguments,
    Bound,
    Builtin,
    Const,
    Descriptor,
    Func,
    Native,
    Ref,
    Seq,
    Unknown,
    Value,
    is_none,
    kind_of,
    text_of,
)
from lint_rules.symbolic.results import (
    KNOWN_NAME,
    UNKNOWN_NAME,
    Action,
    Invented,
    Path,
    SingledOut,
    is_unheld,
)
from lint_rules.symbolic.traces import CallTrace

_WRAPPED = "__wrapped__"
_PROBED = {
    "__getattr__": ["__deepcopy__"],
    "__getattribute__": ["__deepcopy__", "__class__", "__dict__"],
}


class Consulted(NamedTuple):
    """A hook has looked at a field."""

    name: str


def ask(name: str) -> Action:
    """`hasattr(instance, name)`."""
    return Action("lookup", _ask, (name,))


def _ask(execution: ExecutionState, name: str) -> None:
    asked = execution.ask(name)
    if name == _WRAPPED:
        execution.question = Question(name)  # which no data holds
    answer = attributes.get_or(execution, execution.instance, asked, NONE)
    if name == _WRAPPED and not is_none(answer):
        execution.tell(*filter(None, [invention(execution, answer)]))


def probe(hook: str, is_blank: bool = False) -> Action:
    """Hand a hook a name that nothing has, and then each that the hook treats specially."""
    return Action("lookup", _probe, (hook, is_blank), _names)


def _names(cls: Class, paths: list[Path], hook: str, is_blank: bool) -> Iterator[str]:
    if not is_blank and isinstance(cls, SourceClass) and not hooks.changes_code(cls, hook):
        return  # it was tried where it is defined
    names = [UNKNOWN_NAME] if is_blank else [UNKNOWN_NAME, KNOWN_NAME, *_PROBED.get(hook, ())]
    # The names that an inherited hook singles out were tried where it is defined.
    is_inherited = len(cls.bases) == 1 and not cls.own(hook)
    for name in names:  # which grows
        is_idle = name == KNOWN_NAME and not any(path.was_name_sought for path in paths)
        if not is_idle and _reaches(cls, hook, name, is_blank):
            yield name
            # `__getattribute__` may fetch the value first, and so test only a name that is there.
            is_held = name == KNOWN_NAME and hook == "__getattribute__"
            is_telling = (UNKNOWN_NAME in name or is_held) and not is_inherited
            telling = (path for path in paths if path.asked == name and is_telling)
            found = dict.fromkeys(
                event.name for path in telling for event in path.events_of(SingledOut)
            )
            new = [name for name in found if name not in names and name.isidentifier()]
            names += new


def _reaches(cls: Class, hook: str, name: str, is_blank: bool) -> bool:
    """Whether Python would hand the hook this name."""
    if name == "__deepcopy__" and (cls.find(name) or cls.derives_from("builtins.type")):
        return False
    if hook != "__getattr__" or name in (UNKNOWN_NAME, KNOWN_NAME):
        return True
    is_set = not is_blank and any(store.is_in_constructor for store in fields.stores(cls, name))
    return not is_set and not cls.find(name)


def _probe(execution: ExecutionState, hook: str, is_blank: bool, name: str) -> None:
    instance = execution.instance
    # There any read, however deep, may be the one that comes back.
    execution.follows_subject = hook == "__getattribute__" or (is_blank and hook == "__getattr__")
    is_in_code = name != KNOWN_NAME and (not is_unheld(name) or name.endswith("state__"))
    if hook == "__getattr__" and is_in_code and fields.is_never_set(execution.cls, name):
        instance.fields.entries[name] = None
    asked = execution.ask(name, hook == "__getattribute__" and _is_declared(execution.cls, name))
    arguments = (asked, Unknown()) if hook == "__setattr__" else (asked,)
    try:
        answer = attributes.call_hook(execution, instance, hook, *arguments)
    except Raised as error:
        is_answered = any(entry.frame.asked == name for entry in execution.entries(Returned))
        if is_answered and error.is_explicit and execution.path_condition:
            execution.guess()  # a wrapper refuses the answer, and not the name
        raise
    finally:
        execution.tell(*(SingledOut(entry.name) for entry in execution.entries(Compared)))
        seen = *instance.fields.entries, *instance.slots.entries
        execution.tell(*(Consulted(field) for field in seen if isinstance(field, str)))
    if name == "__deepcopy__" and (invented := invention(execution, answer or NONE)):
        execution.tell(invented)


def _is_declared(cls: Class, name: str) -> bool:
    """Whether it is a public field of a record, which the object's data may well name."""
    declared = records.stored_fields(cls) if isinstance(cls, SourceClass) else {}
    return name in declared and not name.startswith("_")


def invention(execution: ExecutionState, answer: Value) -> Invented | None:
    """The event, if what `__getattr__` has just answered is surely made up."""
    held = (name for name, value in execution.instance.fields.entries.items() if value is answer)
    is_field = any(name != execution.question.name for name in held)  # the same, whatever is asked
    if (
        isinstance(answer, Unknown)
        and answer.kind != "str"
        and (not is_field or answer.may_be_none)
    ):
        return None
    if isinstance(answer, Ref) or (is_none(answer) and execution.question.name == "__deepcopy__"):
        return None
    returns = (entry for entry in execution.entries(Returned) if entry.value is answer)
    frames = [
        entry.frame.snapshot(entry.at) for entry in returns if entry.frame.hook == "__getattr__"
    ]
    code, kind = "self" if answer is execution.subject else "", ""
    if isinstance(answer, Const):
        code, kind = "" if answer.role else repr(answer.value), kind_of(answer)
    is_foreign = isinstance(answer, Bound) and answer.leading[:1] != (execution.subject,)
    method = getattr(answer, "callee", None)
    is_forwarded = (
        is_foreign and isinstance(method, Func | Native) and method.name == execution.question.name
    )
    return Invented(execution.question.name, code, kind, CallTrace(frames[-1:]), is_forwarded)


def empty(field: str, method: Function | None = None) -> Action:
    """Call the method, if there is one, and go on only where the field is surely None or empty."""
    return Action("use", _empty, (field, method))


def _empty(execution: ExecutionState, field: str, method: Function | None) -> None:
    instance = execution.instance
    if method:
        given = (Unknown() for _ in method.positional[1:])
        attributes.special(execution, instance, method.name, *given)
    store = attributes.storage(instance, field)
    held = store.entries.get(field)
    if isinstance(held, Unknown) and _is_empty_sequence(held):
        held = store.entries[field] = Seq("list")
    elif held is None and (member := instance.cls.find(field)):
        held = execution.value_of(member)
    is_empty = is_none(held) or (isinstance(held, Seq) and not held.items and not held.is_open)
    execution.is_over = not is_empty or not instance.is_tracked or instance.is_lent


def _is_empty_sequence(value: Unknown) -> bool:
    is_unchanged = value.term < 0
    is_new_deque = is_unchanged and value.formula == ("call", "collections.deque")
    return is_new_deque or (value.is_sequence and not value.items.origin)


def _break_getters(execution: ExecutionState) -> None:
    def fail(run: Run, _: Arguments) -> Value:
        raise run.no_attribute("")

    for owner in execution.cls.lineage:
        for getter in (method for method in owner.methods if method.is_getter):
            name = getter.scope.mangle(getter.name)
            execution.statics[owner, name] = Descriptor("property", Builtin(fail))


BREAK_GETTERS = Action("build", _break_getters)
"""From here on every property raises AttributeError."""


def guard(*names: str) -> Action:
    """From here on `__getattr__` turns these names away, as if it began with a test for them."""
    return Action("build", _guard, names)


def _guard(execution: ExecutionState, *names: str) -> None:
    if member := execution.cls.find("__getattr__"):

        def guarded(run: Run, arguments: Arguments) -> Value:
            instance, name = arguments.positional[:2]
            if text_of(name) in names:
                raise run.no_attribute(text_of(name) or "", instance)
            return run.call(run.value_of(member.symbol), arguments, "__getattr__")

        execution.statics[member.owner, member.name] = Builtin(guarded, binds=True)
