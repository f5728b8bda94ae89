"""A progress bar that appears only when someone is waiting for it."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Yield a `report(done, total)` function, or None if standard error is not a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        label,
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        "elapsed,",
        progress.TimeRemainingColumn(),
        "left",
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task(label, total=1)
    delay = threading.Timer(QUIET_SECONDS, bar.start)
    delay.daemon = True
    delay.start()
    try:
        yield lambda done, total: bar.update(task, completed=done / total if total else 1)
    finally:
        delay.cancel()
        delay.join()
        if bar.live.is_started:
            bar.stop()
