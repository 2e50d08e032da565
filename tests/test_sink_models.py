"""The rows of `sinks.json`, and a project's own. The long run calls the real libraries."""

import importlib
import inspect
import re
import subprocess
import sys
import textwrap

import pytest
from driving import codes

from lint_rules import check_paths, check_source
from lint_rules.models.sink_models import SINKS

HEAD = """\
import collections, dataclasses, io, multiprocessing, sqlite3, threading

def work(*given, **named):
    return 1

def closure():
    return lambda: 1

@dataclasses.dataclass
class Record:
    part: object

"""
MODULE = "class Net(torch.nn.Module):\n    def __init__(self, part):\n        super().__init__()\n"
MODULE += "        self.part, self.self_attn = part, torch.nn.MultiheadAttention(2, 1)\n"
ESTIMATOR = """\
class Model(sklearn.base.BaseEstimator):
    def __init__(self, part=None): self.part = part
    def fit(self, *given): return self
    def score(self, *given): return 1
    def predict(self, rows): return [1] * len(rows)
ROWS = [[1]] * 5
"""
GROUP = (
    "torch.distributed.init_process_group('gloo', store=torch.distributed.HashStore(), "
    "rank=0, world_size=1)\n"
)
POOL = "with multiprocessing.Pool(1) as pool: "
EXECUTOR = "with concurrent.futures.ProcessPoolExecutor(1) as pool: "
MANAGER = "with multiprocessing.Manager() as manager: "
# For each row: what to import, the definitions, and code that sends `VALUE`.
CALLS = {
    "copy.deepcopy": ("copy", "", "copy.deepcopy(VALUE)"),
    "dataclasses.asdict": ("", "", "dataclasses.asdict(Record(VALUE))"),
    "dataclasses.astuple": ("", "", "dataclasses.astuple(Record(VALUE))"),
    "pickle.dumps": ("pickle", "", "pickle.dumps(obj=VALUE)"),
    "pickle.dump": ("pickle", "", "pickle.dump(VALUE, io.BytesIO())"),
    "pickle.Pickler.dump": ("pickle", "", "pickle.Pickler(io.BytesIO()).dump(VALUE)"),
    "shelve.open.__setitem__": (
        "shelve",
        "",
        "with shelve.open('db') as shelf: shelf['a'] = VALUE",
    ),
    "multiprocessing.pool.Pool": (
        "",
        "",
        "multiprocessing.get_context('spawn').Pool(1, work, [VALUE]).terminate()",
    ),
    "multiprocessing.pool.Pool.apply": ("", "", POOL + "pool.apply(work, [VALUE])"),
    "multiprocessing.pool.Pool.starmap_async": (
        "",
        "",
        POOL + "pool.starmap_async(work, [[VALUE]]).get()",
    ),
    "multiprocessing.pool.Pool.imap_unordered": (
        "",
        "",
        POOL + "list(pool.imap_unordered(work, [VALUE]))",
    ),
    "concurrent.futures.process.ProcessPoolExecutor.submit": (
        "concurrent.futures",
        "",
        EXECUTOR + "pool.submit(work, key=VALUE).result()",
    ),
    "asyncio.AbstractEventLoop.run_in_executor": (
        "asyncio, concurrent.futures",
        "loop = asyncio.new_event_loop()\n",
        EXECUTOR + "loop.run_until_complete(loop.run_in_executor(pool, work, VALUE))",
    ),
    "multiprocessing.context.Process.start": (
        "",
        "class Child(multiprocessing.Process): pass\n",
        (
            "multiprocessing.set_start_method('spawn')\nchild = Child()\nchild.part = VALUE\n"
            "child.start()"
        ),
    ),
    "multiprocessing.Queue.put": (
        "",
        "",
        "box = multiprocessing.Queue()\nbox.put(VALUE)\nbox.get(timeout=2)",
    ),
    "multiprocessing.SimpleQueue.put": ("", "", "multiprocessing.SimpleQueue().put(VALUE)"),
    "multiprocessing.Pipe.send": (
        "",
        "",
        "ours, theirs = multiprocessing.Pipe()\nours.send(VALUE)",
    ),
    "multiprocessing.managers.BaseManager.start": (
        "multiprocessing.managers",
        "",
        (
            "spawn = multiprocessing.get_context('spawn')\n"
            "multiprocessing.managers.BaseManager(ctx=spawn).start(work, [VALUE])"
        ),
    ),
    "multiprocessing.Manager.dict.__setitem__": ("", "", MANAGER + "manager.dict()['a'] = VALUE"),
    "multiprocessing.Manager.list.append": ("", "", MANAGER + "manager.list().append(VALUE)"),
    "multiprocessing.Manager.Queue.put": ("", "", MANAGER + "manager.Queue().put(VALUE)"),
}
OF_LIBRARIES = {
    "cloudpickle.dumps": ("cloudpickle", "", "part = VALUE\ncloudpickle.dumps(lambda: part)"),
    "dill.dumps": ("dill", "", "dill.dumps(VALUE)"),
    "torch.save": ("torch", "", "torch.save({'state': VALUE}, 'file')"),
    "torch.utils.data.dataloader.DataLoader": (
        "torch",
        "",
        (
            "iter(torch.utils.data.DataLoader(torch.utils.data.Subset([1, VALUE], [0]), "
            "num_workers=1, multiprocessing_context='spawn'))"
        ),
    ),
    "torch.multiprocessing.spawn": ("torch", "", "torch.multiprocessing.spawn(work, (VALUE,))"),
    "torch.multiprocessing.start_processes": (
        "torch",
        "",
        "torch.multiprocessing.start_processes(work, (VALUE,))",
    ),
    "torch.optim.swa_utils.AveragedModel": (
        "torch",
        MODULE,
        "torch.optim.swa_utils.AveragedModel(Net(VALUE))",
    ),
    "torch.nn.TransformerEncoder": ("torch", MODULE, "torch.nn.TransformerEncoder(Net(VALUE), 2)"),
    "torch.nn.TransformerDecoder": ("torch", MODULE, "torch.nn.TransformerDecoder(Net(VALUE), 2)"),
    "torch.ao.quantization.prepare": ("torch", MODULE, "torch.ao.quantization.prepare(Net(VALUE))"),
    "torch.distributed.all_gather_object": (
        "torch",
        "",
        GROUP + "torch.distributed.all_gather_object([1], VALUE)",
    ),
    "torch.distributed.gather_object": (
        "torch",
        "",
        GROUP + "torch.distributed.gather_object(VALUE, [1])",
    ),
    "torch.distributed.broadcast_object_list": (
        "torch",
        "",
        GROUP + "torch.distributed.broadcast_object_list([VALUE], 0)",
    ),
    "torch.distributed.scatter_object_list": (
        "torch",
        "",
        GROUP + "torch.distributed.scatter_object_list([1], [VALUE], 0)",
    ),
    "lightning.LightningModule.save_hyperparameters": (
        "lightning",
        (
            "class Lit(lightning.LightningModule):\n    def __init__(self, part, log):\n"
            "        super().__init__()\n        self.save_hyperparameters(ignore=['log'])\n"
        ),
        "Lit(VALUE, threading.Lock())",
    ),
    "joblib.dump": ("joblib", "", "joblib.dump(VALUE, 'file')"),
    "joblib.Parallel.__call__": (
        "joblib",
        "",
        "with joblib.Parallel(2) as jobs: jobs(joblib.delayed(id)(VALUE) for _ in 'ab')",
    ),
    "sklearn.base.clone": ("sklearn.base", ESTIMATOR, "sklearn.base.clone(Model(VALUE))"),
    "sklearn.model_selection.cross_val_score": (
        "sklearn.model_selection",
        ESTIMATOR,
        "sklearn.model_selection.cross_val_score(Model(VALUE), ROWS)",
    ),
    "sklearn.model_selection.GridSearchCV.fit": (
        "sklearn.model_selection",
        ESTIMATOR,
        "sklearn.model_selection.GridSearchCV(Model(VALUE), {}).fit(ROWS)",
    ),
    "tqdm.contrib.concurrent.process_map": (
        "tqdm.contrib.concurrent",
        "",
        "tqdm.contrib.concurrent.process_map(work, [VALUE])",
    ),
    "numpy.save": ("numpy", "", "numpy.save('file', {'a': VALUE})"),
    "numpy.savez": ("numpy", "", "numpy.savez('file', part=VALUE)"),
    "pandas.to_pickle": ("pandas", "", "pandas.to_pickle(VALUE, 'file')"),
    "django.core.cache.cache.set": (
        "django.conf, django.core.cache",
        "",
        "django.conf.settings.configure()\ndjango.core.cache.cache.set('a', VALUE)",
    ),
    "dask.compute": ("dask", "", "dask.compute(dask.delayed(work)(VALUE), scheduler='processes')"),
    "multiprocess.Pool.map": (
        "multiprocess",
        "",
        "with multiprocess.Pool(1) as pool: pool.map(work, [VALUE])",
    ),
    "streamlit.cache_data": (
        "streamlit",
        "",
        "def load(): return VALUE\nstreamlit.cache_data(load)()",
    ),
    "diskcache.Cache.set": ("diskcache", "", "diskcache.Cache('cache').set('a', VALUE)"),
    "diskcache.Cache.__setitem__": (
        "diskcache",
        "",
        "cache = diskcache.Cache('cache')\ncache['a'] = VALUE",
    ),
    "pydantic.BaseModel.model_copy": (
        "pydantic",
        "class Form(pydantic.BaseModel):\n    part: object\n",
        "Form(part=VALUE).model_copy(deep=True)",
    ),
    "gymnasium.utils.RecordConstructorArgs.__init__": (
        "gymnasium",
        (
            "class Wrapper(gymnasium.utils.RecordConstructorArgs):\n"
            "    def __init__(self, part):\n"
            "        gymnasium.utils.RecordConstructorArgs.__init__(self, part=part)\n"
        ),
        "Wrapper(VALUE)",
    ),
}
# These need a server, a cluster, several devices or a download. Only their signatures are checked.
UNRUN = {
    "concurrent.futures.InterpreterPoolExecutor.submit": (
        "concurrent.futures",
        "",
        "concurrent.futures.InterpreterPoolExecutor().submit(work, VALUE)",
    ),
    "lightning.Trainer.fit": (
        "lightning, torch",
        MODULE,
        "lightning.Trainer(strategy='ddp_spawn').fit(Net(VALUE))",
    ),
    "rq.Queue.enqueue": ("rq", "", "rq.Queue().enqueue(work, VALUE)"),
    "celery.Task.apply_async": ("celery", "", "work.apply_async([VALUE], serializer='pickle')"),
    "distributed.Client.submit": ("distributed", "", "distributed.Client().submit(work, VALUE)"),
    "distributed.Client.map": (
        "dask.distributed",
        "",
        "dask.distributed.Client().map(work, [VALUE])",
    ),
    "ray.remote_function.RemoteFunction.remote": ("ray", "", "ray.remote(work).remote(VALUE)"),
    "ray.put": ("ray", "", "ray.put(VALUE)"),
    "pyspark.SparkContext.broadcast": ("pyspark", "", "pyspark.SparkContext().broadcast(VALUE)"),
    "pyspark.SparkContext.parallelize.map": (
        "pyspark",
        "",
        "part = VALUE\npyspark.SparkContext().parallelize([1]).map(lambda row: part)",
    ),
    "datasets.load_dataset.map": (
        "datasets",
        "",
        "datasets.load_dataset('a').map(work, fn_kwargs={'a': VALUE}, num_proc=2)",
    ),
    "gymnasium.vector.AsyncVectorEnv": (
        "gymnasium",
        "",
        "part = VALUE\ngymnasium.vector.AsyncVectorEnv([lambda: part])",
    ),
    "stable_baselines3.common.vec_env.SubprocVecEnv": (
        "stable_baselines3",
        "",
        "part = VALUE\nstable_baselines3.common.vec_env.SubprocVecEnv([lambda: part])",
    ),
}
PROGRAMS = CALLS | OF_LIBRARIES | UNRUN
REFUSED, CODE, PLAIN = "sqlite3.connect(':memory:')", "closure()", "1"


def program(name, value):
    imports, definitions, code = PROGRAMS[name]
    body = textwrap.indent(code.replace("VALUE", value), "    ")
    run = f"def run():\n{body}\n\nif __name__ == '__main__':\n    run()\n"
    return f"{imports and f'import {imports}'}\n{HEAD}{definitions}\n{run}"


def is_reported(name, value):
    return bool(check_source(program(name, value), isolated=True))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_call_is_found_and_has_its_picklers_taste(name):
    [sink, *_] = (sink for sink in SINKS if sink.name == name)
    found = [is_reported(name, value) for value in (REFUSED, CODE, PLAIN)]
    assert found == [True, sink.pickles, False]


@pytest.mark.parametrize("value", [REFUSED, CODE, PLAIN])
@pytest.mark.parametrize(
    "name", [*CALLS, *(pytest.param(name, marks=pytest.mark.long) for name in OF_LIBRARIES)]
)
def test_the_real_call_fails_where_it_is_reported(tmp_path, name, value):
    for package in re.findall(r"(?:^| )(\w+)", PROGRAMS[name][0]):
        pytest.importorskip(package)
    (tmp_path / "main.py").write_text(program(name, value))
    run = subprocess.run(
        [sys.executable, "main.py"], cwd=tmp_path, capture_output=True, timeout=120
    )
    assert bool(run.returncode) == is_reported(name, value), run.stderr.decode()


def imported(dotted):
    package, *names = dotted.split(".")
    found = pytest.importorskip(package)
    for name in names:
        found = getattr(found, name, None) or importlib.import_module(f"{found.__name__}.{name}")
    return found


def is_standard(sink):
    return sink.name.partition(".")[0] in sys.stdlib_module_names


@pytest.mark.parametrize(
    "sink",
    [
        pytest.param(sink, id=sink.name, marks=() if is_standard(sink) else pytest.mark.long)
        for sink in SINKS
        if sink.real != "" and ("Interpreter" not in sink.name or sys.version_info >= (3, 14))
    ],
)
def test_a_row_has_the_real_signature(sink):
    owner = sink.real.rpartition(".")[0] if sink.real else sink.name.rpartition(".")[0]
    real = list(inspect.signature(imported(f"{owner}.{sink.called}")).parameters)
    positional, _, keywords = sink.signature.partition("*")
    listed = re.findall(r"(?:^|, )(\w+)", positional)
    assert real[: len(listed)] == listed
    assert set(re.findall(r", (\w+)", keywords)) <= set(real)


@pytest.mark.parametrize(
    "code",
    [
        "import torch, dill\ntorch.save(VALUE, 'file', pickle_module=dill)",
        "import torch\ntorch.multiprocessing.start_processes(work, (VALUE,), start_method='fork')",
        "import torch\ntorch.ao.quantization.prepare(VALUE, inplace=True)",
        "import joblib\njoblib.Parallel()(joblib.delayed(id)(VALUE) for _ in 'ab')",
        "import joblib\njoblib.Parallel(2, prefer='threads')([joblib.delayed(id)(VALUE)])",
        (
            "import joblib\nwith joblib.parallel_config('threading'): "
            "joblib.Parallel(2)([joblib.delayed(id)(VALUE)])"
        ),
        (
            "import asyncio, concurrent.futures as f\nf.ProcessPoolExecutor\n"
            "asyncio.get_event_loop().run_in_executor(None, work, VALUE)"
        ),
        "import celery\nwork.apply_async([VALUE])",
        "import dask\ndask.compute(dask.delayed(work)(VALUE))",
        "import lightning\nlightning.Trainer().fit(VALUE)",
        "import queue\nqueue.Queue().put(VALUE)",
    ],
)
def test_a_call_that_is_told_not_to_send_is_quiet(code):
    assert check_source(HEAD + code.replace("VALUE", REFUSED), isolated=True) == []


DECLARED = """\
picklable = ["acme.storage.Backend", "acme.transforms", "acme.storage.Bakend"]
[sinks]
"acme.jobs.enqueue" = { arguments = ["payload", 1], by = "pickle" }
"acme.jobs.Board.pin" = { arguments = [0], by = "deepcopy" }
"vendor.send" = { arguments = [0], by = "cloudpickle" }
"acme.jobs.enqeue" = { arguments = [0], by = "copy" }
"""
ACME = {
    "acme/__init__.py": "",
    "acme/jobs.py": (
        "def enqueue(name, payload, key=None): ...\nclass Board:\n    def pin(self, note): ...\n"
    ),
    "acme/storage.py": "class Backend: ...\n",
    "acme/disk.py": (
        "import threading\nfrom acme.storage import Backend\nclass Disk(Backend):\n"
        "    def __init__(self): self.lock = threading.Lock()\n"
    ),
    "acme/transforms.py": (
        "import random\nclass Jitter:\n    def apply(self): self.source = random\n"
    ),
    "acme/other.py": (
        "import threading\nclass Other:\n    def __init__(self): self.lock = threading.Lock()\n"
    ),
    "use.py": """\
import vendor
from acme.jobs import Board, enqueue
from acme.other import Other
enqueue("a", lambda: 1)
enqueue("a", payload=(n for n in "ab"))
enqueue("a", 1, key=lambda: 1)
Board().pin(lambda: 1)
Board().pin(Other())
vendor.send(lambda: 1)
vendor.send(open("file", "w"))
""",
}
FOUND = [("disk.py", 4, "LW411"), ("transforms.py", 3, "LW411")]
FOUND += [("use.py", row, "LW414") for row in (4, 5, 8, 10)]


def test_a_project_declares_its_own_sinks_and_what_must_survive(write, lintwrap, tool):
    root = write(ACME | {"lintwrap.toml": ""})
    assert check_paths(root) == [] == codes(lintwrap("check"))
    write({"lintwrap.toml": DECLARED})
    found = check_paths(root)
    places = [(re.split(r"[/\\]", one.span.path)[-1], one.span.row, one.code) for one in found]
    assert places == FOUND
    assert {finding.severity for finding in found} == {"error"}
    expected = sorted(code for *_, code in FOUND)
    assert (
        sorted(codes(lintwrap("check"))) == sorted(codes(tool("flake8", "--select=LW"))) == expected
    )


def test_verbose_names_an_entry_that_matches_nothing(write, lintwrap):
    write(ACME | {"lintwrap.toml": DECLARED})
    unused = re.findall(r"(?m)^(sinks|picklable): .*?`([\w.]+)`", lintwrap("check", "-v").stderr)
    assert unused == [("picklable", "acme.storage.Bakend"), ("sinks", "acme.jobs.enqeue")]


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ('sinks = { "a.b" = { arguments = [0], by = "json" } }', '"cloudpickle" or "dill"'),
        ('sinks = { "a.b" = { arguments = [0] } }', "lacks `by`"),
        ('sinks = { "a.b" = { arguments = [-1], by = "copy" } }', "positions from 0"),
        ('sinks = { "a.b" = { argument = [0], by = "copy" } }', "did you mean `arguments`"),
        ('sinks = { send = { arguments = [0], by = "copy" } }', "a full name"),
        ('picklable = "a.B"', "a list"),
        ('picklable = ["a/b.py"]', "classes or modules"),
    ],
)
def test_a_wrong_entry_is_refused_with_the_right_ones(write, lintwrap, setting, words):
    write({"lintwrap.toml": setting, "a.py": ""})
    run = lintwrap("check")
    assert run.returncode == 2 and words in run.stderr
