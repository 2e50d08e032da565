"""An expression for each row of `values.json`. Run as a script, it prints what its Python says."""

import copy
import importlib
import json
import os
import pickle
import re
import sys
import tempfile
import warnings
from contextlib import suppress
from multiprocessing.reduction import ForkingPickler

HEAD = "def top(*given): return 1\ndef gen(): yield 1\n"
ARGUMENTS = {
    "'os'": "importlib.import_module builtins.__import__",
    "top": "weakref.ref builtins.property builtins.staticmethod",
    "2": "threading.Barrier multiprocessing.Barrier",
    "1, top": "threading.Timer",
    "1": "multiprocessing.Pool multiprocessing.pool.Pool multiprocessing.pool.ThreadPool"
    " concurrent.futures.ProcessPoolExecutor itertools.repeat",
    "'file', 'w'": "builtins.open io.open codecs.open gzip.open gzip.GzipFile bz2.open lzma.open"
    " tarfile.open zipfile.ZipFile h5py.File",
    "os.dup(1), 'w'": "os.fdopen",
    "':memory:'": "sqlite3.connect",
    "'select 1'": "sqlite3.connect.execute",
    "'i'": "multiprocessing.Value multiprocessing.RawValue struct.Struct",
    "'i', 2": "multiprocessing.Array multiprocessing.RawArray",
    "{}": "types.MappingProxyType",
    "b''": "builtins.memoryview",
    "[[1]]": "itertools.cycle itertools.chain itertools.product itertools.chain.from_iterable"
    " itertools.permutations itertools.zip_longest csv.reader csv.DictReader",
    "[1], 1": "itertools.islice itertools.combinations",
    "('', 0), None, False": "socketserver.TCPServer socketserver.UDPServer http.server.HTTPServer"
    " socketserver.ThreadingTCPServer http.server.ThreadingHTTPServer",
    "('', 0), bind_and_activate=False": "xmlrpc.server.SimpleXMLRPCServer",
    "'name'": "logging.Logger logging.FileHandler logging.handlers.RotatingFileHandler re.compile"
    " logging.handlers.TimedRotatingFileHandler contextvars.ContextVar re.compile.match"
    " re.compile.search re.compile.fullmatch pathlib.Path",
    "'w'": "pathlib.Path.open",
    "'*'": "os.walk glob.iglob pathlib.Path.glob pathlib.Path.rglob",
    "[sys.executable, '-c', '']": "subprocess.Popen",
    "os.environ.get": "weakref.WeakMethod",
    "[], 1": "sympy.lambdify",
    "0": "tqdm.trange tqdm.auto.trange",
    "api_key='a'": "openai.OpenAI openai.AsyncOpenAI",
    "'a', 'a'": "re.match re.search re.fullmatch",
    "'md5'": "hashlib.new",
    "b'', digestmod='md5'": "hmac.new",
    "io.StringIO()": "csv.writer",
    "io.StringIO(), []": "csv.DictWriter",
    "-1, 1": "mmap.mmap",
    "ctypes.c_int()": "ctypes.pointer",
    "None": "ctypes.CDLL ctypes.cdll.LoadLibrary",
    "ssl.PROTOCOL_TLS_CLIENT": "ssl.SSLContext",
    "'1', '', 'eval'": "builtins.compile",
    # None of these connects before it is used.
    "'redis://localhost'": "redis.from_url redis.Redis.from_url redis.StrictRedis.from_url"
    " redis.ConnectionPool.from_url",
    "version='1.41'": "docker.from_env docker.DockerClient",
    "'s3', region_name='eu-west-1', aws_access_key_id='a', aws_secret_access_key='b'": (
        "boto3.client boto3.Session.client boto3.session.Session.client"
    ),
    "'localhost:1'": "grpc.insecure_channel",
    "'localhost:1', grpc.local_channel_credentials()": "grpc.secure_channel",
    "'sqlite://'": "sqlalchemy.create_engine sqlalchemy.engine.create_engine",
    "connect=False": "pymongo.MongoClient",
    "tempfile.mkdtemp(dir='.')": "lmdb.open",
    "1, 1": "torch.nn.Linear torch.nn.Embedding",
    "1, 1, 1": "torch.nn.Conv1d torch.nn.Conv2d torch.nn.Conv3d",
    "[1]": "torch.nn.LayerNorm",
    "torch.ones(1, 1)": (
        "torch.nn.Linear.__call__ torch.nn.Conv1d.__call__ torch.nn.LayerNorm.__call__"
    ),
    "torch.ones(1, 1, 1)": "torch.nn.Conv2d.__call__",
    "torch.ones(1, 1, 1, 1)": "torch.nn.Conv3d.__call__",
    "torch.zeros(1, dtype=int)": "torch.nn.Embedding.__call__",
}
GIVEN = {maker: given for given, makers in ARGUMENTS.items() for maker in makers.split()}
MADE_BY_CALL = {*GIVEN, "boto3.Session", "boto3.session.Session"}
# These need a peer, a port, a loop, a folder or a `from`. Their rows have other makers.
NOT_MADE = {"socket.create_connection", "socket.create_server", "asyncio.get_running_loop"}
NOT_MADE |= {"asyncio.get_event_loop", "wsgiref.simple_server.make_server"}
NOT_MADE |= {"pathlib.Path.iterdir", "sympy.utilities.lambdify.lambdify"}
OTHERS = [
    *("(lambda: 1)", "gen()", "{}.keys()", "collections.OrderedDict().items()", "os", "sys.stdout"),
    *("os.environ", "weakref.proxy(top)", "functools.lru_cache()(top)", "open('file', 'wb')"),
    *("functools.partial(lambda: 1)", "collections.namedtuple('P', 'a')(1)", "open(os.devnull)"),
    *("enum.Enum('E_x', 'a').a", "open(os.devnull, 'rb')"),
    # Their harmless neighbours:
    *("tempfile.TemporaryDirectory()", "tempfile.SpooledTemporaryFile()", "iter([1])", "zip([1])"),
    *("tarfile.open(fileobj=io.BytesIO(), mode='w')", "weakref.finalize(top, top, 1)", "top"),
    *("collections.UserDict().keys()", "collections.ChainMap().keys()", "map(top, [1])"),
    *("logging.getLogger('a')", "logging.NullHandler()", "re.compile('a')", "random.Random()"),
    *("functools.partial(top, 1)", "operator.itemgetter(1)", "configparser.ConfigParser()"),
    *("contextlib.ExitStack()", "decimal.getcontext()", "enumerate([1])"),
]


def expression_for(maker):
    owner, _, last = maker.rpartition(".")
    is_method = owner in MADE_BY_CALL and not last.startswith("from_")
    called = f"{expression_for(owner)}.{last}" if is_method else maker.removeprefix("builtins.")
    return f"{called.removesuffix('.__call__')}({GIVEN.get(maker, '')})"


def imports_for(expression):
    """Each dotted name's first part, and the submodules among them."""
    names = re.findall(
        r"(?<![\w.)'])[a-z_]\w*(?:\.(?:futures|handlers|pool|server|auto|console|progress|utils\.tensorboard)\b)?(?=\.|$)",
        expression,
    )
    return "".join(f"import {name}\n" for name in dict.fromkeys(names) if name != "top")


def pickler(name):
    if name in ("cloudpickle", "dill"):
        return importlib.import_module(name).dumps  # what they load may hang as it is freed
    if name == "deepcopy":
        return copy.deepcopy
    dumps = ForkingPickler.dumps if name == "multiprocessing" else pickle.dumps
    return dumps if name == "multiprocessing" else lambda value: pickle.loads(dumps(value))


def errors_of(expression, picklers):
    """The name of the error that each raises, or "". None if a package is missing."""
    try:
        exec(imports_for(expression), globals())
    except ImportError:
        return None
    errors = dict.fromkeys(picklers, "")
    for name in picklers:
        value = _local(expression)
        try:
            pickler(name)(value)
        except Exception as error:
            errors[name] = type(error).__name__
        if not expression.startswith(("sys.", "asyncio.")):
            with suppress(Exception):
                getattr(value, "terminate", None)() if "Pool(" in expression else value.close()
    return errors


def _local(expression):
    """As the checked code makes it: within a function."""
    exec(f"def make(): return {expression}", globals())
    return globals()["make"]()


if __name__ == "__main__":
    expressions, picklers = json.load(sys.stdin)
    exec(HEAD)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        print(json.dumps({one: errors_of(one, picklers) for one in expressions}))
