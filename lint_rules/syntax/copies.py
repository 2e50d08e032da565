"""Where code may change something inside a shallow copy, told from the text alone.

Very many files make such a copy, and very few reach into it. So the variable that gets the copy is
followed through the text, up to the next `def`, and so are its parts and the functions it goes to.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.syntax.blocks import OutlineError
from lint_rules.syntax.entry import Entry
from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.leads import GROUP, LongStatement, lead_of, past_bracket, without_strings
from lint_rules.syntax.masking import mask_long_strings
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import Context, words_in
from lint_rules.syntax.text import Source

EDITORS = {"append", "appendleft", "extend", "insert", "add", "update", "sort", "reverse"}
EDITORS |= {"remove", "discard", "clear", "pop", "popitem", "popleft", "setdefault"}
GETTERS = {"get", "setdefault", "pop"}  # which give an item
VIEWS = {"values", "items"}
DEFINED = Context(r"(?<=\s)(?:(?<=def\s)|(?<=\s\s)|(?<=\n))")  # after `def`, in any layout

_GAP = r"(?:[\s)\\]|#.*)*+"
_OPEN = r"(?:[\s(\\]|#.*)*+"
_ALIAS = r"[\s\\]++as[\s\\]++(?P<alias>\w+)"
_NAME = rf"{_OPEN}\w++(?:{_GAP}\.{_OPEN}\w++)*+"
_TYPE = r"(?:\w++\.)*+(?:[A-Z][a-z]|(?:str|int|float|bool|bytes|list|tuple|ndarray)\b)"
_FUNCTION = rf"(?:{_GAP}\({_OPEN}(?P<object>\w)|{_ALIAS})"
# Each begins with a fixed character, which makes it quick.
_COPIERS = (
    rf"copy(?:(?<=\bcopy){_FUNCTION}|(?<=\bcopy){_GAP}\({_OPEN}\)|(?<=model_copy)(?P<model>))",
    rf"ict(?:(?:(?<=\bdict)|(?<=OrderedDict))(?:{_GAP}\({_OPEN}(?:\*\*|\w++(?!=))|{_ALIAS})"
    rf"|(?P<fields>__){_GAP}(?:=|\.{_OPEN}update))",
    rf"list(?<!\wlist)(?P<list>{_GAP}\({_NAME}(?![(,]))",
    rf"\{{{_OPEN}(?:\*\*|\w++{_GAP}:{_OPEN}\w++{_GAP}for\b)",
    rf"\[(?:[\s\\]|#.*)*+(?P<list>:{_GAP}\](?! =)|\*{_NAME}(?![(,]))",
    rf"\|{_OPEN}(?:\{{|(?!{_TYPE})[\w.]++(?![ \t]*+[=,:\]\[]| \| None))",
)
_BY_IMPORT = {"dataclasses": "replace", "attr": "evolve", "attrs": "evolve"}
_STEP = re.compile(rf"{_GAP}(?:\.{_OPEN}(\w++)|([\[(])|([-+*/|&^%@<>]{{0,2}}(?<![^<>][<>])=(?!=)))")
_DISPLAY = re.compile(rf"{_OPEN}[\[{{]")
_WORD = re.compile(rf"{_OPEN}[\[{{a-zA-Z_]")
_ANNOTATED = re.compile(rf"{_GAP}:[^\n=]*+(?:=|(?<=[(\\]))")
_DEF = re.compile(r"def(?<!\wdef)[\s\\]++(\w++)")
_TEST = re.compile(r"test(?![a-z])")
_CAPITALS = re.compile(r"\b[A-Z_][A-Z\d_]++\b")
_PLAIN_LINE = re.compile(r"[^\n{\\#]*+(?<=[)\]])\n")
_PARAMETER = re.compile(r"[(,][\s\\]*+(\w++)")

# These are for a lead, from its end: what stands before a value that is given to something.
_PATH = rf"[ (]*+(?:(?!(?:else|or|if|in)\b)[\w.{GROUP}]++ *+)*+"
_GIVEN = re.compile(rf"(?:(?<![-+*/|&^%@<>=!])=|\breturn\b)(?:[^=]*?\b(?:else|or)\b)?{_PATH}\Z")
_TARGET = re.compile(r"(\. *+)?\b(\w++)(?= *+(?::[^=;]*+)?=(?!=))")
_LOOP = re.compile(rf"\bfor\b(.*?)\bin\b(?:[ (]|enumerate|list)*+(?:[\w{GROUP}]++ *+\. *+)?\Z")
_ARGUMENT = re.compile(rf"\b(\w++) *+\({_PATH}\Z")
_STATEMENT = re.compile(rf"(?:\A|[;:])[ (]*+(?:[\w{GROUP}]++ *+\. *+)*+\Z")
_OWNER = re.compile(rf"(\w++|{GROUP}) *+\. *+(?:__d)?\Z")


class _Value(NamedTuple):
    kind: str | None  # "object" for a copy that may have attributes, or "list"
    is_inside: bool = False  # it is a part of the copy
    is_returned: bool = False
    helper: str = ""  # the function that it has been passed to


_OBJECT = _Value("object")


def names_a_merge(function: str) -> bool:
    return function != "update" and ("merge" in function or "update" in function)


def rows_to_check(source: Source) -> set[int]:
    """Each scope in which a part of a shallow copy is changed has one of these rows."""
    return _rows(source.entry, source.text)


@memoised
def _rows(entry: Entry, text: str) -> set[int]:
    words = {word for package, word in _BY_IMPORT.items() if package in entry.imported_words}
    patterns = *_COPIERS, *(f"{word}{_FUNCTION}" for word in sorted(words))
    hits = [hit for pattern in patterns for hit in re.finditer(pattern, text)]
    if not hits:
        return set()
    try:
        code = mask_long_strings(text)
    except OutlineError:  # it is no Python
        return set()
    try:
        offsets = _Search(entry, code).offsets([hit for hit in hits if code[hit.start()] != "_"])
    except RecursionError:  # a very long chain of variables
        return set(range(1, text.count("\n") + 2))
    return {text.count("\n", 0, offset) + 1 for offset in offsets}


class _Search:
    def __init__(self, entry: Entry, text: str) -> None:
        self._entry = entry
        self._text = text
        self._makers: list[tuple[str, _Value]] = []  # functions that return a copy
        self._lasting: list[tuple[str, _Value]] = []  # fields and globals that hold one
        self._answers: dict[tuple[int, _Value], bool] = {}
        self._unclear: list[int] = []

    def offsets(self, hits: list[re.Match[str]]) -> list[int]:
        found = [hit.start() for hit in hits if self._is_hit_edited(hit)]
        for name, value in self._makers:  # which grows meanwhile
            uses = self._uses(name, 0, len(self._text))
            found += [use for use in uses if self._is_given_away(use, self._lead(use), value)]
        for name, value in self._lasting:
            uses = self._uses(name, 0, len(self._text))
            found += [use for use in uses if self._edits(use, name, value)]
        return found + self._unclear

    def _is_hit_edited(self, hit: re.Match[str]) -> bool:
        offset, kind = hit.start(), hit.lastgroup
        if kind == "alias":
            _add(self._makers, hit["alias"], _OBJECT)
            return False
        if self._copies_variable_of_test(offset):
            return False
        lead = self._lead(offset)
        owner = _OWNER.search(lead) if kind in ("fields", "object") else None
        if kind == "fields":  # new.__dict__.update(...)
            return bool(owner and self._is_edited(owner[1], offset, _OBJECT))
        if owner and owner[1] not in self._entry.bindings:
            return False  # a method, as in `name.replace(old, new)`
        return self._is_given_away(offset, lead, _OBJECT if kind == "model" else _Value(kind))

    def _is_given_away(self, offset: int, lead: str, value: _Value) -> bool:
        """Whether its statement gives the value to a variable or a function that edits it."""
        if "(" in lead and (call := _ARGUMENT.search(lead)):
            name = call[1]
            if name == value.helper or names_a_merge(name) or name in self._merging_aliases:
                return True
            is_statement = name in self._definitions and _STATEMENT.search(lead, 0, call.start())
            if is_statement and self._is_edited_by(name, value):
                return True
        given = _GIVEN.search(lead) if "=" in lead or "return" in lead else None
        if given is None or "(" in lead[: given.start()]:
            return False
        is_whole = not (value.is_inside or value.helper)
        if given[0].startswith("return"):
            if is_whole and not value.is_returned and value.kind != "list":
                function = self._function_before(offset)
                name = function[1] if function else "def"
                _add(self._makers, name, value._replace(is_returned=True))
            return False
        answers = []
        for dot, name in _TARGET.findall(lead):
            if is_whole and (dot or lead[0] != " " or ";" in lead):
                _add(self._lasting, name, value)
            elif not dot:
                answers.append(self._is_edited(name, offset, value))
        return True in answers

    def _is_edited(self, name: str, start: int, value: _Value) -> bool:
        """Up to the next `def`. Every use is looked at, as any of them may return the copy."""
        uses = list(self._uses(name, start, self._end(start)))
        if uses and (key := (uses[0], value)) not in self._answers:
            self._answers[key] = False
            self._answers[key] = True in [self._edits(use, name, value) for use in uses]
        return bool(uses) and self._answers[uses[0], value]

    def _edits(self, use: int, name: str, value: _Value) -> bool:
        text, position = self._text, use + len(name)
        steps, attribute = int(value.is_inside), ""
        while step := _STEP.match(text, position):
            if step[2] and "\n" in step[0] and self._passes_on(use, position, steps, value):
                return True  # the bracket may begin the next statement
            called, (attribute, bracket, operator), position = attribute, step.groups(), step.end()
            if operator:
                return steps > 1 or (steps == 1 and self._may_grow(step, value))
            if attribute:
                if steps and attribute in EDITORS:
                    return True
                if not (value.kind == "object" or attribute in GETTERS or attribute in VIEWS):
                    return False
                steps += attribute not in VIEWS or value.kind == "object"
            elif bracket == "(" and called not in GETTERS and called not in VIEWS:
                is_method = bool(called) and steps == 1 and not value.is_inside
                return is_method and self._is_edited_by(called, value)
            else:
                position, steps = past_bracket(text, position), steps + (bracket == "[")
        return self._passes_on(use, position, steps, value)

    def _may_grow(self, assignment: re.Match[str], value: _Value) -> bool:
        """Whether it is a `+=` or a `|=` that may change a list or a dict in place."""
        if assignment[3] not in ("+=", "|="):
            return False
        is_named = value.kind == "object" or self._text[assignment.start() - 2] in "\"') "
        return bool((_WORD if is_named else _DISPLAY).match(self._text, assignment.end()))

    def _passes_on(self, use: int, end: int, steps: int, value: _Value) -> bool:
        """Whether what the steps from a variable lead to is edited, under whatever name."""
        if steps < 2 and self._text.endswith(", ", 0, use):
            return False  # it is neither a first argument nor the whole of a value
        lead = self._lead(use)
        if steps > 1 and ("del" in lead or _ANNOTATED.match(self._text, end)):
            return True
        if "for" in lead and (loop := _LOOP.search(lead)):
            part = value._replace(is_inside=True)
            return any(self._is_edited(name, use, part) for name in words_in(loop[1])[-1:])
        return self._is_given_away(use, lead, value._replace(is_inside=steps > 0))

    def _is_edited_by(self, function: str, value: _Value) -> bool:
        """One of the file's own, through its first parameter, or a method's second."""
        for start in () if value.helper else self._definitions.get(function, ()):
            header = self._text.find("(", start)
            body = past_bracket(self._text, header + 1)
            parameters = _PARAMETER.findall(without_strings(self._text[header:body]))
            passed = value._replace(helper=function)
            if any(self._is_edited(name, body, passed) for name in parameters[:2]):
                return True
        return False

    @lazy
    def _definitions(self) -> dict[str, list[int]]:
        starts: dict[str, list[int]] = {}
        for found in _DEF.finditer(self._text):
            starts.setdefault(found[1], []).append(found.end())
        return starts

    @lazy
    def _merging_aliases(self) -> set[str]:
        renamed = filter(names_a_merge, self._entry.renamed)
        return {found.bound for name in renamed for found in self._entry.imports(name)}

    def _lead(self, offset: int) -> str:
        try:
            return lead_of(self._text, offset)
        except LongStatement:
            self._unclear.append(offset)
            return ""

    def _uses(self, name: str, start: int, end: int) -> Iterator[int]:
        text = self._text
        while (start := text.find(name, start, end)) >= 0:
            after = start + len(name)
            is_cut = f"_{text[after : after + 1] or ' '}".isidentifier()
            if not (is_cut or f"_{text[start - 1 : start] or ' '}".isidentifier()):
                yield start
            start = after

    def _end(self, start: int) -> int:
        """Where the next `def` stands."""
        following = (found.start() for found in _DEF.finditer(self._text, start))
        return next(filter(self._begins_line, following), len(self._text))

    def _function_before(self, offset: int) -> re.Match[str] | None:
        while (offset := self._text.rfind("def", 0, offset)) >= 0:
            if (found := _DEF.match(self._text, offset)) and self._begins_line(offset):
                return found
        return None

    def _copies_variable_of_test(self, offset: int) -> bool:
        """Whether it surely stands in a test, and in a plain line with no name in capitals."""
        text, function = self._text, self._function_before(offset)
        if function is None or not _TEST.match(function[1]):
            return False
        line = _PLAIN_LINE.match(text, text.rfind("\n", 0, offset) + 1)
        margin = function.start() - text.rfind("\n", 0, function.start()) - 1
        outside = re.compile(rf"\n[ \t]{{,{margin}}}+[^\s#)]")
        is_whole = (
            line and line[0].count("(") == line[0].count(")") and not _CAPITALS.search(line[0])
        )
        return bool(is_whole) and not outside.search(text, function.end(), offset)

    def _begins_line(self, offset: int) -> bool:
        return self._text[self._text.rfind("\n", 0, offset) + 1 : offset].strip() in ("", "async")


def _add(pending: list[tuple[str, _Value]], name: str, value: _Value) -> None:
    if (name, value) not in pending:
        pending.append((name, value))
