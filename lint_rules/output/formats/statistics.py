"""How often each rule was broken, the commonest first."""

from collections import Counter
from collections.abc import Sequence

from lint_rules.finding import Finding


def render(findings: Sequence[Finding], format: str) -> str:
    """A list for the `json` format, and a table for any other."""
    counts = Counter((finding.code, finding.name) for finding in findings)
    ranked = sorted(counts, key=lambda rule: (-counts[rule], rule))
    rows = [(*rule, counts[rule]) for rule in ranked]
    if format == "json":
        from lint_rules.output.formats.json import dump

        return dump([{"code": code, "name": name, "count": count} for code, name, count in rows])
    digits = len(str(max(counts.values(), default=0)))
    return "".join(f"{count:>{digits}}  {code}  {name}\n" for code, name, count in rows)
