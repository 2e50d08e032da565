"""Findings and their fixes, as plain data that every layer may use."""

from typing import Literal, NamedTuple

UNREADABLE = "LW001"
UNUSED_SUPPRESSION = "LW002"
ORIGINAL = "__original__"  # stands in an edit's code for the code that the edit replaces
Action = Literal["replace", "pass", "wrap", "enclose", "prepend", "append", "promote"]
Severity = Literal["error", "warning"]


class Span(NamedTuple):
    """A stretch of a file. Rows and columns count characters from 1; the end is exclusive."""

    path: str
    row: int
    column: int
    end_row: int
    end_column: int
    cell: int | None = None  # in a notebook, rows count from the start of this cell


class Step(NamedTuple):
    """One part of a finding's explanation."""

    message: str
    span: Span | None = None
    hop: bool = False  # consecutive hops form one path: a -> b -> c


def severity_step(severity: Severity, reason: str, span: Span | None = None) -> Step:
    """A finding's last step, which says what decided its severity."""
    return Step(f"{severity}: {reason}", span)


class Edit(NamedTuple):
    """A change to the node that starts at `span`. `code` has four spaces and double quotes.

    replace  the expression becomes `code`, in which ORIGINAL stands for it
    pass     the call gets `code` as its last argument
    wrap     the statement becomes `code`, in which a line holding ORIGINAL stands for it
    enclose  the same for all the top-level statements that `span` covers
    prepend  `code` goes first in the body of the `def` or `class`, after its docstring
    append   `code` goes last in the body of the `class`
    promote  the base of a `class` moves in front of the base whose index is `code`
    """

    action: Action
    span: Span
    code: str


class Premise(NamedTuple):
    """What no code in the project may do, if a fix is to be safe.

    class     derive from the class of that name, change it or hand it on
    hook      call the hook of that name itself
    field     read the field of that name in a way that works once it is cleared or removed
    dict      hand out or replace an instance dict, where it names the class
    deepcopy  make a deep copy; without a name, only where it also gives objects new fields
    """

    kind: Literal["class", "hook", "field", "dict", "deepcopy"]
    name: str = ""


class Fix(NamedTuple):
    """Edits that cure a finding together. A safe fix leaves working code behaving as before."""

    message: str
    safe: bool
    edits: tuple[Edit, ...]
    premises: tuple[Premise, ...] = ()  # checked only when the fix is applied


class Finding(NamedTuple):
    """One failure, with the steps that lead to it."""

    code: str
    name: str
    message: str
    span: Span
    steps: tuple[Step, ...] = ()
    advice: str = ""  # what to write instead
    fix: Fix | None = None
    symbol: str = ""  # the dotted name of the class or function, within its file
    subject: str = ""  # the field or method concerned
    excerpt: tuple[str, ...] = ()  # source lines, the last of which is the one at `span.row`
    severity: Severity = "error"
    is_tentative: bool = False  # subclasses in other files may supply what its class lacks
    unless_forked: bool = False  # a file that imports its own may choose fork, and so answer it

    @property
    def identity(self) -> tuple[str, str, str]:
        """What tells it from others in its file, and outlives moved lines and new wording."""
        return self.code, self.symbol, self.subject

    @property
    def unreadable_import(self) -> str | None:
        """For an LW001 at a class, the other file that could not be read."""
        step = self.steps[0].span if self.code == UNREADABLE and self.steps else None
        return step.path if step and step.path != self.span.path else None

    def is_fixable(self, unsafe: bool) -> bool:
        return self.fix is not None and (unsafe or self.fix.safe)
