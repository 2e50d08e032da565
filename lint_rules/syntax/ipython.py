"""Turns what IPython accepts in a cell into plain Python, line for line."""

import re

from lint_rules.syntax.lexing import COMMENT, CONTINUATION, STRING, indentation

# Cell magics whose body is Python.
_TRANSPARENT = "capture|debug|ipytest|memit|prun|pypy|pyspark|local|python|python3|time|timeit"
_AUTOMAGICS = (
    "alias|autoreload|bookmark|cat|cd|clear|conda|config|cp|debug|dirs|edit|env|history|less|ll|"
    "load|load_ext|ls|lsmagic|mamba|man|matplotlib|micromamba|mkdir|more|mv|pdb|pdef|pdoc|pfile|"
    "pinfo|pip|popd|precision|prun|psource|pushd|pwd|pycat|pylab|reload_ext|rerun|reset|rm|rmdir|"
    "run|save|set_env|store|sx|system|time|timeit|unload_ext|uv|who|whos|xdel|xmode"
)
_OTHER_LANGUAGE = r"\s*%(?:(?:md|md-sandbox|scala|r|sh|fs)\b|sql\s*$)"
_PROMPT = r"^(?:In \[\d+\]: ?| *\.{3,}: ?)"
_REST = r"(?:\\\n|[^\n])*+"
_MAGIC = (
    r"(?P<indent>[ \t\f]*+)(?:"
    rf"[%!?,;/]{_REST}"  # %time f(), !ls, ?obj
    rf"|(?P<target>(?:{STRING}|[^=#\n])++=)(?:[ \t]|\\\n)*[%!]{_REST}"  # files = !ls
    rf"|(?:{STRING}|[^?#\n])++\?\??[ \t]*(?=\n|\Z)"  # obj?
    rf"|(?:{_AUTOMAGICS})[ \t]++(?![=(\[,:]|[-+*/%&|^@<>]{{1,2}}=){_REST}"  # pip install flax
    r")"
)
_TOKEN = rf"{STRING}|{COMMENT}|{CONTINUATION}|[()\[\]{{}}\n]"


def is_python(cell: str, by_default: bool) -> bool:
    """False under a cell magic such as `%%bash`, or under Databricks' `%sql`."""
    for line in cell.split("\n"):
        if re.match(r"\s*%%?(?:python|pyspark)\b", line):
            return True
        if re.match(_OTHER_LANGUAGE, line):
            return False
        if magic := re.match(r"\s*%%(\w*)", line):
            if magic[1] not in _TRANSPARENT.split("|"):
                return False
        elif line.strip() and not line.lstrip().startswith("#"):
            break
    return by_default


def without_margin(lines: list[str]) -> list[str]:
    """Drops the first statement's indent from every line, and pasted prompts, as IPython does."""
    code = (line for line in lines if line.strip() and not line.lstrip().startswith(("#", "%%")))
    first = next(code, "")
    if re.match(_PROMPT, first):
        return [re.sub(rf"{_PROMPT}|^Out\[\d+\]:.*", "", line) for line in lines]
    lines = [line.removeprefix(indentation(first)) for line in lines]
    if first.lstrip().startswith(">>>"):
        return [re.sub(r"^(?:>>>|\.\.\.)(?: |$)", "", line) for line in lines]
    return lines


def without_magics(cell: str) -> str:
    """Replaces each magic, shell command and request for help by a harmless statement."""
    magic_at = re.compile(_MAGIC).match
    statements = []
    start = 0
    while start < len(cell):
        if magic := magic_at(cell, start):
            end = magic.end()
            stand_in = f"{magic['target']} get_ipython()" if magic["target"] else "pass"
            padding = "\n" * (magic[0].count("\n") - stand_in.count("\n"))
            statements.append(magic["indent"] + stand_in + padding)
        else:
            end = _end_of_statement(cell, start)
            statements.append(cell[start:end])
        start = end
    return "".join(statements)


def _end_of_statement(cell: str, start: int) -> int:
    depth = 0
    for token in re.compile(_TOKEN).finditer(cell, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(cell)
