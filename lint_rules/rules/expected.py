"""Which classes may be expected to survive, though nothing says that they must.

Few keep anything that pickle refuses, so that is asked first. `pickling/_expecting.py` then looks
for a reason.
"""

from lint_rules.dataflow import signs
from lint_rules.dataflow.factories import Factories, may_obtain
from lint_rules.rules import survival
from lint_rules.semantic import fields
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.origins import SHALLOW, Origins
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.text import Source


def may_hold_expected(origins: Origins, source: Source) -> bool:
    if not source.entry.classes or survival.lies_aside(origins, source):
        return False
    return source.entry.may_make_closure or signs.any_in(source)


@memoised
def may_be_expected(cls: SourceClass) -> bool:
    """Whether its own code keeps something that pickle refuses."""
    if cls.module.is_library or cls.is_local or survival.is_sidelined(cls.module):
        return False
    factories = Factories.ALL if _sends_itself(cls) else Factories.METHODS
    likely = [method for method in cls.methods if _may_keep(method, factories)]
    if not (likely or signs.may_declare(cls)):
        return False
    from lint_rules.dataflow import carriers  # which few files need

    return carriers.declares_refused(cls) or any(
        carriers.keeps(method, factories)
        if method.name in fields.CONSTRUCTORS
        else carriers.stores(method, Factories.NONE)
        for method in likely
    )


def _may_keep(method: Function, factories: Factories) -> bool:
    if method.name in fields.CONSTRUCTORS:
        return may_obtain(method, factories)
    return signs.may_fill(method) and signs.may_make(method)


def _sends_itself(cls: SourceClass) -> bool:
    """Or has a base in its file that does."""
    module = cls.module
    if module.takes_shortcuts and module.origins.digest(module.source).sink_words <= SHALLOW:
        return False
    from lint_rules.dataflow import sent

    return any(method.scope.owner in cls.lineage for method, _ in sent.calls_on_self(module))
