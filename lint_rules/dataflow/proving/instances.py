"""Which of the project's classes and functions are plain enough to be followed, and pickled."""

from lint_rules.dataflow import reaching
from lint_rules.models import plain
from lint_rules.semantic import patches, records, table, usage
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.hooks import HOOKS
from lint_rules.semantic.scope import Definition
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.memo import memoised

_NOT_FOLLOWED = ["__new__", "__getattr__", "__getattribute__", "__setattr__", "__init_subclass__"]
_NOT_FOLLOWED += ["__copy__", "__deepcopy__", "__getnewargs__", "__getnewargs_ex__"]
COMPARERS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__contains__")
_CONVERTERS = ["__repr__", "__str__", "__format__", "__bytes__", "__fspath__", "__bool__"]
_CONVERTERS += ["__len__", "__hash__", "__iter__", "__next__", "__int__", "__float__", "__index__"]
UNSEEN_HOOKS = (*COMPARERS, *_CONVERTERS)  # which run with no call in sight, so at any time
METHOD_KINDS = {"builtins.staticmethod", "builtins.classmethod", "builtins.property"}


@memoised
def why_not_followed(cls: SourceClass) -> str:
    """Empty if its instances hold only what assignments give them."""
    if cls.is_local:
        return f"`{cls.name}` is a local class"
    if base := next((base for base in cls.mro if not _is_plain_base(base, cls)), None):
        return f"`{cls.name}` has the base `{base.name}`, which is not followed"
    if hook := next(filter(cls.find_source, _NOT_FOLLOWED), None):
        return f"`{cls.name}` has `{hook}`, which is not followed"
    is_shaped = cls.any_base(_is_shaped) or any(patches.may_gain(cls, hook) for hook in HOOKS)
    if is_shaped or patches.is_reduced_elsewhere(cls):
        return f"`{cls.name}` is changed from outside its body"
    return ""


@memoised
def holds_only_fields(cls: SourceClass) -> bool:
    """Whether it is a dataclass or a named tuple whose methods keep nothing else in an instance."""
    if not (cls.is_record or cls.derives_from("typing.NamedTuple")) or why_not_followed(cls):
        return False
    methods = [method for base in cls.lineage for method in base.methods]
    stored = {store.name for method in methods for store in table.assignments(method.nodes)}
    is_plain = all(map(is_entered, methods)) and not cls.derives_from("abc.ABC")
    return is_plain and stored <= records.stored_fields(cls).keys()


def _is_plain_base(base: Class, cls: SourceClass) -> bool:
    name = base.qualified_name
    if isinstance(base, SourceClass):
        return not (base.module.is_library or base.model.members)
    if name == "builtins.tuple":
        return cls.derives_from("typing.NamedTuple")
    return name in plain.BASES or is_builtin_error(base)


def is_builtin_error(cls: Class) -> bool:
    """Some of them take their arguments apart, and cannot be given just any."""
    is_error = cls.derives_from("builtins.BaseException")
    is_choosy = cls.derives_from("builtins.BaseExceptionGroup", "builtins.UnicodeError")
    return is_error and not is_choosy and cls.qualified_name.startswith("builtins.")


def _is_shaped(cls: SourceClass) -> bool:
    if cls.is_record and records.generated_signature(cls) is None:
        return True
    is_decorated = any(name_of(symbol) != "dataclasses.dataclass" for symbol in cls.decorators)
    return is_decorated or bool(cls.head.keywords)


def decorators(function: Function) -> set[str]:
    return {name_of(function.scope.resolve_name(name)) for name in function.block.decorator_names}


def is_entered(function: Function) -> bool:
    """Whether a call of it runs just its body, with variables of its own."""
    is_plain = decorators(function) <= METHOD_KINDS and not function.module.is_library
    return is_plain and not function.is_local


def is_found_by_name(code: Definition) -> bool:
    """Whether its module, once it is imported, surely has it under its own name."""
    scope = code.scope
    if code.is_local or len(reaching.all_binds(code.name, scope)) != 1:
        return False
    if scope.branch_at(code.block.row) or usage.is_rebound(code.module, code.name):
        return False
    labels = "__qualname__", "__module__", *(["__name__"] if scope.is_class else ())
    if any(usage.assignments_in(code.module, label) for label in labels):
        return False
    if isinstance(code, Function):
        is_mangled = scope.mangle(code.name) != code.name
        is_bound = not is_mangled and decorators(code) <= plain.DECORATORS | METHOD_KINDS
    else:
        is_bound = isinstance(code, SourceClass) and not _is_shaped(code)
    return is_bound and (scope.owner is None or is_found_by_name(scope.owner))
