"""Classes: read from source, given by a model, or unknown."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, cast

from lint_rules.finding import Span
from lint_rules.models.libraries import NO_MODEL, ClassModel, shipped_model
from lint_rules.semantic import conventions, usage
from lint_rules.semantic.functions import Function
from lint_rules.semantic.order import linearize
from lint_rules.semantic.scope import END, Assigned, Definition, Module, Scope
from lint_rules.semantic.symbols import INSTALLED_HOOKS, External, Symbol, name_of
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.trees import dotted_name, is_dunder, mangle, unmangle

MAX_ORDER = 200  # classes in one MRO
_PLAIN_ROOTS = ("builtins.object", "abc.ABC", "typing.Generic")


class Member(NamedTuple):
    """A name in a class's own namespace. Its symbol is None where there is no source to follow."""

    owner: Class
    name: str
    symbol: Symbol = None

    @property
    def function(self) -> Function | None:
        return self.symbol if isinstance(self.symbol, Function) else None


class Installed:
    """A hook that a class's decorators assign. Only to run them tells what it is."""

    qualified_name = ""

    def __init__(self, cls: SourceClass, name: str) -> None:
        self.cls = cls
        self.name = name
        self.scope = cls.scope

    def attribute(self, name: str) -> Symbol:
        return None


class Family(NamedTuple):
    bases: list[Class]
    mro: tuple[Class, ...]  # the C3 order; an unknown class stands for all that cannot be told
    is_too_long: bool = False


class Class:
    name: str
    qualified_name: str
    model: ClassModel = NO_MODEL
    _family: Family

    def __init__(self) -> None:
        self.memo: dict[Any, Any] = {}  # what has been worked out about it
        self._found: dict[str, Member | None] = {}
        self._tested: dict[Hashable, bool] = {}

    def family(self) -> Family:
        return self._family

    def _descend_from(self, bases: Sequence[Class]) -> Family:
        orders = [base.family().mro for base in bases]
        order = None if any(self in order for order in orders) else linearize(self, orders)
        if order is None or len(order) > MAX_ORDER:
            return Family([unknown := UnknownClass("?")], (self, *unknown.mro), order is not None)
        return Family(list(bases), order)

    @lazy
    def bases(self) -> list[Class]:
        return self.family().bases

    @lazy
    def mro(self) -> tuple[Class, ...]:
        return self.family().mro

    @lazy
    def member_names(self) -> Mapping[str, object]:
        """The methods and attributes of its own body. A few other words may be among them."""
        return self.model.members

    def own(self, name: str) -> Member | None:
        return Member(self, name) if name in self.model.members else None

    def own_method(self, name: str) -> Function | None:
        """A `def` in its own body, which a fix can edit."""
        return None

    def attribute(self, name: str) -> Symbol:
        for cls in self.family().mro:
            if not isinstance(cls, SourceClass):
                if cls.own(name):
                    return External(f"{cls.qualified_name}.{name}")
            elif cls.mentions(name) and (binding := cls.body.own(name)):
                return binding.symbol
        return None

    def find(self, name: str, after: Class | None = None) -> Member | None:
        """The first known definition along the order, or along the part that follows `after`."""
        if after is not None and after in self.mro:
            return _first(self.mro[self.mro.index(after) + 1 :], name)
        if name not in self._found:
            self._found[name] = _first(self.mro, name)
        return self._found[name]

    def find_source(self, name: str) -> Member | None:
        """The first definition, if that is in source."""
        member = self._found[name] if name in self._found else self.find(name)
        return member if member and type(member.owner) is SourceClass else None

    def any_base(self, test: Callable[..., object], *arguments: Hashable) -> bool:
        """Whether the test holds for itself or for a base class in source."""
        if (answer := self._tested.get(question := (test, *arguments))) is None:
            answer = self._tested[question] = any(test(cls, *arguments) for cls in self.lineage)
        return answer

    def derives_from(self, *qualified_names: str) -> bool:
        """Whether it is, or derives from, any of these."""
        is_one = self.qualified_name in qualified_names
        return is_one or not self._sharer._names.isdisjoint(qualified_names)

    @lazy
    def _sharer(self) -> Class:
        """A class whose MRO holds all of this one's base classes, which siblings can share."""
        order = self.mro
        return order[1] if len(order) > 1 and order[1].mro == order[1:] else self

    @lazy
    def _names(self) -> set[str]:
        return {cls.qualified_name for cls in self.mro}

    def has_trait(self, trait: str) -> bool:
        return trait in self.model.traits or trait in self._sharer._traits

    @lazy
    def _traits(self) -> set[str]:
        return {trait for cls in self.mro for trait in cls.model.traits}

    @lazy
    def unknown_bases(self) -> list[UnknownClass]:
        if self._sharer is not self and not isinstance(self, UnknownClass):
            return self._sharer.unknown_bases
        return [cls for cls in self.mro if isinstance(cls, UnknownClass)]

    @lazy
    def lineage(self) -> list[SourceClass]:
        """The classes of its order whose source can be read."""
        return [cls for cls in self.mro if isinstance(cls, SourceClass)]

    @property
    def is_mixin_by_name(self) -> bool:
        return conventions.is_mixin(self.name)

    @lazy
    def is_plain(self) -> bool:
        """Whether it is ordinary source all the way up, with no framework or built-in behind it."""
        others = (cls for cls in self.mro if not isinstance(cls, SourceClass) or cls.model.members)
        return all(cls.qualified_name in _PLAIN_ROOTS for cls in others)

    @property
    def brings_dict(self) -> bool:
        """Whether this class alone would give instances a `__dict__`."""
        return "no-dict" not in self.model.traits

    @lazy
    def all_slots(self) -> dict[str, None]:
        return dict.fromkeys(name for cls in self.lineage for name in cls.slots or ())

    @lazy
    def has_dict(self) -> bool:
        return any(cls.brings_dict for cls in self.mro)


def _first(order: Sequence[Class], name: str) -> Member | None:
    for cls in order:
        if member := cls.own(name):
            return member
    return None


class ModelledClass(Class):
    def __init__(self, qualified_name: str, model: ClassModel, bases: Sequence[Class] = ()) -> None:
        super().__init__()
        self.qualified_name = qualified_name
        self.name = qualified_name.rpartition(".")[2]
        self.model = model
        is_root = bases or qualified_name == "builtins.object"
        self._family = self._descend_from(bases if is_root else [builtin("object")])


class UnknownClass(ModelledClass):
    def __init__(self, spelling: str, imported: External | None = None) -> None:
        super().__init__(imported.qualified_name if imported else spelling, NO_MODEL)
        self.name = spelling
        self.error = imported.error if imported else None


@cache
def builtin(name: str) -> Class:
    model = shipped_model(f"builtins.{name}")
    bases = [builtin(base.rpartition(".")[2]) for base in model.bases]
    return ModelledClass(f"builtins.{name}", model, bases)


class SourceClass(Definition, Class):
    is_class = True

    def __init__(
        self, block: Block, scope: Scope, find_bases: Callable[[SourceClass], list[Class]]
    ) -> None:
        Definition.__init__(self, block, scope)
        Class.__init__(self)
        self._find_bases = find_bases
        self._members: dict[str, Member | None] = {}

    attribute = Class.attribute

    def release(self) -> None:
        """Drops its trees and what was worked out from them. They are made again on demand."""
        super().release()
        self._members, self._found, self._tested = {}, {}, {}
        vars(self).pop("declarations", None)

    def family(self) -> Family:
        if known := self.memo.get("family"):
            return cast(Family, known)

        def descend() -> Family:
            return self._descend_from(self._find_bases(self) or [builtin("object")])

        alone = Family([], (self,))  # to a class that derives from itself
        return self.module.solver.solve(self.memo, "family", descend, alone)

    @property
    def head(self) -> ast.ClassDef:
        head = self.block.head
        assert isinstance(head, ast.ClassDef)
        return head

    @property
    def span(self) -> Span:
        """Its `class` keyword and name."""
        whole = self.module.span(self.head)
        after = whole.column + len("class")
        end = self.module.source.line(whole.row).find(self.name, after) + len(self.name) + 1
        return whole._replace(end_row=whole.row, end_column=max(end, after))

    def place_of(self, name: str) -> Span:
        """Where it defines a member itself, or else its `class` line."""
        if method := self.own_method(name):
            return self.module.header(method.node)
        statements = self.body.statements_about(name) if self.own(name) else ()
        return next(map(self.module.span, statements), self.span)

    def mentions(self, name: str) -> bool:
        if "__" in name[2:-2]:
            name = unmangle(name, self.name)
        elif is_dunder(name) and not self.module.may_hold(name):
            return False
        return self.block.mentions(name)

    @property
    def methods(self) -> Iterator[Function]:
        return (code for code in self.body.definitions("def") if isinstance(code, Function))

    @lazy
    def member_names(self) -> Mapping[str, object]:
        return dict.fromkeys(mangle(name, self.name) for name in self.body.words)

    def own(self, name: str) -> Member | None:
        if name not in self._members:
            is_installed = name in INSTALLED_HOOKS and self.installers(name)
            self._members[name] = (
                Member(self, name, Installed(self, name)) if is_installed else self.written(name)
            )
        return self._members[name]

    def installers(self, name: str) -> list[Definition]:
        """Those of its decorators that assign the attribute on what they are handed."""
        in_source = (symbol for symbol in self.decorators if isinstance(symbol, Definition))
        return [code for code in in_source if _installs(code, name)]

    def written(self, name: str) -> Member | None:
        """What its body gives it."""
        if not self.mentions(name):
            return None
        binding = self.body.own(unmangle(name, self.name)) or self.body.own(name)
        if self.keeps_private(name):
            return None
        if binding is not None and not self._is_field_declaration(binding.symbol):
            return Member(self, name, binding.symbol)
        is_item = self.derives_from("typing.NamedTuple") and self.declares(name)
        return Member(self, name) if is_item else None

    def own_method(self, name: str) -> Function | None:
        function = member.function if (member := self.own(name)) else None
        is_own = function and function.scope.owner is self and function.name == name
        return function if is_own else None

    def declares(self, name: str) -> bool:
        """Whether its body annotates the name."""
        about = self.body.statements_about(unmangle(name, self.name)) if self.mentions(name) else ()
        return any(isinstance(node, ast.AnnAssign) for node in about)

    @lazy
    def declarations(self) -> dict[str, ast.AnnAssign]:
        """The names that its body annotates, in order. For attrs, `x = attr.ib()` counts too."""
        blocks = (block for block, _ in self.body.blocks if not block.keyword and block.targets)
        found = {}
        for node in (node for block in blocks for node in block.statements):
            match node:
                case ast.AnnAssign(target=ast.Name(id=name)):
                    found[mangle(name, self.name)] = node
                case ast.Assign([ast.Name(id=name) as target], value) if (
                    self.field_options(value) is not None
                ):
                    found[mangle(name, self.name)] = ast.AnnAssign(
                        target, ast.Constant(None), value, 1
                    )
        return found

    def _is_field_declaration(self, symbol: Symbol) -> bool:
        """A dataclass field without a plain default leaves nothing on the class."""
        if not isinstance(symbol, Assigned) or not self.is_record:
            return False
        options = self.record_options or {}
        if options.get("slots") and self.declares(symbol.name):
            return True
        given = self.field_options(symbol.value)
        if given is None:
            return bool(options.get("auto_attribs")) and self._is_annotated_field(symbol.name)
        return "attrs" in options or "default" not in given

    def keeps_private(self, name: str) -> bool:
        """Whether it declares a private attribute, which only pydantic's `__getattr__` finds."""
        if name[:1] != "_" or is_dunder(name) or not self.derives_from("pydantic.main.BaseModel"):
            return False
        declared = self.declarations.get(name)
        return declared is not None and "ClassVar" not in ast.unparse(declared.annotation)

    def _is_annotated_field(self, name: str) -> bool:
        """attrs goes by annotations unless a field has none, and takes defaults off the class."""
        annotations = {key: ast.unparse(node.annotation) for key, node in self.declarations.items()}
        annotation = annotations.get(mangle(name, self.name), "ClassVar")
        return "None" not in annotations.values() and "ClassVar" not in annotation

    def field_options(self, value: ast.expr | None) -> dict[str | None, ast.expr] | None:
        """The keywords of `field(...)`, if that is what the value is."""
        if not isinstance(value, ast.Call):
            return None
        maker = self.module.unalias(dotted_name(value.func))
        is_field = conventions.makes_field(maker) or maker in ("attr", "attr.attr")
        return {keyword.arg: keyword.value for keyword in value.keywords} if is_field else None

    @property
    def decorators(self) -> list[Symbol]:
        return [
            self.scope.resolve_name(name, self.block.row) for name in self.block.decorator_names
        ]

    @lazy
    def record_options(self) -> dict[str, object] | None:
        """The options of its `dataclass` or attrs decorator, if it has one."""
        for position, name in enumerate(map(name_of, self.decorators)):
            package, _, maker = name.rpartition(".")
            is_attrs = package.partition(".")[0] in ("attr", "attrs")
            if is_attrs or name == "dataclasses.dataclass":
                keywords = getattr(self.head.decorator_list[position], "keywords", ())
                given = {keyword.arg: getattr(keyword.value, "value", None) for keyword in keywords}
                is_modern = maker in ("define", "frozen", "mutable")
                is_annotated = is_modern or maker == "dataclass"
                implied = {"attrs": True, "slots": is_modern, "auto_attribs": is_annotated}
                return {**implied, **given} if is_attrs else given
        return None

    @property
    def is_record(self) -> bool:
        """Whether its annotated names are fields that a generated `__init__` sets."""
        return self.record_options is not None or self.has_trait("dataclass-subclasses")

    @property
    def is_frozen(self) -> bool:
        """Whether it is a dataclass that refuses assignments."""
        options = (self.record_options or {}) if self.block.mentions("frozen") else {}
        return options.get("frozen") is True and "attrs" not in options

    @property
    def is_abstract(self) -> bool:
        """Whether some method of it is still abstract."""
        methods = (method for base in self.lineage for method in base.methods if method.is_abstract)
        return any(
            getattr(self.find(method.name), "function", None) is method for method in methods
        )

    @property
    def generates_init(self) -> bool:
        is_wanted = self.is_record and (self.record_options or {}).get("init") is not False
        return is_wanted and not self.own("__init__")

    @lazy
    def slots(self) -> list[str] | None:
        """None without `__slots__`. Those that cannot be told are left out."""
        member = self.own("__slots__")
        if member is None:
            return list(self.declarations) if (self.record_options or {}).get("slots") else None
        nodes = ast.walk(member.symbol.value) if isinstance(member.symbol, Assigned) else ()
        texts = (
            node.value
            for node in nodes
            if isinstance(node, ast.Constant) and isinstance(node.value, str)
        )
        return [
            mangle(name, self.name) for text in texts for name in text.replace(",", " ").split()
        ]

    @property
    def brings_dict(self) -> bool:
        if self.slots is None:
            return not any(base.qualified_name == "typing.NamedTuple" for base in self.bases)
        return "__dict__" in self.slots

    @property
    def is_template(self) -> bool:
        """Whether it is meant to be completed by subclasses."""
        if conventions.is_base(self.name) or self.subclasses or usage.is_base_in_call(self):
            return True
        is_abc = any(base.qualified_name == "abc.ABC" for base in self.bases)
        return is_abc or any(method.is_abstract for method in self.methods)

    @property
    def is_called(self) -> bool:
        """Whether its own file makes an instance of it."""
        return bool(usage.calls_of(self))

    @property
    def subclasses(self) -> list[SourceClass]:
        """Those in its own file."""
        if "subclasses" not in self.module.memo:
            found: dict[Class, list[SourceClass]] = {}
            for cls in classes_in(self.module):
                for base in cls.lineage[1:]:
                    found.setdefault(base, []).append(cls)
            self.module.memo["subclasses"] = found
        return list(self.module.memo["subclasses"].get(self, ()))


def _installs(decorator: Definition, name: str) -> bool:
    """Whether it, or a function of its file that it calls, sets the attribute on a parameter."""
    for scope, owner in usage.sets_on_others(decorator.module, name):
        setter = scope.owner
        if setter and dotted_name(owner) in setter.parameters:
            is_within = f"{setter.symbol}.".startswith(f"{decorator.symbol}.")
            if is_within or (
                isinstance(decorator, Function) and usage.calls(decorator, setter.name)
            ):
                return True
    return False


def classes_in(module: Module) -> list[SourceClass]:
    return [code for code in module.scope.classes() if isinstance(code, SourceClass)]


def class_named(node: ast.expr, scope: Scope, before: int = END) -> Class | None:
    symbol = scope.module.settle(scope.resolve(node, before))
    return symbol if isinstance(symbol, Class) else None
