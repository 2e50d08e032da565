import gc

import pytest
from driving import HARMLESS_MIXIN, USES_MIXIN
from samples import MIXIN, WRAPPER, notebook

from lint_rules.semantic import project
from lint_rules.semantic.environment import Environment
from lint_rules.syntax.text import Source, read_source
from lint_rules.workspace import checker
from lint_rules.workspace.checker import Task
from lint_rules.workspace.workspace import Workspace


class Editor:
    """One long-lived workspace, with files by their names."""

    def __init__(self, root):
        self.root = root
        self.workspace = Workspace()

    def set_text(self, name, text):
        self.workspace.set_text(str(self.root / name), text)

    def outcome(self, name, *src):
        environment = Environment(tuple(str(self.root / folder) for folder in src))
        codes = frozenset({"LW001", "LW101", "LW301"})
        return self.workspace.check(Task(str(self.root / name), environment, codes))

    def codes(self, name, *src):
        outcome = self.outcome(name, *src)
        assert outcome.error is None
        return [finding.code for finding in outcome.result.findings]

    def dependents(self, name):
        paths = self.workspace.dependents(str(self.root / name))
        return sorted(path.removeprefix(f"{self.root}/") for path in paths)


@pytest.fixture
def editor(write):
    return Editor(write({"a.py": USES_MIXIN, "b.py": USES_MIXIN, "other.py": WRAPPER}))


@pytest.mark.parametrize("text", [MIXIN, MIXIN.encode("utf-8-sig")])
def test_importers_see_an_unsaved_text_until_it_is_withdrawn(editor, write, text):
    write({"mixins.py": HARMLESS_MIXIN})
    assert editor.codes("a.py") == []
    editor.set_text("mixins.py", text)
    assert editor.codes("a.py") == editor.codes("b.py", "elsewhere") == ["LW301"]
    write({"mixins.py": "Mixin = object\n"})
    assert editor.codes("a.py") == ["LW301"]
    editor.set_text("mixins.py", None)
    assert editor.codes("a.py") == editor.codes("b.py", "elsewhere") == []


@pytest.mark.parametrize(("name", "text"), [("new.py", WRAPPER), ("new.ipynb", notebook(WRAPPER))])
def test_a_text_needs_no_file(editor, name, text):
    editor.set_text(name, text)
    assert editor.codes(name) == ["LW101"]
    editor.set_text(name, None)
    assert editor.codes(name) == ["LW001"]


def test_a_text_that_cannot_be_decoded_is_reported_in_its_own_file(editor, write):
    write({"mixins.py": MIXIN})
    editor.set_text("mixins.py", HARMLESS_MIXIN)
    editor.set_text("mixins.py", b"\xff")
    assert (editor.codes("mixins.py"), editor.codes("a.py")) == (["LW001"], ["LW301"])


def test_changes_on_disk_are_noticed(editor, write):
    assert editor.codes("a.py") == []
    write({"mixins.py": MIXIN})
    assert editor.codes("a.py") == ["LW301"]
    write({"mixins/__init__.py": HARMLESS_MIXIN})
    assert editor.codes("a.py") == []
    (editor.root / "mixins/__init__.py").unlink()
    assert editor.codes("a.py") == ["LW301"]


def test_a_file_that_changes_between_its_check_and_its_import(editor, write):
    write({"mixins.py": MIXIN + WRAPPER})
    assert editor.codes("mixins.py") == ["LW101"]
    write({"mixins.py": HARMLESS_MIXIN})
    assert editor.codes("a.py") == []


def test_dependents_follow_imports_and_the_latest_verdict(editor, write):
    write({"mixins.py": "from deeper import Mixin\n", "deeper.py": MIXIN})
    assert editor.dependents("deeper.py") == []
    for name in "a.py", "b.py", "other.py", "deeper.py":
        editor.codes(name)
    assert editor.dependents("deeper.py") == editor.dependents("mixins.py") == ["a.py", "b.py"]
    assert editor.dependents("a.py") == []
    editor.set_text("a.py", WRAPPER)
    editor.codes("a.py")
    assert editor.dependents("deeper.py") == ["b.py"]


def test_dependents_outlive_what_is_forgotten(editor, write):
    write({"mixins.py": MIXIN})
    editor.codes("a.py")
    for number in range(5):
        editor.codes("b.py", f"src{number}")
    assert editor.dependents("mixins.py") == ["a.py", "b.py"]


@pytest.mark.parametrize("name", ["mixins.py", "mixins/__init__.py"])
def test_a_verdict_rests_on_a_module_that_is_missing(editor, name):
    editor.codes("a.py")
    assert editor.dependents(name) == ["a.py"]


def test_an_internal_error_is_an_outcome_and_leaves_nothing_behind(editor, monkeypatch):
    def spoil(project, source, codes):
        project.open = None
        raise ValueError("spoilt")

    with monkeypatch.context() as patch:
        patch.setattr(checker, "check_source", spoil)
        assert "ValueError: spoilt" in editor.outcome("other.py").error
    assert editor.codes("other.py") == ["LW101"]


def test_an_edit_keeps_what_the_file_imports(editor, write):
    write({"mixins.py": MIXIN})
    editor.codes("b.py")
    for text, codes in (USES_MIXIN, ["LW301"]), (WRAPPER, ["LW101"]), (USES_MIXIN, ["LW301"]):
        editor.set_text("a.py", text)
        assert editor.codes("a.py") == codes
    assert len(editor.workspace.traces()) == 1


def test_an_edited_file_still_notices_that_its_folder_became_a_package(editor, write):
    write({"pkg/mixins.py": MIXIN, "pkg/c.py": ""})
    editor.codes("pkg/c.py")
    editor.set_text("pkg/c.py", USES_MIXIN)
    assert editor.codes("pkg/c.py") == ["LW301"]
    write({"pkg/__init__.py": ""})
    assert editor.codes("pkg/c.py") == []


def test_a_fork_has_the_texts_and_changes_none(editor, write):
    write({"mixins.py": HARMLESS_MIXIN})
    editor.set_text("mixins.py", MIXIN)
    other = Editor(editor.root)
    other.workspace = editor.workspace.fork()
    assert other.codes("a.py") == ["LW301"]
    other.set_text("mixins.py", None)
    assert (other.codes("a.py"), editor.codes("a.py")) == ([], ["LW301"])


def test_the_files_of_a_dropped_project_are_freed_without_the_collector(editor, write):
    def kept_after(projects):
        for number in projects:
            write({f"p{number}/a.py": USES_MIXIN, f"p{number}/mixins.py": MIXIN})
            assert editor.codes(f"p{number}/a.py", f"p{number}") == ["LW301"]
        sources = (each for each in gc.get_objects() if type(each) is Source)
        return sum(each.path.startswith(str(editor.root)) for each in sources)

    gc.disable()
    try:
        assert 0 < kept_after(range(5)) == kept_after(range(5, 15))
    finally:
        gc.enable()


def test_an_edit_to_a_base_keeps_what_does_not_rest_on_it(editor, write, monkeypatch):
    uses_both = f"from other import Wrapper\n{USES_MIXIN}\nclass Heir(Wrapper): ...\n"
    write({"mixins.py": MIXIN, "a.py": uses_both})
    assert editor.codes("a.py") == ["LW301"]
    read = []
    monkeypatch.setattr(project, "read_source", lambda path: read.append(path) or read_source(path))
    for text, codes in (HARMLESS_MIXIN, []), (MIXIN + "\n", ["LW301"]):
        editor.set_text("mixins.py", text)
        assert editor.codes("a.py") == codes
    assert read == []
