"""What `torch.load` refuses with `weights_only`, which is the default from torch 2.6."""

from typing import NamedTuple

from lint_rules.models.estimators import ESTIMATORS
from lint_rules.models.value_models import read_rows

WEIGHTS_ONLY_SINCE = (2, 6)
_ROWS = read_rows("checkpoints.json")


class Kind(NamedTuple):
    noun: str
    package: str  # whose classes `add_safe_globals` has to be given
    instead: str  # what to save


def _by_name(key: str) -> dict[str, Kind]:
    return {
        name: _KINDS[noun] for noun, row in _ROWS["refused"].items() for name in row.get(key, ())
    }


_KINDS = {
    noun: Kind(noun, row["package"], row["instead"]) for noun, row in _ROWS["refused"].items()
}
CLASSES, FUNCTIONS = _by_name("classes"), _by_name("functions")
NUMPY, MODULE = CLASSES["numpy.ndarray"], CLASSES["torch.nn.Module"]
NUMPY_METHODS: list[str] = _ROWS["numpy"]["methods"]
NUMPY_ELEMENTWISE: list[str] = _ROWS["numpy"]["elementwise"]  # which give what they are given
NO_MODULES: list[str] = _ROWS["torch.nn"]["no modules"]
NEW_PROTOCOLS = {"4", "5", "-1", "pickle.HIGHEST_PROTOCOL", "pickle.DEFAULT_PROTOCOL"}
PROTOCOL = Kind("a pickle of protocol 4 or above", "pickle", "it without `pickle_protocol`")
DEFINITION = Kind("a class or a function", "", "its name")
_ESTIMATOR = Kind("an estimator", "sklearn", "its parameters as tensors")


def instance_of(cls: str) -> Kind | None:
    package, _, name = cls.rpartition(".")
    if package == "torch.nn" and name[:1].isupper() and name not in NO_MODULES:
        return MODULE
    return _ESTIMATOR if cls in ESTIMATORS else CLASSES.get(cls)


def made_by(maker: str) -> Kind | None:
    return instance_of(maker) or FUNCTIONS.get(maker)
