"""Pinned releases, downloaded with pip and unpacked outside the checkout, in RELEASE_CACHE."""

import argparse
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

CACHE = Path(os.environ.get("RELEASE_CACHE", Path.home() / ".cache" / "pinned-releases")).resolve()
LINUX = [f"--platform={tag}_x86_64" for tag in ("manylinux_2_28", "manylinux2014", "manylinux1")]
WHEEL = ["--only-binary=:all:", *LINUX]
ATTEMPTS = [
    [*WHEEL, "--python-version=3.11"],
    [*WHEEL, "--python-version=3.8"],
    [*WHEEL, "--python-version=3.6", "--abi=cp36m", "--abi=none"],
    [],
]
CORPUS = Path(__file__).with_name("corpus.txt").read_text().split()
OTHERS = Path(__file__).with_name("corpus2.txt").read_text().split()


def add_release_option(parser: argparse.ArgumentParser, pins: list[str]) -> None:
    """Gives `options.pins`: those named on the command line, or all."""

    def pin_of(name: str) -> str:
        by_name = {pin.partition("==")[0]: pin for pin in pins}
        if name not in by_name:
            raise argparse.ArgumentTypeError(f"choose from {', '.join(by_name)}")
        return by_name[name]

    parser.add_argument(
        "--only", dest="pins", nargs="+", type=pin_of, default=pins, metavar="PACKAGE"
    )


def copy_of(pin: str, parent: Path) -> Path:
    """For runs that write: the unpacked release itself is never changed."""
    home = release(pin)
    return Path(shutil.copytree(home, parent / home.name))


def release(pin: str) -> Path:
    """The folder that holds the pin's sources, downloaded on first use."""
    home = CACHE / pin.replace("==", "-")
    if home.is_dir():
        return home
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        tree = Path(scratch, "tree")
        for name, content in sources(download(pin, Path(scratch))):
            if not name.is_absolute() and ".." not in name.parts:
                (tree / name).parent.mkdir(parents=True, exist_ok=True)
                (tree / name).write_bytes(content)
        if not home.is_dir():
            shutil.move(tree, home)
    return home


def download(pin: str, into: Path) -> Path:
    pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--ignore-requires-python"]
    for options in ATTEMPTS:
        run = subprocess.run([*pip, *options, "-d", into, pin], capture_output=True, text=True)
        if run.returncode == 0:
            return next(into.iterdir())
    raise LookupError(f"pip could not download {pin}: {run.stderr.strip()[-300:]}")


def sources(archive: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    """The archive's .py files, without a source distribution's top folder."""
    skip = 0 if archive.suffix == ".whl" else 1
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as bundle:
            for name in bundle.namelist():
                if name.endswith(".py"):
                    yield PurePosixPath(*PurePosixPath(name).parts[skip:]), bundle.read(name)
        return
    with tarfile.open(archive) as tar:
        for member in tar:
            if (
                member.isfile()
                and member.name.endswith(".py")
                and (file := tar.extractfile(member))
            ):
                yield PurePosixPath(*PurePosixPath(member.name).parts[skip:]), file.read()
