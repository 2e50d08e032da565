"""Library classes that rebuild the instances of their subclasses in a way of their own."""

from lint_rules.models.value_models import Transport

_EVERY_WAY: tuple[Transport, ...] = "pickle", "copy", "deepcopy"

DROPS_SUBCLASS: dict[str, tuple[Transport, ...]] = {
    "array.array": ("copy", "deepcopy"),
    "decimal.Context": ("copy",),
    "numpy.float64": ("pickle",),
    "numpy.random.Generator": _EVERY_WAY,
    "numpy.random.RandomState": _EVERY_WAY,
    "numpy.random._generator.Generator": _EVERY_WAY,
    "numpy.random.mtrand.RandomState": _EVERY_WAY,
    "numpy.str_": ("pickle",),
    "torch.Generator": _EVERY_WAY,
    "torch.nn.parameter.Parameter": ("pickle", "copy"),
}
"""Those whose copy is of the library's own class, with the operations under which it is."""

REPLAYING = "gym.utils.ezpickle.EzPickle", "gymnasium.utils.ezpickle.EzPickle"
"""Those that call the class with what their own `__init__` was given: the trait `replays-init`."""
