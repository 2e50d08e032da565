"""A comment suppresses an LW code that is not reported there.

## What it finds

`# noqa: LW101`, `# lintwrap: ignore[LW101]` or `# lintwrap: ignore-file[LW101]` that silences
nothing.

## Why it fails

The comment outlives the bug that it excused, and hides the next one on that line.

## Symptom

None.

## Example

```python
class Proxy:
    def __getattr__(self, name):
        raise AttributeError(name)  # lintwrap: ignore[LW101]
```

## Use instead

```python
class Proxy:
    def __getattr__(self, name):
        raise AttributeError(name)
```

## What it leaves alone

A bare `# noqa`, other linters' codes, and codes that are not selected in this run.

## Fix

None.
"""

from lint_rules.rules.rule import rule

rule("LW002", "unused-suppression")  # which is judged where comments are applied
