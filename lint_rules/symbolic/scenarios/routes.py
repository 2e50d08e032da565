"""Which of copy, deepcopy and pickle get as far as to rebuild an instance."""

from lint_rules.semantic.classes import SourceClass
from lint_rules.symbolic.explorer import simulate
from lint_rules.symbolic.results import Unpicklable
from lint_rules.symbolic.scenarios.building import CONSTRUCT
from lint_rules.symbolic.scenarios.copying import DUMP, WRITE


def rebuilding_routes(cls: SourceClass) -> list[str]:
    """A route is left out if the class has a hook for it, or always holds what it refuses."""
    paths = simulate(cls, CONSTRUCT, DUMP, WRITE).paths
    held = [path.events_of(Unpicklable) for path in paths if path.phase == "write"]
    is_refused = bool(held) and all(held)
    is_uncopied = is_refused and all(
        any(part.model.is_refused_by("deepcopy") for part in parts) for parts in held
    )
    is_closed = {
        "copy": cls.find("__copy__"),
        "deepcopy": is_uncopied or cls.find("__deepcopy__"),
        "pickle": is_refused,
    }
    return [route for route, closed in is_closed.items() if not closed]
