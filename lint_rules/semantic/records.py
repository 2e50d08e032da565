"""The signature of a constructor, also of the one that a dataclass is given."""

import ast

from lint_rules.semantic import chains
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.syntax.trees import dotted_name


def initializer(cls: Class) -> Class | None:
    """The class whose `__init__` is called first."""
    return chains.next_definition(cls.mro, "__init__")


def constructor_signature(cls: Class, hook: str = "__init__") -> ast.arguments | None:
    """None unless it is in source, and no decorator may have changed it."""
    owner = initializer(cls) if hook == "__init__" else getattr(cls.find(hook), "owner", None)
    if not isinstance(owner, SourceClass):
        return None
    if (member := owner.own(hook)) is None:
        return generated_signature(owner)
    kept = {"staticmethod", "override", "typing.override", "typing_extensions.override"}
    function = member.function
    return function.signature if function and kept.issuperset(function.decorator_names) else None


def takes(cls: Class, count: int) -> bool:
    """Whether its `__init__` surely takes so many positional arguments, and needs no keyword."""
    signature = constructor_signature(cls)
    if signature is None or None in signature.kw_defaults:
        return False
    least, most = positional_counts(signature)
    return least <= count and (count <= most or bool(signature.vararg))


def positional_counts(signature: ast.arguments) -> tuple[int, int]:
    """The fewest and the most positional arguments for a method's named parameters."""
    most = max(len(signature.posonlyargs) + len(signature.args) - 1, 0)
    return max(most - len(signature.defaults), 0), most


def generated_signature(cls: SourceClass) -> ast.arguments | None:
    """None unless every field is a plain parameter. Its defaults only mark the optional ones."""
    if not cls.is_record:
        return None
    optional: dict[str, bool] = {}
    keyword_only: set[str] = set()
    for record in reversed([base for base in cls.lineage if base.is_record]):
        options = record.record_options
        if options is None or "attrs" in options or options.get("init") is False:
            return None
        for name, declaration in record.declarations.items():
            given = record.field_options(declaration.value)
            if _is_marked(record, declaration.annotation) or {"init", "kw_only"} & {*(given or ())}:
                return None
            has_default = {"default", "default_factory"} & {*(given or ())}
            optional[name] = bool(declaration.value if given is None else has_default)
        keyword_only.update(record.declarations if options.get("kw_only") else ())
    positional = [name for name in optional if name not in keyword_only]
    keywords = [name for name in optional if name in keyword_only]
    return ast.arguments(
        posonlyargs=[],
        args=[ast.arg(name) for name in ("self", *positional)],
        kwonlyargs=[ast.arg(name) for name in keywords],
        kw_defaults=[ast.Constant(None) if optional[name] else None for name in keywords],
        defaults=[ast.Constant(None) for name in positional if optional[name]],
    )


def _is_marked(record: SourceClass, annotation: ast.expr) -> bool:
    """Whether the annotation makes it something other than a field."""
    node = annotation.value if isinstance(annotation, ast.Subscript) else annotation
    name = (
        str(node.value).partition("[")[0] if isinstance(node, ast.Constant) else dotted_name(node)
    )
    return record.module.unalias(name).rpartition(".")[2] in ("ClassVar", "InitVar", "KW_ONLY")


AFTER_INIT = ("__post_init__", "__attrs_post_init__", "model_post_init")
FIELD_TABLES = ("model_fields", "__fields__", "__pydantic_fields__", "__dataclass_fields__")


def is_model(cls: Class) -> bool:
    """Whether it is one of pydantic's."""
    return any(base.model.state == "envelope" for base in cls.mro)


def is_private(cls: Class, name: str) -> bool:
    """Whether it is declared as a field is, and kept apart from them."""
    return name.startswith("_") and is_model(cls)


def is_filled_by_name(cls: SourceClass) -> bool:
    """Whether it declares its fields: a dataclass, a named tuple or a pydantic model."""
    return (
        is_model(cls)
        or cls.record_options is not None
        or cls.derives_from("typing.NamedTuple")
        or any(base.record_options is not None for base in cls.lineage)
    )


def stored_fields(cls: SourceClass) -> dict[str, tuple[SourceClass, ast.AnnAssign]]:
    """Those of such a class, each with its last declaration."""
    return {
        name: (record, declaration)
        for record in reversed(cls.lineage)
        if is_filled_by_name(record)
        for name, declaration in record.declarations.items()
        if not _is_marked(record, declaration.annotation)
    }


def by_keyword(cls: SourceClass) -> ast.arguments:
    """A signature for such a class, with no positions unless it is a named tuple."""
    fields = [ast.arg(name) for name in stored_fields(cls)]
    if cls.derives_from("typing.NamedTuple"):
        return ast.arguments([], [ast.arg("self"), *fields], None, [], [], None, [])
    return ast.arguments([], [ast.arg("self")], None, fields, [None] * len(fields), None, [])


def default_of(cls: Class, name: str) -> ast.expr | None:
    """That of a declared field. A factory stands as a call of it."""
    declared = stored_fields(cls).get(name) if isinstance(cls, SourceClass) else None
    if declared is None:
        return None
    record, value = declared[0], declared[1].value
    if not isinstance(value, ast.Call):
        return value
    options = {keyword.arg: keyword.value for keyword in value.keywords}
    if record.field_options(value) is None and not is_private(cls, name):
        return value
    if factory := options.get("default_factory") or options.get("factory"):
        return ast.copy_location(ast.Call(factory, [], []), factory)
    return options.get("default") or next(iter(value.args), None)
