"""Gathers the command groups, and turns what goes wrong in them into one line and a status."""

import warnings

import typer

from problems.cli import queens
from problems.cli.streams import complain, prepare_streams

FAILED = 1
BAD_INPUT = 2

app = typer.Typer(
    help="Solve constraint problems by choosing, exploring and un-choosing.",
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(queens.app, name="queens")


def run(arguments: list[str]) -> int:
    prepare_streams()
    warnings.showwarning = lambda message, *_, **__: complain("warning", str(message))
    command = typer.main.get_command(app)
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
    except BrokenPipeError:
        raise
    except (OSError, MemoryError) as error:
        complain("error", str(error) or "out of memory")
        return FAILED
    return 0
