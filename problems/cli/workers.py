"""`--workers` and `--scheduler`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any

import typer

CLOSING_SECONDS = 1

WorkersOption = Annotated[
    int | None,
    typer.Option(min=1, metavar="K", help="How many processes search.", show_default="1"),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Search on the Dask cluster that has this scheduler."),
]


@contextmanager
def cluster(address: str | None) -> Iterator[Any]:
    """Yield what `executor=` takes: a Dask client, or None without an address."""
    if address is None:
        yield None
        return
    import logging

    from csp import parallel

    logging.disable()  # Dask logs pages about faults that the command reports in a line
    client = parallel.connect(address)
    try:
        yield client
    finally:
        with suppress(OSError):  # the scheduler may be gone
            client.close(timeout=CLOSING_SECONDS)
