"""Which of copy, deepcopy and pickle get as far as to rebuild an instance."""

from lint_rules.models.value_models import Transport
from lint_rules.semantic.classes import SourceClass
from lint_rules.symbolic.explorer import simulate
from lint_rules.symbolic.results import Saved
from lint_rules.symbolic.scenarios.building import CONSTRUCT
from lint_rules.symbolic.scenarios.copying import DUMP
from lint_rules.symbolic.scenarios.sending import WRITE

_MAX_DEPTH = 2  # instances, one within another


def rebuilding_routes(cls: SourceClass) -> list[str]:
    """A route is left out if the class has a hook for it, or always holds what it refuses."""
    is_closed = {
        "copy": cls.find("__copy__"),
        "deepcopy": _is_refused(cls, "deepcopy") or cls.find("__deepcopy__"),
        "pickle": _is_refused(cls, "pickle"),
    }
    return [route for route, closed in is_closed.items() if not closed]


def _is_refused(cls: SourceClass, by: Transport, depth: int = _MAX_DEPTH) -> bool:
    def refuses(saved: Saved) -> bool:
        if saved.model and saved.model.is_refused_by(by):
            return True
        inner = saved.cls if depth > 1 else None
        is_taken_apart = inner and not (by == "deepcopy" and inner.find("__deepcopy__"))
        return bool(inner and is_taken_apart and _is_refused(inner, by, depth - 1))

    paths = simulate(cls, CONSTRUCT, DUMP, WRITE).paths
    written = [path.events_of(Saved) for path in paths if path.phase == "write"]
    return bool(written) and all(any(map(refuses, events)) for events in written)
