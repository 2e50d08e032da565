"""Which releases of a distribution a project allows, in whatever file it lists them."""

import re
from collections.abc import Iterable

_CLAUSE = r"(==|~=|<=|>=|!=|[<>=~^]|)\s*(\d{1,9}+)(?:\.(\d{1,9}+))?([\w.*+]*+)"


def keeps_below(manifests: Iterable[str], distribution: str, version: tuple[int, int]) -> bool:
    """Whether some requirement bounds it, and each one that has a bound rules the version out."""
    named = rf"""(?<![\w.-]){re.escape(distribution)}\b(?:\s*=\s*["'])?\s*"""
    pattern = re.compile(rf"{named}((?:{_CLAUSE}[ ,]*+)++)")
    lines = (line.partition("#")[0] for text in manifests for line in text.splitlines())
    bounds = [found[1] for line in lines for found in pattern.finditer(line)]
    return bool(bounds) and all(_rules_out(bound, version) for bound in bounds)


def _rules_out(bound: str, version: tuple[int, int]) -> bool:
    for operator, major, minor, rest in re.findall(_CLAUSE, bound):
        given = int(major), int(minor or 0)
        keeps_major = operator == "^" or (operator == "~=" and not rest) or "*" in minor + rest
        if operator == "<" and rest in ("", ".0"):
            is_below = given <= version
        elif keeps_major and not (minor and "*" in rest):
            is_below = operator != "!=" and given[0] < version[0]
        else:
            is_below = operator not in (">", ">=", "!=") and given < version
        if is_below:
            return True
    return False
