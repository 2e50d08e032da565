"""What the standard library makes that is tied to one process, or is more than its value."""

from typing import NamedTuple


class ValueModel(NamedTuple):
    noun: str
    error: str = ""  # what pickle says of it; empty if it can be pickled
    is_copied: bool = False  # `copy.deepcopy` hands it on as it is, without complaint

    @property
    def sign(self) -> str:
        """What every Python's message holds, when pickle refuses it."""
        if "local object" in self.error or "<lambda>" in self.error:
            return "<l"  # as in `<lambda>` and `<locals>`
        return "pickle" if "pickle" in self.error else "inheritance"


def _refused(noun: str, kind: str) -> ValueModel:
    return ValueModel(noun, f"TypeError: cannot pickle '{kind}' object")


LAMBDA = ValueModel("a lambda", "AttributeError: Can't pickle local object", is_copied=True)
LOCAL_FUNCTION = LAMBDA._replace(noun="a local function")
LOCAL_CLASS = LAMBDA._replace(noun="a local class")
LOCAL_INSTANCE = LAMBDA._replace(noun="an instance of a local class")
WEAK_DICTIONARY = LAMBDA._replace(noun="a weak dictionary")  # which holds a local function
GENERATOR = _refused("a generator", "generator")
VIEW = _refused("a view of a dict", "dict_keys")
MODULE = _refused("a module", "module")
_FILE = _refused("an open file", "_io.TextIOWrapper")
_LOCK = _refused("a lock", "_thread.lock")
_WEAK = _refused("a weak reference", "weakref.ReferenceType")._replace(is_copied=True)
_SHARED = "RuntimeError: it should only be shared between processes through inheritance"
PROCESS_LOCK = ValueModel("a lock or a queue of `multiprocessing`", _SHARED)

_MADE_BY = {
    _LOCK: "threading.Lock threading.Condition threading.Event threading.Semaphore "
    "threading.BoundedSemaphore threading.Barrier _thread.allocate_lock",
    _refused("a lock", "_thread.RLock"): "threading.RLock",
    _LOCK._replace(noun="a queue"): "queue.Queue queue.LifoQueue queue.PriorityQueue",
    _LOCK._replace(noun="a thread"): "threading.Thread threading.Timer",
    _refused("a `threading.local`", "_thread._local"): "threading.local",
    _FILE: "builtins.open io.open codecs.open gzip.open bz2.open lzma.open os.fdopen "
    "tempfile.TemporaryFile tempfile.NamedTemporaryFile tarfile.open zipfile.ZipFile",
    _refused("a socket", "socket"): "socket.socket socket.create_connection",
    _refused("a connection", "sqlite3.Connection"): "sqlite3.connect",
    _refused("a pool", "_queue.SimpleQueue"): "concurrent.futures.ThreadPoolExecutor "
    "concurrent.futures.ProcessPoolExecutor",
    ValueModel(
        "a pool", "NotImplementedError: pool objects cannot be pickled"
    ): "multiprocessing.Pool multiprocessing.pool.Pool multiprocessing.pool.ThreadPool",
    PROCESS_LOCK: "multiprocessing.Lock multiprocessing.RLock multiprocessing.Event "
    "multiprocessing.Queue multiprocessing.Semaphore multiprocessing.Condition",
    _WEAK: "weakref.ref",
    WEAK_DICTIONARY: "weakref.WeakValueDictionary weakref.WeakKeyDictionary",
    MODULE: "importlib.import_module builtins.__import__",
    ValueModel("a buffer"): "io.StringIO io.BytesIO builtins.bytearray collections.deque",
}
VALUE_MODELS = {maker: model for model, makers in _MADE_BY.items() for maker in makers.split()}
"""By the name of what is called to make one."""

OPENERS = {"builtins.open", "io.open", "codecs.open", "gzip.open", "bz2.open", "lzma.open"}
OPENERS |= {"tarfile.open", "zipfile.ZipFile", "sqlite3.connect", "socket.create_connection"}
"""They fail in ordinary use, as when a file is not there."""

MAKE_SELF_COPYING = {"numpy.array", "numpy.asarray", "numpy.zeros", "numpy.ones", "re.compile"}
MAKE_SELF_COPYING |= {"torch.tensor", "torch.as_tensor", "torch.zeros", "torch.ones"}
"""Functions whose result has a `__deepcopy__`."""


REBUILT_WITH = {
    "builtins.set": 1,
    "builtins.frozenset": 1,
    "collections.OrderedDict": 0,
    "collections.defaultdict": 1,
    "collections.deque": 0,
    "datetime.date": 1,
    "datetime.timedelta": 3,
    "datetime.tzinfo": 0,
    "decimal.Decimal": 1,
    "types.SimpleNamespace": 0,
}
"""Bases whose reducer calls the class, and with how many arguments."""
_STATELESS = "datetime.date datetime.datetime datetime.time datetime.timedelta decimal.Decimal"
REDUCED_TO = {"collections.deque": 4, **dict.fromkeys(_STATELESS.split(), 2)}
"""How many values those reducers give that give neither three nor, for a dict, five."""
COPIED_WITH = {"collections.defaultdict": 2, "collections.deque": 1}
"""Bases whose `__copy__` calls the class, and with how many arguments at least."""

PICKLERS = {"pickle.dump", "pickle.dumps", "torch.save", "joblib.dump"}
LENIENT_PICKLERS = ("dill", "cloudpickle")  # which take lambdas and local classes
SENT_WHOLE = {
    "torch.utils.data.dataset.Dataset": "a dataset is pickled for the workers of a `DataLoader`",
    "torch.utils.data.sampler.Sampler": "a sampler is pickled along with its `DataLoader`",
    "torch.nn.modules.module.Module": "a module is pickled by `torch.save`, and for "
    "other processes",
    "sklearn.base.BaseEstimator": "an estimator is pickled to be stored, and for parallel jobs",
}
"""Bases whose instances their framework pickles."""
_ENVIRONMENT = "an environment is copied and pickled to be run side by side"
COPIED_BY_FRAMEWORK = SENT_WHOLE | {
    "flax.linen.module.Module": "Flax clones a module whenever it is applied",
    "keras.src.layers.layer.Layer": "Keras copies and pickles its layers and models",
    "gym.core.Env": _ENVIRONMENT,
    "gymnasium.core.Env": _ENVIRONMENT,
    "gymnasium.vector.vector_env.VectorEnv": _ENVIRONMENT,
}
COPIERS = PICKLERS | {"copy.copy", "copy.deepcopy", "sklearn.base.clone", "sklearn.clone"}
_CONTAINERS = "builtins.dict builtins.list builtins.set builtins.frozenset collections.deque"
_CONTAINERS += " collections.abc.Collection _collections_abc.Collection numpy.ndarray"
_VALUES = "builtins.tuple builtins.str builtins.bytes builtins.int builtins.float decimal.Decimal"
_VALUES += " datetime.date datetime.timedelta datetime.tzinfo types.SimpleNamespace"
PASSED_AROUND = {
    "builtins.BaseException": "exception",
    **dict.fromkeys(_CONTAINERS.split(), "container"),
    **dict.fromkeys(_VALUES.split(), "value type"),
}
"""Bases of what is handed about as data, and so ends up in copies and in other processes."""
