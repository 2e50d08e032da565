"""Code that had to be read cannot be decoded or parsed, or is past a limit.

## What it finds

A file that a rule needs and that cannot be opened, decoded or parsed. The finding names the cause, and the other
files are still checked. If the unreadable file holds a base class, the finding stands at the class that derives
from it.

## Why it fails

Whatever bugs the file holds go unseen, and so do those of the classes that derive from it.

## Example

```python
class Proxy:
    def __getattr__(self, name:
        raise AttributeError(name)
```

## Use instead

```python
class Proxy:
    def __getattr__(self, name):
        raise AttributeError(name)
```

For syntax newer than the Python that runs lintwrap, run lintwrap under a newer Python.

## What it leaves alone

lintwrap is no syntax checker: it parses only what a rule needs, so a broken file with nothing for any rule may pass.

## Fix

None.
"""
