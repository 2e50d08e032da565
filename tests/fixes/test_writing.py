"""A write happens whole or not at all."""

import errno
import os

import pytest

from lint_rules.fixes import FixError
from lint_rules.workspace.repair import write_fixed


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.py").write_bytes(b"old")
    return tmp_path / "a.py"


def assert_untouched(path):
    assert path.read_bytes() == b"old"
    assert os.listdir(path.parent) == [path.name]


def test_the_mode_stays_and_the_time_moves_on(path):
    path.chmod(0o751)
    os.utime(path, (0, 0))
    write_fixed(str(path), b"old", b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o7777) == (b"new", 0o751)
    assert path.stat().st_mtime > 0
    assert os.listdir(path.parent) == [path.name]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_stays(path):
    os.chown(path, 1234, 5678)
    write_fixed(str(path), b"old", b"new")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


def test_a_symlink_stays_one(path):
    link = path.with_name("link.py")
    link.symlink_to(path.name)
    write_fixed(str(link), b"old", b"new")
    assert link.is_symlink()
    assert path.read_bytes() == b"new"


def test_a_read_only_file(path):
    path.chmod(0o444)
    with pytest.raises(FixError, match="read-only"):
        write_fixed(str(path), b"old", b"new")
    assert_untouched(path)


def test_a_file_that_changed_meanwhile(path):
    with pytest.raises(FixError, match="changed while"):
        write_fixed(str(path), b"older", b"new")
    assert_untouched(path)


def test_a_file_that_is_gone_is_not_made_again(tmp_path):
    with pytest.raises(FixError, match="No such file"):
        write_fixed(str(tmp_path / "a.py"), b"old", b"new")
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("error", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), FixError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_full_disk_or_an_interrupt(path, monkeypatch, error, raised):
    def fail(descriptor):
        raise error

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        write_fixed(str(path), b"old", b"new")
    assert_untouched(path)
