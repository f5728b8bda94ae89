"""`unchoose playground`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

PORT = 8642  # The port is fixed, because a browser stores a student's drafts by host and port.


def command(
    to: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write the site there, for any web host."),
    ] = None,
    local: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Include Pyodide and the editor from there, to need no network."
        ),
    ] = None,
    fetch: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Only fill a folder for --local, by npm and pip."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help=f"By default {PORT}; 0 takes any that is free."),
    ] = None,
) -> None:
    """Serve a page on which a student runs, audits and replays their own code."""
    from problems.playground import building, parts, serving, writing

    if fetch is not None and (to, local, port) != (None, None, None):
        raise ValueError("--fetch goes alone; afterwards, give its folder to --local")
    if to is not None and port is not None:
        raise ValueError("--port is for serving, and --to only writes the site")
    try:
        if fetch is not None:
            parts.fetch(fetch)
            parts.local_copies(fetch)
            print(f"Fetched. Now run: unchoose playground --local {fetch}", flush=True)
            return
        files = building.site_files(local)
        if to is not None:
            writing.write_site(files, to)
            print(to / "index.html", flush=True)
            return
    except OSError as error:
        raise ValueError(
            f"{error.filename or to or fetch or local}: {error.strerror or error}"
        ) from None
    server = serving.loopback_server(files, PORT if port is None else port)
    with server, suppress(KeyboardInterrupt):
        print(
            f"The playground is at http://127.0.0.1:{server.server_port}/ (Ctrl-C ends it)",
            flush=True,
        )
        server.serve_forever()
