"""The calls of `torch.save` and `torch.load`, and which of them are about one file."""

import ast
import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from lint_rules.dataflow import arguments, containers, reaching
from lint_rules.dataflow.files.flow import Flow, may_run
from lint_rules.dataflow.places import calls_with, guards, places_with, spellings, tests_before
from lint_rules.dataflow.sinks import sink_call
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.semantic import usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.scope import Module
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, walk

MAX_HELPERS = 2  # through which a checkpoint is handed
_JOINS = {"os.path.join", "posixpath.join", "pathlib.Path", "pathlib.Path.joinpath"}
_OPENERS = {"builtins.open", "builtins.str", "os.fspath", "os.path.abspath"}
# Under these, anybody's file may hold weights.
_COMMON_KEYS = {"model", "module", "net", "network", "params", "state_dict", "weights", "ema"}
_COMMON_KEYS |= {"model_state", "model_state_dict", "state", "weight", "bias"}
_FOREIGN = re.compile(r"(?i)pre_?train|download|hub|url|convert|backbone|original|teacher")
_SAVING, _LOADING = re.compile("save|dump|store|write"), re.compile("load|restore|resume|read")


class Save:
    """One call, as one caller of its helper makes it."""

    def __init__(self, site: Expression, value: Expression, flow: Flow) -> None:
        self.site = site
        self.value = value
        self._flow = flow

    @lazy
    def keys(self) -> set[object]:
        """If the value is a dict."""
        self._flow.restart()
        dicts = (one.node for one, _ in self._flow.into(self.value) if containers.is_dict(one))
        return {key for node in dicts for key in containers.entries(node, whole=False) or ()}

    @lazy
    def files(self) -> set[Hashable]:
        return _files_given_to(self.site, 1, self._flow)


@memoised
def calls_of(module: Module, name: str) -> list[Expression]:
    """Those of one of torch's functions."""
    words = spellings(module, name) if module.may_hold("torch") else ()
    names = f"torch.{name}", f"torch.serialization.{name}"
    calls = (Expression(*found) for found in calls_with(module.scope, words))
    return [site for site in calls if name_of(site.place.scope.resolve(site.called.node)) in names]


def argument(site: Expression, position: int | None, name: str) -> Expression | None:
    assert isinstance(site.node, ast.Call)
    given = arguments.argument(site.node, position, name)
    return site.at(given) if given else None


def saves_in(module: Module, flow: Flow) -> Iterator[Save]:
    for call in calls_of(module, "save"):
        for site in _for_each_caller(call, flow, MAX_HELPERS) if sink_call(call) else ():
            if value := argument(site, 0, "obj"):
                yield Save(site, value, flow)


def _for_each_caller(site: Expression, flow: Flow, depth: int) -> Iterator[Expression]:
    """A helper may write one thing to this file and another to that."""
    value = argument(site, 0, "obj")
    helper = flow.open_parameter(value) if value and depth else None
    owner = site.place.scope.owner
    if not helper and not site.calls and isinstance(owner, Function):  # a flag may choose
        flags = defaults_of(owner.signature)
        helper = owner if any(any(tests_before(site.place, flag)) for flag in flags) else None
    calls = [call for call in flow.callers(helper) if may_run(site.within(call))] if helper else []
    if not calls:
        yield site
    for call in calls:
        yield from _for_each_caller(site.within(call), flow, depth - 1)


def _files_given_to(site: Expression, position: int, flow: Flow) -> set[Hashable]:
    flow.restart()
    return files_of(file, flow) if (file := argument(site, position, "f")) else set()


def files_of(file: Expression, flow: Flow, depth: int = MAX_HELPERS) -> set[Hashable]:
    """What tells a file from others: its name, or how it is spelled and where it comes from."""
    found = {_spelling(file), _spelling(file._replace(calls=()))}
    for source, _ in flow.into(file):
        made = source.expression
        if source.parameter:
            found.add(source.parameter)
        elif made is None or source.is_none or not made.is_written:
            continue
        elif re.search(r"[^\W\d].*\.\w+$", name := _name(source, flow)):
            found.add(name)
        elif Tracer().maker_of(source) in _OPENERS and (path := argument(made, 0, "file")):
            found |= files_of(path, flow, depth - 1) if depth else set()
        else:
            found.add(_spelling(made))
    return found


def _spelling(file: Expression) -> Hashable:
    """The same for two expressions that are written alike, over the same variables."""
    node, place, calls = file
    scope, nodes = place.scope, list(walk(node))
    if isinstance(node, ast.Call) and Tracer().maker_of(ValueSource(file)) not in _JOINS:
        return node, calls  # each such call may make another file
    chains = {dotted_name(part) for part in nodes} - {""}
    binds = frozenset(bound for name in chains for bound in reaching.reaching(name, place))
    if isinstance(node, ast.Attribute) and binds == {reaching.ON_ENTRY}:
        if usage.is_receiver(node.value, scope):
            return scope.enclosing_class, node.attr
        if node.attr not in ("name", "path"):  # options.output
            return scope.module, node.attr
    return scope, ast.dump(node), binds, calls


def _name(source: ValueSource, flow: Flow) -> str:
    """As much of a path's end as is spelled out, with `{}` for what is put into it."""
    whole = source.expression
    if whole is None:
        return ""

    def name_in(node: ast.expr) -> str:
        names = {
            _name(found, flow) for found, _ in flow.into(whole.at(node)) if not found.parameter
        }
        return names.pop() if len(names) == 1 else ""

    def joined(*nodes: ast.expr) -> str:
        return "/".join(name_in(node) or "{}" for node in nodes)

    maker = Tracer().maker_of(source) if isinstance(source.node, ast.Call) else ""
    match source.node:
        case ast.Constant(str(text)):
            pass
        case ast.JoinedStr(values):
            text = "".join(part.value if type(part) is ast.Constant else "{}" for part in values)  # type: ignore[misc]
        case ast.BinOp(left, ast.Div(), right):
            text = joined(left, right)
        case ast.BinOp(left, ast.Add(), right):
            text = (name_in(left) or "{}") + (name_in(right) or "{}")
        case ast.Call(_, [first, *_]) if maker in _OPENERS:
            text = name_in(first)
        case ast.Call(_, given) if maker in _JOINS:
            text = joined(*given)
        case _:
            text = ""
    return text.rpartition("{}/")[2].removeprefix("./")


class Keys(NamedTuple):
    """Those that are asked of a value."""

    read: set[object]
    tried: set[object]  # with `in` or `get`
    on_some_path: set[object]


def keys_read(value: Expression, flow: Flow, depth: int = MAX_HELPERS) -> Keys:
    place, found = value.place, Keys(set(), set(), set())
    uses = [value]
    match place.part:
        case ast.Assign([target], given) | ast.AnnAssign(target, _, given) if given is value.node:
            uses += _reads_of(dotted_name(target), value)
    for use in uses:
        is_sure = depth == MAX_HELPERS and set(guards(use.place)) <= set(guards(place))
        for node in walk(use.place.part):
            match node:
                case ast.Subscript(owner, ast.Constant(str(key)), ast.Load()) if owner is use.node:
                    (found.read if is_sure else found.on_some_path).add(key)
                case ast.Call(ast.Attribute(owner, "get" | "pop"), [ast.Constant(str(key)), *_]) | (
                    ast.Compare(ast.Constant(str(key)), [ast.In() | ast.NotIn()], [owner])
                ) if owner is use.node:
                    found.tried.add(key)
        for onward in _handed_on(use, flow) if depth else ():
            for own, further in zip(found, keys_read(onward, flow, depth - 1), strict=True):
                own.update(further)
    return found


def _reads_of(variable: str, value: Expression) -> Iterator[Expression]:
    """Those that an assignment of the value reaches, or that a parameter's argument does."""
    word, scope = variable.rpartition(".")[2], value.place.scope
    for place in places_with(scope, word, nested=False) if variable else ():
        if any(bound.value is value.node for bound in reaching.reaching(variable, place)):
            reads = (node for node in walk(place.part) if isinstance(node, ast.expr))
            yield from (Expression(node, place) for node in reads if dotted_name(node) == variable)


def _handed_on(use: Expression, flow: Flow) -> Iterator[Expression]:
    """Where it turns up next: in a function that is given it, or at a call that returns it."""
    part, owner = use.place.part, use.place.scope.owner
    if isinstance(part, ast.Return) and part.value is use.node and isinstance(owner, Function):
        yield from (call.site for call in flow.callers(owner))
    for node in walk(part):
        if isinstance(node, ast.Call) and use.node in (
            *node.args,
            *(k.value for k in node.keywords),
        ):
            tracer, site = Tracer(), use.at(node)
            call = tracer.call(site, tracer.sole(site.called))
            given = call.arguments.given.items() if call else ()
            for name in (name for name, one in given if one is use.node and isinstance(name, str)):
                assert call is not None
                yield from _reads_of_parameter(call.function, name)


def _reads_of_parameter(function: Function, name: str) -> Iterator[Expression]:
    for place in places_with(function.body, name, nested=False):
        if reaching.ON_ENTRY in reaching.reaching(name, place):
            reads = (node for node in walk(place.part) if isinstance(node, ast.Name))
            yield from (Expression(node, place) for node in reads if node.id == name)


class Pairing(NamedTuple):
    saves: list[Save]  # any of which may have written the file
    why: str


def pair(load: Expression, saves: list[Save], flow: Flow) -> Pairing | None:
    """By the best evidence that there is."""
    files, keys = _files_given_to(load, 0, flow), keys_read(load, flow)
    asked, expected = set[object]().union(*keys), (keys.read | keys.on_some_path) - keys.tried
    fitting = [save for save in saves if not save.keys or keys.read - keys.tried <= save.keys]
    if same := [save for save in fitting if save.files & files]:
        earlier = [save for save in same if _runs_before(save.site, load)]
        return Pairing(earlier[-1:] or same, "both calls are given the same file")
    is_foreign = _is_foreign(load)
    mirrored = [save for save in fitting if _mirrors(save.site, load) and (save.keys or not asked)]
    if mirrored and not is_foreign and not any(_names(files) and _names(s.files) for s in mirrored):
        return Pairing(mirrored, "the function that loads is named after the one that saves")
    fitting = [save for save in fitting if len(expected - save.keys) <= len(asked & save.keys)]
    sharing = [save for save in fitting if save.keys & expected or len(save.keys & asked) > 1]
    if telling := [save for save in sharing if save.keys & asked - _COMMON_KEYS]:
        most = max(len(save.keys & asked) for save in telling)
        sharing = [save for save in sharing if len(save.keys & asked) >= most]
    else:
        sharing = [save for save in sharing if not is_foreign and _is_near(save.site, load)]
    if not sharing:
        return None
    shared = sorted(map(str, sharing[0].keys & asked))
    listed = ", ".join(f'"{key}"' for key in shared[:3])
    return Pairing(sharing, f"the load reads keys that the save writes: {listed}")


def _is_foreign(load: Expression) -> bool:
    """Whether names say that the file is somebody else's, as in `load(options.pretrained)`."""
    owner, nodes = load.place.scope.owner, list(walk(load.node))
    words = [owner.name if owner else "", *(getattr(node, "attr", "") for node in nodes)]
    words += (str(node.value) for node in nodes if isinstance(node, ast.Constant))
    return any(map(_FOREIGN.search, words))


def _names(files: set[Hashable]) -> set[str]:
    return {file for file in files if isinstance(file, str)}


def _runs_before(save: Expression, load: Expression) -> bool:
    place = save.with_callers[-1].place
    return place.scope is load.place.scope and reaching.leads_to(place, load.place)


def _mirrors(save: Expression, load: Expression) -> bool:
    """As `load_agent` does `save_agent`, in one class or module."""
    one, other = save.place.scope.owner, load.place.scope.owner
    if one is None or other is None or not _is_near(save, load):
        return False
    saving, loading = _SAVING.subn("", one.name), _LOADING.subn("", other.name)
    return saving == loading and saving[1] == 1 and one.scope.is_class == other.scope.is_class


def _is_near(save: Expression, load: Expression) -> bool:
    """Whether they are in one class or its subclass, or else in one module."""
    one, other = save.place.scope.enclosing_class, load.place.scope.enclosing_class
    if isinstance(one, SourceClass) and isinstance(other, SourceClass):
        return one in other.mro or other in one.mro
    return any(link.place.scope.module is load.place.scope.module for link in save.with_callers)
