"""A progress bar for a run that takes long enough to need one."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import Any, TextIO

from lint_rules.output.formats.terminal import is_terminal

DELAY = 1.0  # seconds before the bar appears
_INTERVAL = 0.1  # seconds between drawings


@contextmanager
def progress_bar(total: int, stream: TextIO) -> Iterator[Callable[[int], None]]:
    """Draws only on a terminal, and leaves nothing. It starts no thread, so workers may fork."""
    done, bar = 0, None
    due = monotonic() + DELAY if is_terminal(stream) else float("inf")

    def advance(count: int) -> None:
        nonlocal done, bar, due
        done += count
        if monotonic() >= due:
            bar = bar or stack.enter_context(_new_bar(total, done, stream))
            bar.update(bar.task_ids[0], completed=done, refresh=True)
            due = monotonic() + _INTERVAL

    with ExitStack() as stack:
        yield advance


def _new_bar(total: int, done: int, stream: TextIO) -> Any:
    from rich import console, progress

    bar = progress.Progress(
        "Checking",
        progress.BarColumn(),
        "{task.completed}/{task.total} files",
        console=console.Console(file=stream),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    )
    bar.add_task("", total=total, completed=done)
    return bar
