"""What is stored in the fields of an instance: by its constructor, by methods and from outside."""

import ast
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lint_rules.dataflow import conditions, containers, reaching
from lint_rules.dataflow.places import Place, Test, excludes, places_with
from lint_rules.dataflow.sources import Call, Elsewhere, Expression, ValueSource, Variable
from lint_rules.dataflow.tracer import Tracer
from lint_rules.models.sink_models import SENT_BASES
from lint_rules.models.value_models import KINDS
from lint_rules.semantic import records, table, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Scope
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import WORD_START
from lint_rules.syntax.trees import dotted_name, last_name, walk

MAX_CALLS = 60  # that are followed for one instance
MAX_NESTED_CALLS = 6
_ADDERS = {
    "append": 0,
    "appendleft": 0,
    "add": 0,
    "insert": 1,
    "setdefault": 1,
}  # and what they add
_ONLY_LOOK = {
    "print",
    "len",
    "repr",
    "str",
    "id",
    "type",
    "isinstance",
    "hasattr",
    "getattr",
    "super",
}


class Change(NamedTuple):
    field: str
    value: Expression | None  # None if it is removed, or cannot be told
    at: Expression
    tests: tuple[Test, ...]  # on which it hangs
    is_addition: bool = False  # to a container in the field
    is_initial: bool = False  # the constructor makes it


class _Frame(NamedTuple):
    """A stretch of code in which a variable holds the instance."""

    name: str
    calls: tuple[Call, ...] = ()
    tests: tuple[Test, ...] = ()
    depth: int = 0


class History:
    def __init__(self, cls: SourceClass) -> None:
        self.cls = cls
        self.held: dict[str, list[Change]] = {}  # for each field, what may be in it now
        self.replaced: set[str] = set()  # the fields that are set after the constructor
        self.later: set[str] = set()  # those, and the ones that are added to
        self.touched: set[str] = set()  # those whose value is used, and so may be changed
        self.methods: set[Function] = set()  # that have run
        self.is_complete = True  # nothing that is not followed has had the instance
        self.is_plain = True  # the constructor does the same on every path, and all is followed
        self.in_use = ""  # the field through which the instance itself is sent
        self._is_initial = False

    def construct(self, site: Expression | None) -> None:
        """With no site, its arguments are not known."""
        self._is_initial = True
        owner = records.initializer(self.cls)
        if init := owner and owner.own_method("__init__"):
            tracer = Tracer()
            call = site and tracer.call(site, tracer.sole(site.called))
            self._run(
                init, _Frame(init.parameters[0] if init.parameters else "", (call,) if call else ())
            )
        elif records.is_filled_by_name(self.cls):
            for field, value in _declared(self.cls, site):
                self._note(Change(field, value, value, ()))
            for hook in filter(None, map(self.cls.find_source, records.AFTER_INIT)):
                self.call(hook.function)
        self._is_initial = False
        self.is_plain &= self.is_complete

    def call(self, method: Function | None) -> None:
        """With arguments that are not known."""
        if method and method.parameters:
            self._run(method, _Frame(method.parameters[0]))

    def follow(self, held: Variable | None, ends: Mapping[Scope, Place]) -> None:
        """What is done through a variable, up to where its scope hands the instance to the sink."""
        if held is None:
            self.is_complete = False
            return
        name, since, (used, place, calls) = held
        scope = place.scope
        end = ends.get(scope) or (place if isinstance(place.part, ast.Return) else None)
        for at in places_with(scope, name, "super", nested=False):
            is_before = end is None or at.block.row < end.block.row
            if is_before and any(bind.place == since for bind in reaching.reaching(name, at)):
                self._pass(at, _Frame(name, calls), end, used)
        inner = (
            scope.define(block)
            for block, _ in scope.blocks
            if block.name and block.mentions(name, WORD_START)
        )
        if any(
            name in map(dotted_name, usage.nodes_with(code, name)) and name not in code.parameters
            for code in inner
        ):
            self.is_complete = False

    def _run(self, function: Function, frame: _Frame) -> None:
        if (
            frame.depth > MAX_NESTED_CALLS
            or len(self.methods) > MAX_CALLS
            or function.module.is_library
        ):
            self.is_complete = False
        elif not function.is_generator and not any(
            call.function is function for call in frame.calls[1:]
        ):
            self.methods.add(function)
            for place in places_with(function.body, frame.name, "super", nested=False):
                self._pass(place, frame)

    def _pass(
        self, place: Place, frame: _Frame, end: Place | None = None, used: ast.expr | None = None
    ) -> None:
        uses = [use for use in _uses(place.scope, place.part, frame.name) if use.node is not used]
        self.touched.update(place.scope.mangle(use.field) for use in uses if use.kind == "read")
        if not (uses := [use for use in uses if use.kind != "read"]):
            return
        here = Expression(uses[0].node, place, frame.calls)
        if (tests := conditions.undecided(Tracer().trace, here, end)) is None:
            return
        frame = frame._replace(tests=(*frame.tests, *tests))
        for kind, node, field, value in uses:
            at = here.at(node)
            if kind == "call":
                self._enter(at, frame)
            elif kind == "escape" or not field:
                self.is_complete = False
                if kind == "store" and not self._is_initial:  # under a name that is computed
                    self.replaced.update(self.held)
                    self.held.clear()
            else:
                given = value and at.at(value)
                self._note(Change(place.scope.mangle(field), given, at, frame.tests, kind == "add"))

    def _note(self, change: Change) -> None:
        field, earlier = change.field, self.held.get(change.field, [])
        if not change.is_addition:
            earlier = [other for other in earlier if excludes(other.tests, change.tests)]
            self.replaced.update([] if self._is_initial else [field])
        self.later.update([] if self._is_initial else [field])
        is_stored = change.value and not _is_intercepted(self.cls, field)
        if self._is_initial and not isinstance(change.value and change.value.node, ast.Constant):
            self.is_plain &= bool(is_stored) and not change.tests and _is_simple(change.value)
        self.held[field] = earlier + [change._replace(is_initial=self._is_initial)] * bool(
            is_stored
        )

    def _enter(self, site: Expression, frame: _Frame) -> None:
        """A call of one of its methods, or one that is handed the instance."""
        assert isinstance(site.node, ast.Call)
        tracer, function = Tracer(), self._method_called(site, frame.name)
        if function:
            arguments = tracer.bind(site, function.signature, ast.Name(frame.name))
            call: Call | None = Call(function, site, arguments)
        elif frame.name in map(dotted_name, _arguments(site.node)):
            call = tracer.call(site, tracer.sole(site.called))
        else:
            return  # a library's method, which leaves the subclass's fields alone
        given = call.arguments.given.items() if call else ()
        names = [
            key for key, node in given if isinstance(key, str) and dotted_name(node) == frame.name
        ]
        if call and names and (function or call.function.name != "__init__" or self._is_initial):
            self._run(call.function, _Frame(names[0], (call,), frame.tests, frame.depth + 1))
            if function and dotted_name(site.node.func) == frame.name:
                self._run_hooks(site, frame)
        else:
            self.is_complete = False

    def _method_called(self, site: Expression, name: str) -> Function | None:
        scope, after = site.place.scope, None
        match site.called.node:
            case ast.Name(called) if called == name:
                bases = (SENT_BASES[base] for base in SENT_BASES if self.cls.derives_from(base))
                method = next(
                    (base.called_through for base in bases if base.called_through), "__call__"
                )
            case ast.Attribute(ast.Name(owner), method) if owner == name:
                pass
            case ast.Attribute(ast.Call(ast.Name("super")), method):
                after = scope.enclosing_class
            case _:
                return None
        member = self.cls.find(
            scope.mangle(method), after if isinstance(after, SourceClass) else None
        )
        function = member and member.function
        is_plain = (
            function
            and not function.is_handed_class
            and "staticmethod" not in function.decorator_names
        )
        return function if is_plain else None

    def _run_hooks(self, site: Expression, frame: _Frame) -> None:
        """A forward hook that is a method is handed a layer's output."""
        for hook in _forward_hooks(self.cls):
            for place in places_with(hook.body, hook.parameters[-1], nested=False):
                for kind, node, field, value in _uses(hook.body, place.part, hook.parameters[0]):
                    if (
                        kind in ("store", "add")
                        and value
                        and dotted_name(value) == hook.parameters[-1]
                    ):
                        at = Expression(
                            node, place, (Call(hook, site, Tracer().bind(site, hook.signature)),)
                        )
                        output = ValueSource(at.at(value), model=KINDS["attached tensor"])
                        self._note(
                            Change(field, at.at(Elsewhere(output)), at, frame.tests, kind == "add")
                        )


@memoised
def _forward_hooks(cls: SourceClass) -> list[Function]:
    nodes = (
        node for base in cls.lineage for node in usage.nodes_with(base, "register_forward_hook")
    )
    calls = (node for node in nodes if isinstance(node, ast.Call))
    given = (
        call.args[0]
        for call in calls
        if last_name(call.func) == "register_forward_hook" and call.args
    )
    members = (cls.find(node.attr) for node in given if isinstance(node, ast.Attribute))
    return [member.function for member in members if member and member.function]


def _is_simple(value: Expression | None) -> bool:
    """Whether no test in it, or in what it is made of, chooses between values."""
    return value is not None and not any(
        source.tests or source.has_alternatives for source in Tracer().trace(value)
    )


def _is_intercepted(cls: SourceClass, field: str) -> bool:
    """Whether a setter or a hook decides what is stored."""
    member = cls.find_source(field)
    is_accessor = member and (
        member.function.decorator_names
        if member.function
        else isinstance(getattr(member.symbol, "value", None), ast.Call)
    )
    hook = cls.find_source("__setattr__")
    return bool((is_accessor and not records.is_filled_by_name(cls)) or hook)


def _declared(cls: SourceClass, site: Expression | None) -> Iterator[tuple[str, Expression]]:
    """The fields that a generated constructor sets, each with its argument or its default."""
    signature = records.generated_signature(cls) or records.by_keyword(cls)
    arguments = site and Tracer().bind(site, signature, ast.Constant(None))
    for field, (record, declaration) in records.stored_fields(cls).items():
        options = record.field_options(declaration.value)
        default = declaration.value if options is None else options.get("default")
        if factory := options and (options.get("default_factory") or options.get("factory")):
            default = ast.copy_location(ast.Call(factory, [], []), factory)
        if options and "converter" in options:
            continue
        if site and arguments and field in arguments.given:
            yield field, site.at(arguments.given[field])
        elif default and (options is not None or isinstance(default, ast.Lambda)):
            is_left_out = (
                arguments
                and not arguments.is_open
                and (
                    records.generated_signature(cls)
                    or not getattr(site and site.node, "args", True)
                )
            )
            if (
                site is None
                or is_left_out
                or getattr((options or {}).get("init"), "value", True) is False
            ):
                place = next(
                    p
                    for p in places_with(record.body, nested=False)
                    if p.block.row <= default.lineno <= getattr(p.part, "end_lineno", 0)
                )
                yield field, Expression(default, place)


class _Use(NamedTuple):
    kind: str  # "store", "add", "call", "read" or "escape"
    node: ast.expr
    field: str = ""
    value: ast.expr | None = None


@memoised
def _uses(scope: Scope, part: ast.AST, name: str) -> list[_Use]:
    """What a statement does with a variable's object, in the order in which it happens."""
    nodes = list(walk(part))
    later = {node for outer in nodes if isinstance(outer, ast.Lambda) for node in walk(outer.body)}
    nodes = [node for node in nodes if node not in later]
    mentions = {node for node in nodes if isinstance(node, ast.Name) and node.id == name}
    stores = []
    for owner, field, value, _ in table.assignments(nodes):
        if owner in mentions:
            target = next(node for node in nodes if owner in ast.iter_child_nodes(node))
            stores.append(
                _Use("store", target if isinstance(target, ast.expr) else owner, field, value)
            )
            mentions.discard(owner)
    found = [use for node in nodes if (use := _use(node, mentions, part))]
    escapes = (_Use("escape", node) for node in mentions if isinstance(node.ctx, ast.Load))
    return [*found, *escapes, *stores]


def _use(node: ast.AST, mentions: set[ast.Name], part: ast.AST) -> _Use | None:
    """It takes the mentions that it accounts for out of the set."""
    use, owners = None, []
    match node:
        case ast.Call(ast.Attribute(ast.Attribute(owner, field), method), given) if (
            owner in mentions
            and (method in containers.REMOVERS or len(given) > _ADDERS.get(method, len(given)))
        ):  # job.steps.append(step)
            use = (
                _Use("add", node, field, given[_ADDERS[method]])
                if method in _ADDERS
                else _Use("store", node, field)
            )
            owners = [owner]
        case ast.Subscript(ast.Attribute(owner, field), _, ast.Store()) if owner in mentions:
            value = part.value if isinstance(part, ast.Assign) and node in part.targets else None
            is_cleared = value is None or isinstance(value, ast.Constant)
            use, owners = (
                _Use("store" if is_cleared else "add", node, field, None if is_cleared else value),
                [owner],
            )
        case (
            ast.Subscript(ast.Attribute(owner, field), _, ast.Del())
            | ast.Attribute(ast.Attribute(owner, field), _, ast.Store() | ast.Del())
            | ast.Attribute(owner, field, ast.Del())
        ) if owner in mentions:
            use, owners = _Use("store", node, field), [owner]
        case ast.Call(called):
            receiver = called.value if isinstance(called, ast.Attribute) else called
            owners = [owner for owner in (receiver, *_arguments(node)) if owner in mentions]
            is_super = isinstance(receiver, ast.Call) and dotted_name(receiver.func) == "super"
            is_followed = (owners or is_super) and dotted_name(called) not in _ONLY_LOOK
            use = _Use("call", node) if is_followed else None
        case ast.Attribute(owner, field) if owner in mentions and field != "__dict__":
            use, owners = _Use("read", node, field), [owner]
    mentions.difference_update(owners)
    return use


def _arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]
