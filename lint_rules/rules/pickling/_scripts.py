"""The findings of LW418: what a script writes while it is `__main__`, and who could load that."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow.places import Place, calls_with, guards, imports, spellings
from lint_rules.dataflow.processes.main_guard import is_guarded, is_package_main
from lint_rules.dataflow.sinks import SinkCall, direct_calls
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.rules._at_calls import NO_TEST
from lint_rules.rules.rule import Problem, Proof, SourceClass, Step
from lint_rules.rules.survival import is_sidelined
from lint_rules.semantic import patches
from lint_rules.semantic.scope import Module, Scope
from lint_rules.semantic.search import Modules
from lint_rules.syntax.trees import last_name, walk

_WRITERS = ("dump", "save", "to_pickle", "__setitem__")
_READERS = ("load", "loads", "read_pickle")
_OF_TEXT = ("json", "yaml", "toml", "tomllib")


def problems_in(module: Module) -> Iterator[Problem]:
    return check_among(module, Modules(module))


def check_among(module: Module, modules: Modules) -> Iterator[Problem]:
    may_be_script = module.may_hold("__main__") or _is_always_main(module, modules)
    if not (may_be_script and module.source.entry.headers) or is_sidelined(module):
        return
    calls = [call for call in direct_calls(module) if _writes_file(call)]
    if not calls or _loads(module):
        return
    from lint_rules.dataflow.files.flow import Flow  # which few files need
    from lint_rules.dataflow.files.objects import Objects

    told: set[SourceClass] = set()
    for call in (call for call in calls if _runs_in_main(call.site.place, modules, set())):
        objects = Objects(Flow(Modules(module)))
        for held in (held for value in call.sent for held in objects.within(value)):
            cls = held.kind
            if not isinstance(cls, SourceClass) or cls.module is not module or cls in told:
                continue
            if _is_lost(cls, modules):
                told.add(cls)
                yield _problem(call.site, cls)
                break


def _is_always_main(module: Module, modules: Modules) -> bool:
    """Whether it is no part of a package, and nothing imports it."""
    name = module.qualified_name
    if "." in name or module.is_package:
        return is_package_main(module)
    others = (other for other in modules.holding(name) if other is not module)
    return not any(name in other.source.entry.imported_words for other in others)


def _writes_file(call: SinkCall) -> bool:
    site = call.site
    if call.sink.by != "pickle":
        return False
    if call.sink.called == "dumps":  # path.write_bytes(pickle.dumps(value))
        around = (node for node in walk(site.place.part) if isinstance(node, ast.Call))
        return any(last_name(n.func) == "write_bytes" and site.node in n.args for n in around)
    tracer = Tracer()
    files = (tracer.sole(site.at(node)) for node in getattr(site.node, "args", ()))
    return call.sink.called in _WRITERS and "io.BytesIO" not in map(tracer.maker_of, files)


def _loads(module: Module) -> bool:
    called = (call.func for call, _ in calls_with(module.scope, spellings(module, *_READERS)))
    return any(last_name(getattr(node, "value", node)) not in _OF_TEXT for node in called)


def _runs_in_main(place: Place, modules: Modules, seen: set[Scope]) -> bool:
    """Whether the file gets there when it is run, as the names of its functions tell."""
    owner, module = place.scope.owner, place.scope.module
    if owner is None:
        return is_guarded(place) or (not guards(place) and _is_always_main(module, modules))
    if place.scope in seen:
        return False
    seen.add(place.scope)
    cls = owner.scope.owner if owner.name == "__init__" else None
    calls = calls_with(module.scope, [(cls or owner).name])
    return any(_runs_in_main(caller, modules, seen) for _, caller in calls)


def _is_lost(cls: SourceClass, modules: Modules) -> bool:
    if cls.is_local:
        return False
    if cls.own("__module__") or patches.may_gain(cls, "__module__"):
        return False
    name = cls.symbol.partition(".")[0]
    others = (other for other in modules.holding(name) if other is not cls.module)
    if any((other.scope.own(name) and _loads(other)) or _imports_main(other) for other in others):
        return False
    classes = (one for other in modules.holding("find_class") for one in other.scope.classes())
    return not any(unpickler.body.own("find_class") for unpickler in classes)


def _imports_main(module: Module) -> bool:
    """As one does to put a class there."""
    return imports(module, "__main__")


def _problem(site: Expression, cls: SourceClass) -> Problem:
    owner = site.place.scope.owner
    return Problem(
        f"`{cls.name}` is saved as `__main__.{cls.symbol}`, which only this script can load",
        site.span,
        [
            Step(f"`{cls.name}` is defined in the script that is run", cls.span),
            Step(f"AttributeError: another program's `__main__` has no `{cls.name}`"),
        ],
        advice=f"move `{cls.name}` to a module that both programs import",
        subject=cls.symbol,
        symbol=owner.symbol if owner else "",
        proof=Proof("", error="AttributeError", text=f"'{cls.name}'", skips=NO_TEST),
        shows_on="elsewhere",
        is_provisional=True,
    )
