"""The calls that send something to another process, and whether that means pickling it."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.dataflow import pickling, reaching
from lint_rules.dataflow.reaching import Place
from lint_rules.dataflow.sources import Origin, Tracer
from lint_rules.semantic import chains, records, usage
from lint_rules.semantic.classes import SourceClass, classes_in
from lint_rules.semantic.memo import memoised
from lint_rules.semantic.scope import Module
from lint_rules.semantic.symbols import Symbol, name_of
from lint_rules.syntax.blocks import WORD_START
from lint_rules.syntax.trees import dotted_name, walk


class SinkModel(NamedTuple):
    """A function or a class that sends its arguments on."""

    title: str
    parameters: str  # in order: `+` marks one that is sent, and `*` one whose items are
    moment: str  # what raises the error
    always: bool = True  # it pickles under fork too
    context: str = ""  # the parameter that chooses the start method
    rest: str = ""  # the mark of any further argument


def _pool_method(name: str, parameters: str, moment: str) -> tuple[str, SinkModel]:
    return name, SinkModel(f"Pool.{name}", parameters, moment)


_GET, _NEXT = "`get()` on its result", "reading its results"
_POOL = SinkModel(
    "Pool", "processes initializer+ initargs* tasks context", "the call", False, "context"
)
_EXECUTOR = SinkModel(
    "ProcessPoolExecutor",
    "max_workers mp_context initializer+ initargs*",
    "the first `submit`",
    always=False,
    context="mp_context",
)
_PROCESS = SinkModel("Process", "group target+ name args* kwargs+", "`start()`", always=False)
_LOADER = SinkModel(
    "DataLoader",
    "dataset+ batch_size shuffle sampler batch_sampler num_workers collate_fn+ pin_memory "
    "drop_last timeout worker_init_fn+ multiprocessing_context",
    "iterating over the loader",
    always=False,
    context="multiprocessing_context",
)
_METHODS = {
    _POOL: dict(
        [
            _pool_method("apply", "func+ args* kwds+", "the call"),
            _pool_method("apply_async", "func+ args* kwds+", _GET),
            *(_pool_method(name, "func+ iterable*", "the call") for name in ("map", "starmap")),
            *(
                _pool_method(f"{name}_async", "func+ iterable*", _GET)
                for name in ("map", "starmap")
            ),
            *(_pool_method(name, "func+ iterable*", _NEXT) for name in ("imap", "imap_unordered")),
        ]
    ),
    _EXECUTOR: {
        "submit": SinkModel(
            "ProcessPoolExecutor.submit", "fn+", "`result()` on its future", rest="+"
        ),
        "map": SinkModel("ProcessPoolExecutor.map", "fn+", _NEXT, rest="*"),
    },
}
_CLASSES = {
    "multiprocessing.Pool": _POOL,
    "multiprocessing.pool.Pool": _POOL,
    "concurrent.futures.ProcessPoolExecutor": _EXECUTOR,
    "concurrent.futures.process.ProcessPoolExecutor": _EXECUTOR,
    "multiprocessing.Process": _PROCESS,
    "multiprocessing.context.Process": _PROCESS,
    "torch.utils.data.DataLoader": _LOADER,
    "torch.utils.data.dataloader.DataLoader": _LOADER,
}
_BASES = {*_CLASSES, "multiprocessing.process.BaseProcess"}
WORDS = tuple(dict.fromkeys(sink.title for sink in _CLASSES.values()))
_KEYWORDS = ("target", "initializer", "num_workers")  # which tell of such a call under any name
_OWN_WAYS = ("_setup_queues", "_Popen", "start", "_get_iterator")  # of a subclass, to send things
_PICKLING_METHODS = ("spawn", "forkserver")
DEFAULT = "default"  # in place of a start method


class SinkCall(NamedTuple):
    call: ast.Call
    place: Place
    sink: SinkModel
    sent: list[tuple[ast.expr, Place, bool]]  # each argument, and whether only its items go
    method: str  # the start method, where that matters
    workers: ast.expr | None = None  # how many a loader has


def sink_calls(module: Module) -> Iterator[SinkCall]:
    """The calls that pickle their arguments, at least under some platform's start method."""
    named = [word for word in WORDS if names(module, word)]
    if not named or names(module, "ForkingPickler"):  # which it may have taught something
        return
    classes = {*named, *(new for new, old in module.aliases.items() if old in named)}
    subclasses = [cls for cls in classes_in(module) if _inherited(cls)]
    methods = {name for kind in _METHODS if kind.title in named for name in _METHODS[kind]}
    called = {
        *classes,
        *methods,
        *(cls.name for cls in subclasses),
        *(["__init__"] if subclasses else ()),
    }
    for place in reaching.places_with(module.scope, *called, *_KEYWORDS):
        for call in (node for node in walk(place.part) if isinstance(node, ast.Call)):
            name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
            is_likely = name in called or any(each.arg in _KEYWORDS for each in call.keywords)
            if is_likely and (sink_call := _sink_call(call, place)):
                yield sink_call


def names(module: Module, word: str) -> bool:
    """Whether its code uses or imports that name."""
    nodes = usage.nodes_with(module, word, WORD_START) if usage.may_hold(module, word) else ()
    spelled = (getattr(node, key, None) for node in nodes for key in ("id", "attr", "name"))
    if word in spelled:
        return True
    heads = (cls.head for cls in classes_in(module) if cls.block.mentions(word, WORD_START))
    return any(dotted_name(base).endswith(f".{word}") for head in heads for base in head.bases)


def standard_name(tracer: Tracer, origin: Origin) -> str:
    """Its dotted name. A context and `torch.multiprocessing` go by that of `multiprocessing`."""
    if origin.owner and isinstance(origin.node, ast.Attribute) and not origin.symbol:
        return f"multiprocessing.{origin.node.attr}" * _is_context(tracer, origin.owner)
    name = name_of(origin.symbol)
    return name.removeprefix("torch.") if name.startswith("torch.multiprocessing") else name


def _is_context(tracer: Tracer, origin: Origin) -> bool:
    return standard_name(tracer, tracer.callee(origin)) == "multiprocessing.get_context"


def _inherited(cls: SourceClass) -> SinkModel | None:
    base = next(filter(cls.derives_from, _CLASSES), "")
    own = (each for each in cls.lineage if not each.module.is_library)
    has_own_way = base and any(each.own(name) for each in own for name in _OWN_WAYS)
    return None if has_own_way else _CLASSES.get(base)


def _kind(tracer: Tracer, callee: Origin, member: str) -> SinkModel | None:
    """Which of the classes it is, or has that member from."""
    cls = callee.symbol
    if (kind := _CLASSES.get(standard_name(tracer, callee))) or not isinstance(cls, SourceClass):
        return kind
    owner = getattr(cls.find(member), "owner", None)
    owner = records.initializer(cls) if member == "__init__" else owner
    return _inherited(cls) if name_of(owner) in _BASES else None


def _initialized_by(cls: SourceClass) -> SinkModel | None:
    """The class that its `super().__init__` belongs to, if that is one of them."""
    base = chains.next_definition(cls.mro[1:], "__init__")
    return _inherited(cls) if name_of(base) in _BASES else None


def _sink_call(call: ast.Call, place: Place) -> SinkCall | None:
    tracer, positional = Tracer(), call.args
    match call.func:
        case ast.Attribute(owner, name) if any(name in each for each in _METHODS.values()):
            pools = [each for each in tracer.trace(owner, place) if not each.is_none]
            makers = (
                Origin(symbol=each.receiver) if each.receiver else tracer.callee(each)
                for each in pools
            )
            kinds = {_kind(tracer, each, name) for each in makers}
            sink = _METHODS.get(kinds.pop(), {}).get(name) if len(kinds) == 1 else None  # type: ignore[arg-type]
            callee = Origin()
        case ast.Attribute(ast.Call(ast.Name("super")), "__init__"):
            cls, callee = place.scope.enclosing_class, Origin()
            sink = _initialized_by(cls) if isinstance(cls, SourceClass) else None
        case ast.Attribute(owner, "__init__"):
            callee, positional = tracer.sole(owner, place), call.args[1:]
            sink = _kind(tracer, callee, "__init__")
        case function:
            callee = tracer.sole(function, place)
            sink = _kind(tracer, callee, "__init__")
    if sink is None:
        return None
    given, is_open = _bind(tracer, sink, positional, call.keywords, place)
    by_name = {name.rstrip("+*"): (node, at) for name, node, at in given if name}
    sent = [(node, at, name.endswith("*")) for name, node, at in given if name[-1:] in ("+", "*")]
    if sink.always:
        return SinkCall(call, place, sink, sent, "")
    workers = by_name.get("num_workers")
    if sink is _LOADER and not (_may_be_some(tracer, *workers) if workers else is_open):
        return None
    context = tracer.sole(*by_name[sink.context]) if sink.context in by_name else callee.owner
    method = _start_method(tracer, context)
    is_pickled = method in (DEFAULT, *_PICKLING_METHODS)
    count = workers[0] if workers else None
    return SinkCall(call, place, sink, sent, method, count) if is_pickled else None


def _bind(
    tracer: Tracer,
    sink: SinkModel,
    positional: list[ast.expr],
    keywords: list[ast.keyword],
    place: Place,
) -> tuple[list[tuple[str, ast.expr, Place]], bool]:
    """The arguments under their marked parameters, and whether there may be more keywords."""
    parameters = sink.parameters.split()
    given, is_open = [], False
    for index, node in enumerate(positional):
        if isinstance(node, ast.Starred):
            given += [("*", node.value, place)] * (sink.rest == "+")
            break
        given.append((parameters[index] if index < len(parameters) else sink.rest, node, place))
    marked = {each.rstrip("+*"): each for each in parameters}
    other = "+" * (sink.rest == "+")
    for keyword in keywords:
        spread = Origin() if keyword.arg else tracer.sole(keyword.value, place)
        pairs = {keyword.arg: keyword.value} if keyword.arg else entries(spread)
        is_open |= pairs is None
        at = spread.place or place
        given += ((marked.get(key, other), node, at) for key, node in (pairs or {}).items())
    return given, is_open


def entries(origin: Origin) -> dict[str, ast.expr] | None:
    """Those of a dict that is spelled out whole, with strings for keys."""
    match origin.node:
        case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
            return {str(getattr(k, "value", "")): v for k, v in zip(keys, values, strict=True)}
        case ast.Call(ast.Name("dict"), [], keywords) if all(each.arg for each in keywords):
            return {each.arg or "": each.value for each in keywords}
    return None


def _may_be_some(tracer: Tracer, count: ast.expr, place: Place) -> bool:
    nodes = (each.node for each in tracer.trace(count, place))
    return not all(isinstance(node, ast.Constant) and not node.value for node in nodes)


def _start_method(tracer: Tracer, context: Origin | None) -> str:
    """That of a context, or of its name. Empty if it cannot be told."""
    if context is None or context.is_none or standard_name(tracer, context) == "multiprocessing":
        return DEFAULT
    match context.node:
        case ast.Constant(value=str(method)):
            return method
        case ast.Call(args=given, keywords=named) if context.place and _is_context(tracer, context):
            chosen = [*given, *(each.value for each in named)]
            return _start_method(tracer, tracer.sole(chosen[0], context.place) if chosen else None)
    return ""


def may_force_fork(module: Module) -> bool:
    """Whether it sees to the start method itself, or a file that runs before it sets fork."""
    if names(module, "get_start_method") and not _start_methods(module):
        return True
    chosen = _start_methods(module) or {m for each in _before(module) for m in _start_methods(each)}
    return not chosen.issubset(_PICKLING_METHODS)


@memoised
def _start_methods(module: Module) -> set[str]:
    """Those that it sets for the whole program."""
    word = "set_start_method"
    if not usage.may_hold(module, word):
        return set()
    found = set()
    aliases = (new for new, old in module.aliases.items() if old == word)
    for place in reaching.places_with(module.scope, word, *aliases):
        for call in (node for node in walk(place.part) if isinstance(node, ast.Call)):
            tracer = Tracer()
            if standard_name(tracer, tracer.sole(call.func, place)) == f"multiprocessing.{word}":
                given = [*call.args, *(each.value for each in call.keywords if each.arg != "force")]
                found |= {_start_method(tracer, tracer.sole(each, place)) for each in given[:1]}
    return found


def _before(module: Module) -> Iterator[Module]:
    """Its packages, their `conftest.py`, and the project's modules that it imports."""
    symbols: list[Symbol] = []
    for level in range(1, module.qualified_name.count(".") + 2):
        around = ast.ImportFrom(None, [], level)
        symbols += (module.imported(around, ast.alias(name)) for name in ("__init__", "conftest"))
    for place in reaching.places_with(module.scope, "import", nested=False):
        if isinstance(place.part, ast.Import | ast.ImportFrom):
            symbols += (module.imported(place.part, alias) for alias in place.part.names)
    found = (getattr(each, "module", each) for each in symbols)
    return (each for each in found if isinstance(each, Module) and not each.is_library)


def is_pickled_in_own_file(cls: SourceClass) -> bool:
    return cls in pickling.pickled_in(cls.module)
