"""A progress bar for a run that takes long enough to need one."""

from time import monotonic
from typing import TYPE_CHECKING, Self, TextIO

from lint_rules.report.terminal import is_terminal

if TYPE_CHECKING:
    import rich.progress

DELAY = 1.0  # seconds before the bar appears
_INTERVAL = 0.1  # seconds between drawings


class Progress:
    """Draws only on a terminal, and leaves nothing behind. It starts no thread, so workers may still be forked."""

    def __init__(self, total: int, stream: TextIO) -> None:
        self._total = total
        self._done = 0
        self._stream = stream
        self._next_drawing = monotonic() + DELAY if is_terminal(stream) else float("inf")
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def advance(self, count: int = 1) -> None:
        self._done += count
        if monotonic() < self._next_drawing:
            return
        if self._bar is None:
            self._bar = self._new_bar()
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=self._done, refresh=True)
        self._next_drawing = monotonic() + _INTERVAL

    def _new_bar(self) -> "rich.progress.Progress":
        from rich import console, progress

        bar = progress.Progress(
            "Checking",
            progress.BarColumn(),
            "{task.completed}/{task.total} files",
            console=console.Console(file=self._stream),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
        )
        bar.add_task("", total=self._total, completed=self._done)
        return bar
