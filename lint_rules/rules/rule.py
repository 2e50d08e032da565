"""What a rule is written with. A rule is one file under `rules/`, whose docstring is its page."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from lint_rules.finding import ORIGINAL as ORIGINAL
from lint_rules.finding import Edit as Edit
from lint_rules.finding import Fix as Fix
from lint_rules.finding import Span
from lint_rules.finding import Step as Step
from lint_rules.semantic.classes import SourceClass as SourceClass
from lint_rules.semantic.fields import is_field as is_field
from lint_rules.semantic.records import initializer as initializer
from lint_rules.syntax.trees import unmangle

if TYPE_CHECKING:
    from lint_rules.symbolic.scenarios import Failure

# What a class may be marked with, besides the names of the hooks that it defines or inherits.
SEVERAL_BASES = "several bases"
RECORD = "generated __init__"
EXCEPTION = "exception"
ESTIMATOR = "scikit-learn estimator"
ITEM_HOOK = "item hook"
PROPERTY = "property"  # which the class itself defines
FROZEN = "frozen dataclass"
CALLED_TO_REBUILD = "base that calls the class"
ARRAY = "array with a __new__"
NEW_FIELD = "field that an inherited hook may leave out"
PICKLED = "pickled by a framework or in sight"
COPIED = "copy or pickle hook, its own or not"
HASHED = "hash that may be cached"
METACLASS_HOOK = "metaclass with a __getattr__"
EXPECTED = "expected to survive, though nothing says that it must"
IDENTITY = "sentinel or closure in a field"
UNREADABLE_BASE = "unreadable base"

NEEDS_INIT = "needs-init"  # a trait of a library's class

# What a module may be marked with, besides the words that it holds.
SINK = "call of a sink"
START = "start of a process"
LOADS_CHECKPOINT = "call that may be torch.load"
LOADS_PICKLE = "call that may be pickle.load"
HANDS_OUT = "function that may hand out an instance"
SHALLOW_COPY = "shallow copy that may be edited"
EVERY_FILE = "every file"


Harm = Literal[
    "use",
    "copy",
    "holding",
    "hook",
    "rare",
    "handle",
    "instance",
    "elsewhere",
    "caller",
    "assumed",
    "key",
    "inspection",
    "cosmetic",
]
"""When a problem shows. All but "use" and the last five need a copy or a pickle:

holding     when what a field holds is pickled
hook        the class's own hook damages the original
rare        on a way of saving that few take, whatever the class is
handle      in a copy that is used, and lacks what a hook has dropped on purpose
instance    for the one instance that a function hands out
elsewhere   in another program, which loads what this one has saved
caller      only if a caller goes on to use what it has passed
assumed     if an object whose class is out of sight is an ordinary one
key         if a computed key is one that is read later
inspection  when a tool looks at the object
cosmetic    only in what is printed
"""


class Proof(NamedTuple):
    """A test that fails while a problem is there. `proof/templates.py` explains its code."""

    claim: str  # what holds once it is fixed, as the end of the test's name
    act: str = ""  # code that raises `error` now, with `text` in its message
    check: str = ""  # or code after it, with an assertion that does not hold now
    error: str = ""
    text: str = ""
    prepare: str = ""
    values: Mapping[str, object] = {}
    skips: str = ""  # why no test may show it. `explain` still goes by `error` and `text`


class Problem(NamedTuple):
    """A finding, less what the engine knows already."""

    message: str
    span: Span
    steps: Sequence[Step]
    advice: str
    fix: Fix | None = None
    subject: str = ""
    cause: Hashable = None  # a class does not repeat a problem whose cause a base class has
    symbol: str = ""  # for a problem that is not a class's
    yields: bool = True  # False if no rule in `yields_to` can have found the same cause
    proof: Proof | Failure | None = None  # a failure's recipe makes a proof
    shows_on: Harm | None = None  # by default, what the recipe of the failure says
    shows_under: Collection[str] = ()  # the ways of travelling that bring it about, if not all do
    # For a problem of a base class that a subclass can answer: whether it is still there in one.
    persists_in: Callable[[SourceClass], object] | None = None
    unless_forked: bool = False  # it rests on the default start method, which an importer may set
    # The rule's `check_among` has the last word, with the whole project in sight. Until then, one
    # without a message only marks a place to ask about.
    is_provisional: bool = False

    @property
    def harm(self) -> Harm:
        is_copied = self.proof and not isinstance(self.proof, Proof) and self.proof.needs_copy
        return self.shows_on or ("copy" if is_copied else "use")


Check = TypeVar("Check", bound=Callable[[Any], Iterable[Problem]])

DECLARED: dict[str, dict[str, Any]] = {}
"""For each rule that has been imported, its row of the index."""


def rule(
    code: str,
    name: str,
    *,
    when: Sequence[str] = (),
    words: Sequence[str] = (),
    yields_to: Sequence[str] = (),
    in_tests: bool = False,
) -> Callable[[Check], Check]:
    """Declares a rule, and decorates its `check` or `check_module`.

    `check` gets each class with a mark in `when`, unless a rule in `yields_to` reports that class,
    or it is made inside a test and `in_tests` is not set. `check_module` gets each module whose
    text holds one of the `words`, or that has one of them for a mark.
    """
    lists = {"when": tuple(when), "words": tuple(words), "yields_to": tuple(yields_to)}
    DECLARED[code] = {"name": name, **lists, "in_tests": in_tests}
    return lambda check: check


def listing(items: Iterable[str], most: int = 4) -> str:
    *others, last = list(dict.fromkeys(items)) or [""]
    if len(others) >= most:
        others, last = others[: most - 1], f"{len(others) - most + 2} more"
    return f"{', '.join(others)} and {last}" if others else last


def spelling(cls: SourceClass, field: str) -> str:
    """A field as its class's own code writes it."""
    return f"self.{min((unmangle(field, base.name) for base in cls.mro), key=len)}"


def inherited_place(cls: SourceClass, hook: str) -> Span | None:
    """Where a base in another of the project's files defines the hook, which may be the cause."""
    bases = (base for base in cls.lineage if base.module is not cls.module)
    ours = (base for base in bases if not base.module.is_library and base.own(hook))
    return next((base.place_of(hook) for base in ours), None)


def name_parameter(cls: SourceClass, hook: str) -> str:
    """What the class's own hook calls the name that it is handed, if it has one."""
    method = cls.own_method(hook)
    return "".join(method.positional[1:2]) if method else ""
