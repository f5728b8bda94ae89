"""Gathers the command groups, and turns bad input and warnings into one line each."""

import warnings
from typing import Annotated, Any

import typer

from problems.cli import coloring, jobshop, minizinc, playground, queens, sudoku
from problems.cli.streams import complain, prepare_streams

FAILED, BAD_INPUT = 1, 2
HELP = ["-h", "--help"]

app = typer.Typer(
    help="Solve constraint problems by choosing, exploring and un-choosing.",
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": HELP},
)
app.add_typer(queens.app, name="queens")
app.command("sudoku")(sudoku.command)
app.command("color")(coloring.command)
app.command("jobshop")(jobshop.command)
app.add_typer(minizinc.app, name="minizinc")
app.command("playground")(playground.command)


def show_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print("unchoose", version("unchoose"))
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[
        bool, typer.Option("--version", callback=show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def show_flags_bare(command: Any) -> None:
    """Typer's help would write `--unique <bool>`, as if a flag took a value."""
    for parameter in command.get_params(typer.Context(command, help_option_names=HELP)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for subcommand in getattr(command, "commands", {}).values():
        show_flags_bare(subcommand)


def run(arguments: list[str]) -> int:
    prepare_streams()
    warnings.showwarning = lambda message, *_, **__: complain("warning", str(message))
    command = typer.main.get_command(app)
    show_flags_bare(command)
    try:
        # Calling `app` would draw errors in a box, and report a closed pipe as a failure.
        with command.make_context("unchoose", arguments) as context:
            command.invoke(context)
    except typer.Exit as done:
        return done.exit_code
    except typer.TyperException as error:
        if message := error.format_message():  # empty where Typer has shown the help instead
            complain("error", message)
        return BAD_INPUT
    except ValueError as error:
        complain("error", str(error))
        return BAD_INPUT
    except RuntimeError as error:
        from csp import WorkerLost

        if not isinstance(error, WorkerLost):
            raise
        complain("error", str(error))
        return FAILED
    return 0
