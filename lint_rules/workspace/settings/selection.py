"""Which rules run, by ruff's reading of `select`, `extend-select` and `ignore`."""

from collections.abc import Iterable, Sequence

from lint_rules.finding import UNREADABLE
from lint_rules.rules.catalogue import RULES
from lint_rules.workspace.settings.errors import UsageError, suggestion
from lint_rules.workspace.settings.options import Selection


def selected_codes(layers: Sequence[Selection], flags: Selection, strict: bool) -> frozenset[str]:
    """Each layer amends those before it, unless it has a `select`. `strict` is the setting."""
    if flags.select is not None:
        return _apply(flags, set())
    # `--strict` stands for the setting, so a strict rule that the project ignores stays ignored.
    strict = strict or flags.strict
    chosen = _apply(Selection(strict=strict), _enabled_by("LW"))
    for number, layer in enumerate(layers):
        adds_strict = strict and (layer.strict or layer.select is not None or number == 0)
        chosen = _apply(layer._replace(strict=adds_strict), set(chosen))
    return _apply(flags._replace(strict=False), set(chosen))


def _apply(selection: Selection, inherited: set[str]) -> frozenset[str]:
    """The longer of two selectors wins, and `ignore` wins a tie."""
    # An unreadable file is reported whatever is selected: silence would say that it is healthy.
    codes = inherited if selection.select is None else {UNREADABLE}
    added = [*(selection.select or ()), *selection.extend_select]
    if selection.strict:
        added.append("LW9")
    changes = [(selector, False) for selector in added]
    changes += [(selector, True) for selector in selection.ignore]
    for selector, ignored in sorted(changes, key=lambda change: specificity(change[0])):
        codes = codes - matching([selector]) if ignored else codes | _enabled_by(selector)
    return frozenset(codes)


def matching(chosen: Iterable[str]) -> frozenset[str]:
    prefixes = tuple(map(_prefix, chosen))
    return frozenset(code for code in RULES if code.startswith(prefixes))


def specificity(selector: str) -> int:
    return len(_prefix(selector))


def _enabled_by(selector: str) -> set[str]:
    return {code for code in matching([selector]) if selector != "LW" or RULES[code].default}


def _prefix(selector: str) -> str:
    return "" if selector == "ALL" else selector


def require_known(chosen: Iterable[str], where: str) -> None:
    for selector in chosen:
        if not (selector == "ALL" or (selector.startswith("LW") and matching([selector]))):
            meant = next((code for code in RULES if RULES[code].name == selector), selector)
            hint = suggestion(meant, ["ALL", "LW", *RULES], "`lintwrap rule` lists them")
            problem = f"`{selector}` is not a rule's code or a prefix of one"
            raise UsageError(f"{where}: {problem}{hint}")
