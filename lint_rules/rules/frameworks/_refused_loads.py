"""The findings of LW503: which load meets which save, what is refused in it, and in what words."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from lint_rules.dataflow import excuses
from lint_rules.dataflow.files.checkpoints import Save, argument, calls_of, pair, saves_in
from lint_rules.dataflow.files.flow import Flow, Way
from lint_rules.dataflow.files.objects import Held, Objects
from lint_rules.dataflow.places import Place, tests_before
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.models.checkpoints import NEW_PROTOCOLS, PROTOCOL, WEIGHTS_ONLY_SINCE
from lint_rules.rules._at_calls import NO_TEST
from lint_rules.rules.rule import Problem, Proof, SourceClass, Step
from lint_rules.rules.survival import is_sidelined
from lint_rules.semantic import table, usage
from lint_rules.semantic.scope import Definition, Module
from lint_rules.semantic.search import Modules
from lint_rules.semantic.symbols import Symbol, name_of
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import last_name, walk

_SWITCH = "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"
_ALLOWING = ("add_safe_globals", "safe_globals")
_OF_VERSION = re.compile(r"(?i)version|signature|(torch|pt)_?\D{0,16}\d")
_MAX_HOPS_SHOWN = 6


class _Load(NamedTuple):
    site: Expression
    is_explicit: bool  # it says `weights_only=True`


def problems_in(module: Module) -> Iterator[Problem]:
    """Another file may hold the save, so a load without one is a problem with no message yet."""
    found = {problem.span: problem for problem in check_among(module, Modules(module))}
    for load in _loads(module):
        if problem := found.get(load.site.span):
            yield problem
        elif not is_sidelined(module):
            yield _blank(load)


def check_among(module: Module, modules: Modules) -> Iterator[Problem]:
    """A test is paired only with itself."""
    savers = Modules(module) if is_sidelined(module) else modules
    for load in _loads(module):
        if problem := _saves_among(savers).problem_at(load, _leniency_among(modules)):
            yield problem


def _loads(module: Module) -> Iterator[_Load]:
    for site in calls_of(module, "load"):
        assert isinstance(site.node, ast.Call)
        is_spread = ast.Starred in map(type, site.node.args)
        is_open = is_spread or not all(keyword.arg for keyword in site.node.keywords)
        choice = argument(site, None, "weights_only")
        sources = Tracer().trace(choice) if choice else []
        choices = {one.node.value if type(one.node) is ast.Constant else False for one in sources}
        if False in choices or is_open or argument(site, 2, "pickle_module"):
            continue
        is_for_old_torch = not choice and _may_be_for_old_torch(site.place)
        if not is_for_old_torch and not excuses.is_handled(site.place, "UnpicklingError"):
            yield _Load(site, choices == {True})


def _may_be_for_old_torch(place: Place) -> bool:
    """Behind a test of the version, or where a call with `weights_only` has raised TypeError."""
    tests = (node for test in tests_before(place) for node in walk(test))
    if any(_OF_VERSION.search(last_name(node)) for node in tests):
        return True
    is_fallback = any(clause.keyword == "except" for clause in place.clauses)
    return is_fallback and any(table.references(place.scope, "keyword", "weights_only"))


class _Saves:
    def __init__(self, modules: Modules) -> None:
        self._flow = Flow(modules)
        self._refused: dict[Save, Held | None] = {}
        savers = modules.holding("torch", calling="save")
        own = (module for module in savers if not (modules.index and is_sidelined(module)))
        self.calls = [save for module in own for save in saves_in(module, self._flow)]

    def problem_at(self, load: _Load, leniency: "_Leniency") -> Problem | None:
        if not any(self._refused_in(save, leniency) for save in self.calls):
            return None
        pairing = pair(load.site, self.calls, self._flow)
        if pairing is None or not all(self._refused_in(save, leniency) for save in pairing.saves):
            return None
        if not load.is_explicit and leniency.has_other_default:
            return None
        held = self._refused_in(save := pairing.saves[0], leniency)
        return held and _problem(load, save, held, pairing.why)

    def _refused_in(self, save: Save, leniency: "_Leniency") -> Held | None:
        if save not in self._refused:
            self._flow.restart()
            held = Objects(self._flow).within(save.value)
            refused = (one for one in held if not leniency.allows(one))
            self._refused[save] = _new_protocol(save) or next(refused, None)
        return self._refused[save]


def _new_protocol(save: Save) -> Held | None:
    """The unpickler for weights does not know its opcodes, whatever the file holds."""
    if given := argument(save.site, 3, "pickle_protocol"):
        source = Tracer().sole(given)
        if (ast.unparse(source.node) if source.node else name_of(source.symbol)) in NEW_PROTOCOLS:
            return Held(PROTOCOL, given, Way(), None)
    return None


@memoised
def _saves_among(modules: Modules) -> _Saves:
    return _Saves(modules)


@memoised
def _leniency_among(modules: Modules) -> "_Leniency":
    return _Leniency(modules)


class _Leniency:
    """What a project has done to make `torch.load` take more."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules

    def allows(self, held: Held) -> bool:
        if isinstance(held.kind, SourceClass):
            return None in self._allowed or held.kind in self._allowed
        packages = {name_of(symbol).partition(".")[0] for symbol in self._allowed}
        return bool(packages & {held.kind.package, ""} if held.kind.package else packages)

    @cached_property
    def _allowed(self) -> set[Symbol]:
        """None stands for what cannot be told."""
        modules = self._modules.holding("safe_globals")
        calls = (
            call for module in modules for name in _ALLOWING for call in calls_of(module, name)
        )
        lists = (argument(call, 0, "safe_globals") for call in calls)
        items = (source for listed in lists if listed for source in Tracer().trace(listed.items))
        return {symbol for item in items for symbol in _named_by(item.symbol, item.expression)}

    @cached_property
    def has_other_default(self) -> bool:
        index = self._modules.index
        if index and index.keeps_below("torch", WEIGHTS_ONLY_SINCE):
            return True
        for module in self._modules.holding(_SWITCH):
            constants = usage.nodes_with(module, _SWITCH)
            if any(isinstance(node, ast.Constant) and node.value == _SWITCH for node in constants):
                return True
        return any(
            name_of(scope.resolve(owner)) == "torch"
            for module in self._modules.holding("torch", "load")
            for scope, owner in usage.sets_on_others(module, "load")
        )


def _named_by(symbol: Symbol, item: Expression | None) -> list[Symbol]:
    """As in `(function, "name")` and `type(numpy.dtype("f4"))`."""
    if symbol or item is None:
        return [symbol]
    names = (node for node in walk(item.node) if isinstance(node, ast.Name | ast.Attribute))
    found = [item.place.scope.resolve(node) for node in names]
    is_told = any(name_of(one).partition(".")[0] not in ("", "builtins") for one in found)
    return [one for one in found if one] if is_told else [None]


def _blank(load: _Load) -> Problem:
    owner = load.site.place.scope.owner
    return Problem(
        "",
        load.site.span,
        [],
        advice="",
        subject="torch.load",
        symbol=owner.symbol if owner else "",
        proof=Proof("", skips=NO_TEST),
        is_provisional=True,
    )


def _problem(load: _Load, save: Save, held: Held, why: str) -> Problem:
    kind, saver = held.kind, save.site.place.scope.owner
    if isinstance(kind, SourceClass):
        noun = f"an instance of `{kind.name}`"
        is_model = kind.derives_from("torch.nn.modules.module.Module")
        instead = "its `state_dict()`" if is_model else "a dict of its fields"
    else:
        noun, instead = kind.noun, kind.instead
    under = "" if held.key is None else f' under "{held.key}"'
    who = f"`{saver.symbol}`" if isinstance(saver, Definition) else "`torch.save`"
    when = "with `weights_only=True`" if load.is_explicit else "by default, from torch 2.6"
    hops = dict.fromkeys([held.made, *held.way.hops[::-1][:_MAX_HOPS_SHOWN], save.site])
    steps = [Step(hop.quoted, hop.span, hop=True) for hop in hops if hop.is_written]
    return _blank(load)._replace(
        message=f"`torch.load` refuses {noun}, which {who} saves{under}",
        steps=[
            *steps,
            Step(why),
            Step(f"UnpicklingError: {when}, it loads only tensors and plain data"),
        ],
        advice=f"save {instead} instead, or pass `weights_only=False` if you trust the file",
        proof=Proof("", error="UnpicklingError", text="Weights only load failed", skips=NO_TEST),
    )
