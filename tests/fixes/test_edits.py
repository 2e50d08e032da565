"""Each action writes what the file's author would have written."""

import pytest

GUARD = ("prepend", "def f", 'if name == "x":\n    raise AttributeError(name)')
CONVERT = "try:\n    __original__\nexcept KeyError:\n    raise AttributeError(name) from None"
REDUCE = "def __reduce__(self):\n    return type(self), (self.x,)"
REBIND = "setup = Mixin.setup"


def cases(table):
    """Each text is like a diff: `-` goes, `+` comes, and a space stays."""

    def side(text, other):
        return "".join(
            line[1:] + "\n" for line in text.strip("\n").split("\n") if not line.startswith(other)
        )

    rows = [pytest.param(side(text, "+"), side(text, "-"), id=name) for name, text in table.items()]
    return pytest.mark.parametrize(("before", "after"), rows)


@cases(
    {
        "method": """
 class A:
     @decorated
     def f(self, name):  # beside
+        if name == "x":
+            raise AttributeError(name)
         # about the return
         return self.x
""",
        "docstring and blank line": """
 def f(name):
     '''Text.

     More.
     '''

+    if name == "x":
+        raise AttributeError(name)
     return x
""",
        "docstring alone": """
 def f(name):
     "Text."
+    if name == "x":
+        raise AttributeError(name)
""",
        "comments that head the body": """
 def f(name):
     # type: (str) -> int
     # pylint: disable=all
+    if name == "x":
+        raise AttributeError(name)
     # about the return
     return x
""",
        "one line": """
 class A:
   x = 1
-  def f(self, name): return self.x  # why
+  def f(self, name):
+    if name == "x":
+      raise AttributeError(name)
+    return self.x  # why
""",
        "one line with semicolons": """
-def f(name): "Text."; y = 1; return y;
+def f(name):
+    "Text."
+    if name == "x":
+        raise AttributeError(name)
+    y = 1
+    return y
""",
        "one line takes the file's indentation": """
-async def f(name): return x
+async def f(name):
+\tif name == "x":
+\t\traise AttributeError(name)
+\treturn x
 if x:
 \tpass
""",
        "its own indentation before the file's": """
 class A:
   def f(name):
+       if name == "x":
+            raise AttributeError(name)
        return x
""",
        "single quotes": """
 \"\"\"Say "a" and "b".\"\"\"
 def f(name):  # "c" or "d"
+    if name == 'x':
+        raise AttributeError(name)
     return 'e'
""",
        "inside elif and except": """
 if a:
     pass
 elif b:
     try:
         pass
     except E :
         def f(name):
+            if name == "x":
+                raise AttributeError(name)
             pass
""",
    }
)
def test_prepend_to_a_function(edited, before, after):
    assert edited(before, GUARD) == after


@cases(
    {
        "before a method": """
 class A(B):
+    setup = Mixin.setup
+
     # about f
     def f(self): ...
""",
        "before a field": """
 class A(B):
     "Text."

+    setup = Mixin.setup
     width: int
""",
        "docstring alone": """
 class A(B):
     "Text."
+
+    setup = Mixin.setup
""",
        "pass gives way": """
 class A(B):
-    pass
+    setup = Mixin.setup


 x = 1
""",
        "its comments stay": """
 class A(B):
     "Text."

     # above
-    pass  # beside
+    # beside
+    setup = Mixin.setup
""",
        "one line": """
-class A(B): ...  # noqa: D101
+class A(B):  # noqa: D101
+    setup = Mixin.setup
""",
    }
)
def test_prepend_to_a_class(edited, before, after):
    assert edited(before, ("prepend", "class A", REBIND)) == after


@cases(
    {
        "after a method and its comments": """
 class A(B):
     def f(self):
         pass
         # inside f

     # the end of A
+
+    def __reduce__(self):
+        return type(self), (self.x,)

 # about C
 class C: ...
""",
        "nested, with tabs": """
 def outer():
 \tclass A(B):
 \t\tx = 1
+
+\t\tdef __reduce__(self):
+\t\t\treturn type(self), (self.x,)
 \treturn A
""",
        "in place of pass": """
 class A(B):
-  pass
+  def __reduce__(self):
+    return type(self), (self.x,)
""",
    }
)
def test_append_a_method(edited, before, after):
    assert edited(before, ("append", "class A", REDUCE)) == after


def test_additions_keep_their_order(edited):
    edits = [
        (action, "class A", f"{name} = 1")
        for action, name in zip(["prepend", "append"] * 2, "aybz", strict=True)
    ]
    assert edited("class A: m = 1\n", *edits) == "class A:\n" + "".join(
        f"    {name} = 1\n" for name in "abmyz"
    )


@cases(
    {
        "comments and continuation lines": """
 def f(name):
     x = 1

     # above
-    return data[
-        name  # inside
-    ]  # beside
+    try:
+        return data[
+            name  # inside
+        ]  # beside
+    except KeyError:
+        raise AttributeError(name) from None
     # below
""",
        "a long string keeps its value": """
 def f(name):
-  return data['''
+  try:
+    return data['''
   text''']
+  except KeyError:
+    raise AttributeError(name) from None
""",
        "one-line function": """
-def f(name): return data[name]
+def f(name):
+    try:
+        return data[name]
+    except KeyError:
+        raise AttributeError(name) from None
""",
        "one-line branch with a semicolon": """
 def f(name):
 \tif a: pass
-\telif b: x = 1; return data[name]
+\telif b:
+\t\tx = 1
+\t\ttry:
+\t\t\treturn data[name]
+\t\texcept KeyError:
+\t\t\traise AttributeError(name) from None
""",
    }
)
def test_wrap(edited, before, after):
    assert edited(before, ("wrap", "return", CONVERT)) == after


def test_wrap_a_compound_statement(edited):
    after = (
        "try:\n  if d[name]:\n    f()\nexcept KeyError:\n  raise AttributeError(name) from None\n"
    )
    assert edited("if d[name]:\n  f()\n", ("wrap", "if d", CONVERT)) == after


def test_an_elif_cannot_be_wrapped(edited):
    assert edited("if a:\n    f()\nelif d[name]:\n    g()\n", ("wrap", "if d", CONVERT)) is None


@pytest.mark.parametrize(
    ("before", "target", "code", "after"),
    [
        (
            "s = self.__dict__  # c",
            "self.__dict__",
            "__original__.copy()",
            "s = self.__dict__.copy()  # c",
        ),
        (
            "é = 'é'; s = ( self.d )",
            "self.d",
            "__original__.copy()",
            "é = 'é'; s = ( self.d.copy() )",
        ),
        ("s = a.b.c", "a.b", "dict(__original__)", "s = dict(a.b).c"),
        ("s = a or b", "a or b", "__original__.copy()", "s = (a or b).copy()"),
        ("s = (a or b)", "a or b", "__original__.copy()", "s = (a or b).copy()"),
        ("s = a or b", "a or b", "dict(__original__)", "s = dict(a or b)"),
        ("s = a, b", "(a, b)", "dict(__original__)", "s = dict((a, b))"),
        ("s = (a, b)", "(a, b)", "dict(__original__)", "s = dict((a, b))"),
        ("s = a.b", "a", "__original__ or {}", "s = (a or {}).b"),
        ("s = a", "a", "__original__ or {}", "s = a or {}"),
        ("setattr(child, 'n', 1)", "child", "parent", "setattr(parent, 'n', 1)"),
        ("s = 'a' + b", "b", 'f("c", "it\'s", f"{d}")', "s = 'a' + f('c', \"it's\", f'{d}')"),
        (
            "if a:\n  pass\nelif b:\n  pass",
            "b",
            "f(__original__)",
            "if a:\n  pass\nelif f(b):\n  pass",
        ),
        ("@a\nclass B: ...", "a", "f(__original__)", "@f(a)\nclass B: ..."),
        (
            "s = {\n  1: a,  # c\n}; t = (\n)",
            "a",
            "f(__original__)",
            "s = {\n  1: f(a),  # c\n}; t = (\n)",
        ),
        (
            "match a:\n  case 1:\n    s = b",
            "b",
            "f(__original__)",
            "match a:\n  case 1:\n    s = f(b)",
        ),
    ],
)
def test_replace(edited, before, target, code, after):
    assert edited(before + "\n", ("replace", target, code)) == after + "\n"


def test_the_edits_of_one_fix_may_nest_or_lie_apart(edited):
    result = edited(
        "def f(name): return a + b\nx = c\n",
        GUARD,
        *[("replace", name, "g(__original__)") for name in "abc"],
    )
    guard = '    if name == "x":\n        raise AttributeError(name)\n'
    assert result == f"def f(name):\n{guard}    return g(a) + g(b)\nx = g(c)\n"


def test_insertions_that_meet_stay_with_their_statements(edited):
    edits = ("wrap", "first", "__original__\nz()"), ("wrap", "second", "a()\n__original__")
    assert edited("first()\nsecond()\n", *edits) == "first()\nz()\na()\nsecond()\n"


@cases(
    {
        "one line": """
-class A(B[T], C, Mixin, metaclass=M):  # beside
+class A(Mixin, B[T], C, metaclass=M):  # beside
     pass
""",
        "comments travel": """
 class A(  # about A
+    # above Mixin
+    Mixin,  # beside Mixin
     B,  # beside B
     C,
-    # above Mixin
-    Mixin,  # beside Mixin
     D,
 ):
     pass
""",
        "no last comma": """
 class A(
-    B,  # beside B
-    Mixin  # beside Mixin
+    Mixin,  # beside Mixin
+    B  # beside B
 ):
     pass
""",
        "hanging": """
-class A(B,  # beside B
-        Mixin):
+class A(Mixin,
+        B):  # beside B
     pass
""",
        "a comment for several bases stays": """
 class A(
-    B, Mixin  # both
+    Mixin, B  # both
 ): pass
""",
    }
)
def test_promote(edited, before, after):
    assert edited(before, ("promote", "Mixin", "0")) == after


@pytest.mark.parametrize(
    ("before", "call", "after"),
    [
        ("f()", "f()", "f(memo)"),
        ("f((a))", "f(a)", "f((a), memo)"),
        ("f(a for a in b)", "f((a for a in b))", "f((a for a in b), memo)"),
        ("f(\n    a,  # why\n)", "f(a)", "f(\n    a, memo,  # why\n)"),
        ("f(\n    a  # why\n)", "f(a)", "f(\n    a, memo  # why\n)"),
    ],
)
def test_pass(edited, before, call, after):
    assert edited(f"{before}\n", ("pass", call, "memo")) == f"{after}\n"


def test_promote_two_bases(edited):
    edits = ("promote", "M", "1"), ("promote", "N", "1")
    assert edited("class A(B, C, M, N): ...\n", *edits) == "class A(B, M, N, C): ...\n"


@pytest.mark.parametrize(
    "edit", [("promote", "M", "7"), ("prepend", "x = 1", "y = 1"), ("append", "class", "return")]
)
def test_an_edit_that_makes_no_sense_is_refused(edited, edit):
    assert edited("class A(B, M):\n    x = 1\n", edit) is None
