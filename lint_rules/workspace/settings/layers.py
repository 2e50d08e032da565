"""A settings file, and those that it extends."""

import os
from typing import Any, NamedTuple

from lint_rules.workspace.settings.errors import UsageError
from lint_rules.workspace.settings.folders import shown


class Layer(NamedTuple):
    """`table` was read in `file`, and its paths start from `root`."""

    root: str
    file: str
    table: dict[str, Any]

    def path(self, written: str) -> str:
        return os.path.normpath(os.path.join(self.root, os.path.expanduser(written)))

    def where(self, key: str) -> str:
        return f"{shown(self.file)}: `{key}`"


def read_layers(file: str, root: str | None = None) -> list[Layer]:
    """The file's settings last. None at all if it is a `pyproject.toml` that has none.

    As in ruff, paths start from the folder of the file that they stand in, unless `root` is given.
    """
    from lint_rules.workspace.settings.table import read_table

    if (table := read_table(file)) is None:
        return []
    layers = [Layer(root or os.path.dirname(file), file, table)]
    while written := table.get("extend"):
        where, expanded = layers[0].where("extend"), os.path.expandvars(os.path.expanduser(written))
        file = os.path.normpath(os.path.join(os.path.dirname(file), expanded))
        if not os.path.isfile(file):
            problem = "is not a file" if os.path.exists(file) else "does not exist"
            raise UsageError(f"{where}: {shown(file)} {problem}; name a settings file")
        if any(os.path.samefile(file, layer.file) for layer in layers):
            raise UsageError(f"{where} leads back to {shown(file)}, in a circle")
        table = read_table(file) or {}
        layers.insert(0, Layer(root or os.path.dirname(file), file, table))
    return layers
