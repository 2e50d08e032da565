"""Which of copy, deepcopy and pickle get as far as to rebuild an instance."""

from lint_rules.models.value_models import Transport
from lint_rules.semantic.classes import SourceClass
from lint_rules.symbolic.explorer import simulate
from lint_rules.symbolic.results import Saved
from lint_rules.symbolic.scenarios.building import CONSTRUCT
from lint_rules.symbolic.scenarios.copying import DUMP
from lint_rules.symbolic.scenarios.sending import WRITE


def rebuilding_routes(cls: SourceClass) -> list[str]:
    """A route is left out if the class has a hook for it, or always holds what it refuses."""
    paths = simulate(cls, CONSTRUCT, DUMP, WRITE).paths
    written = (path.events_of(Saved) for path in paths if path.phase == "write")
    held = [[saved.model for saved in events if saved.model] for events in written]

    def is_refused(by: Transport) -> bool:
        refusals = [any(model.is_refused_by(by) for model in models) for models in held]
        return bool(refusals) and all(refusals)

    is_closed = {
        "copy": cls.find("__copy__"),
        "deepcopy": is_refused("deepcopy") or cls.find("__deepcopy__"),
        "pickle": is_refused("pickle"),
    }
    return [route for route, closed in is_closed.items() if not closed]
