"""Names by which a code host recognises a finding from one commit to the next."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from lint_rules.finding import Finding
from lint_rules.output.formats import places


def fingerprinted(
    findings: Sequence[Finding], root: str | None = None
) -> Iterator[tuple[Finding, str]]:
    """Each finding with a fingerprint of its own, which outlives moved lines and new wording."""
    seen: Counter[str] = Counter()
    for finding in findings:
        key = "\0".join([places.portable(finding.span.path, root), *finding.identity])
        seen[key] += 1
        numbered = f"{key}\0{seen[key]}".encode(errors="surrogatepass")
        yield finding, hashlib.sha256(numbered).hexdigest()[:32]
