"""Which files a rule can have something to say about, told from their entries in the index."""

from lint_rules.models.sink_models import sink_words
from lint_rules.rules.catalogue import HOOKS, RULES
from lint_rules.syntax.entry import Entry

ALL_HOOKS = {*HOOKS, "__setitem__"}
MODULE_WORDS = frozenset(word for rule in RULES.values() for word in rule.words)
SINK_WORDS = frozenset(sink_words())
PICKLING_WORDS = frozenset(sink_words(pickles=True, to_process=False))
_CLASS_WORDS = frozenset(("property", "frozen", *PICKLING_WORDS))  # for a class without bases


def is_candidate(entry: Entry) -> bool:
    """False if no rule can find anything in the file, which is then not even outlined."""
    if entry.has_subclass or entry.named(MODULE_WORDS):
        return True
    if not ALL_HOOKS.isdisjoint(entry.dunders):
        return entry.has_class or bool(entry.definitions(ALL_HOOKS))  # under a broken header
    return entry.has_class and (entry.has_conflict or bool(entry.named(_CLASS_WORDS)))
