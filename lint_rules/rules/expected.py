"""Which classes may be expected to survive, though nothing says that they must.

Few keep anything that pickle refuses, so that is asked first. `pickling/_expecting.py` then looks
for a reason.
"""

from lint_rules.rules import survival
from lint_rules.semantic import fields
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.origins import Origins
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.text import Source


def may_hold_expected(origins: Origins, source: Source) -> bool:
    entry = source.entry
    if not entry.classes or survival.lies_aside(origins, source):
        return False
    from lint_rules.dataflow import makers

    return entry.may_make_closure or makers.has_sign(source)


@memoised
def may_be_expected(cls: SourceClass) -> bool:
    """Whether its own code keeps something that pickle refuses."""
    module = cls.module
    if module.is_library or cls.is_local or survival.is_sidelined(module):
        return False
    from lint_rules.dataflow import carriers

    factories = carriers.Factories.ALL if _sends_itself(cls) else carriers.Factories.METHODS
    return carriers.declares_refused(cls) or any(
        carriers.keeps(method, factories)
        if method.name in fields.CONSTRUCTORS
        else carriers.stores(method, carriers.Factories.NONE)
        for method in cls.methods
    )


def _sends_itself(cls: SourceClass) -> bool:
    """Or has a base in its file that does."""
    module = cls.module
    if module.takes_shortcuts and module.origins.digest(module.source).sink_words <= {"copy"}:
        return False
    from lint_rules.dataflow import sent

    return any(method.scope.owner in cls.lineage for method, _ in sent.calls_on_self(module))
