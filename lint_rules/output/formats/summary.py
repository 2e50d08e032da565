"""The closing lines of a run: what was found, and what to try next."""

from collections.abc import Iterator

from lint_rules.workspace.check import Result


def summarize(result: Result, unsafe_fixes: bool) -> Iterator[str]:
    left, fixed = len(result.findings), result.fixed
    if fixed:
        yield f"{counted(fixed + left)} ({fixed} fixed, {left} remaining)."
    else:
        yield f"{counted(left)}." if left else "All checks passed!"

    fixes = [finding.fix for finding in result.findings if finding.fix]
    safe = sum(fix.safe for fix in fixes)
    unsafe = len(fixes) - safe
    if safe and unsafe and not unsafe_fixes:
        yield f"{safe} fixable with `--fix`, and {unsafe} more with `--fix --unsafe-fixes`."
    elif fixes:
        yield f"{len(fixes)} fixable with `--fix{' --unsafe-fixes' if unsafe else ''}`."

    if left:
        errors = sum(finding.severity == "error" for finding in result.findings)
        both = f"{counted(errors, 'error')}, {counted(left - errors, 'warning')}"
        if errors == left:
            yield f"{both}."
        elif result.tolerated:
            yield f"{both} (`fail-on` lets {counted(result.tolerated, 'warning')} pass)."
        else:
            yield f"{both} (`--min-severity error` hides warnings)."
    if result.hidden:
        yield f"`min-severity` hides {counted(result.hidden, 'warning')}."
    if result.baselined:
        yield f"The baseline hides {counted(result.baselined, 'known finding')}."
    if result.stale:
        stale = counted(result.stale, "stale finding")
        yield f"The baseline lists {stale}: `--prune-baseline` drops what is gone."
    if result.strict_extra:
        yield f"`--strict` would add {counted(result.strict_extra)}."


def counted(number: int, noun: str = "finding") -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"
