"""Write the registry of rules and docs/rules/. From the project's root: python -m scripts.rules"""

import importlib
import pkgutil
import subprocess
import sys
from pathlib import Path

from lint_rules import rules
from lint_rules.rules.rule import DECLARED

CHECKOUT = Path(__file__).parent.parent
FOLDER = CHECKOUT / "docs" / "rules"
REGISTRY = CHECKOUT / "lint_rules" / "rules" / "registry.py"
NOTICE = "<!-- Generated from lint_rules/rules/ by `python -m scripts.rules`. -->\n\n"
REGISTRY_NOTICE = '''\
"""Generated from the rules by `python -m scripts.rules`, so that none is imported in vain."""

from typing import Any

'''
INDEX_HEAD = """\
# Rules

`lintwrap rule LW101` prints a rule's page in the terminal.

| code | name | what goes wrong | on |
| --- | --- | --- | --- |
"""


def registry() -> str:
    """What dispatch has to know of each rule before it imports it."""
    rows = {}
    for module in pkgutil.walk_packages(rules.__path__, f"{rules.__name__}."):
        path = module.name.removeprefix(f"{rules.__name__}.")
        is_in_group = "." in path and not path.startswith("audit.")
        if is_in_group and "._" not in path:
            importlib.import_module(module.name)
            name = path.rpartition(".")[2].replace("_", "-")
            codes = [code for code, row in DECLARED.items() if row["name"] == name]
            if len(codes) != 1:
                raise SystemExit(f"{module.name} has to declare one rule, named `{name}`")
            given = {key: value for key, value in DECLARED[codes[0]].items() if value}
            rows[codes[0]] = {"path": path, **{k: v for k, v in given.items() if k != "name"}}
    lines = (f"    {code!r}: {row!r},\n".replace("'", '"') for code, row in sorted(rows.items()))
    text = f"{REGISTRY_NOTICE}REGISTRY: dict[str, dict[str, Any]] = {{\n{''.join(lines)}}}\n"
    command = [sys.executable, "-m", "ruff", "format", f"--stdin-filename={REGISTRY}"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def pages() -> dict[str, str]:
    """The text of each page, by its file's name."""
    from lint_rules.rules.catalogue import RULES  # once the registry is written

    texts = {f"{code}.md": rule.page for code, rule in RULES.items()}
    texts["README.md"] = INDEX_HEAD
    for code, rule in RULES.items():
        when = (
            "by default" if rule.default else "with `--strict`" if rule.strict else "when selected"
        )
        summary = rule.summary.replace("|", r"\|")
        texts["README.md"] += f"| [{code}]({code}.md) | {rule.name} | {summary} | {when} |\n"
    return {name: f"{NOTICE}{text.rstrip()}\n" for name, text in texts.items()}


def main() -> None:
    REGISTRY.write_text(registry(), encoding="utf-8", newline="\n")
    current = pages()
    FOLDER.mkdir(parents=True, exist_ok=True)
    for path in FOLDER.glob("LW*.md"):
        if path.name not in current:
            path.unlink()
    for name, text in current.items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
