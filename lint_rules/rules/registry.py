"""Generated from the rules by `python -m scripts.rules`, so that none is imported in vain."""

from typing import Any

REGISTRY: dict[str, dict[str, Any]] = {
    "LW001": {"path": "files.unreadable_file", "when": ("unreadable base",), "in_tests": True},
    "LW002": {"path": "files.unused_suppression"},
    "LW101": {"path": "lookup.getattr_recursion", "when": ("__getattr__",)},
    "LW102": {"path": "lookup.getattr_wrong_error", "when": ("__getattr__",)},
    "LW103": {"path": "lookup.getattr_answers_dunder", "when": ("__getattr__",)},
    "LW104": {"path": "lookup.setattr_recursion", "when": ("__setattr__",)},
    "LW105": {"path": "lookup.super_getattr_missing", "when": ("__getattr__",)},
    "LW106": {"path": "lookup.module_getattr_wrong_error", "words": ("__getattr__",)},
    "LW107": {"path": "lookup.property_recursion", "when": ("property",)},
    "LW108": {"path": "lookup.del_reads_unset_field", "when": ("__del__",)},
    "LW201": {"path": "lookup.getattribute_leaks_error", "when": ("__getattribute__",)},
    "LW202": {"path": "lookup.getattribute_recursion", "when": ("__getattribute__",)},
    "LW301": {"path": "mixins.mixin_hook_shadowed", "when": ("several bases",), "in_tests": True},
    "LW302": {
        "path": "mixins.mixin_method_unwrapped",
        "when": ("several bases",),
        "in_tests": True,
    },
    "LW303": {
        "path": "mixins.mixin_init_skipped",
        "when": ("several bases", "generated __init__"),
        "in_tests": True,
    },
    "LW401": {"path": "pickling.getstate_mutates_self", "when": ("__getstate__",)},
    "LW402": {"path": "pickling.state_shared_with_copy", "when": ("__setstate__",)},
    "LW403": {"path": "pickling.exception_unpicklable", "when": ("exception",)},
    "LW404": {"path": "pickling.items_before_state", "when": ("item hook",)},
    "LW405": {
        "path": "pickling.source_in_pickle",
        "when": ("__getstate__", "__reduce__", "__reduce_ex__"),
        "words": ("persistent_id", "reducer_override"),
    },
    "LW406": {
        "path": "pickling.getstate_returns_live_dict",
        "when": ("__getstate__",),
        "yields_to": ("LW401", "LW402"),
    },
    "LW407": {
        "path": "pickling.field_lost_in_copy",
        "when": (
            "__getstate__",
            "__setstate__",
            "__reduce__",
            "__reduce_ex__",
            "__copy__",
            "__deepcopy__",
            "array with a __new__",
            "field that an inherited hook may leave out",
        ),
        "yields_to": ("LW101",),
    },
    "LW408": {
        "path": "pickling.copy_hook_fails",
        "when": (
            "__getstate__",
            "__setstate__",
            "__reduce__",
            "__reduce_ex__",
            "__copy__",
            "__deepcopy__",
        ),
        "yields_to": ("LW407",),
    },
    "LW409": {
        "path": "pickling.rebuild_arguments",
        "when": ("__new__", "__reduce__", "__reduce_ex__", "base that calls the class"),
    },
    "LW410": {
        "path": "pickling.frozen_restore",
        "when": ("item hook", "__setattr__", "frozen dataclass"),
    },
    "LW411": {
        "path": "pickling.unpicklable_field",
        "when": (
            "__getstate__",
            "__setstate__",
            "__reduce__",
            "__reduce_ex__",
            "pickled by a framework or in sight",
        ),
        "words": ("function that may hand out an instance",),
    },
    "LW412": {
        "path": "pickling.exception_message_garbled",
        "when": ("exception",),
        "yields_to": ("LW403",),
    },
    "LW413": {"path": "pickling.frozen_exception", "when": ("__setattr__", "frozen dataclass")},
    "LW414": {"path": "pickling.value_cannot_be_copied", "words": ("call of a sink",)},
    "LW501": {"path": "frameworks.module_own_child", "words": ("named_children", "_modules")},
    "LW601": {"path": "processes.unpicklable_task", "words": ("call of a sink",)},
    "LW901": {
        "path": "lookup.unguarded_getattr_read",
        "when": ("__getattr__",),
        "yields_to": ("LW101",),
    },
    "LW902": {
        "path": "lookup.unguarded_getattribute",
        "when": ("__getattribute__",),
        "yields_to": ("LW201",),
    },
    "LW903": {"path": "mixins.init_subclass_without_super", "when": ("__init_subclass__",)},
    "LW904": {"path": "pickling.unpicklable_public_class", "words": ("every file",)},
}
