"""The command line of `fzn-unchoose`."""

from argparse import ArgumentParser, ArgumentTypeError, HelpFormatter
from functools import partial
from typing import NoReturn

from csp._override import override

LEARNING = {"auto": None, "on": True, "off": False}


class Flags:
    def __init__(self, arguments: list[str]) -> None:
        given = _parser().parse_args(arguments)
        self.path: str = given.path
        # As in other solvers, 0 solutions or milliseconds means no limit.
        most = int(not given.a) if given.n is None else given.n
        self.most_solutions: int | None = most or None
        self.time_limit: float | None = min(given.t, 10**15) / 1000 if given.t else None
        self.shows_progress: bool = given.a or given.i
        self.is_free: bool = given.f
        self.shows_statistics: bool = given.s
        self.is_verbose: bool = given.v
        self.workers: int | None = given.p
        self.seed: int | None = given.r
        self.learn = LEARNING[given.learn]
        self.presolve: bool = given.presolve == "on"


class Parser(ArgumentParser):
    @override
    def error(self, message: str) -> NoReturn:
        """Report it in one line, like any other bad input."""
        raise ValueError(f"{message}; see --help")


def _parser() -> Parser:
    parser = Parser(
        prog="fzn-unchoose",
        usage="%(prog)s [options] MODEL.fzn",
        description="Solves a FlatZinc model. MiniZinc runs this for `--solver unchoose`.",
        allow_abbrev=False,
        # Without a width, argparse imports shutil, which takes as long as solving a small model.
        formatter_class=partial(HelpFormatter, width=100),
    )
    add = parser.add_argument
    switch = partial(add, action="store_true")
    add("path", metavar="MODEL.fzn", help="the model; - is standard input")
    switch("-a", help="print all solutions, or when optimising each better one")
    add("-n", type=_count, metavar="COUNT", help="stop after so many solutions, unless optimising")
    switch("-i", help="when optimising, print each better solution")
    switch("-f", help="free search: the search annotation is only one strategy among several")
    add("-p", type=partial(_count, least=1), metavar="COUNT", help="search with so many processes")
    add("-r", type=int, metavar="SEED", help="the seed for random choices")
    switch("-s", help="print statistics")
    add("-t", type=_count, metavar="MS", help="stop after so many milliseconds")
    switch("-v", help="log each better solution and bound on standard error")
    add("--learn", choices=LEARNING, default="auto", help="whether to learn from failures")
    add("--presolve", choices=("on", "off"), default="on", help="whether to simplify the model")
    return parser


def _count(word: str, least: int = 0) -> int:
    if not word.isdecimal() or int(word) < least:
        raise ArgumentTypeError(f"expected an integer of at least {least}, not {word!r}")
    return int(word)
