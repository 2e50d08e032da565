"""Library code that is known to act on nothing but its arguments and its result."""

_BUILT_IN = """abs all any bool bytearray bytes callable chr complex dict divmod enumerate float
    format frozenset getattr hasattr hash id int isinstance issubclass iter len list max min object
    ord range repr reversed round set slice sorted str sum super tuple type vars zip"""
_FUNCTIONS = """abc.ABC contextlib.nullcontext functools.partial functools.wraps inspect.getsource
    inspect.getsourcelines io.BytesIO io.StringIO json.dumps json.loads logging.getLogger
    numpy.array numpy.asarray numpy.ndarray numpy.ones numpy.zeros os.fspath pathlib.Path
    random.Random threading.Condition threading.Event threading.Lock threading.RLock
    threading.Semaphore threading.local time.monotonic time.time torch.ones torch.tensor
    torch.zeros uuid.uuid4 weakref.WeakKeyDictionary weakref.WeakSet weakref.WeakValueDictionary
    weakref.ref"""
_BASES = """django.views.generic.base.View flax.linen.module.Module json.encoder.JSONEncoder
    logging.Formatter pydantic.main.BaseModel threading.Thread unittest.case.TestCase"""
_MODULES = """collections. copy. dataclasses. datetime. decimal. fractions. math. os.path. queue.
    re. string. textwrap. torch.nn. types. typing. wrapt."""
_NAMES = {*(f"builtins.{name}" for name in _BUILT_IN.split()), *f"{_FUNCTIONS} {_BASES}".split()}

_DECORATORS = """abstractmethod classmethod compact dataclass define deleter final frozen override
    runtime_checkable s setter staticmethod total_ordering"""
DECORATORS = set(_DECORATORS.split())
VALUE_METHODS = {name for kind in (bytes, dict, list, set, str) for name in dir(kind)}
VALUE_METHODS |= {"register_buffer", "register_parameter", "add_module", "getvalue"}


def is_harmless(name: str) -> bool:
    is_plain_store = name in ("builtins.object.__setattr__", "builtins.object.__new__")
    return name in _NAMES or is_plain_store or name.startswith(tuple(_MODULES.split()))
