"""The findings are the same for any order of files, any --jobs, cold or cached, plain or not."""

import itertools
import random
import re
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import pytest
from cases import CASES, files_of, is_bad, label, stage, stage_case
from driving import parsed
from tangles import tangle

from lint_rules.rules.catalogue import RULES
from lint_rules.rules.checking import check_source
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.project import Project
from lint_rules.syntax.text import read_source
from lint_rules.workspace.checker import Task
from lint_rules.workspace.workspace import Workspace

SEEDS = range(22)
ORDERS = 4  # of a program with too many files to try them all
BALLAST = 2_000_000  # bytes, which make it worth starting workers
CYCLE = {
    "a.py": "from b import C\n\n\nclass A(C):\n    pass\n",
    "b.py": (
        "from unittest import TestCase\n\nfrom c import C\n\n\nclass B(TestCase, C):\n    pass\n"
    ),
    "c.py": "class C:\n    def setUp(self):\n        self.ready = True\n\n\nfrom a import *\n",
}
HEIRS = """
class Heir{0}(main.{0}): pass
class Pickled{0}(Heir{0}): pass
pickle.dumps(Pickled{0}())
class Built{0}(main.{0}):
    def __init__(self, *given): super().__init__(*given)
class Locked{0}(Built{0}):
    def __init__(self): self.lock = threading.Lock()
@dataclasses.dataclass(frozen=True)
class Record{0}(Built{0}):
    size: int = 0
"""
COUNT_PROCESSES = """\
import os

def count():
    with open("processes", "a") as file:
        file.write(".")

count()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=count)
"""


class Program(NamedTuple):
    name: str
    root: Path  # where its imports are looked for
    files: list[Path]


def written(name, root, folder, files):
    folder.mkdir(parents=True)
    for file, text in files.items():
        (folder / file).write_text(text)
    return Program(name, root, sorted(folder.iterdir()))


def fixtures(root, cases=CASES):
    mains = {label(case): stage_case(case, root) for case in cases}
    return [Program(name, main.parent, files_of(main)) for name, main in mains.items()]


def some_fixtures(root):
    """Those of several files, and a bad one of each rule."""
    one_a_rule = {case.parent: case for case in CASES if is_bad(case)}.values()
    return fixtures(root, [case for case in CASES if case.is_dir() or case in one_a_rule])


def cycle(root):
    return [written("cycle", root / "cycle", root / "cycle", CYCLE)]


def tangles(root):
    packages = {f"seed_{seed}": seed for seed in SEEDS}
    return [written(name, root, root / name, tangle(name, seed)) for name, seed in packages.items()]


@pytest.fixture(
    params=[some_fixtures, cycle, tangles, pytest.param(fixtures, marks=pytest.mark.long)]
)
def programs(request, tmp_path):
    return request.param(tmp_path)


def orders(program):
    if len(program.files) <= 3:
        return list(itertools.permutations(program.files))
    dice = random.Random(program.name)
    return [dice.sample(program.files, len(program.files)) for _ in range(ORDERS)]


def names(files):
    return " ".join(file.name for file in files)


def answer(program, files, plain=False):
    """The findings by file, from one project that meets the files in this order."""
    project = Project(Environment((str(program.root),)), plain=plain)
    return {
        file: check_source(project, read_source(str(file)), frozenset(RULES)).findings
        for file in files
    }


def differences(how, expected, actual):
    """A report on each file whose findings differ."""
    for file in sorted(expected.keys() | actual.keys()):
        before, after = expected.get(file, []), actual.get(file, [])
        if before != after:
            lost = [f"\n    lost {each}" for each in before if each not in after]
            gained = [f"\n    gained {each}" for each in after if each not in before]
            yield f"{file}, {how}:" + "".join(line[:300] for line in lost + gained)


def assert_none(reports):
    if reports:
        pytest.fail("\n".join([f"{len(reports)} differences", *reports]), pytrace=False)


@pytest.fixture
def command(tool):
    """command(*arguments) gives the findings of every rule, by file.

    Each run has a process, and so a hash seed, of its own.
    """

    def run(*arguments, **options):
        fixed = ["check", "--isolated", "--select=ALL", "--output-format=json"]
        by_file = defaultdict(list)
        for finding in parsed(tool("lintwrap", *fixed, *arguments, **options)):
            by_file[finding["filename"]].append(finding)
        return by_file

    return run


@pytest.fixture
def expected(programs, command):
    time.sleep(0.05)  # files newer than this are not cached
    found = command("--no-cache", "--jobs=1")
    assert found, "nothing was found"
    return found


@pytest.mark.parametrize("plain", [False, True], ids=["usual", "plain"])
@pytest.mark.parametrize("order", list(map("".join, itertools.permutations("abc"))))
def test_a_cycle_of_imports_hides_no_lost_hook(order, plain, tmp_path):
    [program] = cycle(tmp_path)
    found = answer(program, [program.root / f"{name}.py" for name in order], plain)
    places = [(file.name, each.code) for file, findings in found.items() for each in findings]
    assert places == [("b.py", "LW301")]


def test_the_order_of_files_changes_nothing(programs):
    reports = []
    for program in (each for each in programs if len(each.files) > 1):
        alone = {file: answer(program, [file])[file] for file in program.files}
        for order in orders(program):
            how = f"in the order {names(order)} rather than alone"
            reports += differences(how, alone, answer(program, order))
    assert_none(reports)


def test_shortcuts_change_nothing(programs):
    reports = []
    for program in programs:
        for order in orders(program)[:2]:
            how = f"with shortcuts, in the order {names(order)}"
            reports += differences(how, answer(program, order, plain=True), answer(program, order))
    assert_none(reports)


@pytest.mark.long
@pytest.mark.parametrize("decorator", ["", "@unknown\n"], ids=["as written", "decorated"])
def test_what_excuses_a_base_is_not_shared_with_its_heirs(decorator, tmp_path):
    reports = []
    for main in stage(tmp_path).values():
        text, heirs = main.read_text(), main.with_name("heirs.py")
        main.write_text(text.replace("\nclass ", f"\n{decorator}class "))
        classes = map(HEIRS.format, re.findall(r"^class (\w+)", text, re.MULTILINE))
        heirs.write_text("import dataclasses, main, pickle, threading\n" + "".join(classes))
        program = Program(main.parent.name, main.parent, [heirs])
        plain, usual = answer(program, [heirs], plain=True), answer(program, [heirs])
        reports += differences("with shortcuts", plain, usual)
    assert_none(reports)


@pytest.mark.parametrize("seed", SEEDS)
def test_what_a_workspace_keeps_across_edits_changes_nothing(seed, tmp_path):
    program = written("edited", tmp_path, tmp_path / "edited", tangle("edited", seed))
    environment, dice = Environment((str(tmp_path),)), random.Random(seed)
    tasks = [Task(str(file), environment, frozenset(RULES)) for file in program.files]
    kept = Workspace()
    for name, text in tangle("edited", seed + 1).items():
        for task in dice.sample(tasks, len(tasks) // 2):
            outcome = kept.check(task)
            assert outcome.error is None and outcome == kept.fork().check(task)
        kept.set_text(str(tmp_path / "edited" / name), text)


def test_the_number_of_jobs_changes_nothing(programs, command, expected, write, tmp_path):
    # Ballast lies between the files, so that those of one program go to different workers.
    files = [file for program in programs for file in program.files]
    for file in files:
        file.with_stem(f"{file.stem}_ballast").write_text("#\n" * (BALLAST // 2 // len(files)))
    write({"site-packages/sitecustomize.py": COUNT_PROCESSES})
    counting = {"PYTHONPATH": str(tmp_path / "site-packages")}

    reports = []
    for jobs in 2, 3:
        found = command("--no-cache", f"--jobs={jobs}", env=counting)
        assert len((tmp_path / "processes").read_text()) >= jobs, "no workers were started"
        (tmp_path / "processes").unlink()
        reports += differences(f"with --jobs={jobs}", expected, found)
    assert_none(reports)


def test_the_cache_changes_nothing(command, expected, tmp_path):
    cold, warm = command(), command()
    assert (tmp_path / ".lintwrap_cache").is_dir()
    assert_none([*differences("cold", expected, cold), *differences("cached", expected, warm)])


def test_a_cache_that_was_filled_file_by_file_changes_nothing(programs, command, expected):
    # Programs do not see each other, so each run takes one file of every program.
    for files in itertools.zip_longest(*(orders(program)[-1] for program in programs)):
        command(*filter(None, files))
    assert_none([*differences("cached file by file", expected, command())])
