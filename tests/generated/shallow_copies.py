"""LW417: whose dict is copied and how, what is done to the copy first, and how it is edited."""

import copy

from .writing import block, define, klass, lines, program

DATA = "{'size': 1, 'tags': ['a'], 'limits': {'low': 0}}"
COPIES = (
    "{}.copy()",
    "dict({})",
    "copy.copy({})",
    "{{**{}}}",
    "{} | {{'size': 2}}",
    "{{key: value for key, value in {}.items()}}",
    "dict({}, tags=[])",
    "{{**{}, 'limits': {{}}}}",
    "copy.deepcopy({})",
)
FIRST = (
    "new['tags'] = list(new['tags'])",
    "new['limits'] = {}",
    "new.update(tags=[], limits={})",
    "new['tags'] = new.get('tags', [])",
    block("if 'limits' not in new", "new['limits'] = {}"),
    "new['size'] = 3",
)
EDITS = (
    "new['tags'].append('b')",
    "new['limits']['low'] = 1",
    "new['size'] = 2",
    "new['size'] += 1",
    "new['tags'] += ['b']",
    "new['tags'] = new['tags'] + ['b']",
    "new.setdefault('limits', {}).update(high=9)",
    "tags = new['tags']\ntags.insert(0, 'b')",
    "tags = list(new['tags'])\ntags.insert(0, 'b')",
    "extend(new['tags'])",
    "lower(new)",
)
HELPERS = lines(
    define("extend(items)", "items.extend('bc')"),
    define("lower(options)", "options['limits']['low'] = -1"),
)


def write(dice):
    made, first, edit = dice.pick(*COPIES), dice.rarely(*FIRST, one_in=2), dice.pick(*EDITS)

    def body(original):
        return lines(f"new = {made.format(original)}", first, edit, "return new")

    init = define("__init__(self)", f"self.data = {DATA}")
    owner = dice.pick(
        lines(f"data = {DATA}", define("run()", body("data"))),
        lines(
            f"data = {DATA}",
            define("fresh()", f"return {made.format('data')}"),
            define("run()", "new = fresh()", first, edit),
        ),
        lines(
            f"data = {DATA}", define("use(given: dict)", body("given")), "run = lambda: use(data)"
        ),
        lines(
            klass(
                "Owner",
                [],
                dice.pick(init, f"data = {DATA}"),
                define("run(self)", body("self.data")),
            ),
            "owner = Owner()\ndata, run = owner.data, owner.run",
        ),
    )
    return program(HELPERS, owner, modules=["copy"])


def judge(module):
    before = copy.deepcopy(module.data)
    module.run()
    return {"LW417": module.data != before}
