"""The files that a traceback points to, on this machine."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from lint_rules.output.explain.traceback import Traceback
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.project import Project
from lint_rules.syntax.blocks import OutlineError
from lint_rules.syntax.text import Unreadable, read_source

MAX_FILES = 200


def suspects(traceback: Traceback, environment: Environment) -> list[str]:
    """Those of its frames, and those with the classes that its errors name."""
    written = list(dict.fromkeys(frame.path for frame in traceback.frames))[-MAX_FILES:]
    paths = list(filter(None, (_here(path, environment) for path in written)))
    messages = " ".join(error.message for error in traceback.errors[-MAX_FILES:])
    names = set(re.findall(r"\b[A-Z]\w*(?=\.\w+\(|' object)", messages))
    return list(dict.fromkeys([*paths, *_homes(names, paths, environment)]))


def _here(written: str, environment: Environment) -> str | None:
    """A traceback from another machine names the same installed package in another place."""
    *_, inside = re.split(r"(?:site|dist)-packages[/\\]", written)
    installed = (
        os.path.join(library, *inside.split("\\")) for library in environment.site_packages
    )
    candidates = [os.path.expanduser(written), *(installed if inside != written else ())]
    found = (path for path in candidates if path.endswith(".py") and os.path.isfile(path))
    return next(map(os.path.abspath, found), None)


def _homes(names: set[str], paths: list[str], environment: Environment) -> Iterator[str]:
    """A class that pickle fails to rebuild has no frame of its own."""
    project = Project(environment)
    for path in paths if names else ():
        with suppress(Unreadable, OutlineError):
            module = project.open(read_source(path))
            for name in sorted(names):
                spellings = re.findall(rf"(?<![\w.])(?:\w++\.)*{name}\b", module.source.text)
                for dotted in dict.fromkeys(spellings):
                    cls = module.settle(module.scope.resolve_name(dotted))
                    if isinstance(cls, SourceClass):
                        yield from (base.module.source.path for base in cls.lineage)
