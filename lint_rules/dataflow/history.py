"""What is stored in the fields of an instance: by its constructor, by methods and from outside."""

import ast
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lint_rules.dataflow import conditions, containers, makers, reaching
from lint_rules.dataflow.places import Place, Test, calls_with, excludes, places_with
from lint_rules.dataflow.sources import Call, Elsewhere, Expression, ValueSource, Variable
from lint_rules.dataflow.tracer import Tracer
from lint_rules.dataflow.uses import arguments_of, uses_of
from lint_rules.models.sink_models import SENT_BASES
from lint_rules.models.value_models import IN_MEMORY, KINDS
from lint_rules.semantic import fields, records, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name

MAX_CALLS = 60  # that are followed for one instance
MAX_NESTED_CALLS = 6
_CONVERTED = ("list", "tuple", "set", "frozenset", "deque", "dict", "mapping")
_HOOK_SETTER = "register_forward_hook"


class Change(NamedTuple):
    field: str
    value: Expression
    at: Expression
    tests: tuple[Test, ...] = ()  # on which it hangs
    is_initial: bool = False  # the constructor makes it


class _Frame(NamedTuple):
    """A stretch of code in which a variable holds the instance."""

    name: str
    calls: tuple[Call, ...] = ()
    tests: tuple[Test, ...] = ()
    callers: tuple[Function, ...] = ()


class History:
    """Unless it `is_exact`, it only gathers what may be stored, which takes far less time."""

    def __init__(self, cls: SourceClass, *, is_exact: bool) -> None:
        self.cls = cls
        self.held: dict[str, list[Change]] = {}  # for each field, what may be in it now
        self.replaced: set[str] = set()  # the fields that are set after the constructor
        self.touched: set[str] = set()  # those whose value is used, and so may be changed
        self.methods: set[Function] = set()  # that have run
        self.is_complete = True  # nothing that is not followed has had the instance
        self.fresh: set[Change] = set()  # those made since such a thing last had it
        self._is_exact = is_exact
        self._is_initial = False
        self._calls = 0

    @property
    def changes(self) -> list[Change]:
        return [change for changes in self.held.values() for change in changes]

    def lose_sight(self) -> None:
        self.is_complete = False
        self.fresh.clear()

    def construct(self, site: Expression | None) -> None:
        """With no site, its arguments are not known."""
        self._is_initial = True
        owner = records.initializer(self.cls)
        if init := owner and owner.own_method("__init__"):
            call = site and Tracer().call(site, ValueSource(symbol=self.cls))
            self._run(init, _Frame("".join(init.parameters[:1]), (call,) if call else ()))
        elif records.is_filled_by_name(self.cls):
            for field, value in _declared(self.cls, site):
                self.held[field] = [Change(field, value, value, is_initial=True)]
            for hook in filter(None, map(self.cls.find_source, records.AFTER_INIT)):
                self.call(hook.function)
        self._is_initial = False

    def call(self, method: Function | None) -> None:
        """With arguments that are not known."""
        if method and method.parameters:
            self._run(method, _Frame(method.parameters[0]))

    def follow(self, held: Variable | None, ends: Mapping[Scope, Place]) -> None:
        """What is done through a variable, up to where its scope hands the instance to the sink."""
        if held is None:
            self.lose_sight()
            return
        name, since, (used, place, calls) = held
        end = ends.get(place.scope) or (place if isinstance(place.part, ast.Return) else None)
        for at in places_with(place.scope, name, "super", nested=False):
            is_before = end is None or at.precedes(end)
            if is_before and any(bind.place == since for bind in reaching.reaching(name, at)):
                self._pass(at, _Frame(name, calls), end, used)
        if self._is_exact and _is_captured(name, place.scope):
            self.lose_sight()

    def _run(self, function: Function, frame: _Frame) -> None:
        self._calls += 1
        is_too_far = self._calls > MAX_CALLS or len(frame.callers) > MAX_NESTED_CALLS
        if is_too_far or function.module.is_library or function in frame.callers:
            self.lose_sight()
        elif not function.is_generator:
            self.methods.add(function)
            frame = frame._replace(callers=(*frame.callers, function))
            for place in places_with(function.body, frame.name, "super", nested=False):
                self._pass(place, frame)
            for change in _executed(function, frame):
                self.held.setdefault(change.field, []).append(change)

    def _pass(
        self, place: Place, frame: _Frame, end: Place | None = None, used: ast.expr | None = None
    ) -> None:
        """`used` is the mention by which the instance goes on to the sink."""
        uses = [use for use in uses_of(place.scope, place.part, frame.name) if use.node is not used]
        self.touched.update(place.scope.mangle(use.field) for use in uses if use.kind == "read")
        if not (uses := [use for use in uses if use.kind != "read"]):
            return
        here = Expression(uses[0].node, place, frame.calls)
        tests = conditions.undecided(Tracer().trace, here, end) if self._is_exact else []
        if tests is None:
            return
        frame = frame._replace(tests=(*frame.tests, *tests))
        if isinstance(place.part, ast.withitem) and place.part.optional_vars is None:
            self._clear(list(self.held), frame)  # a context manager may put anything aside
        for kind, node, spelled, value in uses:
            at, field = here.at(node), place.scope.mangle(spelled)
            if kind == "call":
                self._enter(at, frame)
                continue
            if kind == "escape" or not field:
                self.lose_sight()
            if kind == "store" and (field or not self._is_initial):
                self._clear([field] if field else list(self.held), frame)
            if field and value and (kind == "store" or not self._is_of_class(field)):
                change = Change(field, at.at(value), at, frame.tests, self._is_initial)
                self.held.setdefault(field, []).append(change)
                self.fresh.update([change] if self._is_exact else ())

    def _is_of_class(self, field: str) -> bool:
        """Whether it is a container that all instances share, and none takes along."""
        shared = getattr(self.cls.find(field), "symbol", None)
        if not isinstance(shared, Assigned) or field in self.replaced:
            return False
        match shared.value:
            case ast.Call(called) if name_of(shared.scope.resolve(called)) in IN_MEMORY:
                pass
            case ast.List() | ast.Dict() | ast.Set() | ast.Call(ast.Name("list" | "dict" | "set")):
                pass
            case _:
                return False
        return not (fields.is_field(self.cls, field) or records.is_filled_by_name(self.cls))

    def _clear(self, names: list[str], frame: _Frame) -> None:
        """What another branch has stored stays."""
        for field in names if self._is_exact else ():
            earlier = self.held.get(field, ())
            self.held[field] = [other for other in earlier if excludes(other.tests, frame.tests)]
        self.replaced.update(() if self._is_initial else names)

    def _enter(self, site: Expression, frame: _Frame) -> None:
        """A call of one of its methods, or one that is handed the instance."""
        assert isinstance(site.node, ast.Call)
        tracer, method = Tracer(), self._method_called(site, frame.name)
        is_handed = frame.name in map(dotted_name, arguments_of(site.node))
        if not (method or is_handed):
            return  # a library's method, which leaves the subclass's fields alone
        if not self._is_exact and not self._may_matter(site.node, method, frame):
            return
        call: Call | None
        if method:
            call = Call(method, site, tracer.bind(site, method.signature, ast.Name(frame.name)))
        else:
            call = tracer.call(site, tracer.sole(site.called))
        given = call.arguments.given if call else {}
        name = next(
            (key for key in given if dotted_name(given[key]) == frame.name and type(key) is str), ""
        )
        is_kept = call and call.function.name == "__init__" and not _is_of_base(call, self.cls)
        if not call or not name or is_kept:
            self.lose_sight()
            return
        self._run(call.function, _Frame(str(name), (call,), frame.tests, frame.callers))
        if dotted_name(site.node.func) == frame.name:
            for change in _kept_by_hooks(self.cls, site):
                self.held.setdefault(change.field, []).append(change._replace(tests=frame.tests))

    def _may_matter(self, call: ast.Call, method: Function | None, frame: _Frame) -> bool:
        """Whether a call may store something that is refused."""
        if self._is_initial or last_name(call.func) == "__init__":
            return True
        if method is None:
            return not frame.callers
        is_given = not all(isinstance(node, ast.Constant) for node in arguments_of(call))
        is_direct = is_given or not frame.callers
        return (is_direct and makers.is_short(method)) or makers.makes_unpicklable(method)

    def _method_called(self, site: Expression, name: str) -> Function | None:
        scope, after = site.place.scope, None
        match site.called.node:
            case ast.Name(called) if called == name:
                bases = (SENT_BASES[base] for base in SENT_BASES if self.cls.derives_from(base))
                method = next(filter(None, (base.called_through for base in bases)), "__call__")
            case ast.Attribute(ast.Name(owner), method) if owner == name:
                pass
            case ast.Attribute(ast.Call(ast.Name("super")), method):
                after = next(
                    (base for base in self.cls.lineage if base is scope.enclosing_class), None
                )
            case _:
                return None
        function = (
            member.function if (member := self.cls.find(scope.mangle(method), after)) else None
        )
        return function if function and function.is_handed_instance else None


def _is_of_base(call: Call, cls: SourceClass) -> bool:
    return (
        call.function.scope.owner in cls.lineage and last_name(call.site.called.node) == "__init__"
    )


def _is_captured(name: str, scope: Scope) -> bool:
    """Whether an inner function or class uses the variable."""
    inner = (scope.define(block) for block, _ in scope.blocks if block.name)
    return any(
        name in map(dotted_name, usage.nodes_with(code, name)) and name not in code.parameters
        for code in inner
    )


def _executed(method: Function, frame: _Frame) -> Iterator[Change]:
    """`exec(text)`, where the method's strings define a function and store it in a field."""
    for call, place in calls_with(method.body, ["exec"]) if method.block.mentions("exec") else ():
        texts = [str(node.value) for node in method.nodes if isinstance(node, ast.Constant)]
        for target, _, name in (
            line.partition("=") for text in texts for line in text.splitlines()
        ):
            owner, _, field = target.strip().partition(".")
            is_defined = any(f"def {name.strip()}(" in text for text in texts)
            if owner == frame.name and field.isidentifier() and is_defined and len(call.args) == 1:
                at = Expression(call, place, frame.calls)
                made = ValueSource(at, model=KINDS["generated function"])
                yield Change(field, at.at(Elsewhere(made)), at, frame.tests)


def _kept_by_hooks(cls: SourceClass, site: Expression) -> Iterator[Change]:
    """A method that is a forward hook is handed a layer's output, as its last argument."""
    for hook in _forward_hooks(cls):
        receiver, *_, output = hook.parameters
        for place in places_with(hook.body, output, nested=False):
            for _, node, field, value in uses_of(hook.body, place.part, receiver):
                if field and value and dotted_name(value) == output:
                    at = Expression(
                        node, place, (Call(hook, site, Tracer().bind(site, hook.signature)),)
                    )
                    tensor = ValueSource(at.at(value), model=KINDS["attached tensor"])
                    yield Change(field, at.at(Elsewhere(tensor)), at)


@memoised
def _forward_hooks(cls: SourceClass) -> list[Function]:
    nodes = (node for base in cls.lineage for node in usage.nodes_with(base, _HOOK_SETTER))
    calls = (node for node in nodes if isinstance(node, ast.Call))
    given = (node for call in calls if last_name(call.func) == _HOOK_SETTER for node in call.args)
    members = filter(
        None, (cls.find(node.attr) for node in given if isinstance(node, ast.Attribute))
    )
    return [hook for member in members if (hook := member.function) and len(hook.parameters) > 1]


def _declared(cls: SourceClass, site: Expression | None) -> Iterator[tuple[str, Expression]]:
    """The fields that a generated constructor sets, each with its argument or its default."""
    signature = records.generated_signature(cls) or records.by_keyword(cls)
    given, is_open = Tracer().bind(site, signature, ast.Constant(None)) if site else ({}, False)
    is_open |= len(signature.args) in given  # some positions cannot be told
    for field, (record, declaration) in records.stored_fields(cls).items():
        options = record.field_options(declaration.value)
        if options and "converter" in options:
            continue
        is_parameter = getattr((options or {}).get("init"), "value", True)
        if site and field in given:
            value = site.at(given[field])
            if not (records.is_model(record) and _is_converted(value, declaration.annotation)):
                yield field, value
        elif (default := _default(declaration, options)) and not (is_open and is_parameter):
            places = places_with(record.body, field, nested=False)
            yield from [(field, Expression(default, place)) for place in places][:1]


def _is_converted(value: Expression, annotation: ast.expr) -> bool:
    """pydantic makes a plain container of a view or a generator."""
    match annotation:
        case ast.BinOp(one, _, other):
            return _is_converted(value, one) or _is_converted(value, other)
        case ast.Subscript(generic, inner):
            is_optional = last_name(generic) == "Optional"
            return _is_converted(value, inner if is_optional else generic)
    if last_name(annotation).lower() not in _CONVERTED:
        return False
    sources = Tracer().trace(value)
    return not any(containers.is_container(one) or type(one.node) is ast.Tuple for one in sources)


def _default(
    declaration: ast.AnnAssign, options: dict[str | None, ast.expr] | None
) -> ast.expr | None:
    if options is None:
        return declaration.value
    factory = options.get("default_factory") or options.get("factory")
    return (
        ast.copy_location(ast.Call(factory, [], []), factory) if factory else options.get("default")
    )
