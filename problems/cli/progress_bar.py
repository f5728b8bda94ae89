"""A progress bar, or another live line, that appears only when someone is waiting for it."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Yield a `report(done, total)` function, or None if standard error is not a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from problems.cli.terminal import progress

    with live_line(
        label,
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        "elapsed,",
        progress.TimeRemainingColumn(),
        "left",
    ) as update:
        yield lambda done, total: update(completed=done / total if total else 1)


@contextmanager
def live_line(*columns: Any) -> Iterator[Callable[..., None]]:
    """Yield the `update` of a Rich task with those columns. The line is erased on the way out."""
    from problems.cli.terminal import Console, progress

    line = progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    task = line.add_task("", total=1)
    delay = threading.Timer(QUIET_SECONDS, line.start)
    delay.daemon = True
    delay.start()
    try:
        yield lambda **changes: line.update(task, **changes)
    finally:
        delay.cancel()
        delay.join()
        if line.live.is_started:
            line.stop()
