"""Every way in which a class's copies differ from their originals."""

from collections.abc import Iterator

from lint_rules.rules.pickling import _hashes, _other_class, _other_fields, _sentinels
from lint_rules.rules.pickling._routes import NO_TEST, routes
from lint_rules.rules.rule import Problem, SourceClass

_DIFFERENCES = (
    _other_class.base_class,
    _other_class.no_copy,
    _other_fields.tied,
    _other_fields.misplaced,
)


def differences(cls: SourceClass) -> Iterator[Problem]:
    """For each route only the first that is found, as the others may follow from it."""
    for route in routes(cls):
        found = (difference(route) for difference in _DIFFERENCES)
        if first := next(filter(None, found), None):
            yield first._replace(proof=NO_TEST, shows_on="copy", shows_under=route.transports)
    yield from _other_class.dropped_by_library(cls)
    yield from _other_fields.closures(cls)
    yield from _hashes.problems(cls)
    yield from _sentinels.problems(cls)
