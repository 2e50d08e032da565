"""Finding a class's bases, wherever they are. A lost `setUp` (LW301) shows that both were found."""

import sys
from pathlib import Path

import pytest
from driving import HARMLESS_MIXIN, USES_MIXIN, places
from samples import MIXIN, WRAPPER

LOST = ["app.py LW301"]
SITE_PACKAGES = ".venv/lib/python3.11/site-packages"


@pytest.fixture
def check(lintwrap, write):
    """Writes the files and checks the project, or some paths. Findings are given as `file code`."""

    def run(files, *paths):
        write(files)
        result = lintwrap("check", "--output-format=concise", *paths)
        assert result.returncode in (0, 1), result.stderr
        return [f"{file} {code}" for file, _, _, code in places(result.stdout)]

    return run


def app(preamble, bases="TestCase, Mixin"):
    return f"from unittest import TestCase\n{preamble}\nclass Test({bases}):\n    pass\n"


def installed(files):
    return {".venv/pyvenv.cfg": "version = 3.11.7\n"} | {
        f"{SITE_PACKAGES}/{name}": files[name] for name in files
    }


@pytest.mark.parametrize(
    ("statement", "mixin"),
    [
        ("from shop.mixins import Mixin", "Mixin"),
        ("from shop.mixins import Mixin as Other", "Other"),
        ("from shop.mixins import *", "Mixin"),
        ("from shop import mixins", "mixins.Mixin"),
        ("import shop.mixins", "shop.mixins.Mixin"),
        ("import shop.mixins as m", "m.Mixin"),
        ("import os; from shop import mixins\nOther = mixins.Mixin", "Other"),
        ("from .mixins import Mixin", "Mixin"),
        ("from . import mixins", "mixins.Mixin"),
        (
            "try:\n    from gone import Mixin\nexcept ImportError:\n    from .mixins import Mixin",
            "Mixin",
        ),
        ("try:\n    from .mixins import Mixin\nexcept ImportError:\n    Mixin = object", "Mixin"),
    ],
)
def test_every_way_to_import_leads_to_the_mixin(check, statement, mixin):
    files = {
        "shop/__init__.py": "",
        "shop/mixins.py": MIXIN,
        "shop/app.py": app(statement, f"TestCase, {mixin}"),
    }
    assert check(files) == ["shop/app.py LW301"]


def test_a_relative_import_climbs_to_the_parent_package(check):
    files = {"shop/__init__.py": "", "shop/mixins.py": MIXIN, "shop/tests/__init__.py": ""}
    assert check(files | {"shop/tests/app.py": app("from ..mixins import Mixin")}) == [
        "shop/tests/app.py LW301"
    ]


def test_a_mixin_that_stands_first_is_left_alone(check):
    assert (
        check({"mixins.py": MIXIN, "app.py": app("from mixins import Mixin", "Mixin, TestCase")})
        == []
    )


def test_a_mixin_that_cannot_be_found_is_left_alone(check):
    assert check({"app.py": USES_MIXIN}) == []


def test_a_folder_that_is_named_like_a_module_is_passed_over(check):
    files = {"mixins.py/README": "", "src/mixins.py": MIXIN, "pyproject.toml": ""}
    assert check(files | {"app.py": app("from mixins import Mixin")}) == LOST


def test_re_exports_are_followed(check):
    files = {
        "mixins/__init__.py": "from .public import *",
        "mixins/public.py": "from ._private import Mixin as _Mixin\nMixin = _Mixin",
        "mixins/_private.py": MIXIN,
    }
    assert check(files | {"app.py": USES_MIXIN}) == LOST


def test_a_star_import_brings_only_what_all_lists(check):
    files = {
        "harmless.py": HARMLESS_MIXIN,
        "app.py": app("from harmless import *\nfrom mixins import *"),
    }
    assert check(files | {"mixins.py": f"__all__ = []\n{MIXIN}"}) == []
    assert check(files | {"mixins.py": f"__all__ = ['Mixin']\n{MIXIN}"}) == LOST


def test_a_later_star_import_replaces_an_earlier_name(check):
    files = {"mixins.py": MIXIN, "harmless.py": HARMLESS_MIXIN}
    assert check(files | {"app.py": app("from mixins import Mixin\nfrom harmless import *")}) == []


def test_a_name_means_what_it_meant_at_the_class_statement(check):
    assert check({"mixins.py": MIXIN, "app.py": USES_MIXIN + HARMLESS_MIXIN}) == LOST
    assert check({"app.py": app(f"from mixins import Mixin\n{HARMLESS_MIXIN}")}) == []


def test_a_src_layout_is_found_from_the_tests(check):
    files = {"pyproject.toml": "", "src/mixins/__init__.py": MIXIN, "tests/app.py": USES_MIXIN}
    assert check(files, "tests/app.py") == ["tests/app.py LW301"]


def test_a_namespace_package_has_portions_in_several_roots(check):
    files = {
        "pyproject.toml": "",
        "src/acme/mixins.py": MIXIN,
        "acme/app.py": app("from acme.mixins import Mixin"),
    }
    assert check(files) == ["acme/app.py LW301"]


def test_what_only_a_type_checker_sees_is_no_base(check):
    branches = (
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    Base = {}\nelse:\n    Base = {}"
    )
    for_checkers, at_run_time = (
        branches.format("TestCase", "object"),
        branches.format("object", "TestCase"),
    )
    assert check({"app.py": app(MIXIN + for_checkers, "Base, Mixin")}) == []
    assert check({"app.py": app(MIXIN + at_run_time, "Base, Mixin")}) == LOST


def test_generic_bases_stand_for_their_classes(check):
    mixins = "from typing import Generic, TypeVar\nT = TypeVar('T')\n" + MIXIN.replace(
        "Mixin", "Mixin(Generic[T])"
    )
    user = app(
        "from typing import Generic\nfrom mixins import Mixin, T",
        "TestCase, Mixin[int], Generic[T]",
    )
    assert check({"mixins.py": mixins, "app.py": user}) == LOST


def test_classes_inside_functions_and_classes(check):
    user = """
        import unittest

        def make_suite():
            from mixins import Outer

            class Test(unittest.TestCase, Outer.Mixin):
                pass
        """
    mixins = "class Outer:\n" + "".join(f"    {line}\n" for line in MIXIN.splitlines())
    assert check({"mixins.py": mixins, "app.py": user}) == LOST


def test_a_default_in_another_file_guards_getattr(check):
    user = "from base import Base\n" + WRAPPER.replace("Wrapper", "Wrapper(Base)")
    assert check({"app.py": user, "base.py": "class Base:\n    wrapped = None"}) == []
    assert check({"app.py": user, "base.py": "class Base:\n    wrapped: object"}) == [
        "app.py LW101"
    ]


def test_with_metaclass_brings_its_bases(check):
    assert (
        check(
            {
                "app.py": app(
                    f"import abc, six\n{MIXIN}", "six.with_metaclass(abc.ABCMeta, TestCase, Mixin)"
                )
            }
        )
        == LOST
    )
    assert (
        check(
            {
                "app.py": app(
                    f"import abc, six\n{MIXIN}", "six.with_metaclass(abc.ABCMeta, Mixin, TestCase)"
                )
            }
        )
        == []
    )


def test_a_named_tuple_has_its_fields_from_the_start(check):
    user = """
        from collections import namedtuple

        class Wrapper(namedtuple("Wrapper", "{}")):
            def __getattr__(self, name):
                return getattr(self.wrapped, name)
        """
    assert check({"app.py": user.format("label wrapped")}) == []
    assert check({"app.py": user.format("label")}) == ["app.py LW101"]


def test_a_base_made_by_type(check):
    assert (
        check({"app.py": app(f"{MIXIN}Base = type('Base', (TestCase,), {{}})", "Base, Mixin")})
        == LOST
    )


@pytest.mark.parametrize(
    "factory",
    [
        "def make(base):\n    class Made(base):\n        pass\n    return Made",
        "def make(*bases):\n    return type('Made', bases, {})",
    ],
)
def test_a_class_factory_is_inferred(check, factory):
    files = {"factory.py": factory, "mixins.py": MIXIN}
    imports = "from factory import make\nfrom mixins import Mixin"
    assert check(files | {"app.py": app(imports, "make(TestCase), Mixin")}) == LOST
    assert check(files | {"app.py": app(imports, "Mixin, make(TestCase)")}) == []


@pytest.mark.parametrize(
    ("base", "is_needed"),
    [
        ("make(TestCase)", True),
        ("TestCase", False),
        ("type('A', (TestCase,), {})", False),
        ("gone()", False),
    ],
)
def test_astroid_is_imported_only_for_a_class_factory(lintwrap, write, base, is_needed):
    write(
        {
            "app.py": app(
                f"{MIXIN}def make(base):\n    return type('Made', (base,), {{}})", f"{base}, Mixin"
            )
        }
    )
    run = lintwrap("check", "app.py", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (" astroid\n" in run.stderr) == is_needed


def test_a_base_is_read_from_the_projects_environment(check):
    assert (
        check(
            installed({"mixins/__init__.py": MIXIN}) | {"pyproject.toml": "", "app.py": USES_MIXIN}
        )
        == LOST
    )


def test_the_projects_module_hides_an_installed_one(check):
    files = {"pyproject.toml": "", "mixins.py": HARMLESS_MIXIN, "app.py": USES_MIXIN}
    assert check(installed({"mixins.py": MIXIN}) | files) == []


def test_a_hook_that_the_installed_release_lacks_is_not_lost(check):
    user = """
        from sklearn.base import BaseEstimator, ClassifierMixin

        class Model(BaseEstimator, ClassifierMixin):
            pass
        """
    assert check(installed({"other.py": ""}) | {"pyproject.toml": "", "app.py": user}) == LOST
    before_tags = (
        "class BaseEstimator:\n    def _more_tags(self): ...\n"
        "class ClassifierMixin:\n    def score(self): ..."
    )
    assert check(installed({"sklearn/__init__.py": "", "sklearn/base.py": before_tags})) == []


@pytest.mark.parametrize(
    ("version", "expected"), [("1.17.3", ["app.py LW201"]), ("2.2.0", []), ("2.10.0", [])]
)
def test_a_failure_that_the_installed_release_has_fixed_is_not_reported(check, version, expected):
    user = (Path(__file__).parent.parent / "examples" / "dict_wrapper.py").read_text()
    wrapt = installed({"wrapt/__init__.py": "", f"wrapt-{version}.dist-info/METADATA": ""})
    assert check(wrapt | {"pyproject.toml": "", "app.py": user}) == expected


def test_a_team_declares_its_own_framework(check):
    user = """
        import acme

        class Audit:
            def activate(self):
                self.is_audited = True

        class Billing(acme.Plugin, Audit):
            pass
        """
    settings = """
        [tool.lintwrap.frameworks."acme.core.Plugin"]
        hooks = ["activate"]
        aliases = ["acme.Plugin"]
        """
    assert check({"app.py": user}) == []
    assert check({"pyproject.toml": settings}) == LOST


def test_a_base_in_an_unreadable_file_gives_one_finding(check):
    files = {
        "mixins.py": MIXIN.encode() + b"# \xff",
        "app.py": f"{USES_MIXIN}class Second(TestCase, Mixin): pass",
    }
    assert check(files, "app.py") == ["app.py LW001"]
    assert check(files) == ["mixins.py LW001"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (WRAPPER.replace("Wrapper", "Wrapper[T]"), "LW101"),
        (WRAPPER.replace("__getattr__", "__getattr__[T: (int, str)]"), "LW101"),
        ("type Pair[T] = tuple[T, T]\n" + WRAPPER, "LW101"),
        (app(MIXIN.replace("Mixin", "Mixin[T]"), "TestCase, Mixin[int]"), "LW301"),
        (app(MIXIN).replace("Test(", "Test[*Ts, **P]("), "LW301"),
    ],
    ids=["class", "method", "alias", "base", "header"],
)
def test_type_parameters_are_understood_or_a_newer_python_is_asked_for(lintwrap, write, text, code):
    write({"app.py": text})
    run = lintwrap("check", "--output-format=concise")
    [(*_, found)] = places(run.stdout)
    assert found == code or (
        sys.version_info < (3, 12) and found == "LW001" and "newer Python" in run.stdout
    )


@pytest.mark.parametrize(
    ("base", "hook"),
    [
        ("flask.Flask", "make_response"),
        ("flask.views.MethodView", "dispatch_request"),
        ("gym.Wrapper", "step"),
        ("gymnasium.ObservationWrapper", "observation"),
        ("gymnasium.vector.VectorWrapper", "reset"),
        ("keras.callbacks.Callback", "on_epoch_end"),
        ("marshmallow.Schema", "handle_error"),
        ("numpy.ndarray", "__array_finalize__"),
        ("pydantic.v1.BaseModel", "dict"),
        ("pydantic_settings.BaseSettings", "settings_customise_sources"),
        ("sklearn.ensemble.BaseEnsemble", "get_params"),
        ("sqlalchemy.TypeDecorator", "process_bind_param"),
        ("tensorflow.keras.callbacks.EarlyStopping", "on_test_end"),
        ("torch.utils.data.DataLoader", "__iter__"),
        ("transformers.PreTrainedModel", "_init_weights"),
        ("transformers.Trainer", "compute_loss"),
    ],
)
def test_a_framework_that_is_not_installed_is_known_from_facts(check, base, hook):
    preamble = f"import {base.rpartition('.')[0]}\nclass Extra:\n    def {hook}(self): return 1"
    files = {"app.py": app(preamble, f"{base}, Extra"), "ok.py": app(preamble, f"Extra, {base}")}
    assert check(files) == LOST


def test_a_standard_exception_without_source_is_a_base_like_any_other(check):
    bases = [
        "asyncio.TimeoutError",
        "binascii.Error",
        "builtins.EnvironmentError",
        "builtins.IOError",
        "concurrent.futures.TimeoutError",
        "csv.Error",
        "decimal.InvalidOperation",
        "io.UnsupportedOperation",
        "os.error",
        "pickle.PicklingError",
        "queue.Empty",
        "select.error",
        "socket.error",
        "socket.gaierror",
        "socket.timeout",
        "sqlite3.IntegrityError",
        "ssl.SSLError",
        "struct.error",
        "xml.etree.ElementTree.ParseError",
        "xml.parsers.expat.ExpatError",
        "zlib.error",
    ]
    files = {
        f"{base.replace('.', '_')}.py": f"""
            import {base.rpartition(".")[0]}

            class Failure({base}):
                def __init__(self, host, port):
                    super().__init__(f"{{host}}:{{port}}")
            """
        for base in bases
    }
    assert check(files) == [f"{name} LW403" for name in files]


def test_an_optional_package_changes_no_finding_by_being_installed(write, lintwrap):
    write(
        {
            "a.py": """
                try:
                    from fastjson import JSONDecodeError
                except ImportError:
                    from json import JSONDecodeError
                if JSONDecodeError.__module__ == "fastjson":
                    from fastjson import JSONDecodeError as Base
                else:
                    from json import JSONDecodeError as Base

                class Broken(Base):
                    def __init__(self, text, position):
                        super().__init__("broken", text, position)
            """,
            "venv/lib/python3.11/site-packages/fastjson.py": "class JSONDecodeError(OSError): ...",
            "bare/lib/python3.11/site-packages/other.py": "",
        }
    )
    installed, bare = (lintwrap("check", "a.py", f"--python={each}") for each in ("venv", "bare"))
    assert installed.stdout == bare.stdout and "LW403" in bare.stdout


@pytest.mark.parametrize(("supplied", "found"), [("_schema", []), ("_other", ["app.py LW101"])])
def test_a_librarys_metaclass_may_supply_what_its_hook_reads(check, supplied, found):
    library = f"""
        class Meta(type):
            def __new__(mcls, name, bases, attrs):
                return super().__new__(mcls, name, bases, {{**attrs, "{supplied}": {{}}}})

        class Message(metaclass=Meta):
            def __getattr__(self, name):
                return getattr(self._schema, name)
    """
    source = """
        from wire import Message

        class Order(Message):
            def __getattr__(self, name):
                return self._schema.get(name) or super().__getattr__(name)

            def __init__(self, count):
                self.count = count
    """
    assert check({"app.py": source} | installed({"wire.py": library})) == found
