"""What rules ask of the interpreter: steps that compose, and the plain data that they come to.

result = simulate(cls, CONSTRUCT, PICKLE, ask("name"))
"""

# mypy: implicit-reexport
# ruff: noqa: F401
from lint_rules.semantic.hooks import inherits_hooks, is_rebuilt_alike
from lint_rules.symbolic.explorer import always, once, simulate, simulate_in, thoroughly
from lint_rules.symbolic.interpreter.objects.run import Missed
from lint_rules.symbolic.results import (
    KNOWN_NAME,
    UNKNOWN_NAME,
    Action,
    Called,
    Dropped,
    Exposed,
    Failure,
    Filled,
    Forked,
    Garbled,
    Held,
    Invented,
    Kept,
    Lacks,
    Made,
    Matches,
    NoCopy,
    OtherClass,
    Path,
    Reduced,
    Refilled,
    Refused,
    Remade,
    Reset,
    Saved,
    Shared,
    SimulationResult,
    SingledOut,
    Swapped,
    Tied,
    Wrote,
)
from lint_rules.symbolic.scenarios.absence import fetch
from lint_rules.symbolic.scenarios.building import (
    BLANK,
    BUILT,
    CONSTRUCT,
    CONSTRUCT_IN_TROUBLE,
    FINALIZE,
    RAISE,
    default,
)
from lint_rules.symbolic.scenarios.classes import define
from lint_rules.symbolic.scenarios.cloning import CLONE, Changed, ReadBack, parameters_of
from lint_rules.symbolic.scenarios.comparing import CLOSURES, compare, mark
from lint_rules.symbolic.scenarios.copying import (
    COPY,
    DEEPCOPY,
    DUMP,
    FIT,
    FIT_COPY,
    LOAD_AND_READ,
    PICKLE,
)
from lint_rules.symbolic.scenarios.lookup import BREAK_GETTERS, Consulted, ask, empty, guard, probe
from lint_rules.symbolic.scenarios.marking import MARKED
from lint_rules.symbolic.scenarios.mirroring import OVERWRITE_ITEM, Mirrored
from lint_rules.symbolic.scenarios.modules import probe_module
from lint_rules.symbolic.scenarios.picking import PICK, Picked
from lint_rules.symbolic.scenarios.replaying import FIT_RECORDED
from lint_rules.symbolic.scenarios.routes import rebuilding_routes
from lint_rules.symbolic.scenarios.samples import Tried
from lint_rules.symbolic.scenarios.saving import GET_STATE, save_with
from lint_rules.symbolic.scenarios.sending import WRITE, construct_with, put
from lint_rules.symbolic.scenarios.stateful import has_state
from lint_rules.symbolic.scenarios.using import assign, call, hold, lose, read, use
