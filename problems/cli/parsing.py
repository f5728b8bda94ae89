"""What the commands share in reading their arguments."""

import re
from enum import StrEnum
from typing import Annotated, Any

import typer
from typer.core import TyperCommand
from typing_extensions import override


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]
FileArgument = Annotated[
    str, typer.Argument(metavar="FILE", help="The file to read, or - for standard input.")
]
TimeLimitOption = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="Stop then, and print the best found so far."),
]


class NumericCommand(TyperCommand):
    """Reads `-1` as a number, so that the error is about its sign and not an unknown option."""

    @override
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.ignore_unknown_options = any(re.match(r"-\d", argument) for argument in args)
        return super().parse_args(ctx, args)
