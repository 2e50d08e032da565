"""The rows of `checkpoints.json` and `estimators.json`, against the real libraries."""

import builtins
import importlib
import io
import pickle
import pkgutil

import pytest

from lint_rules.models import checkpoints
from lint_rules.models.estimators import ESTIMATORS

PARAMETERS = "torch.nn.Linear(1, 1).parameters()"
OPTIMIZER = f"torch.optim.SGD({PARAMETERS})"
# What follows a name to make a value, where `([1, 2])` does not.
CALLS = {
    "()": """argparse.Namespace types.SimpleNamespace pathlib.Path pathlib.PurePath
        pathlib.Path.cwd pathlib.Path.home datetime.date.today datetime.datetime.now
        datetime.timedelta collections.defaultdict decimal.Decimal uuid.uuid4
        numpy.random.get_state torch.nn.Module torch.nn.modules.module.Module
        torch.utils.data.TensorDataset""",
    "(2)": "numpy.arange numpy.eye builtins.range",
    "(2, 2)": "numpy.full numpy.linspace numpy.percentile",
    "(2, 2, 2)": "datetime.date datetime.datetime",
    "([[1], [2]])": "numpy.concatenate",
    "([1, 2], 0.5)": "numpy.quantile",
    "({})": "omegaconf.DictConfig",
    "(io.StringIO('a: 1'))": "omegaconf.OmegaConf.load",
    "(int=1)": "uuid.UUID",
    "(pathlib.Path())": "pathlib.Path.resolve",
    "(numpy.random.RandomState())": "numpy.random.RandomState.get_state",
    "(argparse.ArgumentParser(), [])": "argparse.ArgumentParser.parse_args",
    f"({PARAMETERS})": "torch.optim.Adam torch.optim.AdamW torch.optim.RMSprop torch.optim.SGD",
    f"({OPTIMIZER}, 2)": """torch.optim.lr_scheduler.CosineAnnealingLR
        torch.optim.lr_scheduler.StepLR""",
}
CALL_OF = {name: call for call, names in CALLS.items() for name in names.split()}
MORE_ARGUMENTS = {"astype": "int", "reshape": "-1", "numpy.clip": "0, 1"}
REFUSED = [
    *(name + CALL_OF.get(name, "([1, 2])") for name in checkpoints.CLASSES | checkpoints.FUNCTIONS),
    *(
        f"numpy.ones(2).{name}({MORE_ARGUMENTS.get(name, '')})"
        for name in checkpoints.NUMPY_METHODS
    ),
    *(
        f"{name}(numpy.float32(1), {MORE_ARGUMENTS.get(name, '')})"
        for name in checkpoints.NUMPY_ELEMENTWISE
    ),
    "pickle.Pickler",
]


class Imports(dict):
    def __missing__(self, name):
        return vars(builtins).get(name) or pytest.importorskip(name)


@pytest.mark.parametrize("expression", REFUSED)
def test_torch_saves_each_value_and_refuses_to_load_it(expression):
    torch, file = pytest.importorskip("torch"), io.BytesIO()
    torch.save(eval(expression, {}, Imports()), file)
    with pytest.raises(pickle.UnpicklingError, match="Weights only load failed"):
        torch.load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize("protocol", sorted(checkpoints.NEW_PROTOCOLS))
@pytest.mark.filterwarnings("ignore:Detected pickle protocol")
def test_torch_refuses_each_new_protocol(protocol):
    torch, file = pytest.importorskip("torch"), io.BytesIO()
    torch.save({"epoch": 1}, file, pickle_protocol=eval(protocol))
    with pytest.raises(pickle.UnpicklingError, match="Weights only load failed"):
        torch.load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize("package", sorted({name.partition(".")[0] for name in ESTIMATORS}))
def test_each_estimator_is_cloned_through_its_parameters(package):
    pytest.importorskip(package)
    base = pytest.importorskip("sklearn.base").BaseEstimator
    importlib.import_module("sklearn.experimental.enable_halving_search_cv")
    importlib.import_module("sklearn.experimental.enable_iterative_imputer")
    for name in (name for name in ESTIMATORS if name.startswith(f"{package}.")):
        assert pkgutil.resolve_name(name).__sklearn_clone__ is base.__sklearn_clone__, name


def test_the_other_classes_of_torch_nn_are_modules():
    nn = pytest.importorskip("torch.nn")
    classes = {name: value for name, value in vars(nn).items() if name[:1].isupper()}
    others = [name for name, cls in classes.items() if not issubclass(cls, nn.Module)]
    assert sorted(others) == checkpoints.NO_MODULES
