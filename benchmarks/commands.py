"""The commands under test: always those installed beside this Python."""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any


def parser_for(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def installed(name: str) -> str:
    path = Path(sys.executable).with_name(name)
    if not path.exists():
        raise SystemExit(
            f"{name} is not installed beside {sys.executable}: pip install '.[benchmarks]'"
        )
    return str(path)


def check(root: Path, *arguments: str) -> list[dict[str, Any]]:
    """With no settings and no cache."""
    return findings_of(root, "--isolated", "--no-cache", *arguments)


def findings_of(root: Path, *arguments: str) -> list[dict[str, Any]]:
    """Those of `lintwrap check ARGUMENTS`, run in `root`."""
    command = [installed("lintwrap"), "check", "--output-format=json", *arguments]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if run.returncode not in (0, 1) or not run.stdout.strip():
        raise SystemExit(
            f"lintwrap exited {run.returncode} in {root.name}:\n{run.stderr.strip()[-2000:]}"
        )
    findings: list[dict[str, Any]] = json.loads(run.stdout)
    return findings
