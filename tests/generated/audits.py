"""`audit` on the journeys, and on ways that hide a value: edits, aliases, escapes and subclasses.

A tenth of the programs have a task that may read what its parent has set.

python -m tests.generated.audits --seed 7 --count 2000 --show 3
"""

import random
import sys
from types import SimpleNamespace

from lint_rules.rules.audit.verdicts import VERDICTS
from lint_rules.workspace.audit import Audit
from lint_rules.workspace.settings.options import Options

from . import children, journeys
from .journeys import CLEARER, DROPPER, FORK, SETTER, Grammar, Way, holder
from .writing import Dice, attempt, block, define, klass, lines

PLAIN = ("1.5", "b'bytes'", "None", "[1, 'a']", "{'a': (1, 2)}", "'a b'.split()", "os.getcwd()")
PLAIN += ("{1, 2}", "range(3)", "ValueError('no')", "len", "[n * 2 for n in range(3)]")
VALUES = (*journeys.VALUES, *PLAIN, "multiprocessing.Lock()", "iter(rows())", "Plain().__init__")


def edit(*statements, start="[]", definitions=""):
    """What travels is `box`, which looks harmless where it is made."""
    return Way("box{n}", lines(f"box{{n}} = {start}", *statements), definitions)


def held(*statements, members=(), store="self.part = part", definitions=""):
    defined = lines(holder(*members, store=store), definitions)
    return edit(*statements, start="Holder{n}()", definitions=defined)


def subclass(*members, base=None, gives="Sub{n}({value})"):
    return Way(gives, "", lines(base or holder(), klass("Sub{n}", ["Holder{n}"], *members)))


def hooked(signature, *body):
    return Way("Holder{n}({value})", "", holder(define(signature, *body)))


ADD = "box{n}.append({value})"
EDITS = (
    edit("box{n} += [{value}]"),
    edit("box{n}.extend([{value}])"),
    edit("box{n}.insert(0, {value})"),
    edit("box{n}[:] = [{value}]"),
    edit("box{n}.update(a={value})", start="{{}}"),
    edit("box{n}.update([('a', {value})])", start="{{}}"),
    edit("box{n} |= {{'a': {value}}}", start="{{}}"),
    edit("box{n}.setdefault('a', []).append({value})", start="{{}}"),
    edit("box{n}.get('a').append({value})", start="{{'a': []}}"),
    edit("box{n}['a'].append({value})", start="collections.defaultdict(list)"),
    edit("box{n}[0].append({value})", start="([],)"),
    edit("box{n}.part = {value}", start="types.SimpleNamespace()"),
    edit("box{n}.keywords['a'] = {value}", start="functools.partial(work)"),
    edit(block("for _ in range(2)", "box{n} = {value}", "break")),
    edit(attempt(lines("box{n} = {value}", "int('')", "box{n} = 1"), "ValueError")),
    edit("[(box{n} := part) for part in [{value}]]"),
    edit(block("match [{value}]", block("case [box{n}]"))),
    edit(block("for box{n}, _ in [({value}, 1)]")),
    edit("_, *box{n} = 1, {value}"),
)
ALIASES = (
    edit("alias{n} = box{n}", "alias{n}.append({value})"),
    edit("alias{n} = box{n} or box{n}", "alias{n} += [{value}]"),
    edit("outer{n} = {{'a': box{n}}}", "outer{n}['a'].append({value})"),
    edit("add{n} = box{n}.append", "add{n}({value})"),
    edit(block("for inner{n} in box{n}", "inner{n}.append({value})"), start="[[]]"),
    edit(block("for _, inner{n} in box{n}.items()", "inner{n}.append({value})"), start="{{1: []}}"),
    edit(block("for _, inner{n} in enumerate(box{n})", "inner{n}.append({value})"), start="[[]]"),
    edit("[inner.append({value}) for inner in box{n}]", start="[[]]"),
    edit("list(box{n})[0].append({value})", start="[[]]"),
    edit("(box{n} + [])[0].append({value})", start="[[]]"),
    edit("box{n}[:][0].append({value})", start="[[]]"),
    edit("copy.copy(box{n})[0].append({value})", start="[[]]"),
    edit("max(box{n}).append({value})", start="[[]]"),
    edit("sum([box{n}], [])[0].append({value})", start="[[]]"),
    edit(block("match box{n}", block("case alias{n}", "alias{n}.append({value})"))),
    edit("Holder{n}(box{n}).part.append({value})", definitions=holder()),
    Way("[inner{n}]", lines("inner{n} = other{n} = []", "other{n}.append({value})")),
)
ESCAPES = (
    edit(
        "fill{n}(box{n}, {value})", definitions=define("fill{n}(into, part)", "into.append(part)")
    ),
    edit("fill{n}(*[box{n}, {value}])", definitions=define("fill{n}(a, b)", "a.append(b)")),
    edit(
        "fill{n}(a=box{n}, b={value})", definitions=define("fill{n}(**k)", "k['a'].append(k['b'])")
    ),
    edit("same{n}(box{n}).append({value})", definitions=define("same{n}(part)", "return part")),
    edit("next(each{n}(box{n})).append({value})", definitions=define("each{n}(a)", "yield a")),
    edit("operator.iadd(box{n}, [{value}])"),
    edit("list.append(box{n}, {value})"),
    edit("getattr(box{n}, 'append')({value})"),
    edit("locals()['box{n}'].append({value})"),
    edit(f"(lambda: {ADD})()"),
    edit("sorted(box{n}, key=lambda inner: inner.append({value}))", start="[[]]"),
    edit(define("later{n}()", ADD), "later{n}()"),
    edit(define("later{n}(into=box{n})", "into.append({value})"), "later{n}()"),
    edit(define("later{n}()", "return box{n}"), "later{n}().append({value})"),
    edit(define("later{n}()", "nonlocal box{n}", "box{n} = {value}"), "later{n}()"),
    edit(attempt("raise KeyError(box{n})", "KeyError as error", "error.args[0].append({value})")),
    edit(
        "keep{n}(box{n})",
        "CONSTANT{n}[0].append({value})",
        definitions=lines("CONSTANT{n} = []", define("keep{n}(a)", "CONSTANT{n}.append(a)")),
    ),
    Way("CONSTANT{n}", "CONSTANT{n}.append({value})", "CONSTANT{n} = []"),
    Way("kept{n}()", "kept{n}().append({value})", define("kept{n}(parts=[])", "return parts")),
    Way(
        "current{n}()",
        "choose{n}({value})",
        lines(
            "chosen{n} = 1",
            define("choose{n}(part)", "global chosen{n}", "chosen{n} = part"),
            define("current{n}()", "return chosen{n}"),
        ),
    ),
)
INSTANCES = (
    held("setattr(box{n}, 'extra', {value})"),
    held("vars(box{n})['extra'] = {value}"),
    held("box{n}.__dict__.update(extra={value})"),
    held("Holder{n}.put(box{n}, {value})", members=[SETTER]),
    held("put{n} = box{n}.put", "put{n}({value})", members=[SETTER]),
    held("box{n}({value})", members=[define("__call__(self, part)", "self.part = part")]),
    held("box{n}[0] = {value}", members=[define("__setitem__(self, _, part)", "self.part = part")]),
    held("box{n}.me().part = {value}", members=[define("me(self)", "return self")]),
    held("box{n}.other = {value}", members=[DROPPER]),
    held("box{n}.part = {value}", members=[DROPPER]),
    held(
        "Holder{n}.shared.append({value})",
        members=["shared = []", CLEARER],
        store="self.part = self.shared",
    ),
    subclass(),
    subclass(define("__init__(self, part)", "super().__init__()", "self.extra = part")),
    subclass(define("__init__(self, part)", "Holder{n}.__init__(self, part)")),
    subclass(
        define("put(self, part)", "self.part = part"),
        base=holder(define("put(self, part)"), store="self.put(part)"),
    ),
    subclass(define("__getstate__(self)", "return vars(self)"), base=holder(DROPPER)),
    subclass(base=holder(DROPPER)),
    subclass(
        base=holder(lines("@classmethod", define("of(cls, part)", "return cls(part)"))),
        gives="Sub{n}.of({value})",
    ),
    hooked("__getstate__(self)", "state = vars(self).copy()", "del state['part']", "return state"),
    hooked("__getstate__(self)", "return dict(sorted(vars(self).items()))"),
    hooked("__getstate__(self)", "return {{'rows': rows()}}"),
    hooked("__getstate__(self)", "return {{'other': [self.part]}}"),
    hooked("__setstate__(self, state)", "self.part = state['missing']"),
    hooked("__reduce__(self)", "return type(self), (self.part,)"),
    hooked("__reduce__(self)", "return type(self), (1, 2, 3)"),
    hooked("__getattr__(self, name)", "return getattr(self.part, name)"),
    Way("Items{n}([{value}])", "", klass("Items{n}", ["list"])),
    Way("Local{n}()", klass("Local{n}", [], "part = {value}")),
    Way(
        "Row{n}(1, {value})",
        "",
        lines("import typing", klass("Row{n}", ["typing.NamedTuple"], "size: int", "part: object")),
    ),
    Way("Failure{n}({value})", "", klass("Failure{n}", ["Exception"])),
    Way(
        "Failure{n}(1, {value})",
        "",
        klass("Failure{n}", ["Exception"], define("__init__(self, a, b)", "super().__init__(a)")),
    ),
)


TASKS = {
    "echo": define("echo(given)", "return given"),
    "wraps": define("wraps(given)", "found = []", "found.append(given)", "return found"),
    "locks": define("locks(given)", block("if given is not work", "return threading.Lock()")),
    "grows": define("grows(given)", "found = [1]", "found.append(rows())", "return found"),
    "lazy": define("lazy(given)", "yield given"),
    "raises": define("raises(given)", "raise ZeroDivisionError(given)"),
    "hides": define(
        "hides(given)", block("try", "raise ZeroDivisionError(rows())"), block("finally")
    ),
}
# An executor reports what a pool would wait for forever.
EXECUTOR = f"with concurrent.futures.ProcessPoolExecutor(1, {FORK}) as pool"
SINKS = (
    *["pickle.loads(pickle.dumps({value}))"] * 5,
    *["copy.deepcopy({value})"] * 3,
    "copy.copy({value})",
    lines("sent = [{value}]", "pickle.loads(pickle.dumps(sent))", "sent.append(rows())"),
    lines(
        "sent = [{value}]", block("for _ in range(2)", "pickle.dumps(sent)", "sent.append(rows())")
    ),
    lines("ours, theirs = multiprocessing.Pipe()", "ours.send({value})", "theirs.recv()"),
    *(sink for sink in journeys.SINKS if "Process(" in sink),
    *(
        block(EXECUTOR, attempt(f"pool.submit({name}, {{value}}).result()", "ZeroDivisionError"))
        for name in TASKS
    ),
)
HELPERS = (
    Way("send{n}({value})", "", define("send{n}(given)", "{body}")),
    *[Way("_send{n}({value})", "", define("_send{n}(given)", "{body}"))] * 3,
    Way("_send{n}(1), _send{n}({value})", "", define("_send{n}(given)", "{body}")),
    Way("_send{n}(1), [*map(_send{n}, [{value}])]", "", define("_send{n}(given)", "{body}")),
    Way(
        "Sender{n}().send({value})",
        "",
        klass(
            "Sender{n}",
            [],
            define("send(self, given)", "self._send(given)"),
            define("_send(self, given)", "{body}"),
        ),
    ),
)
# A handler would hide from the judge that the call fails.
UNGUARDED = tuple(way for way in journeys.HELPERS if "try" not in way.definitions)
GRAMMARS = (
    Grammar(helpers=UNGUARDED),
    Grammar(
        VALUES,
        (*journeys.WAYS, *EDITS, *ALIASES, *ESCAPES, *INSTANCES),
        SINKS,
        HELPERS,
        (*journeys.SHARED, *TASKS.values()),
        steps=(1, 1, 2, 2),
    ),
)


def worst_verdict(folder):
    audit = Audit(Options(isolated=True))
    audit.add_paths([str(folder)])
    calls, errors = audit.report(audit.outcomes())
    assert not errors
    return max((call.verdict for call in calls), key=VERDICTS.index, default="unlisted")


def outcomes(seed, programs, root):
    """For each program: how CPython and `audit` come out, and its files."""
    for number, grammar in enumerate(GRAMMARS):
        (home := root / str(number)).mkdir()
        share = programs * (2, 7)[number] // 10
        for folder, files in journeys.written(seed, share, home, grammar):
            yield (
                f"{'fails' if journeys.fails(folder) else 'works'}: {worst_verdict(folder)}",
                files,
            )
    dice = Dice(random.Random(f"{seed} children").randrange)
    (home := root / "children").mkdir()
    for _ in range(programs // 10 if sys.platform == "linux" else 0):
        (script := home / "main.py").write_text(text := children.write(dice))
        differs = children.judge(SimpleNamespace(__file__=script))["LW602"]
        yield f"{'fails' if differs else 'works'}: {worst_verdict(home)}", {"main": text}


if __name__ == "__main__":
    journeys.main(
        outcomes, ("fails: ok", "fails: unlisted", "works: fails", "works: needs-fork"), __doc__
    )
