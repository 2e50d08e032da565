"""LW602: some state, who sets it and when, and a task that may read it."""

import os
import subprocess
import sys

from .writing import block, define, klass, lines, program

OPTIONS = klass("Options", [], define("__init__(self)", "self.rate = 1"))
SHARED = klass("Shared", [], "rate = 1")
GETTER = lines(OPTIONS, "@functools.cache", define("options()", "return Options()"))
# How it is made, set and read.
STATES = (
    ("rate = 1", "rate = 2", "rate"),
    ("rate = None", "rate = 2", "rate"),
    ("table = {'rate': 1}", "table['rate'] = 2", "table['rate']"),
    ("table = {'rate': 1}", "table['other'] = 2", "table['rate']"),
    ("table = {}", "table.update(rate=2)", "table.get('rate')"),
    ("names = []", "names.append(2)", "2 in names"),
    (SHARED, "Shared.rate = 2", "Shared.rate"),
    (SHARED, "Shared.rate = 2", "Shared().rate"),
    (SHARED, "Shared().rate = 2", "Shared.rate"),
    (lines(OPTIONS, "options = Options()"), "options.rate = 2", "options.rate"),
    (lines(OPTIONS, "options = Options()"), "options.other = 2", "options.rate"),
    (GETTER, "options().rate = 2", "options().rate"),
    ("", "os.environ['RATE'] = '2'", "os.environ.get('RATE')"),
)
POOLS = (
    *["multiprocessing.Pool(1{})"] * 3,
    *["concurrent.futures.ProcessPoolExecutor(1{})"] * 2,
    "multiprocessing.get_context('fork').Pool(1{})",
    "concurrent.futures.ThreadPoolExecutor(1{})",
)
MODULES = ("concurrent.futures", "functools", "multiprocessing", "os")
RUN = "import multiprocessing as m, runpy, sys\n"
RUN += "m.set_start_method(sys.argv[1]); runpy.run_path(sys.argv[2], run_name='__main__')"


def write(dice):
    made, edit, read = dice.pick(*STATES)
    declaration = "global rate" if edit.startswith("rate") else ""
    when = dice.pick("before", "before", "helper", "guard", "guard", "import", "after", "never")
    cure = dice.rarely("initializer", "task")
    value = dice.pick(read, read, "current()", "0")
    task = define("work(item)", "set_up()" if cure == "task" else "", f"return item, {value}")
    pool = dice.pick(*POOLS).format(", initializer=set_up" if cure == "initializer" else "")
    run = f"print(list(pool.map({dice.pick('work', 'functools.partial(work)')}, [1])))"
    start = block(f"with {pool} as pool", run)
    helper, start = dice.pick(
        ("", start),
        (define("start()", start), "start()"),
        (define("start(pool)", run), block(f"with {pool} as pool", "start(pool)")),
    )
    first = {"before": lines(declaration, edit), "helper": "set_up()"}.get(when, "")
    return program(
        made,
        define("set_up()", declaration, edit),
        define("current()", f"return {read}"),
        task,
        helper,
        "set_up()" if when == "import" else "",
        define("main()", first, start, "set_up()" if when == "after" else ""),
        block("if __name__ == '__main__'", edit if when == "guard" else "", "main()"),
        modules=MODULES,
    )


def judge(module):
    def output(method):
        command = [sys.executable, "-B", "-c", RUN, method, module.__file__]
        return subprocess.check_output(command, timeout=120)

    os.environ.pop("RATE", None)  # which the import may have set
    return {"LW602": output("fork") != output("forkserver")} if sys.platform == "linux" else {}
