"""`unchoose minizinc`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Use unchoose as a solver for MiniZinc models.", no_args_is_help=True)


@app.command()
def install(
    to: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Another folder, to be put on MZN_SOLVER_PATH."),
    ] = None,
) -> None:
    """Write unchoose.msc where MiniZinc looks for it, so that `--solver unchoose` works."""
    from csp import flatzinc

    print(flatzinc.install(to), flush=True)
