"""A rule's `Proof` as the body of a test.

In its code, `original` is an instance of the class, unless the code itself assigns that name. It
may be a blank one with made-up fields. No code is called that may act outside its object.

    $cls, $module    the class and the module of the finding
    $new             a call of the class, where the test needs what the constructor does
    $name            one of the proof's `values`: text as a literal, a class by its imported name,
                     and a function as the arguments to call it with
    x.$name          the attribute that a text names

The value `member` names the method or the property that the code uses.
"""

import re
import textwrap

from lint_rules.output.proof import arguments, effects
from lint_rules.output.proof.names import Names, Unprovable, attribute, literal
from lint_rules.rules.dispatch import Case
from lint_rules.rules.rule import Proof
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.scenarios import Called


def body(case: Case, proof: Proof, reserved: set[str]) -> str:
    """Raises Unprovable. `reserved` has the names that the module defines."""
    code = "\n".join((proof.prepare, proof.act, proof.check))
    filler = _Filler(case, proof, Names(reserved | set(re.findall(r"\w+", code))))
    making = "original = $any\n" if "original" in code and "original = " not in code else ""
    filler.require_harmless_member()
    prepare = filler.fill(making + proof.prepare).strip()
    act, check = filler.fill(proof.act), filler.fill(proof.check)
    folders = ", ".join(map(literal, filler.names.folders))
    blocks = [f"with importing({folders}):", _indent("\n".join(filler.names.lines))]
    blocks += ["with setting_up():", _indent(prepare)] if prepare else []
    if act:
        expected = ", ".join(map(literal, filter(None, (proof.error, proof.text))))
        header = f"with failing_only_on({expected}):" if proof.error else "with setting_up():"
        blocks += [header, _indent(act)]
    return "\n".join(filter(None, [*blocks, check]))


def _indent(code: str) -> str:
    return textwrap.indent(code, "    ")


class _Filler:
    def __init__(self, case: Case, proof: Proof, names: Names) -> None:
        self.names = names
        self._case = case
        self._values = proof.values

    def fill(self, template: str) -> str:
        """In one pass, so that nothing that is filled in is read as a placeholder."""
        return re.sub(r"(?:(\$?\w+)\.)?\$(\w+)", self._replace, template)

    def require_harmless_member(self) -> None:
        name = self._values.get("member")
        if name and (effect := effects.of_member(self._concrete(), str(name))):
            raise Unprovable(f"`{name}` is not run on a made-up object, as it {effect}")

    def _replace(self, found: re.Match[str]) -> str:
        owner, name = found.groups()
        return attribute(self.fill(owner), str(self._values[name])) if owner else self._code(name)

    def _code(self, name: str) -> str:
        called = self._values.get("called")
        called = called if isinstance(called, Called) else None
        match name, self._values.get(name):
            case "module", _:
                return self.names.of_module(self._case.module)
            case "cls", _:
                return self.names.of(self._concrete())
            case "new", _:
                return arguments.new_instance(self._concrete(), self.names, called)
            case "any", _:
                return arguments.any_instance(self._concrete(), self.names, called)
            case _, Function() as function:
                return arguments.for_function(function)
            case _, Class() as cls:
                return self.names.of(cls)
        return literal(self._values[name])

    def _concrete(self) -> SourceClass:
        """An abstract class is met as one of its subclasses."""
        if (cls := self._case.cls) is None:
            raise Unprovable("it is not about a class that a test could make")
        subclasses = (sub for sub in cls.subclasses if not sub.is_abstract and not sub.is_local)
        return next(subclasses, cls) if cls.is_abstract else cls
