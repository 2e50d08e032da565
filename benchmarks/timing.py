"""Times commands side by side. Needs Linux or macOS."""

import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

# A process starts with its parent's peak memory on record, so the parent must be tiny.
_STOPWATCH = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
wall = time.perf_counter() - start
print(os.waitstatus_to_exitcode(status), wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Command(NamedTuple):
    label: str
    folder: Path
    arguments: list[str]
    exits: tuple[int, ...] = (0, 1)  # any other is a failure, whose time would mean nothing
    prepare: Callable[[], None] = lambda: None  # before each run, and not timed


class Cost(NamedTuple):
    wall: float  # seconds
    cpu: float  # seconds, workers included
    memory: float  # MB at the peak of the largest process


def measure(command: Command) -> Cost:
    command.prepare()
    environment = {
        name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"
    }
    stopwatch = [sys.executable, "-I", "-S", "-c", _STOPWATCH, *command.arguments]
    run = subprocess.run(
        stopwatch, cwd=command.folder, env=environment, capture_output=True, text=True, check=True
    )
    status, wall, cpu, memory = map(float, run.stdout.split())
    if status not in command.exits or "Traceback" in run.stderr:
        raise SystemExit(f"{command.label} exited {status:.0f}:\n{run.stderr[-2000:]}")
    return Cost(wall, cpu, memory * _MAXRSS_UNIT / 1e6)


def interleave(commands: list[Command], rounds: int) -> list[list[Cost]]:
    """Each command's costs. They take turns, to and fro, so that a busy spell hits all alike."""
    costs: dict[str, list[Cost]] = {command.label: [] for command in commands}
    for number in range(rounds):
        for command in reversed(commands) if number % 2 else commands:
            costs[command.label].append(measure(command))
    return list(costs.values())


def typical(costs: list[Cost]) -> Cost:
    """The median times, and the worst memory."""
    wall, cpu, memory = zip(*costs, strict=True)
    return Cost(statistics.median(wall), statistics.median(cpu), max(memory))
