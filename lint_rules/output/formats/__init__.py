"""Findings as text, one module a format. A format's module is imported only when it is used."""

from collections.abc import Sequence
from importlib import import_module

from lint_rules.finding import Finding
from lint_rules.output.formats.terminal import Style

FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab", "junit")
_STYLED = ("full", "concise")


def render(
    format: str, findings: Sequence[Finding], *, color: bool, encoding: str = "utf-8"
) -> str:
    """`color` and `encoding` describe the terminal, for the formats that people read."""
    style = [Style(color, encoding)] if format in _STYLED else []
    return str(import_module(f"{__name__}.{format}").render(findings, *style))
