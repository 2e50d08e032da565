"""A script saves an instance of its own class to a file, which only that script can load.

## What it finds

Code that runs under a main guard, or at the top of a script, and writes an instance of a class of
the same file with `pickle.dump`, `joblib.dump`, `torch.save` or the like. The instance may be
within a dict, a list or a pipeline.

## Why it fails

A pickle holds a class by the name of its module, and a script's module is `__main__`. In the
program that loads the file, `__main__` is another script, which has no such class.

## Symptom

```text
AttributeError: Can't get attribute 'Lexicon' on <module '__main__' from 'serve.py'>
```

## Example

```python
import pickle


class Lexicon:
    def __init__(self, words):
        self.words = words


if __name__ == "__main__":
    with open("lexicon.pkl", "wb") as file:
        pickle.dump(Lexicon(["owl"]), file)
```

## Use instead

```python
import pickle

from lexicon import Lexicon

if __name__ == "__main__":
    with open("lexicon.pkl", "wb") as file:
        pickle.dump(Lexicon(["owl"]), file)
```

## What it leaves alone

A script that loads pickles itself, as for a cache of its own; a class that another file which
loads has under the same name, or finds with `find_class`; a class that sets its `__module__` or has
a `__reduce__`; cloudpickle and dill, which save the class itself; a file in memory; and test code.

## Fix

None, since the class has to move to a module of its own.
"""

import ast
from collections.abc import Iterator

from lint_rules.dataflow.places import Place, calls_with, guards, imports, spellings
from lint_rules.dataflow.processes.main_guard import is_guarded, is_package_main
from lint_rules.dataflow.sinks import SinkCall, direct_calls
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.rules._at_calls import NO_TEST
from lint_rules.rules.rule import SINK, Problem, Proof, SourceClass, Step, rule
from lint_rules.rules.survival import within_project
from lint_rules.semantic import conventions, patches
from lint_rules.semantic.scope import Module, Scope
from lint_rules.semantic.search import Modules
from lint_rules.syntax.trees import last_name, walk

_WRITERS = ("dump", "save", "to_pickle", "__setitem__")
_READERS = ("load", "loads", "read_pickle")
_OF_TEXT = ("json", "yaml", "toml", "tomllib")


@rule("LW418", "pickled-from-main", words=[SINK])
def check_module(module: Module) -> Iterator[Problem]:
    return check_among(module, Modules(module))


def check_among(module: Module, modules: Modules) -> Iterator[Problem]:
    may_be_script = module.may_hold("__main__") or _is_always_main(module, modules)
    if not (may_be_script and module.source.entry.headers) or _is_sidelined(module):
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


def _is_sidelined(module: Module) -> bool:
    return conventions.is_sidelined(within_project(module))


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
