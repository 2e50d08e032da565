"""Syntax of Python 3.12 to 3.14, respelled for an older parser. All other code keeps its place."""

import re
from contextlib import suppress

from lint_rules.syntax.lexing import COMMENT, STRING, TOKEN, TemplateScanner, Unclosed

_TOKEN = re.compile(TOKEN)
_TYPE_PARAMETERS = re.compile(r"(?:\b(?:class|def)|(?P<alias>\btype))[ \t]+\w+(?=[ \t]*\[)")
_ALIAS = re.compile(r"(?m)(?:^|[:;])[ \t]*(type[ \t]+\w+)(?=[ \t]*=)")
_BRACKET = re.compile(r"[\[\]]")
_AFTER_PARAMETERS = re.compile(r"[ \t]*\(")
_EQUALS = re.compile(r"[ \t]*=(?!=)")
_HANDLER = re.compile(r"(?m)^[ \t]*except(?:[ \t]*\*)?+(?P<gap>[ \t]*)(?P<kinds>[\w., \t]*+):")


def respelled(text: str) -> str:
    return _Statements(_Templates(text).rewrite()).rewrite()


class _Respelling:
    def __init__(self, text: str) -> None:
        self._text = text
        self._new = list(text)

    def _fill(self, start: int, end: int, filler: str = " ", line_end: str = "\n") -> None:
        """Columns count bytes."""
        for index, old in enumerate(self._text[start:end], start):
            width = len(old.encode(errors="replace"))
            self._new[index] = line_end if old == "\n" else filler * width


class _Templates(_Respelling, TemplateScanner):
    """A t-string becomes an f-string, and the strings in its fields get the other quotes."""

    _spans_lines = False

    def rewrite(self) -> str:
        position = 0
        with suppress(Unclosed):  # the parser says so
            while token := _TOKEN.search(self._text, position):
                position = self._template(token) if token["quote"] else token.end()
        return "".join(self._new)

    def _template(self, opening: re.Match[str]) -> int:
        self._spans_lines, quote = False, opening["quote"]
        prefix = opening["prefix"].replace("t", "f").replace("T", "f")
        self._new[opening.start() : opening.start("quote")] = prefix
        end = self.end_of(opening)
        if self._spans_lines:  # which no older f-string can, so its fields are given up
            self._fill(opening.end(), end - len(quote), line_end="\\\n")
        return end

    def _visit(self, token: re.Match[str], end: int, quote: str) -> None:
        mark = token[0]
        if mark[0] == "#":
            self._fill(token.start(), end)
        elif mark[-1] == "\n":
            self._spans_lines |= len(quote) == 1 or mark != "\n"
        elif mark[-1] in "\"'":
            self._requote(token, end, "'" if quote[0] == '"' else '"')

    def _requote(self, token: re.Match[str], end: int, quote: str) -> None:
        start = token.start("quote") if token["quote"] else token.start()
        inside = self._text[start + 1 : end - 1]
        plain = re.sub(r"""["'\\]""", "_", inside)
        if token["quote"]:
            self._new[token.start() : start] = ("f" if plain == inside else " ").rjust(
                start - token.start()
            )
        self._new[start:end] = f"{quote}{plain}{quote}"
        self._spans_lines |= "\n" in inside


class _Statements(_Respelling):
    """Type parameters go, an alias becomes an assignment, and `except A, B` gets brackets."""

    def rewrite(self) -> str:
        code = re.sub(f"{COMMENT}|{STRING}", lambda token: " " * len(token[0]), self._text)
        end = 0
        for header in _TYPE_PARAMETERS.finditer(code):
            if header.start() >= end:
                end = self._drop_parameters(header, code)
        for alias in _ALIAS.finditer(code):
            self._fill(*alias.span(1), filler="_")
        for handler in _HANDLER.finditer(code):
            if "," in handler["kinds"]:
                self._bracket(handler)
        return "".join(self._new)

    def _drop_parameters(self, header: re.Match[str], code: str) -> int:
        depth, opening = 0, code.index("[", header.end())
        for bracket in _BRACKET.finditer(code, opening):
            if not (depth := depth + (1 if bracket[0] == "[" else -1)):
                closing = bracket.start()
                if header["alias"] and not _EQUALS.match(code, closing + 1):
                    return closing
                self._fill(opening + 1, closing)
                if header["alias"]:
                    self._fill(*header.span(), filler="_")
                    self._new[opening + 1] = "0" + self._new[opening + 1].removeprefix(" ")
                elif following := _AFTER_PARAMETERS.match(code, closing + 1):
                    self._fill(closing, following.end())
                    self._new[opening] = "("
                else:
                    self._new[opening], self._new[closing] = "(", ")"
                return closing
        return len(code)

    def _bracket(self, handler: re.Match[str]) -> None:
        kinds = handler["kinds"].replace(" ", "")
        width = handler.end("kinds") - handler.start("gap")
        self._new[handler.start("gap") : handler.end("kinds")] = [
            f"({kinds})".ljust(width),
            *[""] * (width - 1),
        ]
