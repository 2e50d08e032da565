"""The calls of a parameter that is a sink only for some caller in the file.

Such as `pool.map(...)` or `worker(target=...)`, given a `Pool` or the class `Process`.
"""

from collections.abc import Iterator

from lint_rules.dataflow import reaching, sinks
from lint_rules.dataflow.helpers import MAX_HELPERS, traced_call, word_of
from lint_rules.dataflow.places import sinks_in_reach
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Call, Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module
from lint_rules.syntax.memo import memoised


@memoised
def handed_calls(module: Module) -> list[SinkCall]:
    """Each stands at the caller that has the pool or the class."""
    if not any(sink.has_child for sink in sinks_in_reach(module)):
        return []
    sites = sinks.sites(module.scope, sinks.call_words(module, has_child=True))
    open_sites = (site for site in sites if _giver(site) and not sinks.sink_call(site))
    found = (call for site in open_sites for call in _through_callers(site))
    return [call for call in found if all(reaching.is_reached(at.place) for at in call.links)]


def _giver(site: Expression) -> Function | None:
    """The function whose parameter is called, or has the method that is."""
    called = Tracer().sole(site.called)
    source = called.owner or called
    return source.parameter.function if source.parameter and not source.receiver else None


def _through_callers(site: Expression) -> Iterator[SinkCall]:
    function = _giver(site) if len(site.calls) < MAX_HELPERS else None
    outermost = site.calls[-1].site if site.calls else site
    if function and function is outermost.place.scope.owner:
        for call in _callers(function):
            found = sinks.sink_call(given := site.within(call))
            if found is None:
                yield from _through_callers(given)
            elif found.sink.has_child:
                yield _at_caller(found)


@memoised
def _callers(function: Function) -> list[Call]:
    sites = sinks.sites(function.module.scope, [word_of(function)])
    return [call for site in sites for call in traced_call(site) if call.function is function]


def _at_caller(found: SinkCall) -> SinkCall:
    """The links below it send nothing by themselves."""
    link = found._replace(site=found.site._replace(calls=()), sent=[], task=None, pool=None)
    for call in found.site.calls:
        link = link._replace(site=call.site, inner=link, call=call)
    return link._replace(sent=found.sent, task=found.task, pool=found.pool)
