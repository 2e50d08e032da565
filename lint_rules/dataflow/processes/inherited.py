"""What only a fork hands down: a module's own locks and queues, and open file descriptors."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow import parts
from lint_rules.dataflow.processes import unset
from lint_rules.dataflow.processes.child import Child
from lint_rules.dataflow.processes.reach import Reached
from lint_rules.dataflow.processes.state import ANY_ITEM, State, symbol_of
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.models.value_models import DESCRIPTORS, VALUE_MODELS
from lint_rules.semantic.scope import Module
from lint_rules.syntax.trees import last_name


def made_anew(child: Child) -> Iterator[tuple[State, Expression, Reached]]:
    """Each shared object that an import makes, with the call that does and the child's use."""
    seen = set()
    for read in child.sure.of("read"):
        state = read.state._replace(settled=0)
        state = state._replace(path=state.path[:-1]) if state.path[-1] == ANY_ITEM else state
        home = state.home
        if state in seen or not isinstance(home, Module) or not home.may_hold("multiprocessing"):
            continue
        seen.add(state)
        root = state._replace(path=state.path[:1])
        made = _shared(read.effect.at) if symbol_of(root) and not unset.is_unset(root) else None
        if made and not child.possible.is_cut:
            writes = *child.possible.of("write"), *child.before.of("write")
            if not any(write.state.changes(state) for write in writes):
                yield state, made, read


def _shared(at: Expression) -> Expression | None:
    tracer = Tracer()
    for source in tracer.trace(at):
        maker = tracer.maker_of(source)
        if (
            maker == "multiprocessing.Pipe"
            or getattr(VALUE_MODELS.get(maker), "cure", "") == "manager"
        ):
            return source.expression
    return None


def descriptors(child: Child) -> Iterator[tuple[Expression, Reached]]:
    """Each call that has given a descriptor which is sent, with the child's use of one."""
    tracer = Tracer()
    if use := next(filter(_takes_descriptor, child.sure.of("call")), None):
        for source in (found for at in child.call.sent for found in parts.contents(tracer, at)):
            if source.expression and _is_descriptor(tracer, source):
                yield source.expression, use


def _takes_descriptor(call: Reached) -> bool:
    at, tracer = call.effect.at, Tracer()
    assert isinstance(at.node, ast.Call)
    if call.called not in {name.rpartition(".")[2] for name in DESCRIPTORS["taken_by"]}:
        return False
    is_sent = any(source.root for node in at.node.args[:1] for source in tracer.trace(at.at(node)))
    return is_sent and tracer.name_of(tracer.sole(at.called)) in DESCRIPTORS["taken_by"]


def _is_descriptor(tracer: Tracer, source: ValueSource) -> bool:
    assert source.expression
    match source.node:
        case ast.Subscript(pair, ast.Constant(position)):
            maker = tracer.maker_of(tracer.sole(source.expression.at(pair)))
            return position in DESCRIPTORS["among_results_of"].get(maker, ())
        case ast.Call(ast.Attribute(owner, "fileno")):
            return "std" not in last_name(owner)  # the standard streams are always handed down
    return tracer.maker_of(source) in DESCRIPTORS["made_by"]
