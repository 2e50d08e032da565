"""Runs lintwrap beside ruff, flake8 and pylint, each with its default rules, in about ten minutes.

The commands of a comparison take turns. Times are medians, CPU time includes workers, and memory is
the highest peak of any one process. Ratios are to the first line of each table. Exits 1 if a target
is missed.
"""

import os
import platform
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from benchmarks import fronts, shapes, workloads
from benchmarks.commands import installed, parser_for
from benchmarks.timing import interleave, typical
from benchmarks.workloads import Comparison

TOOLS = ("lintwrap", "ruff", "flake8", "pylint")
USUAL = (
    workloads.corpus,
    workloads.others,
    workloads.untuned,
    workloads.small,
    workloads.hook,
    workloads.plugin,
    workloads.linters,
    fronts.audit,
    fronts.explain,
    *shapes.SHAPES,
)
ROWS = {workload.__name__: workload for workload in (*USUAL, workloads.slow)}


def report(comparison: Comparison, rounds: int) -> bool:
    """Runs and prints one comparison, and says whether it met its targets."""
    print(f"\n{comparison.title}; {rounds} rounds", flush=True)
    samples = interleave(comparison.commands, rounds)
    reference = typical(samples[0])
    print(
        f"{'':22}{'wall s':>9}{'ratio':>8}{'CPU s':>9}{'ratio':>8}"
        f"{'peak MB':>9}{'ratio':>8}  wall range"
    )
    targets: dict[str, bool] = {}
    for command, costs in zip(comparison.commands, samples, strict=True):
        cost = typical(costs)
        columns = zip(cost, reference, ("9.3f", "9.3f", "9.0f"), strict=True)
        cells = (f"{own:{form}}{own / first:8.2f}" for own, first, form in columns)
        print(f"{command.label:22}{''.join(cells)}  {min(costs).wall:.3f} to {max(costs).wall:.3f}")
        if limit := comparison.limits.get(command.label):
            ratio = getattr(cost, comparison.measure) / getattr(reference, comparison.measure)
            targets[f"{command.label}: at most {limit} times the {comparison.measure} time"] = (
                ratio <= limit
            )
            if memory := comparison.max_memory:
                targets[f"{command.label}: at most {memory} MB a process"] = cost.memory <= memory
    for target, met in targets.items():
        print("  met:   " if met else "  MISSED:", target)
    return all(targets.values())


def describe_machine() -> str:
    tools = [package for package in metadata.distributions() if package.name in TOOLS]
    versions = ", ".join(sorted({f"{package.name} {package.version}" for package in tools}))
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    return f"{machine}, Python {platform.python_version()}, {versions}"


def main() -> int:
    parser = parser_for(__doc__)
    parser.epilog = "rows:\n" + "\n".join(
        f"  {name:10}{workload.__doc__}" for name, workload in ROWS.items()
    )
    parser.add_argument(
        "--rows", nargs="+", choices=ROWS, default=[row.__name__ for row in USUAL], metavar="ROW"
    )
    parser.add_argument(
        "--rounds",
        type=int,
        help="how often to run each command, in place of each row's own number",
    )
    parser.add_argument(
        "--front", choices=fronts.FRONTS, default="check", help="how to run the rows of one shape"
    )
    options = parser.parse_args()
    if "linters" in options.rows:
        installed("pylint")  # to fail now, not after the long rows
    print(describe_machine())
    met = []
    for name in options.rows:
        with tempfile.TemporaryDirectory() as scratch:
            front = [options.front] if ROWS[name] in shapes.SHAPES else []
            comparison = ROWS[name](Path(scratch).resolve(), *front)
            met.append(report(comparison, options.rounds or comparison.rounds))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
